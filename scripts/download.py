import json
from functools import partial

from cellgauge.jobs.data import download
from cellgauge.jobs.stage import run_stage

# The mirror is not a param: the same files from another place must not rerun anything.
run_stage(
    snakemake, partial(download, json.loads(snakemake.params.job), snakemake.output[0], snakemake.config["mirror"])
)
