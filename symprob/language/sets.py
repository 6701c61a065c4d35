"""The statements of a problem set: `problem 2`, `vary p in {…}`, `require …` and `[2 points]`.

They are told by their shape, so the words stay free as names.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from symprob.errors import InputError, Source, Span
from symprob.language.lexer import ATOMS, ENDS, Token, is_word, outside, split
from symprob.language.tokens import label
from symprob.language.words import INFIX_WORDS, OPERATOR_WORDS

_MAY_VARY = re.compile(r"\b(?:[Vv]ary|[Rr]equire)\s")
_MAY_BE_A_SET = re.compile(r"(?m)(?:^|;)\s*(?:[Pp]roblem\s+\d|[Vv]ary\s)")
_POINTS = ("point", "points", "pt", "pts", "mark", "marks")
_NUMBER = re.compile(r"(\d{1,3}(?:\.\d{1,3})*)(?![\w%])")
_MAX_POINTS = 10**6
# The key of the first values, which a handout with no key has.
FIRST = "first"


@dataclass
class Problem:
    """`number` is empty above the first `problem`. `parts` are its text, which may be spread over several blocks.

    `conventions` are those of earlier problems, which still hold.
    """

    number: str = ""
    title: str = ""
    parts: list[Span] = field(default_factory=list)
    choices: list[list[Token]] = field(default_factory=list)
    conditions: list[list[Token]] = field(default_factory=list)
    conventions: list[Span] = field(default_factory=list)
    has_statements: bool = False

    @property
    def varies(self) -> bool:
        return bool(self.choices)

    @property
    def heading(self) -> str:
        return heading(self.number, self.title)

    def continued(self, more: Problem) -> Problem:
        own = self.parts + more.parts, self.choices + more.choices, self.conditions + more.conditions
        return Problem(self.number, self.title, *own, self.conventions, True)


def heading(number: str, title: str) -> str:
    return ": ".join(filter(None, (number and f"Problem {number}", title)))


def may_vary(text: str) -> bool:
    return ("ary" in text or "equire" in text) and _MAY_VARY.search(text) is not None


def is_a_set(text: str) -> bool:
    return _MAY_BE_A_SET.search(text) is not None


def plain_key(key: str) -> str:
    """Keys that differ only as typing or a spreadsheet would make them differ are one key."""
    text = re.sub(r"^([0-9]+)\.0+$", r"\1", unicodedata.normalize("NFKC", key).lower().strip())
    text = " ".join(re.findall(r"[^\W_]+", text)) or text
    return text.lstrip("0") or "0" if text.isascii() and text.isdigit() else text


def full_label(problem: str, own: str) -> str:
    """Under `problem 2`, `(a)` is `2a` and `(1)` is `2.1`."""
    if not problem or re.match(rf"{re.escape(problem)}(?:\.|[^\W\d])", own):
        return own
    return problem + "." * own[0].isdigit() + own


def opening(tokens: list[Token]) -> tuple[str, str] | None:
    """The number and title of `problem 2` or `Problem 2: "Two urns"`."""
    if not (is_word(tokens[0], "problem", "Problem") and tokens[1:] and tokens[1].kind == "NUMBER"):
        return None
    start = tokens[1].span
    found = _NUMBER.match(start.source.text, start.start)
    rest = [token for token in tokens if token.span.start >= found.end() and token.kind != "COLON"] if found else []
    if found is None or [token.kind for token in rest] not in ([], ["QUOTED"]):
        advice = 'write `problem 2`, or with a title `problem 2 "Two urns"`; points go after each question'
        raise InputError(advice, start.to(tokens[-1].span))
    return found[1], rest[0].text if rest else ""


def setting(tokens: list[Token]) -> str | None:
    """`vary` or `require`, if the statement is one of those."""
    word = tokens[0].text.lower() if is_word(tokens[0], "vary", "Vary", "require", "Require") else None
    if word is None or not tokens[1:] or (tokens[0].touches(tokens[1]) and tokens[1].kind != "LPAR"):
        return None
    after = tokens[1]
    is_joined = after.kind == "NAME" and after.text in (*OPERATOR_WORDS, *INFIX_WORDS) and after.text != "not"
    return word if after.kind in {*ATOMS, "LPAR"} - {"UNKNOWN"} and not is_joined else None


def outline(sources: Iterable[Source], number: str = "") -> list[Problem]:
    """The problems in turn. The first is the one that is open already, and may be empty."""
    problems, numbers, conventions = [Problem(number)], {number}, list[Span]()
    for source in sources:
        start = 0
        for tokens in split(source):
            problem, span = problems[-1], tokens[0].span.to(tokens[-1].span)
            if named := opening(tokens):
                if named[0] in numbers - {number}:
                    raise InputError(f"there is already a problem {named[0]}", span)
                if problem.choices and not problem.has_statements and not problem.number:
                    raise InputError(
                        f"`problem` forgets what is above it; move this below `{span.text}`", _first(problem)
                    )
                begin = max(with_its_comments(span), start)
                is_first = not source.text[start:begin].strip()
                problem.parts += [] if is_first else [Span(source, start, begin)]
                start = start if is_first else begin
                problems.append(Problem(*named, conventions=conventions.copy()))
                numbers.add(named[0])
            elif word := setting(tokens):
                (problem.choices if word == "vary" else problem.conditions).append(tokens)
            elif is_word(tokens[0], "convention") and tokens[1:] and tokens[1].kind == "NAME":
                conventions.append(span)
            else:
                problem.has_statements = True
        problems[-1].parts.append(Span(source, start, len(source.text)))
    return problems


def with_its_comments(statement: Span) -> int:
    """Where the comments start that stand straight above the statement, and apart from what is above them."""
    lines, first = statement.source.lines, statement.line - 1
    while first and statement.column == 1 and lines[first - 1].lstrip().startswith("#"):
        first -= 1
    is_apart = first < statement.line - 1 and (not first or not lines[first - 1].strip())
    return statement.source.starts[first] if is_apart else statement.start


def _first(problem: Problem) -> Span:
    return problem.choices[0][0].span.to(problem.choices[0][-1].span)


def alone(part: Span) -> str:
    """The part's text, on the lines and in the columns where it stands."""
    return "\n" * (part.line - 1) + " " * (part.column - 1) + part.text


def without_points(tokens: list[Token], parameters: Container[str]) -> tuple[list[Token], Token | None]:
    """The statement without its `[2 points]` or `(1.5 marks)`, and that as one token."""
    if tokens[-1].kind == "RSQB" and len(tokens) > 6 and (mark := _bare_mark(tokens)):
        typed = tokens[-2].text
        raise InputError(f"for what this is worth write `[{typed} points]`; to multiply, write `* {typed}`", mark)
    for i, word in enumerate(tokens[2:-1]):
        if word.text not in _POINTS or word.text in parameters or i not in outside(tokens) or len(tokens) == 4:
            continue
        bracket, number, _, end = tokens[i : i + 4]
        stands_apart = not i or (tokens[i - 1].kind in {*ENDS, "LABEL"} and not tokens[i - 1].touches(bracket))
        if stands_apart and (bracket.text + end.text in ("[]", "()")) and number.kind == "NUMBER":
            span = bracket.span.to(end.span)
            if not re.fullmatch(r"\d{0,7}\.?\d{1,6}", number.text) or Fraction(number.text) > _MAX_POINTS:
                raise InputError("points are a whole number or a decimal, up to a million", span)
            return [*tokens[:i], *tokens[i + 4 :]], Token("POINTS", number.text, span)
    return tokens, None


def _bare_mark(tokens: list[Token]) -> Span | None:
    """An examination paper ends a labelled question with `[2]`."""
    before, bracket, number, end = tokens[-4:]
    is_mark = bracket.kind == "LSQB" and number.kind == "NUMBER" and before.kind in ("RPAR", "RSQB")
    return bracket.span.to(end.span) if is_mark and not before.touches(bracket) and label(tokens)[0] else None
