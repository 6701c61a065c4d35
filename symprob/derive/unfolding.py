"""Writing out defined names, so that the rules see the events that they stand for."""

from __future__ import annotations

from dataclasses import replace

from symprob.derive.factors import size
from symprob.model.cpts import Cpts
from symprob.model.programs import cases_where
from symprob.terms.events import Comparison, Each, Event, Is, Test, negation
from symprob.terms.expressions import Expr, Label, Prob, Random, random_variables, rewrite
from symprob.terms.facts import Fact, Relation
from symprob.terms.nodes import Column
from symprob.terms.values import number

_MAX_CASES = 2_000


def unfolded(cpts: Cpts, term: Expr, used: list[Fact]) -> Expr:
    """`used` collects the definitions. One that cannot be written out stays as it is."""
    definitions = {variable: fact for variable, fact in cpts.graph.definitions.items() if not isinstance(fact, Column)}

    def change(node: Expr) -> Expr | None:
        if isinstance(node, Prob):
            return Prob(event(node.event), event(node.given))
        if isinstance(node, Random) and isinstance(node.event, Each) and node.event.variable in definitions:
            used.append(fact := definitions[node.event.variable])
            return rewrite(fact.term, change)
        return Random(event(node.event)) if isinstance(node, Random) else None

    def event(old: Event) -> Event:
        if definitions.keys().isdisjoint(old.variables) or old.is_variable:
            return old
        if isinstance(old, Is) and old.variable.is_boolean:
            meaning = rewrite(Random(Each(old.variable)), change).event
            return meaning if old.value.name == "true" else negation(meaning)
        if isinstance(old, Is):
            value = Label(old.value.name) if old.value.number is None else number(old.value.number, decimals=True)
            return compared(old, (Each(old.variable), value), ("=",))
        return (
            compared(old, old.sides, old.operators)
            if isinstance(old, Comparison | Test)
            else old.with_parts(map(event, old.parts))
        )

    def compared(old: Event, sides: tuple[object, ...], operators: tuple[str, ...]) -> Event:
        spelt = [Random(side) if isinstance(side, Event) else side for side in sides]
        new = tuple(side if isinstance(side, tuple) else rewrite(side, change) for side in spelt)
        over = random_variables(*(side for side in new if not isinstance(side, tuple)))
        return Test(over, new, operators, cases_where).tabulated if over and size(over) <= _MAX_CASES else old

    return rewrite(term, change)


def unfolded_fact(cpts: Cpts, fact: Fact) -> Fact:
    if not isinstance(fact, Relation) or cpts.graph.definitions.keys().isdisjoint(fact.variables):
        return fact
    return replace(fact, left=unfolded(cpts, fact.left, []), right=unfolded(cpts, fact.right, []))
