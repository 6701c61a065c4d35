"""Chains of terms, and the shorthands in them that are not to be taken to the letter."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from symprob.homework.marks import UnreadableError
from symprob.homework.reading.clauses import Stance
from symprob.homework.reading.digits import MIN_DIGITS, Numeral, numeral
from symprob.homework.reading.prose import Written
from symprob.homework.truth import Truth, is_infinite
from symprob.terms.expressions import (
    ALPHA,
    Expr,
    Negative,
    Number,
    Prob,
    Ratio,
    Vector,
    multiply,
    nodes,
    parameters,
    quantities,
)

_BARE = re.compile(r"[-(]*\d+ ?/ ?\d+\)* ?%?")


class Side(NamedTuple):
    """`relation` leads to it from the side before. `row` counts from 1 where the text stands for several rows.

    It is `general` if it was written with variables, though it may be judged only where they are true.
    """

    term: Expr
    text: str
    line: int
    relation: str = ""
    row: int = 0
    general: bool = False
    implied: bool = False  # the student did not write it, but seems to be answering it
    guessed: bool = False  # it may have been misread, so no mark may be lost by it

    @property
    def is_value(self) -> bool:
        return type(self.term) is Number or (type(self.term) is not Prob and _is_value(self.term))

    @property
    def is_bare(self) -> bool:
        """Whether it is one number, with no calculation."""
        term = self.term.args[0] if isinstance(self.term, Negative) else self.term
        return isinstance(term, Number) or is_infinite(term) or (self.is_value and bool(_BARE.fullmatch(self.text)))

    @property
    def numeral(self) -> Numeral | None:
        found = numeral(self.term)
        return found._replace(cut=True) if found and "…" in self.text else found

    def shows(self, value: fmpq, truth: Truth) -> bool:
        """Whether it is the value, exactly or to two digits or more."""
        shown = self.numeral
        return truth.fraction(self.term) == value or bool(shown and shown.digits >= MIN_DIGITS and shown.shows(value))


@dataclass(eq=False)
class Chain:
    """`rows` is how many chains its text gave."""

    sides: list[Side]
    source: Written
    rows: int = 1

    @property
    def stance(self) -> Stance:
        return self.source.context.stance

    @property
    def is_mention(self) -> bool:
        return len(self.sides) == 1 + self.sides[0].implied and self.sides[-1].is_bare


def plain_chains(sides: list[Side]) -> Iterator[list[Side]]:
    """Chains of plain relations, for one that may have `∈` or `∝`."""
    for i, side in enumerate(sides):
        if side.relation == "∈" and isinstance(side.term, Vector) and len(side.term.args) == 2:
            signs = (">=" if side.text[0] == "[" else ">", "<=" if side.text[-1] == "]" else "<")
            for sign, end, text in zip(signs, side.term.args, side.text[1:-1].split(","), strict=False):
                yield [*sides[:i], Side(end, text.strip(), side.line, sign)]
            return
        if side.relation == "∈":
            raise UnreadableError("an interval such as `[0.2, 0.5]` is expected here", side.line, side.text)
        if side.relation == "∝":
            rest = [side._replace(relation=""), *sides[i + 1 :]]
            vectors = any(isinstance(node, Vector) for part in rest for node in nodes(part.term))
            if not vectors or any(node is ALPHA for part in rest for node in nodes(part.term)):
                yield from (part for half in (sides[:i], rest) if half for part in plain_chains(half))
                return
            scaled = [part._replace(term=multiply((ALPHA, part.term)), relation="=") for part in rest]
            yield from plain_chains(sides[:i] + scaled if i else rest)
            yield from plain_chains(rest) if i and len(rest) > 1 else ()
            return
    yield sides


def in_shares(sides: list[Side], truth: Truth) -> list[Side]:
    """In `100 − 75 = 25%` and `0.25 × 100 = 25%`, the percent sign was meant for both sides."""
    signed = next((side for side in reversed(sides) if "%" in side.text and side.is_value), None)
    share = signed and truth.fraction(signed.term)
    if not signed or not share:
        return sides

    def scaled(side: Side) -> Side:
        value = truth.fraction(side.term) if side.is_value and "%" not in side.text else None
        if value is None or abs(value / 100 - share) * 5 > abs(share):
            return side
        if isinstance(side.term, Number) and side.numeral:
            return side._replace(term=Number(value / 100, f"{side.term.text}%"))
        return side._replace(term=Ratio(side.term, Number(fmpq(100))))

    return list(map(scaled, sides))


def without_running_totals(sides: list[Side], truth: Truth) -> Iterator[list[Side]]:
    """`0.9 × 0.3 = 0.27 + 0.035 = 0.305` is two calculations, as they are keyed into a calculator."""
    for i, (left, right) in enumerate(pairwise(sides)):
        if left.is_value and not left.is_bare and right.is_value and (start := _carried_on(left, right, truth)):
            heads = [side for side in sides[:i] if not side.is_value]
            is_done = heads and truth.equal(heads[0].term, left.term)
            moved = [] if is_done else heads
            first = [side for side in sides[: i + 1] if side not in moved]
            yield [first[0]._replace(relation=""), *first[1:], start]
            yield from without_running_totals(
                [*moved, right._replace(relation="=" * bool(moved)), *sides[i + 2 :]], truth
            )
            return
    yield sides


def _carried_on(left: Side, right: Side, truth: Truth) -> Side | None:
    """The number that the right side starts with, if that is the left side's result."""
    typed = re.match(r"(\d+/\d+(?= ?[-+*×·])|\d*\.?\d+(?: ?%)?) ?[-+*/×·÷]", right.text)
    value = truth.fraction(left.term) if typed and right.relation == "=" and not parameters(left.term) else None
    if typed is None or value is None or value == truth.fraction(right.term):
        return None
    share = Fraction(typed[1].rstrip(" %")) / (100 if "%" in typed[1] else 1)
    start = right._replace(
        term=Number(fmpq(share.numerator, share.denominator), typed[1].replace(" ", "")), text=typed[1]
    )
    shown = start.numeral
    is_result = start.term.value == value or (shown and shown.digits >= MIN_DIGITS and shown.shows(value))
    return start if is_result else None


@lru_cache(maxsize=256)  # Each side is asked about many times.
def _is_value(term: Expr) -> bool:
    return not quantities(term)
