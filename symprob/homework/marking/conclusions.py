"""Finding what a student gives as the answer, among all that they wrote."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from symprob.homework.marking.steps import EQUALITIES
from symprob.homework.problem import Task
from symprob.homework.reading.digits import MIN_DIGITS, numeral
from symprob.homework.reading.working import Chain, Side
from symprob.terms.comparisons import identity
from symprob.terms.expressions import Number

_CONCLUDING = re.compile(
    r"\b(?:is|be|get|got|gives|equals|so|therefore|thus|hence|about|approximately|approx|roughly|around|only|"
    r"(?:probability|chance)(?: of)?|(?:is|s) (?:a|an))$"
)
_ONLY_LEADS_ON = re.compile(r"(?: (?:so|which|that|this|it|is|gives|equals|comes to|about|approximately|roughly))+")
_ANNOUNCING = re.compile(r"(?:^|\b(?:so|the|my|final))\s*answer(?: is)?$|\bbut i get$")
_GUESSING = re.compile(r"\b(?:(?:could|might|may) be|maybe|perhaps)$")
_REJECTING = re.compile(r"(?:\bnot|n't|\bthan|\binstead of)(?: (?:be|just|simply|equal to))?$")


class Conclusion(NamedTuple):
    """The chain that answers one row, and its sides that could be the answer, in order."""

    chain: Chain
    values: list[Side]


def _equal_run(chain: Chain, start: int) -> list[Side]:
    """The sides that are said to equal the one at `start`."""
    sides = chain.sides
    after = takewhile(lambda side: side.relation in EQUALITIES, sides[start + 1 :])
    before = takewhile(lambda i: sides[i + 1].relation in EQUALITIES, range(start - 1, -1, -1))
    return [*reversed([sides[i] for i in before]), sides[start], *after]


def place_of(task: Task, row: int, chain: Chain) -> int | None:
    """Where the chain has the question itself."""
    return next((i for i, side in enumerate(chain.sides) if identity(side.term) == task.keys[row]), None)


def _values(task: Task, chain: Chain, start: int) -> list[Side]:
    return [side for side in _equal_run(chain, start) if task.is_final(side.term)]


def conclusion(task: Task, row: int, chains: Sequence[Chain]) -> Conclusion | None:
    """The last value given for the question by name, unless the student then states another as the answer."""
    rows = len(task.targets)
    places = [(i, place) for i, chain in enumerate(chains) if (place := place_of(task, row, chain)) is not None]
    named = [(i, Conclusion(chains[i], values)) for i, place in places if (values := _values(task, chains[i], place))]
    start = named[-1][0] + 1 if named else 0
    free = [
        Conclusion(chain, values)
        for chain in chains[start:]
        if (chain.rows, chain.sides[0].row) == ((rows, row + 1) if rows > 1 else (1, 0))
        and not chain.sides[0].relation
        and not _REJECTING.search(chain.source.lead)
        and all(side.relation in EQUALITIES for side in chain.sides[1:])
        and (values := _values(task, chain, 0))
    ]
    if named:
        unfinished = bool(named[-1][1].values[-1].term.args)
        stated = [c for c in free if c.chain.source.cued or (_is_bare(c.chain) and _stands_alone(c.chain, unfinished))]
        stated = [c for c in stated if c.chain.sides[0].is_value]
        return stated[-1] if stated and not _restates(task, stated[-1], named[-1][1]) else named[-1][1]
    if any(len(chains[i].sides) > 1 for i, _ in places):  # Side calculations for a formula are not its value.
        free = [c for c in free if c.chain.sides[0].is_value or c.chain.source.cued]
    return _unnamed(task, row, free) if free or rows == 1 else _listed(task, row, chains)


def is_announced(found: Conclusion) -> bool:
    """Whether the student says in so many words that this number is the answer."""
    source = found.chain.source
    return bool(_ANNOUNCING.search(source.lead)) and not source.supposed


def is_scattered(task: Task, chains: Sequence[Chain]) -> bool:
    """Whether there is nothing but a line of different guesses, as in `0.1, 0.9, 1/3`."""
    guesses = [c.sides[0] for c in chains if len(c.sides) == 1 and (c.source.alone or _GUESSING.search(c.source.lead))]
    if len(task.targets) > 1 or len(guesses) < len(chains) or len({side.line for side in guesses}) != 1:
        return False
    values = [value for side in guesses if side.is_value and (value := task.truth.number(side.term)) is not None]
    return len(values) > 1 and (max(values) - min(values)) * 5 > abs(max(values))


def _stands_alone(chain: Chain, unfinished: bool) -> bool:
    """After arithmetic that is not finished, `which is about 0.3` is its result."""
    return chain.source.alone or (unfinished and bool(_ONLY_LEADS_ON.fullmatch(chain.source.lead)))


def _is_bare(chain: Chain) -> bool:
    return chain.source.name is None and all(isinstance(side.term, Number) or side.row for side in chain.sides)


def _is_mention(chain: Chain) -> bool:
    source = chain.source
    return len(chain.sides) == 1 and not source.alone and source.name is None and not source.related


def _unnamed(task: Task, row: int, free: list[Conclusion]) -> Conclusion | None:
    if cued := [found for found in free if found.chain.source.cued]:
        return cued[-1]
    opens = len(free) > 1 and len(free[0].chain.sides) == 1 and not free[0].chain.source.lead
    if opens and not any(found.chain.sides[0].is_value for found in free[1:]):
        return free[0]  # `0.28, because P(e) = 0.265`
    last = max((i for i, found in enumerate(free) if not _is_mention(found.chain)), default=-1)
    mentions = free[last + 1 :]
    concluding = [found for found in mentions if _CONCLUDING.search(found.chain.source.lead)]
    if last >= 0:
        final = [found for found in mentions if not _is_count(found)][-1:]
        concluding += [found for found in final if _is_right(task, row, found)]
        fresh = [c for c in concluding if task.truth.number(c.values[-1].term) not in task.givens and not _is_count(c)]
        return fresh[-1] if fresh and not _restates(task, fresh[-1], free[last]) else free[last]
    shares = [found for found in concluding if not _is_count(found)] or [c for c in mentions if not _is_count(c)]
    opening = [found for found in mentions if not found.chain.source.lead]
    return next(reversed(shares or concluding or opening), None)


def _is_right(task: Task, row: int, found: Conclusion) -> bool:
    """A student's last number, if it is right, needs no words to announce it."""
    side, true = found.values[-1], task.truth.fraction(task.targets[row])
    return true is not None and (side.numeral.shows(true) if side.numeral else task.truth.fraction(side.term) == true)


def _is_count(found: Conclusion) -> bool:
    return found.values[-1].text.isdigit()


def _restates(task: Task, later: Conclusion, earlier: Conclusion) -> bool:
    """Whether it is only the earlier answer again, more roughly, as in `so about 30%`."""
    shown, value = numeral(later.values[-1].term), task.truth.number(earlier.values[-1].term)
    if value is None or shown is None:
        rough = task.truth.number(later.values[-1].term)
        return rough is not None and value is not None and rough != value and abs(rough - value) * 20 < value
    return shown.shows(value) and (shown.digits < MIN_DIGITS or not later.chain.source.cued)


def _listed(task: Task, row: int, chains: Sequence[Chain]) -> Conclusion | None:
    """A distribution given as its numbers in order: `0.6, 0.4`."""
    rows = len(task.targets)
    if any(
        place_of(task, other, chain) is not None and len(chain.sides) > 1 for other in range(rows) for chain in chains
    ):
        return None
    plain = [chain for chain in chains if chain.rows == 1 and all(side.is_value for side in chain.sides)]
    return Conclusion(plain[row - rows], plain[row - rows].sides) if len(plain) >= rows else None


def bounds(task: Task, chains: Sequence[Chain]) -> tuple[list[Side], list[Side]]:
    """The values that the student puts below the question, and those above it."""
    below: list[Side] = []
    above: list[Side] = []
    for chain in chains:
        if (place := place_of(task, 0, chain)) is None:
            continue
        for end, step in ((len(chain.sides), 1), (-1, -1)):
            rising: set[bool] = set()
            for i in range(place + step, end, step):
                if (relation := chain.sides[max(i, i - step)].relation)[0] in "<>":
                    rising.add(("<" in relation) == (step > 0))
                if len(rising) == 1 and chain.sides[i].is_value:
                    (above if True in rising else below).append(chain.sides[i])
    return below, above
