"""A problem set, and each of its problems as it is for one student."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from symprob.answers.variants import Variants
from symprob.api import Model
from symprob.caching import cached_property
from symprob.errors import InputError
from symprob.files import read_text
from symprob.language.formats.kinds import is_network
from symprob.language.loading import path_of
from symprob.language.parser import Node
from symprob.language.sets import Problem, alone
from symprob.language.variation import Values, spelt, value_of, with_values
from symprob.limits import TIME_LIMIT
from symprob.model.questions import Question
from symprob.notes.documents import KINDS, Document
from symprob.notes.options import Options, read_options
from symprob.notes.pieces import Piece
from symprob.render.style import Style
from symprob.sets.comments import title_of

_TITLE = r"^title: *(.+)$|^# +(.+)$|^= +(.+)$|\\title\{([^{}\\]+)\}"
_MAX_FAILURES = 10


class Said(NamedTuple):
    """A statement that `model` has just taken; or, with none, an inline value that is due."""

    piece: Piece
    options: Options
    model: Model
    statement: Node | None = None
    question: Question | None = None

    @property
    def is_set(self) -> bool:
        """Whether it is a question for students, and not a worked example."""
        return self.question is not None and "keep" not in self.options.words


class ProblemSet:
    """A `.prob` file or a document with symprob blocks, as the ending of `name` says."""

    def __init__(self, text: str, name: str = "<text>", *, time_limit: float = TIME_LIMIT) -> None:
        self.name, self.time_limit = name, time_limit
        self.document = Document(text, Path(name), KINDS.get(Path(name).suffix.lower(), "prob"))
        self._variants: dict[str, Variants] = {}

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, time_limit: float = TIME_LIMIT) -> ProblemSet:
        if is_network(os.fspath(path)):
            raise InputError(f"{os.fspath(path)}: a network has no question; `load` it in a .prob file")
        return cls(read_text(Path(path)), os.fspath(path), time_limit=time_limit)

    @cached_property
    def problems(self) -> list[Problem]:
        """Facts above the first `problem` are no problem, unless something is asked of them."""
        first, *others = self.document.problems
        is_asked = not others or (first.has_statements and self.model(first, self.values(first, None)).questions)
        return [first, *others] if is_asked else others

    @property
    def varies(self) -> bool:
        return any(problem.varies for problem in self.document.problems)

    @cached_property
    def title(self) -> str:
        """A heading above the first problem; or else the file's name."""
        document = self.document
        found = re.search(_TITLE, document.text[: document.extents[""].stop], re.M)
        own = title_of(document.text) if document.kind == "prob" else found and found[found.lastindex or 1]
        return (own or "").strip(" \t\r\"'") or Path(self.name).stem.strip("<>")

    @cached_property
    def files(self) -> list[Path]:
        """Those that its statements name."""
        said = (each for problem in self.problems for each in self.said(problem, self.values(problem, None)))
        nodes = (each.statement.children[-1] for each in said if each.statement)
        return list(dict.fromkeys(path_of(node) for node in nodes if node.kind == "file" and node.all("QUOTED")))

    def variants(self, problem: Problem) -> Variants:
        if problem.number not in self._variants:
            with self.document.locating():
                self._variants[problem.number] = Variants(problem, partial(self.model, problem), self.time_limit)
        return self._variants[problem.number]

    def values(self, problem: Problem, key: str | None) -> Values:
        with self.document.locating():
            return self.variants(problem).values(key)

    def planned(self, key: str | None) -> Model:
        """An empty model that will give each problem the key's values."""
        values = {problem.number: self.values(problem, key) for problem in self.document.problems}
        return Model(time_limit=self.time_limit, variant=key).planned(values)

    def said(self, problem: Problem, values: Values, style: Style | None = None) -> Iterator[Said]:
        """One problem alone, in the order in which it is read."""
        document, style = self.document, style or Style()
        model = Model(time_limit=self.time_limit).planned({problem.number: values})
        model.tell("\n".join(span.text for span in problem.conventions))
        parts = {document.blocks[part.source.offset]: part for part in problem.parts}
        extent = document.extents[problem.number]
        for piece in document.in_reading_order:
            if piece not in parts and not (piece.kind == "inline" and piece.start in extent):
                continue
            with document.locating(piece):
                options = read_options(piece.options, piece.kind, style)
                if piece.kind == "inline":
                    yield Said(piece, options, model)
                    continue
                own = options.scope(model)
                for statement in document.statements(own, piece, alone(parts[piece])):
                    yield Said(piece, options, own, statement, own.take(statement))
                model = model if "aside" in options.words else own

    def model(self, problem: Problem, values: Values) -> Model:
        """Its `questions` are those that are set, each with the label that it is marked under, if it has one."""
        model, questions = Model(time_limit=self.time_limit), []
        for said in self.said(problem, values):
            model = model if "aside" in said.options.words else said.model
            questions += [said.question] if said.question and said.is_set else []
        model.questions = tuple(questions)
        return model

    def prose(self, problem: Problem, values: Values) -> str:
        """The problem as a `.prob` file would have it, with the wording in comments, for the marker to read."""
        document, extent = self.document, self.document.extents[problem.number]
        words, place = [], extent.start
        for piece in (piece for piece in document.pieces if piece.start in extent and document.kind != "prob"):
            value = value_of(piece.code, values) if piece.kind == "inline" else None
            words += [] if piece.in_solution else [document.text[place : piece.start], value.name if value else " "]
            place = piece.end
        wording = "".join([*words, document.text[place : extent.stop]]) if document.kind != "prob" else ""
        plain = " ".join(re.sub(r"\\[a-zA-Z]+|\\[()]|[$*{}\\#]", "", wording).split())
        code, above = "", 0
        for part in problem.parts:  # Each line keeps its number.
            code += "\n" * (part.number - 1 - above) + with_values(part, values)
            above = code.count("\n")
        return code + f"\n# {plain}" * bool(plain)

    def failures(self, keys: Iterable[str | None]) -> list[str]:
        """Each question that has no answer for some of these keys, and which those are."""
        keys, found = list(keys), list[str]()
        for problem in self.document.problems:
            groups: dict[str, list[str | None]] = {}
            for key in keys:
                groups.setdefault(spelt(self.values(problem, key)), []).append(key)
            for first, *others in groups.values():
                whose = f"\n  for the key {first}" + f" and {len(others)} more" * bool(others)
                own = self._failures(problem, self.values(problem, first))
                found += [text + whose * (first is not None and problem.varies) for text in own]
        return found[:_MAX_FAILURES] + [f"and {len(found) - _MAX_FAILURES} more"] * (len(found) > _MAX_FAILURES)

    def _failures(self, problem: Problem, values: Values) -> Iterator[str]:
        try:
            for said in self.said(problem, values):
                if said.question:
                    answer = said.model.answer(said.question)
                    answer.verify(with_steps=False)
                    yield from filter(None, [self.document.failure(said.piece, said.options, answer, values)])
        except InputError as error:
            raise InputError(f"with {spelt(values)}, {error.message}", error.span) if values else error from None


def labelled(questions: tuple[Question, ...]) -> Mapping[Question, Question]:
    """The questions to be marked, with their labels. In a problem where none has one, they are numbered."""
    found: dict[Question, Question] = {}
    for problem in dict.fromkeys(question.problem for question in questions):
        own = [question for question in questions if question.problem == problem]
        if any(question.label for question in own):
            for question in (question for question in own if question.points and not question.label):
                raise InputError("a question with points needs a label, as the others have", question.span)
            found |= {question: question for question in own if question.label}
            continue
        is_lettered = problem and len(own) <= len(ascii_lowercase)
        for i, question in enumerate(own):
            part = ascii_lowercase[i] * bool(own[1:]) if is_lettered else f"{'.' * bool(problem)}{i + 1}"
            found[question] = replace(question, label=problem + part)
    return found
