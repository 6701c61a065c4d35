"""Antiderivatives, by the rules of a first course. SymPy has the last try, and is checked."""

from __future__ import annotations

from contextlib import suppress

import sympy

from symprob.algebra.calculus.cases import Case
from symprob.algebra.calculus.isolation import coefficients
from symprob.algebra.calculus.kernels import PLAIN, Kernel, Polynomial, around, kernels, polynomial
from symprob.limits import check_time
from symprob.terms.expressions import Expr
from symprob.terms.functions import Phi

_ELEMENTARY = (sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.atan, sympy.asin)
_MAX_OPERATIONS, _MAX_PARTS = 40, 4
_MAX_DEGREE, _MAX_ROOTS, _MAX_ROOTS_WITH_LETTERS = 40, 8, 2


def antiderivative(formula: Expr, x: Expr, case: Case) -> Expr | None:
    """One that is continuous wherever the formula is, within the case's region."""
    parts = [of_kernel(kernel, terms, x, case) for kernel, terms in kernels(formula, x, case.region).items()]
    return None if None in parts else sympy.Add(*parts)


def of_kernel(kernel: Kernel, terms: Polynomial, x: Expr, case: Case) -> Expr | None:
    check_time(len(terms))
    if kernel == PLAIN:
        return polynomial([sympy.S.Zero, *(c / k for k, c in enumerate(terms, 1))], x)
    exponent = coefficients(kernel.exponent, x, 2)
    if kernel.other == 1 and not kernel.powers and exponent is not None:
        if exponent[2:] and (sign := case.sign(exponent[2])):
            return (
                _of_a_bell(exponent[2], exponent[1], terms, x) if sign < 0 else _by_substitution(kernel, terms, x, case)
            )
        if case.is_zero(exponent[1]):
            return of_kernel(PLAIN, terms, x, case)
        return _of_an_exponential(exponent[1], terms, x)
    if kernel.other == 1 and kernel.exponent == 0 and len(kernel.powers) == 1:
        return _of_a_power(*kernel.powers[0], terms, x, case)
    for rule in (_by_substitution, _by_parts, _by_sympy):
        if (found := rule(kernel, terms, x, case)) is not None:
            return found
    return None


def _of_an_exponential(rate: Expr, terms: Polynomial, x: Expr) -> Expr:
    found = [terms[-1] / rate]
    for k in reversed(range(len(terms) - 1)):
        check_time(10)
        found.append(sympy.expand_mul((terms[k] - (k + 1) * found[-1]) / rate))
    return polynomial(found[::-1], x) * sympy.exp(rate * x)


def bell(a: Expr, b: Expr) -> tuple[Expr, Expr, Expr]:
    """The middle, the spread and the height of exp(a x² + b x)."""
    return sympy.cancel(-b / (2 * a)), 1 / sympy.sqrt(sympy.factor(-2 * a)), sympy.exp(sympy.expand(-(b**2) / (4 * a)))


def _of_a_bell(a: Expr, b: Expr, terms: Polynomial, x: Expr) -> Expr:
    """With z standardised, the integral of z^k exp(−z²/2) comes from that for k − 2."""
    middle, spread, height = bell(a, b)
    rest, z = around(terms, middle, spread), sympy.expand_mul((x - middle) / spread)
    edge = sympy.S.Zero
    for k in range(len(rest) - 1, 0, -1):
        edge -= rest[k] * z ** (k - 1)
        rest[k - 2] += (k - 1) * rest[k]
    area = sympy.expand_mul(rest[0]) * sympy.sqrt(2 * sympy.pi) * Phi(z)
    return spread * height * area + spread * edge * sympy.exp(a * x**2 + b * x)


def _of_a_power(base: Expr, power: Expr, terms: Polynomial, x: Expr, case: Case) -> Expr:
    start, step = coefficients(base, x, 1) or []
    found = sympy.S.Zero
    for k, c in enumerate(around(terms, -start * step, step), 1):
        if c != 0:
            found += c * step * (sympy.log(base) if case.is_zero(power + k) else base ** (power + k) / (power + k))
    return found


def _by_substitution(kernel: Kernel, terms: Polynomial, x: Expr, case: Case) -> Expr | None:
    """Where the rest is a multiple of the derivative of what stands in a power or an exponential."""
    whole = polynomial(terms, x) * kernel.formula
    outers = [factor for factor in sympy.Mul.make_args(kernel.other) if factor.has(x)]
    for outer in [*outers, *[sympy.exp(kernel.exponent, evaluate=False)] * (kernel.exponent != 0)]:
        base, power = (None, None) if isinstance(outer, sympy.exp) else outer.as_base_exp()
        inner = outer.args[0] if base is None else base
        if (power is not None and power.has(x)) or (slope := inner.diff(x)) == 0:
            continue
        if (scale := _ratio(whole / outer.doit(), slope, x, case)) is None:
            continue
        if base is None or power is None:
            return scale * sympy.exp(inner)
        if case.is_zero(power + 1):
            return scale * sympy.log(side * base) if (side := case.region.sign(base)) else None
        return scale * base ** (power + 1) / (power + 1)
    return None


def _ratio(formula: Expr, other: Expr, x: Expr, case: Case) -> Expr | None:
    """The constant that the one is of the other, if it is one."""
    top, bottom = (kernels(own, x, case.region) for own in (formula, other))
    if top.keys() != bottom.keys() or any(len(top[kernel]) != len(bottom[kernel]) for kernel in top):
        return None
    pairs = [pair for kernel in top for pair in zip(top[kernel], bottom[kernel], strict=True) if pair != (0, 0)]
    if not pairs or any(0 in pair for pair in pairs):
        return None
    scale = pairs[0][0] / pairs[0][1]
    return scale if all(sympy.expand(a - scale * b) == 0 for a, b in pairs[1:]) else None


def _by_parts(kernel: Kernel, terms: Polynomial, x: Expr, case: Case) -> Expr | None:
    function, power = kernel.other.as_base_exp()
    if not isinstance(function, sympy.log | sympy.atan | Phi) or not (power.is_Integer and 0 < power <= _MAX_PARTS):
        return None
    first = of_kernel(kernel._replace(other=sympy.S.One), terms, x, case)
    if first is None or any(part.has(x) for part in first.atoms(function.func)):
        return None
    second = antiderivative(first * kernel.other.diff(x), x, case)
    return None if second is None else first * kernel.other - second


def _by_sympy(kernel: Kernel, terms: Polynomial, x: Expr, case: Case) -> Expr | None:
    """SymPy does not heed the time limit, so it gets only short formulas of kinds that it does quickly."""
    whole = polynomial(terms, x) * kernel.formula
    functions = {type(part) for part in whole.atoms(sympy.Function) if part.has(x)}
    has_waves = bool(functions & {sympy.sin, sympy.cos}) and functions <= {sympy.sin, sympy.cos, sympy.exp}
    has_letters = any(not part.exp.is_Rational for part in whole.atoms(sympy.Pow) if part.has(x))
    if (functions and not has_waves) or has_letters or whole.has(sympy.Integral, sympy.Sum):
        return None
    if sympy.count_ops(whole) > _MAX_OPERATIONS:
        return None
    check_time(1_000)
    from sympy.integrals.manualintegrate import manualintegrate

    with suppress(NotImplementedError, sympy.PolynomialError):
        if whole.is_rational_function(x):
            return _of_a_quotient(whole, x, case)
        found = manualintegrate(whole, x).replace(sympy.Piecewise, lambda *pieces: pieces[0][0])
        return _if_sound(found, whole, x, case)
    return None


def _of_a_quotient(quotient: Expr, x: Expr, case: Case) -> Expr | None:
    """SymPy's method runs away on a divisor with many roots, so that goes into partial fractions first."""
    from sympy.integrals.rationaltools import ratint

    def is_quick(own: Expr) -> bool:
        below = sympy.Poly(own.as_numer_denom()[1].as_independent(x, as_Add=False)[1], x)
        most = _MAX_ROOTS if own.free_symbols == {x} else _MAX_ROOTS_WITH_LETTERS
        return bool(below.sqf_part().degree() <= most)

    if sympy.degree(quotient.as_numer_denom()[1], x) > _MAX_DEGREE:
        return None
    if is_quick(quotient):
        return _if_sound(ratint(quotient, x, real=True), quotient, x, case)
    found = []
    for scale, part in (own.as_independent(x, as_Add=False) for own in sympy.Add.make_args(sympy.apart(quotient, x))):
        check_time(300)
        own = _if_sound(ratint(part, x, real=True), part, x, case) if is_quick(part) else None
        if own is None or not all(case.region.sign(p.base) for p in scale.atoms(sympy.Pow) if p.exp.is_negative):
            return None
        found.append(scale * own)
    return sympy.Add(*found)


def _if_sound(found: Expr, formula: Expr, x: Expr, case: Case) -> Expr | None:
    parts = [part for part in found.atoms(sympy.Function) if part.has(x)]
    if found.has(sympy.I, sympy.Integral, sympy.RootSum) or not all(isinstance(part, _ELEMENTARY) for part in parts):
        return None
    divisors = [part.base for part in found.atoms(sympy.Pow) if part.exp.is_negative]
    logarithms = {part: case.region.sign(part.args[0]) for part in parts if isinstance(part, sympy.log)}
    if not all(logarithms.values()) or not all(map(case.region.sign, divisors)):
        return None
    found = found.xreplace({part: sympy.log(sign * part.args[0]) for part, sign in logarithms.items()})
    return found if sympy.simplify(found.diff(x) - formula) == 0 else None
