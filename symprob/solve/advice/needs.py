"""The most natural facts that would settle an undetermined question. Each is checked to do so."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, count, islice, product
from math import prod

import sympy

from symprob.errors import LimitError
from symprob.limits import EffortError, TimeLimitError, attempt, check_time
from symprob.model.network import Network
from symprob.solve.solver import Solver
from symprob.terms.evaluation import rational
from symprob.terms.events import TRUE, Each, Event, all_of, as_value, disjuncts
from symprob.terms.expressions import Expr, Prob, probabilities, variables_in
from symprob.terms.facts import Exclusion, Fact, Independence, Relation
from symprob.terms.variables import Variable

Need = tuple[Fact, ...]
_ENOUGH = 3
_MAX_SINGLES = 14
_MAX_ENTRIES = 24
_EFFORT, _EFFORT_EACH = 6_000, 2_000


class Needs:
    def __init__(self, solver: Solver, terms: Sequence[Expr]) -> None:
        self._solver, self._terms = solver, terms
        self._names = solver.knowledge.names
        self._facts = solver.facts(*terms)
        self._entries = [fact.entry for fact in self._facts if isinstance(fact, Relation) and fact.entry]
        self._variables = list(
            dict.fromkeys((*(v for fact in self._facts for v in fact.variables), *variables_in(*terms)))
        )
        self._asked = self._behind(variables_in(*terms))

    def _behind(self, variables: Sequence[Variable]) -> list[Variable]:
        """With each defined variable replaced by those that it is made from."""
        definitions = self._solver.knowledge.definitions
        found: dict[Variable, None] = {}
        waiting = list(reversed(variables))
        while waiting:
            if (variable := waiting.pop()) not in found:
                found[variable] = None
                waiting += reversed(definitions[variable].parents) if variable in definitions else ()
        return [variable for variable in found if variable not in definitions]

    def find(self) -> list[Need]:
        found: list[Need] = []
        with attempt(_EFFORT):
            structures = [fact for fact in self._structures() if self._is_new(fact) and self._fits(fact)]
            forgotten, guessed = [s for s in structures if s.assumed], [s for s in structures if not s.assumed]
            singles = [*((fact,) for fact in forgotten), *self._values(), *((fact,) for fact in guessed)]
            found += islice(filter(self._settles, singles), _ENOUGH)
            for start in [] if found else [*((fact,) for fact in structures[:2]), ()]:
                if (need := self._completed(start)) and not (start and self._settles(need[1:])):
                    found.append(need)
        return [tuple(replace(fact, assumed=False) for fact in need) for need in found[:_ENOUGH]]

    def _with(self, facts: Sequence[Fact]) -> Solver:
        knowledge = self._solver.knowledge.copy()
        knowledge.add(facts)
        return Solver(knowledge)

    def _is_new(self, fact: Fact) -> bool:
        return not self._solver.separates(fact)

    def _fits(self, fact: Fact) -> bool:
        with attempt(_EFFORT_EACH):
            return self._with([fact]).inconsistent() is None
        return False

    def _settles(self, need: Need) -> bool:
        check_time()
        with attempt(_EFFORT_EACH):
            solver = self._with(need)
            return solver.inconsistent() is None and all(solver.value(term) is not None for term in self._terms)
        return False

    def _structures(self) -> Iterator[Fact]:
        """Statements without numbers. Those that people mean but forget to state are marked as `assumed`."""
        asked, partitions = self._asked, [*self._partitions(), *self._partitions_of_conditions()]
        # Nobody asks about events together that they think of as a partition; their chances just happen to sum to 1.
        meant = [fact for fact in partitions if len({*fact.variables} & {*asked}) < 2 or self._are_conditions(fact)]
        yield from (replace(fact, assumed=True) for fact in (*meant[:1], *self._other_cases()))
        # A network has said already what is independent.
        placed = {variable: above for variable, above in self._solver.knowledge.parents.items() if above}
        for given, effects in self._causes().items():
            if len(effects) > 1 and placed.keys().isdisjoint(effects):
                yield self._independent(effects, given)
        if (
            1 < len(asked) <= 20
            and placed.keys().isdisjoint(asked)
            and not any(set(asked) & {*given} and set(asked) & {*effects} for given, effects in self._causes().items())
        ):
            alone = all(len(fact.variables) <= 1 for fact in self._facts if isinstance(fact, Relation))
            yield replace(self._independent(asked, ()), assumed=alone)
        unions = [disjuncts(prob.event) for prob in probabilities(*self._terms)]
        yield from (Exclusion(union) for union in unions[:1] if len(union) > 1)

    def _partitions(self) -> Iterator[Fact]:
        priors = {
            p.event: v for p, term in self._entries if p.given is TRUE and as_value(p.event) and (v := rational(term))
        }
        conditions = list({prob.given: None for prob, _ in self._entries if prob.given in priors})
        subsets = (c for size in range(len(priors), 1, -1) for c in combinations(priors, size))
        for members in dict.fromkeys([tuple(conditions), *islice(subsets, 300)]):
            distinct = len({member.variables for member in members}) == len(members) > 1
            distinct = distinct and all(member.variables[0].is_boolean for member in members)
            if distinct and sum(priors[member] for member in members) == 1:
                yield Exclusion(tuple(members), exhaustive=True)
                return

    def _partitions_of_conditions(self) -> Iterator[Fact]:
        """Events that one thing is stated under in turn, as the rows of a table are."""
        cases: dict[Event, dict[Event, None]] = {}
        for prob, _ in self._entries:
            if as_value(prob.given) and prob.given.variables[0].is_boolean:
                cases.setdefault(prob.event, {})[prob.given] = None
        stated = {prob.event for prob, _ in self._entries if prob.given is TRUE}
        for members in dict.fromkeys(map(tuple, cases.values())):
            distinct = len({member.variables for member in members}) == len(members) > 1
            if distinct and len(set(members) - stated) == 1:
                yield Exclusion(members, exhaustive=True)

    def _are_conditions(self, fact: Fact) -> bool:
        return set(fact.events) <= {prob.given for prob, _ in self._entries}

    def _other_cases(self) -> Iterator[Fact]:
        """An independence that was stated under an event, under its opposite too."""
        for fact in self._facts:
            if isinstance(fact, Independence) and len(fact.given_events) == 1:
                given = tuple(item if item.is_variable else self._names.opposite(item) for item in fact.given)
                yield Independence(fact.groups, given)

    def _causes(self) -> dict[tuple[Variable, ...], list[Variable]]:
        """For each list of variables that facts condition on, the variables that those facts are about."""
        causes: dict[tuple[Variable, ...], list[Variable]] = {}
        for prob, _ in self._entries:
            if prob.given is not TRUE and len(prob.event.variables) == 1:
                effects = causes.setdefault(prob.given.variables, [])
                effects += [variable for variable in prob.event.variables if variable not in effects]
        return causes

    def _independent(self, variables: Sequence[Variable], given: Sequence[Variable]) -> Independence:
        labels = self._names.labels
        groups = tuple((Each(v, None if given else labels.get(v)),) for v in variables)
        return Independence(groups, tuple(map(Each, given)))

    def _open(self, probs: Iterator[Prob]) -> list[Prob]:
        """Those that are not the question itself, and that the facts leave open."""
        asked = {prob.identity for term in self._terms if isinstance(prob := term, Prob)}
        stated = {prob.identity for prob, _ in self._entries}
        distinct = {prob.identity: prob for prob in probs if prob.identity not in asked | stated}
        return list(islice((prob for prob in distinct.values() if self._solver.value(prob) is None), _MAX_ENTRIES))

    def _as_facts(self, probs: Sequence[Prob]) -> Need:
        taken = {*self._names.parameters, *self._names.events()}
        letters = (letter + str(n or "") for n in count() for letter in "pqrxyz")
        fresh = (sympy.Symbol(name) for name in letters if name not in taken)
        return tuple(Relation(prob, "=", symbol) for prob, symbol in zip(probs, fresh, strict=False))

    def _values(self) -> list[Need]:
        names = self._names
        priors = (Prob(prob.given) for prob, _ in self._entries if prob.given is not TRUE and as_value(prob.given))
        priors = (Prob(names.literal(p.variables[0], 0)) if p.variables[0].is_boolean else p for p in priors)
        others = (Prob(prob.event, names.opposite(prob.given)) for prob, _ in self._entries if as_value(prob.given))
        singles = (Prob(names.literal(variable, 0)) for variable in self._variables)
        asked = probabilities(*self._terms)
        pairs = [(names.literal(a, 0), names.literal(b, 0)) for a, b in combinations(self._asked[:3], 2)]
        joints = (item for a, b in pairs for item in (Prob(all_of((a, b))), Prob(b, a), Prob(a, b)))
        parts = (Prob(event) for prob in asked if prob.given is not TRUE for event in (prob.given, prob.joint))
        candidates = self._open(item for source in (priors, others, singles, parts, joints) for item in source)
        return [self._as_facts([prob]) for prob in candidates[:_MAX_SINGLES]]

    def _completed(self, start: Need) -> Need | None:
        """With the missing entries of each variable's table, less those that the question does not need."""
        try:
            entries = self._open(self._table_entries(Network([*self._facts, *start], self._variables)))
        except (TimeLimitError, EffortError):
            raise
        except LimitError:
            return None
        # Entries that the facts tie to each other would conflict with free values, so each is taken only while open.
        chosen: list[Prob] = []
        for prob in entries:
            with attempt(_EFFORT_EACH):
                chosen += [prob] if self._with([*start, *self._as_facts(chosen)]).value(prob) is None else []
        if not self._settles((*start, *self._as_facts(chosen))):
            return None
        for prob in reversed(list(chosen)):
            fewer = [other for other in chosen if other is not prob]
            chosen = fewer if self._settles((*start, *self._as_facts(fewer))) else chosen
        return (*start, *self._as_facts(chosen))

    def _table_entries(self, network: Network) -> Iterator[Prob]:
        describe = self._names.describe
        for axis in network.ancestors(network.axis_of[variable] for variable in variables_in(*self._terms)):
            parents = network.parents[axis]
            if prod(len(node.states) for node in (axis, *parents)) <= 4 * _MAX_ENTRIES:
                for case in product(*([describe(parent, state) for state in parent.states] for parent in parents)):
                    given: Event = all_of((part for state in case for part in state), self._names.commas)
                    yield from (Prob(all_of(describe(axis, state)), given) for state in axis.states[:-1])
