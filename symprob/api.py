"""The Python interface: a model that is told facts and asked questions."""

from __future__ import annotations

import copy
import os
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from symprob.answers import Earlier, answer, find_conflict
from symprob.answers.settled import settled_value
from symprob.errors import InputError, Source, Span
from symprob.files import read_text
from symprob.language import asking, statements, telling
from symprob.language.formats.kinds import is_network
from symprob.language.lookups import as_text, looked_up
from symprob.language.parser import Node, parse
from symprob.language.sets import Problem, alone, full_label, may_vary, outline
from symprob.limits import TIME_LIMIT, time_limit
from symprob.model.knowledge import Knowledge
from symprob.model.questions import Question
from symprob.solve.solver import Solver
from symprob.terms.facts import Fact
from symprob.terms.outcomes import say
from symprob.terms.printer import CODE, UNICODE
from symprob.terms.results import Result

if TYPE_CHECKING:
    from symprob.language.variation import Values

__all__ = ["Answer", "Model", "load"]


class Answer(Result):
    """`status`, `value`, `steps` and the rest of a result. Printing it shows the derivation."""

    def __str__(self) -> str:
        from symprob.render.text.lines import TextWriter

        return TextWriter().text(self)

    def _repr_latex_(self) -> str | None:
        """None for a picture alone, since a notebook would show this in its place."""
        from symprob.render.typeset.latex import answer_latex

        return f"$\\displaystyle {answer_latex(self)}$" if self.picture is None or self.steps else None

    def _repr_svg_(self) -> str | None:
        if self.picture is None:
            return None
        from symprob.render.pictures import as_svg

        return as_svg(self.picture)

    def __repr__(self) -> str:
        return f"<symprob.Answer {say(self.heading or (self.question,), CODE)}: {self.status}>"


class Model:
    """What is known. A call that raises `InputError` leaves the model as it was.

    Lines are numbered through everything that the model is told, and derivations cite those numbers.
    `time_limit` is in seconds, for each question. `variant` is the key that picks the values for each `vary`.
    """

    def __init__(
        self, text: str = "", *, name: str = "<text>", time_limit: float = TIME_LIMIT, variant: str | None = None
    ) -> None:
        self.time_limit, self.variant = time_limit, variant
        self.knowledge = Knowledge()
        self.forget()
        self.problem = ""
        self.values: Values = {}
        self._ahead: Mapping[str, Values] = {}  # the values of problems that are still to be read
        self._is_planned = False
        self._so_far: tuple[Model, Problem] | None = None  # a problem that varies, and what was known before it did
        self.lines = 0
        self.questions: tuple[Question, ...] = ()
        if text:
            self.tell(text, name=name)

    @property
    def facts(self) -> Sequence[Fact]:
        """A statement for every time stands for the facts that it has given."""
        made = self.knowledge.names.unrolled_facts()
        return tuple(fact for fact in self.knowledge.facts if fact not in made)

    @property
    def notices(self) -> Sequence[str]:
        """What reading the statements had to say, such as how many rows of a network were rescaled."""
        return self.knowledge.notices

    def copy(self) -> Model:
        """A model that can be told more without changing this one."""
        twin = copy.copy(self)
        with self.knowledge.lock:
            twin.knowledge = self.knowledge.copy()
        return twin

    def forget(self, *, with_conventions: bool = False) -> None:
        """Start again with no facts."""
        old, self.knowledge = self.knowledge, Knowledge()
        self.knowledge.solve = partial(settled_value, self.time_limit)
        self.knowledge.lock, self.knowledge.notices, conventions = old.lock, old.notices, old.names.conventions
        if conventions and not with_conventions:
            self.knowledge.remember(lambda knowledge: setattr(knowledge.names, "conventions", conventions))
            self.knowledge.names.conventions = conventions

    def planned(self, values: Mapping[str, Values]) -> Model:
        """A copy that gives each problem these values, by its number, for text that comes a block at a time."""
        twin = self.copy()
        twin.values, twin._ahead, twin._is_planned = values.get(self.problem, {}), values, True
        return twin

    def tell(self, text: str, *, name: str = "<text>") -> None:
        """Add statements. Any questions among them are kept for `answers`."""
        self._told(text, name)

    def _told(self, text: str, name: str) -> list[Question]:
        with self.knowledge.lock:
            twin = self.copy()
            questions = [question for node in twin.statements(text, name) if (question := twin.take(node))]
            vars(self).update(vars(twin), questions=(*self.questions, *questions))
        return questions

    def ask(self, text: str) -> Answer:
        """Answer one question."""
        source = Source(text, "<question>", self.lines)
        source = self.copy()._varied(source) if self.values else source
        nodes = list(parse(source, self.knowledge.names.parameters))
        if len(nodes) != 1:
            raise InputError("`ask` takes one question; `run` takes several", nodes[1].span if nodes else None)
        if not statements.is_question(nodes[0]):
            raise nodes[0].error("this is not a question; to state it, use `tell`")
        with self.knowledge.lock:
            question = self._asked(nodes[0])
        return self.answer(question)

    def probability(self, *variables: str, given: Mapping[str, object] | None = None) -> Answer:
        """What `ask` gives for `P(X, Y | A = a)`, from `probability("X", "Y", given={"A": "a"})`."""
        if not variables:
            raise InputError("`probability` takes the name of at least one variable")
        text = as_text(variables, given or {})
        span = Span(Source(text, "<question>", self.lines), 0, len(text))
        with self.knowledge.lock:
            question = None if self.values else looked_up(self.knowledge, variables, given or {}, span)
        return self.ask(text) if question is None else self.answer(question)

    def run(self, text: str, *, name: str = "<text>") -> list[Answer]:
        """Add the statements, and answer the questions among them."""
        return self._in_turn(self._told(text, name))

    def answers(self) -> list[Answer]:
        """The answers to the questions that the model was told, each from the statements above it."""
        return self._in_turn(self.questions)

    def _in_turn(self, questions: Sequence[Question]) -> list[Answer]:
        earlier = Earlier()
        return [self.answer(question, earlier) for question in questions]

    def conflict(self) -> tuple[Fact, ...]:
        """A minimal set of the facts that cannot all hold; none if they can. May raise `LimitError`."""
        with self.knowledge.lock, time_limit(self.time_limit):
            return find_conflict(Solver(self.knowledge))

    def statements(self, text: str, name: str = "<text>") -> Iterator[Node]:
        """Parse text one statement at a time. Each must go to `take` before the next is read."""
        source = Source(text, name, self.lines)
        self.lines += len(source.lines)
        if is_network(name):
            first_line = Span(source, 0, len(source.lines[0]) if source.lines else 0)
            return iter([Node("start", first_line, (Node("bif", first_line),))])
        nodes = parse(self._varied(source) if self.values or may_vary(text) or self._ahead else source, _Letters(self))
        return (single for node in nodes for single in statements.each_question(self.knowledge, node))

    def _varied(self, source: Source) -> Source:
        """With the values of its problems written in."""
        from symprob.language.variation import with_values

        current, *others = problems = outline([source], self.problem)
        if not self._is_planned:
            self._carry_on(current)
            self._ahead = {problem.number: self._chosen(problem) for problem in others}
        values = [self.values, *(self._ahead.get(problem.number, {}) for problem in others)]
        parts = (
            with_values(part, own) for problem, own in zip(problems, values, strict=True) for part in problem.parts
        )
        return Source("".join(parts), source.name, source.offset)

    def _carry_on(self, more: Problem) -> None:
        """In the REPL a `require` comes after the facts that it is about, so those may have to be read again."""
        from symprob.language.variation import spelt

        start, problem = self._so_far or (self.copy(), Problem(self.problem))
        if more.choices or more.conditions:
            values = start._chosen(problem.continued(more))
            if any(values[name] != value for name, value in self.values.items()):
                notices, self.knowledge = self.knowledge.notices, start._reading(problem, values).knowledge
                self.knowledge.notices = (*notices, f"from here on, {spelt(values)}")
            self.values = values
            self._check_values(self.knowledge, more.parts[0])
        self._so_far = (start, problem.continued(more)) if self.values else None

    def _chosen(self, problem: Problem) -> Values:
        from symprob.answers.variants import Variants

        return Variants(problem, partial(self._reading, problem), self.time_limit).values(self.variant)

    def _reading(self, problem: Problem, values: Values) -> Model:
        model = self.planned({problem.number: values})
        model.questions = ()
        for part in (*problem.conventions, *problem.parts):
            model.lines = part.source.offset
            model.tell(alone(part), name=part.source.name)
        return model

    def _check_values(self, knowledge: Knowledge, span: Span) -> None:
        for name in self.values.keys() & knowledge.names.parameters:
            raise InputError(f"`{name}` is varied, so it cannot be used in a loaded file or in earlier input", span)

    def _asked(self, statement: Node) -> Question:
        question = asking.ask(self.knowledge, statement)
        points = [Fraction(node.text) for node in statement.all("POINTS")]
        if not (points or self.problem):
            return question
        label = question.label and full_label(self.problem, question.label)
        return replace(question, label=label, problem=self.problem, points=points[0] if points else None)

    def take(self, statement: Node) -> Question | None:
        """Add one statement, or return it as a question. A fact that fails may leave its names behind."""
        if statements.is_question(statement):
            question = self._asked(statement)
            self.knowledge.names.complement = question.knowledge.names.complement  # Later parts keep the notation.
            return question
        if (body := statement.children[-1]).kind == "problem":
            self.forget()
            self.problem, self.values, self._so_far = body.text, self._ahead.get(body.text, {}), None
            return None
        telling.tell(self.knowledge, statement)
        if self.values:
            self._check_values(self.knowledge, statement.span)
        return None

    def answer(self, question: Question, earlier: Earlier | None = None) -> Answer:
        """Questions that share an `earlier` are the parts of one problem, and cite each other's results."""
        return answer(question, self.time_limit, Answer, earlier)

    def __str__(self) -> str:
        return "\n".join(map(UNICODE.in_notation(self.knowledge.names.complement), self.facts))

    def _repr_latex_(self) -> str:
        from symprob.render.typeset.latex import facts_latex

        return f"$\\displaystyle {facts_latex(self.facts, self.knowledge.names.complement)}$"

    def __repr__(self) -> str:
        return f"<symprob.Model with {len(self.facts)} fact{'s' * (len(self.facts) != 1)}>"


class _Letters(Container[str]):
    """A model's parameters as they stand, since a statement may start the model afresh."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def __contains__(self, name: object) -> bool:
        return name in self._model.knowledge.names.parameters


def load(path: str | os.PathLike[str], *, time_limit: float = TIME_LIMIT, variant: str | None = None) -> Model:
    """The model in a `.prob` file, or in a network's."""
    return Model(read_text(Path(path)), name=os.fspath(path), time_limit=time_limit, variant=variant)
