"""DESeq2's test between two sets of bulk samples.

The fit takes far longer than any score and is the same for every run of an experiment, so it can be kept in a
folder, under a digest of its input.
"""

import hashlib
import warnings
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

import numpy as np

from cellgauge.errors import SkipError


def deseq2(first: np.ndarray, second: np.ndarray, cache: Path | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's adjusted p-value and log2 fold change, first over second (samples × genes). NaN if untested."""
    if min(len(first), len(second)) < 2:
        raise SkipError("DESeq2 needs two bulk samples of each type")
    counts = np.rint(np.vstack([first, second])).astype(np.int64)
    design = f"{version('pydeseq2')} {first.shape} {second.shape}".encode()
    digest = hashlib.sha256(Path(__file__).read_bytes() + design + counts.tobytes()).hexdigest()
    kept = cache / f"deseq2-{digest}.npy" if cache else None
    result = np.load(kept) if kept and kept.exists() else _fit(counts, len(first))
    if kept and not kept.exists():
        partial = kept.with_name(f"{uuid4().hex}.npy")  # Other runs are being scored at the same time.
        np.save(partial, result)
        partial.replace(kept)
    return result[0], result[1]


def _fit(counts: np.ndarray, first_count: int) -> np.ndarray:
    import pandas as pd
    from pydeseq2.dds import DeseqDataSet
    from pydeseq2.ds import DeseqStats

    table = pd.DataFrame(counts).rename(index=str, columns=str)
    sides = pd.DataFrame({"side": np.where(np.arange(len(table)) < first_count, "first", "second")}, index=table.index)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "As the residual degrees of freedom")
        model = DeseqDataSet(counts=table, metadata=sides, design="~side", n_cpus=1, quiet=True)
        model.deseq2()
    test = DeseqStats(model, contrast=["side", "first", "second"], n_cpus=1, quiet=True)
    test.summary()
    return test.results_df[["padj", "log2FoldChange"]].to_numpy(dtype=np.float64).T
