"""What can be true of a number that was asked for, and the words that go with it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Literal, NamedTuple, TypeVar

from symprob.terms.events import Each
from symprob.terms.expressions import Expr
from symprob.terms.facts import Fact
from symprob.terms.printer import UNICODE, Printable
from symprob.terms.variables import Variable

Status = Literal["exact", "undetermined", "contradictory", "undefined", "proved", "refuted", "approximate", "unknown"]
Words = tuple[str | Printable, ...]
# Where among a reason's words its citation goes, if not at the end.
WHERE = "<where>"
# Where the numbers of a line come from. Each is a word by itself, so that it can be recognised.
COUNTED, FOUND_ABOVE, FOUND_EARLIER = "counted", "found above", "found earlier"
T = TypeVar("T")


def found_in(*, above: bool, earlier: bool, lead: str = "found ") -> str:
    """The word for numbers from lines above, from earlier parts of the problem, or from both."""
    return lead + " and ".join(["above"] * above + ["earlier"] * earlier) if above or earlier else ""


ALSO = " and "
# Each such word, and what it becomes if the earlier part is on the same page.
AS_ABOVE: dict[object, str] = {
    found_in(above=above, earlier=earlier, lead=lead): found_in(above=True, earlier=False, lead=lead)
    for lead in ("found ", ALSO)
    for above, earlier in ((True, False), (False, True), (True, True))
}


def joined(reasons: Iterable[Words], separator: str = "; ") -> Words:
    """Each of these reasons once."""
    return tuple(word for reason in dict.fromkeys(reasons) for word in (separator, *reason))[1:]


def linked(
    phrases: Iterable[tuple[T, ...]], between: tuple[T, ...], last: tuple[T, ...] | None = None
) -> tuple[T, ...]:
    """All of these, repeated or not, with another link before the `last` if one is given."""
    parts = list(phrases)
    links = [(), *[between] * (len(parts) - 2), between if last is None else last]
    return tuple(word for link, part in zip(links, parts, strict=False) for word in (*link, *part))


def listed(phrases: Iterable[tuple[T | str, ...]], last: str = "and") -> tuple[T | str, ...]:
    """`a, b and c`"""
    return linked(phrases, (", ",), (f" {last} ",))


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


def in_words(variables: Sequence[Variable], most: int = 6) -> Words:
    """`A, B and C`"""
    if len(variables) > most:
        return Each(variables[0]), ", ", Each(variables[1]), f" and {len(variables) - 2} more"
    return listed((Each(variable),) for variable in variables)
