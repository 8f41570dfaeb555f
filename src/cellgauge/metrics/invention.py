"""What imputation made up, or smoothed away. Expression here is normalised by each cell's own total."""

import numpy as np
from scipy.stats import rankdata

from cellgauge.errors import SkipError
from cellgauge.metrics.sampling import groups

CORRELATED = 0.2
SMALLEST_TYPE = 10
MARKER_DETECTED_SHARE = 0.5
ABSENT, LEAKED = 0.1, 0.25
EVIDENCE = 5.0  # Standard errors: among many genes and small types, some look absent by chance.
TINY = 1e-12


def correlated_pairs(values: np.ndarray, *, ranks: bool) -> float:
    """The share of pairs of genes whose correlation, Spearman's or Pearson's, is beyond ±`CORRELATED`."""
    if values.shape[1] < 2:
        raise SkipError("fewer than two genes were shuffled")
    centred = rankdata(values, axis=0) if ranks else values.astype(np.float64)
    centred -= centred.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=0).clip(min=TINY)
    return float(np.mean(np.abs(centred.T @ centred)[np.triu_indices(values.shape[1], 1)] > CORRELATED))


def marker_leak(after: np.ndarray, before: np.ndarray, types: np.ndarray) -> float:
    """The share of absent markers that appear.

    A marker is detected in half the cells of the type that has most of it. It is absent from a type that clearly
    detects it less and has under a tenth of that mean, and has leaked if it rises above a quarter.
    """
    members = [cells for cells in groups(types) if len(cells) >= SMALLEST_TYPE]
    now, then, detected = (np.stack([x[cells].mean(axis=0) for cells in members]) for x in (after, before, before > 0))
    source = then.argmax(axis=0), np.arange(then.shape[1])
    sizes = np.array(list(map(len, members)))[:, None]
    pooled = (sizes * detected + sizes[source[0], 0] * detected[source]) / (sizes + sizes[source[0], 0])
    errors = np.sqrt(pooled * (1 - pooled) * (1 / sizes + 1 / sizes[source[0], 0]))
    absent = (detected[source] >= MARKER_DETECTED_SHARE) & (then < ABSENT * then[source])
    absent &= detected[source] - detected > EVIDENCE * errors
    if not absent.any():
        raise SkipError("no type lacks a marker of another")
    return float(np.mean((now > LEAKED * now[source])[absent]))


def effect_kept(after: np.ndarray, before: np.ndarray, treated: np.ndarray) -> float:
    """The genes' log fold change in the `treated` cells, as a share of that before."""
    now, then = (np.log((x[treated].mean(axis=0) + TINY) / (x[~treated].mean(axis=0) + TINY)) for x in (after, before))
    return float(np.median(now) / np.median(then))
