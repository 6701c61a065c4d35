"""The wording of a `.prob` file, which is in its comments."""

from __future__ import annotations

import re
from functools import lru_cache

from symprob.errors import InputError, Source, Span
from symprob.language.sets import with_its_comments

_REGION = re.compile(r"(?im)^[ \t]*#+[ \t]*symprob[ \t]+(?:(solutions?)|end(?: solutions?)?)[ \t]*$")
# `## …` is the teacher's own, and `# => …` gives an answer away.
_PRIVATE = re.compile(r"#(?:#|!|\s*=>)")


@lru_cache(maxsize=16)
def _solutions(source: Source) -> list[range]:
    marks = list(_REGION.finditer(source.text))
    for i, mark in enumerate(marks):
        if bool(mark[1]) != (i % 2 == 0) or (mark is marks[-1] and i % 2 == 0):
            raise InputError("each `symprob solution` needs one `symprob end` after it", Span(source, *mark.span()))
    return [range(start.start(), end.end()) for start, end in zip(marks[::2], marks[1::2], strict=True)]


def title_of(text: str) -> str | None:
    """A file's first line, if that is a short comment that stands apart."""
    found = re.match(r"\s*# +(\S.{0,79}?)[ \t\r]*\n[ \t\r]*\n", text)
    return found[1] if found and not found[1].endswith((".", "?", ":")) else None


def in_solution(span: Span) -> bool:
    return any(span.start in region for region in _solutions(span.source))


def wording_of(opening: Span) -> list[tuple[str, bool]]:
    """What stands straight above `problem 2`, and so belongs to it."""
    return _paragraphs(opening.source, Span(opening.source, with_its_comments(opening), 0).line - 1, opening.line - 1)


def wording_above(statement: Span, *, opens_a_problem: bool = False) -> list[tuple[str, bool]]:
    """The paragraphs on the lines just above a statement, each with whether it is part of a solution."""
    if opens_a_problem:
        statement = statement._replace(start=with_its_comments(statement))
    source, first = statement.source, statement.line - 1
    if re.sub(r"[\[(][^\])]*[\])]", "", source.lines[first][: statement.column - 1]).strip():
        return []
    while first and source.lines[first - 1].lstrip()[:1] in ("", "#"):
        first -= 1
    return _paragraphs(source, first, statement.line - 1)


def _paragraphs(source: Source, first: int, stop: int) -> list[tuple[str, bool]]:
    paragraphs: list[tuple[str, bool]] = []
    runs_on = False
    for number in range(first, stop):
        line, start = source.lines[number].strip(), source.starts[number]
        text = "" if _PRIVATE.match(line) or _REGION.match(line) else line[1:].strip()
        if text and runs_on:
            paragraphs[-1] = f"{paragraphs[-1][0]} {text}", paragraphs[-1][1]
        elif text:
            paragraphs.append((text, in_solution(Span(source, start, start))))
        runs_on = bool(text)
    return paragraphs
