"""All that has been stated, kept in independent components so that unrelated facts cost nothing."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from symprob.model.independence import is_undecided, promote
from symprob.model.names import Names
from symprob.terms.events import Variable
from symprob.terms.facts import Fact, Independence
from symprob.terms.space import connected


def split(facts: Iterable[Fact]) -> list[tuple[Fact, ...]]:
    """Groups of facts that share no variable or parameter, each in the order given."""
    facts = list(facts)
    links: list[list[Hashable]] = [[i, *fact.variables, *fact.parameters] for i, fact in enumerate(facts)]
    return [tuple(facts[i] for i in sorted(i for i in group if type(i) is int)) for group in connected(links)]


@dataclass(eq=False)
class Component:
    """Facts linked by their variables and parameters. `memo` keeps what was worked out from just these."""

    facts: tuple[Fact, ...]
    memo: dict[Hashable, object] = field(default_factory=dict)


class Knowledge:
    def __init__(self) -> None:
        self.names = Names()
        self.facts: dict[Fact, int] = {}
        self._components: dict[Component, None] = {}
        self._home: dict[Hashable, Component] = {}
        self._fresh: list[Fact] = []
        self._undecided: list[Variable] = []

    def copy(self) -> Knowledge:
        twin = Knowledge()
        twin._components = dict.fromkeys(self.components)
        twin.names, twin.facts = self.names.copy(), self.facts.copy()
        twin._home, twin._undecided = self._home.copy(), self._undecided.copy()
        return twin

    @property
    def is_empty(self) -> bool:
        return not self.facts and not self.names.variables

    def add(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            self.facts[fact] = len(self.facts)
            self._fresh.append(fact)
            if isinstance(fact, Independence):
                self._undecided += [item.variables[0] for item in fact.given if is_undecided(item)]
        for variable in [variable for variable in self._undecided if variable in self.names.rowed]:
            self._promote(variable)

    def _promote(self, variable: Variable) -> None:
        self._undecided = [other for other in self._undecided if other is not variable]
        self._fresh = [
            promote(fact, variable) if isinstance(fact, Independence) and variable in fact.variables else fact
            for fact in self.facts
        ]
        self.facts = {fact: i for i, fact in enumerate(self._fresh)}
        self._components, self._home = {}, {}

    @property
    def components(self) -> Iterable[Component]:
        if self._fresh:
            fresh, self._fresh = self._fresh, []
            touched = self.about(key for fact in fresh for key in (*fact.variables, *fact.parameters))
            for old in touched:
                del self._components[old]
            for facts in split(self.ordered([*fresh, *(fact for old in touched for fact in old.facts)])):
                component = Component(facts)
                self._components[component] = None
                self._home.update((key, component) for fact in facts for key in (*fact.variables, *fact.parameters))
        return self._components

    def about(self, keys: Iterable[Hashable]) -> list[Component]:
        """The components that mention these variables or parameters."""
        _ = self.components
        return list(dict.fromkeys(self._home[key] for key in keys if key in self._home))

    def ordered(self, facts: Iterable[Fact]) -> tuple[Fact, ...]:
        return tuple(sorted(facts, key=self.facts.__getitem__))
