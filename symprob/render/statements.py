"""What was stated, as it was written: a vector stays a vector, and a table a table."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby, islice, takewhile
from pathlib import Path
from typing import NamedTuple

import sympy

from symprob.errors import InputError, Source
from symprob.language import lexer, tokens
from symprob.language.arithmetic import spelled_number
from symprob.language.comparisons import operator_of
from symprob.language.parser import NAMED, Node
from symprob.language.reader import Reader
from symprob.language.scope import Use
from symprob.language.statements import is_of_a_process, repetitions
from symprob.language.words import DISTRIBUTIONS
from symprob.model.distributions.families import argument_words
from symprob.model.knowledge import Knowledge
from symprob.render.blocks import BESIDE, Block, Passage, Phrase, Statements, Table
from symprob.render.networks import Cell, cells_of, loaded, loaded_tables, stated_table
from symprob.render.style import Figures, Token
from symprob.terms.events import Is
from symprob.terms.expressions import Call, Expr, Label, Vector
from symprob.terms.facts import Fact, Independence
from symprob.terms.nodes import Law
from symprob.terms.outcomes import linked
from symprob.terms.printer import Printable, Sign

_CAPTIONS = {
    "utility": "utilities",
    "joint": "joint distribution",
    "counts": "counts",
    "conditional": "chance of each column given each row",
}
_LINKS = {"AND": "&", "OR": "or", "XOR": "xor", "IMPLIES": "=>", "IFF": "<=>", "ARROW": "->", "BAR": "|", "IN": "in"}
_LINKS |= {"NOT_IN": "not in", "PROPORTIONAL": "∝", "DISTRIBUTED": "∼", "DEFINE": ":=", "PERPENDICULAR": "_|_"}
_LINKS |= {"BACK_ARROW": "←", "TIMES": "*", "WITHOUT": "∖", "PLUS": "+", "MINUS": "-"}
_MARKS = {"NOT": "~", "OPEN_VECTOR": "vector(", "CLOSE_VECTOR": ")vector", "ELLIPSIS": "...", "DOTS": ".."}
_MARKS |= {"PRIME": "′", "OVER": "/", "ROOT": "sqrt"}
_OF_LAWS = {"variance", *(word.removesuffix(" = ") for name in DISTRIBUTIONS for word in argument_words(name))}
_FACTS = ("list", "independent", "perpendicular", "exclusive")
_ENDS = ("NAME", "NUMBER", "QUOTED", "RPAR", "RSQB", "PERCENT", "FACTORIAL")


class _Item(NamedTuple):
    """A statement, with the number of its line. It has `cells` if it may belong in a network's table."""

    words: Phrase
    line: int
    cells: list[Cell]


@dataclass
class Transcript:
    """Numbers the lines that it is shown, so that a document can cite them. `places` has each line's number."""

    places: dict[int, int] = field(default_factory=dict)
    _count: int = 0
    _blocks: list[Block] = field(default_factory=list)
    _items: list[_Item] = field(default_factory=list)
    _knowledge: Knowledge | None = None
    _complement: str | None = None

    def add(self, statement: Node, knowledge: Knowledge) -> None:
        """The statement that the knowledge has just taken. Those of one line share a row."""
        body, span = statement.children[-1], statement.span
        if body.kind == "problem":  # Each problem numbers its own.
            self._blocks, self._count = [*self._blocks, *self._listed()], 0
            return
        is_repeating = is_of_a_process(knowledge.names, body)
        if body.kind in ("said", "table") and not is_repeating:
            body = next(repetitions(knowledge, statement)).children[-1]
            body = body.children[0] if body.kind == "said" else body
        words = _of_a_process(body) if is_repeating else _words(body, knowledge)
        declares = body.kind == "list" and all(part.kind in (*NAMED, "membership") for part in body.children)
        if not declares:
            self._count += span.number not in self.places
            for line in range(span.number, span.number + span.text.count("\n") + 1):
                self.places.setdefault(line, self._count)
        facts = _stated_in(statement, knowledge)
        is_plain = statement.children[-1].kind == "said" and not is_repeating
        if body.kind == "file" and loaded(facts):
            words = "the network in ", Token("name", Path(body.children[-1].text).name)
        self._items.append(_Item(words, span.number, cells_of(facts) if is_plain else []))
        self._knowledge, self._complement = knowledge, knowledge.names.complement
        if body.all("row"):
            self._blocks += [*self._listed(), _table(body, _reader(knowledge), is_spelt=is_repeating)]
        elif body.kind in ("bif", "file") and (tables := list(loaded_tables(facts))):
            self._blocks += [*self._listed(), *tables]

    def _tag(self, line: int) -> str:
        return f"({self.places[line]})" if line in self.places else ""

    def _listed(self) -> list[Block]:
        """The entries of a node that are stated one after another make its table."""
        items, self._items = self._items, []
        blocks: list[Block] = []
        plain: list[_Item] = []
        for _, run in groupby(items, key=lambda item: item.cells and item.cells[0].node.name):
            own = list(run)
            cells = [(cell, self._tag(item.line)) for item in own for cell in item.cells]
            if cells and self._knowledge and (table := stated_table(cells, self._knowledge)):
                blocks, plain = [*blocks, *self._in_lines(plain), table], []
            else:
                plain += own
        return [*blocks, *self._in_lines(plain)]

    def _in_lines(self, items: list[_Item]) -> list[Block]:
        lines = groupby(items, key=lambda item: item.line)
        rows = tuple((linked((item.words for item in own), (BESIDE,)), self._tag(line)) for line, own in lines)
        return [Statements(rows)] if rows else []

    def take(self) -> list[Passage]:
        """What has been stated since this was last called."""
        blocks, self._blocks = (*self._blocks, *self._listed()), []
        return [Passage(blocks, self._complement)] if blocks else []


def _stated_in(statement: Node, knowledge: Knowledge) -> list[Fact]:
    """The facts of the statement that was taken last."""
    whole = statement.span

    def is_own(fact: Fact) -> bool:
        return (
            fact.span is not None and fact.span.source is whole.source and whole.start <= fact.span.start <= whole.end
        )

    return list(takewhile(is_own, reversed(knowledge.facts)))[::-1]


def _reader(knowledge: Knowledge) -> Reader:
    """Reading again must not change the model."""
    return Reader(knowledge.names.copy(), Use.STRUCTURE)


def _words(body: Node, knowledge: Knowledge) -> Phrase:
    if body.kind == "table":
        return (_CAPTIONS[body.children[0].text],)
    if body.kind == "bif":
        return "the network in ", Token("name", Path(body.span.source.name).name)
    own = [fact for fact in islice(reversed(knowledge.facts), 2) if fact.span == body.span]
    if own and isinstance(own[0], Law):
        return (own[0],)
    if body.kind == "definition" and "^" in body.span.text:
        return *_spelt(body.children[0]), Sign(":="), *_side(body.children[-1], _reader(knowledge))
    if body.kind == "distributed" and (law := _with_powers(body, knowledge)) is not None:
        return *_spelt(body.children[0]), Sign("∼"), law
    kinds = {part.kind for part in body.walk()}
    # Whether a new name after the bar is an event or a variable depends on what follows, so that stays as typed.
    if (
        own
        and isinstance(own[0], Independence)
        and any(isinstance(e, Is) and (e.label or "")[:1].isupper() for e in own[0].given)
    ):
        return _spelt(body)
    if len(own) == 1 and body.kind in _FACTS and not kinds & {"over", "vector", "membership"}:
        return (own[0],)
    return _claims(body, _reader(knowledge)) if body.kind in ("list", "weights") else _spelt(body)


def _with_powers(body: Node, knowledge: Knowledge) -> Expr | None:
    """Token by token, `Normal(0, sigma^2)` would keep its caret."""
    call = body.children[-1]
    if "^" not in call.span.text or call.kind != "call":
        return None
    reader, arguments = _reader(knowledge), []
    for node in call.children[1].children:
        is_worded = node.kind == "comparison" and node.children[0].text in _OF_LAWS
        term, *rest = _side(node.children[-1] if is_worded else node, reader)
        if rest or not isinstance(term, sympy.Expr):
            return None
        arguments.append(Call.of("word", Label(node.children[0].text), term) if is_worded else term)
    return Call.of(call.children[0].text, *arguments)


def _claims(node: Node, reader: Reader) -> Phrase:
    """A chain of comparisons, or a vector, stands for several facts but is shown as one."""
    parts = node.children
    if node.kind == "list" and all(part.kind == "comparison" for part in parts):
        return linked((_claims(part, reader) for part in parts), (BESIDE,))
    if node.kind not in ("comparison", "weights"):
        return _spelt(node)
    signs = [Sign(_LINKS.get(sign.kind) or operator_of(sign)) for sign in parts[1::2]]
    first, *sides = (_side(side, reader) for side in parts[::2])
    return (*first, *(word for sign, side in zip(signs, sides, strict=True) for word in (sign, *side)))


def _side(node: Node, reader: Reader) -> Phrase:
    """Through the one printer, where this is a term. A sum over a range would come back written out."""
    if not any(part.kind == "over" for part in node.walk()):
        with suppress(InputError):
            if node.kind == "vector":
                return (Vector(*map(reader.term, node.children[0].children)),)
            return (reader.term(node),)
    return _spelt(node)


def _of_a_process(body: Node) -> Phrase:
    if body.kind == "chain" and body.all("row"):
        return (
            "the chain ",
            Token("name", body.children[1].text),
            ", with the chance of a move from each row to each column",
        )
    return (_CAPTIONS[body.children[0].text],) if body.kind == "table" else _spelt(body)


def _table(node: Node, reader: Reader, *, is_spelt: bool) -> Table:
    def heading(part: Node) -> Phrase:
        return _spelt(part) if is_spelt else (reader.event(part),)

    (header,), lines = node.all("list"), node.all("row")
    rows = ((heading(line.children[0]), *(_side(cell, reader) for cell in line.children[1].children)) for line in lines)
    return Table(((), *map(heading, header.children)), tuple(rows))


def _spelt(node: Node) -> Phrase:
    """Token by token, for the statements that are not made of terms: declarations, networks, loops and files."""
    text = node.span.text
    if '"' not in text:
        text = re.sub(r"(\bin\s|∈)\s*(-?\w+)\s*\.\.\s*(-?\w+)(?=\s*(?:$|[:)]))", r"\1{\2, ..., \3}", text)
        text = re.sub(r"(\bin\s|∈)\s*(-?\w+)\s*\.\.\s*$", r"\1{\2, ...}", text)
    read: list[lexer.Token] = []
    for token in (token for part in lexer.split(Source(text)) for token in tokens.retag(part, ())):
        if read and read[-1].kind == "INDEXED":  # `D[i]` is one name.
            read[-1].text += token.text
            read[-1].kind = "NAME" if read[-1].text.count("[") == read[-1].text.count("]") else "INDEXED"
        else:
            read.append(token)
    for token, after in (
        zip(read, read[1:] + read[-1:], strict=True) if node.kind in ("distributed", "convention") else ()
    ):
        is_word = after.text == "=" or token.text in ("trials", "failures") or node.kind == "convention"
        token.kind = "CALL" if token.kind == "NAME" and token.text in _OF_LAWS and is_word else token.kind
    return tuple(word for i, token in enumerate(read) for word in _token(token, read[i - 1] if i else None))


def _token(token: lexer.Token, before: lexer.Token | None) -> Iterator[str | Printable | Token]:
    kind, text = token.kind, token.text
    follows = before is not None and before.kind in _ENDS
    if kind == "NAME" and text == "Real" and before is not None and before.kind == "IN":
        yield Token("word", text)
    elif kind in ("NAME", "QUOTED") or (kind == "CALL" and len(text) == 1):
        yield from [Token("sign", " ")] * follows
        yield Token("name", text)
    elif kind == "NUMBER":
        number = spelled_number(Node(kind, token.span, text=text))
        yield Figures(number.value, number.text)
    elif kind == "COMPARE" or (kind in _LINKS and (follows or kind not in ("PLUS", "MINUS"))):
        yield Sign(_LINKS.get(kind) or operator_of(Node(kind, token.span, text=text)))
    elif kind == "CALL":
        yield Token("word", text)
    elif kind == "END":
        yield "; "
    elif kind == "SIGN":
        yield Token("value", text)
    elif text.isalpha() and kind not in _MARKS:
        yield " " * (before is not None and before.kind != "COLON") + text + " "
    else:
        yield ": " if kind == "COLON" else Token("sign", ", " if kind == "COMMA" else _MARKS.get(kind, text))
