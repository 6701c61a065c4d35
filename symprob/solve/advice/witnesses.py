"""Distributions to show: two that disagree on a question, or one that breaks a claim."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

import sympy

from symprob.algebra.polynomial.bisection import simplest
from symprob.errors import LimitError
from symprob.model.names import Names
from symprob.model.parameters import Definitions
from symprob.solve.problem import Distribution, Example
from symprob.solve.solver import Solver, example_of
from symprob.terms.evaluation import evaluate, number, tidy, to_fmpq
from symprob.terms.events import TRUE, Event, all_of, restrict
from symprob.terms.expressions import Expr, Prob, parameters
from symprob.terms.facts import Exclusion, Fact, Relation
from symprob.terms.results import Atom, Witness
from symprob.terms.space import axes_of


def value_in(distribution: Distribution, definitions: Definitions, term: Expr) -> Expr:
    def chance(event: Event) -> Expr:
        return sympy.Add(*(weight for world, weight in distribution.atoms if restrict(event, world) is TRUE))

    def known(node: Expr) -> Expr:
        if isinstance(node, Prob):
            return chance(node.joint) / chance(node.given)
        defined = definitions.given.get(node)
        return evaluate(defined[0], known) if defined else distribution.parameters.get(node, sympy.S.Half)

    return tidy(evaluate(term, known))


def as_witness(distribution: Distribution, facts: Sequence[Fact], names: Names, terms: Sequence[Expr]) -> Witness:
    order = {variable: i for i, variable in enumerate(names.variables.values())}
    # The hidden variable for a data file's rows has no name, and is summed out.
    variables = sorted(filter(order.__contains__, distribution.atoms[0][0]), key=order.__getitem__)
    weights: dict[tuple[int, ...], Expr] = {}
    for world, weight in distribution.atoms:
        case = tuple(map(world.__getitem__, variables))
        weights[case] = weights.get(case, 0) + weight
    worlds = [(dict(zip(variables, case, strict=True)), weight) for case, weight in sorted(weights.items())]
    axes = axes_of(variables, [fact for fact in facts if isinstance(fact, Exclusion)])
    atoms = [
        Atom(all_of(part for axis in axes for part in names.describe(axis, world)), world, weight)
        for world, weight in worlds
    ]
    definitions = Definitions(facts)
    values = tuple((term, value_in(distribution, definitions, term)) for term in terms if not term.is_Symbol)
    named = dict.fromkeys((*(name for fact in facts for name in fact.parameters), *parameters(*terms)))
    return Witness(
        tuple(atoms),
        tuple((name, value_in(distribution, definitions, name)) for name in named),
        values,
    )


def disagreeing(solver: Solver, term: Expr) -> list[Witness]:
    """One distribution at each bound, or well toward it where it is not attained."""
    judged, facts = solver.judge(term), solver.facts(term)
    assert judged.outcome.bounds is not None
    witnesses = []
    for example, sign, level in zip(judged.examples, ("<=", ">="), _inner_values(*judged.outcome.bounds), strict=True):
        with suppress(LimitError):
            found, used = (example, facts) if example else next(_toward(facts, term, sign, level))
            witnesses.append(as_witness(found(), used, solver.knowledge.names, [term]))
    return witnesses


def _inner_values(low: Expr, high: Expr) -> tuple[Expr, Expr]:
    """Two simple fractions between the bounds."""
    low = low if low.is_finite else min(0, high - 4) if high.is_finite else sympy.Integer(-4)
    high = high if high.is_finite else low + 8
    a, b = (to_fmpq(sympy.Rational(x if sympy.S(x).is_Rational else x.evalf(60))) for x in (low, high))
    tenth = (b - a) / 10
    return number(simplest(a + tenth, a + 4 * tenth)), number(simplest(b - 4 * tenth, b - tenth))


def _toward(facts: Sequence[Fact], term: Expr, sign: str, level: Expr) -> Iterator[tuple[Example, Sequence[Fact]]]:
    for operator in ("=", sign):
        if found := example_of(narrowed := [*facts, Relation(term, operator, level)]):
            yield found, narrowed
    raise LimitError("no witness was found")
