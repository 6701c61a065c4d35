"""What every engine offers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from symprob.errors import LimitError
from symprob.terms.expressions import Expr
from symprob.terms.facts import Fact
from symprob.terms.outcomes import Outcome
from symprob.terms.variables import Variable


class Distribution(NamedTuple):
    """The atomic events of positive probability, and values for the parameters.

    A variable that has no list of values appears as one of the same name that has.
    """

    atoms: list[tuple[dict[Variable, int], Expr]]
    parameters: dict[Expr, Expr]


# A distribution that is known to exist. Writing it out may be costly, or past a limit.
Example = Callable[[], Distribution]


class Judgement(NamedTuple):
    """`examples` attain the bounds, where they are attained. `conditions` are those on a formula's parameters.

    One that `is_by_cases` took each possible size of a distribution in turn, since no formula serves them all.
    """

    outcome: Outcome
    examples: tuple[Example | None, Example | None] = (None, None)
    conditions: Callable[[], Sequence[Fact]] = tuple
    is_by_cases: bool = False


class Problem(Protocol):
    def example(self) -> Example | None:
        """A distribution that fits the facts."""

    def covers(self, term: Expr) -> bool:
        """Whether this problem has all that it needs to judge the term."""

    def judge(self, term: Expr, enclosure: list[Expr] | None) -> Judgement:
        """The term's value or bounds. The facts must be consistent.

        `enclosure` is narrowed on the way. Without one, only the value is wanted, and bounds may be left out.
        """


# How an engine that only simplifies the facts hands them on to the others.
Solve = Callable[[Sequence[Fact], Sequence[Expr]], Problem]
UNDEFINED = Judgement(Outcome("undefined"))


def exactly(value: Expr) -> Judgement:
    return Judgement(Outcome("exact", value))


def between(low: Expr, high: Expr, lowest: Example | None, highest: Example | None) -> Judgement:
    if low == high:
        return Judgement(Outcome("exact", low), (lowest, highest))
    attained = lowest is not None, highest is not None
    return Judgement(Outcome("undetermined", bounds=(low, high), attained=attained), (lowest, highest))


class InexactError(LimitError):
    """The facts have a function of a parameter in them that no polynomial describes."""
