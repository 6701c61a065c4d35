"""A vector as a sum of others, with no negative weight."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence

from flint import fmpq

from symprob.algebra.linear.simplex import CONSTANT, Polytope, integers

# Each coordinate that is not 0, with its value.
Sparse = Iterable[tuple[Hashable, fmpq]]


def nonnegative_combination(
    target: Sparse, columns: Sequence[tuple[fmpq | int, Sparse]], needs_one_of: Collection[int] | None = None
) -> list[tuple[fmpq, int]] | None:
    """The weights of least total that give the target, each with the number of its column. None if there are none.

    Each column comes with the sign that its weight must have. Those that it `needs_one_of` may raise the total.
    """
    rows = {key: {CONSTANT: -value} for key, value in target}
    for j, (sign, column) in enumerate(columns):
        for key, value in column:
            rows.setdefault(key, {})[j] = sign * value
    polytope = Polytope(len(columns), [integers(row)[0] for row in rows.values()])
    if polytope.is_empty:
        return None
    weights = polytope.maximize(dict.fromkeys(range(len(columns)), -1))
    if needs_one_of is not None and weights.keys().isdisjoint(needs_one_of):
        weights = polytope.maximize(dict.fromkeys(needs_one_of, 1), until_positive=True)
        if weights.keys().isdisjoint(needs_one_of):
            return None
    return [(weight * columns[j][0], j) for j, weight in sorted(weights.items())]
