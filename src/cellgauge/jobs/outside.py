"""Stages for methods from outside the package: a method's own conda environment, and a problem for export."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cellgauge.errors import InputError
from cellgauge.jobs.run import ENVIRONMENT_FOLDER, read_problem
from cellgauge.methods.outside.exchange import declared_output, export_problem
from cellgauge.methods.runner import shown_problem

CONDA_PROGRAMS = ("micromamba", "mamba", "conda")


def create_environment(definition: str, folder: str) -> dict[str, Any]:
    # Shells that have been set up for conda know it as a function, and name the program in these variables.
    names = filter(None, (*CONDA_PROGRAMS, os.environ.get("MAMBA_EXE"), os.environ.get("CONDA_EXE")))
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        raise InputError(f"{definition} needs one of {', '.join(CONDA_PROGRAMS)}, and none is on the PATH")
    prefix = Path(folder, ENVIRONMENT_FOLDER).absolute()
    if subprocess.run([program, "env", "create", "--yes", "--file", definition, "--prefix", prefix]).returncode:
        raise InputError(f"{Path(program).name} could not make an environment from {definition}; see the job's log")
    return {}


def export(inputs: Mapping[str, str], folder: str) -> dict[str, Any]:
    takes_counts = declared_output({"task": "imputation", "holds": "counts"})
    export_problem(shown_problem(*read_problem(inputs), takes_counts), Path(folder))
    return {}
