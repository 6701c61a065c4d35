"""The record of a session: the user's own statements, as they were typed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Literal

from symprob.caching import cached_property
from symprob.errors import InputError, Source, Span
from symprob.language.lexer import split
from symprob.language.parting import end_of_loop_head, is_carried_on, with_loops_carried_on
from symprob.language.sets import opening
from symprob.language.words import STATEMENT_WORDS

TYPED = "<input>"


@dataclass(frozen=True, eq=False)
class Entry:
    """A statement with the comment beside it, or a remark: a comment on a line of its own.

    Each line of a fact has a number, from `number` on, by which derivations cite it. `owner` is the file or
    notebook cell that said it, and that may say something else in its place.
    """

    span: Span
    kind: Literal["fact", "question", "remark"] = "fact"
    comment: str = ""
    number: int = 0
    owner: str | None = None

    @cached_property
    def text(self) -> str:
        return self.span.text

    @cached_property
    def numbers(self) -> range:
        return range(self.number, self.number + (self.text.count("\n") + 1 if self.kind == "fact" else 0))

    @cached_property
    def opens_a_problem(self) -> bool:
        return self.kind == "fact" and "roblem" in self.text and opening(next(split(Source(self.text)))) is not None

    def as_remark(self, why: str) -> Entry:
        text = f"# {why}: " + self.text.replace("\n", "\n# ")
        return replace(self, span=Span(Source(text), 0, len(text)), kind="remark")

    def locate(self, error: InputError) -> InputError:
        """An error in this statement, placed in the text that the statement came from."""
        span = error.span
        if span is None or span.source.text != self.text:
            return error
        message = re.sub(r"\bon line (?=\d)", "in fact ", error.message)
        return InputError(message, Span(self.span.source, self.span.start + span.start, self.span.start + span.end))


def read_entries(source: Source, owner: str | None = None) -> list[Entry]:
    """The statements and remarks of a text. Which statements are questions is found out later."""
    entries: list[Entry] = []

    def read_gap(start: int, end: int) -> None:
        for comment in re.compile("#.*").finditer(source.text, start, end):
            if start and source.text.find("\n", start, comment.start()) < 0:
                entries[-1] = replace(entries[-1], comment=comment[0].rstrip())
            else:
                entries.append(Entry(Span(source, *comment.span()), "remark", owner=owner))

    done = 0
    head = ""
    for tokens in with_loops_carried_on(split(source)):
        span = tokens[0].span.to(tokens[-1].span)
        read_gap(done, span.start)
        done = span.end
        if is_carried_on(tokens):  # Each entry is read by itself, so it gets its own copy of the `for`.
            text = f"{head} {span.text}"
            span = Span(Source(text, source.name), 0, len(text))
        elif colon := end_of_loop_head(tokens):
            head = tokens[0].span.to(tokens[colon].span).text
        entries.append(Entry(span, owner=owner))
    read_gap(done, len(source.text))
    return entries


def file_text(entries: Iterable[Entry], target: Path) -> str:
    """The entries as a `.prob` file that will stand at `target`."""
    return "".join(f"{_moved(entry, target)}  {entry.comment}".rstrip() + "\n" for entry in entries)


def _moved(entry: Entry, target: Path) -> str:
    """The statement, with the files that it reads named from `target`'s folder."""
    text = entry.text
    for name in reversed(list(_file_names(text))):
        path = (Path(entry.span.source.name).parent / name.text).resolve()
        if path == target.resolve():
            raise InputError(f"{target}: fact {entry.number} reads this file, so save under another name")
        if not Path(name.text).is_absolute():
            text = (
                text[: name.start] + Path(os.path.relpath(path, target.parent.resolve())).as_posix() + text[name.end :]
            )
    return text


def _file_names(text: str) -> Iterator[Span]:
    for tokens in split(Source(text)):
        for word, name in pairwise(tokens):
            if word.kind == "NAME" and STATEMENT_WORDS.get(word.text) == "FILE" and name.kind == "QUOTED":
                yield Span(name.span.source, name.span.start + 1, name.span.end - 1)
