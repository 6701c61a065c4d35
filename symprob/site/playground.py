"""The playground's side in Python: answers as the text changes, and what the editor asks about it.

Each method yields plain data, and the page may do other things between two items. A place in the text is a line from
1 and a column from 0, in code points.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

from symprob.answers import Earlier
from symprob.api import Answer, Model
from symprob.errors import InputError, Source, Span
from symprob.language.parser import Node
from symprob.language.statements import is_surely_question
from symprob.model.names import Names
from symprob.model.questions import Question
from symprob.render.blocks import Passage
from symprob.render.describe import Describer
from symprob.repl.colouring import pieces
from symprob.site.steps import SECONDS, STYLE, ExplainingWriter
from symprob.terms.derivations import Step

Item = dict[str, Any]
NAME = "problem.prob"
_KEPT = 400
_Entry = tuple[Question, Sequence[Step], Collection[Hashable]]


class _Recording(Earlier):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[_Entry] = []

    def enter(self, question: Question, steps: Sequence[Step], done: Collection[Hashable] = ()) -> None:
        self.entries.append((question, steps, done))
        super().enter(question, steps, done)


@dataclass
class _Worked:
    """An answer, and the `entries` that it left for later questions to cite."""

    question: Question
    answer: Answer
    passage: Passage
    entries: list[_Entry]
    html: dict[int, str] = field(default_factory=dict)

    def enter_as(self, question: Question, earlier: Earlier) -> None:
        """The text has been read again, so the same facts are now other objects."""
        for entered, steps, done in self.entries:
            if entered.knowledge is self.question.knowledge:
                entered = replace(entered, knowledge=question.knowledge, assumptions=question.assumptions)
            earlier.enter(replace(entered, span=question.span), steps, done)


def _place(span: Span | None, typed: Source) -> Item:
    """Once a variant's values are written into a line, its columns are not those typed, so all of it is meant."""
    if span is None:
        return {"from": [1, 0], "to": [1, 0]}
    end = Span(span.source, span.end, span.end)
    own, read = (source.lines[span.line - 1 : end.line] for source in (typed, span.source))
    columns = (span.column - 1, end.column - 1) if own == read or not own else (0, len(own[-1]))
    return {"from": [span.line, columns[0]], "to": [end.line, columns[1]]}


def _own(span: Span | None) -> Span | None:
    """For a place in a file that the text loads, the line that loads it."""
    return span if span is None or span.source.name == NAME else span.source.cited


def _error(error: InputError, statement: Node | None, typed: Source, *, is_fatal: bool) -> Item:
    span = _own(error.span) or (statement.span if statement else None)
    message = error.message if span == error.span else str(error)
    return {"kind": "error", "message": message, "isFatal": is_fatal, **_place(span, typed)}


class Playground:
    def __init__(self) -> None:
        self._worked: dict[str, _Worked] = {}
        self._names: list[tuple[int, Names]] = []

    def run(self, text: str, width: int, files: str = "", skipped: Mapping[str, str] = {}) -> Iterator[Item]:
        """The answers, errors and notes of `symprob run`. `files` stands for what the text can load.

        A question's key is a digest of all that it depends on, so one that is unchanged is not worked out again.
        `skipped` has the keys of those to pass over, each with the reason.
        """
        model, typed = Model(time_limit=SECONDS), Source(text)
        earlier, above = _Recording(), sha256(files.encode())
        self._names, told = [(0, model.knowledge.names)], 0
        statement: Node | None = None
        try:
            for statement in model.statements(text, NAME):
                problem, place = model.problem, _place(statement.span, typed)
                try:
                    question = model.take(statement)
                    if model.problem != problem:
                        above = sha256(ascii((files, model.knowledge.names.conventions)).encode())
                        yield {
                            "kind": "title",
                            "message": statement.span.text[0].upper() + statement.span.text[1:],
                            **place,
                        }
                    self._names.append((statement.span.line, model.knowledge.names))
                    above.update(ascii((statement.span.line, statement.span.text)).encode())
                    if question and (key := above.hexdigest()) in skipped:
                        yield {"kind": "skipped", "key": key, "message": skipped[key], **place}
                        above.update(b"skipped")
                    elif question:
                        yield from (item | place for item in self._answer(model, question, earlier, key, width))
                except InputError as error:
                    if not is_surely_question(statement):
                        raise
                    yield _error(error, statement, typed, is_fatal=False)
                yield from ({"kind": "note", "message": notice, **place} for notice in model.notices[told:])
                told, statement = len(model.notices), None
        except InputError as error:  # After a bad fact, later answers could be wrong.
            yield _error(error, statement, typed, is_fatal=True)

    def _answer(self, model: Model, question: Question, earlier: _Recording, key: str, width: int) -> Iterator[Item]:
        # A conflict is told in full only once, and `earlier` knows it by the facts themselves.
        if (worked := self._worked.pop(key, None)) and worked.answer.status != "contradictory":
            worked.enter_as(question, earlier)
        else:
            yield {"kind": "working", "key": key}
            start, answer = len(earlier.entries), model.answer(question, earlier)
            worked = _Worked(question, answer, Describer(STYLE).passage(answer), earlier.entries[start:])
        self._worked[key] = worked
        if len(self._worked) > _KEPT:
            del self._worked[next(iter(self._worked))]
        if width not in worked.html:
            worked.html = {width: ExplainingWriter(STYLE, width).fragment([worked.passage])}
        yield {"kind": "answer", "status": worked.answer.status, "html": worked.html[width], "key": key}

    def latex(self, keys: Sequence[str], request: Mapping[str, Any]) -> Iterator[str]:
        """Answers that a run on this request gave, perhaps in the build or in a worker that has since been ended."""
        from symprob.render.typeset.tex import TexWriter

        items = self.run(**request)
        while not self._worked.keys() >= set(keys):
            if next(items, None) is None:
                raise InputError("The problem has changed. Try again.")
        yield TexWriter(STYLE).fragment(self._worked[key].passage for key in keys) + "\n"

    def offers(self, typed: str, line: int) -> Iterator[Item]:
        """For a line that is typed up to the cursor, with the names that the last run knew there."""
        from symprob.repl.completion import in_statement

        known = [names for start, names in self._names if start <= line] or [Model().knowledge.names]
        yield from (offer._asdict() for offer in in_statement(typed, known[-1]))


def colours(lines: Sequence[str]) -> Iterator[list[list[tuple[str, str]]]]:
    yield [list(pieces(line)) for line in lines]


def decoded(data: str, name: str) -> Iterator[str]:
    """The text of a file that comes in base 64."""
    from base64 import b64decode
    from io import BytesIO

    from symprob.files import read_stream

    yield Source(read_stream(BytesIO(b64decode(data)), name)).text
