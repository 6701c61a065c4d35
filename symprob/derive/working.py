"""The page on which `by odds`, `by updating` and `by frequencies` lay out their own steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from symprob.derive.inferences import Inference, inferences
from symprob.derive.layout import Entry, joined, normalization_step, reason_of
from symprob.derive.methods import NotApplicableError, is_distribution
from symprob.derive.networks import NetworkDeriver
from symprob.derive.reduction import reduce, value_of
from symprob.derive.separation import Separation
from symprob.limits import check_time
from symprob.model.cpts import Cpts
from symprob.terms.evaluation import is_zero, uses_decimals, written
from symprob.terms.events import TRUE, Event, Heads, all_of, as_value, as_world, conjuncts
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    Expr,
    Identity,
    Prob,
    Product,
    Ratio,
    Vector,
    multiply,
    parameters,
    probabilities,
    rewrite,
    row_variables,
    subtract,
)
from symprob.terms.facts import Fact
from symprob.terms.printer import CODE
from symprob.terms.results import Step, Words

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


def is_ratio(term: Expr) -> bool:
    """Of two probabilities."""
    return isinstance(term, Ratio) and all(isinstance(part, Prob) for part in term.args)


class Working:
    def __init__(self, deriver: Deriver) -> None:
        self.deriver = deriver
        self.p = deriver.board.rules.p
        self.steps: list[Step] = []
        self._entries: dict[Identity, Entry] = {}

    def value(self, prob: Expr) -> Expr:
        check_time()
        value = self.deriver.settled(prob)
        if value is None:
            raise NotApplicableError(f"it needs {CODE(prob)}, which the facts do not settle")
        return value

    def is_settled(self, prob: Prob) -> bool:
        return self._in_a_table(prob) is not None or self.deriver.settled(prob) is not None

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
            self._entries[prob.identity] = self._in_a_table(prob) or self._by_complement(prob) or self._derived(prob)
        return self._entries[prob.identity]

    @cached_property
    def stated_ratios(self) -> dict[tuple[Identity, Identity], Entry]:
        """From facts such as `P(a) / P(b) = 8` and `P(a) = 8 P(b)`."""
        found = {}
        for fact in (fact for fact in self.deriver.board.relations if fact.operator == "=" and not fact.entry):
            for one, other in ((fact.left, fact.right), (fact.right, fact.left)):
                if isinstance(one, Prob) and isinstance(other, Product):
                    one, other = Ratio(one, other.args[-1]), multiply(other.args[:-1])
                if is_ratio(one) and not probabilities(other) and not parameters(other):
                    found[one.args[0].identity, one.args[1].identity] = Entry(other, "given", (fact,))
        return found

    def _whole_ratio(self, term: Expr) -> Entry | None:
        """Odds or a likelihood ratio that a fact gives, or that the facts settle though not its two parts."""
        if not is_ratio(term) or all(part.identity in self._entries or self._in_a_table(part) for part in term.args):
            return None
        if stated := self.stated_ratios.get((term.args[0].identity, term.args[1].identity)):
            return stated
        settled = self.deriver.settled
        is_open = any(settled(part) is None for part in term.args)
        return self._derived(term) if is_open and settled(term) is not None else None

    def _derived(self, prob: Expr) -> Entry:
        self.value(prob)
        steps = [replace(step, depth=1, parts=()) for step in (self._network or self.deriver).derive(prob)]
        rules = {step.rule for step in steps}
        if not rules <= _IN_THE_HEAD or any(step.goal != prob for step in steps):
            self.steps += steps
            return Entry(steps[-1].expression, "above", uses_above=True)
        facts = tuple(dict.fromkeys(fact for step in steps for fact in step.facts))
        source, substeps = ("complement", tuple(steps)) if "complement" in rules else ("given", ())
        return Entry(steps[-1].expression, source, facts, substeps)

    @cached_property
    def _network(self) -> NetworkDeriver | None:
        board = self.deriver.board
        return (
            NetworkDeriver(board.facts, board.names, ONE, self.deriver.settled, lambda *_: None) if self._cpts else None
        )

    @cached_property
    def _cpts(self) -> Cpts | None:
        return Cpts(self.deriver.board.facts) if self.deriver.board.network.graph else None

    def _in_a_table(self, prob: Prob) -> Entry | None:
        """An entry of a node's table. A grid has too many of these to derive each."""
        cpts, value, given = self._cpts, as_value(prob.event), as_world(prob.given)
        if cpts is None or value is None or given is None or not cpts.is_complete(value[0]):
            return None
        parents = cpts.parents[value[0]]
        if given.keys() != set(parents) or not cpts.is_numeric(value[0]):
            return None
        term, facts = cpts.term(value[0], tuple(map(given.__getitem__, parents)), value[1])
        return None if parameters(term) else Entry(term, "given", facts)

    def _by_complement(self, prob: Prob) -> Entry | None:
        other = Prob(self.deriver.board.names.opposite(prob.event), prob.given)
        above = self._entries.get(other.identity)
        if above is None or not above.uses_above or self.deriver.board.has_value(prob):
            return None
        rest = subtract(ONE, above.term)
        steps = (Step(prob, rest, "complement", ("complement",), depth=1), *reduce(prob, rest, 1))
        return Entry(steps[-1].expression, "complement", (), steps, uses_above=True)

    def keep(self, goal: Expr, result: Expr) -> None:
        """Later lines take this from above."""
        if isinstance(goal, Prob):
            results = result.args if isinstance(result, Vector) else [result]
            for row, value in zip(self.deriver.rows(goal), results, strict=True):
                self._entries[row.identity] = Entry(value, "above", uses_above=True)

    def numbers(self, term: Expr, also: Iterable[Prob] = ()) -> tuple[Line, tuple[Step, ...]]:
        """The term with numbers put in, and the small steps behind them. The line rests on `also` too."""
        used: list[Entry] = []

        def put(node: Expr) -> Expr | None:
            entry = self.entry(node) if isinstance(node, Prob) else self._whole_ratio(node)
            used.extend([entry] if entry else [])
            return entry and entry.term

        numeric = rewrite(term, put)
        used += map(self.entry, also)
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

        `rows` is the last line row by row, for a distribution. `also` are the chances of the impossible cases. Those
        cannot be conditions, so a line about each case would not be true, and goes among the reasons.
        """
        also = list(also)
        term = lines[-1].expression if rows is None else rows
        numeric, substeps = self.numbers(term, also)
        if rows is not None and also and lines:
            formula = (lines[-1].expression, " for each case that is possible")
            words = joined((*(line.words for line in lines), formula, numeric.words))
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
    for part in (part for prob in probs for part in conjuncts(prob.event) if isinstance(part, Heads)):
        raise NotApplicableError(f"it derives probabilities; ask for `P({part.variable} | …) by updating`")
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
