"""A function of one variable, from left to right: its formulas, where it rises, and where it reaches a height."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import sympy
from flint import arb, fmpq

from symprob.algebra.calculus.cases import Case
from symprob.algebra.calculus.crossings import Place, crossing, enclosed, fraction, roots_between, value_at
from symprob.algebra.calculus.growth import limit
from symprob.algebra.calculus.isolation import bounds_in, solved
from symprob.algebra.calculus.neatness import neat
from symprob.algebra.calculus.pieces import strips
from symprob.algebra.calculus.piecewise import Branches
from symprob.algebra.calculus.regions import NEGATIVE, POSITIVE, ZERO, Condition, Region
from symprob.algebra.calculus.solutions import sample
from symprob.algebra.polynomial.bisection import simplest
from symprob.errors import LimitError
from symprob.limits import attempt, check_time
from symprob.terms.expressions import Expr
from symprob.terms.functions import to_sympy

BY_CASES = "this differs from one range of the parameters to another; pick one with `assuming`"
NEEDS_NUMBERS = "this has no closed form that symprob can find, so it needs numbers for its parameters"
_EFFORT = 4_000


class Stretch(NamedTuple):
    low: Expr
    high: Expr
    formula: Expr


class Slope(NamedTuple):
    """A stretch on which the function rises (1), falls (−1) or is level."""

    low: Place
    high: Place
    formula: Expr
    way: int


class Graph:
    """`region` is where the other symbols can be. The function must have the same stretches all over it."""

    def __init__(self, cases: Branches, x: Expr) -> None:
        found = [(strip, value) for value, region in cases if value is not None for strip in strips(region, x)]
        self.x, self.region = x, found[0][0].region
        if not all(self._is_all(strip.region) and strip.region.is_within(self.region) for strip, _ in found):
            raise LimitError(BY_CASES)
        self.stretches: list[Stretch] = []
        for own in self._in_order([Stretch(strip.low, strip.high, value) for strip, value in found]):
            goes_on = bool(self.stretches) and self.stretches[-1].formula == own.formula and not own.formula.has(x)
            self.stretches.append(own._replace(low=self.stretches.pop().low) if goes_on else own)

    def _is_all(self, region: Region) -> bool:
        return self.region.is_within(region)

    def _in_order(self, stretches: Sequence[Stretch]) -> list[Stretch]:
        formulas = (*(own.low for own in stretches), *(gap for gap, _ in self.region.conditions))
        point = sample(self.region, sorted({x for own in formulas for x in own.free_symbols}, key=str)) or {}
        return sorted(stretches, key=lambda own: own.low.xreplace(point))

    @property
    def live(self) -> list[Stretch]:
        return [own for own in self.stretches if own.formula != 0]

    @property
    def letters(self) -> set[Expr]:
        return {x for own in self.stretches for part in own for x in part.free_symbols} - {self.x}

    def need_numbers(self) -> None:
        if self.letters:
            raise LimitError(NEEDS_NUMBERS)

    def near(self, formula: Expr, end: Expr, side: int) -> Expr:
        """The limit from above (side 1) or from below."""
        if formula.has(sympy.Integral) and any(self.x in part.free_symbols for part in formula.atoms(sympy.Integral)):
            empty = {
                part: sympy.S.Zero for part in formula.atoms(sympy.Integral) if {*part.limits[0][1:]} == {self.x, end}
            }
            return formula.xreplace(empty).xreplace({self.x: end})
        return limit(formula, self.x, end, side, Case(self.region))

    def compare(self, first: Expr, second: Expr) -> int:
        if first == second:
            return 0
        if first.is_infinite or second.is_infinite:
            return 1 if first is sympy.oo or second is -sympy.oo else -1
        if not (gap := first - second).free_symbols and ((size := enclosed(gap)) > 0 or size < 0):
            return 1 if size > 0 else -1
        if gap.has(sympy.Integral) or (sign := self.region.sign(neat(gap))) is None:
            raise LimitError(BY_CASES if gap.free_symbols else "two numbers here are too close to tell apart")
        return sign

    def at(self, point: Expr, side: int) -> Expr:
        """Just above the point (side 1), or just below."""
        own = next((own for own in self.stretches if self.compare(own.high, point) > (side - 1) // 2), None)
        return self.near((own or self.stretches[-1]).formula, point, side)

    def ball_at(self, point: Expr) -> arb:
        """For a function with no jumps."""
        own = next(own for own in self.stretches if point <= own.high)
        if point.is_Rational and point != own.high:
            return value_at(own.formula, self.x, fraction(point))
        return enclosed(self.near(own.formula, point, -1))

    def inside(self, stretch: Stretch) -> Region:
        gaps = (self.x - stretch.low, stretch.high - self.x)
        return Region((*self.region.conditions, *(Condition(gap) for gap in gaps if not gap.has(sympy.oo, -sympy.oo))))

    def reaching(self, stretch: Stretch, height: Expr) -> Place:
        """The one place within a rising stretch where the function has this height."""
        gap = stretch.formula - height
        with attempt(_EFFORT):
            if not gap.has(sympy.Integral) and (root := self._only_root(stretch, gap)) is not None:
                return Place(root)
        check_time(0)
        if (gap.free_symbols | stretch.low.free_symbols | stretch.high.free_symbols) - {self.x}:
            raise LimitError(NEEDS_NUMBERS)
        return self._guessed(crossing(lambda point: value_at(gap, self.x, point), stretch.low, stretch.high), gap)

    def _only_root(self, stretch: Stretch, gap: Expr) -> Expr | None:
        parts = (own for part in solved(self.inside(stretch), gap, ZERO, self.x) for own in bounds_in(part, self.x))
        roots = {end for _, bounds in parts for end, signs in bounds if signs == ZERO}
        if len(roots) != 1 or (root := _by_radicals(roots.pop())).has(sympy.CRootOf):
            return None
        signs = {part: self.region.sign(part.args[0]) for part in root.atoms(sympy.Abs)}
        return _shortest(root.xreplace({part: sign * part.args[0] for part, sign in signs.items() if sign}))

    def _guessed(self, place: Place, gap: Expr) -> Place:
        """A short fraction that is so close, or such a multiple of π, may be the root itself."""
        for unit in (sympy.S.One, sympy.pi) if not gap.has(sympy.Integral) else ():
            guess = to_sympy(simplest(*(end / fraction(unit) for end in place.ends)))
            if guess.q < 10**4 and gap.xreplace({self.x: guess * unit}).equals(0):
                return Place(guess * unit)
        return place

    def slopes(self) -> list[Slope]:
        return [slope for stretch in self.stretches for slope in self._slopes(stretch)]

    def _slopes(self, stretch: Stretch) -> list[Slope]:
        low, high, formula = stretch
        if self.x not in formula.free_symbols:
            return [Slope(Place(low), Place(high), formula, 0)]
        factors = sympy.Mul.make_args(sympy.factor_terms(formula))
        shape = sympy.Mul(*(own for own in factors if self.x in own.free_symbols or not own.has(sympy.Integral)))
        if shape.has(sympy.Integral):
            raise LimitError("the density has no closed form")
        # The logarithm of a product has the simpler slope, and the same sign since the function is positive.
        of_log = sympy.together(
            sympy.Add(*(sympy.powsimp(own.diff(self.x) / own) for own in sympy.Mul.make_args(shape)))
        )
        for change in (of_log, shape.diff(self.x)):
            with attempt(_EFFORT):
                if (found := self._by_signs(stretch, change)) is not None:
                    return found
        check_time(0)
        if self.letters:
            raise LimitError("symprob cannot tell where this rises for all values of its parameters; try `assuming`")
        return list(self._by_digits(stretch, shape.diff(self.x)))

    def _by_signs(self, stretch: Stretch, change: Expr) -> list[Slope] | None:
        ways: dict[Stretch, int] = {}
        for way, signs in ((1, POSITIVE), (-1, NEGATIVE)):
            for part in solved(self.inside(stretch), change, signs, self.x):
                for low, high, rest in strips(part, self.x):
                    if not self._is_all(rest):
                        return None
                    ways[Stretch(low, high, stretch.formula)] = way
        return [
            Slope(_place(own.low), _place(own.high), own.formula, ways[own]) for own in self._in_order([*ways])
        ] or None

    def _by_digits(self, stretch: Stretch, change: Expr) -> Iterator[Slope]:
        a, b = self._calm(stretch, change, -1), self._calm(stretch, change, 1)
        roots = [self._guessed(root, change) for root in roots_between(change, self.x, a, b)] if a < b else []
        inner = [a, *(fraction(root.value) for root in roots), b]
        cuts = [Place(stretch.low), *roots, Place(stretch.high)]
        for (low, high), (left, right) in zip(pairwise(cuts), pairwise(inner), strict=True):
            yield Slope(low, high, stretch.formula, 1 if value_at(change, self.x, (left + right) / 2) > 0 else -1)

    def _calm(self, stretch: Stretch, change: Expr, way: int) -> fmpq:
        """A point beyond which the slope keeps one sign. At a finite end, it is closer than any digit that is shown."""
        end, other = (stretch.high, stretch.low) if way > 0 else (stretch.low, stretch.high)
        if end.is_finite:
            return fraction(end) - way * fmpq(1, 10**14) * min(1, fraction(abs(end - other)) if other.is_finite else 1)
        start = sympy.ceiling(abs(other)) + 1 if other.is_finite else sympy.S.One
        for cut in (start * 3**power + sympy.Rational(1, 7) for power in range(25)):
            if _keeps_its_sign(change.xreplace({self.x: way * self.x}), self.x, cut):
                return way * fraction(cut)
        raise LimitError("symprob cannot tell where this density rises and where it falls")


def _keeps_its_sign(formula: Expr, x: Expr, cut: Expr) -> bool:
    """Beyond the cut, as it does if one term outweighs those against it, and they shrink beside it."""
    beyond = Region([Condition(x - cut)])
    if beyond.sign(formula):
        return True
    terms = sympy.Add.make_args(sympy.expand_mul(formula))
    leader = max(terms, key=lambda term: abs(value_at(term, x, fraction(cut))).mid())
    if not (sign := beyond.sign(leader)):
        return False
    against = [sympy.powsimp(-term / leader) for term in terms if beyond.sign(term) != sign]
    shrink = all(beyond.sign(share) == 1 and 1 not in beyond.signs(share.diff(x)) for share in against)
    return shrink and bool(value_at(sympy.Add(*against), x, fraction(cut)) < 1)


def _by_radicals(root: Expr) -> Expr:
    """A root of a quadratic in x² has a short formula."""
    if not isinstance(root, sympy.CRootOf) or root.poly.degree() != 4 or any(root.poly.all_coeffs()[1::2]):
        return root
    a, _, b, _, c = root.poly.all_coeffs()
    squares = (sympy.expand((-b + sign * sympy.sqrt(b**2 - 4 * a * c)) / (2 * a)) for sign in (1, -1))
    return sympy.sign(root.evalf()) * sympy.sqrt(min(squares, key=lambda own: abs(own - root.evalf(40) ** 2)))


def _place(value: Expr) -> Place:
    """A root of a polynomial that has no formula says no more than its digits do."""
    if not value.has(sympy.CRootOf) or value.free_symbols:
        return Place(value)
    return Place(to_sympy(near := fraction(value)), abs(near) / 10**60)


def _shortest(root: Expr) -> Expr:
    """Taking a root of a product spreads it over the factors, so they may be better put back under it."""
    powers = {part.exp for part in sympy.Mul.make_args(root) if part.is_Pow and part.base.is_Add}
    whole = [sympy.expand(sympy.radsimp(root ** (1 / e))) ** e for e in powers if root.is_number and root.is_positive]
    return min(neat(root), root, *whole, key=sympy.count_ops)
