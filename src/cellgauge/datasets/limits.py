"""The size limits, which readers check from a file's header where it has one, or else as the values arrive."""

from __future__ import annotations

import psutil

from cellgauge.errors import InputError

MOST_CELLS = 20_000_000
MOST_GENES = 2_000_000
BYTES_PER_VALUE = 24  # A float32 and its index, held three times over while a matrix is converted or joined.


def require_room(cells: int, genes: int, values: int) -> None:
    """Refuses a matrix of this shape and number of non-zero values if it is beyond the limits or the free memory."""
    if cells > MOST_CELLS or genes > MOST_GENES:
        raise InputError(
            f"{cells:,} cells × {genes:,} genes is over the limit of {MOST_CELLS:,} × {MOST_GENES:,}. "
            "Give filtered cells, or a sample of them."
        )
    require_memory(values * BYTES_PER_VALUE, f"{values:,} non-zero values")


def require_memory(needed: float, what: str) -> None:
    if needed > (free := psutil.virtual_memory().available):
        raise InputError(
            f"Reading {what} takes about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. "
            "Give a sample of the cells, or use a larger machine."
        )
