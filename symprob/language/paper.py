"""Putting what is written on paper in the order that the grammar reads: sentences, sum signs and a trailing `for`."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from copy import copy
from itertools import pairwise

from symprob.errors import InputError
from symprob.language.english import in_signs
from symprob.language.functions import is_law, with_functions_spelt_out
from symprob.language.lexer import DEPTHS, ENDS, Token, is_word, like, outside
from symprob.language.words import OPERATOR_WORDS, SHORT_NAMES, SUM_SIGN

_SAID = {
    "independent": r"(?:mutually |conditionally |jointly )?independent",
    "pairwise": r"pairwise independent",
    "exclusive": r"(?:mutually |pairwise )?(?:exclusive|disjoint)",
    "partition": r"a partition|(?:mutually )?(?:exclusive|disjoint) and exhaustive",
}
_LONGEST_PHRASE = 5
_PHRASES = {word: re.compile(rf"(?:{pattern})(?: events| variables)?") for word, pattern in _SAID.items()}
_VERBS = frozenset({"are", "is", "form", "Are", "Is"})
_OPENERS = frozenset({"mutually", "conditionally", "pairwise", "disjoint"})
_WORDS = _VERBS | _OPENERS | {"for", "then"}
_CLAUSES = ("assuming", "by")
_AFTER_A_RESULT = frozenset({"COMMA", "BAR", "RPAR", "RSQB", "RBRACE", "AND", "OR", "COLON", "END"})
_ENDS_A_PRODUCT = frozenset({"PLUS", "MINUS", "COMPARE", "COMMA", "BAR", "UNKNOWN"})
_NO_OPERANDS = frozenset({*OPERATOR_WORDS, *_CLAUSES, "for", "if", "else"})
_OPERATORS = frozenset({"TIMES", "OVER", "CARET"})


def as_on_paper(tokens: list[Token], parameters: Container[str], *, is_asked: bool) -> list[Token]:
    tokens = with_functions_spelt_out(in_signs(_without_idle_iid(tokens)), parameters)
    kinds = {token.kind for token in tokens}
    if is_word(tokens[0], "odds") and [token.kind for token in tokens[-3:]] == ["NUMBER", "COLON", "NUMBER"]:
        tokens = [*tokens[:-2], like(tokens[-2], "OVER", "/"), tokens[-1]]
    if "EMPTY" in kinds or any(token.text == "Ω" for token in tokens[-1:]):
        tokens = list(_sets(tokens))
    if "PLUS" in kinds or "MINUS" in kinds:
        tokens = _results(tokens)
    if "BAR" in kinds and "NOT" in kinds:
        tokens = _without_parents(tokens, parameters)
    if [token.kind for token in tokens].count("BAR") > 1:
        tokens = list(_bars(tokens))
    if "LBRACE" in kinds:
        tokens = _subscripts(_braced(_sums(tokens)))
    if "LSQB" in kinds and "NOT" in kinds:
        tokens = _closed_uniform(tokens)
    if any(token.text == "mod" for token in tokens):
        tokens = _remainders(tokens)
    if not _WORDS.isdisjoint([token.text for token in tokens]):
        tokens = _choices(tokens)
        tokens = [
            token
            for claim in _claims(tokens if is_law(tokens) else _loops_first(tokens))
            for token in _sentence(claim, is_asked)
        ]
    return tokens


def _without_idle_iid(tokens: list[Token]) -> list[Token]:
    """Variables that share a `~` are independent and alike already."""
    for i in (i for i, token in enumerate(tokens[:-3]) if token.text == "iid" and token.kind == "NAME"):
        is_before = not i and tokens[1].kind == "NAME" and any(token.text == "~" for token in tokens[2:])
        if is_before or (i and "~" in (tokens[i - 1].text, tokens[i + 1].text) and tokens[i + 2].kind != "NOT"):
            return [*tokens[:i], *tokens[i + 1 :]]
    return tokens


def _without_parents(tokens: list[Token], parameters: Container[str]) -> list[Token]:
    """`X | Q ~ Binomial(9, Q)` and `X | Q = q ~ Binomial(9, q)` say no more than `X ~ Binomial(9, Q)`."""
    places = list(outside(tokens))
    bars = [i for i in places if tokens[i].kind == "BAR"]
    sign = next((i for i in places[1:] if tokens[i].text == "~" and tokens[i - 1].kind in ENDS), 0)
    is_claim = any(is_word(token, "prove") for token in tokens)
    if not bars or bars[0] > sign or is_claim or [token.kind for token in tokens[sign + 2 :][:1]] != ["LPAR"]:
        return tokens
    family = tokens[sign:]
    ends = [bars[0], *(i for i in places if bars[0] < i < sign and tokens[i].kind == "COMMA"), sign]
    for given in filter(None, (tokens[start + 1 : end] for start, end in pairwise(ends))):
        texts, letter = [token.text for token in given], given[-1]
        used = {token.text for token in family[2:] if token.kind == "NAME"}
        if texts[-2:-1] == ["="] and letter.text.islower() and letter.text not in parameters and letter.text in used:
            parent = given[:-2]
            family = [new for old in family for new in (_moved(parent, old) if is_word(old, letter.text) else [old])]
        elif texts[0] not in used or any(token.kind == "COMPARE" for token in given):
            case = given[0].span.to(letter.span)
            name = tokens[0].span.to(tokens[bars[0] - 1].span).text
            raise InputError(f"give all the cases in one statement, as in `{name} ~ … if {case.text} else …`", case)
    return [*tokens[: bars[0]], *family]


def _moved(tokens: list[Token], place: Token) -> list[Token]:
    return [like(place, tokens[0].kind, tokens[0].text)] if len(tokens) == 1 else list(map(copy, tokens))


def _past(tokens: list[Token], start: int) -> int:
    """The place after a token, or after the bracket that it opens."""
    return next((i for i in outside(tokens, start) if i > start), len(tokens))


def _sets(tokens: list[Token]) -> Iterator[Token]:
    """`= ∅` ends a claim about all that is before it, as does `= Ω` after a union."""
    places, has_union = set(outside(tokens)), any(token.kind == "OR" for token in tokens)
    for i, token in enumerate(tokens):
        pair = tokens[i - (token.text != "=") :][:2] if i else []
        is_set = len(pair) == 2 and (pair[1].kind == "EMPTY" or (has_union and is_word(pair[1], "Ω")))
        if not (is_set and pair[0].text == "=" and i in places):
            yield like(token, "NAME", "false") if token.kind == "EMPTY" else token
        elif token is pair[1]:
            yield Token("IS_SET", token.text, pair[0].span.to(token.span))


def _results(tokens: list[Token]) -> list[Token]:
    """`T+` is one name where no operand follows the sign."""
    done: list[Token] = []
    for token, after in zip(tokens, [*tokens[1:], None], strict=True):
        is_last = after is not None and (
            after.kind in _AFTER_A_RESULT or OPERATOR_WORDS.get(after.text, "NOT") != "NOT"
        )
        is_sign = token.kind in ("PLUS", "MINUS") and is_last and bool(done) and done[-1].kind == "NAME"
        if is_sign and done[-1].touches(token) and done[-1].text not in OPERATOR_WORDS:
            done[-1] = Token("NAME", done[-1].text + token.text, done[-1].span.to(token.span))
        else:
            done.append(token)
    return done


def _bars(tokens: list[Token]) -> Iterator[Token]:
    """A bar opens `|X - Y|` where an operand must start, or where none follows the next bar, as in `2 |x|`."""
    opened: list[int] = []
    depth, before = 0, None
    for i, token in enumerate(tokens):
        depth += DEPTHS.get(token.kind, 0)
        is_after_operand = before is not None and before.kind in ENDS and before.text not in _NO_OPERANDS
        if token.kind != "BAR" or (before and before.kind == "BAR" and before.touches(token)):
            yield (before := token)
        elif is_after_operand and opened[-1:] == [depth]:
            opened.pop()
            yield (before := like(token, "RPAR", ")"))
        elif (end := next((j for j in outside(tokens, i + 1) if tokens[j].kind == "BAR"), 0)) and (
            not is_after_operand or end + 1 == len(tokens) or _follows_an_operand(tokens, end + 1)
        ):
            opened.append(depth)
            yield from (like(token, "NAME", "abs"), before := like(token, "LPAR", "("))
        else:
            yield (before := token)


def _follows_an_operand(tokens: list[Token], i: int) -> bool:
    return _ends_product(tokens, 0, i) or tokens[i].kind in _OPERATORS


def _sums(tokens: list[Token]) -> list[Token]:
    """`sum_{k=2}^{8} TERM` is `sum(TERM for k in 2..8)`. The sign reaches to the end of its product."""
    for i in reversed(range(len(tokens) - 4)):
        sign, brace, index, relation = tokens[i : i + 4]
        word = SUM_SIGN.fullmatch(sign.text) if sign.kind == "NAME" else None
        if not word or word[2] or brace.kind != "LBRACE" or relation.text not in ("=", "in", "∈"):
            continue
        start = _past(tokens, i + 1)
        values = tokens[i + 4 : start - 1]
        if relation.text == "=":
            if start + 1 >= len(tokens) or tokens[start].kind != "CARET":
                raise InputError(
                    "this needs its upper end, as in `sum_{k=2}^{8}`", sign.span.to(tokens[start - 1].span)
                )
            top = tokens[start + 1 : (start := _past(tokens, start + 1))]
            values += [like(relation, "DOTS", ".."), *(top[1:-1] if top[0].kind == "LBRACE" else top)]
        end = next((j for j in outside(tokens, start) if _ends_product(tokens, start, j)), len(tokens))
        if end == start:
            raise InputError("there is nothing after this sign", sign.span)
        head = [like(sign, "NAME", "sum" if word[1] in ("sum", "Σ") else "prod"), like(brace, "LPAR", "(")]
        loop = [like(index, "NAME", "for"), index, like(relation, "NAME", "in"), *values]
        tokens = [*tokens[:i], *head, *tokens[start:end], *loop, like(tokens[end - 1], "RPAR", ")"), *tokens[end:]]
    return tokens


def _remainders(tokens: list[Token]) -> list[Token]:
    """`mod(a, b)` is `((a) mod (b))`."""
    for i in reversed(range(len(tokens) - 1)):
        if is_word(tokens[i], "mod") and tokens[i + 1].kind == "LPAR":
            *places, end = outside(tokens, i + 2)
            if len(commas := [j for j in places if tokens[j].kind == "COMMA"]) == 1:
                opening, closing = tokens[i + 1], tokens[end]
                first, second = tokens[i + 1 : commas[0]], tokens[commas[0] + 1 : end + 1]
                tokens = [*tokens[:i], opening, *first, closing, tokens[i], opening, *second, *tokens[end:]]
    return tokens


def _braced(tokens: list[Token]) -> list[Token]:
    """`X ~ Uniform{a, b}` is `X ~ Uniform({a, b})`."""
    for i in range(2, len(tokens)):
        if tokens[i].kind == "LBRACE" and tokens[i - 1].kind == "NAME" and tokens[i - 2].text == "~":
            end = _past(tokens, i)
            opening, closing = like(tokens[i], "LPAR", "("), like(tokens[end - 1], "RPAR", ")")
            return [*tokens[:i], opening, *tokens[i:end], closing, *tokens[end:]]
    return tokens


def _subscripts(tokens: list[Token]) -> list[Token]:
    """`X_{2}` is `X_2`, and `X_{n+1}` is `X[n+1]`."""
    tokens = list(tokens)
    for i in reversed(range(len(tokens) - 1)):
        name, brace = tokens[i : i + 2]
        is_stem = name.kind == "NAME" and re.fullmatch(r"[^\W\d_]+_", name.text)
        if is_stem and brace.kind == "LBRACE" and name.touches(brace):
            *inside, end = tokens[i + 2 : _past(tokens, i + 1)]
            indexed = [like(name, "NAME", name.text[:-1]), like(brace, "LSQB", "["), *inside, like(end, "RSQB", "]")]
            is_plain = len(inside) == 1 and inside[0].text.isalnum()
            whole = [Token("NAME", name.text + inside[0].text, name.span.to(end.span))] if is_plain else indexed
            tokens[i : i + len(indexed)] = whole
    return tokens


def _closed_uniform(tokens: list[Token]) -> list[Token]:
    """`X ~ U[0, 1]` is `X ~ U(0, 1)`."""
    for i in range(3, len(tokens)):
        is_uniform = SHORT_NAMES.get(tokens[i - 1].text, tokens[i - 1].text) == "Uniform"
        if tokens[i].kind == "LSQB" and is_uniform and tokens[i - 2].text == "~" and tokens[i - 3].kind in ENDS:
            end = _past(tokens, i) - 1
            if any(tokens[j].kind == "COMMA" for j in outside(tokens, i + 1)):
                inside = like(tokens[i], "LPAR", "("), *tokens[i + 1 : end], like(tokens[end], "RPAR", ")")
                return [*tokens[:i], *inside, *tokens[end + 1 :]]
    return tokens


def _ends_product(tokens: list[Token], start: int, i: int) -> bool:
    token = tokens[i]
    if token.kind in ("PLUS", "MINUS") and (i == start or tokens[i - 1].kind in _OPERATORS):
        return False
    return token.kind in _ENDS_A_PRODUCT or DEPTHS.get(token.kind, 0) < 0 or is_word(token, "for", *_CLAUSES)


def _choices(tokens: list[Token]) -> list[Token]:
    """`if TEST then A else B` is `A if TEST else B`."""
    for i in reversed([i for i, token in enumerate(tokens) if is_word(token, "if")]):
        words = [j for j in outside(tokens, i + 1) if is_word(tokens[j], "if", "then", "else")][:2]
        if [tokens[j].text for j in words] == ["then", "else"]:
            then, otherwise = words
            tokens = [*tokens[:i], *tokens[then + 1 : otherwise], *tokens[i:then], *tokens[otherwise:]]
    return tokens


def _loops_first(tokens: list[Token]) -> list[Token]:
    """`STATEMENT for x = 0, 1, 2` is `for x in {0, 1, 2}: STATEMENT`."""
    places = list(outside(tokens))
    loop = next((i for i in places if i and is_word(tokens[i], "for")), len(tokens))
    for i in (i for i in places if i > loop + 3 and (tokens[i].kind == "COMMA" or is_word(tokens[i], "and"))):
        if [token.text for token in tokens[i + 2 : i + 3]] in (["="], ["in"], ["∈"]) and tokens[i + 1].kind == "NAME":
            tokens = [*tokens[:i], like(tokens[i], "NAME", "for"), *tokens[i + 1 :]]  # `for x = 1, 2 and y = 0, 1`
    colon = max((i for i in places if tokens[i].kind == "COLON"), default=-1)
    for i in reversed(places):
        if i <= colon + 1 or i + 3 >= len(tokens) or not is_word(tokens[i], "for"):
            continue
        word, name, relation, *values = tokens[i:]
        if name.kind != "NAME" or relation.text not in ("=", "in", "∈"):
            continue
        if relation.text == "=" and "DOTS" not in (token.kind for token in values):
            values = [like(values[0], "LBRACE", "{"), *values, like(values[-1], "RBRACE", "}")]
        body = tokens[: i - (tokens[i - 1].kind == "COMMA")]
        head = [word, name, like(relation, "NAME", "in"), *values, like(values[-1], "COLON", ":")]
        return [*head, *_loops_first(body)]
    return tokens


def _claims(tokens: list[Token]) -> Iterator[list[Token]]:
    """The statement, cut so that each claim in it is a piece of its own."""
    start = 0
    for i in outside(tokens):
        if tokens[i].kind == "COLON" or is_word(tokens[i], *_CLAUSES) or (i == start and tokens[i].text == "prove"):
            yield from (tokens[start:i], [tokens[i]])
            start = i + 1
    yield tokens[start:]


def _phrase(tokens: list[Token], start: int) -> tuple[Token, int] | None:
    """The statement word that the words from here on amount to, and the place after them."""
    for end in range(min(start + _LONGEST_PHRASE, len(tokens)), start, -1):
        words = " ".join(token.text if token.kind == "NAME" else "" for token in tokens[start:end])
        for word, pattern in _PHRASES.items():
            if pattern.fullmatch(words):
                return Token("NAME", word, tokens[start].span.to(tokens[end - 1].span)), end
    return None


def _sentence(tokens: list[Token], is_asked: bool) -> list[Token]:
    """`A and B are independent given C` is `independent A, B given C`."""
    if len(tokens) < 3:
        return tokens
    if is_word(tokens[0], *_OPENERS) and (found := _phrase(tokens, 0)) and tokens[found[1] :]:
        following = tokens[found[1]]
        is_listed = following.kind in ("NAME", "QUOTED", "LPAR", "NOT") and following.text not in ("in", "or", "and")
        return [found[0], *tokens[found[1] :]] if is_listed and any(t.kind == "COMMA" for t in tokens) else tokens
    is_inverted = is_asked and is_word(tokens[0], *_VERBS)
    for i in outside(tokens, 1 + is_inverted):
        if not (is_inverted or is_word(tokens[i - 1], *_VERBS)) or not (found := _phrase(tokens, i)):
            continue
        (word, end), subjects = found, tokens[1:i] if is_inverted else tokens[: i - 1]
        rest = tokens[end:]
        if rest[1:] and is_word(rest[0], "of", "from"):
            bar = next((j for j in outside(rest) if rest[j].kind == "BAR" or rest[j].text == "given"), len(rest))
            for side in (side for side in (subjects, rest[1:bar]) if _joints(side)):
                advice = "for the group write `A ⊥ B, C`, and for each write a fact of its own"
                raise InputError(f"this could mean together or one by one; {advice}", side[0].span.to(side[-1].span))
            return [word, *subjects, like(rest[0], "COMMA", ","), *rest[1:]]
        return [word, *_listed(subjects), *rest] if subjects else tokens
    if is_inverted and is_word(tokens[-1], "dependent"):
        raise InputError("ask whether they are `independent`; a refutation shows that they are not", tokens[-1].span)
    return tokens[1:] if is_inverted and tokens[1].kind in ("NAME", "NUMBER", "LPAR", "QUOTED") else tokens


def _joints(tokens: list[Token]) -> list[int]:
    return [i for i in outside(tokens) if tokens[i].kind == "COMMA" or is_word(tokens[i], "and")]


def _listed(tokens: list[Token]) -> list[Token]:
    """In the sentence `A, B and C are …`, the `and` ends the list."""
    *commas, last = _joints(tokens) or [0]
    if not last or any(tokens[i].kind != "COMMA" for i in commas):
        return tokens
    return [*tokens[: last - (last - 1 in commas)], like(tokens[last], "COMMA", ","), *tokens[last + 1 :]]
