"""The functions of the language, on exact SymPy values. Each refuses a result too large to hold."""

from collections.abc import Callable
from functools import partial
from math import factorial, inf, log10, prod
from typing import NamedTuple

import sympy
from flint import fmpz

from symprob.errors import LimitError
from symprob.limits import MAX_DEGREE, MAX_DIGITS
from symprob.terms.expressions import Expr


class UndefinedError(ArithmeticError):
    """Arithmetic that has no real value. The message says why."""


def check_digits(digits: float) -> None:
    if digits > MAX_DIGITS:
        raise LimitError(f"this number would have more than {MAX_DIGITS:,} digits")


def power(base: Expr, exponent: Expr) -> Expr:
    if exponent.is_Rational:
        if exponent.q > MAX_DEGREE or (abs(exponent.p) > MAX_DEGREE and not base.is_Rational):
            raise LimitError(f"roots, and powers of anything but a fraction, stop at degree {MAX_DEGREE:,}")
        if base.is_Rational and (height := max(abs(base.p), base.q)) > 1:
            check_digits(log10(height) * int(min(abs(exponent), 10 * MAX_DIGITS)))
        if base.is_zero and exponent < 0:
            raise UndefinedError("this divides by zero")
        if base.is_number and exponent.q > 1 and base.is_negative:
            raise UndefinedError("this takes a root of a negative number")
    return base**exponent


def _whole(value: Expr, function: str) -> int:
    if not (value.is_Integer and value >= 0):
        raise UndefinedError(f"{function} needs a whole number that is not negative")
    return int(value)


def _factorial(n: Expr) -> Expr:
    if not n.is_number:
        return sympy.factorial(n)
    whole = _whole(n, "a factorial")
    check_digits(min(whole, MAX_DIGITS) * log10(whole / 2.7 + 1) if whole < MAX_DIGITS else inf)
    return sympy.Integer(factorial(whole))


def _choose(n: Expr, k: Expr) -> Expr:
    if not (n.is_number and k.is_number):
        return sympy.S.One if k in (0, n) else n if k == 1 else sympy.binomial(n, k, evaluate=False)
    total, chosen = _whole(n, "choose"), _whole(k, "choose")
    chosen = min(chosen, total - chosen)
    if chosen <= 0:
        return sympy.Integer(chosen == 0)
    check_digits(min(chosen, 10 * MAX_DIGITS) * (log10(3 * total) - log10(chosen)))
    return sympy.Integer(int(fmpz(total - chosen + 1).rising(chosen) // factorial(chosen)))


def _extreme(of_fractions: Callable[..., Expr], of_any: Callable[..., Expr], *values: Expr) -> Expr:
    """SymPy's own takes a millisecond, which a grid pays at every point."""
    return of_fractions(values) if all(value.is_Rational for value in values) else of_any(*values)


def _root(polynomial: Expr, nearby: Expr) -> Expr:
    symbols = polynomial.free_symbols
    if len(symbols) != 1 or not nearby.is_Rational or not polynomial.is_polynomial(*symbols):
        raise UndefinedError("root needs a polynomial in one name, and a number near the root")
    poly = sympy.Poly(polynomial, *symbols)
    roots = poly.real_roots() if poly.domain.is_QQ or poly.domain.is_ZZ else []
    if not roots:
        raise UndefinedError("root needs a polynomial with rational coefficients that has a real root")
    return min(roots, key=lambda root: abs(root.evalf(40) - nearby))


def _beta(a: Expr, b: Expr) -> Expr:
    """For fractions, whole steps are taken out of the shapes, so that the Beta functions of a ratio cancel."""
    if not (a.is_Rational and b.is_Rational):
        return sympy.beta(a, b, evaluate=False)
    if a <= 0 or b <= 0:
        raise UndefinedError("both arguments of B are above 0")
    check_digits(min(a + b, MAX_DIGITS) * log10(min(a + b, MAX_DIGITS) * a.q * b.q + 1))
    m, n = int(sympy.ceiling(a)) - 1, int(sympy.ceiling(b)) - 1
    a, b = a - m, b - n
    rest = 1 / (a * b) if 1 in (a, b) else sympy.beta(a, b, evaluate=False)
    return rest * rising(a, m) * rising(b, n) / rising(a + b, m + n)


def rising(start: Expr, count: int) -> Expr:
    """start (start + 1) … (start + count − 1)"""
    if start.is_Rational:
        return sympy.Rational(prod(start.p + i * start.q for i in range(count)), start.q**count)
    return sympy.Mul(*(start + i for i in range(count)))


class Function(NamedTuple):
    apply: Callable[..., Expr]
    arity: int | None


FUNCTIONS = {
    "sqrt": Function(lambda x: power(x, sympy.S.Half), 1),
    "abs": Function(sympy.Abs, 1),
    "min": Function(partial(_extreme, min, sympy.Min), None),
    "max": Function(partial(_extreme, max, sympy.Max), None),
    "choose": Function(_choose, 2),
    "factorial": Function(_factorial, 1),
    "B": Function(_beta, 2),
    "root": Function(_root, 2),
}
