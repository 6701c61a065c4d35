"""Probabilities and means where a variable's values cannot be listed: a continuous chance, or a count of any size."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import islice, pairwise

import sympy
from flint import fmpq

from symprob.algebra.calculus.beta import kernels
from symprob.derive.context import Context
from symprob.derive.layout import last_line
from symprob.derive.rules import calculus, general, methods, moments
from symprob.derive.rules import probability as rules
from symprob.derive.rules.probability import Joiner
from symprob.derive.searcher import fixed_value
from symprob.derive.strategies.tables import FORMULAS, as_quotient
from symprob.errors import LimitError
from symprob.model.cuts import at_value, cuts_of, unlisted_leaves
from symprob.model.distributions.families import FAMILIES, can_be
from symprob.model.distributions.totals import as_binomial
from symprob.model.expectations import as_parity
from symprob.terms.comparisons import Compare, as_term
from symprob.terms.derivations import Derivation, Rewrite
from symprob.terms.evaluation import evaluate
from symprob.terms.events import FALSE, TRUE, Each, Event, Is, Not, all_of, as_value, conjuncts, restrict, variables_of
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    ZERO,
    Call,
    Choice,
    Expect,
    Expr,
    Negative,
    Over,
    Power,
    Prob,
    Product,
    Random,
    Ratio,
    Sum,
    Summary,
    add,
    multiply,
    nodes,
    parameters,
    random_variables,
    rewrite,
    row_variables,
    subtract,
    value_of,
)
from symprob.terms.nodes import Distributed
from symprob.terms.outcomes import Words
from symprob.terms.printer import CODE
from symprob.terms.variables import Integers, Reals, Variable, World, are_finite, count_worlds, worlds
from symprob.terms.writing import number, uses_decimals, written

_FEW_OUTCOMES = 64
_FEW_POINTS = 8
_MAX_TERMS = 500
Shapes = tuple[Expr, Expr]
_INTEGRAL = "each Beta integral is a quotient of Beta functions"


def chances_above(term: Expr, context: Context) -> list[Variable]:
    return [variable for variable in context.above(term) if isinstance(variable.domain, Reals)]


def prior_of(chance: Variable, context: Context) -> Distributed | None:
    fact = context.cpts.graph.mechanisms.get(chance)
    return fact if isinstance(fact, Distributed) and not fact.parents else None


def likelihood(event: Event, context: Context) -> Expr | None:
    """The probability of an event given the continuous variables, as a sum of products of masses, if that is short."""
    cpts, points, rest = context.cpts, {}, []
    for part in dict.fromkeys(conjuncts(event)):
        point = part.point if isinstance(part, Compare) and not part.is_listed else None
        if point is not None and not isinstance(part.variables[0].domain, Reals) and part.variables[0] not in points:
            points[part.variables[0]] = point
        else:
            rest.append(part)
    above = [v for v in cpts.ancestors(event.variables) if not isinstance(v.domain, Reals)]
    listed = [variable for variable in above if variable not in points]
    known = dict(filter(None, map(as_value, rest)))
    hidden = [variable for variable in listed if variable not in known]
    is_plain = (
        all(part.is_listed for part in rest)
        and are_finite(listed)
        and points.keys().isdisjoint((*variables_of(rest), *(p for v in above for p in cpts.parents[v])))
    )
    if not is_plain or count_worlds(hidden) > _FEW_OUTCOMES:
        return None
    products: Counter[Expr] = Counter()
    for world in (known | own for own in worlds(hidden)):
        if restrict(all_of(rest), world) is TRUE:
            masses = (_mass(variable, world, points.get(variable), context) for variable in above)
            factors = Counter(sorted(masses, key=CODE) if hidden else masses)  # Orders of one outcome count together.
            if ZERO not in factors:
                products[
                    multiply(f if n == 1 else Power(f, number(fmpq(n))) for f, n in factors.items() if f != ONE)
                ] += 1
    return add(term if count == 1 else multiply((number(fmpq(count)), term)) for term, count in products.items())


def _mass(variable: Variable, world: World, point: Expr | None, context: Context) -> Expr:
    cpts, fact = context.cpts, context.cpts.graph.mechanisms.get(variable)
    if point is None and are_finite(cpts.parents[variable]):
        return cpts.term(variable, tuple(map(world.__getitem__, cpts.parents[variable])), world[variable])[0]
    if (
        not isinstance(fact, Distributed)
        or fact.members
        or any(term.has(Choice) for term in cpts.arguments(fact, world))
    ):
        raise LimitError("this has no formula")
    arguments = cpts.arguments(fact, world)
    value = as_term(variable.values[world[variable]]) if point is None else point
    size, *numbers = (evaluate(term, partial(_fixed, context)) for term in (value, *arguments))
    return FAMILIES[fact.family].mass(value, *arguments) if can_be(fact.family, size, numbers) else ZERO


def _fixed(context: Context, node: Expr) -> Expr | None:
    """The formula of a mass holds only within the support, which a size that the facts fix may narrow."""
    if not node.is_Symbol:
        return None
    is_solved = any(fact.operator == "=" for fact in context.relations)
    return fixed_value(context.hint, node) if is_solved else None


def counts_in(term: Expr, chance: Variable) -> Shapes | None:
    """h and t, if the term is a constant times θ^h (1 − θ)^t."""
    x = sympy.Dummy()
    value = evaluate(term, {value_of(chance): x}.get)
    for form in () if value.has(Random) else (value, sympy.factor(value) if value.is_Add else None):
        if form is not None and len(powers := {found[1:] for found in kernels(form, x)}) == 1:
            heads, tails = powers.pop()
            return written(sympy.expand(heads)), written(sympy.expand(tails))
    return None


def kernel(chance: Variable, up: Expr, down: Expr) -> list[Expr]:
    return [Power(value_of(chance), up), Power(subtract(ONE, value_of(chance)), down)]


def simple(term: Expr) -> Expr:
    return written(evaluate(term).expand())


def posterior(chance: Variable, given: Event, context: Context) -> tuple[Derivation, Shapes] | None:
    goal, fact = Prob(Each(chance), given), prior_of(chance, context)
    if fact is None:
        return None
    a, b = fact.arguments
    if given is TRUE:
        return Derivation(goal, [general.given(Call.of("Beta", a, b), facts=(fact,))], ()), (a, b)
    kept = [part for part in conjuncts(given) if chance in context.above(Prob(part))]
    gone = all_of((part for part in conjuncts(given) if part not in kept), commas=True)
    if gone is not TRUE and (apart := context.separations.between(Each(chance), gone, kept)):
        if (found := posterior(chance, all_of(kept, commas=True), context)) is None:
            return None
        first = rules.change_condition(Joiner(commas=True), goal, kept, **apart.reason)
        return Derivation(goal, [first, *found[0].rewrites], ()), found[1]
    weight = likelihood(given, context)
    if weight is None or (counts := counts_in(weight, chance)) is None:
        return None
    shapes, is_several = (add((a, counts[0])), add((b, counts[1]))), len(conjuncts(given)) > 1
    facts, ends = context.because(context.above(goal)), (simple(shapes[0]), simple(shapes[1]))
    if (known := context.earlier.get(goal.identity)) is not None:
        return Derivation(goal, [general.recalled(known)], ()), ends
    if any(isinstance(own, Call) and own.name == "Beta" for own in context.earlier.values()):
        words = ("a Beta prior is conjugate: the successes and the failures are added to its two numbers",)
        return Derivation(goal, [methods.conjugate(Call.of("Beta", *shapes), words=words, facts=facts)], ()), ends
    is_flat = a == b == ONE
    lead = "the tosses are independent given " if is_several else "the likelihood, and the prior density of "
    rule = methods.by_tables if is_several else methods.likelihood
    powers = kernel(chance, *(simple(subtract(shape, ONE)) for shape in shapes))
    lines = [
        rules.normalized(rules.bayes(Joiner(commas=True), goal, [given], parts=())),
        rule(
            multiply((ALPHA, weight, ONE if is_flat else FAMILIES["Beta"].mass(value_of(chance), a, b))),
            words=(lead, Each(chance), "; a uniform prior has density 1" * is_flat),
            facts=facts,
        ),
        general.algebra(Product(ALPHA, *powers), words=("adding the powers; the constants go into α",)),
        methods.conjugate(Call.of("Beta", *shapes)),
    ]
    return Derivation(goal, lines, ()), ends


def by_posterior(goal: Expr, context: Context) -> Derivation | None:
    """The posterior itself, or a summary or a probability under it by the Beta distribution's own formulas."""
    asked = Prob(goal.event) if isinstance(goal, Prob) else add(goal.operands)
    if (
        len(chances := chances_above(asked, context)) != 1
        or (found := posterior(chances[0], goal.given, context)) is None
    ):
        return None
    if isinstance(goal, Prob) and goal.event == Each(chances[0]):
        return found[0]
    return None if row_variables(goal) else under(goal, chances[0], *found, context)


def located(goal: Summary, before: Derivation, value: Expr, words: Words, context: Context) -> Derivation:
    """A mode, a quantile or an interval, read off the posterior. With no `words`, the mode has its usual formula."""
    shapes = last_line(before, context.names, context.definitions).operands
    if not words and (by_formula := under(goal, goal.variables[0], before, shapes, context)):
        return by_formula
    line = methods.locating[goal.word](value, words=words or ("the highest point of the density",), premises=(before,))
    return Derivation(goal, [line])


def under(goal: Expr, chance: Variable, before: Derivation, shapes: Shapes, context: Context) -> Derivation | None:
    if isinstance(goal, Prob):
        line = _interval(goal.event, chance, *(context.definitions.evaluate(shape) for shape in shapes)) or _tosses(
            goal, chance, shapes, context
        )
    else:
        line = _summary(goal, chance, *shapes)
    if line is None:
        is_area = isinstance(goal, Prob) and goal.event.variables == (chance,)
        return (
            context.by_solver(goal, ("the area under that density, as an exact solver found it",), [before])
            if is_area
            else None
        )
    facts = context.because(context.above(goal)) if isinstance(goal, Prob) else ()
    return Derivation(goal, [line._replace(premises=(before,), facts=facts)], ())


def _summary(goal: Summary, chance: Variable, a: Expr, b: Expr) -> Rewrite | None:
    (operand, *others), known = goal.operands, FAMILIES["Beta"].known
    result = {"E": "mean", "Var": "variance", "SD": "variance", "mode": "mode"}.get(goal.word)
    if operand == value_of(chance) and result:
        formula = known[result](a, b)
        words = (f"the {result} of Beta(a, b) is ", known[result](*sympy.symbols("a b")))
        return calculus.by_density(Call.of("sqrt", formula) if goal.word == "SD" else formula, words=words)
    if goal.word != "E" or others or random_variables(operand) != (chance,) or operand.has(Choice, Expect):
        return None
    counts = counts_in(operand, chance) if isinstance(operand, Power | Product) and not parameters(operand) else None
    if counts is None or evaluate(operand) != evaluate(Product(*kernel(chance, *counts))):
        return None
    return calculus.by_density(_beta_ratio((a, b), counts), words=(_INTEGRAL,))


def _beta_ratio(shapes: Shapes, counts: Shapes) -> Expr:
    sums = (add((shape, count)) if count != ZERO else shape for shape, count in zip(shapes, counts, strict=True))
    return Ratio(Call.of("B", *sums), Call.of("B", *shapes))


def _tosses(prob: Prob, chance: Variable, shapes: Shapes, context: Context) -> Rewrite | None:
    """Further tosses, which the chance separates from those that were seen."""
    own, seen = (set(context.above(Prob(side))) - {chance} for side in (prob.event, prob.given))
    weight = likelihood(prob.event, context) if own.isdisjoint(seen) else None
    if weight is None or random_variables(weight) != (chance,):
        return None
    if weight in (value_of(chance), subtract(ONE, value_of(chance))):
        words = (f"for one toss, {'the mean' if weight.is_Atom else '1 less the mean'} of the Beta distribution",)
        return calculus.by_density(Ratio(shapes[not weight.is_Atom], add(shapes)), words=words)
    words = ("total probability: the likelihood, integrated against that density",)
    return calculus.by_density(_integrated(weight, {chance: shapes}), words=words)


def _integrated(weight: Expr, priors: Mapping[Variable, Shapes]) -> Expr:
    """A likelihood as a sum of Beta integrals."""
    symbols = {value_of(chance): sympy.Dummy() for chance in priors}
    terms: list[tuple[Expr, list[Expr]]] = [
        (evaluate(part, symbols.get), [])
        for part in (weight.args if isinstance(weight, Sum) and not isinstance(weight.args[-1], Negative) else [weight])
    ]
    for shapes, x in zip(priors.values(), symbols.values(), strict=True):
        terms = [
            (constant, [*ratios, *[_beta_ratio(shapes, (written(h), written(t)))] * (h != 0 or t != 0)])
            for value, ratios in terms
            for constant, h, t in kernels(value, x)
        ]
    return add(multiply((*[written(constant)] * (constant != 1), *ratios)) for constant, ratios in terms)


def _interval(event: Event, chance: Variable, a: Expr, b: Expr) -> Rewrite | None:
    """With whole shapes, the area to the left of x is the chance of at least a heads in a + b − 1 tosses."""
    compared = unlisted_leaves([event])
    cuts = [cuts_of(leaf) for leaf in compared]
    if event.variables != (chance,) or None in cuts:
        return None
    ends = sorted({fmpq(0), fmpq(1), *(x for own in cuts for x in own or () if 0 < x < 1)})
    inside = [at_value(event, chance, (low + high) / 2) is TRUE for low, high in pairwise(ends)]
    if len(set(inside)) == 1:
        words = ("all the area under the density, as a point has none" if inside[0] else "there is no area over this",)
        return calculus.by_density(ONE if inside[0] else ZERO, words=words)
    if not (a.is_Integer and b.is_Integer and b <= _MAX_TERMS):
        return None
    trials, decimals = int(a + b - 1), uses_decimals(*(side for leaf in compared for side in leaf.sides))

    def area(x: fmpq) -> Expr:
        arguments = number(fmpq(trials)), number(x, decimals)
        masses = (FAMILIES["Binomial"].mass(number(fmpq(k)), *arguments) for k in range(int(a), trials + 1))
        return ONE if x == 1 else add(masses)

    turns = zip(ends[1:], pairwise([*inside, False]), strict=True)
    areas = [area(x) if before else Negative(area(x)) for x, (before, after) in turns if before != after]
    return calculus.by_density(add(reversed(areas)), words=("the area under the density" + ", by parts" * bool(b > 1),))


def by_masses(goal: Expr, context: Context) -> Derivation | None:
    """By the distributions' own formulas, with any continuous chance integrated out."""
    if not are_finite(row_variables(goal)):
        return None
    if row_variables(goal):
        return Derivation(goal, (), map(context.derive, context.names.rows(goal)))
    if isinstance(goal, Expect):
        return _mean(goal, context) if goal.word == "E" else None
    if goal.given is TRUE and (own := as_binomial(goal.event, context.cpts.graph.mechanisms)):
        words: Words = ("this counts the hits in ", own[1], " independent trials, each with chance ", own[2])
        line = methods.binomial(
            FAMILIES["Binomial"].mass(*own), words=words, facts=context.because(context.above(goal))
        )
        return Derivation(goal, [line], ())
    if goal.given is TRUE and (indicator := as_parity(goal.event)) is not None:
        line = moments.linearity(Expect("E", (indicator,)), indicator, context.names.opposite)
        return context.worked(goal, line._replace(words=(indicator, " is 1 where it holds, and 0 elsewhere")))
    points = {
        value_of(p.variables[0]): p.point
        for p in conjuncts(goal.given)
        if isinstance(p, Compare) and p.point is not None and isinstance(p.variables[0].domain, Reals)
    }
    if len(points) < len(conjuncts(goal.given)):
        return None if points else context.worked(goal, as_quotient(goal))
    facts = context.because(context.above(goal))
    if (weight := likelihood(goal.event, context)) is None:
        plan = _by_points(goal, context) or _by_tosses(goal, context)
        return plan and context.worked(goal, plan)
    weight = rewrite(weight, points.get)
    if not random_variables(weight):
        family = getattr(context.cpts.graph.mechanisms.get(goal.variables[0]), "family", "")
        source = "given" if goal.variables[1:] else FORMULAS.get(family, "given")
        words = ("the value lies outside the support",) if weight == ZERO else (source,)
        return Derivation(goal, [methods.likelihood(weight, words=words, facts=facts)], ())
    if (found := _averaged(weight, context)) is None:
        return None
    return Derivation(
        goal, [rules.total.to(found[0], facts=facts), calculus.by_density(found[1], words=(_INTEGRAL,))], ()
    )


def _averaged(weight: Expr, context: Context) -> tuple[Expr, Expr] | None:
    """The integral of a term against the priors of its variables, and that in Beta functions."""
    priors = {v: prior_of(v, context) if isinstance(v.domain, Reals) else None for v in random_variables(weight)}
    shapes = {chance: (fact.arguments[0], fact.arguments[1]) for chance, fact in priors.items() if fact}
    if not 0 < len(shapes) == len(priors) or weight.has(Choice, Expect):
        return None
    densities = (FAMILIES["Beta"].mass(value_of(chance), *own) for chance, own in shapes.items())
    return Over.of(shapes, multiply((weight, *densities))), _integrated(weight, shapes)


def _mean(goal: Expect, context: Context) -> Derivation | None:
    weight = likelihood(goal.given, context)
    if weight is None:
        return None
    cases = weight.args if isinstance(weight, Sum) and not isinstance(weight.args[-1], Negative) else [weight]
    found = _averaged(add(multiply(f for f in (*goal.operands, case) if f != ONE) for case in cases), context)
    if found is None or not all(node.event.is_variable for node in nodes(goal.operands[0]) if isinstance(node, Random)):
        return None
    first, second = (term if goal.given is TRUE else Ratio(term, Prob(goal.given)) for term in found)
    facts = context.because(context.above(goal))
    return context.worked(
        goal, general.by_definition(first, facts=facts), calculus.by_density(second, words=(_INTEGRAL,))
    )


def _by_tosses(prob: Prob, context: Context) -> Rewrite | None:
    """The outcomes of the tosses first, and then the range of the chance under their posterior."""
    listed, p = [variable for variable in prob.event.variables if variable.is_finite], Joiner(commas=True)
    ranges = [part for part in conjuncts(prob.event) if all(isinstance(v.domain, Reals) for v in part.variables)]
    others = [part for part in conjuncts(prob.event) if part not in ranges]
    if ranges and others and all(part.is_listed for part in others):
        is_possible = context.hint(p(others, conjuncts(prob.given))) != 0
        return rules.product_rule(p, prob, ranges, others) if is_possible else rules.impossible.to(ZERO)
    if not 0 < len(listed) < len(prob.event.variables) or count_worlds(listed) > _FEW_POINTS:
        return None
    cases = ((restrict(prob.event, world), map(Is, world, world.values())) for world in worlds(listed))
    terms = (p([*conjuncts(rest), *values], conjuncts(prob.given)) for rest, values in cases if rest is not FALSE)
    return rules.marginal.to(add(terms))


def _by_points(prob: Prob, context: Context) -> Rewrite | None:
    """An event about one count, as the few values at which it holds or the few at which it fails."""
    (variable, *others), event = prob.event.variables, prob.event
    if isinstance(event, Not):
        return rules.complement(prob, [event.event])
    if others or event.parameters or not isinstance(variable.domain, Integers) or not variable.domain.low.is_Integer:
        return None
    cuts = [cuts_of(leaf) for leaf in unlisted_leaves([event])]
    if None in cuts:
        return None
    last = max([int(variable.domain.low), *(int(x.floor()) for own in cuts for x in own or ())])
    holds_far = at_value(event, variable, fmpq(last + 1)) is TRUE
    values = islice(
        (
            k
            for k in range(int(variable.domain.low), last + 1)
            if (at_value(event, variable, fmpq(k)) is TRUE) != holds_far
        ),
        _FEW_POINTS + 1,
    )
    cases = [Compare((value_of(variable), number(fmpq(k))), ("=",)) for k in values]
    if len(cases) > _FEW_POINTS:
        return None
    if len(cases) == 1 and not holds_far:
        return rules.same_event(prob, Prob(cases[0], prob.given))
    return rules.complement(prob, cases) if holds_far else rules.exclusive_sum(prob, cases)
