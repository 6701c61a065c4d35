"""Telling a submission's mathematics from its sentences, token by token."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Container
from dataclasses import dataclass, field
from enum import Enum, auto

from symprob.homework.marks import UnreadableError
from symprob.homework.reading.latex import SOFT_BREAK
from symprob.homework.reading.notation import RESTATED
from symprob.language.words import FUNCTION_WORDS, PROBABILITY_WORDS
from symprob.limits import MAX_NESTING
from symprob.terms.spelling import NAME


class Kind(Enum):
    NUMBER = auto()
    OPERAND = auto()  # a call, a bracket of mathematics, or a name that has a value
    UNKNOWN = auto()  # a word where an operand belongs
    OPERATOR = auto()
    RELATION = auto()
    CLAIM = auto()  # `A ⊥ B | C`
    WORD = auto()
    STRAY = auto()  # a bracket with no partner, or a sign that means nothing
    ASIDE = auto()  # words in brackets
    STOP = auto()
    NEWLINE = auto()


_KINDS = {kind.name: kind for kind in Kind}
VALUES = (Kind.NUMBER, Kind.OPERAND)
MATHEMATICS = (*VALUES, Kind.UNKNOWN, Kind.OPERATOR)


@dataclass(slots=True)
class Token:
    """`gap` counts the spaces before it."""

    kind: Kind
    text: str
    start: int
    gap: int
    inside: list[Token] = field(default_factory=list)
    end: int = 0


# After a comma, a word is one more name unless it starts a clause, as in `A ⊥ B | C, so …` and `A ⊥ B, P(a) = …`.
_NEXT_NAME = rf"[~¬]?{NAME}'?(?= ?[,|⊥_.;:\n]| \(|  |$)|(?!I )(?=[A-Z~¬])[~¬]?{NAME}(?![\w(\[])'?"
_NAMES = rf"[~¬]?{NAME}'?(?:, ?(?:{_NEXT_NAME}))*"
_TOKEN = re.compile(
    rf"""([ &]*)(?:
    (?P<NUMBER>(?:(?:\d+\.\d+|\.\d+|\d+)(?:[eE][+-]?\d+)?|[¼-¾⅐-⅞])(?:…?[ ]?%|…)?)
    |(?P<CLAIM>{_NAMES.replace(" ", "[ ]")}[ ]?(?:⊥⊥?|⫫|_\|_)[ ]?{_NAMES.replace(" ", "[ ]")}
        (?:[ ]?\|[ ]?{_NAMES.replace(" ", "[ ]")})?)
    |(?P<sum>Σ(?:_?\(\w+(?:[ ]?=[ ]?\w+)?\)|_?\w+?(?=P\(|\b))?(?:\^(?:\(\w+\)|\w+))?)
    |(?P<WORD>{NAME}(?:'[a-z]+)?)
    |(?P<open>[(\[{{⟨])
    |(?P<NEWLINE>[\n{SOFT_BREAK}])
    |(?P<STOP><=>|=+>|-+>|-{{2,}}|={{3,}}|[⇒⟹→⇔⟺∴,;?…]|:(?!=)|\.+|!(?!=)(?<![\d)]!)|\#+)
    |(?P<RELATION>:=|[<>!]=|[=≈<>≤≥≠∈∝{RESTATED}])
    |(?P<OPERATOR>\*\*|[-+*/×·÷^%!]|[⁰¹²³⁴-⁹]+)
    |(?P<STRAY>[)\]}}⟩\\\#@\ufffd\x00-\x08])
    |(?P<sign>.)
    )""",
    re.X,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "⟨": "⟩"}
_BRACKET = re.compile(r"[()\[\]{}⟨⟩]")
_TAG = re.compile(r"\([1-9]\d?\)")
_POSTFIX = "%!⁰¹²³⁴⁵⁶⁷⁸⁹"
_SHORT_WORDS = re.compile("[aAI]|a[nst]|b[ey]|i[fnst]|o[fnr]|[st]o|we")
CONNECTIVE = re.compile(
    "so|then|thus|hence|therefore|and|but|or|is|are|was|since|because|as|that|get|gives|have|has|let|if|of|with|where"
    "|now|also|about|which|means",
    re.I,
)
# Infinity is a value only where one belongs: not in `n → ∞`, `(0, ∞)` or `an infinite sum`.
_INFINITY = re.compile(
    r"(?:^|[=≈:]|\bso,?|(?:[)\]]|\b(?:it|answer|mean|variance|expectation|value|time)) (?:is|equals)|\bit's) *"
    r"(?P<value>(?:(?P<minus>- ?|minus |negative )|\+ ?|plus |positive )?(?:∞|inf(?:ty|inity|inite)?\b))"
    r"(?= *(?:$|[.;!=]|,(?! ?[-\d∞])|\((?!\d)|(?:because|since|as|so|and)\b))",
    re.I | re.M,
)
_EDGE = Token(Kind.STOP, "", 0, 0)


class Scanner:
    """`names` are the words that stand for numbers."""

    def __init__(self, text: str, first_line: int, names: Container[str]) -> None:
        self.text, self.first_line, self.names = text, first_line, names
        self._starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self._partners: dict[int, int] = {}
        found = _INFINITY.finditer(text) if "∞" in text or "inf" in text.lower() else ()
        self._infinities = {match.start("value"): match for match in found}
        opened: list[int] = []
        for match in _BRACKET.finditer(text):
            if match[0] in _CLOSERS:
                opened.append(match.start())
                if len(opened) > MAX_NESTING:
                    raise UnreadableError(f"brackets go more than {MAX_NESTING} deep", self.line(match.start()))
            elif opened and (match[0] == _CLOSERS[text[opened[-1]]] or text[opened[-1]] + match[0] in ("(]", "[)")):
                self._partners[opened.pop()] = match.end()

    def line(self, position: int) -> int:
        return self.first_line + bisect_right(self._starts, position) - 1

    def column(self, position: int) -> int:
        return position - self._starts[bisect_right(self._starts, position) - 1]

    def tokens(self, start: int = 0, end: int | None = None) -> list[Token]:
        end = len(self.text) if end is None else end
        found: list[Token] = []
        while match := _TOKEN.match(self.text, start, end):
            kind = match.lastgroup or ""
            token = Token(_KINDS.get(kind, Kind.WORD), match[kind], match.start(kind), len(match[1]))
            start = token.end = match.end()
            if infinity := self._infinities.get(token.start):
                token.kind, token.text = Kind.OPERAND, "-∞" if infinity["minus"] else "∞"
                start = token.end = infinity.end()
                found.append(token)
            elif kind == "open":
                start = self._bracket(token, found)
            elif kind == "sum":
                token.kind = Kind.OPERAND
                found.append(token)
            elif token.text.strip(" &"):
                found.append(token)
        return self._classified(_joined(found))

    def _bracket(self, token: Token, found: list[Token]) -> int:
        """Add the bracket that opens here as one token, and return where it ends."""
        end = self._partners.get(token.start)
        if end is None:
            token.kind = Kind.STRAY
            word = found[-1] if found else _EDGE
            if word.text in PROBABILITY_WORDS:
                raise UnreadableError(f"this `{token.text}` is never closed", self.line(token.start), word.text + "(")
            found.append(token)
            return token.start + 1
        token.text, token.end = self.text[token.start : end], end
        if found and self._is_call(found[-1], token):
            found[-1].kind, found[-1].text, found[-1].end = Kind.OPERAND, found[-1].text + token.text, end
            return end
        token.inside = self.tokens(token.start + 1, end - 1)
        parts = [part for part in token.inside if part.kind is not Kind.NEWLINE]
        formula = all(part.kind in MATHEMATICS or part.text in (",", ";") for part in parts)
        if token.text[0] == "⟨" or (formula and any(part.kind in VALUES for part in parts)):
            inner = spelt([part for part in token.inside if part.kind is not Kind.NEWLINE])
            token.kind, token.text = Kind.OPERAND, token.text[0] + inner.replace(";", ",") + token.text[-1]
        else:
            token.kind = Kind.ASIDE
        found.append(token)
        return end

    def _is_call(self, word: Token, bracket: Token) -> bool:
        if word.kind is not Kind.WORD or bracket.text[0] not in "([":
            return False
        if bracket.gap:
            return bracket.gap == 1 and word.text in (*PROBABILITY_WORDS, "Var", "SD", "E")
        return word.text in FUNCTION_WORDS or len(word.text) < 3 or bracket.text not in ("(s)", "(es)")

    def _classified(self, tokens: list[Token]) -> list[Token]:
        """Decide which words are operands, from their neighbours."""
        tokens = _without_units(tokens, self.names)
        summing = False
        for token in tokens:  # The letters of `Σ x P(X = x)` are operands.
            if summing and token.kind in (Kind.WORD, Kind.ASIDE) and re.fullmatch(r"[^\W\d]|\(.\)", token.text):
                token.kind = Kind.OPERAND
            summing = token.text.startswith("Σ") or (summing and token.kind in MATHEMATICS)
        padded = [_EDGE, _EDGE, *tokens, _EDGE, _EDGE]
        for i, token in enumerate(tokens):
            earlier, before, _, after, later = padded[i : i + 5]
            if token.text == "-" and _is_dash(before, token, after, later, self.names):
                token.kind = Kind.STOP
            elif token.kind is Kind.WORD and token.text in self.names and _is_operand(before, token, after):
                token.kind = Kind.OPERAND
            elif token.kind is Kind.OPERATOR and token.text in "+-" and _is_a_value(before, token, after):
                token.kind = Kind.WORD
            elif token.kind in (Kind.WORD, Kind.ASIDE) and (token.kind is Kind.ASIDE or token.text[0].isalpha()):
                follows = before.kind is Kind.OPERATOR and before.text[-1] not in _POSTFIX
                leads = after.kind is Kind.OPERATOR and after.text != "!" and _joins(after, later)
                coefficient = before.kind is Kind.NUMBER and not token.gap and len(token.text) == 1
                dashed = after.text == "-" and len(token.text) > 2 and after.gap
                if (follows and earlier.kind in MATHEMATICS) or (leads and not dashed) or coefficient:
                    token.kind = Kind.UNKNOWN
        return tokens


def spelt(tokens: list[Token]) -> str:
    """The tokens as text. The language wants a sign in `(0.5)0.2` and in `0.5^2 0.2`."""
    parts: list[str] = []
    for earlier, before, token in zip([_EDGE, _EDGE, *tokens], [_EDGE, *tokens], tokens, strict=False):
        is_factor = token.kind is Kind.NUMBER and (before.text[-1:] in (")", "]", "α") or earlier.text == "^")
        juxtaposed = before.kind in (*VALUES, Kind.UNKNOWN) and (token.text[0] == "⟨" or is_factor)
        parts.append((" × " if juxtaposed else " " * bool(token.gap and parts)) + token.text)
    return "".join(parts)


def _joins(operator: Token, after: Token) -> bool:
    """Whether the sign has an operand after it, spaced as it is itself: not so in `a + test` or `D+ 0.3`."""
    return after.kind in (*VALUES, Kind.WORD) and (bool(operator.gap) == bool(after.gap) or operator.text not in "+-")


def _is_operand(before: Token, word: Token, after: Token) -> bool:
    if before.kind is Kind.NUMBER and word.gap and len(word.text) > 2 and after.kind is Kind.RELATION:
        return False  # `all 3 miss = …`
    if {before.kind, after.kind} & {Kind.OPERATOR, Kind.RELATION}:
        return True
    if (before.kind in VALUES and not word.gap) or (after.kind in VALUES and not after.gap):
        return True
    if _SHORT_WORDS.fullmatch(word.text) or len(word.text) > 2:
        return before is _EDGE and after is _EDGE and not _SHORT_WORDS.fullmatch(word.text)
    return True


def _is_a_value(before: Token, sign: Token, after: Token) -> bool:
    """The `+` of `given +, we have` and `T+ = 0.1`."""
    return before.kind not in (*VALUES, Kind.UNKNOWN) and after.kind in (Kind.STOP, Kind.NEWLINE, Kind.RELATION)


def _is_dash(before: Token, sign: Token, after: Token, later: Token, names: Container[str]) -> bool:
    """A dash between mathematics and a sentence, not a minus sign."""
    if before.kind is Kind.WORD and len(before.text) > 2 and sign.gap and after.gap:
        return True
    return after.kind is Kind.WORD and after.text not in names and later.kind is Kind.WORD and before.kind in VALUES


def _joined(tokens: list[Token]) -> list[Token]:
    """Drop the line ends that fall inside a formula, and mark a wide gap between two statements as a stop."""
    kept: list[Token] = []
    for i, token in enumerate(tokens):
        before = kept[-1] if kept else _EDGE
        after = tokens[i + 1] if i + 1 < len(tokens) else _EDGE
        if token.kind is Kind.NEWLINE:
            open_ended = before.kind is Kind.OPERATOR and before.text[-1] not in _POSTFIX
            open_ended = open_ended and len(kept) > 1 and kept[-2].kind in VALUES
            if (open_ended or before.kind is Kind.RELATION) and after.kind in VALUES:
                continue
            if (
                before.kind in VALUES
                and after.kind is Kind.OPERATOR
                and (after.text != "-" or _is_spaced(tokens, i + 2))
            ):
                continue
        elif token.gap > 2 and before.kind is Kind.WORD and token.kind is Kind.NUMBER:
            kept.append(Token(Kind.STOP, "", token.start, 0))  # a table's heading, and its cell
        elif token.gap and before.kind in VALUES and _starts_afresh(before, token, after):
            kept.append(Token(Kind.STOP, "", token.start, 0))
            if _TAG.fullmatch(token.text):
                continue
        kept.append(token)
    return kept


def _is_spaced(tokens: list[Token], i: int) -> bool:
    return i < len(tokens) and tokens[i].gap > 0


def _starts_afresh(before: Token, token: Token, after: Token) -> bool:
    """An equation's number, a table's next cell, a second statement, or a reason in the margin."""
    if _TAG.fullmatch(token.text) and (after.kind is Kind.NEWLINE or after is _EDGE):
        return token.gap > 2 or "." in before.text
    if token.gap < 2:
        return False
    if token.text == "-":
        return before.kind is after.kind is Kind.NUMBER and not after.gap
    if token.kind is Kind.NUMBER:
        is_signed = after.text == "-" and after.gap > 1
        is_a_fraction = after.text == "/" and not after.gap and token.gap > 2
        is_a_cell = is_signed or is_a_fraction or after.kind not in (Kind.RELATION, Kind.OPERATOR)
        return before.kind is Kind.NUMBER and is_a_cell
    if token.kind is Kind.OPERAND:
        return after.kind is Kind.RELATION and token.text[0] != "("
    return token.kind is Kind.WORD and (len(token.text) > 1 or after.kind is not Kind.OPERATOR)


def _without_units(tokens: list[Token], names: Container[str]) -> list[Token]:
    """`340 ill + 672 healthy = 1012` is arithmetic."""
    kept: list[Token] = []
    i, counting = 0, False
    while i < len(tokens):
        kept.append(token := tokens[i])
        i = end = i + 1
        if token.kind is not Kind.NUMBER:
            counting &= token.kind is Kind.OPERATOR
            continue
        while end < min(len(tokens), i + 3) and _is_unit(tokens[end], names):
            end += 1
        sign, following = [*tokens[end : end + 2], _EDGE, _EDGE][:2]
        adds = sign.kind is Kind.OPERATOR and sign.text not in "-!" and following.kind in VALUES
        if end > i and (adds or (counting and sign.kind is Kind.RELATION)):
            i, counting = end, True
    return kept


def _is_unit(token: Token, names: Container[str]) -> bool:
    word = token.text
    return token.kind is Kind.WORD and len(word) > 2 and word not in names and not CONNECTIVE.fullmatch(word)
