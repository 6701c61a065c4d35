"""Whether a claim follows from the facts: it does if nothing that fits them breaks it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from symprob.limits import check_time
from symprob.model.names import Names
from symprob.terms.evaluation import NEGATED
from symprob.terms.events import all_of
from symprob.terms.expressions import Expr, Prob, Product
from symprob.terms.facts import Exclusion, Fact, Independence, Relation


class Claim(NamedTuple):
    """One comparison that a claim makes. It is judged where it and the terms in `beside` are defined."""

    relation: Relation
    beside: tuple[Expr, ...] = ()

    @property
    def terms(self) -> tuple[Expr, ...]:
        return self.relation.left, self.relation.right, *self.beside

    def defined(self) -> list[Relation]:
        return [Relation(term, "=", term) for term in self.terms]

    def broken(self) -> list[Fact]:
        left, right = self.relation.left, self.relation.right
        return [Relation(left, NEGATED[self.relation.operator], right), *self.defined()[2:]]


def claims_of(claim: Independence | Exclusion, names: Names) -> Iterator[Claim]:
    """The equations that an independence or an exclusion comes to."""
    if isinstance(claim, Exclusion):
        yield from map(Claim, claim.as_relations())
        return
    for x, y, z in claim.triples(names.literal):
        check_time()
        yield Claim(Relation(Prob(all_of((x, y)), z), "=", Product(Prob(x, z), Prob(y, z))))
