"""Which events the stated independences make independent under a condition."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from symprob.model.names import Names
from symprob.model.network import Network
from symprob.model.paths import is_drawn
from symprob.terms.events import TRUE, Each, Event, Is, Not, all_of, as_value, conjuncts, variables_of
from symprob.terms.expressions import Expr, random_variables
from symprob.terms.facts import Exclusion, Fact, Independence
from symprob.terms.outcomes import Words, joined, listed
from symprob.terms.space import connected
from symprob.terms.variables import are_finite

INDEPENDENT = " are independent"


class Separation(NamedTuple):
    """Blocks of events that are mutually independent, and why."""

    blocks: list[list[Event]]
    why: Words
    facts: tuple[Fact, ...]

    @property
    def reason(self) -> dict[str, Any]:
        """For a rule that rests on it."""
        return {"words": self.why, "facts": self.facts}


def in_plain_words(fact: Independence | Exclusion, names: Names) -> Words:
    """A stated fact as a sentence, unless the user has it in symbols."""
    if isinstance(fact, Exclusion):
        ending = " are a partition" if fact.exhaustive else " are mutually exclusive"
        return (fact,) if fact.as_subset else (*listed(zip(fact.members)), ending)
    has_sign = fact.span is None or any(sign in fact.span.text for sign in "⊥|")
    in_symbols = has_sign and len(fact.groups) == 2 and not fact.given_events
    if in_symbols or fact.as_conditional or any(group[1:] for group in fact.groups):
        return (fact,)
    given = (" given ", *listed(zip(map(names.respell, fact.given)))) if fact.given else ()
    if len(fact.groups) > 3:
        return ("independence", *given)
    return (*listed(group[:1] for group in fact.groups), INDEPENDENT, *given)


def stated_as(fact: Independence, names: Names) -> Words:
    """After the bar of ⊥ a capital means both cases, which a user who has it as an event may not have meant."""
    if len(fact.events) > 5:
        return ("independence",)
    said = in_plain_words(fact, names)
    events = (variable for variable in fact.given_variables if variable.name in names.in_facts)
    others = joined(((Not(Is(v, v.indices["true"], v.name)),) for v in events if v.is_boolean), " and ")
    if not others:
        return said
    return (*said, ", which is stated under ", *others, " too") if said[0] is fact else (*said, ", and given ", *others)


class _Separated(Independence):
    """An independence read off the graph. Equal ones are one reason, however many values it is used for."""

    @property
    def _key(self) -> Hashable:
        return frozenset(map(frozenset, self.groups)), frozenset(self.given)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Separated) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


class _Statement:
    def __init__(self, fact: Independence, names: Names) -> None:
        self.fact, self.words = fact, stated_as(fact, names)
        self._required = {part.identity for event in fact.given_events for part in conjuncts(event)}
        self._group_of: dict[Hashable, int] = {}
        for i, group in enumerate(fact.groups):
            for member in group:
                value = as_value(member)
                whole = isinstance(member, Each) or (value is not None and len(value[0].values) == 2)
                self._group_of.setdefault(member.variables[0] if whole else _unsigned(member).identity, i)

    def groups(self, event: Event) -> set[int] | None:
        """The groups that the event is made from. None if it also depends on something else."""
        if (own := self._group_of.get(_unsigned(event).identity)) is not None:
            return {own}
        found: set[int] = set()
        for part in event.parts or event.variables:
            inner = (
                self.groups(part)
                if isinstance(part, Event)
                else {self._group_of[part]}
                if part in self._group_of
                else None
            )
            if inner is None:
                return None
            found |= inner
        return found

    def reach(self, events: Sequence[Event], given: Sequence[Event]) -> list[set[int]] | None:
        """The groups behind each event, with those that a further condition ties to them."""
        values = {part.variables[0] for part in given if part.is_variable or as_value(part)}
        if not values.issuperset(self.fact.given_variables) or not self._required <= {part.identity for part in given}:
            return None
        stated = set(self.fact.given_variables)
        further = [
            part for part in given if part.identity not in self._required and not stated.issuperset(part.variables)
        ]
        sides = [self.groups(event) for event in (*events, *further)]
        known = [side for side in sides if side is not None]
        if len(known) < len(sides):
            return None
        tied = {i: n for n, part in enumerate(connected(known[len(events) :])) for i in part}
        return [{~tied[i] if i in tied else i for i in side} for side in known[: len(events)]]


def _unsigned(event: Event) -> Event:
    return _unsigned(event.event) if isinstance(event, Not) else event


def _blocks(events: Sequence[Event], reach: list[set[int]]) -> list[list[Event]]:
    links: list[list[Hashable]] = [[(i,), *parts] for i, parts in enumerate(reach)]
    groups = (sorted(item[0] for item in group if isinstance(item, tuple)) for group in connected(links))
    return [[events[i] for i in group] for group in groups]


def _as_group(block: Sequence[Event]) -> tuple[Event, ...]:
    parts = conjuncts(all_of(block))
    return parts if all(part.is_variable for part in parts) else (all_of(block),)


class Separations:
    def __init__(self, network: Network, names: Names) -> None:
        self._network, self._names = network, names
        self._statements = [_Statement(fact, names) for fact in network.independences]

    def split(self, events: Sequence[Event], given: Sequence[Event]) -> Iterator[Separation]:
        """Ways to part the events: by one statement, or else by several together."""
        most = 1
        for statement in self._statements:
            reach = statement.reach(events, given)
            if reach is not None and len(blocks := _blocks(events, reach)) > 1:
                most = max(most, len(blocks))
                yield Separation(blocks, statement.words, (statement.fact,))
        if self._network.has_independence and most < len(events):
            network = self._network
            fixed, others = network.fixed_by(all_of(given))
            reach = network.reach(
                [network.axes([event]) for event in events], set(fixed), [network.axes([o]) for o in others]
            )
            if len(blocks := _blocks(events, reach)) > most and all(reach):
                above = network.ancestors(network.axes((*events, *given)))
                exclusions = [fact for axis in fixed for fact in axis.exclusions]
                facts = tuple(dict.fromkeys((*(fact for axis in above for fact in network.because[axis]), *exclusions)))
                derived = self._statement(blocks, given, is_whole=not others)
                both = [
                    words
                    for fact in facts
                    if isinstance(fact, Independence) and (words := stated_as(fact, self._names))[1:]
                ]
                has_arcs = any(network.parents[axis] for axis in above)
                why = (
                    derived,
                    ", by d-separation" * (has_arcs and is_drawn(facts)) if network.graph.nodes else ", which follows",
                )
                yield Separation(blocks, (*why, " from ", *joined(both)) if both else why, facts)

    def _statement(self, blocks: Sequence[Sequence[Event]], given: Sequence[Event], *, is_whole: bool) -> Independence:
        """The graph separates variables, so one statement serves for all their values."""
        groups = [tuple(map(Each, variables_of(events))) for events in (*blocks, given)]
        members = [member.variable for group in groups for member in group]
        axes = [self._network.axis_of[variable] for variable in members]
        is_plain = len({*axes}) == len(axes) and all(len(axis.variables) == 1 and not axis.exclusions for axis in axes)
        if is_whole and is_plain and are_finite(members) and any(map(self._network.parents.get, self._network.order)):
            return _Separated(tuple(groups[:-1]), groups[-1])
        return _Separated(tuple(map(_as_group, blocks)), tuple(given))

    def between(self, a: Event, b: Event, given: Sequence[Event]) -> Separation | None:
        return next(self.split((a, b), given), None)

    def of_terms(self, terms: Sequence[Expr], given: Event) -> Separation | None:
        """That several expressions in random variables are mutually independent."""
        groups = [all_of(map(Each, random_variables(term)), commas=True) for term in terms]
        found = self.split(groups, conjuncts(given)) if groups[1:] and TRUE not in groups else ()
        return next((separation for separation in found if len(separation.blocks) == len(groups)), None)
