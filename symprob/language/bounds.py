"""Reading `P(X >= 75) by markov`, and `n assuming P(|mean(X[1..n]) - mu| >= 1) <= 0.05 by chebyshev`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from symprob.language.comparisons import operator_of
from symprob.language.parser import Node
from symprob.language.reader import Reader, is_probability
from symprob.model.approximations import End, Stretch, stretch_of
from symprob.model.methods import METHODS
from symprob.model.questions import Approximation, BoundTail, Evaluate, Question
from symprob.terms.comparisons import Compare
from symprob.terms.events import TRUE
from symprob.terms.expressions import Expect, Prob, parameters, quantities, random_variables, row_variables
from symprob.terms.facts import Relation


def inequality_in(said: Node) -> Node | None:
    names = (name for clause in said.all("by") for name in clause.all("NAME"))
    return next((name for name in names if (own := METHODS.get(name.text.lower())) and own.is_inequality), None)


def with_aim(statement: Node) -> Node:
    """What is assumed of the tail is wanted of its bound, so it joins the question and is no fact."""
    said = statement.children[-1]
    body, *clauses = said.children
    if not inequality_in(said) or body.bare().kind != "NAME":
        return statement
    for clause in said.all("assuming"):
        if (aim := clause.children[1].bare()).kind == "comparison" and is_probability(aim.children[0]):
            parts = Node("list", aim.span, (aim, body.bare())), *(other for other in clauses if other is not clause)
            return replace(statement, children=(*statement.children[:-1], replace(said, children=parts)))
    return statement


def read_bound(reader: Reader, body: Node, method: Node, common: dict[str, Any]) -> Question:
    name, first, aim, letter = method.text.lower(), body.children[0].bare(), None, None
    has_aim = first.kind == "comparison" and len(first.children) == 3 and len(body.children) == 2
    prob = reader.term(first.children[0] if has_aim else body)
    if name == "jensen":
        if not isinstance(prob, Expect) or prob.word != "E" or has_aim or row_variables(prob):
            raise method.error("`by jensen` bounds the mean of a function, as in `E[1/X]`")
        return Evaluate(**common, term=prob, rows=[{}], method=name, method_span=method.span)
    stretch = stretch_of(prob.event) if isinstance(prob, Prob) and prob.given is TRUE else None
    if stretch is None:
        raise method.error(f"`by {name}` bounds the chance of a range, as in `P(X >= 8)` or `P(|X - 5| >= 3)`")
    if name == "markov" and isinstance(test := prob.event, Compare) and test.operators in ((">",), (">=",)):
        is_plain = not random_variables(test.sides[1])  # `|X|` is a variable too.
        stretch = Stretch(test.sides[0], End(test.sides[1], True), None) if is_plain else stretch
    if has_aim:
        aim = Relation(prob, operator_of(first.children[1]), reader.term(first.children[2]), span=first.span)
        letter = reader.term(body.children[1])
        if quantities(aim.right) or not parameters(letter):
            raise first.error(f"ask for a letter, as in `c assuming P(|X - 5| >= c) <= 0.1 by {name}`")
    own = Approximation(prob.event, stretch)
    return BoundTail(**common, approximation=own, method=name, method_span=method.span, aim=aim, letter=letter)
