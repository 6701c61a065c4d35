"""A printed line must read back as the term that it was printed from."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import count, islice

import sympy
from flint import fmpq, fmpz

from symprob.errors import InputError, InternalError, Source
from symprob.language.parser import parse
from symprob.language.reader import Reader
from symprob.language.repetition import Expander
from symprob.language.scope import HindsightError, Use
from symprob.limits import check_time
from symprob.model.names import Names
from symprob.terms.comparisons import identity
from symprob.terms.derived import Unknown
from symprob.terms.evaluation import evaluate, is_zero
from symprob.terms.expressions import (
    TWO,
    Alpha,
    Bound,
    Call,
    Choice,
    Compound,
    Density,
    Expect,
    Expr,
    Factor,
    Label,
    Negative,
    Number,
    Over,
    Prob,
    Product,
    Random,
    Ratio,
    Series,
    Sum,
    Summary,
    Summation,
    Vector,
    add,
    nodes,
    probabilities,
    random_variables,
    rewrite,
    row_variables,
)
from symprob.terms.functions import FUNCTIONS
from symprob.terms.printer import CODE, UNICODE

# As users see it, but with nothing shortened, and with sums in the form that can be typed.
_PRINTER = replace(
    UNICODE, signs={key: sign for key, sign in UNICODE.signs.items() if key != "Σ"}, max_digits=None, max_items=None
)
_LONG_LIST, _MANY_NODES = 16, 300


class ReadBack:
    def __init__(self, names: Names) -> None:
        self._names, self._seen = names.copy(), set[Expr]()
        self._names.constants = {}  # A parameter that is printed as a letter is read as one.

    def check(self, term: Expr) -> None:
        if term not in self._seen:
            self._seen.add(term)
            _check_fractions(term)
            for piece in _pieces(_outline(rewrite(term, _endless), count(2))):
                if all(isinstance(node, Compound | Number | Alpha) for node in nodes(piece)):
                    _check_arithmetic(piece)
                else:
                    _check(piece, self._names_for(piece))
                    self._seen.update(probabilities(piece))

    def _names_for(self, term: Expr) -> Names:
        """A proof about the events A and B may go on to treat them as variables."""
        letters = {name.name: name for name in _bound_letters(term)}
        if self._names.rowed.issuperset(variables := row_variables(term)) and not letters:
            return self._names
        names = self._names.copy()
        names.parameters |= letters
        names.rowed.update(variables)
        return names


def _check_fractions(term: Expr) -> None:
    """The outline of a line has stand-ins for its numbers, so a fraction's own digits are read here."""
    for node in islice(nodes(term), _MANY_NODES):
        if isinstance(node, Number) and "/" in node.text:
            top, _, bottom = node.text.partition("/")
            if not (top + bottom).isdigit() or fmpz(top) != node.value * fmpz(bottom):
                raise InternalError(f"`{node.text}` does not spell {node.value}")


@lru_cache(1024)
def _check_arithmetic(term: Expr) -> None:
    _check(term, Names())


def _check(term: Expr, names: Names) -> None:
    """Factors side by side may be refused, as in `p (choose(3, 1) / 4)`. That misleads nobody, so `*` may part them."""
    for printer in (_PRINTER.in_notation(names.complement), CODE):
        text = replace(printer, quotes_all=True)(term) if names.has_formulas else printer(term)
        with suppress(InputError, HindsightError):
            (statement,) = parse(Source(text), names.parameters)
            reader = Reader(names, Use.KNOWN, alpha=True)
            read = reader.term(Expander(reader).expand(statement.children[-1].children[0], {}))
            if not _mean_the_same(term, read):
                raise InternalError(f"`{text}` reads back as {CODE(read)}, which is not {CODE(term)}")
            return
    check_time(0)  # The reader reports a limit that it meets as an error in the text.
    raise InternalError(f"`{text}` cannot be read back")


def _endless(node: Expr) -> Expr | None:
    """A sum between two numbers would be read back written out, so it is cut short or given no end. A factor's name
    is no part of the language, and its sum is read in the line that defines it. A quantile is a question, and no term.
    """
    if isinstance(node, Factor | Unknown) or (isinstance(node, Summary) and not isinstance(node, Expect | Density)):
        return TWO
    if isinstance(node, Series):
        return Series(*node.args[:3], Number(min(node.args[3].value, node.args[2].value + 2)))
    if not isinstance(node, Summation):
        return None
    return Summation(rewrite(node.args[0], _endless), *node.args[1:3], sympy.oo)


def _bound_letters(term: Expr) -> Iterator[Bound]:
    """A side calculation for an integral has its letter free."""
    for node in nodes(term):
        if isinstance(node, Prob | Summary):
            events = (node.given, *([node.event] if isinstance(node, Prob) else ()))
            yield from (name for event in events for name in event.parameters if isinstance(name, Bound))
            yield from _bound_letters(add(node.operands)) if isinstance(node, Summary) else ()
        elif isinstance(node, Random):
            yield from (name for name in node.event.parameters if isinstance(name, Bound))
        elif isinstance(node, Bound):
            yield node


def _outline(term: Expr, sizes: Iterator[int]) -> Expr:
    """With just the ends of a long list, as it is printed. Brackets go by the kind of a number and not by its digits,
    so in sums, products and quotients short ones stand in, and many lines are alike."""
    if isinstance(term, Number):
        size = 10 * next(sizes) + 1
        if "/" in term.text:
            return Number(fmpq(size, 10))
        return term if term.text in ("0", "1") or "%" in term.text else Number(fmpq(size))
    if not isinstance(term, Sum | Negative | Product | Ratio | Vector):
        return term
    # A number stands for the gap, or a divisor whose ends are 0 would be 0.
    args = (*term.args[:3], TWO, *term.args[-2:]) if len(term.args) > _LONG_LIST else term.args
    return term.func(*(_outline(arg, sizes) for arg in args))


def _pieces(term: Expr) -> Iterator[Expr]:
    """A distribution, a set or an interval is an answer and never a term, so its operands are read alone."""
    if isinstance(term, Call) and term.name not in FUNCTIONS:
        for operand in term.operands:
            yield from _pieces(operand)
    elif isinstance(term, Choice) and not random_variables(term):
        yield from (piece for branch in term.args[1:] for piece in _pieces(branch))
    elif not isinstance(term, Label | Random | Number):
        yield term


def _mean_the_same(term: Expr, read: Expr) -> bool:
    """Brackets that change nothing may go: `2 × 1/3` is read as (2 × 1)/3."""
    if identity(term) == identity(read):
        return True
    is_alike = type(term) is type(read) and isinstance(term, Compound) and len(term.args) == len(read.args)
    if is_alike and all(map(_mean_the_same, term.args, read.args)):
        return True
    symbols: dict[Hashable, Expr] = {}

    def symbol(node: Expr) -> Expr:
        if isinstance(node, Over):
            return sympy.Function(f"sum {node.variables}")(evaluate(node.body, symbol))
        return symbols.setdefault(identity(node), sympy.Dummy())

    left, right = evaluate(term, symbol), evaluate(read, symbol)
    return bool(left == right) or is_zero(left - right)
