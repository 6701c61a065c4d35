"""The facts that one plain statement gives, once its loops and lists are written out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from symprob.errors import InputError, Source
from symprob.files import read_text
from symprob.language import decisions
from symprob.language.alike import identical, of_each
from symprob.language.conventions import state_convention
from symprob.language.domains import conditions_on, domain_of
from symprob.language.independence import exclusion, independences, is_of_events, set_claims
from symprob.language.laws import is_law, law
from symprob.language.mechanisms import definition, distributed, edges, holds_an_event, owners_of
from symprob.language.parser import NAMED, SET_CLAIMS, Node
from symprob.language.reader import Reader
from symprob.language.relations import by_value, relations, weights
from symprob.language.scope import Use, declare, open_variable
from symprob.language.settled import in_numbers
from symprob.language.statements import claims_in
from symprob.language.tables import table
from symprob.language.words import MOMENTS, PROBABILITY_WORDS, SUM_SIGN, is_letter
from symprob.model.knowledge import Knowledge
from symprob.model.names import Names
from symprob.terms.expressions import ONE, Prob, parameters
from symprob.terms.facts import Fact, Relation
from symprob.terms.functions import FUNCTIONS
from symprob.terms.nodes import Edges
from symprob.terms.variables import REAL, Finite, Variable


def facts_of(knowledge: Knowledge, node: Node) -> Iterable[Fact]:
    if not knowledge.names.alike:
        return _facts(knowledge, node)
    claims = claims_in(node) if node.kind == "list" and not is_law(knowledge.names, node) else []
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
    with errors_of_file(node):
        if word == "load":
            return loading.network(knowledge, Source(read_text(path), str(path), loaded_by=node.span), node.span)
        return list(
            {"data": loading.data, "learn": loading.learn, "documents": loading.documents}[word](knowledge, node)
        )


@contextmanager
def errors_of_file(node: Node) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise (error if error.span else node.children[1].error(error.message)) from None


def _listed(knowledge: Knowledge, reader: Reader, node: Node) -> list[Fact]:
    parts = claims_in(node) or list(node.children)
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
