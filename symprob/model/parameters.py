"""Parameters that a fact defines outright, as `n = 400` and `q = 1 - p` do."""

from __future__ import annotations

from collections.abc import Iterable

from symprob.terms.evaluation import evaluate
from symprob.terms.expressions import Expr, Latent, parameters
from symprob.terms.facts import Fact, Relation


class Definitions:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self.given: dict[Expr, tuple[Expr, Relation]] = {}
        self._values: dict[Expr, Expr] = {}
        for fact in facts:
            if isinstance(fact, Relation) and fact.operator == "=" and not fact.quantities:
                for name, value in ((fact.left, fact.right), (fact.right, fact.left)):
                    # An answer may be a formula in a parameter, so none gives way to a latent unknown.
                    free = name.is_Symbol and name not in self.given and (name.has(Latent) or not value.has(Latent))
                    if free and name not in self._behind(value):
                        self.given[name] = value, fact
                        break

    def _behind(self, term: Expr) -> set[Expr]:
        """The parameters of a term, and those that define them."""
        found: set[Expr] = set()
        waiting = parameters(term)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += parameters(self.given[name][0]) if name in self.given else []
        return found

    def value(self, name: Expr) -> Expr | None:
        if name in self.given and name not in self._values:
            self._values[name] = self.evaluate(self.given[name][0])
        return self._values.get(name)

    def evaluate(self, term: Expr) -> Expr:
        """The term as ordinary SymPy, in probabilities and in the parameters that are not defined."""
        return evaluate(term, self.value) if self.given else evaluate(term)
