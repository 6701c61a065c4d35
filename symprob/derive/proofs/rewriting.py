"""`rewrite`: rules applied on request."""

from __future__ import annotations

from collections.abc import Iterator

from symprob.derive.board import Board
from symprob.derive.context import NotApplicableError
from symprob.derive.moves import Moves
from symprob.derive.openings import normalization
from symprob.derive.rules import probability as rules
from symprob.derive.trees import for_all_rows, shape_of
from symprob.terms.derivations import Rewrite
from symprob.terms.events import TRUE, conjuncts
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
from symprob.terms.rows import lift
from symprob.terms.variables import worlds

_MOST_OF_A_RULE = 2


def _of_event(board: Board, prob: Prob) -> Iterator[Rewrite]:
    moves, parts = Moves(board), conjuncts(prob.event)
    if len(parts) > 1:  # In the order written, before any other.
        yield rules.product_rule(board.p, prob, parts[:1], parts[1:])
        yield from [rules.chain(board.p, prob, parts)] if len(parts) > 2 else []
    yield from (*moves.every(prob), *moves.natural(prob))
    yield rules.complement(prob, [board.names.opposite(prob.event)])


def _of_probability(board: Board, prob: Prob) -> list[Rewrite]:
    """For a distribution, the rewrites that serve every row."""
    rows: list[dict[object, Rewrite]] = []
    for world in (choices := list(worlds(row_variables(prob)))):
        rows.append({})
        for line in _of_event(board, board.names.instantiate(prob, world)):
            rows[-1].setdefault((line.rule.name, shape_of(lift(line.expression, world))), line)
    common = (
        for_all_rows([row[key] for row in rows], choices[0]) for key in rows[0] if all(key in row for row in rows)
    )
    found = [line._replace(facts=(*line.facts, *board.logic.why_impossible(line.impossible))) for line in common]
    scaled = normalization(board, prob) if prob.given is not TRUE else ()
    found += [rules.share.to(line.expression, facts=line.facts) for line in scaled][:1]
    return sorted(found, key=lambda line: line.rule in rules.REARRANGED)


def _options(board: Board, term: Expr, *, evidence_first: bool = False) -> Iterator[Rewrite]:
    divisors = [prob for node in nodes(term) if isinstance(node, Ratio) for prob in probabilities(node.args[1])]
    for prob in dict.fromkeys((*(divisors if evidence_first else ()), *probabilities(term))):
        for rewrite in _of_probability(board, prob):
            if prob is term or not rewrite.expression.has(ALPHA):
                changed = replace_probabilities(term, {prob: rewrite.expression}.get)
                yield rewrite._replace(expression=changed, parts=())


def each_rule(board: Board, term: Expr) -> list[Rewrite]:
    by_rule: dict[str, list[Rewrite]] = {}
    for line in _options(board, term):
        by_rule.setdefault(line.rule.name, []).append(line)
    return [line for lines in by_rule.values() for line in lines[:_MOST_OF_A_RULE]]


def apply_rule(board: Board, term: Expr, rule: str) -> Rewrite:
    """The rule, on the first probability in the term that it applies to."""
    wanted = {"chain": ("chain", "product")}.get(rule, (rule,))
    options = [line for line in _options(board, term, evidence_first=rule == "total") if line.rule.name in wanted]
    if not options:
        advice = {
            "total": "; it needs another variable, from a fact or a declaration",
            "independence": "; none is stated for it",
        }
        raise NotApplicableError(f"`{rule}` does not apply to {term}{advice.get(rule, '')}")
    return min(options, key=lambda line: (line.rule.name != rule, line.rule in rules.REARRANGED))
