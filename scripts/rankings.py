from pathlib import Path

from cellgauge.jobs.stage import log_to
from cellgauge.reporting.guards import write_guards
from cellgauge.reporting.rankings import write_rankings
from cellgauge.reporting.results import Results
from cellgauge.reporting.scoreboard import Scoreboard

log_to(snakemake.log[0])
board = Scoreboard(Results(Path(snakemake.input.scores).parent))
write_rankings(board, snakemake.output.table)
write_guards(board, snakemake.output.guards)
