"""`prove`, for claims about derived numbers."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import sympy

from symprob.answers import proofs
from symprob.answers.derived.sheet import Sheet, aside
from symprob.answers.derived.values import steps_to, whole
from symprob.answers.work import Work
from symprob.derive.processes import lines
from symprob.derive.rules import claims, general
from symprob.errors import LimitError
from symprob.model.questions import ProveDerived
from symprob.solve.derived.judges import DecidedError
from symprob.solve.solver import Solver
from symprob.terms.derivations import Step
from symprob.terms.derived import Effect, Information
from symprob.terms.evaluation import NEGATED, evaluate, holds, is_zero
from symprob.terms.expressions import Expr, nodes, quantities
from symprob.terms.facts import Relation
from symprob.terms.nodes import Mechanism
from symprob.terms.outcomes import Outcome, say

start = proofs.start


def finish(question: ProveDerived, work: Work) -> None:
    if _is_decided_by_values(question, work):
        return
    kinds = {type(node) for side in question.sides for node in nodes(side) if work.solver.meanings.is_derived(node)}
    if kinds == {Effect}:
        from symprob.answers.derived.adjustments import prove
    elif kinds == {Information}:
        from symprob.answers.derived.shannon import prove
    else:
        prove = _in_plain_terms
    prove(question, work)


def _is_decided_by_values(question: ProveDerived, work: Work) -> bool:
    """Where the facts give each side a number, or both the same formula."""
    solver, names = work.solver, question.knowledge.names
    rows = ([names.instantiate(side, row) for side in question.sides] for row in question.rows)
    links = [link for sides in rows for link in question.links(sides)]
    if not any(isinstance(fact, Relation | Mechanism) for fact in question.knowledge.facts):
        return False
    broken = None
    for link in links:
        try:
            left, right = (_formula(solver, side) for side in (link.left, link.right))
        except LimitError:
            return False
        if left is None or right is None:
            return False
        if left.is_number and right.is_number:
            broken = broken or (None if holds(left, link.operator, right) else link)
        elif link.operator != "=" or not is_zero(_with_powers_apart(left - right)):
            return False
    work.result.outcome, work.result.is_settled = Outcome("refuted" if broken else "proved"), True
    work.provide([side for link in links for side in (link.left, link.right)])
    work.result.find_steps = work.later(
        partial(_both_sides, question, work, [broken] if broken else links, not broken), list
    )
    return True


def _formula(solver: Solver, side: Expr) -> Expr | None:
    value = solver.value(side)
    return evaluate(side) if value is None and not quantities(side) else value


def _with_powers_apart(value: Expr) -> Expr:
    """r^(n + 1) is r × r^n, and r^n is then like any other letter."""
    powers = {own: own.exp.as_coeff_Add() for own in value.atoms(sympy.Pow) if own.exp.free_symbols}
    letters = {(own.base, n): sympy.Dummy() for own, (_, n) in powers.items()}
    return value.xreplace({own: own.base**k * letters[own.base, n] for own, (k, n) in powers.items()})


def _both_sides(question: ProveDerived, work: Work, links: list[Relation], is_true: bool) -> list[Step]:
    sheet, steps = Sheet(work, question, steps_to), list[Step]()
    for side in dict.fromkeys(side for link in links for side in (link.left, link.right) if quantities(side)):
        if quantities(side) == [side] and work.solver.is_derived(side):
            steps += sheet.cited_or_derived(side)
        else:
            steps += aside(whole(sheet, side) if work.solver.is_derived(side) else sheet.plainly(side))
    said = (link if is_true else replace(link, operator=NEGATED[link.operator]) for link in links)
    return [*steps, *(lines.remark(claims.conclusion, "so ", link, depth=0) for link in said)]


def _in_plain_terms(question: ProveDerived, work: Work) -> None:
    """Such as that one choice is never worse, whatever the chances."""
    if question.rows[1:]:
        raise LimitError("the facts must settle each row; ask about one at a time")
    try:
        meanings = [work.solver.meanings.of(side) for side in question.sides]
    except DecidedError as error:
        raise LimitError(say(error.outcome.why)) from None
    if any(meaning.conditions for meaning in meanings):
        raise LimitError("with letters for the chances, ask for each side by itself")
    proofs.finish(question.between(meaning.term for meaning in meanings), work)
    pairs = zip(question.sides, meanings, strict=True)
    opening = [
        lines.line(side, meaning.term, general.by_definition, "by definition")
        for side, meaning in pairs
        if side != meaning.term
    ]
    rest = work.result.find_steps
    work.result.find_steps = lambda: [*opening, *rest()]
