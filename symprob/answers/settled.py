"""The values that reading puts in for a probability or a mean, and the remark that says so."""

from __future__ import annotations

from dataclasses import replace

from symprob.errors import Span
from symprob.limits import time_limit
from symprob.model.graph import ancestors
from symprob.model.knowledge import Knowledge
from symprob.solve.solver import Solver
from symprob.terms.evaluation import is_zero
from symprob.terms.expressions import Expr, variables_in
from symprob.terms.facts import Fact, Relation
from symprob.terms.nodes import Mechanism
from symprob.terms.outcomes import Words
from symprob.terms.results import Result
from symprob.terms.writing import written


def settled_value(seconds: float, knowledge: Knowledge, term: Expr) -> Expr | None:
    """None unless the facts agree, and give it one value whatever their parameters are."""
    with time_limit(seconds):
        solver = Solver(knowledge)
        if solver.inconsistent() or (value := solver.value(term)) is None or value.is_infinite:
            return None
        if solver.is_derived(term):
            edges = solver.judge(term).conditions()
            return value if all(_holds_at_edge(knowledge, term, value, edge) for edge in edges) else None
        return value if solver.is_unconditional(term) and not solver.provided([term]) else None


def _holds_at_edge(knowledge: Knowledge, term: Expr, value: Expr, condition: Fact) -> bool:
    """A chain's formula assumes that its moves can be made. Where one cannot, it must still be right, or undefined."""
    if not isinstance(condition, Relation) or condition.operator != "<":
        return False
    twin = knowledge.copy()
    twin.add([replace(condition, operator="=")])
    solver = Solver(twin)
    if solver.inconsistent() or (formula := solver.value(written(value))) is None:
        return True
    return (own := solver.value(term)) is not None and is_zero(own - formula)


def values_put_in(solver: Solver, result: Result) -> tuple[Words, ...]:
    facts = solver.facts(result.question) if variables_in(result.question) else ()
    needed = variables_in(result.question, *(f.left for f in facts if isinstance(f, Relation) and not f.entry))
    above = {*ancestors(needed, solver.knowledge.parents)}
    bearing = (fact for fact in facts if not isinstance(fact, Mechanism) or fact.variable in above)
    places = [result.span, *(fact.span for fact in bearing if fact.span)]
    used = {
        part: value
        for (part, span), value in solver.knowledge.names.put_in.items()
        if any(_holds(place, span) for place in places)
    }
    return tuple(("this puts in ", Relation(part, "=", value)) for part, value in used.items())


def _holds(outer: Span, inner: Span) -> bool:
    return outer.source is inner.source and outer.start <= inner.start and inner.end <= outer.end
