"""Terms and facts in one distribution, by adding up its atomic events. It shares nothing with the engines."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import sympy
from flint import fmpq

from symprob.caching import cached_property
from symprob.errors import LimitError
from symprob.limits import attempt
from symprob.model.cpts import Cpts
from symprob.model.definitions import Unfolder
from symprob.model.expectations import in_probabilities
from symprob.model.graph import Graph, is_structure, nodes_in
from symprob.model.parameters import Definitions
from symprob.solve.problem import Distribution
from symprob.terms.comparisons import Compare
from symprob.terms.evaluation import Exact, as_exact, as_sympy, calculate, evaluate, holds, is_zero, operate
from symprob.terms.events import TRUE, Each, Event, replace_leaves, restrict
from symprob.terms.expressions import ONE, Expect, Expr, Prob, Ratio, rewrite, value_of, variables_in
from symprob.terms.facts import Fact, Independence, Relation, Whole, as_relations
from symprob.terms.functions import UndefinedError
from symprob.terms.nodes import Definition, Edges, Mechanism
from symprob.terms.variables import Variable
from symprob.terms.writing import spelt, tidy, written


class Enumeration:
    """`facts` give the defined names. Raises `LimitError` for what the distribution does not say."""

    def __init__(self, distribution: Distribution, facts: Sequence[Fact]) -> None:
        self._atoms = [(world, as_exact(weight)) for world, weight in distribution.atoms]
        self._parameters, self._facts = distribution.parameters, facts
        self._definitions = Definitions(facts)
        self._present = set(self._atoms[0][0])
        self._stand_ins = {variable.name: variable for variable in self._present}
        self._absent = [f for f in facts if isinstance(f, Definition) and f.variable not in self._present]

    def _listed(self, variables: Iterable[Variable]) -> Unfolder:
        unlisted = {v for v in (*variables, *(p for f in self._absent for p in f.parents)) if not v.is_finite}
        own = [(v, self._stand_ins[v.name]) for v in unlisted if v.name in self._stand_ins]
        return Unfolder([*self._absent, *(Definition(old, (new,), value_of(new)) for old, new in own)])

    def chance(self, event: Event) -> Exact:
        if not event.is_listed:
            event = replace_leaves(
                event, lambda leaf: leaf.with_sides(self._with_values) if isinstance(leaf, Compare) else leaf
            )
        if not self._present.issuperset(event.variables):
            raise LimitError("the distribution cannot be written out")
        weights = [weight for world, weight in self._atoms if restrict(event, world) is TRUE]
        return (
            sum(weights, fmpq(0)) if all(isinstance(w, fmpq) for w in weights) else sympy.Add(*map(as_sympy, weights))
        )

    def _with_values(self, term: Expr) -> Expr:
        def change(node: Expr) -> Expr | None:
            if isinstance(node, Expect):
                return written(self.value(node))
            return spelt(calculate(node, self._known)) if node.is_Symbol else None

        return rewrite(term, change)

    def _known(self, node: Expr) -> Exact | None:
        if isinstance(node, Prob):
            if is_zero(below := self.chance(node.given)):
                raise UndefinedError("the condition is impossible")
            return operate(Ratio(ONE, ONE), [self.chance(node.joint), below])
        if not node.is_Symbol:
            raise LimitError("the distribution cannot be written out")
        defined = self._definitions.given.get(node)
        return calculate(defined[0], self._known) if defined else self._parameters.get(node, sympy.S.Half)

    def value(self, term: Expr) -> Expr:
        term = rewrite(self._listed(variables_in(term)).term(term), self._given_stand_in)
        plain = in_probabilities(term, lambda event: self.chance(event) != 0)
        return tidy(evaluate(plain, self._known))

    def _given_stand_in(self, node: Expr) -> Expr | None:
        """`E[Y | X]` has a row for each of the values that X has here."""
        if not isinstance(node, Expect):
            return None
        given = node.given
        if isinstance(given, Each) and not given.variable.is_finite:
            given = Each(self._stand_ins.get(given.variable.name, given.variable))
        return Expect(node.word, tuple(rewrite(operand, self._given_stand_in) for operand in node.operands), given)

    def breaks(self, fact: Fact) -> bool:
        """A fact about variables that the distribution leaves out is not broken by it."""
        try:
            with attempt():
                return not self._holds(fact)
        except UndefinedError:
            return True
        return False

    def fits(self) -> bool:
        """Whether every fact is seen to hold."""
        try:
            return all(map(self._holds, self._facts))
        except UndefinedError:
            return False

    def is_distribution(self) -> bool:
        return all(holds(weight, ">=", fmpq(0)) for _, weight in self._atoms) and holds(self.chance(TRUE), "=", fmpq(1))

    def _holds(self, fact: Fact) -> bool:
        if isinstance(fact, Whole):
            return bool(self.value(fact.term).is_Integer)
        if isinstance(fact, Relation):
            if self._is_row(fact) and self.value(Prob(fact.quantities[0].given)) == 0:
                return True
            return holds(self.value(fact.left), fact.operator, self.value(fact.right))
        if isinstance(fact, Mechanism | Edges):
            return all(map(self._follows_network, nodes_in(fact)))
        if isinstance(fact, Independence):
            fact = replace(fact, groups=tuple(map(self._members, fact.groups)), given=self._members(fact.given))
        return all(map(self._holds, as_relations(self._listed(fact.variables).fact(fact))))

    def _members(self, members: Iterable[Event]) -> tuple[Event, ...]:
        return tuple(
            Each(self._stand_ins.get(m.variable.name, m.variable)) if isinstance(m, Each) else m for m in members
        )

    def _is_row(self, fact: Relation) -> bool:
        """A row of a table may have an impossible condition."""
        of_node = fact.entry is not None and self._cpts.graph.nodes.issuperset(fact.entry[0].event.variables)
        return fact.table == "conditional" or of_node

    @cached_property
    def _cpts(self) -> Cpts:
        names = dict.fromkeys(name for fact in self._facts for name in fact.parameters)
        values = (Relation(name, "=", written(self.value(name))) for name in names)
        return Cpts([*values, *filter(is_structure, self._facts)])

    @cached_property
    def _network(self) -> list[Variable]:
        return list(Graph(self._facts).network)

    def _follows_network(self, variable: Variable) -> bool:
        """Given its parents, the variable has its table's row, whatever the variables before it are."""
        cpts = self._cpts
        if not cpts.graph.is_placed(variable) or not self._present.issuperset((variable, *cpts.parents[variable])):
            return True
        order = self._network
        above = (
            [
                v
                for v in order
                if v in self._present and (v in order[: order.index(variable)] or not cpts.graph.is_placed(v))
            ]
            if variable in cpts.graph.nodes
            else []
        )
        rows: dict[tuple[int, ...], dict[tuple[int, ...], dict[int, Expr]]] = {}
        for world, weight in self._atoms:
            case, context = (tuple(map(world.__getitem__, group)) for group in (cpts.parents[variable], above))
            row = rows.setdefault(case, {}).setdefault(context, {})
            row[world[variable]] = row.get(world[variable], 0) + as_sympy(weight)
        for case, contexts in rows.items():
            shares = [{i: weight / sum(row.values()) for i, weight in row.items()} for row in contexts.values()]
            wanted = (variable in cpts.graph.mechanisms and cpts.row(variable, case)) or shares[0]
            if not all(holds(row.get(i, fmpq(0)), "=", as_exact(x)) for row in shares for i, x in wanted.items()):
                return False
        return True
