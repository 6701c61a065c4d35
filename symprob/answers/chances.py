"""The posterior of a continuous chance, and its mode, quantiles and highest-density interval."""

from __future__ import annotations

from collections.abc import Sequence

import sympy
from flint import fmpq

from symprob.algebra.calculus.beta import DIGITS, Beta
from symprob.answers.answer import Work
from symprob.answers.quantities import network_deriver
from symprob.derive.methods import NotApplicableError
from symprob.derive.tosses import update
from symprob.errors import InputError, InternalError, LimitError, Span
from symprob.language.comparisons import GRID_ADVICE
from symprob.language.questions import Locate
from symprob.model.cpts import Cpts
from symprob.terms.evaluation import evaluate, is_zero, rounded, tidy, to_sympy, written
from symprob.terms.expressions import ONE, ZERO, Call, Expr, Prob
from symprob.terms.facts import Relation
from symprob.terms.results import Outcome, Step, Words


def posterior(work: Work, prob: Prob, span: Span) -> Beta | None:
    """None if the condition is impossible, which the result then says."""
    (chance,) = prob.event.variables
    network = work.solver.network(prob)
    if network is None:
        raise LimitError(f"with a continuous chance, the rest of the model must be given in full; {GRID_ADVICE}")
    if work.solver.value(Prob(prob.given, prob.given)) is None:
        work.result.outcome = Outcome("undefined", why=work.solver.why_undefined(Prob(prob.given, prob.given)))
        return None
    beta = network.conjugate.posterior(chance, prob.given)
    if beta is None:
        raise InputError(
            f"given this, `{chance}` is not Beta: `E`, `Var` and intervals still work; {GRID_ADVICE}",
            span,
        )
    return beta


def finish(question: Locate, work: Work) -> None:
    result, prob = work.result, question.distribution
    (chance,) = prob.event.variables
    beta = posterior(work, prob, question.span)
    if beta is None:
        return
    words: Words = ()
    if question.word == "posterior":
        result.outcome = Outcome("exact", Call.of("Beta", *(written(sympy.expand(shape)) for shape in beta)))
    else:
        result.outcome, words = {"mode": mode, "quantile": _quantile, "hdi": hdi}[question.word](
            beta, question.level or fmpq(1)
        )

    def steps() -> list[Step]:
        conjugacy = network_deriver(work.solver, prob).conjugacy
        found = conjugacy.posterior(chance, prob.given, depth=int(question.word != "posterior")) or ([], ())
        _check(prob, found[1], beta)
        if question.word == "posterior":
            return found[0]
        if not words:
            return conjugacy.formula(question.term, chance, prob.given, 0) or []
        return [*found[0], Step(question.term, written(result.outcome.value), question.word, words)]

    result.find_steps = steps
    if question.method not in (None, "bayes", "normalization"):  # Those two are the usual steps.
        updates = _by_updating(question, work, beta)
        result.find_steps = lambda: updates
    if question.word == "mode" and not beta.is_numeric:
        result.find_provided = lambda: [Relation(written(shape), ">", ONE) for shape in beta if not shape.is_number]


def _by_updating(question: Locate, work: Work, beta: Beta) -> list[Step]:
    prob = question.distribution
    try:
        if question.method != "updating":
            raise NotApplicableError("a continuous chance goes by `bayes` or by `updating`")
        steps, shapes = update(Cpts(work.solver.facts(prob), prob.variables), prob.event.variables[0], prob.given, 0)
    except NotApplicableError as error:
        raise InputError(f"`by {question.method}` does not apply: {error}", question.method_span) from None
    _check(prob, shapes, beta)
    return steps


def _check(prob: Prob, shapes: Sequence[Expr], beta: Beta) -> None:
    if not shapes or not all(is_zero(evaluate(shape) - solved) for shape, solved in zip(shapes, beta, strict=True)):
        raise InternalError(f"the derivation of {prob} and the solver disagree")


def mode(beta: Beta, _: fmpq) -> tuple[Outcome, Words]:
    a, b = beta
    if not any(shape.is_number and shape <= 1 for shape in beta):
        return Outcome("exact", tidy((a - 1) / (a + b - 2))), ()
    beta.fractions()
    if a == b == 1:
        return Outcome("exact", Call.of("interval", ZERO, ONE)), ("the density is flat",)
    if a < 1 and b < 1:
        return Outcome("exact", Call.of("set", ZERO, ONE)), ("the density grows without bound at both ends",)
    return Outcome("exact", sympy.Integer(bool(a > b))), (f"the density {'rises' if a > b else 'falls'} all the way",)


def _point(beta: Beta, level: fmpq) -> tuple[Expr, bool]:
    exact = beta.exact_quantile(to_sympy(level))
    return (rounded(to_sympy(beta.quantile(level)), DIGITS), False) if exact is None else (exact, True)


def _quantile(beta: Beta, level: fmpq) -> tuple[Outcome, Words]:
    value, exact = _point(beta, level)
    return Outcome("exact" if exact else "approximate", value), (
        "where the area under the density reaches ",
        written(to_sympy(level), decimals=True),
    )


def hdi(beta: Beta, level: fmpq) -> tuple[Outcome, Words]:
    a, b = beta.fractions()
    zero, one = sympy.S.Zero, sympy.S.One
    if level == 1:
        return Outcome("exact", Call.of("interval", ZERO, ONE), (zero, one)), ("all of the density",)
    if a == b == 1:
        ends = to_sympy((1 - level) / 2), to_sympy((1 + level) / 2)
        return Outcome("exact", Call.of("interval", *map(written, ends)), ends), (
            "the density is flat, so any interval of this length will do; this is the middle one",
        )
    if a < 1 and b < 1:
        low, high = (rounded(to_sympy(end), DIGITS) for end in beta.shortest(1 - level))
        pieces = Call.of("union", Call.of("interval", ZERO, low), Call.of("interval", high, ONE))
        return Outcome("approximate", pieces), (
            "the density is U-shaped, so the region has two pieces, with equal density at their inner ends",
        )
    if a > 1 and b > 1:
        ends, exact = tuple(rounded(to_sympy(end), DIGITS) for end in beta.shortest(level)), False
        words: Words = (
            "the ends have equal density, and the area between them is ",
            written(to_sympy(level), decimals=True),
        )
    else:
        point, exact = _point(beta, 1 - level if a > b else level)
        ends = (point, one) if a > b else (zero, point)
        words = (f"the density {'rises' if a > b else 'falls'} all the way, so the interval reaches {int(a > b)}",)
    return Outcome(
        "exact" if exact else "approximate", Call.of("interval", *map(written, ends)), (ends[0], ends[1])
    ), words
