"""`by updating`: one observation at a time, each posterior becoming the next prior."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from symprob.derive.inferences import Inference
from symprob.derive.tosses import ANY_ORDER, under_posterior
from symprob.derive.working import Line, Working, derive_by, independence
from symprob.model.cpts import Cpts
from symprob.terms.events import Event, conjuncts
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    ZERO,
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
from symprob.terms.results import Step, Words

if TYPE_CHECKING:
    from symprob.derive.deriver import Deriver


def derive(deriver: Deriver, term: Expr) -> list[Step]:
    if isinstance(term, Prob) and deriver.board.names.chances and not row_variables(term):
        steps = under_posterior(Cpts(deriver.board.facts, term.variables), term)
        if steps:
            return steps
    return derive_by(deriver, term, _by_updating)


def _by_updating(working: Working, inference: Inference) -> None:
    """After several updates comes their product, which shows that the order makes no difference."""
    question, (cases, asked, whole, _), observations, background = inference
    count = len(observations)
    for start, end in dict.fromkeys([*((i, i + 1) for i in range(count)), (0, count)]):
        update = _Update(working, inference, start, end)
        update.of_distribution(whole) if whole else update.of_events()
    if whole and asked is not None:
        total = add(working.p([cases[i]], (*background, *observations)) for i in asked)
        lines = [Line(total, "addition", ("adding the cases",))] if len(asked) != 1 else []
        working.calculate(question, 0, lines, rows=None if lines else total)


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

    def _lines(self, cases: list[Event], formula: Callable[[Callable[[Event], Expr]], Expr]) -> list[Line]:
        """The formula by Bayes' rule, and again with what the stated independences leave of it."""
        new = range(self.start, self.end)
        likelihoods = [self.working.likelihood(self.seen[i], case, self.seen[:i]) for case in cases for i in new]
        why, facts = independence(likelihoods)
        words: Words = ("update on ", self.seen[self.start], "" if self.is_first else ", from the last posterior")
        if len(new) > 1:
            words = (ANY_ORDER,)
        words += (", without the cases of probability 0",) * bool(self.closed and not self.hypotheses.whole)
        first = Line(formula(lambda case: self._weight(case, short=False)), "updating", words, self.hypotheses.facts)
        if why:
            return [first, Line(formula(self._weight), "independence", why, facts)]
        return [first, Line(formula(self._weight), "chain", ("chain rule",))] if len(new) > 1 else [first]

    def of_distribution(self, whole: Event) -> None:
        is_answer = self.is_whole and self.hypotheses.asked is None
        goal = self.question if is_answer else self.p([whole], self.after)
        lines = self._lines([whole], lambda weight: multiply((ALPHA, weight(whole))))
        symbolic = self._weight(whole)
        weights = (
            row if case in self.open else ZERO
            for case, row in zip(self.hypotheses.cases, self.working.deriver.rows(symbolic), strict=True)
        )
        rows = Product(ALPHA, Vector(*weights))
        self.working.calculate(goal, 0 if is_answer else 1, lines, rows=rows, also=self.closed)

    def of_events(self) -> None:
        cases, asked = self.hypotheses.cases, self.hypotheses.cases[(self.hypotheses.asked or (0,))[0]]
        is_final = self.end == len(self.seen)
        evidence = self.p(self.seen[self.start : self.end], self.before) if len(cases) > 2 and not is_final else None
        if evidence:
            lines = self._lines(list(self.open), lambda weight: add(map(weight, self.open)))
            self.working.calculate(evidence, 1, lines, also=self.closed)
        for case in cases if evidence else [asked]:
            self._posterior(case, evidence)
        if not evidence and not is_final:
            (other,) = (case for case in cases if case is not asked)
            rest = Line(
                subtract(ONE, self.p([asked], self.after)), "complement", ("complement",), self.hypotheses.facts
            )
            self.working.calculate(self.p([other], self.after), 1, [rest])

    def _posterior(self, case: Event, evidence: Prob | None) -> None:
        goal, depth = (self.question, 0) if self.is_whole else (self.p([case], self.after), 1)
        if case not in self.open:
            was = self.p([case], self.seen[: self.end - 1])
            lines = [Line(was, "updating", ("no observation revives a case of probability 0",))]
        elif evidence:
            lines = self._lines([case], lambda weight: Ratio(weight(case), evidence))[-1:]
        else:
            lines = self._lines(list(self.open), lambda weight: Ratio(weight(case), add(map(weight, self.open))))
        self.working.calculate(goal, depth, lines, also=self.closed)
