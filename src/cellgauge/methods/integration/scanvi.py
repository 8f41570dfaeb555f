"""scANVI, through scvi-tools: scVI's model trained further with the labels, as in its authors' integration tutorial."""

import numpy as np

from cellgauge.methods.contract import UNLABELLED, Context, Method, Output, Problem
from cellgauge.methods.integration import _scvi_tools
from cellgauge.methods.integration._annotated import annotated, code_names
from cellgauge.methods.integration._packages import quiet, require_positive

METHOD = Method(
    task="integration",
    origin="package",
    takes="counts",
    gives="own",
    output="embedding",
    labels="needed",
    gpu=True,
    packages=("scvi",),
    builds_on="scvi",
    citation="Xu et al. 2021, Molecular Systems Biology, doi:10.15252/msb.20209620",
)


def run(problem: Problem, context: Context, *, epochs: int = 20, cells_per_label: int = 100) -> Output:
    require_positive(epochs=epochs, cells_per_label=cells_per_label)
    with quiet():
        from scvi.model import SCANVI, SCVI

        _scvi_tools.seed(context)
        cells = annotated(problem.matrix, batch=problem.batches, label=problem.labels)
        SCVI.setup_anndata(cells, batch_key="batch")
        model = SCANVI.from_scvi_model(
            _scvi_tools.restore(SCVI, cells, context),
            labels_key="label",
            unlabeled_category=code_names(np.array([UNLABELLED])).item(),
        )
        losses = _scvi_tools.train(model, context, max_epochs=epochs, n_samples_per_label=cells_per_label)
        return Output(embedding=model.get_latent_representation(), losses=losses)
