"""The one place where a method's output is checked, brought to its task's scale, and streamed to disk."""

from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
from anndata import AnnData
from anndata.io import write_elem

from cellgauge.matrices import Matrix, dense, principal_components, row_blocks, to_counts, to_log
from cellgauge.methods.contract import Method, Output


class OutputError(ValueError):
    """A method gave something other than it declared."""


def write_output(output: Output, declared: Method, problem: AnnData, path: Path) -> int:
    """Write an h5ad with the problem's cells and genes. Gives the number of negative counts that were set to zero."""
    for part, expected in (
        ("expression", declared.output != "embedding"),
        ("embedding", declared.output != "expression"),
    ):
        if expected and getattr(output, part) is None:
            raise OutputError(f"the method declares an {part} and gave none")

    AnnData(obs=problem.obs[["batch"]], var=problem.var[[]]).write_h5ad(path)
    with h5py.File(path, "r+") as file:
        clipped = 0 if output.expression is None else _write_expression(file, output.expression, declared, problem)
        if declared.task == "integration":
            if output.embedding is not None:
                key = "X_integrated" if output.expression is None else "X_code"
                write_elem(file["obsm"], key, _checked_embedding(output.embedding, problem.n_obs))
            if output.expression is not None:
                components = principal_components(file["X"]) if output.components is None else output.components
                write_elem(file["obsm"], "X_integrated", _checked_embedding(components, problem.n_obs))
    return clipped


def _write_expression(
    file: h5py.File, expression: Matrix | Iterator[Matrix], declared: Method, problem: AnnData
) -> int:
    stored = file.create_dataset("X", problem.shape, np.float32)
    stored.attrs.update({"encoding-type": "array", "encoding-version": "0.2.0"})
    factors = problem.obs["size_factor"].to_numpy()
    done = clipped = 0
    for block in map(dense, expression if isinstance(expression, Iterator) else _blocks(expression)):
        rows = slice(done, done + len(block))
        if block.shape[1:] != (problem.n_vars,) or rows.stop > problem.n_obs:
            raise OutputError(f"the method gave a block of shape {block.shape} for a problem of shape {problem.shape}")
        if declared.task == "imputation":
            block = to_counts(block, factors[rows]) if declared.gives == "log" else block
        elif declared.gives == "counts":
            block = to_log(block, factors[rows])
        if not np.isfinite(block).all():
            raise OutputError("the method's expression has values that are not finite")
        if declared.task == "imputation":
            clipped += int(np.count_nonzero(block < 0))
            block = np.maximum(block, 0)
        stored[rows] = block
        done = rows.stop
    if done != problem.n_obs:
        raise OutputError(f"the method gave {done} of {problem.n_obs} cells")
    return clipped


def _blocks(matrix: Matrix) -> Iterator[Matrix]:
    return (matrix[rows] for rows in row_blocks(matrix.shape[0], matrix.shape[-1]))


def _checked_embedding(embedding: np.ndarray, cells: int) -> np.ndarray:
    if embedding.ndim != 2 or len(embedding) != cells:
        raise OutputError(f"the method gave an embedding of shape {embedding.shape} for {cells} cells")
    if not np.isfinite(embedding).all():
        raise OutputError("the method's embedding has values that are not finite")
    return np.asarray(embedding, dtype=np.float32)
