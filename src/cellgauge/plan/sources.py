"""The package's files that a job depends on. Snakemake does not see imports, so they are listed as inputs."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cellgauge

ROOT = Path(cellgauge.__file__).parent.parent


def workflow_folder() -> Path:
    """Where the Snakefile is: inside the package when that came from a wheel, and otherwise in the checkout."""
    packaged = ROOT / "cellgauge" / "workflow"
    return packaged if packaged.is_dir() else ROOT.parent


@cache
def source_files(*modules: str) -> tuple[str, ...]:
    """The files of these modules, and of every module of the package that they import, however indirectly."""
    found: set[Path] = set()
    waiting = list(modules)
    while waiting:
        path = _file_of(waiting.pop())
        if path and path not in found:
            found.add(path)
            waiting += _imports(path)
    return tuple(sorted(map(str, found)))


@cache
def _file_of(module: str) -> Path | None:
    stem = ROOT.joinpath(*module.split("."))
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()), None)


@cache
def _imports(path: Path) -> list[str]:
    return [name for name in _imported_names(ast.parse(path.read_bytes())) if name.startswith("cellgauge.")]


def _imported_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
