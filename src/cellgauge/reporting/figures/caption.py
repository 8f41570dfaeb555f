"""A figure's caption: what the config says of it, and what the tables say of the data and runs behind it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from cellgauge.reporting.figures.style import method_title
from cellgauge.reporting.figures.subject import Subject
from cellgauge.reporting.figures.words import STANDINGS
from cellgauge.reporting.results import KEPT

Panels = Mapping[str, Subject]

FIRST_SEED = "Whatever is drawn cell by cell, gene by gene or step by step is from the first seed."
KINDS_OVER_SEEDS = ("scores", "protocols", "score_table", "curves", "time")


def caption(figure: Mapping[str, Any], panels: Panels, left_out: Iterable[str]) -> str:
    """Paragraphs of plain text: the figure, its panels, data, methods, and what is missing. `panels` is by letter."""
    absent = ", ".join(left_out)
    paragraphs = [
        [_sentence(figure["title"]), figure.get("caption", "")],
        _by_panel(panels, _described),
        ["Data:", *_by_panel(panels, _data), FIRST_SEED * any(map(_shows_one_of_its_seeds, panels.values()))],
        _methods(panels),
        ["Missing:", *missing] if (missing := _by_panel(panels, _missing)) else [],
        [f"Not in this preset: {absent}."] if absent else [],
    ]
    return "".join(f"{text}\n\n" for parts in paragraphs if (text := " ".join(" ".join(parts).split()))).strip() + "\n"


def sample_size(subject: Subject) -> str:
    def span(counts: Iterable[int]) -> str:
        ordered = sorted(set(counts))
        return " to ".join(f"{count:,}" for count in dict.fromkeys((ordered[0], ordered[-1])))

    if not subject.shapes:
        return "not run"
    cells, genes = zip(*subject.shapes, strict=True)
    return f"{span(cells)} cells × {span(genes)} genes"


def _sentence(text: str) -> str:
    return text if not text or text.endswith((".", "?", "!")) else f"{text}."


def _by_panel(panels: Panels, say: Callable[[Subject], str]) -> list[str]:
    """What there is to say of each panel. Panels of which the same is said share it."""
    letters = defaultdict(list)
    for letter, subject in panels.items():
        letters[say(subject)].append(letter)
    return [f"({', '.join(shared)}) {text}" for text, shared in letters.items() if text]


def _described(subject: Subject) -> str:
    return " ".join([_sentence(subject.panel["title"]), subject.panel.get("caption", ""), *subject.remarks])


def _shows_one_of_its_seeds(subject: Subject) -> bool:
    return len(subject.entry["seeds"]) > 1 and subject.panel["kind"] not in KINDS_OVER_SEEDS


def _data(subject: Subject) -> str:
    dataset, seeds = subject.dataset, subject.entry["seeds"]
    standing = STANDINGS.get(dataset["standing"], dataset["standing"])
    text = f"{dataset['title']}: {'; '.join(filter(None, (standing, sample_size(subject))))}"
    if subject.shapes:
        text += f"; seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}"
    return f"{text}. {_sentence(dataset['note'])}".strip()


def _methods(panels: Panels) -> Iterator[str]:
    ports: dict[str, None] = {}
    departures: dict[str, dict[str, None]] = defaultdict(dict)
    one_seed: dict[str, None] = {}
    kept: dict[str, None] = {}
    for subject in panels.values():
        finished = subject.runs[subject.runs["method"].isin(subject.methods) & (subject.runs["status"] == "ok")]
        for method, runs in finished.groupby("method", sort=False):
            title, first = method_title(method), runs.iloc[0]
            ports |= {title: None} if first["origin"] == "port" else {}
            if first["settings"] != "published" and pd.notna(first["settings"]):
                departures[first["settings"]][title] = None
            one_seed |= {title: None} if runs["seed"].nunique() == 1 < len(subject.entry["seeds"]) else {}
            kept |= {title: None} if first["reason"] == KEPT else {}
    if ports:
        yield f"Ports, not their authors' code: {', '.join(ports)}."
    for settings, titles in departures.items():
        yield f"Settings of {', '.join(titles)}: {_sentence(settings)}"
    if one_seed:
        yield f"One seed only: {', '.join(one_seed)}."
    if kept:
        yield f"Scores {KEPT}: {', '.join(kept)}."


def _missing(subject: Subject) -> str:
    if not subject.shapes:
        return f"Every method: {_sentence(subject.entry['reason'])}"
    titles: dict[str, dict[str, None]] = defaultdict(dict)
    for entrant in subject.entrants:
        runs = entrant.rows(subject.runs)
        for (status, reason), lost in runs[runs["status"] != "ok"].groupby(["status", "reason"]):
            part = f" ({len(lost)} of {len(runs)} runs)" * (len(lost) < len(runs))
            titles[f"{status.replace('_', ' ')}: {reason}"][entrant.title + part] = None
    for title, reason in subject.absent:
        titles[reason][title] = None
    return " ".join(f"{'; '.join(names)} – {_sentence(reason)}" for reason, names in titles.items())
