"""Judging each link of a student's chains, in order, with a memory of what they have rounded or got wrong."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import islice, pairwise, product
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from symprob.homework.marking.diagnosis import Slip
from symprob.homework.marking.tracing import Tracer
from symprob.homework.reading.chains import Chain, Side
from symprob.homework.reading.digits import MIN_DIGITS, Numeral, numeral, rounded
from symprob.homework.reading.notation import EQUALITIES, RESTATED
from symprob.homework.truth import numbers_in, parts
from symprob.limits import attempt
from symprob.terms.expressions import Expr, Identity, Number, Prob, probabilities, quantities
from symprob.terms.functions import to_fmpq

if TYPE_CHECKING:
    from symprob.homework.problem import Task

EFFORT_FOR_A_DIAGNOSIS = 20_000
_MAX_READINGS = 200
# How far off a fraction may be after `≈`, as in `0.336 ≈ 1/3`.
_ROUGHLY = fmpq(1, 20)


class State(Enum):
    HOLDS = auto()
    LOOSE = auto()  # it holds once its rounded numbers are read as what they were rounded from
    CARRIED = auto()  # it would hold but for an earlier error
    FAILS = auto()


class Link(NamedTuple):
    chain: Chain
    left: Side
    right: Side
    state: State
    mistake: str | None = None
    slip: Slip | None = None
    is_rough: bool = False  # it is loose, and may use a number that was rounded to fewer than three digits


@dataclass
class Memory:
    """What a student has worked out so far, in this answer and in earlier ones."""

    found: list[fmpq] = field(default_factory=list)  # the true values of earlier chains
    rounded: dict[fmpq, fmpq] = field(default_factory=dict)  # what each rounded result was rounded from
    spoilt: dict[fmpq, fmpq] = field(default_factory=dict)  # what each wrong result should have been
    believed: dict[Identity, fmpq] = field(default_factory=dict)
    misbelieved: dict[Identity, fmpq] = field(default_factory=dict)
    worked: set[Identity] = field(default_factory=set)
    tracer: Tracer | None = None  # of the answer before
    referred: str = ""  # the earlier answers that went to a person
    _answers: set[Hashable] = field(default_factory=set)

    def close(self, task: Task, *, referred: str = "") -> None:
        """Only an error in a question's own answer has cost a mark, so only that is excused later."""
        self.referred += f" {referred}"
        self._answers |= task.answer_keys
        self.spoilt = {wrong: true for wrong, true in self.spoilt.items() if true in self._answers}
        self.misbelieved = {prob: value for prob, value in self.misbelieved.items() if prob in self._answers}


class Judge:
    """The chains in `examples` say only what could be, as in `if A is inside B then P(A ∧ B) = 0.3`."""

    def __init__(self, task: Task, memory: Memory, *, examples: Container[Chain] = ()) -> None:
        self.task, self.truth, self._examples = task, task.truth, examples
        self.links: list[Link] = []
        self._memory = memory

    def judge(self, chain: Chain) -> None:
        first = chain.sides[0]
        head = first
        meant = true = self.truth.number(first.term)
        failed = False
        for left, right in pairwise(chain.sides):
            if right.relation not in EQUALITIES:
                link, head = Link(chain, left, right, self._inequality(chain, left, right)), right
                meant = true = self.truth.number(right.term)
                failed = False
            else:
                link = self._equation(chain, head, left, right, meant)
                if link.state in (State.FAILS, State.CARRIED):
                    head, meant, failed = right, self.truth.number(right.term), True
                elif meant is None or (left is first and numeral(left.term)):
                    meant = true = self.truth.number(right.term)
                self._remember(first, right, true, failed)
            self.links.append(link)
        if true is not None:
            self._memory.found += (true, 1 - true)
        if isinstance(first.term, Prob) and len(chain.sides) > 1 and not self.task.setting.is_given(first.term):
            self._memory.worked.add(first.term.identity)

    def _remember(self, first: Side, side: Side, true: fmpq | None, failed: bool) -> None:
        value = self.truth.fraction(side.term) if side.is_value else None
        if value is None or true is None or value == true:
            return
        (self._memory.spoilt if failed else self._memory.rounded).update({value: true, 1 - value: 1 - true})
        if isinstance(first.term, Prob):
            (self._memory.misbelieved if failed else self._memory.believed)[first.term.identity] = value

    def _inequality(self, chain: Chain, left: Side, right: Side) -> State:
        ask = self.truth.possible if chain in self._examples or self._is_proviso(left, right) else self.truth.follows
        if ask(left.term, right.relation, right.term):
            return State.HOLDS
        # `P(a) ≥ 0.67` is right to the digits shown when the bound is 2/3.
        for term, other, upper in ((left, right, "<" in right.relation), (right, left, ">" in right.relation)):
            shown = numeral(other.term)
            if shown and shown.digits >= MIN_DIGITS and right.relation != "!=" and not term.is_value:
                bounds = self.truth.solver.judge(term.term).outcome.bounds
                if bounds and (bound := bounds[upper]).is_Rational and shown.shows(to_fmpq(bound)):
                    return State.FAILS if shown.value == to_fmpq(bound) else State.HOLDS
        return State.FAILS

    def _is_proviso(self, left: Side, right: Side) -> bool:
        """`P(b) > 0` says only that it may be divided by, unless it is a bound on the question."""
        positive = right.relation in (">", "!=") and isinstance(right.term, Number) and right.term.value == 0
        return positive and isinstance(left.term, Prob) and left.term.identity not in self.task.keys

    def _equation(self, chain: Chain, head: Side, left: Side, right: Side, meant: fmpq | None) -> Link:
        def link(state: State, mistake: str | None = None, slip: Slip | None = None) -> Link:
            return Link(chain, left, right, state, mistake, slip)

        if self.truth.equal(left.term, right.term):
            return link(State.HOLDS)
        targets = {value for value in (self.truth.number(left.term), meant) if value is not None}
        if self._shows(right, targets) or (left is chain.sides[0] and self._shows_reversed(left, right)):
            return link(State.HOLDS)
        read = self.truth.by_table(left.term)
        if read and (self._shows(right, read) or read & self.truth.by_table(right.term)):
            return link(State.HOLDS)
        if chain in self._examples and self.truth.possible(left.term, "=", right.term):
            return link(State.HOLDS)
        # A table has rows for conditions that cannot happen. Copying one out is no error.
        status = self.task.answer.status
        excused = status == "exact" or (status == "undefined" and self.truth.number(right.term) is None)
        if not targets and excused and self.truth.is_undefined(chain.sides[0].term):
            return link(State.HOLDS)
        if not targets and (sample := self.truth.sample(left.term)) is not None:
            targets = {sample}
        if self._agrees(left, right, self._memory.believed, self._memory.rounded, targets):
            return link(State.LOOSE)._replace(is_rough=self._is_rough(left, right, None))
        pool = self._pool(head, left)
        crude = right.relation != "="
        if self._is_within_rounding(right.term, pool, targets) or targets & self._readings(right.term, pool, crude):
            return link(State.LOOSE)._replace(is_rough=self._is_rough(left, right, pool))
        memory = self._memory
        sources = memory.spoilt | memory.rounded
        carried = memory.spoilt and self._agrees(left, right, memory.misbelieved, sources, targets)
        state = State.CARRIED if carried else State.FAILS
        if any(earlier.state in (State.FAILS, state) for earlier in self.links):
            return link(state)
        return link(state, *self._diagnose(head, left, right, pool, targets))

    def _is_rough(self, left: Side, right: Side, pool: set[fmpq] | None) -> bool:
        """A short decimal was rounded if the student rounded to it, or if it is not among the exact ones in `pool`."""
        memory = self._memory
        believed = (memory.believed.get(prob.identity) for prob in probabilities(left.term))
        if any(value is not None and rounded(value, MIN_DIGITS) == value for value in believed):
            return True
        short = {n.value for n, shown in _numerals(right.term) if shown.digits <= MIN_DIGITS and not shown.whole}
        return bool(short & memory.rounded.keys() or (pool is not None and short - pool - self.task.origins.typed))

    def _shows(self, side: Side, values: Iterable[fmpq]) -> bool:
        """Whether the side is one of the values, to the digits shown."""
        shown, exact = side.numeral, self.truth.fraction(side.term)
        loosely = side.relation != "="
        if shown and (loosely or not shown.whole or shown.digits >= MIN_DIGITS):
            shown = shown.coarse() if loosely else shown
            return (shown.digits > 0 or loosely) and any(map(shown.shows, values))
        slack = _ROUGHLY if side.relation == RESTATED or (loosely and isinstance(side.term, Number)) else 0
        return exact is not None and any(abs(exact - value) <= slack * abs(value) for value in values)

    def _shows_reversed(self, left: Side, right: Side) -> bool:
        """`0.372 = P(d | t)` and `0.333 = 1/3`, though not `0.3 = 0.25`."""
        value = self.truth.number(right.term)
        return value is not None and not numeral(right.term) and self._shows(left._replace(relation="="), [value])

    def _agrees(
        self, left: Side, right: Side, beliefs: dict[Identity, fmpq], sources: dict[fmpq, fmpq], targets: set[fmpq]
    ) -> bool:
        """Whether the step holds with the student's own earlier results on the left, or their sources on the right."""
        swap = {prob: beliefs[prob.identity] for prob in probabilities(left.term) if prob.identity in beliefs}
        if swap and (value := self.truth.fraction(left.term, swap)) is not None and self._shows(right, [value]):
            return True
        options = {node: [node.value, sources[node.value]] for node in numbers_in(right.term) if node.value in sources}
        return bool(options) and bool(targets & self._values(right.term, options))

    def _pool(self, head: Side, left: Side) -> set[fmpq]:
        """The exact numbers that a decimal in the next side may have been rounded from."""
        values = (self.truth.fraction(node) for node in parts(left.term))
        pool = self.task.setting.givens | {*self._memory.found, *(value for value in values if value is not None)}
        pool |= {1 - value for value in [self.truth.fraction(head.term)] if value is not None}
        with self._optional():
            pool |= self.task.diagnosis.intermediates(head.term)
        return pool

    @contextmanager
    def _optional(self) -> Iterator[None]:
        """A search that is too costly for the problem must not keep a false step from being marked."""
        with attempt(EFFORT_FOR_A_DIAGNOSIS):
            yield

    def _readings(self, term: Expr, pool: set[fmpq], crude: bool) -> set[fmpq]:
        """The values that a formula may stand for. Only with `crude` is one digit taken for a rounded number."""
        options: dict[Expr, list[fmpq]] = {}
        for node in numbers_in(term) if term.args else ():
            shown = numeral(node)
            options[node] = [
                node.value,
                *([self._memory.rounded[node.value]] if node.value in self._memory.rounded else []),
            ]
            if shown and (shown.digits >= MIN_DIGITS or (crude and not shown.whole)):
                options[node] += [value for value in shown.among(pool) if value not in options[node]]
        return self._values(term, options)

    def _values(self, term: Expr, options: dict[Expr, list[fmpq]]) -> set[fmpq]:
        """The term's values with some number read as another. Each number's first option is itself."""
        choices = islice(product(*options.values()), 1, _MAX_READINGS)
        values = (self.truth.sample(term, dict(zip(options, choice, strict=True))) for choice in choices)
        return {value for value in values if value is not None}

    def _is_within_rounding(self, term: Expr, pool: set[fmpq], targets: set[fmpq]) -> bool:
        """Long decimals of unknown origin may each be off by half of their last digit."""
        value = self.truth.fraction(term)
        if value is None or not term.args:
            return False
        slack = fmpq(0)
        for node, shown in _numerals(term):
            if shown.digits > MIN_DIGITS and node.value not in pool:
                moved = self.truth.fraction(term, {node: node.value + shown.unit / 2})
                slack += abs(moved - value) if moved is not None else 0
        return any(abs(target - value) < slack for target in targets)

    def _diagnose(
        self, head: Side, left: Side, right: Side, pool: set[fmpq], targets: set[fmpq]
    ) -> tuple[str | None, Slip | None]:
        if left.is_value and not right.is_value:
            head, left, right = right, right, left
        if is_percentage(right, targets):
            return None, None
        slip = None
        if not left.is_value:
            own = self.truth.sample(right.term)
            readings = self._readings(right.term, pool, crude=False) | ({own} if own is not None else set())
            with self._optional():
                slip = self.task.diagnosis.explain(head.term, left.term, right.term, readings, self._memory.worked)
        if slip:
            return slip.mistake, slip
        if targets & self._readings(right.term, pool, crude=True):
            return "early-rounding", None
        calculated = left.term not in quantities(left.term) and not left.term.is_Symbol and bool(targets)
        return ("arithmetic" if calculated and right.is_value else None), None


def is_percentage(side: Side, values: Iterable[fmpq]) -> bool:
    """Whether this is `28` for 28%."""
    shown = numeral(side.term)
    if shown is None or side.text.endswith("%") or (shown.digits < MIN_DIGITS and shown.value < 2):
        return False
    return any(shown.value == 100 * v or (shown.digits >= MIN_DIGITS and shown.shows(100 * v)) for v in values)


def _numerals(term: Expr) -> Iterator[tuple[Number, Numeral]]:
    return ((node, shown) for node in numbers_in(term) if (shown := numeral(node)))
