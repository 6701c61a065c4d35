"""The value that the solver gives each part of a line."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from functools import partial

import sympy
from flint import fmpq

from symprob.algebra.calculus.beta import integral
from symprob.answers.gate.sums import is_table
from symprob.caching import cached_property
from symprob.limits import attempt, check_time
from symprob.model.distributions.families import FAMILIES
from symprob.solve.solver import Solver
from symprob.terms.comparisons import identity
from symprob.terms.evaluation import Exact, ImpossibleError, as_exact, calculate, evaluate
from symprob.terms.events import TRUE, as_value, conjuncts, restrict
from symprob.terms.expressions import (
    ALPHA,
    Call,
    Expr,
    Latent,
    Number,
    Over,
    Prob,
    Random,
    Summary,
    quantities,
    row_variables,
    value_of,
)
from symprob.terms.facts import Relation
from symprob.terms.functions import UndefinedError
from symprob.terms.rows import instantiate, written_out
from symprob.terms.variables import Variable, World, are_finite, row_number

# A value for each continuous variable, at which densities are taken.
Places = Mapping[Variable, Expr]


class UnsettledError(Exception):
    """The facts give some part no one value."""


class Parts:
    def __init__(self, solver: Solver, settled: Mapping[Expr, Expr]) -> None:
        self._solver = solver
        self._values: dict[Hashable, Exact] = {identity(term): calculate(value) for term, value in settled.items()}

    def prepare(self, term: Expr, rows: Sequence[World]) -> None:
        """A network gives all the rows of a probability for the price of one."""
        for prob in (part for part in quantities(term) if isinstance(part, Prob) and row_variables(part)):
            network = self._solver.network(prob)
            if network and not is_table(prob, network.cpts) and (values := self._solver.rows(prob)):
                for row in ({variable: row[variable] for variable in row_variables(prob)} for row in rows):
                    if (value := values[row_number(row)]) is not None:
                        self._values[identity(instantiate(prob, row))] = as_exact(value)

    def value(self, term: Expr, points: Places) -> Exact:
        """The term has no rows but those of the continuous variables."""
        if points and isinstance(term, Call) and term.name in FAMILIES:
            (variable,) = points
            term = FAMILIES[term.name].mass(value_of(variable), *term.operands)
        return calculate(term, partial(self._known, points))

    def _known(self, points: Places, node: Expr) -> Exact | None:
        if node is ALPHA:
            raise UnsettledError
        if isinstance(node, Random):
            return points.get(node.event.variables[0]) if node.event.is_variable else None
        if not isinstance(node, Prob | Summary | Over) and not node.is_Symbol:
            return None
        if points and isinstance(node, Prob) and row_variables(node):
            return self._density(node, points)
        if (key := identity(node)) not in self._values:
            check_time(4)
            self._values[key] = self._sum(node) if isinstance(node, Over) else self._solved(node)
        return self._values[key]

    def _solved(self, node: Expr) -> Exact:
        if isinstance(node, Prob):
            for at_hand in (self._stated, self._entry, _by_logic, self._complement):
                if (found := at_hand(node)) is not None:
                    return found
        if node.is_Symbol and not isinstance(node, Latent):  # One that the solver cannot tell about stays a letter.
            with attempt():
                return node if (value := self._solver.value(node)) is None else as_exact(value)
            return node
        if (value := self._solver.value(node)) is not None:
            return as_exact(value)
        if isinstance(node, Prob | Summary) and self._solver.value(Prob(node.given)) == 0:
            raise ImpossibleError("the condition is impossible")
        if self._solver.is_undefined(node):
            raise UndefinedError("the facts leave this undefined")
        raise UnsettledError

    @cached_property
    def _numbers(self) -> dict[Hashable, fmpq]:
        entries = (fact.entry for fact in self._solver.knowledge.facts if isinstance(fact, Relation) and fact.entry)
        return {prob.identity: value.value for prob, value in entries if isinstance(value, Number)}

    def _stated(self, prob: Prob) -> Exact | None:
        return None if self._solver.knowledge.parents else self._numbers.get(prob.identity)

    def _complement(self, prob: Prob) -> Exact | None:
        other = Prob(self._solver.knowledge.names.opposite(prob.event), prob.given)
        value = self._values.get(other.identity) or self._stated(other)
        return 1 - value if isinstance(value, fmpq) else None

    def _entry(self, prob: Prob) -> Exact | None:
        """A table gives its entries with no inference, even where the parents' values are impossible."""
        network = self._solver.network(prob)
        if network is None or not is_table(prob, network.cpts) or (own := as_value(prob.event)) is None:
            return None
        given = dict(filter(None, map(as_value, conjuncts(prob.given))))
        case = tuple(given[parent] for parent in network.cpts.parents[own[0]])
        found: Exact = network.cpts.row(own[0], case, [own[1]]).get(own[1], fmpq(0))
        return found

    def _density(self, prob: Prob, points: Places) -> Exact:
        if (integrals := self._solver.integrals(prob)) is None:
            raise UnsettledError
        return as_exact(integrals.density(Prob(*map(self._solver.unfolded, (prob.event, prob.given))), points))

    def _sum(self, over: Over) -> Exact:
        if are_finite(over.variables):
            return self.value(written_out(over), {})
        symbols = {variable: sympy.Dummy() for variable in over.variables}
        body = evaluate(over.body, partial(self._known, symbols))
        for x in symbols.values():  # Beta(1, 1) has the density 1.
            body = integral(body, x, sympy.S.Zero, sympy.S.One, sympy.S.One, sympy.S.One)
        return as_exact(body)


def _by_logic(prob: Prob) -> Exact | None:
    """Given a value for each of its variables, an event is 1 or 0."""
    world = dict(filter(None, map(as_value, conjuncts(prob.given))))
    if (
        prob.event.is_listed
        and 0 < len(world) == len(conjuncts(prob.given))
        and world.keys() >= {*prob.event.variables}
    ):
        return fmpq(restrict(prob.event, world) is TRUE)
    return None
