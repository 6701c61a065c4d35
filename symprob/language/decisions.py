"""Reading `decision` and utilities, and seeing that no question takes a choice for a matter of chance."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symprob.errors import InputError
from symprob.language.domains import domain_of
from symprob.language.mechanisms import definition
from symprob.language.parser import NAMED, Node
from symprob.language.reader import Reader
from symprob.language.relations import single_value
from symprob.language.scope import Use, declare, network_node, reconsider
from symprob.model.decisions import Choices, utilities
from symprob.model.knowledge import Knowledge
from symprob.model.names import capital
from symprob.model.questions import FindRelatives, ProveFact, Question, terms_of
from symprob.terms.derived import Worth
from symprob.terms.evaluation import evaluate, is_zero
from symprob.terms.events import Event, all_of, as_world
from symprob.terms.expressions import Expect, Prob, quantities, subtract
from symprob.terms.facts import Fact
from symprob.terms.printer import CODE
from symprob.terms.processes import Decision, Utility
from symprob.terms.space import Space
from symprob.terms.variables import Finite, Variable


def decisions(knowledge: Knowledge, node: Node) -> Iterator[Fact]:
    """One with no list of values is yes or no."""
    names, (*others, last) = knowledge.names, node.children[1].children
    is_listed = last.kind == "membership" and last.children[1].kind == "IN"
    domain = domain_of(Reader(names, Use.FACT), last.children[2]) if is_listed else None
    for name in (*others, last.children[0] if is_listed else last):
        if name.kind not in NAMED or not isinstance(domain, Finite | None):
            raise name.error("a decision lists its options, as in `decision A in {leave, take}`")
        variable = declare(names, name, Variable(name.text, domain)) if domain else network_node(names, name)
        names.provisional.discard(variable)
        if variable in knowledge.mechanisms:
            raise name.error(f"`{name.text}` already has a distribution, a definition or a list of options")
        is_new, names.decisions = variable.name not in names.decisions, names.decisions | {variable.name}
        if is_new and any(
            own and v.name == variable.name for v, own in knowledge.parents.items()
        ):  # Those arrows were read as a dependence.
            raise reconsider(names, replace(name, text=variable.name), variable)
        yield Decision(variable, (), "Uniform", (), variable.values, span=node.span)


def utility(knowledge: Knowledge, node: Node) -> list[Fact]:
    names, (name, _, body) = knowledge.names, node.children[1].children
    if names.utility or utilities(knowledge):
        raise node.error(
            "there is one utility; for several parts, define each with `:=` and make their sum the utility"
        )
    facts = definition(knowledge, name, body, node.span)
    names.utility = facts[0].variables[-1]
    return facts


def is_utility(claim: Node) -> bool:
    first = claim.children[0] if claim.kind == "comparison" else claim
    return first is not claim and first.kind == "call" and first.children[0].text == "U"


def state_utilities(knowledge: Knowledge, reader: Reader, claim: Node) -> None:
    """`U(take, rain) = 70`, or several cases with one value."""
    *cases, value = claim.children[::2]
    if any(sign.text != "=" for sign in claim.children[1::2]) or any(
        not is_utility(replace(claim, children=(c,))) for c in cases
    ):
        raise claim.error("a utility is a number or a formula for one case, as in `U(take, rain) = 70`")
    for call in cases:
        event = all_of(map(reader.event, (*call.children[1].children, *_after_bar(call))), commas=True)
        _case(knowledge, reader, event, value, claim)


def _after_bar(call: Node) -> list[Node]:
    return [item for condition in call.all("condition") for item in condition.children[1].children]


def state_payoffs(knowledge: Knowledge, reader: Reader, node: Node) -> None:
    """`utility { … }`: a cell is the utility where its row and its column both hold."""
    _, header, *lines = node.children
    columns = list(map(reader.event, header.children))
    for stub, cells in (line.children for line in lines):
        if len(cells.children) != len(columns):
            raise cells.error(f"this row has {len(cells.children)} cells, but the table has {len(columns)} columns")
        for column, cell in zip(columns, cells.children, strict=True):
            if cell.kind != "UNKNOWN":
                _case(knowledge, reader, all_of((reader.event(stub), column), commas=True), cell, cell)


def _case(knowledge: Knowledge, reader: Reader, event: Event, node: Node, place: Node) -> None:
    if knowledge.names.utility:
        raise place.error(f"the utility is already defined, as `{knowledge.names.utility}`")
    if not event.is_listed or quantities(value := single_value(reader, node)):
        raise place.error("a utility is a number or a formula for one case, as in `U(take, rain) = 70`")
    for other in utilities(knowledge):
        both = all_of((other.case, event))
        if as_world(both) is None and as_world(event) is not None and as_world(other.case) is not None:
            continue
        if Space.of([both]).mask(both) and not is_zero(evaluate(subtract(value, other.value))):
            raise place.error(f"line {other.span and other.span.number} gives that case another utility: {CODE(other)}")
    knowledge.add([Utility(event, value, span=place.span)])


def checked(question: Question, body: Node) -> Question:
    """A probability that depends on a choice must say which is made."""
    knowledge, names = question.knowledge, question.knowledge.names
    choices = Choices(knowledge)
    if facts := choices.under_each_choice(terms_of(question)):
        knowledge.rebuild(facts)
    parts, stated = quantities(*terms_of(question)), {v for fact in knowledge.facts for v in fact.variables}
    if any(
        isinstance(part, Prob | Expect) and any(v.name == "U" and v not in stated for v in part.variables)
        for part in parts
    ):
        advice = "for the expected utility of a choice, write `EU(choice)`"
        raise InputError(f"{advice}; to ask about `U` itself, define it with `utility U := …`", question.span)
    if not parts and not (body.kind == "picture" and body.children[0].text == "graph"):
        named = [variable for name in body.names() if (variable := names.variables.get(capital(name.text)))]
        if (open_ones := choices.bearing_on(named)) and not isinstance(question, ProveFact | FindRelatives):
            raise InputError(f"this depends on the choice of `{open_ones[0]}`, which has no probability", question.span)
    for part in parts:
        if isinstance(part, Worth):
            choices.check(part, question.span)
        elif open_ones := choices.left_open(part):
            example = CODE(names.literal(open_ones[0], 0))
            advice = f"which has no probability; say which is made after the bar, as in `| {example}`"
            raise InputError(f"`{CODE(part)}` depends on the choice of `{open_ones[0]}`, {advice}", question.span)
    return question
