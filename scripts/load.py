from cellgauge.jobs.warm import continue_warm

continue_warm(snakemake)

import json
from functools import partial

from cellgauge.jobs.data import load
from cellgauge.jobs.stage import run_stage

entry = json.loads(snakemake.params.job)
run_stage(snakemake, partial(load, entry, snakemake.input.get("downloads"), snakemake.output[0]))
