"""Splitting text into statements, and those into tokens."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from symprob.errors import InputError, Source, Span, UnfinishedError
from symprob.language import hints
from symprob.language.grammar import token_pattern
from symprob.language.symbols import SYMBOLS
from symprob.language.words import INFORMATION, STATEMENT_WORDS, SUM_SIGN
from symprob.limits import MAX_NESTING
from symprob.terms.spelling import normalize

# One character for one, so that places in the text do not move.
_ODD_SIGNS = {
    "|": "∣│｜ǀ",
    "-": "−–—‐‑‒﹣－",
    '"': "“”„‟",
    "'": "′’‘´ʹʼ",
    "*": "∗⋅∙•✕⨯＊",
    "/": "⁄∕",
    "~": "∼˜～",
    "^": "ˆ",
    "⊥": "⟂┴",
    "⟨": "〈\u2329",
    "⟩": "〉\u232a",
    "≤": "⩽≦",
    "≥": "⩾≧",
    "Σ": "∑",
    "Π": "∏",
    "∩": "⋂",
    "∪": "⋃",
    "∅": "⌀",
    "∧": "⋀",
    "∨": "⋁",
    " ": "\u200b\u200e\u200f\u2060\ufeff",
    **{plain: chr(ord(plain) + 0xFEE0) for plain in "()[]{},:;=<>+%&!?"},
}
LOOK_ALIKES = str.maketrans({odd: plain for plain, odds in _ODD_SIGNS.items() for odd in odds})
_CLOSERS = {"LPAR": "RPAR", "LSQB": "RSQB", "LBRACE": "RBRACE"}
DEPTHS = dict.fromkeys(_CLOSERS, 1) | dict.fromkeys(_CLOSERS.values(), -1)
ATOMS = frozenset({"NUMBER", "NAME", "QUOTED", "SIGN", "UNKNOWN", "INFINITY"})
ENDS = ATOMS | {"RPAR", "RSQB", "RBRACE", "CLOSE_VECTOR", "PRIME", "FACTORIAL", "PERCENT", "RAISED", "IS_SET", "ROWS"}
_FULL_STOP = re.compile(r"\.[^\S\n]*(?:[\n#]|\Z)")
_LABEL = re.compile(r"(\d{1,2}[a-z]?|[a-z]|[ivx]{2,4})[.)](?=[^\S\n]+[^\s#;])")
_SPECIAL = {"EOF", "STRAY", "QUOTED", "COMMAND", "ROWS"}


@dataclass(slots=True)
class Token:
    kind: str
    text: str
    span: Span

    def __str__(self) -> str:
        return self.text

    def touches(self, following: Token) -> bool:
        return self.span.end == following.span.start


def split(source: Source) -> Iterator[list[Token]]:
    """The tokens of each statement. An error is raised only when reading reaches it."""
    tokens: list[Token] = []
    opened: list[Token] = []
    for token in _lex(source):
        may_be_label = token.kind in ("STRAY", "RPAR") and 0 < len(tokens) < 3 and tokens[0].kind != "LABEL"
        if may_be_label and (found := _LABEL.match(source.text, tokens[0].span.start)):
            tokens = [Token("LABEL", found[1], tokens[0].span.to(token.span))]
            continue
        if token.kind == "STRAY":
            raise InputError(hints.for_character(token.text), token.span)
        if token.kind in _CLOSERS:
            opened.append(token)
            if len(opened) > MAX_NESTING:
                raise InputError(f"brackets go more than {MAX_NESTING} deep", token.span)
        elif token.kind in DEPTHS:
            if not opened:
                raise InputError(f"this `{token.text}` closes no bracket", token.span)
            if _CLOSERS[(opener := opened.pop()).kind] != token.kind:
                raise InputError(f"this `{opener.text}` is closed by `{token.text}`", opener.span)
        if token.kind != "END" or (opened and _keeps_line_end(tokens, opened, token)):
            tokens.append(token)
        elif tokens and not opened:
            yield tokens
            tokens = []
    if opened:
        raise UnfinishedError(f"this `{opened[-1].text}` is never closed", opened[-1].span)
    if tokens:
        yield tokens


def _keeps_line_end(tokens: list[Token], opened: list[Token], end: Token) -> bool:
    """Line ends part the rows of a table. In other brackets they are space, and `;` is an error but in `I(X; Y)`."""
    if len(opened) == 1 and opened[0].kind == "LBRACE":
        head = [token.text for token in takewhile(lambda token: token is not opened[0], tokens)] or [""]
        if STATEMENT_WORDS.get(head[-1]) in ("TABLE", "UTILITY") or (head[0] == "markov" and "in" not in head):
            return tokens[-1].kind not in ("END", "LBRACE")
    if end.text == ";":
        if INFORMATION.get(tokens[next(i for i, token in enumerate(tokens) if token is opened[-1]) - 1].text) == "I":
            return True
        raise InputError(f"this `{opened[-1].text}` is not closed before the `;`", opened[-1].span)
    return False


def _lex(source: Source) -> Iterator[Token]:
    plain = source.text.isascii()
    text = source.text if plain else source.text.translate(LOOK_ALIKES)
    for match in token_pattern().finditer(text):
        kind, start, end = match.lastgroup or "", match.start(1), match.end()
        word, span = text[start:end], Span(source, start, end)
        if kind in _SPECIAL:
            if kind == "EOF":
                return
            if kind == "STRAY" and (word == "$" or _FULL_STOP.match(text, start)):
                continue
            if kind == "ROWS":  # What is in the braces is read as a file would be.
                first, brace = word.partition("{")[0].rstrip(), start + word.index("{")
                yield Token("NAME", first, Span(source, start, start + len(first)))
                word, span = source.text[brace + 1 : end - 1], Span(source, brace, end)
            elif kind == "COMMAND":
                kind, word = _command(word[1:], span)
            elif kind == "QUOTED" and not (word := span.text[1:-1]).strip():
                raise InputError("a name cannot be empty", span)
        elif not plain and kind in ("NAME", "NUMBER", "RAISED"):
            word = normalize(word)
        yield Token(kind, word, span)


def _command(name: str, span: Span) -> tuple[str, str]:
    sign = name if SUM_SIGN.fullmatch(name) or name == "Pr" else SYMBOLS.get(name)
    if sign is None or (match := token_pattern().match(sign)) is None:
        raise InputError(hints.for_character("\\"), span)
    return match.lastgroup or "", sign


def like(token: Token, kind: str, text: str) -> Token:
    return Token(kind, text, token.span)


def bracketed(tokens: list[Token]) -> list[Token]:
    return [like(tokens[0], "LPAR", "("), *tokens, like(tokens[-1], "RPAR", ")")]


def is_word(token: Token, *words: str) -> bool:
    return token.kind == "NAME" and token.text in words


def outside(tokens: list[Token], start: int = 0) -> Iterator[int]:
    """The places from `start` on that are in no bracket, up to and with the one that closes a bracket around them."""
    depth = 0
    for i in range(start, len(tokens)):
        if not depth:
            yield i
        if (depth := depth + DEPTHS.get(tokens[i].kind, 0)) < 0:
            return
