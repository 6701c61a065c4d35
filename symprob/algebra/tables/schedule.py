"""An elimination as a list of steps, with the time and memory that each is likely to take."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import combinations
from math import prod
from typing import NamedTuple

from symprob.algebra.tables.factors import Scope, Sizes
from symprob.algebra.tables.ordering import Bucket
from symprob.limits import check_time

_FEW = 6
_SPARSE = 0.55
_WORTH_SKIPPING = 1500


class Pair(NamedTuple):
    """How a step on two tables is a stack of matrix products.

    `shape` is the stack's height, then the left matrix's rows and columns, then the right one's columns.
    `time` is an estimate in nanoseconds, and `sparse` says that the left table is mostly zeros.
    """

    shapes: tuple[tuple[int, ...], tuple[int, ...]]
    axes: tuple[list[int], list[int]]
    shape: tuple[int, int, int, int]
    sparse: bool
    time: float


class Schedule:
    """Tables are numbered: first those given, then one for each step. The last is over the query, in its order.

    A step on more than `small` entries is split into steps on two tables each, which are the keys of `pairs`.
    For each table, `bits` is about how long its numbers are and `density` the share of them that are not 0. The last
    table's numbers are at most 2^bits, since they are probabilities times the given tables' totals.
    """

    def __init__(self, scopes: list[Scope], sizes: Sizes, bits: list[float], density: list[float]) -> None:
        self.scopes, self.sizes, self.bits, self.density = scopes, sizes, bits, density
        self.given = len(scopes)
        self.steps: list[Bucket] = []
        self.pairs: dict[int, Pair] = {}

    def follow(self, steps: list[Bucket], small: int) -> None:
        number = list(range(self.given))
        for tables, kept, summed in steps:
            tables = [number[table] for table in tables]
            large = self.entries(kept + summed) > small
            number.append(self._split(tables, summed) if large else self._add(tables, kept, summed))
        if self.scopes[number[-1]] != kept or number[-1] < self.given:
            self._add(number[-1:], kept, ())

    def entries(self, scope: Iterable[int]) -> int:
        return prod(map(self.sizes.__getitem__, scope))

    def _add(self, tables: list[int], kept: Scope, summed: Scope, density: float = 1) -> int:
        self.steps.append((tables, kept, summed))
        self.scopes.append(kept)
        self.bits.append(sum(map(self.bits.__getitem__, tables)))
        self.density.append(density)
        return len(self.scopes) - 1

    def _split(self, tables: list[int], summed: Scope) -> int:
        """Multiply the pair with the smallest product first, and sum a variable out once no other table has it."""
        if len(tables) > _FEW:
            tables = self._merge_alike(tables)
        pool = {table: set(self.scopes[table]) for table in tables}
        for v in summed:
            if sum([v in scope for scope in pool.values()]) == 1:
                pool[self._add([], (v,), ())] = {v}  # a table of ones
        while len(pool) > 1:
            check_time()
            few = list(pool)
            if len(few) > _FEW:
                few = sorted(few, key=lambda table: self.entries(pool[table]))[:_FEW]
            a, b = few if len(few) == 2 else min(combinations(few, 2), key=lambda ab: self._price(ab[0], ab[1], pool))
            shared = pool.pop(a) & pool.pop(b)
            table = self._pair(a, b, tuple(shared.intersection(summed).difference(*pool.values())))
            pool[table] = set(self.scopes[table])
        return next(iter(pool)) if pool else self._add([], (), ())

    def _price(self, a: int, b: int, pool: dict[int, set[int]]) -> tuple[int, float]:
        return self.entries(pool[a] | pool[b]), self.bits[a] + self.bits[b]

    def _merge_alike(self, tables: list[int]) -> list[int]:
        """One table for each scope, by a balanced tree of products."""
        waiting: dict[Scope, int] = {}
        for table in tables:
            if (other := waiting.pop(self.scopes[table], None)) is None:
                waiting[self.scopes[table]] = table
            else:
                tables.append(self._pair(other, table, ()))
        return list(waiting.values())

    def _pair(self, a: int, b: int, summed: Scope) -> int:
        if self.density[b] < self.density[a]:
            a, b = b, a
        left, right, size = self.scopes[a], self.scopes[b], self.sizes.__getitem__
        shared = [v for v in left if v in right and v not in summed]
        inner = [v for v in left if v in summed]
        rows, columns = [v for v in left if v not in right], [v for v in right if v not in left]
        shape = self.entries(shared), self.entries(rows), self.entries(inner), self.entries(columns)
        products, density = prod(shape), self.density[a]
        sparse = density < _SPARSE and products * (1 - density) > _WORTH_SKIPPING
        # Python multiplies digits of 30 bits by the school method.
        each = 40 + (self.bits[a] + self.bits[b]) / 20 + self.bits[a] * self.bits[b] / 900
        time = min(products, 1 << 200) * (each * density + 10 / shape[3] if sparse else each)
        table = self._add([a, b], (*shared, *rows, *columns), summed, min(1, density * self.density[b] * shape[2]))
        self.pairs[table] = Pair(
            (tuple(map(size, left)), tuple(map(size, right))),
            (list(map(left.index, shared + rows + inner)), list(map(right.index, shared + inner + columns))),
            shape,
            sparse,
            time,
        )
        return table
