"""The working for the effect of an intervention."""

from __future__ import annotations

from symprob.answers.derived.sheet import Sheet, aside
from symprob.derive.causes import identified
from symprob.derive.processes import lines
from symprob.derive.rules import general
from symprob.model.causes import Intervention, in_effects
from symprob.solve.solver import Solver
from symprob.terms.derivations import Step
from symprob.terms.expressions import Expr, row_variables
from symprob.terms.facts import Relation
from symprob.terms.outcomes import FOUND_ABOVE, Words
from symprob.terms.variables import worlds


def steps(sheet: Sheet, part: Expr) -> list[Step]:
    solver, names = sheet.solver, sheet.names
    if part.word == "E":
        return sheet.expanded(
            [lines.line(part, in_effects(part, names), general.by_definition, "the mean of its values", depth=0)]
        )
    formula = solver.meanings.effects.formula(part)
    opening = identified(part, Intervention(part, solver.facts(part.as_seen()), names), formula)
    if any(solver.value(row) is None for row in names.rows(formula.term)):
        words = "from the tables, in which a row stands even if its condition is never seen"
        return [*opening, *sheet.gathered(part, list(map(sheet.value, names.rows(part))), general.solver, words)]
    said = sheet.shown.setdefault("paths", set())
    opening = sheet.checked(step for step in opening if not step.is_remark or step.words not in said)
    said.update(step.words for step in opening)
    if not row_variables(part):
        return [*opening, *_valued(sheet, part, formula.term)]
    rows = [(names.instantiate(part, row), names.instantiate(formula.term, row)) for row in worlds(row_variables(part))]
    sides = [step for row, term in rows for step in aside(_valued(sheet, row, term))]
    return [
        *opening,
        *sides,
        *sheet.gathered(part, [sheet.value(row) for row, _ in rows], general.found, FOUND_ABOVE),
    ]


def notes(solver: Solver, part: Expr) -> tuple[Words, ...]:
    """Where numbers are missing, the plainest formula in what can be seen."""
    if part.word == "E":
        return ()
    formula = next(Intervention(part, solver.facts(part.as_seen()), solver.knowledge.names).formulas())
    return (("by the arrows, ", Relation(part, "=", formula.term)),)


def _valued(sheet: Sheet, goal: Expr, term: Expr) -> list[Step]:
    plain = sheet.without_sums(term)
    written = sheet.checked(
        [lines.line(goal, plain, general.written_sum, "writing out the sum", depth=0)] * (plain != term)
    )
    return [*written, *sheet.finished(goal, plain, None)]
