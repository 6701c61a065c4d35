"""The one network that `network`, `~`, `:=` and `load` statements make together."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from symprob.algebra.tables.forward import in_order
from symprob.caching import cached_property
from symprob.terms.events import variables_of
from symprob.terms.facts import Fact, Independence
from symprob.terms.nodes import Definition, Edges, Mechanism
from symprob.terms.space import connected
from symprob.terms.variables import Variable


def is_structure(fact: Fact) -> bool:
    return isinstance(fact, Edges | Mechanism)


def nodes_in(fact: Fact) -> Sequence[Variable]:
    """Those that a `network`, a `~` or a `:=` makes nodes."""
    return [fact.variable] if isinstance(fact, Mechanism) else fact.variables


def arcs(fact: Fact) -> list[tuple[Variable, Variable]]:
    if isinstance(fact, Edges):
        return [arc for path in fact.paths for arc in pairwise(path)]
    return [(parent, fact.variable) for parent in fact.parents] if isinstance(fact, Mechanism) else []


def _nodes(fact: Fact) -> list[Variable]:
    """Being an argument of a distribution makes no variable a node: that would assume independence unasked."""
    if isinstance(fact, Edges):
        return [variable for variable in fact.variables if variable not in fact.inputs]
    return [fact.variable] if isinstance(fact, Mechanism) and fact.is_node else []


class Graph:
    """`nodes` are independent of their non-descendants given their parents. `definitions` claim nothing."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self.mechanisms = {fact.variable: fact for fact in facts if isinstance(fact, Mechanism)}
        self.definitions = {v: fact for v, fact in self.mechanisms.items() if isinstance(fact, Definition)}
        self.sources: dict[Variable, list[Fact]] = {}
        parents: dict[Variable, dict[Variable, None]] = {}
        self.nodes: set[Variable] = set()
        self._inputs = {variable for fact in facts if isinstance(fact, Edges) for variable in fact.inputs}
        for fact in filter(is_structure, facts):
            self.nodes.update(variable for variable in _nodes(fact) if variable not in self.definitions)
            for variable in fact.variables:
                parents.setdefault(variable, {})
            for variable in nodes_in(fact):
                self.sources.setdefault(variable, []).append(fact)
            for parent, child in arcs(fact):
                parents[child][parent] = None
        own = {variable: fact.parents for variable, fact in self.mechanisms.items()}
        self.parents = {variable: tuple(found) for variable, found in parents.items()} | own
        self._facts = facts

    def __bool__(self) -> bool:
        return bool(self.parents)

    def is_placed(self, variable: Variable) -> bool:
        """Whether the graph gives the variable's parents. It does not for a mere input."""
        return variable in self.nodes or variable in self.definitions

    @cached_property
    def network(self) -> list[Variable]:
        """The nodes, and the inputs and definitions above them, parents first."""
        members = self.nodes | self._inputs
        return ancestors((v for v in self.order if v in members or v in self._free_inputs), self.parents)

    @cached_property
    def _free_inputs(self) -> set[Variable]:
        """The inputs of definitions. One that stated facts relate to a node may lie below it, so is not among them."""
        inputs = {v for fact in self.definitions.values() for v in fact.parents if v not in self.mechanisms}
        inputs -= self.nodes
        if not inputs or not self.nodes:
            return set()
        stated = (fact for fact in self._facts if fact.span and not is_structure(fact))
        below = {v: set(ancestors([v], self.parents)) for fact in self.definitions.values() for v in [fact.variable]}
        groups = connected([u for v in fact.variables for u in below.get(v, [v])] for fact in stated)
        return inputs.difference(*(group for group in groups if not self.nodes.isdisjoint(group)))

    @cached_property
    def order(self) -> dict[Variable, int]:
        """Parents before children, and otherwise as first mentioned."""
        return {variable: i for i, variable in enumerate(ancestors(self.parents, self.parents))}


def ancestors(variables: Iterable[Variable], parents: dict[Variable, tuple[Variable, ...]]) -> list[Variable]:
    """These variables and all above them, parents first."""
    return in_order(variables, lambda variable: parents.get(variable, ()))


def within(fact: Fact, kept: frozenset[Variable]) -> Fact | None:
    """What a fact says of these variables, which include their ancestors."""
    if isinstance(fact, Edges):
        paths = [
            *((variable,) for variable in fact.variables if variable in kept),
            *(arc for arc in arcs(fact) if arc[1] in kept),
        ]
        return replace(fact, paths=tuple(paths)) if paths else None
    if isinstance(fact, Independence) and kept.issuperset(variables_of(fact.given)):
        groups = [part for group in fact.groups if (part := tuple(m for m in group if kept.issuperset(m.variables)))]
        return replace(fact, groups=tuple(groups)) if len(groups) > 1 else None
    return fact if kept.issuperset(nodes_in(fact)) else None
