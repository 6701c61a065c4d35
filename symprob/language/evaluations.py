"""Reading a question that asks for a number, a distribution, or a place in one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import sympy
from flint import fmpq

from symprob.language.hints import did_you_mean
from symprob.language.parser import NAMED, Node
from symprob.language.pieces import in_pieces
from symprob.language.reader import Reader
from symprob.language.relations import rows_of
from symprob.language.scope import boolean
from symprob.language.words import LOCATIONS
from symprob.model.graph import ancestors
from symprob.model.knowledge import Knowledge
from symprob.model.methods import method_called, methods_for
from symprob.model.names import Names, capital
from symprob.model.questions import (
    Combine,
    Cumulate,
    Eliminate,
    Evaluate,
    Locate,
    Question,
)
from symprob.terms.comparisons import Compare
from symprob.terms.evaluation import rational
from symprob.terms.events import TRUE, Each, all_of, as_value, conjuncts
from symprob.terms.expressions import (
    Binding,
    Expr,
    Number,
    Over,
    Prob,
    Random,
    Summary,
    probabilities,
    quantities,
    row_variables,
    value_of,
    variables_in,
)
from symprob.terms.functions import FUNCTIONS
from symprob.terms.nodes import Edges
from symprob.terms.variables import Integers, Reals, Variable, are_finite


def only_one(listed: Node) -> Node:
    if len(listed.children) > 1 and not any(part.kind == "NUMBER" for part in listed.children):
        raise listed.children[1].error("ask one question at a time; `;` parts them")
    return listed


def read_evaluation(reader: Reader, body: Node, methods: list[Node], common: dict[str, Any]) -> Question:
    if (call := only_one(body).bare()).kind == "call" and call.children[0].text in LOCATIONS:
        if not methods:
            return _locate(reader, call, common)
        if call.children[0].text != "mode" or [method.text.lower() for method in methods] != ["viterbi"]:
            raise methods[0].error(
                f"`{call.children[0].text}` takes no method" + " but `viterbi`" * (call.children[0].text == "mode")
            )
        return _locate(reader, call, common | {"method": "viterbi", "method_span": methods[0].span})
    if not methods and (combined := _combination(reader, body, common)):
        return combined
    pieces = in_pieces(call, reader.term) if call.kind == "choice" else None
    term = reader.term(body) if pieces is None else pieces
    if len(methods) > 1:
        raise methods[1].error("a question takes one method")
    if methods:
        common = common | {
            "method": named_among(methods[0], methods_for("term"), "method"),
            "method_span": methods[0].span,
        }
    if common.get("method") != "normalization":
        term = as_events(reader.names, term)
    for variable in {*common.get("order", ())}.intersection(variables_in(term)):
        raise methods[0].error(f"`{variable}` is in the question, so it is not eliminated")
    if common.get("method") in ("elimination", "enumeration") and _has_no_numbers(term, common["knowledge"]):
        rows_of(reader, body, [term], row_variables(term))
        return Eliminate(**{key: own for key, own in common.items() if key != "method_span"}, term=term)
    if isinstance(term, Prob) and term.event.is_variable and not term.event.variables[0].is_finite:
        rows_of(reader, body, [], row_variables(Prob(term.given)), single=True)
        return Locate(**common, term=term, distribution=term, word="posterior")
    if not methods and (found := _as_cumulative(term, common["knowledge"])):
        rows_of(reader, body, [], [found[0]])
        return Cumulate(**common, term=term, variable=found[0], sign=found[1])
    if not isinstance(term, Prob) and quantities(term) and term.has(sympy.oo) and not term.has(Binding):
        raise body.error("`inf` can stand in a comparison, but not in arithmetic on probabilities")
    return Evaluate(**common, term=term, rows=rows_of(reader, body, [term], row_variables(term)))


def as_events(names: Names, term: Expr) -> Expr:
    """After `P(A) = 0.3` and `P(B | A) = 0.9`, with no `a` or `b` anywhere, `P(A | B)` is about those events too."""
    asked = [variable for variable in row_variables(term) if variable.is_boolean]
    if not asked or not (names.in_capitals or names.in_facts):
        return term
    stated = {variable for variable in names.rowed if variable in names.in_capitals or variable.name in names.in_facts}
    stated = {variable for variable in stated if variable.is_boolean and variable not in names.truths}
    if not stated.isdisjoint(names.in_small) or not stated.issuperset(asked) or term.has(Over):
        return term
    return names.instantiate(term, {variable: variable.indices["true"] for variable in asked})


def _combination(reader: Reader, body: Node, common: dict[str, Any]) -> Question | None:
    parts: dict[str, Locate] = {}

    def named(node: Node) -> Node:
        word = node.children[0].text if node.kind == "call" else ""
        if word in LOCATIONS:
            parts[node.span.text] = _locate(reader, node, common)
            return Node("NAME", node.span, text=node.span.text)
        return node if word and word not in FUNCTIONS else replace(node, children=tuple(map(named, node.children)))

    plain = named(body) if any(word in body.span.text for word in LOCATIONS) else body
    if not parts:
        return None
    reader.bound = {name: part.term for name, part in parts.items()}
    if row_variables(*probabilities(term := reader.term(plain))):
        raise body.error("this takes numbers, so give each variable a value, as in `P(X = 3)`")
    return Combine(**common, term=term, parts=tuple(parts.values()))


def elimination_order(reader: Reader, listed: Node) -> Iterator[Variable]:
    seen: set[Variable] = set()
    for name in listed.bare().children if listed.bare().kind == "list" else [listed.bare()]:
        known = reader.names.variable
        variable = known(name.text) or known(capital(name.text)) if name.kind in NAMED else None
        if variable is None or not variable.is_finite:
            raise name.error("this must be a variable of the network, as in `by elimination X, T, U`")
        if variable in seen:
            raise name.error(f"`{variable}` is eliminated twice")
        seen.add(variable)
        yield variable


def _has_no_numbers(term: Expr, knowledge: Knowledge) -> bool:
    """Whether it gives values to nodes of a network of which only the arrows are known."""
    parts = conjuncts(term.joint) if isinstance(term, Prob) else ()
    if not parts or not all(part.is_variable or as_value(part) for part in parts) or len(parts) != len(term.variables):
        return False
    nodes = set(ancestors(term.variables, knowledge.parents))
    others = (fact for fact in knowledge.facts if not isinstance(fact, Edges))
    return nodes <= {*knowledge.nodes} and are_finite(nodes) and all(nodes.isdisjoint(f.variables) for f in others)


def _as_cumulative(term: Expr, knowledge: Knowledge) -> tuple[Variable, str] | None:
    """The variable and the sign in `P(X <= x)`, if X is listed and no fact mentions the letter."""
    event = term.event if isinstance(term, Prob) and term.given is TRUE else None
    if not isinstance(event, Compare) or event.operators not in (("<",), ("<=",), (">",), (">=",)):
        return None
    (side, letter), (variable, *_) = event.sides, event.variables or [None]
    if variable is None or side != value_of(variable) or not variable.is_finite or not letter.is_Symbol:
        return None
    return None if any(letter in fact.parameters for fact in knowledge.facts) else (variable, event.operators[0])


def _locate(reader: Reader, call: Node, common: dict[str, Any]) -> Locate:
    word = call.children[0].text
    subjects = list(call.children[1].children)
    given = list(call.all("condition")[0].children[1].children) if call.all("condition") else []
    level = None
    if word not in ("mode", "median"):
        last = given or subjects
        if len(last) < 2 or reader.is_event(last[-1]):
            if word == "quantile":
                raise call.error("write `quantile(X | e, 50%)`")
            level = Number(fmpq(95, 100), "95%")
        else:
            level = reader.random_term(node := last.pop())
            if not 0 < reader.constant(node) <= 1:
                raise node.error("this is a probability above 0, such as `95%`")
    variables = [boolean(reader.names, name, reader.use) if name.kind in NAMED else None for name in subjects]
    for name, variable in zip(subjects, variables, strict=True):
        if variable is None or (name.text in reader.names.owners and variable.name != name.text):
            raise name.error(f"`{word}` takes the name of a variable; define one with `:=`")
        if word in ("quantile", "median") and not variable.is_numeric:
            raise name.error(f"a {word} needs values that are numbers")
        if isinstance(variable.domain, Reals) and len(subjects) > 1:
            raise name.error(f"`{word}` takes a continuous variable alone")
        if isinstance(variable.domain, Integers) and len(subjects) > 1:
            rows_of(reader, name, [], [variable])
    if word != "mode" and len(subjects) > 1:
        raise subjects[1].error(f"`{word}` takes one variable")
    each = [Each(variable) for variable in variables if variable]
    condition = reader.listed(replace(call.children[1], children=tuple(given))) if given else TRUE
    rows_of(reader, call, [], row_variables(Prob(condition)), single=True)
    distribution = Prob(all_of(each, commas=True), condition)
    term = Summary(word, tuple(map(Random, each)), condition, level)
    word, level = ("quantile", Number(fmpq(1, 2))) if word == "median" else (word, level)
    return Locate(
        **common, term=term, distribution=distribution, word=word, level=None if level is None else rational(level)
    )


def named_among(node: Node, known: Sequence[str], kind: str) -> str:
    name = method_called(node.text.lower()) or node.text.lower()
    if name not in known:
        hint = did_you_mean(name, known) or f"; the {kind}s are {', '.join(known)}"
        raise node.error(f"unknown {kind} `{node.text}`{hint}")
    return name
