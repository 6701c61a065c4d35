"""Small tables of integers, multiplied and summed as plain sequences.

A table's entries are flat, with the last variable of its scope changing fastest.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from math import prod
from operator import add, itemgetter, mul

Scope = tuple[int, ...]
Sizes = Mapping[int, int]
# For each axis of a table, the values to keep, or None for all.
Selection = tuple[tuple[int, ...] | None, ...]
Factor = tuple[Scope, Sequence[int]]
_Gather = Callable[[Sequence[int]], Sequence[int]]

# Up to this many entries, plain Python is quicker than calls to numpy, and where each entry goes is worth keeping.
SMALL = 400


def places(shape: Sequence[int], choice: Selection) -> list[int]:
    """Where the chosen entries of a table are."""
    found = [0]
    for size, values in zip(shape, choice, strict=True):
        kept = range(size) if values is None else values
        found = [place * size + value for place in found for value in kept]
    return found


def select(entries: Sequence[int], shape: tuple[int, ...], choice: Selection) -> Sequence[int]:
    return (_kept_selector if len(entries) <= SMALL else _selector)(shape, choice)(entries)


def sum_product(factors: list[Factor], kept: Scope, summed: Scope, sizes: Sizes) -> list[int]:
    """The table over `kept` that is the factors' product, summed over `summed`."""
    scope = kept + summed
    shape = tuple(map(sizes.__getitem__, scope))
    spreader = _kept_spreader if prod(shape) <= SMALL else _spreader
    axis = scope.index
    columns = []
    for own, entries in _merged(factors) if len(factors) > 3 else factors:
        columns.append(entries if own == scope else spreader(shape, tuple(map(axis, own)))(entries))
    product = iter(columns.pop() if columns else [1] * prod(shape))
    for column in columns:
        product = map(mul, product, column)
    width = shape[-1] if len(summed) == 1 else prod(shape[len(kept) :])
    if width == 1:
        return list(product)
    return list(map(add, product, product) if width == 2 else map(sum, zip(*[product] * width, strict=True)))


def _merged(factors: list[Factor]) -> list[Factor]:
    """One factor for each scope. Products join the end of the queue, so long numbers meet others of their length."""
    waiting: dict[Scope, Sequence[int]] = {}
    queue = list(factors)
    for scope, entries in queue:
        if scope in waiting:
            queue.append((scope, list(map(mul, waiting.pop(scope), entries))))
        else:
            waiting[scope] = entries
    return list(waiting.items())


def _selector(shape: tuple[int, ...], choice: Selection) -> _Gather:
    return _gather(places(shape, choice))


def _spreader(shape: tuple[int, ...], axes: tuple[int, ...]) -> _Gather:
    """Repeats the entries of a table that has only these axes, in this order, to fill the shape."""
    strides, stride = [0] * len(shape), 1
    for axis in reversed(axes):
        strides[axis] = stride
        stride *= shape[axis]
    found = [0]
    for size in reversed(shape):
        if stride := strides.pop():
            found += [offset + place for offset in range(stride, size * stride, stride) for place in found]
        else:
            found *= size
    return _gather(found)


def _gather(found: list[int]) -> _Gather:
    return itemgetter(*found) if len(found) > 1 else itemgetter(slice(found[0], found[0] + 1))


_kept_selector = lru_cache(4096)(_selector)
_kept_spreader = lru_cache(8192)(_spreader)
