"""What these need of the solver, and what they give back."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol

from symprob.model.knowledge import Knowledge
from symprob.solve.problem import Judgement
from symprob.terms.expressions import Expr
from symprob.terms.facts import Fact, Relation
from symprob.terms.outcomes import Outcome


class Judge(Protocol):
    knowledge: Knowledge

    def judge(self, term: Expr) -> Judgement: ...
    def value(self, term: Expr) -> Expr | None: ...
    def facts(self, *terms: Expr) -> tuple[Fact, ...]: ...
    def allows(self, *claims: Relation) -> bool: ...
    def separates(self, claim: Fact) -> bool: ...
    def is_undefined(self, term: Expr) -> bool: ...


# A solver for other facts.
NewJudge = Callable[[Knowledge], Judge]


class Meaning(NamedTuple):
    """An equal term, which holds under the `conditions`."""

    term: Expr
    conditions: tuple[Fact, ...] = ()


class DecidedError(Exception):
    """There is no equal term, but the outcome is known."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.status)
        self.outcome = outcome
