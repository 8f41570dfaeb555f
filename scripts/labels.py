from cellgauge.jobs.warm import continue_warm

continue_warm(snakemake)

from cellgauge.jobs.problem import write_labels
from cellgauge.jobs.stage import log_to

log_to(snakemake.log[0])
write_labels(snakemake.input.truth, int(snakemake.wildcards.seed), dict(snakemake.output.items()))
