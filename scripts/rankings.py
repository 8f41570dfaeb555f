from pathlib import Path

from cellgauge.jobs.stage import log_to
from cellgauge.reporting.rankings import write_rankings
from cellgauge.reporting.results import Results

log_to(snakemake.log[0])
write_rankings(Results(Path(snakemake.input.scores).parent), snakemake.output.table)
