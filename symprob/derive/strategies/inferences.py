"""A question as hypotheses and observations, which is how `by odds`, `by updating` and `by frequencies` see it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symprob.derive.board import Board
from symprob.terms.events import TRUE, Each, Event, conjuncts, restrict
from symprob.terms.expressions import Prob
from symprob.terms.facts import Fact
from symprob.terms.variables import worlds


class Hypotheses(NamedTuple):
    """Cases of which exactly one holds, and the `facts` that say so.

    `whole` stands for each case in turn, if they are the values of variables. The question is about the cases at the
    places `asked` together; without any, it is about each.
    """

    cases: tuple[Event, ...]
    asked: tuple[int, ...] | None
    whole: Event | None = None
    facts: tuple[Fact, ...] = ()


class Inference(NamedTuple):
    """The `background` is part of the condition too, but known from the start."""

    question: Prob
    hypotheses: Hypotheses
    observations: tuple[Event, ...]
    background: tuple[Event, ...] = ()


def hypotheses_for(board: Board, event: Event) -> Iterator[Hypotheses]:
    """The partitions that an event belongs to, the finest first."""
    names = board.names
    if all(part.is_variable for part in conjuncts(event)) and event is not TRUE:
        cases = (names.instantiate(Prob(event), world).event for world in worlds(event.variables))
        yield Hypotheses(tuple(cases), None, event)
        return
    for fact in board.exclusions:
        places = [i for i, member in enumerate(fact.members) if member.identity == event.identity]
        if fact.exhaustive and places:
            yield Hypotheses(fact.members, (places[0],), facts=(fact,))
    if len(event.variables) == 1 and event.is_listed and len((variable := event.variables[0]).values) > 2:
        indices = range(len(variable.values))
        asked = tuple(i for i in indices if restrict(event, {variable: i}) is TRUE)
        yield Hypotheses(tuple(names.literal(variable, i) for i in indices), asked, Each(variable))
    yield Hypotheses((event, names.opposite(event)), (0,))


def inferences(board: Board, prob: Prob) -> Iterator[Inference]:
    """Ways to see a question, the most natural first. Some facts are stated only under part of its condition."""
    given = tuple(dict.fromkeys(conjuncts(prob.given)))
    causes = tuple(part for part in given if board.rank(part) < board.rank(prob.event))
    for background in dict.fromkeys([causes, (), *(_without(given, part) for part in reversed(given))]):
        observations = tuple(part for part in given if part not in background)
        for hypotheses in hypotheses_for(board, prob.event) if observations else ():
            yield Inference(prob, hypotheses, observations, background)


def _without(events: Sequence[Event], event: Event) -> tuple[Event, ...]:
    return tuple(other for other in events if other is not event)
