"""Whether a claim follows from the facts: it does if nothing that fits them breaks it."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from symprob.errors import LimitError
from symprob.limits import check_time
from symprob.model.graph import is_structure
from symprob.model.names import Names
from symprob.solve.problem import Distribution
from symprob.terms.evaluation import COMPARE, evaluate, fold, to_fmpq, to_sympy
from symprob.terms.events import Event, all_of
from symprob.terms.expressions import Expr, Number, Prob, Product
from symprob.terms.facts import Exclusion, Fact, Independence, Relation
from symprob.terms.space import Space

_NEGATED = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MAX_ATOMS = 64
_TRIES = 1500


class Link(NamedTuple):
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
        return [Relation(left, _NEGATED[self.relation.operator], right), *self.defined()[2:]]


def links_of(claim: Independence | Exclusion, names: Names) -> Iterator[Link]:
    """The equations that an independence or an exclusion comes to."""
    if isinstance(claim, Exclusion):
        yield from map(Link, claim.as_relations())
        return
    for x, y, z in claim.triples(names.literal):
        check_time()
        yield Link(Relation(Prob(all_of((x, y)), z), "=", Product(Prob(x, z), Prob(y, z))))


def small_example(facts: Sequence[Fact]) -> Distribution | None:
    """A distribution with small whole-number weights that fits the facts, if trying some turns one up."""
    if any(fact.parameters or is_structure(fact) for fact in facts):
        return None
    space = None
    with suppress(LimitError):
        space = Space.of(
            (event for fact in facts for event in fact.events), [f for f in facts if isinstance(f, Exclusion)]
        )
    if space is None or not 0 < space.size <= _MAX_ATOMS:
        return None
    products = [fact for fact in facts if isinstance(fact, Independence)]
    relations = [fact for fact in reversed(facts) if isinstance(fact, Relation)]
    quadruples = [[space.mask(all_of(e)) for e in item] for fact in products for item in _quadruples(fact)]
    chance = random.Random(0)
    for attempt in range(_TRIES):
        check_time()
        balls = [chance.randrange(space.size) for _ in range(2 + attempt * 22 // _TRIES)]
        urn = _Urn(space, balls)
        if all(map(urn.fits, relations)) and all(
            urn.count(a) * urn.count(b) == urn.count(c) * urn.count(d) for a, b, c, d in quadruples
        ):
            shares = {atom: to_sympy(fmpq(balls.count(atom), len(balls))) for atom in sorted(balls)}
            return Distribution([(space.world(atom), share) for atom, share in shares.items()], {})
    return None


def _quadruples(fact: Independence) -> Iterator[tuple[tuple[Event, ...], ...]]:
    for x, y, z in fact.triples():
        yield (x, y, z), (z,), (x, z), (y, z)


class _Urn:
    """Equally likely balls, each marked with an atomic event."""

    def __init__(self, space: Space, balls: list[int]) -> None:
        self._space, self._balls = space, balls

    def count(self, mask: int) -> int:
        return sum([mask >> ball & 1 for ball in self._balls])

    def _value(self, node: Expr) -> fmpq:
        if isinstance(node, Number):
            return node.value
        if isinstance(node, Prob):
            given = self._space.mask(node.given)
            return fmpq(self.count(self._space.mask(node.event) & given), self.count(given))
        value = evaluate(node, lambda prob: to_sympy(self._value(prob)))
        if not value.is_Rational:
            raise ArithmeticError
        return to_fmpq(value)

    def fits(self, fact: Relation) -> bool:
        try:
            return bool(COMPARE[fact.operator](fold(fact.left, self._value), fold(fact.right, self._value)))
        except ArithmeticError:
            return False
