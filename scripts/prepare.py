from cellgauge.jobs.warm import continue_warm

continue_warm(snakemake)

import json
from functools import partial

from cellgauge.jobs.problem import write_problem
from cellgauge.jobs.stage import run_stage

datasets = snakemake.input.dataset, snakemake.input.get("bulk")
folders = snakemake.output.problem, snakemake.output.truth
run_stage(snakemake, partial(write_problem, json.loads(snakemake.params.job), *datasets, *folders), needs=datasets)
