"""Observations and labelled documents, read from CSV and counted."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from symprob.errors import InputError
from symprob.spreadsheets import Sheet, read_sheet

_WORD = re.compile(r"\w+(?:'\w+)*")


class Data(NamedTuple):
    """Each column's values in order of first appearance, and how often each row of their indices occurs."""

    columns: dict[str, list[str]]
    rows: dict[tuple[int, ...], int]


class Corpus:
    """`sizes` has the number of documents of each category."""

    def __init__(self, variable: str, categories: list[str], sizes: list[int], words: list[Counter[str]]) -> None:
        self.variable, self.categories, self.sizes = variable, categories, sizes
        self._words = words

    def counts(self, word: str) -> list[int] | None:
        """How many documents of each category have this one of `words_of`, or None if none has."""
        counts = [words.get(word, 0) for words in self._words]
        return counts if any(counts) else None


def words_of(text: str) -> list[str]:
    return list(dict.fromkeys(_WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))))


def read_data(path: Path) -> Data:
    sheet = _read(path)
    columns = [_column(sheet, i, path) for i in range(len(sheet.header.cells))]
    values = {name: values for name, (values, _) in zip(sheet.header.cells, columns, strict=True)}
    return Data(values, Counter(zip(*(indices for _, indices in columns), strict=True)))


def read_documents(path: Path) -> Corpus:
    sheet = _read(path)
    if len(sheet.header.cells) < 2:
        raise InputError(f"{path}:{sheet.header.line}: documents need two columns: the category, then the text")
    categories, indices = _column(sheet, 0, path)
    words: list[Counter[str]] = [Counter() for _ in categories]
    for index, row in zip(indices, sheet.rows, strict=True):
        words[index].update(words_of(row.cells[1]))
    return Corpus(sheet.header.cells[0], categories, list(Counter(indices).values()), words)


def _read(path: Path) -> Sheet:
    sheet = read_sheet(path)
    if not sheet.rows:
        raise InputError(f"{path}: there are no rows under the header")
    for row in sheet.rows:
        if row.surplus:
            raise InputError(f"{path}:{row.line}: this row has more cells than the header")
    return sheet


def _column(sheet: Sheet, column: int, path: Path) -> tuple[list[str], list[int]]:
    values: dict[str, int] = {}
    for row in sheet.rows:
        if not row.cells[column]:
            raise InputError(f"{path}:{row.line}: this row has no value for `{sheet.header.cells[column]}`")
    indices = [values.setdefault(row.cells[column], len(values)) for row in sheet.rows]
    return list(values), indices
