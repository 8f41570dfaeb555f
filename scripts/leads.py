from pathlib import Path

from cellgauge.jobs.stage import log_to
from cellgauge.reporting.leads import write_leads
from cellgauge.reporting.results import Results

log_to(snakemake.log[0])
write_leads(Results(Path(snakemake.input.scores).parent), snakemake.output.table)
