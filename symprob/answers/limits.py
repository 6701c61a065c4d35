"""`limit(TERM, n -> inf)`: the term as a formula, and what that tends to."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from symprob.algebra.calculus.isolation import all_of
from symprob.algebra.calculus.neatness import neat
from symprob.algebra.calculus.piecewise import Branch
from symprob.algebra.calculus.piecewise import joined as in_fewer_cases
from symprob.algebra.calculus.regions import Region
from symprob.answers.asides import by_formula
from symprob.answers.work import Work
from symprob.derive.limits import reason_for
from symprob.derive.rules import limits
from symprob.errors import LimitError
from symprob.model.questions import TakeLimit
from symprob.solve.curves import Approach, Curve, approaches, curve_of
from symprob.solve.engines.calculus import judgement_of, whole_letters
from symprob.terms.derivations import Step
from symprob.terms.expressions import Call, Choice, Expr, Sum
from symprob.terms.facts import Whole
from symprob.terms.outcomes import FOUND_ABOVE, Outcome, Words, joined
from symprob.terms.printer import CODE
from symprob.terms.writing import written


def start(question: TakeLimit) -> tuple[Expr, Words]:
    return Call.of("limit", question.term, question.letter, question.end), ()


def finish(question: TakeLimit, work: Work) -> None:
    result, name = work.result, question.letter
    curve = curve_of(work.solver, question.term, name)
    found = list(approaches(curve, curve.values.joint.letters.formula(question.end)))
    if not found:
        result.outcome = Outcome("undefined", why=("this has no value as ", name, " nears ", question.end))
        return
    for first, second in ((a, b) for a in found for b in found if a.side < b.side and a.value != b.value):
        if neat(first.value - second.value) != 0 and all_of(first.region, second.region.conditions):
            if found[2:]:
                raise LimitError("the two sides may have different limits; keep to one with `assuming`")
            below, above = (written(curve.plain(own.value, name)) for own in (first, second))
            result.outcome = Outcome(
                "undefined", why=("it tends to ", below, " from below, but to ", above, " from above")
            )
            return
    found = [own for own in found if own.side == found[0].side]
    cases = [Branch(own.value, own.region) for own in found]
    if None not in (value for value, _ in curve.cases) and question.end.is_infinite and curve.is_exact:
        cases = in_fewer_cases(cases, Region())
    judged = judgement_of(cases, curve.values, question.term)
    whole = Sum(question.term, name)
    taken = [Whole(own) for own in whole_letters(whole, work.solver.facts(whole))]
    result.outcome, result.find_provided = judged.outcome, lambda: [*taken, *judged.conditions()]
    result.find_steps = work.later(partial(_steps, question, work, curve, found), list)


def _steps(question: TakeLimit, work: Work, curve: Curve, found: Sequence[Approach]) -> list[Step]:
    (goal, _), name, answer = start(question), question.letter, written(work.result.outcome.value)
    steps = by_formula(work, question, question.term)
    telling = [own for own in found if own.formula.has(curve.x)]
    end = curve.values.joint.letters.formula(question.end)
    reasons = (reason_for(own, curve.x, end, lambda part: written(curve.plain(part, name))) for own in telling)
    if steps and len(found) == 1 and not isinstance(answer, Choice):
        formula = written(curve.plain(found[0].formula, name))
        is_shown = CODE(formula) == CODE(steps[-1].expression)
        words = (FOUND_ABOVE,) if is_shown else ("the formula near the limit",)
        steps.append(Step(goal, Call.of("limit", formula, name, question.end), limits.TENDING, words))
    return [*steps, Step(goal, answer, limits.TENDING, joined(reasons) or ("it is constant there",))]
