"""Writing out defined names, so that the rules see the events that they stand for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from symprob.derive.factors import size
from symprob.model.cpts import Cpts
from symprob.model.programs import cases_where
from symprob.terms.evaluation import number, written
from symprob.terms.events import Comparison, Each, Event, Is, Test, negation
from symprob.terms.expressions import Expr, Label, Named, Power, Prob, Random, random_variables, rewrite, variables_in
from symprob.terms.facts import Fact, Relation
from symprob.terms.nodes import Column, Definition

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


def without_captions(term: Expr) -> Expr:
    return rewrite(term, lambda node: without_captions(node.args[1]) if isinstance(node, Named) else None)


def plain_facts(
    cpts: Cpts, facts: Sequence[Fact], term: Expr, settled: Callable[[Expr], Expr | None], *, unfold: bool
) -> list[Fact]:
    """The facts with their summaries written out, and if they can all go, their defined names too."""

    def known_square(node: Expr) -> Expr | None:
        """A stated variance is linear in the probabilities once the mean is known."""
        value = settled(node.args[0]) if isinstance(node, Power) and isinstance(node.args[0], Named) else None
        return None if value is None else Power(written(value), node.args[1])

    def respelt(change: Callable[[Expr], Expr], old: Sequence[Fact]) -> list[Fact]:
        sides = [(change(f.left), change(f.right)) if isinstance(f, Relation) else None for f in old]
        pairs = zip(old, sides, strict=True)
        return [
            replace(f, left=new[0], right=new[1]) if new and isinstance(f, Relation) and new != (f.left, f.right) else f
            for f, new in pairs
        ]

    plain = respelt(lambda side: without_captions(rewrite(side, known_square)) if side.has(Named) else side, facts)
    if not unfold or not cpts.graph.definitions:
        return plain
    written_out = respelt(
        lambda side: unfolded(cpts, side, []), [fact for fact in plain if not isinstance(fact, Definition)]
    )
    left = {variable for fact in written_out for variable in fact.variables}.union(variables_in(term))
    return written_out if cpts.graph.definitions.keys().isdisjoint(left) else plain
