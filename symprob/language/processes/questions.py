"""Making a process ready for a question, and reading the questions about the states of a chain."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from symprob.language.parser import NAMED, Node
from symprob.language.processes import waits
from symprob.language.processes.templates import free_letters, offset_of, with_value
from symprob.language.reader import Reader, is_probability
from symprob.language.scope import declare
from symprob.language.words import CLASSIFYING
from symprob.model.knowledge import Knowledge
from symprob.model.names import Names
from symprob.model.processes.unrolling import at_time, is_moving, last_time, times_of, unroll
from symprob.model.questions import Classify, Question
from symprob.terms.variables import Spelt, Variable

_NUMBERED = re.compile(r"(\D+?)_?(\d+)")
_LETTERED = re.compile(r"(\D+)_([a-z])")


def _now_and_again(knowledge: Knowledge, change: Callable[[Knowledge], object]) -> None:
    """A later name may have all the statements read again, and then this must follow them."""
    knowledge.remember(change)
    change(knowledge)


def with_indices(names: Names, node: Node) -> Node:
    """`X2` and `X_2` are `X[2]`, and `X_n` is `X[n]`, where X is a process."""
    if node.children:
        return replace(node, children=tuple(with_indices(names, child) for child in node.children))
    found = (_NUMBERED.fullmatch(node.text) or _LETTERED.fullmatch(node.text)) if node.kind == "NAME" else None
    if not found or names.is_known(node.text) or node.text in names.parameters or not is_moving(names, found[1]):
        return node
    if found[2].isdecimal():
        return replace(node, text=f"{found[1]}[{found[2]}]")
    index = Node("list", node.span, (replace(node, text=found[2]),))
    return Node("indexed", node.span, (replace(node, kind="INDEXED", text=found[1]), index))


def is_beyond_any_step(names: Names, body: Node) -> bool:
    """Whether a fact has the long run, a wait or the state after a wait in it."""
    return any(
        (part.kind == "call" and (part.children[0].text in ("stationary", "limit") or waits.is_wait(part)))
        or (part.kind == "indexed" and names.variable(part.children[1].bare().text) in names.waits)
        for part in body.walk()
    )


def before_expanding(knowledge: Knowledge, body: Node) -> Node:
    """The question, with a name for each wait in it, and for each node whose index is a letter."""
    names = knowledge.names

    def named(node: Node) -> Node:
        if waits.is_wait(node):
            name = Node("QUOTED", node.span, text=Spelt(" ".join(node.span.text.split())))
            names.has_formulas = True
            if not names.is_known(name.text):
                _now_and_again(knowledge, lambda own: own.add([waits.wait(own, name, node, node)]))
            return name
        return replace(node, children=tuple(map(named, node.children))) if node.children else node

    return _timeless(knowledge, with_indices(names, named(body) if ".." in body.span.text else body))


def _timeless(knowledge: Knowledge, node: Node, letter: str | None = None) -> Node:
    names, word = knowledge.names, node.children[0].text if node.kind == "call" else ""
    if node.kind == "indexed" and is_moving(names, stem := node.children[0].text):
        index = node.children[1].bare()
        if names.variable(index.text) in names.waits:
            return _standing_in(knowledge, node, stem, f"[{index.text}]", index.text)
        if letter and any(name.text == letter for name in index.names()):
            is_run = index.kind == "range" and index.children[0].text.isdecimal() and index.children[2].text == letter
            if is_run:
                return _standing_in(knowledge, node, stem, f"[{index.children[0].text}..{letter}]")
            if index.kind == "range":
                raise index.error(f"write `{stem}[{letter}]`, or for the same at every step `{stem}[1..{letter}]`")
            offset = offset_of(index, letter)
            return _standing_in(knowledge, node, stem, f"[{letter}{offset:+}]" if offset else f"[{letter}]")
    if node.kind == "picture" and node.children[0].text == "graph":
        return _drawn(knowledge, node)
    if word == "stationary" or word in CLASSIFYING:
        return replace(node, children=(node.children[0], _stems(knowledge, node.children[1]), *node.children[2:]))
    if word == "limit" and _moves(names, inner := node.children[1].children[0]):
        arrow = node.children[1].children[-1]
        if arrow.kind != "implication" or arrow.children[2].span.text not in ("inf", "∞"):
            raise node.error("write `limit(P(X[n] = 1), n -> inf)`")
        return _limit(knowledge, inner.bare(), arrow.children[0].text)
    if _is_chance_or_mean(node) and _moves(names, node) and len(letters := free_letters(names, node)) == 1:
        if conditions := [part for part in node.all("condition") if free_letters(names, part)]:
            return _at_any_time(knowledge, node, conditions[0], letters[0])
        return _long_run(knowledge, node, "P", letters[0])
    if node.all("over") and any(own.text == "stationary" for own in node.walk()):
        return _stems(knowledge, node)
    if node.kind in ("loop", "over") or (node.all("over") and "limit" not in node.span.text) or not node.children:
        return node
    return replace(node, children=tuple(_timeless(knowledge, child, letter) for child in node.children))


def _drawn(knowledge: Knowledge, picture: Node) -> Node:
    """`graph X` draws the states of a chain. So does `graph` alone, where there is one chain and nothing else."""
    names, (word, *rest) = knowledge.names, picture.children
    stems = {variable.name.partition("[")[0] for variable in knowledge.parents}
    if not rest and stems == {*names.chains[:1]}:
        rest = [Node("list", word.span, (Node("NAME", word.span, text=names.chains[0]),))]
    is_stem = len(rest) == 1 and rest[0].bare().kind == "NAME" and is_moving(names, rest[0].bare().text)
    return replace(picture, children=(word, _stems(knowledge, rest[0]))) if is_stem else picture


def _moves(names: Names, node: Node) -> bool:
    return any(part.kind == "indexed" and is_moving(names, part.children[0].text) for part in node.walk())


def _is_chance_or_mean(node: Node) -> bool:
    return node.kind == "call" and (is_probability(node) or node.children[0].text == "E")


def _limit(knowledge: Knowledge, node: Node, letter: str) -> Node:
    """That of a sum or a product is made of the limits of its parts."""
    if _is_chance_or_mean(node) and _moves(knowledge.names, node):
        return _long_run(knowledge, node, "limit", letter)
    if all(name.text != letter for name in node.names()):
        return node
    pairs = pairwise(node.children)
    is_divided = any(a.text == "/" and any(name.text == letter for name in b.names()) for a, b in pairs)
    if is_divided or node.kind not in ("sum", "product", "signed", "group", "list"):
        raise node.error("take the limit of a probability or a mean, or of sums and products of those")
    return replace(node, children=tuple(_limit(knowledge, child, letter) for child in node.children))


def _long_run(knowledge: Knowledge, call: Node, word: str, letter: str) -> Node:
    """As a call of `stationary`, with marks at the end: its word, its letter, and if it is a mean."""
    head, *rest = call.children
    marks = [Node("WORD", call.span, text=word), Node("LETTER", call.span, text=letter)]
    marks += [Node("MEAN", call.span)] * (head.text == "E")
    parts = (_timeless(knowledge, part, letter) for part in rest)
    return replace(call, children=(replace(head, text="stationary"), *parts, *marks))


def _at_any_time(knowledge: Knowledge, call: Node, condition: Node, letter: str) -> Node:
    """`P(X[n+2] = a | X[n] = b)` is the same for each n, since the chain forgets how it came to b."""
    indexed = [part for part in call.walk() if part.kind == "indexed"]
    at_fixed_times = times_of(knowledge.names, (name.text for name in call.names()))
    if at_fixed_times or not all(free_letters(knowledge.names, part) for part in indexed):
        raise call.error(f"beside a state at a fixed time, this may depend on `{letter}`; give it a value")
    stems = {part.children[0].text for part in indexed}
    offsets = [offset_of(part.children[1].bare(), letter) for part in indexed]
    parts = condition.children[1].children
    fixed = [test.children[0] if [own.text for own in test.children[1:2]] == ["="] else test for test in parts]
    given = [offset_of(node.children[1].bare(), letter) for node in fixed if node.kind == "indexed"]
    is_steady = all(template.is_steady for template in knowledge.names.templates)
    if stems - {*knowledge.names.chains} or len(stems) > 1 or min(offsets) not in given or not is_steady:
        raise call.error(
            f"this may depend on `{letter}`; give it a value, or give the chain's state at the earliest time"
        )
    _now_and_again(knowledge, partial(_forget_start, stem := stems.pop()))
    return with_value(call, letter, knowledge.names.starts.get(stem, 0) - min(offsets))


def _forget_start(stem: str, knowledge: Knowledge) -> None:
    """The start stands for any time, so it must not rule a state out. One that helps to fix a parameter is kept."""
    made, name = knowledge.names.unrolled_facts(), knowledge.names.first_of(stem)
    own = [f for f in knowledge.facts if f not in made and any(v.name.startswith(f"{stem}[") for v in f.variables)]
    if own and all([v.name for v in fact.variables] == [name] and not fact.parameters for fact in own):
        knowledge.rebuild(fact for fact in knowledge.facts if fact not in own)


def _stems(knowledge: Knowledge, node: Node) -> Node:
    """Within `stationary(…)`, a stem stands for its variable at no time in particular."""
    if node.kind == "indexed" and len(index := node.children[1].bare().text) == 1 and index.isalpha():
        node = replace(node.children[0], kind="NAME")
    if node.children:
        return replace(node, children=tuple(_stems(knowledge, child) for child in node.children))
    names = knowledge.names
    if node.kind in NAMED and is_moving(names, node.text):
        return _standing_in(knowledge, node, node.text, "")
    owners = {owner.variable.name.partition("[")[0] for owner in names.owners.get(node.text, ())}
    if len(owners) == 1 and node.kind in NAMED and is_moving(names, stem := owners.pop()):
        _standing_in(knowledge, node, stem, "")
    return node


def _standing_in(knowledge: Knowledge, place: Node, stem: str, index: str, wait: str | None = None) -> Node:
    def define(knowledge: Knowledge) -> None:
        names = knowledge.names
        found = (at_time(names, stem, time) for time in sorted({*times_of(names, names.variables)}, reverse=True))
        if (like := next(filter(None, found), None)) is None:
            raise place.error(f"`{stem}` has no nodes yet")
        own = like.name.rpartition("[")[0]
        variable = declare(names, replace(place, text=own + index), Variable(own + index, like.domain))
        if wait:
            names.stopped[variable] = own, names.variables[wait]
        else:
            names.timeless[variable] = own
            for parent in knowledge.parents.get(like, ()):  # What is seen is worked out from the state.
                if (chain := parent.name.rpartition("[")[0]) in names.chains and not names.is_known(chain + index):
                    state = Variable(chain + index, parent.domain)
                    names.timeless[declare(names, replace(place, text=state.name), state)] = chain

    _now_and_again(knowledge, define)
    return Node("NAME", place.span, text=stem + index)


def reach(knowledge: Knowledge, body: Node) -> None:
    """Write out the process as far as the question goes, and for the long run one step that nothing names."""
    names, words = knowledge.names, [name.text for name in body.names()]
    is_long = names.timeless or names.stopped or any(names.variable(word) in names.waits for word in words)
    is_long = is_long or (body.kind == "picture" and body.children[0].text == "graph")
    horizon = max((last_time(knowledge), *times_of(names, words))) + bool(is_long)
    _now_and_again(knowledge, partial(unroll, horizon=horizon, span=body.span))


def read_classes(reader: Reader, call: Node, common: dict[str, Any]) -> Question:
    word, listed, *rest = call.children
    event = reader.listed(listed)
    if rest or len(event.variables) != 1 or event.variables[0] not in reader.names.timeless:
        raise call.error(f"this takes the name of a chain, as in `{word.text}(X)`")
    if not event.is_variable and word.text != "period":
        raise listed.error(f"`{word.text}` is about the whole chain, as in `{word.text}(X)`")
    return Classify(**common, word=word.text, about=event)
