"""A field is the catalog's way to say a value for each cell: from columns, from its name, or a constant."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

import pandas as pd

from cellgauge.datasets.catalog import Entry
from cellgauge.datasets.readers.parts import choose


def evaluate(field: str | Entry | Sequence[Entry], cells: pd.DataFrame) -> pd.Series:
    """Text or a missing value for each cell. A bare name is a column; of a list, the first with a value counts."""
    if isinstance(field, str):
        field = {"column": field}
    if isinstance(field, Sequence):
        return reduce(lambda found, other: found.where(found.notna(), other.array), (evaluate(f, cells) for f in field))
    if "value" in field:
        values = pd.Series(field["value"], index=cells.index)
    elif "column" in field:
        values = choose(dict(cells.items()), field["column"], "column")
    elif "join" in field:
        first, *others = (evaluate(column, cells) for column in field["join"])
        values = reduce(lambda joined, other: joined + ":" + other.array, others, first)
    else:
        values = cells.index.to_series()
    values = as_text(values)
    if "pattern" in field:
        values = values.str.extract(field["pattern"])[0]
    if "rename" in field:
        names = {str(old): new for old, new in field["rename"].items()}
        values = values.map(lambda value: names.get(value, value), na_action="ignore").astype("string")
    return field.get("prefix", "") + values


def as_text(values: pd.Series) -> pd.Series:
    """Whole numbers read "1", not "1.0", even where a missing value has made them floats."""
    text = values.astype(object).convert_dtypes().astype("string")
    return text.mask((text == "").fillna(False))
