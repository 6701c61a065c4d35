"""`rewrite`: rules applied on request."""

from __future__ import annotations

from collections.abc import Iterator

from symprob.derive.board import Board
from symprob.derive.layout import joined, lift, shape_of
from symprob.derive.methods import NotApplicableError, normalization
from symprob.derive.moves import Moves
from symprob.derive.rules import Rewrite
from symprob.terms.events import TRUE, conjuncts, worlds
from symprob.terms.expressions import (
    ALPHA,
    Expr,
    Prob,
    Ratio,
    nodes,
    probabilities,
    replace_probabilities,
    row_variables,
)
from symprob.terms.results import Step

_MOST_OF_A_RULE = 2


def _of_event(board: Board, prob: Prob) -> Iterator[Rewrite]:
    moves, parts = Moves(board), conjuncts(prob.event)
    if len(parts) > 1:  # In the order written, before any other.
        yield board.rules.product(prob, parts[:1], parts[1:])
        yield from [board.rules.chain(prob, parts)] if len(parts) > 2 else []
    yield from (*moves.every(prob), *moves.natural(prob))
    yield board.rules.complement(prob, [board.names.opposite(prob.event)])


def _of_probability(board: Board, prob: Prob) -> list[Rewrite]:
    """For a distribution, the rewrites that serve every row."""
    rows: list[dict[object, Rewrite]] = []
    for world in worlds(row_variables(prob)):
        rows.append({})
        for rewrite in _of_event(board, board.names.instantiate(prob, world)):
            lifted = rewrite._replace(expression=lift(rewrite.expression, world))
            rows[-1].setdefault((rewrite.rule, shape_of(lifted.expression)), lifted)
    common = [[row[key] for row in rows] for key in rows[0] if all(key in row for row in rows)]
    found = [
        same[0]._replace(
            words=joined(item.words for item in same),
            facts=(
                *(f for item in same for f in item.facts),
                *board.logic.why_impossible(e for item in same for e in item.impossible),
            ),
        )
        for same in common
    ]
    scaled = normalization(board, prob) if prob.given is not TRUE else ()
    found += [item._replace(rule="normalization", words=("normalisation",)) for item in scaled][:1]
    return sorted(found, key=lambda rewrite: "rearranged" in str(rewrite.words[0]))


def _options(board: Board, goal: Expr, term: Expr, *, evidence_first: bool = False) -> Iterator[Step]:
    divisors = [prob for node in nodes(term) if isinstance(node, Ratio) for prob in probabilities(node.args[1])]
    for prob in dict.fromkeys((*(divisors if evidence_first else ()), *probabilities(term))):
        for rewrite in _of_probability(board, prob):
            if prob is term or not rewrite.expression.has(ALPHA):
                changed = replace_probabilities(term, {prob: rewrite.expression}.get)
                yield Step(goal, changed, rewrite.rule, rewrite.words, rewrite.facts)


def each_rule(board: Board, term: Expr) -> list[Step]:
    by_rule: dict[str, list[Step]] = {}
    for step in _options(board, term, term):
        by_rule.setdefault(step.rule, []).append(step)
    return [step for steps in by_rule.values() for step in steps[:_MOST_OF_A_RULE]]


def apply_rule(board: Board, goal: Expr, term: Expr, rule: str) -> Step:
    """The rule, on the first probability in the term that it applies to."""
    wanted = {"chain": ("chain", "product")}.get(rule, (rule,))
    options = [step for step in _options(board, goal, term, evidence_first=rule == "total") if step.rule in wanted]
    if not options:
        advice = {
            "total": "; it needs another variable, from a fact or a declaration",
            "independence": "; none is stated for it",
        }
        raise NotApplicableError(f"`{rule}` does not apply to {term}{advice.get(rule, '')}")
    return min(options, key=lambda step: (step.rule != rule, "rearranged" in str(step.words[0])))
