"""Sample spaces, in which an event is a bitmask over the atomic events."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import reduce
from math import prod
from typing import TypeVar

from symprob.caching import cached_property
from symprob.errors import LimitError
from symprob.limits import MAX_ATOMS, check_time
from symprob.terms.comparisons import Compare
from symprob.terms.events import (
    FALSE,
    TRUE,
    And,
    Constant,
    Event,
    Iff,
    Implies,
    Is,
    Not,
    Or,
    Xor,
    restrict,
    variables_of,
)
from symprob.terms.facts import Exclusion
from symprob.terms.variables import Variable, World, worlds

T = TypeVar("T", bound=Hashable)


def connected(groups: Iterable[Iterable[T]]) -> list[list[T]]:
    """Join the groups that share a member. Members and results keep their order of first appearance."""
    parent: dict[T, T] = {}

    def root(item: T) -> T:
        while (above := parent.setdefault(item, item)) != item:
            parent[item] = parent[above]
            item = parent[item]
        return item

    for group in groups:
        roots = [root(item) for item in group]
        for other in roots[1:]:
            parent[root(other)] = root(roots[0])
    found: dict[T, list[T]] = {}
    for item in list(parent):
        found.setdefault(root(item), []).append(item)
    return list(found.values())


class Axis:
    """Variables taken together, and the combinations of their values that the exclusions leave."""

    def __init__(self, variables: Sequence[Variable], exclusions: Sequence[Exclusion] = ()) -> None:
        self.variables = tuple(variables)
        self.exclusions = tuple(exclusions)

    @cached_property
    def states(self) -> list[dict[Variable, int]]:
        variables, exclusions = self.variables, self.exclusions
        # Each state carries what is left to check of each exclusion: whether a member holds, and the open members.
        states: list[tuple[dict[Variable, int], list[tuple[bool, Sequence[Event]]]]]
        states = [({}, [(False, fact.members) for fact in exclusions])]
        width = 1 + sum(len(fact.members) for fact in exclusions)
        for choices in [list(worlds([variable])) for variable in variables] or [[{}]]:
            _check_size(len(states) * len(choices) // (2 if exclusions else 1))
            check_time(1 + len(states) * len(choices) * width / 100)
            states = [
                (world | choice, left)
                for world, pending in states
                for choice in choices
                if (left := self._advance(pending, choice)) is not None
            ]
        return [world for world, _ in states]

    def _advance(
        self, pending: list[tuple[bool, Sequence[Event]]], choice: World
    ) -> list[tuple[bool, Sequence[Event]]] | None:
        advanced: list[tuple[bool, Sequence[Event]]] = []
        for fact, (taken, members) in zip(self.exclusions, pending, strict=True):
            left = [event for member in members if (event := restrict(member, choice)) is not FALSE]
            holding = taken + sum(event is TRUE for event in left)
            if holding > 1 or (fact.exhaustive and not holding and not left):
                return None
            advanced.append((holding == 1, [event for event in left if event is not TRUE]))
        return advanced

    def matching(self, event: Event) -> list[int]:
        """The states in which an event about this axis alone holds."""
        if isinstance(event, Is) and len(self.variables) == 1 and not self.exclusions:
            return [event.index]
        return list(bits(self.space.mask(event)))

    @cached_property
    def space(self) -> Space:
        return Space([self])


def axes_of(
    variables: Iterable[Variable], exclusions: Sequence[Exclusion] = (), ties: Iterable[Iterable[Variable]] = ()
) -> list[Axis]:
    """One axis for each variable, except that those in one exclusion, or in one of `ties`, share theirs."""
    groups = connected([*([variable] for variable in variables), *(fact.variables for fact in exclusions), *ties])
    place = {variable: i for i, group in enumerate(groups) for variable in group}
    limits: dict[int, list[Exclusion]] = {}
    for fact in exclusions:
        limits.setdefault(place[fact.variables[0]] if fact.variables else len(groups), []).append(fact)
    groups += [[]] if len(groups) in limits else []
    return [Axis(group, limits.get(i, ())) for i, group in enumerate(groups)]


class Space:
    """The product of some axes. Bit i of a mask is the i-th atomic event, the last axis changing fastest."""

    def __init__(self, axes: Sequence[Axis]) -> None:
        self.axes = tuple(axes)
        self.size = prod(len(axis.states) for axis in axes)
        _check_size(self.size)
        self.everything = (1 << self.size) - 1
        self._place: dict[Variable, tuple[Axis, int]] = {}
        stride = 1
        for axis in reversed(axes):
            self._place.update(dict.fromkeys(axis.variables, (axis, stride)))
            stride *= len(axis.states)
        self._masks: dict[str, int] = {}

    @classmethod
    def of(cls, events: Iterable[Event], exclusions: Sequence[Exclusion] = ()) -> Space:
        return cls(axes_of(variables_of(events), exclusions))

    def mask(self, event: Event) -> int:
        found = self._masks.get(event.key)
        if found is None:
            found = self._masks[event.key] = self._build(event) if self.size else 0
        return found

    def _build(self, event: Event) -> int:
        parts = [self.mask(part) for part in event.parts]
        match event:
            case Is():
                return self._value_mask(event.variable, event.index)
            case Not():
                return self.everything ^ parts[0]
            case And():
                return reduce(operator.and_, parts)
            case Or():
                return reduce(operator.or_, parts)
            case Xor():
                return parts[0] ^ parts[1]
            case Iff():
                return self.everything ^ parts[0] ^ parts[1]
            case Implies():
                return (self.everything ^ parts[0]) | parts[1]
            case Constant():
                return self.everything if event.holds else 0
            case Compare():
                cases = (zip(event.variables, case, strict=True) for case in event.cases)
                masks = (reduce(operator.and_, [self.mask(Is(*pair)) for pair in case]) for case in cases)
                return reduce(operator.or_, masks, 0)
        raise TypeError(f"{event} is no single event")

    def _value_mask(self, variable: Variable, index: int) -> int:
        axis, stride = self._place[variable]
        plain = len(axis.variables) == 1 and not axis.exclusions
        states = [index] if plain else [i for i, state in enumerate(axis.states) if state[variable] == index]
        mask = sum(((1 << stride) - 1) << (i * stride) for i in states)
        period = stride * len(axis.states)
        while period < self.size:
            mask |= mask << period
            period *= 2
        return mask & self.everything

    def world(self, atom: int) -> dict[Variable, int]:
        states = []
        for axis in reversed(self.axes):
            atom, index = divmod(atom, len(axis.states))
            states.append(axis.states[index])
        return {variable: index for state in reversed(states) for variable, index in state.items()}


def bits(mask: int) -> Iterator[int]:
    """The positions of the bits that are set, lowest first."""
    digits = bin(mask)[:1:-1]
    position = digits.find("1")
    while position >= 0:
        yield position
        position = digits.find("1", position + 1)


def _check_size(atoms: int) -> None:
    if atoms > MAX_ATOMS:
        raise LimitError(f"the facts tie together more than {MAX_ATOMS:,} atomic events")
