"""Derivations with no numbers: one term rewritten until only chosen probabilities are left in it."""

from __future__ import annotations

import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import sympy
from flint import fmpq

from symprob.derive.board import Board
from symprob.derive.layout import Layout, joined, lift, shape_of
from symprob.derive.methods import is_distribution, normalization
from symprob.derive.moves import Moves
from symprob.derive.rules import Rewrite
from symprob.derive.search import Search
from symprob.terms.evaluation import evaluate, is_zero, written
from symprob.terms.events import Variable, row_number, worlds
from symprob.terms.expressions import ALPHA, Expr, Prob, Ratio, add, multiply, probabilities, row_variables
from symprob.terms.functions import UndefinedError
from symprob.terms.results import Step

_MAX_LINE = 24
ADDITIVITY = "additivity: exclusive cases add up"


def expand(
    board: Board, term: Expr, leaves: Sequence[Prob], banned: Collection[str] = (), *, collect: bool = False
) -> list[Step] | None:
    """Steps from the term to a formula in the leaves. `board` must have no facts with numbers, and is used up."""
    chance = random.Random(0)
    for leaf in leaves:
        board.mention(leaf)
    search = Search(Moves(board), lambda _: fmpq(chance.randrange(1, 10**6), 10**6 + 3))
    search.taken_as_known = {search.goal(leaf): fmpq(chance.randrange(1, 10**6), 10**7 + 19) for leaf in leaves}
    search.banned = lambda rewrite: rewrite.rule in banned and not is_additivity(rewrite)
    if not search.prove(probabilities(term)):
        return None
    layout = Layout(board, search, search.proofs, {}, {})
    steps: list[Step] = []
    while len(probs := probabilities(line := steps[-1].expression if steps else term)) <= _MAX_LINE:
        plans = {prob.identity: plan for prob in probs if (plan := layout.plan(prob))}
        if not plans:
            return [*steps, *_collected(term, line)] if collect else steps
        rule = next(iter(plans.values())).rule
        step = layout.line(term, line, {key: plan for key, plan in plans.items() if plan.rule == rule}, 0)
        axiom = rule in banned  # Only additivity gets past a ban.
        steps.append(replace(step, rule="axiom", words=(ADDITIVITY,)) if axiom else replace(step, parts=()))
    return None


def _collected(goal: Expr, term: Expr) -> list[Step]:
    """A last line, if terms cancel or can be collected."""
    same = {prob.identity: prob for prob in reversed(probabilities(term))}
    shorter = written(evaluate(term, lambda node: same[node.identity] if isinstance(node, Prob) else None).expand())
    return (
        [Step(goal, shorter, "algebra", ("collecting terms",))]
        if len(probabilities(shorter)) < len(probabilities(term))
        else []
    )


def express(new_board: Callable[[], Board], term: Expr, leaves: Sequence[Prob]) -> tuple[list[Step], list[Expr]] | None:
    """Steps to a formula in the leaves, and that formula for each row. A distribution gets α where it can."""
    board, variables = new_board(), row_variables(term)

    def steps_for(start: Expr) -> list[list[Step]] | None:
        rows = [board.names.instantiate(start, world) for world in worlds(variables)]
        found = [expand(new_board(), row, leaves, collect=True) for row in rows]
        return None if None in found else [steps or [] for steps in found]

    if (plain := steps_for(term)) is None:
        return None
    rows = [board.names.instantiate(term, world) for world in worlds(variables)]
    if isinstance(term, Prob) and is_distribution(term) and max(map(len, plain)) > 1:
        for first in normalization(board, term):
            weight = multiply(first.expression.args[1:])
            if (rest := steps_for(weight)) is not None and (lines := _whole(board, variables, rest)) is not None:
                weights = [
                    steps[-1].expression if steps else board.names.instantiate(weight, w)
                    for steps, w in zip(rest, worlds(variables), strict=True)
                ]
                scaled = [replace(step, goal=term, expression=multiply((ALPHA, step.expression))) for step in lines]
                return [Step(term, first.expression, first.rule, first.words), *scaled], [
                    Ratio(w, add(weights)) for w in weights
                ]
    steps = for_every_row(board, variables, lambda row: plain[row_number(row)])
    formulas = [found[-1].expression if found else row for found, row in zip(plain, rows, strict=True)]
    return steps or [Step(term, term, "given", ("it is one of those terms",))], formulas


def _whole(board: Board, variables: Sequence[Variable], rows: list[list[Step]]) -> list[Step] | None:
    steps = for_every_row(board, variables, lambda row: rows[row_number(row)])
    return steps if all(row_variables(step.goal) for step in steps) else None


def is_additivity(rewrite: Rewrite) -> bool:
    """Adding exclusive events is an axiom, though it goes by the names of addition and total probability."""
    return rewrite.rule in ("addition", "total") and all(isinstance(term, Prob) for term in rewrite.expression.args)


def are_equal(board: Board, left: Expr, right: Expr) -> bool:
    """Whether algebra alone makes the terms equal, with any one probability spelt in any way."""
    symbols: dict[object, Expr] = {}

    def symbol(node: Expr) -> Expr | None:
        return (
            symbols.setdefault(node.identity, sympy.Dummy())
            if isinstance(node, Prob)
            else board.definitions.value(node)
        )

    try:
        return is_zero(evaluate(left, symbol) - evaluate(right, symbol))
    except UndefinedError:
        return False


def for_every_row(
    board: Board, variables: Sequence[Variable], derive: Callable[[dict[Variable, int]], list[Step]]
) -> list[Step]:
    """One derivation for the whole distribution if every row goes the same way; otherwise each row's in turn."""
    rows = list(worlds(variables))
    derivations = [derive(row) for row in rows]
    lifted = [
        [replace(step, goal=lift(step.goal, row), expression=lift(step.expression, row)) for step in steps]
        for row, steps in zip(rows, derivations, strict=True)
    ]
    shapes = {tuple((step.rule, shape_of(step.goal), shape_of(step.expression)) for step in steps) for steps in lifted}
    if len(shapes) > 1 or not variables:
        return [step for steps in derivations for step in steps]
    return [
        replace(same[0], words=joined(step.words for step in same), facts=tuple(f for step in same for f in step.facts))
        for same in zip(*lifted, strict=True)
    ]
