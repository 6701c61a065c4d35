"""Facts with a network in them. What its tables settle is worked out directly, and the rest handed on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product, starmap
from math import prod
from typing import TYPE_CHECKING

from flint import fmpq
from sympy import Rational

from symprob.algebra.tables.shares import shares
from symprob.errors import LimitError
from symprob.model.cpts import Cpts
from symprob.model.graph import ancestors, arcs, is_structure
from symprob.model.network import Network
from symprob.solve.engines.numeric import Numeric
from symprob.solve.problem import UNDEFINED, Distribution, Example, Judgement, Problem
from symprob.terms.evaluation import COMPARE, evaluate, is_zero, tidy, to_sympy, written
from symprob.terms.events import TRUE, Each, Is, Not, Observed, Variable, all_of, conjuncts, variables_of, worlds
from symprob.terms.expressions import Expr, Prob, Product, parameters, subtract, variables_in
from symprob.terms.facts import Exclusion, Fact, Independence, Relation
from symprob.terms.functions import UndefinedError
from symprob.terms.nodes import Edges, Mechanism
from symprob.terms.results import Outcome

if TYPE_CHECKING:
    from symprob.solve.engines.integral import Conjugate

_WITNESS_ATOMS = 64
_INTEGRATED_ATOMS = 256
_IN_FULL = "with a continuous chance or an unknown number of trials, the rest must be given in full"


class NetworkProblem:
    def __init__(self, facts: Sequence[Fact], terms: Sequence[Expr] = ()) -> None:
        self._facts = facts
        self._asked = variables_in(*terms)
        self.cpts = Cpts(facts, self._asked)
        self._numeric = Numeric(self.cpts)
        self._known = {variable for fact in facts for variable in fact.variables}.union(self._asked)
        self._handed_on: dict[frozenset[Variable], Problem] = {}

    @cached_property
    def conjugate(self) -> Conjugate:
        from symprob.solve.engines.integral import Conjugate

        return Conjugate(self.cpts)

    @cached_property
    def _network(self) -> Network:
        return Network(self._facts)

    @cached_property
    def _settled(self) -> dict[Variable, bool]:
        """The variables whose tables, and their ancestors', are all numbers; and whether any of those is continuous."""
        cpts = self.cpts
        settled: dict[Variable, bool] = {}
        for variable in cpts.ancestors(cpts.parents):
            if (
                cpts.is_complete(variable)
                and cpts.is_numeric(variable)
                and all(p in settled for p in cpts.parents[variable])
            ):
                settled[variable] = not variable.values or any(settled[parent] for parent in cpts.parents[variable])
        return settled

    def is_settled(self, variables: Iterable[Variable]) -> bool:
        return all(map(self._settled.__contains__, variables))

    def covers(self, term: Expr) -> bool:
        return self._known.issuperset(variables_in(term))

    def _is_open(self, fact: Fact) -> bool:
        """Whether the tables leave room for the fact to say something."""
        free = any(self.cpts.definitions.evaluate(name).free_symbols for name in fact.parameters)
        return free or not self.is_settled(fact.variables)

    @cached_property
    def _open(self) -> list[Fact]:
        rows = (
            row
            for variable, table in self.cpts.stated.items()
            if not self.cpts.is_numeric(variable)
            for row in table.values()
        )
        return [*filter(self._is_open, self.cpts.others), *(fact for row in rows for fact in row.values())]

    def _rest(self, terms: Sequence[Expr]) -> Problem:
        """The problem of the open facts and the terms, without the nodes that are below them all."""
        from symprob.solve.engines.polynomial import PolynomialProblem

        cpts = self.cpts
        mentioned = [*variables_in(*terms), *(variable for fact in self._open for variable in fact.variables)]
        kept = frozenset(ancestors(mentioned, cpts.graph.parents | cpts.parents))
        if not all(variable.values for variable in kept):
            return PolynomialProblem(self._without_chances(mentioned), terms)
        problem = self._handed_on.get(kept)
        if problem is None or not all(map(problem.covers, terms)):
            checked = {
                fact
                for fact in cpts.others
                if fact.variables and not self._is_open(fact) and isinstance(fact, Relation)
            }
            facts = [part for fact in self._facts if fact not in checked and (part := _within(fact, kept))]
            # An input stays in the network when the nodes below it go.
            inputs = tuple(v for v in cpts.graph.network if v in kept and not cpts.graph.is_placed(v))
            facts += [Edges(tuple(zip(inputs, strict=True)), inputs)] if inputs else []
            problem = self._handed_on[kept] = PolynomialProblem(facts, terms)
        return problem

    def _without_chances(self, mentioned: Sequence[Variable]) -> list[Fact]:
        """The open facts, with the chances integrated out: the network gives way to the joint of what they mention."""
        facts = [fact for fact in self._facts if not is_structure(fact) and self._is_open(fact)]
        variables = list(dict.fromkeys((*mentioned, *(variable for fact in facts for variable in fact.variables))))
        settled = [variable for variable in variables if variable in self._settled]
        if any(self.cpts.graph.is_placed(variable) for variable in variables if variable not in self._settled):
            raise LimitError(_IN_FULL)
        atoms = self._integrated(settled) if settled else []
        cells = ((Prob(all_of(map(Is, world, world.values()))), written(weight)) for world, weight in atoms)
        return [*(Relation(prob, "=", value, table="joint") for prob, value in cells), *facts]

    def _integrated(self, variables: Sequence[Variable]) -> list[tuple[dict[Variable, int], Expr]]:
        if not 0 < prod(len(variable.values) for variable in variables) <= _INTEGRATED_ATOMS:
            raise LimitError(_IN_FULL)
        return [(w, self._probability(Prob(all_of(map(Is, w, w.values()))))) for w in worlds(variables)]

    def example(self) -> Example | None:
        cpts = self.cpts
        for variable, table in cpts.stated.items():
            for row in table.values() if cpts.is_numeric(variable) else ():
                values = [cpts.value(fact.entry[1]) for fact in row.values() if fact.entry]
                if min(values) < 0 or sum(values) > 1 or (len(values) == len(variable.values) and sum(values) != 1):
                    return None
        if not all(self._holds(fact) for fact in cpts.others if not self._is_open(fact)):
            return None
        if self._open:
            return self._rest([]).example() if any(fact.variables for fact in self._open) else self._with_parameters()
        return self._distribution

    def _with_parameters(self) -> Example | None:
        found = self._rest([]).example()
        return found and (lambda: self._distribution()._replace(parameters=found().parameters))

    def _distribution(self) -> Distribution:
        """The joint of the variables that the other facts mention, with their ancestors if those are few."""
        mentioned = list(dict.fromkeys((*(v for fact in self.cpts.others for v in fact.variables), *self._asked)))
        above = self.cpts.ancestors(mentioned)
        variables = above if 0 < prod(len(variable.values) for variable in above) <= _WITNESS_ATOMS else mentioned
        if not self.is_settled(variables):
            raise LimitError("the distribution cannot be written out")
        if any(self._settled[variable] for variable in variables):
            return Distribution(self._integrated(mentioned), {})
        joint, total = self._numeric.joint(variables, TRUE)
        return Distribution(
            [(dict(zip(variables, case, strict=True)), to_sympy(fmpq(w, total))) for case, w in joint.items()], {}
        )

    def _holds(self, fact: Fact) -> bool:
        if isinstance(fact, Independence) and self._network.captures(fact):
            return True
        for relation in as_relations(fact):
            if relation.table == "conditional" and self._probability(Prob(relation.left.given)) == 0:
                continue
            gap = self._value(subtract(relation.left, relation.right))
            if gap is None:
                return False
            vanishes = is_zero(gap)
            if gap.free_symbols and not vanishes:
                raise LimitError("symprob cannot solve for the shapes of a Beta or a number of trials from such a fact")
            if not COMPARE[relation.operator](0 if vanishes else gap, 0):
                return False
        return True

    def _probability(self, prob: Prob) -> Expr | None:
        if isinstance(prob.event, Not) and isinstance(prob.event.event, Observed):
            opposite = self._probability(Prob(prob.event.event, prob.given))
            return None if opposite is None else 1 - opposite
        if isinstance(event := prob.event, Is) and (
            weights := self._numeric.weights([event.variable], conjuncts(prob.given))
        ):
            return Rational.from_coprime_ints(*shares(weights)[event.index]) if any(weights) else None
        symbolic = any(isinstance(part, Observed) for part in conjuncts(prob.joint))
        if symbolic or any(self._settled[variable] for variable in prob.variables):
            return self.conjugate.probability(prob)
        value = self._numeric.probability(prob)
        return None if value is None else to_sympy(value)

    def _value(self, term: Expr) -> Expr | None:
        def known(node: Expr) -> Expr | None:
            value = self._probability(node) if isinstance(node, Prob) else self.cpts.definitions.value(node)
            if value is None and isinstance(node, Prob):
                raise UndefinedError
            return value

        try:
            return evaluate(term, known)
        except UndefinedError:
            return None

    def rows(self, prob: Prob) -> list[Expr] | None:
        """All the rows of a distribution at once, if the tables settle them and the condition is possible."""
        parts, given = conjuncts(prob.event), conjuncts(prob.given)
        variables = [part.variable for part in parts if isinstance(part, Each)]
        if len(set(variables)) < len(parts):
            return None
        if (weights := self._numeric.weights(variables, given)) is not None:
            return _normalized(weights) if any(weights) else None
        if any(part.is_variable or isinstance(part, Observed) for part in given):
            return None
        if any(self._settled.get(variable, True) for variable in prob.variables):
            return None
        joint, total = self._numeric.joint(variables, prob.given)
        cases = product(*(range(len(variable.values)) for variable in variables))
        return _normalized([joint.get(case, 0) for case in cases]) if total else None

    def modes(self, prob: Prob) -> list[dict[Variable, int]] | None:
        """The most probable rows, unless some variable must be summed out. Empty under an impossible condition."""
        from symprob.solve.engines.modes import most_probable

        return None if any(map(self._settled.get, prob.variables)) else most_probable(self.cpts, prob)

    def judge(self, term: Expr, enclosure: list[Expr] | None) -> Judgement:
        variables, plain = variables_in(term), isinstance(term, Prob)
        free = not plain and any(self.cpts.definitions.evaluate(name).free_symbols for name in parameters(term))
        if not self.is_settled(variables) or (free and not any(map(self._settled.get, variables))):
            return self._rest([term]).judge(term, enclosure)
        value = self._value(term)
        return UNDEFINED if value is None else Judgement(Outcome("exact", tidy(value)))


def _normalized(weights: Sequence[int]) -> list[Expr]:
    return list(starmap(Rational.from_coprime_ints, shares(weights)))


def _within(fact: Fact, kept: frozenset[Variable]) -> Fact | None:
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
    return fact if kept.issuperset([fact.variable] if isinstance(fact, Mechanism) else fact.variables) else None


def as_relations(fact: Fact) -> Iterator[Relation]:
    if isinstance(fact, Exclusion):
        yield from fact.as_relations()
    elif isinstance(fact, Independence):
        for x, y, z in fact.triples():
            yield Relation(
                Product(Prob(all_of((x, y, z))), Prob(z)), "=", Product(Prob(all_of((x, z))), Prob(all_of((y, z))))
            )
    elif isinstance(fact, Relation):
        yield fact
