"""All that has been stated, kept in independent components so that unrelated facts cost nothing."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from threading import RLock

from symprob.errors import InputError
from symprob.model.definitions import unlisted_definitions
from symprob.model.distributions.families import needs_calculus
from symprob.model.graph import ancestors, arcs, is_structure, nodes_in
from symprob.model.independence import is_undecided, promote
from symprob.model.names import Names
from symprob.terms.events import Each, Event
from symprob.terms.expressions import Expr
from symprob.terms.facts import Fact, Independence
from symprob.terms.nodes import Definition, Edges, Mechanism
from symprob.terms.processes import Aside
from symprob.terms.space import connected
from symprob.terms.variables import Variable


def split(facts: Iterable[Fact]) -> list[tuple[Fact, ...]]:
    """Groups of facts that share no variable or parameter, each in the order given."""
    facts = list(facts)
    links: list[list[Hashable]] = [[i, *fact.keys] for i, fact in enumerate(facts)]
    return [tuple(facts[i] for i in sorted(i for i in group if type(i) is int)) for group in connected(links)]


def _renamed(fact: Fact, new: dict[Variable, Variable]) -> Fact:
    """Only arrows and independences can mention a variable whose kind is still open."""

    def members(events: Iterable[Event]) -> tuple[Event, ...]:
        return tuple(
            Each(new[e.variables[0]]) if len(e.variables) == 1 and e.variables[0] in new else e for e in events
        )

    if isinstance(fact, Edges):
        return replace(
            fact, paths=tuple(tuple(new.get(variable, variable) for variable in path) for path in fact.paths)
        )
    if isinstance(fact, Independence) and not new.keys().isdisjoint(fact.variables):
        return replace(fact, groups=tuple(map(members, fact.groups)), given=members(fact.given))
    return fact


@dataclass(eq=False)
class Component:
    """Facts linked by their variables and parameters. `memo` keeps what was worked out from just these."""

    facts: tuple[Fact, ...]
    memo: dict[Hashable, object] = field(default_factory=dict)


class Knowledge:
    """`parents` is the network so far, which must stay free of cycles. `notices` are for the user to read once.
    `unlisted` are the definitions that no table can hold.

    `told` has a way to state each statement again, for when a later one changes what a name means.
    Copies share a `lock`, since they share what has been worked out.
    """

    def __init__(self) -> None:
        self.names = Names()
        self.facts: dict[Fact, int] = {}
        self.parents: dict[Variable, tuple[Variable, ...]] = {}
        self.mechanisms: dict[Variable, Mechanism] = {}
        self.unlisted: list[Definition] = []
        self.told: list[Callable[[Knowledge], object]] = []
        self.lock = RLock()
        self.solve: Callable[[Knowledge, Expr], Expr | None] | None = None  # for a value that reading needs
        self.notices: tuple[str, ...] = ()
        self._with_children: set[Variable] = set()
        self._components: dict[Component, None] = {}
        self._home: dict[Hashable, Component] = {}
        self._fresh: list[Fact] = []
        self._undecided: list[Variable] = []
        self._shared = False
        self.has_laws = False  # whether any fact needs calculus

    def copy(self) -> Knowledge:
        """Most copies are for a question and gain no facts, so the two share those until one does."""
        _ = self.components  # so that what is worked out from them is shared
        self._shared = True
        twin = Knowledge.__new__(Knowledge)
        vars(twin).update(vars(self))
        twin.names = self.names.copy()
        return twin

    def _stop_sharing(self) -> None:
        vars(self).update({k: v.copy() for k, v in vars(self).items() if isinstance(v, dict | set | list)})
        self._shared = False

    @property
    def is_empty(self) -> bool:
        return not self.facts and not self.names.variables

    @property
    def definitions(self) -> dict[Variable, Definition]:
        return {variable: fact for variable, fact in self.mechanisms.items() if isinstance(fact, Definition)}

    @property
    def nodes(self) -> list[Variable]:
        return list(dict.fromkeys(v for fact in self.facts if isinstance(fact, Edges) for v in fact.variables))

    def add(self, facts: Iterable[Fact]) -> None:
        """Add facts, after any that reading them brought about."""
        facts = list(facts)
        names = self.names
        if names.replaced:
            new, names.replaced = names.replaced, {}
            self.rebuild(_renamed(fact, new) for fact in self.facts)
            names.observes = {new.get(d, d): tuple(new.get(v, v) for v in own) for d, own in names.observes.items()}
        words, names.pending = names.pending, []
        for fact in (*words, *facts):
            self._enter(fact)
        for variable in [variable for variable in self._undecided if variable in names.rowed]:
            self.rebuild(
                promote(f, variable) if isinstance(f, Independence) and variable in f.variables else f
                for f in self.facts
            )

    def _enter(self, fact: Fact) -> None:
        if self._shared:
            self._stop_sharing()
        self.facts[fact] = len(self.facts)
        if isinstance(fact, Aside):
            return
        self._fresh.append(fact)
        self.has_laws |= needs_calculus(fact)
        if isinstance(fact, Independence):
            self._undecided += [item.variables[0] for item in fact.given if is_undecided(item)]
        if is_structure(fact):
            self._link(fact)

    def _link(self, fact: Fact) -> None:
        for variable in fact.variables:
            self.parents.setdefault(variable, ())
        if isinstance(fact, Mechanism):
            self.mechanisms[fact.variable] = fact
            self.unlisted = unlisted_definitions([*self.unlisted, fact])
        for parent, child in arcs(fact):
            if parent not in self.parents[child]:
                if parent is child or (child in self._with_children and child in ancestors([parent], self.parents)):
                    raise InputError(f"an arrow from `{parent}` to `{child}` would close a cycle", fact.span)
                self.parents[child] += (parent,)
                self._with_children.add(parent)
        for child in nodes_in(fact):
            if child in self.mechanisms and len(self.parents[child]) > len(own := self.mechanisms[child].parents):
                extra = next(parent for parent in self.parents[child] if parent not in own)
                raise InputError(
                    f"the distribution of `{child}` does not mention `{extra}`, but an arrow makes that a parent",
                    fact.span,
                )

    def has_arrow(self, variable: Variable) -> bool:
        return bool(self.parents.get(variable)) or variable in self._with_children

    def remember(self, tell: Callable[[Knowledge], object]) -> None:
        if self._shared:
            self._stop_sharing()
        self.told.append(tell)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "lock"}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, lock=RLock())

    def rebuild(self, facts: Iterable[Fact]) -> None:
        """Start again from these facts, with the same names."""
        facts, kept = list(facts), {name: vars(self)[name] for name in ("names", "notices", "lock", "solve")}
        kept["told"] = list(self.told)
        vars(self).update(vars(Knowledge()) | kept)
        for fact in facts:
            self._enter(fact)

    @property
    def components(self) -> Iterable[Component]:
        if self._fresh:
            fresh, self._fresh = self._fresh, []
            touched = self.about(key for fact in fresh for key in fact.keys)
            for old in touched:
                del self._components[old]
            for facts in split(self.ordered([*fresh, *(fact for old in touched for fact in old.facts)])):
                component = Component(facts)
                self._components[component] = None
                self._home.update((key, component) for fact in facts for key in fact.keys)
        return self._components

    def about(self, keys: Iterable[Hashable]) -> list[Component]:
        """The components that mention these variables or parameters."""
        _ = self.components
        return list(dict.fromkeys(filter(None, map(self._home.get, keys))))

    def ordered(self, facts: Iterable[Fact]) -> tuple[Fact, ...]:
        return tuple(sorted(facts, key=self.facts.__getitem__))
