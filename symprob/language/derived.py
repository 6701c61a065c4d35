"""Reading the numbers that are defined from probabilities: `stationary`, `do`, `EU` and its like, and entropies."""

from __future__ import annotations

from dataclasses import replace
from typing import Protocol

import sympy

from symprob.errors import InputError
from symprob.language.arithmetic import errors_at
from symprob.language.calls import IN_NATS
from symprob.language.parser import NAMED, Node
from symprob.language.scope import HindsightError, Use, boolean
from symprob.language.words import INFORMATION
from symprob.model.expectations import by_values
from symprob.model.names import Names, capital
from symprob.terms.derived import Effect, Information, LongRun, Worth
from symprob.terms.evaluation import evaluate
from symprob.terms.events import TRUE, Event, Is, as_value, conjuncts
from symprob.terms.expressions import (
    ONE,
    Expect,
    Expr,
    Label,
    Number,
    Prob,
    Vector,
    quantities,
    random_variables,
    subtract,
)
from symprob.terms.variables import Variable, are_finite
from symprob.terms.writing import spelt_like


class Reading(Protocol):
    names: Names
    use: Use

    def listed(self, node: Node) -> Event: ...
    def term(self, node: Node) -> Expr: ...
    def random_term(self, node: Node) -> Expr: ...
    def is_event(self, node: Node) -> bool: ...


def term(reader: Reading, call: Node) -> Expr:
    word = call.children[0].text
    if word == "do":
        raise call.error("`do(…)` stands after the bar, as in `P(y | do(x))`")
    if stray := call.all("over"):
        raise stray[0].error(f"`{word}` takes no `for`")
    if word == "stationary":
        return _long_run(reader, call)
    return _information(reader, call) if word.removesuffix(IN_NATS) in INFORMATION else _worth(reader, call)


def _given(reader: Reading, call: Node) -> Event:
    return next((reader.listed(condition.children[1]) for condition in call.all("condition")), TRUE)


def _long_run(reader: Reading, call: Node) -> Expr:
    names, listed = reader.names, call.children[1]
    word, letter = (next((part.text for part in call.all(kind)), "") for kind in ("WORD", "LETTER"))
    level = names.parameters.setdefault(letter, sympy.Symbol(letter)) if letter else None
    if call.all("MEAN"):
        operand, given = reader.random_term(listed.bare()), _given(reader, call)
        if not names.timeless.keys() >= {*random_variables(operand)}:
            raise listed.error("this takes a formula in the state at one time, as in `E[X[n]]`")
        if not are_finite(random_variables(operand)):
            raise listed.error("at no fixed time, a mean needs values that can be listed; give the time a value")
        return by_values(operand, names, lambda case: LongRun.of(word, case, given, level))
    timeless = {name: own for name, owners in names.owners.items() if (own := _of_any_time(names, owners))}
    with_values = replace(names, owners=names.owners | timeless)
    reader.names = with_values
    try:
        event = reader.listed(listed) if names.timeless else TRUE
    finally:
        reader.names = names
    if not event.variables or not names.timeless.keys() >= {*event.variables}:
        raise listed.error("this takes a chain or an event about it, as in `stationary(X)` or `stationary(X = 0)`")
    return LongRun.of(word or "stationary", event, _given(reader, call), level)


def _of_any_time(names: Names, owners: tuple[Is, ...]) -> tuple[Is, ...]:
    """A state that stands alone belongs to the chain, though it is a value at each time too."""
    value, stems = owners[0].value, {owner.variable.name.partition("[")[0] for owner in owners}
    return tuple(
        Is(v, v.values.index(value)) for v, stem in names.timeless.items() if stem in stems and value in v.values
    )


def has_do(call: Node) -> bool:
    return any(item.kind == "call" and item.children[0].text == "do" for item in _conditions(call))


def _conditions(call: Node) -> list[Node]:
    items = (item for condition in call.all("condition") for item in condition.children[1].children)
    return [part for item in items for part in (item.children[::2] if item.kind == "conjunction" else [item])]


def effect(reader: Reading, call: Node) -> Expr:
    """`P(y | do(x), z)`, or the same in a mean."""
    acts = [item for item in _conditions(call) if item.kind == "call" and item.children[0].text == "do"]
    done = [part for act in acts for part in act.children[1].children]
    variables: list[Variable] = []
    for node in done:
        for part in conjuncts(reader.listed(Node("list", node.span, (node,)))):
            if not part.is_variable and as_value(part) is None:
                raise node.error("`do` gives a variable one of its listed values, as in `do(X = 1)`")
            variables += part.variables
    if overruled := {variable.name for variable in variables} & reader.names.narrowing:
        if reader.use is Use.KNOWN:
            raise call.error("this intervention gives values that the problem's variables do not have")
        reader.names.overruled |= overruled
        raise HindsightError
    (condition,) = call.all("condition")
    items = (*done, *(item for item in _conditions(call) if item not in acts))
    plain = replace(condition, children=(condition.children[0], replace(condition.children[1], children=items)))
    seen = reader.term(replace(call, children=(*call.children[:2], plain)))
    if not isinstance(seen, Prob) and not (isinstance(seen, Expect) and seen.word == "E"):
        raise call.error("`do` stands in `P(…)` or `E[…]`")
    parts = [part for part in conjuncts(seen.given) if not {*variables}.isdisjoint(part.variables)]
    if len(parts) != len({*variables}):
        raise condition.error("a variable that `do` sets stands in the condition just once")
    return Effect.doing(seen, tuple(variables))


def _worth(reader: Reading, call: Node) -> Expr:
    word, listed = call.children[0].text, call.children[1]
    if word == "MEU" and call.all("condition"):
        raise call.error("`MEU` takes just what is known, as in `MEU(e)`")
    if word in ("VPI", "best"):
        for name in listed.children:
            _variable(reader, name)
        listed = replace(listed, children=tuple(_as_variable(reader, name) for name in listed.children))
    event = reader.listed(listed)
    return Worth.of(word, TRUE, event) if word == "MEU" else Worth.of(word, event, _given(reader, call))


def _variable(reader: Reading, name: Node) -> Variable:
    if name.kind not in NAMED or (name.text in reader.names.owners and name.text not in reader.names.variables):
        raise name.error("this takes the name of a variable; define one with `:=`")
    variable = boolean(reader.names, name, reader.use)
    reader.names.rowed.add(variable)
    return variable


def _as_variable(reader: Reading, name: Node) -> Node:
    return name if reader.names.variable(name.text) else replace(name, text=capital(name.text))


def _information(reader: Reading, call: Node) -> Expr:
    word, listed = call.children[0].text, call.children[1]
    word, unit = word.removesuffix(IN_NATS), "nats" if word.endswith(IN_NATS) else "bits"
    if word != "H" and len(listed.children) != 2:
        raise call.error("write `I(X; Y)`" if word == "I" else "write `KL(X || Y)`, or `KL(<0.2, 0.8> || <0.5, 0.5>)`")
    groups = [listed.children] if word == "H" else [_members(group) for group in listed.children]
    if any(_is_numbers(reader, item) for group in groups for item in group) and word != "I":
        if call.all("condition"):
            raise call.error("a list of probabilities takes no condition")
        return Information(word, tuple(_distribution(reader, group) for group in groups), TRUE, Label(unit))
    for name in (item for item in _conditions(call) if item.kind in NAMED and item.text[0].isupper()):
        if name.text not in reader.names.owners:
            _variable(reader, name)
    variables = [list(dict.fromkeys(_variable(reader, name) for name in group)) for group in groups]
    return Information.of(word, variables, _given(reader, call), unit)


def _members(group: Node) -> tuple[Node, ...]:
    return group.bare().children if group.bare().kind == "list" else (group.bare(),)


def _is_numbers(reader: Reading, item: Node) -> bool:
    if item.kind in NAMED:
        return item.text in reader.names.parameters
    return not any(reader.names.is_known(name.text) for name in item.names())


def _complement(chance: Expr) -> Expr:
    return spelt_like(1 - chance.value, [chance]) if isinstance(chance, Number) else subtract(ONE, chance)


def _distribution(reader: Reading, items: tuple[Node, ...]) -> Expr:
    """`H(0.3)` is the entropy of an event of that probability."""
    items = items[0].children[0].children if [item.kind for item in items] == ["vector"] else items
    chances = [reader.term(item) for item in items]
    chances += [] if chances[1:] else [_complement(chances[0])]
    with errors_at(items[0]):
        values = [evaluate(chance, reader.names.constants.get) for chance in chances]
    if quantities(*chances) or sympy.cancel(sum(values)) != 1 or any(value.is_negative for value in values):
        raise InputError("these must be probabilities that add up to 1", items[0].span.to(items[-1].span))
    return Vector(*chances)
