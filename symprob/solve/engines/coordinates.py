"""A distribution as the tables of a network, with an unknown for each entry that no fact gives.

The independences that the network captures then hold by construction. With one node, the entries are the
probabilities of the atomic events.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from math import prod

from flint import fmpq

from symprob.algebra.polynomial.polynomials import Poly, Ring, checked, constant_of
from symprob.algebra.polynomial.systems import Constraint
from symprob.algebra.tables.forward import Choose, Op, apply, run
from symprob.errors import LimitError
from symprob.limits import MAX_ATOMS, MAX_UNKNOWNS, MAX_WITNESS_ROWS
from symprob.model.cpts import Cpts
from symprob.model.network import Network
from symprob.model.programs import Compiler
from symprob.terms.evaluation import as_sympy
from symprob.terms.events import Event
from symprob.terms.expressions import Expr, Prob
from symprob.terms.space import Axis
from symprob.terms.variables import Variable

# The state of each of a node's parents.
Case = tuple[int, ...]


class Coordinates:
    def __init__(self, network: Network, cpts: Cpts | None) -> None:
        """`cpts` is needed if the network has distributions or definitions."""
        self.network = network
        self._cpts = cpts
        self._given: dict[tuple[Axis, Case], dict[int, Expr]] = {}
        self._tables: dict[Axis, dict[Case, list[Poly]]] = {}
        self._positive: set[Axis] = set()
        self._probabilities: dict[Event, Poly] = {}
        defined = network.graph.definitions
        self._nodes = {
            axis: parents for axis, parents in network.parents.items() if defined.keys().isdisjoint(axis.variables)
        }
        cells = sum(prod(len(axis.states) for axis in (node, *parents)) for node, parents in self._nodes.items())
        if cells > MAX_ATOMS:
            raise LimitError(f"the facts tie together more than {MAX_ATOMS:,} atomic events")
        for axis, case, _ in list(self._rows()) if cpts else ():
            assert cpts is not None
            if (fact := network.graph.mechanisms.get(axis.variables[0])) is not None:
                if len(case) != len(fact.parents):
                    raise LimitError(
                        "nothing says how the data relate to the other variables, and there are too many ways"
                    )
                row = cpts.row(fact.variable, case)
                self._given[axis, case] = (
                    {i: as_sympy(row.get(i, fmpq(0))) for i in range(len(axis.states))} if row else {}
                )

    @property
    def entries(self) -> Iterator[Expr]:
        return (value for row in self._given.values() for value in row.values())

    def give(self, prob: Prob, value: Expr) -> Expr | None:
        """Fill in an entry, if the probability is one. Returns the entry, which may have been given before."""
        axes = self.network.axes([prob.event])
        if len(axes) != 1 or axes[0] not in self._nodes or len(states := axes[0].matching(prob.event)) != 1:
            return None
        fixed, others = self.network.fixed_by(prob.given)
        parents = self.network.parents[axes[0]]
        if others or fixed.keys() != set(parents):
            return None
        row = self._given.setdefault((axes[0], tuple(fixed[parent] for parent in parents)), {})
        return row.setdefault(states[0], value)

    def _rows(self) -> Iterator[tuple[Axis, Case, dict[int, Expr]]]:
        for axis, parents in self._nodes.items():
            for case in product(*(range(len(parent.states)) for parent in parents)):
                yield axis, case, self._given.get((axis, case), {})

    def count_unknowns(self) -> int:
        count = sum(max(len(axis.states) - len(given) - 1, 0) for axis, _, given in self._rows())
        if count > MAX_UNKNOWNS:
            raise LimitError(f"these nonlinear facts leave more than {MAX_UNKNOWNS} probabilities unknown")
        return count

    def fill(self, ring: Ring, first: int, translate: Callable[[Expr], Poly]) -> list[Constraint]:
        """Make the tables, with the ring's unknowns from `first` on. Returns what makes each row a distribution."""
        self._ring = ring
        unknowns = map(ring.gen, range(first, ring.nvars()))
        constraints = [] if all(axis.states for axis in self.network.order) else [Constraint(ring.constant(1), "=")]
        for axis, case, given in self._rows():
            row = {state: translate(value) for state, value in given.items()}
            missing = [state for state in range(len(axis.states)) if state not in row]
            row |= {state: next(unknowns) for state in missing[:-1]}
            rest = 1 - sum(row.values(), ring.constant(0))
            if missing:
                row[missing[-1]] = rest
            else:
                constraints.append(Constraint(rest, "="))
            constraints += [Constraint(entry, ">=") for entry in row.values()]
            self._tables.setdefault(axis, {})[case] = [row[state] for state in range(len(axis.states))]
        for axis, table in self._tables.items():
            numeric = all(entry.is_constant() and constant_of(entry) > 0 for row in table.values() for entry in row)
            if numeric and self._positive.issuperset(self.network.parents[axis]):
                self._positive.add(axis)
        return constraints

    def is_surely_possible(self, event: Event) -> bool:
        """A quick check for the usual condition of a table's row, which spares working out its probability."""
        fixed, others = self.network.fixed_by(event)
        return not others and self._positive.issuperset(fixed)

    def probability(self, event: Event) -> Poly:
        if event not in self._probabilities:
            self._probabilities[event] = self._sum_out(event)
        return self._probabilities[event]

    def _sum_out(self, event: Event) -> Poly:
        zero, network = self._ring.constant(0), self.network
        axes = network.ancestors(network.axes([event]))
        if len(axes) == 1 and axes[0] in self._nodes:
            return sum(map(self._tables[axes[0]][()].__getitem__, axes[0].matching(event)), zero)
        states: dict[Axis, Op] = {}

        def value(variable: Variable) -> Op:
            axis = network.axis_of[variable]
            plain = len(axis.variables) == 1 and not axis.exclusions
            return states[axis] if plain else apply(lambda state: axis.states[state][variable], states[axis])

        compiler = Compiler(value, network.graph.definitions)
        for rank, axis in enumerate(axes):
            if axis in self._nodes:
                states[axis] = Choose(
                    tuple(map(states.__getitem__, self._nodes[axis])), rank, partial(self._outcomes, axis)
                )
            else:
                states[axis] = compiler.variable(axis.variables[0])
        return checked(run([], compiler.allowed(event), self._ring.constant(1)).get((), zero))

    def _outcomes(self, axis: Axis, case: Case, _: object) -> list[tuple[int, Poly]]:
        return [(state, entry) for state, entry in enumerate(self._tables[axis][case]) if not entry.is_zero()]

    def atoms(self, value_of: Callable[[Poly], Expr]) -> list[tuple[dict[Variable, int], Expr]]:
        """The joint distribution, given values for the unknowns."""
        rows: list[tuple[dict[Axis, int], Expr]] = [({}, value_of(self._ring.constant(1)))]
        for axis, parents in self.network.parents.items():
            if self._cpts is not None and axis not in self._nodes:
                fact = self.network.graph.definitions[axis.variables[0]]
                for states, _ in rows:
                    case = tuple((own := self.network.axis_of[v]).states[states[own]][v] for v in fact.parents)
                    states[axis] = self._cpts.defined_index(fact, case)
                continue
            table = {case: list(map(value_of, row)) for case, row in self._tables[axis].items()}
            rows = [
                (states | {axis: state}, (weight * entry).expand())
                for states, weight in rows
                for state, entry in enumerate(table[tuple(map(states.__getitem__, parents))])
                if entry != 0
            ]
            if len(rows) > MAX_WITNESS_ROWS:
                raise LimitError("the distribution has too many rows to write out")
        return [
            ({v: i for axis, s in states.items() for v, i in axis.states[s].items()}, weight) for states, weight in rows
        ]
