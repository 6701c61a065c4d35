"""A network as a program of random choices, run forward with weights of any kind."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from symprob.algebra.tables.forward import Allowed, Choose, Op, States, run
from symprob.model.cpts import Case, Cpts
from symprob.model.graph import ancestors
from symprob.model.programs import Compiler, kind_of
from symprob.solve.engines.urns import Urn
from symprob.terms.events import Event
from symprob.terms.nodes import Distributed, Drawn
from symprob.terms.variables import Variable


class Program:
    """One question's ops. `row(variable, case, allowed values)` gives a table's entries as weights."""

    def __init__(
        self, cpts: Cpts, row: Callable[[Variable, Case, Collection[int] | None], dict[int, Any]], one: Any
    ) -> None:
        self._cpts, self._row, self._one = cpts, row, one
        self._urns: dict[Variable, Urn] = {}
        self._made = 0
        self.compiler = Compiler(self._source, cpts.graph.definitions)

    def prepare(self, variables: Sequence[Variable]) -> None:
        """Make the ops in the order in which they will run, which also spares a long chain deep recursion.

        A node comes as soon as its parents have, so that a chain's early states can be forgotten.
        """
        mechanisms = self._cpts.graph.mechanisms
        drawn = {variable: () for variable, fact in mechanisms.items() if isinstance(fact, Drawn)}
        order, parents = self._cpts.graph.order, self._cpts.parents | drawn
        needed = ancestors(sorted(variables, key=lambda v: order.get(v, 0)), parents)
        children: dict[Variable, list[Variable]] = {variable: [] for variable in needed}
        for variable in needed:
            for parent in parents.get(variable, ()):
                children[parent].append(variable)
        missing = {variable: len(parents.get(variable, ())) for variable in needed}
        ready = [variable for variable in reversed(needed) if not missing[variable]]
        while ready:
            if (variable := ready.pop()).is_finite:
                self.compiler.variable(variable)
            latest_first = reversed(children[variable])
            for child in sorted(latest_first, key=lambda child: not children[child]):
                missing[child] -= 1
                ready += [] if missing[child] else [child]

    def _source(self, variable: Variable) -> Op:
        self._made += 1
        fact = self._cpts.graph.mechanisms.get(variable)
        if isinstance(fact, Drawn):
            return self._urns.setdefault(fact.variables[0], Urn(fact.counts, self._one)).draw(self._made)
        parents = self._cpts.parents[variable]
        inputs = tuple(self.compiler.variable(parent) for parent in parents if parent.is_finite)
        kind = kind_of(fact) if isinstance(fact, Distributed) and parents else None
        return Choose(inputs, self._made, partial(self._outcomes, variable, parents), kind)

    def _outcomes(
        self, variable: Variable, parents: Sequence[Variable], values: Case, only: Collection[int] | None
    ) -> list[tuple[int, Any]]:
        known = iter(values)
        case = (
            values
            if len(values) == len(parents)
            else tuple(next(known) if parent.is_finite else 0 for parent in parents)
        )
        return [(index, weight) for index, weight in self._row(variable, case, only).items() if weight]

    def run(self, outputs: Sequence[Op], given: Event, also: Allowed | None = None) -> States:
        allowed = {**(also or {}), **self.compiler.allowed(given)}
        for urn in self._urns.values():
            urn.lump(outputs, allowed)
        return run(outputs, allowed, self._one)
