"""How questions about networks and classes are put on paper: a method in several words, `argmax_c`, `d-separated`."""

from __future__ import annotations

import re

from symprob.language.lexer import Token, is_word, like, outside
from symprob.model.methods import method_called

_LONGEST_METHOD = 7
_BEFORE_A_SET = ("prove", "Is", "given", "by")
# These are questions only at the start of a statement.
CALLED = ("blanket", "parents", "children", "ancestors", "descendants", "nondescendants")
_BLANKET = re.compile(r"(the )?(markov[ _])?blanket( of| for)?|mb")
_BEST = re.compile(r"(argm(?:ax|in))(?:_(\w*))?")


def as_requested(tokens: list[Token], *, is_asked: bool) -> list[Token]:
    words = [token.text for token in tokens]
    if words[:2] == ["network", ":"] and words[2:]:
        tokens = [tokens[0], *tokens[2:]]
    if any(token.kind == "PERPENDICULAR" for token in tokens) or "separated" in words:
        tokens = _without_braces(tokens)
    if "by" in words:
        tokens = _with_method(tokens)
    if "separated" in words and (is_asked or words[0] == "prove"):
        tokens = _separated(tokens)
    if words[0] in CALLED and words[1::2] == ["(", ")"] and words[2][0].isupper():
        return [like(tokens[0], "CALL", words[0]), *tokens[1:]]
    if (
        words[0] == "factor"
        and words[-1] == "order"
        and (start := len(words) - 2 - (words[-2] in ("this", "that"))) > 1
    ):
        tokens = [*tokens[:start], like(tokens[start], "NAME", "by"), tokens[-1]] if words[start] == "in" else tokens
    if words[0].lower() in ("the", "markov", "markov_blanket", "blanket", "mb"):
        tokens = _blanket(tokens)
    return _best(tokens) if words[0].startswith("arg") and words[1:] else tokens


def _with_method(tokens: list[Token]) -> list[Token]:
    """`by variable elimination` is `by elimination`, and `by Bayes' rule` is `by bayes`."""
    for i in (i for i, token in enumerate(tokens[:-1]) if i and is_word(token, "by")):
        for end in range(min(i + 1 + _LONGEST_METHOD, len(tokens)), i + 1, -1):
            said = " ".join(token.text.lower() for token in tokens[i + 1 : end])
            if word := method_called(said):
                name = Token("NAME", word, tokens[i + 1].span.to(tokens[end - 1].span))
                return [*tokens[: i + 1], name, *tokens[end:]]
    return tokens


def _without_braces(tokens: list[Token]) -> list[Token]:
    """`{A, B} ⊥ {C} | ∅` is `A, B ⊥ C`."""
    text = "".join({"NAME": "a", "EMPTY": "0", "BAR": "|"}.get(token.kind, token.text[0]) for token in tokens)
    spare: set[int] = set()
    for found in re.finditer(r"\|(0|\{\})|\{a(,a)*\}", text):
        start, end = found.span()
        if found[1]:
            spare.update(range(start, end))
        elif not start or tokens[start - 1].kind in ("PERPENDICULAR", "BAR") or tokens[start - 1].text in _BEFORE_A_SET:
            spare.update((start, end - 1))
    return [token for i, token in enumerate(tokens) if i not in spare]


def _separated(tokens: list[Token]) -> list[Token]:
    """`A and B are d-separated by C` asks whether they are independent given C, `by arrows` alone."""
    for i in range(len(tokens) - 2):
        if [token.text for token in tokens[i : i + 3]] == ["d", "-", "separated"]:
            rest = [like(token, "NAME", "given") if is_word(token, "by") else token for token in tokens[i + 3 :]]
            method = (like(tokens[-1], "NAME", word) for word in ("by", "arrows"))
            return [*tokens[:i], Token("NAME", "independent", tokens[i].span.to(tokens[i + 2].span)), *rest, *method]
    return tokens


def _blanket(tokens: list[Token]) -> list[Token]:
    """`Markov blanket of W` and `MB(W)` are `blanket(W)`."""
    for end in range(min(4, len(tokens) - 1), 0, -1):
        said, rest = " ".join(token.text.lower() for token in tokens[:end]), tokens[end:]
        if _BLANKET.fullmatch(said) and not any(rest[i].kind in ("COMPARE", "DEFINE", "NOT") for i in outside(rest)):
            name = Token("CALL", "blanket", tokens[0].span.to(tokens[end - 1].span))
            if rest[0].kind == "LPAR":
                return [name, *rest]
            if end > 1:
                return [name, like(rest[0], "LPAR", "("), *rest, like(rest[-1], "RPAR", ")")]
    return tokens


def _best(tokens: list[Token]) -> list[Token]:
    """`argmax_c TERM`, `argmax_{a, b} TERM` and `argmax TERM` are `argmax(TERM for …)`."""
    head, *rest = tokens
    if head.text == "arg" and rest[1:]:
        head, rest = Token("NAME", f"arg{rest[0].text}", head.span.to(rest[0].span)), rest[1:]
    if not (found := _BEST.fullmatch(head.text)):
        return tokens
    letters = [like(head, "NAME", found[2])] if found[2] else []
    if found[2] == "" and rest[0].kind == "LBRACE":
        end = next((i for i in outside(rest) if i), len(rest))
        letters, rest = rest[1 : end - 1], rest[end:]
    end = next((i for i in outside(rest) if is_word(rest[i], "assuming", "by")), len(rest))
    if not end or (not letters and rest[0].kind not in ("NAME", "LPAR")):
        return tokens
    name = like(head, "CALL", found[1])
    if not letters and rest[0].kind == "LPAR" and next((i for i in outside(rest) if i), len(rest)) == end:
        return [name, *rest]
    loop = [like(head, "NAME", "for"), *letters] if letters else []
    return [name, like(head, "LPAR", "("), *rest[:end], *loop, like(rest[end - 1], "RPAR", ")"), *rest[end:]]
