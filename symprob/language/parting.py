"""Where one statement ends and the next begins, when that is not at a `;` or a line end."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise

from symprob.errors import InputError
from symprob.language.lexer import Token, is_word, like, outside
from symprob.language.words import MOMENTS, PROBABILITY_WORDS

_CLAIMS = ("independent", "exclusive", "disjoint")


def with_loops_carried_on(statements: Iterable[list[Token]]) -> Iterator[list[Token]]:
    """A `for` also covers the later statements of its line that have its letter as an index, or as in `X[t] = i`."""
    head: list[Token] = []
    for tokens in statements:
        if colon := end_of_loop_head(tokens):
            head = [like(token, token.kind, token.text) for token in tokens[: colon + 1]]
        elif head and head[-1].span.line == tokens[0].span.line and _has_index(tokens, head[1].text):
            tokens = [*(like(tokens[0], token.kind, token.text) for token in head), *tokens]
        else:
            head = []
        yield tokens


def end_of_loop_head(tokens: list[Token]) -> int:
    """The place of the colon in `for i in 1..3: …`, or else 0."""
    return next((i for i in outside(tokens) if tokens[i].kind == "COLON"), 0) if tokens[0].text == "for" else 0


def is_carried_on(tokens: list[Token]) -> bool:
    """Whether the statement's `for` was typed with an earlier one."""
    return tokens[0].text == "for" and len(tokens) > 1 and tokens[0].span == tokens[1].span


def _has_index(tokens: list[Token], letter: str) -> bool:
    pairs = [(a.text, b.text) for a, b in pairwise(tokens)]
    is_state = (("]", "="), ("=", letter)) in pairwise(pairs)
    return (("[", letter) in pairs or is_state) and ("for", letter) not in pairs


def _with_mark_last(tokens: list[Token]) -> list[Token]:
    """`A ⊥ B? assuming …` asks the same as with the mark at the end."""
    for i, (mark, word) in enumerate(pairwise(tokens)):
        if mark.kind == "UNKNOWN" and is_word(word, "assuming", "by") and tokens[i - 1].text != "=":
            return [*tokens[:i], *tokens[i + 1 :], like(tokens[-1], "UNKNOWN", "?")]
    return tokens


def parted(tokens: list[Token]) -> Iterator[list[Token]]:
    """`A ⊥ B and B ⊥ C` is two facts, or after `assuming` two assumptions."""
    tokens = _with_mark_last(tokens)
    if not any(token.kind == "PERPENDICULAR" or token.text in _CLAIMS for token in tokens):
        yield tokens
        return
    tokens, start = list(tokens), 0
    for joint in sorted({*_joints(tokens), *_beside_comparisons(tokens)}):
        if any(is_word(token, "assuming") for token in tokens[start:joint]):
            tokens[joint] = like(tokens[joint], "NAME", "assuming")
        elif tokens[-1].kind == "UNKNOWN" or any(is_word(token, "prove", "assuming", "for") for token in tokens):
            raise InputError("write one claim at a time here", tokens[joint].span)
        else:
            yield tokens[start:joint]
            start = joint + 1
    yield tokens[start:]


def _beside_comparisons(tokens: list[Token]) -> Iterator[int]:
    """The joints in `A and B are disjoint, P(A) > 0` and in `P(A) > 0 and A ⊥ B`."""
    places = list(outside(tokens))
    cuts = [i for i in places if tokens[i].kind == "COMMA" or is_word(tokens[i], "and", "assuming")]
    pieces = [[tokens[i] for i in places if a < i < b] for a, b in pairwise([-1, *cuts, len(tokens)])]
    is_open = False  # whether a bar has come, after which `X = 1` is a condition
    kinds = []
    for cut, piece in zip([0, *cuts], pieces, strict=True):
        is_open = (is_open and tokens[cut].text != "assuming") or any(
            t.kind == "BAR" or t.text == "given" for t in piece
        )
        is_claim = any(token.kind == "PERPENDICULAR" or token.text in _CLAIMS for token in piece)
        is_number = any(token.text in (*PROBABILITY_WORDS, *MOMENTS) for token in piece[:-1])
        is_compared = any(token.kind == "COMPARE" for token in piece) and not is_claim
        kinds.append(is_compared and (is_number or (not is_open and piece[0].text.islower())))
    for cut, (before, after) in zip(cuts, pairwise(kinds), strict=True):
        start = max((i for i in cuts if i <= cut and tokens[i].text == "assuming"), default=0)
        end = min((i for i in cuts if i > cut and tokens[i].text == "assuming"), default=len(tokens))
        others = tokens[cut:end] if before else tokens[start:cut]
        if before != after and start != cut and any(t.kind == "PERPENDICULAR" or t.text in _CLAIMS for t in others):
            yield cut


def _joints(tokens: list[Token]) -> list[int]:
    places, found = list(outside(tokens)), []
    marks = [i for i in places if tokens[i].kind == "PERPENDICULAR" or (i and is_word(tokens[i], *_CLAIMS))]
    for first, second in pairwise(marks):
        between = [i for i in places if first < i < second]
        ands = [i for i in between if is_word(tokens[i], "and", "AND")]
        commas = [i for i in between if tokens[i].kind == "COMMA"]
        if (
            not (ands or commas)
            or {*ands, *commas} & {*_beside_comparisons(tokens)}
            or any(is_word(tokens[i], "assuming") for i in between)
        ):
            continue
        if tokens[first].kind != "PERPENDICULAR":
            found += [first + 1] * (first + 1 in (*ands, *commas) and is_word(tokens[first - 1], "are", "mutually"))
        elif len(ands) == 1 or (len(commas) == 1 and not ands and _repeats(tokens)):
            found.append((ands or commas)[0])
        else:
            advice = "part two facts with `;`, and for three groups write `independent A, (B, C), D`"
            raise InputError(f"this could be one fact or two; {advice}", tokens[first].span.to(tokens[second].span))
    return found


def _repeats(tokens: list[Token]) -> bool:
    """No name stands in two groups of one independence."""
    start = max((i for i, token in enumerate(tokens) if is_word(token, "assuming")), default=0)
    names = [token.text for token in tokens[start:] if token.kind == "NAME"]
    return "[" not in (token.text for token in tokens) and len(set(names)) < len(names)
