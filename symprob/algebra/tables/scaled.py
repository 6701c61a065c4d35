"""A node's table over one denominator, and the values that the zeros in tables rule out."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from itertools import chain, repeat
from math import gcd, lcm, log2
from operator import mul
from typing import TYPE_CHECKING, Any

from symprob.algebra.tables.factors import SMALL, Scope, select
from symprob.caching import cached_property
from symprob.limits import check_time

if TYPE_CHECKING:
    from symprob.algebra.tables.arrays import Array

# The values left to each variable, in order. One that is not here has all of its own.
Domains = dict[int, tuple[int, ...]]


class ScaledTable:
    """Each entry's probability is that entry over `total`. The node is last in `scope`."""

    def __init__(self, scope: Scope, shape: tuple[int, ...], weights: Sequence[int], totals: Sequence[int]) -> None:
        self.scope, self.shape = scope, shape
        self.node, self.size = scope[-1], shape[-1]
        distinct = set(totals)
        total = lcm(*distinct)
        if len(distinct) > 1:
            scale = {own: total // own for own in distinct}
            scales = chain.from_iterable(map(repeat, map(scale.__getitem__, totals), repeat(self.size)))
            weights = list(map(mul, weights, scales))
        common = gcd(*weights)
        self.entries = [weight // common for weight in weights] if common > 1 else list(weights)
        self.total = total // common
        self.bits = log2(self.total)
        self.density = 1 - self.entries.count(0) / len(weights)

    def select(self, domains: Domains, as_array: bool = False) -> Any:
        """The entries for the values in these domains: flat, or as an array if that is allowed and quicker."""
        if len(self.entries) <= SMALL and domains.keys().isdisjoint(self.scope):
            return self.entries
        choice = tuple(map(domains.get, self.scope))
        if len(self.entries) > SMALL and (as_array or "_array" in vars(self)):
            from symprob.algebra.tables import arrays

            chosen = arrays.select(self._array, choice)
            return chosen if as_array and chosen.size > SMALL else chosen.ravel().tolist()
        return select(self.entries, self.shape, choice) if any(choice) else self.entries

    def supported(self, domains: Domains) -> Domains:
        """The domains that shrink when each value must have an entry above 0 within the others."""
        from symprob.algebra.tables import arrays

        choice = tuple(map(domains.get, self.scope))
        rest: Any = arrays.select(self._nonzero, choice)
        narrower = {}
        for v, values, size in zip(self.scope, choice, rest.shape, strict=True):
            if size > 1:
                rest = rest.reshape(size, -1)
                found = rest.any(1).tolist()
                if not all(found):
                    narrower[v] = tuple([x for x, kept in zip(values or range(size), found, strict=True) if kept])
                rest = rest.any(0)
        return narrower

    @cached_property
    def _array(self) -> Array:
        from symprob.algebra.tables import arrays

        return arrays.as_array(self.entries).reshape(self.shape)

    @cached_property
    def _nonzero(self) -> Array:
        return self._array.astype(bool)


def supports(tables: list[ScaledTable], domains: Domains) -> Domains:
    """The domains that arc consistency makes smaller. It stops at the first that is empty."""
    waiting = deque(sorted((table for table in tables if table.density < 1), key=lambda table: table.node))
    having: dict[int, list[ScaledTable]] = {}
    for table in waiting:
        for v in table.scope:
            having.setdefault(v, []).append(table)
    queued, current, changed = set(waiting), dict(domains), {}
    while waiting:
        check_time()
        table = waiting.popleft()
        for v, values in table.supported(current).items():
            current[v] = changed[v] = values
            if not values:
                return changed
            waiting.extend(other for other in having[v] if other not in queued)
            queued.update(having[v])
        queued.remove(table)
    return changed
