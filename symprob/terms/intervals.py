"""Events that put continuous chances in intervals, under any connectives."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from flint import fmpq

from symprob.limits import check_time
from symprob.terms.events import FALSE, TRUE, Event, Within, all_of, conjuncts, restrict


def intervals_in(event: Event) -> list[Within]:
    return [event] if isinstance(event, Within) else [found for part in event.parts for found in intervals_in(part)]


def in_pieces(event: Event) -> Iterator[Event]:
    """Exclusive events that make up this one but for single points, each with its intervals joined to it by `and`."""
    nested = [found for part in conjuncts(event) if not isinstance(part, Within) for found in intervals_in(part)]
    if not nested:
        yield event
        return
    chance = nested[0].variable
    ends = (end for found in intervals_in(event) if found.variable is chance for end in (found.low, found.high))
    for low, high in pairwise(sorted({fmpq(0), fmpq(1), *(end for end in ends if 0 < end < 1)})):
        check_time()
        piece = Within(chance, low, high, (), ())
        if (rest := restrict(_inside(event, piece), {})) is not FALSE:
            yield from in_pieces(all_of((piece, rest)))


def _inside(event: Event, piece: Within) -> Event:
    """The event where the chance lies in a piece that none of its intervals cuts."""
    if isinstance(event, Within) and event.variable is piece.variable:
        return TRUE if event.low <= piece.low and piece.high <= event.high else FALSE
    return event.with_parts(_inside(part, piece) for part in event.parts)
