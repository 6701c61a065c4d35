"""Exact bounds from z3: close in on a bound, guess it, and have z3 prove the guess.

z3's own optimiser is not used, because some releases wrongly report infinity on nonlinear problems.
"""

from __future__ import annotations

from collections.abc import Sequence

import mpmath
import sympy
from flint import fmpq

from symprob.algebra.linear.regions import End
from symprob.algebra.polynomial import z3_client
from symprob.algebra.polynomial.points import Solution
from symprob.algebra.polynomial.polynomials import Quotient
from symprob.algebra.polynomial.systems import Constraint
from symprob.errors import LimitError
from symprob.terms.evaluation import is_zero
from symprob.terms.expressions import Expr
from symprob.terms.functions import to_fmpq, to_sympy

_JUMPS = 3
_HUGE = sympy.Integer(10) ** 24
_ROUNDS = 170
# Halvings that a simple fraction must survive before the costly proof that values come ever closer to it.
_PATIENCE = 14


def simplest(low: fmpq, high: fmpq) -> fmpq:
    """The fraction with the smallest denominator from low to high."""
    if low <= 0 <= high:
        return fmpq(0)
    if high < 0:
        return -simplest(-high, -low)
    if low.ceil() <= high:
        return fmpq(low.ceil())
    return low.floor() + 1 / simplest(1 / (high - low.floor()), 1 / (low - low.floor()))


class Bisection:
    """In the assertions, `t` is the function's value times `sign`, so that both ends are found as suprema."""

    def __init__(
        self, value: Quotient, unknowns: list[int], constraints: Sequence[Constraint], enclosure: list[Expr]
    ) -> None:
        self._value = value
        self._unknowns = unknowns
        self._names = [*(f"x{i}" for i in unknowns), "t"]
        self._facts = [z3_client.assertion(item) for item in (*constraints, Constraint(value.bottom, "!="))]
        self._enclosure = enclosure
        self._sign = 1

    def ends(self) -> tuple[End[Solution], End[Solution]]:
        first = self._find("true")
        assert first is not None
        if self._find("(distinct t r)", first.value) is None:
            return first, first
        high = self._supremum(first)
        self._sign = -1
        low = self._supremum(End(-first.value, first.point))
        return End(-low.value, low.point), high

    def values(self, most: int) -> list[Expr] | None:
        """All the values that the function takes, unless there are more than so many."""
        found: list[Expr] = []
        while len(found) <= most:
            others = " ".join(f"(not {z3_client.pinned('t', value)})" for value in found)
            if (another := self._find(f"(and true {others})")) is None:
                return sorted(found)
            found.append(another.value)
        return None

    def _region(self) -> list[str]:
        top, bottom = z3_client.polynomial(self._value.top * self._sign), z3_client.polynomial(self._value.bottom)
        return [*self._facts, f"(= {top} (* t {bottom}))"]

    def _find(self, claim: str, r: Expr = sympy.S.Zero) -> End[Solution] | None:
        assertions = [*self._region(), z3_client.pinned("r", r), claim]
        values = z3_client.solve([*self._names, "r"], assertions, self._names)
        return None if values is None else End(values[-1], dict(zip(self._unknowns, values, strict=False)))

    def _exceeding(self, bound: Expr) -> End[Solution] | None:
        found = self._find("(> t r)", bound)
        side = (self._sign + 1) // 2
        if found is None and bound < self._sign * self._enclosure[side]:
            self._enclosure[side] = self._sign * bound
        return found

    def _is_approached(self, bound: Expr) -> bool:
        """Whether no smaller number is an upper bound."""
        below = [] if bound is sympy.oo else [z3_client.pinned("r", bound), "(< u r)"]
        binder = " ".join(f"({name} Real)" for name in self._names)
        bounded = f"(forall ({binder}) (=> (and {' '.join(self._region())}) (<= t u)))"
        return z3_client.solve(["r", "u"], [*below, bounded], [], quantified=True) is None

    def _supremum(self, best: End[Solution]) -> End[Solution]:
        high = self._sign * self._enclosure[(self._sign + 1) // 2]
        if high.is_finite and (found := self._find("(= t r)", high)):
            return found
        for _ in range(_JUMPS):  # This ends it when there are only a few solutions.
            if (better := self._exceeding(best.value)) is None:
                return best
            best = better
        while not high.is_finite:
            bound = max(sympy.Integer(2), sympy.ceiling(best.value) ** 2)
            if bound > _HUGE and self._is_approached(sympy.oo):
                return End(sympy.oo, None)
            if (better := self._exceeding(bound)) is None:
                high = bound
            best = better or best
        return self._close_in(best, to_fmpq(high))

    def _close_in(self, best: End[Solution], high: fmpq) -> End[Solution]:
        low, guess, survived = _below(best.value), None, 0
        for round_ in range(_ROUNDS):
            previous, guess = guess, simplest(low, high)
            survived = survived + 1 if previous is not None and guess == previous else 0
            trials = [(to_sympy(guess), survived == _PATIENCE)] if survived in (3, _PATIENCE) else []
            trials += [(root, round_ > 100) for root in _algebraic_guess(low, high)] if round_ % 20 == 19 else []
            trials += [] if best.value.is_Rational else [(best.value, False)]
            for bound, patient in trials:
                if self._exceeding(bound) is None:
                    if found := self._find("(= t r)", bound):
                        return found
                    if patient and self._is_approached(bound):
                        return End(bound, None)
            width = high - low
            middle = simplest(low + width * 2 / 5, high - width * 2 / 5)
            better = self._exceeding(to_sympy(middle))
            if better is None:
                high = middle
            else:
                best, low = better, max(middle, _below(better.value))
                if is_zero(best.value - to_sympy(high)):
                    return best
        raise LimitError("the bounds could not be found exactly")


def _below(value: Expr) -> fmpq:
    return to_fmpq(value if value.is_Rational else sympy.Rational(value.evalf(90)) - sympy.Rational(1, 10**80))


def _algebraic_guess(low: fmpq, high: fmpq) -> list[Expr]:
    """A root between the two of a small polynomial, if there is one."""
    digits = int((high - low).q.bit_length() - (high - low).p.bit_length()) * 3 // 10
    with mpmath.workdps(max(digits + 5, 20)):
        value = mpmath.mpf(int(low.p)) / int(low.q)
        for degree in range(2, 7):
            size = 10 ** ((digits - 2) // (degree + 1))
            found = (
                size > 1
                and value
                and mpmath.findpoly(
                    value, degree, maxcoeff=size, tol=size * 10 * mpmath.mpf(10) ** -digits, maxsteps=2000
                )
            )
            if found:
                roots = sympy.Poly(found, sympy.Symbol("x")).real_roots(radicals=False)
                if inside := [root for root in roots if to_sympy(low) <= root <= to_sympy(high)]:
                    return inside[:1]
    return []
