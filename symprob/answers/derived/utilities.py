"""The working for expected utilities, and the best choice."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy

from symprob.answers.derived.sheet import Method, Sheet, aside
from symprob.answers.outcomes import outcome_of, sum_up
from symprob.answers.work import Work
from symprob.derive.processes import lines
from symprob.derive.rules import general, processes
from symprob.model.questions import EvaluateDerived
from symprob.solve.provisos import worth_saying
from symprob.solve.solver import Solver
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Place, Step
from symprob.terms.derived import Worth
from symprob.terms.evaluation import holds
from symprob.terms.events import Each, all_of
from symprob.terms.expressions import Call, Expr, Number, Prob, Product, Random, Vector, row_variables
from symprob.terms.facts import Relation
from symprob.terms.outcomes import Outcome, Words, joined
from symprob.terms.results import Row
from symprob.terms.variables import worlds
from symprob.terms.writing import written

_MANY_CASES, _FEW_OPTIONS = 3, 6


def steps(sheet: Sheet, part: Expr) -> list[Step]:
    found, rule = sheet.solver.meanings.valuer.expanded(part), processes.utility
    options = _options(sheet, part)
    for option in options:  # A sure amount needs no line of its own.
        if isinstance(sure := sheet.solver.meanings.valuer.expanded(option).term, Number):
            sheet.known.setdefault(identity(option), sure)
    is_new = part is sheet.asked or found.reason != sheet.shown.get("reason")
    opening = [lines.line(part, found.term, rule, found.reason if is_new else "likewise", facts=found.facts, depth=0)]
    if found.named is not None and part is sheet.asked:
        opening = [
            replace(opening[0], expression=found.named, facts=()),
            replace(opening[0], words=("with the utilities",)),
        ]
    cases = _likewise(sheet, found.term)
    own = sheet.expanded(opening, is_brief=part is not sheet.asked and (bool(options) or not found.term.has(Worth)))
    sheet.shown["reason"] = found.reason
    own = [own[0], *cases, *own[1:]] if part is sheet.asked else [*cases, *own]
    if options and (best := _greatest(sheet.solver, options)):
        last = -1 if part is sheet.asked else next(i for i, step in enumerate(own) if step.goal == part)
        own[last] = replace(own[last], words=("so choose ", *joined(((option.event,) for option in best), " or ")))
    if part.word == "VPI" and sheet.solver.value(part) == 0:
        own[-1] = replace(own[-1], words=("nothing that could be seen changes the best choice",))
    return own


def _options(sheet: Sheet, part: Expr) -> tuple[Expr, ...]:
    """Those of which it is the best, if a decision comes next."""
    term = sheet.solver.meanings.valuer.expanded(part).term
    return term.operands if isinstance(term, Call) and term.has(Worth) else ()


def _likewise(sheet: Sheet, term: Expr) -> list[Step]:
    """Of a decision under each of several observations, the first is worked out and the rest go in a table."""
    pairs = [
        own.args
        for own in term.args
        if isinstance(own, Product) and len(own.args) == 2 and isinstance(own.args[1], Worth)
    ]
    options = [_options(sheet, case) for _, case in pairs]
    if len(pairs) < _MANY_CASES or not all(
        own and _greatest(sheet.solver, own) and len(own) <= _FEW_OPTIONS for own in options
    ):
        return []
    if any(sheet.has_all(Vector(*own)) for own in options) or any(
        sheet.solver.value(chance) is None for chance, _ in pairs
    ):
        return []
    first = [
        *([] if sheet.has_all(pairs[0][0]) else aside(sheet.plainly(pairs[0][0]))),
        *sheet.cited_or_derived(pairs[0][1]),
    ]
    cells = []
    for (chance, case), own in zip(pairs, options, strict=True):
        best, row = _greatest(sheet.solver, own), (chance.event,)
        places = [Place(row, ("chance",)), *(Place(row, ("EU(", x.event, ")"), (), (" *",) * (x in best)) for x in own)]
        for goal, place in zip((chance, *own), places, strict=True):
            cells.append(replace(lines.line(goal, sheet.value(goal), processes.utility), place=place))
        sheet.remember([*cells[-len(places) :], lines.line(case, sheet.value(case), processes.utility)])
    return [*first, lines.remark(processes.utility, "and likewise; * marks the best choice:"), *sheet.checked(cells)]


def _greatest(solver: Solver, options: Sequence[Expr]) -> list[Expr]:
    """None unless each has a number."""
    values = [solver.value(option) for option in options]
    if not all(value is not None and value.is_number for value in values):
        return []
    return [
        option for option, own in zip(options, values, strict=True) if all(holds(own, ">=", other) for other in values)
    ]


def choose(question: EvaluateDerived, work: Work, method: Method) -> None:
    """`best(A | e)`. Where something more is known when A is chosen, there is a row for each of its values."""
    names, solver, term = question.knowledge.names, work.solver, question.term
    choices, decisions = solver.meanings.valuer.choices, term.event.variables
    first = min(decisions, key=choices.order.index)
    unseen = map(Each, solver.meanings.valuer.unseen(first, term.given))
    work.result.question = term = term.given_that(all_of((term.given, *unseen), commas=True))
    rows, compared = [], []
    for world in worlds(row_variables(term)):
        row = names.instantiate(term, world)
        if world and solver.value(Prob(row.given)) == 0:
            continue
        acts = [all_of(map(names.literal, own, own.values()), commas=True) for own in worlds(decisions)]
        labels = [Random(act) if decisions[1:] else names.value(decisions[0], i) for i, act in enumerate(acts)]
        compared.append(options := [Worth.of("EU", act, row.given) for act in acts])
        rows.append(Row(world, row, _best(solver, dict(zip(options, labels, strict=True)))))
    sum_up(work, rows or [Row({}, term, Outcome("undefined", why=("the condition cannot happen",)))])
    if work.result.outcome.choices and not rows[1:]:
        values = {option: solver.value(option) for option in compared[0]}
        if any(value is not None for value in values.values()):
            said = joined(
                (own if value is None else Relation(own, "=", written(value)),) for own, value in values.items()
            )
            work.result.notes = (("it is the greatest of these: ", *said), *_regions(solver, compared[0]))

    def derive() -> list[Step]:
        steps = _working(Sheet(work, question, method), rows, compared)
        if work.earlier:
            work.earlier.enter(question, steps)
        return steps

    if work.result.status == "exact":
        work.provide([option for options in compared for option in options])
        work.result.find_steps = work.later(derive, list)


def _regions(solver: Solver, options: Sequence[Expr]) -> Iterator[Words]:
    """Where each is a formula in the parameters, for which of their values it is the best."""
    values = [solver.value(option) for option in options]
    for option, own in zip(options, values, strict=True) if None not in values else ():
        needs = [_at_least(own, other) for other in values if other != own]
        if solver.allows(*needs):
            said = joined(((need,) for need in worth_saying(solver, needs)), " and ")
            yield option.event, *((" is best if ", *said) if said else (" is never worse than another",))


def _at_least(own: Expr, other: Expr) -> Relation:
    """Solved for the parameter, if it is linear in just one."""
    constant, rest = sympy.expand(own - other).as_coeff_Add()
    slope, letter = rest.as_coeff_Mul()
    if not letter.is_Symbol:
        return Relation(written(own), ">=", written(other))
    return Relation(letter, ">=" if slope > 0 else "<=", written(-constant / slope))


def _best(solver: Solver, options: dict[Expr, Expr]) -> Outcome:
    outcomes = [outcome_of(solver, option) for option in options]
    if failed := next((own for own in outcomes if own.status in ("undefined", "unknown") or own.why), None):
        return failed._replace(bounds=None, attained=None)
    if best := _greatest(solver, list(options)):
        return Outcome("exact", Call.of("set", *map(options.get, best)) if best[1:] else options[best[0]])
    plain = [solver.meanings.of(option).term for option in options]
    possible = [
        label
        for label, own in zip(options.values(), plain, strict=True)
        if solver.allows(*(Relation(own, ">=", other) for other in plain if other is not own))
    ]
    return Outcome("undetermined", choices=tuple(possible)) if possible[1:] else Outcome("exact", possible[0])


def _working(sheet: Sheet, rows: Sequence[Row], compared: Sequence[Sequence[Expr]]) -> list[Step]:
    found: list[Step] = []
    for row, options in zip(rows, compared, strict=True):
        if None in map(sheet.solver.value, options):
            words: Words = ("no distribution that fits the facts makes another better; an exact solver decided it",)
            found.append(lines.line(row.term, row.outcome.value, general.solver, *words, depth=0))
            continue
        found += (step for option in options for step in sheet.cited_or_derived(option))
        is_tie = isinstance(row.outcome.value, Call)
        words = ("a tie for" if is_tie else "it has", " the greatest expected utility")
        found.append(lines.line(row.term, written(row.outcome.value), processes.utility, *words, depth=0))
    return sorted(found, key=lambda step: not step.depth)  # The policy stands together at the end.
