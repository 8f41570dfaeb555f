"""Faster float32 arithmetic on a CPU, at the same precision."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

ENOUGH_FOR_A_THREAD = 2**16


@contextmanager
def fast_float32(device: torch.device) -> Iterator[None]:
    """Take numbers under 1e-38 as zero in this thread, and multiply matrices through oneDNN where that is faster.

    A processor is many times slower on such small numbers, and vanishing gradients are full of them. On recent AMD
    processors oneDNN multiplies twice as fast as torch's default. Torch takes that route only when it is allowed to
    round to bfloat16, but oneDNN does not round unless the processor has AMX.
    """
    products = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before = products.fp32_precision
    # On a GPU, Lightning asks for one precision for all devices, and fails if they differ.
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() and not torch.cpu._is_amx_tile_supported():
        products.fp32_precision = "bf16"
    # Starts torch's other threads, which would otherwise inherit the flushing and keep it.
    torch.ones(ENOUGH_FOR_A_THREAD * torch.get_num_threads()).sum()
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        products.fp32_precision = before
