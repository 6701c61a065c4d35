"""The working for a probability in data with gaps: the cases for it and against it, each at its least and its most."""

from __future__ import annotations

from collections import defaultdict
from functools import partial

import sympy

from symprob.answers.work import Work
from symprob.derive.processes import lines
from symprob.derive.rules import methods
from symprob.errors import InternalError
from symprob.model.observations import Gaps
from symprob.solve.solver import Solver
from symprob.terms.derivations import Step
from symprob.terms.derived import Worth
from symprob.terms.evaluation import evaluate
from symprob.terms.events import TRUE, Event, all_of
from symprob.terms.expressions import Expr, Prob, Ratio, Sum, Summary, quantities
from symprob.terms.nodes import Definition
from symprob.terms.outcomes import Outcome, Words
from symprob.terms.writing import written

_PLAIN = ("E", "mode", "median", "quantile")


def explain(work: Work, gaps: Gaps) -> None:
    result, solver, term = work.result, work.solver, work.result.question
    result.notes += ((gaps.advice,),)
    facts = solver.facts(term) if isinstance(term, sympy.Expr) else ()
    is_alone = all(fact.span == gaps.span or isinstance(fact, Definition) for fact in facts)
    if not _holds_for_whole_rows(work, gaps, is_alone=is_alone):
        why = ("the solver may split a row between values, which no filling of the gaps does",)
        result.outcome, result.rows = Outcome("unknown", bounds=result.bounds, why=why), ()
        result.find_steps = result.find_witnesses = result.find_needs = tuple
    if not isinstance(term, Prob) or result.status not in ("exact", "undetermined"):
        return
    if is_alone:
        result.find_steps = work.later(partial(_steps, solver, term, gaps), list)
        result.find_needs = tuple  # What is missing is plain.


def _holds_for_whole_rows(work: Work, gaps: Gaps, *, is_alone: bool) -> bool:
    """The facts let a row with a gap be split. By themselves, they give a mean its extremes where none is."""
    result, term = work.result, work.result.question
    if result.status == "refuted":
        return _are_whole(work, gaps) if any(witness.atoms for witness in result.witnesses) else result.is_settled
    if result.status != "undetermined" or result.picture is not None:
        return True
    if isinstance(term, Worth):  # With one choice to make, this is a mean.
        return term.word == "EU" and len(work.solver.knowledge.names.decisions) == 1
    is_plain = isinstance(term, Prob) or (
        isinstance(term, Summary) and term.word in _PLAIN and not quantities(*term.operands)
    )
    return is_plain and (is_alone or (bool(result.witnesses) and _are_whole(work, gaps)))


def _are_whole(work: Work, gaps: Gaps) -> bool:
    """Whether each witness has a whole number of rows of each kind."""
    columns = {v for fact in work.solver.knowledge.facts if fact.span == gaps.span for v in fact.variables}
    counts: dict[object, Expr] = defaultdict(int)
    for i, witness in enumerate(work.result.witnesses):
        for atom in witness.atoms:
            counts[i, *(atom.when.get(column) for column in columns)] += atom.probability * gaps.total
    return all(count == int(count) for count in counts.values())


def _steps(solver: Solver, term: Prob, gaps: Gaps) -> list[Step]:
    names, rule, found = solver.knowledge.names, methods.counting, list[Step]()
    facts = [fact for fact in solver.facts(term) if fact.span == gaps.span][:1]
    for row in names.rows(term):
        both, against = (all_of((event, row.given), commas=True) for event in (row.event, names.opposite(row.event)))
        hits, misses = (_counts(solver, event, gaps.total) for event in (both, against))
        # Where one kind cannot occur, some of the other must, for the condition to have a case.
        least, most = _share(hits[not misses[1]], misses[1]), _share(hits[1], misses[not hits[1]])
        outcome = solver.judge(row).outcome
        if (evaluate(least), evaluate(most)) != (outcome.bounds or (outcome.value,) * 2):
            raise InternalError("counting the gaps gives other bounds than the solver does")
        words = ("as the gaps are filled, ", *_cases(hits, both), "; and ", *_cases(misses, against))
        found.append(lines.remark(rule, *words, facts=facts))
        if outcome.value is not None:
            found += (lines.line(row, own, rule, depth=0) for own in (least, written(outcome.value)))
        else:
            found.append(lines.remark(rule, "so ", row, " is at least ", least, ", and at most ", most))
    return found


def _counts(solver: Solver, event: Event, total: int) -> tuple[Expr, Expr]:
    outcome = solver.judge(Prob(event, TRUE)).outcome
    low, high = (sympy.Mul(end, total) for end in outcome.bounds or (outcome.value, outcome.value))
    return low, high


def _share(hits: Expr, misses: Expr) -> Expr:
    return Ratio(written(hits), Sum(written(hits), written(misses)))


def _cases(counts: tuple[Expr, Expr], event: Event) -> Words:
    low, high = counts
    return f"{low} to {high}" if low != high else str(low), " case has " if high == 1 else " cases have ", event
