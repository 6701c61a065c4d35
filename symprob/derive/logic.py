"""What logic and the stated exclusions say about events."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import prod

from symprob.limits import attempt
from symprob.model.network import Network
from symprob.terms.events import Event, variables_of
from symprob.terms.facts import Exclusion
from symprob.terms.space import Axis, Space, bits
from symprob.terms.variables import are_finite, count_worlds

_MAX_SPACE = 1 << 13


class Logic:
    def __init__(self, network: Network, exclusions: Sequence[Exclusion]) -> None:
        self._network = network
        self._exclusions = exclusions
        self._spaces: dict[frozenset[Axis], Space | None] = {}
        self.whole = self._space_over(network.order)

    def _space_over(self, axes: Sequence[Axis]) -> Space | None:
        key = frozenset(axes)
        if key not in self._spaces:
            small = all(are_finite(axis.variables) for axis in axes) and (
                len(axes) == 1 or prod(len(axis.states) for axis in axes) <= _MAX_SPACE
            )
            self._spaces[key] = Space(axes) if small else None
        return self._spaces[key]

    def space(self, *events: Event) -> Space | None:
        """A sample space that has these events, unless that would be too large."""
        if any(event.parameters for event in events):
            return None
        return self.whole or self._space_over(self._network.axes(events))

    def is_partition(self, cases: Sequence[Event]) -> bool:
        space = self.space(*cases)
        masks = [space.mask(case) for case in cases] if space else []
        return bool(space and sum(masks) == space.everything and sum(map(int.bit_count, masks)) == space.size)

    def are_exclusive(self, cases: Sequence[Event], given: Event) -> bool:
        space = self.space(*cases, given)
        seen = 0
        for case in cases if space else ():
            assert space is not None
            mask = space.mask(case) & space.mask(given)
            if mask & seen:
                return False
            seen |= mask
        return space is not None

    def why_impossible(self, events: Iterable[Event]) -> tuple[Exclusion, ...]:
        """The fewest exclusions that rule out these events, which logic and all of them together do."""
        return self.why_zero([{event: 1} for event in events])

    def why_zero(self, sums: Sequence[Mapping[Event, int]]) -> tuple[Exclusion, ...]:
        """The fewest exclusions under which each weighted sum of probabilities is 0."""
        axes = self._network.axes(event for weights in sums for event in weights) if self._exclusions else []
        needed = [fact for axis in axes for fact in axis.exclusions]
        for fact in list(needed):
            others = [other for other in needed if other is not fact]
            if all(self._is_zero(weights, others) for weights in sums):
                needed = others
        return tuple(needed)

    @staticmethod
    def _is_zero(weights: Mapping[Event, int], exclusions: list[Exclusion]) -> bool:
        if not all(event.is_listed for event in weights) or count_worlds(variables_of(weights)) > _MAX_SPACE:
            return False
        with attempt():
            space, totals = Space.of(weights, exclusions), Counter[int]()
            for event, weight in weights.items():
                totals.update(dict.fromkeys(bits(space.mask(event)), weight))
            return not any(totals.values())
        return False
