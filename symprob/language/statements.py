"""Reading one statement: a declaration or a fact changes the knowledge, and a question is handed back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from symprob.errors import InputError, Source, Span
from symprob.files import read_text
from symprob.language.comparisons import NAMED
from symprob.language.domains import values_of
from symprob.language.hints import for_statement
from symprob.language.independence import exclusion, independence
from symprob.language.mechanisms import NotYetError, definition, distributed, edges
from symprob.language.parser import Node, parse
from symprob.language.questions import Question, read_question
from symprob.language.reader import Reader
from symprob.language.relations import relations, weights
from symprob.language.repetition import Expander
from symprob.language.summaries import SUMMARIES
from symprob.language.tables import table
from symprob.model.knowledge import Knowledge
from symprob.model.names import Use
from symprob.terms.events import Variable
from symprob.terms.facts import Fact
from symprob.terms.nodes import Mechanism

_ASKING = ("prove", "express", "request", "picture")


def is_question(statement: Node) -> bool:
    said = statement.children[-1]
    if said.kind != "said":
        return False
    body = said.children[0]
    return body.kind in _ASKING or (body.kind == "list" and not _claims(body))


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


def is_loop_of_questions(statement: Node) -> bool:
    body = statement.children[-1]
    while body.kind == "loop":
        body = body.children[-1]
    return body is not statement.children[-1] and is_question(replace(statement, children=(body,)))


def repetitions(knowledge: Knowledge, statement: Node) -> Iterator[Node]:
    """The statements that a loop stands for. Any other statement stands for itself, with its indices worked out."""
    for body in _expander(knowledge).statements(statement.children[-1], {}):
        yield replace(statement, children=(*statement.children[:-1], body))


def _expander(knowledge: Knowledge, use: Use = Use.FACT) -> Expander:
    return Expander(Reader(knowledge.names, use))


def tell(knowledge: Knowledge, statement: Node) -> None:
    if labels := statement.all("LABEL"):
        raise labels[0].error("only a question takes a label; to multiply, write `*`")
    for repetition in repetitions(knowledge, statement):
        body = repetition.children[-1]
        if body.kind == "said":
            body, *clauses = body.children
            if clauses:
                raise clauses[0].error(f"`{clauses[0].children[0].text}` follows a question, not a fact")
        _add(knowledge, body, statement.span.source.cited)


def _add(knowledge: Knowledge, body: Node, cited: Span | None = None, *, assumed: bool = False) -> list[Fact]:
    """Facts that a loaded file brings are `cited` by the line that loads it."""
    fixed = len(knowledge.names.constants)
    try:
        facts, waits = list(_facts(knowledge, body)), False
    except NotYetError as postponed:
        facts, waits = list(postponed.facts), True
    if cited or assumed:
        facts = [replace(fact, span=cited or fact.span, assumed=assumed) for fact in facts]
    if waits:
        targets = body.children[0].children if body.kind == "distributed" else body.children[:1]
        knowledge.names.waiting.update((target.text, cited or body.span) for target in targets)
        knowledge.waiting += ((body, facts),)
    knowledge.add(facts)
    if knowledge.waiting and len(knowledge.names.constants) > fixed:
        _try_again(knowledge)
    return facts


def _try_again(knowledge: Knowledge) -> None:
    """Read again the statements that were waiting for a parameter's value."""
    waiting, knowledge.waiting, knowledge.names.waiting = knowledge.waiting, (), {}
    stand_ins = {fact for _, facts in waiting for fact in facts}
    for fact in stand_ins:
        if isinstance(fact, Mechanism):
            knowledge.names.forget(fact.variable)
    if stand_ins:
        knowledge.rebuild(fact for fact in knowledge.facts if fact not in stand_ins)
    for body, _ in waiting:
        _add(knowledge, body, body.span.source.cited)


def ask(knowledge: Knowledge, statement: Node) -> Question:
    """The question, with its own copy of the knowledge and its assumptions in that."""
    use = Use.STRUCTURE if knowledge.is_empty else Use.QUESTION
    knowledge = knowledge.copy()
    knowledge.names.left_out = ()
    said = statement.children[-1]
    assumed: list[Fact] = []
    for clause in said.all("assuming"):
        assumed += _add(knowledge, _expander(knowledge).expand(clause.children[1], {}), assumed=True)
    _check_not_a_slip(said.children[0])
    body = _expander(knowledge, use).expand(said.children[0], {})
    if (body := _with_waiting(knowledge, body) if knowledge.waiting else body) is not said.children[0]:
        said = replace(said, children=(body, *said.children[1:]))
        statement = replace(statement, children=(*statement.children[:-1], said))
    return read_question(knowledge, statement, use, tuple(assumed))


def _with_waiting(knowledge: Knowledge, node: Node, inside: bool = False) -> Node:
    """A definition with a free parameter has no list of values, but a mean can use its formula in its place."""
    for body, _ in knowledge.waiting if inside and node.kind in NAMED else ():
        if body.kind == "definition" and body.children[0].text == node.text:
            formula = Node("list", node.span, (_with_waiting(knowledge, body.children[2], inside),))
            return Node("group", node.span, (formula,))
    inside = inside or (node.kind == "call" and node.children[0].text in SUMMARIES)
    return replace(node, children=tuple(_with_waiting(knowledge, child, inside) for child in node.children))


def _check_not_a_slip(body: Node) -> None:
    """`indepedent A, B` reads as a product of two parameters, and should not."""
    if body.kind == "list" and (hint := for_statement(body.span)):
        raise next(part for part in body.walk() if not part.children).error(hint)


def _facts(knowledge: Knowledge, node: Node) -> Iterable[Fact]:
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
        case "network":
            return [edges(reader, node)]
        case "distributed":
            return distributed(knowledge, node)
        case "definition":
            return definition(knowledge, node)
        case "bif":
            from symprob.language.loading import network

            return network(knowledge, node.span.source, node.span)
    return _from_file(knowledge, node)


def _from_file(knowledge: Knowledge, node: Node) -> Iterable[Fact]:
    from symprob.language import loading

    word, path = node.children[0].text, loading.path_of(node)
    try:
        if word != "load":
            return list(
                {"data": loading.data, "learn": loading.learn, "documents": loading.documents}[word](knowledge, node)
            )
        text = read_text(path)
    except InputError as error:
        raise (error if error.span else node.children[1].error(error.message)) from None
    outer = node.span.source
    source = Source(text, str(path), loaded_by=node.span)
    if path.suffix.lower() == ".bif":
        return loading.network(knowledge, source, node.span)
    if any(Path(name).resolve() == path.resolve() for name in outer.loading):
        raise node.children[1].error("this file is already being loaded")
    for statement in parse(source, knowledge.names.parameters):
        if not is_question(statement) and not is_loop_of_questions(statement):
            tell(knowledge, statement)
    return []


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
        if name.kind not in NAMED or node.children[1].kind != "IN":
            raise name.error("`in` declares a variable, as in `Die in 1..6`; for a range write `0.2 <= P(a) <= 0.3`")
    values = values_of(reader, node.children[2])
    for name in names:
        reader.names.declare(name, Variable(name.text, values))
