"""`cellgauge.integrate`, `cellgauge.impute` and `cellgauge.apply`."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from anndata import AnnData, read_h5ad

from cellgauge.api.application import open_model
from cellgauge.api.defaults import VARIABLE_GENES
from cellgauge.api.request import BYTES_AN_ENTRY, Request, surroundings, with_findings
from cellgauge.api.saving import check_output
from cellgauge.datasets.limits import require_memory
from cellgauge.jobs.files import OUTPUT_FILE


def integrate(
    adata: AnnData,
    batch_key: str,
    label_key: str | None = None,
    *,
    method: str | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    genes: int = VARIABLE_GENES,
    check_labels: bool = True,
    scale: str | None = None,
    device: str = "auto",
    save_model: str | Path | None = None,
) -> AnnData:
    """Correct batch effects, and give a new AnnData with every cell of `adata` in its order.

    Its `X` is the corrected log expression of the selected genes, and `obsm["X_integrated"]` an embedding. A method
    that gives only an embedding leaves `X` uncorrected. `.raw` has the input, and `uns["cellgauge"]` what was done.

    Parameters
    ----------
    batch_key, label_key
        Columns of `obs` with each cell's batch and type. A cell may lack a type.
    method
        A method's name, or the path of a method file. The default, `imaae-robust`, takes off the batch effect alone.
        It uses labels only to match cells across batches, and marks in `obs` those that it sets aside.
    settings
        The method's settings by name.
    genes
        How many variable genes to select.
    check_labels
        Whether to refuse batches that seem to spell their types differently. The default method needs no such check.
    scale
        `log1p` undoes ln(1 + x), and `counts` takes `adata.X` as it is. By default it must look like counts.
    device
        `cpu`, `cuda`, or `auto` for CUDA where there is one.
    save_model
        A file to save the model in, for `apply`. An existing one is replaced. The method must be `imaae`.

    Raises
    ------
    InputError
        Before any training, if the data, the method or a setting cannot be used.
    """
    request = Request(
        task="integration",
        batch_key=batch_key,
        label_key=label_key,
        method=method,
        seed=seed,
        settings=settings or {},
        genes=genes,
        check_labels=check_labels,
        scale=scale,
        device=device,
        save_model=_model_path(save_model),
    )
    return _in_memory(request, adata)


def impute(
    adata: AnnData,
    label_key: str | None = None,
    *,
    batch_key: str | None = None,
    condition_key: str | None = None,
    method: str | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    types: int | None = None,
    scale: str | None = None,
    device: str = "auto",
    save_model: str | Path | None = None,
) -> AnnData:
    """Impute dropouts, and give a new AnnData with every cell and gene of `adata`, whose `X` is on the input's scale.

    `batch_key` and `condition_key` name columns of `obs` whose groups you mean to compare: the default method keeps the
    differences between them. `types` is the number of cell types, for methods that need it; by default it is the number
    of labels or, with none, the square root of a thirtieth of the cells, from 2 to 20. The default method and
    `scmultigan` can save their models. The rest is as in `integrate`.
    """
    request = Request(
        task="imputation",
        batch_key=batch_key,
        condition_key=condition_key,
        label_key=label_key,
        method=method,
        seed=seed,
        settings=settings or {},
        types=types,
        scale=scale,
        device=device,
        save_model=_model_path(save_model),
    )
    return _in_memory(request, adata)


def apply(
    model: str | Path,
    adata: AnnData,
    *,
    batch_key: str | None = None,
    label_key: str | None = None,
    condition_key: str | None = None,
    scale: str | None = None,
    device: str = "auto",
) -> AnnData:
    """Apply the model in a file from `save_model`, and give a new AnnData as `integrate` or `impute` would.

    Genes are matched by name, and `X` has those that both the model and `adata` have, in the order of `adata`. The
    keys are by default those of the training, if `adata` has such columns.

    Raises
    ------
    InputError
        If the file is damaged or of a newer format, or if too few genes match.
    """
    keys = {"batch_key": batch_key, "label_key": label_key, "condition_key": condition_key}
    application = open_model(Path(model), **keys, scale=scale, device=device)
    return _in_memory(application.keyed_for(adata.obs), adata)


def _model_path(given: str | Path | None) -> Path | None:
    if given is None:
        return None
    check_output(Path(given), (), force=True, model=True)
    return Path(given)


def _in_memory(request: Request, adata: AnnData) -> AnnData:
    adata = adata.to_memory() if adata.isbacked else adata
    problem, labels = request.pose(adata, "the AnnData")
    require_memory(problem.n_obs * problem.n_vars * BYTES_AN_ENTRY, "back the dense result")
    with TemporaryDirectory(prefix="cellgauge-") as folder:
        account = request.solve(problem, labels, Path(folder))
        output = read_h5ad(Path(folder, OUTPUT_FILE))
        result = surroundings(adata, problem).copy()
        result.obs = with_findings(result.obs, Path(folder))
    result.X = output.X
    result.obsm.update(output.obsm)
    result.uns["cellgauge"] = account
    result.raw = AnnData(adata.X.copy(), var=adata.var.copy())
    return result
