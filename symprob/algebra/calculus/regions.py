"""Regions given by inequalities, and the signs that formulas have in them.

All that is said is true, but not all that is true is found: a region that is empty may not be seen to be.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple, TypeAlias

import sympy
from flint import fmpq

from symprob.errors import LimitError
from symprob.limits import check_time
from symprob.terms.evaluation import is_zero
from symprob.terms.expressions import Expr
from symprob.terms.functions import Phi, to_fmpq

Signs: TypeAlias = frozenset[int]
POSITIVE, ZERO, NEGATIVE = frozenset({1}), frozenset({0}), frozenset({-1})
NONNEGATIVE, NONZERO, ANY = POSITIVE | ZERO, POSITIVE | NEGATIVE, POSITIVE | ZERO | NEGATIVE
_MAX_ROWS, _MAX_OPERATIONS = 400, 80
_MAX_DEGREE = 200
_CLOSE = fmpq(1, 10**35)


class Condition(NamedTuple):
    """That `gap` is positive, is not negative, or is 0."""

    gap: Expr
    signs: Signs = POSITIVE

    @property
    def opposites(self) -> list[Condition]:
        if self.signs == ZERO:
            return [Condition(self.gap), Condition(-self.gap)]
        return [Condition(-self.gap, POSITIVE if 0 in self.signs else NONNEGATIVE)]


def conditions_for(gap: Expr, signs: Signs) -> list[Condition]:
    """The exclusive ways for a formula to have one of these signs."""
    if signs >= NONZERO:
        return [Condition(gap, signs - NEGATIVE), Condition(-gap)]
    return [Condition(-gap, turned(signs))] if -1 in signs else [Condition(gap, signs)] if signs else []


def turned(signs: Signs, sign: int = -1) -> Signs:
    return frozenset(sign * own for own in signs)


class Region:
    """Where all the conditions hold. Symbols that are declared whole take only whole values."""

    def __init__(self, conditions: Iterable[Condition] = ()) -> None:
        self.conditions = tuple(conditions)
        self._signs: dict[Expr, Signs] = {}

    def __repr__(self) -> str:
        return f"Region({[(gap, sorted(signs)) for gap, signs in self.conditions]})"

    def where(self, condition: Condition) -> Region | None:
        """None if that leaves nothing."""
        possible = self.signs(condition.gap)
        if possible <= condition.signs:
            return self
        return Region((*self.conditions, _tightened(condition))) if possible & condition.signs else None

    def with_signs(self, gap: Expr, signs: Signs) -> Iterator[Region]:
        if self.signs(gap) <= signs:
            yield self
        else:
            yield from filter(None, map(self.where, conditions_for(gap, signs)))

    def sign(self, formula: Expr) -> int | None:
        signs = self.signs(formula)
        return next(iter(signs)) if len(signs) == 1 else None

    def signs(self, formula: Expr) -> Signs:
        """Those that the formula may have here."""
        if formula.is_Rational:
            return POSITIVE if formula.p > 0 else NEGATIVE if formula.p else ZERO
        if formula not in self._signs:
            check_time(2)
            self._signs[formula] = ANY  # A formula among its own conditions is not asked about twice.
            self._signs[formula] = self._find(formula)
        return self._signs[formula]

    def _find(self, formula: Expr) -> Signs:
        if formula.is_number:
            return (
                ZERO
                if formula.is_finite and not formula.has(sympy.Integral, sympy.Sum) and is_zero(formula)
                else POSITIVE
                if _is_above(formula)
                else NEGATIVE
            )
        found = self._by_shape(formula)
        if len(found) > 1:
            found &= self._by_elimination(formula, found)
        is_curved = formula.is_Add and not all(atom.is_Symbol for atom in _linear(formula).weights)
        if len(found) > 1 and is_curved and (factored := factors(formula)).is_Mul | factored.is_Pow:
            found &= self._by_shape(factored)
        return found & self._by_ends(formula) if len(found) > 1 and is_curved else found

    def _by_ends(self, formula: Expr) -> Signs:
        """What is linear in a chance p is 1 − p times its value at 0, and p times its value at 1."""
        symbols = sorted(formula.free_symbols, key=str)
        for p in symbols if len(symbols) in (2, 3) and formula.is_polynomial() else ():
            if self.signs(p) | self.signs(1 - p) <= NONNEGATIVE and not formula.diff(p).has(p):
                ends = (formula.xreplace({p: end}) for end in (sympy.S.Zero, sympy.S.One))
                parts = (
                    product(self.signs(share), self.signs(end)) for share, end in zip((1 - p, p), ends, strict=True)
                )
                pairs = list(product(*({a * b for a, b in own} for own in parts)))
                return ANY if any(a * b < 0 for a, b in pairs) else frozenset(a or b for a, b in pairs)
        return ANY

    def _by_shape(self, formula: Expr) -> Signs:
        if formula.is_Symbol:
            return (NONNEGATIVE if formula.is_nonnegative else ANY) - (ZERO if formula.is_nonzero else frozenset())
        if formula.is_Mul:
            found = POSITIVE
            for factor in formula.args:
                found = frozenset(a * b for a, b in product(found, self.signs(factor)))
            return found
        if formula.is_Pow:
            base, exponent = self.signs(formula.base), formula.exp
            base = base - ZERO if exponent.is_negative else base
            if exponent.is_Integer:
                return frozenset(sign ** (2 - exponent.p % 2) for sign in base)
            return POSITIVE if base == POSITIVE else ANY if exponent.is_integer and -1 in base else NONNEGATIVE
        if isinstance(formula, sympy.exp | sympy.gamma | sympy.factorial | sympy.beta | Phi):
            return POSITIVE
        if isinstance(formula, sympy.sin | sympy.cos):
            angle = formula.args[0] + sympy.pi / 2 * int(isinstance(formula, sympy.cos))
            inside = self.signs(angle) | self.signs(sympy.pi - angle)
            return inside if inside <= NONNEGATIVE else ANY
        if isinstance(formula, sympy.asin | sympy.atan):
            return self.signs(formula.args[0])
        if isinstance(formula, sympy.log):
            return self.signs(formula.args[0] - 1)
        return NONNEGATIVE if isinstance(formula, sympy.Abs | sympy.binomial) else ANY

    def is_within(self, other: Region) -> bool:
        return all(own in self.conditions or self.signs(own.gap) <= own.signs for own in other.conditions)

    def _by_elimination(self, formula: Expr, candidates: Signs) -> Signs:
        """Each part that is not linear counts as one more unknown."""
        own = _linear(formula)
        pool = [row for condition in self.conditions for row in _rows(condition)]
        atoms, rows = set(own.weights), []
        while near := [row for row in pool if not atoms.isdisjoint(row.weights)]:
            pool = [row for row in pool if atoms.isdisjoint(row.weights)]
            rows += near
            atoms.update(atom for row in near for atom in row.weights)
        rows += (row for atom in atoms for row in self._limits(atom, formula))
        tests = {1: Condition(formula), 0: Condition(formula, ZERO), -1: Condition(-formula)}
        return frozenset(sign for sign in candidates if _is_feasible([*rows, *_rows(tests[sign])]))

    def _limits(self, atom: Expr, asked: Expr) -> Iterator[_Row]:
        if atom.is_number and not atom.has(sympy.oo, -sympy.oo):
            near = to_fmpq(sympy.Rational(atom.evalf(45)))
            yield _Row({atom: fmpq(1)}, abs(near) * _CLOSE - near, True)
            yield _Row({atom: fmpq(-1)}, abs(near) * _CLOSE + near, True)
            return
        for way in (1, -1) if isinstance(atom, sympy.asin | sympy.atan) else ():
            is_open = isinstance(atom, sympy.atan) or 0 not in self.signs(1 - way * atom.args[0])
            yield _Row({atom: fmpq(-way), sympy.pi: fmpq(1, 2)}, fmpq(0), is_open)
            yield from self._limits(sympy.pi, asked)
        signs = self._by_shape(atom) if atom.is_Symbol or atom == asked else self.signs(atom)
        for sign in (sign for sign in (1, -1) if -sign not in signs):
            yield _Row({atom: fmpq(sign)}, fmpq(0), 0 not in signs)
        for sign in (1, -1) if (beside_one := self._beside_one(atom)) != ANY else ():
            if -sign not in beside_one:
                yield _Row({atom: fmpq(sign)}, fmpq(-sign), 0 not in beside_one)

    def _beside_one(self, atom: Expr) -> Signs:
        """The signs of the atom less 1."""
        if isinstance(atom, Phi):
            return NEGATIVE
        if isinstance(atom, sympy.exp):
            return self.signs(atom.args[0])
        if atom.is_Pow and self.signs(atom.base) <= NONNEGATIVE:
            return frozenset(a * b for a, b in product(self.signs(atom.base - 1), self.signs(atom.exp)))
        return ANY


def _is_above(number: Expr) -> bool:
    if (value := number if number.is_infinite else number.evalf(30, maxn=5000)).is_comparable or value.is_infinite:
        return bool(value > 0)
    raise LimitError("symprob cannot tell the sign of a number here")


@lru_cache(1024)
def factors(formula: Expr) -> Expr:
    """SymPy does not heed the time limit, so a long formula stays as it is."""
    check_time(20)
    sizes = (size for own in formula.atoms(sympy.exp) for size in sympy.expand(own.args[0]).atoms(sympy.Rational))
    if any(abs(size.p) > _MAX_DEGREE for size in sizes):  # To SymPy, exp(1000 x) is a power of exp(x).
        return formula
    return sympy.factor(sympy.together(formula)) if sympy.count_ops(formula) <= _MAX_OPERATIONS else formula


def is_whole(formula: Expr) -> bool:
    return bool(formula.is_integer)


def _tightened(condition: Condition) -> Condition:
    is_strict = condition.signs == POSITIVE
    return Condition(condition.gap - 1, NONNEGATIVE) if is_strict and is_whole(condition.gap) else condition


class _Row(NamedTuple):
    """That the atoms, with these weights and the constant, add up to more than 0, or to at least 0."""

    weights: dict[Expr, fmpq]
    constant: fmpq
    is_strict: bool = False


@lru_cache(4096)
def _linear(formula: Expr) -> _Row:
    weights: dict[Expr, fmpq] = {}
    constant = fmpq(0)
    for term in sympy.Add.make_args(formula):
        size, atom = term.as_coeff_Mul(rational=True)
        if atom == 1:
            constant += to_fmpq(size)
        else:
            weights[atom] = to_fmpq(size)
    return _Row(weights, constant)


@lru_cache(4096)
def _rows(condition: Condition) -> tuple[_Row, ...]:
    gap, signs = _tightened(condition)
    above = _linear(gap)._replace(is_strict=0 not in signs)
    return (above, _linear(-gap)) if signs == ZERO else (above,)


def _is_feasible(rows: Sequence[_Row]) -> bool:
    """By Fourier–Motzkin elimination."""
    while True:
        check_time(len(rows) / 20)
        if any(row.constant < 0 or (row.constant == 0 and row.is_strict) for row in rows if not row.weights):
            return False
        rows = [row for row in rows if row.weights]
        if not rows or len(rows) > _MAX_ROWS:
            return True
        sides: dict[Expr, tuple[list[_Row], list[_Row]]] = {}
        for row in rows:
            for atom, weight in row.weights.items():
                sides.setdefault(atom, ([], []))[weight < 0].append(row)
        atom = min(sides, key=lambda atom: len(sides[atom][0]) * len(sides[atom][1]))
        rows = [*(row for row in rows if atom not in row.weights), *(_without(atom, *p) for p in product(*sides[atom]))]


def _without(atom: Expr, low: _Row, high: _Row) -> _Row:
    scale = -low.weights[atom] / high.weights[atom]
    weights = dict(low.weights)
    for other, weight in high.weights.items():
        weights[other] = weights.get(other, 0) + scale * weight
    kept = {other: weight for other, weight in weights.items() if weight}
    return _Row(kept, low.constant + scale * high.constant, low.is_strict or high.is_strict)


def added(terms: Iterable[Expr]) -> Expr:
    """SymPy keeps a formula beside infinity unless it knows the formula to be finite."""
    terms = list(terms)
    return sympy.Add(*([term for term in terms if term in (sympy.oo, -sympy.oo)] or terms))
