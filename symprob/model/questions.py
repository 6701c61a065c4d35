"""Questions, with their names resolved."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from symprob.errors import Span
from symprob.model.knowledge import Knowledge
from symprob.terms.events import Each, Event
from symprob.terms.expressions import Expect, Expr, Prob
from symprob.terms.facts import Exclusion, Fact, Independence, Relation
from symprob.terms.variables import Variable

if TYPE_CHECKING:
    from symprob.model.approximations import Lattice, Stretch


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Question:
    """`knowledge` is what stood above the question, and what it assumes. `problem` is its problem's number in a set.

    `method` is a key of `METHODS`. `by elimination` may name the `order` of the variables.
    """

    knowledge: Knowledge
    span: Span
    label: str | None
    assumptions: tuple[Fact, ...]
    resized: Callable[[int], Question] | None = None  # the same, with that number for each n of `X[1..n]`
    problem: str = ""
    points: Fraction | None = None
    method: str | None = None
    method_span: Span | None = None
    order: tuple[Variable, ...] = ()

    @property
    def terms(self) -> tuple[Expr, ...]:
        """What it is about. Each variable that it names is in one of these."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class OfTerm(Question):
    term: Expr

    @property
    def terms(self) -> tuple[Expr, ...]:
        return (self.term,)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Evaluate(OfTerm):
    """A number, or one for each of `rows`."""

    rows: list[dict[Variable, int]]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class EvaluateDerived(Evaluate):
    """A term with a long-run share, a wait, an intervention, a utility or an entropy in it."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Classify(Question):
    """The `classes`, `period` or the like of a chain, or of one of its states."""

    word: str
    about: Event

    @property
    def terms(self) -> tuple[Expr, ...]:
        return (Prob(self.about),)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ListAtoms(Evaluate):
    """`atoms`: the rows of a joint distribution, known or not."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Cumulate(OfTerm):
    """`P(X <= x)` for each value x of a listed variable."""

    term: Prob
    variable: Variable
    sign: str

    @property
    def distribution(self) -> Prob:
        return Prob(Each(self.variable))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Locate(OfTerm):
    """`mode`, `quantile` or `hdi` of a distribution, or a continuous `posterior` itself."""

    distribution: Prob
    word: str
    level: fmpq | None = None

    @property
    def terms(self) -> tuple[Expr, ...]:
        return (self.distribution,)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Combine(OfTerm):
    """Arithmetic in which the `parts` stand, as in `quantile(X, 75%) - quantile(X, 25%)`."""

    parts: tuple[Locate, ...]

    @property
    def terms(self) -> tuple[Expr, ...]:
        return (self.term, *(part.distribution for part in self.parts))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ProveChain(Question):
    """`sides[0] operators[0] sides[1] …`, in each of `rows`.

    A claim that one of some `alternatives` holds is that the product of their differences is 0.
    """

    alternatives: tuple[Relation, ...] = ()
    sides: tuple[Expr, ...]
    operators: tuple[str, ...]
    rows: list[dict[Variable, int]]

    @property
    def terms(self) -> tuple[Expr, ...]:
        return self.sides

    def links(self, sides: Iterable[Expr] | None = None) -> list[Relation]:
        """Each comparison of two neighbours, among its own sides or those that stand for them in a row."""
        pairs = pairwise(self.sides if sides is None else sides)
        return [Relation(left, sign, right) for (left, right), sign in zip(pairs, self.operators, strict=True)]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ProveDerived(ProveChain):
    """A claim about such numbers as `EvaluateDerived` asks for."""

    def between(self, sides: Iterable[Expr]) -> ProveChain:
        """The plain claim that has these for its sides."""
        own = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "sides"}
        return ProveChain(sides=tuple(sides), **own)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ProveFact(Question):
    claim: Independence | Exclusion

    @property
    def terms(self) -> tuple[Expr, ...]:
        return tuple(map(Prob, self.claim.events))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ProveEquivalent(Question):
    """`left iff right`. The first direction assumes the left side."""

    directions: tuple[ProveChain | ProveFact, ...]

    @property
    def terms(self) -> tuple[Expr, ...]:
        return tuple(term for way in self.directions for term in way.terms)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ProveLaw(Question):
    """`prove subject ~ law`, where the law is as it was typed."""

    subject: Expr
    law: Expr
    family: str
    arguments: tuple[Expr, ...]

    @property
    def terms(self) -> tuple[Expr, ...]:
        return (self.subject,)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Express(OfTerm):
    using: tuple[Prob, ...]

    @property
    def terms(self) -> tuple[Expr, ...]:
        return (self.term, *self.using)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Eliminate(OfTerm):
    """`by elimination`, or `by enumeration`, in a network that has no numbers."""

    term: Prob
    method: str


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Factorise(OfTerm):
    term: Prob
    keeps_order: bool = False


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FactoriseAll(Question):
    """`factor P(stem[1..size] | given)`, where `size` is a letter."""

    stem: str
    size: str
    given: Event

    @property
    def terms(self) -> tuple[Expr, ...]:
        return (Prob(self.given),)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ApplyRules(OfTerm):
    """`rewrite`. Each rule comes with its place, for the error if it does not apply."""

    rules: tuple[tuple[str, Span], ...]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Draw(Question):
    """A picture. pictures.py has the kinds."""


class Approximation(NamedTuple):
    """`stretch` is the event, with its ends moved off the `lattice` if it is corrected for continuity."""

    event: Event
    stretch: Stretch
    lattice: Lattice | None = None
    taken_as_whole: tuple[Variable, ...] = ()
    condition: Approximation | None = None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Approximate(Question):
    """`clt(S > 110)`."""

    approximation: Approximation

    @property
    def terms(self) -> tuple[Expr, ...]:
        return tuple(Expect(word, (self.approximation.stretch.subject,)) for word in ("E", "Var"))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ApproximateLaw(Approximate):
    """`clt(S)`, or with a `level`, `clt(quantile(S, 0.9))`."""

    level: Expr | None = None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CountRarely(Approximate):
    """`poisson(X <= 2)`."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BoundTail(Approximate):
    """`P(X >= 75) by markov`. With an `aim` for that probability, it asks which values of the `letter` are enough."""

    method: str
    method_span: Span
    aim: Relation | None = None
    letter: Expr = None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Maximise(OfTerm):
    """`argmax(term for letter)`, or if it `is_least` `argmin`."""

    letter: Expr
    is_least: bool = False


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Choose(OfTerm):
    """`argmax` or `argmin` among `options`, each a value and the term for it.

    They are the rows of `term` if it has any. If they are values of a parameter, that is the `letter`.
    """

    spelt: Expr
    options: tuple[tuple[Expr, Expr], ...]
    letter: Expr | None = None
    is_least: bool = False


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FindRelatives(Question):
    """The `blanket`, `parents` or the like of a node."""

    word: str
    node: Variable

    @property
    def terms(self) -> tuple[Expr, ...]:
        return (Prob(Each(self.node)),)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TakeLimit(OfTerm):
    """`limit(term, letter -> end)`."""

    letter: Expr
    end: Expr


def terms_of(question: Question) -> tuple[Expr, ...]:
    """The numbers that it asks for or compares, as they were typed."""
    if isinstance(question, OfTerm):
        return (question.term,)
    return question.sides if isinstance(question, ProveChain) else ()
