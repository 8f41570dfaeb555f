from cellgauge.jobs.warm import continue_warm

continue_warm(snakemake)

import json
from functools import partial
from pathlib import Path

from cellgauge.jobs.resume import Progress
from cellgauge.jobs.run import run
from cellgauge.jobs.stage import run_stage

inputs = dict(snakemake.input.items())
work = partial(
    run,
    snakemake.wildcards.method,
    variant=json.loads(snakemake.params.job),
    seed=int(snakemake.wildcards.seed),
    inputs=inputs,
    folder=snakemake.output[0],
    gpus=snakemake.resources.get("gpu", 0),
    threads=snakemake.threads,
    progress=Progress(Path(f"{snakemake.output[0]}.progress"), snakemake.resources.checkpoint_seconds, snakemake.input),
)
run_stage(snakemake, work, needs=[inputs["problem"], inputs.get("base"), inputs.get("environment")])
