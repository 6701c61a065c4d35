"""A problem that is split into cases, of which at least one holds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

import sympy

from symprob.errors import LimitError
from symprob.model.parameters import Definitions
from symprob.solve.problem import UNDEFINED, Example, Judgement, Problem, Solve, between
from symprob.terms.expressions import Expr
from symprob.terms.facts import Fact
from symprob.terms.functions import UndefinedError
from symprob.terms.outcomes import Outcome

_UNLIKE = "symprob cannot settle this for every whole number"


class CasesProblem:
    def __init__(self, cases: Sequence[Sequence[Fact]], terms: Sequence[Expr], solve: Solve) -> None:
        self._cases, self._terms, self._solve = cases, terms, solve

    def covers(self, term: Expr) -> bool:
        return term in self._terms

    def _possible(self) -> Iterator[tuple[Problem, Example, Sequence[Fact]]]:
        for facts in self._cases:
            with suppress(UndefinedError):
                if found := (problem := self._solve(facts, self._terms)).example():
                    yield problem, with_values(found, facts), facts

    def example(self) -> Example | None:
        return next((found for _, found, _ in self._possible()), None)

    def judge(self, term: Expr, enclosure: list[Expr] | None) -> Judgement:
        judged = []
        for problem, found, facts in self._possible():
            with suppress(UndefinedError):
                own = problem.judge(term, enclosure and [-sympy.oo, sympy.oo])
                low, high = (end and with_values(end, facts) for end in own.examples)
                if own.outcome.status != "undefined":
                    judged.append(
                        own._replace(examples=(found, found) if own.outcome.status == "exact" else (low, high))
                    )
        values = {own.outcome.value for own in judged}
        if len(judged) == 1 or (len(values) == 1 and None not in values):
            return judged[0]
        if enclosure is None and judged and all(value is None or value.is_number for value in values):
            return Judgement(Outcome("undetermined"))
        return over_cases(*judged)


def over_cases(*branches: Judgement) -> Judgement:
    """The bounds over all the branches."""
    ends: list[list[tuple[Expr, Example | None]]] = [[], []]
    for (_, value, bounds, *_), examples, *_ in (branch for branch in branches if branch.outcome.status != "undefined"):
        if bounds is None and (value is None or not value.is_number):
            raise LimitError(_UNLIKE)
        for side in (0, 1):
            ends[side].append(((bounds or (value, value))[side], examples[side]))
    if not ends[0]:
        return UNDEFINED
    low = min(ends[0], key=lambda end: (end[0], end[1] is None))
    high = max(ends[1], key=lambda end: (end[0], end[1] is not None))
    return between(low[0], high[0], low[1], high[1])


def with_values(example: Example, facts: Sequence[Fact]) -> Example:
    """An engine does not list the parameters that a case has fixed."""
    definitions = Definitions(facts)
    fixed = {name: value for name in definitions.given if (value := definitions.evaluate(name)).is_number}
    return lambda: (own := example())._replace(parameters=own.parameters | fixed)
