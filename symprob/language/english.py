"""The English around the mathematics: `Show that …`, `neither A nor B`, `exactly two of A, B, C`, `D is even`.

Each of these words may also be a name, so it counts only where it stands beside an operand with no sign between.
"""

from __future__ import annotations

import re
from dataclasses import replace

from symprob.errors import InputError
from symprob.language.lexer import DEPTHS, ENDS, Token, bracketed, is_word, like, outside
from symprob.language.words import INFIX_WORDS, KINDS_OF_NUMBER, OPERATOR_WORDS
from symprob.terms.evaluation import NEGATED

_ASKING = re.compile(
    r"(?:find|compute|calculate|evaluate|what is|(?:show|verify)(?: that)?|prove that"
    r"|(?:check|determine|decide)(?: whether| if| that)?|is it true that)"
)
_STATING = re.compile(r"let|(?:suppose|assume|given)(?: that)?")
_FIRST_WORDS = frozenset({"are", *re.findall(r"[a-z]+", _ASKING.pattern + " " + _STATING.pattern)})
_DIVISIBLE = re.compile(r"(?:divisible by|(?:a )?multiple of|(?:a )?(factor|divisor) of)(?= )")
_KIND = re.compile(rf"(?:an? )?(?:perfect )?(even|odd|{'|'.join(KINDS_OF_NUMBER)})(?: number)?(?![^ ])")
_COMPARISONS = {
    re.compile(r"(?:greater|more|larger|bigger) than(?= )"): ">",
    re.compile(r"(?:less|fewer|smaller) than(?= )"): "<",
    re.compile(r"at least(?= )"): ">=",
    re.compile(r"at most(?= )"): "<=",
    re.compile(r"(?:equal to|exactly)(?= )"): "=",
}
_LONGEST_OPENING = 4
_NUMBERS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6"}
_HOW_MANY = {("exactly",): "=", ("at", "least"): ">=", ("at", "most"): "<="}
_WORDS = frozenset(
    {"neither", "either", "both", "but", "of", "is", "that", "Δ", "to", "in", "choose", "whether", "given"}
)
_ARITHMETIC = frozenset({"NUMBER", "PLUS", "MINUS", "TIMES", "OVER", "CARET", "RAISED"})


def without_opening(tokens: list[Token], start: int) -> list[Token]:
    """`Find X` and `Show that X` are `X?`, and `Let X` is `X`. The statement itself begins at `start`."""
    if start >= len(tokens) or tokens[start].text.lower() not in _FIRST_WORDS:
        return tokens
    mark = [like(tokens[-1], "UNKNOWN", "?")] * (tokens[-1].kind != "UNKNOWN")
    for end in range(min(start + _LONGEST_OPENING, len(tokens) - 1), start, -1):
        words = " ".join(token.text.lower() if token.kind == "NAME" else "" for token in tokens[start:end])
        if not _opens_operand(tokens, end) or is_word(tokens[end], "is", "are", "form"):
            continue
        if _ASKING.fullmatch(words):
            return [*tokens[:start], *tokens[end:], *mark]
        if _STATING.fullmatch(words):
            return [*tokens[:start], *tokens[end:]]
        if words in ("is", "are"):
            return [*tokens[:start], like(tokens[start], "NAME", words.title()), *tokens[end:], *mark]
    return tokens


def in_signs(tokens: list[Token]) -> list[Token]:
    """The statement, with the signs of the language for the words that join events and numbers."""
    if _WORDS.isdisjoint([token.text for token in tokens]):
        return tokens
    for i in reversed(range(len(tokens) - 1)):
        if i + 1 < len(tokens) and tokens[i].kind == "NAME" and tokens[i].text in _WORDS:
            tokens = _rewritten(tokens, i) or tokens
    return tokens


def _rewritten(tokens: list[Token], i: int) -> list[Token] | None:
    word, before, after = tokens[i], tokens[:i], tokens[i + 1 :]
    is_infix = bool(before) and before[-1].kind in ENDS and before[-1].text not in (*OPERATOR_WORDS, *INFIX_WORDS)
    is_infix = is_infix and not (before[-1].kind == "NAME" and before[-1].text in ("prove", "neither", "either"))
    is_between_numbers = is_infix and before[-1].kind == after[0].kind == "NUMBER"
    is_denial = after[0].kind == "NOT" or is_word(after[0], "not")
    if not _opens_operand(tokens, i + 1) and not (is_denial and (is_infix or word.text == "given")):
        return None
    match word.text:
        case "either" | "both" if not is_infix and _is_in_event(before):
            return [*before, *after]
        case "that" if before and is_word(before[-1], "given", "assuming"):
            return [*before, *after]
        case "given" if before and is_word(before[-1], "and") and any(is_word(token, "given") for token in before):
            return [*before, *after]
        case "whether" if before and (before[-1].kind == "BAR" or is_word(before[-1], "given")):
            return [*before, after[0], like(word, "NAME", "and"), like(word, "NOT", "~"), replace(after[0]), *after[1:]]
        case "neither" if not is_infix:
            return _neither(before, word, after)
        case "but" if is_infix:
            return _but(before, word, after)
        case "Δ" if is_infix and _is_in_event(before):
            return [*before, like(word, "NAME", "xor"), *after]
        case "is" if is_infix and _is_in_event(before):
            return _is(before, word, after)
        case "of" if i > 1 and is_word(before[-1], "out") and before[-2].kind == after[0].kind == "NUMBER":
            return [*before[:-1], like(word, "OVER", "/"), *after]
        case "of" if _is_in_event(before):
            return _how_many(before, word, after)
        case "in" if is_between_numbers and i > 1 and before[-2].text == "=":
            return [*before, like(word, "OVER", "/"), *after]
        case "to" if is_between_numbers and is_word(tokens[0], "odds"):
            return [*before, like(word, "OVER", "/"), *after]
        case "choose" if is_between_numbers and (i < 2 or before[-2].kind == "LPAR"):
            pair = [before[-1], like(word, "COMMA", ","), after[0]]
            return [*before[:-1], *_call(word, "choose", pair), *after[1:]] if _end(after) == 1 else None
    return None


def _opens_operand(tokens: list[Token], i: int) -> bool:
    token = tokens[i]
    if token.kind == "NAME":
        return token.text not in OPERATOR_WORDS and token.text not in INFIX_WORDS
    return token.kind in ("NUMBER", "QUOTED") or (token.kind == "LPAR" and not tokens[i - 1].touches(token))


def _is_in_event(before: list[Token]) -> bool:
    return sum(DEPTHS.get(token.kind, 0) for token in before) > 0 or any(token.kind == "DEFINE" for token in before)


def _end(tokens: list[Token], kinds: tuple[str, ...] = ("COMMA", "BAR")) -> int:
    """Where the event that these tokens start with ends."""
    ends = (i for i in outside(tokens) if tokens[i].kind in kinds or DEPTHS.get(tokens[i].kind, 0) < 0)
    words = (i for i in outside(tokens) if is_word(tokens[i], "given", "GIVEN", "if", "else", "assuming"))
    return min(next(ends, len(tokens)), next(words, len(tokens)))


def _is_joint(token: Token) -> bool:
    return token.kind in ("AND", "OR", "XOR", "WITHOUT") or OPERATOR_WORDS.get(token.text) in ("AND", "OR", "XOR")


def _call(word: Token, name: str, tokens: list[Token]) -> list[Token]:
    return [like(word, "NAME", name), *bracketed(tokens)]


def _one_event(word: Token, after: list[Token]) -> int:
    """The end of what the word governs, which must have no `and` or `or` of its own."""
    end = _end(after)
    for i in (i for i in outside(after[:end]) if _is_joint(after[i])):
        raise InputError(f"add brackets, to show how far `{word.text}` reaches", word.span.to(after[i].span))
    return end


def _neither(before: list[Token], word: Token, after: list[Token]) -> list[Token] | None:
    end = _one_event(word, after)
    nors = [i for i in outside(after[:end]) if is_word(after[i], "nor")]
    either = [like(token, "NAME", "or") if i in nors else token for i, token in enumerate(after[:end])]
    return [*before, like(word, "NOT", "~"), *bracketed(either), *after[end:]] if nors else None


def _but(before: list[Token], word: Token, after: list[Token]) -> list[Token] | None:
    end = _one_event(word, after)
    if end < 2 or not (after[0].kind == "NOT" or is_word(after[0], "not")):
        return None
    if not (end == 2 and is_word(after[1], "both")):
        return [*before, like(word, "WITHOUT", "∖"), *after[1:]]
    joints = [i for i in _backwards(before) if _is_joint(before[i])]
    if len(joints) != 1 or not (before[joints[0]].kind == "OR" or before[joints[0]].text.lower() == "or"):
        raise InputError("this follows two events, as in `A or B but not both`", word.span.to(after[1].span))
    return [*before[: joints[0]], like(word, "NAME", "xor"), *before[joints[0] + 1 :], *after[end:]]


def _backwards(tokens: list[Token]) -> list[int]:
    """The places of the event that these tokens end with, last first, apart from those in its brackets."""
    found, depth = [], 0
    for i in reversed(range(len(tokens))):
        depth += DEPTHS.get(tokens[i].kind, 0)
        if depth > 0 or (not depth and (tokens[i].kind in ("COMMA", "BAR", "DEFINE") or tokens[i].text == "given")):
            break
        found += [i] * (not depth)
    return found


def _is(before: list[Token], word: Token, after: list[Token]) -> list[Token] | None:
    is_denied = is_word(after[0], "not")
    said = after[is_denied:] or [word]
    words = " ".join(token.text for token in said[:4])
    for phrase, operator in ((pattern.match(words), operator) for pattern, operator in _COMPARISONS.items()):
        if phrase and _opens_operand(said, size := len(phrase[0].split())):
            return [*before, like(word, "COMPARE", NEGATED[operator] if is_denied else operator), *said[size:]]
    divides = _DIVISIBLE.match(words)
    if kind := _KIND.match(words):
        said = [like(said[0], "NAME", kind[1]), *said[len(kind[0].split()) :]]
    value, *rest = said[len(divides[0].split()) :] if divides else said
    if value.kind not in ("NAME", "NUMBER", "QUOTED") or (rest and _opens_operand([value, *rest], 1)):
        return None
    sign = like(word, "COMPARE", "!=" if is_denied else "=")
    if not divides and not (kind and (" " in kind[0] or kind[1] in ("even", "odd", "prime", "composite"))):
        return [*before, sign, value, *rest]
    start = len(before)
    for i in _backwards(before):
        if before[i].text in (*OPERATOR_WORDS, *INFIX_WORDS) or before[i].kind in ("AND", "OR", "NOT", "COMPARE"):
            break
        start = i
    subject = before[start:]
    if kind and kind[1] in KINDS_OF_NUMBER:
        call = [like(word, "CALL", kind[1]), *bracketed(subject)]
        return [*before[:start], *[like(word, "NOT", "~")] * is_denied, *call, *rest] if subject else None
    if any(subject[i].kind in _ARITHMETIC for i in outside(subject)):
        subject = bracketed(subject)
    modulus = [value if divides else like(word, "NUMBER", "2")]
    if divides and divides[1]:
        subject, modulus = modulus, subject
    remainder = like(value, "NUMBER", str(int(value.text == "odd")))
    return [*before[:start], *subject, like(word, "NAME", "mod"), *modulus, sign, remainder, *rest]


def _how_many(before: list[Token], word: Token, after: list[Token]) -> list[Token] | None:
    """The list after `of` reaches to the bar or the bracket, and its last `and` or `or` is a comma."""
    end = _end(after, ("BAR",))
    joints = [i for i in outside(after[:end]) if _is_joint(after[i]) or after[i].kind == "COMMA"]
    for i in (i for i in joints[:-1] if after[i].kind != "COMMA"):
        raise InputError("add brackets, to show the events that are counted", word.span.to(after[i].span))
    items = [like(token, "COMMA", ",") if i in joints else token for i, token in enumerate(after[:end])]
    items = [token for i, token in enumerate(items) if not (i in joints and i - 1 in joints)]
    last = before[-1]
    if is_word(last, "none", "all", "any"):
        denial = [like(last, "NOT", "~")] * (last.text == "none")
        return [*before[:-1], *denial, *_call(last, "all" if last.text == "all" else "any", items), *after[end:]]
    count = last.text if last.kind == "NUMBER" else _NUMBERS.get(last.text)
    for words, sign in _HOW_MANY.items() if count else ():
        start = len(before) - len(words) - 1
        if tuple(token.text for token in before[start:-1]) == words:
            test = [like(last, "COMPARE", sign), like(last, "NUMBER", count or "")]
            is_any = (sign, count) == (">=", "1")
            counted = _call(before[start], "any" if is_any else "count", items)
            return [*before[:start], *counted, *test * (not is_any), *after[end:]]
    return None
