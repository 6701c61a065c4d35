"""Large tables of integers, as numpy arrays. Summing the product of two is a stack of matrix products."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symprob.algebra.tables.factors import Selection
from symprob.algebra.tables.schedule import Pair
from symprob.limits import check_time

Array = NDArray[Any]

_PIECE = 50e6  # nanoseconds


def as_array(entries: Sequence[int] | Array) -> Array:
    return entries if isinstance(entries, np.ndarray) else np.fromiter(entries, object, len(entries))


def select(array: Array, choice: Selection) -> Array:
    """The chosen entries. An axis with one value left stays, with length 1."""
    array = array[tuple(slice(values[0], values[-1] + 1) if values else slice(None) for values in choice)]
    for axis, values in enumerate(choice):
        if values and len(values) < array.shape[axis]:
            array = array.take([value - values[0] for value in values], axis)
    return array


def matrices(left: Array, right: Array, pair: Pair, layers: tuple[int, ...] = ()) -> tuple[Array, Array]:
    """Two tables as the stacks of matrices to multiply. `layers` is the shape of leading axes that both have."""
    stack, rows, width, columns = pair.shape
    lead = [*range(len(layers))]
    left, right = (
        table.reshape(layers + shape).transpose(lead + [axis + len(lead) for axis in axes])
        for table, shape, axes in zip((left, right), pair.shapes, pair.axes, strict=True)
    )
    return left.reshape(*layers, stack, rows, width), right.reshape(*layers, stack, width, columns)


def contract(left: Array, right: Array, pair: Pair) -> Array:
    """The step on Python's integers, in pieces so that the time limit is kept."""
    multiply = _sparse_product if pair.sparse else np.multiply if pair.shape[2] == 1 else np.matmul
    return _in_pieces(multiply, *matrices(left, right, pair), ceil(pair.time / _PIECE))


def _in_pieces(multiply: Any, left: Array, right: Array, pieces: int) -> Array:
    shape = (*left.shape[:2], right.shape[2])
    if pieces <= 1 or max(shape) == 1:
        check_time()
        product: Array = multiply(left, right)
        return product
    axis = shape.index(max(shape))
    count = min(pieces, shape[axis])
    lefts = [left] * count if axis == 2 else np.array_split(left, count, axis)
    rights = [right] * count if axis == 1 else np.array_split(right, count, axis)
    return np.concatenate(
        [_in_pieces(multiply, a, b, pieces // count) for a, b in zip(lefts, rights, strict=True)], axis
    )


def _sparse_product(left: Array, right: Array) -> Array:
    stack, rows, width = left.shape
    found = np.flatnonzero(left.astype(bool))
    row, inner = np.divmod(found, width)
    terms = left.reshape(-1, 1)[found] * right[row // rows, inner]
    product = np.zeros((stack * rows, right.shape[2]), object)
    starts = np.flatnonzero(np.diff(row, prepend=-1))
    product[row[starts]] = np.add.reduceat(terms, starts)
    return product.reshape(stack, rows, -1)
