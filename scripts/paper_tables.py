from pathlib import Path

from cellgauge.jobs.stage import log_to
from cellgauge.reporting.results import Results
from cellgauge.reporting.tables.build import write_tables

log_to(snakemake.log[0])
write_tables(Results(Path(snakemake.input.scores).parent), snakemake.output)
