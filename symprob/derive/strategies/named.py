"""`by bayes`, `by normalization` and `by enumeration`: a first line as asked, and then the search."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from symprob.derive import openings
from symprob.derive.board import Board
from symprob.derive.context import Context, NotApplicableError
from symprob.derive.rules import probability as rules
from symprob.derive.searcher import Searcher
from symprob.derive.strategies.elimination import enumerated
from symprob.derive.strategies.searching import ensure, obstacle, with_plain_facts
from symprob.terms.derivations import Derivation, Rewrite
from symprob.terms.events import TRUE, Each, as_value, conjuncts
from symprob.terms.expressions import Expr, Prob, probabilities, row_variables, variables_in
from symprob.terms.rows import is_distribution, is_scaled
from symprob.terms.variables import are_finite, worlds

Opening = Callable[[Board, Prob], Iterator[Rewrite]]


def by_bayes(goal: Expr, context: Context) -> Derivation | None:
    is_posterior = not are_finite(variables_in(goal)) and all(prob.given.is_listed for prob in probabilities(goal))
    if context.has_network and is_posterior:
        return None  # A posterior is found by Bayes' rule as it is.
    return _by(openings.bayes, goal, context)


def by_normalization(goal: Expr, context: Context) -> Derivation | None:
    return None if not are_finite(row_variables(goal)) else _by(openings.normalization, goal, context)


def by_enumeration(goal: Expr, context: Context) -> Derivation | None:
    if context.has_arrows and context.has_tables(goal) and context.is_listed(goal) and probabilities(goal):
        return enumerated(goal, context) if isinstance(goal, Prob) else None
    return _by(openings.enumeration, goal, context) if goal is context.question else None


def _by(opening: Opening, goal: Expr, context: Context) -> Derivation:
    if not are_finite(variables_in(goal)):
        raise NotApplicableError("it needs variables whose values can be listed")
    return with_plain_facts(goal, context, partial(_derive, opening), unfolds=False)


def _derive(opening: Opening, term: Expr, searcher: Searcher) -> Derivation:
    if not (everything := probabilities(term)):
        raise NotApplicableError("this question has no probability in it")
    if (
        opening is openings.normalization
        and isinstance(term, Prob)
        and (wholes := _distributions(term, searcher.board))
    ):
        starts = [_start(opening, whole, searcher) for whole in wholes]
        return Derivation(
            term, (), [searcher.trees().of(whole, start) for whole, start in zip(wholes, starts, strict=True)]
        )
    probs = [prob for prob in everything if prob.given is not TRUE or opening is openings.enumeration] or everything
    first = {prob.identity: _start(opening, prob, searcher, alone=prob is term) for prob in probs}
    others = [row for prob in everything if prob.identity not in first for row in searcher.rows(prob)]
    if None in map(searcher.hint, others):
        raise NotApplicableError("the facts do not settle each probability in this question")
    ensure(others, searcher)
    return searcher.trees().of(term, rules.everywhere(term, first))


def _distributions(prob: Prob, board: Board) -> list[Prob]:
    """`P(cavity | e)` and `P(Cavity | E)` are read off whole distributions, each normalised in turn."""
    parts = conjuncts(prob.event)
    each = [Each(v[0]) if (v := as_value(part)) and v[0] in board.names.rowed else part for part in parts]
    if is_distribution(prob) or prob.given is TRUE or not all(part.is_variable for part in each):
        return []
    whole = Prob(board.p(each).event, prob.given)
    return [board.names.instantiate(whole, world) for world in worlds(row_variables(Prob(prob.given)))]


def _start(opening: Opening, prob: Prob, searcher: Searcher, alone: bool = True) -> Rewrite:
    first = None
    for line in opening(searcher.board, prob):
        if alone or not is_scaled(line.expression):
            if (why := obstacle(line, searcher)) is None:
                return line
            first = first or why
    raise NotApplicableError(first or "it does not fit a question of this shape")
