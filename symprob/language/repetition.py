"""Writing out `for` loops, indexed names and lists such as `D[1..10]`, before anything else reads a statement."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from flint import fmpq

from symprob.language.arithmetic import Arithmetic
from symprob.language.cards import is_feature, with_cards
from symprob.language.domains import values_of
from symprob.language.parser import NAMED, Node
from symprob.language.words import FEATURES, FIRSTS, PATTERNS
from symprob.limits import MAX_REPEATS
from symprob.model.distributions.cards import COLOURS, SUITS
from symprob.model.processes.unrolling import is_moving
from symprob.terms.spelling import FACES
from symprob.terms.variables import Value

Bindings = Mapping[str, Value]
_TO_EXPAND = re.compile("|".join((r"\[", r"\{", r"_[a-z]\b", "for", "face", *FEATURES, *FACES, *SUITS, *COLOURS)))
_AGGREGATES = ("sum", "prod", "min", "max", "count", "mean", "any", "all", *PATTERNS, *FIRSTS)


def check_repeats(node: Node, count: int) -> None:
    if count > MAX_REPEATS:
        raise node.error(f"one statement may repeat at most {MAX_REPEATS:,} times in all")


class Expander:
    def __init__(self, reader: Arithmetic) -> None:
        self._reader = reader
        self._room = MAX_REPEATS

    def statements(self, node: Node, bindings: Bindings, outer: int = 1) -> Iterator[Node]:
        """The statements that one stands for. Each is written out only once the one before has been read."""
        if node.kind == "definition" and next(_ranges(node.children[0]), None):
            for call in (p for p in node.walk() if p.kind == "call" and p.children[0].text in ("min", "max")):
                if any(next(_ranges(item), None) for item in call.children[1].children):
                    raise call.error("this could be over the whole list or index by index; use `for i in 1..3:`")
            yield from self._items(node, bindings)
            return
        if node.kind == "distributed" and (ranged := list(_loose_ranges(node.children[2]))):
            yield from self._one_by_one(node, ranged, bindings)
            return
        if node.kind != "loop":
            yield self.expand(node, bindings)
            return
        _, name, _, values, body = node.children
        found = self._values(values, bindings, outer)
        for value in found:
            yield from self.statements(body, {**bindings, name.text: value}, outer * len(found))

    def _one_by_one(self, node: Node, ranged: list[Node], bindings: Bindings) -> Iterator[Node]:
        """`Y[1..3] ~ Bernoulli(p if W[1..3] = 1 else q)` goes index by index."""
        own = [part for target in node.children[0].children for part in _ranges(target)]
        is_joint = any(part.text in ("Draw", "Multinomial", "Mult") for part in node.children[2].walk())
        if is_joint or len(own) != len(node.children[0].children):
            raise ranged[0].error("a range stands here only beside one on the left; or start with `for i in 1..3:`")
        for item in self._in_step(node, [*own, *ranged], bindings):
            yield self.expand(item, bindings)

    def _in_step(self, node: Node, ranged: list[Node], bindings: Bindings) -> Iterator[Node]:
        columns = [self._values(part, bindings) for part in ranged]
        if len(set(map(len, columns))) > 1:
            raise node.error("the ranges here go together, index by index, so they must be of one length")
        for values in zip(*columns, strict=True):
            item = node
            for part, value in zip(ranged, values, strict=True):
                item = _replaced(item, part, _literal(part, value))
            yield item

    def _values(self, node: Node, bindings: Bindings, outer: int = 1) -> tuple[Value, ...]:
        node = self.expand(node, bindings)
        for name in (name for name in node.names() if node.kind == "range" and self._is_open(name.text)):
            raise name.error(
                f"a list needs a known length, so give `{name.text}` a value first, as in `{name.text} = 5`"
            )
        if (
            node.kind == "range"
            and self._reader.constant(node.children[2]) == self._reader.constant(node.children[0]) - 1
        ):
            return ()
        values = values_of(self._reader, node)
        self._room -= len(values)
        check_repeats(node, max(MAX_REPEATS - self._room, outer * len(values)))
        return values

    def expand(self, node: Node, bindings: Bindings) -> Node:
        if not node.children:
            return _literal(node, bindings[node.text]) if node.kind == "NAME" and node.text in bindings else node
        if not _TO_EXPAND.search(text := node.span.text) and not any(name in text for name in bindings):
            return node
        if node.kind == "indexed":
            if "_{" in text and not is_moving(self._reader.names, stem := node.children[0].text):
                raise node.error(f"outside a chain, an index goes in square brackets, as in `{stem}[i+1]`")
            return self._name(node, bindings)
        if node.kind == "call" and node.children[0].text in FIRSTS and not node.all("START"):
            node = replace(node, children=(*node.children, self._start(node, bindings)))
        loops = [loop for loop in node.all("over") if loop.all("IN")] if node.kind == "call" else []
        if loops and not self._needs_calculus(node, loops, bindings):
            return self._comprehension(node, loops[-1:] if len(loops) == 1 else loops, bindings)
        if node.kind == "network" or (node.kind == "call" and node.children[0].text in _AGGREGATES):
            word, listed, *rest = node.children
            for item in (item for item in listed.children if word.kind == "NETWORK" and list(_ranges(item))[1:]):
                raise item.error("for pairs write `for i in 1..3: network A[i] -> B[i]`; for all, loop over both")
            parts = (self._list(listed, bindings, is_event=False), *(self.expand(part, bindings) for part in rest))
            return replace(node, children=(word, *parts))
        if node.kind == "definition" and node.children[2].kind in ("comparison", "membership"):
            name, sign, body = node.children
            return replace(node, children=(self.expand(name, bindings), sign, self._operand(body, bindings)))
        if node.kind in ("list", "set"):
            return self._list(node, bindings)
        if node.kind == "choice":  # Its test is one event.
            branches = (
                self._operand(x, bindings) if i == 2 else self.expand(x, bindings) for i, x in enumerate(node.children)
            )
            return replace(node, children=tuple(branches))
        if _is_logical(node):
            return replace(node, children=tuple(self._operand(child, bindings) for child in node.children))
        whole = replace(node, children=tuple(self.expand(child, bindings) for child in node.children))
        return with_cards(self._reader.names, whole)

    def _is_open(self, name: str) -> bool:
        """Whether it is a small letter that nothing has given a value."""
        names = self._reader.names
        return len(name) == 1 and name.islower() and name not in names.parameters and name not in names.hindsight

    def _start(self, call: Node, bindings: Bindings) -> Node:
        """The index of the first event, which writing out the list would lose."""
        ranges = [loop.children[-1] for loop in call.all("over")] or list(_ranges(call.children[1].children[0]))
        starts = {self._values(own, bindings)[:1] if own.kind == "range" else () for own in ranges}
        is_one = len(call.all("over")) < 2 and not (ranges and call.children[1].children[1:])
        if len(starts) > 1 or () in starts or not is_one:
            raise call.error("this takes one range, as in `first(D[1..9] = 6)` or `first(D[t] > t for t in 1..9)`")
        return Node("START", call.span, text=starts.pop()[0].name if starts else "1")

    def _needs_calculus(self, call: Node, loops: list[Node], bindings: Bindings) -> bool:
        """An integral is never written out, nor is a sum with no end or with a letter for one."""
        names, own = self._reader.names, {*bindings, *(loop.children[1].text for loop in loops)}
        indices = (part.children[1] for part in call.children[1].walk() if part.kind == "indexed")
        if call.children[0].text != "sum" or any(index.bare().kind != "NUMBER" for index in indices):
            return call.children[0].text in ("integral", "between", "argmax", "argmin")
        ends = [loop.children[-1] for loop in loops if loop.children[-1].kind in ("range", "ray")]
        letters = (name.text for end in ends for name in end.names() if name.text not in own)
        is_endless = any(end.kind == "ray" or any(part.kind == "INFINITY" for part in end.walk()) for end in ends)
        return is_endless or any(names.parameters.get(name) not in names.constants for name in letters)

    def _name(self, node: Node, bindings: Bindings) -> Node:
        indices = []
        for index in node.children[1].children:
            if index.kind == "range":
                advice = f"to repeat a statement, start it with `for i in {index.span.text}:`"
                raise index.error(f"a range of names stands in a list, as in `sum(D[1..10])`; {advice}")
            index = self.expand(index, bindings)
            word = index.kind == "NAME" and index.text not in self._reader.names.parameters and len(index.text) > 1
            word = word or self._reader.names.variables.get(index.text) in self._reader.names.waits
            if index.kind == "NAME" and not word and index.text not in self._reader.names.parameters:
                raise index.error(f"`{index.text}` has no value; to repeat, start with `for {index.text} in 1..3:`")
            value = None if word else self._reader.constant(index)
            if value is not None and value.q != 1:
                raise index.error("an index is a whole number")
            indices.append(index.text if value is None else str(value))
        return Node("NAME", node.span, text=f"{node.children[0].text}[{', '.join(indices)}]")

    def _items(self, node: Node, bindings: Bindings, is_event: bool = False) -> Iterator[Node]:
        """An item with `[1..3]` in it, outside any inner list, stands for one item for each index.

        Ranges in two names go together, index by index. Two in one name give every pair.
        """
        node = _with_any(node) if is_event else node
        if self._is_sequence(node, bindings):
            subject, *rest = node.children
            listed = Node("list", subject.span, tuple(self._items(subject, bindings)))
            node = replace(node, children=(Node("group", subject.span, (listed,)), *rest))
        ranged = list(_ranges(node, is_event))
        if not ranged:
            yield self.expand(node, bindings)
            return
        for item in self._in_step(node, ranged, bindings):
            yield from self._items(item, bindings, is_event)

    def _is_sequence(self, node: Node, bindings: Bindings) -> bool:
        """Whether a list is compared as a whole, as in `X[1..3] = (1, 1, 2)` and `X[1..3] in {HHT, HTH}`."""
        if node.kind not in ("comparison", "membership") or len(node.children) != 3:
            return False
        subject, _, other = node.children
        if subject.kind != "indexed" or next(_ranges(subject), None) is None:
            return False
        names, first = self._reader.names, other.children[0] if other.kind == "set" else other
        if first.kind == "group":
            return len(first.children[0].children) > 1
        is_new = not names.is_known(first.text) and first.text not in (*names.parameters, *bindings)
        return first.kind in NAMED and is_new and len(first.text) > 1 and all(c in names.owners for c in first.text)

    def _operand(self, node: Node, bindings: Bindings) -> Node:
        """Under `not` or `or`, `X[1..3] = 1` is one event: that each of them is 1."""
        if next(_ranges(node, is_event=True), None) is None:
            return self.expand(node, bindings)
        return Node("group", node.span, (self._list(replace(node, kind="list", children=(node,)), bindings),))

    def _list(self, node: Node, bindings: Bindings, is_event: bool = True) -> Node:
        """An empty range of events is the certain event."""
        items = tuple(item for child in node.children for item in self._items(child, bindings, is_event))
        if not items and node.children[0].kind not in ("comparison", "membership"):
            raise node.error("this range is empty")
        return replace(node, children=items or (Node("NAME", node.span, text="true"),))

    def _comprehension(self, call: Node, loops: list[Node], bindings: Bindings) -> Node:
        """`for i in 1..3` repeats the list that it follows: the arguments, or else the condition."""
        rest = [child for child in call.children if not any(child is loop for loop in loops)]
        at = max(i for i, child in enumerate(rest) if child.kind in ("list", "condition"))
        listed = rest[at].children[1] if rest[at].kind == "condition" else rest[at]
        scopes = [bindings]
        for loop in loops:
            if len(loop.all("NAME")) > 1:
                raise loop.error("`for … in` takes one name")
            name = loop.children[1].text
            scopes = [{**scope, name: value} for scope in scopes for value in self._values(loop.children[-1], scope)]
        items = tuple(item for scope in scopes for child in listed.children for item in self._items(child, scope))
        if not items:
            raise loops[0].error("this range is empty")
        repeated = replace(listed, children=items)
        parts = [self.expand(child, bindings) if i != at else child for i, child in enumerate(rest)]
        parts[at] = repeated if listed is rest[at] else replace(rest[at], children=(rest[at].children[0], repeated))
        return replace(call, children=tuple(parts))


def _with_any(node: Node) -> Node:
    """`ann in Seat[1..3]` is `any(Seat[1..3] = ann)`."""
    if node.kind != "membership" or node.children[2].kind != "indexed" or not any(_ranges(node.children[2])):
        return node
    thing, sign, listed = node.children
    test = Node("comparison", node.span, (listed, replace(sign, kind="COMPARE", text="="), thing))
    call = Node("call", node.span, (replace(sign, kind="CALL", text="any"), Node("list", node.span, (test,))))
    return call if sign.kind == "IN" else Node("negation", node.span, (replace(sign, kind="NOT", text="not"), call))


def _is_logical(node: Node) -> bool:
    """`~R[1..3]` is not: it is short for a list of literals."""
    if node.kind == "negation":
        return node.children[1].kind != "indexed"
    return node.kind in ("conjunction", "disjunction", "implication")


def _ranges(node: Node, is_event: bool = False) -> Iterator[Node]:
    """The ranges that repeat an item. In an event, those under a connective repeat only their own operand."""
    if node.kind == "indexed":
        yield from node.children[1].all("range")[:1]
    elif node.kind == "group" and len(node.children[0].children) == 1 and node.bare().kind != "indexed":
        yield from _ranges(node.bare(), is_event)
    elif is_feature(node):
        yield from _ranges(node.children[1].children[0])
    elif node.kind not in ("list", "set") and not (is_event and _is_logical(node)):
        for child in node.children:
            yield from _ranges(child, is_event)


def _loose_ranges(node: Node) -> Iterator[Node]:
    """Those of indexed names, but for the ones that a function such as `sum` takes as a list."""
    if node.kind == "indexed":
        yield from _ranges(node)
    elif node.kind != "call" or node.children[0].text not in _AGGREGATES:
        for child in node.children:
            yield from _loose_ranges(child)


def _replaced(node: Node, old: Node, new: Node) -> Node:
    if node is old or old.span.start < node.span.start or node.span.end < old.span.end:
        return new if node is old else node
    return replace(node, children=tuple(_replaced(child, old, new) for child in node.children))


def _literal(node: Node, value: Value) -> Node:
    if value.number is None:
        return Node("SIGN" if value.name in ("+", "-") else "NAME", node.span, text=value.name)
    digits = Node("NUMBER", node.span, text=value.name.removeprefix("-"))
    return (
        digits if value.number >= fmpq(0) else Node("signed", node.span, (Node("MINUS", node.span, text="-"), digits))
    )
