"""Parsing statements into trees."""

from __future__ import annotations

import gc
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

from symprob.errors import InputError, Source, Span
from symprob.language import hints
from symprob.language.claims import directions
from symprob.language.english import without_opening
from symprob.language.grammar import moves
from symprob.language.lexer import Token, split
from symprob.language.parting import parted, with_loops_carried_on
from symprob.language.sets import opening, setting, without_points
from symprob.language.tokens import label, retag
from symprob.limits import MAX_NESTING

NAMED = ("NAME", "QUOTED")
SET_CLAIMS = ("inclusion", "extent")
_PUNCTUATION = frozenset(
    {"LPAR", "RPAR", "LSQB", "RSQB", "LBRACE", "RBRACE", "OPEN_VECTOR", "CLOSE_VECTOR", "COMMA", "COLON", "END"}
)


# Never changed, but not frozen, which would make each one three times as slow to build.
@dataclass(slots=True, unsafe_hash=True)
class Node:
    """A rule of the grammar, with a lower-case `kind`; or a token, with its `text`. Punctuation is left out."""

    kind: str
    span: Span
    children: tuple[Node, ...] = ()
    text: str = ""
    _walked: tuple[Node, ...] | None = field(default=None, init=False, repr=False, compare=False)

    def error(self, message: str) -> InputError:
        return InputError(message, self.span)

    def all(self, kind: str) -> list[Node]:
        return [child for child in self.children if child.kind == kind]

    def walk(self) -> tuple[Node, ...]:
        """This node and all below it, in reading order. Many readers look through one statement, so it is kept."""
        if self._walked is None:
            found, stack = [], list(self.children[::-1])
            while stack:
                found.append(node := stack.pop())
                stack += node.children[::-1]
            self._walked = tuple(found)
        return self, *self._walked

    def names(self) -> list[Node]:
        return [part for part in self.walk() if part.kind in NAMED]

    def bare(self) -> Node:
        """This node without the brackets around it."""
        node = self
        while node.kind in ("group", "list") and len(node.children) == 1:
            node = node.children[0]
        return node


def parse(source: Source, parameters: Container[str] = ()) -> Iterator[Node]:
    """Each statement in turn. `parameters` may grow meanwhile: it tells `p(a)` from `p(1 - p)`."""
    return iter(partial(_next_undisturbed, _each_statement(source, parameters)), None)


def _next_undisturbed(statements: Iterator[Node]) -> Node | None:
    """A large table makes many tokens and no cycles, and looking for those would take a third of the time."""
    is_collecting = gc.isenabled()
    gc.disable()
    try:
        return next(statements, None)
    finally:
        if is_collecting:
            gc.enable()


def _each_statement(source: Source, parameters: Container[str]) -> Iterator[Node]:
    for typed in with_loops_carried_on(split(source)):
        span = typed[0].span.to(typed[-1].span)
        if named := opening(typed):
            yield Node("start", span, (Node("problem", span, (Node("QUOTED", span, text=named[1]),), named[0]),))
            continue
        if setting(typed):  # A model takes these out before it parses, so this is a file that was loaded.
            raise InputError(f"`{typed[0].text}` stands only in the problem set itself", span)
        whole, points = without_points(typed, parameters)
        worth = (Node(points.kind, points.span, text=points.text),) if points else ()
        for node in _parts(whole, parameters):
            yield replace(node, children=(*worth, *node.children)) if worth else node


def _parts(whole: list[Token], parameters: Container[str]) -> Iterator[Node]:
    span, start = whole[0].span.to(whole[-1].span), len(whole) - len(label(whole)[1])
    ways = [list(parted([*whole[:start], *own])) for own in directions(whole[start:])]
    if ways[1:]:
        both = Node("equivalence", span, tuple(_parsed(way[0], parameters, span) for way in ways))
        said = Node("said", span, (Node("prove", span, (Node("PROVE", span, text="prove"), both)),))
        yield Node("start", span, (*both.children[0].all("LABEL"), said))
        return
    for typed in ways[0]:
        yield _parsed(typed, parameters, typed[0].span.to(typed[-1].span) if ways[0][1:] else span)


def parse_tokens(tokens: list[Token], parameters: Container[str]) -> Node:
    return _parsed(tokens, parameters, tokens[0].span.to(tokens[-1].span))


def _parsed(typed: list[Token], parameters: Container[str], span: Span) -> Node:
    start = len(typed) - len(label(typed)[1])
    tokens = typed if typed[start].text in parameters else without_opening(typed, start)
    statement = _statement(retag(tokens, parameters), span)
    is_asked = len(tokens) > 1 and tokens[-1].kind == "UNKNOWN" and tokens[-2].text != "="
    return _asked(statement, tokens[-1].span) if is_asked else statement


def _asked(node: Node, mark: Span) -> Node:
    """A claim that ends in `?` is to be proved, and is never a fact."""
    if node.kind in ("start", "loop"):
        return replace(node, children=(*node.children[:-1], _asked(node.children[-1], mark)))
    body = node.children[0]
    if node.kind != "said" or body.kind == "weights" or body.bare().kind == "membership":
        raise InputError("this cannot be asked; to state it, leave out the `?`", mark)
    claims = ("independent", "perpendicular", "exclusive", "comparison", *SET_CLAIMS)
    if body.kind in claims or (body.kind == "list" and any(part.kind in claims for part in _joined(body))):
        body = Node("prove", body.span, (Node("PROVE", mark, text="prove"), body))
    return replace(node, children=(body, *node.children[1:]))


def _joined(node: Node) -> Iterator[Node]:
    """The parts of a list, and of the `and` and `or` in it."""
    is_joined = (node := node.bare()).kind in ("list", "conjunction", "disjunction", "negation", "implication")
    return (part for child in node.children for part in _joined(child)) if is_joined else iter([node])


def _statement(tokens: list[Token], whole: Span) -> Node:
    """An LALR(1) parser. Each symbol on the stack has a state, a start in the text and a place among `nodes`."""
    table, source = moves(), whole.source
    if not table.can_start(tokens[0].kind):
        raise _unexpected(whole, tokens[0].span)
    is_moved = any(a.span.start > b.span.start for a, b in pairwise(tokens))
    nodes: list[Node] = []
    stack = [(table.start, 0, 0)]
    for token, following in zip(tokens, [*tokens[1:], None], strict=True):
        symbol, (_, start, end), place = token.kind, token.span, len(nodes)
        ahead = following.kind if following else "$END"
        if symbol not in _PUNCTUATION:
            nodes.append(Node(symbol, token.span, (), token.text))
        while symbol != "start":
            try:
                state, reduction = table[stack[-1][0], symbol, ahead]
            except KeyError:
                raise _unexpected(whole, following.span if following else Span(source, whole.end, whole.end)) from None
            if reduction is None:
                stack.append((state, start, place))
                break
            symbol, size, kind = reduction
            if size > 1:
                _, start, place = stack[1 - size]
                del stack[1 - size :]
            if kind:
                parts = tuple(nodes[place:])
                span = _around(parts, Span(source, start, end)) if is_moved else Span(source, start, end)
                nodes[place:] = [Node(kind, span, parts)]
    if len(tokens) > MAX_NESTING // 4:
        _check_depth(nodes[0], whole)
    return nodes[0]


def _around(parts: tuple[Node, ...], ends: Span) -> Span:
    """The place of a rule whose tokens were typed in another order."""
    spans = [ends, *(part.span for part in parts)]
    return Span(ends.source, min(span.start for span in spans), max(span.end for span in spans))


def _unexpected(whole: Span, fault: Span) -> InputError:
    return InputError(hints.for_token(whole, fault), fault)


def _check_depth(statement: Node, whole: Span) -> None:
    level = [statement]
    for _ in range(MAX_NESTING + 1):
        if not (level := [child for node in level for child in node.children if child.children]):
            return
    raise InputError(f"this statement nests more than {MAX_NESTING} deep", whole)
