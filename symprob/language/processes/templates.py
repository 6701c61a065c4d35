"""Statements for every time: `for t in 1..: …`, `C[1..] ~ …`, and a fact with a free index: `P(r[t] | r[t-1])`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from symprob.language.parser import Node
from symprob.language.reader import Reader
from symprob.language.scope import Use
from symprob.model.knowledge import Knowledge
from symprob.model.names import Names
from symprob.model.processes.unrolling import first_time, times_of, unroll
from symprob.terms.facts import Fact, Relation
from symprob.terms.processes import Template, stem_and_time

# The facts of a statement that has no free index.
Read = Callable[[Knowledge, Node], list[Fact]]
_MAY_BE_ONE = re.compile(r"\.\.\s*(?:[\]:]|inf|∞)|\[[^\]]*\b[^\W\d]\b|_\{|_[a-z]\b")
_ANY_TIME = "\0t"


class Repeating(NamedTuple):
    """The `body` holds for each value of the `letter`, from the `first` on if that is said."""

    body: Node
    letter: str
    first: Node | None


def is_endless(node: Node) -> bool:
    return node.kind == "ray" or (node.kind == "range" and node.children[2].span.text in ("inf", "∞"))


def repeating(names: Names, body: Node) -> Repeating | None:
    if not _MAY_BE_ONE.search(body.span.text):
        return None
    if body.kind == "loop" and is_endless(body.children[3]):
        return Repeating(body.children[4], body.children[1].text, body.children[3].children[0])
    if rays := [index for _, index in _indices(body) if is_endless(index)] if body.kind != "definition" else _own(body):
        return Repeating(_with_letter(body, rays[0].children[0]), _ANY_TIME, rays[0].children[0])
    letters = free_letters(names, body)
    stems = {found[0].lower() for name in names.variables if (found := stem_and_time(name))} if letters else set()
    stems |= {stem.lower() for template in names.templates for stem, _ in template.made}
    own = [stem for stem, index in _indices(body) if any(name.text in letters for name in index.names())]
    is_declared = body.kind == "said" and body.children[0].bare().kind == "membership"
    if len(letters) == 1 and (is_declared or not stems.isdisjoint(map(str.lower, own))):
        return Repeating(body, letters[0], None)
    return None


def _own(definition: Node) -> list[Node]:
    """In `T := first(X[1..] = 3)`, the range belongs to `first`."""
    return [index for _, index in _indices(definition.children[0]) if is_endless(index)]


def _indices(node: Node) -> Iterator[tuple[str, Node]]:
    for part in node.walk():
        if part.kind == "indexed" and len(part.children[1].children) == 1:
            yield part.children[0].text, part.children[1].children[0]


def free_letters(names: Names, body: Node) -> list[str]:
    """Those that stand in an index, and that no `for` and no fact gives a value."""
    bound = {name.text for part in body.walk() if part.kind in ("loop", "over") for name in part.all("NAME")}
    found = (
        name.text
        for stem, index in _indices(body)
        if index.kind != "range" and stem not in names.samples
        for name in index.names()
    )
    return [
        letter
        for letter in dict.fromkeys(found)
        if len(letter) == 1
        and letter not in (*bound, *names.variables)
        and names.parameters.get(letter) not in names.constants
    ]


def _with_letter(node: Node, first: Node) -> Node:
    """`X[1..]` is `X[t]`, and beside it `Y[0..]` is `Y[t - 1]`."""
    if node.kind != "indexed" or not is_endless(index := node.children[1].children[0]):
        return replace(node, children=tuple(_with_letter(child, first) for child in node.children))
    if {index.children[0].kind, first.kind} != {"NUMBER"}:
        raise index.error("a range with no end starts at a plain number")
    gap, letter = int(index.children[0].text) - int(first.text), Node("NAME", index.span, text=_ANY_TIME)
    steps = Node("PLUS" if gap > 0 else "MINUS", index.span), Node("NUMBER", index.span, text=str(abs(gap)))
    own = Node("sum", index.span, (letter, *steps)) if gap else letter
    return replace(node, children=(node.children[0], replace(node.children[1], children=(own,))))


def with_value(node: Node, letter: str, t: int) -> Node:
    if node.kind == "NAME" and node.text == letter:
        digits = Node("NUMBER", node.span, text=str(abs(t)))
        return digits if t >= 0 else Node("signed", node.span, (Node("MINUS", node.span, text="-"), digits))
    return (
        replace(node, children=tuple(with_value(child, letter, t) for child in node.children))
        if node.children
        else node
    )


def offsets_in(node: Node, letter: str) -> list[tuple[str, int]]:
    """Each name that moves with the letter, and its distance from that. A range gives both its ends."""
    moving = [(stem, index) for stem, index in _indices(node) if any(name.text == letter for name in index.names())]
    ends = (
        (stem, end) for stem, index in moving for end in (index.children[::2] if index.kind == "range" else [index])
    )
    found = list(dict.fromkeys((stem, offset_of(end, letter)) for stem, end in ends))
    for stem, index in _indices(node):
        if not index.names() and any(stem.lower() == own.lower() for own, _ in found):
            raise index.error(f"`{stem}` moves with the index here, so it cannot also stand at a fixed time")
    return found


def offset_of(index: Node, letter: str) -> int:
    parts = index.bare().children if index.bare().kind == "sum" else (index.bare(),)
    signs = [1, *(1 if sign.kind == "PLUS" else -1 for sign in parts[1::2])]
    terms = list(zip(signs, parts[::2], strict=True))
    numbers = [sign * int(term.text) for sign, term in terms if term.text.isdecimal()]
    if [sign for sign, term in terms if term.text == letter] != [1] or len(numbers) != len(terms) - 1:
        raise index.error("with no last step, an index is the letter plus or minus a number, as in `X[t-1]`")
    return sum(numbers)


def is_steady(node: Node, letter: str) -> bool:
    """Whether the letter stands only in indices."""
    return node.kind == "indexed" or (node.text != letter and all(is_steady(part, letter) for part in node.children))


def state(knowledge: Knowledge, found: Repeating, read: Read, whole: Node) -> None:
    body, letter, first = found
    if not (offsets := offsets_in(body, letter)):
        raise whole.error("a statement with no last step needs a name with that index, as in `X[t]`")
    start = None if first is None else Reader(knowledge.names, Use.FACT).constant(first)
    if start is not None and start.q != 1:
        raise whole.error("an index is a whole number")
    inner = body
    while inner.kind == "loop":
        inner = inner.children[-1]
    claims = inner.children[0].children if inner.kind == "said" and inner.children[0].kind == "list" else (inner,)
    kind, made = _kind_of(inner, claims[-1], letter)

    def facts(knowledge: Knowledge, t: int) -> list[Fact]:
        found = read(knowledge, with_value(body, letter, t))
        is_endless_one = start is not None or any(own.first is not None for own in knowledge.names.templates)
        if is_endless_one and any(isinstance(f, Relation) and f.variables and not _is_entry(f) for f in found):
            raise whole.error("a fact with no last step gives one probability, as in `P(r[t] | r[t-1]) = 0.7`")
        return found

    begins = None if start is None else int(start)
    add(knowledge, Template(kind, begins, tuple(offsets), made, is_steady(body, letter), facts, span=whole.span), whole)


def _is_entry(fact: Relation) -> bool:
    """Or a bound on one. A fact that ties the steps together could not be cut off at the last one asked about."""
    return len(fact.quantities) == 1


def _kind_of(body: Node, claim: Node, letter: str) -> tuple[Any, tuple[tuple[str, int], ...]]:
    if body.kind == "network":
        return "network", tuple(offsets_in(body, letter))
    if body.kind in ("distributed", "definition"):
        return "mechanism", tuple(offsets_in(body.children[0], letter))
    return ("declaration", tuple(offsets_in(body, letter))) if claim.kind == "membership" else ("fact", ())


def add(knowledge: Knowledge, template: Template, place: Node, *, is_shown: bool = True) -> None:
    """Its first step is read now, so that a mistake in it is found now."""
    names = knowledge.names
    names.templates += (template,)
    knowledge.add([template] * is_shown)
    time = first_time(names, template)
    if time is None and template.kind != "declaration":
        advice = "declare them first, as in `for t in 1..: network R[t-1] -> R[t]`, or with `markov`"
        raise place.error(f"there is no time at which all these nodes exist; {advice}")
    if time is not None:
        unroll(knowledge, time, place.span)


def reach(knowledge: Knowledge, body: Node) -> None:
    """Bring about the nodes that a statement names. Its indices have been worked out."""
    names = knowledge.names
    new = (
        name.text
        for name in body.names()
        if names.variables.get(names.partner(name.text)) in (None, *names.provisional)
    )
    if body.kind != "network" and (times := times_of(names, new)):
        unroll(knowledge, max(times), body.span)
