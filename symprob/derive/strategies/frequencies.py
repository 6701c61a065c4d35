"""`by frequencies`: follow a round population through the hypotheses and the observations, and count."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from math import lcm

import sympy

from symprob.derive.board import Board
from symprob.derive.context import Context, NotApplicableError
from symprob.derive.rules import methods
from symprob.derive.strategies.inferences import Inference, hypotheses_for, inferences
from symprob.derive.strategies.working import Working, derive_by, independence
from symprob.terms.derivations import Derivation
from symprob.terms.events import TRUE, Event, conjuncts
from symprob.terms.expressions import ALPHA, ZERO, Expr, Prob, Product, Ratio, Vector, add, row_variables
from symprob.terms.facts import Fact
from symprob.terms.outcomes import Words
from symprob.terms.printer import CODE
from symprob.terms.rows import vector
from symprob.terms.writing import written

_SMALLEST = 100
# With more cases than this, their counts are worked out together, as a vector.
_MAX_APART = 4


def round_population(shares: Iterable[Expr]) -> Expr:
    """A number of which each of these fractions is a whole number: a power of ten, or else a multiple of one."""
    divisor = lcm(*(int(share.q) for share in shares))
    twos, fives = (int(sympy.multiplicity(prime, divisor)) for prime in (2, 5))
    population = divisor // (2**twos * 5**fives) * 10 ** max(twos, fives)
    while population < _SMALLEST:
        population *= 10
    return sympy.Integer(population)


def ways_to_count(board: Board, prob: Prob) -> Iterator[Inference]:
    """Without a condition, an event is counted under each of its causes in turn, or else as it is."""
    yield from inferences(board, prob)
    if prob.given is TRUE and not row_variables(prob) and not board.has_value(prob):
        conditions = (part for stated in board.about(prob.event) for part in conjuncts(stated.given))
        for cause in sorted(dict.fromkeys(conditions), key=board.rank)[:1]:
            own = set(cause.variables) & set(prob.variables)
            for hypotheses in () if own else hypotheses_for(board, cause):
                yield Inference(prob, hypotheses, conjuncts(prob.event))
    if prob.given is TRUE:
        *_, coarsest = hypotheses_for(board, prob.event)
        yield Inference(prob, coarsest, ())


def by_frequencies(term: Expr, context: Context) -> Derivation:
    return derive_by(context, term, _count, ways_to_count)


def _count(working: Working, inference: Inference) -> None:
    question, (cases, asked, whole, facts), observations, _ = inference
    subjects = [whole] if whole and len(cases) > _MAX_APART else cases
    population = round_population(share for case in subjects for share in _shares(working, inference, case))
    census = _Census(working, inference, written(population))
    counts = [count for case in subjects for count in census.follow(case)]
    words: Words = ("among those with ", question.given)
    if asked is None:
        share = Product(ALPHA, Vector(*counts))
    elif question.given is not TRUE:
        share = Ratio(add(counts[i] for i in asked), add(counts))
    else:
        share = Ratio(add(counts if observations else [counts[i] for i in asked]), census.population)
    words = words if question.given is not TRUE else (f"out of {_spoken(census.population)}",)
    working.calculate(question, [methods.frequencies(share, words=words, facts=facts)])


def _shares(working: Working, inference: Inference, case: Event) -> Iterator[Expr]:
    """The part of the population that is left after each observation, in each row."""
    seen = (*inference.background, *inference.observations)
    later = range(len(inference.background), len(seen))
    chances = [
        working.p([case], inference.background),
        *(working.likelihood(seen[i], case, seen[:i]).short for i in later),
    ]
    for row in zip(*map(working.rows, chances), strict=True):
        share = sympy.S.One
        for chance in row:
            value = working.value(chance)
            if not value.is_Rational:
                raise NotApplicableError(
                    f"it needs fractions to count with, and {CODE(chance)} = {CODE(written(value))}"
                )
            yield (share := share * value)
            if share == 0:
                break


def _spoken(count: Expr) -> str:
    return f"{int(count.value):,}" if len(count.text) < 25 else "them all"


class _Census:
    def __init__(self, working: Working, inference: Inference, population: Expr) -> None:
        self.working, self.population = working, population
        self.observations, self.background = inference.observations, inference.background

    def follow(self, case: Event) -> Sequence[Expr]:
        """How many have the case and all the observations. There is a count for each row."""
        p, rows = self.working.p, self.working.rows
        prior = p([case], self.background)
        words: Words = (f"of {_spoken(self.population)}, the share ", prior)
        counts = self._thin((case,), [self.population] * len(rows(prior)), prior, words)
        for i, observation in enumerate(self.observations):
            likelihood = self.working.likelihood(observation, case, (*self.background, *self.observations[:i]))
            why, facts = independence([likelihood])
            words = ("of those, the share ", likelihood.short, *((", as ", *why) if why else ()))
            path = (case, *self.observations[: i + 1])
            counts = self._thin(path, counts, likelihood.short, words, facts)
        return counts

    def _thin(
        self, path: Sequence[Event], counts: Sequence[Expr], chance: Prob, words: Words, facts: tuple[Fact, ...] = ()
    ) -> Sequence[Expr]:
        working = self.working
        goal = Product(self.population, working.p(path, self.background))
        pairs = zip(counts, working.rows(chance), strict=True)
        parts = [ZERO if count == ZERO else Product(count, row) for count, row in pairs]
        words = words if parts != [ZERO] else ("there are none left",)
        line = methods.frequencies(vector(parts, chance), words=words, facts=facts, is_merged=True)
        return list(map(written, working.result(working.calculate(goal, [line]))))
