"""A printed line must read back as the term that it was printed from."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import replace

import sympy

from symprob.errors import InputError, InternalError, Source
from symprob.language.parser import parse
from symprob.language.reader import Reader
from symprob.language.repetition import Expander
from symprob.language.scope import HindsightError, Use
from symprob.model.names import Names
from symprob.terms.comparisons import identity
from symprob.terms.evaluation import evaluate, is_zero
from symprob.terms.expressions import (
    Call,
    Compound,
    Expect,
    Expr,
    Label,
    Number,
    Over,
    Product,
    Random,
    Sum,
    Summary,
    Vector,
    row_variables,
)
from symprob.terms.functions import FUNCTIONS
from symprob.terms.printer import CODE, UNICODE

# As users see it, but with nothing shortened, and with sums in the form that can be typed.
_PRINTER = replace(
    UNICODE, signs={key: sign for key, sign in UNICODE.signs.items() if key != "Σ"}, max_digits=None, max_items=None
)
_LONG_LIST, _LONG_NUMBER = 16, 60


class ReadBack:
    def __init__(self, names: Names) -> None:
        self._names, self._seen = names.copy(), set[Expr]()
        self._printer = _PRINTER.in_notation(names.complement)

    def check(self, term: Expr) -> None:
        if term in self._seen:
            return
        self._seen.add(term)
        for piece in _pieces(_shortened(term)):
            text = self._printer(piece)
            try:
                (statement,) = parse(Source(text), self._names.parameters)
                reader = Reader(self._names_for(piece), Use.KNOWN, alpha=True)
                read = reader.term(Expander(reader).expand(statement.children[-1].children[0], {}))
            except (InputError, HindsightError) as error:
                raise InternalError(f"`{text}` cannot be read back: {error}") from None
            if not _mean_the_same(piece, read):
                raise InternalError(f"`{text}` reads back as {CODE(read)}, which is not {CODE(piece)}")

    def _names_for(self, term: Expr) -> Names:
        """A proof about the events A and B may go on to treat them as variables."""
        if self._names.rowed.issuperset(variables := row_variables(term)):
            return self._names
        names = self._names.copy()
        names.rowed.update(variables)
        return names


def _shortened(term: Expr) -> Expr:
    """Of a long list the printer shows only the ends."""
    if isinstance(term, Number) and len(term.text) > _LONG_NUMBER:
        return Number(type(term.value)(7, 3 if "/" in term.text else 1))
    if not isinstance(term, Compound):
        return term
    is_long = isinstance(term, Sum | Product | Vector) and len(term.args) > _LONG_LIST
    return term.func(*map(_shortened, (*term.args[:3], *term.args[-2:]) if is_long else term.args))


def _pieces(term: Expr) -> Iterator[Expr]:
    """A distribution, a set or an interval is an answer and never a term, so its operands are read alone."""
    if isinstance(term, Call) and term.name not in FUNCTIONS:
        for operand in term.operands:
            yield from _pieces(operand)
    elif not isinstance(term, Label | Random | Number) and (isinstance(term, Expect) or not isinstance(term, Summary)):
        yield term


def _mean_the_same(term: Expr, read: Expr) -> bool:
    """Brackets that change nothing may go: `2 × 1/3` is read as (2 × 1)/3."""
    if identity(term) == identity(read):
        return True
    if type(term) is type(read) and isinstance(term, Compound) and len(term.args) == len(read.args):
        if all(map(_mean_the_same, term.args, read.args)):
            return True
    symbols: dict[Hashable, Expr] = {}

    def symbol(node: Expr) -> Expr:
        if isinstance(node, Over):
            return sympy.Function(f"sum {node.variables}")(evaluate(node.body, symbol))
        return symbols.setdefault(identity(node), sympy.Dummy())

    left, right = evaluate(term, symbol), evaluate(read, symbol)
    return bool(left == right) or is_zero(left - right)
