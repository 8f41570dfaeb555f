"""A port of AutoImpute: an overcomplete autoencoder fitted to the non-zero values of 1,000 genes."""

from collections.abc import Iterator

import numpy as np

from cellgauge.errors import InputError, SkipError
from cellgauge.matrices import Matrix, dense, row_blocks, size_factors
from cellgauge.methods.contract import Context, Method, Output, Problem
from cellgauge.methods.imputation._cost import skip_if_too_long

METHOD = Method(
    task="imputation",
    origin="port",
    takes="counts",
    gives="counts",
    gpu=True,
    slow=True,
    settings="published; genes outside its 1,000 pass through unchanged",
    citation="Talwar et al. (2018), Scientific Reports 8:16329, doi:10.1038/s41598-018-34688-x",
)

GENES = 1000
LEAST_COUNT = 2
FEWEST_CELLS = 3
CORE_SECONDS_A_STEP = 0.005
CORE_SECONDS_A_CELL_AND_STEP = 9.5e-5


def run(problem: Problem, context: Context, *, steps: int = 7000, cpu_hours: float = 1.0) -> Output:
    import torch

    from cellgauge.methods.imputation._autoimpute_network import Autoencoder, fit
    from cellgauge.models.arithmetic import fast_float32
    from cellgauge.models.training import seeded

    if steps < 1:
        raise InputError(f"AutoImpute needs at least 1 step, not {steps}")
    genes, factors = choose_genes(problem.matrix)
    seconds_a_step = (CORE_SECONDS_A_STEP + CORE_SECONDS_A_CELL_AND_STEP * len(factors)) * len(genes) / GENES
    skip_if_too_long("AutoImpute", steps * seconds_a_step, cpu_hours, context)
    logs = np.log2(1 + dense(problem.matrix[:, genes]) / factors[:, None])
    device = torch.device(context.device)
    with seeded(context.seed, device):
        network = Autoencoder(len(genes), device)
    cells = torch.from_numpy(np.ascontiguousarray(logs)).to(device)
    with fast_float32(device):
        errors = fit(network, cells, steps)
    # Nothing bounds the network where the data are zero, and a power of 2 would overflow there.
    counts = (np.exp2(network.reconstruct(cells).cpu().numpy().clip(0, logs.max())) - 1) * factors[:, None]

    def blocks() -> Iterator[np.ndarray]:
        for rows in row_blocks(*problem.matrix.shape):
            block = dense(problem.matrix[rows]).copy()
            block[:, genes] = counts[rows]
            yield block

    notes = {"steps": len(errors), "genes_imputed": len(genes)}
    return Output(expression=blocks(), losses={"squared_error": errors}, notes=notes)


def choose_genes(counts: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """The genes whose dispersion is least usual for their mean, and size factors from the well-expressed genes."""
    expressed = np.flatnonzero(np.asarray((counts > LEAST_COUNT).sum(axis=0)).ravel() > FEWEST_CELLS)
    if not len(expressed):
        raise SkipError(f"AutoImpute needs a gene with a count above {LEAST_COUNT} in more than {FEWEST_CELLS} cells")
    kept = dense(counts[:, expressed])
    factors = size_factors(kept)
    normalised = kept / factors[:, None]
    means = normalised.mean(axis=0, dtype=np.float64)
    dispersions = normalised.var(axis=0, ddof=1, dtype=np.float64) / means
    bins = np.searchsorted(np.quantile(means, np.linspace(0.1, 1, 19)), means)
    scores = np.empty_like(means)
    for members in (bins == each for each in np.unique(bins)):
        deviations = np.abs(dispersions[members] - np.median(dispersions[members]))
        with np.errstate(divide="ignore", invalid="ignore"):  # An undefined score sorts last.
            scores[members] = deviations / np.median(deviations)
    return expressed[np.argsort(-scores, kind="stable")[:GENES]], factors
