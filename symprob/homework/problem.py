"""The teacher's problem: its questions, each with what is needed to mark it."""

from __future__ import annotations

import re
from collections.abc import Hashable
from contextlib import suppress

from flint import fmpq

from symprob.api import Model
from symprob.caching import cached_property
from symprob.errors import InputError, LimitError, Source, SymprobError
from symprob.homework.laws import NAMED_LAW, as_equations, law_claims, read_law
from symprob.homework.marking.diagnosis import Diagnosis
from symprob.homework.marks import UnreadableError
from symprob.homework.origins import Origins
from symprob.homework.reading.orders import Labels
from symprob.homework.reading.rows import by_rows
from symprob.homework.reading.vocabulary import Vocabulary
from symprob.homework.reading.wording import Wording
from symprob.homework.setting import Setting
from symprob.homework.truth import Truth, parts
from symprob.language import asking
from symprob.language.parser import parse
from symprob.limits import time_limit
from symprob.model.independence import as_independence
from symprob.model.questions import Classify, Evaluate, Express, Locate, ProveChain, ProveFact, ProveLaw, Question
from symprob.sets.problems import labelled
from symprob.terms.comparisons import identity
from symprob.terms.derived import Worth
from symprob.terms.events import TRUE, Event, Is, Xor, as_value
from symprob.terms.expressions import (
    ONE,
    Call,
    Choice,
    Expect,
    Expr,
    Prob,
    Random,
    Summary,
    Term,
    Vector,
    parameters,
    probabilities,
    quantities,
    row_variables,
    value_of,
)
from symprob.terms.facts import Fact, Independence, cases_of
from symprob.terms.printer import CODE, UNICODE
from symprob.terms.processes import Decision
from symprob.terms.variables import are_finite
from symprob.terms.writing import written

_MAX_ROWS = 1_000
_MAX_OPERANDS = 4
_CANNOT_MARK = (
    "symprob cannot mark this question; it marks one whose answer is a number, a formula, a distribution, "
    "a choice, a path or some states, `express`, and `prove` of a relation or an independence"
)
_IN_PIECES = "the answer is a formula in pieces; ask for each by itself, as in `P(X <= x) assuming 0 < x < 1`"


class UnmarkableError(SymprobError):
    """The problem has no answer to mark against: its facts conflict, or the solver could not finish."""


class Task:
    """One question. `targets` are the numbers that it asks for, one for each row.

    `prose` is its problem's text, with the wording in comments. `variant` spells the values that were varied.
    """

    def __init__(self, model: Model, question: Question, label: str, prose: str = "", variant: str = "") -> None:
        self.prose, self.variant = prose or question.span.source.text, variant
        self.question, self.label, self.seconds = question, label, model.time_limit
        provable = isinstance(question, ProveChain) or (
            isinstance(question, ProveFact) and isinstance(question.claim, Independence)
        )
        self.is_named = _is_named(question)
        if not (provable or self.is_named or isinstance(question, Evaluate | Express | Locate)):
            raise InputError(_CANNOT_MARK, question.span)
        self._model, typed = model, {*question.knowledge.names.parameters}
        self.answer = model.answer(question)
        self.answer.verify(with_steps=False)
        if self.answer.status in ("contradictory", "unknown"):
            raise UnmarkableError(f"{question.span.source.name}: nobody was marked, because of this\n{self.answer}")
        names = question.knowledge.names
        if isinstance(question, Locate) and names.parameters.keys() != typed:  # The x that a quantile was solved for.
            names = names.copy()
            names.parameters = {name: names.parameters[name] for name in names.parameters if name in typed}
        self.truth, self.vocabulary = Truth(question.knowledge), Vocabulary(names, self.locate)
        self.setting, self.wording = Setting(question.knowledge), Wording(self.prose, names)
        self.diagnosis = Diagnosis(self.truth, names)
        self.show = UNICODE.in_notation(names.complement)
        self.term: Expr = ONE
        self.targets: list[Expr] = []
        self.values: list[fmpq] = []  # of the targets that are plain fractions
        self._same: dict[tuple[Prob, Prob], bool] = {}
        self._laws: dict[str, bool] = {}
        self._using: set[Hashable] = set()
        self._law: ProveLaw | None = None  # the answer, where that is a distribution other than a Beta
        if self.is_named:
            pass
        elif isinstance(question, Evaluate):
            if len(question.rows) > _MAX_ROWS:
                raise InputError(f"a question to be marked has at most {_MAX_ROWS:,} rows", question.span)
            if (value := self.answer.outcome.value) is not None and value.has(Choice) and parameters(question.term):
                raise InputError(_IN_PIECES, question.span)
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
        self.labels = Labels(row_variables(self.term), self.wording)
        self.keys = list(map(identity, self.targets))
        with time_limit(self.seconds), suppress(LimitError):
            self.values = [value for target in self.targets if (value := self.truth.fraction(target)) is not None]

    def locate(self, text: str) -> Expr | None:
        """A side that only a question can be: a mode, a quantile, or a distribution by its name."""
        names = self.question.knowledge.names
        if self._law is not None and NAMED_LAW.match(text):
            return self._parameters(self._law, text)
        if not text.startswith(("mode", "median", "quantile")) and are_finite(names.variables.values()):
            return None
        question = asking.ask(self.question.knowledge, next(parse(Source(text), names.parameters)))
        return self._as_numbers(question) if isinstance(question, Locate) else None

    def _as_numbers(self, question: Locate) -> Expr | None:
        """A mode or a quantile that is one number, or the parameters of a named distribution, under its name."""
        value = self._model.answer(question).outcome.value
        if isinstance(value, Call) and question.word == "posterior":
            event, given = question.distribution.event, question.distribution.given
            law = read_law(question.knowledge, value_of(event.variables[0]), CODE(value))
            self._law = law if question is self.question and law.family != "Beta" else self._law
            shapes = [Summary(f"{law.family} {name}", (Random(event),), given) for name in "ab"[: len(law.arguments)]]
            self.truth.located.update(zip(map(identity, shapes), law.arguments, strict=True))
            return Vector(*shapes)
        if value is None or isinstance(value, Term) or not value.is_number:
            return None
        self.truth.located[identity(question.term)] = written(value)
        return question.term

    def _parameters(self, right: ProveLaw, text: str) -> Expr:
        own = read_law(self.question.knowledge, right.subject, text)
        if own.family != right.family:  # A Gamma may be an exponential, so this is no proof of a mistake.
            raise InputError("this names another family than symprob's answer does")
        return Vector(*own.arguments)

    def with_laws_as_answers(self, text: str, line: int) -> str:
        if self._law is None or not isinstance(self.question, Locate):
            return text
        if not NAMED_LAW.search(text):
            raise UnreadableError("this question asks for a distribution, and no name of one is here", line)
        return as_equations(text, CODE(self._law.subject), CODE(self.question.distribution))

    def has_law(self, text: str) -> bool:
        """Whether a student's `X ~ Poisson(4)` holds, or says nothing about the problem's variables."""
        if text not in self._laws:
            claims = law_claims(self.question.knowledge.names, text)
            self._laws[text] = not claims or any(map(self._is_proved, claims))
        return self._laws[text]

    def _is_proved(self, claim: str) -> bool:
        knowledge = self.question.knowledge
        try:
            question = asking.ask(knowledge, next(parse(Source(claim), knowledge.names.parameters)))
        except InputError:
            return False
        return self._model.answer(question).status == "proved"

    @property
    def is_open(self) -> bool:
        """Whether the facts leave the answer unsettled."""
        return self.answer.status in ("undetermined", "refuted")

    @cached_property
    def text(self) -> str:
        text = self.question.span.text
        return (
            re.sub(r"^\([\w.]+\)", "", text).strip()
            if self.question.problem
            else text.removeprefix(f"({self.label})").strip()
        )

    @cached_property
    def sizes(self) -> list[fmpq]:
        """The numbers that it asks for, to many digits where they are not fractions."""
        with time_limit(self.seconds), suppress(LimitError):
            return [abs(value) for target in self.targets if (value := self.truth.number(target)) is not None]
        return []

    @cached_property
    def answer_keys(self) -> set[Hashable]:
        """The question and its answer, in the forms that a later answer may use."""
        return {*self.keys, *self.values, *(1 - value for value in self.values)}

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        """Those that bear on the question."""
        return self.truth.solver.facts(*self.subjects)

    @cached_property
    def subjects(self) -> list[Expr]:
        claim = self.independence
        if claim is None:
            return self.targets or [self.term]
        return [Prob(next(cases_of([event], self.question.knowledge.names.literal))) for event in claim.events]

    @cached_property
    def independence(self) -> Independence | None:
        """The claim, where the question is whether things are independent."""
        question = self.question
        if isinstance(question, ProveFact):
            return question.claim if isinstance(question.claim, Independence) else None
        if not isinstance(question, ProveChain) or list(question.operators) != ["="] or row_variables(*question.sides):
            return None
        return None if None in map(self.truth.fraction, question.sides) else as_independence(*question.sides)

    @cached_property
    def has_numbers(self) -> bool:
        """Whether the facts give each thing that is asked about a probability."""
        return all(not row_variables(term) and self.truth.fraction(term) is not None for term in self.subjects)

    @cached_property
    def origins(self) -> Origins:
        return Origins(self.question.knowledge, self.truth, self.subjects, self.prose)

    @cached_property
    def operands(self) -> list[Expr]:
        """What a mean or a variance may be of, the likeliest first."""
        asked = [part.operands[0] for part in quantities(*self.targets) if isinstance(part, Expect)]
        return list(dict.fromkeys([*asked, *map(value_of, self.setting.numeric[:_MAX_OPERANDS])]))

    @cached_property
    def given(self) -> Event:
        return self.term.given if isinstance(self.term, Expect) else TRUE

    @cached_property
    def is_marginal(self) -> bool:
        """Whether the question is itself what Bayes' rule calls the evidence."""
        return isinstance(self.term, Prob) and self.term.given is TRUE and as_value(self.term.event) is not None

    @cached_property
    def asks_negatively(self) -> bool:
        """Whether the question may be put in words such as `no sixes`."""
        return self.wording.asks_negatively or bool(re.search(r"(?:[^<>]=|<) ?[01]\b|!=", self.text))

    @cached_property
    def siblings(self) -> list[fmpq]:
        """The answers to the same question about the other cases."""
        if not isinstance(self.term, Prob) or len(self.values) != 1:
            return []
        names, own = self.question.knowledge.names, as_value(self.term.event)
        cases = ((v, i) for v in self.origins.variables for i in range(len(v.values)))
        rivals = (
            Prob(names.literal(*case), self.term.given) for case in cases if own and self.setting.are_rivals(case, own)
        )
        return [1 - self.values[0], *(value for term in rivals if (value := self.truth.fraction(term)) is not None)]

    @cached_property
    def best_choices(self) -> list[Event]:
        """Those whose expected utility is the `MEU` that is asked for."""
        if not isinstance(self.term, Worth) or self.term.word != "MEU":
            return []
        decisions = (fact.variable for fact in self.question.knowledge.facts if isinstance(fact, Decision))
        choices = (Is(variable, i) for variable in decisions for i in range(len(variable.values)))
        return [own for own in choices if self.truth.equal(self.term, Worth.of("EU", own, self.term.given))]

    def is_the_same(self, prob: Prob, target: Prob) -> bool:
        """Whether it is the target in other words, as `P((A ∪ B)')` is `P(A' ∩ B')`."""
        if (prob, target) not in self._same:
            pairs = ((prob.event, target.event), (prob.given, target.given))
            alike = self.truth.fraction(prob) == self.truth.fraction(target) and not row_variables(prob)
            self._same[prob, target] = alike and all(self.origins.twin.fraction(Prob(Xor(pair))) == 0 for pair in pairs)
        return self._same[prob, target]

    def is_final(self, term: Expr) -> bool:
        """Whether an answer may end with this: a number, a formula in parameters, or what `express` allows."""
        unsolved = any(part.is_Symbol and self._is_to_be_found(part) for part in parts(term))
        return not unsolved and all(identity(part) in self._using for part in quantities(term))

    def _is_to_be_found(self, parameter: Expr) -> bool:
        stated = parameter in self.question.knowledge.names.constants
        return parameter in self.targets or (not stated and self.truth.fraction(parameter) is not None)


def _is_named(question: Question) -> bool:
    """Whether its answer is a choice, some states or a path."""
    if isinstance(question, Locate):
        return question.word == "mode" and bool(question.distribution.event.variables[1:])
    return isinstance(question, Classify) or (
        isinstance(question, Evaluate) and getattr(question.term, "word", "") == "best"
    )


def tasks_of(model: Model, prose: str = "", variant: str = "") -> list[Task]:
    tasks = [Task(model, own, own.label or "", prose, variant) for own in labelled(model.questions).values()]
    try:
        conflict = model.conflict()  # Facts below the last question may be at fault too.
    except LimitError:
        conflict = ()
    if conflict:
        raise UnmarkableError(f"nobody was marked, because of this\n{model.ask('P(true)')}")
    return tasks
