"""Events that compare variables: `Weather = sunny`, `D1 + D2 >= 10`, `X in {1, 3}`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod

from flint import fmpq

from symprob.limits import MAX_VALUES
from symprob.model.arithmetic import Arithmetic, errors_at
from symprob.model.names import Use
from symprob.model.values import values_of
from symprob.syntax.hints import did_you_mean
from symprob.syntax.parser import Node
from symprob.terms.events import FALSE, TRUE, Comparison, Each, Event, Is, Not, Value, Variable, worlds
from symprob.terms.expressions import Expr, parameters, probabilities
from symprob.terms.printer import CODE
from symprob.terms.values import COMPARE, fold, rational, to_sympy

NAMED = ("NAME", "QUOTED")
CONSTANTS = {"true": TRUE, "false": FALSE, "True": TRUE, "False": FALSE}
_OPERATORS = {"==": "=", "≠": "!=", "≤": "<=", "≥": ">="}


def operator_of(node: Node) -> str:
    return _OPERATORS.get(node.text, node.text)


def comparison(reader: Arithmetic, node: Node) -> Event:
    sides, operators = node.children[::2], tuple(map(operator_of, node.children[1::2]))
    if operators in (("=",), ("!=",)) and (same := _equality(reader, sides[0].bare(), sides[1].bare())):
        return same if operators == ("=",) else Not(same)

    def holds(values: list[fmpq]) -> bool:
        return all(COMPARE[operator](a, b) for operator, a, b in zip(operators, values, values[1:], strict=False))

    return _tabulate(reader, node, sides, holds, operators)


def membership(reader: Arithmetic, subject: Node, members: Node) -> Event:
    variable = reader.names.variable(subject.text) if subject.kind in NAMED else None
    if variable is not None and members.kind == "set" and not members.all("ELLIPSIS"):
        indices = [_index(reader, variable, member) for member in members.children]
        values = tuple(variable.values[index] for index in indices)
        return Comparison((variable,), frozenset((i,) for i in indices), (Each(variable), values), ("in",))
    values = values_of(reader, members)
    wanted = {value.number for value in values}
    return _tabulate(reader, subject, [subject], lambda found: found[0] in wanted, ("in",), values)


def _tabulate(
    reader: Arithmetic,
    node: Node,
    sides: Sequence[Node],
    holds: Callable[[list[fmpq]], bool],
    operators: tuple[str, ...],
    members: tuple[Value, ...] = (),
) -> Event:
    """Try the comparison on every combination of its variables' values."""
    for name in (part for side in sides for part in side.walk() if part.kind in NAMED):
        _check_comparable(reader, name)
    terms = tuple(map(reader.term, sides))
    if probabilities(*terms):
        raise node.error("a probability cannot stand inside an event")
    symbols = {found: symbol for symbol in parameters(*terms) if (found := reader.names.variable(symbol.name))}
    _check_size(node, list(symbols))
    cases = set()
    for world in worlds(symbols):
        numbers = {symbols[variable]: variable.values[index].number or fmpq(0) for variable, index in world.items()}
        if holds([_value(reader, side, term, numbers) for side, term in zip(sides, terms, strict=True)]):
            cases.add(tuple(world.values()))
    if not symbols:
        return TRUE if cases else FALSE
    return Comparison(tuple(symbols), frozenset(cases), (*terms, members) if members else terms, operators)


def _value(reader: Arithmetic, node: Node, term: Expr, numbers: dict[Expr, fmpq]) -> fmpq:
    def leaf(part: Expr) -> fmpq:
        if part in numbers:
            return numbers[part]
        known = {symbol: to_sympy(value) for symbol, value in numbers.items()} if part.args else {}
        with errors_at(node):
            value = rational(part, reader.names.constants | known)
        if value is None:
            raise node.error("an event compares fractions only")
        return value

    try:
        value: fmpq = fold(term, leaf)
    except ZeroDivisionError:
        raise node.error("this divides by zero for some value") from None
    return value


def _check_size(node: Node, variables: Sequence[Variable]) -> None:
    if prod(len(variable.values) for variable in variables) > MAX_VALUES:
        raise node.error(f"this compares more than {MAX_VALUES:,} combinations of values")


def _is_fixed(reader: Arithmetic, name: str) -> bool:
    return name in reader.bound or reader.names.parameters.get(name) in reader.names.constants


def _check_comparable(reader: Arithmetic, name: Node) -> None:
    names = reader.names
    if _is_fixed(reader, name.text) or names.variables.get(name.text) in names.declared:
        return
    if name.text in names.parameters:
        raise name.error(f"the parameter `{name.text}` may stand in an event only once a fact has fixed it")
    hint = did_you_mean(name.text, (variable.name for variable in names.declared))
    advice = f"; declare it first, as in `{name.span.text} in {{a, b}}` or `{name.span.text} in 1..6`"
    raise name.error(f"`{name.text}` is not a declared variable{hint or advice}")


def _equality(reader: Arithmetic, left: Node, right: Node) -> Event | None:
    """`X = value` or `X = Y`. None if it is arithmetic."""
    names = reader.names
    for name, other in ((left, right), (right, left)):
        if name.kind not in NAMED or name.text in reader.bound:
            continue
        variable = names.variable(name.text)
        if variable is None and other.text in CONSTANTS and name.text not in names.owners:
            variable = names.lookup(name, Use.QUESTION if reader.use is Use.QUESTION else Use.STRUCTURE).variable
        if variable is None:
            continue
        second = names.variable(other.text) if other.kind in NAMED else None
        if second and other.text not in variable.indices:
            return _same_value(left, variable, second)
        if other.children and any(names.variable(part.text) for part in other.walk() if part.kind in NAMED):
            return None
        names.bare_values.discard(variable)
        return Is(variable, _index(reader, variable, other))
    return None


def _same_value(node: Node, first: Variable, second: Variable) -> Event:
    if first is second:
        return TRUE
    places = {value.identity: j for j, value in enumerate(second.values)}
    cases = frozenset((i, places[value.identity]) for i, value in enumerate(first.values) if value.identity in places)
    if not cases:
        raise node.error(f"`{first}` and `{second}` have no value in common")
    return Comparison((first, second), cases, (Each(first), Each(second)), ("=",))


def _index(reader: Arithmetic, variable: Variable, node: Node) -> int:
    """Which of the variable's values this is: by its spelling, or else as a number."""
    text = node.text.lower() if variable.is_boolean and node.text in CONSTANTS else node.text
    if text in variable.indices and text not in reader.bound:
        return variable.indices[text]
    if all(_is_fixed(reader, part.text) for part in node.walk() if part.kind in (*NAMED, "SIGN")):
        wanted = reader.constant(node)
        for index, value in enumerate(variable.values):
            if value.number is not None and value.number == wanted:
                return index
    spelt = text or node.span.text
    shown = [CODE.value(value) for value in variable.values]
    listed = ", ".join(shown if len(shown) <= 8 else [*shown[:3], "...", shown[-1]])
    hint = did_you_mean(spelt, shown) if node.kind != "NUMBER" else ""
    raise node.error(f"`{variable}` has no value `{spelt}`{hint or f'; its values are {listed}'}")
