"""Events that compare variables: `Weather = sunny`, `D1 + D2 >= 10`, `X in {1, 3}`."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod
from typing import TYPE_CHECKING

from flint import fmpq

from symprob.language.arithmetic import errors_at
from symprob.language.domains import values_of
from symprob.language.hints import did_you_mean
from symprob.language.parser import Node
from symprob.model.names import Use
from symprob.model.programs import cases_where, possible_values
from symprob.terms.evaluation import rational
from symprob.terms.events import (
    FALSE,
    TRUE,
    Comparison,
    Each,
    Event,
    Is,
    Not,
    Observed,
    Test,
    Variable,
    Within,
)
from symprob.terms.expressions import ONE, ZERO, Call, Expr, Power, Random, Ratio, random_variables
from symprob.terms.printer import CODE

if TYPE_CHECKING:
    from symprob.language.reader import Reader

_FEW_CASES = 1500
TRUTHS = dict.fromkeys(("true", "yes", "1", "t", "y"), "true") | dict.fromkeys(("false", "no", "0", "f", "n"), "false")
NAMED = ("NAME", "QUOTED")
GRID_ADVICE = "for anything else use a grid, as in `theta in {0, 0.01, ..., 1}`"
CONSTANTS = {"true": TRUE, "false": FALSE, "True": TRUE, "False": FALSE}
_OPERATORS = {"==": "=", "≠": "!=", "≤": "<=", "≥": ">="}


def operator_of(node: Node) -> str:
    return _OPERATORS.get(node.text, node.text)


def comparison(reader: Reader, node: Node) -> Event:
    sides, operators = node.children[::2], tuple(map(operator_of, node.children[1::2]))
    if operators in (("=",), ("!=",)) and (same := _equality(reader, sides[0].bare(), sides[1].bare())):
        return same if operators == ("=",) else Not(same)
    terms = tuple(_side(reader, side) for side in sides)
    return _event(reader, node, Test(random_variables(*terms), terms, operators, cases_where))


def membership(reader: Reader, subject: Node, members: Node) -> Event:
    variable = reader.names.variable(subject.text) if subject.kind in NAMED else None
    if (
        variable is not None
        and variable.values
        and members.kind == "set"
        and not members.all("ELLIPSIS")
        and not members.all("range")
    ):
        indices = [_index(reader, variable, member) for member in members.children]
        values = tuple(variable.values[index] for index in indices)
        return Comparison((variable,), frozenset((i,) for i in indices), (Each(variable), values), ("in",))
    term = _side(reader, subject)
    return _event(
        reader, subject, Test(random_variables(term), (term, values_of(reader, members)), ("in",), cases_where)
    )


def _side(reader: Reader, node: Node) -> Expr:
    names = reader.names
    for name in _arithmetic_names(node):
        if name.text in names.waiting and name.text not in names.variables:
            raise names.not_yet(name)
        if name.text in names.parameters and not _is_fixed(reader, name.text):
            raise name.error(f"the parameter `{name.text}` may stand in an event only once a fact has fixed it")
        if not (
            _is_fixed(reader, name.text)
            or names.variable(name.text) in names.declared
            or (name is not node and reader.is_event(name))
        ):
            hint = did_you_mean(name.text, (variable.name for variable in names.declared))
            advice = f"; declare it first, as in `{name.text} in {{a, b}}` or `{name.text} in 1..6`"
            raise name.error(f"`{name.text}` is not a declared variable{hint or advice}")
    return reader.random_term(node)


def _arithmetic_names(node: Node) -> Iterator[Node]:
    """The names that stand for numbers, and not those inside an event."""
    if node.kind in NAMED:
        yield node
    elif (
        node.kind in ("sum", "product", "signed", "power", "raised", "group", "list", "call")
        and node.children[0].text != "has"
    ):
        for child in node.children:
            yield from _arithmetic_names(child)


def _event(reader: Reader, node: Node, test: Test) -> Event:
    """A comparison of few cases has them listed now, which also finds any that make no sense."""
    if unlisted := [variable for variable in test.over if not variable.values]:
        return _interval(reader, node, test, unlisted[0])
    if len(test.over) > 1 and prod(len(variable.values) for variable in test.over) > _FEW_CASES:
        for side in (side for side in test.sides if not isinstance(side, tuple) and side.has(Ratio, Power, Call)):
            with errors_at(node):
                if None in possible_values(side, {}):
                    raise node.error("for some values this divides by 0, or is not a number")
        return test
    with errors_at(node):
        listed = test.tabulated
    return listed if test.over else TRUE if listed.cases else FALSE


def _interval(reader: Reader, node: Node, test: Test, variable: Variable) -> Event:
    fewest = {">=": ONE, ">": ZERO}.get(test.operators[0])
    if variable in reader.names.counts and test.sides == (Random(Each(variable)), fewest):
        return Not(Observed(variable, ZERO))
    if variable not in reader.names.chances:
        raise reader.names.not_yet(Node("NAME", node.span, text=variable.name))
    own, low, high = Random(Each(variable)), fmpq(0), fmpq(1)
    for left, operator, right in zip(test.sides, test.operators, test.sides[1:], strict=False):
        other = right if left == own else left
        bound = rational(other) if own in (left, right) and (operator[0] in "<>" or test.operators == ("=",)) else None
        if bound is None:
            raise node.error(
                f"`{variable}` is continuous, so compare it with numbers, as in `0.4 < {variable} < 0.6`; {GRID_ADVICE}"
            )
        if operator == "=":
            return Within(variable, max(low, bound), min(high, bound), test.sides, test.operators)
        low, high = (low, min(high, bound)) if (left == own) == (operator[0] == "<") else (max(low, bound), high)
    return Within(variable, low, high, test.sides, test.operators)


def _is_fixed(reader: Reader, name: str) -> bool:
    return name in reader.bound or reader.names.parameters.get(name) in reader.names.constants


def _equality(reader: Reader, left: Node, right: Node) -> Event | None:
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
        if variable in names.chances:
            return None
        if variable in names.counts and (count := _count(reader, variable, other)):
            return count
        second = names.variable(other.text) if other.kind in NAMED else None
        if second and other.text not in variable.indices:
            return _same_value(left, variable, second)
        if other.children and any(names.variable(part.text) for part in other.walk() if part.kind in NAMED):
            return None
        names.bare_values.discard(variable)
        return Is(variable, _index(reader, variable, other))
    return None


def _count(reader: Reader, variable: Variable, node: Node) -> Event | None:
    """`z = k`, where the count or the number of trials is a parameter. The question may bring a one-letter name."""
    words = [part for part in node.walk() if part.kind in NAMED and not _is_fixed(reader, part.text)]
    if any(
        reader.names.is_known(word.text) or (len(word.text) > 1 and word.text not in reader.names.parameters)
        for word in words
    ):
        return None
    if variable.values and not words:
        return None
    for word in words:
        reader.names.parameter(word, Use.STRUCTURE)
    return Observed(variable, reader.random_term(node))


def _same_value(node: Node, first: Variable, second: Variable) -> Event:
    if first is second:
        return TRUE
    places = {value.identity: j for j, value in enumerate(second.values)}
    cases = frozenset((i, places[value.identity]) for i, value in enumerate(first.values) if value.identity in places)
    if not cases and any(value.number is None for value in first.values):
        raise node.error(f"`{first}` and `{second}` have no value in common")
    return Comparison((first, second), cases, (Each(first), Each(second)), ("=",))


def _index(reader: Reader, variable: Variable, node: Node) -> int:
    """Which of the variable's values this is: by its spelling, or else as a number."""
    text = node.text
    if text not in variable.indices and text.lower() in TRUTHS:  # `true`, `True` and `TRUE` are one value.
        spelt = TRUTHS[text.lower()] if variable.is_boolean else text.lower()
        text = next((name for name in variable.indices if name.lower() == spelt and spelt in ("true", "false")), text)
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
