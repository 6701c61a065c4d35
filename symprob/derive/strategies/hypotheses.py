"""By cases on one cause that has few values, whatever is asked of its effects."""

from __future__ import annotations

from collections.abc import Sequence

from symprob.derive.context import Context, has_many_values
from symprob.derive.rules import calculus, elementary, methods
from symprob.derive.rules import probability as rules
from symprob.derive.strategies import supposing
from symprob.derive.strategies.mixtures import is_one_value
from symprob.derive.strategies.tables import from_posterior, is_logic_of_coins, is_observation
from symprob.model.definitions import Unfolder
from symprob.model.programs import indices_where
from symprob.terms.derivations import Derivation, Rewrite
from symprob.terms.events import TRUE, Each, Event, all_of, as_value, as_world, conjuncts, restrict
from symprob.terms.expressions import ZERO, Choice, Expr, Prob, Product, Random, add, quantities, rewrite
from symprob.terms.nodes import Drawn
from symprob.terms.rows import vector
from symprob.terms.variables import Variable, count_worlds, worlds

_MAX_VALUES, _MAX_OUTCOMES, _FEW_OUTCOMES = 12, 64, 8


def by_hypotheses(prob: Prob, context: Context) -> Derivation | None:
    """Total probability and Bayes' rule for any event about the effects of one cause that has few values."""
    if (cause := _cause(prob, context)) is None:
        return None
    p, cases = rules.Joiner(commas=True), [context.names.literal(cause, i) for i in range(len(cause.values))]

    def has_likelihoods(event: Event) -> bool:
        return all(_is_likelihood(Prob(event, case), context) for case in cases)

    if prob.event.variables == (cause,):
        return _posterior(prob, cases, context) if prob.given is not TRUE and has_likelihoods(prob.given) else None
    if prob.given.variables == (cause,):
        ways = _outcomes(prob, context) if as_value(prob.given) else None
        return ways and context.worked(prob, ways)
    if has_many_values(cause) and is_observation(prob.given, context):
        return None  # That goes with a Σ.
    if prob.given is TRUE:
        return context.worked(prob, rules.total(p, prob, cases)) if has_likelihoods(prob.event) else None
    apart = context.separations.between(prob.event, prob.given, [Each(cause)])
    if not (apart and has_likelihoods(prob.event) and has_likelihoods(prob.given)):
        return None
    terms = add(Product(Prob(prob.event, case), Prob(case, prob.given)) for case in cases)
    line = rules.total.to(terms, words=("total probability; ", *apart.why), facts=apart.facts)
    needed = (*(Prob(prob.event, case) for case in cases), Prob(Each(cause), prob.given))
    return Derivation(prob, [line], map(context.derive, needed)) if cases[2:] else context.worked(prob, line)


def _posterior(prob: Prob, cases: Sequence[Event], context: Context) -> Derivation | None:
    """One of a few values by Bayes' rule. Anything else from the table of them all."""
    (cause,), line = prob.event.variables, rules.bayes(rules.Joiner(commas=True), prob, [prob.given])
    if prob.event.is_variable:
        likelihoods = _as_one(Prob(prob.given, prob.event), [context.derive(Prob(prob.given, case)) for case in cases])
        return Derivation(prob, [rules.normalized(line)], (*likelihoods, context.derive(Prob(prob.event))))
    if as_value(prob.event) and not has_many_values(cause):
        return context.worked(prob, line)
    return from_posterior(prob, context)


def _as_one(whole: Prob, rows: Sequence[Derivation]) -> Sequence[Derivation]:
    """Rows that all come straight from the binomial formula make one column of Bayes' table."""
    lines = [row.rewrites[0] for row in rows if len(row.rewrites) == 1 and not quantities(row.expression)]
    if len(lines) < len(rows) or any(line.rule is not methods.binomial or line.premises for line in lines):
        return rows
    line = methods.binomial(vector([row.expression for row in rows], whole), facts=lines[0].facts)
    return [Derivation(whole, [line], ())]


def _cause(prob: Prob, context: Context) -> Variable | None:
    """The one variable that all the other random ones depend on, if each of its few values can occur."""
    if not prob.variables:
        return None
    cpts, (cause, *effects) = context.cpts, context.above(prob)
    asked = [variable for variable in prob.variables if variable not in cpts.graph.definitions]
    count, *others = {parent for variable in asked for parent in cpts.parents[variable]} or [cause]
    if not others and count in cpts.graph.definitions and {*prob.variables} <= {count, *asked}:
        is_possible = len(count.values) <= _MAX_VALUES and all(map(context.hint, context.names.rows(Prob(Each(count)))))
        return count if is_possible else None  # How many were moved to the second urn, and not which.
    random = [effect for effect in effects if effect not in cpts.graph.definitions]
    if (
        len(cause.values) > _MAX_VALUES
        or not random
        or not all(cause in cpts.direct_parents(effect) for effect in random)
    ):
        return None
    if all(isinstance(cpts.graph.mechanisms.get(effect), Drawn) for effect in random):
        return None  # Draws alone are counted.
    return cause if all(map(context.hint, context.names.rows(Prob(Each(cause))))) else None


def _is_likelihood(prob: Prob, context: Context) -> bool:
    """Whether it has a short derivation, for an event that is about the effects alone."""
    event = _unfolded(prob, context)
    if prob.row_variables or not {*event.variables}.isdisjoint(prob.given.variables):
        return False
    is_simple = len(event.variables) == 1 or as_world(event) is not None
    return is_simple or bool(_outcomes(prob, context) or supposing.by_supposing(prob, context))


def _unfolded(prob: Prob, context: Context) -> Event:
    event: Event = Unfolder(context.cpts.graph.definitions.values()).term(prob).event
    return event


def _outcomes(prob: Prob, context: Context) -> Rewrite | None:
    """The few sequences of effects in which the event holds."""
    event = _unfolded(prob, context)
    if prob.row_variables or as_world(event) or count_worlds(event.variables) > _MAX_OUTCOMES:
        return None
    world = as_world(prob.given) or {}
    variables = [variable for variable in event.variables if variable not in world]
    if not variables:
        return None
    inside = (own for own in worlds(variables) if restrict(event, own | world) is TRUE)
    outcomes = [Prob(all_of(map(context.names.literal, w, w.values()), commas=True), prob.given) for w in inside]
    possible = [outcome for outcome in outcomes if context.hint(outcome) != 0]
    if not possible:
        return elementary.preimage(ZERO, words=("it cannot happen then",))
    words = ("the ways in which it can happen",)
    return elementary.preimage(add(possible), words=words) if len(possible) <= _FEW_OUTCOMES else None


def by_branches(prob: Prob, context: Context) -> Derivation | None:
    """A name that is one variable or another as a test goes: by cases, each with only its own branch."""
    names, definitions = context.names, context.cpts.graph.definitions
    fact = definitions.get(prob.variables[0]) if len(prob.variables) == 1 and prob.given is TRUE else None
    if fact is None or not isinstance(fact.term, Choice) or not all(isinstance(x, Random) for x in fact.term.args):
        return None
    test, *branches = (part.event for part in fact.term.args)
    apart = [context.separations.between(test, branch, ()) if branch.is_variable else None for branch in branches]
    if None in apart or not is_one_value(prob.event):
        return None

    def chance(branch: Event, row: Prob) -> Expr:
        (variable,), value = branch.variables, fact.variable.values[indices_where(row.event)[0]]
        return Prob(names.literal(variable, variable.indices[value.name])) if value.name in variable.indices else ZERO

    pairs = list(zip(branches, (test, names.opposite(test)), strict=True))
    rows = [add(Product(chance(branch, row), Prob(case)) for branch, case in pairs) for row in names.rows(prob)]
    words = (
        "total probability: it is ",
        branches[0],
        " if ",
        test,
        " and ",
        branches[1],
        " if not, each independent of that",
    )
    facts = (fact, *(own for found in apart if found for own in found.facts))
    return context.worked(prob, calculus.over_cases(vector(rows, prob), words=words, facts=facts))


def by_defined_effect(prob: Prob, context: Context) -> Derivation | None:
    """Bayes' rule for one of the independent causes of a named event, which then keeps its name."""
    defined, p = context.cpts.graph.definitions, rules.Joiner(commas=True)
    seen = [part for part in conjuncts(prob.given) if as_value(part) and part.variables[0] in defined]
    background = [part for part in conjuncts(prob.given) if part not in seen]
    if (
        not seen
        or not is_one_value(prob.event)
        or not all(map(as_value, background))
        or prob.event.variables[0] in defined
    ):
        return None
    if prob.event.variables[0] not in context.above(p(seen)) or not is_logic_of_coins(prob, context):
        return None
    apart = context.separations.between(prob.event, all_of(background), ()) if background else None
    line = rules.bayes(p, prob, seen, background)
    likelihood, prior = line.expression.args[0].args
    chances = list(map(context.hint, context.names.rows(likelihood)))
    if None in chances or (background and not apart):
        return None
    if chances == [1] and not seen[1:]:
        return None  # The definition is shorter for one effect that is sure.
    if apart:
        parts = tuple(part._replace(term=Prob(prob.event)) if part.term == prior else part for part in line.parts)
        term = rewrite(line.expression, {prior: Prob(prob.event)}.get)
        line = line._replace(expression=term, words=(*line.words, "; ", *apart.why), facts=apart.facts, parts=parts)
    evidence, cases = line.expression.args[1], context.names.rows(Prob(Each(prob.event.variables[0])))
    is_new = not background and evidence.identity not in context.earlier
    if not prob.row_variables and seen[1:] and is_new and all(map(context.hint, cases)):
        total = context.worked(evidence, rules.total(p, evidence, [case.event for case in cases]))
        return Derivation(prob, [line], [context.derive(likelihood), context.derive(prior), total])
    if not prob.row_variables:
        return context.worked(prob, line)
    needed = (*context.names.rows(likelihood), Prob(prob.event))
    return Derivation(prob, [rules.normalized(line)], map(context.derive, needed))
