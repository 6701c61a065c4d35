"""Arithmetic, one layer at a time."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from flint import fmpq

from symprob.limits import check_time
from symprob.terms.evaluation import evaluate, fold, number, tidy, to_fmpq, to_sympy, uses_decimals, written
from symprob.terms.expressions import (
    Alpha,
    Call,
    Compound,
    Expr,
    Negative,
    Number,
    Product,
    Ratio,
    Sum,
    Vector,
    add,
    multiply,
    nodes,
    probabilities,
    rewrite,
)
from symprob.terms.printer import CODE
from symprob.terms.results import Step

__all__ = ["over_one_total", "reduce", "uses_decimals", "value_of"]
_MAX_LINES = 3
_MAX_NODES = 90


def over_one_total(terms: Sequence[Expr]) -> Expr:
    """A sum of counts, each over the same total, as one fraction."""
    pairs = [_count_and_total(term) for term in terms]
    totals = {pair and pair[1] for pair in pairs}
    if len(terms) < 2 or len(totals) > 1 or None in totals:
        return add(terms)
    return Ratio(add(pair[0] for pair in pairs if pair), totals.pop())


def _count_and_total(term: Expr) -> tuple[Expr, Expr] | None:
    if isinstance(term, Ratio):
        return term.args[0], term.args[1]
    if isinstance(term, Number) and "/" in term.text:
        top, bottom = (number(fmpq(part)) for part in term.text.split("/"))
        return top, bottom
    return None


def _is_plain(term: Expr) -> bool:
    return isinstance(term, Number) or (isinstance(term, Negative) and isinstance(term.args[0], Number))


def _innermost(term: Expr, decimals: bool) -> Expr:
    """Work out each operation whose operands are all plain numbers."""

    def change(node: Expr) -> Expr | None:
        operands = node.operands if isinstance(node, Call) else node.args
        if (
            not isinstance(node, Compound)
            or isinstance(node, Vector)
            or _is_plain(node)
            or not all(map(_is_plain, operands))
        ):
            return None
        if (
            isinstance(node, Ratio)
            and node is not term
            and all(isinstance(a, Number) and a.text.isdigit() for a in node.args)
        ):
            top, bottom = node.args  # A count over its total stays so until the totals cancel.
            return Number(top.value / bottom.value, f"{top.text}/{bottom.text}")
        value = evaluate(node)
        return written(value, decimals) if value.is_Rational else None

    return rewrite(term, change)


def value_of(term: Expr) -> Expr:
    """The exact value of a term that has no α."""
    if isinstance(term, Vector):
        return Vector(*map(value_of, term.args))
    try:
        return to_sympy(fold(term, _fraction))  # FLINT is far quicker than SymPy on long fractions.
    except (TypeError, ZeroDivisionError):
        return tidy(evaluate(term))


def _fraction(node: Expr) -> fmpq:
    if isinstance(node, Number):
        return node.value
    if not (value := evaluate(node)).is_Rational:
        raise TypeError
    return to_fmpq(value)


def _simplest(term: Expr, decimals: bool) -> Expr:
    if isinstance(term, Vector):
        return Vector(*(_simplest(entry, decimals) for entry in term.args))
    if isinstance(term, Product) and isinstance(term.args[0], Alpha):
        return Product(term.args[0], _simplest(multiply(term.args[1:]), decimals))
    check_time()
    if probabilities(term):  # An unknown probability: collect its terms, as for an equation.
        parts = [
            written(evaluate(part).expand(), decimals) for part in (term.args if isinstance(term, Ratio) else [term])
        ]
        return min(
            term, Ratio(*parts) if parts[1:] else parts[0], written(value_of(term), decimals), key=_size_with_unknowns
        )
    value = value_of(term)
    result = written(value, decimals)
    # SymPy's form of a formula may be no better than the one that the rules gave.
    return result if value.is_number or _size(result) <= _size(term) else term


def _unbracketed(term: Expr) -> str:
    """`(1/3) × 2` and `1/3 × 2` are one line."""
    return re.sub(r"(?<![\w/^] )\((\d+/\d+)\)(?![\^!])", r"\1", CODE(term))


def _size_with_unknowns(term: Expr) -> tuple[int, int]:
    return len(probabilities(term)), sum(isinstance(node, Ratio) for node in nodes(term)) + _size(term) // 3


def _size(term: Expr) -> int:
    return sum(not isinstance(node, Sum | Negative) for node in nodes(term))


def reduce(goal: Expr, term: Expr, depth: int, decimals: bool | None = None) -> Iterator[Step]:
    """The steps from numbers put in to their result. Beyond a few lines, the early ones become substeps."""
    decimals = uses_decimals(term) if decimals is None else decimals
    if next(islice(nodes(term), _MAX_NODES, None), None) is not None:  # Nobody would read the lines on the way.
        final = _simplest(term, decimals)
        yield from [Step(goal, final, "arithmetic", depth=depth)] if final != term else []
        return
    lines = [term]
    while (following := _innermost(lines[-1], decimals)) != lines[-1]:
        lines.append(following)
    steps = [Step(goal, line, "arithmetic", depth=depth) for line in lines[1:]]
    final = _simplest(lines[-1], decimals)
    if CODE(final) != CODE(lines[-1]):
        symbolic = any(not isinstance(node, Number | Compound | Alpha) for node in nodes(lines[-1]))
        steps.append(Step(goal, final, "algebra" if symbolic else "arithmetic", depth=depth))
    steps = [
        step
        for step, before in zip(steps, lines, strict=False)
        if _unbracketed(step.expression) != _unbracketed(before)
    ]
    if len(steps) > _MAX_LINES:
        kept = steps[-_MAX_LINES]
        steps[: 1 - _MAX_LINES] = [
            Step(goal, kept.expression, kept.rule, depth=depth, substeps=tuple(steps[:-_MAX_LINES]))
        ]
    yield from steps
