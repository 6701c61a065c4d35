"""`tree`, `table`, `venn`, `graph` and `plot`, with their names resolved."""

from __future__ import annotations

from dataclasses import dataclass, field

from symprob.errors import Span
from symprob.model.knowledge import Knowledge
from symprob.model.questions import Draw
from symprob.terms.events import Event
from symprob.terms.expressions import Expr, Prob
from symprob.terms.facts import Fact

MAX_PARTS = 1_024


@dataclass(frozen=True)
class Split:
    """The cases that a tree or a table splits into, and those of them that were named. Any, if none was."""

    cases: tuple[Event, ...]
    named: frozenset[Event] | None = None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DrawBreakdown(Draw):
    """A `tree` or a `table`, of some levels or for one question. Without a `population`, a round one is chosen."""

    word: str
    items: tuple[Event, ...]
    given: Event
    levels: tuple[Split, ...]
    asked: Prob | None
    population: Expr | None
    is_counted: bool

    @property
    def terms(self) -> tuple[Expr, ...]:
        return (*map(Prob, (*self.items, self.given)), *filter(None, [self.asked]))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DrawVenn(Draw):
    """A circle for each of the `events`. Unless they `are_named`, they are the parts of the question to be `shaded`.

    That is a probability or a head count.
    """

    events: tuple[Event, ...]
    are_named: bool
    given: Event
    shaded: Expr | None
    population: Expr | None
    is_counted: bool

    @property
    def terms(self) -> tuple[Expr, ...]:
        return tuple(map(Prob, (*self.events, self.given)))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DrawGraph(Draw):
    """The whole network, or as much of it as lies above the variables that it is `about`."""

    about: Prob

    @property
    def terms(self) -> tuple[Expr, ...]:
        return (self.about,)


@dataclass(frozen=True)
class Plotted:
    """One column of a plot. Its `knowledge` has its own `assumptions` in it."""

    knowledge: Knowledge = field(repr=False)
    distribution: Prob
    span: Span
    assumptions: tuple[Fact, ...] = ()

    @property
    def event(self) -> Event | None:
        """What is to be shaded, in `plot P(a < X < b)`."""
        return None if self.distribution.event.is_variable else self.distribution.event


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DrawPlot(Draw):
    cases: tuple[Plotted, ...]

    @property
    def terms(self) -> tuple[Expr, ...]:
        return tuple(case.distribution for case in self.cases)
