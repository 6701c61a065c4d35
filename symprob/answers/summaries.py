"""`P(X)`, `mode`, `quantile` and `hdi`, for a variable whose values cannot be listed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from flint import fmpq

from symprob.algebra.calculus.beta import working_precision
from symprob.algebra.calculus.crossings import PRECISION
from symprob.algebra.calculus.pieces import strips
from symprob.algebra.calculus.piecewise import branches
from symprob.answers import quantities
from symprob.answers.gate import Gate
from symprob.answers.gate.calculus import CalculusChecker
from symprob.answers.outcomes import outcome_of
from symprob.answers.places import Located, locate
from symprob.answers.steps import OUT_OF_TIME, admission, check_method_for_densities, laid_out
from symprob.answers.work import Work
from symprob.errors import InternalError
from symprob.model.laws.named import Named
from symprob.model.laws.recognition import spelt_law
from symprob.model.questions import Evaluate, Locate
from symprob.solve.summaries.univariate import Univariate
from symprob.terms.derivations import Derivation, Step
from symprob.terms.events import TRUE, Event
from symprob.terms.expressions import Expr, Prob, value_of
from symprob.terms.facts import Relation
from symprob.terms.outcomes import Outcome, Words
from symprob.terms.printer import CODE
from symprob.terms.writing import number, tidy, written

if TYPE_CHECKING:
    from symprob.derive.calculus.desk import Desk

_NOUNS = {"density": "density", "mass": "mass function", "mixed": "distribution function"}


def is_possible(work: Work, given: Event) -> bool:
    """If the condition is not, the result says so."""
    if given is not TRUE and (outcome := outcome_of(work.solver, Prob(given, given))).status == "undefined":
        work.result.outcome = outcome
        return False
    return True


def finish(question: Locate, work: Work) -> None:
    check_method_for_densities(question)
    if not is_possible(work, (prob := question.distribution).given):
        return
    own = Univariate(work.solver, value_of(prob.event.variables[0]), prob.given)
    if question.word != "posterior":
        with working_precision(PRECISION):
            found = locate(own, question)
        _located(question, work, own, found)
    elif own.counted == own.subject and (law := own.law) is not None:
        _named(question, work, own, law)
    else:
        _as_a_function(question, work, own)


def name_of(own: Univariate, law: Named) -> Expr:
    name = spelt_law(law.family, tuple(written(tidy(own.letters.plain(argument))) for argument in law.arguments))
    _check_law(own, law, name)
    return name


def _named(question: Locate, work: Work, own: Univariate, law: Named) -> None:
    name = name_of(own, law)
    work.result.outcome = Outcome("exact", name)

    def derive(desk: Desk) -> Derivation:
        from symprob.derive.calculus.summaries import naming

        return naming(question.distribution, own.function, name, _NOUNS[own.kind], desk)

    _with_steps(question, work, own, derive, {question.term: name})
    needs = work.solver.judge(own.function).conditions
    work.result.find_provided = work.later(lambda: [f for f in needs() if own.letter not in f.parameters], list)


def _check_law(own: Univariate, law: Named, name: Expr) -> None:
    """A law is recognised by its kernel alone, so its whole formula is held against the solver's."""
    inside = [region for value, region in own.cases(own.function) if value not in (None, 0)]
    start = next(strip.region for region in inside for strip in strips(region, own.x))
    for value, region in branches(law.function(own.x, start), start):
        within = tuple(own.letters.relation(condition) for condition in region.conditions)
        claim = Relation(own.function, "=", written(own.letters.plain(value)))
        if not CalculusChecker(own.problem.solutions).holds(claim, within):
            raise InternalError(f"{CODE(own.function)} is not that of {CODE(name)}")


def _as_a_function(question: Locate, work: Work, own: Univariate) -> None:
    """It is answered as the question for its density, its mass function or its distribution function."""
    result = work.result
    result.question = own.function
    asked = {name: getattr(question, name) for name in ("knowledge", "span", "label", "assumptions", "method")}
    quantities.finish(Evaluate(**asked, term=own.function, rows=[{}]), work)
    words: Words = (own.subject, f" is given by its {_NOUNS[own.kind]}")
    if own.kind == "mixed":
        words += (", since some of its values have a probability of their own",)
    elif own.counted != own.subject:
        words = (
            own.subject,
            " is ",
            written(own.start + own.step * own.letter),
            " when ",
            own.counted,
            " is ",
            own.letter,
        )
        words += (", and ", own.counted, " is ", name_of(own, own.law)) if own.law else ()
    result.notes += (words,) if result.status in ("exact", "approximate") else ()


def _located(question: Locate, work: Work, own: Univariate, found: Located) -> None:
    result = work.result
    result.outcome, result.notes = found.outcome, found.notes
    result.find_provided = partial(list, found.conditions)
    value = written(found.outcome.value)

    law = own.law if own.kind == "density" else None
    name = name_of(own, law) if law and (law.family == "Normal" or result.status != "exact") else None
    level = question.term.level or number(question.level or fmpq(1))

    def derive(desk: Desk) -> Derivation:
        from symprob.derive.calculus import summaries
        from symprob.derive.rules.methods import locating

        for claim in found.claims:
            if not CalculusChecker(own.problem.solutions).holds(claim):
                raise InternalError(f"the answer says `{CODE(claim)}`, which does not follow from the facts")
        if question.word == "quantile" and (line := summaries.of_a_normal(question.term, level, desk)):
            return line
        if name is None:
            before = [line for term, regions in found.formulas for line in summaries.in_cases(term, desk, regions)]
        else:
            before = [summaries.naming(question.distribution, own.function, name, _NOUNS[own.kind], desk)]
        if found.is_a_root and name is None and len(before) == 1:
            return summaries.inverted(question.term, value, level, before[0], desk)
        premises = (*before, *summaries.each(found.numbers, desk))
        return Derivation(question.term, [locating[question.word](value, words=found.words, premises=premises)])

    _with_steps(question, work, own, derive, {question.term: value} | ({question.distribution: name} if name else {}))


def _with_steps(
    question: Locate, work: Work, own: Univariate, derive: Callable[[Desk], Derivation], settled: Mapping[Expr, Expr]
) -> None:
    solver, value = work.solver, settled[question.term]

    def steps() -> list[Step]:
        from symprob.derive.calculus import constants, desk_for

        earlier = work.earlier.results(question) if work.earlier and not question.method else {}
        if question.word == "posterior":  # Whoever asks again sees the work again.
            earlier.pop(question.distribution.identity, None)
        desk = desk_for(own.problem.solutions, solver.knowledge.names, earlier, question.method == "definition")
        gate = Gate(solver, [own.asked], settled=settled)
        found = gate.passed(laid_out(solver, [*constants.derivations(desk, own.function), derive(desk)], own.function))
        gate.ends_in(found[-1], value)
        if work.earlier and work.result.status == "exact":
            work.earlier.enter(question, found)
        return found

    work.result.find_steps = work.later(steps, partial(admission, solver, question.term, value, OUT_OF_TIME))
