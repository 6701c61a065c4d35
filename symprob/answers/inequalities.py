"""A tail by the inequality that the question names, even where the facts give more.

The bound holds for any variable with the same mean and variance, so its lines are checked for such a stand-in.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import sympy

from symprob.answers import answer
from symprob.answers.approximations import true_value, worked_moment
from symprob.answers.comparisons import by_bound, remarks
from symprob.answers.gate import Gate
from symprob.answers.steps import laid_out
from symprob.answers.work import EFFORT_FOR_ADVICE, Work
from symprob.derive.rules import claims, elementary, general
from symprob.errors import InputError, LimitError
from symprob.limits import attempt
from symprob.model.approximations import as_event, stretch_of
from symprob.model.definitions import Unfolder
from symprob.model.expectations import mean
from symprob.model.knowledge import Knowledge
from symprob.model.questions import Approximation, BoundTail, Evaluate
from symprob.model.statistics import reduced
from symprob.solve.claims import Claim
from symprob.solve.inequalities import bounds_for
from symprob.solve.pointwise import sure_event
from symprob.solve.solver import Solver
from symprob.terms.comparisons import Compare
from symprob.terms.derivations import Derivation, Rewrite, Step
from symprob.terms.evaluation import evaluate
from symprob.terms.events import TRUE
from symprob.terms.expressions import (
    ONE,
    TWO,
    ZERO,
    Call,
    Expect,
    Expr,
    Power,
    Prob,
    Ratio,
    Sum,
    add,
    quantities,
    random_variables,
    rewrite,
    subtract,
    value_of,
)
from symprob.terms.facts import Fact, Relation
from symprob.terms.nodes import Distributed, Law
from symprob.terms.outcomes import Outcome, Words
from symprob.terms.printer import CODE, Sign
from symprob.terms.results import Result
from symprob.terms.variables import REAL, Variable
from symprob.terms.writing import tidy, uses_decimals, written

_NOT_SHARP = ("sharper bounds may follow from the facts",)


class _Size(NamedTuple):
    """A moment's value, or unless it `is_exact` the most that it can be."""

    value: Expr
    is_exact: bool = True


class _Tail(NamedTuple):
    """The event, or unless it `is_far` its opposite, lies at least `gap` from the `centre`."""

    centre: Expr
    gap: Expr
    is_far: bool
    size: _Size
    needs: tuple[Relation, ...]
    is_even: bool  # whether it has two ends, both that far away


def start(question: BoundTail) -> tuple[Expr, Words]:
    prob, by = Prob(question.approximation.event), f" by {question.method}"
    if question.aim is None:
        return prob, (prob, by)
    return question.letter, (question.letter, " such that ", question.aim, by)


def finish(question: BoundTail, work: Work) -> None:
    result, prob = work.result, Prob(question.approximation.event)
    tail = _tail(question, work.solver)
    bound = tidy(evaluate(_bound(question.method, tail, written(tail.size.value))))
    decimals = uses_decimals(*_ends(question), *(side for fact in work.solver.facts(prob) for side in _sides(fact)))
    found = (prob, Sign("<=" if tail.is_far else ">="), written(bound, decimals))
    ends = (sympy.S.Zero, bound) if tail.is_far else (bound, sympy.S.One)
    result.outcome = Outcome("undetermined", bounds=ends, why=("so ", *found))
    result.find_provided = lambda: tail.needs
    result.find_steps = work.later(lambda: _steps(question, work, tail, bound, decimals), list)
    if question.aim is not None:
        _solve(question, work, Relation(written(bound), question.aim.operator, question.aim.right), tail)
    elif bound.is_number and not 0 <= bound <= 1:
        result.outcome = result.outcome._replace(bounds=(sympy.S.Zero, sympy.S.One))
        result.notes += (("this says nothing, as it is true of any probability",),)
    else:
        result.notes += true_value(work.solver, question.approximation)


def is_bounded(question: Evaluate, work: Work) -> bool:
    """Where the sharpest bounds on a tail are out of reach, and only moments are known, these are the textbook's."""
    prob, facts = question.term, work.solver.facts(question.term)
    stated = (fact for fact in facts if isinstance(fact, Relation) and fact.probabilities and not sure_event(fact))
    if prob.given is not TRUE or any(stated) or any(isinstance(fact, Distributed | Law) for fact in facts):
        return False
    if any(variable.is_finite for variable in prob.variables):
        return False
    if isinstance(prob, Expect):
        return by_jensen(question, work)
    if (stretch := stretch_of(prob.event)) is None:
        return False
    common: dict[str, Any] = {"knowledge": question.knowledge, "span": question.span, "label": None, "assumptions": ()}
    for method in ("chebyshev", "markov"):
        asked = BoundTail(
            **common, approximation=Approximation(prob.event, stretch), method=method, method_span=question.span
        )
        with attempt(), suppress(InputError):
            finish(asked, work)
            work.result.notes += (_NOT_SHARP,)
            return True
    return False


def by_jensen(question: Evaluate, work: Work) -> bool:
    term, solver, result = question.term, work.solver, work.result
    for sign in (">=", "<="):
        with attempt(EFFORT_FOR_ADVICE):
            for bound, _ in bounds_for(solver, Relation(term, sign, ZERO)):
                if (value := solver.value(bound.limit)) is not None:
                    link = Relation(term, sign, written(value))
                    ends = (value, sympy.oo) if sign == ">=" else (-sympy.oo, value)
                    result.outcome = Outcome("undetermined", bounds=ends, why=("so ", term, Sign(sign), link.right))
                    result.find_steps = work.later(partial(by_bound, question, work, link, bound, link.right), list)
                    result.notes += (_NOT_SHARP,) * (not question.method)
                    return True
    return False


def _ends(question: BoundTail) -> Iterator[Expr]:
    stretch = question.approximation.stretch
    return (end.place for end in (stretch.low, stretch.high) if end)


def _sides(fact: Fact) -> tuple[Expr, ...]:
    return (fact.right,) if isinstance(fact, Relation) else fact.arguments if isinstance(fact, Distributed) else ()


def _refusal(question: BoundTail, why: str) -> InputError:
    return InputError(f"`by {question.method}` does not apply: {why}", question.method_span)


def _size(question: BoundTail, solver: Solver, moment: Expr) -> _Size:
    """Where a letter is wanted, the answer must serve for each value of the others."""
    term = reduced(solver.knowledge, moment).term
    if (value := solver.value(term)) is not None:
        if value.is_infinite:
            raise _refusal(question, f"`{CODE(moment)}` is infinite")
        others = value.free_symbols - {question.letter} if question.aim else set()
        if len(others) != 1 or not (ends := solver.judge(other := others.pop()).outcome.bounds):
            return _Size(value)
        rest, own = sympy.factor(value).as_independent(other, as_Add=False)
        x, sign = sympy.Dummy(real=True), -1 if rest.could_extract_minus_sign() else 1
        is_tame = own.is_polynomial(other) and all(end.is_finite for end in ends)
        most = sympy.maximum(sign * own.xreplace({other: x}), x, sympy.Interval(*ends)) if is_tame else None
        return _Size(value) if most is None else _Size(sign * rest * most, is_exact=False)
    parts = quantities(term)
    bounds = solver.judge(parts[0]).outcome.bounds if len(parts) == 1 and parts[0].word == moment.word else None
    if bounds is None or bounds[1].is_infinite:
        raise _refusal(question, f"the facts do not give `{CODE(moment)}`")
    return _Size(evaluate(term, {parts[0]: bounds[1]}.get), is_exact=False)


def _sign(solver: Solver, term: Expr) -> int | None:
    """1 if it is never negative, −1 if it is never positive."""
    if term.is_number:
        return 1 if term >= 0 else -1
    ways = ((1, ">="), (-1, "<="))
    return next(
        (n for n, sign in ways if solver.counterexample(Claim(Relation(written(term), sign, ZERO))) is None), None
    )


def _tail(question: BoundTail, solver: Solver) -> _Tail:
    subject, low, high, is_outside = question.approximation.stretch

    def value(term: Expr) -> Expr:
        found = solver.value(reduced(solver.knowledge, term).term) if quantities(term) else evaluate(term)
        if found is None:
            raise _refusal(question, f"the facts do not give `{CODE(term)}`")
        return tidy(sympy.expand(found))

    is_even = False
    if question.method == "markov":
        if (end := low or high) is None or (low and high):
            raise _refusal(question, "it bounds one tail; for two, write `by chebyshev`")
        if not _is_never_negative(solver, subject):
            raise _refusal(question, f"it needs `P({CODE(subject)} >= 0) = 1`")
        centre, gap, is_far, size = ZERO, value(end.place), low is not None, _size(question, solver, mean(subject))
    else:
        centre = mean(subject)
        ways = ((end, way) for end, way in ((low, -1), (high, 1)) if end)
        gaps = [way * _distance(end.place, centre, value) for end, way in ways]
        if gaps[1:] and question.method == "cantelli":
            raise _refusal(question, "it bounds one tail; for two, write `by chebyshev`")
        if gaps[1:] and (order := _sign(solver, sympy.expand(gaps[1] - gaps[0]))) is None:
            raise _refusal(question, "the facts do not say which end is nearer to the mean")
        gap, is_far = (gaps[order == -1], is_outside) if gaps[1:] else (gaps[0], False)
        is_even = bool(gaps[1:]) and sympy.expand(gaps[1] - gaps[0]) == 0
        if not gaps[1:] and (_sign(solver, gap) or (-1 if low else 1)) < 0:
            gap, is_far = -gap, True
        with attempt():
            centre = written(found) if (found := solver.value(reduced(solver.knowledge, centre).term)) else centre
            centre = ZERO if found == 0 else centre
        size = _size(question, solver, Expect("Var", (subject,)))
    scale, rest = gap.as_coeff_Mul()
    need = Relation(written(rest if scale > 0 else gap), ">", ZERO)
    if gap <= 0 if gap.is_number else not solver.allows(need):
        where = "above 0" if question.method == "markov" else "that does not reach the mean"
        raise _refusal(question, f"it is for a tail {where}")
    is_sure = gap.is_number or solver.counterexample(Claim(need)) is None
    return _Tail(centre, gap, is_far, size, () if is_sure else (need,), is_even)


def _distance(place: Expr, centre: Expr, value: Callable[[Expr], Expr]) -> Expr:
    """The mean cancels in `|X - E[X]| >= 2`, and so need not be known."""
    gap = sympy.expand(evaluate(subtract(place, centre)))
    return value(subtract(place, centre)) if quantities(written(gap)) else gap


def _is_never_negative(solver: Solver, subject: Expr) -> bool:
    x = {variable: sympy.Dummy(real=True) for variable in random_variables(subject)}
    statistics = solver.knowledge.names.statistics
    plain = Unfolder(solver.knowledge.unlisted).term(subject)
    for variable in random_variables(plain):
        own = statistics[variable].term if variable in statistics else value_of(variable)
        with attempt(EFFORT_FOR_ADVICE):
            x[variable] = sympy.Dummy(
                real=True, nonnegative=solver.value(Prob(Compare((own, ZERO), (">=",)))) == 1 or None
            )
    known = {value_of(v): own for v, own in x.items()} | dict.fromkeys(
        solver.knowledge.names.samples.values(), sympy.S.One
    )
    if evaluate(plain, known.get).is_nonnegative:
        return True
    return statistics.keys().isdisjoint(x) and solver.value(Prob(Compare((subject, ZERO), (">=",)))) == 1


def _bound(method: str, tail: _Tail, moment: Expr, decimals: bool = False) -> Expr:
    gap = written(tail.gap, decimals)
    below = {"markov": gap, "chebyshev": Power(gap, TWO), "cantelli": add((moment, Power(gap, TWO)))}[method]
    return Ratio(moment, below) if tail.is_far else subtract(ONE, Ratio(moment, below))


def _lines(question: BoundTail, tail: _Tail, prob: Prob, subject: Expr, decimals: bool) -> Derivation:
    stretch, method, sign = question.approximation.stretch, question.method, "<=" if tail.is_far else ">="
    moment = Expect("E" if method == "markov" else "Var", (subject,))
    gap, lines = written(tail.gap, decimals), list[Rewrite]()
    centre = mean(subject) if isinstance(tail.centre, Expect) else tail.centre
    words: Words = (f"{method.title()}'s inequality",)
    if method == "markov":
        words += ", as ", subject, " is never negative"
    elif method == "cantelli" or (isinstance(prob.event, Compare) and prob.event.sides[0].has(Call) and stretch.low):
        words += ": the end is " if method == "cantelli" else ", for a distance of ", gap, " from the mean"
    else:
        distance = Call.of("abs", subject if centre == ZERO else subtract(subject, centre))
        wider = Prob(Compare((distance, gap), (">=" if tail.is_far else "<",)))
        why = ("this event contains the other" if tail.is_far else "this event lies within the other",)
        if tail.is_even and not any(end and end.is_included for end in stretch[1:3]):
            lines.append(general.algebra(wider, words=("the same event",)))
        else:
            lines.append(claims.monotonicity.to(wider, words=why, sign=sign))
    words = words if tail.is_far else ("complement, and ", *words)
    lines.append(elementary.tail_bound(_bound(method, tail, moment, decimals), words=words, sign=sign))
    size = written(tail.size.value, decimals)
    said = (moment, Sign("=" if tail.size.is_exact else "<="), size)
    numbers = _bound(method, tail, size, decimals)
    lines.append(general.given(numbers, words=said, sign="=" if tail.size.is_exact else sign))
    return Derivation(prob, lines, (), decimals)


def _steps(question: BoundTail, work: Work, tail: _Tail, bound: Expr, decimals: bool) -> list[Step]:
    solver, (event, stretch, *_) = work.solver, question.approximation
    subject, variable = stretch.subject, Variable("The_variable", REAL)
    x = value_of(variable)
    moments = [Expect(word, (subject,)) for word in (("E",) if question.method == "markov" else ("E", "Var"))]
    asides, cited = list[Step](), list[Fact]()
    for moment in moments:
        if stated := [fact for fact in solver.facts(moment) if isinstance(fact, Relation) and fact.left == moment]:
            cited += stated
        elif solver.value(reduced(solver.knowledge, moment).term) is not None:
            asides += worked_moment(question, work, moment)
    knowledge = Knowledge()
    knowledge.names = solver.knowledge.names.copy()
    knowledge.names.variables[variable.name] = variable
    knowledge.names.rowed.add(variable)
    knowledge.names.declared[variable] = question.span
    size = Relation(Expect(moments[-1].word, (x,)), "=" if tail.size.is_exact else "<=", written(tail.size.value))
    facts: list[Fact] = [size, *tail.needs]
    facts += (fact for fact in solver.facts(Sum(subject, bound)) if not fact.variables)
    if question.method == "markov":
        facts.append(Relation(Prob(Compare((x, ZERO), (">=",))), "=", ONE))
    elif not isinstance(tail.centre, Expect):
        facts.append(Relation(mean(x), "=", tail.centre))
    knowledge.add(facts)

    def moved(place: Expr) -> Expr:
        known = {part: solver.value(reduced(solver.knowledge, part).term) for part in quantities(place)}
        return rewrite(place, {part: mean(x) if v is None else written(v) for part, v in known.items()}.get)

    ends = (end and end._replace(place=moved(end.place)) for end in (stretch.low, stretch.high))
    alike, twin = Prob(as_event(stretch._replace(subject=x, low=next(ends), high=next(ends)))), Solver(knowledge)
    shown = _lines(question, tail, Prob(event), subject, decimals)
    checked = _lines(question, tail, alike, x, decimals)
    checked = Derivation(alike, checked.rewrites[-len(shown.rewrites) :], (), decimals)
    gate, steps = Gate(twin), laid_out(solver, [shown], subject)
    passed = gate.passed(laid_out(twin, [checked], x))
    gate.ends_in(passed[-1], bound)
    is_checked = all(step.is_checked for step in passed)
    steps = [replace(step, facts=tuple(cited)) if step.rule == "given" else step for step in steps]
    return [*asides, *(replace(step, is_checked=is_checked) for step in steps)]


def _solve(question: BoundTail, work: Work, wanted: Relation, tail: _Tail) -> None:
    """For which values of the letter the bound is as good as is wanted."""
    if wanted.operator != "=" and ("<" in wanted.operator) != tail.is_far:
        raise _refusal(question, f"it bounds this probability from {'above' if tail.is_far else 'below'}")
    if {*wanted.parameters} != {question.letter}:
        raise LimitError(f"the bound, {CODE(wanted.left)}, must have no letter but `{question.letter}`")
    knowledge = Knowledge()
    knowledge.names = work.solver.knowledge.names.copy()
    knowledge.names.statistics, knowledge.names.alike = {}, ()
    own = (fact for fact in work.solver.facts(question.letter) if not fact.variables)
    knowledge.add([*own, *tail.needs, wanted])
    asked = Evaluate(
        knowledge=knowledge, span=question.span, label=None, assumptions=(), term=question.letter, rows=[{}]
    )
    result, found = work.result, answer(asked, work.budget.left, Result)
    first, result.outcome, result.find_provided = result.find_steps, found.outcome, tuple
    if found.status == "contradictory":
        result.outcome = Outcome("undefined", why=("no value gives ", wanted))
    elif found.bounds and not found.outcome.why:
        ends = ((end, sign) for end, sign in zip(found.bounds, (">", "<"), strict=True) if end.is_finite)
        (end, sign), *more = [*ends] or [(None, "")]
        if end is not None and not more and found.attained:
            enough = Relation(question.letter, sign + "=" * found.attained[sign == "<"], written(end))
            result.outcome = found.outcome._replace(why=("so ", enough, " will do"))
    result.find_steps = work.later(lambda: [*first(), *remarks(work, ("it is enough that ", wanted))], list)
