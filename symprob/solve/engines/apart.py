"""Facts that only ever condition on some events, as first-step analysis does with its states."""

from __future__ import annotations

from collections.abc import Sequence

from symprob.solve.engines.polynomial import PolynomialProblem
from symprob.terms.events import Event, as_value
from symprob.terms.expressions import Expr, Prob, probabilities
from symprob.terms.facts import Exclusion, Fact, Relation


def _are_apart(probs: Sequence[Prob]) -> bool:
    """Whether each condition is one value of a variable of its own, which nothing else mentions."""
    values = {as_value(prob.given) for prob in probs}
    variables = {value[0] for value in values if value and value[0].is_boolean}
    return len(variables) == len(values) > 2 and all(variables.isdisjoint(prob.event.variables) for prob in probs)


class ApartProblem(PolynomialProblem):
    """Such conditions may as well be a partition. That allows the same values, in far fewer unknowns."""

    def __init__(self, facts: Sequence[Fact], terms: Sequence[Expr], probs: Sequence[Prob]) -> None:
        self._probs = probs
        states: dict[object, Event] = {as_value(prob.given): prob.given for prob in probs}
        self._states = states.keys()
        super().__init__([*facts, Exclusion(tuple(states.values()), exhaustive=True)], terms)

    @classmethod
    def of(cls, facts: Sequence[Fact], terms: Sequence[Expr]) -> ApartProblem | None:
        relations = [fact for fact in facts if isinstance(fact, Relation) and not fact.table]
        probs = [*(prob for fact in relations for prob in fact.probabilities), *probabilities(*terms)]
        return cls(facts, terms, probs) if len(relations) == len(facts) and _are_apart(probs) else None

    def covers(self, term: Expr) -> bool:
        asked = probabilities(term)
        known = all(as_value(prob.given) in self._states for prob in asked)
        return known and _are_apart([*self._probs, *asked]) and super().covers(term)
