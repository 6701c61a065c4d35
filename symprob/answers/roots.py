"""The working for a question that has a few answers: the equation whose roots they are."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from symprob.answers.gate import Gate
from symprob.answers.steps import derived, laid_out
from symprob.derive.rules import claims
from symprob.solve.solver import Solver
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Step
from symprob.terms.evaluation import evaluate
from symprob.terms.expressions import ONE, ZERO, Expr, Prob, parameters, quantities
from symprob.terms.facts import Relation
from symprob.terms.outcomes import Words, joined
from symprob.terms.writing import written


def to_roots(solver: Solver, term: Expr, choices: Sequence[Expr]) -> list[Step]:
    """A chance of 0 or 1 often fits only because it makes both sides 0, so those are set aside first."""
    if not (term.is_Symbol or isinstance(term, Prob)):
        return []
    ends = [x for x in choices if x in (0, 1)]
    if not (others := [x for x in choices if x not in ends]):
        return []
    narrow = _with(solver, *(Relation(term, "!=", ONE if x else ZERO) for x in ends))
    lead = _remark(
        solver,
        term,
        (
            *joined(((term, " = ", written(x)) for x in ends), " and "),
            " fit" + "s" * (not ends[1:]),
            "; apart from that:",
        ),
    )
    each = [_with(narrow, Relation(term, "=", written(x))) for x in others]

    def hint(part: Expr) -> Expr | None:
        """Nothing is divided by what is 0 at some root."""
        values = [own.value(part) for own in each]
        return evaluate(ZERO) if 0 in values[1:] and part != term else values[0]

    steps = derived(narrow, term, hint=hint)
    if any(step.rule == "solver" for step in steps):
        return []
    if not others[1:]:
        return [*lead * bool(ends), *Gate(narrow, [term]).passed(steps)]
    steps = list(takewhile(lambda step: not _picks_a_root(step, each), steps))
    if not steps or not _has_roots(steps[-1], term, others):
        return []
    return [*lead * bool(ends), *Gate(narrow, is_symbolic=True).passed(steps)]


def _picks_a_root(step: Step, each: Sequence[Solver]) -> bool:
    """Whether it gives an unknown a number, though that is not the same at `each` root."""
    is_unknown = step.goal.is_Symbol or (isinstance(step.goal, Prob) and not step.goal.row_variables)
    if not is_unknown or step.is_remark or quantities(step.expression) or parameters(step.expression):
        return False
    values = {own.value(step.goal) for own in each}
    return None in values or len(values) > 1


def _has_roots(step: Step, term: Expr, roots: Sequence[Expr]) -> bool:
    """Whether it is an equation in the term alone, which each of these solves."""
    unknowns = [*quantities(step.goal), *parameters(step.goal)]
    if step.expression != ZERO or {*map(identity, unknowns)} != {identity(term)}:
        return False
    return all(evaluate(step.goal, dict.fromkeys(unknowns, root).get).expand() == 0 for root in roots)


def _with(solver: Solver, *facts: Relation) -> Solver:
    knowledge = solver.knowledge.copy()
    knowledge.add(facts)
    return Solver(knowledge)


def _remark(solver: Solver, term: Expr, words: Words) -> list[Step]:
    return laid_out(solver, [claims.remark(claims.conclusion, words)], term)
