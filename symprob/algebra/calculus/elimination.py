"""Integrating a product of piecewise functions over all its variables, one at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, permutations
from typing import TypeAlias

import sympy

from symprob.algebra.calculus.isolation import all_of, by_sign
from symprob.algebra.calculus.pieces import Piece, merged, without
from symprob.algebra.calculus.polar import circling, in_polar
from symprob.algebra.calculus.regions import NONNEGATIVE, ZERO, Condition, Region, is_whole
from symprob.errors import LimitError
from symprob.limits import attempt, check_time
from symprob.terms.expressions import Expr

Function: TypeAlias = list[Piece]
_MAX_ORDERS, _EFFORT_FOR_AN_ORDER = 5, 20_000
_FEW_SYMBOLS = 2


def product(functions: Iterable[Function], region: Region) -> Function:
    found = [Piece(sympy.S.One, region)]
    for function in functions:
        found = merged(own for first in found for second in function for own in _times(first, second))
    return found


def _times(first: Piece, second: Piece) -> Iterator[Piece]:
    check_time()
    weights = first.weight, second.weight
    new = (condition for condition in second.region.conditions if condition not in first.region.conditions)
    for region in all_of(first.region, new):
        points = (*first.points, *second.points)
        if any(own.is_infinite for own in weights):
            scale = sympy.Mul(*(sympy.sign(own) if own.is_infinite else own for own in weights))
            yield from (Piece(sign * sympy.oo, part, points) for sign, part in _not_zero(scale, region))
        else:
            yield Piece(weights[0] * weights[1], region, points)


def _not_zero(formula: Expr, region: Region) -> list[tuple[int, Region]]:
    """Where it is not 0, with its sign. Elsewhere it leaves nothing even of an infinite integral."""
    if (sign := region.sign(formula)) is not None:
        return [(sign, region)] if sign else []
    if formula.is_Mul:
        first, rest = formula.as_two_terms()
        return [(a * b, own) for a, part in _not_zero(first, region) for b, own in _not_zero(rest, part)]
    if isinstance(formula, sympy.binomial) and is_whole(formula.args[0]):
        n, k = formula.args
        return [(1, part) for part in all_of(region, (Condition(gap, NONNEGATIVE) for gap in (k, n - k)))]
    if formula.is_Pow and region.signs(formula.base) <= NONNEGATIVE:
        ways = [Condition(formula.base)], [Condition(gap, ZERO) for gap in formula.args]
        return [(1, part) for way in ways for part in all_of(region, way)]
    return [(sign, part) for sign, part in by_sign(region, formula) if sign]


def integrated(functions: Sequence[Function], symbols: Sequence[Expr], region: Region) -> Function:
    """`symbols` has causes before their effects. Another order is tried where that leaves an integral undone."""
    if plane := circling((piece for function in functions for piece in function), symbols):
        own = [function for function in functions if not _symbols(function).isdisjoint(plane)]
        polar = sympy.Dummy("r", real=True), sympy.Dummy("θ", real=True)
        turned = [in_polar(piece, plane, *polar) for piece in product(own, region)]
        if None not in turned:
            others = [function for function in functions if _symbols(function).isdisjoint(plane)]
            whole = [piece for pieces in turned for piece in pieces or ()]
            return integrated([*others, whole], [*(x for x in symbols if x not in plane), *polar[::-1]], region)
    wide = [function for function in functions if len(_symbols(function) & {*symbols}) > _FEW_SYMBOLS]
    if several := next((function for function in wide if function[1:]), None):
        others = [function for function in functions if function is not several]
        return merged(own for piece in several for own in integrated([*others, [piece]], symbols, region))
    apart = [function for (piece,) in wide for function in _factors(piece, region)]
    functions = [*(function for function in functions if not any(function is own for own in wide)), *apart]
    found, failure = None, None
    try:
        found = _in_order(functions, symbols, region, is_free=True)
    except LimitError as error:
        check_time(0)
        failure = error
    if (found is None or _is_left(found)) and 1 < len(symbols) <= 3:
        for order in islice(permutations(symbols), 1, 1 + _MAX_ORDERS):
            with attempt(_EFFORT_FOR_AN_ORDER):
                other = _in_order(functions, order, region, is_free=False)
                if not _is_left(other):
                    return other
                found = other if found is None else found
    if found is None:
        raise failure or LimitError
    return found


def _factors(piece: Piece, region: Region) -> Iterator[Function]:
    """Each condition by itself, so that a variable is integrated with only what it stands in."""
    yield from ([Piece(factor, region)] for factor in sympy.Mul.make_args(piece.weight))
    yield from ([Piece(sympy.S.One, region, (point,))] for point in piece.points)
    own = (condition for condition in piece.region.conditions if condition not in region.conditions)
    yield from ([Piece(sympy.S.One, Region((*region.conditions, condition)))] for condition in own)


def _is_left(function: Function) -> bool:
    return any(piece.weight.has(sympy.Integral, sympy.Sum) for piece in function)


def _in_order(functions: Sequence[Function], symbols: Sequence[Expr], region: Region, is_free: bool) -> Function:
    waiting, own = list(symbols), [(function, _symbols(function)) for function in functions]
    while waiting:
        x = _next(waiting, own) if is_free else waiting[-1]
        waiting.remove(x)
        found = without(product((function for function, names in own if x in names), region), x)
        if not found:
            return []
        own = [*((function, names) for function, names in own if x not in names), (found, _symbols(found))]
    return product((function for function, _ in own), region)


def _symbols(function: Function) -> set[Expr]:
    return {name for piece in function for part in piece.formulas for name in part.free_symbols}


def _next(waiting: Sequence[Expr], functions: Sequence[tuple[Function, set[Expr]]]) -> Expr:
    """One that an equation fixes; or else the last of those that tie the fewest others together."""
    pieces = [piece for function, _ in functions for piece in function]
    held = {name for piece in pieces for point in piece.points for name in point.free_symbols if not is_whole(name)}
    equated = (gap for piece in pieces for gap, signs in piece.region.conditions if signs == ZERO)
    held |= {name for gap in equated for name in gap.free_symbols if is_whole(name) and abs(gap.diff(name)) == 1}

    def cost(x: Expr) -> tuple[bool, int, int]:
        own = [(function, names) for function, names in functions if x in names]
        return x not in held, len({name for _, names in own for name in names} & {*waiting}), len(own)

    return min(reversed(waiting), key=cost)
