"""What to tell the user when a workflow ends."""

import csv
from pathlib import Path

from cellgauge.jobs.records import FAILURES

SHOWN_REASONS = 10


def failure_summary(gaps: str) -> str:
    """A notice of what failed or timed out, or "" if nothing did."""
    if not Path(gaps).exists():
        return ""
    with Path(gaps).open(newline="") as file:
        failures = [row for row in csv.DictReader(file, delimiter="\t") if row["status"] in FAILURES]
    lines = list(
        dict.fromkeys(f"  {row['stage']} {row['experiment']} {row['method']}: {row['reason']}" for row in failures)
    )
    if not lines:
        return ""
    advice = f"All are listed in {gaps}. To try them again, add --config retry=true."
    return "\n".join(
        [
            f"FAILED: {len(lines)} {'step' if len(lines) == 1 else 'steps'}, so the results have gaps.",
            *lines[:SHOWN_REASONS],
            advice,
        ]
    )
