"""A quantity that a larger question needs, worked out and checked as if it had been asked for."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain, count

import sympy

from symprob.answers.outcomes import rows_of
from symprob.answers.steps import derivation
from symprob.answers.work import Work
from symprob.derive.rules import general
from symprob.model.names import Names
from symprob.model.questions import Evaluate, Question
from symprob.solve.solver import Solver
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Step
from symprob.terms.expressions import Choice, Expr, quantities, row_variables
from symprob.terms.outcomes import FOUND_EARLIER
from symprob.terms.variables import worlds


def worked_aside(work: Work, question: Question, term: Expr) -> list[Step]:
    """No lines if the solver gives the term no one value."""
    known = work.earlier.results(question) if work.earlier else {}
    if (value := known.get(identity(term))) is not None:
        return [Step(term, value, general.found.name, (FOUND_EARLIER,), stands_alone=True)]
    asked = Evaluate(
        knowledge=question.knowledge,
        span=question.span,
        label=None,
        assumptions=(),
        term=term,
        rows=list(worlds(row_variables(term))),
    )
    rows = rows_of(work.solver, term, asked.rows)
    if all(row.outcome.value is None for row in rows):
        return []
    steps = derivation(work, asked, rows)()
    if work.earlier and work.result.status != "exact" and rows[0].outcome.status == "exact":
        work.earlier.enter(asked, [step for step in steps if not step.expression.has(Choice)])
    return [replace(step, citation=()) for step in steps]


def new_letter(names: Names, like: str) -> Expr:
    """A parameter that nothing has used, for a value of the variable of that name."""
    stem = "".join(c for c in like if c.isalnum()).lower()
    options = chain(
        [stem] * (len(stem.rstrip("0123456789")) == 1 and stem != "e"), "xyztuvw", (f"x{i}" for i in count())
    )
    name = next(name for name in options if name not in names.parameters and not names.is_known(name))
    return names.parameters.setdefault(name, sympy.Symbol(name))


def by_formula(work: Work, question: Question, term: Expr) -> list[Step]:
    """The way from a term to its formula, unless it is one."""
    if not quantities(term):
        return []
    if work.solver.value(term) is None:  # The other engines may not reach a formula in every letter.
        work = replace(work, solver=ByCalculus(work.solver.knowledge))
    return worked_aside(work, question, term)


class ByCalculus(Solver):
    """For where a formula in a value is wanted, even if the values could be listed."""

    def needs_calculus(self, term: Expr) -> bool:
        return True
