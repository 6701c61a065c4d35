"""`by updating` for a continuous chance: each toss adds its heads and tails to the shapes of a Beta distribution."""

from __future__ import annotations

from symprob.derive.conjugacy import Conjugacy, Shapes
from symprob.derive.elimination import structure_of
from symprob.derive.methods import NotApplicableError
from symprob.derive.reduction import value_of
from symprob.model.cpts import Cpts
from symprob.terms.evaluation import written
from symprob.terms.events import TRUE, Each, Event, Variable, all_of, conjuncts
from symprob.terms.expressions import ALPHA, ONE, Call, Expr, Power, Prob, Product, Random, add, subtract
from symprob.terms.results import Step, Words

ANY_ORDER = "all at once: the updates come to this in any order"


def update(cpts: Cpts, chance: Variable, given: Event, depth: int) -> tuple[list[Step], Shapes]:
    """The steps to the posterior, and its shapes."""
    conjugacy, seen = Conjugacy(cpts, lambda *_: None), tuple(dict.fromkeys(conjuncts(given)))
    if not seen or conjugacy.tosses(chance, given) is None:
        raise NotApplicableError(f"it needs the outcomes of tosses whose chance is `{chance}`")
    steps, prior = conjugacy.posterior(chance, TRUE, 1) or ([], (ONE, ONE))
    counts = [found[1:] for event in seen if (found := conjugacy.tosses(chance, event))]
    goals = [Prob(Each(chance), all_of(seen[:i], commas=True)) for i in range(len(seen))] + [Prob(Each(chance), given)]
    shapes = prior
    for i, (heads, tails) in enumerate(counts):
        own = depth if len(seen) == 1 else 1
        steps += _by_bayes(cpts, goals[i + 1], goals[i], seen[i], own, (heads, tails, *(_less_one(s) for s in shapes)))
        more, shapes = _added(goals[i + 1], shapes, [(heads, tails)], ("the one density of that shape",), own)
        steps += more
    if len(seen) > 1:
        steps += _added(goals[-1], prior, counts, (ANY_ORDER,), depth)[0]
    return steps, shapes


def _simple(term: Expr) -> Expr:
    return written(value_of(term).expand())


def _less_one(shape: Expr) -> Expr:
    return _simple(subtract(shape, ONE))


def _by_bayes(cpts: Cpts, goal: Prob, prior: Prob, toss: Event, depth: int, powers: tuple[Expr, ...]) -> list[Step]:
    chance = Random(prior.event)
    kernels = (Power(base, power) for base, power in zip([chance, subtract(ONE, chance)] * 2, powers, strict=True))
    full = Prob(toss, all_of((prior.event, prior.given), commas=True))
    words: Words = ("update on ", toss, "" if prior.given is TRUE else ", from the last posterior")
    steps = [Step(goal, Product(ALPHA, full, prior), "updating", words, depth=depth)]
    if prior.given is not TRUE:
        words, facts = ("the tosses are independent given ", prior.event), structure_of(cpts, goal.given.variables)
        steps.append(Step(goal, Product(ALPHA, Prob(toss, prior.event), prior), "independence", words, facts, depth))
    words, facts = ("likelihood × prior; the constants go into α",), structure_of(cpts, toss.variables)
    return [*steps, Step(goal, Product(ALPHA, *kernels), "given", words, facts, depth)]


def _added(goal: Prob, shapes: Shapes, counts: list[Shapes], words: Words, depth: int) -> tuple[list[Step], Shapes]:
    a, b = (add(column) for column in zip(shapes, *counts, strict=True))
    total = _simple(a), _simple(b)
    first = Step(goal, Call.of("Beta", a, b), "updating", words, depth=depth)
    return [first, Step(goal, Call.of("Beta", *total), "arithmetic", depth=depth)], total


def under_posterior(cpts: Cpts, prob: Prob) -> list[Step] | None:
    """An interval of the chance, or further tosses, if the condition has only tosses in it."""
    chances = [variable for variable in cpts.ancestors(prob.variables) if not variable.values]
    if len(chances) != 1:
        return None
    try:
        steps, shapes = update(cpts, chances[0], prob.given, depth=1)
    except NotApplicableError:
        return None
    rest = Conjugacy(cpts, lambda *_: shapes).formula(prob, chances[0], prob.given, 0)
    return rest and [*steps, *(step for step in rest if step.goal == prob)]
