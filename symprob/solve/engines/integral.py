"""Continuous chances with Beta priors.

The probability of any event about the tosses is a sum of terms c θ^heads (1 − θ)^tails, and each such term
integrates against a Beta density in closed form.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import sympy

from symprob.algebra.calculus.beta import Beta, normaliser_ratio
from symprob.algebra.polynomial.polynomials import ring_of
from symprob.errors import LimitError
from symprob.model.cpts import Case, Cpts
from symprob.solve.engines.numeric import Program
from symprob.terms.evaluation import to_sympy
from symprob.terms.events import Event, Heads, Observed, Variable, Within, all_of, conjuncts
from symprob.terms.expressions import Expr, Prob, Random
from symprob.terms.functions import FUNCTIONS
from symprob.terms.intervals import in_pieces, intervals_in
from symprob.terms.nodes import Distributed


class Likelihood(NamedTuple):
    """`factor` times θ^heads (1 − θ)^tails for each chance θ."""

    factor: Expr
    counts: dict[Variable, tuple[Expr, Expr]]


class Conjugate:
    def __init__(self, cpts: Cpts) -> None:
        self._cpts = cpts

    def prior(self, chance: Variable) -> Beta:
        fact = self._cpts.graph.mechanisms[chance]
        assert isinstance(fact, Distributed)
        return Beta(*map(self._cpts.definitions.evaluate, fact.arguments))

    def _is_chance(self, variable: Variable) -> bool:
        fact = self._cpts.graph.mechanisms.get(variable)
        return isinstance(fact, Distributed) and fact.family == "Beta"

    def likelihoods(self, event: Event) -> Iterator[Likelihood]:
        """The probability of the event given the chances, leaving aside any interval that it puts them in."""
        parts = list(dict.fromkeys(conjuncts(event)))
        discrete = all_of(part for part in parts if not isinstance(part, Within | Heads | Observed))
        above = self._cpts.ancestors(event.variables)
        observed = [part for part in parts if isinstance(part, Observed)]
        if len({part.variable for part in observed}.union(self._cpts.ancestors(discrete.variables))) < len(
            observed
        ) + len(self._cpts.ancestors(discrete.variables)):
            raise LimitError("a count that is given by a parameter cannot be mentioned a second time")
        chances = list(filter(self._is_chance, above))
        ring = ring_of(2 * len(chances))
        pairs = {chance: (ring.gen(2 * i), ring.gen(2 * i + 1)) for i, chance in enumerate(chances)}

        def row(variable: Variable, case: Case, only: Collection[int] | None) -> dict[int, Any]:
            fact = self._cpts.graph.mechanisms.get(variable)
            chance = next((parent for parent in self._cpts.parents[variable] if parent in pairs), None)
            return (
                self._cpts.chance_row(fact, case, only, pairs)
                if chance and isinstance(fact, Distributed)
                else self._cpts.row(variable, case, only)
            )

        program = Program(self._cpts, row, ring.constant(1))
        program.prepare(discrete.variables)
        for powers, coefficient in program.run([], discrete).get((), ring.constant(0)).terms():
            counts = {
                chance: (sympy.Integer(int(powers[2 * i])), sympy.Integer(int(powers[2 * i + 1])))
                for i, chance in enumerate(chances)
            }
            factor = to_sympy(coefficient)
            for part in parts:
                factor *= self._add(counts, part) if isinstance(part, Heads | Observed) else 1
            yield Likelihood(factor, counts)

    def _add(self, counts: dict[Variable, tuple[Expr, Expr]], part: Heads | Observed) -> Expr:
        """Count in further tosses, and return the factor that they bring."""
        if isinstance(part, Heads):
            counts[part.variable] = counts[part.variable][0] + part.count, counts[part.variable][1]
            return sympy.S.One
        fact = self._cpts.graph.mechanisms[part.variable]
        assert isinstance(fact, Distributed)
        if any(parent.values for parent in fact.parents):
            raise LimitError("a count that depends on other variables must be given as a number, not a parameter")
        size, heads, chance = map(self._cpts.definitions.evaluate, (fact.arguments[0], part.term, fact.arguments[1]))
        ways = FUNCTIONS["choose"].apply(size, heads)
        if not fact.parents:
            return ways * chance**heads * (1 - chance) ** (size - heads)
        (parent,) = fact.parents
        more = (heads, size - heads) if isinstance(chance, Random) else (size - heads, heads)
        counts[parent] = counts[parent][0] + more[0], counts[parent][1] + more[1]
        return ways

    def probability(self, prob: Prob) -> Expr | None:
        """None if the condition is impossible."""
        points = {
            p.variable: to_sympy(p.low)
            for p in conjuncts(prob.given)
            if isinstance(p, Within) and p.operators == ("=",)
        }
        if points:
            return self._at(prob, points)
        below = [] if intervals_in(prob.given) else list(self.likelihoods(prob.given))
        if len(below) == 1:
            return self._integral(prob.joint, below[0]) if below[0].factor != 0 else None
        evidence = self._integral(prob.given)
        return self._integral(prob.joint) / evidence if evidence != 0 else None

    def _at(self, prob: Prob, points: dict[Variable, Expr]) -> Expr | None:
        """The likelihood: a probability given that some chances have just these values."""

        def chance(event: Event) -> Expr:
            intervals = [part for part in conjuncts(event) if isinstance(part, Within) and part.variable in points]
            if any(
                not to_sympy(part.low) < points[part.variable] < to_sympy(part.high)
                for part in intervals
                if part.operators != ("=",)
            ):
                raise LimitError("a chance that is given a value cannot be compared with a bound as well")
            if any(
                to_sympy(part.low) != points[part.variable] or part.low != part.high
                for part in intervals
                if part.operators == ("=",)
            ):
                return sympy.S.Zero
            total = sympy.S.Zero
            for factor, counts in self.likelihoods(event):
                for variable, (heads, tails) in counts.items():
                    prior, x = self.prior(variable), points.get(variable)
                    factor *= (
                        normaliser_ratio(prior, heads, tails) * _inside(prior.updated(heads, tails), variable, event)
                        if x is None
                        else x**heads * (1 - x) ** tails
                    )
                total += factor
            return total

        evidence = chance(prob.given)
        return chance(prob.joint) / evidence if evidence != 0 else None

    def _integral(self, event: Event, known: Likelihood | None = None) -> Expr:
        """The event's probability. With `known`, given that: from the posterior, so that the Beta functions cancel."""
        zero = total = sympy.S.Zero
        scale, seen = known or (sympy.S.One, {})
        for piece, (factor, counts) in self._terms(event):
            for chance, (heads, tails) in counts.items():
                old_heads, old_tails = seen.get(chance, (zero, zero))
                prior = self.prior(chance).updated(old_heads, old_tails)
                more = sympy.expand(heads - old_heads), sympy.expand(tails - old_tails)
                factor *= normaliser_ratio(prior, *more) * _inside(prior.updated(*more), chance, piece)
            total += factor / scale
        return total

    def _terms(self, event: Event) -> Iterator[tuple[Event, Likelihood]]:
        return ((piece, term) for piece in in_pieces(event) for term in self.likelihoods(piece))

    def posterior(self, chance: Variable, given: Event) -> Beta | None:
        """None if it is no Beta distribution. The condition must be possible."""
        if any(part.variable is chance for part in intervals_in(given)):
            return None
        zero = sympy.S.Zero
        found = {likelihood.counts.get(chance, (zero, zero)) for _, likelihood in self._terms(given)}
        return self.prior(chance).updated(*found.pop()) if len(found) == 1 else None


def _inside(beta: Beta, chance: Variable, event: Event) -> Expr:
    intervals = [part for part in conjuncts(event) if isinstance(part, Within) and part.variable is chance]
    if not intervals:
        return sympy.S.One
    low, high = max(part.low for part in intervals), min(part.high for part in intervals)
    return beta.cdf(to_sympy(high)) - beta.cdf(to_sympy(low)) if low < high else sympy.S.Zero
