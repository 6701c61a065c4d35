"""Facts as a polynomial system in a network's unknown entries and the parameters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice

import sympy
from flint import fmpq

from symprob.algebra.polynomial.polynomials import Poly, Quotient, is_rational_operation, quotient, ring_of, times
from symprob.algebra.polynomial.systems import Constraint, System
from symprob.errors import LimitError
from symprob.limits import MAX_UNKNOWNS
from symprob.model.cpts import Cpts
from symprob.model.network import Network
from symprob.model.parameters import Definitions
from symprob.solve.conditions import Condition, claim, defined, where_defined
from symprob.solve.engines.coordinates import Coordinates
from symprob.terms.events import TRUE, Event, all_of
from symprob.terms.expressions import Expr, Latent, Prob, probabilities, variables_in
from symprob.terms.facts import Fact, Independence, Relation
from symprob.terms.functions import UndefinedError, to_fmpq

_MAX_EQUATIONS = 8 * MAX_UNKNOWNS


def unknowns_in(expr: Expr) -> Iterator[Expr]:
    """The parameters in an expression, and its roots, minima and the like. Each needs an unknown of its own."""
    if not expr.is_Rational and not isinstance(expr, Prob):
        for arg in () if isinstance(expr, sympy.CRootOf) or is_constant(expr) else expr.args:
            yield from unknowns_in(arg)
        if not is_rational_operation(expr):
            yield expr


def is_algebraic(quantity: Expr) -> bool:
    """Whether polynomial constraints can say what it is. They cannot for `p^n` or `n!`."""
    root = quantity.is_Pow and quantity.exp.is_Rational
    return bool(quantity.is_Symbol or root or isinstance(quantity, sympy.Abs | sympy.Min | sympy.Max | sympy.CRootOf))


def is_constant(quantity: Expr) -> bool:
    """A number such as exp(-3), which is an unknown that lies between two close fractions."""
    return bool(quantity.is_number and not is_rational_operation(quantity) and not is_algebraic(quantity))


def close_fractions(constant: Expr) -> tuple[fmpq, fmpq]:
    middle = to_fmpq(sympy.Rational(constant.evalf(40)))
    return middle - abs(middle) / 10**30, middle + abs(middle) / 10**30


def _is_latent(meaning: Expr) -> bool:
    return bool(probabilities(meaning) or meaning.has(Latent))


class Translation:
    """`meanings` says what the first unknowns stand for: parameters, and then functions of probabilities."""

    def __init__(self, facts: Sequence[Fact], terms: Sequence[Expr], *, one_node: bool) -> None:
        self.definitions = Definitions(facts)
        network = Network(facts, variables_in(*terms), one_node=one_node)
        self.coordinates = Coordinates(network, Cpts(facts, variables_in(*terms)) if network.graph.mechanisms else None)
        relations = [fact for fact in facts if isinstance(fact, Relation)]
        relations += [relation for fact in network.loose_exclusions for relation in fact.as_relations()]
        conditions = [condition for fact in relations for condition in self._enter(fact)]
        if not all(map(_is_polynomial, self.coordinates.entries)):
            raise LimitError("a distribution's argument divides by a parameter; give that a value")
        parts = (expr for term in terms for expr in self.parts(term))
        exprs = [*self.coordinates.entries, *(condition.expr for condition in conditions), *parts]
        order = {name: i for i, name in enumerate(dict.fromkeys(name for fact in facts for name in fact.parameters))}
        found = dict.fromkeys(quantity for expr in exprs for quantity in unknowns_in(expr))
        self.meanings = sorted(found, key=lambda item: (_is_latent(item), order.get(item, len(order))))
        self.ring = ring_of(len(self.meanings) + self.coordinates.count_unknowns())
        self._unknowns = {meaning: self.ring.gen(i) for i, meaning in enumerate(self.meanings)}
        constraints = self.coordinates.fill(self.ring, len(self.meanings), lambda value: self.quotient(value).top)
        constraints += self.constraints(conditions)
        constraints += [item for meaning in self.meanings for item in self._definition(meaning)]
        products = (item for fact in network.uncaptured for item in self._independence(fact))
        constraints += islice(products, _MAX_EQUATIONS)
        if next(products, None) is not None:
            raise LimitError("these independences make too many equations")
        self.system = System(self.ring, sum(not _is_latent(meaning) for meaning in self.meanings), constraints)

    def _enter(self, fact: Relation) -> list[Condition]:
        """Put a fact into the tables if it is an entry. Returns what it says besides."""
        value = self.definitions.evaluate(fact.entry[1]) if fact.entry else None
        entry = self.coordinates.give(fact.entry[0], value) if fact.entry and _is_polynomial(value) else None
        if fact.entry is None or entry is None:
            return [*where_defined(fact, self.definitions), claim(fact, self.definitions)]
        # The condition of a row of a node's table may be impossible.
        of_node = self.coordinates.network.graph.nodes.issuperset(fact.entry[0].event.variables)
        needs = defined(fact.entry[1], self.definitions) if of_node else where_defined(fact, self.definitions)
        if entry != value and fact.table == "conditional" and not of_node:
            return [*needs, claim(fact, self.definitions)]
        return [*needs, Condition(entry - value, "=")]

    def parts(self, term: Expr) -> list[Expr]:
        """A term and the parts that decide where it is defined, as ordinary SymPy."""
        try:
            return [*(condition.expr for condition in defined(term, self.definitions)), self.definitions.evaluate(term)]
        except UndefinedError:
            return []

    def quotient(self, expr: Expr) -> Quotient:
        return quotient(expr, self.ring, self._leaf)

    def _leaf(self, node: Expr) -> Quotient:
        if isinstance(node, Prob):
            bottom = None if node.given is TRUE else self.coordinates.probability(node.given)
            return Quotient.of(self.coordinates.probability(node.joint), bottom)
        return Quotient.of(self._unknowns[node])

    def constraints(self, conditions: Sequence[Condition]) -> list[Constraint]:
        found = []
        for expr, operator in dict.fromkeys(conditions):
            unconditional = isinstance(expr, Prob) and expr.given is TRUE
            if unconditional and operator in (">", "!="):
                if not self.coordinates.is_surely_possible(expr.event):
                    found.append(Constraint(self.coordinates.probability(expr.event), "!="))
                continue
            try:
                found.append(_compared(self.quotient(expr), operator))
            except ZeroDivisionError:
                found.append(Constraint(self.ring.constant(1), "="))
        return found

    def _definition(self, meaning: Expr) -> Iterator[Constraint]:
        """Constraints that leave the unknown one value. A root also rules out what would make it undefined."""
        own = self._leaf(meaning)
        if is_constant(meaning):
            low, high = close_fractions(meaning)
            yield from (Constraint(own.top - low, ">="), Constraint(high - own.top, ">="))
        elif isinstance(meaning, sympy.CRootOf):
            from symprob.algebra.polynomial.z3_client import isolate

            coefficients, low, high = isolate(meaning)
            yield Constraint(reduce(lambda poly, c: poly * own.top + c, coefficients, own.top * 0), "=")
            yield from (Constraint(own.top - low, ">="), Constraint(high - own.top, ">="))
        elif isinstance(meaning, sympy.Abs | sympy.Min | sympy.Max):
            options = [meaning.args[0], -meaning.args[0]] if isinstance(meaning, sympy.Abs) else meaning.args
            gaps = [own + -self.quotient(option) for option in options]
            yield from (_compared(-gap if isinstance(meaning, sympy.Min) else gap, ">=") for gap in gaps)
            yield Constraint(reduce(times, (gap.top for gap in gaps)), "=")
        elif meaning.is_Pow and meaning.exp.is_Rational:
            gap = own ** int(meaning.exp.q) + -(self.quotient(meaning.base) ** int(meaning.exp.p))
            yield from (Constraint(gap.top, "="), Constraint(own.top, ">="))

    def _independence(self, fact: Independence) -> Iterator[Constraint]:
        """P(x, y, z) P(z) = P(x, z) P(y, z), which holds also where z is impossible."""

        def chance(*events: Event) -> Poly:
            return self.coordinates.probability(all_of(events))

        for x, y, z in fact.triples():
            yield Constraint(times(chance(x, y, z), chance(z)) - times(chance(x, z), chance(y, z)), "=")


def _is_polynomial(value: Expr) -> bool:
    return bool(value.is_Atom) or not any(
        node.is_Pow and node.exp.is_negative for node in sympy.preorder_traversal(value)
    )


def _compared(value: Quotient, operator: str) -> Constraint:
    """A denominator matters only for its sign: that it is not 0 is a condition of its own."""
    return Constraint(value.top if operator in ("=", "!=") else times(value.top, value.bottom), operator)
