import json
from pathlib import Path

from cellgauge.jobs.stage import log_to
from cellgauge.reporting.claims.verdicts import write_claims
from cellgauge.reporting.results import Results

log_to(snakemake.log[0])
write_claims(Results(Path(snakemake.input.scores).parent), json.loads(snakemake.params.claims), snakemake.output.table)
