"""SC3's clusters of the output, against each protocol's labels by counting pairs of cells."""

from collections.abc import Iterator, Sequence

import numpy as np

from cellgauge.errors import InputError
from cellgauge.metrics.consensus import sc3, sc3_genes
from cellgauge.metrics.labels import distinct
from cellgauge.metrics.outcome import attempt, undefined
from cellgauge.scoring.contract import Evidence, Score
from cellgauge.scoring.imputation._cells import log_output, true_types


def score(evidence: Evidence, *, shares: Sequence[float] = ()) -> Iterator[Score]:
    """With `shares`, each nested subset of that share of the cells is clustered by itself, in place of the whole."""
    if not all(0 < share <= 1 for share in shares):
        raise InputError(f"shares must be above 0 and at most 1, but are {list(shares)}")
    if not shares:
        yield from _score_cells(evidence, np.ones(evidence.problem.n_obs, dtype=bool), "")
    for share in shares:
        yield from _score_cells(evidence, evidence.truth.obs["rank"].to_numpy() < share, str(share))


def _score_cells(evidence: Evidence, cells: np.ndarray, group: str) -> Iterator[Score]:
    from cellgauge.metrics.clustering import adjusted_rand, pair_accuracy, pair_auc, pair_fscore

    metrics = {"sc3_ari": adjusted_rand, "sc3_acc": pair_accuracy, "sc3_auc": pair_auc, "sc3_fscore": pair_fscore}
    k = len(distinct(true_types(evidence)[cells]))
    clusters = None
    if k >= 2:
        clusters = sc3(log_output(evidence, cells, sc3_genes(evidence.problem.X[cells])), k, seed=evidence.seed)
    for protocol in evidence.protocols:
        scored = protocol.scored[cells]
        for name, metric in metrics.items():
            if clusters is None:
                outcome = undefined("the cells have fewer than two types")
            else:
                outcome = attempt(metric, protocol.labels[cells][scored], clusters[scored])
            yield Score(name, protocol=protocol.name, group=group, **outcome)
