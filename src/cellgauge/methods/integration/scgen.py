"""scGen's batch removal, through its package: in the code, each type's batches are shifted onto its largest."""

import numpy as np

from cellgauge.methods.contract import Context, Method, Output, Problem
from cellgauge.methods.integration import _scgen, _scvi_tools
from cellgauge.methods.integration._annotated import annotated
from cellgauge.methods.integration._groups import group_members
from cellgauge.methods.integration._packages import quiet
from cellgauge.methods.vote import complete_labels

METHOD = Method(
    task="integration",
    origin="package",
    takes="log",
    gives="log",
    labels="needed",
    gpu=True,
    packages=("scgen", "scvi"),
    builds_on="scgen-vae",
    citation=_scgen.CITATION,
)


def run(problem: Problem, context: Context) -> Output:
    import torch

    labels = complete_labels(problem.matrix, problem.labels)
    with quiet(), torch.no_grad():
        model_class = _scgen.model_class()
        cells = annotated(problem.matrix, batch=problem.batches, label=labels)
        model_class.setup_anndata(cells, batch_key="batch", labels_key="label")
        model = _scvi_tools.restore(model_class, cells, context)
        if not any(np.ptp(problem.batches[rows]) for rows in group_members(labels)):
            # No type is in two batches, so there is nothing to shift; the package fails on that.
            return Output(expression=_scgen.decoded(model, model.get_latent_representation()))
        # Only X is used: the package returns its "latent" in another order of cells.
        return Output(expression=np.asarray(model.batch_removal().X))
