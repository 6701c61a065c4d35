"""Where a formula in cases is greatest. The sign of its slope is shown between each two places that could be it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cmp_to_key
from itertools import pairwise
from typing import NamedTuple

import sympy

from symprob.algebra.calculus.cases import Case
from symprob.algebra.calculus.growth import limit
from symprob.algebra.calculus.isolation import all_of, simply, solved
from symprob.algebra.calculus.neatness import neat
from symprob.algebra.calculus.pieces import strips
from symprob.algebra.calculus.piecewise import Branch, Branches
from symprob.algebra.calculus.regions import ANY, NONNEGATIVE, POSITIVE, ZERO, Condition, Region, factors
from symprob.algebra.calculus.solutions import solutions
from symprob.errors import LimitError
from symprob.terms.expressions import Expr

_FACTORIAL = sympy.factorial


class Arc(NamedTuple):
    """One formula between two ends, with the places where its slope is 0 and the signs of that between them.

    Where the formula is positive, the slope is that of its `logarithm`. For whole x, it is the `ratio` of the next
    value to this one, less 1.
    """

    formula: Expr
    low: Expr
    high: Expr
    slope: Expr
    logarithm: Expr | None = None
    ratio: Expr | None = None
    turns: tuple[Expr, ...] = ()
    signs: tuple[int, ...] = ()


class Peak(NamedTuple):
    """A value that the formula has from `low` to `high`, or if it is not `reached` only comes close to."""

    low: Expr
    high: Expr
    value: Expr
    is_reached: bool = True


class Survey(NamedTuple):
    """All this holds where the other letters are in `scope`. The `best` peaks are equally high."""

    arcs: Sequence[Arc]
    peaks: Sequence[Peak]
    best: Sequence[Peak]
    scope: Region


def surveyed(cases: Branches, x: Expr) -> Survey:
    """SymPy must not know the sign of x, so that the regions say all that is known of it."""
    found = [(value, strip) for value, region in cases if value is not None for strip in strips(region, x)]
    live = [(value, strip) for value, strip in found if value != 0]
    if not live:
        raise LimitError("this is 0 or undefined at every value")
    scope = live[0][1].region
    if not all(strip.region.is_within(scope) and scope.is_within(strip.region) for _, strip in live):
        raise LimitError("the range to search depends on how the other letters compare; give them values or an order")
    for constant in sympy.Mul.make_args(factors(live[0][0])) if not live[1:] else ():
        base = constant.as_base_exp()[0]
        if not constant.has(x) and len(signs := scope.signs(base)) == 2 and 0 in signs:  # At 0, every x is as good.
            scope = Region((*scope.conditions, Condition(base if 1 in signs else -base)))
    for factor in sympy.Mul.make_args(live[0][0]) if not live[1:] else ():  # The counts in a likelihood are above 0.
        if factor.is_Pow and factor.base.has(x) and not factor.exp.has(x) and len(scope.signs(factor.exp)) == 3:
            scope = Region((*scope.conditions, Condition(factor.exp)))
    arcs = []
    for value, (low, high, _) in live:
        arc, scope = _with_turns(_arc(value, low, high, x, scope), x, scope)
        arcs.append(arc)
    arcs = [_with_signs(arc, x, scope) for arc in arcs]
    peaks = [peak for arc in arcs for peak in (_whole_peaks(arc, x) if x.is_integer else _peaks(arc, x, cases, scope))]
    if not all(arc.logarithm is not None or arc.ratio is not None for arc in arcs):
        peaks += (Peak(own.low, own.high, value) for value, own in found if value == 0)
    peaks = list(dict.fromkeys(peaks))
    best = [
        peak for peak in peaks if all(peak is other or _order(peak.value, other.value, scope) >= 0 for other in peaks)
    ]
    return Survey(arcs, peaks, [peak for peak in best if peak.is_reached] or best, scope)


def lowest(cases: Branches, x: Expr) -> Survey:
    """The same for the least value: the peaks of the negative, turned back over."""
    found = surveyed([Branch(None if value is None else -value, region) for value, region in cases], x)
    if any(arc.ratio is not None for arc in found.arcs):
        raise LimitError("over whole numbers, symprob finds the least value only among values that are listed")
    arcs = [
        arc._replace(
            formula=-arc.formula,
            slope=-arc.slope if arc.logarithm is None else factors(-arc.formula.diff(x)),
            logarithm=None,
            signs=tuple(-sign for sign in arc.signs),
        )
        for arc in found.arcs
    ]
    peaks, best = ([peak._replace(value=-peak.value) for peak in own] for own in (found.peaks, found.best))
    return Survey(arcs, peaks, best, found.scope)


def _between(scope: Region, x: Expr, low: Expr, high: Expr) -> list[Region]:
    return all_of(scope, (Condition(gap) for gap in (x - low, high - x) if not gap.has(sympy.oo, -sympy.oo)))


def _sign_in(regions: Sequence[Region], formula: Expr) -> int | None:
    if formula == 0:
        return 0
    for sign in (1, -1):
        if all(own.sign(factors(formula)) == sign for own in regions):
            return sign
    return next((s for s in (1, -1) if not any(any(simply(own, formula, ANY - {s})) for own in regions)), None)


def _arc(formula: Expr, low: Expr, high: Expr, x: Expr, scope: Region) -> Arc:
    if formula.has(sympy.Abs, sympy.floor, sympy.Min, sympy.Max, sympy.Integral, sympy.Sum) or formula.is_infinite:
        raise LimitError("symprob can find no slope for this")
    if x.is_integer:
        inside = _between(scope, x, low - 1, high + 1)
        formula = _with_positive_bases(formula, inside)
        if not _is_positive(formula, inside):
            raise LimitError("over whole numbers, symprob finds the greatest value only of something positive")
        counted = _in_factorials(formula)
        ratio = factors(sympy.combsimp(sympy.powsimp(counted.xreplace({x: x + 1}) / counted)))
        return Arc(formula, low, high, ratio - 1, ratio=ratio)
    inside = _between(scope, x, low, high)
    formula = _with_positive_bases(formula, inside)
    for base in (part.base for part in formula.atoms(sympy.Pow) if part.base.has(x) and not part.exp.is_positive):
        if not _sign_in(inside, base):
            raise LimitError("this may have a pole within the range")
    if formula.is_Add or not formula.has(x) or not _is_positive(formula, inside):
        return Arc(formula, low, high, factors(formula.diff(x)))
    logarithm = _logarithm(formula, inside)
    return Arc(formula, low, high, logarithm.diff(x), logarithm)


def _in_factorials(formula: Expr) -> Expr:
    return formula.replace(sympy.binomial, lambda n, k: _FACTORIAL(n) / _FACTORIAL(k) / _FACTORIAL(n - k))


def _is_positive(formula: Expr, inside: Sequence[Region]) -> bool:
    counted = _in_factorials(formula)
    sizes = [part.args[0] + 1 for part in counted.atoms(_FACTORIAL)]
    return all(own.signs(part) == POSITIVE for own in inside for part in (*sizes, counted))


def _with_positive_bases(formula: Expr, inside: Sequence[Region]) -> Expr:
    """(1 − p)^k, where factoring has left (−1)^k (p − 1)^k."""
    turned = {
        part: (-part.base) ** part.exp * sympy.S.NegativeOne**-part.exp
        for part in formula.atoms(sympy.Pow)
        if part.exp.is_integer and not part.exp.is_number and part.base.is_Add and _sign_in(inside, part.base) == -1
    }
    return sympy.powsimp(formula.xreplace(turned), combine="exp") if turned else formula


def _logarithm(formula: Expr, inside: Sequence[Region]) -> Expr:
    """The formula is positive, so each factor enters by its size."""
    terms = []
    for factor in sympy.Mul.make_args(formula):
        base, exponent = factor.as_base_exp()
        if not (sign := 1 if base is sympy.E or isinstance(base, sympy.binomial) else _sign_in(inside, base)):
            return sympy.log(formula)
        terms.append(exponent * sympy.log(sign * base))
    return sympy.Add(*terms)


def _real(arc: Arc, x: Expr) -> tuple[Expr, Expr, Expr]:
    """The slope in a real letter, and the end of the range on which it says anything."""
    t = sympy.Dummy(real=True) if x.is_integer else x
    return arc.slope.xreplace({x: t}), t, arc.high - 1 if x.is_integer else arc.high


def _with_turns(arc: Arc, x: Expr, scope: Region) -> tuple[Arc, Region]:
    """With other letters about, a turn may lie inside the range for only some values of them. Those are kept."""
    slope, t, high = _real(arc, x)
    inside = _between(scope, t, arc.low, high)
    if slope == 0 or not inside or all(own.sign(factors(slope)) for own in inside):
        return arc, scope
    top = sympy.numer(sympy.together(slope))
    flat = (part for own in inside for part in solved(own, top, ZERO, t))
    turning = (own for own in flat if all(gap.has(t) for gap, signs in own.conditions if signs == ZERO))
    roots = [own for part in turning for own in solutions(part, [t]) if t in own.values]
    turns = list(dict.fromkeys(own.values[t] for own in roots))
    for gap in (gap for turn in turns for gap in (turn - arc.low, high - turn) if not gap.has(sympy.oo, -sympy.oo)):
        top, bottom = sympy.fraction(sympy.together(gap))
        sizes = (top, bottom) if scope.signs(bottom) <= NONNEGATIVE else (top * bottom,)
        if needs := tuple(Condition(own) for own in sizes if _sign_in([scope], own) != 1):
            parts = all_of(scope, needs)
            if turns[1:] or not parts:
                raise LimitError("the number of turning points depends on the other letters")
            scope = Region((*scope.conditions, *needs)) if parts[1:] else parts[0]
    return arc._replace(turns=tuple(sorted(turns, key=cmp_to_key(lambda a, b: _order(a, b, scope))))), scope


def _with_signs(arc: Arc, x: Expr, scope: Region) -> Arc:
    slope, t, high = _real(arc, x)
    rest = factors(slope / sympy.Mul(*(t - turn for turn in arc.turns)))
    whole = _between(scope, t, arc.low, high)
    if arc.turns and len(found := {own.sign(rest) for own in whole}) == 1 and (sign := found.pop()):
        return arc._replace(signs=tuple(sign * (-1) ** i for i in reversed(range(len(arc.turns) + 1))))
    signs = [_sign_in(_between(scope, t, *ends), slope) for ends in pairwise((arc.low, *arc.turns, high))]
    if None in signs or (x.is_integer and arc.low != arc.high and not _between(scope, t, arc.low, high)):
        raise LimitError("symprob cannot tell where this rises and where it falls")
    return arc._replace(signs=tuple(sign or 0 for sign in signs))


def _order(first: Expr, second: Expr, scope: Region) -> int:
    if first == second or first.is_infinite or second.is_infinite:
        return 0 if first == second else 1 if first is sympy.oo or second is -sympy.oo else -1
    return Case(scope).sign(neat(first - second))


def _peaks(arc: Arc, x: Expr, cases: Branches, scope: Region) -> Iterator[Peak]:
    if arc.signs == (0,):
        yield Peak(arc.low, arc.high, arc.formula)
    for turn, around in zip(arc.turns, pairwise(arc.signs), strict=True):
        if around == (1, -1):
            yield Peak(turn, turn, neat(arc.formula.xreplace({x: turn})))
    for end, side, sign in ((arc.low, 1, arc.signs[0]), (arc.high, -1, arc.signs[-1])):
        there = _value_at(cases, x, end, scope) if end.is_finite is not False else None
        is_low = there is None or (there == 0 and arc.logarithm is not None)
        if sign != -side and is_low:
            continue
        near = neat(limit(arc.formula, x, end, side, Case(scope)))
        is_joined = there is not None and neat(there - near) == 0
        yield from [Peak(end, end, near, is_joined)] * (sign == -side)
        yield from [Peak(end, end, there)] * (not is_joined and not is_low)


def _value_at(cases: Branches, x: Expr, end: Expr, scope: Region) -> Expr | None:
    for value, region in cases:
        if value is not None and all(
            scope.signs(neat(gap.xreplace({x: end}))) <= signs for gap, signs in region.conditions
        ):
            there = value.xreplace({x: end})
            is_open = any(part.base == 0 for part in there.atoms(sympy.Pow))
            there = (
                there.replace(lambda p: p.is_Pow and p.base == 0 and scope.sign(p.exp) == 1, lambda _: sympy.S.Zero)
                if is_open
                else there
            )
            return None if there.has(sympy.nan, sympy.zoo) else neat(there)
    return None


def _whole_peaks(arc: Arc, x: Expr) -> Iterator[Peak]:
    """Only a single rise and fall, in which nothing needs comparing. A ratio of just 1 makes two values tie."""
    places: Sequence[Expr]
    if arc.low == arc.high or arc.signs in ((1,), (-1,)):
        end, step = (arc.high, -1) if arc.signs == (1,) else (arc.low, 1)
        is_tied = arc.low != arc.high and end.is_finite and neat(arc.slope.xreplace({x: end + min(step, 0)})) == 0
        places = [end, end + step] if is_tied else [end]
    elif arc.signs == (1, -1) and (turn := arc.turns[0]).is_number:
        places = [turn, turn + 1] if turn.is_Integer else [sympy.ceiling(turn)]
    else:
        raise LimitError("over whole numbers, symprob needs one rise and one fall, at a place that is a number")
    if places[0].is_infinite:
        yield Peak(places[0], places[0], sympy.oo, False)
    else:
        yield from (Peak(place, place, neat(arc.formula.xreplace({x: places[0]}))) for place in sorted(places, key=str))
