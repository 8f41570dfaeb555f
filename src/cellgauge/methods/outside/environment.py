"""Run a method file with another environment's Python, which needs only NumPy and SciPy.

Both sides are here. They exchange JSON and NumPy's own formats in a temporary folder, and never a pickle.
"""

import json
import os
import subprocess
import traceback
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy import sparse

from cellgauge.errors import InputError, SkipError
from cellgauge.matrices import dense, row_blocks
from cellgauge.methods.contract import Context, Output, Problem
from cellgauge.methods.outside.file import run_file

PACKAGE = Path(__file__).parents[2]
START = f"import sys; sys.path.insert(0, sys.argv[1]); from {__name__} import serve; serve(sys.argv[1])"
ARRAYS = ("size_factors", "batches", "labels", "training")
PLAIN = ("genes", "batch_names", "label_names", "type_count")


def run_in_environment(prefix: str, path: str, problem: Problem, context: Context, /, **settings: Any) -> Output:
    programs = Path(prefix).absolute() / "bin"
    if not (programs / "python").exists():
        raise InputError(f"the environment {prefix} has no bin/python; it needs python, numpy and scipy")
    with TemporaryDirectory(dir=context.folder) as name:
        folder = Path(name).absolute()
        # A link, since the package's own folder may be a site-packages whose other contents must stay out of sight.
        (folder / "cellgauge").symlink_to(PACKAGE)
        _write_request(folder, path, problem, context, settings)
        variables = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "CONDA_PREFIX": str(programs.parent)}
        done = subprocess.run([programs / "python", "-I", "-B", "-c", START, folder], env=os.environ | variables)
        if done.returncode:
            raise InputError(
                f"the Python of {prefix} ended with status {done.returncode}; see the run's log. "
                "The environment needs Python 3.10 or newer, numpy and scipy."
            )
        return _read_answer(folder)


def serve(name: str) -> None:
    """The other environment's side."""
    folder = Path(name)
    request = json.loads((folder / "request.json").read_text())
    problem = Problem(
        matrix=sparse.load_npz(folder / "matrix.npz"), **np.load(folder / "arrays.npz"), **request["problem"]
    )
    places = {key: Path(value) for key, value in request["context"].items() if key in ("folder", "base") and value}
    try:
        given = run_file(request["path"], problem, Context(**request["context"] | places), **request["settings"])
        answer = _write_output(given if isinstance(given, Output) else Output(expression=given), problem, folder)
    except SkipError as error:
        answer = {"skipped": str(error)}
    except Exception as error:  # noqa: BLE001 - whatever went wrong is the run's result
        traceback.print_exc()
        answer = {"failed": f"{type(error).__name__}: {error}"}
    (folder / "answer.json").write_text(json.dumps(answer, default=lambda value: value.tolist()))


def _write_request(folder: Path, path: str, problem: Problem, context: Context, settings: dict[str, Any]) -> None:
    sparse.save_npz(folder / "matrix.npz", problem.matrix, compressed=False)
    np.savez(folder / "arrays.npz", **{name: getattr(problem, name) for name in ARRAYS})
    plain = {name: getattr(problem, name) for name in PLAIN}
    request = {"path": path, "problem": plain, "context": asdict(context), "settings": settings}
    (folder / "request.json").write_text(json.dumps(request, default=str))


def _write_output(output: Output, problem: Problem, folder: Path) -> dict[str, Any]:
    blocks: Any = output.expression
    if blocks is None:
        blocks = ()
    elif hasattr(blocks, "columns"):
        if list(blocks.columns) != problem.genes or list(blocks.index) != list(range(len(problem.batches))):
            raise InputError("the method's table does not have the problem's cells and genes in their order")
        blocks = [blocks.to_numpy()]
    elif not isinstance(blocks, Iterator):
        whole = blocks
        blocks = (whole[rows] for rows in row_blocks(whole.shape[0], whole.shape[-1]))
    names: list[str] = []
    for block in blocks:
        names.append(f"block{len(names)}.npy")
        np.save(folder / names[-1], dense(block))
    if output.embedding is not None:
        np.save(folder / "embedding.npy", output.embedding)
    return {"blocks": names, "losses": dict(output.losses), "notes": dict(output.notes)}


def _read_answer(folder: Path) -> Output:
    answer = json.loads((folder / "answer.json").read_text())
    if "skipped" in answer:
        raise SkipError(answer["skipped"])
    if "failed" in answer:
        raise InputError(answer["failed"])
    # Mapped files stay readable once their folder has gone.
    blocks = [np.load(folder / name, mmap_mode="r") for name in answer["blocks"]]
    embedding = folder / "embedding.npy"
    return Output(
        expression=iter(blocks) if blocks else None,
        embedding=np.load(embedding) if embedding.exists() else None,
        losses=answer["losses"],
        notes=answer["notes"],
    )
