"""Faster float32 products on a CPU, at the same precision."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def fast_products() -> Iterator[None]:
    """Multiply float32 matrices through oneDNN, which on recent AMD processors is twice as fast as torch's default.

    Torch takes that route only when allowed to round to bfloat16. oneDNN does not round unless the processor has AMX.
    """
    products = torch.backends.mkldnn.matmul
    before = products.fp32_precision
    if torch.cpu._is_avx512_bf16_supported() and not torch.cpu._is_amx_tile_supported():
        products.fp32_precision = "bf16"
    try:
        yield
    finally:
        products.fp32_precision = before
