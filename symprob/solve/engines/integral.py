"""Distributions whose values cannot be listed. What those decide becomes formulas; the rest is handed on."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import count

import sympy

from symprob.algebra.calculus.beta import cancelled
from symprob.errors import LimitError
from symprob.limits import attempt
from symprob.model.cpts import Cpts
from symprob.model.cuts import events_in, unlisted_leaves
from symprob.model.expectations import by_powers
from symprob.model.graph import is_structure, within
from symprob.model.network import Network
from symprob.solve.engines.cases import CasesProblem
from symprob.solve.engines.integrals import Integrals
from symprob.solve.problem import Example, Judgement, Problem, Solve, exactly
from symprob.terms.evaluation import evaluate, is_zero
from symprob.terms.events import TRUE, Event, Is, all_of, negation, replace_leaves, variables_of
from symprob.terms.expressions import (
    ZERO,
    Call,
    Expect,
    Expr,
    Number,
    Prob,
    Product,
    Ratio,
    Term,
    parameters,
    quantities,
    random_variables,
    rewrite,
    subtract,
    variables_in,
)
from symprob.terms.facts import Exclusion, Fact, Independence, Relation, Whole, as_relations
from symprob.terms.functions import UndefinedError
from symprob.terms.nodes import Distributed, Edges
from symprob.terms.printer import CODE
from symprob.terms.variables import Variable, are_finite, count_worlds, worlds
from symprob.terms.writing import tidy, written

_MAX_JOINT, _MAX_CASES, _FEW_CHOSEN = 256, 60, 8
_OUTSIDE = "symprob cannot tell whether a value here is one that its variable can have"
_IN_FULL = "with a continuous variable or a size that is not known, the tables below it must be given in full"


def unlisted_nodes(facts: Sequence[Fact], terms: Sequence[Expr]) -> set[Variable]:
    """The variables with a distribution whose values cannot be listed, or that are compared with a parameter."""
    parts = quantities(
        *terms, *(side for fact in facts if isinstance(fact, Relation) for side in (fact.left, fact.right))
    )
    compared = variables_of(leaf for leaf in unlisted_leaves(events_in(parts)) if leaf.parameters)
    return {
        f.variable for f in facts if isinstance(f, Distributed) and (not f.variable.is_finite or f.variable in compared)
    }


class IntegralProblem:
    def __init__(self, facts: Sequence[Fact], terms: Sequence[Expr], solve: Solve) -> None:
        self._facts, self._solve, self._terms = facts, solve, terms
        self._cpts = cpts = Cpts(facts, variables_in(*terms))
        self._unlisted = unlisted_nodes(facts, terms)
        # Those with whole tables all the way up, and those of them that lie below an unlisted variable.
        self._given: set[Variable] = set()
        self._below: set[Variable] = set()
        for variable in cpts.ancestors([*cpts.parents, *cpts.graph.parents]):
            parents = cpts.parents.get(variable, ())
            self._given |= {variable} if cpts.is_complete(variable) and self._given.issuperset(parents) else set()
            self._below |= {variable} if variable in self._unlisted or not self._below.isdisjoint(parents) else set()
        self._stand_ins: dict[Hashable, tuple[Variable, Event]] = {}
        self._doubts: list[Relation | Whole] = []
        self._fixed: dict[Expr, Expr | None] = {}
        self._integrals: dict[frozenset[Expr], Integrals] = {}

    def covers(self, term: Expr) -> bool:
        known = {variable for fact in self._facts for variable in fact.variables}.union(variables_in(*self._terms))
        return known.issuperset(variables_in(term)) and unlisted_nodes(self._facts, [term]) <= self._unlisted

    def gives(self, term: Expr) -> bool:
        return self._given.issuperset(variables_in(term))

    def integrals(self, term: Expr) -> Integrals:
        """With the values of those parameters behind the term that the facts fix."""
        above = set(self._cpts.ancestors(variables_in(term)))
        own = (fact for fact in self._facts if fact.variables and above.issuperset(fact.variables))
        names = dict.fromkeys((*parameters(term), *(name for fact in own for name in fact.parameters)))
        for name in (name for name in names if name not in self._fixed):
            self._fixed[name] = None
            with attempt():
                self._fixed[name] = self._number(name)
        key = frozenset(name for name in names if self._fixed[name] is not None)
        if key not in self._integrals:
            values = [Relation(name, "=", written(self._fixed[name])) for name in key]
            self._integrals[key] = Integrals(
                Cpts([*values, *self._cpts.facts], self._cpts.parents) if key else self._cpts
            )
        return self._integrals[key]

    def _number(self, name: Expr) -> Expr | None:
        if self._cpts.definitions.evaluate(name).is_number:
            return None  # The tables have it already.
        value = self._exactly([name])[0].judge(name, None).outcome.value
        return value if value is not None and value.is_number else None

    def _formula(self, part: Expr, integrals: Integrals, is_stated: bool = False) -> Expr:
        """It keeps its divisor where that can be 0. A question does without one that no polynomial describes."""
        integrals.taken_for_granted.clear()
        top, bottom = integrals.value(part)
        self._doubts += integrals.taken_for_granted
        if is_zero(bottom):
            raise UndefinedError("the condition is impossible")
        value = written(tidy(cancelled(top / bottom)))
        return (
            Product(value, Ratio(*[written(bottom)] * 2))
            if bottom.free_symbols and (is_stated or bottom.is_rational_function())
            else value
        )

    def _term(self, term: Expr, integrals: Integrals, is_stated: bool = False) -> Expr:
        """With a formula for each part that the tables give, and an event of its own for each other comparison."""

        def change(node: Expr) -> Expr | None:
            if not isinstance(node, Prob | Expect) or self._below.isdisjoint(node.variables):
                return None
            if self._given.issuperset(node.variables):
                return self._formula(node, integrals, is_stated)
            if isinstance(node, Prob):
                return Prob(self._event(node.event), self._event(node.given))
            if self._below.isdisjoint(random_variables(node.operands[0])):
                return node.given_that(self._event(node.given))
            if (apart := by_powers(node)) == node or node in quantities(apart):
                raise LimitError(_IN_FULL)
            return rewrite(apart, change)

        return rewrite(term, change)

    def _event(self, event: Event) -> Event:
        def stand_in(leaf: Event) -> Event:
            if leaf.is_listed or self._below.isdisjoint(leaf.variables):
                return leaf
            if leaf.is_variable or not self._given.issuperset(leaf.variables):
                raise LimitError(_IN_FULL)
            variable, _ = self._stand_ins.setdefault(leaf.identity, (Variable(CODE(leaf)), leaf))
            return Is(variable, 0, variable.name)

        return replace_leaves(event, stand_in)

    def _fact(self, fact: Fact, integrals: Integrals) -> Iterator[Fact]:
        if self._below.isdisjoint(fact.variables):
            yield fact
        elif isinstance(fact, Independence) and not are_finite(fact.variables):
            if not Network([other for other in self._facts if is_structure(other)], fact.variables).captures(fact):
                raise LimitError(
                    "symprob cannot tell what this independence says of a variable that has no list of values"
                )
        elif isinstance(fact, Relation) or (self._given.issuperset(fact.variables) and not is_structure(fact)):
            for relation in as_relations(fact):
                is_row = relation.table == "conditional" and self._given.issuperset(relation.left.given.variables)
                if not (is_row and is_zero(integrals.value(Prob(relation.left.given))[0])):
                    new = relation.with_sides(lambda side: rewrite(self._term(side, integrals, True), _multiplied_out))
                    yield new if new.entry or not new.table else replace(new, table=None)
        elif isinstance(fact, Independence):
            yield replace(
                fact,
                groups=tuple(tuple(map(self._event, group)) for group in fact.groups),
                given=tuple(map(self._event, fact.given)),
            )
        elif isinstance(fact, Exclusion):
            yield replace(fact, members=tuple(map(self._event, fact.members)))
        elif isinstance(fact, Edges):
            yield from filter(None, [within(fact, frozenset(fact.variables) - self._below)])

    def _reduced(self, terms: Sequence[Expr]) -> tuple[list[Fact], list[Expr]]:
        """Where what is left mentions variables below an unlisted one, their joint table stands for the network."""
        integrals, own = Integrals(self._cpts), [self.integrals(term) for term in terms if quantities(term)]
        self._doubts.clear()
        terms = [self._term(term, own.pop(0)) if quantities(term) else term for term in terms]
        facts = [new for fact in self._facts for new in self._fact(fact, integrals)]
        mentioned = [*variables_in(*terms), *(v for fact in facts if not is_structure(fact) for v in fact.variables)]
        events = dict(self._stand_ins.values())
        if not any(variable in self._below or variable in events for variable in mentioned):
            return facts, terms
        known = [variable for variable in dict.fromkeys(mentioned) if variable in self._given or variable in events]
        open_nodes = [
            variable for variable in mentioned if self._cpts.graph.is_placed(variable) and variable not in self._given
        ]
        if open_nodes or not are_finite(known) or count_worlds(known) > _MAX_JOINT:
            raise LimitError(_IN_FULL)
        cells = []
        for world in worlds(known):
            meaning = all_of(
                (negation(events[v]) if i else events[v]) if v in events else Is(v, i) for v, i in world.items()
            )
            cells.append(
                Relation(
                    Prob(all_of(map(Is, world, world.values()))), "=", self._formula(Prob(meaning), integrals), "joint"
                )
            )
        return [*cells, *(fact for fact in facts if not is_structure(fact))], terms

    def _exactly(self, terms: Sequence[Expr]) -> tuple[Problem, Sequence[Expr]]:
        """The plainer problem. A size too small for the formulas is a case of its own, for each such value."""
        facts, plain = self._reduced(terms)
        if not (doubts := self._open_doubts()):
            return self._solve(facts, plain), plain
        doubt = doubts[0]
        gap = evaluate(subtract(doubt.right, doubt.left)) if isinstance(doubt, Relation) else sympy.S.Zero
        if len(gap.free_symbols) != 1 or abs(slope := gap.diff(name := next(iter(gap.free_symbols)))) != 1:
            raise LimitError(_OUTSIDE)
        cases = [[doubt, *self._facts]]
        for short in count(1):
            if not self._allows(Relation(written(gap), "<=", written(sympy.Integer(-short)))):
                return CasesProblem(cases[::-1], terms, self._solve), terms
            if short > _MAX_CASES:
                break
            cases.append([Relation(name, "=", written(sympy.expand(name - (gap + short) / slope))), *self._facts])
        raise LimitError(_OUTSIDE)

    def _allows(self, *claims: Fact) -> bool:
        """Whether the facts about parameters alone leave room for these."""
        return self._solve([*(fact for fact in self._facts if not fact.variables), *claims], ()).example() is not None

    def _divisors(self, term: Expr, value: Expr) -> list[Relation]:
        """Those of a moment's formula that can be 0 where the moment itself is defined."""
        is_plain = all(isinstance(part, Expect) and part.given is TRUE for part in quantities(term))
        if not is_plain or term.has(Ratio) or not value.is_rational_function():
            return []
        factors = (written(factor) for factor, _ in sympy.factor_list(value.as_numer_denom()[1])[1])
        return [Relation(factor, "!=", ZERO) for factor in factors if self._allows(Relation(factor, "=", ZERO))]

    def _open_doubts(self) -> list[Relation | Whole]:
        """What the formulas took for granted, less what the facts or the rest of it say."""
        stated = {CODE(fact) for fact in self._facts if not fact.variables}
        wholes = {CODE(fact): fact for fact in self._doubts if isinstance(fact, Whole) and CODE(fact) not in stated}
        hardest: dict[Expr, tuple[Expr, Relation]] = {}
        for doubt in (doubt for doubt in self._doubts if isinstance(doubt, Relation)):
            room, rest = evaluate(subtract(doubt.right, doubt.left)).as_coeff_Add()
            hardest[rest] = min(hardest.get(rest, (room, doubt)), (room, doubt), key=lambda pair: pair[0])
        ends = [doubt for _, doubt in hardest.values()]
        return [*wholes.values(), *(end for end in ends if self._allows(replace(end, operator=">")))]

    def example(self) -> Example | None:
        return self._exactly([])[0].example()

    def judge(self, term: Expr, enclosure: list[Expr] | None) -> Judgement:
        is_possible = True
        if quantities(term) and self.gives(term) and not self._below.isdisjoint(variables_in(term)):
            integrals = self.integrals(term)
            self._doubts.clear()
            value = tidy(cancelled(self._cpts.definitions.evaluate(self._term(term, integrals))))
            doubts = self._open_doubts()
            equations = (fact for fact in self._reduced([])[0] if isinstance(fact, Relation) and fact.operator == "=")
            is_related = value.free_symbols and any(
                value.free_symbols & {*f.parameters} and not f.entry for f in equations
            )
            is_possible = not doubts or self._solve([*doubts, *self._facts], ()).example() is not None
            if is_possible and not value.has(Term) and not (is_related and value.is_rational_function()):
                return exactly(value)._replace(conditions=lambda: [*doubts, *self._divisors(term, value)])
        problem, (plain,) = self._exactly([term])
        return problem.judge(plain, enclosure)._replace(is_by_cases=not is_possible)


def _multiplied_out(node: Expr) -> Expr | None:
    """`choose(n, 2)` is a polynomial, which the engines can solve."""
    is_choose = isinstance(node, Call) and node.name == "choose"
    if is_choose and isinstance(k := node.operands[1], Number) and k.value <= _FEW_CHOSEN:
        return written(sympy.expand_func(evaluate(node)))
    return None
