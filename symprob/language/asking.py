"""Making a copy of the knowledge ready for one question, and reading the question against it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import sympy

from symprob.language.alike import with_first_members
from symprob.language.bounds import with_aim
from symprob.language.equations import reread_as_variables
from symprob.language.hints import for_statement
from symprob.language.meanings import with_derived
from symprob.language.observed import check_usable, with_data
from symprob.language.parser import Node
from symprob.language.placeholders import filled_in
from symprob.language.processes import questions as processes
from symprob.language.questions import equivalence, read_chain, read_question
from symprob.language.scope import HindsightError, Use, boolean
from symprob.language.settled import values_from
from symprob.language.shorthand import (
    as_a_range,
    held_fixed,
    with_events_alike,
    with_named_expressions,
    with_whole_variables,
)
from symprob.language.statements import expander
from symprob.language.surgery import without_acts
from symprob.language.telling import add, has_a_letter_for_size, in_time, may_be_derived, read_again
from symprob.language.thresholds import as_quantile
from symprob.model.independence import is_undecided
from symprob.model.knowledge import Knowledge
from symprob.model.questions import Question
from symprob.terms.facts import Independence, Relation
from symprob.terms.writing import written


def ask(knowledge: Knowledge, statement: Node) -> Question:
    """The question, with its own copy of the knowledge and its assumptions in that."""
    if both := statement.children[-1].children[0].all("equivalence"):
        return equivalence(knowledge, statement, [ask(knowledge, way) for way in both[0].children])
    question = _ask(knowledge, statement := with_aim(statement))
    if not question.knowledge.names.statistics:
        return question
    return replace(question, resized=partial(_resized, knowledge.copy(), statement))


def _resized(knowledge: Knowledge, statement: Node, size: int) -> Question:
    twin, letters = knowledge.copy(), dict.fromkeys(own for own in knowledge.names.samples.values() if own.is_Symbol)
    twin.names.hindsight |= {letter.name: (sympy.Integer(size), statement.span) for letter in letters}
    read_again(twin)
    twin.add(Relation(letter, "=", written(sympy.Integer(size))) for letter in letters)
    return _ask(twin, statement)


def _ask(knowledge: Knowledge, statement: Node) -> Question:
    use = Use.STRUCTURE if knowledge.is_empty else Use.QUESTION
    knowledge = knowledge.copy()
    said = as_quantile(knowledge.names, filled_in(knowledge, statement.children[-1]))
    statement = replace(statement, children=(*statement.children[:-1], said))
    in_time(knowledge, said.children[0], is_fact=False)
    if knowledge.names.unusable:
        check_usable(knowledge.names, said)
    for clause in said.all("assuming"):
        body = as_a_range(knowledge, clause.children[1], said.children[0])
        body = in_time(knowledge, body, is_fact=True)
        is_lettered = has_a_letter_for_size(knowledge.names, body)
        body = Node("lettered", body.span, (body,)) if is_lettered else expander(knowledge).expand(body, {})
        add(knowledge, body, assumed=True)
    _check_not_a_slip(said.children[0])
    if said.children[0].children[0].text == "factor" and (chain := read_chain(knowledge, statement)):
        return chain
    if "do" in said.span.text and (plain := without_acts(knowledge, said.children[0])):
        said = replace(said, children=(plain, *said.children[1:]))
        statement = replace(statement, children=(*statement.children[:-1], said))
        read_again(knowledge)
        knowledge.add(
            Relation(sympy.Symbol(name), "=", written(value), span=span, assumed=True)
            for name, (value, span) in knowledge.names.set_to.items()
        )
    if said.children[0].kind == "list" and (held := held_fixed(knowledge, said.children[0])):
        knowledge.names.held = frozenset(name.text for name in held)
        knowledge.names.hindsight |= {name.text: (None, name.span) for name in held}
        read_again(knowledge)
    if said.children[0].kind == "prove" and reread_as_variables(knowledge, said.children[0].children[1]):
        read_again(knowledge)
    if said.children[0].kind == "express":
        _given_as_variables(knowledge, said.children[0])
    body = processes.before_expanding(knowledge, said.children[0]) if knowledge.names.templates else said.children[0]
    if has_a_letter_for_size(knowledge.names, body):
        from symprob.language.samples import without_letters

        knowledge.remember(partial(without_letters, body=body))
        body = without_letters(knowledge, body) or body
    body = expander(knowledge, use).expand(body, {})
    if knowledge.names.templates:
        processes.reach(knowledge, body)
    body = with_whole_variables(knowledge, with_events_alike(knowledge.names, body))
    body = with_first_members(knowledge.names, body)
    if body is not said.children[0]:
        said = replace(said, children=(body, *said.children[1:]))
        statement = replace(statement, children=(*statement.children[:-1], said))
    while True:
        knowledge.names.left_out = ()
        try:
            with values_from(knowledge):
                question = read_question(knowledge, with_named_expressions(knowledge, statement), use, ask)
            if knowledge.names.observations or knowledge.names.unlearnt:
                with_data(question, body)
            return (
                with_derived(question, body)
                if knowledge.names.decisions or may_be_derived(knowledge.names, body)
                else question
            )
        except HindsightError:
            read_again(knowledge)


def _given_as_variables(knowledge: Knowledge, question: Node) -> None:
    """A formula from `independent E1, E2 | H` needs both cases of H, so H is a variable if it can be."""
    conditions = (event for fact in knowledge.facts if isinstance(fact, Independence) for event in fact.given)
    undecided = {
        event.variables[0].name for event in conditions if is_undecided(event)
    } - knowledge.names.in_facts.keys()
    parts = (part for listed in question.walk() if listed.kind == "list" for part in listed.all("NAME"))
    plain = [part for part in parts if part.text in undecided]
    if len(plain) == sum(name.text in undecided for name in question.names()):
        for name in plain:
            boolean(knowledge.names, name, Use.STRUCTURE)


def _check_not_a_slip(body: Node) -> None:
    """`indepedent A, B` reads as a product of two parameters, and should not."""
    if body.kind == "list" and body.bare().kind != "call" and (hint := for_statement(body.span)):
        raise next(part for part in body.walk() if not part.children).error(hint)
