"""The one evaluator: from a term as it is written to its exact value."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from typing import Any, TypeAlias

import sympy
from flint import fmpq

from symprob.errors import LimitError
from symprob.terms.events import TRUE, Constant, Each, restrict
from symprob.terms.expressions import (
    Binding,
    Call,
    Choice,
    Compound,
    Expr,
    Label,
    Negative,
    Number,
    Over,
    Power,
    Product,
    Random,
    Ratio,
    Series,
    Sum,
    Term,
    add,
    nodes,
)
from symprob.terms.functions import FUNCTIONS, UndefinedError, to_fmpq, to_sympy, whole_power
from symprob.terms.variables import World

# A fraction is FLINT's, which is far quicker. Anything else is SymPy's.
Exact: TypeAlias = fmpq | Expr
# The value of a parameter, a probability, a summary or a variable. With None, it stays as it is.
Known = Callable[[Expr], Exact | None]
COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_FEW_LETTERS = 4
TURNED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
NEGATED = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


class ImpossibleError(UndefinedError):
    """A condition that cannot happen. As in total probability, a product with this in it is 0 if another factor is."""


def as_sympy(value: Exact | int) -> Expr:
    return to_sympy(value) if isinstance(value, fmpq) else sympy.Integer(value) if isinstance(value, int) else value


def as_exact(value: Exact) -> Exact:
    return value if isinstance(value, fmpq) or not value.is_Rational else to_fmpq(value)


def _nothing(_: Expr) -> None:
    return None


def calculate(term: Expr, known: Known = _nothing) -> Exact:
    if isinstance(term, Number):
        return term.value
    if not isinstance(term, Compound) or isinstance(term, Over | Binding):
        value = known(term) if isinstance(term, Term) or term.is_Symbol else None
        return value if type(value) is fmpq else as_exact(term if value is None else value)
    if isinstance(term, Choice) and isinstance(test := calculate(term.args[0], known), fmpq):
        return calculate(term.args[1 if test else 2], known)
    if isinstance(term, Series):
        is_closed = all(isinstance(node, Compound | Number | Label) for node in nodes(term))
        return _total(term) if is_closed else calculate(add(term.terms), known)
    operands = term.operands if isinstance(term, Call) else term.args
    try:
        return operate(term, [calculate(operand, known) for operand in operands])
    except ImpossibleError:
        if isinstance(term, Product) and any(_vanishes(factor, known) for factor in operands):
            return fmpq(0)
        raise


@lru_cache(32)
def _total(series: Series) -> Exact:
    """A long sum stands in several lines, each of which is worked out, checked and rounded."""
    return calculate(add(series.terms))


def _vanishes(term: Expr, known: Known) -> bool:
    try:
        return bool(calculate(term, known) == 0)
    except ImpossibleError:
        return False


def operate(node: Expr, values: Sequence[Any]) -> Exact:
    """One node's operation, on the values of its operands."""
    function = FUNCTIONS.get(node.name) if isinstance(node, Call) else None
    try:
        if all(isinstance(value, fmpq) for value in values):
            if isinstance(node, Sum | Product):
                return reduce(operator.add if isinstance(node, Sum) else operator.mul, values)
            if isinstance(node, Ratio | Negative):
                return values[0] / values[1] if isinstance(node, Ratio) else -values[0]
            if isinstance(node, Power) and values[1].q == 1:
                return whole_power(values[0], int(values[1]))
            if function and function.on_fractions:
                return function.on_fractions(*values)
        values = list(map(as_sympy, values))
        if isinstance(node, Ratio) and is_zero(values[1]):
            raise ZeroDivisionError
    except ZeroDivisionError:
        raise UndefinedError("this divides by zero") from None
    if (value := node.evaluated(*node.args[: isinstance(node, Call)], *values)) is sympy.nan:
        raise UndefinedError("this has no value")
    return as_exact(value)


def evaluate(term: Expr, known: Known = _nothing) -> Expr:
    """The term as ordinary SymPy."""
    return as_sympy(calculate(term, known))


def rational(term: Expr, constants: Mapping[Expr, Expr] | None = None) -> fmpq | None:
    """The term's value, if that is a plain fraction."""
    value = calculate(term, constants.get if constants else _nothing)
    return value if isinstance(value, fmpq) else None


def in_world(world: World, otherwise: Known = _nothing) -> Known:
    """What the variables are in one world. True counts as 1."""

    def known(node: Expr) -> Exact | None:
        if not isinstance(node, Random):
            return otherwise(node)
        if not isinstance(event := node.event, Each):
            return fmpq(left is TRUE) if isinstance(left := restrict(event, world), Constant) else None
        if event.variable not in world:
            return otherwise(node)
        value = event.variable.values[world[event.variable]]
        if event.variable.is_boolean:
            return fmpq(value.name == "true")
        return Label(value.name) if value.number is None else value.number

    return known


def is_zero(value: Exact) -> bool:
    """Whether a number, or a formula for all values of its parameters, is exactly 0."""
    if isinstance(value, fmpq) or value.is_Atom:
        return bool(value == 0)
    if not value.is_number:
        top = value.as_numer_denom()[0]
        if len(letters := list(top.free_symbols)) > _FEW_LETTERS:  # A ring multiplies out far faster.
            with suppress(ValueError):
                return not sympy.ring(letters, sympy.QQ)[0].from_expr(top)
        return bool(sympy.expand(top) == 0)
    if (digits := value.evalf(50)) != 0 and digits.is_comparable and (abs(digits) > 1e-40 or digits._prec > 60):
        return False
    if value.is_algebraic:
        return bool(sympy.minimal_polynomial(value).is_Symbol)
    if (verdict := sympy.expand(value) == 0 or value.equals(0)) is None:
        raise LimitError("symprob cannot tell whether two numbers here are equal")
    return bool(verdict)


def holds(left: Exact, sign: str, right: Exact) -> bool:
    """Whether a comparison of two numbers, or of two words, is true."""
    if isinstance(left, fmpq) and isinstance(right, fmpq):
        return bool(COMPARE[sign](left, right))
    if sign not in ("=", "!=") and any(isinstance(side, Label) for side in (left, right)):
        return bool(COMPARE[sign](*(isinstance(side, Label) for side in (left, right))))  # Only `inf` has an order.
    if isinstance(left, Label) or isinstance(right, Label):
        return (type(left) is type(right) and left == right) == (sign == "=")
    left, right = as_sympy(left), as_sympy(right)
    gap = sympy.S.Zero if left == right else left - right
    if not gap.is_number:
        raise LimitError("this compares formulas, which needs values for their parameters")
    return bool(COMPARE[sign](0 if gap.is_finite is not False and is_zero(gap) else gap.evalf(30, maxn=5000), 0))
