"""Joining the two roads: the solver decides the outcome, and the derivation must arrive at the same value."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from symprob.errors import InputError, InternalError, LimitError
from symprob.limits import time_limit
from symprob.model.questions import Evaluate, Question
from symprob.render.text import TextWriter
from symprob.solve.solver import Solver
from symprob.terms.expressions import Expr, Vector
from symprob.terms.facts import Fact
from symprob.terms.printer import CODE
from symprob.terms.results import Outcome, Result, Row, Step
from symprob.terms.values import evaluate, is_zero, written

_WORST_FIRST = ("unknown", "undefined", "undetermined", "exact")


class Answer(Result):
    """`status`, `value`, `steps` and the rest of a result. Printing it shows the derivation."""

    def __str__(self) -> str:
        return TextWriter().text(self)

    def __repr__(self) -> str:
        return f"<symprob.Answer {CODE(self.question)}: {self.status}>"


def find_conflict(solver: Solver) -> tuple[Fact, ...]:
    """A minimal set of the facts that cannot all hold; none if they can."""
    component = solver.inconsistent()
    if component is None:
        return ()
    from symprob.solve.conflicts import minimal_conflict

    return minimal_conflict(component.facts)


def answer(question: Question, seconds: float) -> Answer:
    assert isinstance(question, Evaluate)
    names = question.knowledge.names
    result = Answer(
        question.term,
        question.span,
        Outcome("unknown"),
        question.label,
        question.assumptions,
        complement=names.complement,
    )
    solver = Solver(question.knowledge)
    with time_limit(seconds):
        try:
            if conflict := find_conflict(solver):
                return replace(result, outcome=Outcome("contradictory"), conflicting=conflict)
        except LimitError as error:
            return replace(
                result, outcome=Outcome("unknown", why=(f"{error}, so it is not known whether the facts agree",))
            )
        terms = [names.instantiate(question.term, world) for world in question.rows]
        rows = [Row(world, term, _outcome(solver, term)) for world, term in zip(question.rows, terms, strict=True)]
    worst = min((row.outcome for row in rows), key=lambda outcome: _WORST_FIRST.index(outcome.status))
    result.outcome = replace(worst, value=None) if rows[0].when else worst
    result.rows = tuple(rows) if rows[0].when else ()
    if worst.status in ("exact", "undetermined"):
        result.find_provided = partial(_provided, solver, terms, seconds)
    if worst.status == "exact":
        result.find_steps = partial(_steps, solver, question, rows, seconds)
        if question.method:  # A method that does not apply is an error now, not when the steps are first read.
            _ = result.steps
    return result


def _outcome(solver: Solver, term: Expr) -> Outcome:
    enclosure: list[Expr] = []
    try:
        outcome = solver.judge(term, enclosure).outcome
    except LimitError as error:
        return Outcome("unknown", bounds=(enclosure[0], enclosure[1]), why=(str(error),))
    return replace(outcome, why=solver.why_undefined(term)) if outcome.status == "undefined" else outcome


def _provided(solver: Solver, terms: Sequence[Expr], seconds: float) -> list[Fact]:
    with time_limit(seconds):
        return list({CODE(fact): fact for term in terms for fact in solver.provided(term)}.values())


def _steps(solver: Solver, question: Evaluate, rows: Sequence[Row], seconds: float) -> list[Step]:
    from symprob.derive.deriver import Deriver, by_solver
    from symprob.derive.methods import NotApplicableError

    term, facts = question.term, solver.facts(question.term)
    values = [row.outcome.value for row in rows]
    steps = by_solver(facts, term, Vector(*values) if rows[0].when else values[0])
    steps[-1] = replace(steps[-1], depth=0)
    try:
        with time_limit(seconds), suppress(LimitError, RecursionError):
            steps = Deriver(facts, question.knowledge.names, term, solver.value).derive(term, question.method)
    except NotApplicableError as error:
        raise InputError(f"`by {question.method}` does not apply: {error}", question.method_span) from None
    last = steps[-1].expression
    for found, value in zip(last.args if rows[0].when else [last], values, strict=True):
        if not is_zero(evaluate(found) - value):
            raise InternalError(
                f"the derivation of {CODE(term)} gives {CODE(found)}, but the solver gives {CODE(written(value))}"
            )
    return steps
