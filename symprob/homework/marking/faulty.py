"""A named mistake: a faulty rule, with what the instructor and the student are told."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from symprob.derive.board import Board
from symprob.terms.expressions import Expr, Prob

FaultyRule = Callable[[Board, Prob], Iterator[Expr]]


class Mistake(NamedTuple):
    """In the `advice`, `{goal}` is the probability that went wrong, and `{instead}` what took its place."""

    name: str
    title: str
    advice: str = ""
    rule: FaultyRule | None = None


def mistake(title: str, advice: str) -> Callable[[FaultyRule], Mistake]:
    """The mistake takes its name from the function."""
    return lambda rule: Mistake(rule.__name__.replace("_", "-"), title, advice, rule)


def mistakes_in(module: Mapping[str, object]) -> list[Mistake]:
    return [own for own in module.values() if isinstance(own, Mistake)]
