"""Definite integrals. One with no closed form is left as an integral, for ball arithmetic."""

from __future__ import annotations

import sympy

from symprob.algebra.calculus.antiderivatives import bell, of_kernel
from symprob.algebra.calculus.cases import Case, endless
from symprob.algebra.calculus.growth import evident_limit, limit
from symprob.algebra.calculus.isolation import coefficients
from symprob.algebra.calculus.kernels import Kernel, Polynomial, around, kernels, polynomial
from symprob.algebra.calculus.regions import NONNEGATIVE, Condition, Region, added
from symprob.errors import LimitError
from symprob.terms.expressions import Expr
from symprob.terms.functions import FUNCTIONS, Phi, UndefinedError, rising

_BOTH_INFINITE = "the positive and the negative parts are both infinite"
_NEW = "substituted"  # A variable is changed once at most.


def definite(formula: Expr, x: Expr, low: Expr, high: Expr, case: Case) -> Expr:
    """`low < high`, and the formula has no pole between them. The result may be infinite."""
    ends = (Condition(gap) for gap in (x - low, high - x) if not gap.has(sympy.oo, -sympy.oo))
    inside = Case(Region((*case.region.conditions, *ends)), case.chosen)
    known, primitive = [], sympy.S.Zero
    for kernel, terms in kernels(formula, x, inside.region).items():
        if all(c == 0 for c in terms):
            continue
        if (whole := _standard(kernel, terms, x, low, high, inside)) is not None:
            known.append(whole)
        elif (own := of_kernel(kernel, terms, x, inside)) is not None:
            primitive += own
        else:
            changed = _by_change_of_variable(kernel, terms, x, low, high, inside)
            known.append(_left(polynomial(terms, x) * kernel.formula, x, low, high) if changed is None else changed)
    ends_up = added((limit(primitive, x, high, -1, case), -limit(primitive, x, low, 1, case)))
    if ends_up is sympy.nan:
        raise UndefinedError(_BOTH_INFINITE)
    if any(part.has(sympy.Integral) for part in known):
        if size := _divergence(formula, x, low, high, case):
            return size
        if any(part.is_infinite for part in (ends_up, *known)):  # What is left may cancel it.
            return _left(formula, x, low, high)
    if (total := added((ends_up, *known))) is sympy.nan:
        raise LimitError("symprob cannot tell whether an integral here is finite")
    return total


def _divergence(formula: Expr, x: Expr, low: Expr, high: Expr, case: Case) -> Expr:
    """Infinite if, at an end, the formula is at least as heavy as 1/x; and else 0, which proves nothing."""
    found = []
    find = limit if formula.free_symbols != {x} else evident_limit  # With no letters, ball arithmetic has its turn.
    for end, side in ((low, 1), (high, -1)):
        size = find(formula * (-side * x if end.is_infinite else side * (x - end)), x, end, side, case)
        if size is not None:
            found.append(size if size.is_infinite else endless(size, case))
    if (total := added(found)) is sympy.nan:
        raise UndefinedError(_BOTH_INFINITE)
    return total


def _left(formula: Expr, x: Expr, low: Expr, high: Expr) -> Expr:
    scale, rest = formula.as_independent(x, as_Add=False)
    return scale * sympy.Integral(rest, (x, low, high))


def _standard(kernel: Kernel, terms: Polynomial, x: Expr, low: Expr, high: Expr, case: Case) -> Expr | None:
    """The Gamma, Beta and normal integrals over their whole ranges."""
    exponent, powers = coefficients(kernel.exponent, x, 2), dict(kernel.powers)
    if exponent is None:
        return None
    if exponent[2:] and not powers and high is sympy.oo and case.sign(exponent[2]) < 0:
        return _normal(*bell(exponent[2], exponent[1]), terms, kernel.other, x, low)
    if kernel.other != 1 or low.is_infinite:
        return None
    if len(exponent) == 2 and high is sympy.oo and powers.keys() <= {x - low} and case.sign(exponent[1]) < 0:
        rate, shape = -exponent[1], powers.get(x - low, 0) + sympy.S.One
        parts = [(k, c) for k, c in enumerate(around(terms, low)) if c != 0]
        if case.sign(shape := shape + (first := parts[0][0])) <= 0:
            return endless(parts[0][1], case)
        total = sympy.Add(*(c * rising(shape, k - first) / rate ** (k - first) for k, c in parts))
        return total * gamma(shape) * sympy.exp(-rate * low) / rate**shape
    if len(exponent) == 1 and not high.is_infinite and powers and powers.keys() <= {x - low, high - x}:
        a, b = (powers.get(base, 0) + sympy.S.One for base in (x - low, high - x))
        parts = [(k, c) for k, c in enumerate(around(terms, low, high - low)) if c != 0]
        a += (first := parts[0][0])
        if len(powers) == 2 and case.sign(a) > 0 and case.sign(b) > 0:
            total = sympy.Add(*(c * rising(a, k - first) / rising(a + b, k - first) for k, c in parts))
            return total * gamma(a) * gamma(b) / gamma(a + b) * (high - low) ** (a - first + b - 1)
    return None


def gamma(shape: Expr) -> Expr:
    return FUNCTIONS["Γ"].apply(shape)


def _normal(
    middle: Expr, spread: Expr, height: Expr, terms: Polynomial, other: Expr, x: Expr, low: Expr
) -> Expr | None:
    area = height * spread * sympy.sqrt(2 * sympy.pi)
    if other == 1 and low is -sympy.oo:
        moments = around(terms, middle, spread)[::2]
        return area * sympy.Add(*(c * sympy.factorial2(2 * k - 1) for k, c in enumerate(moments)))
    line = coefficients(other.args[0], x, 1) if isinstance(other, Phi) and not terms[1:] else None
    if line is None:
        return None
    start, step = around(line, middle, spread)
    if low is -sympy.oo:
        return area * terms[0] * Phi(start / sympy.sqrt(1 + step**2))
    is_quadrant = sympy.expand(start) == sympy.expand(low - middle) == 0
    return area * terms[0] * (sympy.S.One / 4 + sympy.atan(step) / (2 * sympy.pi)) if is_quadrant else None


def _by_change_of_variable(
    kernel: Kernel, terms: Polynomial, x: Expr, low: Expr, high: Expr, case: Case
) -> Expr | None:
    """For x above 0: u = log(x) for a lognormal, u = x^b for a Weibull, and u = √x for a chi-squared."""
    if not case.region.signs(x) <= NONNEGATIVE or kernel.exponent == 0 or any(base != x for base, _ in kernel.powers):
        return None
    core = kernel.exponent.as_independent(x, as_Add=False)[1]
    is_half = core == x and len(kernel.powers) == 1 and (2 * kernel.powers[0][1]).is_Integer
    positive, u = sympy.Dummy(positive=True), sympy.Dummy(_NEW, real=True)
    if kernel.exponent.has(sympy.log(x)):
        forward, back = sympy.log(x), sympy.exp(u)
    elif (is_half or (core.is_Pow and core.base == x)) and kernel.other == 1 and x.name != _NEW:
        power = sympy.S.Half if is_half else core.exp
        forward, back = x**power, positive ** (1 / power)
    else:
        return None
    slope = back.diff(u) + back.diff(positive)
    changed = sympy.powsimp((polynomial(terms, x) * kernel.formula).xreplace({x: back}) * slope).xreplace({positive: u})
    ends = [limit(forward, x, low, 1, case), limit(forward, x, high, -1, case)]
    direction = 1 if isinstance(forward, sympy.log) else case.sign(forward.exp)
    first, last = ends[::direction]
    found = definite(changed, u, first, last, case)
    return None if found.has(sympy.Integral) else direction * found
