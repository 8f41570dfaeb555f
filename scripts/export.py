from cellgauge.jobs.warm import continue_warm

continue_warm(snakemake)

from functools import partial

from cellgauge.jobs.outside import export
from cellgauge.jobs.stage import run_stage

inputs = dict(snakemake.input.items())
run_stage(snakemake, partial(export, inputs, snakemake.output[0]), needs=[inputs["problem"]])
