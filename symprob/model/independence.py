"""Equations that amount to an independence, and independences that later statements widen."""

from __future__ import annotations

from dataclasses import replace

from symprob.terms.events import Each, Event, Is, all_of, conjuncts
from symprob.terms.expressions import Expr, Prob, Product
from symprob.terms.facts import Independence
from symprob.terms.variables import Variable


def as_independence(left: Expr, right: Expr) -> Independence | None:
    """The independence that `P(a | b, c) = P(a | c)` or `P(a, b | c) = P(a | c) P(b | c)` states."""
    for whole, other in ((left, right), (right, left)):
        if not isinstance(whole, Prob):
            continue
        event, given = conjuncts(whole.event), conjuncts(whole.given)
        if isinstance(other, Prob) and set(conjuncts(other.event)) == set(event):
            kept = conjuncts(other.given)
            groups = [event, tuple(part for part in given if part not in kept)]
        elif isinstance(other, Product) and all(isinstance(factor, Prob) for factor in other.args):
            kept, groups = given, [conjuncts(factor.event) for factor in other.args]
            same = all(set(conjuncts(factor.given)) == set(given) for factor in other.args)
            if not same or sorted(part.key for group in groups for part in group) != sorted(p.key for p in event):
                continue
        else:
            continue
        each = [[isinstance(part, Each) for part in group] for group in groups]
        # One product of three events says less than their mutual independence does.
        uniform = all(all(flags) or not any(flags) for flags in each) and (len(groups) == 2 or all(map(all, each)))
        if all(groups) and set(kept) <= set(given) and uniform:
            pairs = zip(groups, each, strict=True)
            members = tuple(group if flags[0] else (all_of(group),) for group, flags in pairs)
            return Independence(members, kept, as_conditional=isinstance(other, Prob))
    return None


def promote(fact: Independence, variable: Variable) -> Independence:
    """`independent T1, T2 | D`, once it turns out that D is a variable and not an event."""
    given = (Each(variable) if item.variables == (variable,) and is_undecided(item) else item for item in fact.given)
    return replace(fact, given=tuple(given))


def is_undecided(item: Event) -> bool:
    return isinstance(item, Is) and item.variable.is_boolean and item.label == item.variable.name
