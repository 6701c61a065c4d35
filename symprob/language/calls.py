"""The calls that paper writes in a way of their own: `H(X) in nats`, `I(X; Y)`, `KL(X || Y)`, `U(a, s)` and `MEU`.

`H`, `I` and `U` stay free as names, so each is a call only where it cannot be a factor.
"""

from __future__ import annotations

from collections.abc import Container, Iterator

from symprob.language.lexer import DEPTHS, Token, bracketed, is_word, like, outside
from symprob.language.words import DERIVED, INFORMATION, MOMENTS, PROBABILITY_WORDS, WORTH

IN_NATS = " in nats"
_ARITHMETIC = ("PLUS", "MINUS", "TIMES", "OVER", "CARET")


def with_calls(tokens: list[Token], parameters: Container[str]) -> list[Token]:
    if (
        [token.text for token in tokens[:2]] == ["markov", "chain"]
        and tokens[2:]
        and is_word(tokens[2], tokens[2].text)
    ):
        tokens = tokens if tokens[2].text == "in" else [tokens[0], *tokens[2:]]
    if DERIVED.isdisjoint([token.text for token in tokens]):
        return tokens
    places = [i for i in range(len(tokens) - 1) if is_word(tokens[i], "in") and is_word(tokens[i + 1], "nats", "bits")]
    unit = IN_NATS * any(tokens[i + 1].text == "nats" for i in places)
    tokens = [token for i, token in enumerate(tokens) if i not in places and i - 1 not in places]
    return list(_respelt(tokens, parameters, unit))


def _respelt(tokens: list[Token], parameters: Container[str], unit: str) -> Iterator[Token]:
    i, skipped = 0, 0  # Nothing within a probability or a mean is one of these.
    while i < len(tokens):
        token, end = tokens[i], _end_of_call(tokens, i)
        word = token.text if token.kind == "NAME" and token.text not in parameters and i >= skipped else ""
        if word in (*PROBABILITY_WORDS, *MOMENTS):
            skipped = end
        if word == "MEU" and end in (i + 1, i + 3):
            yield from (like(token, "CALL", word), *bracketed([like(token, "NAME", "true")]))
        elif end > i + 3 and (word in INFORMATION or word in WORTH) and _is_call(tokens, i, end):
            yield like(token, "CALL", INFORMATION[word] + unit if word in INFORMATION else WORTH[word])
            inside = tokens[i + 2 : end - 1]
            yield from (tokens[i + 1], *(_grouped(inside) if word in INFORMATION else inside), tokens[end - 1])
        else:
            yield token
            end = i + 1
        i = end


def _end_of_call(tokens: list[Token], i: int) -> int:
    """The place after the brackets that follow a name, or after the name if none do."""
    if tokens[i].kind != "NAME" or i + 1 == len(tokens) or DEPTHS.get(tokens[i + 1].kind) != 1:
        return i + 1
    return next((j for j in outside(tokens, i + 1) if j > i + 1), len(tokens))


def _is_call(tokens: list[Token], i: int, end: int) -> bool:
    word, inside = tokens[i].text, tokens[i + 2 : end - 1]
    if tokens[i + 1].kind != "LPAR" or word[1:]:
        return tokens[i + 1].kind == "LPAR"
    kinds = {tokens[j].kind for j in outside(tokens)}
    if not tokens[i].touches(tokens[i + 1]) or "DEFINE" in kinds or "NOT" in kinds:  # as after `X ~`
        return False
    if word == "I":
        return any(token.kind in ("END", "COMMA") for token in inside)
    is_asked = "COMPARE" not in kinds or is_word(tokens[0], "prove")
    has_capital = any(token.kind == "NAME" and token.text[0].isupper() for token in inside)
    if word == "H":
        return is_asked or (has_capital and not any(token.kind in _ARITHMETIC for token in inside))
    return not i or not any(token.kind in _ARITHMETIC for token in inside[1:])


def _grouped(inside: list[Token]) -> list[Token]:
    """`A, B; C | D` is `(A, B), (C) | D`, and so is `A, B || C | D`."""
    top = list(outside(inside))
    for i in top:
        width = 1 if inside[i].kind == "END" else 2 * ([t.kind for t in inside[i : i + 2]] == ["BAR", "BAR"])
        bar = next((j for j in top if j >= i + width and inside[j].kind == "BAR"), len(inside))
        if width and i and inside[i + width : bar]:
            comma = like(inside[i], "COMMA", ",")
            return [*bracketed(inside[:i]), comma, *bracketed(inside[i + width : bar]), *inside[bar:]]
    return inside
