from cellgauge.jobs.warm import continue_warm

continue_warm(snakemake)

import json
from pathlib import Path

from cellgauge.jobs.stage import log_to
from cellgauge.reporting.figures.draw import draw_figure
from cellgauge.reporting.results import Results

log_to(snakemake.log[0])
results = Results(Path(snakemake.input.scores).parent)
draw_figure(json.loads(snakemake.params.job), results, **dict(snakemake.output.items()))
