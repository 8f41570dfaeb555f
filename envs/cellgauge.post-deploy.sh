#!/usr/bin/env bash
# Snakemake runs this in the workflow's folder, once it has made the conda environment.
set -euo pipefail
python -m pip install --quiet --requirement envs/requirements.txt --requirement envs/comparators.txt
python -m pip install --quiet --no-deps --no-build-isolation --editable .
