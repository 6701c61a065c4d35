"""The teacher's problem: its questions, each with what is needed to mark it."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress

from flint import fmpq

from symprob.api import Model
from symprob.caching import cached_property
from symprob.errors import InputError, LimitError, Source, SymprobError
from symprob.homework.marking.diagnosis import Diagnosis
from symprob.homework.reading.rows import by_rows
from symprob.homework.reading.vocabulary import Vocabulary
from symprob.homework.truth import Truth, parts
from symprob.language import statements
from symprob.language.parser import parse
from symprob.limits import time_limit
from symprob.model.questions import Evaluate, Express, Locate, ProveChain, ProveFact, Question
from symprob.terms.comparisons import identity
from symprob.terms.expressions import (
    ONE,
    Call,
    Expr,
    Number,
    Prob,
    Random,
    Summary,
    Vector,
    nodes,
    probabilities,
    quantities,
)
from symprob.terms.facts import Independence, Relation
from symprob.terms.printer import UNICODE
from symprob.terms.variables import are_finite
from symprob.terms.writing import written

_MAX_ROWS = 1_000
_CANNOT_MARK = (
    "symprob cannot mark this question; it marks one whose answer is a number, a formula or a distribution, "
    "`express`, and `prove` of a relation or an independence"
)


class UnmarkableError(SymprobError):
    """The problem has no answer to mark against: its facts conflict, or the solver could not finish."""


class Task:
    """One question. `targets` are the numbers that it asks for, one for each row."""

    def __init__(self, model: Model, question: Question, label: str) -> None:
        self.question, self.label, self.seconds = question, label, model.time_limit
        provable = isinstance(question, ProveChain) or (
            isinstance(question, ProveFact) and isinstance(question.claim, Independence)
        )
        if not (provable or isinstance(question, Evaluate | Express | Locate)):
            raise InputError(_CANNOT_MARK, question.span)
        self._model = model
        self.answer = model.answer(question)
        self.answer.verify(with_steps=False)
        if self.answer.status in ("contradictory", "unknown"):
            raise UnmarkableError(f"{question.span.source.name}: nobody was marked, because of this\n{self.answer}")
        names = question.knowledge.names
        self.truth, self.vocabulary = Truth(question.knowledge), Vocabulary(names, self.locate)
        self.diagnosis = Diagnosis(self.truth, names)
        self.show = UNICODE.in_notation(names.complement)
        self.term: Expr = ONE
        self.targets: list[Expr] = []
        self.values: list[fmpq] = []  # of the targets that are plain fractions
        self._using: set[Hashable] = set()
        if isinstance(question, Evaluate):
            if len(question.rows) > _MAX_ROWS:
                raise InputError(f"a question to be marked has at most {_MAX_ROWS:,} rows", question.span)
            self.term, self.targets = question.term, [names.instantiate(question.term, row) for row in question.rows]
        elif isinstance(question, Express):
            rows = by_rows([question.term, *question.using], names, question.term)
            self.term, self.targets = question.term, list(dict.fromkeys(row[0] for row in rows))
            self._using = {identity(term) for row in rows for term in row[1:]}
        elif isinstance(question, Locate):
            if (located := self._as_numbers(question)) is None:
                raise InputError(_CANNOT_MARK, question.span)
            self.term, self.targets = located, list(located.args) if isinstance(located, Vector) else [located]
        elif isinstance(question, ProveChain):
            self.term = max(question.sides, key=lambda side: bool(probabilities(side)))
        self.keys = list(map(identity, self.targets))
        with time_limit(self.seconds), suppress(LimitError):
            self.values = [value for target in self.targets if (value := self.truth.fraction(target)) is not None]

    def locate(self, text: str) -> Expr | None:
        """A side that only a question can be: a mode, a quantile or a continuous posterior."""
        names = self.question.knowledge.names
        if not text.startswith(("mode", "quantile")) and are_finite(names.variables.values()):
            return None
        question = statements.ask(self.question.knowledge, next(parse(Source(text), names.parameters)))
        return self._as_numbers(question) if isinstance(question, Locate) else None

    def _as_numbers(self, question: Locate) -> Expr | None:
        """A mode or a quantile that is one number, or the parameters of a Beta posterior, under its name."""
        value = self._model.answer(question).outcome.value
        if isinstance(value, Call) and value.name == "Beta":
            subject, given = (Random(question.distribution.event),), question.distribution.given
            shapes = [Summary(f"Beta {name}", subject, given) for name in "ab"]
            self.truth.located.update(zip(map(identity, shapes), value.operands, strict=True))
            return Vector(*shapes)
        if value is None or not value.is_Rational:
            return None
        self.truth.located[identity(question.term)] = written(value)
        return question.term

    @property
    def is_open(self) -> bool:
        """Whether the facts leave the answer unsettled."""
        return self.answer.status in ("undetermined", "refuted")

    @cached_property
    def text(self) -> str:
        return self.question.span.text.removeprefix(f"({self.label})").strip()

    @cached_property
    def givens(self) -> set[fmpq]:
        """The numbers in the facts, and their complements."""
        sides = (s for f in self.question.knowledge.facts if isinstance(f, Relation) for s in (f.left, f.right))
        values = {node.value for side in sides for node in nodes(side) if isinstance(node, Number)}
        return values | {1 - value for value in values}

    @cached_property
    def _stated(self) -> set[Hashable]:
        facts = self.question.knowledge.facts
        return {identity(fact.entry[0]) for fact in facts if isinstance(fact, Relation) and fact.entry}

    def is_given(self, prob: Prob) -> bool:
        return identity(prob) in self._stated

    def is_final(self, term: Expr) -> bool:
        """Whether an answer may end with this: a number, a formula in parameters, or what `express` allows."""
        unsolved = any(part.is_Symbol and self._is_to_be_found(part) for part in parts(term))
        return not unsolved and all(identity(part) in self._using for part in quantities(term))

    def _is_to_be_found(self, parameter: Expr) -> bool:
        stated = parameter in self.question.knowledge.names.constants
        return parameter in self.targets or (not stated and self.truth.fraction(parameter) is not None)


def tasks_of(model: Model) -> list[Task]:
    """The labelled questions. Where none has a label, they are numbered."""
    if not model.questions:
        raise InputError("the problem has no question; add one with a label, as in `(a) P(x | y)`")
    labelled = [(question, question.label) for question in model.questions if question.label]
    labelled = labelled or [(question, str(number)) for number, question in enumerate(model.questions, 1)]
    tasks: dict[str, Task] = {}
    for question, label in labelled:
        if label in tasks:
            raise InputError(f"two questions have the label `{label}`", question.span)
        tasks[label] = Task(model, question, label)
    try:
        conflict = model.conflict()  # Facts below the last question may be at fault too.
    except LimitError:
        conflict = ()
    if conflict:
        raise UnmarkableError(f"nobody was marked, because of this\n{model.ask('P(true)')}")
    return list(tasks.values())
