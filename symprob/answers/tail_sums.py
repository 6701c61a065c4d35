"""`prove E[X] = sum(P(X >= k) for k in 1..inf)`: a sum or an integral of probabilities is the mean of a count."""

from __future__ import annotations

from collections.abc import Iterator

import sympy

from symprob.answers.asides import new_letter
from symprob.answers.work import Work
from symprob.derive.rules import general, moments
from symprob.model.expectations import by_powers, mean
from symprob.model.knowledge import Knowledge
from symprob.model.questions import ProveChain
from symprob.solve.pointwise import sure_event
from symprob.solve.solver import Solver
from symprob.terms.comparisons import Compare, rewrite_sides
from symprob.terms.derivations import Step
from symprob.terms.evaluation import evaluate
from symprob.terms.events import TRUE
from symprob.terms.expressions import (
    ONE,
    ZERO,
    Call,
    Choice,
    Expect,
    Expr,
    Integral,
    Prob,
    Product,
    Random,
    Summation,
    multiply,
    quantities,
    rewrite,
    value_of,
)
from symprob.terms.facts import Fact, Relation, Whole
from symprob.terms.outcomes import Outcome
from symprob.terms.variables import Finite, Integers, Variable
from symprob.terms.writing import written


def is_proved(question: ProveChain, work: Work) -> bool:
    """The lines hold for every distribution, which no engine can check. What is summed in them is worked out."""
    total, other = sorted(question.sides[:2], key=lambda side: not isinstance(side, Summation | Integral))
    if question.operators != ("=",) or not isinstance(total, Summation | Integral) or not isinstance(other, Expect):
        return False
    body, *limits = total.args
    factors = body.args if isinstance(body, Product) else (body,)
    prob, weight = factors[-1], multiply(factors[:-1])
    if not isinstance(prob, Prob) or prob.given is not TRUE or len(prob.variables) != 1 or quantities(weight):
        return False
    (variable,), knowledge = prob.variables, Knowledge()
    x, facts = new_letter(question.knowledge.names, variable.name), work.solver.facts(prob)
    knowledge.add(_range(variable, x, facts))
    test = Random(rewrite_sides(prob.event, {value_of(variable): x}.get))
    sizes = (type(total)(Product(own, Choice(test, ONE, ZERO)), *limits) for own in (weight, Call.of("abs", weight)))
    count, size = map(Solver(knowledge).value, sizes)
    if count is None or count != size or count.has(Choice) or not count.is_polynomial(x):
        return False
    found = mean(rewrite(written(count), {x: value_of(variable)}.get))
    if other.word != "E" or sympy.expand(evaluate(by_powers(found)) - evaluate(by_powers(other))) != 0:
        return False
    noun = "sum" if isinstance(total, Summation) else "integral"
    swapped = mean(type(total)(multiply((*factors[:-1], Choice(Random(prob.event), ONE, ZERO))), *limits))
    why = f"a probability is the mean of an indicator; no term is negative, so the {noun} can go inside the mean"
    limited = tuple(fact for fact in facts if sure_event(fact))
    steps = [
        Step(total, swapped, moments.linearity.name, (why,), stands_alone=True),
        Step(total, other, general.simplifying.name, (f"the {noun} is over just where ", prob.event), limited),
    ]
    work.result.outcome, work.result.find_steps = Outcome("proved"), lambda: steps
    return True


def _range(variable: Variable, x: Expr, facts: tuple[Fact, ...]) -> Iterator[Fact]:
    """What is sure of the variable, said of a letter."""
    if isinstance(variable.domain, Finite):
        return
    yield from [Whole(x)] * isinstance(variable.domain, Integers)
    ends = zip((">=", "<="), variable.domain, strict=True)
    yield from (Relation(x, sign, written(end)) for sign, end in ends if not end.is_infinite)
    for event in map(sure_event, facts):
        if isinstance(event, Compare) and event.variables == (variable,) and "in" not in event.operators:
            sides = [rewrite(side, {value_of(variable): x}.get) for side in event.sides]
            yield from map(Relation, sides, event.operators, sides[1:])
