"""scGen's autoencoder, with its tutorial's settings. It sees neither batches nor labels, and corrects nothing.

`scgen` continues from it, so that one training serves every way of giving labels.
"""

from cellgauge.methods.contract import Context, Method, Output, Problem
from cellgauge.methods.integration import _scgen, _scvi_tools
from cellgauge.methods.integration._annotated import annotated
from cellgauge.methods.integration._packages import quiet, require_positive

METHOD = Method(
    task="integration",
    origin="package",
    takes="log",
    gives="log",
    gpu=True,
    packages=("scgen", "scvi"),
    citation=_scgen.CITATION,
)


def run(problem: Problem, context: Context, *, epochs: int = 100, patience: int = 25, batch_size: int = 32) -> Output:
    require_positive(epochs=epochs, patience=patience, batch_size=batch_size)
    with quiet():
        model_class = _scgen.model_class()
        _scvi_tools.seed(context)
        cells = annotated(problem.matrix)
        model_class.setup_anndata(cells)
        model = model_class(cells)
        losses = _scvi_tools.train(
            model,
            context,
            max_epochs=epochs,
            batch_size=batch_size,
            early_stopping=True,
            early_stopping_patience=patience,
        )
        _scvi_tools.save(model, context)
        return Output(expression=_scgen.decoded(model, model.get_latent_representation()), losses=losses)
