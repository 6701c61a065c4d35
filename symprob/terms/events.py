"""Random variables, and the events made of their values.

Events keep the user's order and spelling for display, but spelling takes no part in equality.
SymPy never sees inside one, so it cannot rewrite it.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import count, product
from typing import Any, ClassVar, NamedTuple
from weakref import WeakValueDictionary

from flint import fmpq


class Value(NamedTuple):
    name: str
    number: fmpq | None = None

    @property
    def identity(self) -> str | fmpq:
        """`0.5` and `1/2` are the same value."""
        return self.name if self.number is None else self.number


class Variable:
    """There is one object for each name and list of values, since SymPy's cache passes terms between models."""

    _known: ClassVar[WeakValueDictionary[tuple[str, tuple[str, ...]], Variable]] = WeakValueDictionary()
    _serials: ClassVar[Iterator[int]] = count()
    name: str
    values: tuple[Value, ...]
    key: str

    def __new__(cls, name: str, values: tuple[Value, ...] = (Value("true"), Value("false"))) -> Variable:
        self = super().__new__(cls)
        self.name, self.values, self.key = name, values, f"{name!r}#{next(cls._serials)}"
        spellings = tuple(value.name if value.number is None else f'"{value.name}' for value in values)
        return cls._known.setdefault((name, spellings), self)

    def __reduce__(self) -> tuple[type[Variable], tuple[str, tuple[Value, ...]]]:
        return Variable, (self.name, self.values)

    @cached_property
    def indices(self) -> dict[str, int]:
        return {value.name: index for index, value in enumerate(self.values)}

    @cached_property
    def is_boolean(self) -> bool:
        return self.indices.keys() == {"true", "false"}

    def __repr__(self) -> str:
        return self.name


class Symbolic(Variable):
    """A Beta or binomial variable with parameters in its `arguments`, whose moments are formulas in those."""

    family: str
    arguments: tuple[Any, ...]

    def __new__(cls, name: str, family: str, arguments: tuple[Any, ...]) -> Symbolic:
        self = object.__new__(cls)
        self.name, self.values, self.key = name, (), f"{name!r}#{next(cls._serials)}"
        self.family, self.arguments = family, arguments
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Symbolic, (self.name, self.family, self.arguments)


World = Mapping[Variable, int]


class Event:
    """`key` is the event's structure as text: it gives equality, hashing, and the order that SymPy needs."""

    is_variable: ClassVar[bool] = False

    @cached_property
    def key(self) -> str:
        return f"{type(self).__name__}({','.join(part.key for part in self.parts)})"

    @cached_property
    def spelling(self) -> str:
        """What `key` leaves out. As SymPy nodes, two spellings of a probability are two terms."""
        own = (str(vars(self).get(name, "")) for name in ("label", "commas", "sides"))
        return f"{'/'.join(own)}({','.join(part.spelling for part in self.parts)})"

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return variables_of(self.parts)

    @cached_property
    def identity(self) -> Hashable:
        """The same for events that differ only in order, or in how they name one value of a variable."""
        if (value := as_value(self)) is not None:
            return value
        if isinstance(self, And | Or):
            return type(self).__name__, frozenset(
                part.identity for part in (conjuncts if isinstance(self, And) else disjuncts)(self)
            )
        return ("Not", self.event.identity) if isinstance(self, Not) else self.key

    @property
    def parts(self) -> tuple[Event, ...]:
        return ()

    def with_parts(self, parts: Iterable[Event]) -> Event:
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Event) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return self.key

    def __getstate__(self) -> dict[str, object]:
        """Without the cached keys, which mean nothing in another process."""
        return {name: value for name, value in vars(self).items() if name not in ("key", "identity")}


@dataclass(frozen=True, eq=False, repr=False)
class Constant(Event):
    holds: bool

    def __reduce__(self) -> str:
        return "TRUE" if self.holds else "FALSE"

    @cached_property
    def key(self) -> str:
        return str(self.holds)


TRUE, FALSE = Constant(True), Constant(False)


@dataclass(frozen=True, eq=False, repr=False)
class Is(Event):
    """`variable` takes the value at `index`. With a `label` it is written as that one name."""

    variable: Variable
    index: int
    label: str | None = None

    @cached_property
    def key(self) -> str:
        return f"{self.variable.key}={self.index}"

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.variable,)

    @property
    def value(self) -> Value:
        return self.variable.values[self.index]


@dataclass(frozen=True, eq=False, repr=False)
class Each(Event):
    """A variable that stands for each of its values in turn."""

    is_variable: ClassVar[bool] = True
    variable: Variable
    label: str | None = None

    @cached_property
    def key(self) -> str:
        return self.variable.key

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.variable,)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Event):
    """`2 < X <= 5` or `X in {1, 3}`: it holds in `cases`, and is written with `operators` between `sides`."""

    over: tuple[Variable, ...]
    cases: frozenset[tuple[int, ...]]
    sides: tuple[Any, ...] = ()
    operators: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        return f"{[variable.key for variable in self.over]}in{sorted(self.cases)}"

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return self.over


@dataclass(frozen=True, eq=False, repr=False)
class Test(Event):
    """A comparison over so many variables that its cases are listed, by `find_cases`, only if they must be."""

    __test__ = False  # for pytest
    over: tuple[Variable, ...]
    sides: tuple[Any, ...]
    operators: tuple[str, ...]
    find_cases: Callable[[Test], frozenset[tuple[int, ...]]]

    @cached_property
    def key(self) -> str:
        return f"{[variable.key for variable in self.over]}{self.operators}{self.sides}"

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return self.over

    @cached_property
    def tabulated(self) -> Comparison:
        return Comparison(self.over, self.find_cases(self), self.sides, self.operators)


@dataclass(frozen=True, eq=False, repr=False)
class Unlisted(Event):
    """An event about a variable whose values cannot be listed."""

    variable: Variable

    @cached_property
    def key(self) -> str:
        own = [value for name, value in vars(self).items() if name in ("low", "high", "count", "term")]
        return f"{type(self).__name__}{self.variable.key}{own}"

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.variable,)


@dataclass(frozen=True, eq=False, repr=False)
class Within(Unlisted):
    """A continuous chance lies between two numbers."""

    low: fmpq
    high: fmpq
    sides: tuple[Any, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Heads(Unlisted):
    """So many further tosses with a continuous chance all succeed. Its probability is a moment of the chance."""

    count: int


@dataclass(frozen=True, eq=False, repr=False)
class Observed(Unlisted):
    """A binomial count equals a term, where that or the number of trials is a parameter."""

    term: Any


@dataclass(frozen=True, eq=False, repr=False)
class Not(Event):
    event: Event

    @property
    def parts(self) -> tuple[Event, ...]:
        return (self.event,)

    def with_parts(self, parts: Iterable[Event]) -> Event:
        return Not(*parts)


@dataclass(frozen=True, eq=False, repr=False)
class Connective(Event):
    operands: tuple[Event, ...]

    @property
    def parts(self) -> tuple[Event, ...]:
        return self.operands

    def with_parts(self, parts: Iterable[Event]) -> Event:
        return replace(self, operands=tuple(parts))


@dataclass(frozen=True, eq=False, repr=False)
class And(Connective):
    commas: bool = False


class Or(Connective): ...


class Xor(Connective): ...


class Implies(Connective): ...


class Iff(Connective): ...


_NESTING = frozenset({And, Constant})


def variables_of(events: Iterable[Event]) -> tuple[Variable, ...]:
    return tuple({variable: None for event in events for variable in event.variables})


def conjuncts(event: Event) -> tuple[Event, ...]:
    if isinstance(event, And):
        if _NESTING.isdisjoint(map(type, event.operands)):
            return event.operands
        return tuple(part for operand in event.operands for part in conjuncts(operand))
    return () if event is TRUE else (event,)


def disjuncts(event: Event) -> tuple[Event, ...]:
    if isinstance(event, Or):
        return tuple(part for operand in event.operands for part in disjuncts(operand))
    return (event,)


def all_of(events: Iterable[Event], commas: bool = False) -> Event:
    parts = tuple(part for event in events for part in conjuncts(event))
    return And(parts, commas) if len(parts) > 1 else parts[0] if parts else TRUE


def any_of(events: Iterable[Event]) -> Event:
    parts = tuple(events)
    return Or(parts) if len(parts) > 1 else parts[0] if parts else FALSE


def negation(event: Event) -> Event:
    if isinstance(event, Constant):
        return FALSE if event.holds else TRUE
    return event.event if isinstance(event, Not) else Not(event)


def by_and_or(event: Xor | Implies | Iff) -> Event:
    """The same event with `and`, `or` and `not` at the top."""
    a, b = event.operands
    if isinstance(event, Implies):
        return Or((negation(a), b))
    if isinstance(event, Xor):
        return Or((And((a, negation(b))), And((negation(a), b))))
    return Or((And((a, b)), And((negation(a), negation(b)))))


def as_value(event: Event) -> tuple[Variable, int] | None:
    """The variable and value, when the event says just that one variable has one value."""
    if isinstance(event, Is):
        return event.variable, event.index
    if isinstance(event, Not) and isinstance(event.event, Not):
        return as_value(event.event.event)
    if isinstance(event, Not) and (inner := as_value(event.event)) and len(inner[0].values) == 2:
        return inner[0], 1 - inner[1]
    if isinstance(event, Comparison) and len(event.over) == len(event.cases) == 1:
        return event.over[0], next(iter(event.cases))[0]
    return None


def as_world(event: Event) -> dict[Variable, int] | None:
    """The values, when the event is a conjunction that gives each of its variables one."""
    world: dict[Variable, int] = {}
    for part in conjuncts(event):
        found = as_value(part)
        if found is None or world.setdefault(*found) != found[1]:
            return None
    return world


def worlds(variables: Iterable[Variable]) -> Iterator[dict[Variable, int]]:
    """Every choice of values, in declared order, the last variable changing fastest."""
    variables = tuple(variables)
    for indices in product(*(range(len(variable.values)) for variable in variables)):
        yield dict(zip(variables, indices, strict=True))


def row_number(world: World) -> int:
    """The place of a world among `worlds` of its variables."""
    return reduce(lambda number, item: number * len(item[0].values) + item[1], world.items(), 0)


def replace_conjuncts(event: Event, change: Callable[[Event], Event]) -> Event:
    if isinstance(event, And):
        return event.with_parts(replace_conjuncts(part, change) for part in event.operands)
    return change(event)


def restrict(event: Event, world: World) -> Event:
    """What is left of the event once these values are known: `TRUE` or `FALSE` if they decide it."""
    if isinstance(event, Is):
        index = world.get(event.variable)
        return event if index is None else TRUE if index == event.index else FALSE
    if world.keys().isdisjoint(event.variables) and event.variables:
        return event
    if isinstance(event, Not):
        return negation(restrict(event.event, world))
    if isinstance(event, And | Or):
        neutral, decisive = (TRUE, FALSE) if isinstance(event, And) else (FALSE, TRUE)
        parts = [left for part in event.operands if (left := restrict(part, world)) is not neutral]
        if any(part is decisive for part in parts):
            return decisive
        return event.with_parts(parts) if len(parts) > 1 else parts[0] if parts else neutral
    if isinstance(event, Xor | Implies | Iff):
        return _restrict_pair(event, *(restrict(part, world) for part in event.operands))
    if isinstance(event, Comparison | Test):
        return _restrict_comparison(event.tabulated if isinstance(event, Test) else event, world)
    return (TRUE if event.holds else FALSE) if isinstance(event, Constant) else event


def _restrict_pair(event: Event, a: Event, b: Event) -> Event:
    if isinstance(event, Implies):
        return TRUE if a is FALSE or b is TRUE else b if a is TRUE else negation(a) if b is FALSE else Implies((a, b))
    for known, other in ((a, b), (b, a)):
        if isinstance(known, Constant):
            return other if known.holds == isinstance(event, Iff) else negation(other)
    return event.with_parts((a, b))


def _restrict_comparison(event: Comparison, world: World) -> Event:
    if all(variable in world for variable in event.over):
        return TRUE if tuple(world[variable] for variable in event.over) in event.cases else FALSE
    free = [i for i, variable in enumerate(event.over) if variable not in world]
    known = [(i, world[variable]) for i, variable in enumerate(event.over) if variable in world]
    cases = frozenset(tuple(case[i] for i in free) for case in event.cases if all(case[i] == v for i, v in known))
    return Comparison(tuple(event.over[i] for i in free), cases) if cases else FALSE
