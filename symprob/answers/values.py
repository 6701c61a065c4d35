"""Questions that ask for a number or a distribution."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from symprob.answers.answer import Work
from symprob.errors import InputError, InternalError, LimitError
from symprob.model.questions import Evaluate, ListAtoms
from symprob.solve.solver import Solver
from symprob.terms.expressions import Expr, Vector
from symprob.terms.facts import Fact
from symprob.terms.printer import CODE
from symprob.terms.results import Outcome, Row, Step, Witness, Words
from symprob.terms.values import evaluate, is_zero, written

_WORST_FIRST = ("unknown", "undefined", "undetermined", "exact")
_SECONDS_FOR_ADVICE = 2


def start(question: Evaluate) -> tuple[Expr, Words]:
    return question.term, ("atoms ", question.term.event) if isinstance(question, ListAtoms) else ()


def finish(question: Evaluate, work: Work) -> None:
    result, solver = work.result, work.solver
    terms = [question.knowledge.names.instantiate(question.term, world) for world in question.rows]
    with work.budget.spend():
        rows = [Row(world, term, outcome_of(solver, term)) for world, term in zip(question.rows, terms, strict=True)]
    sum_up(work, rows)
    if result.status in ("exact", "undetermined"):
        work.provide(terms)
    if result.status == "undetermined" and not isinstance(question, ListAtoms):
        advise(work, solver, rows)
    if result.status == "exact":
        find = work.later(partial(_derive, solver, question), partial(_by_solver, solver, question.term, rows))
        result.find_steps = lambda: _checked(find(), rows)
        if question.method:  # A method that does not apply is an error now, not when the steps are first read.
            _ = result.steps


def outcome_of(solver: Solver, term: Expr) -> Outcome:
    enclosure: list[Expr] = []
    try:
        outcome = solver.judge(term, enclosure).outcome
    except LimitError as error:
        return Outcome("unknown", bounds=(enclosure[0], enclosure[1]), why=(str(error),))
    return replace(outcome, why=solver.why_undefined(term)) if outcome.status == "undefined" else outcome


def sum_up(work: Work, rows: Sequence[Row]) -> None:
    """A question with rows has the status, and any bounds, of the first of its worst rows."""
    worst = min((row.outcome for row in rows), key=lambda outcome: _WORST_FIRST.index(outcome.status))
    work.result.outcome = replace(worst, value=None) if rows[0].when else worst
    work.result.rows = tuple(rows) if rows[0].when else ()


def advise(work: Work, solver: Solver, rows: Sequence[Row]) -> None:
    """Two distributions that disagree, and the facts that would settle the question."""
    open_terms = [row.term for row in rows if row.outcome.status == "undetermined"]

    def witnesses() -> Sequence[Witness]:
        from symprob.solve.witnesses import disagreeing

        return disagreeing(solver, open_terms[0])

    def needs() -> Sequence[tuple[Fact, ...]]:
        from symprob.solve.needs import Needs

        return Needs(solver, open_terms).find()

    work.result.find_witnesses = work.later(witnesses, tuple)
    work.result.find_needs = work.later(needs, tuple, _SECONDS_FOR_ADVICE)


def _derive(solver: Solver, question: Evaluate) -> list[Step]:
    from symprob.derive.deriver import Deriver
    from symprob.derive.methods import NotApplicableError

    term = question.term
    try:
        return Deriver(solver.facts(term), question.knowledge.names, term, solver.value).derive(term, question.method)
    except NotApplicableError as error:
        raise InputError(f"`by {question.method}` does not apply: {error}", question.method_span) from None


def _by_solver(solver: Solver, term: Expr, rows: Sequence[Row]) -> list[Step]:
    from symprob.derive.deriver import by_solver

    values = [row.outcome.value for row in rows]
    *given, last = by_solver(solver.facts(term), term, Vector(*values) if rows[0].when else values[0])
    return [*given, replace(last, depth=0)]


def _checked(steps: list[Step], rows: Sequence[Row]) -> list[Step]:
    last = steps[-1].expression
    for found, row in zip(last.args if rows[0].when else [last], rows, strict=True):
        if not is_zero(evaluate(found) - row.outcome.value):
            solved = CODE(written(row.outcome.value))
            raise InternalError(
                f"the derivation of {CODE(row.term)} gives {CODE(found)}, but the solver gives {solved}"
            )
    return steps
