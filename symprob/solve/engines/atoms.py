"""Distributions on a few points that have a given mean and covariance."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sympy

from symprob.errors import LimitError
from symprob.model.cuts import between_cuts
from symprob.solve.problem import Distribution
from symprob.terms.expressions import Expr
from symprob.terms.functions import to_fmpq
from symprob.terms.variables import Finite, Value, Variable, World

Points = list[tuple[tuple[Expr, ...], Expr]]


class Stretch(NamedTuple):
    """One value if the ends are equal. Otherwise the reals strictly between them, or the integers from end to end."""

    low: Expr
    high: Expr
    is_whole: bool = False


def inside(piece: Stretch) -> Expr:
    if piece.low == piece.high or (piece.is_whole and not (piece.low.is_infinite or piece.high.is_infinite)):
        return piece.low
    return between_cuts(piece.low, piece.high)


def with_moments(
    means: Sequence[Expr], covariances: Sequence[Sequence[Expr]] | None, pieces: Sequence[Stretch]
) -> Points:
    """Several variables are sums of independent two-point ones, by Cholesky's method; their pieces are not heeded."""
    if len(means) == 1:
        return _alone(means[0], None if covariances is None else covariances[0][0], pieces[0])
    rest, points = sympy.Matrix(covariances), [(tuple(means), sympy.S.One)]
    for i in range(len(means)):
        if (variance := rest[i, i]) != 0:
            column = rest[:, i] / variance
            rest -= variance * column * column.T
            steps = _alone(sympy.S.Zero, variance, Stretch(-sympy.oo, sympy.oo))
            points = [(tuple(sympy.Matrix(x) + z * column), p * q) for x, p in points for (z,), q in steps]
    return points


def _alone(middle: Expr, variance: Expr | None, piece: Stretch) -> Points:
    """A mixture of the narrowest distribution with this mean and one that is wide enough."""
    low, high = (sympy.floor(middle), sympy.ceiling(middle)) if piece.is_whole else (middle, middle)
    narrow, least = _two_points(middle, low, high), (middle - low) * (high - middle)
    if variance is None or variance <= least:
        return narrow
    below, above = middle - piece.low, piece.high - middle
    if piece.is_whole:
        reach = sympy.ceiling(variance / min(below, above, 1)) + 1 if min(below, above) else 0
        low, high = max(piece.low, low - reach), min(piece.high, high + reach)
        if (most := (middle - low) * (high - middle)) < variance:
            raise LimitError("no distribution on whole numbers was found")
        share = (variance - least) / (most - least)
        return [
            *((x, (1 - share) * p) for x, p in narrow),
            *((x, share * p) for x, p in _two_points(middle, low, high)),
        ]
    root = sympy.sqrt(variance)
    steps = (d for d in (root, sympy.S.One) if d.is_Rational and variance / above < d < below)
    step = next(steps, None) or between_cuts(variance / above, below)
    return _two_points(middle, middle - step, middle + variance / step)


def _two_points(middle: Expr, low: Expr, high: Expr) -> Points:
    if low == high:
        return [((low,), sympy.S.One)]
    return [((low,), (high - middle) / (high - low)), ((high,), (middle - low) / (high - low))]


def on_points(atoms: Sequence[tuple[World, Mapping[Variable, Expr], Expr]], values: dict[Expr, Expr]) -> Distribution:
    """Each atom has the indices of the listed variables, the values of the others, and a probability."""
    atoms = [atom for atom in atoms if atom[2] != 0]
    if not all(x.is_Rational for _, points, _ in atoms for x in points.values()):
        raise LimitError("the distribution cannot be written out in fractions")
    found = {variable: sorted({points[variable] for _, points, _ in atoms}) for variable in atoms[0][1]}
    own = {v: Variable(v.name, Finite(tuple(Value(str(x), to_fmpq(x)) for x in xs))) for v, xs in found.items()}
    rows = [({**world, **{own[v]: found[v].index(x) for v, x in points.items()}}, p) for world, points, p in atoms]
    return Distribution(rows, values)
