"""Answers that are wrong for a student's own numbers and right for someone else's."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby

from flint import fmpq

from symprob.homework.marks import RIGHT, Mark, Report
from symprob.homework.problem import Task
from symprob.homework.reports.wording import who
from symprob.language.sets import plain_key

_NUMBER = re.compile(
    r"(?<![\w.])(\d{0,30})[.,](\d{1,30})( ?\\?%)?|(\d{1,60})(?:\}\{| ?/ ?)(\d{1,60})|(\d{1,60})( ?\\?%)?"
)
_LAST_NUMBERS, _MAX_TRIES = 4, 4
# Among more variants than this, two digits will fit one by chance.
_FEW = 10
_MANY = 5  # students


def _shown(text: str, digits: int) -> Iterator[tuple[fmpq, fmpq]]:
    """The last numbers in a text, each with how far off it may be."""
    for whole, places, percent, top, bottom, plain, plain_percent in _NUMBER.findall(text)[-_LAST_NUMBERS:]:
        if top:
            yield from [(fmpq(int(top), int(bottom)), fmpq(0))] if int(bottom) else []
            continue
        figures, unit = plain or whole + places, Fraction(1, 10 ** (len(places) + 2 * bool(percent or plain_percent)))
        slack = fmpq(unit.numerator, 2 * unit.denominator) if len(figures.lstrip("0")) >= digits else fmpq(0)
        yield fmpq(int(figures), unit.denominator), slack


def fitted(mark: Mark, own: Task, others: Mapping[Task, Sequence[str]], is_right: Callable[[Task, str], bool]) -> str:
    """Whose numbers the answer fits, in words. `others` has the same question in each variant, with who was set it."""
    if mark.verdict not in ("wrong", "unreadable") or mark.carried or not mark.lines:
        return ""
    text = "\n".join(line.text for line in mark.lines)
    shown = list(_shown(text, 2 if len(others) <= _FEW or text.count("=") > 1 else 3))
    likely = [
        task
        for task in others
        if task is not own and task.sizes != own.sizes
        if any(abs(size - value) <= slack for size in task.sizes for value, slack in shown)
    ]
    found = [task for task in likely[:_MAX_TRIES] if is_right(task, text)]
    names = [name for task in found for name in others[task]]
    return f"{', '.join(names[:3])}{f' and {len(names) - 3} more' * bool(names[3:])}" if found else ""


def pointed_out(report: Report) -> Iterator[str]:
    """Where most keys are not IDs, the handouts had keys of their own, and one more is no news."""
    named = [student for student in report.submissions if student.id and student.variant]
    others = [student for student in named if plain_key(student.variant or "") != plain_key(student.id or "")]
    owners = {plain_key(student.id or ""): f", which is the ID of {who(student)}" for student in named}
    for student in others if 2 * len(others) <= len(named) or len(named) < _MANY else ():
        owner = owners.get(plain_key(student.variant or ""), "")
        yield f"{who(student)}: marked against the key {student.variant}{owner}"
    for student in report.submissions:
        for fits, marks in groupby(student.answers, key=lambda mark: mark.fits):
            labels = ", ".join(f"({mark.label})" for mark in marks)
            yield from [f"{who(student)}: {labels} fit{'s' * (', ' not in labels)} the numbers of {fits}"] * bool(fits)


def mismatched(report: Report) -> list[str]:
    """Handouts that were made under other keys, or from other facts, leave next to nobody right."""
    students = [student for student in report.submissions if student.paper]
    varied = (m for s in students for m in s.answers if s.paper and m.label in s.paper.values and m.lines)
    right = [mark.verdict in RIGHT for mark in varied]
    fitting = sum(any(mark.fits for mark in student.answers) for student in students)
    if len(students) < _MANY or not right or (sum(right) * 10 >= len(right) and 3 * fitting < len(students)):
        return []
    return [
        f"only {sum(right)} of {len(right)} answers with varied numbers are right; check that the handouts were made "
        "from this set as it is now, and under the keys that were marked"
    ]
