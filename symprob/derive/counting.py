"""Events about a few random choices: count the equally likely outcomes, or add up the cases."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import prod

from flint import fmpq

from symprob.derive.elimination import listed, structure_of
from symprob.derive.reduction import reduce
from symprob.limits import check_time
from symprob.model.cpts import Cpts
from symprob.model.names import Names
from symprob.model.programs import function_of
from symprob.terms.evaluation import to_fmpq
from symprob.terms.events import Event, Variable, all_of, variables_of
from symprob.terms.expressions import Expr, Number, Prob, add, multiply
from symprob.terms.nodes import Definition, Distributed, Drawn, Records
from symprob.terms.results import WHERE, Step, Words

_MAX_LISTED = 8_000
_FEW_CASES = 8


class Outcomes:
    """The outcomes of the random variables behind some events."""

    def __init__(self, cpts: Cpts, names: Names, events: Sequence[Event]) -> None:
        self._cpts, self._names = cpts, names
        mechanisms = cpts.graph.mechanisms
        self.nodes = sorted(
            cpts.ancestors(variables_of(events)), key=lambda variable: cpts.graph.order.get(variable, -1)
        )
        self.random = [variable for variable in self.nodes if not isinstance(mechanisms.get(variable), Definition)]
        self.facts = structure_of(cpts, self.nodes)
        self.records = next((fact for fact in map(mechanisms.get, self.random) if isinstance(fact, Records)), None)
        self._listed: list[dict[Variable, int]] | None = None

    def _choices(self, variable: Variable) -> int | None:
        """Among how many equally likely things the variable chooses, if it does."""
        fact = self._cpts.graph.mechanisms.get(variable)
        if isinstance(fact, Drawn):
            return sum(fact.counts) - len(fact.parents)
        if isinstance(fact, Records):
            return fact.totals[0]
        uniform = isinstance(fact, Distributed) and fact.family == "Uniform" and not fact.parents
        return len(self._cpts.row(variable, ())) if uniform else None

    @property
    def equally_likely(self) -> int | None:
        choices = [self._choices(variable) for variable in self.random]
        return prod(choice or 0 for choice in choices) or None

    @property
    def are_few(self) -> bool:
        return prod(len(variable.values) for variable in self.random) <= _MAX_LISTED or len(self.random) == 1

    def where(self, event: Event) -> list[dict[Variable, int]]:
        """The possible outcomes in which an event holds."""
        if self._listed is None:
            self._listed = [{}]
            for variable in self._cpts.ancestors(self.nodes):
                check_time()
                self._listed = [
                    world | {variable: index} for world in self._listed for index in self._possible(variable, world)
                ]
        holds = function_of(event, event.variables)
        return [world for world in self._listed if holds(*map(world.__getitem__, event.variables))]

    def _possible(self, variable: Variable, world: dict[Variable, int]) -> Iterator[int]:
        row = self._cpts.row(variable, tuple(map(world.__getitem__, self._cpts.parents[variable])))
        return (index for index in sorted(row) if row[index] != 0)

    def count(self, event: Event, settled: Callable[[Expr], Expr | None]) -> Number:
        """The share of the equally likely outcomes in which the event holds, not reduced."""
        total = self.equally_likely or 1
        if self.are_few:
            weights = (prod((self._entry(v, world) for v in self.random), start=fmpq(1)) for world in self.where(event))
            share = sum(weights, fmpq(0))
        else:
            share = to_fmpq(settled(Prob(event)))
        return Number(share, f"{share * total}/{fmpq(total)}")

    def _entry(self, variable: Variable, world: dict[Variable, int]) -> fmpq:
        case = tuple(map(world.__getitem__, self._cpts.parents[variable]))
        entry: fmpq = self._cpts.row(variable, case, [world[variable]])[world[variable]]
        return entry

    def why_counting(self, event: Event | None = None) -> Words:
        if self.records is not None:
            return ("counting the rows of the data", WHERE)
        drawn = any(isinstance(self._cpts.graph.mechanisms.get(variable), Drawn) for variable in self.random)
        manner = "" if len(self.random) == 1 else ", drawn in order" if drawn else ", which are independent"
        words: Words = ("counting the equally likely outcomes of ", *listed(self.random), manner, WHERE)
        found = self.where(event) if event is not None and self.are_few and not drawn else []
        if not 0 < len(found) <= _FEW_CASES or len(self.random) > 4:
            return words
        shown = [", ".join(variable.values[world[variable]].name for variable in self.random) for world in found]
        return (*words, ": " + ", ".join(f"({text})" if len(self.random) > 1 else text for text in shown))

    def by_cases(self, prob: Prob, depth: int) -> list[Step] | None:
        """An unconditional probability as a sum over its few outcomes, each a product of table entries."""
        if not self.are_few or (len(found := self.where(prob.event)) > _FEW_CASES and len(self.random) > 1):
            return None
        literal, parents = self._names.literal, self._cpts.parents

        def entry(variable: Variable, world: dict[Variable, int]) -> Prob:
            return Prob(
                literal(variable, world[variable]),
                all_of((literal(p, world[p]) for p in parents[variable]), commas=True),
            )

        cases = add(Prob(all_of((literal(v, world[v]) for v in self.random), commas=True)) for world in found)
        factors = add(multiply(entry(variable, world) for variable in self.random) for world in found)
        numbers = [
            [self._cpts.term(v, tuple(map(world.__getitem__, parents[v])), world[v]) for v in self.random]
            for world in found
        ]
        defining = tuple(fact for fact in self.facts if isinstance(fact, Definition))
        lines = [
            (cases, "enumeration", "the outcomes in which it holds", defining),
            (
                factors,
                "independence",
                "each variable depends only on its parents",
                structure_of(self._cpts, self.random),
            ),
            (
                add(multiply(term for term, _ in row) for row in numbers),
                "given",
                "given",
                [f for row in numbers for _, facts in row for f in facts],
            ),
        ]
        steps, before = [], prob
        for term, rule, words, facts in lines:
            if not (isinstance(term, Prob) and term.identity == getattr(before, "identity", None)) and term != before:
                steps.append(Step(prob, term, rule, (words,), tuple(facts), depth))
            before = term
        return [*steps, *reduce(prob, before, depth)]
