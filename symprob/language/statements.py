"""Reading one statement: a declaration or a fact changes the knowledge, and a question is handed back."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import sympy

from symprob.errors import InputError, Source, Span
from symprob.files import read_text
from symprob.language import decisions
from symprob.language.alike import identical, of_each, with_first_members
from symprob.language.bounds import with_aim
from symprob.language.conventions import state_convention
from symprob.language.domains import conditions_on, domain_of
from symprob.language.equations import reread_as_variables
from symprob.language.formats.kinds import check_not_uai, is_network
from symprob.language.hints import for_statement, nearest
from symprob.language.implied import list_values
from symprob.language.independence import each_pair, exclusion, independences, is_of_events, set_claims
from symprob.language.laws import is_law, law
from symprob.language.meanings import with_derived, without_derived
from symprob.language.mechanisms import definition, distributed, edges, holds_an_event, owners_of
from symprob.language.observed import check_usable, with_data
from symprob.language.parser import NAMED, SET_CLAIMS, Node, parse
from symprob.language.placeholders import filled_in
from symprob.language.processes import chains, moves, starts, templates, waits
from symprob.language.processes import questions as processes
from symprob.language.questions import equivalence, read_chain, read_question
from symprob.language.reader import Reader
from symprob.language.relations import by_value, population, relations, weights
from symprob.language.repetition import Expander
from symprob.language.scope import HindsightError, Use, boolean, declare, open_variable, with_hindsight
from symprob.language.settled import in_numbers, values_from
from symprob.language.shorthand import (
    as_a_range,
    for_each_value,
    held_fixed,
    with_events_alike,
    with_named_expressions,
    with_whole_variables,
)
from symprob.language.surgery import without_acts
from symprob.language.tables import table
from symprob.language.thresholds import as_quantile
from symprob.language.words import DERIVED, MOMENTS, PROBABILITY_WORDS, STATEMENT_WORDS, SUM_SIGN, is_letter
from symprob.model.independence import is_undecided
from symprob.model.knowledge import Knowledge
from symprob.model.names import Names
from symprob.model.questions import Question
from symprob.terms.expressions import ONE, Prob, parameters
from symprob.terms.facts import Fact, Independence, Relation
from symprob.terms.functions import FUNCTIONS
from symprob.terms.nodes import Edges
from symprob.terms.variables import REAL, Finite, Variable, are_finite
from symprob.terms.writing import written

_LETTERED = re.compile(r"\.\.\s*[^\W\d]|(?:order|median)\s*\(")
_DERIVED = re.compile(rf"\b(?:{'|'.join(sorted(DERIVED))})\b")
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
    is_called = first.span.source.text.startswith("(", first.span.end) and not nearest(
        first.text, [*STATEMENT_WORDS, "P"]
    )
    return is_question(statement) and (first.kind not in NAMED or (is_called and first.text not in STATEMENT_WORDS))


def _claims(listed: Node) -> list[Node]:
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
        if listed.kind == "prove" and listed.children[1].kind == "list" and _claims(listed.children[1])[1:]:
            for claim in _claims(listed.children[1]):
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
    claims = list(for_each_value(_expander(knowledge), names, claim))
    return claims if claims[1:] else []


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
    if points := statement.all("POINTS"):
        raise points[0].error("only a question is worth points")
    body = statement.children[-1]
    if body.kind == "problem":
        raise body.error("a file with several problems cannot be loaded into another")
    if knowledge.names.unusable and body.kind != "file":
        check_usable(knowledge.names, body)
    body = _in_time(knowledge, body, is_fact=True)
    if is_of_a_process(knowledge.names, body):
        _add(knowledge, Node("process", body.span, (body,)), statement.span.source.cited)
        return
    if _is_in_letters(knowledge.names, body):
        _add(knowledge, Node("lettered", body.span, (body,)), statement.span.source.cited)
        return
    for fact in _single_facts(knowledge, filled_in(knowledge, body)):
        _add(knowledge, fact, statement.span.source.cited)


def _in_time(knowledge: Knowledge, body: Node, *, is_fact: bool) -> Node:
    """With `X2` as `X[2]`, and with each chain starting where this statement shows that it does."""
    if not knowledge.names.templates:
        return body
    if starts.renumbered(knowledge.names, body := processes.with_indices(knowledge.names, body), is_fact=is_fact):
        _read_again(knowledge)
    if is_fact and not waits.defines_wait(body) and processes.is_beyond_any_step(knowledge.names, body):
        processes.reach(knowledge, body := processes.before_expanding(knowledge, body))
    return body


def is_of_a_process(names: Names, body: Node) -> bool:
    return body.kind == "chain" or bool(waits.defines_wait(body) or templates.repeating(names, body))


def _state_process(knowledge: Knowledge, body: Node, cited: Span | None) -> None:
    def read(knowledge: Knowledge, statement: Node) -> list[Fact]:
        with values_from(knowledge):
            names = knowledge.names
            singles = (one for own in moves.for_each_state(names, statement) for one in _single_facts(knowledge, own))
            facts = [fact for one in singles if not moves.is_no_move(names, one) for fact in _all_facts(knowledge, one)]
        return [replace(fact, span=cited) for fact in facts] if cited else facts

    if body.kind == "chain":
        chains.state(knowledge, body)
    elif defined := waits.defines_wait(body):
        knowledge.add([waits.wait(knowledge, *defined, body)])
    elif found := templates.repeating(knowledge.names, body):
        templates.state(knowledge, found, read, body)
    else:  # A later fact has given the index a value.
        knowledge.add(read(knowledge, body))


def _is_in_letters(names: Names, body: Node) -> bool:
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
    for body in _expander(knowledge).statements(statement, {}):
        if body.kind == "said":
            body, *clauses = body.children
            if clauses:
                raise clauses[0].error(f"`{clauses[0].children[0].text}` follows a question, not a fact")
        yield from for_each_value(_expander(knowledge), knowledge.names, body)


def _add(knowledge: Knowledge, body: Node, cited: Span | None = None, *, assumed: bool = False) -> None:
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
            facts = [*_all_facts(knowledge, body), *population(knowledge.names, body.span)]
            facts = (
                [without_derived(knowledge.names, fact, body) for fact in facts]
                if _may_be_derived(knowledge.names, body)
                else facts
            )
            if knowledge.names.statistics:
                from symprob.language.samples import about_members

                facts = [about_members(knowledge, fact, body) for fact in facts]
        knowledge.add([replace(f, span=cited or f.span, assumed=assumed) for f in facts] if cited or assumed else facts)
        if knowledge.names.implied:
            list_values(knowledge, facts)

    if body.kind == "file" and body.children[0].text == "load":
        with _errors_of_file(body):
            is_own = not is_network(body.children[1].text)
        if is_own:
            _load(knowledge, body)
            return
    knowledge.remember(state)
    try:
        state(knowledge)
    except HindsightError:
        _read_again(knowledge)


def _may_be_derived(names: Names, body: Node) -> bool:
    return bool(names.waits or names.timeless) or bool(_DERIVED.search(body.span.text))


def _read_again(knowledge: Knowledge) -> None:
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
    _read_again(twin)
    twin.add(Relation(letter, "=", written(sympy.Integer(size))) for letter in letters)
    return _ask(twin, statement)


def _ask(knowledge: Knowledge, statement: Node) -> Question:
    use = Use.STRUCTURE if knowledge.is_empty else Use.QUESTION
    knowledge = knowledge.copy()
    said = as_quantile(knowledge.names, filled_in(knowledge, statement.children[-1]))
    statement = replace(statement, children=(*statement.children[:-1], said))
    _in_time(knowledge, said.children[0], is_fact=False)
    if knowledge.names.unusable:
        check_usable(knowledge.names, said)
    for clause in said.all("assuming"):
        body = as_a_range(knowledge, clause.children[1], said.children[0])
        body = _in_time(knowledge, body, is_fact=True)
        is_lettered = _is_in_letters(knowledge.names, body)
        body = Node("lettered", body.span, (body,)) if is_lettered else _expander(knowledge).expand(body, {})
        _add(knowledge, body, assumed=True)
    _check_not_a_slip(said.children[0])
    if said.children[0].children[0].text == "factor" and (chain := read_chain(knowledge, statement)):
        return chain
    if "do" in said.span.text and (plain := without_acts(knowledge, said.children[0])):
        said = replace(said, children=(plain, *said.children[1:]))
        statement = replace(statement, children=(*statement.children[:-1], said))
        _read_again(knowledge)
        knowledge.add(
            Relation(sympy.Symbol(name), "=", written(value), span=span, assumed=True)
            for name, (value, span) in knowledge.names.set_to.items()
        )
    if said.children[0].kind == "list" and (held := held_fixed(knowledge, said.children[0])):
        knowledge.names.held = frozenset(name.text for name in held)
        knowledge.names.hindsight |= {name.text: (None, name.span) for name in held}
        _read_again(knowledge)
    if said.children[0].kind == "prove" and reread_as_variables(knowledge, said.children[0].children[1]):
        _read_again(knowledge)
    if said.children[0].kind == "express":
        _given_as_variables(knowledge, said.children[0])
    body = processes.before_expanding(knowledge, said.children[0]) if knowledge.names.templates else said.children[0]
    if _is_in_letters(knowledge.names, body):
        from symprob.language.samples import without_letters

        knowledge.remember(partial(without_letters, body=body))
        body = without_letters(knowledge, body) or body
    body = _expander(knowledge, use).expand(body, {})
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
                if knowledge.names.decisions or _may_be_derived(knowledge.names, body)
                else question
            )
        except HindsightError:
            _read_again(knowledge)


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


def _all_facts(knowledge: Knowledge, node: Node) -> Iterable[Fact]:
    if not knowledge.names.alike:
        return _facts(knowledge, node)
    claims = _claims(node) if node.kind == "list" and not is_law(knowledge.names, node) else []
    is_several = claims[1:] and all(claim.kind == "comparison" for claim in claims)
    parts = [Node("list", claim.span, (claim,)) for claim in claims] if is_several else [node]
    return [fact for part in parts for fact in of_each(knowledge.names, part, partial(_facts, knowledge))]


def _facts(knowledge: Knowledge, node: Node) -> Iterable[Fact]:
    reader = Reader(knowledge.names, Use.FACT)
    if node.kind in ("list", "law") and _may_generate(node):
        from symprob.language.generating import generating_function

        if (found := generating_function(knowledge, node)) is not None:
            return found
    match node.kind:
        case "law":
            return law(knowledge.names, node.children[0], node.children[2])
        case "list" if is_law(knowledge.names, node):
            return law(knowledge.names, node, None)
        case "convention":
            state_convention(knowledge.names, node)
            return []
        case "list":
            return _listed(knowledge, reader, node)
        case "independent" if node.children[0].text == "iid":
            return [identical(reader, node)]
        case "independent" | "perpendicular":
            return independences(reader, node)
        case "exclusive":
            return [exclusion(reader, node)]
        case "weights":
            return weights(reader, node)
        case "table" if node.children[0].text == "utility":
            decisions.state_payoffs(knowledge, reader, node)
            return []
        case "decision":
            return list(decisions.decisions(knowledge, node))
        case "utility":
            return decisions.utility(knowledge, node)
        case "table":
            return table(reader, node, list(knowledge.facts))
        case "network":
            return [edges(knowledge, node)]
        case "distributed":
            if (family := node.children[2].bare()).kind not in ("call", "choice", "set"):
                raise family.error(
                    "`~` goes before the event that it negates, or before a distribution: `X ~ Binomial(3, 1/2)`"
                )
            listed = node.children[0]
            fixed = {*knowledge.names.held, *knowledge.names.set_to}
            if free := tuple(name for name in listed.children if name.text not in fixed):
                return distributed(
                    knowledge, replace(node, children=(replace(listed, children=free), *node.children[1:]))
                )
            return []
        case "definition" if node.children[0].text in knowledge.names.set_to:
            return []
        case "definition" if _is_abbreviation(knowledge.names, node):
            name, sign, body = node.children
            if body.kind == "call" and (found := _as_number(knowledge, reader, node)):
                return found
            return relations(reader, replace(node, kind="comparison", children=(name, replace(sign, text="="), body)))
        case "definition":
            return definition(knowledge, node.children[0], node.children[2], node.span)
        case "bif":
            from symprob.language.loading import network

            return network(knowledge, node.span.source, node.span)
    return _from_file(knowledge, node)


def _may_generate(node: Node) -> bool:
    call = next(part for part in node.walk() if part.kind not in ("law", "list", "comparison"))
    return call.kind == "call" and call.children[0].text == "E" and call.children[1].bare().kind in ("call", "power")


def _from_file(knowledge: Knowledge, node: Node) -> Iterable[Fact]:
    from symprob.language import loading

    word, path = node.children[0].text, loading.path_of(node)
    with _errors_of_file(node):
        if word == "load":
            return loading.network(knowledge, Source(read_text(path), str(path), loaded_by=node.span), node.span)
        return list(
            {"data": loading.data, "learn": loading.learn, "documents": loading.documents}[word](knowledge, node)
        )


@contextmanager
def _errors_of_file(node: Node) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise (error if error.span else node.children[1].error(error.message)) from None


def _load(knowledge: Knowledge, node: Node) -> None:
    from symprob.language.loading import path_of

    path = path_of(node)
    with _errors_of_file(node):
        check_not_uai(source := Source(read_text(path), str(path), loaded_by=node.span))
    if any(Path(name).resolve() == path.resolve() for name in node.span.source.loading):
        raise node.children[1].error("this file is already being loaded")
    for statement in parse(source, knowledge.names.parameters):
        if not is_question(statement) and not is_loop_of_questions(statement):
            tell(knowledge, statement)


def _listed(knowledge: Knowledge, reader: Reader, node: Node) -> list[Fact]:
    parts = _claims(node) or list(node.children)
    _check_first_word(knowledge.names, parts[0])
    *names, last = parts
    if last.kind == "membership" and all(name.kind in NAMED for name in names):
        return _declare(reader, [*names, last.children[0]], last)
    if _is_more_arrows(knowledge, node):
        return [edges(knowledge, Node("network", node.span, (node, node)))]
    facts: list[Fact] = []
    for part in parts:
        if decisions.is_utility(part):
            decisions.state_utilities(knowledge, reader, part)
        elif part.kind == "comparison" and [side.text or side.kind for side in part.children[1:]] == ["=", "set"]:
            facts += _set(knowledge, reader, part)
        elif part.kind in SET_CLAIMS or is_of_events(reader, part):
            facts += set_claims(reader, part)
        elif part.kind == "comparison" and _is_definition(knowledge.names, part):
            facts += definition(knowledge, part.children[0], part.children[2], part.span)
        elif part.kind == "comparison" and _is_certain(knowledge, part):
            facts.append(Relation(Prob(reader.event(part)), "=", ONE, span=part.span))
        elif part.kind == "comparison":
            facts += relations(reader, part)
        elif part.kind == "membership":
            facts += _declare(reader, [part.children[0]], part)
        elif part.kind == "NUMBER":
            raise reader.misplaced(node)
        elif part.kind == "implication" and part.children[0].kind == "call":
            raise part.children[1].error('for "at least" write `>=`')
        elif part.kind == "implication":
            arrows = f"for a network write `network {node.span.text}`; " * bool(part.all("ARROW"))
            raise part.error(f"{arrows}to say that this event is certain, write `P({part.span.text}) = 1`")
        else:
            raise part.error("a fact such as `P(a) = 0.2` is expected here")
    return facts


def _is_certain(knowledge: Knowledge, node: Node) -> bool:
    """Whether this is `X >= 0` for a variable with no distribution. If it had one, that might be a condition."""
    calls = (part.children[0].text for part in node.walk() if part.kind == "call")
    if "=" in (sign.text for sign in node.children[1::2]) or not {*calls} <= FUNCTIONS.keys() or knowledge.has_laws:
        return False
    names = knowledge.names
    found = [variable for name in node.names() if (variable := names.variable(name.text)) in names.declared]
    is_new = any(
        n.text in ("X", "Y", "Z") and not names.is_known(n.text) and n.text not in names.parameters
        for n in node.names()
    )
    return (is_new or bool(found)) and not any(v.is_finite or v in knowledge.parents for v in found)


def _is_more_arrows(knowledge: Knowledge, node: Node) -> bool:
    """Whether this is `B -> C` straight after a `network`, which it then carries on."""
    last = next(reversed(knowledge.facts), None)
    kinds = {part.kind for part in node.walk()} - {"list", "group", *NAMED}
    return isinstance(last, Edges) and last.is_drawn and kinds == {"implication", "ARROW"}


def _check_first_word(names: Names, claim: Node) -> None:
    """In `Note P(a) = 0.3`, the word would quietly become a factor."""
    side = claim.children[0] if claim.kind == "comparison" else claim
    if side.kind != "product":
        return
    word, following = side.children[:2]
    is_new = word.kind == "NAME" and word.text not in names.parameters and not names.is_known(word.text)
    if is_new and not is_letter(word.text) and not SUM_SIGN.fullmatch(word.text) and following.kind in ("call", "NAME"):
        raise word.error(f"`{word.text}` starts no statement; for a product write `*` after it")


def _set(knowledge: Knowledge, reader: Reader, node: Node) -> list[Fact]:
    """`S = {1, 2, 3}` lists values, `A = {D > 3}` is an event, and `P(X) = {0: 0.2, 1: 0.8}` a distribution."""
    left, sign, listed = node.children
    if listed.all("pair"):
        return by_value(reader, left, listed)
    if left.kind not in NAMED:
        raise listed.error("a distribution is written `<0.2, 0.8>`, or with its values `{0: 0.2, 1: 0.8}`")
    if holds_an_event(listed):
        return definition(knowledge, left, listed, node.span)
    for owner in owners_of(knowledge, listed):
        event, variable = f"{left.text} := {owner} in {listed.span.text}", f"{left.text} in {listed.span.text}"
        raise node.error(f"for an event write `{event}`, and for a new variable `{variable}`")
    return _declare(reader, [left], replace(node, children=(left, replace(sign, kind="IN"), listed)))


def _is_definition(names: Names, node: Node) -> bool:
    """Whether this is `Y = X^2`, with a variable X and a new Y."""
    name, sign, body, *more = node.children
    if more or name.kind not in NAMED or sign.text != "=" or name.text in names.parameters:
        return False

    def has_variable(part: Node) -> bool:
        if part.kind == "call" and part.children[0].text not in (*FUNCTIONS, "sum", "prod"):
            return False
        if part.kind in NAMED:
            return names.variable(part.text) in names.declared or bool(open_variable(names, part.text))
        return any(map(has_variable, part.children))

    is_new = not names.is_known(name.text) or names.variable(name.text) is None or name.text in names.implied
    is_new = is_new and name.text not in names.in_facts and name.text not in names.owners
    return (
        (is_new or name.text in names.hindsight)
        and has_variable(body)
        and name.text not in [p.text for p in body.names()]
    )


def _as_number(knowledge: Knowledge, reader: Reader, node: Node) -> list[Fact] | None:
    """`q := P(a)` is a plain number if the facts above settle it, so that it does not tie them to what follows."""
    name, _, body = node.children
    with suppress(InputError):
        value = in_numbers(knowledge.names, body, Reader(knowledge.names.copy(), Use.QUESTION).term(body))
        if not parameters(value):
            return [Relation(reader.term(name), "=", value, span=node.span)]
    return None


def _is_abbreviation(names: Names, node: Node) -> bool:
    """Whether this is `q := 1 - p`, which names a number and no variable."""
    name, _, body = node.children
    used = [part.text for part in body.names()]
    is_new = name.kind == "NAME" and name.text.islower() and not names.is_known(name.text)
    if is_new and body.kind == "call" and body.children[0].text in (*PROBABILITY_WORDS, *MOMENTS):
        return True
    return is_new and bool(used) and all(word in names.parameters for word in used) and body.kind != "comparison"


def _declare(reader: Reader, names: list[Node], node: Node) -> list[Fact]:
    for name in names:
        if name.kind not in NAMED or node.children[1].kind != "IN":
            raise name.error("`in` declares a variable, as in `Die in 1..6`; for a range write `0.2 <= P(a) <= 0.3`")
    domain = domain_of(reader, node.children[2])
    for name in names:
        narrowed = reader.names.hindsight.get(name.text, (None,))[0]
        if isinstance(domain, Finite) or not isinstance(narrowed, Variable) or narrowed.domain == domain:
            declare(reader.names, name, Variable(name.text, domain))
        if domain == REAL and name.text not in reader.names.hindsight:
            reader.names.implied.add(name.text)
    return conditions_on(domain, node.span)
