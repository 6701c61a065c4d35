"""What to tell a student about a step. It quotes their own text, and never the true value."""

from __future__ import annotations

import re

from symprob.homework.marking.diagnosis import Slip
from symprob.homework.marking.mistakes import MISTAKES
from symprob.homework.marking.steps import Link, is_percentage
from symprob.homework.problem import Task
from symprob.homework.reading.chains import Side
from symprob.homework.reading.notation import EQUALITIES
from symprob.terms.expressions import Summary, quantities

_MAX_QUOTE = 90
_BRACKETED = re.compile(r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")


def quote(text: str) -> str:
    text = " ".join(text.split())
    if _BRACKETED.fullmatch(text) and "," not in text:  # as LaTeX's fractions are
        text = text[1:-1]
    return f"`{text if len(text) <= _MAX_QUOTE else text[: _MAX_QUOTE - 1] + '…'}`"


def _said(task: Task, side: Side) -> str:
    """One row of a vector has no text of its own."""
    return quote(
        task.show(side.term)
        if side.row and not any(type(part) is Summary for part in quantities(side.term))
        else side.text
    )


def about_claim(text: str) -> str:
    return f"{quote(text)} does not follow from the facts."


def about_step(task: Task, link: Link) -> str:
    left, right = _said(task, link.left), _said(task, link.right)
    if link.right.relation not in EQUALITIES:
        return f"It does not follow from the facts that {left} {task.show.sign(link.right.relation)} {right}."
    value = task.truth.number(link.left.term)
    if value is not None and is_percentage(link.right, [value]):
        return f"{right} looks like a percentage without its sign: write `%` after it, or divide it by 100."
    settled = all(task.truth.sample(side.term) is not None for side in (link.left, link.right))
    claim = f"{left} is not {right}." if settled else f"It does not follow from the facts that {left} is {right}."
    if link.mistake == "early-rounding":
        return f"{claim} {MISTAKES[link.mistake].advice}"
    if link.mistake == "arithmetic":
        return f"{claim} Check the {'arithmetic' if link.left.is_value else 'numbers that you put in'}."
    return f"{claim} {about_slip(task, link.slip)}" if link.slip else claim


def about_slip(task: Task, slip: Slip) -> str:
    goal, instead = (quote(task.show(term)) for term in (slip.goal, slip.instead))
    return MISTAKES[slip.mistake].advice.format(goal=goal, instead=instead)
