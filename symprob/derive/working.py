"""The page on which `by odds`, `by updating` and `by frequencies` lay out their own steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from symprob.derive.inferences import Inference, inferences
from symprob.derive.layout import Entry, joined, normalization_step, reason_of
from symprob.derive.methods import NotApplicableError, is_distribution
from symprob.derive.reduction import reduce, uses_decimals, value_of
from symprob.derive.separation import Separation
from symprob.limits import check_time
from symprob.terms.events import TRUE, Event, all_of, conjuncts
from symprob.terms.expressions import (
    ALPHA,
    Expr,
    Identity,
    Prob,
    Product,
    Vector,
    parameters,
    probabilities,
    replace_probabilities,
    row_variables,
)
from symprob.terms.facts import Fact
from symprob.terms.printer import CODE
from symprob.terms.results import Step, Words
from symprob.terms.values import is_zero, written

if TYPE_CHECKING:
    from symprob.derive.deriver import Deriver

_IN_THE_HEAD = {"given", "complement", "arithmetic"}


class Line(NamedTuple):
    """What a goal equals, and why."""

    expression: Expr
    rule: str
    words: Words
    facts: tuple[Fact, ...] = ()


class Likelihood(NamedTuple):
    """The chance of an observation under a hypothesis and what went before, and with no more conditions than matter."""

    full: Prob
    short: Prob
    separation: Separation | None = None


def independence(likelihoods: Iterable[Likelihood]) -> tuple[Words, tuple[Fact, ...]]:
    """The stated independences that shorten these."""
    used = [item.separation for item in likelihoods if item.separation]
    return joined(item.why for item in used), tuple(dict.fromkeys(fact for item in used for fact in item.facts))


class Working:
    def __init__(self, deriver: Deriver) -> None:
        self.deriver = deriver
        self.p = deriver.board.rules.p
        self.steps: list[Step] = []
        self._entries: dict[Identity, Entry] = {}

    def value(self, prob: Prob) -> Expr:
        check_time()
        value = self.deriver.settled(prob)
        if value is None:
            raise NotApplicableError(f"it needs {CODE(prob)}, which the facts do not settle")
        return value

    def possible(self, cases: Sequence[Event], given: Sequence[Event]) -> list[Event]:
        """The cases that can still be conditioned on."""
        return [case for case in cases if not is_zero(self.value(self.p([case], given)))]

    def likelihood(self, observation: Event, case: Event, earlier: Sequence[Event]) -> Likelihood:
        """An earlier observation drops out only where a stated independence says that it may."""
        board = self.deriver.board
        full = self.p([observation], (*conjuncts(case), *earlier))

        def without(dropped: Sequence[Event]) -> Likelihood | None:
            kept = (*conjuncts(case), *(event for event in earlier if event not in dropped))
            separation = board.separations.between(observation, all_of(dropped), kept)
            return separation and Likelihood(full, self.p([observation], kept), separation)

        found, dropped = Likelihood(full, full), list[Event]()
        if not earlier or board.has_value(full):
            return found
        if shortest := without(earlier):
            return shortest
        for event in earlier:
            if shorter := without([*dropped, event]):
                found, dropped = shorter, [*dropped, event]
        return found

    def entry(self, prob: Prob) -> Entry:
        """A probability's number. One that takes more than looking up gets a side calculation first."""
        if prob.identity not in self._entries:
            self.value(prob)
            steps = [replace(step, depth=1) for step in self.deriver.derive(prob)]
            rules = {step.rule for step in steps}
            if rules <= _IN_THE_HEAD and all(step.goal == prob for step in steps):
                facts = tuple(dict.fromkeys(fact for step in steps for fact in step.facts))
                source, substeps = ("complement", tuple(steps)) if "complement" in rules else ("given", ())
                self._entries[prob.identity] = Entry(steps[-1].expression, source, facts, substeps)
            else:
                self.steps += steps
                self.keep(prob, steps[-1].expression)
        return self._entries[prob.identity]

    def keep(self, goal: Expr, result: Expr) -> None:
        """Later lines take this from above."""
        if isinstance(goal, Prob):
            results = result.args if isinstance(result, Vector) else [result]
            for row, value in zip(self.deriver.rows(goal), results, strict=True):
                self._entries[row.identity] = Entry(value, "above", uses_above=True)

    def numbers(self, term: Expr, also: Iterable[Prob] = ()) -> tuple[Line, tuple[Step, ...]]:
        """The term with numbers put in, and the small steps behind them. The line rests on `also` too."""
        used = [self.entry(prob) for prob in (*probabilities(term), *also)]
        numeric = replace_probabilities(term, lambda prob: self.entry(prob).term)
        facts = tuple(dict.fromkeys(fact for entry in used for fact in entry.facts))
        substeps = tuple(step for steps in dict.fromkeys(entry.substeps for entry in used) for step in steps)
        return Line(numeric, "given", reason_of(used), facts), substeps

    def calculate(
        self,
        goal: Expr,
        depth: int,
        lines: Sequence[Line],
        *,
        rows: Expr | None = None,
        also: Iterable[Prob] = (),
        decimals: bool | None = None,
    ) -> Expr:
        """Write these lines, put the numbers in, and work out the result.

        `rows` is the last line row by row, for a distribution. Where it has more rows than the lines can speak for,
        because some case is impossible and so cannot be a condition, the lines give only their reasons.
        """
        also = list(also)
        term = lines[-1].expression if rows is None else rows
        numeric, substeps = self.numbers(term, also)
        if rows is not None and also and lines:
            words = joined((*(line.words for line in lines), ("0 stays 0",), numeric.words))
            facts = tuple(dict.fromkeys(fact for line in (*lines, numeric) for fact in line.facts))
            numeric, lines = Line(numeric.expression, lines[0].rule, words, facts), []
        self.steps += [Step(goal, *line, depth) for line in lines]
        if not lines or numeric.expression != lines[-1].expression:
            self.steps.append(Step(goal, *numeric, depth, substeps))
        self.steps += reduce(goal, numeric.expression, depth, decimals)
        if isinstance(term, Product) and term.args[0] is ALPHA:
            self.steps.append(normalization_step(goal, self.steps[-1].expression, depth))
        self.keep(goal, self.steps[-1].expression)
        return self.steps[-1].expression


Method = Callable[[Working, Inference], None]


def first_that_works(deriver: Deriver, ways: Iterable[Inference], method: Method) -> list[Step]:
    obstacle = None
    for inference in ways:
        working = Working(deriver)
        try:
            method(working, inference)
        except NotApplicableError as error:
            obstacle = obstacle or error
        else:
            return working.steps
    raise obstacle or NotApplicableError("it needs something observed, as in `P(a | b)`")


def derive_by(deriver: Deriver, term: Expr, method: Method) -> list[Step]:
    return derive_each(deriver, term, lambda prob: first_that_works(deriver, inferences(deriver.board, prob), method))


def derive_each(deriver: Deriver, term: Expr, one: Callable[[Prob], list[Step]]) -> list[Step]:
    """Any term, by a method for `one` event or distribution under one condition."""
    probs = probabilities(term)
    if not probs:
        raise NotApplicableError("this question has no probability in it")
    if isinstance(term, Prob) and _is_one(term):
        return _agreeing(deriver, term, one(term))
    working = Working(deriver)
    chosen = [prob for prob in probs if prob.given is not TRUE] or probs
    parts = (part for prob in chosen for part in ([prob] if _is_one(prob) else deriver.rows(prob)))
    for part in {part.identity: part for part in parts}.values():
        steps = one(part)
        working.steps += [replace(step, depth=1) for step in steps]
        working.keep(part, steps[-1].expression)
    numeric, substeps = working.numbers(Vector(*deriver.rows(term)) if row_variables(term) else term)
    last = [Step(term, *numeric, 0, substeps), *reduce(term, numeric.expression, 0)]
    return _agreeing(deriver, term, [*working.steps, *last])


def _is_one(prob: Prob) -> bool:
    whole = is_distribution(prob) or (prob.given is TRUE and all(part.is_variable for part in conjuncts(prob.event)))
    return whole or not row_variables(prob)


def _agreeing(deriver: Deriver, term: Expr, steps: list[Step]) -> list[Step]:
    """Facts may relate the parameters that are left in a formula, and so shorten it."""
    last = steps[-1].expression
    if not parameters(last):
        return steps
    wanted = [deriver.settled(row) for row in deriver.rows(term)]
    found = last.args if row_variables(term) else [last]
    if all(is_zero(value_of(one) - other) for one, other in zip(found, wanted, strict=True)):
        return steps
    result = written(Vector(*wanted) if row_variables(term) else wanted[0], uses_decimals(last))
    facts = tuple(fact for fact in deriver.board.facts if fact.parameters)
    return [*steps, Step(term, result, "algebra", ("by the facts about the parameters",), facts)]
