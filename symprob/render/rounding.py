"""Numbers too long to read. They are shown as decimals, and always after `≈`."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import sympy
from flint import fmpq

from symprob.errors import LimitError
from symprob.render.style import Figures, Rounded, Style, Token
from symprob.terms.evaluation import calculate, evaluate
from symprob.terms.expressions import (
    Call,
    Compound,
    Expr,
    Label,
    Negative,
    Number,
    Power,
    Product,
    Ratio,
    Series,
    Sum,
    Term,
    Vector,
    nodes,
    rewrite,
)
from symprob.terms.facts import Relation
from symprob.terms.functions import BY_SIZE, FUNCTIONS, to_fmpq
from symprob.terms.lengths import MANY, Lengthy
from symprob.terms.printer import Printable, Sign
from symprob.terms.writing import decimal, is_long, number, written

Word = str | Printable | Token
EQUALS, ABOUT = Sign("="), Sign("~=")
_SHORT, _MANY_DIGITS, _LARGE = 12, 8, 1000


def shortened(word: Any, style: Style) -> Any:
    """With such numbers marked for rounding, unless the style asks for exact ones."""
    if style.detail == "full" or style.numbers == "fractions":
        is_marked = isinstance(word, Compound | Number) and word.has(Lengthy)
        return _changed(word, lambda x: Number(x.value, x.text) if isinstance(x, Lengthy) else x) if is_marked else word
    if isinstance(word, Relation):
        return word.with_sides(lambda side: shortened(side, style)) if word.span is None else word

    if isinstance(word, Compound) and any(map(_is_a_long_multiple, nodes(word))):
        word = rewrite(word, lambda node: _size(node) if _is_a_long_multiple(node) else None)

    def marked(node: Expr) -> Expr:
        if _is_lengthy(node, style):
            return Lengthy(node.value, node.text)
        is_fraction = style.in_decimals and type(node) is Number and "/" in node.text and node.text == str(node.value)
        if is_fraction and node.value.q >= _LARGE and node.value.p > 1 and node.value.q not in style.denominators:
            return Number(node.value, decimal(node.value, _MANY_DIGITS - 2))  # 441/10000 is 0.0441.
        return node

    if not isinstance(word, Compound | Number) or all(marked(node) is node for node in nodes(word)):
        return word
    return _changed(word, marked)


def with_terms_rounded(total: Sum) -> Expr:
    """Fractions of many digits cannot be added by eye."""

    def marked(node: Expr) -> Expr:
        bottom = node.text.partition("/")[2] if type(node) is Number else ""
        return Lengthy(node.value, node.text) if len(bottom) >= len(str(MANY)) else node

    return _changed(total, marked)


def _is_a_long_multiple(node: Expr) -> bool:
    """`771731 exp(−4) / 14175`, as a Poisson's terms add up to. Only its size tells a reader anything."""
    if isinstance(node, Call) and node.name == BY_SIZE:
        return True
    if not isinstance(node, Product | Ratio) or node.has(Sum, Power):
        return False
    parts = list(nodes(node))
    if [part.name for part in parts if isinstance(part, Call)] != ["exp"] or not all(map(_is_arithmetic, parts)):
        return False
    return sum(len(part.text.strip("0.")) for part in parts if isinstance(part, Number)) > _MANY_DIGITS + 1


def _size(term: Expr) -> Expr:
    return Lengthy(to_fmpq(sympy.Rational(evaluate(term).evalf(30))))


def _changed(term: Expr, change: Callable[[Expr], Expr]) -> Expr:
    return term.func(*(_changed(arg, change) for arg in term.args)) if isinstance(term, Compound) else change(term)


def _digits(node: Number) -> int:
    """The significant digits of a decimal. The nines of 0.99999999 are as easy to read as zeros."""
    return len(re.sub(r"^[0.]*", "", re.sub(r"^0\.9+", "", node.text.partition("e")[0])).replace(".", ""))


def _is_lengthy(node: Expr, style: Style) -> bool:
    if type(node) is not Number or len(node.text) < _MANY_DIGITS - 2:
        return False
    if "/" in node.text:  # A count over its total is left as it is.
        least = (
            (10, 100)
            if style.in_decimals and node.value.q not in style.denominators
            else (10 ** (_MANY_DIGITS - 2),) * 2
        )
        is_many = node.value.p >= least[0] and node.value.q >= least[1] and not decimal(node.value, _MANY_DIGITS - 2)
        is_many |= style.in_decimals and node.value.q >= 10**_MANY_DIGITS and node.value.q not in style.denominators
        return bool(is_many) and node.text == str(node.value)
    return "." in node.text and "%" not in node.text and node.value < _LARGE and _digits(node) >= _MANY_DIGITS


def _is_long(node: Expr) -> bool:
    if not isinstance(node, Number) or isinstance(node, Figures):
        return False
    return isinstance(node, Lengthy) or (is_long(node.value) and "." not in node.text)


def has_long_number(word: Word) -> bool:
    if isinstance(word, Relation):
        return has_long_number(word.left) or has_long_number(word.right)
    if isinstance(word, Vector):
        return any(map(has_long_number, dict.fromkeys(word.args)))
    return isinstance(word, sympy.Expr) and any(map(_is_long, nodes(word if isinstance(word, Term) else written(word))))


def _rounded(term: Expr, *, is_working: bool = True) -> Expr:
    """A line that is rounded anyway has no use for any number of many digits. It keeps enough to be followed."""
    term = term if isinstance(term, Term) else written(term)
    extra = _extra_digits(term) if is_working else 0
    least = 100 if term.has(Product, Power) else 2  # Terms that are added should be of one kind.

    def change(node: Expr) -> Expr:
        return Rounded(node.value, None, extra) if _is_long(node) or _has_many_digits(node, extra, least) else node

    return _changed(term, change)


def _has_many_digits(node: Expr, extra: int, least: int) -> bool:
    if type(node) is not Number or "%" in node.text:
        return False
    return (
        node.value.q >= least and (node.value.p > 1 or least == 2 or node.value.q > 100 * _LARGE)
        if "/" in node.text
        else node.value < 1 and _digits(node) > 4 + extra
    )


def _extra_digits(term: Expr) -> int:
    """One, or more where a power, a difference or a quotient near 1 would magnify the rounding."""
    for node in nodes(term):
        if isinstance(node, Power) and has_long_number(node.args[0]):
            return 3
        if isinstance(node, Ratio) and all(map(_is_arithmetic, nodes(node))):
            with suppress(ArithmeticError, LimitError):
                if isinstance(share := calculate(node), fmpq) and 100 * abs(1 - share) < 1:
                    return 3
        if isinstance(node, Sum) and node.has(Negative) and all(map(_is_arithmetic, nodes(node))):
            with suppress(ArithmeticError, LimitError):
                whole, first = calculate(node), calculate(node.args[0])
                if isinstance(whole, fmpq) and isinstance(first, fmpq) and 10 * abs(whole) < abs(first):
                    return 3
    return 1


def as_decimal(word: Word) -> Word:
    """For a result that follows `≈`."""
    return Rounded(word.value, None, 1) if type(word) is Number and ("/" in word.text or _digits(word) > 4) else word


def size_of(formula: Word) -> tuple[Word, ...]:
    """`≈ 0.00836`, for a formula in numbers that was left unmultiplied."""
    if not isinstance(formula, Compound) or has_long_number(formula) or not all(map(_is_arithmetic, nodes(formula))):
        return ()
    with suppress(ArithmeticError, LimitError):
        if isinstance(value := calculate(formula), fmpq) and (is_long(value) or value.q > 10**_SHORT):
            return ABOUT, _rounded(number(value), is_working=False)
    return ()


def _is_arithmetic(node: Expr) -> bool:
    if isinstance(node, Call):
        return node.name in FUNCTIONS
    return isinstance(node, Number | Label | Sum | Negative | Product | Ratio | Power | Series)


def readable(words: tuple[Word, ...]) -> tuple[Word, ...]:
    """The same words with each long number rounded, and with `≈` or "about" to say so."""
    if not any(map(has_long_number, words)):
        return words
    shown: list[Word] = []
    for word in words:
        if not has_long_number(word):
            shown.append(word)
        elif isinstance(word, Relation):
            is_equation = word.operator == "="
            sign = ABOUT if is_equation else Sign(word.operator)
            shown += _rounded(word.left), sign, _rounded(word.right), *[" (rounded)"] * (not is_equation)
        elif not shown or shown[-1] is EQUALS or shown[-1] is ABOUT or shown[-1] == EQUALS:
            shown[-1:] = ABOUT, _rounded(word)
        else:
            shown += "about ", _rounded(word)
    return tuple(shown)
