"""Reading `network`, `~` and `:=`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise, product
from math import prod
from typing import Any

from flint import fmpq

from symprob.errors import LimitError
from symprob.language.arithmetic import errors_at
from symprob.language.comparisons import GRID_ADVICE, NAMED
from symprob.language.domains import as_values, values_of
from symprob.language.hints import did_you_mean
from symprob.language.parser import Node
from symprob.language.reader import Reader
from symprob.limits import MAX_VALUES
from symprob.model.distributions.families import FAMILIES, Family
from symprob.model.knowledge import Knowledge
from symprob.model.names import Use
from symprob.model.programs import function_of, possible_values
from symprob.terms.evaluation import rational
from symprob.terms.events import Each, Event, Is, Symbolic, Value, Variable, all_of, any_of
from symprob.terms.expressions import (
    ONE,
    ZERO,
    Choice,
    Expr,
    Number,
    Prob,
    Random,
    nodes,
    parameters,
    random_variables,
    subtract,
)
from symprob.terms.facts import Fact, Relation
from symprob.terms.functions import UndefinedError
from symprob.terms.intervals import intervals_in
from symprob.terms.nodes import Definition, Distributed, Drawn, Edges

_TURNS = {"ARROW": 1, "BACK_ARROW": -1}


class NotYetError(Exception):
    """The statement depends on a parameter that has no value yet. `facts` stand for it meanwhile."""

    def __init__(self, facts: Sequence[Fact] = ()) -> None:
        self.facts = facts


def edges(reader: Reader, node: Node) -> Edges:
    paths: list[tuple[Variable, ...]] = []
    for item in node.children[1].children:
        names: list[Node] = []
        turns: list[int] = []
        while item.kind == "implication" and item.children[1].kind in _TURNS:
            turns.append(_TURNS[item.children[1].kind])
            names, item = [*names, item.children[0]], item.children[2]
        groups = [name.children[0].children if name.kind == "group" else (name,) for name in (*names, item)]
        for name in (name for group in groups for name in group if name.kind not in NAMED):
            raise name.error("a network is names and arrows, as in `network A -> B, A -> C`")
        variables = [[reader.names.node(name) for name in group] for group in groups]
        simple = -1 not in turns and all(len(group) == 1 for group in variables)
        links = zip(pairwise(variables), turns, strict=True)
        paths += product(*variables) if simple else [arc[::turn] for (a, b), turn in links for arc in product(a, b)]
    return Edges(tuple(paths), span=node.span)


def definition(knowledge: Knowledge, node: Node) -> list[Fact]:
    name, _, body = node.children
    names, reader = knowledge.names, Reader(knowledge.names, Use.FACT)
    if name.kind not in NAMED:
        raise name.error("a name is expected before `:=`")
    if any(part.text == name.text for part in body.walk() if part.kind in NAMED):
        raise name.error(f"`{name.text}` cannot be defined by itself")
    if any(part.text in knowledge.names.waiting for part in body.walk()):
        raise NotYetError
    if reader.is_event(body):
        term: Expr = Random(reader.event(body))
    else:
        term = reader.random_term(body)
        if parameters(term):
            raise NotYetError
    inputs = random_variables(term)
    if isinstance(term, Random) and intervals_in(term.event):
        if names.is_known(name.text) or name.text in names.parameters:
            raise name.error(f"`{name.text}` is already in use; define a name before anything else mentions it")
        names.aliases[name.text] = term.event
        return []
    if continuous := [variable for variable in inputs if not variable.values]:
        raise body.error(f"`{continuous[0]}` can only be the chance of a `Bernoulli` or `Binomial`; {GRID_ADVICE}")
    if isinstance(term, Random) and not term.event.is_variable:
        variable = names.new_event(name)
    else:
        with errors_at(body):
            found = possible_values(term, knowledge.definitions)
        if None in found:
            raise body.error("for some values this divides by 0, or is not a fraction; guard it with `if … else`")
        variable = _declare(knowledge, name, as_values(body, found, "." in body.span.text or _has_decimals(inputs)))
    return [Definition(variable, inputs, term, label=name.text, span=node.span)]


def _has_decimals(variables: Sequence[Variable]) -> bool:
    return any("." in value.name for variable in variables for value in variable.values[:3])


def _declare(
    knowledge: Knowledge, name: Node, values: tuple[Value, ...], symbolic: tuple[str, tuple[Expr, ...]] | None = None
) -> Variable:
    """A variable that was declared before keeps its values, if they include these."""
    if name.kind not in NAMED:
        raise name.error("a name is expected here")
    names = knowledge.names
    known = names.variable(name.text)
    if known is not None and known in knowledge.mechanisms:
        line = knowledge.mechanisms[known].span
        raise name.error(f"`{name.text}` already has a distribution or a definition, on line {line and line.number}")
    if known is not None and known not in names.provisional and values:
        if missing := {value.identity for value in values} - {value.identity for value in known.values}:
            raise name.error(f"`{name.text}` was declared without the value `{min(map(str, missing))}`")
        return known
    names.declare(name, Symbolic(name.text, *symbolic) if symbolic else Variable(name.text, values))
    return names.variables[name.text]


def distributed(knowledge: Knowledge, node: Node) -> list[Fact]:
    listed, _, call = node.children
    word, arguments = call.children[0], call.children[1].children
    reader = Reader(knowledge.names, Use.FACT)
    if len(call.children) > 2:
        raise call.children[2].error("a distribution takes only its arguments; they may name other variables")
    if any(part.text in knowledge.names.waiting for part in call.walk()):
        raise NotYetError
    if word.text == "Draw":
        return list(_draws(knowledge, reader, listed.children, call, node))
    if word.text == "Beta" or (word.text == "Uniform" and len(arguments) == 2):
        shape = _shape(reader, call)
        limits = [Relation(term, ">", ZERO, span=node.span) for term in shape if parameters(term)]
        variables = [_declare(knowledge, name, (), ("Beta", shape) if limits else None) for name in listed.children]
        knowledge.names.chances.update(variables)
        return [*(Distributed(variable, (), "Beta", shape, span=node.span) for variable in variables), *limits]
    if word.text not in FAMILIES:
        known = [*FAMILIES, "Draw", "Beta"]
        raise word.error(
            f"`{word.text}` is no distribution{did_you_mean(word.text, known) or '; they are ' + ', '.join(known)}"
        )
    if word.text == "Uniform" and len(arguments) == 1 and arguments[0].kind != "range":
        members = values_of(reader, arguments[0])
        return [
            Distributed(_declare(knowledge, name, members), (), "Uniform", (), members, span=node.span)
            for name in listed.children
        ]
    if word.text == "Uniform" and len(arguments) == 1:
        arguments = arguments[0].children[::2]
    elif len(arguments) != FAMILIES[word.text].arity:
        raise call.error(f"write `{FAMILIES[word.text].usage}`")
    return _of_family(knowledge, reader, node, word.text, arguments)


def _shape(reader: Reader, call: Node) -> tuple[Expr, ...]:
    terms = tuple(reader.random_term(argument, fixed=False) for argument in call.children[1].children)
    if call.children[0].text == "Uniform":
        if [rational(term) for term in terms] != [0, 1]:
            raise call.error(
                f"for whole numbers write `Uniform(1..6)`; a continuous chance is `Uniform(0, 1)`; {GRID_ADVICE}"
            )
        return ONE, ONE
    if len(terms) != 2 or random_variables(*terms):
        raise call.error(f"write `Beta(a, b)` with numbers or parameters; {GRID_ADVICE}")
    if any((value := rational(term)) is not None and value <= 0 for term in terms):
        raise call.error("both shapes of a Beta are above 0")
    return terms


def _of_family(knowledge: Knowledge, reader: Reader, node: Node, name: str, arguments: Sequence[Node]) -> list[Fact]:
    family, targets = FAMILIES[name], node.children[0].children
    terms = tuple(reader.random_term(argument, fixed=i < family.whole) for i, argument in enumerate(arguments))
    parents = random_variables(*terms)
    for i, (argument, term) in enumerate(zip(arguments, terms, strict=True)):
        for chance in (Random(Each(variable)) for variable in random_variables(term) if not variable.values):
            options = [option for option in _options(term) if option.has(chance)]
            tested = any(
                isinstance(node, Choice) and chance.event.variables[0] in node.args[0].event.variables
                for node in nodes(term)
            )
            if i < family.whole or tested or not set(options) <= {chance, subtract(ONE, chance)}:
                raise argument.error(
                    f"a continuous variable can only be the chance of a `Bernoulli` or `Binomial`; {GRID_ADVICE}"
                )
    limits: list[Fact] = [
        Relation(low, "<=", high, span=node.span)
        for term in terms[family.whole :]
        if parameters(term) and not random_variables(term)
        for low, high in ((ZERO, term), (term, ONE))
    ]
    if parameters(*terms[: family.whole]):
        if name != "Binomial" or any(variable.values for variable in parents):
            raise NotYetError
        variables = [_declare(knowledge, target, (), (name, terms)) for target in targets]
        knowledge.names.counts.update(variables)
        raise NotYetError(
            [*(Distributed(variable, parents, name, terms, span=node.span) for variable in variables), *limits]
        )
    for option in (option for term in terms[family.whole :] for option in _options(term)):
        if isinstance(option, Number) and option.value > 1:
            raise node.children[2].error("a chance lies from 0 to 1")
    with errors_at(node.children[2]):
        values, invalid = _support(name, terms)
    facts = [
        Distributed(_declare(knowledge, target, values), parents, name, terms, span=node.span) for target in targets
    ]
    knowledge.names.counts.update(fact.variable for fact in facts if name == "Binomial")
    return [*facts, *limits, *(Relation(Prob(event), "=", ZERO, span=node.span) for event in invalid)]


def _options(term: Expr) -> list[Expr]:
    return [option for branch in term.args[1:] for option in _options(branch)] if isinstance(term, Choice) else [term]


@lru_cache(32)  # A loop asks the same for each of its variables.
def _support(name: str, terms: tuple[Expr, ...]) -> tuple[tuple[Value, ...], list[Event]]:
    """The values that the variable can take, and the parents' values for which its arguments make no sense."""
    family = FAMILIES[name]
    found: dict[int, None] = {}
    invalid = []
    numeric = [
        term for term in terms[family.whole :] if not parameters(term) and all(v.values for v in random_variables(term))
    ]
    for group, is_chance in ((terms[: family.whole], False), *(([term], True) for term in numeric)):
        over = random_variables(*group)
        if prod(len(variable.values) for variable in over) > MAX_VALUES:
            raise LimitError(f"the arguments have more than {MAX_VALUES:,} combinations of values")
        functions = [function_of(term, over) for term in group]
        cases = {case: tuple(f(*case) for f in functions) for case in product(*(range(len(v.values)) for v in over))}
        bad = {case for case, values in cases.items() if not _is_valid(family, values, is_chance)}
        if len(bad) == len(cases):
            raise UndefinedError(
                "a chance lies from 0 to 1" if is_chance else f"these whole numbers do not fit `{family.usage}`"
            )
        invalid += [any_of(all_of(map(Is, over, case)) for case in sorted(bad))] if bad else []
        for values in () if is_chance else {values: None for case, values in cases.items() if case not in bad}:
            support = family.support(*values)
            if isinstance(support, range) and support.stop - support.start > MAX_VALUES:
                raise LimitError(f"a variable has at most {MAX_VALUES:,} values")
            found |= dict.fromkeys(support)
    return tuple(Value(str(k), fmpq(k)) for k in (sorted(found) if family.whole else found)), invalid


def _is_valid(family: Family, values: tuple[Any, ...], is_chance: bool) -> bool:
    if any(value is None or isinstance(value, str) for value in values):
        return False
    return (
        bool(0 <= values[0] + 0 <= 1)
        if is_chance
        else all(isinstance(v, int) for v in values) and family.is_valid(*values)
    )


def _draws(knowledge: Knowledge, reader: Reader, targets: Sequence[Node], call: Node, node: Node) -> Iterator[Fact]:
    urn, *extra = call.children[1].children
    if extra:
        raise call.error("write `Draw({red: 5, blue: 3})` or `Draw(1..52)`")
    counts: list[int] = []
    if urn.kind == "set" and urn.all("pair"):
        for member in urn.children:
            count = reader.constant(member.children[1]) if member.kind == "pair" else fmpq(-1)
            if count < 0 or count.q != 1:
                raise member.error("each kind needs a whole number, as in `{red: 5, blue: 3}`")
            counts.append(int(count))
        urn = replace(urn, children=tuple(member.children[0] for member in urn.children))
    values = values_of(reader, urn)
    counts = counts or [1] * len(values)
    if len(targets) > sum(counts):
        raise call.error(f"{len(targets)} draws need at least as many things to draw, and there are {sum(counts)}")
    earlier: tuple[Variable, ...] = ()
    for target in targets:
        variable = _declare(knowledge, target, values)
        amounts = dict(zip((value.identity for value in values), counts, strict=True))
        yield Drawn(
            variable, earlier, tuple(amounts.get(value.identity, 0) for value in variable.values), span=node.span
        )
        earlier = (*earlier, variable)
