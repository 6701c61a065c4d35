"""Writing out `for` loops, indexed names and lists such as `D[1..10]`, before anything else reads a statement."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from flint import fmpq

from symprob.language.arithmetic import Arithmetic
from symprob.language.domains import values_of
from symprob.language.parser import Node
from symprob.limits import MAX_REPEATS
from symprob.terms.events import Value

Bindings = Mapping[str, Value]


class Expander:
    def __init__(self, reader: Arithmetic) -> None:
        self._reader = reader
        self._room = MAX_REPEATS

    def statements(self, node: Node, bindings: Bindings, outer: int = 1) -> Iterator[Node]:
        """The statements that one stands for. Each is written out only once the one before has been read."""
        if node.kind != "loop":
            yield self.expand(node, bindings)
            return
        _, name, _, values, body = node.children
        found = self._values(values, bindings, outer)
        for value in found:
            yield from self.statements(body, {**bindings, name.text: value}, outer * len(found))

    def _values(self, node: Node, bindings: Bindings, outer: int = 1) -> tuple[Value, ...]:
        node = self.expand(node, bindings)
        if (
            node.kind == "range"
            and self._reader.constant(node.children[2]) == self._reader.constant(node.children[0]) - 1
        ):
            return ()
        values = values_of(self._reader, node)
        self._room -= len(values)
        if self._room < 0 or outer * len(values) > MAX_REPEATS:
            raise node.error(f"one statement may repeat at most {MAX_REPEATS:,} times in all")
        return values

    def expand(self, node: Node, bindings: Bindings) -> Node:
        if not node.children:
            return _literal(node, bindings[node.text]) if node.kind == "NAME" and node.text in bindings else node
        if "[" not in (text := node.span.text) and "for" not in text and not any(name in text for name in bindings):
            return node
        if node.kind == "indexed":
            return self._name(node, bindings)
        if node.kind == "call" and (loops := [loop for loop in node.all("over") if loop.all("IN")]):
            return self._comprehension(node, loops[-1:] if len(loops) == 1 else loops, bindings)
        if node.kind in ("list", "set"):
            return replace(
                node, children=tuple(item for child in node.children for item in self._items(child, bindings))
            )
        return replace(node, children=tuple(self.expand(child, bindings) for child in node.children))

    def _name(self, node: Node, bindings: Bindings) -> Node:
        indices = []
        for index in node.children[1].children:
            if index.kind == "range":
                raise index.error("a range of names stands in a list, as in `P(R[1..3])` or `sum(D[1..10])`")
            index = self.expand(index, bindings)
            word = index.kind == "NAME" and index.text not in self._reader.names.parameters and len(index.text) > 1
            value = None if word else self._reader.constant(index)
            if value is not None and value.q != 1:
                raise index.error("an index is a whole number")
            indices.append(index.text if value is None else str(value))
        return Node("NAME", node.span, text=f"{node.children[0].text}[{', '.join(indices)}]")

    def _items(self, node: Node, bindings: Bindings) -> Iterator[Node]:
        """An item with `[1..3]` in it, outside any inner list, stands for one item for each index."""
        ranged = next(_ranges(node), None)
        if ranged is None:
            yield self.expand(node, bindings)
            return
        for value in self._values(ranged, bindings):
            yield from self._items(_replaced(node, ranged, _literal(ranged, value)), bindings)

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


def _ranges(node: Node) -> Iterator[Node]:
    if node.kind == "indexed":
        yield from node.children[1].all("range")
    elif node.kind not in ("list", "set"):
        for child in node.children:
            yield from _ranges(child)


def _replaced(node: Node, old: Node, new: Node) -> Node:
    return new if node is old else replace(node, children=tuple(_replaced(child, old, new) for child in node.children))


def _literal(node: Node, value: Value) -> Node:
    if value.number is None:
        return Node("SIGN" if value.name in ("+", "-") else "NAME", node.span, text=value.name)
    digits = Node("NUMBER", node.span, text=value.name.removeprefix("-"))
    return (
        digits if value.number >= fmpq(0) else Node("signed", node.span, (Node("MINUS", node.span, text="-"), digits))
    )
