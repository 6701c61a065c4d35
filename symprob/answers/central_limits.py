"""`limit(P(S <= n), n -> inf)`, for a sum of n terms whose chances have no formula: by the central limit theorem."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from math import inf
from typing import Any, cast

import sympy

from symprob.algebra.calculus.asymptotics import at_infinity
from symprob.algebra.calculus.cases import Case
from symprob.answers.approximations import curve_of, worked_moment
from symprob.answers.work import Work
from symprob.derive.rules import limits
from symprob.errors import LimitError
from symprob.limits import check_time, effort
from symprob.model.approximations import Stretch, area, is_linear, stretch_of
from symprob.model.definitions import Unfolder
from symprob.model.laws.letters import Letters
from symprob.model.questions import Approximate, Approximation, TakeLimit
from symprob.terms.derivations import Step
from symprob.terms.evaluation import evaluate
from symprob.terms.events import TRUE
from symprob.terms.expressions import (
    ONE,
    ZERO,
    Call,
    Expr,
    Prob,
    Ratio,
    Sum,
    parameters,
    random_variables,
    rewrite,
    subtract,
)
from symprob.terms.facts import Relation
from symprob.terms.nodes import Distributed
from symprob.terms.outcomes import Outcome, joined
from symprob.terms.writing import tidy, written

# A variable of these families is a sum of n independent terms that are alike, if its first argument is n times theirs.
_SUMS = ("Binomial", "Poisson", "Gamma", "ChiSquared", "NegativeBinomial", "NegativeBinomialFailures")
_EFFORT_FOR_A_FORMULA = 30_000


def finish(question: TakeLimit, work: Work, usual: Callable[[Any, Work], None]) -> None:
    try:
        with effort(_EFFORT_FOR_A_FORMULA if isinstance(question.term, Prob) else inf):
            usual(question, work)
    except LimitError:
        check_time(0)
        if not _by_central_limit(question, work):
            raise


def _by_central_limit(question: TakeLimit, work: Work) -> bool:
    prob, n = question.term, question.letter
    stretch = stretch_of(prob.event) if isinstance(prob, Prob) and prob.given is TRUE else None
    if stretch is None or question.end is not sympy.oo or not _is_a_sum(question, stretch.subject):
        return False
    asked = _as_approximation(question)
    if (curve := curve_of(asked, work)) is None:
        return work.result.status == "unknown"  # With no finite variance, the limit may still exist.
    (mean, variance), letters = map(written, curve.values()), Letters(work.solver.facts(Sum(prob, n)))
    scores = {
        end.place: Ratio(subtract(end.place, mean), Call.of("sqrt", variance))
        for end in (stretch.low, stretch.high)
        if end
    }
    size, (region, *others) = sympy.Dummy(positive=True), letters.regions
    formulas = {place: letters.formula(z).xreplace({letters.symbol(n): size}) for place, z in scores.items()}
    ends = {place: letters.plain(at_infinity(z, size, Case(region))) for place, z in formulas.items()}
    low, *high = ends.values()
    if others or (high and low != high[0] and not (high[0] - low).is_extended_positive):
        return False
    shown = area(stretch, lambda place: written(ends[place]))
    sure = {Call.of("Phi", written(sympy.oo)): ONE, Call.of("Phi", written(-sympy.oo)): ZERO}
    work.result.outcome = Outcome("exact", value := tidy(evaluate(rewrite(shown, sure.get))))

    def steps() -> list[Step]:
        tending = joined(((scores[place], " tends to ", written(end)) for place, end in ends.items()), " and ")
        words = ("the central limit theorem, for a sum of ", n, " terms; standardised, ", *tending)
        first = Step(work.result.question, shown, limits.TENDING, words)
        last = replace(first, expression=written(value), words=())
        asides = (step for moment in curve for step in worked_moment(asked, work, moment))
        return [*asides, first, *[last] * (last.expression != shown)]

    moments = work.result.find_provided
    spread = (
        []
        if letters.formula(variance).xreplace({letters.symbol(n): size}).is_positive
        else [Relation(variance, ">", ZERO)]
    )
    work.result.find_steps, work.result.find_provided = work.later(steps, list), lambda: [*moments(), *spread]
    return True


def _as_approximation(question: Any) -> Approximate:
    event, resized = question.term.event, question.resized
    return Approximate(
        knowledge=question.knowledge,
        span=question.span,
        label=None,
        assumptions=(),
        approximation=Approximation(event, cast("Stretch", stretch_of(event))),
        resized=resized and (lambda size: _as_approximation(resized(size))),
    )


def _is_a_sum(question: TakeLimit, subject: Expr) -> bool:
    knowledge, n = question.knowledge, question.letter
    variable, *others = random_variables(plain := Unfolder(knowledge.definitions.values()).term(subject))
    if others or not is_linear(plain):
        return False
    own = knowledge.names.statistics.get(variable)
    source = own.member if own else variable
    about = [fact for part in knowledge.about([source]) for fact in part.facts if source in fact.variables]
    if own:
        return (
            own.word == "sum"
            and own.size == n
            and n not in (*parameters(own.term), *(x for f in about for x in f.parameters))
        )
    fact = knowledge.mechanisms.get(variable)
    if not isinstance(fact, Distributed) or fact.family not in _SUMS or fact.parents:
        return False
    first, *rest = map(evaluate, fact.arguments)
    return first.has(n) and not any(argument.has(n) for argument in (first / n, *rest))
