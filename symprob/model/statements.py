"""Reading one statement: a declaration or a fact changes the knowledge, and a question is handed back."""

from __future__ import annotations

from dataclasses import replace

from symprob.model.arithmetic import unavailable
from symprob.model.comparisons import NAMED
from symprob.model.independence import exclusion, independence
from symprob.model.knowledge import Knowledge
from symprob.model.names import Use
from symprob.model.questions import Question, read_question
from symprob.model.reader import Reader
from symprob.model.relations import relations, weights
from symprob.model.tables import table
from symprob.model.values import values_of
from symprob.syntax.hints import for_statement
from symprob.syntax.parser import Node
from symprob.terms.events import Variable
from symprob.terms.facts import Fact

_ASKING = ("prove", "express", "request", "picture")
_LATER = {"network": "`network`", "distributed": "`~`", "definition": "`:=`", "loop": "`for`"}


def is_question(statement: Node) -> bool:
    said = statement.children[-1]
    body = said.children[0]
    return said.kind == "said" and (body.kind in _ASKING or (body.kind == "list" and not _claims(body)))


def is_surely_question(statement: Node) -> bool:
    """Not so for `indepedent A, B`, which may be a fact gone wrong."""
    first = next(part for part in statement.children[-1].walk() if not part.children)
    return is_question(statement) and first.kind not in NAMED


def _claims(listed: Node) -> list[Node]:
    """The parts of `P(a) = 0.2, P(b) = 0.3`, or of the same with `and`. None if it asks something instead."""
    parts = [
        part.bare()
        for item in listed.children
        for part in (item.children[::2] if item.kind == "conjunction" else [item])
    ]
    return parts if any(part.kind in ("comparison", "membership", "implication") for part in parts) else []


def tell(knowledge: Knowledge, statement: Node) -> None:
    body = statement.children[-1]
    if labels := statement.all("LABEL"):
        raise labels[0].error("only a question takes a label; to multiply, write `*`")
    if body.kind == "said":
        body, *clauses = body.children
        if clauses:
            raise clauses[0].error(f"`{clauses[0].children[0].text}` follows a question, not a fact")
    knowledge.add(_facts(knowledge, body))


def ask(knowledge: Knowledge, statement: Node) -> Question:
    """The question, with its own copy of the knowledge and its assumptions in that."""
    use = Use.STRUCTURE if knowledge.is_empty else Use.QUESTION
    knowledge = knowledge.copy()
    assumed: list[Fact] = []
    for clause in statement.children[-1].all("assuming"):
        facts = [replace(fact, assumed=True) for fact in _facts(knowledge, clause.children[1])]
        knowledge.add(facts)
        assumed += facts
    _check_not_a_slip(statement.children[-1].children[0])
    return read_question(knowledge, statement, use, tuple(assumed))


def _check_not_a_slip(body: Node) -> None:
    """`indepedent A, B` reads as a product of two parameters, and should not."""
    if body.kind == "list" and (hint := for_statement(body.span)):
        raise next(part for part in body.walk() if not part.children).error(hint)


def _facts(knowledge: Knowledge, node: Node) -> list[Fact]:
    reader = Reader(knowledge.names, Use.FACT)
    match node.kind:
        case "list":
            return _listed(reader, node)
        case "independent" | "perpendicular":
            return [independence(reader, node)]
        case "exclusive":
            return [exclusion(reader, node)]
        case "weights":
            return weights(reader, node)
        case "table":
            return table(reader, node, list(knowledge.facts))
    raise unavailable(node, _LATER.get(node.kind) or f"`{node.children[0].text}`")


def _listed(reader: Reader, node: Node) -> list[Fact]:
    parts = _claims(node) or list(node.children)
    *names, last = parts
    if last.kind == "membership" and all(name.kind in NAMED for name in names):
        _declare(reader, [*names, last.children[0]], last)
        return []
    facts: list[Fact] = []
    for part in parts:
        if part.kind == "comparison":
            facts += relations(reader, part)
        elif part.kind == "membership":
            _declare(reader, [part.children[0]], part)
        elif part.kind == "NUMBER":
            raise reader.misplaced(node)
        elif part.kind == "implication" and part.children[0].kind == "call":
            raise part.children[1].error('for "at least" write `>=`')
        elif part.kind == "implication":
            raise part.error(f"this is an event; to say that it is certain, write `P({part.span.text}) = 1`")
        else:
            raise part.error("a fact such as `P(a) = 0.2` is expected here")
    return facts


def _declare(reader: Reader, names: list[Node], node: Node) -> None:
    for name in names:
        if name.kind == "indexed":
            raise reader.misplaced(name)
        if name.kind not in NAMED or node.children[1].kind != "IN":
            raise name.error("`in` declares a variable, as in `Die in 1..6`; for a range write `0.2 <= P(a) <= 0.3`")
    values = values_of(reader, node.children[2])
    for name in names:
        reader.names.declare(name, Variable(name.text, values))
