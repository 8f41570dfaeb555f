import json

from cellgauge.jobs.stage import log_to
from cellgauge.jobs.tables import write_tables

log_to(snakemake.log[0])
write_tables(json.loads(snakemake.params.job), dict(snakemake.output.items()))
