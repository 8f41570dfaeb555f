"""Plain functions from arrays to numbers. One that is undefined for its input raises `SkipError` with the reason."""

from cellgauge.metrics.consensus import sc3, sc3_genes

__all__ = ["sc3", "sc3_genes"]
