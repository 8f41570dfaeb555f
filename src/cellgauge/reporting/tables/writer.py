"""One table in three formats. Text stays text in each: no formula, no markup, no command."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from cellgauge.reporting.measures import MEASURES
from cellgauge.reporting.wording import with_spread

SPREAD = "_sd"
FORMULA_STARTS = ("=", "+", "-", "@")
LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"′": "$'$", "±": r"$\pm$", "×": r"$\times$", "−": "$-$"}
)


@dataclass(frozen=True)
class Table:
    """A column named as a measure holds means, and `<measure>_sd` their spread. The others hold text or counts."""

    title: str
    rows: pd.DataFrame
    notes: Sequence[str] = ()


def write_table(table: Table, path: Path) -> None:
    """In the format that the path's suffix names."""
    path.write_text({".tsv": as_tsv, ".md": as_markdown, ".tex": as_latex}[path.suffix](table), encoding="utf-8")


def as_tsv(table: Table) -> str:
    text = table.rows.select_dtypes(object)
    safe = table.rows.assign(**{name: text[name].map(_for_spreadsheet) for name in text})
    return safe.to_csv(sep="\t", index=False, float_format="%.6g", lineterminator="\n")


def as_markdown(table: Table) -> str:
    header, *body = _cells(table, _for_markdown)
    rule = ["---:" if name in MEASURES else "---" for name in _shown(table)]
    lines = [f"| {' | '.join(cells)} |" for cells in (header, rule, *body)]
    notes = [f"- {_for_markdown(note)}" for note in table.notes]
    return "\n".join([f"# {_for_markdown(table.title)}", "", *lines, "", *notes, ""])


def as_latex(table: Table) -> str:
    header, *body = (" & ".join(cells) + r" \\" for cells in _cells(table, _for_latex))
    wrapped = dict.fromkeys(("data", "note"), "p{4cm}")
    columns = "".join("r" if name in MEASURES else wrapped.get(name, "l") for name in _shown(table))
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs,longtable}, and a wide page.",
            rf"\begin{{longtable}}{{{columns}}}",
            rf"\caption{{{_for_latex(table.title)}}} \\",
            *(r"\toprule", header, r"\midrule", r"\endhead", *body, r"\bottomrule", r"\end{longtable}"),
            *(rf"\noindent {_for_latex(note)}\par" for note in table.notes),
            "",
        ]
    )


def _shown(table: Table) -> list[str]:
    return [name for name in table.rows if not name.endswith(SPREAD)]


def _cells(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    def cell(row: dict[str, Any], name: str) -> str:
        if pd.isna(row[name]):
            return ""
        if name not in MEASURES:
            return str(row[name])
        return f"{row[name]:g}" if row.get("source") == "published" else with_spread(row[name], row[name + SPREAD])

    names = _shown(table)
    header = [MEASURES[name].label if name in MEASURES else name for name in names]
    body = [[cell(row, name) for name in names] for row in table.rows.to_dict("records")]
    return [[escape(text) for text in cells] for cells in (header, *body)]


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).strip()


def _for_spreadsheet(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = _one_line(value)
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def _for_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", _one_line(text))


def _for_latex(text: str) -> str:
    return _one_line(text).translate(LATEX)
