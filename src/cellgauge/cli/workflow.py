"""The command that starts the packaged workflow."""

import sys
from collections.abc import Sequence
from pathlib import Path

from cellgauge.plan.sources import workflow_folder


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    # -P keeps the current folder off the import path, where a user's magic.py would stand in for the package.
    start = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(workflow_folder() / "Snakefile")]
    return [*start, *map(_located, arguments)]


def _located(argument: str) -> str:
    """A shipped file such as `config/subsets.yaml` is found from any folder that has none of its own."""
    shipped = workflow_folder() / argument
    is_shipped = argument.startswith("config/") and shipped.exists() and not Path(argument).exists()
    return str(shipped) if is_shipped else argument
