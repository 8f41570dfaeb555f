from cellgauge.jobs.warm import continue_warm

continue_warm(snakemake)

import json
from functools import partial

from cellgauge.jobs.score import score
from cellgauge.jobs.stage import run_stage

inputs, seed = dict(snakemake.input.items()), int(snakemake.wildcards.seed)
work = partial(score, **json.loads(snakemake.params.job), seed=seed, inputs=inputs, folder=snakemake.output[0])
run_stage(snakemake, work, needs=[inputs["run"]])
