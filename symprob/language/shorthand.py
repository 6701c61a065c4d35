"""What paper leaves unsaid: that `P(X = x) = …` holds for each x, that `P(X + Y)` is about a variable, and
that `p(y | theta)` is a formula in theta."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from symprob.language.calls import IN_NATS
from symprob.language.mechanisms import definition
from symprob.language.parser import NAMED, Node
from symprob.language.reader import Reader, is_probability
from symprob.language.repetition import Expander, check_repeats
from symprob.language.scope import Use, parameter
from symprob.language.words import AGGREGATES, INFORMATION, LOCATIONS, MOMENTS, is_letter
from symprob.model.definitions import few_values
from symprob.model.graph import is_structure
from symprob.model.knowledge import Knowledge
from symprob.model.names import Names, lower
from symprob.terms.facts import Relation, Whole
from symprob.terms.functions import FUNCTIONS
from symprob.terms.nodes import Definition, Distributed, Law
from symprob.terms.printer import CODE
from symprob.terms.variables import Reals, Spelt, Variable, are_finite, count_worlds, worlds

_FEW_OUTCOMES = 216
_ARITHMETIC = ("sum", "product", "power", "raised", "radical", "signed")
_OF_NUMBERS = frozenset({*FUNCTIONS, *AGGREGATES, "sum", "prod"})


def for_each_value(expander: Expander, names: Names, fact: Node) -> Iterator[Node]:
    """The facts that `P(X = x) = c (x + 1)` stands for. Any other fact stands for itself."""
    if each := _each_of_a_list(fact):
        yield from each
        return
    fact = _as_a_probability(names, fact)
    letters = _running_letters(names, fact) if fact.kind == "list" else {}
    if not letters:
        yield fact
        return
    variables = dict.fromkeys(letters.values())
    if len(variables) < len(letters):
        raise fact.error("several letters run through the values of one variable here; give each a `for`")
    check_repeats(fact, count_worlds(list(variables)))
    for world in worlds(list(variables)):
        yield expander.expand(fact, {letter: variable.values[world[variable]] for letter, variable in letters.items()})


def as_a_range(knowledge: Knowledge, assumption: Node, question: Node) -> Node:
    """`assuming k in 0..9` limits a letter that the question has in a formula, where no variable could stand."""
    claim = assumption.bare()
    if claim.kind != "membership" or claim.children[1].kind != "IN" or claim.children[2].kind != "range":
        return assumption
    letter, word, (low, _, high) = *claim.children[:2], claim.children[2].children
    calls = (part for part in question.walk() if part.kind == "call" and part.children[0].text not in FUNCTIONS)
    within = {id(name) for call in calls for name in call.names()}
    is_outside = any(name.text == letter.text and id(name) not in within for name in question.names())
    if not is_outside or not _is_new_letter(knowledge.names, letter):
        return assumption
    knowledge.add([Whole(parameter(knowledge.names, letter, Use.FACT), span=claim.span, assumed=True)])
    sign = Node("COMPARE", word.span, text="<=")
    return replace(assumption, children=(Node("comparison", claim.span, (low, sign, letter, sign, high)),))


def _as_a_probability(names: Names, fact: Node) -> Node:
    """For a continuous X, `median(X) = 5` says that `P(X <= 5) = 1/2`."""
    claim = fact.bare()
    if claim.kind != "comparison" or [part.text or part.kind for part in claim.children[:2]] != ["call", "="]:
        return fact
    (word, listed, *condition), (_, sign, place, *more) = claim.children[0].children, claim.children
    size, (name, *level) = {"median": 1, "quantile": 2}.get(word.text), listed.children
    variable = names.variable(name.text) if size == len(listed.children) and not more and not condition else None
    if variable is None or not isinstance(variable.domain, Reals) or variable.name in names.implied:
        return fact
    test = Node("comparison", listed.span, (name, replace(sign, text="<="), place))
    prob = replace(claim.children[0], children=(replace(word, text="P"), replace(listed, children=(test,))))
    equation = replace(claim, children=(prob, sign, *(level or [Node("NUMBER", word.span, text="1/2")])))
    return replace(fact, children=(equation,))


def _at_letters(knowledge: Knowledge, question: Node) -> Node:
    """`E[Y | X]` is `E[Y | X = x]`, where the values of X cannot be listed. An X outside any call is then x too."""
    names, taken, letters = knowledge.names, {part.text for part in question.names()}, dict[str, str]()
    with_laws = {v for f in knowledge.facts if isinstance(f, Law | Distributed | Definition) for v in f.variables}

    def placed(item: Node) -> Node:
        variable = names.variable(item.text) if item.kind == "NAME" else None
        if variable is None or variable.is_finite or variable not in with_laws:
            return item
        options = (own for own in (item.text[0].lower(), *"xyztuvw") if own not in (*taken, *letters.values()))
        free = (own for own in options if _is_new_letter(names, replace(item, text=own)))
        letter = replace(item, text=letters.setdefault(item.text, next(free, item.text)))
        return Node("comparison", item.span, (item, Node("COMPARE", item.span, text="="), letter))

    def given(part: Node) -> Node:
        bar, listed = part.children
        return replace(part, children=(bar, replace(listed, children=tuple(map(placed, listed.children)))))

    def inside(node: Node) -> Node:
        if node.kind == "call" and node.children[0].text not in FUNCTIONS:
            return replace(node, children=tuple(given(p) if p.kind == "condition" else p for p in node.children))
        return replace(node, children=tuple(map(inside, node.children)))

    def outside(node: Node) -> Node:
        if node.kind == "call" and node.children[0].text not in FUNCTIONS:
            return node
        return replace(node, text=letters.get(node.text, node.text), children=tuple(map(outside, node.children)))

    found = inside(question)
    return outside(found) if letters else question


def _each_of_a_list(fact: Node) -> list[Node]:
    """`E[X[1..3]] = 2` says so of each."""
    claim = fact.children[0] if fact.kind == "list" and len(fact.children) == 1 else fact
    call = claim.children[0] if claim.kind == "comparison" else claim
    if call is claim or call.kind != "call" or MOMENTS.get(call.children[0].text) != 1:
        return []
    word, listed, *condition = call.children
    if not listed.children[1:] or ".." not in listed.span.text or "," in listed.span.text:
        return []
    calls = (replace(call, children=(word, replace(listed, children=(item,)), *condition)) for item in listed.children)
    return [replace(fact, children=(replace(claim, children=(own, *claim.children[1:])),)) for own in calls]


def _running_letters(names: Names, fact: Node) -> dict[str, Variable]:
    """In `P(X = k) = 0.2` and `P(X <= x) = 0.9` the letter is a number to be found, since nothing else uses it."""
    letters: dict[str, Variable] = {}
    calls = (part for side in fact.bare().children[::2] for part in side.walk() if part.kind == "call")
    for test in (part for call in calls if is_probability(call) for part in call.walk() if part.kind == "comparison"):
        name, sign, letter, *more = test.children
        variable, text = names.variable(name.text), letter.text
        if more or letter.kind != "NAME" or variable is None or not variable.is_finite or variable.is_boolean:
            continue
        is_new = not names.is_known(text) and text not in names.parameters and text not in names.hindsight
        if not is_new or not is_letter(text) or not text.islower() or variable.name in names.implied:
            continue
        uses = [part for part in fact.names() if part.text == text]
        is_summed = any(part.text.endswith(f"_{text}") or part.text.endswith("_") for part in fact.names())
        is_summed |= any(part.kind == "over" for part in fact.walk())
        is_outside = len(uses) > sum(_count_within(call, text) for call in fact.walk() if _is_probability_call(call))
        if not is_summed and (is_outside or (sign.text == "=" and text == lower(variable.name))):
            letters.setdefault(text, variable)
    return letters


def _is_probability_call(node: Node) -> bool:
    return node.kind == "call" and is_probability(node)


def _count_within(call: Node, text: str) -> int:
    return sum(part.text == text for part in call.names())


def with_whole_variables(knowledge: Knowledge, question: Node) -> Node:
    """`P(X = k)` asks for each value of a listed X, unless it is just X's formula that is wanted, with k in it."""
    names = knowledge.names
    parts = list(question.walk())
    is_given = any(part.children[1].all("NAME") for part in parts if part.kind == "condition")
    if question.kind in ("list", "prove") and is_given and not are_finite(names.variables.values()):
        parts = list((question := _at_letters(knowledge, question)).walk())
    if all(part.text != "=" for part in parts) or any(part.kind == "over" or "_" in part.text for part in parts):
        return question
    tests = {}
    for test in (part for part in parts if part.kind == "comparison" and len(part.children) == 3):
        name, sign, letter = test.children
        variable = names.variable(name.text)
        if sign.text != "=" or not _is_new_letter(names, letter) or not variable:
            continue
        if not variable.is_finite and not few_values(variable, knowledge.definitions):
            continue
        fact, is_own = knowledge.mechanisms.get(variable), letter.text == lower(name.text)
        is_repeated = sum(part.text == name.text for part in question.names()) > 1
        is_given = any(test in part.walk() for part in question.walk() if part.kind == "condition")
        has_formula = isinstance(fact, Distributed) and not (fact.members or is_repeated or is_given)
        is_listed = variable.name not in names.implied or variable.name in names.closed
        if not has_formula and (is_own or (variable.is_numeric and is_listed)):
            tests[test] = letter.text
    uses = Counter(part.text for part in question.names()) if tests else Counter()
    alone = {test for test, letter in tests.items() if uses[letter] == list(tests.values()).count(letter)}

    def whole(node: Node) -> Node:
        return node.children[0] if node in alone else replace(node, children=tuple(map(whole, node.children)))

    return whole(question) if alone else question


def _is_new_letter(names: Names, node: Node) -> bool:
    is_small = node.kind == "NAME" and node.text.islower() and is_letter(node.text)
    return is_small and not names.is_known(node.text) and node.text not in names.parameters


def with_events_alike(names: Names, question: Node) -> Node:
    """Beside `P(~A)` or `P(A or B)`, `P(A)` is about the event too, and has no rows."""
    joined = (part for part in question.walk() if part.kind in ("negation", "disjunction"))
    words = {child.bare().text for part in joined for child in part.children if child.bare().kind == "NAME"}
    if not words:
        return question
    variables = (names.variables.get(word) for word in words)
    labels = {v.name: names.labels.get(v, lower(v.name)) for v in variables if v and v.is_boolean and v in names.rowed}
    labels = {name: label for name, label in labels.items() if label not in (*names.owners, *names.parameters)}

    def respelt(node: Node) -> Node:
        if node.kind in ("comparison", "membership") and node.children[0].kind == "NAME":  # `A = 1`
            return node
        if node.kind == "NAME":
            return replace(node, text=labels.get(node.text, node.text))
        return replace(node, children=tuple(map(respelt, node.children))) if node.children else node

    if not labels or question.kind not in ("list", "prove"):
        return question
    is_bound = any(part.kind in ("over", "independent", "perpendicular") for part in question.walk())
    return question if is_bound else respelt(question)


def with_named_expressions(knowledge: Knowledge, question: Node) -> Node:
    """The question, in which each expression that stands as a variable does, as in `P(X + Y)`, is defined as one."""
    has_one = any(part.kind in _ARITHMETIC or part.text in _OF_NUMBERS for part in question.walk())
    return _with_names(knowledge, question, is_asked=True) if has_one and knowledge.names.declared else question


def _with_names(knowledge: Knowledge, node: Node, *, is_asked: bool) -> Node:
    if not node.children or node.kind == "assuming":
        return node
    is_inside = node.kind in ("call", "comparison")
    parts = [_with_names(knowledge, part, is_asked=is_asked and not is_inside) for part in node.children]
    word = parts[0].text if node.kind == "call" else ""
    if _is_probability_call(node) or word in LOCATIONS or (node.kind == "picture" and parts[0].text == "plot"):
        parts[1] = _named(knowledge, parts[1])
    if node.kind in ("independent", "perpendicular"):
        parts = [_named(knowledge, part) if part.kind == "list" else part for part in parts]
    if word.removesuffix(IN_NATS) in INFORMATION:
        parts[1:] = (_named(knowledge, part) if part.kind == "list" else part for part in parts[1:])
    if word in MOMENTS and is_asked and _needs_a_table(knowledge.names, parts[1]):
        parts[1] = _named(knowledge, parts[1])
    if _is_probability_call(node) or word in MOMENTS or word.removesuffix(IN_NATS) in INFORMATION:
        parts = [
            replace(part, children=(part.children[0], _named(knowledge, part.children[1])))
            if part.kind == "condition"
            else part
            for part in parts
        ]
    return node if all(a is b for a, b in zip(parts, node.children, strict=True)) else replace(node, children=(*parts,))


def _needs_a_table(names: Names, listed: Node) -> bool:
    """The mean of `max(X, Y)` or `|X − Y|` goes by the distribution of that."""
    call = listed.bare()
    if call.kind != "call" or call.children[0].text not in ("min", "max", "abs"):
        return False
    words = [part.text for part in call.children[1].walk() if part.kind in NAMED]
    variables = {names.variable(word) for word in words}
    listed_ones = [variable for variable in variables if variable and variable.is_finite]
    return len(listed_ones) == len(variables) > 1 and count_worlds(listed_ones) <= _FEW_OUTCOMES


def _named(knowledge: Knowledge, listed: Node) -> Node:
    if not any(_is_expression(knowledge.names, item) for item in listed.children):
        return listed
    items = (_defined(knowledge, item) if _is_expression(knowledge.names, item) else item for item in listed.children)
    return replace(listed, children=tuple(items))


def _is_expression(names: Names, item: Node) -> bool:
    node = item.bare()
    if node.kind not in _ARITHMETIC and not (node.kind == "call" and node.children[0].text in _OF_NUMBERS):
        return False
    variables = [names.variable(part.text) for part in node.walk() if part.kind in NAMED]
    is_counted = node.kind == "call" and node.children[0].text in AGGREGATES
    is_numeric = all(variable.is_numeric or is_counted for variable in variables if variable)
    return is_numeric and any(variable in names.declared for variable in variables)


def _defined(knowledge: Knowledge, item: Node) -> Node:
    term = Reader(knowledge.names, Use.QUESTION).random_term(item)
    name = Node("QUOTED", item.span, text=(spelt := Spelt(CODE(term).replace('"', "'"))))
    spelt.term, knowledge.names.has_formulas = term, True
    if name.text not in knowledge.names.variables:
        # It is no fact of the user's, so no step cites it.
        knowledge.add([replace(fact, span=None) for fact in definition(knowledge, name, item, item.span)])
    return name


def held_fixed(knowledge: Knowledge, question: Node) -> list[Node]:
    """The continuous variables that every probability here is given, as theta is in `p(y | theta)`.

    To be given a root of the network is to take it as a parameter, so long as no fact constrains a probability.
    """
    calls = [part for part in question.walk() if part.kind == "call" and part.children[0].text not in _OF_NUMBERS]
    given = [[name for bar in call.all("condition") for name in bar.children[1].all("NAME")] for call in calls]
    held = []
    for name in given[0] if given else ():
        variable = knowledge.names.variable(name.text)
        prior = knowledge.mechanisms.get(variable) if variable and isinstance(variable.domain, Reals) else None
        uses = sum(_count_within(call, name.text) for call in calls)
        is_given = uses == len(calls) and all(name.text in [other.text for other in names] for names in given)
        if is_given and isinstance(prior, Distributed) and not prior.parents:
            held.append(name)
    is_free = (is_structure(f) or (isinstance(f, Relation) and not f.quantities) for f in knowledge.facts)
    return held if held and all(is_free) else []
