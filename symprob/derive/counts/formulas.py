"""The pieces that a count is written in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from flint import fmpq

from symprob.terms.expressions import ONE, ZERO, Call, Expr, Negative, Number, Power, Ratio, add, multiply
from symprob.terms.outcomes import Words, listed, say


class Count(NamedTuple):
    """A probability as a formula, what that formula counts, and in how many cases. A `note` has them in brief."""

    term: Expr
    words: Words
    cases: int = 1
    note: str = ""


def side_by_side(counts: Sequence[Count]) -> tuple[Words, tuple[str, ...]] | None:
    """What the reasons for the rows of a table share, and a note for the rest of each. None if they share nothing."""
    reasons = [count.words for count in counts if count.term != ZERO]
    if len({*reasons}) == 1:
        return reasons[0], ()
    leads = {tuple(takewhile(lambda word: not str(word).startswith("; "), words)) for words in reasons}
    if len(leads) != 1 or not (lead := leads.pop()):
        return None
    rests = ("" if count.term == ZERO else count.note or say(count.words[len(lead) :]) for count in counts)
    return lead, tuple(rest.removeprefix("; ") for rest in rests)


def whole(n: int | Expr) -> Expr:
    return Number(fmpq(n)) if isinstance(n, int) else n


def choose(n: int | Expr, k: int | Expr) -> Expr:
    """Even `choose(15, 1)` is written out: before another factor, a bare 15 would read as "15 choose …"."""
    return ONE if k == 0 or whole(n) == whole(k) == ONE else Call.of("choose", whole(n), whole(k))


def perm(n: int, k: int) -> Expr:
    return power(n, k) if k < 2 else factorial(n) if k == n else Call.of("perm", whole(n), whole(k))


def factorial(n: int) -> Expr:
    return ONE if n < 2 else Call.of("factorial", whole(n))


def power(base: int | Expr, exponent: int) -> Expr:
    base = whole(base)
    return ONE if exponent == 0 or base == ONE else base if exponent == 1 else Power(base, whole(exponent))


def times(*factors: int | Expr) -> Expr:
    return multiply(factor for factor in map(whole, factors) if factor != ONE)


def gathered(factors: Iterable[Expr]) -> Expr:
    """A product with equal factors as a power."""
    return times(*(power(factor, count) for factor, count in Counter(factors).items()))


def tallied(terms: Iterable[Expr]) -> Expr:
    """A sum with equal terms as a multiple."""
    return add(times(count, term) for term, count in Counter(terms).items())


def over(top: int | Expr, bottom: int | Expr) -> Expr:
    return whole(top) if whole(bottom) == ONE else Ratio(whole(top), whole(bottom))


def alternating(terms: Iterable[Expr]) -> Expr:
    return add(Negative(term) if i % 2 else term for i, term in enumerate(terms))


def orders(counts: Sequence[int]) -> Expr:
    """The ways to line up things, so many of each kind."""
    counts = sorted(filter(None, counts), reverse=True)
    if len(counts) < 2:
        return ONE
    if len(counts) == 2:
        return choose(sum(counts), counts[1])
    return over(factorial(sum(counts)), (gathered if counts[3:] else multiply)(factorial(n) for n in counts if n > 1))


def listing(items: Iterable[object], last: str = "and") -> str:
    return "".join(listed(zip(map(str, items)), last))
