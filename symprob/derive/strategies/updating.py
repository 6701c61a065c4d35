"""`by updating`: one observation at a time, each posterior becoming the next prior."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from symprob.derive.context import Context, NotApplicableError
from symprob.derive.rules import general, methods
from symprob.derive.rules import probability as rules
from symprob.derive.strategies import densities
from symprob.derive.strategies.densities import Shapes
from symprob.derive.strategies.inferences import Inference
from symprob.derive.strategies.working import Working, derive_by, independence
from symprob.terms.derivations import Derivation, Rewrite
from symprob.terms.events import TRUE, Each, Event, all_of, conjuncts
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    ZERO,
    Call,
    Expr,
    Prob,
    Product,
    Ratio,
    Vector,
    add,
    multiply,
    row_variables,
    subtract,
)
from symprob.terms.outcomes import Words
from symprob.terms.variables import Variable

_ANY_ORDER = "all at once: the updates come to this in any order"


def by_updating(term: Expr, context: Context) -> Derivation:
    chances = densities.chances_above(term, context) if isinstance(term, Prob) and context.has_tables(term) else []
    if len(chances) == 1 and term.event == Each(chances[0]):
        return _tosses(chances[0], term.given, context)[0]
    if len(chances) == 1 and not row_variables(term):
        with suppress(NotApplicableError):
            if found := densities.under(term, chances[0], *_tosses(chances[0], term.given, context), context):
                return found
    return derive_by(context, term, _by_updating)


def _tosses(chance: Variable, given: Event, context: Context) -> tuple[Derivation, Shapes]:
    """Each toss adds its heads and tails to the shapes of a Beta distribution."""
    seen, fact = tuple(dict.fromkeys(conjuncts(given))), densities.prior_of(chance, context)
    weights = [
        densities.likelihood(toss, context) if {*context.above(Prob(toss))} == {chance, *toss.variables} else None
        for toss in seen
    ]
    counts = [found for weight in weights if weight is not None and (found := densities.counts_in(weight, chance))]
    if fact is None or not 0 < len(counts) == len(seen) == len(given.variables):
        raise NotApplicableError(f"it needs the outcomes of tosses whose chance is `{chance}`")
    own, prior = Each(chance), (fact.arguments[0], fact.arguments[1])
    goals = [*(Prob(own, all_of(seen[:i], commas=True)) for i in range(len(seen))), Prob(own, given)]
    done, shapes = [context.derive(goals[0])], prior
    for (before, goal), toss, more in zip(pairwise(goals), seen, counts, strict=True):
        words: Words = ("update on ", toss, "" if before.given is TRUE else ", from the last posterior")
        lines = [
            methods.updating(Product(ALPHA, Prob(toss, all_of((own, before.given), commas=True)), before), words=words)
        ]
        if before.given is not TRUE:
            words, facts = ("the tosses are independent given ", own), context.because(goal.given.variables)
            lines.append(rules.change_condition.to(Product(ALPHA, Prob(toss, own), before), words=words, facts=facts))
        powers = densities.kernel(chance, *(densities.simple(subtract(shape, ONE)) for shape in shapes))
        words, facts = ("likelihood × prior; the constants go into α",), context.because(toss.variables)
        lines.append(
            methods.likelihood(Product(ALPHA, *densities.kernel(chance, *more), *powers), words=words, facts=facts)
        )
        sums = [add(pair) for pair in zip(shapes, more, strict=True)]
        done.append(
            Derivation(goal, [*lines, methods.updating(Call.of("Beta", *sums), words=(methods.conjugate.words,))], ())
        )
        shapes = densities.simple(sums[0]), densities.simple(sums[1])
    if len(seen) > 1:
        total = Call.of("Beta", *map(add, zip(prior, *counts, strict=True)))
        done.append(Derivation(goals[-1], [methods.updating(total, words=(_ANY_ORDER,))], ()))
    return general.after(done[:-1], done[-1]), shapes


def _by_updating(working: Working, inference: Inference) -> None:
    """After several updates comes their product, which shows that the order makes no difference."""
    question, (cases, asked, whole, _), observations, background = inference
    count = len(observations)
    for start, end in dict.fromkeys([*((i, i + 1) for i in range(count)), (0, count)]):
        update = _Update(working, inference, start, end)
        update.of_distribution(whole) if whole else update.of_events()
    if whole and asked is not None:
        total = add(working.p([cases[i]], (*background, *observations)) for i in asked)
        line = rules.exclusive_sum.to(total, words=("adding the cases",))
        working.calculate(question, [line] if len(asked) != 1 else [general.found(total, is_merged=True)])


class _Update:
    """From the posterior after `start` observations to that after `end`."""

    def __init__(self, working: Working, inference: Inference, start: int, end: int) -> None:
        self.working, self.p = working, working.p
        self.question, self.hypotheses, observations, background = inference
        self.seen = (*background, *observations)
        self.start, self.end = start + len(background), end + len(background)
        self.before, self.after = self.seen[: self.start], self.seen[: self.end]
        self.is_first, self.is_whole = start == 0, (start, end) == (0, len(observations))
        # A case of probability 0 cannot be a condition, so it has no likelihood from then on.
        self.open = dict.fromkeys(working.possible(self.hypotheses.cases, self.seen[: self.end - 1]))
        self.closed = [self.p([c], self.seen[: self.end - 1]) for c in self.hypotheses.cases if c not in self.open]

    def _weight(self, case: Event, *, short: bool = True) -> Expr:
        """Likelihood times prior."""
        new = range(self.start, self.end)
        if short:
            factors = [self.working.likelihood(self.seen[i], case, self.seen[:i]).short for i in new]
        else:
            factors = [self.p(self.seen[self.start : self.end], (*conjuncts(case), *self.before))]
        return multiply((*factors, self.p([case], self.before)))

    def _lines(self, cases: list[Event], formula: Callable[[Callable[[Event], Expr]], Expr]) -> list[Rewrite]:
        """The formula by Bayes' rule, and again with what the stated independences leave of it."""
        new = range(self.start, self.end)
        likelihoods = [self.working.likelihood(self.seen[i], case, self.seen[:i]) for case in cases for i in new]
        why, facts = independence(likelihoods)
        words: Words = ("update on ", self.seen[self.start], "" if self.is_first else ", from the last posterior")
        if len(new) > 1:
            words = (_ANY_ORDER,)
        words += (", without the cases of probability 0",) * bool(self.closed and not self.hypotheses.whole)
        first = methods.updating(
            formula(lambda case: self._weight(case, short=False)), words=words, facts=self.hypotheses.facts
        )
        if why:
            return [first, rules.factorize.to(formula(self._weight), words=why, facts=facts)]
        return [first, rules.chain.to(formula(self._weight))] if len(new) > 1 else [first]

    def of_distribution(self, whole: Event) -> None:
        is_answer = self.is_whole and self.hypotheses.asked is None
        goal = self.question if is_answer else self.p([whole], self.after)
        lines = self._lines([whole], lambda weight: multiply((ALPHA, weight(whole))))
        symbolic = self._weight(whole)
        weights = (
            row if case in self.open else ZERO
            for case, row in zip(self.hypotheses.cases, self.working.rows(symbolic), strict=True)
        )
        rows = Product(ALPHA, Vector(*weights))
        self.working.calculate(goal, lines, rows=rows, impossible=self.closed)

    def of_events(self) -> None:
        cases, asked = self.hypotheses.cases, self.hypotheses.cases[(self.hypotheses.asked or (0,))[0]]
        is_final = self.end == len(self.seen)
        evidence = self.p(self.seen[self.start : self.end], self.before) if len(cases) > 2 and not is_final else None
        if evidence:
            lines = self._lines(list(self.open), lambda weight: add(map(weight, self.open)))
            self.working.calculate(evidence, lines, impossible=self.closed)
        for case in cases if evidence else [asked]:
            self._posterior(case, evidence)
        if not evidence and not is_final:
            (other,) = (case for case in cases if case is not asked)
            rest = self.p([other], self.after)
            self.working.calculate(rest, [rules.complement(rest, [asked], facts=self.hypotheses.facts)])

    def _posterior(self, case: Event, evidence: Prob | None) -> None:
        goal = self.question if self.is_whole else self.p([case], self.after)
        if case not in self.open:
            was = self.p([case], self.seen[: self.end - 1])
            lines = [methods.updating(was, words=("no observation revives a case of probability 0",))]
        elif evidence:
            lines = self._lines([case], lambda weight: Ratio(weight(case), evidence))[-1:]
        else:
            lines = self._lines(list(self.open), lambda weight: Ratio(weight(case), add(map(weight, self.open))))
        self.working.calculate(goal, lines, impossible=self.closed)
