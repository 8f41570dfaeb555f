"""Finds batches that name their cell types differently. A method guided by such labels would leave them apart."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from itertools import combinations

import pandas as pd
from scipy.sparse.csgraph import connected_components

from cellgauge.datasets.readers.parts import listed
from cellgauge.errors import InputError

REMEDY = "Name each type alike in all batches, or leave the labels out; if they are right, turn off check_labels."
SIGN = re.compile(r"\+|(?<=\w)-(?!\w)")


def require_one_vocabulary(labels: pd.Series, batches: pd.Series) -> None:
    """Refuses types that are spelt differently between batches, and groups of batches that share no type."""
    present = pd.crosstab(labels.to_numpy(object), batches.to_numpy(object)) > 0
    if present.shape[1] < 2:
        return
    if pairs := _respellings(present):
        raise InputError(f"Labels are spelt differently between batches: {listed(pairs, 8)}.\n{REMEDY}")
    if groups := _separate_groups(present):
        raise InputError(f"The batches have no label in common: {'; '.join(groups[:3])}.\n{REMEDY}")


def plain_form(label: str) -> str:
    """What is left without case, spacing, punctuation, plurals and "cell". Minus signs and numbers still count."""
    text = unicodedata.normalize("NFKC", label).casefold().replace("\N{MINUS SIGN}", "-").replace("_", " ")
    text = re.sub(r"^-(?=\d)", "minus ", text)
    text = re.sub(r"-?cells?\b", " ", text)
    if SIGN.search(text):  # Only then is the first dash of "CD4-CD8+" a sign too, and not a hyphen.
        text = re.sub(r"(?<=\d)-|(?<=\w)-(?!\w)", " minus ", text)
    text = re.sub(r"(?<=\d)\W+(?=\d)", " point ", text.replace("++", " high "))
    return "".join(re.sub(r"(?<=\w\w)s$", "", word) for word in re.findall(r"\w+", text)) or label


def _respellings(present: pd.DataFrame) -> list[str]:
    """Pairs of like labels of which each is in a batch that lacks the other."""
    alike = defaultdict(list)
    for label in present.index:
        alike[plain_form(label)].append(label)
    pairs = []
    for first, second in (pair for spellings in alike.values() for pair in combinations(spellings, 2)):
        one, other = present.loc[first], present.loc[second]
        if (one & ~other).any() and (other & ~one).any():
            pairs.append(f"{first!r} ({(one & ~other).idxmax()}) and {second!r} ({(other & ~one).idxmax()})")
    return pairs


def _separate_groups(present: pd.DataFrame) -> list[str]:
    """The groups of batches that no type links. A sorted sample of one type may stand apart from linked batches."""
    count, group_of = connected_components(present.T.to_numpy() @ present.to_numpy())
    groups = [present.loc[:, group_of == group] for group in range(count)]
    vocabularies = [(group.columns, group.index[group.any(axis=1)]) for group in groups]
    if count < present.shape[1]:
        vocabularies = [(names, types) for names, types in vocabularies if len(types) > 1]
    described = [f"{listed(types, 4)} (in {listed(names, 3)})" for names, types in vocabularies]
    return described if len(described) > 1 else []
