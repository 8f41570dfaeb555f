from functools import partial

from cellgauge.jobs.outside import create_environment
from cellgauge.jobs.stage import run_stage

run_stage(snakemake, partial(create_environment, snakemake.input.definition, snakemake.output[0]))
