"""One unknown cause, and effects that are independent given it: total probability, before and after observing some."""

from __future__ import annotations

from flint import fmpq

from symprob.derive.context import Context
from symprob.derive.rules import calculus, elementary, general
from symprob.derive.rules import probability as rules
from symprob.derive.strategies.tables import FORMULAS, from_posterior, is_observation
from symprob.model.distributions.families import FAMILIES
from symprob.model.programs import indices_where, kind_of
from symprob.terms.comparisons import Compare
from symprob.terms.derivations import Derivation
from symprob.terms.events import TRUE, Each, Event, as_value, as_world, conjuncts
from symprob.terms.expressions import ONE, ZERO, Number, Over, Prob, Product, add, rewrite, subtract, value_of
from symprob.terms.nodes import Distributed, Drawn
from symprob.terms.outcomes import COUNTED, FOUND_EARLIER, WHERE, Words, in_words
from symprob.terms.rows import vector, written_out
from symprob.terms.variables import Variable

_FEW_CAUSES, _FEW_VALUES = 16, 8


def _cause(prob: Prob, context: Context) -> Variable | None:
    """The one variable that all else in a probability depends on, and on nothing more."""
    graph = context.cpts.graph
    if not prob.variables:
        return None
    cause, *effects = context.above(prob)
    effects = [effect for effect in effects if effect in prob.variables or effect not in graph.definitions]
    if not is_observation(prob.given, context) or cause in prob.given.variables:
        return None
    if any(e in graph.definitions or isinstance(graph.mechanisms.get(e), Drawn) for e in effects):
        return None
    is_star = all(context.cpts.direct_parents(effect) == (cause,) for effect in effects)
    return cause if is_star and cause in context.names.rowed and len(cause.values) <= _FEW_CAUSES else None


def is_one_value(event: Event) -> bool:
    return event.is_variable or as_value(event) is not None


def by_total_probability(prob: Prob, context: Context) -> Derivation | None:
    """The chance of an event about the effects under each cause, weighted by the prior or by the posterior."""
    cause, new, parts = _cause(prob, context), prob.event.variables, conjuncts(prob.event)
    if cause is None or not new or not {cause, *prob.given.variables}.isdisjoint(new):
        return None
    if parts[1:] and (prob.row_variables or (prob.given is TRUE and all(map(is_one_value, parts)))):
        return None  # Elimination writes the product inside the sum.
    cases, weights = [context.names.literal(cause, i) for i in range(len(cause.values))], Prob(Each(cause), prob.given)
    # A distribution gives the chance of one value even under a cause that cannot occur.
    if context.is_open(weights) or not (is_one_value(prob.event) or all(context.hint(Prob(case)) for case in cases)):
        return None
    words: Words = (calculus.over_cases.words,)
    if prob.given is not TRUE:
        words += ("; ", *in_words(new), " and the observations are independent given ", Each(cause))
    total = Over.of([cause], Product(Prob(prob.event, Each(cause)), weights))
    lines = [
        calculus.over_cases(total, words=words, facts=() if prob.given is TRUE else context.because(prob.variables)),
        general.given(written_out(total, context.names.literal), words=(), is_merged=True),
    ]
    whole = Prob(prob.event, Each(cause))
    chances = (
        [whole] if as_value(prob.event) or by_tails(whole, context) else [Prob(prob.event, case) for case in cases]
    )
    return Derivation(prob, lines, map(context.derive, (weights, *chances)))


def by_cause(prob: Prob, context: Context) -> Derivation | None:
    """Total probability and Bayes' rule, where the effects have sizes or values in letters."""
    if found := _by_formula(prob, context):
        return found
    if not prob.variables:
        return None
    cause, *effects = context.above(prob)
    if not cause.is_finite or len(cause.values) > _FEW_VALUES or not effects or prob.row_variables:
        return None
    cases = [context.names.literal(cause, i) for i in range(len(cause.values))]
    if any(context.cpts.parents[e] != (cause,) for e in effects) or not all(context.hint(Prob(case)) for case in cases):
        return None
    p, value = rules.Joiner(commas=True), as_value(prob.event)
    if prob.given is TRUE and cause not in prob.variables:
        event, line = prob.event, rules.total(p, prob, cases)
    elif value and value[0] is cause and prob.given is not TRUE and cause not in prob.given.variables:
        event, line = prob.given, rules.bayes(p, prob, [prob.given], parts=())
    else:
        return None
    chances = [Prob(event, case) for case in cases]
    return context.worked(prob, line) if all(_by_formula(chance, context) for chance in chances) else None


def _by_formula(prob: Prob, context: Context) -> Derivation | None:
    """The mass of one value, given just what its distribution depends on."""
    event, world = prob.event, as_world(prob.given)
    fact = context.cpts.graph.mechanisms.get(event.variables[0]) if len(event.variables) == 1 else None
    if not isinstance(fact, Distributed) or fact.family not in FORMULAS or not world or {*world} != {*fact.parents}:
        return None
    if not isinstance(event, Compare) or event.point is None or (value := context.hint(prob)) is None or value == 0:
        return None
    mass = FAMILIES[fact.family].mass(event.point, *context.cpts.arguments(fact, world))
    return Derivation(prob, [general.given(mass, words=(FORMULAS[fact.family],), facts=(fact,))], ())


def by_adding_posteriors(prob: Prob, context: Context) -> Derivation | None:
    """An event about the cause is the sum of the posteriors of its values."""
    cause, event = _cause(prob, context), prob.event
    if cause is None or prob.given is TRUE or event.variables != (cause,) or is_one_value(event):
        return None
    return from_posterior(prob, context)


def by_tails(prob: Prob, context: Context) -> Derivation | None:
    """Several values of a count, under one value of its cause or under each: one sum of masses a row."""
    from symprob.derive.variables.ranges import series

    event, cpts = prob.event, context.cpts
    fact = cpts.graph.mechanisms.get(event.variables[0]) if len(event.variables) == 1 else None
    if type(fact) is not Distributed or fact.family not in FORMULAS or is_one_value(event) or prob.given is TRUE:
        return None
    if found := _as_for_twin(prob, fact, context):
        return found
    holding, sums = indices_where(event), []
    is_complement = 2 * len(holding) > len(fact.variable.values) + 1
    for row in context.names.rows(prob):
        if not (world := as_world(row.given)) or (case := cpts.case_for(fact.variable, world)) is None:
            return None
        support = (i for i, mass in cpts.row(fact.variable, case).items() if mass != 0)
        counts = sorted(int(fact.variable.values[i].number or 0) for i in support if (i in holding) != is_complement)
        total = series(fact.family, cpts.arguments(fact, dict(zip(fact.parents, case, strict=True))), counts)
        sums.append((subtract(ONE, total) if is_complement else total) if counts else ONE if is_complement else ZERO)
    words = ("complement, and " * is_complement + FORMULAS[fact.family], WHERE)
    return Derivation(prob, [general.given(vector(sums, prob), words=words, facts=(fact,))], ())


def _as_for_twin(prob: Prob, fact: Distributed, context: Context) -> Derivation | None:
    """An earlier part may have the same chances for another variable with the same table."""
    for twin in context.cpts.graph.mechanisms.values() if context.earlier and isinstance(prob.event, Compare) else ():
        if isinstance(twin, Distributed) and twin is not fact and kind_of(twin) == kind_of(fact):
            assert isinstance(prob.event, Compare)
            sides = (rewrite(side, {value_of(fact.variable): value_of(twin.variable)}.get) for side in prob.event.sides)
            rows = context.names.rows(Prob(Compare(sides, prob.event.operators), prob.given))
            if all(row.identity in context.earlier for row in rows):
                words = (FOUND_EARLIER, " for ", Each(twin.variable), ", which has the same distribution")
                values = vector([context.earlier[row.identity] for row in rows], prob)
                return Derivation(prob, [general.found(values, words=words, facts=(fact, twin))], ())
    return None


def by_row(prob: Prob, context: Context) -> Derivation | None:
    """An event about one effect, given just what its distribution depends on."""
    event, cpts, world = prob.event, context.cpts, as_world(prob.given)
    fact = cpts.graph.mechanisms.get(event.variables[0]) if len(event.variables) == 1 else None
    if not isinstance(fact, Distributed) or not world or is_one_value(event):
        return None
    if (case := cpts.case_for(fact.variable, world)) is None:
        return None
    support, holding = cpts.row(fact.variable, case), indices_where(event)
    inside, outside = ([i for i in sorted(support) if (i in holding) == side] for side in (True, False))
    if fact.family == "Uniform" or not inside or not outside:
        share = fmpq(len(inside), len(support))
        count = Number(share, f"{len(inside)}/{len(support)}" if inside and outside else None)
        return Derivation(prob, [general.given(count, words=(COUNTED, WHERE), facts=(fact,))], ())
    values = [context.names.literal(fact.variable, i) for i in min(inside, outside, key=len)]
    if len(values) > _FEW_VALUES:
        return None
    if len(outside) < len(inside):
        return context.worked(prob, rules.complement(prob, values))
    words = ("the values of ", Each(fact.variable), " at which it holds")
    return context.worked(prob, elementary.preimage(add(Prob(value, prob.given) for value in values), words=words))
