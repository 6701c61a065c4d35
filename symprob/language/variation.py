"""Reading `vary`, and writing a variant's values into a problem's text, so that nothing else need know of them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

import sympy

from symprob.errors import InputError, Source, Span
from symprob.language.domains import values_of
from symprob.language.lexer import ENDS, Token, split
from symprob.language.parser import Node, parse, parse_tokens
from symprob.language.reader import Reader
from symprob.language.scope import Use
from symprob.language.sets import Problem, opening, setting
from symprob.language.symbols import SYMBOLS
from symprob.language.tokens import label
from symprob.language.words import is_letter
from symprob.model.names import Names
from symprob.terms.functions import FUNCTIONS
from symprob.terms.printer import CODE
from symprob.terms.spelling import NAME
from symprob.terms.variables import Value
from symprob.terms.writing import number

Values = Mapping[str, Value]

_PLAIN = re.compile(r"[\d.]+%?")
_CHOOSE = re.compile(r"([a-z])C([a-z])")
_SLOT = re.compile(r"\{([^{}\n]{1,80})\}")
_OF_LAWS = ("sd", "var", "variance", "mean", "rate", "scale", "shape", "sigma", "σ", "std", "lambda", "λ", "mu", "μ")
_PARTING = ("COMMA", "COMPARE", "COLON", "BAR", "END", "DEFINE", "DOTS", "LABEL")
_BEFORE = (*_PARTING, "LPAR", "LSQB", "LBRACE", "OPEN_VECTOR")
_IN_A_SUM = ("NUMBER", "PLUS", "MINUS", "TIMES")
_AFTER = (*_PARTING, "RPAR", "RSQB", "RBRACE", "CLOSE_VECTOR", "PLUS", "MINUS")


class Choice(NamedTuple):
    """Names that take their values together, from a set that may mention the names varied above it."""

    names: tuple[str, ...]
    among: Node

    def options(self, earlier: Values) -> list[tuple[Value, ...]]:
        reader = reader_with(earlier)
        if not self.names[1:]:
            found = values_of(reader, _in_numbers(self.among, earlier))
            members = [member for member in self.among.children if member.kind != "ELLIPSIS"]
            is_percent = self.among.kind == "set" and all(member.span.text.endswith("%") for member in members)
            return [(_as_percentage(value) if is_percent else value,) for value in found]
        rows = [member.children[0].children if member.kind == "group" else () for member in self.among.children]
        if self.among.kind != "set" or any(len(row) != len(self.names) for row in rows):
            raise self.among.error(f"list {len(self.names)} values in each bracket, as in `{{(1, 2), (3, 5)}}`")
        singles = [[Choice(("",), Node("set", cell.span, (cell,))) for cell in row] for row in rows]
        return [tuple(single.options(earlier)[0][0] for single in row) for row in singles]


def _in_numbers(among: Node, earlier: Values) -> Node:
    """A name that is listed alone would be read as a word."""
    listed = [
        Node("group", member.span, (Node("list", member.span, (member,)),))
        if among.kind == "set" and member.kind == "NAME" and member.text in earlier
        else member
        for member in among.children
    ]
    return Node(among.kind, among.span, tuple(listed), among.text)


def _as_percentage(value: Value) -> Value:
    assert value.number is not None
    digits = CODE(number(100 * value.number, True))
    return value if "/" in digits else Value(f"{digits}%", value.number)


def spelt(values: Values) -> str:
    return ", ".join(f"{name} = {value.name}" for name, value in values.items())


def constants(values: Values) -> dict[sympy.Symbol, sympy.Rational]:
    numbers = {name: value.number for name, value in values.items() if value.number is not None}
    return {sympy.Symbol(name): sympy.Rational(int(own.p), int(own.q)) for name, own in numbers.items()}


def reader_with(values: Values) -> Reader:
    names = Names()
    names.constants = constants(values)
    names.parameters = {symbol.name: symbol for symbol in names.constants}
    return Reader(names, Use.QUESTION)


def _body(tokens: list[Token], names: Sequence[str]) -> Node:
    said = parse_tokens([Token(token.kind, token.text, token.span) for token in tokens[1:]], names).children[-1]
    return said.children[0] if said.kind == "said" and not said.children[1:] else said


def choices(problem: Problem) -> list[Choice]:
    found: list[Choice] = []
    for tokens in problem.choices:
        listed = _body(tokens, [token.text for token in tokens if token.kind == "NAME"])
        advice = "write `vary p in {0.1, 0.2, ..., 0.5}` or `vary n in 5..9`"
        if listed.kind != "list" or listed.children[-1].kind != "membership":
            raise listed.error(advice)
        waiting: list[Node] = []
        for item in listed.children:
            waiting.append(item.children[0] if item.kind == "membership" else item)
            for subject in waiting if item.kind == "membership" else ():
                own = subject.children[0].children if subject.kind == "group" else (subject,)
                if item.children[1].kind != "IN" or any(name.kind != "NAME" for name in own):
                    raise item.error(advice)
                taken = [name for choice in found for name in choice.names]
                for i, name in enumerate(own):
                    if name.text in (*taken, *(other.text for other in own[:i])):
                        raise name.error(f"`{name.text}` is already varied in this problem")
                found.append(Choice(tuple(name.text for name in own), item.children[2]))
            waiting = [] if item.kind == "membership" else waiting
    return found


def conditions(problem: Problem, names: Sequence[str]) -> list[Node]:
    """Each by itself, so that it can be tested as soon as its own names have values."""
    found = [part for tokens in problem.conditions for part in _conjuncts(_body(tokens, names))]
    if found and not names:
        raise found[0].error("`require` picks among the values of a `vary`, and this problem has none")
    return found


def _conjuncts(node: Node) -> list[Node]:
    node = node.bare()
    parts = node.children if node.kind == "list" else node.children[::2] if node.kind == "conjunction" else ()
    return [own for part in parts for own in _conjuncts(part)] or [node]


def with_values(part: Span, values: Values) -> str:
    """The part's text with the values in it, and with no `vary` or `require`. No line moves."""
    source, values = Source(part.text), _in_either_spelling(values)
    changes: list[tuple[int, int, str]] = []
    done, statements = 0, list(split(source))
    known = _with_derived(statements, values)
    for tokens in statements:
        start, end = tokens[0].span.start, tokens[-1].span.end
        changes += _in_comments(part, done, start, known)
        if setting(tokens):
            changes.append((start, end, re.sub(r"[^\n]", " ", source.text[start:end])))
        elif values and not opening(tokens):
            changes += _in_statement(label(tokens)[1], values, part)
        done = end
    changes += _in_comments(part, done, len(source.text), known)
    pieces, done = [], 0
    for start, end, text in changes:
        pieces += [source.text[done:start], text]
        done = end
    return "".join([*pieces, source.text[done:]])


def _in_either_spelling(values: Values) -> Values:
    """`lambda` and `λ` are printed alike, so one stands for the other."""
    pairs = ((name, sign) for name, sign in SYMBOLS.items() if sign.isalpha()) if values else ()
    return {**{new: values[old] for pair in pairs for old, new in (pair, pair[::-1]) if old in values}, **values}


def _with_derived(statements: list[list[Token]], values: Values) -> Values:
    """After `q = 1 - p`, the wording may have `{q}`."""
    known = dict(values)
    for name, sign, *rest in (tokens for tokens in statements if values and tokens[2:] and tokens[0].kind == "NAME"):
        if sign.text in ("=", ":=") and (value := value_of(rest[0].span.to(rest[-1].span).text, known)):
            known.setdefault(name.text, value)
    return known


def _in_statement(tokens: list[Token], values: Values, part: Span) -> Iterator[tuple[int, int, str]]:
    done = 0
    for i, (before, token, after) in enumerate(zip([None, *tokens], tokens, [*tokens[1:], None], strict=False)):
        if i < done:
            continue
        if before and before.kind in _BEFORE and (run := _sum_at(tokens, i, values)):
            span, done = token.span.to(run[-1].span), i + len(run)
            if "\n" not in span.text and (value := value_of(span.text, values)):
                yield span.start, span.end, value.name
                continue
            done = i
        if token.kind == "NAME" and (pair := _CHOOSE.fullmatch(token.text)) and values.keys() >= {*pair.groups()}:
            yield token.span.start, token.span.end, f"choose({values[pair[1]].name}, {values[pair[2]].name})"
        if token.kind != "NAME" or token.text not in values:
            continue
        names_itself = [own.text for own in tokens[i + 2 : i + 3]] == [token.text]
        is_assigned = after is not None and (after.text == "=" or after.kind == "DEFINE")
        is_word = is_assigned and (token.text in _OF_LAWS or names_itself)
        if is_word and before and before.kind in ("LPAR", "COMMA") and _is_law(tokens):
            continue
        is_counter = before is not None and before.text == "for" and (after is None or after.kind != "COMPARE")
        is_key = names_itself and after is not None and after.kind == "COLON"
        if (
            is_counter
            or is_key
            or (before is None and after is not None and (is_assigned or after.text in ("~", "in", "∈")))
        ):
            place = Span(part.source, part.start + token.span.start, part.start + token.span.end)
            raise InputError(f"`{token.text}` is varied in this problem, so it cannot be given another meaning", place)
        yield token.span.start, token.span.end, _spelt(values[token.text], before, after, values)


def _sum_at(tokens: list[Token], start: int, values: Values) -> list[Token]:
    """The whole of an operand such as `1 - p` or `2n`, which a handout gives as one number."""
    run = list(takewhile(lambda t: t.kind in _IN_A_SUM or (t.kind == "NAME" and t.text in values), tokens[start:]))
    ends = all(token.kind in _AFTER for token in tokens[start + len(run) :][:1])
    return run if run[1:] and ends and any(token.kind == "NAME" for token in run) else []


def _is_law(tokens: list[Token]) -> bool:
    return any(token.text == "~" and i and tokens[i - 1].kind in ENDS for i, token in enumerate(tokens))


def _spelt(value: Value, before: Token | None, after: Token | None, values: Values) -> str:
    """In brackets wherever the neighbours could change how it is read, as in `2p` and `p^2`."""
    if value.number is None:
        return CODE.value(value)
    is_word = before is not None and before.kind == "NAME" and before.text not in values
    follows_word = is_word and before is not None and (before.text == "C" or not is_letter(before.text))
    opens = before is None or before.kind in _BEFORE or follows_word
    if _PLAIN.fullmatch(value.name):
        return value.name if opens or (before and before.kind not in ENDS) else f"({value.name})"
    opens = opens or (before is not None and before.kind in ("PLUS", "MINUS") and value.number > 0)
    closes = after is None or after.kind in _AFTER or after.text in ("if", "else", "for", "and", "or", "assuming")
    return value.name if opens and closes else f"({value.name})"


def _in_comments(part: Span, start: int, end: int, values: Values) -> Iterator[tuple[int, int, str]]:
    """`{p}` is the value, and `{100 p}` is worked out. A set such as `{1, ..., n}` keeps its braces."""
    text, offset = part.source.text, part.start
    for slot in _SLOT.finditer(text, offset + start, offset + end) if values else ():
        place = slot.start() - offset, slot.end() - offset
        if value := value_of(slot[1], values):
            yield *place, value.name
        elif "," in slot[1]:
            yield *place, re.sub(NAME, lambda name: values[name[0]].name if name[0] in values else name[0], slot[0])
        elif values.keys() & re.findall(NAME, slot[1]):
            advice = "braces in the wording take a varied name, or arithmetic on some that gives a fraction"
            raise InputError(advice, Span(part.source, *slot.span()))


def value_of(text: str, values: Values) -> Value | None:
    """What the text comes to, if it is a varied name or arithmetic on some."""
    if text.strip() in values:
        return values[text.strip()]
    with suppress(InputError):
        nodes = list(parse(Source(text), values)) if values.keys() & re.findall(NAME, text) else []
        if len(nodes) == 1 and is_plain(body := nodes[0].children[-1].children[0].bare(), values):
            result = reader_with(values).constant(body)
            spellings = "".join(values[name.text].name for name in body.names())
            found = Value(CODE(number(result, "/" not in spellings)), result)
            is_a_share = all(values[name.text].name.endswith("%") for name in body.names()) and 0 <= result <= 1
            return _as_percentage(found) if is_a_share else found
    return None


def is_plain(node: Node, values: Values) -> bool:
    """Whether it is arithmetic on varied numbers, with no probability and no other name."""
    return all(
        part.text in FUNCTIONS if part.kind == "CALL" else part.text in values and values[part.text].number is not None
        for part in node.walk()
        if part.kind in ("CALL", "NAME", "QUOTED", "INDEXED")
    )
