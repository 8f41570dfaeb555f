from cellgauge.jobs.warm import continue_warm

continue_warm(snakemake)

import json
from functools import partial

from cellgauge.jobs.layout import lay_out
from cellgauge.jobs.stage import run_stage

folders = {"problem": snakemake.input.problem, "truth": snakemake.input.truth, "folder": snakemake.output[0]}
run_stage(snakemake, partial(lay_out, **json.loads(snakemake.params.job), **folders), needs=[snakemake.input.truth])
