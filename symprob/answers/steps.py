"""The way from `answers` into `derive`, which is imported only when steps are wanted."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from symprob.answers.work import Work
from symprob.errors import InputError, Span
from symprob.limits import attempt
from symprob.model.methods import METHODS
from symprob.model.parameters import Definitions
from symprob.model.questions import Evaluate, Question
from symprob.solve.solver import Solver
from symprob.terms.comparisons import Compare, identity
from symprob.terms.derivations import Derivation, Step
from symprob.terms.evaluation import evaluate
from symprob.terms.expressions import Expect, Expr, Number, Prob, row_variables, value_of
from symprob.terms.outcomes import Words
from symprob.terms.results import Row
from symprob.terms.rows import is_scaled, rows_in, vector
from symprob.terms.variables import Variable, are_finite
from symprob.terms.writing import total_of, written

OUT_OF_TIME = ("an exact solver found this; the time limit came before a derivation",)
_EFFORT_FOR_A_TOTAL = 300


def derivation(work: Work, question: Evaluate, rows: Sequence[Row]) -> Callable[[], list[Step]]:
    """The steps to these rows, to be worked out and checked when they are asked for."""
    solver, term, earlier = work.solver, question.term, work.earlier

    def answer() -> Expr:
        return vector([row.outcome.value for row in rows], term)

    def derive() -> list[Step]:
        from symprob.answers.gate import Gate

        if not solver.network(term) and any(solver.judge(row.term).is_by_cases for row in rows):
            return admission(solver, term, answer(), ("an exact solver took each possible size in turn",))
        gate = Gate(solver, (row.term for row in rows))
        may_cite = question.method is None or METHODS[question.method].cites_earlier
        known = earlier.results(question) if earlier and may_cite else None
        if solver.needs_calculus(rows[0].term):
            steps = gate.passed(by_calculus(solver, question, rows[0].term, answer(), known))
        else:
            steps = gate.passed(
                derived(solver, term, question.method, question.method_span, None, known, question.order)
            )
        gate.ends_in(steps[-1], answer())
        citable = known if steps[1:] and question.method is None else None
        if earlier and citable and (words := _citation(solver, term, citable, earlier.asked_as(term))):
            steps[-1] = replace(steps[-1], citation=words)
        elif earlier and work.result.status == "exact":  # A rounded value is not one to go on from.
            earlier.enter(question, [*steps, *_totals(solver, steps)])
        return steps

    return work.later(derive, lambda: admission(solver, term, answer(), OUT_OF_TIME))


def _totals(solver: Solver, steps: Sequence[Step]) -> Iterator[Step]:
    """The sum of the weights that α scales is the probability of the condition, unless α has taken in a factor."""
    for goal, step in {step.goal: step for step in steps if is_scaled(step.expression)}.items():
        weights = rows_in(step.expression)
        if isinstance(goal, Prob) and weights and all(isinstance(weight, Number) for weight in weights):
            total, value = total_of(weights), None
            with attempt(_EFFORT_FOR_A_TOTAL):
                value = None if any(s.parts for s in steps if s.goal == goal) else solver.value(Prob(goal.given))
            if value is not None and value == evaluate(total):
                yield Step(Prob(goal.given), total, step.rule)


def _citation(solver: Solver, term: Expr, known: Mapping[Hashable, Expr], spellings: Sequence[Expr]) -> Words:
    """If an earlier part has found the answer, words to say so. Whoever repeats a question sees the work again."""
    if term in spellings or not isinstance(term, Prob | Expect) or not are_finite(row_variables(term)):
        return ()
    found = [identity(row) in known for row in solver.knowledge.names.rows(term)]
    if sorted(found) == [False, True] and isinstance(term, Prob) and term.event.is_variable:
        return ("found earlier, and its complement",)
    if not all(found):
        return ()
    if isinstance(term, Prob) and isinstance(test := term.event, Compare) and test.single_value and not spellings:
        spellings = [Prob(solver.knowledge.names.literal(*test.single_value), term.given)]
    return ("the same as ", spellings[0], ", found earlier") if spellings else ("found earlier",)


def check_method_for_densities(question: Question) -> None:
    if question.method and not METHODS[question.method].for_densities:
        raise InputError(f"`by {question.method}` needs variables whose values can be listed", question.method_span)


def by_calculus(
    solver: Solver, question: Evaluate, row: Expr, answer: Expr, earlier: Mapping[Hashable, Expr] | None
) -> list[Step]:
    from symprob.derive import calculus

    check_method_for_densities(question)
    term, known = (
        question.term,
        {key: value for key, value in (earlier or {}).items() if key != identity(question.term)},
    )
    desk = calculus.desk_for(
        solver.calculus(row).solutions, solver.knowledge.names, known, question.method == "definition"
    )
    with attempt():
        return laid_out(solver, [calculus.derivation(term, written(answer, desk.decimals), desk)], term)
    return admission(
        solver, term, answer, ("an exact solver summed and integrated this; no short derivation was found",)
    )


def derived(
    solver: Solver,
    term: Expr,
    method: str | None = None,
    place: Span | None = None,
    hint: Callable[[Expr], Expr | None] | None = None,
    earlier: Mapping[Hashable, Expr] | None = None,
    order: Sequence[Variable] = (),
) -> list[Step]:
    """These have still to pass the gate."""
    from symprob.derive.context import NotApplicableError
    from symprob.derive.strategies import context_for, steps_to

    try:
        if method == "definition":
            raise NotApplicableError("it is for a variable with a density, or with no last value")
        names, facts = solver.knowledge.names, list(solver.facts(term, *map(value_of, order)))
        if names.decisions:
            from symprob.answers.undrawn import without_draws

            facts, hint = without_draws(solver, facts)
        return steps_to(term, context_for(facts, names, term, hint or solver.value, method, order), earlier)
    except NotApplicableError as error:
        raise InputError(f"`by {method}` does not apply: {error}", place) from None


def laid_out(
    solver: Solver, derivations: Iterable[Derivation], subject: Expr, earlier: Mapping[Hashable, Expr] | None = None
) -> list[Step]:
    from symprob.derive.layout import layout

    return layout(derivations, solver.knowledge.names, Definitions(solver.facts(subject)), earlier)


def admission(solver: Solver, term: Expr, value: Expr, words: Words) -> list[Step]:
    """One step, which says that its value is the solver's."""
    from symprob.derive.searcher import by_solver

    return laid_out(solver, [by_solver(solver.facts(term), term, value, words)], term)
