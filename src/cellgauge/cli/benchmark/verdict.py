"""Read a finished benchmark's rankings, and put them in words for the terminal."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from cellgauge.reporting.measures import measure
from cellgauge.reporting.results import Results, read_table

TITLES = {"integration": "Integration", "imputation": "Imputation"}
# What must be seen beside a task's ranking, since the first place may have been bought with it.
COSTS = {"integration": "condition_kept", "imputation": "false_signal"}
LEAST_CONDITION_KEPT = 0.5
MOST_FALSE_SIGNAL = 0.05


@dataclass(frozen=True)
class Verdict:
    """One task's ranking, which is that of `experiment`."""

    tables: Path
    task: str
    experiment: str

    @cached_property
    def places(self) -> pd.DataFrame:
        rows = self._fair[(self._fair["experiment"] == self.experiment) & (self._fair["measure"] != COSTS[self.task])]
        return rows.set_index("method")

    @property
    def best(self) -> str | None:
        """The first method that is not a control."""
        return next(iter(self.places.index[self.places["rank"].notna() & ~self.places["control"].astype(bool)]), None)

    def lines(self) -> Iterator[str]:
        ranked = self.places[self.places["rank"].notna()]
        if ranked.empty:
            yield f"{TITLES[self.task]}: no method could be ranked."
            return
        entry, ranked_by = Results(self.tables).provenance["experiments"][self.experiment], ranked["measure"].iloc[0]
        sample = f"{'a sample of ' * ('cells' in entry['recipe'])}{entry['shape'][0]:,} cells"
        yield f"{TITLES[self.task]}: {sample} × {entry['shape'][1]:,} genes, mean over seeds {list(entry['seeds'])}"
        columns = {
            "rank": ranked["rank"].astype(int),
            "method": ranked.index.to_series() + ranked["control"].map({True: " (control)", False: ""}),
            measure(ranked_by).label: ranked["score"],
            "sd": ranked["sd"],
            COSTS[self.task].replace("_", " "): self._costs.reindex(ranked.index),
        }
        table = pd.DataFrame(columns).dropna(axis="columns", how="all")
        yield table.to_string(index=False, float_format="{:.3f}".format, na_rep="-")
        if self.best:
            yield from self._cautions(self.best)

    @cached_property
    def _fair(self) -> pd.DataFrame:
        rankings = read_table(self.tables / "rankings.tsv")
        return rankings[rankings["view"] == "fair"]

    @property
    def _costs(self) -> pd.Series:
        return self._fair[self._fair["measure"] == COSTS[self.task]].set_index("method")["score"]

    def _cautions(self, best: str) -> Iterator[str]:
        place, cost = self.places.loc[best], self._costs.get(best, float("nan"))
        if ahead := list(self.places.index[self.places["rank"] < place["rank"]]):
            yield f"Caution: no method beat the control {', '.join(ahead)}."
        if pd.notna(place["tied_with"]):
            yield f"With these seeds, {best} cannot be told from {place['tied_with']}."
        if self.task == "integration" and cost < LEAST_CONDITION_KEPT:
            yield f"Caution: {best} keeps only {cost:.0%} of the condition."
        if self.task == "imputation" and cost > MOST_FALSE_SIGNAL:
            yield f"Caution: {best} makes up differences between cell types; test genes on the counts in .raw."


def gap_lines(tables: Path) -> list[str]:
    """What was skipped or failed, each cause once."""
    gaps = Results(tables).gaps.fillna({"metric": ""})
    gaps["what"] = gaps["metric"].where(
        gaps["stage"] == "score", gaps["method"].where(gaps["method"] != "", gaps["experiment"])
    )
    return [
        f"{status.capitalize()}: {', '.join(rows['what'].unique())} ({reason})"
        for (status, reason), rows in gaps.groupby(["status", "reason"], sort=False)
    ]
