"""A class list: who gets a handout, and under which key."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from symprob.errors import InputError
from symprob.homework.intake.columns import Headings
from symprob.homework.intake.exports import PARTICIPANT, SUMMARY, participant_column
from symprob.language.formats.spreadsheets import read_sheet

VARIANT = "variant(?: key)?"
# How a spreadsheet saves a long number, whose last digits are then lost.
ROUNDED = re.compile(r"\d(?:[.,]\d+)?e\+\d+", re.I)


class Student(NamedTuple):
    name: str
    id: str
    key: str


def read_class(path: Path) -> list[Student]:
    """The key is the ID that marking will find, unless a column `variant` gives another."""
    sheet = read_sheet(path)
    headings, participant = Headings(sheet.header.cells), participant_column(sheet)
    filled = [i for i in headings.ids() + headings.emails() if any(row.cells[i] for row in sheet.rows)]
    ids, keys, names = (
        filled[:1] if participant is None else [participant],
        headings.matching(VARIANT),
        headings.names(),
    )
    if not (ids or keys or names):
        advice = "the header needs a column `id`, `email`, `name` or `variant`"
        raise InputError(f"{path}:{sheet.header.line}: {advice}")
    students: list[Student] = []
    seen: dict[str, int] = {}
    for row in sheet.rows:
        name, id, own = (" ".join(filter(None, (row.cells[i] for i in found))) for found in (names, ids, keys[:1]))
        id = number[1] if (number := PARTICIPANT.fullmatch(id)) else id
        if not (name or id or own) or SUMMARY.fullmatch(id or name):
            continue
        place, key = f"{path}:{row.line}", " ".join((own or id or name * (not ids)).split())
        if row.surplus:
            raise InputError(f"{place}: this row has more cells than the header; a name with a comma goes in quotes")
        if not key:
            raise InputError(f"{place}: {name} has no `{sheet.header.cells[ids[0]]}`, and so no key")
        if ROUNDED.fullmatch(key):
            raise InputError(f"{place}: a spreadsheet has rounded the ID `{key}`; type it again as text")
        if (id or not own) and (first := seen.setdefault((id or key).lower().lstrip("0"), row.line)) != row.line:
            raise InputError(f"{place}: `{id or key}` is on line {first} too; each student needs an ID of their own")
        students.append(Student(name, id, key))
    if not students:
        raise InputError(f"{path}: there is no student here")
    return students
