"""Faster float32 arithmetic on a CPU, at the same precision."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def fast_float32() -> Iterator[None]:
    """Take numbers under 1e-38 as zero, and multiply matrices through oneDNN where that is faster.

    A processor is many times slower on such small numbers, and vanishing gradients are full of them. On recent AMD
    processors oneDNN multiplies twice as fast as torch's default. Torch takes that route only when it is allowed to
    round to bfloat16, but oneDNN does not round unless the processor has AMX.
    """
    products = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before = products.fp32_precision
    if torch.cpu._is_avx512_bf16_supported() and not torch.cpu._is_amx_tile_supported():
        products.fp32_precision = "bf16"
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        products.fp32_precision = before
