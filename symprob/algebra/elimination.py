"""Exact variable elimination over tables of integers."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from heapq import heapify, heappop, heappush
from math import lcm, prod

from flint import fmpq

from symprob.algebra.factors import Factor, places, sum_product
from symprob.errors import LimitError
from symprob.limits import check_time

Evidence = Mapping[int, Collection[int]]
_MAX_ENTRIES = 10_000_000


class Tables:
    """A network's tables. Nodes are 0, 1, ... with parents first.

    `weights[i]` is flat: the parents in order, then the node's own value, which changes fastest.
    An entry's probability is its weight over the total of its row.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        parents: Sequence[tuple[int, ...]],
        weights: Sequence[Sequence[int]],
        totals: Sequence[Sequence[int]],
    ) -> None:
        self.sizes, self.parents, self.weights, self.totals = sizes, parents, weights, totals

    def conditional(self, query: Sequence[int], evidence: Evidence) -> list[int]:
        """Integers proportional to the joint of `query` and the evidence. All are 0 just when that is impossible."""
        return self._joint(query, evidence)[0]

    def probability(self, evidence: Evidence) -> fmpq:
        (weight,), total = self._joint((), evidence)
        return fmpq(weight, total)

    def _joint(self, query: Sequence[int], evidence: Evidence) -> tuple[list[int], int]:
        nodes, waiting = set(), [*query, *evidence]
        while waiting:
            if (node := waiting.pop()) not in nodes:
                nodes.add(node)
                waiting += self.parents[node]
        domains = {v: sorted(set(evidence.get(v, range(self.sizes[v])))) for v in nodes}
        sizes = {v: len(domain) for v, domain in domains.items()}
        _check_size(prod(self.sizes[v] for v in query))
        joint = [0] * prod(self.sizes[v] for v in query)
        if not all(sizes.values()):
            return joint, 1
        factors: list[Factor] = []
        denominator = 1
        for v in nodes:
            total, family = lcm(*self.totals[v]), (*self.parents[v], v)
            denominator *= total
            weights, totals, size = self.weights[v], self.totals[v], self.sizes[v]
            entries = [weights[i] * (total // totals[i // size]) for i in self._places(family, domains)]
            factors.append((tuple(u for u in family if sizes[u] > 1), entries))
        for v in _order(factors, sizes, query):
            check_time()
            bucket = [factor for factor in factors if v in factor[0]]
            factors = [factor for factor in factors if v not in factor[0]]
            kept = tuple({u for scope, _ in bucket for u in scope} - {v})
            factors.append((kept, sum_product(bucket, kept, (v,), sizes)))
        for place, entry in zip(
            self._places(query, domains), sum_product(factors, tuple(query), (), sizes), strict=True
        ):
            joint[place] = entry
        return joint, denominator

    def _places(self, scope: Sequence[int], domains: Mapping[int, Sequence[int]]) -> list[int]:
        strides = [prod(self.sizes[v] for v in scope[i + 1 :]) for i in range(len(scope))]
        return places([value * stride for value in domains[v]] for v, stride in zip(scope, strides, strict=True))


def _check_size(entries: int) -> None:
    if entries > _MAX_ENTRIES:
        raise LimitError(f"this needs a table of {entries:,} entries, which will not fit in 2 GB")


def _order(factors: list[Factor], sizes: Mapping[int, int], query: Sequence[int]) -> list[int]:
    near: dict[int, set[int]] = {}
    for scope, _ in factors:
        for v in scope:
            near.setdefault(v, set()).update(scope)
    weight = {v: prod(sizes[u] for u in near[v]) for v in near if v not in query}
    heap = [(w, v) for v, w in weight.items()]
    heapify(heap)
    order = []
    while heap:
        w, v = heappop(heap)
        if weight.get(v) == w:
            _check_size(w)
            del weight[v]
            order.append(v)
            for u in near[v] - {v}:
                near[u] = (near[u] | near[v]) - {v}
                if u in weight:
                    weight[u] = prod(sizes[x] for x in near[u])
                    heappush(heap, (weight[u], u))
    return order
