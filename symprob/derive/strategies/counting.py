"""Events about a few random choices: count the equally likely outcomes, or add up the cases."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import prod

from flint import fmpq

from symprob.caching import cached_property
from symprob.derive.context import Context
from symprob.derive.counts.draws import named
from symprob.derive.counts.outcomes import Outcomes
from symprob.derive.rules import general, methods
from symprob.derive.rules import probability as rules
from symprob.derive.strategies.tables import as_quotient
from symprob.limits import check_time
from symprob.model.definitions import Unfolder
from symprob.model.programs import function_of
from symprob.terms.comparisons import Compare, identity
from symprob.terms.derivations import Derivation, Rewrite
from symprob.terms.events import TRUE, Event, Not, Or, all_of, any_of, as_value, as_world, conjuncts
from symprob.terms.expressions import ALPHA, Expr, Number, Prob, Product, add, multiply, rewrite, row_variables
from symprob.terms.functions import to_fmpq
from symprob.terms.nodes import Definition, Distributed, Drawn, Records
from symprob.terms.outcomes import WHERE, Words
from symprob.terms.rows import is_distribution, is_scaled, vector
from symprob.terms.variables import Variable, World, worlds

_MAX_LISTED, _LARGE = 8_000, 10**7
_FEW_CASES, _LONG_LIST = 8, 24


class SampleSpace:
    """The outcomes of the random variables behind a probability."""

    def __init__(self, context: Context, prob: Prob) -> None:
        self._cpts = cpts = context.cpts
        mechanisms = cpts.graph.mechanisms
        self.nodes = sorted(context.above(prob), key=lambda variable: cpts.graph.order.get(variable, -1))
        self.random = [variable for variable in self.nodes if not isinstance(mechanisms.get(variable), Definition)]
        self.facts = context.because(self.nodes)
        self.records = next((fact for fact in map(mechanisms.get, self.random) if isinstance(fact, Records)), None)
        self._listed: list[dict[Variable, int]] | None = None
        self._by_value: dict[Variable, dict[int, list[dict[Variable, int]]]] = {}

    def _choices(self, variable: Variable) -> int | None:
        """Among how many equally likely things the variable chooses, if it does."""
        fact = self._cpts.graph.mechanisms.get(variable)
        if isinstance(fact, Drawn):
            return sum(fact.counts) - len(fact.parents)
        if isinstance(fact, Records):
            return fact.totals[0]
        uniform = isinstance(fact, Distributed) and fact.family == "Uniform" and not fact.parents
        return len(self._cpts.row(variable, ())) if uniform else None

    @cached_property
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
        holds, among = function_of(event, event.variables), self._listed
        if value := next(filter(None, map(as_value, conjuncts(event))), None):  # A distribution asks once a row.
            if value[0] not in self._by_value:
                self._by_value[value[0]] = defaultdict(list)
                for world in among:
                    self._by_value[value[0]][world[value[0]]].append(world)
            among = self._by_value[value[0]][value[1]]
        check_time(len(among) / 200)
        return [world for world in among if holds(*map(world.__getitem__, event.variables))]

    def _possible(self, variable: Variable, world: dict[Variable, int]) -> Iterator[int]:
        row = self._cpts.row(variable, tuple(map(world.__getitem__, self._cpts.parents[variable])))
        return (index for index in sorted(row) if row[index] != 0)

    def count(self, event: Event) -> Number:
        """The share of the equally likely outcomes in which the event holds, not reduced."""
        weights = (prod((self._entry(v, world) for v in self.random), start=fmpq(1)) for world in self.where(event))
        return self.as_count(sum(weights, fmpq(0)))

    def as_count(self, share: fmpq) -> Number:
        total = fmpq(self.equally_likely or 1)
        return Number(share, f"{share * total}/{total}" if total < _LARGE or self.records else None)

    def _entry(self, variable: Variable, world: dict[Variable, int]) -> fmpq:
        case = tuple(map(world.__getitem__, self._cpts.parents[variable]))
        entry: fmpq = self._cpts.row(variable, case, [world[variable]])[world[variable]]
        return entry

    def why_counting(self) -> Words:
        if self.records is not None:
            column = self.records.counted_by
            return (
                f"adding up `{column}` over the rows of the data" if column else "counting the rows of the data",
                WHERE,
            )
        return ("counting the equally likely outcomes of ", *named(self.random), WHERE)


def by_counting(prob: Prob, context: Context) -> Derivation | None:
    """Where the outcomes are too many to go through, the count is the solver's, and the line says so."""
    if 0 < (space := Outcomes(prob, context)).size <= _MAX_LISTED:
        if listed := space.derivation(_LONG_LIST):
            return listed
        if line := _in_parts(prob, context):
            counts = space.put_in(line.expression, _LONG_LIST) if prob.given is TRUE and not space.choices[1:] else None
            return Derivation(prob, [line, counts], ()) if counts else context.worked(prob, line)
        if listed := space.by_one_choice():
            return listed
    outcomes, mechanisms = SampleSpace(context, prob), context.cpts.graph.mechanisms
    is_drawn = any(isinstance(mechanisms.get(variable), Drawn) for variable in outcomes.nodes)
    if not outcomes.equally_likely or (is_drawn and as_world(prob.joint) is not None and outcomes.are_few):
        return None
    if not outcomes.are_few and (line := _in_parts(prob, context)):
        return context.worked(prob, line)
    urns = {fact.variables[0] for fact in map(mechanisms.get, outcomes.random) if isinstance(fact, Drawn)}
    if (
        len(urns) > 1
        and not prob.row_variables
        and outcomes.are_few
        and len(outcomes.where(prob.given if prob.given is not TRUE else prob.event)) <= _FEW_CASES
    ):
        return context.worked(prob, as_quotient(prob)) if prob.given is not TRUE else by_cases(prob, context)
    lines = [] if prob.given is TRUE else [as_quotient(prob)]
    lines = [rules.normalized(lines[0])] if is_distribution(prob) else lines
    form = lines[0].expression if lines else prob

    def count(node: Expr) -> Expr | None:
        if not isinstance(node, Prob):
            return None
        return outcomes.count(node.event) if outcomes.are_few else outcomes.as_count(to_fmpq(context.hint(node)))

    body = form.args[1] if is_scaled(form) else form
    counts = vector(
        [rewrite(context.names.instantiate(body, world), count) for world in worlds(row_variables(prob))], prob
    )
    words = outcomes.why_counting()
    rule, words = (
        (methods.counting, words) if outcomes.are_few else (general.solver, (*words, "; an exact solver counted them"))
    )
    lines.append(rule(Product(ALPHA, counts) if is_scaled(form) else counts, words=words, facts=outcomes.facts))
    return Derivation(prob, lines, ())


def _in_parts(prob: Prob, context: Context) -> Rewrite | None:
    """An event with too many outcomes to list may have parts with few: the multiples of 3, of 5, and of both."""
    event = Unfolder(context.cpts.graph.definitions.values()).event(prob.event)
    event = prob.event if prob.event.parts else event
    parts = conjuncts(event)
    if prob.row_variables or prob.given is not TRUE:
        return None if prob.row_variables else as_quotient(prob)
    if isinstance(event, Or) and len(event.operands) <= 3:
        return rules.inclusion_exclusion(prob, event.operands)
    if isinstance(event, Not) and event.event.parts:
        return rules.complement(prob, [event.event])
    denied = list(map(_denied, parts))
    if parts[1:] and all(denied):
        return rules.de_morgan(prob, any_of(filter(None, denied)))
    if len(parts) == 2 and denied[1]:
        return rules.difference(rules.Joiner(commas=False), prob, parts[:1], [[parts[0], denied[1]]])
    return None


def _denied(event: Event) -> Event | None:
    if isinstance(event, Compare) and event.operators == ("!=",):
        return Compare(event.sides, ("=",))
    return event.event if isinstance(event, Not) else None


def by_cases(prob: Prob, context: Context) -> Derivation | None:
    """An unconditional probability as a sum over its few outcomes, each a product of table entries."""
    outcomes, cpts, literal = SampleSpace(context, prob), context.cpts, context.names.literal
    chosen = outcomes.random
    is_marginal = as_world(prob.event) is not None and len(prob.variables) < len(chosen) == len(outcomes.nodes)
    if row_variables(prob) or is_marginal or not outcomes.are_few:
        return None
    if len(found := outcomes.where(prob.event)) > _FEW_CASES and len(chosen) > 1:
        return None

    def values(variables: Iterable[Variable], world: World) -> Event:
        return all_of((literal(variable, world[variable]) for variable in variables), commas=True)

    stated = [
        [cpts.term(v, tuple(map(world.__getitem__, cpts.parents[v])), world[v]) for v in chosen] for world in found
    ]
    factors = (multiply(Prob(values([v], world), values(cpts.parents[v], world)) for v in chosen) for world in found)
    reason = {} if any(map(cpts.parents.get, chosen)) else {"words": (*named(chosen), " are independent")}
    lines = [
        methods.outcomes(
            add(Prob(values(chosen, world)) for world in found),
            facts=tuple(f for f in outcomes.facts if isinstance(f, Definition)),
        ),
        methods.by_tables(add(factors), facts=context.because(chosen), **reason),
        general.given(
            add(multiply(term for term, _ in row) for row in stated),
            facts=tuple(f for row in stated for _, own in row for f in own),
        ),
    ]
    before = [prob, *(line.expression for line in lines)]
    return Derivation(
        prob,
        [line for line, term in zip(lines, before, strict=False) if identity(line.expression) != identity(term)],
        (),
    )
