"""Questions that ask for a number or a distribution."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from sympy import Integer, Rational

from symprob.algebra.calculus.beta import Approximate, as_shown
from symprob.answers.answer import Work
from symprob.answers.remarks import remarks
from symprob.errors import InputError, InternalError, LimitError, Span
from symprob.language.questions import Evaluate, ListAtoms
from symprob.model.graph import is_structure
from symprob.solve.solver import Solver
from symprob.terms.evaluation import evaluate, is_zero, written
from symprob.terms.events import Variable
from symprob.terms.expressions import Expr, Named, Prob, Vector
from symprob.terms.facts import Fact, Independence, Relation
from symprob.terms.printer import CODE
from symprob.terms.results import Outcome, Row, Step, Witness, Words

if TYPE_CHECKING:
    from symprob.derive.networks import NetworkDeriver

_WORST_FIRST = ("unknown", "undefined", "undetermined", "approximate", "exact")
_SECONDS_FOR_ADVICE = 2
_FEW_VARIABLES = 8


def start(question: Evaluate) -> tuple[Expr, Words]:
    return question.term, ("atoms ", question.term.event) if isinstance(question, ListAtoms) else ()


def finish(question: Evaluate, work: Work) -> None:
    result, solver = work.result, work.solver
    with work.budget.spend():
        rows = rows_of(solver, question.term, question.rows)
    sum_up(work, rows)
    if result.status in ("exact", "undetermined"):
        work.provide(
            [question.term] if solver.network(question.term) and rows[0].when else [row.term for row in rows],
            formulas=not solver.network(question.term),
        )
    if result.status == "undetermined" and not isinstance(question, ListAtoms):
        advise(work, solver, rows)
    result.notes = remarks(solver, question.term, rows)
    if result.status in ("exact", "approximate"):
        result.find_steps = derivation(work, question.term, rows, question.method, question.method_span)
        if question.method:  # A method that does not apply is an error now, not when the steps are first read.
            _ = result.steps
        if question.method == "frequencies":
            from symprob.answers.breakdowns import illustrate

            illustrate(work, question.term)


def rows_of(solver: Solver, term: Expr, worlds: Sequence[dict[Variable, int]]) -> list[Row]:
    """A network gives all the rows of a distribution at once."""
    instantiate = solver.knowledge.names.instantiate
    network = solver.network(term) if isinstance(term, Prob) and worlds[0] else None
    if network is not None and (values := network.rows(term)) is not None:
        pairs = zip(worlds, values, strict=True)
        return [Row(world, partial(instantiate, term, world), Outcome("exact", value)) for world, value in pairs]
    terms = [instantiate(term, world) for world in worlds]
    return [Row(world, row, outcome_of(solver, row)) for world, row in zip(worlds, terms, strict=True)]


def outcome_of(solver: Solver, term: Expr) -> Outcome:
    enclosure: list[Expr] = []
    try:
        outcome = solver.judge(term, enclosure).outcome
    except LimitError as error:
        return Outcome("unknown", bounds=(enclosure[0], enclosure[1]), why=(str(error),))
    if outcome.value is not None and outcome.value.has(Approximate):
        return Outcome("approximate", as_shown(outcome.value))
    return outcome._replace(why=solver.why_undefined(term)) if outcome.status == "undefined" else outcome


def sum_up(work: Work, rows: Sequence[Row]) -> None:
    """A question with rows has the status, and any bounds, of the first of its worst rows."""
    statuses = [row.outcome.status for row in rows]
    worst = rows[statuses.index(min(set(statuses), key=_WORST_FIRST.index))].outcome
    work.result.outcome = worst._replace(value=None) if rows[0].when else worst
    work.result.rows = tuple(rows) if rows[0].when else ()


def advise(work: Work, solver: Solver, rows: Sequence[Row]) -> None:
    """Two distributions that disagree, and the facts that would settle the question."""
    open_terms = [row.term for row in rows if row.outcome.status == "undetermined"]

    def witnesses() -> Sequence[Witness]:
        from symprob.solve.advice.witnesses import disagreeing

        return disagreeing(solver, open_terms[0])

    def needs() -> Sequence[tuple[Fact, ...]]:
        from symprob.solve.advice.needs import Needs

        listed = all(variable.values for fact in solver.facts(*open_terms) for variable in fact.variables)
        return Needs(solver, open_terms).find() if listed else ()

    work.result.find_witnesses = work.later(witnesses, tuple)
    work.result.find_needs = work.later(needs, tuple, _SECONDS_FOR_ADVICE)


def derivation(
    work: Work, term: Expr, rows: Sequence[Row], method: str | None, place: Span | None = None
) -> Callable[[], list[Step]]:
    """The steps to these rows, to be worked out and checked when they are asked for."""

    def derive() -> list[Step]:
        from symprob.derive.methods import NotApplicableError

        try:
            return derive_steps(work.solver, term, method)
        except NotApplicableError as error:
            raise InputError(f"`by {method}` does not apply: {error}", place) from None

    find = work.later(derive, partial(_by_solver, work.solver, term, rows))
    return lambda: _checked(find(), rows)


def derive_steps(solver: Solver, term: Expr, method: str | None) -> list[Step]:
    facts = solver.facts(term)
    many = any(isinstance(fact, Independence) and len(fact.variables) > _FEW_VARIABLES for fact in facts)
    sides = (
        side for fact in facts if isinstance(fact, Relation) and not fact.entry for side in (fact.left, fact.right)
    )
    summaries = any(item.has(Named) for item in (term, *sides))
    if method == "elimination" or many or summaries or any(map(is_structure, facts)):
        return network_deriver(solver, term).derive(term, method)
    from symprob.derive.deriver import Deriver

    return Deriver(facts, solver.knowledge.names, term, solver.value).derive(term, method)


def network_deriver(solver: Solver, term: Expr) -> NetworkDeriver:
    from symprob.derive.networks import NetworkDeriver

    network, facts, names = solver.network(term), solver.facts(term), solver.knowledge.names
    if network is None:
        return NetworkDeriver(facts, names, term, solver.value, lambda *_: None)
    return NetworkDeriver(facts, names, term, solver.value, network.conjugate.posterior, network.conjugate.likelihoods)


def _by_solver(solver: Solver, term: Expr, rows: Sequence[Row]) -> list[Step]:
    from symprob.derive.deriver import by_solver

    values = [row.outcome.value for row in rows]
    *given, last = by_solver(solver.facts(term), term, Vector(*values) if rows[0].when else values[0])
    return [*given, replace(last, depth=0)]


def _vanishes(gap: Expr) -> bool:
    """SymPy cannot always cancel roots or Beta functions of parameters, so such a gap is tried at whole numbers."""
    if is_zero(gap):
        return True
    names = sorted(gap.free_symbols, key=str)
    if not names or gap.is_rational_function():
        return False
    trials = ({name: Integer(start + 2 * i) for i, name in enumerate(names)} for start in (3, 8))
    return all(abs(gap.xreplace(trial).doit().evalf(40)) < Rational(1, 10**30) for trial in trials)


def _checked(steps: list[Step], rows: Sequence[Row]) -> list[Step]:
    last = steps[-1].expression
    for found, row in zip(last.args if rows[0].when else [last], rows, strict=True):
        if found != row.outcome.value and not _vanishes(evaluate(found) - row.outcome.value):
            solved = CODE(written(row.outcome.value))
            raise InternalError(
                f"the derivation of {CODE(row.term)} gives {CODE(found)}, but the solver gives {solved}"
            )
    return steps
