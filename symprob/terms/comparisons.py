"""Events that compare terms: `D1 + D2 >= 10`, `0.4 < theta < 0.6`, `X in {1, 3}`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import ClassVar

from flint import fmpq

from symprob.caching import cached_property
from symprob.errors import LimitError
from symprob.limits import MAX_VALUES
from symprob.terms.evaluation import Exact, Known, calculate, holds, in_world
from symprob.terms.events import FALSE, TRUE, Event, leaves, replace_leaves, restrict
from symprob.terms.expressions import (
    Bound,
    Call,
    Choice,
    Compound,
    Expr,
    Label,
    Negative,
    Number,
    Over,
    Prob,
    Product,
    Random,
    Ratio,
    Sum,
    Summary,
    add,
    multiply,
    nodes,
    parameters,
    quantities,
    random_variables,
    rewrite,
    value_of,
)
from symprob.terms.functions import UndefinedError
from symprob.terms.variables import UnlistedError, Value, Variable, World, count_worlds, worlds
from symprob.terms.writing import number


class Compare(Event):
    """`sides[0] operators[0] sides[1] …`. After the operator `in` comes a set. Its cases are listed only on demand."""

    few_cases: ClassVar[int] = 1_500

    def __init__(self, sides: Iterable[Expr], operators: Iterable[str]) -> None:
        self.sides, self.operators = tuple(sides), tuple(operators)

    @cached_property
    def key(self) -> str:
        return f"{self.operators}{[_key(side) for side in self.sides]}"

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return tuple({variable: None for side in self.sides for variable in _contents(side)[0]})

    @cached_property
    def parameters(self) -> tuple[Expr, ...]:
        return tuple({name: None for side in self.sides for name in _contents(side)[1]})

    @cached_property
    def moments(self) -> tuple[Expr, ...]:
        """Those that it compares with, as in `X > E[X]`. Their values are put in before anything else is done."""
        return tuple(dict.fromkeys(quantities(*self.sides)))

    @property
    def is_listed(self) -> bool:
        return super().is_listed and not self.moments

    @cached_property
    def is_small(self) -> bool:
        """Whether its cases are worth listing."""
        return self.is_listed and (len(self.variables) == 1 or count_worlds(self.variables) <= self.few_cases)

    @cached_property
    def identity(self) -> Hashable:
        if self._few is not None:
            return self.single_value or (self.variables, self.cases)
        return self.operators, tuple(identity(_with_sign_in_front(side)) for side in self.sides)

    @property
    def single_value(self) -> tuple[Variable, int] | None:
        if len(self.variables) == 1 and self.is_listed and len(self.cases) == 1:
            return self.variables[0], next(iter(self.cases))[0]
        return None

    @property
    def point(self) -> Expr | None:
        """The value in `X = value`."""
        if self.operators == ("=",) and len(self.variables) == 1:
            for own, other in (self.sides, self.sides[::-1]):
                if own == value_of(self.variables[0]) and not random_variables(other):
                    return other
        return None

    def holds(self, known: Known) -> bool:
        if self.operators == ("in",):
            value = calculate(self.sides[0], known)
            if isinstance(value, fmpq | Label):
                return value in self._members
            return any(holds(value, "=", member) for member in self._members)
        values = pairwise([calculate(side, known) for side in self.sides])
        return all(holds(left, sign, right) for (left, right), sign in zip(values, self.operators, strict=True))

    @cached_property
    def _members(self) -> frozenset[Exact]:
        return frozenset(map(calculate, self.sides[1].operands))

    @cached_property
    def cases(self) -> frozenset[tuple[int, ...]]:
        """The indices of its variables' values, wherever it holds."""
        if self.parameters:
            raise UnlistedError(f"this needs a value for `{self.parameters[0]}`")
        if count_worlds(self.variables) > MAX_VALUES:
            advice = "give the variables distributions with `~`"
            raise LimitError(f"this compares more than {MAX_VALUES:,} combinations of values; {advice}")
        return frozenset(tuple(world.values()) for world in worlds(self.variables) if self.holds(in_world(world)))

    @cached_property
    def _few(self) -> frozenset[tuple[int, ...]] | None:
        """The cases if they are worth listing, and can be: a side may have no value in a world that cannot happen."""
        with suppress(UndefinedError):
            return self.cases if self.is_small else None
        return None

    def restricted(self, world: World) -> Event:
        if all(variable in world for variable in self.variables):
            case = tuple(map(world.__getitem__, self.variables))
            return TRUE if (self.holds(in_world(world)) if self._few is None else case in self._few) else FALSE
        rest = self.with_sides(lambda side: with_values(side, world))
        return FALSE if rest._few == frozenset() else rest

    def with_sides(self, change: Callable[[Expr], Expr]) -> Compare:
        return type(self)(map(change, self.sides), self.operators)


def with_values(term: Expr, world: World) -> Expr:
    """An expression in random variables, with these values put in."""
    known = in_world(world)

    def put(node: Expr) -> Expr | None:
        if isinstance(node, Choice) and (test := known(node.args[0])) is not None:
            return rewrite(node.args[1 if test else 2], put)
        if not isinstance(node, Random):
            return None
        if (value := known(node)) is None:
            return Random(restrict(node.event, world))
        return number(value) if isinstance(value, fmpq) else value

    return rewrite(term, put)


def as_term(value: Value) -> Expr:
    """A variable's value, spelt as it was declared."""
    if value.number is None:
        return Label(value.name)
    size = Number(abs(value.number), value.name.removeprefix("-"))
    return Negative(size) if value.number < 0 else size


def compared_moments(prob: Expr) -> list[Expr]:
    inside = leaves(prob.joint) if isinstance(prob, Prob) else ()
    return list({moment: None for leaf in inside if isinstance(leaf, Compare) for moment in leaf.moments})


def rewrite_sides(event: Event, change: Callable[[Expr], Expr | None]) -> Event:
    """`rewrite`, in each side of each comparison."""

    def put(leaf: Event) -> Event:
        return leaf.with_sides(lambda side: rewrite(side, change)) if isinstance(leaf, Compare) else leaf

    return replace_leaves(event, put)


def with_moments(prob: Prob, values: Mapping[Expr, Expr]) -> Prob:
    return Prob(rewrite_sides(prob.event, values.get), rewrite_sides(prob.given, values.get))


def among(subject: Expr, values: Iterable[Value]) -> Compare:
    return Compare((subject, Call.of("set", *map(as_term, values))), ("in",))


def _with_sign_in_front(side: Expr) -> Expr:
    """`−√2/2` is printed from −(√2/2), and read as (−√2)/2."""

    def moved(node: Expr) -> Expr | None:
        inner = node.args[0] if isinstance(node, Negative) else None
        if not isinstance(inner, Ratio | Product):
            return None
        return inner.func(*map(_with_sign_in_front, (Negative(inner.args[0]), *inner.args[1:])))

    return rewrite(side, moved) if side.has(Negative) else side


def identity(term: Expr) -> Hashable:
    """The same for terms that differ only in spelling, and in the order of a sum or a product."""
    if isinstance(term, Prob):
        return term.identity
    if isinstance(term, Random):
        return term.event.identity
    if isinstance(term, Summary):
        operands = frozenset(map(identity, term.operands))
        return term.word, operands, Prob(TRUE, term.given).identity, term.level is not None and identity(term.level)
    if isinstance(term, Sum | Product):
        parts = (add if isinstance(term, Sum) else multiply)(term.args).args or term.args
        return type(term).__name__, frozenset(Counter(map(identity, parts)).items())
    if isinstance(term, Ratio) and isinstance(bottom := term.args[1], Number) and bottom.value:
        if isinstance(top := term.args[0], Number):
            return fmpq(top.value / bottom.value)
        if isinstance(top, Negative) and isinstance(top.args[0], Number):
            return identity(Negative(Ratio(top.args[0], bottom)))
    if isinstance(term, Over):
        return Over, *map(identity, term.args[:2])
    if isinstance(term, Compound):
        return type(term), *map(identity, term.args)
    found: Hashable = term.value if isinstance(term, Number) else term
    return found


@lru_cache(256)  # A mean compares one long sum with each of its values.
def _key(term: Expr) -> str:
    if isinstance(term, Random):
        return f"{term.event.key}{term.event.spelling}"
    if isinstance(term, Compound):
        return f"{type(term).__name__}({','.join(map(_key, term.args))})"
    return term.text if isinstance(term, Number) else f"{type(term).__name__}:{term}"


@lru_cache(256)
def _contents(term: Expr) -> tuple[tuple[Variable, ...], list[Expr]]:
    return random_variables(term), [*parameters(term), *(node for node in nodes(term) if isinstance(node, Bound))]
