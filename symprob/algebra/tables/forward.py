"""Exact distributions of functions of random choices, by going forward and merging equal states.

Only the values that something still needs are kept, so the sum of 100 dice has 501 states and not 6^100.
Weights may be fractions, polynomials, or anything else that adds and multiplies.
"""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import Any, TypeVar

from flint import fmpq, fmpq_poly

from symprob.errors import LimitError
from symprob.limits import MAX_STATES, check_time

T = TypeVar("T")
Outcomes = Iterable[tuple[Any, Any]]
Allowed = Mapping["Op", Collection[Any]]
States = dict[tuple[Any, ...], Any]


@dataclass(eq=False)
class Op:
    """A value that depends on those of `inputs`. Work is done in order of `rank`, as far as the inputs allow."""

    inputs: tuple[Op, ...]
    rank: int


@dataclass(eq=False)
class Choose(Op):
    """`outcomes(input values, allowed values or None)` gives values with their weights.

    Choices with the same inputs and the same `kind` have the same outcomes.
    """

    outcomes: Callable[[tuple[Any, ...], Collection[Any] | None], Outcomes]
    kind: Hashable = None


@dataclass(eq=False)
class Apply(Op):
    function: Callable[..., Any]


@dataclass(eq=False)
class Fold(Apply):
    """A function of two values, applied along all the inputs."""


def apply(function: Callable[..., Any], *inputs: Op) -> Op:
    """Functions of one and the same value are merged into one, which keeps states few and shows what is used."""
    sources = list(dict.fromkeys(s for op in inputs for s in (op.inputs if _is_unary(op) else [op])))
    if len(sources) > 1:
        return Apply(inputs, max(op.rank for op in inputs), function)
    if len(inputs) == 1 and not _is_unary(inputs[0]):
        return Apply(inputs, inputs[0].rank, function)
    inner = [op.function if isinstance(op, Apply) and _is_unary(op) else None for op in inputs]
    arities = [len(op.inputs) for op in inputs]

    def merged(*value: Any) -> Any:
        return function(*(value[0] if f is None else f(*value[:n]) for f, n in zip(inner, arities, strict=True)))

    return Apply(tuple(sources), max((op.rank for op in sources), default=0), merged)


def fold(function: Callable[[Any, Any], Any], inputs: Sequence[Op]) -> Op:
    if len(inputs) <= 2 or len({s for op in inputs for s in (op.inputs if _is_unary(op) else [op])}) <= 1:
        return apply(lambda *values: reduce(function, values), *inputs)
    return Fold(tuple(inputs), max(op.rank for op in inputs), function)


def _is_unary(op: Op) -> bool:
    return type(op) is Apply and len(op.inputs) <= 1


def in_order(targets: Iterable[T], inputs: Callable[[T], Iterable[T]] = operator.attrgetter("inputs")) -> list[T]:
    """The targets and all behind them, each after its inputs."""
    done: dict[T, None] = {}
    for target in targets:
        stack = [(target, iter(inputs(target)))] if target not in done else []
        while stack:
            pending = next((op for op in stack[-1][1] if op not in done), None)
            if pending is None:
                done[stack.pop()[0]] = None
            else:
                stack.append((pending, iter(inputs(pending))))
    return list(done)


def run(outputs: Sequence[Op], allowed: Allowed, one: Any) -> States:
    """The weight of each tuple of the outputs' values, jointly with every op in `allowed` having one of its values."""
    ops = in_order([*outputs, *allowed])
    uses = Counter([*outputs, *(source for op in ops for source in op.inputs)])
    plan = _Plan(allowed, uses, one)
    for op in ops:
        plan.add(op)
    finals = [plan.replaced.get(op, op) for op in outputs]
    order = in_order(sorted([*plan.allowed, *finals], key=lambda op: op.rank))
    last_use = {source: i for i, op in enumerate(order) for source in op.inputs} | dict.fromkeys(finals, len(order))
    live: list[Op] = []
    states: States = {(): one}
    for i, op in enumerate(order):
        known = [*live, op]
        kept = [j for j, other in enumerate(known) if last_use.get(other, i) > i]
        states = _advance(states, op, [live.index(source) for source in op.inputs], kept, plan.allowed.get(op))
        live = [known[j] for j in kept]
    pick = _picker([live.index(op) for op in finals])
    return {pick(state): weight for state, weight in states.items()}


def _picker(places: Sequence[int]) -> Callable[[tuple[Any, ...]], tuple[Any, ...]]:
    if len(places) > 1:
        return operator.itemgetter(*places)
    return operator.itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


def _advance(states: States, op: Op, inputs: list[int], kept: list[int], allowed: Collection[Any] | None) -> States:
    read, keep = _picker(inputs), _picker(kept)
    following: States = {}

    @cache
    def outcomes(values: tuple[Any, ...]) -> list[tuple[tuple[Any], Any]]:
        found = op.outcomes(values, allowed) if isinstance(op, Choose) else [(op.function(*values), None)]  # type: ignore[attr-defined]
        return [((value,), share) for value, share in found if allowed is None or value in allowed]

    for count, (state, weight) in enumerate(states.items()):
        if not count % 256:
            check_time()
            if len(following) > MAX_STATES:
                raise LimitError(f"this needs more than {MAX_STATES:,} cases at once")
        for value, share in outcomes(read(state)):
            key, product = keep(state + value), weight if share is None else weight * share
            earlier = following.get(key)
            following[key] = product if earlier is None else earlier + product
    return following


class _Plan:
    """The ops as they will be run: folds as chains or convolutions, and equal observations as one."""

    def __init__(self, allowed: Allowed, uses: Counter[Op], one: Any) -> None:
        self._given, self._uses, self._one = allowed, uses, one
        self.allowed: dict[Op, Collection[Any]] = {}
        self.replaced: dict[Op, Op] = {}
        self._private: set[Op] = set()
        self._repeats: dict[Hashable, list[Op]] = {}

    def add(self, op: Op) -> None:
        inputs = tuple(self.replaced.get(source, source) for source in op.inputs)
        allowed = self._given.get(op)
        if self._private.issuperset(op.inputs) and self._uses[op] == 1:
            self._private.add(op)
        if isinstance(op, Fold):
            whole = self._convolution(op, [source for source in op.inputs if source in self._private])
            rest = [own for source, own in zip(op.inputs, inputs, strict=True) if source not in self._private]
            new = reduce(
                lambda a, b: Apply((a, b), max(a.rank, b.rank), op.function), [*rest, whole] if whole else inputs
            )
        elif isinstance(op, Choose) and op.kind and allowed is not None and len(allowed) == 1 and not self._uses[op]:
            same = self._repeats.setdefault((op.kind, inputs, *allowed), [])
            same.append(op)
            if len(same) > 1:
                return
            new = Choose(inputs, op.rank, lambda *args: [(v, w ** len(same)) for v, w in op.outcomes(*args)])
        else:
            new = op if inputs == op.inputs else replace(op, inputs=inputs)
        self.replaced[op] = new
        if allowed is not None:
            self.allowed[new] = allowed

    def _alone(self, ops: list[Op]) -> States:
        """The weights of the last op's values. Most are a function of one choice, and need no plan."""
        allowed = {op: self._given[op] for op in ops if op in self._given}
        first, last = ops[0], ops[-1]
        if len(ops) != 2 or allowed or not isinstance(first, Choose) or type(last) is not Apply or last.inputs[1:]:
            return run([last], allowed, self._one)
        states: States = {}
        for value, weight in first.outcomes((), None):
            key = (last.function(value),)
            states[key] = states[key] + weight if key in states else weight
        return states

    def _convolution(self, op: Fold, terms: list[Op]) -> Op | None:
        """A sum of independent whole numbers, which nothing else uses, is a product of polynomials."""
        if op.function is not operator.add or not isinstance(self._one, fmpq) or len(terms) < 3:
            return None
        behind = [in_order([source]) for source in terms]
        parts = list(map(self._alone, behind))
        if not all(part and all(type(value) in (int, bool) for (value,) in part) for part in parts):
            return None
        ranges = [range(min(part)[0], max(part)[0] + 1) for part in parts]
        if sum(map(len, ranges)) > MAX_STATES:
            return None
        polys = [
            fmpq_poly([part.get((value,), 0) for value in values]) for part, values in zip(parts, ranges, strict=True)
        ]
        while len(polys) > 1:
            check_time()
            polys = [reduce(operator.mul, polys[i : i + 2]) for i in range(0, len(polys), 2)]
        for other in (other for ops in behind for other in ops):
            self.allowed.pop(self.replaced[other], None)
        totals = [
            (value, weight) for value, weight in enumerate(polys[0].coeffs(), sum(r.start for r in ranges)) if weight
        ]
        return Choose((), op.rank, lambda *_: totals)
