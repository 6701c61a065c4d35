"""How every report spells marks, work and cells."""

from __future__ import annotations

import csv
import io
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from fractions import Fraction

from symprob.homework.intake.submissions import PICTURE
from symprob.homework.marks import Mark, Marked

_MAX_STEM_BYTES = 120
_MARGINS = {"": " ", "fails": ">", "carried": ":", "unreadable": "?"}
# Control characters, and the marks that reverse the direction of the text after them.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Apostrophes that are there already count too, so that taking one off again gives back the text.
FORMULA = re.compile(r"'*(?:\s*[-=+@＝＋－＠]|[\t\r\n])")


def safe(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text)


def number(value: Fraction) -> int | float:
    return value.numerator if value.denominator == 1 else round(float(value), 6)


def out_of(mark: Mark | Marked) -> str:
    return f"{'?' if mark.score is None else number(mark.score)}/{number(mark.points)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def who(marked: Marked) -> str:
    return f"{marked.name} (ID {marked.id})" if marked.id and marked.id != marked.name else marked.name


def file_stems(students: Iterable[tuple[str, str]]) -> Iterator[str]:
    """For each name and ID. They differ even where the file system ignores case and accents' spelling."""
    taken, encoding = set[str](), sys.getfilesystemencoding()
    for student, id in students:
        own = re.sub(r"\.(?:txt|md|tex|html?|pdf|docx|ipynb|xlsx|zip)$", "", re.split(r"[/\\]", student)[-1])
        words = re.findall(r"\w+", unicodedata.normalize("NFKC", safe(f"{own[:60]} {id}")))
        stem = "-".join(words).encode(encoding, "ignore")[:_MAX_STEM_BYTES].decode(encoding, "ignore") or "student"
        name, count = stem, 1
        while name.casefold() in taken:
            count += 1
            name = f"{stem}-({count})"
        taken.add(name.casefold())
        yield name


def standing(mark: Mark) -> str:
    if mark.by_person:
        return "marked by a person"
    if mark.waits:
        return "referred to a person"
    return f"{mark.verdict}: {mark.mistake}" if mark.mistake else mark.verdict


def fitting(mark: Mark) -> str:
    return f"This answer fits the numbers of {mark.fits}." if mark.fits else ""


def is_faulted(mark: Mark) -> bool:
    """Whether symprob's feedback has a fault to point out, and no person has said otherwise."""
    return (mark.verdict not in ("correct", "rounded", "missing") or bool(mark.unmet)) and not mark.overruled


def working(mark: Mark, *, flagged: bool = True) -> list[str]:
    lines = (f"{_MARGINS[line.state if flagged else '']} {line.number:>3}  {line.text}" for line in mark.lines)
    return [line.replace(PICTURE, "[picture]").rstrip() for line in lines]


def as_table(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which no cell can run as a formula."""
    texts: dict[str, str] = {}  # A class repeats its verdicts and feedback many times over.

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return number(value) if type(value) is Fraction else value
        if value not in texts:
            texts[value] = "'" + safe(value) if FORMULA.match(value) else safe(value)
        return texts[value]

    out = io.StringIO()
    # Text is always quoted, so that a spreadsheet that splits at `;` cannot cut a formula out of the middle of it.
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(map(cell, row) for row in rows)
    return out.getvalue()
