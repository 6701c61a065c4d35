"""What a question comes back with: its outcome, and the steps that lead there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby
from typing import Literal, NamedTuple

from symprob.errors import Span
from symprob.terms.events import Event, Variable
from symprob.terms.expressions import Expr
from symprob.terms.facts import Fact
from symprob.terms.pictures import Picture
from symprob.terms.printer import UNICODE, Printable

Status = Literal["exact", "undetermined", "contradictory", "undefined", "proved", "refuted", "approximate", "unknown"]
Words = tuple[str | Printable, ...]
# Where among a reason's words its citation goes, if not at the end.
WHERE = "<where>"


def say(words: Words, show: Callable[[Printable], str] = UNICODE, plain: Callable[[str], str] = str) -> str:
    return "".join(plain(word) if isinstance(word, str) else show(word) for word in words)


def cite(facts: Iterable[Fact], noun: str = "line") -> str:
    """Where the facts stand, as `lines 1–3, 7`."""
    facts = list(facts)
    numbers = sorted({fact.span.number for fact in facts if fact.span and not fact.assumed})
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])]
    places = ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)
    parts = [f"{noun}{'s' if len(numbers) > 1 else ''} {places}"] if numbers else []
    return " and ".join([*parts, "assumed"] if any(fact.assumed for fact in facts) else parts)


class Cited(NamedTuple):
    """Among the words of a clash: the place of these facts."""

    facts: tuple[Fact, ...]


@dataclass(frozen=True)
class Step:
    """A true equation, `goal = expression`, with the rule that gives it and the facts that it uses.

    `depth` is 0 in the main calculation and more in a side calculation. `substeps` are small steps that a
    teacher would do in the head. `parts` names the pieces of Bayes' rule, each with its value.
    A step that `stands_alone` is an equation in its own right, not the next line of the one above.
    One that `is_remark` is too large to read, or says nothing that its reason does not: only the reason is shown.
    """

    goal: Expr
    expression: Expr
    rule: str
    words: Words = ()
    facts: tuple[Fact, ...] = ()
    depth: int = 0
    substeps: tuple[Step, ...] = ()
    parts: tuple[tuple[str, Expr, Expr], ...] = ()
    stands_alone: bool = False
    is_remark: bool = False

    @property
    def reason(self) -> str:
        return say(self.explained()) or self.rule

    def explained(self, noun: str = "line") -> Words:
        where = cite(self.facts, noun)
        words = self.words if WHERE in self.words else (*self.words, WHERE)
        return tuple((f" ({where})" if where else "") if word is WHERE else word for word in words)


class Atom(NamedTuple):
    event: Event
    when: dict[Variable, int]
    probability: Expr


class Witness(NamedTuple):
    """A distribution that fits the facts: its atomic events of positive probability, its parameters, and what the
    question's terms come to in it."""

    atoms: tuple[Atom, ...]
    parameters: tuple[tuple[Expr, Expr], ...] = ()
    values: tuple[tuple[Expr, Expr], ...] = ()


class Clash(NamedTuple):
    """Why facts conflict, in words. `rounding` says that they would agree if their decimals were rounded values."""

    words: tuple[str | Printable | Cited, ...]
    rounding: bool = False

    def explained(self, noun: str = "line") -> Words:
        return tuple(_place(word.facts, noun) if isinstance(word, Cited) else word for word in self.words)


def _place(facts: Sequence[Fact], noun: str) -> str:
    return cite(facts, noun).replace("assumed", "the assumption")


def names_in(world: dict[Variable, int]) -> dict[str, str]:
    return {variable.name: variable.values[index].name for variable, index in world.items()}


class Outcome(NamedTuple):
    """What is true of one number that was asked for. `why` explains `undefined` and `unknown`.

    `choices` lists the values of an undetermined number that has only a few.
    """

    status: Status
    value: Expr | None = None
    bounds: tuple[Expr, Expr] | None = None
    attained: tuple[bool, bool] | None = None
    why: Words = ()
    choices: tuple[Expr, ...] = ()


class Row:
    """One row of a question. Its `term` may be given as a function, since a long distribution seldom needs them all."""

    __slots__ = ("_term", "outcome", "when")

    def __init__(self, when: dict[Variable, int], term: Expr | partial[Expr], outcome: Outcome) -> None:
        self.when, self._term, self.outcome = when, term, outcome

    @property
    def term(self) -> Expr:
        if isinstance(self._term, partial):
            self._term = self._term()
        return self._term

    @property
    def names(self) -> dict[str, str]:
        return names_in(self.when)


def _nothing() -> tuple[()]:
    return ()


@dataclass
class Result:
    """One question's result. The costly parts are functions, called when first asked for.

    `question` is the term that the steps start from. `heading` is the whole question, where it is more than that.
    `is_formula` says that the values are in terms of other probabilities, as `express` gives them.
    `notes` are remarks on the answer, such as that a count of 0 decided it.
    """

    question: Printable
    span: Span
    outcome: Outcome
    label: str | None = None
    assumptions: tuple[Fact, ...] = ()
    rows: tuple[Row, ...] = ()
    conflicting: tuple[Fact, ...] = ()
    complement: str | None = None
    heading: Words = ()
    is_formula: bool = False
    notes: tuple[Words, ...] = ()
    picture: Picture | None = None
    free_parameters: tuple[int, int] | None = None
    find_clash: Callable[[], Clash | None] = field(default=lambda: None, repr=False)
    find_needs: Callable[[], Sequence[tuple[Fact, ...]]] = field(default=_nothing, repr=False)
    find_steps: Callable[[], Sequence[Step]] = field(default=_nothing, repr=False)
    find_provided: Callable[[], Sequence[Fact]] = field(default=_nothing, repr=False)
    find_witnesses: Callable[[], Sequence[Witness]] = field(default=_nothing, repr=False)

    @property
    def status(self) -> Status:
        return self.outcome.status

    @property
    def value(self) -> Expr | dict[str | tuple[str, ...], Expr] | None:
        """A SymPy number or formula. For rows, a mapping from each row's value, or tuple of values, to those."""
        if self.rows and self.status == "exact":
            keys = (tuple(row.names.values()) for row in self.rows)
            return {key if key[1:] else key[0]: row.outcome.value for key, row in zip(keys, self.rows, strict=True)}
        return self.outcome.value

    @property
    def bounds(self) -> tuple[Expr, Expr] | None:
        return self.outcome.bounds

    @property
    def attained(self) -> tuple[bool, bool] | None:
        return self.outcome.attained

    @property
    def conflict(self) -> list[int]:
        """The lines of a minimal set of facts that cannot all hold."""
        return sorted({fact.span.number for fact in self.conflicting if fact.span})

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(self.find_steps())

    @cached_property
    def provided(self) -> tuple[Fact, ...]:
        """What must hold for the answer to apply, beyond the facts."""
        return tuple(self.find_provided())

    @cached_property
    def needs(self) -> tuple[tuple[Fact, ...], ...]:
        """Alternatives, each of which would settle the question. `P(a) = p`, with a new p, asks for a value."""
        return tuple(self.find_needs())

    @cached_property
    def clash(self) -> Clash | None:
        return self.find_clash()

    @cached_property
    def witnesses(self) -> tuple[Witness, ...]:
        return tuple(self.find_witnesses())
