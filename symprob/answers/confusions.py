"""How many of the usual mistakes would go unnoticed, because with these numbers they give the right answer.

A key's numbers rest on this count, so the list is closed. It cannot follow the marker's list of mistakes, which grows.
"""

from __future__ import annotations

from collections.abc import Iterator

from flint import fmpq

from symprob.errors import LimitError
from symprob.limits import TimeLimitError
from symprob.model.questions import Evaluate, Question
from symprob.solve.solver import Solver
from symprob.terms.events import TRUE, all_of, conjuncts, disjuncts, negation
from symprob.terms.expressions import ONE, Expr, Number, Prob, Product, Ratio, add, multiply, subtract
from symprob.terms.facts import Relation

# A share of the answer, or of 1 minus it. About this much is lost in rounding to two digits.
_CLOSE = fmpq(1, 20)
_MAX_PARTS = 4


def confusions(question: Question) -> int:
    knowledge = question.knowledge
    if type(question) is not Evaluate or not isinstance(question.term, Prob) or knowledge.has_laws:
        return 0
    goal, solver = knowledge.names.instantiate(question.term, question.rows[0]), Solver(knowledge)
    if not isinstance(goal, Prob) or not all(variable.is_finite for variable in goal.variables):
        return 0
    if (right := _value(solver, goal)) is None:
        return 0
    wrong = (_value(solver, term) for term in _mistakes(goal, solver))
    return sum(value is not None and abs(value - right) <= _CLOSE * min(right, 1 - right) for value in wrong)


def _value(solver: Solver, term: Expr) -> fmpq | None:
    try:
        value = None if solver.inconsistent() else solver.value(term)
    except TimeLimitError:
        raise
    except LimitError:
        return None
    return fmpq(int(value.p), int(value.q)) if value is not None and value.is_Rational else None


def _mistakes(goal: Prob, solver: Solver) -> Iterator[Expr]:
    a, b = goal.event, goal.given
    yield subtract(ONE, goal)  # complement
    if 1 < len(parts := conjuncts(a)) <= _MAX_PARTS:
        yield multiply(Prob(part, b) for part in parts)  # assumed independence
    if 1 < len(parts := disjuncts(a)) <= _MAX_PARTS:
        yield add(Prob(part, b) for part in parts)  # assumed exclusive
        yield subtract(ONE, multiply(Prob(negation(part), b) for part in parts))  # assumed independence
    if b is TRUE:
        entries = (fact.entry for fact in solver.facts(goal) if isinstance(fact, Relation) and fact.entry)
        cases = [prob for prob, _ in entries if prob.event.identity == a.identity and prob.given is not TRUE]
        if cases[1:]:
            yield Ratio(add(cases), Number(fmpq(len(cases))))  # total probability without its weights
        return
    yield Prob(b, a)  # inverse
    yield Ratio(Prob(b, a), add([Prob(b, a), Prob(b, negation(a))]))  # base-rate neglect
    yield Product(goal, Prob(b))  # joint for conditional
    yield subtract(ONE, Prob(a, negation(b)))  # complement of the condition
    evidence = conjuncts(b)
    for dropped in evidence if len(evidence) <= _MAX_PARTS else ():  # ignored evidence
        yield Prob(a, all_of(other for other in evidence if other is not dropped))
