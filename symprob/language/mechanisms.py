"""Reading `network`, `~` and `:=`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise, product

import sympy
from flint import fmpq

from symprob.errors import LimitError, Span
from symprob.language.arithmetic import errors_at
from symprob.language.cards import name_feature
from symprob.language.comparisons import is_words, not_numbers
from symprob.language.conventions import Argument, bound, converted
from symprob.language.domains import as_values, values_of
from symprob.language.hints import did_you_mean
from symprob.language.lots import has_decimal_point, lot, members, tables
from symprob.language.parser import NAMED, Node
from symprob.language.reader import Reader
from symprob.language.scope import Use, declare, defined_event, network_node, reconsider
from symprob.language.settled import in_numbers
from symprob.language.urns import contents, has_repeats, sizes_in_letters
from symprob.language.vectors import jointly_normal
from symprob.language.words import DISTRIBUTIONS, SHORT_NAMES
from symprob.model.distributions.cards import DECK, features
from symprob.model.distributions.conditions import counts_of, domain_and_conditions
from symprob.model.distributions.families import FAMILIES
from symprob.model.expectations import is_listed
from symprob.model.knowledge import Knowledge
from symprob.model.names import Names
from symprob.model.programs import possible_values
from symprob.terms.evaluation import evaluate, rational
from symprob.terms.events import TRUE, variables_of
from symprob.terms.expressions import (
    ONE,
    ZERO,
    Expr,
    Label,
    Number,
    Random,
    Ratio,
    Sum,
    add,
    nodes,
    parameters,
    random_variables,
    subtract,
    value_of,
)
from symprob.terms.facts import Fact, Relation
from symprob.terms.functions import UndefinedError
from symprob.terms.nodes import Cell, Definition, Distributed, Drawn, DrawnInLetters, Edges, Switched
from symprob.terms.printer import CODE
from symprob.terms.variables import REAL, Domain, Finite, Integers, Reals, UnlistedError, Value, Variable, lies_in
from symprob.terms.writing import number, written

_TURNS = {"ARROW": 1, "BACK_ARROW": -1}


def edges(knowledge: Knowledge, node: Node) -> Edges:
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
        variables = [[network_node(knowledge.names, name) for name in group] for group in groups]
        simple = -1 not in turns and all(len(group) == 1 for group in variables)
        links = zip(pairwise(variables), turns, strict=True)
        paths += product(*variables) if simple else [arc[::turn] for (a, b), turn in links for arc in product(a, b)]
    linked = {variable for path in paths if path[1:] for variable in path}
    alone = {item: network_node(knowledge.names, item) for item in node.children[1].children if item.kind in NAMED}
    # A statement that lists a node of one of its own arrows is listing the nodes.
    for item, variable in alone.items() if linked and linked.isdisjoint(alone.values()) else ():
        if not knowledge.has_arrow(variable):
            raise item.error(
                f"no arrow touches `{item.text}`; to share one write `(A, B) -> C` or `A -> (B, C)`, "
                f"and for a node that stands apart write `network {item.text}` on its own"
            )
    return Edges(_without_arrows_to_decisions(knowledge.names, paths), span=node.span)


def _without_arrows_to_decisions(names: Names, paths: list[tuple[Variable, ...]]) -> tuple[tuple[Variable, ...], ...]:
    """Such an arrow says what is known when the choice is made, and nothing of its chances."""
    arcs = [arc for path in paths for arc in pairwise(path)] if names.decisions else []
    if not (informing := [(parent, child) for parent, child in arcs if child.name in names.decisions]):
        return tuple(paths)
    for parent, child in informing:
        names.observes[child] = (*names.observes.get(child, ()), parent)
    return *((variable,) for path in paths for variable in path), *(arc for arc in arcs if arc not in informing)


def _has_decimals(variables: Sequence[Variable]) -> bool:
    return any("." in value.name for variable in variables for value in variable.values[:3])


def _draws(knowledge: Knowledge, reader: Reader, targets: Sequence[Node], call: Node, span: Span) -> Iterator[Fact]:
    values, sizes = contents(reader, call)
    in_letters = [size for size in sizes if not isinstance(size, Number)]
    if in_letters:
        yield from sizes_in_letters(in_letters, sizes, len(targets), span)
    elif len(targets) > (total := sum(size.value for size in sizes)):
        raise call.error(f"{len(targets)} draws need at least as many things to draw, and there are {total}")
    amounts = dict(zip((value.identity for value in values), sizes, strict=True))
    earlier: tuple[Variable, ...] = ()
    own: tuple[Expr, ...] = ()
    counts: tuple[int, ...] = ()
    for target in targets:
        variable = _declare(knowledge, target, Finite(values))
        if not earlier or variable.values != earlier[-1].values:
            own = tuple(amounts.get(value.identity, ZERO) for value in variable.values)
            counts = () if in_letters else tuple(int(size.value) for size in own)
        if in_letters:
            yield DrawnInLetters(variable, earlier, own, span=span)
        else:
            knowledge.names.urns[variable] = Drawn(variable, earlier, counts, span=span)
            yield knowledge.names.urns[variable]
        earlier = (*earlier, variable)
    yield from _features(knowledge, earlier if values is DECK else (), call, span)


def _features(knowledge: Knowledge, cards: Sequence[Variable], call: Node, span: Span) -> Iterator[Fact]:
    for card in cards:
        if len(card.values) != len(DECK):
            raise call.error(f"`{card}` was declared with values that are not cards")
        for feature in features(card, span):
            name_feature(knowledge.names, feature.variable, span)
            yield feature


def _by_value(knowledge: Knowledge, reader: Reader, family: str, node: Node) -> list[Fact]:
    options = _options(node.children[2])
    lots = [lot(reader, reader.event(test) if test else TRUE, call) for test, call in options]
    for own in (own for own in lots if len(own.node.children[1].children) != 1):
        raise own.node.error(f"`{family}` takes one list in braces")
    weights = [weight for own in lots for weight in own.weights.values()]
    are_whole = all(isinstance(weight, Number) and weight.text.isdigit() for weight in weights)
    if family == "Categorical" and are_whole and any(weight and weight.value > 1 for weight in weights):
        family = "Uniform"  # A table of frequencies.
    targets = [_declare(knowledge, target, Finite(members(lots))) for target in node.children[0].children]
    return list(tables(knowledge.names, family, targets, lots, node.span))


def _cells(knowledge: Knowledge, reader: Reader, targets: Sequence[Node], call: Node, span: Span) -> Iterator[Fact]:
    """Each count of a multinomial is a binomial, in the trials that the counts before it leave."""
    size, *rest = call.children[1].children
    if len(rest) != 1 or rest[0].kind != "vector" or len(rest[0].children[0].children) != len(targets):
        raise call.error("write `X, Y, Z ~ Multinomial(5, <0.2, 0.3, 0.5>)`, with a chance for each variable")
    pairs = [_arguments(reader, "Binomial", (size, chance)) for chance in rest[0].children[0].children]
    trials, chances = pairs[0][0], tuple(chance for _, chance in pairs)
    if random_variables(trials, *chances):
        raise call.error("the arguments of `Multinomial` cannot be random")
    with errors_at(call):
        margins = [domain_and_conditions("Binomial", pair) for pair in pairs]
        total = sympy.expand(evaluate(add(chances)))
    if total.is_number and total != 1:
        raise rest[0].error(f"these chances add up to {CODE(written(total))}, not 1")
    cells = tuple(_declare(knowledge, target, margins[0][0]) for target in targets)
    for i, cell in enumerate(cells):
        left, share = subtract(trials, *map(value_of, cells[:i])), _share(chances, i)
        yield Cell(cell, cells[:i], "Binomial", (left, share), cells=cells, trials=trials, chances=chances, span=span)
    conditions = {CODE(fact): fact for _, own in margins for fact in own}
    yield from (replace(fact, span=span) for fact in conditions.values())
    if total != 1:
        yield Relation(add(chances), "=", ONE, span=span)


def _share(chances: Sequence[Expr], i: int) -> Expr:
    """The chance of a cell, for a trial that falls in none before it."""
    if i in (0, len(chances) - 1):
        return ONE if i else chances[0]
    rest = subtract(ONE, *chances[:i])
    if rational(rest) == 0:
        return ZERO
    return Ratio(chances[i], rest) if (value := rational(Ratio(chances[i], rest))) is None else number(value)


def definition(knowledge: Knowledge, name: Node, body: Node, span: Span) -> list[Fact]:
    names, reader = knowledge.names, Reader(knowledge.names, Use.FACT)
    if name.kind not in NAMED:
        raise name.error("a name is expected before `:=`")
    if any(part.text == name.text for part in body.names()):
        raise name.error(f"`{name.text}` cannot be defined by itself")
    if body.kind == "set":
        body = _as_event(knowledge, name, body)
    term = Random(reader.event(body)) if reader.is_event(body) else _argument(reader, body, introduces=True)
    names.awaited.update(parameters(term))
    inputs = random_variables(term)
    if isinstance(term, Random) and not term.event.is_variable:
        variable = defined_event(names, name)
    else:
        variable = _declare(knowledge, name, _range_of(knowledge, body, term))
    return [Definition(variable, inputs, term, label=name.text, span=span)]


def _as_event(knowledge: Knowledge, name: Node, listed: Node) -> Node:
    """`{D > 3}`, or `{1, 2}` if just one variable has those values."""
    if holds_an_event(listed):
        return listed.children[0]
    owners = owners_of(knowledge, listed)
    if len(owners) != 1:
        example = owners[0].name if owners else "X"
        raise listed.error(f"say whose values these are, as in `{name.text} := {example} in {listed.span.text}`")
    parts = (Node("QUOTED", listed.span, text=owners[0].name), Node("IN", listed.span, text="in"), listed)
    return Node("membership", listed.span, parts)


def holds_an_event(listed: Node) -> bool:
    return len(listed.children) == 1 and listed.children[0].kind in ("comparison", "conjunction", "disjunction")


def owners_of(knowledge: Knowledge, listed: Node) -> list[Variable]:
    """The variables that have all the values of a set."""
    wanted = {value.identity for value in values_of(Reader(knowledge.names, Use.FACT), listed)}
    finite = (variable for variable in knowledge.names.declared if variable.is_finite and not variable.is_boolean)
    return [variable for variable in finite if wanted <= {value.identity for value in variable.values}]


def _argument(reader: Reader, node: Node, *, fixed: bool = True, introduces: bool = False) -> Expr:
    return in_numbers(reader.names, node, reader.random_term(node, fixed=fixed, introduces=introduces))


def _range_of(knowledge: Knowledge, body: Node, term: Expr) -> Domain:
    """The values of a definition, where they are fractions or words that can be listed."""
    names = knowledge.names
    listed = {
        v: fact
        for v, fact in knowledge.definitions.items()
        if is_listed(fact.term) and not fact.parameters and v.name not in names.overruled
    }
    names.narrowing.update(variable.name for variable in random_variables(term) if variable in listed)
    with errors_at(body), suppress(UnlistedError):
        if None in (found := possible_values(term, listed)):
            raise body.error("for some values this divides by 0, or is not a number; guard it with `if … else`")
        return Finite(as_values(body, found, has_decimal_point(body) or _has_decimals(random_variables(term))))
    if is_words(term):
        labels = [part.name for part in nodes(term) if isinstance(part, Label)]
        return Finite(tuple(map(Value, dict.fromkeys(labels))))
    terms = term.args if isinstance(term, Sum) else ()
    lows = [
        _least_whole(own.event.variables[0]) if own in map(value_of, random_variables(own)) else None for own in terms
    ]
    return Integers(sympy.Add(*lows), sympy.oo) if lows and None not in lows else REAL


def _least_whole(variable: Variable) -> Expr | None:
    """A sum of counts is a count."""
    if isinstance(variable.domain, Integers):
        return variable.domain.low if variable.domain.low.is_number else -sympy.oo
    numbers = [value.number for value in variable.values] if variable.is_finite else [None]
    whole = [int(number) for number in numbers if number is not None and number.q == 1]
    return sympy.Integer(min(whole)) if len(whole) == len(numbers) else None


def _declare(knowledge: Knowledge, name: Node, domain: Domain) -> Variable:
    """A variable that was declared with a list keeps it, if that has these values."""
    if name.kind not in NAMED:
        raise name.error("a name is expected here")
    names = knowledge.names
    known = names.variable(name.text)
    if known is not None and known in knowledge.mechanisms:
        line = knowledge.mechanisms[known].span
        raise name.error(f"`{name.text}` already has a distribution or a definition, on line {line and line.number}")
    if known is None or known in names.provisional or name.text in names.implied:
        return declare(names, name, Variable(name.text, domain))
    if missing := _missing(known.domain, domain):
        raise name.error(f"`{name.text}` was declared without {missing}")
    if known.is_finite or (type(known.domain), known.domain) == (type(domain), domain):
        return known
    raise reconsider(names, name, Variable(name.text, domain))


def _missing(declared: Domain, needed: Domain) -> str | None:
    if isinstance(needed, Finite):
        if isinstance(declared, Finite):
            lacking = {value.identity for value in needed.values} - {value.identity for value in declared.values}
        else:
            lacking = {value.identity for value in needed.values if not lies_in(value, declared)}
        return f"the value `{min(map(str, lacking))}`" if lacking else None
    if isinstance(declared, Finite) or (isinstance(declared, Integers) and isinstance(needed, Reals)):
        return "all the values that this gives it"
    fits = all(
        a == b or (a - b).is_extended_negative or a == -sympy.oo or b == sympy.oo
        for a, b in ((declared.low, needed.low), (needed.high, declared.high))
    )
    return None if fits else "all the values that this gives it"


def _family(call: Node) -> str:
    if call.kind != "call":
        raise call.error("a distribution is expected after `~`, as in `X ~ Binomial(10, 0.3)`")
    if len(call.children) > 2:
        raise call.children[2].error("a distribution takes only its arguments; they may name other variables")
    known = [*DISTRIBUTIONS, "Categorical", "Draw", "Multinomial"]
    if (name := SHORT_NAMES.get(word := call.children[0].text, word)) not in known:
        hint = did_you_mean(name, known) or f"; they are {', '.join(known)}"
        raise call.children[0].error(f"`{name}` is no distribution{hint}")
    return name


def _options(node: Node) -> Iterator[tuple[Node | None, Node]]:
    """Each distribution of an `if … else`, with its test. The last has none."""
    if (node := node.bare()).kind == "choice":
        yield node.children[2], _as_call(node.children[0])
        yield from _options(node.children[4])
    else:
        yield None, _as_call(node)


def _as_call(node: Node) -> Node:
    """Away from the `~`, a short form such as `Bern(p)` has been parsed as a product. Chances need no word."""
    if (node := node.bare()).kind == "set" and node.all("pair"):
        word = Node("CALL", node.span, text="Categorical")
        return Node("call", node.span, (word, Node("list", node.span, (node,))))
    if node.kind == "product" and [part.kind for part in node.children] == ["NAME", "group"]:
        return _as_call(replace(node, kind="call", children=(node.children[0], node.children[1].children[0])))
    return node


def _switched(knowledge: Knowledge, reader: Reader, node: Node) -> list[Fact]:
    options = tuple(
        (reader.event(test) if test else TRUE, values_of(reader, call.children[1].children[0]))
        for test, call in _options(node.children[2])
    )
    if not all(test.is_listed for test, _ in options):
        raise node.error("a set of values can be chosen only by variables whose values can be listed")
    found = tuple({value.identity: value for _, values in options for value in values}.values())
    if all(value.number is not None for value in found):
        found = tuple(sorted(found, key=lambda value: value.identity))
    parents = variables_of(test for test, _ in options)
    variables = (_declare(knowledge, target, Finite(found)) for target in node.children[0].children)
    return [Switched(variable, parents, "Uniform", (), found, options, span=node.span) for variable in variables]


def _merged(names: Names, name: str, node: Node) -> tuple[str, list[Argument]]:
    """`F(a) if k else F(b)` as `F(a if k else b)`."""
    if (node := node.bare()).kind != "choice":
        return bound(names, name, _as_call(node))
    (key, yes), (other, no) = (_merged(names, name, node.children[i]) for i in (0, -1))
    if key != other or [own.word and own.word.name for own in yes] != [own.word and own.word.name for own in no]:
        raise node.error("these distributions need the same words for their arguments")

    def either(a: Node, b: Node) -> Node:
        is_same = a.span.text == b.span.text and b.kind != "choice"
        return a if is_same else replace(node, children=(a, *node.children[1:-1], b))

    return key, [a._replace(node=either(a.node, b.node)) for a, b in zip(yes, no, strict=True)]


def distributed(knowledge: Knowledge, node: Node) -> list[Fact]:
    facts, names = _distributed(knowledge, node), knowledge.names
    names.choices.update({v: 0 for target in node.children[0].children if (v := names.variable(target.text))})
    for fact in facts:
        if isinstance(fact, Drawn) and max(fact.counts) == 1:
            names.choices[fact.variable] = sum(fact.counts) - len(fact.parents)
        elif isinstance(fact, Distributed) and fact.family == "Uniform" and not fact.parents and not fact.parameters:
            names.choices[fact.variable] = len(fact.members) or _span_of(*map(rational, fact.arguments))
    return facts


def _span_of(low: fmpq | None, high: fmpq | None) -> int:
    return 0 if low is None or high is None else int(high - low + 1)


def _distributed(knowledge: Knowledge, node: Node) -> list[Fact]:
    listed, _, call = node.children
    reader, calls = Reader(knowledge.names, Use.FACT), [own for _, own in _options(call)]
    name, *others = map(_family, calls)
    if others and ({*others} != {name} or name == "Multinomial"):
        raise call.error("`if … else` chooses between distributions of one family, other than `Multinomial`")
    urns = [own.children[1].children[0] for own in calls]
    is_random = bool(others) or any(
        knowledge.names.variable(n.text) for p in urns[0].all("pair") for n in p.children[1].names()
    )
    is_weighted = any(urn.all("pair") or (name == "Uniform" and has_repeats(reader, urn)) for urn in urns)
    is_a_bag = urns[0].text == "cards" or (is_weighted and not urns[0].all("pair"))
    if name == "Uniform" and is_a_bag and not others and not listed.children[1:]:
        return list(_draws(knowledge, reader, listed.children, calls[0], node.span))  # One card, or one of some data.
    if name == "Draw" and not (is_random or listed.children[1:]) and parameters(*contents(reader, calls[0])[1]):
        name = "Uniform"  # One draw needs no urn, so it can be asked about beside other variables.
    if name == "Categorical" or (name == "Draw" and is_random) or (name == "Uniform" and is_weighted):
        return _by_value(knowledge, reader, name, node)
    if others and name == "Uniform" and not all(len(own.children[1].children) == 2 for own in calls):
        for own in (own for own in calls if len(own.children[1].children) != 1):
            raise own.error("write `Uniform(1..6)` or `Uniform({a, b})` here")
        return _switched(knowledge, reader, node)
    whole, call = call, calls[0]
    arguments = call.children[1].children
    if name not in DISTRIBUTIONS:
        return list((_draws if name == "Draw" else _cells)(knowledge, reader, listed.children, call, node.span))
    if name == "Uniform" and len(arguments) == 1 and arguments[0].kind != "range":
        found = DECK if arguments[0].text == "cards" else values_of(reader, arguments[0])
        cards = [_declare(knowledge, target, Finite(found)) for target in listed.children]
        picks = [Distributed(variable, (), name, (), found, span=node.span) for variable in cards]
        return [*picks, *_features(knowledge, cards if found is DECK else (), call, node.span)]
    read = partial(_real_argument, reader)
    if name == "Normal" and arguments[0].kind == "vector" and not others:
        targets = [_declare(knowledge, target, REAL) for target in listed.children]
        return list(jointly_normal(targets, call, read, node.span))
    name, given = _merged(knowledge.names, name, whole)
    parts, needs_calculus = [own.node for own in given], FAMILIES[name].needs_calculus
    values = tuple(map(read, parts)) if needs_calculus else _arguments(reader, name, parts)
    terms, spelt, positive = converted(knowledge.names, name, call, given, values)
    typed = spelt if needs_calculus else None
    name, terms = ("Beta", (ONE, ONE)) if (name, terms) == ("UniformReal", (ZERO, ONE)) else (name, terms)
    with errors_at(call):
        domain, conditions = domain_and_conditions(name, terms)
        conditions = [
            *conditions,
            *(own for term in positive for own in domain_and_conditions("Exponential", (term,))[1]),
        ]
    variables = (_declare(knowledge, target, domain) for target in listed.children)
    facts = [Distributed(v, random_variables(*terms), name, terms, as_typed=typed, span=node.span) for v in variables]
    return [*facts, *(replace(condition, span=node.span) for condition in conditions)]


def _real_argument(reader: Reader, node: Node) -> Expr:
    reader.words = False
    if is_words(term := _argument(reader, node, fixed=False)):
        raise not_numbers(node)
    return term


def _arguments(reader: Reader, name: str, arguments: Sequence[Node]) -> tuple[Expr, ...]:
    """A count that a fact has fixed becomes its number, so that the values can be listed. Other parameters stay."""
    names = reader.names
    reader.words = False
    counts = counts_of(name)
    for argument in (argument for i, argument in enumerate(arguments) if i not in counts):
        reader.standing_alone(argument)
    plain = tuple(_argument(reader, argument, fixed=False) for argument in arguments)
    for argument in (argument for argument, term in zip(arguments, plain, strict=True) if is_words(term)):
        raise not_numbers(argument)
    if not (sizes := parameters(*(plain[i] for i in counts))):
        return plain
    names.awaited.update(sizes)
    terms = tuple(_argument(reader, arguments[i]) if i in counts else term for i, term in enumerate(plain))
    try:
        domain_and_conditions(name, terms)
    except UndefinedError:  # The facts that fix the counts are then in conflict with this one, which says so.
        return plain
    except LimitError:
        pass
    return terms
