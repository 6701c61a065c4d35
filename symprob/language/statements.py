"""What kind a statement is, and the single statements that a loop or a list stands for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symprob.language.hints import nearest
from symprob.language.independence import each_pair
from symprob.language.parser import NAMED, SET_CLAIMS, Node
from symprob.language.processes import templates, waits
from symprob.language.reader import Reader
from symprob.language.repetition import Expander
from symprob.language.scope import Use
from symprob.language.shorthand import (
    for_each_value,
)
from symprob.language.words import STATEMENT_WORDS
from symprob.model.knowledge import Knowledge
from symprob.model.names import Names

_ASKING = ("prove", "express", "request", "picture")


def is_question(statement: Node) -> bool:
    said = statement.children[-1]
    if said.kind != "said":
        return False
    body = said.children[0]
    return body.kind in _ASKING or (body.kind == "list" and not claims_in(body))


def is_surely_question(statement: Node) -> bool:
    """Not so for `indepedent A, B`, which may be a fact gone wrong."""
    first = next(part for part in statement.children[-1].walk() if not part.children)
    is_called = first.span.source.text.startswith("(", first.span.end) and not nearest(
        first.text, [*STATEMENT_WORDS, "P"]
    )
    return is_question(statement) and (first.kind not in NAMED or (is_called and first.text not in STATEMENT_WORDS))


def claims_in(listed: Node) -> list[Node]:
    """The parts of `P(a) = 0.2, P(b) = 0.3`, or of the same with `and`. None if it asks something instead."""
    parts = [
        part.bare()
        for item in listed.children
        for part in (item.children[::2] if item.kind == "conjunction" else [item])
    ]
    return parts if any(part.kind in ("comparison", "membership", "implication", *SET_CLAIMS) for part in parts) else []


def each_question(knowledge: Knowledge, statement: Node) -> Iterator[Node]:
    """The questions that a loop or a list such as `P(A), P(B)` stands for. Any other statement stands for itself."""
    for single in repetitions(knowledge, statement) if is_loop_of_questions(statement) else [statement]:
        said = single.children[-1]
        listed = said.children[0]
        if listed.kind == "prove" and listed.children[1].kind == "list" and claims_in(listed.children[1])[1:]:
            for claim in claims_in(listed.children[1]):
                own = replace(listed, children=(listed.children[0], Node("list", claim.span, (claim,))))
                yield replace(
                    single, children=(*single.children[:-1], replace(said, children=(own, *said.children[1:])))
                )
            continue
        if listed.kind == "prove" and (pairs := each_pair(listed.children[1]) or _at_each_value(knowledge, listed)):
            for own in (replace(listed, children=(listed.children[0], pair)) for pair in pairs):
                yield replace(
                    single, children=(*single.children[:-1], replace(said, children=(own, *said.children[1:])))
                )
            continue
        is_listed = listed.kind == "list" and listed.children[1:] and is_question(single)
        if not is_listed or not all(any(part.kind == "call" for part in item.walk()) for item in listed.children):
            yield single
            continue
        for item in listed.children:
            own = replace(said, span=item.span, children=(Node("list", item.span, (item,)), *said.children[1:]))
            yield replace(single, children=(*single.children[:-1], own))


def _at_each_value(knowledge: Knowledge, proof: Node) -> list[Node]:
    """A claim about `P(X = x)` is one for each listed value, unless X has a formula for x to stand in."""
    names, claim = knowledge.names, proof.children[1]
    if claim.kind != "list" or any(names.variable(name.text) in knowledge.mechanisms for name in claim.names()):
        return []
    claims = list(for_each_value(expander(knowledge), names, claim))
    return claims if claims[1:] else []


def is_loop_of_questions(statement: Node) -> bool:
    body = statement.children[-1]
    while body.kind == "loop":
        body = body.children[-1]
    return body is not statement.children[-1] and is_question(replace(statement, children=(body,)))


def repetitions(knowledge: Knowledge, statement: Node) -> Iterator[Node]:
    """The statements that a loop stands for. Any other statement stands for itself, with its indices worked out."""
    for body in expander(knowledge).statements(statement.children[-1], {}):
        yield replace(statement, children=(*statement.children[:-1], body))


def expander(knowledge: Knowledge, use: Use = Use.FACT) -> Expander:
    return Expander(Reader(knowledge.names, use))


def is_of_a_process(names: Names, body: Node) -> bool:
    return body.kind == "chain" or bool(waits.defines_wait(body) or templates.repeating(names, body))
