"""Proving from the axioms: take both sides down to the same few probabilities, and let algebra finish."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from flint import fmpq

from symprob.derive.board import Board
from symprob.derive.equations import by_definition
from symprob.derive.layout import joined
from symprob.derive.symbolic import ADDITIVITY, are_equal
from symprob.derive.unknowns import Basis, Cells, Combination, Conjunctions
from symprob.terms.evaluation import number
from symprob.terms.events import TRUE, And, Not, any_of, conjuncts
from symprob.terms.expressions import (
    ONE,
    ZERO,
    Expr,
    Negative,
    Prob,
    add,
    multiply,
    probabilities,
    replace_probabilities,
    rewrite,
    subtract,
)
from symprob.terms.facts import Fact
from symprob.terms.printer import CODE
from symprob.terms.results import Step, Words

_MAX_ATOMS = 256


class Descent:
    """The steps from one side of a claim down toward atomic events."""

    def __init__(self, board: Board, term: Expr) -> None:
        self._board = board
        self.start = self.term = term
        self.steps: list[Step] = []

    def go(self, term: Expr, rule: str, words: Words, facts: Sequence[Fact] = ()) -> None:
        if CODE(term) != CODE(self.term):
            self.steps.append(Step(self.start, term, rule, words, tuple(facts)))
        self.term = term

    def define(self) -> None:
        self.go(by_definition(self._board, self.term), "definition", ("definition of conditional probability",))

    def express(self, basis: Basis, kept: Collection[Prob] = ()) -> None:
        combinations = {prob.event: basis.express(prob.event) for prob in probabilities(self.term) if prob not in kept}
        sums = []
        for event, combination in combinations.items():
            weights = {TRUE if key is None else key.event: -weight for key, weight in combination.items()}
            sums.append(weights | {event: weights.get(event, 0) + 1})
        term = replace_probabilities(self.term, lambda p: None if p in kept else _as_term(combinations[p.event], p))
        plain = all(weight == 1 and key is not None for item in combinations.values() for key, weight in item.items())
        names = [_rule_of(item) for item in combinations.values() if len(item) > 1]
        rule, words = ("axiom", (ADDITIVITY,)) if plain or not names else (names[0][0], joined((w,) for _, w in names))
        self.go(term, rule, words, self._board.logic.why_zero(sums))

    def split_one(self, cells: Cells) -> None:
        """1 is the probability of the certain event, which is the union of all the cells."""
        union = Prob(any_of(prob.event for prob in cells.regions))
        cited = self._board.logic.why_zero([{union.event: 1, TRUE: -1}])
        self.go(
            rewrite(self.term, lambda node: union if node == ONE else None),
            "axiom",
            ("a certain event has probability 1",),
            cited,
        )
        self.express(cells)

    def drop_cell(self, cells: Cells) -> None:
        *others, last = cells.regions
        cited = self._board.logic.why_zero([{prob.event: 1 for prob in cells.regions} | {TRUE: -1}])
        term = replace_probabilities(
            self.term, lambda prob: subtract(ONE, *others) if prob.identity == last.identity else None
        )
        self.go(term, "axiom", ("the probabilities of all the cases sum to 1",), cited)

    def drop_certain(self) -> None:
        """P(a ∧ b) becomes P(a) where the facts give a ∧ ¬b probability 0, and so with 0 and 1 themselves."""
        board, rewrites = self._board, {}
        for prob in probabilities(self.term):
            parts = [(Prob(part), And((part, Not(prob.event)))) for part in conjuncts(prob.event)]
            for plainer, difference in ((ZERO, prob.event), (ONE, Not(prob.event)), *parts):
                if prob not in rewrites and (nulls := board.ruled_out(difference)):
                    rewrites[prob] = board.rules.almost_surely(plainer, difference, nulls)
        term = replace_probabilities(self.term, lambda prob: rewrites[prob].expression if prob in rewrites else None)
        cited = board.logic.why_impossible(event for item in rewrites.values() for event in item.impossible)
        facts = [*(fact for item in rewrites.values() for fact in item.facts), *cited]
        self.go(term, "axiom", joined(item.words for item in rewrites.values()), facts)

    def factorize(self) -> None:
        """P(a ∧ b) becomes P(a) P(b) where they are independent."""
        found = {}
        for prob in probabilities(self.term):
            if len(parts := conjuncts(prob.event)) > 1 and (
                separation := next(self._board.separations.split(parts, ()), None)
            ):
                found[prob.identity] = separation
        rules = self._board.rules
        term = replace_probabilities(
            self.term, lambda p: multiply(map(rules.p, found[p.identity].blocks)) if p.identity in found else None
        )
        self.go(
            term,
            "independence",
            joined(s.why for s in found.values()),
            [fact for s in found.values() for fact in s.facts],
        )

    def reversed(self, goal: Expr) -> Iterator[Step]:
        """The same steps read upward."""
        terms = [self.start, *(step.expression for step in self.steps)]
        for step, term in reversed(list(zip(self.steps, terms, strict=False))):
            yield replace(step, goal=goal, expression=term)


def _rule_of(combination: Combination) -> tuple[str, str]:
    """What a teacher calls writing an event's probability as this combination."""
    signs = sorted(combination.values())
    if signs[0] > 0:
        return "addition", "addition of exclusive events"
    if None in combination:
        return "complement", "complement" if signs[-2] < 0 else "complement, and the addition rule"
    if signs[-2] < 0:
        return "total", "total probability, rearranged"
    return "addition", "addition rule" if signs == [-1, 1, 1] else "inclusion–exclusion"


def _as_term(combination: Combination, prob: Prob) -> Expr:
    if [key and key.identity for key in combination] == [prob.identity] and 1 in combination.values():
        return prob

    def part(key: Prob | None, weight: int) -> Expr:
        factors = [*([number(fmpq(abs(weight)))] if abs(weight) != 1 else []), *([] if key is None else [key])]
        return multiply(factors) if weight > 0 else Negative(multiply(factors))

    return add(part(key, weight) for key, weight in combination.items())


def from_axioms(board: Board, left: Expr, right: Expr) -> list[Step] | None:
    """Steps from `left` to `right` by the definition of conditional probability, the axioms and independence."""
    return next(filter(None, (_meeting(board, *sides) for sides in _attempts(board, left, right))), None)


def from_certainty(board: Board, left: Expr, right: Expr) -> list[Step] | None:
    """Steps from `left` to `right` by what the facts give probability 0 or 1."""
    sides = Descent(board, left), Descent(board, right)
    for side in sides if board.null_events else ():
        side.define()
        side.drop_certain()
    return _meeting(board, *sides)


def _meeting(board: Board, first: Descent, second: Descent) -> list[Step] | None:
    """Down one side and up the other, if they have come to the same."""
    if not are_equal(board, first.term, second.term):
        return None
    middle = [Step(first.start, second.term, "algebra", ("algebra",))] * (CODE(first.term) != CODE(second.term))
    return [*first.steps, *middle, *second.reversed(first.start)]


def _attempts(board: Board, left: Expr, right: Expr) -> Iterator[tuple[Descent, Descent]]:
    def fresh() -> tuple[Descent, Descent]:
        sides = Descent(board, left), Descent(board, right)
        for side in sides:
            side.define()
        return sides

    yield Descent(board, left), Descent(board, right)
    yield (sides := fresh())
    events = list(dict.fromkeys(prob.event for side in sides for prob in probabilities(side.term)))
    if (space := board.space_in_order(events, _MAX_ATOMS)) is None:
        return
    cells = Cells(board, space, events)
    if conditions := {Prob(prob.given) for prob in probabilities(left, right) if prob.given is not TRUE}:
        for side in (sides := fresh()):  # A divisor that the sides share can stay whole.
            side.express(cells, conditions)
        yield sides
    for finish in (None, Descent.split_one, Descent.drop_cell):
        for side in (sides := fresh()):
            side.express(cells)
            if finish:
                finish(side, cells)
        yield sides
    for side in (sides := fresh()) if board.network.has_independence else ():
        side.express(Conjunctions(board, space, []))
        side.factorize()
    yield sides
