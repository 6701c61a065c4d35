"""Limits, by comparing how fast the parts of a formula grow."""

from __future__ import annotations

from typing import NamedTuple

import sympy

from symprob.algebra.calculus.cases import Case
from symprob.errors import LimitError
from symprob.limits import check_time
from symprob.terms.expressions import Expr
from symprob.terms.functions import Phi

_ZERO, _ONE = sympy.S.Zero, sympy.S.One
_T = sympy.Dummy("t", positive=True)


class _TooFineError(Exception):
    """The leading terms cancel, or there is a function that is not known here."""


class Growth(NamedTuple):
    """`size × exp(rate) × t^power × log(t)^logs` for large t. A size of None is only known to be bounded."""

    size: Expr | None
    rate: Expr = _ZERO
    power: Expr = _ZERO
    logs: Expr = _ZERO


def limit(formula: Expr, x: Expr, end: Expr, side: int, case: Case) -> Expr:
    """As x comes to `end` from above (side 1) or from below. It may be infinite."""
    found = evident_limit(formula, x, end, side, case)
    return _by_sympy(_far(formula, x, end, side)) if found is None else found


def evident_limit(formula: Expr, x: Expr, end: Expr, side: int, case: Case) -> Expr | None:
    """The limit, if the leading terms give it."""
    if end.is_finite is not False and not _is_singular(formula, x, end, case):
        return formula.xreplace({x: end})
    try:
        return _at_infinity(_far(formula, x, end, side), case)
    except _TooFineError:
        return None


def _far(formula: Expr, x: Expr, end: Expr, side: int) -> Expr:
    return formula.xreplace({x: -side * _T if end.is_infinite else end + side / _T})


def _is_singular(formula: Expr, x: Expr, end: Expr, case: Case) -> bool:
    for part in formula.atoms(sympy.Pow, sympy.log):
        is_tame = part.is_Pow and case.region.sign(part.exp) == 1 and (part.exp.is_number or part.exp.is_integer)
        inner = part.args[0]
        if not is_tame and inner.has(x):
            there = sympy.expand(inner.xreplace({x: end}))
            if there.has(sympy.zoo, sympy.nan) or case.region.sign(there) == 0:
                return True
    return False


def _by_sympy(far: Expr) -> Expr:
    check_time(500)
    far = far.replace(Phi, lambda z: (1 + sympy.erf(z / sympy.sqrt(2))) / 2)
    try:
        found = sympy.limit(far, _T, sympy.oo)
    except (NotImplementedError, ValueError, TypeError):
        found = sympy.nan
    if found.has(sympy.nan, sympy.zoo, sympy.Limit, sympy.AccumBounds, sympy.I) or (found.has(sympy.oo) and found.args):
        raise LimitError("symprob could not find a limit that this needs")
    return found.replace(sympy.erf, lambda z: 2 * Phi(z * sympy.sqrt(2)) - 1)


def _at_infinity(formula: Expr, case: Case) -> Expr:
    if not formula.has(_T):
        return formula
    values = [(term, _value(_growth(term, case), case)) for term in sympy.Add.make_args(formula)]
    if endless := [term for term, value in values if value.is_infinite]:
        return _value(_growth(sympy.Add(*endless), case), case)
    return sympy.Add(*(value for _, value in values))


def _value(growth: Growth, case: Case) -> Expr:
    if growth.size == 0 or (order := _order(growth, case)) < 0:
        return _ZERO
    if growth.size is None:
        raise _TooFineError
    return growth.size if not order else sign * sympy.oo if (sign := case.sign(growth.size)) else _ZERO


def _order(growth: Growth, case: Case) -> int:
    """1 if it grows without end, −1 if it dies away, and else 0."""
    if growth.rate != 0:
        rate = _growth(growth.rate, case)
        if rate.size is None or _order(rate._replace(logs=rate.logs - 1), case) <= 0:
            raise _TooFineError
        if sign := case.sign(rate.size):
            return sign
        if growth.rate.is_Add:
            raise _TooFineError
    return case.sign(growth.power) or case.sign(growth.logs)


def _times(a: Growth, b: Growth, exponent: Expr = _ONE) -> Growth:
    if b.size is None and not exponent.is_positive:
        raise _TooFineError
    size = None if a.size is None or b.size is None else a.size * b.size**exponent
    rate = sympy.collect(sympy.expand(a.rate + exponent * b.rate), _T) if b.rate != 0 else a.rate
    return Growth(size, rate, a.power + exponent * b.power, a.logs + exponent * b.logs)


def _growth(formula: Expr, case: Case) -> Growth:
    check_time()
    if not formula.has(_T):
        return Growth(formula)
    if formula == _T:
        return Growth(_ONE, power=_ONE)
    if formula.is_Mul:
        found = Growth(_ONE)
        for factor in formula.args:
            found = _times(found, _growth(factor, case))
        return found
    if formula.is_Add:
        return _largest([_growth(term, case) for term in sympy.Add.make_args(sympy.expand_mul(formula))], case)
    if formula.is_Pow and not formula.exp.has(_T):
        return _times(Growth(_ONE), _growth(formula.base, case), formula.exp)
    if formula.is_Pow and not formula.base.has(_T):
        return _exponential(formula.exp * sympy.log(formula.base), case)
    if isinstance(formula, sympy.exp):
        return _exponential(formula.args[0], case)
    if isinstance(formula, sympy.sin | sympy.cos | sympy.log | sympy.atan | Phi):
        return _of_a_function(formula, case)
    raise _TooFineError


def _exponential(exponent: Expr, case: Case) -> Growth:
    size, rate, power = _ONE, _ZERO, _ZERO
    for term in sympy.Add.make_args(sympy.expand(exponent)):
        scale, core = term.as_independent(_T, as_Add=False)
        if core == sympy.log(_T):
            power += scale
        elif (value := _value(_growth(core, case), case)).is_infinite:
            rate += term
        else:
            size *= sympy.exp(scale * value)
    return Growth(size, sympy.collect(rate, _T), power)


def _of_a_function(formula: Expr, case: Case) -> Growth:
    inner = _growth(formula.args[0], case)
    value = _value(inner, case)
    if isinstance(formula, sympy.log) and (value.is_infinite or value == 0):
        if inner.rate != 0:
            return _growth(inner.rate, case)
        if case.sign(inner.power):
            return Growth(inner.power, logs=_ONE)
    elif value.is_infinite and isinstance(formula, sympy.sin | sympy.cos):
        return Growth(None)
    elif value is -sympy.oo and isinstance(formula, Phi):
        z = formula.args[0]
        return _growth(-sympy.exp(-(z**2) / 2) / (z * sympy.sqrt(2 * sympy.pi)), case)
    elif (size := formula.func(value)) != 0:
        return Growth(size)
    raise _TooFineError


def _largest(terms: list[Growth], case: Case) -> Growth:
    best, *rest = terms
    for term in rest:
        order = _order(_times(term._replace(size=_ONE), best._replace(size=_ONE), -_ONE), case)
        if order > 0:
            best = term
        elif not order:
            best = best._replace(size=None if best.size is None or term.size is None else best.size + term.size)
    if best.size is not None and case.is_zero(sympy.expand(best.size)):
        raise _TooFineError
    return best
