"""A distribution as the tables of a network, with an unknown for each entry that no fact gives.

The independences that the network captures then hold by construction. With one node, the entries are the
probabilities of the atomic events.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product
from math import prod

from symprob.algebra.polynomials import Poly, Ring, checked, constant_of, times
from symprob.algebra.systems import Constraint
from symprob.errors import LimitError
from symprob.limits import MAX_ATOMS, MAX_UNKNOWNS, MAX_WITNESS_ROWS, check_time
from symprob.model.network import Network
from symprob.terms.events import FALSE, TRUE, Event, Variable, restrict
from symprob.terms.expressions import Expr, Prob
from symprob.terms.space import Axis

# The state of each of a node's parents.
Case = tuple[int, ...]


class Coordinates:
    def __init__(self, network: Network) -> None:
        self.network = network
        self._given: dict[tuple[Axis, Case], dict[int, Expr]] = {}
        self._tables: dict[Axis, dict[Case, list[Poly]]] = {}
        self._positive: set[Axis] = set()
        self._probabilities: dict[Event, Poly] = {}
        cells = sum(prod(len(axis.states) for axis in (node, *parents)) for node, parents in network.parents.items())
        if cells > MAX_ATOMS:
            raise LimitError(f"the facts tie together more than {MAX_ATOMS:,} atomic events")

    def give(self, prob: Prob, value: Expr) -> bool:
        """Fill in an entry, if the probability is one and is still open."""
        axes = self.network.axes([prob.event])
        if len(axes) != 1 or len(states := axes[0].matching(prob.event)) != 1:
            return False
        fixed, others = self.network.fixed_by(prob.given)
        parents = self.network.parents[axes[0]]
        if others or fixed.keys() != set(parents):
            return False
        row = self._given.setdefault((axes[0], tuple(fixed[parent] for parent in parents)), {})
        if states[0] in row:
            return False
        row[states[0]] = value
        return True

    def _rows(self) -> Iterator[tuple[Axis, Case, dict[int, Expr]]]:
        for axis, parents in self.network.parents.items():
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
        """Go through the nodes in order, merging the branches that leave the same event and the same parents."""
        total = self._ring.constant(0)
        axes = self.network.ancestors(self.network.axes([event]))
        if len(axes) == 1:
            return sum(map(self._tables[axes[0]][()].__getitem__, axes[0].matching(event)), total)
        last_child = {parent: axis for axis in axes for parent in self.network.parents[axis]}
        remembered: list[Axis] = []
        branches: dict[tuple[Event, Case], Poly] = {(restrict(event, {}), ()): self._ring.constant(1)}
        for axis in axes:
            known = [*remembered, axis]
            parents = [known.index(parent) for parent in self.network.parents[axis]]
            kept = [i for i, other in enumerate(known) if last_child.get(other, axis) is not axis]
            following: dict[tuple[Event, Case], Poly] = {}
            for (left, case), weight in branches.items():
                check_time()
                for state, entry in enumerate(self._tables[axis][tuple(case[i] for i in parents)]):
                    if not entry.is_zero() and (rest := restrict(left, axis.states[state])) is not FALSE:
                        key = rest, tuple((*case, state)[i] for i in kept)
                        following[key] = checked(following.get(key, 0) + times(weight, entry))
            total += sum(weight for (left, _), weight in following.items() if left is TRUE)
            branches = {key: weight for key, weight in following.items() if key[0] is not TRUE}
            remembered = [known[i] for i in kept]
        return total + sum(weight for (left, _), weight in branches.items() if left is TRUE)

    def atoms(self, value_of: Callable[[Poly], Expr]) -> list[tuple[dict[Variable, int], Expr]]:
        """The joint distribution, given values for the unknowns."""
        rows: list[tuple[dict[Axis, int], Expr]] = [({}, value_of(self._ring.constant(1)))]
        for axis, parents in self.network.parents.items():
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
