"""Statements of independence and exclusion, and equations that amount to an independence."""

from __future__ import annotations

from dataclasses import replace

from symprob.language.comparisons import NAMED
from symprob.language.parser import Node
from symprob.language.reader import Reader
from symprob.model.names import Use
from symprob.terms.events import TRUE, Each, Event, Is, Variable, all_of, conjuncts, worlds
from symprob.terms.expressions import ZERO, Expr, Prob, Product, row_variables
from symprob.terms.facts import Exclusion, Fact, Independence, Relation


def independence(reader: Reader, node: Node) -> Independence:
    """`independent A, B | C` or `A ⊥ B | C`."""
    reader = Reader(reader.names, Use.STRUCTURE)
    lists = node.all("list")
    groups: tuple[tuple[Event, ...], ...]
    if node.kind == "independent":
        listed = _members(lists[0])
        groups = tuple((_as_variable(reader, member),) for member in listed)
        if len(groups) < 2:
            raise node.error("`independent` needs two or more events or variables")
    else:
        groups = tuple(tuple(_as_variable(reader, member) for member in group.children) for group in lists)
    given = []
    for item in node.all("condition")[0].children[1].children if node.all("condition") else ():
        each = node.kind == "perpendicular" and item.kind in NAMED and item.text[0].isupper()
        given.append(_as_variable(reader, item) if each else reader.item(item))
    return Independence(groups, tuple(given), span=node.span)


def _members(listed: Node) -> tuple[Node, ...]:
    """In `independent A, B and C`, the last `and` is English. In brackets it is the connective."""
    *others, last = listed.children
    if last.kind == "conjunction" and all(sign.text.lower() == "and" for sign in last.children[1::2]):
        if not others:
            return last.children[::2]
        raise last.error("this could be one event or several; use commas, or put the one event in brackets")
    return listed.children


def _as_variable(reader: Reader, node: Node) -> Event:
    """An event is independent of something just when its Boolean variable is."""
    item = reader.item(node)
    named = isinstance(item, Is) and item.variable.is_boolean and item.label is not None
    return Each(item.variables[0], node.text) if named else item


def promote(fact: Independence, variable: Variable) -> Independence:
    """`independent T1, T2 | D`, once it turns out that D is a variable and not an event."""
    given = (Each(variable) if item.variables == (variable,) and is_undecided(item) else item for item in fact.given)
    return replace(fact, given=tuple(given))


def is_undecided(item: Event) -> bool:
    return isinstance(item, Is) and item.variable.is_boolean and item.label == item.variable.name


def exclusion(reader: Reader, node: Node) -> Exclusion:
    word, listed = node.children
    reader = Reader(reader.names, Use.STRUCTURE)
    members: dict[Event, None] = {}
    for member in _members(listed):
        if (event := reader.event(member)) in members:
            raise member.error("this event is listed twice; `r` and `R` are the same event")
        members[event] = None
    if len(members) < 2:
        raise node.error(f"`{word.text}` needs two or more events")
    return Exclusion(tuple(members), word.text == "partition", span=node.span)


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


def read_as_independence(reader: Reader, node: Node) -> list[Fact] | None:
    """An equation of that shape, as the independence and the claim that its conditions are possible."""
    left, _, right = node.children
    factors = [
        *(left.children if left.kind == "product" else [left]),
        *(right.children if right.kind == "product" else [right]),
    ]
    if any(factor.kind not in ("call", "TIMES") for factor in factors):
        return None
    trial = Reader(reader.names.copy(), Use.STRUCTURE)
    if as_independence(trial.term(left), trial.term(right)) is None:
        return None
    # The capitalised names that are not variables yet are used as events here.
    named = (part for side in (left, right) for part in side.walk() if part.kind in NAMED)
    events = [name for name in named if name.text in trial.names.variables and not trial.names.variable(name.text)]
    reader = Reader(reader.names, Use.STRUCTURE)
    sides = reader.term(left), reader.term(right)
    for name in events:
        reader.names.lookup(name, Use.FACT)
    fact = as_independence(*sides)
    if fact is None:
        return None
    facts: list[Fact] = [replace(fact, span=node.span)]
    condition = max((side.given for side in sides if isinstance(side, Prob)), key=lambda given: len(conjuncts(given)))
    for world in worlds(row_variables(Prob(condition))) if condition is not TRUE else ():
        facts.append(Relation(reader.names.instantiate(Prob(condition), world), ">", ZERO, span=node.span))
    return facts
