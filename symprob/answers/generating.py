"""Moments by differentiating a generating function, which the facts state or `by mgf` works out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import sympy

from symprob.answers.asides import new_letter, worked_aside
from symprob.answers.comparisons import remarks
from symprob.answers.gate import Gate
from symprob.answers.work import Work
from symprob.derive.rules import general
from symprob.errors import InputError, InternalError, LimitError
from symprob.model.definitions import Unfolder
from symprob.model.expectations import as_polynomial, in_means, mean
from symprob.model.generating import Generating, at, derivatives
from symprob.model.questions import Evaluate, Question
from symprob.terms.derivations import Step
from symprob.terms.evaluation import evaluate
from symprob.terms.events import TRUE
from symprob.terms.expressions import (
    Call,
    Choice,
    Expect,
    Expr,
    Power,
    Product,
    add,
    nodes,
    quantities,
    rewrite,
    value_of,
    variables_in,
)
from symprob.terms.facts import Fact
from symprob.terms.outcomes import FOUND_ABOVE, Outcome, Words
from symprob.terms.printer import CODE
from symprob.terms.variables import Variable
from symprob.terms.writing import tidy, uses_decimals, written

_MARKS = {1: "′", 2: "″", 3: "‴"}


def finish(question: Question, work: Work, usual: Callable[[Any, Work], None]) -> None:
    stated, result = question.knowledge.names.generating, work.result
    if isinstance(question, Evaluate) and question.method in (None, "mgf") and _by_derivatives(question, work):
        return
    if question.method == "mgf":
        why = "it is for a mean, a variance or another moment of one variable"
        raise InputError(f"`by mgf` does not apply: {why}", question.method_span)
    usual(question, work)
    spans = {fact.span for fact in work.solver.facts(result.question)}
    for variable, own in ((v, own) for v, own in stated.items() if own.span in spans):
        if own.is_known:
            law = ("these values and chances",) if own.law is None else (own.law,)
            result.notes += (
                (value_of(variable), " has the generating function of ", *law, ", so that is its distribution"),
            )
        elif result.status in ("undetermined", "refuted"):
            result.find_steps = result.find_witnesses = result.find_needs = tuple
            result.notes = ()
            raise LimitError(f"symprob can take only moments from the generating function of `{variable}`")


def _in_powers(term: Expr, x: Expr) -> Expr | None:
    """With each moment in terms of the means of powers."""

    def change(node: Expr) -> Expr | None:
        if not isinstance(node, Expect) or node.given is not TRUE:
            return None
        if node.word != "E":
            return rewrite(in_means(node), change)
        parts = as_polynomial(node.operands[0])
        if any(powers.keys() - {x} for _, powers in parts):
            return None
        parts.sort(key=lambda part: -part[1].get(x, 0))
        return add(_times(size, _moment(x, powers[x])) if powers else written(size) for size, powers in parts)

    found = rewrite(term, change)
    return found if all(_order(part, x) for part in quantities(found)) else None


def _times(size: Expr, term: Expr) -> Expr:
    mark = sympy.Dummy()
    return rewrite(written(size * mark, leads=False), {mark: term}.get)


def _moment(x: Expr, order: int) -> Expr:
    return mean(x if order == 1 else Power(x, written(sympy.Integer(order))))


def _order(part: Expr, x: Expr) -> int:
    if not isinstance(part, Expect) or part.word != "E" or part.given is not TRUE:
        return 0
    own = part.operands[0]
    is_power = isinstance(own, Power) and own.args[0] == x and evaluate(own.args[1]).is_Integer
    return max(int(evaluate(own.args[1])), 0) if is_power else int(own == x)


def _by_derivatives(question: Evaluate, work: Work) -> bool:
    knowledge, result = question.knowledge, work.result
    term = Unfolder(knowledge.definitions.values()).term(question.term)
    variable, *others = variables_in(term) or (None,)
    if variable is None or others or not (question.method or variable in knowledge.names.generating):
        return False
    if (plain := _in_powers(term, x := value_of(variable))) is None:
        return not question.method and _rescaled(question, work, term, variable)
    own = knowledge.names.generating.get(variable)
    t = new_letter(knowledge.names, "t") if own is None or own.of_powers else own.letter
    function = mean(Call.of("exp", Product(t, x)))
    formula = _found(question, work, function, t) if own is None else _stated(own, t)
    slopes = derivatives(formula, t, max(_order(part, x) for part in quantities(plain)))
    values = {_moment(x, k): tidy(at(slope, t, sympy.S.Zero)) for k, slope in enumerate(slopes, 1)}
    for moment, value in values.items():  # The solver has its own way to each, unless the function is all it has.
        if (other := work.solver.value(moment) if own is None or own.is_known else None) is not None and tidy(
            sympy.simplify(other - value)
        ) != 0:
            raise InternalError(f"the generating function gives {CODE(moment)} another value than the solver does")
    result.outcome = Outcome("exact", tidy(evaluate(plain, values.get)))

    def steps() -> list[Step]:
        decimals = own is not None and uses_decimals(own.formula)
        if own is None:
            first = [*worked_aside(work, question, function), *remarks(work, ("call that M(", t, ")"))]
        else:
            cited = ("M(", t, ") = ", function, " = ", written(formula, decimals) if own.of_powers else own.formula)
            first = [replace(step, facts=(Fact(span=own.span),)) for step in remarks(work, cited)]
        lines = _lines(question, work, plain, t, list(zip(slopes, values.items(), strict=True)), decimals)
        return [*first, *lines]

    result.find_steps = work.later(steps, list)
    return True


def _stated(own: Generating, t: Expr) -> Expr:
    return evaluate(own.formula).xreplace({own.letter: sympy.exp(t) if own.of_powers else t})


def _found(question: Evaluate, work: Work, function: Expr, t: Expr) -> Expr:
    """The formula that holds near 0."""
    value = work.solver.value(function)
    cases = [] if value is None else [own for part in nodes(value) if isinstance(part, Choice) for own in part.args[1:]]
    formulas = {evaluate(own) for own in cases or [value] if own is not None and not own.has(Choice) and own.has(t)}
    if len(formulas) != 1 or at(formula := formulas.pop(), t, sympy.S.Zero) != 1:
        raise InputError("`by mgf` does not apply: there is no one formula for it near 0", question.method_span)
    return formula


def _lines(
    question: Evaluate, work: Work, plain: Expr, t: Expr, found: list[tuple[Expr, tuple[Expr, Expr]]], decimals: bool
) -> Iterator[Step]:
    values: Mapping[Expr, Expr] = dict(pair for _, pair in found)
    spelt = {moment: written(value, decimals) for moment, value in values.items()}
    for order, (slope, (moment, _)) in enumerate(found, 1):
        name = "M" + _MARKS.get(order, f"^({order})")
        yield from remarks(work, (f"{name}(", t, ") = ", written(slope, decimals)))
        if plain.has(moment):
            is_a_limit = slope.xreplace({t: 0}).has(sympy.nan, sympy.zoo)
            words: Words = (f"this is {name}(0)" + ", as a limit" * is_a_limit,)
            goal = question.term if plain == moment else moment
            yield Step(goal, spelt[moment], general.by_definition.name, words, stands_alone=True)
    if plain in values:
        return
    goal, answer = question.term, written(work.result.outcome.value, decimals)
    lines = [Step(plain, numbers := rewrite(plain, spelt.get), general.found.name, (FOUND_ABOVE,))]
    lines += [Step(plain, answer, general.arithmetic.name)] * (CODE(answer) != CODE(numbers))
    if plain != goal:
        is_a_variance = isinstance(goal, Expect) and goal.word in ("Var", "SD")
        why = "the mean square less the squared mean" if is_a_variance else "linearity of the mean"
        yield Step(goal, plain, general.by_definition.name, (why,), stands_alone=True)
    yield from (replace(line, goal=goal) for line in Gate(work.solver, settled=values).passed(lines))


def _rescaled(question: Evaluate, work: Work, term: Expr, variable: Variable) -> bool:
    """The mean of exp(a X + b), where the function is all that is known."""
    own, x = question.knowledge.names.generating[variable], value_of(variable)
    inner = term.operands[0] if isinstance(term, Expect) and (term.word, term.given) == ("E", TRUE) else None
    if own.is_known or not isinstance(inner, Call) or inner.name != "exp":
        return False
    parts = as_polynomial(inner.operands[0])
    if any(powers not in ({}, {x: 1}) for _, powers in parts):
        return False
    shift, scale = (sympy.Add(*(size for size, powers in parts if bool(powers) == side)) for side in (False, True))
    if scale.is_number:  # The function may be infinite there.
        return False
    t = sympy.Dummy()
    work.result.outcome = Outcome("exact", value := sympy.exp(shift) * _stated(own, t).xreplace({t: scale}))
    factor = (written(sympy.exp(shift)), " times ") if shift != 0 else ()
    words = (*factor, "the generating function of ", x, " at ", written(scale), ", near enough to 0")
    work.result.find_steps = lambda: [
        Step(question.term, written(value), general.given.name, words, (Fact(span=own.span),))
    ]
    return True
