"""Reading domains: `{sunny, rain}`, `1..6`, `{0, 0.1, ..., 1}`, `0..` and `Real`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import sympy
from flint import fmpq

from symprob.errors import Span
from symprob.language.arithmetic import Arithmetic, errors_at, spelled_number
from symprob.language.parser import Node
from symprob.limits import MAX_VALUES
from symprob.terms.evaluation import evaluate
from symprob.terms.expressions import Term
from symprob.terms.facts import Fact, Relation, Whole
from symprob.terms.printer import CODE
from symprob.terms.variables import REAL, Domain, Finite, Integers, Value
from symprob.terms.writing import number, written


def domain_of(reader: Arithmetic, node: Node) -> Domain:
    if node.span.text in ("Real", "Reals", "ℝ"):
        return REAL
    if node.kind in ("range", "ray"):
        with errors_at(node):
            ends = [evaluate(reader.term(end), reader.names.constants.get) for end in node.children[::2]]
        low, high = ends[0], ends[1] if ends[1:] else sympy.oo
        is_whole = not any(end.has(Term) or (end.is_number and end.is_finite and not end.is_Integer) for end in ends)
        if is_whole and not (low.is_Integer and high.is_Integer) and low != sympy.oo and high != -sympy.oo:
            reader.names.awaited.update(low.free_symbols | high.free_symbols)
            return Integers(low, high)
    return Finite(values_of(reader, node))


def conditions_on(domain: Domain, span: Span) -> list[Fact]:
    """The ends of a range are whole, and in order."""
    if not isinstance(domain, Integers):
        return []
    facts: list[Fact] = [Whole(written(end), span=span) for end in domain if end.free_symbols]
    is_bounded = facts and not any(end.is_infinite for end in domain)
    return [*facts, *([Relation(written(domain.low), "<=", written(domain.high), span=span)] if is_bounded else [])]


def values_of(reader: Arithmetic, node: Node) -> tuple[Value, ...]:
    if node.kind == "range":
        low, high = reader.constant(node.children[0]), reader.constant(node.children[2])
        if low.q != 1 or high.q != 1 or high < low:
            raise node.error(
                "a range goes up from one whole number to another; for other steps write `{0, 0.1, ..., 1}`"
            )
        return tuple(_run(node, low, high, fmpq(1), decimals=False))
    if node.kind != "set":
        raise node.error("list the values in braces, as in `{sunny, rain}`, or give a range such as `1..6`")
    values: dict[str | fmpq, Value] = {}
    members = node.children
    for i, member in enumerate(members):
        if member.kind == "ELLIPSIS":
            following = _value(reader, members[i + 1]) if i + 1 < len(members) else None
            found = _between(member, list(values.values())[-2:], following)
        else:
            found = list(values_of(reader, member)) if member.kind == "range" else [_value(reader, member)]
        for value in found:
            if values.setdefault(value.identity, value) is not value:
                raise member.error(
                    f"`{value.name}` is listed twice; to weight values, write `X ~ Draw({{2: 3, 5: 1}})`"
                )
        if len(values) > MAX_VALUES:
            raise node.error(f"a variable has at most {MAX_VALUES:,} values")
    return tuple(values.values())


def as_values(node: Node, found: Sequence[Any], decimals: bool) -> tuple[Value, ...]:
    """The values of a defined variable: numbers in rising order, then names."""
    if len(found) > MAX_VALUES:
        raise node.error(f"a variable has at most {MAX_VALUES:,} values")
    numbers = sorted(value + 0 for value in found if not isinstance(value, str))
    return *(Value(_spelt(value, decimals), value) for value in map(fmpq, numbers)), *(
        Value(value) for value in found if isinstance(value, str)
    )


def _value(reader: Arithmetic, node: Node) -> Value:
    if node.kind == "QUOTED" and re.fullmatch(r"0|[1-9][0-9]*", node.text):
        return Value(node.text, spelled_number(node).value)
    if node.kind in ("NAME", "QUOTED", "SIGN") and node.text not in reader.bound:
        return Value(node.text.lower() if node.text in ("True", "False") else node.text)
    if any(part.kind == "NAME" and part.text not in (*reader.names.parameters, *reader.bound) for part in node.walk()):
        raise node.error(f'a value is one name or a number; for anything else use double quotes: "{node.span.text}"')
    value = reader.constant(node)
    return Value(
        spelled_number(node).text if node.kind == "NUMBER" else _spelt(value, "/" not in node.span.text), value
    )


def _between(dots: Node, before: list[Value], after: Value | None) -> list[Value]:
    numbers = [value.number for value in (*before, after) if value is not None and value.number is not None]
    if after is None or not before or len(numbers) != len(before) + 1:
        raise dots.error("`...` stands between numbers, as in `{0, 0.1, ..., 1}`")
    *_, last, end = numbers
    step = last - numbers[0] if len(before) == 2 else fmpq(1)
    count = (end - last) / step
    if count.q != 1 or count < 1:
        raise dots.error(f"steps of {_spelt(step, True)} from {before[-1].name} do not reach {after.name}")
    decimals = not any("/" in value.name for value in (*before, after))
    return _run(dots, last, end, step, decimals)[1:-1]


def _run(node: Node, first: fmpq, last: fmpq, step: fmpq, decimals: bool) -> list[Value]:
    count = (last - first) / step + 1
    if count > MAX_VALUES:
        raise node.error(f"a variable has at most {MAX_VALUES:,} values")
    return [Value(_spelt(value, decimals), value) for value in (first + step * i for i in range(int(count)))]


def _spelt(value: fmpq, decimals: bool) -> str:
    return str(value) if value.q == 1 else CODE(number(value, decimals))
