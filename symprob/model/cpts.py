"""Each variable's conditional probability table, from wherever the facts give it."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

import sympy
from flint import fmpq

from symprob.caching import cached_property
from symprob.limits import check_time
from symprob.model.distributions.conditions import in_case
from symprob.model.distributions.families import FAMILIES, less, mass_at, requirements, values_for
from symprob.model.graph import Graph, ancestors, is_structure
from symprob.model.network import Network
from symprob.model.parameters import Definitions
from symprob.model.programs import kind_of, plain, values_as_data
from symprob.terms.evaluation import as_sympy, calculate, in_world, is_zero, rational
from symprob.terms.events import TRUE, as_value, as_world, restrict
from symprob.terms.expressions import (
    ONE,
    ZERO,
    Call,
    Choice,
    Expr,
    Label,
    Number,
    Power,
    Random,
    Ratio,
    Sum,
    add,
    subtract,
)
from symprob.terms.facts import Fact, Relation
from symprob.terms.functions import UndefinedError
from symprob.terms.nodes import DataColumn, Definition, Distributed, Drawn, DrawnInLetters, Records, Switched, Tabulated
from symprob.terms.processes import StatedRow, Transition
from symprob.terms.variables import Variable, World, are_finite, row_number
from symprob.terms.writing import number, spelt_like, uses_decimals

# The index of each parent's value.
Case = tuple[int, ...]
# An entry is a fraction, or a SymPy formula in the parameters.
Row = dict[int, Any]


class Cpts:
    """`others` are the facts that are neither structure nor an entry of a table."""

    def __init__(self, facts: Sequence[Fact], variables: Iterable[Variable] = ()) -> None:
        self.facts = facts
        self.graph = graph = Graph(facts)
        self.definitions = Definitions(facts)
        self.parents = {variable: parents for variable, parents in graph.parents.items() if graph.is_placed(variable)}
        self.stated: dict[Variable, dict[Case, dict[int, Relation]]] = {}
        self.others: list[Fact] = []
        self.because: dict[Variable, Sequence[Fact]] = dict(graph.sources)
        self._rows: dict[Hashable, Row] = {}
        self._flat: dict[Variable, tuple[Row, tuple[Expr, tuple[Fact, ...]]]] = {}
        self._complete: dict[Variable, bool] = {}
        loose = {v for fact in facts for v in fact.variables if v not in self.parents}.union(
            variables
        ) - self.parents.keys()
        if len(loose) == 1 and not graph.nodes and isinstance(graph.mechanisms.get(only := next(iter(loose))), Records):
            self.parents[only] = ()
        elif loose:
            self._place(Network(facts, variables))
        for fact in facts:
            if not is_structure(fact) and not self._enter(fact):
                self.others.append(fact)

    def _place(self, network: Network) -> None:
        """Variables outside the declared network have the parents that the stated independences leave them."""
        for axis, parents in network.parents.items():
            family = (axis, *parents)
            if (
                all(len(a.variables) == 1 and not a.exclusions for a in family)
                and axis.variables[0] not in self.parents
            ):
                own = tuple(parent.variables[0] for parent in parents)
                if not (own and axis.variables[0] in self.graph.mechanisms):
                    self.parents[axis.variables[0]] = own
                    self.because[axis.variables[0]] = [*self.because.get(axis.variables[0], ()), *network.because[axis]]

    def _enter(self, fact: Fact) -> bool:
        entry = fact.entry if isinstance(fact, Relation) else None
        value, given = (as_value(entry[0].event), as_world(entry[0].given)) if entry else (None, None)
        if value is None or given is None or value[0] in self.graph.mechanisms or value[0] not in self.parents:
            return False
        parents = self.parents[value[0]]
        if given.keys() != set(parents):
            return False
        assert isinstance(fact, Relation)
        row = self.stated.setdefault(value[0], {}).setdefault(tuple(map(given.__getitem__, parents)), {})
        first = row.setdefault(value[1], fact)
        if first is not fact:  # Two values for one row must agree, even if the row's condition is impossible.
            self.others.append(Relation(_stated(first), "=", _stated(fact), span=fact.span))
        # Only a node's row may have an impossible condition.
        return first is not fact or value[0] in self.graph.nodes or not fact.conditions

    def ancestors(self, variables: Iterable[Variable]) -> list[Variable]:
        return ancestors(variables, self.parents)

    def direct_parents(self, variable: Variable) -> tuple[Variable, ...]:
        """With what a defined name is made of in its place, as for the chance `p := 0.5 if fair else 0.9`."""
        found = (self.direct_parents(p) if p in self.graph.definitions else (p,) for p in self.parents[variable])
        return tuple(dict.fromkeys(parent for own in found for parent in own))

    def case_for(self, variable: Variable, world: World) -> Case | None:
        """The row of its table, if the world gives values to just what it depends on."""

        def case(node: Variable) -> Case:
            defined = self.graph.definitions
            return tuple(
                world[p] if p in world else self.defined_index(defined[p], case(p)) for p in self.parents[node]
            )

        return case(variable) if world.keys() in ({*self.parents[variable]}, {*self.direct_parents(variable)}) else None

    def cases(self, variable: Variable) -> Iterator[Case]:
        return product(*(range(len(parent.values)) for parent in self.parents[variable]))

    def size(self, variable: Variable) -> int:
        return prod(len(member.values) for member in (variable, *self.parents[variable]))

    def is_complete(self, variable: Variable) -> bool:
        """Whether the facts give the variable's whole table, in numbers or in parameters."""
        if variable not in self._complete:
            fact = self.graph.mechanisms.get(variable)
            if variable not in self.parents or fact is not None:
                gaps = isinstance(fact, Tabulated) and not fact.smoothing and 0 in fact.totals
                self._complete[variable] = variable in self.parents and not gaps
            elif not are_finite((variable, *self.parents[variable])):
                self._complete[variable] = False
            else:
                rows, width = self.stated.get(variable, {}), len(variable.values)
                whole = sum(self.has_row(variable, case) for case in rows)
                self._complete[variable] = width == 1 or 0 < whole * width == self.size(variable)
        return self._complete[variable]

    def has_row(self, variable: Variable, case: Case) -> bool:
        """Whether the stated entries give the whole row: all but one are there, or they leave nothing over."""
        row = self.stated.get(variable, {}).get(case, {})
        if len(row) >= len(variable.values) - 1:
            return True
        return bool(row) and is_zero(self.value(subtract(ONE, *map(_stated, row.values()))))

    def is_complete_given(self, variable: Variable, fixed: Mapping[Variable, int]) -> bool:
        """Whether a counted table has all the rows that agree with these values."""
        fact = self.graph.mechanisms.get(variable)
        return isinstance(fact, Tabulated) and all(
            total or any(fixed.get(parent, index) != index for parent, index in zip(fact.parents, case, strict=True))
            for case, total in zip(self.cases(variable), fact.totals, strict=True)
        )

    def is_numeric(self, variable: Variable) -> bool:
        """Whether all that is known of its table is fractions."""
        fact = self.graph.mechanisms.get(variable)
        if isinstance(fact, DrawnInLetters):
            return False
        if isinstance(fact, Distributed):
            terms = [term for term in fact.arguments if not isinstance(term, Number | Random)]
            if not all(isinstance(self.value(name), fmpq) for name in fact.parameters):
                return False
            if not any(term.has(Call, Power, sympy.NumberSymbol, sympy.CRootOf) for term in terms):
                return True
            values = (self.argument(term, fact, case) for case in self.cases(variable) for term in terms)
            return not any(isinstance(value, sympy.Expr) for value in values)
        rows = self.stated.get(variable, {}).values()
        return all(isinstance(self.value(_stated(entry)), fmpq) for row in rows for entry in row.values())

    def value(self, term: Expr) -> Any:
        return calculate(term, self.definitions.value)

    def row(self, variable: Variable, case: Case, only: Collection[int] | None = None) -> Row:
        """The entries of one row, or of them those in `only`. An entry that is left out is 0."""
        fact, width = self.graph.mechanisms.get(variable), len(variable.values)
        if isinstance(fact, Distributed):
            if case or (only is not None and variable not in self._rows):
                return self._family_row(fact, case, only)
            if variable not in self._rows:
                if (kind := kind_of(fact)) not in self._rows:  # A hundred dice have one row.
                    self._rows[kind] = self._family_row(fact, case, None)
                self._rows[variable] = self._rows[kind]
            row = self._rows[variable]
            return dict(row) if only is None else {i: row[i] for i in only if i in row}
        if isinstance(fact, Transition):
            stated = fact.rows[row_number(dict(zip(fact.parents, case, strict=True)))]
            return {i: self.value(term) for i, (term, _) in stated.items() if only is None or i in only}
        if isinstance(fact, Tabulated):
            start, extra = row_number(dict(zip(fact.parents, case, strict=True))), fact.smoothing or fmpq(0)
            total = fact.totals[start] + extra * width
            if not total:
                return {}
            return {
                i: (fact.weights[start * width + i] + extra) / total for i in (range(width) if only is None else only)
            }
        if isinstance(fact, Drawn):
            left = sum(fact.counts) - len(case)
            return {
                i: fmpq(count - case.count(i), left) for i, count in enumerate(fact.counts) if count > case.count(i)
            }
        if isinstance(fact, DrawnInLetters):
            return {i: self.value(_next_draw(fact, case, i)) for i in (range(width) if only is None else only)}
        if isinstance(fact, Definition):
            return {self.defined_index(fact, case): fmpq(1)}
        if (variable, case) not in self._rows:
            self._rows[variable, case] = self._stated_row(variable, case)
        row = self._rows[variable, case]
        return dict(row) if only is None else {i: row[i] for i in only if i in row}

    def _stated_row(self, variable: Variable, case: Case) -> Row:
        width = len(variable.values)
        row = {i: self.value(_stated(entry)) for i, entry in self.stated.get(variable, {}).get(case, {}).items()}
        if len(row) == width - 1:
            numeric = all(isinstance(value, fmpq) for value in row.values())
            rest = 1 - sum((value if numeric else as_sympy(value) for value in row.values()), fmpq(0) if numeric else 0)
            row[next(i for i in range(width) if i not in row)] = rest
        return row

    def defined_index(self, fact: Definition, case: Case) -> int:
        if isinstance(fact, DataColumn):
            return fact.indices[case[0]]
        value = self.argument(fact.term, fact, case)
        data = value.name if isinstance(value, Label) else plain(value) if isinstance(value, fmpq) else None
        return self._places[fact.variable].get(data, -1)

    @cached_property
    def _places(self) -> dict[Variable, dict[Any, int]]:
        return _Places()

    @cached_property
    def _data(self) -> dict[Variable, list[Any]]:
        return _Data()

    def argument(self, term: Expr, fact: Distributed | Definition, case: Case) -> Any:
        """A term's value for these values of the parents, or None if it has none. An unlisted parent stays in it."""
        if isinstance(term, Number):
            return term.value
        listed = {parent: index for parent, index in zip(fact.parents, case, strict=True) if parent.is_finite}
        try:
            return calculate(term, in_world(listed, self.definitions.value))
        except UndefinedError:
            return None

    def _family_row(self, fact: Distributed, case: Case, only: Collection[int] | None) -> Row:
        places = self._places[fact.variable]
        if members := fact.members:
            if isinstance(fact, Switched):
                world = dict(zip(fact.parents, case, strict=True))
                members = next(own for test, own in fact.options if restrict(test, world) is TRUE)
            share = fmpq(1, len(members))
            named = fact.variable.indices
            indices = (named[v.name] if v.number is None else places[plain(v.number)] for v in members)
            wanted = None if only is None else set(only)
            return {i: share for i in indices if wanted is None or i in wanted}
        arguments = tuple(self.argument(term, fact, case) for term in fact.arguments)
        support = () if None in arguments else values_for(fact.family, arguments)
        if not support:
            return {0: fmpq(1)}  # A fact of the same line says that these values of the parents do not occur.
        values = support if only is None else [k for i in only if (k := self._data[fact.variable][i]) in support]
        known = dict(zip(requirements(fact.family)[0], arguments, strict=True)).get
        if fact.family == "Uniform":
            return dict.fromkeys(map(places.__getitem__, values), calculate(mass_at(fact.family, 0), known))
        row = {}
        for k in values:
            check_time()
            row[places[k]] = calculate(mass_at(fact.family, k), known)
        return row

    @staticmethod
    def arguments(fact: Distributed, world: World) -> list[Expr]:
        """The arguments as a derivation writes them, with these values of the parents put in."""

        def put(term: Expr) -> Expr:
            new = in_case(term, world)
            value = rational(new) if new.args and new != term and not isinstance(term, Choice) else None
            return new if value is None else number(value, uses_decimals(new))

        return list(map(put, fact.arguments))

    def terms(self, variable: Variable, case: Case) -> StatedRow:
        """The entries of a row that are not 0, as `term` gives them."""
        if isinstance(fact := self.graph.mechanisms.get(variable), Transition):
            stated = fact.rows[row_number(dict(zip(fact.parents, case, strict=True)))]
            return {i: (term, facts or (fact,)) for i, (term, facts) in stated.items()}
        return {i: self.term(variable, case, i) for i, value in self.row(variable, case).items() if value != 0}

    def term(self, variable: Variable, case: Case, index: int) -> tuple[Expr, tuple[Fact, ...]]:
        """An entry as a derivation writes it, and the facts that give it."""
        fact = self.graph.mechanisms.get(variable)
        if not isinstance(fact, Distributed) or fact.family != "Uniform" or case:
            return self._term(variable, case, index)
        if variable not in self._flat:  # Its entries are one term, which a long row need not work out again.
            row = self.row(variable, case)
            self._flat[variable] = row, self._term(variable, case, next(iter(row)))
        row, entry = self._flat[variable]
        return entry if index in row else self._term(variable, case, index)

    def _term(self, variable: Variable, case: Case, index: int) -> tuple[Expr, tuple[Fact, ...]]:
        fact, value = self.graph.mechanisms.get(variable), self.row(variable, case, [index]).get(index, fmpq(0))
        if fact is None:
            row = self.stated.get(variable, {}).get(case, {})
            if index in row:
                return _stated(row[index]), (row[index],)
            terms, facts = [_stated(entry) for entry in row.values()], tuple(row.values())
            if len(row) < len(variable.values) - 1:
                return ZERO, facts
            plain_numbers = all(isinstance(term, Number) for term in terms)
            return spelt_like(value, terms) if plain_numbers else subtract(ONE, *terms), facts
        if isinstance(fact, Distributed) and not fact.members and value != 0:
            arguments = self.arguments(fact, dict(zip(fact.parents, case, strict=True)))
            formula = FAMILIES[fact.family].mass(number(variable.values[index].number or fmpq(0)), *arguments)
            short = isinstance(value, fmpq) and not formula.has(Call) and not formula.free_symbols
            return number(value, uses_decimals(*arguments)) if short else formula, (fact,)
        if isinstance(fact, Transition):
            term, sources = fact.rows[row_number(dict(zip(fact.parents, case, strict=True)))].get(index, (ZERO, ()))
            return term, sources or (fact,)
        if isinstance(fact, Tabulated) and fact.smoothing is not None:
            start, width = row_number(dict(zip(fact.parents, case, strict=True))), len(variable.values)
            count, total = fact.weights[start * width + index], fact.totals[start]
            if not fact.smoothing:
                return Number(value, f"{count}/{total}"), (fact,)
            pairs = ((count, fact.smoothing), (total, fact.smoothing * width))
            return Ratio(*(Sum(number(fmpq(n)), number(extra, decimals=True)) for n, extra in pairs)), (fact,)
        if isinstance(fact, DrawnInLetters):
            return _next_draw(fact, case, index), (fact,)
        if isinstance(fact, Drawn) and value:
            return Number(value, f"{fact.counts[index] - case.count(index)}/{sum(fact.counts) - len(case)}"), (fact,)
        return number(value, decimals=isinstance(fact, Tabulated)), (fact,)


class _Data(dict[Variable, list[Any]]):
    def __missing__(self, variable: Variable) -> list[Any]:
        return self.setdefault(variable, values_as_data(variable))


class _Places(dict[Variable, dict[Any, int]]):
    def __missing__(self, variable: Variable) -> dict[Any, int]:
        return self.setdefault(variable, {value: i for i, value in enumerate(values_as_data(variable))})


def _next_draw(fact: DrawnInLetters, case: Case, index: int) -> Expr:
    """This is below 0 only after draws that cannot happen."""
    own, gone = (Number(fmpq(count)) for count in (case.count(index), len(case)))
    return Ratio(less(fact.sizes[index], own), less(add(fact.sizes), gone))


def _stated(fact: Relation) -> Expr:
    assert fact.entry is not None
    return fact.entry[1]
