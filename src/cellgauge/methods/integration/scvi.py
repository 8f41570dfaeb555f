"""scVI, through scvi-tools, with the settings of its authors' integration tutorial."""

from cellgauge.methods.contract import Context, Method, Output, Problem
from cellgauge.methods.integration import _scvi_tools
from cellgauge.methods.integration._annotated import annotated
from cellgauge.methods.integration._packages import quiet, require_positive

METHOD = Method(
    task="integration",
    origin="package",
    takes="counts",
    gives="own",
    output="embedding",
    gpu=True,
    packages=("scvi",),
    citation="Lopez et al. 2018, Nature Methods, doi:10.1038/s41592-018-0229-2",
)


def run(problem: Problem, context: Context, *, epochs: int | None = None, code_size: int = 30) -> Output:
    """By default the package chooses the epochs: 400, and fewer above 20,000 cells."""
    require_positive(epochs=epochs, code_size=code_size)
    architecture: dict[str, int | str] = {"n_layers": 2, "n_latent": code_size, "gene_likelihood": "nb"}
    with quiet():
        from scvi.model import SCVI

        _scvi_tools.seed(context)
        cells = annotated(problem.matrix, batch=problem.batches)
        SCVI.setup_anndata(cells, batch_key="batch")
        model = SCVI(cells, **architecture)
        losses = _scvi_tools.train(model, context, max_epochs=epochs)
        _scvi_tools.save(model, context, **architecture)
        return Output(embedding=model.get_latent_representation(), losses=losses)
