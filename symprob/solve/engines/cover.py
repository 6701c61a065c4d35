"""Overlapping small sample spaces in place of one large one.

Distributions on the cliques of a junction tree that agree where they overlap are always the margins of one
joint distribution. So a chain of 50 events needs 49 tables of 4 cells, not 2^50 atomic events.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from math import prod

from flint import fmpq

from symprob.algebra.linear.simplex import Form, Point
from symprob.limits import check_time
from symprob.terms.events import Event
from symprob.terms.space import Axis, Space, bits
from symprob.terms.variables import Variable

_ONE_SPACE = 256


def _size(axes: Iterable[Axis]) -> int:
    return prod(len(axis.states) for axis in axes)


def _cliques(axes: Sequence[Axis], scopes: Iterable[set[Axis]]) -> list[set[Axis]]:
    """Cliques in an order in which each overlaps all before it only within one of them."""
    neighbours = {axis: {axis} for axis in axes}
    for scope in scopes:
        for axis in scope:
            neighbours[axis] |= scope
    eliminated = []
    while neighbours:
        check_time()
        axis = min(neighbours, key=lambda axis: len(neighbours[axis]))
        eliminated.append(clique := neighbours.pop(axis))
        for other in clique - {axis}:
            neighbours[other] = (neighbours[other] | clique) - {axis}
    cliques: list[set[Axis]] = []
    for clique in reversed(eliminated):
        smaller = next((i for i, other in enumerate(cliques) if other <= clique), None)
        if smaller is None:
            cliques.append(clique)
        else:
            cliques[smaller] = clique
    return cliques


class Cover:
    """The columns of a linear program: the atomic events of each clique, one clique after another."""

    def __init__(self, axes: Sequence[Axis], scopes: Iterable[Sequence[Variable]]) -> None:
        cliques = [set(axes)]
        if _size(axes) > _ONE_SPACE:
            axis_of = {variable: axis for axis in axes for variable in axis.variables}
            smaller = _cliques(axes, ({axis_of[variable] for variable in scope} for scope in scopes))
            # Each overlap costs equations, and the simplex method pays far more for those than for columns.
            overlaps = sum(_size(clique & set().union(*smaller[:i])) for i, clique in enumerate(smaller))
            if overlaps**2 + sum(map(_size, smaller)) < _size(axes):
                cliques = smaller
        self.spaces = [Space([axis for axis in axes if axis in clique]) for clique in cliques]
        self._variables = [{variable for axis in clique for variable in axis.variables} for clique in cliques]
        self._offsets = [0]
        for space in self.spaces:
            self._offsets.append(self._offsets[-1] + space.size)
        self.size = self._offsets[-1]

    def home(self, variables: Iterable[Variable]) -> int | None:
        return next((i for i, own in enumerate(self._variables) if own.issuperset(variables)), None)

    def columns(self, event: Event, home: int | None = None) -> Iterator[int]:
        home = self.home(event.variables) if home is None else home
        assert home is not None
        return bits(self.spaces[home].mask(event) << self._offsets[home])

    def _overlaps(self) -> Iterator[tuple[int, int, list[Variable]]]:
        seen: set[Variable] = set()
        for i, own in enumerate(self._variables):
            if i:
                parent = self.home(own & seen)
                assert parent is not None and parent < i
                yield i, parent, list(own & seen)
            seen |= own

    def _by_overlap(self, i: int, shared: list[Variable]) -> dict[tuple[int, ...], list[int]]:
        groups: dict[tuple[int, ...], list[int]] = {}
        for atom in range(self.spaces[i].size):
            world = self.spaces[i].world(atom)
            groups.setdefault(tuple(map(world.__getitem__, shared)), []).append(self._offsets[i] + atom)
        return groups

    def agreements(self) -> Iterator[Form]:
        for i, parent, shared in self._overlaps():
            theirs = self._by_overlap(parent, shared)
            for values, columns in self._by_overlap(i, shared).items():
                yield dict.fromkeys(columns, 1) | dict.fromkeys(theirs[values], -1)

    def joint(self, point: Point) -> list[tuple[dict[Variable, int], fmpq]]:
        """A joint distribution with these margins and few atomic events of positive probability."""
        atoms = [(self.spaces[0].world(j), point[j]) for j in sorted(point) if j < self._offsets[1]]
        for i, _, shared in self._overlaps():
            groups = self._by_overlap(i, shared)
            left = {j: point[j] for columns in groups.values() for j in columns if j in point}
            extended = []
            for world, weight in atoms:
                for j in groups[tuple(map(world.__getitem__, shared))]:
                    if share := min(weight, left.get(j, fmpq(0))):
                        extended.append((world | self.spaces[i].world(j - self._offsets[i]), share))
                        weight, left[j] = weight - share, left[j] - share
            atoms = extended
        return atoms
