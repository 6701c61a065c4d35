"""The named distributions. To add one, add an entry to `FAMILIES`.

Arguments are fractions. A chance may also be a polynomial or a SymPy formula, so `mass` only adds and multiplies it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import comb
from typing import Any, NamedTuple

from flint import fmpq

from symprob.terms.evaluation import number, uses_decimals
from symprob.terms.expressions import (
    ONE,
    TWO,
    ZERO,
    Call,
    Expr,
    Number,
    Power,
    Product,
    Ratio,
    Sum,
    add,
    multiply,
    subtract,
)


class Family(NamedTuple):
    """`whole` counts the leading arguments that must be whole numbers; any other is a chance.

    `mass` and `spelt` take a value and then the arguments, as numbers and as terms. `mass` gets a chance as the pair
    of itself and its complement. `mean` and `variance` take the arguments as terms.
    """

    usage: str
    whole: int
    arity: int
    is_valid: Callable[..., bool]
    support: Callable[..., Sequence[int]]
    mass: Callable[..., Any]
    spelt: Callable[..., Expr]
    mean: Callable[..., Expr]
    variance: Callable[..., Expr]


def _choose(n: Expr, k: Expr) -> Expr:
    return Call.of("choose", n, k)


def _less(a: Expr, b: Expr) -> Expr:
    """a − b, worked out if both are numbers."""
    return (
        number(a.value - b.value, uses_decimals(a, b))
        if isinstance(a, Number) and isinstance(b, Number)
        else subtract(a, b)
    )


_comb = lru_cache(maxsize=64)(comb)  # A grid asks for the same one at each of its points.


def _hypergeometric_variance(size: Expr, marked: Expr, drawn: Expr) -> Expr:
    top = Product(drawn, marked, subtract(size, marked), subtract(size, drawn))
    return ZERO if size in (ZERO, ONE) else Ratio(top, Product(Power(size, TWO), subtract(size, ONE)))


def _hypergeometric(k: int, size: int, marked: int, drawn: int) -> fmpq:
    return fmpq(comb(marked, k) * comb(size - marked, drawn - k), comb(size, drawn))


FAMILIES = {
    "Uniform": Family(
        "Uniform(1..6)",
        whole=2,
        arity=2,
        is_valid=lambda low, high: low <= high,
        support=lambda low, high: range(low, high + 1),
        mass=lambda _, low, high: fmpq(1, high - low + 1),
        spelt=lambda _, low, high: Ratio(ONE, high if low == ONE else add((subtract(high, low), ONE))),
        mean=lambda low, high: Ratio(Sum(low, high), TWO),
        variance=lambda low, high: Ratio(subtract(Power(add((subtract(high, low), ONE)), TWO), ONE), Number(fmpq(12))),
    ),
    "Bernoulli": Family(
        "Bernoulli(p)",
        whole=0,
        arity=1,
        is_valid=lambda: True,
        support=lambda: (1, 0),
        mass=lambda k, chance: chance[1 - k],
        spelt=lambda k, p: p if k == ONE else subtract(ONE, p),
        mean=lambda p: p,
        variance=lambda p: Product(p, subtract(ONE, p)),
    ),
    "Binomial": Family(
        "Binomial(n, p)",
        whole=1,
        arity=2,
        is_valid=lambda n: n >= 0,
        support=lambda n: range(n + 1),
        mass=lambda k, n, chance: _comb(n, k) * chance[0] ** k * chance[1] ** (n - k),
        spelt=lambda k, n, p: Product(_choose(n, k), Power(p, k), Power(_less(ONE, p), _less(n, k))),
        mean=Product,
        variance=lambda n, p: Product(n, p, subtract(ONE, p)),
    ),
    "Hypergeometric": Family(
        "Hypergeometric(N, K, n)",
        whole=3,
        arity=3,
        is_valid=lambda size, marked, drawn: 0 <= marked <= size and 0 <= drawn <= size,
        support=lambda size, marked, drawn: range(max(0, drawn - size + marked), min(marked, drawn) + 1),
        mass=_hypergeometric,
        spelt=lambda k, size, marked, drawn: Ratio(
            multiply((_choose(marked, k), _choose(_less(size, marked), _less(drawn, k)))), _choose(size, drawn)
        ),
        mean=lambda size, marked, drawn: Ratio(Product(drawn, marked), size),
        variance=_hypergeometric_variance,
    ),
}
