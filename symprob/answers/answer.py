"""An answer, and the work of filling it in."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import TypeVar

from symprob.errors import LimitError
from symprob.limits import Budget
from symprob.render.text.lines import TextWriter
from symprob.solve.solver import Solver
from symprob.terms.expressions import Expr
from symprob.terms.facts import Fact
from symprob.terms.printer import CODE
from symprob.terms.results import Clash, Outcome, Result, say

T = TypeVar("T")
# Even when the answer has used up the time limit, what goes with it gets a moment.
_MOMENT = 0.3
_FRAMES = 6_000


class Answer(Result):
    """`status`, `value`, `steps` and the rest of a result. Printing it shows the derivation."""

    def __str__(self) -> str:
        return TextWriter().text(self)

    def _repr_latex_(self) -> str | None:
        """None for a picture alone, since a notebook would show this in its place."""
        from symprob.render.typeset.latex import answer_latex

        return f"$\\displaystyle {answer_latex(self)}$" if self.picture is None or self.steps else None

    def _repr_svg_(self) -> str | None:
        if self.picture is None:
            return None
        from symprob.render.pictures import as_svg

        return as_svg(self.picture)

    def __repr__(self) -> str:
        return f"<symprob.Answer {say(self.heading or (self.question,), CODE)}: {self.status}>"


@contextmanager
def _deep_recursion() -> Iterator[None]:
    """Each link of a long chain is a side calculation of the next."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


def find_conflict(solver: Solver) -> tuple[Fact, ...]:
    """A minimal set of the facts that cannot all hold; none if they can."""
    component = solver.inconsistent()
    if component is None:
        return ()
    from symprob.solve.advice.conflicts import minimal_conflict

    return minimal_conflict(component.facts)


def explain_conflict(solver: Solver, conflict: Sequence[Fact]) -> Clash:
    from symprob.solve.advice.clashes import clash

    component = solver.inconsistent()
    return clash(conflict, component.facts if component else conflict)


@dataclass
class Work:
    """All the work on one question shares one time limit, though some is done only when it is asked for."""

    result: Answer
    solver: Solver
    budget: Budget

    def later(self, job: Callable[[], T], otherwise: Callable[[], T], at_most: float = inf) -> Callable[[], T]:
        def run() -> T:
            with suppress(LimitError, RecursionError), self.budget.spend(at_most, at_least=_MOMENT), _deep_recursion():
                return job()
            return otherwise()

        return run

    def is_contradictory(self) -> bool:
        with self.budget.spend():
            conflict = find_conflict(self.solver)
        if conflict:
            self.result.outcome, self.result.conflicting = Outcome("contradictory"), conflict
            self.result.find_clash = self.later(partial(explain_conflict, self.solver, conflict), lambda: Clash(()), 2)
        return bool(conflict)

    def provide(self, terms: Sequence[Expr], *, formulas: bool = True) -> None:
        """List under `provided` what these terms need in order to be defined, and their formulas in order to hold."""

        def conditions() -> list[Fact]:
            with self.budget.spend(at_least=_MOMENT):
                found = self.solver.provided(terms)
                found += [fact for term in terms for fact in self.solver.judge(term).conditions()] if formulas else []
            return list({CODE(fact): fact for fact in found}.values())

        self.result.find_provided = conditions
