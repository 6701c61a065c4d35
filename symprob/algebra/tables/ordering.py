"""Choosing the order in which to sum variables out, from the tables' scopes alone."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from heapq import heapify, heappop, heappush
from math import prod
from random import Random
from typing import NamedTuple

from symprob.algebra.tables.factors import Scope, Sizes
from symprob.limits import check_time

# The tables to multiply, the variables kept and the variables summed out.
Bucket = tuple[list[int], Scope, Scope]
# Each variable's neighbours: those that share a table with it, itself included.
_Graph = dict[int, set[int]]

# Ordering one variable by min-fill takes about as long as multiplying this many entries.
_FILL_COST = 700
_MAX_TRIES = 32
# No way of working holds or gets through a table this large.
HOPELESS = 10**13


class Order(NamedTuple):
    """Each clique is the variables summed out together and those of the table left.

    `cost` is the number of entries in all the cliques, and `largest` in the largest.
    """

    cost: int
    largest: int
    cliques: list[tuple[Scope, Scope]]

    def steps(self, scopes: list[Scope], query: Scope) -> list[Bucket]:
        """Tables are numbered: first those given, then one for each step. The last is over the query."""
        turn = dict.fromkeys(query, len(self.cliques))
        steps: list[Bucket] = []
        for i, (summed, kept) in enumerate(self.cliques):
            steps.append(([], kept, summed))
            for v in summed:
                turn[v] = i
        first = turn.__getitem__
        scopes = scopes + [step[1] for step in steps]
        steps.append(([], query, ()))
        for table, scope in enumerate(scopes):
            steps[min(map(first, scope)) if scope else -1][0].append(table)
        return steps


def quick_order(scopes: Iterable[Scope], sizes: Sizes, query: Collection[int]) -> Order:
    """Always sum out the variable whose tables have the smallest product."""
    near = _graph(scopes)
    size = sizes.__getitem__
    weights = {v: prod(map(size, others)) for v, others in near.items() if v not in query}
    heap = list(zip(weights.values(), weights, strict=True))
    heapify(heap)
    cliques, cost, largest = [], 0, 1
    while weights:
        weight, v = heappop(heap)
        if weights.get(v) != weight:
            continue
        cost += weight
        largest = max(largest, weight)
        clique = near[v]
        summed, kept, width = [], [], 1
        for u in clique:
            if weights.get(u) == weight and near[u] == clique:
                summed.append(u)
                width *= sizes[u]
                del weights[u]
            else:
                kept.append(u)
        cliques.append((tuple(summed), tuple(kept)))
        for u in kept:
            if u in weights:
                others = near[u]
                if new := clique - others:
                    weights[u] *= prod(map(size, new))
                    others |= new
                    check_time()
                others.difference_update(summed)
                weights[u] = weight = weights[u] // width
                heappush(heap, (weight, u))
    return Order(cost, largest, cliques)


def improved(order: Order, scopes: Collection[Scope], sizes: Sizes, query: Collection[int]) -> Order:
    """The best of several min-fill orders. The search stops once it has cost a fair share of what is left to do."""
    for attempt in range(_MAX_TRIES):
        if order.cost <= (attempt + 1) * (attempt + 2) * _FILL_COST * len(sizes):
            break
        if attempt and order.cost > HOPELESS:
            break
        order = _min_fill(_graph(scopes), sizes, query, min(order.cost, HOPELESS), attempt) or order
    return order


def _graph(scopes: Iterable[Scope]) -> _Graph:
    near: _Graph = {}
    for scope in scopes:
        for v in scope:
            if v in near:
                near[v].update(scope)
            else:
                near[v] = set(scope)
    return near


def _min_fill(near: _Graph, sizes: Sizes, query: Collection[int], to_beat: int, seed: int) -> Order | None:
    """Always sum out the variable that joins the fewest new pairs, each counted by the product of its sizes.

    A seed other than 0 blurs the counts, to give another good order.
    """
    size = sizes.__getitem__
    random = Random(seed).random
    bias = {v: 1 + random() if seed else 1 for v in near if v not in query}
    fill = {v: _missing_pairs(near[v], near, sizes) for v in near}
    scores = {v: (fill[v] * bias[v], prod(map(size, near[v])), v) for v in bias}
    heap = list(scores.values())
    heapify(heap)
    cliques, cost, largest = [], 0, 1
    while scores:
        _, weight, v = score = heappop(heap)
        if scores.get(v) != score:
            continue
        cost += weight
        largest = max(largest, weight)
        if cost >= to_beat:
            return None
        check_time()
        clique = near[v]
        summed = tuple([u for u in clique if u in scores and near[u] == clique])
        cliques.append((summed, tuple(clique.difference(summed))))
        for u in summed:
            del scores[u]
        for u in _remove(summed, near, fill, sizes):
            if u in scores:
                scores[u] = score = (fill[u] * bias[u], prod(map(size, near[u])), u)
                heappush(heap, score)
    return Order(cost, largest, cliques)


def _missing_pairs(clique: set[int], near: _Graph, sizes: Sizes) -> int:
    size = sizes.__getitem__
    whole = sum(map(size, clique))
    return sum([sizes[u] * (whole - sum(map(size, clique & near[u]))) for u in clique]) // 2


def _remove(summed: Scope, near: _Graph, fill: dict[int, int], sizes: Sizes) -> set[int]:
    """Join the neighbours of these variables and take them out, keeping `fill` true. Returns those affected."""
    size = sizes.__getitem__
    clique = near[summed[0]]
    kept = clique.difference(summed)
    changed = set(kept)
    for a in kept:
        for b in kept - near[a]:
            common, pair = near[a] & near[b], sizes[a] * sizes[b]
            for u in common:
                fill[u] -= pair
            changed |= common
            near[a].add(b)
            near[b].add(a)
            fill[a] += sizes[b] * sum(map(size, near[a] - near[b]))
            fill[b] += sizes[a] * sum(map(size, near[b] - near[a]))
    gone = sum(map(size, summed))
    for a in kept:
        near[a].difference_update(summed)
        fill[a] -= gone * sum(map(size, near[a] - kept))
    return changed
