import json
from pathlib import Path

from cellgauge.jobs.stage import log_to
from cellgauge.reporting.report.page import write_report
from cellgauge.reporting.results import Results

log_to(snakemake.log[0])
results = Results(Path(snakemake.input.scores).parent)
write_report(results, json.loads(snakemake.params.claims), snakemake.input.figures, snakemake.output.page)
