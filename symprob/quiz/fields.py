"""A box that takes a number: its key, how near an entry must be, and what the usual mistakes would give."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from html import escape
from typing import NamedTuple

import sympy
from flint import fmpq

from symprob.errors import InputError, LimitError
from symprob.homework.marking.feedback import about_slip
from symprob.homework.problem import Task, UnmarkableError
from symprob.homework.reading.digits import magnitude, rounded
from symprob.homework.truth import digits_of
from symprob.limits import time_limit
from symprob.model.questions import Evaluate
from symprob.sets.pages import Part
from symprob.terms.expressions import Expr, Prob, Term

_MAX_ROWS, _MAX_MISTAKES = 12, 10
# The systems compare floats, which have about 15 digits.
_MAX_DIGITS, _KEY_DIGITS, _MAX_POWER = 9, 13, 30


class Mistake(NamedTuple):
    name: str
    value: fmpq
    feedback: str


class Field(NamedTuple):
    """`term` names it, where its question has several. An entry is right if it is within `tolerance` of `value`."""

    term: Expr | None
    value: fmpq
    digits: int
    mistakes: tuple[Mistake, ...]
    by_table: tuple[fmpq, ...] = ()  # what a printed table of Φ gives, which is right too

    @property
    def tolerance(self) -> fmpq:
        return tolerance(self.value, self.digits)


def tolerance(value: fmpq, digits: int) -> fmpq:
    """One in the last digit, which forgives a rounded intermediate. A whole number must be met."""
    unit = fmpq(10) ** (magnitude(value) + 1 - digits) if value else fmpq(0)
    return unit / 2 if value.q == 1 else unit


def decimal(value: fmpq) -> str:
    """With no exponent and no fraction bar: Moodle reads `85/253` as 85."""
    short = rounded(value, _KEY_DIGITS)
    places = max(_KEY_DIGITS - 1 - magnitude(short), 0) if short else 0
    digits = str(abs(short * 10**places)).rjust(places + 1, "0")
    whole, rest = digits[: len(digits) - places], digits[len(digits) - places :].rstrip("0")
    return "-" * (short < 0) + whole + f".{rest}" * bool(rest)


def fields_of(part: Part, digits: int) -> list[Field]:
    """None unless the answer is a number or a short list of them. Anything else is for a person to mark."""
    answer = part.answer
    outcomes = [row.outcome for row in answer.rows] or [answer.outcome]
    values = [_number(outcome.value) for outcome in outcomes if outcome.status in ("exact", "approximate")]
    numbers = [value for value in values if value is not None]
    if len(numbers) < len(outcomes) or len(outcomes) > _MAX_ROWS or answer.picture is not None:
        return []
    terms: Sequence[Expr | None] = [row.term for row in answer.rows] or [None]
    task = _task(part)
    return [
        _field(task, term, term or answer.question, value, digits) for term, value in zip(terms, numbers, strict=True)
    ]


def _task(part: Part) -> Task | None:
    with suppress(InputError, UnmarkableError):
        return Task(part.model, part.question, part.label, part.prose)
    return None


def _number(value: Expr | None) -> fmpq | None:
    if not isinstance(value, sympy.Expr) or isinstance(value, Term) or not (value.is_number and value.is_finite):
        return None
    number = digits_of(value)
    return number if number is None or not number or abs(magnitude(number)) <= _MAX_POWER else None


def _mistakes(task: Task, goal: Expr) -> Iterator[Mistake]:
    for slip in task.diagnosis.slips(goal) if type(task.question) is Evaluate else ():
        if (value := task.truth.number(slip.term)) is not None:
            advice = re.sub("`([^`]*)`", r"<code>\1</code>", escape(about_slip(task, slip), quote=False))
            yield Mistake(slip.mistake, value, advice)


def _field(task: Task | None, term: Expr | None, goal: Expr, value: fmpq, digits: int) -> Field:
    """It asks for more digits where fewer would give the marks to a mistake, a plain 1, or a given number."""
    mistakes, by_table, near = list[Mistake](), set[fmpq](), [fmpq(1)]
    if task:
        with suppress(InputError, LimitError), time_limit(task.seconds):
            mistakes += _mistakes(task, goal)
            by_table = task.truth.by_table(goal) if type(task.question) is Evaluate else by_table
            # A quantile of Normal(1000, sd = 4) says nothing in its first three digits.
            near = near if isinstance(goal, Prob) else [value + (own - value) / 10 for own in task.origins.typed]
    wrong = [own for own in (*(m.value for m in mistakes), *near) if own != value]
    least = min(magnitude(value) + 1, _KEY_DIGITS) if value and value.q == 1 else 0
    enough = (n for n in range(digits, _MAX_DIGITS) if all(_are_apart(value, own, n) for own in wrong))
    digits = max(next(enough, digits), least)
    kept: list[Mistake] = []
    for mistake in mistakes:
        is_usable = not mistake.value or abs(magnitude(mistake.value)) <= _MAX_POWER
        if is_usable and all(
            _are_apart(mistake.value, own, digits) for own in (value, *by_table, *(m.value for m in kept))
        ):
            kept.append(mistake)
    return Field(term, value, digits, tuple(kept[:_MAX_MISTAKES]), tuple(sorted(by_table - {value})))


def _are_apart(first: fmpq, second: fmpq, digits: int) -> bool:
    return bool(abs(first - second) > tolerance(first, digits) + tolerance(second, digits))
