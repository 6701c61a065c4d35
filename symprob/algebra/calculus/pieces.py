"""Functions given piece by piece, and the integrating or summing out of their variables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import sympy

from symprob.algebra.calculus.cases import Case, in_each_case
from symprob.algebra.calculus.integrals import definite
from symprob.algebra.calculus.isolation import UnsolvedError, all_of, bounds_in, coefficients, simply, solved
from symprob.algebra.calculus.regions import (
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    ZERO,
    Condition,
    Region,
    Signs,
    added,
    factors,
    is_whole,
)
from symprob.algebra.calculus.series import total
from symprob.errors import LimitError
from symprob.limits import check_time
from symprob.terms.expressions import Expr

MAX_PIECES, _FEW_VALUES = 3_000, 40


class Piece(NamedTuple):
    """`weight` in a region, and 0 outside it. Each of the `points` is held at 0, and gives a density in itself.

    The pieces of a function are added, so they may overlap.
    """

    weight: Expr
    region: Region
    points: tuple[Expr, ...] = ()

    @property
    def formulas(self) -> tuple[Expr, ...]:
        return self.weight, *self.points, *(condition.gap for condition in self.region.conditions)

    def moved(self, new: Mapping[Expr, Expr], start: Region) -> Iterator[Piece]:
        """With these symbols replaced, within another region."""
        conditions = (Condition(sympy.expand_mul(gap.xreplace(new)), signs) for gap, signs in self.region.conditions)
        points = tuple(sympy.expand_mul(point.xreplace(new)) for point in self.points)
        return (Piece(self.weight.xreplace(new), region, points) for region in all_of(start, conditions))


class Strip(NamedTuple):
    """A part of a region in which one variable runs between two formulas."""

    low: Expr
    high: Expr
    region: Region


def without(pieces: Iterable[Piece], x: Expr) -> list[Piece]:
    """Integrated over x, or summed over it if it is whole."""
    return merged(new for piece in pieces for new in _without(piece, x))


def merged(pieces: Iterable[Piece]) -> list[Piece]:
    found: dict[tuple[frozenset[Condition], tuple[Expr, ...]], Piece] = {}
    for piece in pieces:
        key = frozenset(piece.region.conditions), piece.points
        found[key] = piece._replace(weight=added((piece.weight, found[key].weight))) if key in found else piece
        if len(found) > MAX_PIECES:
            raise LimitError(f"this falls into more than {MAX_PIECES:,} pieces")
    return [piece for piece in found.values() if piece.weight != 0]


def _without(piece: Piece, x: Expr) -> Iterator[Piece]:
    check_time(5)
    if any(x in part.free_symbols for part in piece.weight.atoms(sympy.Integral, sympy.Sum)):
        counts = [high - low for low, high, _ in strips(piece.region, x)] if is_whole(x) else [sympy.oo]
        if not all(count.is_Integer and count < _FEW_VALUES for count in counts):
            raise LimitError("this needs an integral or a sum of one that has no closed form")
        for own in _value_by_value(piece, x):
            found = in_each_case(partial(_tried_again, own.weight), Case(own.region))
            yield from (Piece(weight, region, own.points) for weight, region in found)
    elif piece.weight.is_infinite:
        yield from (piece._replace(region=strip.region) for strip in strips(piece.region, x))
    elif held := [point for point in piece.points if point.has(x)]:
        if is_whole(x):
            yield from _value_by_value(piece, x)
        else:
            yield from _at_a_point(piece, held[0], x)
    else:
        for region in between_poles(piece.weight, piece.region, x):
            for low, high, rest in strips(region, x):
                job = partial(total if is_whole(x) else definite, piece.weight, x, low, high)
                yield from (Piece(weight, own, piece.points) for weight, own in in_each_case(job, Case(rest)))


def _tried_again(weight: Expr, case: Case) -> Expr:
    """A sum or an integral that was left may have a closed form, once it has a number for a letter."""
    weight = weight.replace(sympy.Sum, lambda body, ends: total(body, ends[0], ends[1], ends[2], case))
    return weight.replace(sympy.Integral, lambda body, ends: definite(body, ends[0], ends[1], ends[2], case))


def between_poles(weight: Expr, region: Region, x: Expr) -> list[Region]:
    regions = [region]
    poles = (part.base for part in weight.atoms(sympy.Pow) if part.base.has(x) and not part.exp.is_nonnegative)
    for base in sorted(poles, key=sympy.default_sort_key) if not is_whole(x) else ():
        for factor in sympy.Mul.make_args(base if region.sign(base) else factors(base)):
            root = factor.as_base_exp()[0] if factor.is_Pow else factor
            regions = [part for own in regions for signs in (POSITIVE, NEGATIVE) for part in _side(own, root, signs, x)]
    if any(part.has(x) for part in weight.atoms(sympy.tan)):
        raise LimitError("symprob does not integrate a tangent")
    return regions


def _side(region: Region, root: Expr, signs: Signs, x: Expr) -> Iterable[Region]:
    return solved(region, root, signs, x) if root.has(x) else [region] * (signs == POSITIVE)


def strips(region: Region, x: Expr) -> Iterator[Strip]:
    """Exclusive, and together the region. Of a variable that is not whole, single values are left out."""
    for rest, bounds in bounds_in(region, x):
        if is_whole(x):
            lows = [_round(end, signs, 1) for end, signs in bounds if -1 not in signs]
            highs = [_round(end, signs, -1) for end, signs in bounds if 1 not in signs]
        elif any(signs == ZERO for _, signs in bounds):
            continue
        else:
            lows, highs = ([end for end, signs in bounds if sign in signs] for sign in (1, -1))
        exact = next((end for end, signs in bounds if signs == ZERO and is_whole(end)), None)
        if exact is not None:
            gaps = (*(exact - low for low in lows), *(high - exact for high in highs))
            yield from (Strip(exact, exact, own) for own in all_of(rest, (Condition(gap, NONNEGATIVE) for gap in gaps)))
            continue
        for low, below in _tightest(rest, lows, 1):
            for high, both in _tightest(below, highs, -1):
                is_endless = low.is_infinite or high.is_infinite
                wide = [both] if is_endless else simply(both, high - low, NONNEGATIVE if is_whole(x) else POSITIVE)
                yield from (Strip(low, high, own) for own in wide)


def _round(end: Expr, signs: Signs, way: int) -> Expr:
    """The first whole number from an end on, going that way."""
    if 0 in signs:
        return sympy.ceiling(end) if way > 0 else sympy.floor(end)
    return way + (sympy.floor(end) if way > 0 else sympy.ceiling(end))


def _tightest(region: Region, ends: Sequence[Expr], way: int) -> Iterator[tuple[Expr, Region]]:
    ends = list(dict.fromkeys(ends))
    for end in list(ends):
        if any(other != end and region.signs(way * (other - end)) <= NONNEGATIVE for other in ends):
            ends.remove(end)
    if not ends:
        yield -way * sympy.oo, region
    for i, end in enumerate(ends):
        tests = (Condition(way * (end - other), POSITIVE if j < i else NONNEGATIVE) for j, other in enumerate(ends))
        yield from ((end, own) for own in all_of(region, tests))


def _at_a_point(piece: Piece, point: Expr, x: Expr) -> Iterator[Piece]:
    """The change of variables: at each root, the weight over the size of the slope."""
    others = tuple(other for other in piece.points if other is not point)
    free = Region(condition for condition in piece.region.conditions if x not in condition.gap.free_symbols)
    is_periodic = any(wave.has(x) for wave in point.atoms(sympy.sin, sympy.cos, sympy.tan))
    for region in solved(piece.region if is_periodic else free, point, ZERO, x):
        lines = (coefficients(gap, x, 1) for gap, signs in region.conditions if signs == ZERO and gap.has(x))
        if not (line := next(lines, None)):
            continue
        root = sympy.expand_mul(-line[0] / line[1])
        new = [condition for condition in region.conditions if condition not in free.conditions]
        moved = [*new, *(condition for condition in piece.region.conditions if condition not in free.conditions)]
        slope = sympy.powsimp(point.diff(x).xreplace({x: root}))
        for own in all_of(free, (Condition(gap.xreplace({x: root}), signs) for gap, signs in moved)):
            if own.sign(slope) == 0:
                continue
            for sign, signs in ((1, POSITIVE), (-1, NEGATIVE)):
                for part in simply(own, slope, signs):
                    weight = piece.weight.xreplace({x: root}) * sign / slope
                    yield Piece(weight, part, tuple(other.xreplace({x: root}) for other in others))


def _value_by_value(piece: Piece, x: Expr) -> Iterator[Piece]:
    for low, high, rest in strips(piece.region, x):
        if not (count := high - low + 1).is_Integer or count > MAX_PIECES:
            raise UnsolvedError
        for value in (low + i for i in range(int(count))):
            yield Piece(piece.weight.xreplace({x: value}), rest, tuple(p.xreplace({x: value}) for p in piece.points))
