"""Each variable's conditional probability table, from wherever the facts give it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

import sympy
from flint import fmpq

from symprob.limits import check_time
from symprob.model.distributions.families import FAMILIES
from symprob.model.graph import Graph, ancestors, is_structure
from symprob.model.network import Network
from symprob.model.parameters import Definitions
from symprob.model.programs import function_of, kind_of, plain, values_as_data
from symprob.terms.evaluation import number, to_fmpq, to_sympy, uses_decimals
from symprob.terms.events import TRUE, Each, Variable, as_value, as_world, restrict, row_number
from symprob.terms.expressions import (
    ONE,
    ZERO,
    Choice,
    Expr,
    Number,
    Random,
    Ratio,
    Sum,
    random_variables,
    rewrite,
    subtract,
)
from symprob.terms.facts import Fact, Relation
from symprob.terms.nodes import Column, Definition, Distributed, Drawn, Records, Table

# The index of each parent's value.
Case = tuple[int, ...]
# An entry is a fraction, or a SymPy formula in the parameters.
Row = dict[int, Any]


class Cpts:
    """`others` are the facts that are neither structure nor an entry of a table."""

    def __init__(self, facts: Sequence[Fact], variables: Iterable[Variable] = ()) -> None:
        self.graph = graph = Graph(facts)
        self.definitions = Definitions(facts)
        self.parents = {variable: parents for variable, parents in graph.parents.items() if graph.is_placed(variable)}
        self.stated: dict[Variable, dict[Case, dict[int, Relation]]] = {}
        self.others: list[Fact] = []
        self.because: dict[Variable, Sequence[Fact]] = dict(graph.sources)
        self._functions: dict[Expr, tuple[Callable[..., Any], tuple[Variable, ...]]] = {}
        self._rows: dict[Hashable, Row] = {}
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

    def cases(self, variable: Variable) -> Iterator[Case]:
        return product(*(range(len(parent.values)) for parent in self.parents[variable]))

    def size(self, variable: Variable) -> int:
        return prod(len(member.values) for member in (variable, *self.parents[variable]))

    def is_complete(self, variable: Variable) -> bool:
        """Whether the facts give the variable's whole table, in numbers or in parameters."""
        if variable not in self._complete:
            fact = self.graph.mechanisms.get(variable)
            if variable not in self.parents or fact is not None:
                gaps = isinstance(fact, Table) and not fact.smoothing and 0 in fact.totals
                self._complete[variable] = variable in self.parents and not gaps
            else:
                rows, width = self.stated.get(variable, {}), len(variable.values)
                whole = sum(len(row) >= width - 1 for row in rows.values())
                self._complete[variable] = width == 1 or 0 < whole * width == self.size(variable)
        return self._complete[variable]

    def is_complete_given(self, variable: Variable, fixed: Mapping[Variable, int]) -> bool:
        """Whether a counted table has all the rows that agree with these values."""
        fact = self.graph.mechanisms.get(variable)
        return isinstance(fact, Table) and all(
            total or any(fixed.get(parent, index) != index for parent, index in zip(fact.parents, case, strict=True))
            for case, total in zip(self.cases(variable), fact.totals, strict=True)
        )

    def is_numeric(self, variable: Variable) -> bool:
        fact = self.graph.mechanisms.get(variable)
        if isinstance(fact, Distributed):
            whole = fact.family == "Beta" or not variable.values  # Its parameters are dealt with apart.
            return whole or not any(self.definitions.evaluate(name).free_symbols for name in fact.parameters)
        rows = self.stated.get(variable, {}).values()
        return all(isinstance(self.value(_stated(entry)), fmpq) for row in rows for entry in row.values())

    def value(self, term: Expr) -> Any:
        if isinstance(term, Number):
            return term.value
        value = self.definitions.evaluate(term)
        return to_fmpq(value) if value.is_Rational else value

    def row(self, variable: Variable, case: Case, only: Collection[int] | None = None) -> Row:
        """The entries of one row, or of them those in `only`. An entry that is left out is 0."""
        fact, width = self.graph.mechanisms.get(variable), len(variable.values)
        if isinstance(fact, Distributed):
            if case or only is not None:
                return self._family_row(fact, case, only, lambda term: self._at(term, fact, case))
            if (kind := kind_of(fact)) not in self._rows:  # A hundred dice have one row.
                self._rows[kind] = self._family_row(fact, case, None, lambda term: self._at(term, fact, case))
            return dict(self._rows[kind])
        if isinstance(fact, Table):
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
        if isinstance(fact, Column):
            return fact.indices[case[0]]
        return self._places[fact.variable].get(self._at(fact.term, fact, case), -1)

    @cached_property
    def _places(self) -> dict[Variable, dict[Any, int]]:
        return _Places()

    @cached_property
    def _data(self) -> dict[Variable, list[Any]]:
        return _Data()

    def _at(self, term: Expr, fact: Distributed | Definition, case: Case) -> Any:
        """An argument's value for these values of the parents."""
        if isinstance(term, Number):
            return plain(term.value)
        if term not in self._functions:
            if term.free_symbols:
                return self.value(self._spelt(term, fact, case))
            self._functions[term] = function_of(term, own := random_variables(term)), own
        function, own = self._functions[term]
        return function(*(case if own == fact.parents else (case[fact.parents.index(v)] for v in own)))

    def chance_row(
        self, fact: Distributed, case: Case, only: Collection[int] | None, pairs: Mapping[Variable, tuple[Any, Any]]
    ) -> Row:
        """A row in terms of continuous chances, each given as the pair of itself and its complement."""
        term, world = fact.arguments[-1], dict(zip(fact.parents, case, strict=True))
        while isinstance(term, Choice):
            term = term.args[1 if restrict(term.args[0].event, world) is TRUE else 2]
        chance = next((variable for variable in random_variables(term) if variable in pairs), None)
        pair = (
            _with_complement(self._at(term, fact, case))
            if chance is None
            else pairs[chance][:: 1 if isinstance(term, Random) else -1]
        )
        return self._family_row(fact, case, only, lambda argument: self._at(argument, fact, case), pair)

    def _family_row(
        self,
        fact: Distributed,
        case: Case,
        only: Collection[int] | None,
        at: Callable[[Expr], Any],
        chance: tuple[Any, ...] | None = None,
    ) -> Row:
        places = self._places[fact.variable]
        if fact.members:
            return {
                places[v.name if v.number is None else plain(v.number)]: fmpq(1, len(fact.members))
                for v in fact.members
            }
        family = FAMILIES[fact.family]
        whole = [at(term) for term in fact.arguments[: family.whole]]
        chances = [chance] if chance else [_with_complement(at(term)) for term in fact.arguments[family.whole :]]
        if not all(isinstance(n, int) for n in whole) or not family.is_valid(*whole) or None in chances:
            return {0: fmpq(1)}  # A fact of the same line says that these values of the parents do not occur.
        support = family.support(*whole)
        values = (
            support if only is None else [k for k in map(self._data[fact.variable].__getitem__, only) if k in support]
        )
        row = {}
        for k in values:
            check_time()
            row[places[k]] = family.mass(k, *whole, *chances)
        return row

    def _spelt(self, term: Expr, fact: Distributed | Definition, case: Case) -> Expr:
        """An argument with the parents' values put in."""
        world = dict(zip(fact.parents, case, strict=True))

        def change(node: Expr) -> Expr | None:
            if isinstance(node, Choice):
                return rewrite(node.args[1 if restrict(node.args[0].event, world) is TRUE else 2], change)
            if isinstance(node, Random) and isinstance(node.event, Each):
                value = node.event.variable.values[world[node.event.variable]]
                return number(value.number or fmpq(0), decimals="/" not in value.name)
            return (ONE if restrict(node.event, world) is TRUE else ZERO) if isinstance(node, Random) else None

        spelt = rewrite(term, change)
        value = (
            self.value(spelt) if spelt is not term and not spelt.free_symbols and not isinstance(term, Choice) else None
        )
        return number(value, uses_decimals(spelt)) if isinstance(value, fmpq) and spelt.args else spelt

    def term(self, variable: Variable, case: Case, index: int) -> tuple[Expr, tuple[Fact, ...]]:
        """An entry as a derivation writes it, and the facts that give it."""
        fact, value = self.graph.mechanisms.get(variable), self.row(variable, case, [index]).get(index, fmpq(0))
        if fact is None:
            row = self.stated.get(variable, {}).get(case, {})
            if index in row:
                return _stated(row[index]), (row[index],)
            terms, facts = [_stated(entry) for entry in row.values()], tuple(row.values())
            plain_numbers = all(isinstance(term, Number) for term in terms)
            return number(value, uses_decimals(*terms)) if plain_numbers else subtract(ONE, *terms), facts
        if isinstance(fact, Distributed) and not fact.members and value != 0:
            spelt = [self._spelt(term, fact, case) for term in fact.arguments]
            formula = FAMILIES[fact.family].spelt(number(variable.values[index].number or fmpq(0)), *spelt)
            short = fact.family in ("Uniform", "Bernoulli") and not formula.free_symbols
            return number(value, uses_decimals(*spelt)) if short else formula, (fact,)
        if isinstance(fact, Table) and fact.smoothing is not None:
            start, width = row_number(dict(zip(fact.parents, case, strict=True))), len(variable.values)
            count, total = fact.weights[start * width + index], fact.totals[start]
            if not fact.smoothing:
                return Number(value, f"{count}/{total}"), (fact,)
            pairs = ((count, fact.smoothing), (total, fact.smoothing * width))
            return Ratio(*(Sum(number(fmpq(n)), number(extra, decimals=True)) for n, extra in pairs)), (fact,)
        if isinstance(fact, Drawn) and value:
            return Number(value, f"{fact.counts[index] - case.count(index)}/{sum(fact.counts) - len(case)}"), (fact,)
        return number(value, decimals=isinstance(fact, Table)), (fact,)


class _Data(dict[Variable, list[Any]]):
    def __missing__(self, variable: Variable) -> list[Any]:
        return self.setdefault(variable, values_as_data(variable))


class _Places(dict[Variable, dict[Any, int]]):
    def __missing__(self, variable: Variable) -> dict[Any, int]:
        return self.setdefault(variable, {value: i for i, value in enumerate(values_as_data(variable))})


def _stated(fact: Relation) -> Expr:
    assert fact.entry is not None
    return fact.entry[1]


def _with_complement(chance: Any) -> tuple[Any, Any] | None:
    if chance is None or isinstance(chance, str):
        return None
    chance = chance if isinstance(chance, sympy.Expr) else fmpq(chance + 0)
    return (chance, 1 - chance) if isinstance(chance, sympy.Expr) or 0 <= chance <= 1 else None


def as_sympy(entry: Any) -> Expr:
    return to_sympy(entry) if isinstance(entry, fmpq) else entry
