"""A class's export, with a row for each student or attempt, as submissions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from symprob.errors import InputError
from symprob.homework.intake.attempts import finished, latest
from symprob.homework.intake.cells import answer_in, is_blank
from symprob.homework.intake.columns import Headings, Layout, layout_of, widened
from symprob.homework.intake.submissions import Submission, Text, Work
from symprob.homework.intake.typography import starts_with_label
from symprob.homework.reading.sections import Labels
from symprob.language.formats.spreadsheets import Row, Sheet

SUMMARY = re.compile(r"(?:overall |group |class )?(?:average|mean)|totals?|points possible|gesamtdurchschnitt", re.I)
_IDENTIFIER = "identifier|identifiant|identificador|id"
PARTICIPANT = re.compile(r"(?:Participant|Teilnehmer|Deelnemer)\D{0,4}(\d+)")


def refused(name: str, error: InputError, *, is_teachers: bool = False) -> Submission:
    def read() -> Work:
        raise error

    return Submission(name, read, is_teachers=is_teachers)


def participant_column(sheet: Sheet) -> int | None:
    """Where Moodle's grading worksheet has `Participant N`."""
    columns = Headings(sheet.header.cells).matching(_IDENTIFIER)
    return next((i for i in columns if any(PARTICIPANT.fullmatch(row.cells[i]) for row in sheet.rows[:1])), None)


def lists_students(sheet: Sheet, labels: Labels) -> bool:
    """Whether a workbook's sheet is an export. A student's own may start with `Name` too, above its labels."""
    headings = Headings(sheet.header.cells)
    naming = headings.identity()
    if not naming or not sheet.rows or any(starts_with_label(row.cells[i]) for row in sheet.rows for i in {0, *naming}):
        return False
    try:
        return bool(layout_of(widened(sheet), labels, ""))
    except InputError:
        # With a column of numbers or formulas under `Name`, it would be a student's sheet headed by their name.
        return len(headings.cells) > 2 and not any(re.search(r"[=(]", row.cells[naming[0]]) for row in sheet.rows)


def from_export(sheet: Sheet, path: str, labels: Labels) -> list[Submission]:
    return _Export(widened(sheet), path, labels).submissions()


class _Export:
    def __init__(self, sheet: Sheet, path: str, labels: Labels) -> None:
        self._sheet, self._path = sheet, path
        self._headings = headings = Headings(sheet.header.cells)
        self._participant = participant_column(sheet)
        if self._participant is None:
            self._layout = layout_of(sheet, labels, f"{path}:{sheet.header.line}")
        else:
            typed = headings.whole()
            self._layout = Layout(lambda row: [(None, row.cells[i]) for i in typed], frozenset(typed))
        self._others = [i for i in range(len(headings.cells)) if i not in self._layout.used]
        names, emails, ids = (
            [i for i in found if i in self._others] for found in (headings.names(), headings.emails(), headings.ids())
        )
        self._naming = names or emails[:1] or ids[:1] or self._others[:1]
        self._passed = [i for i in self._others if [i] != self._naming or i == self._participant]
        self._ids = [i for i in ids + emails if any(row.cells[i] for row in sheet.rows)][:1]
        self._status = headings.matching("status|statut|estado")

    def submissions(self) -> list[Submission]:
        students: dict[tuple[str | int, str], list[Row]] = {}
        for row in filter(self._is_student, self._sheet.rows):
            # A name alone may be two people's, and so may an ID that was mistyped.
            students.setdefault((self._id(row) or row.line, self._name(row).casefold()), []).append(row)
        return list(map(self._student, students.values()))

    def _name(self, row: Row) -> str:
        return " ".join(filter(None, (row.cells[i] for i in self._naming)))

    def _id(self, row: Row) -> str | None:
        if self._participant is not None:
            match = PARTICIPANT.fullmatch(row.cells[self._participant])
            return match[1] if match else None
        return next((row.cells[i] for i in self._ids if not is_blank(row.cells[i])), None)

    def _has_work(self, row: Row) -> bool:
        return not all(is_blank(cell) for _, cell in self._layout.answers(row))

    def _is_student(self, row: Row) -> bool:
        name, number = self._name(row), self._id(row)
        is_summary = SUMMARY.fullmatch(number or name or row.cells[0])
        is_nobody = is_blank(name) and not number and not self._has_work(row)
        return not (is_summary or is_nobody or row.cells == self._headings.cells)

    def _student(self, rows: Sequence[Row]) -> Submission:
        if len(rows) == 1:
            return self._submission(rows[0])
        tried = finished([row for row in rows if self._has_work(row)] or rows, self._headings)
        is_same = len({(*self._layout.answers(row), row.surplus) for row in tried}) == 1
        row = latest(tried, self._headings) or (tried[-1] if is_same else None)
        submission = self._submission(row or tried[-1])
        if row is None:
            lines = ", ".join(str(row.line) for row in tried)
            message = f"{self._path}: rows {lines} are attempts by one student, and nothing says which is the latest"
            return replace(submission, read=refused("", InputError(message)).read)
        return replace(submission, details={**submission.details, "attempts": f"{len(rows)}; row {row.line} is marked"})

    def _submission(self, row: Row) -> Submission:
        headings = self._headings.cells
        details = {headings[i] or f"column {i + 1}": row.cells[i] for i in self._passed}
        name = self._name(row) or self._id(row) or f"{self._path}:{row.line}"
        return Submission(name, partial(self._read, row), details, id=self._id(row))

    def _read(self, row: Row) -> Work:
        place = f"{self._path}:{row.line}"
        if row.surplus:
            advice = f"a cell with `{self._sheet.delimiter}` in it goes in double quotes"
            raise InputError(f"{place}: this row has more cells than the header; {advice}")
        try:
            texts = tuple(Text(answer_in(cell, place), label) for label, cell in self._layout.answers(row))
        except (RecursionError, SyntaxError, ValueError):
            raise InputError(f"{place}: the HTML in this row is damaged") from None
        is_absent = any(re.match("no submission|keine abgabe", row.cells[i], re.I) for i in self._status)
        if self._participant is not None and not is_absent and not any(text.text.strip() for text in texts):
            return Work((), (f"{place}: the worksheet has no text, and holds no files; give Moodle's zip with it",))
        return Work(texts)
