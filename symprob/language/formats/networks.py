"""What the files of networks have in common: nodes, rows of decimals that are read exactly, and their checks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from graphlib import CycleError, TopologicalSorter
from itertools import chain, product
from math import prod
from operator import itemgetter
from typing import NamedTuple

from symprob.errors import InputError, Source, Span
from symprob.language.hints import did_you_mean

_MAX_ENTRIES = 10_000_000
_MAX_PLACES = 400
_POWER = itemgetter(1)
_ROUNDING = 10**6  # Whatever its digits, a row may miss 1 by one part in this many.
_NUMBER = re.compile(r"\+?(?=\.?\d)(\d{0,400})(?:\.(\d{0,400}))?(?:[eE]([-+]?\d{1,4}))?", re.ASCII)

# The weights, their total, and whether that is not quite 1.
Row = tuple[list[int], int, bool]
# The value of each parent, or None for a row that stands for any.
Key = tuple[str, ...] | None


class Declared(NamedTuple):
    values: tuple[str, ...]
    span: Span


class Table(NamedTuple):
    """`rows` reads them in order, the last parent changing fastest."""

    parents: tuple[str, ...]
    span: Span
    rows: Callable[[RowReader], Iterable[Row]]


class Node(NamedTuple):
    """`weights` is flat: the parents in order, then the node's own value. Each row sums to its entry in `totals`."""

    name: str
    values: tuple[str, ...]
    parents: tuple[str, ...]
    weights: Sequence[int]
    totals: Sequence[int]
    span: Span


class Network(NamedTuple):
    """`rescaled` counts the rows that missed 1 by rounding."""

    nodes: list[Node]
    rescaled: int


class Parts:
    """The variables and tables of a file, which may come in any order."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.variables: dict[str, Declared] = {}
        self.tables: dict[str, Table] = {}

    def declare(self, name: str, values: Sequence[str], span: Span, listing: Span | None = None) -> None:
        if name in self.variables:
            raise InputError(f"`{name}` is already declared on line {self.variables[name].span.line}", span)
        if not name or not values or not all(values):
            raise InputError(f"`{name}` has no values" if name and not values else "a name is missing", listing or span)
        _check_distinct(values, listing or span)
        self.variables[name] = Declared(tuple(values), span)

    def add(self, name: str, table: Table) -> None:
        if name in self.tables:
            raise InputError(f"`{name}` already has a table on line {self.tables[name].span.line}", table.span)
        _check_distinct((name, *table.parents), table.span)
        self.tables[name] = table

    def network(self, table_word: str) -> Network:
        variables, tables = self.variables, self.tables
        if not variables:
            raise InputError(f"{self.source.name}: the file declares no variables")
        entries = 0
        for name, table in tables.items():
            for other in (other for other in (name, *table.parents) if other not in variables):
                raise InputError(f"`{other}` is not a declared variable{did_you_mean(other, variables)}", table.span)
            # With `default` rows, a short file can ask for any amount of memory.
            if (entries := entries + prod([len(variables[v].values) for v in (name, *table.parents)])) > _MAX_ENTRIES:
                raise InputError(f"with `{name}`, the tables have more than {_MAX_ENTRIES:,} entries", table.span)
        numbers, nodes, rescaled = _Numbers(), [], 0
        for name, (values, span) in variables.items():
            if name not in tables:
                raise InputError(f"`{name}` has no {table_word}", span)
            parents = tables[name].parents
            reader = RowReader(name, values, {parent: variables[parent].values for parent in parents}, numbers)
            weights, totals, changed = zip(*tables[name].rows(reader), strict=True)
            nodes.append(Node(name, values, parents, list(chain.from_iterable(weights)), totals, span))
            rescaled += sum(changed)
        _check_acyclic(tables)
        return Network(nodes, rescaled)


class _Numbers(dict[str, tuple[int, int]]):
    """Each spelling as a numerator and a power of ten to divide it by. Most spellings come many times."""

    def __missing__(self, text: str) -> tuple[int, int]:
        if not (found := _NUMBER.fullmatch(text)):
            raise KeyError(text)
        whole, fraction, exponent = found.groups("")
        fraction = fraction.rstrip("0")
        digits, places = int(whole + fraction or 0), len(fraction) - int(exponent or 0)
        if abs(places) > _MAX_PLACES:
            raise KeyError(text)
        self[text] = number = (digits, 10**places) if places >= 0 else (digits * 10**-places, 1)
        return number


class RowError(ValueError):
    """Its reader knows the place."""


class RowReader:
    """For one node."""

    def __init__(
        self, name: str, values: tuple[str, ...], domains: Mapping[str, tuple[str, ...]], numbers: _Numbers
    ) -> None:
        self.name, self.values, self.domains, self._numbers = name, values, domains, numbers
        self.keys = list(product(*domains.values()))

    def row(self, cells: Sequence[str], key: Key) -> Row:
        try:
            numbers = list(map(self._numbers.__getitem__, cells))
        except KeyError as error:
            raise RowError(f"`{error.args[0]}` in {self.title(key)} is not a probability") from None
        self.check_count(cells, key, len(self.values))
        one = max(numbers, key=_POWER)[1]
        weights = [digits * (one // power) for digits, power in numbers]
        total = sum(weights)
        if abs(total - one) * _ROUNDING > one and not _is_rounded(cells):
            raise RowError(f"{self.title(key)} sums to {Decimal(total) / one:f}, not 1")
        return weights, total, total != one

    def check_count(self, cells: Sequence[str], key: Key, wanted: int) -> None:
        if len(cells) != wanted:
            has_commas = "0" in cells and not any("." in cell for cell in cells) and len(cells) > wanted
            advice = "; write a point for each decimal comma" * has_commas
            raise RowError(f"{self.title(key)} needs {wanted} numbers, not {len(cells)}{advice}")

    def title(self, key: Key) -> str:
        if key is None:
            return f"the default row of `{self.name}`"
        return f"the row ({', '.join(key)}) of `{self.name}`" if key else f"the table of `{self.name}`"


def in_order(cells: Sequence[str], span: Span, reader: RowReader) -> list[Row]:
    """From one list of numbers, in which the node's own value changes fastest."""
    size = len(reader.values)
    try:
        reader.check_count(cells, (), size * len(reader.keys))
        return [reader.row(cells[i * size : (i + 1) * size], key) for i, key in enumerate(reader.keys)]
    except RowError as error:
        raise InputError(str(error), span) from None


def _is_rounded(cells: Sequence[str]) -> bool:
    """Whether half a unit in the last place written, for each entry, explains the miss. One place explains too much."""
    numbers = [number for cell in cells if (number := Decimal(cell))]
    places = max((-int(number.as_tuple().exponent) for number in numbers), default=0)
    return places > 1 and 2 * abs(sum(numbers, Decimal(-1))).scaleb(places) < len(numbers)


def _check_distinct(names: Sequence[str], span: Span) -> None:
    if len(set(names)) < len(names):
        raise InputError(f"`{Counter(names).most_common(1)[0][0]}` is listed twice", span)


def _check_acyclic(tables: Mapping[str, Table]) -> None:
    place = {name: i for i, name in enumerate(tables)}
    if all(place[parent] < place[name] for name, table in tables.items() for parent in table.parents):
        return
    try:
        TopologicalSorter({name: table.parents for name, table in tables.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        raise InputError(f"the network has a cycle: {' -> '.join(cycle)}", tables[cycle[0]].span) from None
