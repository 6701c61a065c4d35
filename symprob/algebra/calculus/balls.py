"""Integrals and long sums with no closed form, by ball arithmetic. Each digit that is shown is right."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any

import sympy
from flint import acb, arb

from symprob.algebra.calculus.beta import Approximate, to_accuracy
from symprob.algebra.calculus.cases import Case
from symprob.algebra.calculus.incomplete import incomplete
from symprob.algebra.calculus.integrals import definite
from symprob.algebra.calculus.isolation import coefficients
from symprob.algebra.calculus.kernels import kernels, polynomial
from symprob.algebra.calculus.regions import Condition, Region
from symprob.errors import LimitError
from symprob.limits import check_time
from symprob.terms.expressions import Expr
from symprob.terms.functions import Phi, Phiinv, to_fmpq

_NO_DIGITS = "this has no closed form that symprob can find, and its digits could not be certified"
_BITS, _MAX_EVALUATIONS = 52, 40_000
_PLAIN: dict[Any, Callable[..., acb]] = {
    sympy.exp: acb.exp,
    sympy.sin: acb.sin,
    sympy.cos: acb.cos,
    sympy.gamma: acb.gamma,
    sympy.factorial: lambda z: (z + 1).gamma(),
    sympy.binomial: lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
    Phi: lambda z: (-z / acb(2).sqrt()).erfc() / 2,
}


class Area(Approximate):
    """An integral from `args[2]` to `args[3]` of `args[0]`, a formula in `args[1]` alone."""

    is_number = True

    @property
    def free_symbols(self) -> set[Expr]:
        return set()

    def _eval_evalf(self, bits: int) -> Any:
        mantissa, exponent = self.enclosure().mid().man_exp()
        return sympy.Float(sympy.Integer(int(mantissa)) * sympy.Integer(2) ** int(exponent), precision=bits)

    def enclosure(self) -> arb:
        return _area(*self.args)


class Total(Area):
    """The same for a sum with two ends."""

    def enclosure(self) -> arb:
        return _total(*self.args)


def certified(formula: Expr) -> Expr:
    """With each integral that is left as a number whose digits are known."""
    for part in formula.atoms(sympy.Sum):
        (k, low, high), *more = part.limits
        if more or part.free_symbols or not (high - low).is_Integer or part.function.has(sympy.Sum, sympy.Integral):
            raise LimitError("symprob can find no closed form for a sum here")
        _total(body := part.function.xreplace({k: _X}), _X, low, high)
        formula = formula.xreplace({part: Total(body, _X, low, high)})
    if not formula.has(sympy.Integral):
        return formula
    if formula.free_symbols:
        raise LimitError("an integral here has no closed form, so this needs numbers for its parameters")
    areas = {}
    for part in formula.atoms(sympy.Integral):
        if part.function.has(sympy.Integral) or len(part.limits) > 1:
            raise LimitError(_NO_DIGITS)
        x, low, high = part.limits[0]
        _area(body := part.function.xreplace({x: _X}), _X, low, high)
        areas[part] = Area(body, _X, low, high)
    return formula.xreplace(areas)


_X = sympy.Dummy("x", real=True)


@lru_cache(64)
def _area(formula: Expr, x: Expr, low: Expr, high: Expr) -> arb:
    def known() -> Any:
        return incomplete(formula, x, low, high, lambda number: ball(number, {}, False).real)

    if known() is not None:
        return to_accuracy(known, _BITS, most=8)
    return to_accuracy(lambda: _with_tails(formula, x, low, high), _BITS, most=2)


@lru_cache(64)
def _total(formula: Expr, k: Expr, low: Expr, high: Expr) -> arb:
    def terms() -> arb:
        check_time(int(high - low))
        return sum((ball(formula, {k: acb(i)}, False).real for i in range(int(low), int(high) + 1)), arb(0))

    return to_accuracy(terms, _BITS, most=8)


def _with_tails(formula: Expr, x: Expr, low: Expr, high: Expr) -> arb:
    ends, spill = [low, high], arb(0)
    for i, way in enumerate((-1, 1)):
        if ends[i].is_infinite:
            start = sympy.ceiling(abs(ends[1 - i])) + 1 if ends[1 - i].is_finite else sympy.S.One
            cut, left = _tail(formula.xreplace({x: way * x}), x, start)
            ends[i], spill = way * cut, spill + left

    failures: list[LimitError] = []

    def function(z: acb, analytic: bool) -> acb:
        """An exception cannot pass through Arb, so it waits, and zeros bring the integration to an end."""
        try:
            check_time(1)
            return acb(0) if failures else ball(formula, {x: z}, analytic)
        except LimitError as error:
            failures.append(error)
            return acb(0)

    a, b = (ball(end, {}, False) for end in ends)
    found = acb.integral(function, a, b, eval_limit=_MAX_EVALUATIONS)
    if failures:
        raise failures[0]
    return found.real + arb(0, spill.upper())


def _tail(formula: Expr, x: Expr, start: Expr) -> tuple[Expr, arb]:
    """A place far enough out, and a bound on the integral beyond it, from a simpler formula that is never smaller."""
    above = sympy.S.Zero
    for kernel, terms in kernels(formula, x, Region([Condition(x - start)])).items():
        if coefficients(kernel.exponent, x, 2) is None or kernel.exponent == 0:
            raise LimitError(_NO_DIGITS)
        rest = _envelope(kernel._replace(exponent=sympy.S.Zero).formula, x, start)
        above += polynomial([abs(c) for c in terms], x) * rest * sympy.exp(kernel.exponent)
    for cut in (start * 2**doubling for doubling in range(2, 40)):
        bound = definite(above, x, cut, sympy.oo, Case(Region()))
        if bound.is_infinite:
            break
        if (left := abs(ball(bound, {}, False).real)) < arb(2) ** (-2 * _BITS):
            return cut, left
    raise LimitError(_NO_DIGITS)


def _envelope(formula: Expr, x: Expr, start: Expr) -> Expr:
    """A polynomial that is at least its size, beyond `start`, which is at least 1."""
    beyond = Region([Condition(x - start)])
    if not formula.has(x) or formula == x:
        return formula if formula == x else abs(formula)
    if formula.is_Add or formula.is_Mul:
        return formula.func(*(_envelope(part, x, start) for part in formula.args))
    if isinstance(formula, Phi | sympy.sin | sympy.cos | sympy.atan):
        return sympy.S(2 if isinstance(formula, sympy.atan) else 1)
    if isinstance(formula, sympy.exp) and 1 not in beyond.signs(formula.args[0]):
        return sympy.S.One
    is_large = formula.args and -1 not in beyond.signs(formula.args[0] - 1)
    if isinstance(formula, sympy.log) and is_large:
        return _envelope(formula.args[0], x, start)
    if formula.is_Pow and formula.exp.is_number and formula.exp > 0:
        return (_envelope(formula.base, x, start) + int(not formula.exp.is_Integer)) ** sympy.ceiling(formula.exp)
    if formula.is_Pow and formula.exp.is_number and is_large:
        return sympy.S.One
    raise LimitError(_NO_DIGITS)


def ball(formula: Expr, values: Mapping[Expr, acb], analytic: bool) -> acb:
    """With `analytic`, a ball that touches a branch cut gives no number."""
    if formula.is_Rational:
        return acb(arb(to_fmpq(formula)))
    if formula in values or formula in (sympy.pi, sympy.E):
        return values[formula] if formula in values else acb.pi() if formula is sympy.pi else acb(1).exp()
    if formula.is_Pow and formula.exp.is_Integer:
        return ball(formula.base, values, analytic) ** int(formula.exp)
    parts = [ball(part, values, analytic) for part in formula.args]
    if formula.is_Add or formula.is_Mul:
        return reduce(operator.add if formula.is_Add else operator.mul, parts)
    if formula.is_Pow:
        if not analytic and parts[0].real.contains(0) and parts[1].real > 0:  # A root at the end of a range is bounded.
            return acb(arb(0, (abs(parts[0]).upper() ** parts[1].real).upper()))
        return parts[0].pow(parts[1], analytic=analytic)
    if isinstance(formula, sympy.log):
        return parts[0].log(analytic=analytic)
    if isinstance(formula, Phiinv) and formula.is_number:
        return acb((2 * parts[0].real - 1).erfinv() * arb(2).sqrt())
    if isinstance(formula, sympy.atan) and (not analytic or abs(parts[0].imag) < 1 or parts[0].real != 0):
        return parts[0].atan()
    if isinstance(formula, sympy.atan):
        return acb("nan")
    if formula.func not in _PLAIN:
        raise LimitError(_NO_DIGITS)
    return _PLAIN[formula.func](*parts)
