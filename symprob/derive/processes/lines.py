"""The few kinds of line that the working for a process is made of."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from flint import fmpq

from symprob.model.names import Names
from symprob.terms import outcomes
from symprob.terms.derivations import Rule, Step
from symprob.terms.derived import Unknown
from symprob.terms.evaluation import Exact
from symprob.terms.events import TRUE
from symprob.terms.expressions import ONE, Expr, Negative, Prob, Sum, add, multiply
from symprob.terms.facts import Fact
from symprob.terms.outcomes import Words
from symprob.terms.writing import number, tidy, written

T = TypeVar("T")
FEW_LINES, _AT_THE_START, _AT_THE_END = 8, 3, 2


def line(goal: Expr, term: Expr, rule: Rule, *words: object, facts: Iterable[Fact] = (), depth: int = 1) -> Step:
    return Step(goal, term, rule.name, words, tuple(facts), depth)


def remark(rule: Rule, *words: object, facts: Iterable[Fact] = (), depth: int = 1) -> Step:
    return Step(Prob(TRUE), Prob(TRUE), rule.name, words, tuple(facts), depth, is_remark=True)


def ends_of(items: Sequence[T]) -> list[T | None]:
    """All of a few, and else the first and the last with None between them."""
    return [*items] if len(items) <= FEW_LINES else [*items[:_AT_THE_START], None, *items[-_AT_THE_END:]]


def left_out(items: Sequence[object]) -> int:
    return len(items) - _AT_THE_START - _AT_THE_END


def spelt(value: Exact, decimals: bool) -> Expr:
    return number(value, decimals) if isinstance(value, fmpq) else written(tidy(value), decimals)


def times(factor: Expr, other: Expr) -> Expr:
    """With no factor of 1, and with a minus sign in front."""
    if isinstance(factor, Negative):
        return Negative(times(factor.args[0], other))
    return other if factor == ONE else factor if other == ONE else multiply((factor, other))


def total(terms: Iterable[Expr]) -> Expr:
    """A sum in which a chance such as `1 − p` keeps its brackets."""
    parts = list(terms)
    return Sum(*parts) if parts[1:] else add(parts)


def unknowns(names: Names, letters: str, labels: dict[int, str], taken: Collection[str] = ()) -> dict[int, Expr]:
    """Under the first of the letters that is free. States with one label are told apart by primes."""
    used = {name.partition("[")[0] for name in (*names.parameters, *names.variables, *names.labels.values(), *taken)}
    letter = next((letter for letter in (*letters, *"abcdfgmuvwxyz") if letter not in used), letters[0])
    if list(labels.values()) == ["start"]:
        return dict.fromkeys(labels, Unknown(letter))
    counts: dict[str, int] = {}
    found = {}
    for i, label in labels.items():
        counts[label] = counts.get(label, -1) + 1
        found[i] = Unknown(f"{letter}[{label}{'′' * counts[label]}]")
    return found


def typical(names: Mapping[int, Expr]) -> Expr:
    """`k[i]`"""
    letter, bracket, _ = next(iter(names.values())).name.partition("[")
    return Unknown(letter + "[i]" * bool(bracket))


def listed(items: Sequence[Expr]) -> Words:
    """`1, 2 and 3`, or the ends of a long list."""
    return outcomes.listed(("…" if item is None else item,) for item in ends_of(items))


def at_depth(step: Step, depth: int) -> Step:
    return replace(step, depth=depth)
