"""The ways to decide a question, each for facts of one shape. The first that fits is used."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from symprob.algebra.linear.regions import NotLinearError
from symprob.model.distributions.families import needs_calculus
from symprob.model.graph import is_structure
from symprob.model.knowledge import split
from symprob.model.totals import with_total
from symprob.solve.engines.evident import evidently_consistent
from symprob.solve.engines.linear import LinearProblem
from symprob.solve.plain import as_plain, has_only_probabilities, is_listed_fact, plain_facts
from symprob.solve.problem import Example, Problem
from symprob.terms.expressions import Call, Expr, Power, nodes, parameters, subtract
from symprob.terms.facts import Fact, Independence, Relation, Whole
from symprob.terms.functions import UndefinedError
from symprob.terms.variables import are_finite


def problem_of(facts: Sequence[Fact], terms: Sequence[Expr] = ()) -> Problem:
    """An engine that is given this function only simplifies, and hands on the rest. Each is imported when needed."""
    if any(map(needs_calculus, facts)):
        from symprob.solve.engines.calculus import CalculusProblem

        return CalculusProblem(facts, problem_of)
    if any(isinstance(fact, Independence) and not are_finite(fact.variables) for fact in facts):
        from symprob.solve.engines.spreads import SpreadProblem

        if spreads := SpreadProblem.of(facts, terms, problem_of):
            return spreads
    terms = [as_plain(term, facts) for term in terms]
    facts = plain_facts(with_total(facts))
    if not all(map(is_listed_fact, facts)) or not all(map(has_only_probabilities, terms)):
        from symprob.solve.engines.integral import IntegralProblem, unlisted_nodes

        if unlisted_nodes(facts, terms):
            return IntegralProblem(facts, terms, problem_of)
        from symprob.solve.engines.moments import MomentProblem

        return MomentProblem(facts, terms, problem_of)
    if any(map(_has_exponent, facts)):
        from symprob.solve.engines.exponents import with_exponents

        if found := with_exponents(facts, terms, problem_of):
            return found
    if any(isinstance(fact, Whole) for fact in facts):
        from symprob.solve.engines.whole import WholeProblem

        return WholeProblem(facts, terms, problem_of)
    if any(map(is_structure, facts)):
        from symprob.solve.engines.networks import NetworkProblem

        return NetworkProblem(facts, terms)
    with suppress(NotLinearError):
        problem = LinearProblem(facts, terms)
        if all(map(problem.covers, terms)):
            return problem
    from symprob.solve.engines.apart import ApartProblem
    from symprob.solve.engines.polynomial import PolynomialProblem

    return ApartProblem.of(facts, terms) or PolynomialProblem(facts, terms)


def _has_exponent(fact: Fact) -> bool:
    """Whether a parameter is an exponent in it, or is compared with a logarithm."""
    if not isinstance(fact, Relation) or fact.quantities or not fact.parameters:
        return False
    return any(
        (isinstance(node, Power) and parameters(node.args[1]))
        or (isinstance(node, Call) and node.name in ("ln", "log"))
        for node in nodes(subtract(fact.left, fact.right))
    )


def example_of(facts: Sequence[Fact], terms: Sequence[Expr] = ()) -> Example | None:
    """A distribution over the variables of the facts and terms that fits the facts, if there is one."""
    try:
        return problem_of(facts, terms).example()
    except (UndefinedError, ZeroDivisionError):  # A fact says that its own terms are defined.
        return None


def fits(facts: Sequence[Fact]) -> bool:
    return all(evidently_consistent(part) or example_of(part) is not None for part in split(facts))
