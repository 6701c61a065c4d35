"""Choosing unknowns for linear equations: as few as will do, in terms that a person would pick."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import starmap
from typing import Protocol

from flint import fmpq

from symprob.derive.board import Board
from symprob.derive.rules import probability as rules
from symprob.terms.derivations import Rewrite, Rule
from symprob.terms.events import TRUE, Event, as_value
from symprob.terms.expressions import Expr, Negative, Prob, add, multiply
from symprob.terms.space import Space, bits
from symprob.terms.writing import number

# A whole-number combination of unknown probabilities. None stands for the number 1.
Combination = dict[Prob | None, int]


class Basis(Protocol):
    def express(self, event: Event) -> Combination: ...


class Cells:
    """The unknowns are the regions of the events' Venn diagram. Unlike any other choice, all that limits them
    is that they are not negative and sum to 1."""

    def __init__(self, board: Board, space: Space, events: Sequence[Event]) -> None:
        self._space = space
        regions: list[tuple[int, list[Event]]] = [(space.everything, [])]
        for event in events:
            mask, opposite = space.mask(event), board.names.opposite(event)
            regions = [
                (part, path if part == region else [*path, side])
                for region, path in regions
                for part, side in ((region & mask, event), (region & ~mask, opposite))
                if part
            ]
        known = {space.mask(event): event for event in reversed(events)}
        self.regions = {Prob(known.get(mask) or self._name(board, mask, path)): mask for mask, path in regions}

    def _name(self, board: Board, mask: int, path: list[Event]) -> Event:
        """A conjunction of values if the region is one, and else the events that it lies inside and outside."""
        if values := board.as_values(self._space, mask):
            return board.p(values).event
        return board.simplified(board.p(path or [TRUE])).event

    def express(self, event: Event) -> Combination:
        mask = self._space.mask(event)
        return {prob: 1 for prob, region in self.regions.items() if region & mask}


class Conjunctions:
    """The unknowns are P(a), P(b), P(a ∧ b) and so on, as in inclusion–exclusion."""

    def __init__(self, board: Board, space: Space, events: Sequence[Event]) -> None:
        self._board = board
        self._space = space
        mentions = Counter(value for event in events for value in _values_in(event))
        # One state of each axis is left out, since the others give it: the one that is mentioned least.
        self._omitted = [
            min(reversed(range(len(axis.states))), key=lambda i: sum(mentions[item] for item in axis.states[i].items()))
            for axis in space.axes
        ]

    def express(self, event: Event) -> Combination:
        weights = [0] * self._space.size
        for atom in bits(self._space.mask(event)):
            weights[atom] = 1
        stride = 1
        strides: list[int] = []
        for axis, omitted in zip(reversed(self._space.axes), reversed(self._omitted), strict=True):
            for atom in range(self._space.size):
                if (state := atom // stride % len(axis.states)) != omitted:
                    weights[atom] -= weights[atom + (omitted - state) * stride]
            strides.insert(0, stride)
            stride *= len(axis.states)
        terms = []
        for atom, weight in enumerate(weights):
            if weight:
                states = [
                    (a, atom // s % len(a.states), o)
                    for a, s, o in zip(self._space.axes, strides, self._omitted, strict=True)
                ]
                parts = [part for a, i, o in states if i != o for part in self._board.names.describe(a, a.states[i])]
                terms.append((len(parts), atom, self._board.p(parts) if parts else None, weight))
        return {prob: weight for _, _, prob, weight in sorted(terms, key=lambda term: term[:2])}


def _values_in(event: Event) -> list[object]:
    value = as_value(event)
    return [value] if value else [found for part in event.parts for found in _values_in(part)]


def in_basis(board: Board, basis: Basis, prob: Prob) -> Rewrite | None:
    """A probability in the unknowns, by the name that a teacher would give that. None if it is one of them."""
    combination = basis.express(prob.event)
    if [key and key.identity for key in combination] == [prob.identity] and 1 in combination.values():
        return None

    def part(key: Prob | None, weight: int) -> Expr:
        factors = [*([number(fmpq(abs(weight)))] if abs(weight) != 1 else []), *([] if key is None else [key])]
        return multiply(factors) if weight > 0 else Negative(multiply(factors))

    weights = {TRUE if key is None else key.event: -weight for key, weight in combination.items()}
    facts = board.logic.why_zero([weights | {prob.event: weights.get(prob.event, 0) + 1}])
    rule, words = _name_of(combination)
    term = add(starmap(part, combination.items()))
    return rule.to(term, words=(words or rule.words,), facts=facts)


def _name_of(combination: Combination) -> tuple[Rule, str]:
    signs, has_constant = sorted(combination.values()), None in combination
    if len(signs) <= 1:
        return rules.impossible if not signs else rules.certain if has_constant else rules.same_event, ""
    if signs[0] > 0:
        return rules.exclusive_sum, ""
    if has_constant:
        return rules.complement, "" if signs[-2] < 0 else "complement, and the addition rule"
    if signs[-2] < 0:
        return rules.difference, ""
    return rules.inclusion_exclusion, "" if signs == [-1, 1, 1] else "inclusion–exclusion"
