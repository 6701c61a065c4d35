"""The number of successes in independent trials with one chance, by the binomial formula."""

from __future__ import annotations

from collections.abc import Callable

from flint import fmpq

from symprob.derive.elimination import structure_of
from symprob.derive.reduction import reduce
from symprob.model.cpts import Cpts
from symprob.model.distributions.families import FAMILIES
from symprob.model.programs import indices_where
from symprob.terms.evaluation import COMPARE, number, written
from symprob.terms.events import TRUE, Event, Test
from symprob.terms.expressions import ONE, Expr, Number, Prob, Random, Sum, add, random_variables, subtract
from symprob.terms.nodes import Distributed
from symprob.terms.results import WHERE, Step

_FEWEST_TRIALS = 4
_MOST_TERMS = 30


def by_binomial_formula(
    cpts: Cpts, prob: Prob, settled: Callable[[Expr], Expr | None], depth: int
) -> list[Step] | None:
    found = _count(cpts, prob.event) if prob.given is TRUE else None
    if found is None:
        return None
    total, wanted = found
    trials, chances = len(total.args), {_chance(cpts, trial, settled) for trial in total.args}
    if trials < _FEWEST_TRIALS or len(random_variables(total)) < trials or len(chances) > 1 or None in chances:
        return None
    (chance,), others = chances, sorted(set(range(trials + 1)) - set(wanted))
    shorter = others if len(others) + 1 < len(wanted) else wanted
    if not 0 < len(shorter) <= _MOST_TERMS:
        return None
    terms = [FAMILIES["Binomial"].spelt(number(fmpq(k)), number(fmpq(trials)), chance) for k in shorter]
    formula = add(terms) if shorter is wanted else subtract(ONE, add(terms))
    lead = "" if shorter is wanted else "complement, and "
    words = (f"{lead}the binomial formula: {trials} independent trials, each with chance ", chance, WHERE)
    facts = structure_of(cpts, cpts.ancestors(prob.variables))
    return [Step(prob, formula, "independence", words, facts, depth), *reduce(prob, formula, depth)]


def _count(cpts: Cpts, event: Event) -> tuple[Sum, list[int]] | None:
    """If the event is about a sum alone: the sum, and its whole values at which the event holds."""
    if isinstance(event, Test) and len(event.sides) == 2 and event.operators[0] in COMPARE:
        (total, bound), holds = event.sides, COMPARE[event.operators[0]]
        if isinstance(total, Sum) and isinstance(bound, Number):
            return total, [k for k in range(len(total.args) + 1) if holds(fmpq(k), bound.value)]
    fact = cpts.graph.definitions.get(event.variables[0]) if len(event.variables) == 1 else None
    if fact is None or event.is_variable or not isinstance(fact.term, Sum):
        return None
    return fact.term, [int(fact.variable.values[i].number or 0) for i in indices_where(event)]


def _chance(cpts: Cpts, trial: Expr, settled: Callable[[Expr], Expr | None]) -> Expr | None:
    """The chance that a term is 1, if it is 1 or 0 by the outcome of one variable that has no parents."""
    if not isinstance(trial, Random) or len(trial.event.variables) != 1:
        return None
    fact = cpts.graph.mechanisms.get(trial.event.variables[0])
    if not isinstance(fact, Distributed) or fact.parents:
        return None
    if trial.event.is_variable:
        return fact.arguments[0] if fact.family == "Bernoulli" else None
    value = settled(Prob(trial.event))
    return None if value is None else written(value)
