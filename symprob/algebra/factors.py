"""Small tables of integers, multiplied and summed as plain sequences."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from operator import mul

Scope = tuple[int, ...]
# The entries are flat, with the last variable changing fastest.
Factor = tuple[Scope, Sequence[int]]


def places(axes: Iterable[Iterable[int]]) -> list[int]:
    """Every sum of one offset from each axis, the last changing fastest."""
    found = [0]
    for axis in axes:
        found = [place + offset for place in found for offset in axis]
    return found


def sum_product(factors: list[Factor], kept: Scope, summed: Scope, sizes: Mapping[int, int]) -> list[int]:
    scope = kept + summed
    entries = [1] * len(places(range(sizes[v]) for v in scope))
    for own, table in factors:
        strides, stride = {}, 1
        for v in reversed(own):
            strides[v] = stride
            stride *= sizes[v]
        spread = places([i * strides.get(v, 0) for i in range(sizes[v])] for v in scope)
        entries = list(map(mul, entries, map(table.__getitem__, spread)))
    width = sizes[summed[0]] if summed else 1
    return list(map(sum, zip(*[iter(entries)] * width, strict=True)))
