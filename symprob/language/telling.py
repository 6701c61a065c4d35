"""Adding a statement to the knowledge, and reading them all again when one sheds light on an earlier one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from symprob.errors import Source, Span
from symprob.files import read_text
from symprob.language.facts import errors_of_file, facts_of
from symprob.language.formats.kinds import check_not_uai, is_network
from symprob.language.implied import list_values
from symprob.language.meanings import without_derived
from symprob.language.observed import check_usable
from symprob.language.parser import Node, parse
from symprob.language.placeholders import filled_in
from symprob.language.processes import chains, moves, starts, templates, waits
from symprob.language.processes import questions as processes
from symprob.language.relations import population
from symprob.language.scope import HindsightError, with_hindsight
from symprob.language.settled import values_from
from symprob.language.shorthand import (
    for_each_value,
)
from symprob.language.statements import expander, is_loop_of_questions, is_of_a_process, is_question
from symprob.language.words import DERIVED
from symprob.model.knowledge import Knowledge
from symprob.model.names import Names
from symprob.terms.facts import Fact
from symprob.terms.variables import are_finite

_LETTERED = re.compile(r"\.\.\s*[^\W\d]|(?:order|median)\s*\(")
_DERIVED = re.compile(rf"\b(?:{'|'.join(sorted(DERIVED))})\b")


def tell(knowledge: Knowledge, statement: Node) -> None:
    if labels := statement.all("LABEL"):
        raise labels[0].error("only a question takes a label; to multiply, write `*`")
    if points := statement.all("POINTS"):
        raise points[0].error("only a question is worth points")
    body = statement.children[-1]
    if body.kind == "problem":
        raise body.error("a file with several problems cannot be loaded into another")
    if knowledge.names.unusable and body.kind != "file":
        check_usable(knowledge.names, body)
    body = in_time(knowledge, body, is_fact=True)
    if is_of_a_process(knowledge.names, body):
        add(knowledge, Node("process", body.span, (body,)), statement.span.source.cited)
        return
    if has_a_letter_for_size(knowledge.names, body):
        add(knowledge, Node("lettered", body.span, (body,)), statement.span.source.cited)
        return
    for fact in _single_facts(knowledge, filled_in(knowledge, body)):
        add(knowledge, fact, statement.span.source.cited)


def in_time(knowledge: Knowledge, body: Node, *, is_fact: bool) -> Node:
    """With `X2` as `X[2]`, and with each chain starting where this statement shows that it does."""
    if not knowledge.names.templates:
        return body
    if starts.renumbered(knowledge.names, body := processes.with_indices(knowledge.names, body), is_fact=is_fact):
        read_again(knowledge)
    if is_fact and not waits.defines_wait(body) and processes.is_beyond_any_step(knowledge.names, body):
        processes.reach(knowledge, body := processes.before_expanding(knowledge, body))
    return body


def _state_process(knowledge: Knowledge, body: Node, cited: Span | None) -> None:
    def read(knowledge: Knowledge, statement: Node) -> list[Fact]:
        with values_from(knowledge):
            names = knowledge.names
            singles = (one for own in moves.for_each_state(names, statement) for one in _single_facts(knowledge, own))
            facts = [fact for one in singles if not moves.is_no_move(names, one) for fact in facts_of(knowledge, one)]
        return [replace(fact, span=cited) for fact in facts] if cited else facts

    if body.kind == "chain":
        chains.state(knowledge, body)
    elif defined := waits.defines_wait(body):
        knowledge.add([waits.wait(knowledge, *defined, body)])
    elif found := templates.repeating(knowledge.names, body):
        templates.state(knowledge, found, read, body)
    else:  # A later fact has given the index a value.
        knowledge.add(read(knowledge, body))


def has_a_letter_for_size(names: Names, body: Node) -> bool:
    may_count = "count" in body.span.text and not are_finite(names.variables.values())
    if not names.samples and not may_count and not _LETTERED.search(body.span.text):
        return False
    from symprob.language.samples import is_in_letters

    return is_in_letters(names, body)


def _bodies(knowledge: Knowledge, body: Node) -> Iterator[Node]:
    """A statement about `X[1..n]` is written out only now, since a later fact may give n a value."""
    if body.kind != "lettered":
        yield body
        return
    from symprob.language.samples import without_letters

    if (plain := without_letters(knowledge, body.children[0])) is not None:
        yield from _single_facts(knowledge, plain)


def _single_facts(knowledge: Knowledge, statement: Node) -> Iterator[Node]:
    for body in expander(knowledge).statements(statement, {}):
        if body.kind == "said":
            body, *clauses = body.children
            if clauses:
                raise clauses[0].error(f"`{clauses[0].children[0].text}` follows a question, not a fact")
        yield from for_each_value(expander(knowledge), knowledge.names, body)


def add(knowledge: Knowledge, body: Node, cited: Span | None = None, *, assumed: bool = False) -> None:
    """Facts that a loaded file brings are `cited` by the line that loads it."""

    def state(knowledge: Knowledge) -> None:
        if body.kind == "process":
            _state_process(knowledge, body.children[0], cited)
            return
        for single in _bodies(knowledge, body):
            state_one(knowledge, single)

    def state_one(knowledge: Knowledge, body: Node) -> None:
        if knowledge.names.templates:
            templates.reach(knowledge, body)
        with values_from(knowledge):
            facts = [*facts_of(knowledge, body), *population(knowledge.names, body.span)]
            facts = (
                [without_derived(knowledge.names, fact, body) for fact in facts]
                if may_be_derived(knowledge.names, body)
                else facts
            )
            if knowledge.names.statistics:
                from symprob.language.samples import about_members

                facts = [about_members(knowledge, fact, body) for fact in facts]
        knowledge.add([replace(f, span=cited or f.span, assumed=assumed) for f in facts] if cited or assumed else facts)
        if knowledge.names.implied:
            list_values(knowledge, facts)

    if body.kind == "file" and body.children[0].text == "load":
        with errors_of_file(body):
            is_own = not is_network(body.children[1].text)
        if is_own:
            _load(knowledge, body)
            return
    knowledge.remember(state)
    try:
        state(knowledge)
    except HindsightError:
        read_again(knowledge)


def may_be_derived(names: Names, body: Node) -> bool:
    return bool(names.waits or names.timeless) or bool(_DERIVED.search(body.span.text))


def read_again(knowledge: Knowledge) -> None:
    """Read every statement again with what is known of the names now, so that the order of facts does not matter."""
    told = list(knowledge.told)
    while True:
        implied = {name for name in knowledge.names.implied if name in knowledge.names.hindsight}
        knowledge.names, knowledge.notices = with_hindsight(knowledge.names), ()
        knowledge.names.implied |= {name for name in implied if name in knowledge.names.variables}
        knowledge.rebuild(())
        with suppress(HindsightError):
            for state in told:
                state(knowledge)
            return


def _load(knowledge: Knowledge, node: Node) -> None:
    from symprob.language.loading import path_of

    path = path_of(node)
    with errors_of_file(node):
        check_not_uai(source := Source(read_text(path), str(path), loaded_by=node.span))
    if any(Path(name).resolve() == path.resolve() for name in node.span.source.loading):
        raise node.children[1].error("this file is already being loaded")
    for statement in parse(source, knowledge.names.parameters):
        if not is_question(statement) and not is_loop_of_questions(statement):
            tell(knowledge, statement)
