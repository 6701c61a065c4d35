"""Parsing statements into trees."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Any

import lark as lark_library

from symprob.errors import InputError, Source, Span
from symprob.limits import MAX_NESTING
from symprob.syntax import hints
from symprob.syntax.grammar import lark
from symprob.syntax.tokens import Token, retag, split

_PUNCTUATION = frozenset(
    {"LPAR", "RPAR", "LSQB", "RSQB", "LBRACE", "RBRACE", "OPEN_VECTOR", "CLOSE_VECTOR", "COMMA", "COLON", "END"}
)


@dataclass(frozen=True, slots=True)
class Node:
    """A rule of the grammar, with a lower-case `kind`; or a token, with its `text`. Punctuation is left out."""

    kind: str
    span: Span
    children: tuple[Node, ...] = ()
    text: str = ""

    def error(self, message: str) -> InputError:
        return InputError(message, self.span)

    def all(self, kind: str) -> list[Node]:
        return [child for child in self.children if child.kind == kind]

    def walk(self) -> Iterator[Node]:
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack.extend(reversed(node.children))

    def bare(self) -> Node:
        """This node without the brackets around it."""
        node = self
        while node.kind in ("group", "list") and len(node.children) == 1:
            node = node.children[0]
        return node


def parse(source: Source, parameters: Container[str] = ()) -> Iterator[Node]:
    """Each statement in turn. `parameters` may grow meanwhile: it tells `p(a)` from `p(1 - p)`."""
    for tokens in split(source):
        yield _statement(retag(tokens, parameters), tokens[0].span.to(tokens[-1].span))


def _statement(tokens: list[Token], whole: Span) -> Node:
    parser: Any = lark().parse_interactive()
    fault = whole
    try:
        for token in tokens:
            fault = token.span
            parser.feed_token(lark_library.Token(token.kind, token))
        fault = Span(whole.source, whole.end, whole.end)
        return _node(parser.feed_eof(), 0, whole)
    except lark_library.UnexpectedToken:
        raise InputError(hints.for_token(whole, fault), fault) from None


def _node(tree: Any, depth: int, whole: Span) -> Node:
    if isinstance(tree, lark_library.Token):
        return Node(tree.type, tree.value.span, text=tree.value.text)
    if depth > MAX_NESTING:
        raise InputError(f"this statement nests more than {MAX_NESTING} deep", whole)
    parts = [_node(child, depth + 1, whole) for child in tree.children]
    children = tuple(part for part in parts if part.kind not in _PUNCTUATION)
    return Node(str(tree.data), parts[0].span.to(parts[-1].span), children)
