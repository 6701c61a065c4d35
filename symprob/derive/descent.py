"""Taking a whole term down, a line at a time, toward the few probabilities or means that everything is made of."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from symprob.derive.board import Board
from symprob.derive.linear import conditions_defined
from symprob.derive.rules import moments
from symprob.derive.rules import probability as rules
from symprob.derive.unknowns import Basis, Cells, in_basis
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Derivation, Rewrite
from symprob.terms.events import TRUE, And, Not, any_of, conjuncts
from symprob.terms.expressions import (
    ONE,
    ZERO,
    Expect,
    Expr,
    Prob,
    Product,
    probabilities,
    quantities,
    rewrite,
    subtract,
)
from symprob.terms.outcomes import joined
from symprob.terms.printer import CODE


class Descent:
    def __init__(self, board: Board, term: Expr) -> None:
        self._board = board
        self.start = self.term = term
        self.lines: list[Rewrite] = []

    @property
    def derivation(self) -> Derivation:
        return Derivation(self.start, self.lines)

    def go(self, *lines: Rewrite) -> None:
        for line in lines:
            if CODE(line.expression) != CODE(self.term):
                cited = self._board.logic.why_impossible(line.impossible)
                self.lines.append(line._replace(facts=(*line.facts, *cited), impossible=()))
            self.term = line.expression

    def _everywhere(self, find: Callable[[Expr], Rewrite | None], kind: type = Prob) -> Rewrite | None:
        found = {
            identity(part): line for part in quantities(self.term) if isinstance(part, kind) and (line := find(part))
        }
        return rules.everywhere(self.term, found) if found else None

    def _apply(self, find: Callable[[Expr], Rewrite | None], kind: type = Prob) -> bool:
        line = self._everywhere(find, kind)
        self.go(*[line] if line else [])
        return line is not None

    def define(self) -> None:
        self.go(*conditions_defined(self._board, self.term))

    def express(self, basis: Basis, kept: Collection[Prob] = ()) -> None:
        lines = [line for p in probabilities(self.term) if p not in kept and (line := in_basis(self._board, basis, p))]
        if line := self._everywhere(lambda prob: None if prob in kept else in_basis(self._board, basis, prob)):
            named = [
                own
                for own in lines
                if own.rule not in (rules.exclusive_sum, rules.same_event, rules.impossible, rules.certain)
            ]
            words = joined(own.words for own in lines if len(own.expression.args) > 1)
            self.go(
                line._replace(rule=named[0].rule, words=words)
                if named
                else rules.additivity(line.expression, facts=line.facts)
            )

    def split_one(self, cells: Cells) -> None:
        """1 is the probability of the certain event, which is the union of all the cells."""
        union = Prob(any_of(prob.event for prob in cells.regions))
        cited = self._board.logic.why_zero([{union.event: 1, TRUE: -1}])
        term = rewrite(self.term, lambda node: union if node == ONE else None)
        self.go(rules.certain.to(term, words=("a certain event has probability 1",), facts=cited))
        self.express(cells)

    def drop_cell(self, cells: Cells) -> None:
        *others, last = cells.regions
        cited = self._board.logic.why_zero([{prob.event: 1 for prob in cells.regions} | {TRUE: -1}])
        self._apply(
            lambda p: rules.all_cases(subtract(ONE, *others), facts=cited) if p.identity == last.identity else None
        )

    def drop_certain(self) -> None:
        """P(a ∧ b) becomes P(a) where the facts give a ∧ ¬b probability 0, and so with 0 and 1 themselves."""

        def plainer(prob: Prob) -> Rewrite | None:
            parts = [(Prob(part), And((part, Not(prob.event)))) for part in conjuncts(prob.event)]
            for term, difference in ((ZERO, prob.event), (ONE, Not(prob.event)), *parts):
                if nulls := self._board.ruled_out(difference):
                    return rules.almost_surely(term, difference, nulls)
            return None

        self._apply(plainer)

    def factorize(self) -> None:
        """P(a ∧ b) becomes P(a) P(b) where they are independent."""

        def apart(prob: Prob) -> Rewrite | None:
            found = (
                next(self._board.separations.split(parts, ()), None) if (parts := conjuncts(prob.event))[1:] else None
            )
            return found and rules.factorize(self._board.p, prob, found.blocks, **found.reason)

        self._apply(apart)

    def in_powers(self) -> None:
        """Each moment in the means of products of powers, and those taken apart where the variables are independent."""
        while self._apply(lambda moment: moments.of_means(moment) if moment.word != "E" else None, Expect):
            pass
        while self._apply(
            lambda m: line if identity((line := moments.multiplied_out(m)).expression) != identity(m) else None, Expect
        ):
            while self._apply(lambda moment: moments.of_means(moment) if moment.word != "E" else None, Expect):
                pass

        def apart(moment: Expect) -> Rewrite | None:
            factors = moment.operands[0].args if isinstance(moment.operands[0], Product) else ()
            found = self._board.separations.of_terms(factors, moment.given)
            return found and moments.product_of_means(moment, factors, **found.reason)

        self._apply(apart, Expect)

    def reversed(self) -> list[Rewrite]:
        """The same lines read upward."""
        return upward(self.start, self.lines)


def upward(start: Expr, lines: Sequence[Rewrite]) -> list[Rewrite]:
    terms = [start, *(line.expression for line in lines)]
    return [line._replace(expression=term) for line, term in zip(lines, terms, strict=False)][::-1]
