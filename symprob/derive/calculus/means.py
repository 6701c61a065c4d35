"""Means, variances and covariances: by a family's formula, by the rules for moments, or by a sum or an integral."""

from __future__ import annotations

from collections.abc import Sized

import sympy

from symprob.algebra.calculus.neatness import neat
from symprob.derive.calculus import named_means, recalling
from symprob.derive.calculus.desk import Desk
from symprob.derive.calculus.laws import (
    MOMENT_NAMES,
    are_jointly_normal,
    causes,
    fixed_by,
    is_upstream,
    is_variable,
    known_moment,
    observed_sums,
)
from symprob.derive.calculus.probabilities import (
    Lines,
    by_cases,
    by_definitions,
    by_dropping_conditions,
    evidence,
    is_point,
)
from symprob.derive.calculus.sums import set_up
from symprob.derive.rules import calculus as rules
from symprob.derive.rules import general, moments
from symprob.model.distributions.families import FAMILIES
from symprob.model.expectations import in_means
from symprob.terms.events import TRUE, Each, all_of, conjuncts
from symprob.terms.expressions import (
    ONE,
    TWO,
    ZERO,
    Choice,
    Expect,
    Expr,
    Negative,
    Number,
    Power,
    Prob,
    Product,
    Random,
    Ratio,
    Sum,
    add,
    multiply,
    quantities,
    random_variables,
    rewrite,
    row_variables,
    subtract,
    value_of,
)
from symprob.terms.nodes import Distributed
from symprob.terms.outcomes import Words, in_words
from symprob.terms.space import connected
from symprob.terms.variables import Reals

_FEW_TERMS = 2


def _like(goal: Expect, word: str, *operands: Expr) -> Expr:
    return Expect(word, operands, goal.given)


def by_constants(goal: Expect, desk: Desk) -> Lines:
    """What the condition fixes goes in as a number."""
    fixed = {value_of(variable): value for variable, value in fixed_by(goal.given)[0].items() if variable.is_numeric}
    operands = tuple(rewrite(operand, fixed.get) for operand in goal.operands)
    if not all(map(random_variables, operands)) and goal.word in ("E", "Var", "Cov"):
        return [general.given(operands[0] if goal.word == "E" else ZERO, words=("this is not random",))]
    if operands != goal.operands:
        return [general.substituting(_like(goal, goal.word, *operands), words=("putting in what is given",))]
    if goal.word == "E" and isinstance(operands[0], Random) and not operands[0].event.is_variable:
        return [general.by_definition(Prob(operands[0].event, goal.given), words=("the mean of an indicator",))]
    return None


def by_definition_of_moment(goal: Expect, desk: Desk) -> Lines:
    words = {
        "SD": "the root of the variance",
        "Corr": "the covariance over the standard deviations",
        "Var": "the mean square less the squared mean",
        "Cov": "the mean product less the product of the means",
    }
    return [general.by_definition(in_means(goal), words=(words[goal.word],))] if goal.word in words else None


def by_linearity(goal: Expect, desk: Desk) -> Lines:
    x = goal.operands[0]
    if goal.word != "E" or is_variable(x) or quantities(x):
        return None
    line = desk.values.weights(x)
    if line is None:
        apart = moments.linearity(goal, x, desk.names.opposite)
        return [apart] if goal not in quantities(apart.expression) and isinstance(x, Sum | Product | Ratio) else None
    terms = _weighted(desk, [(weight, _like(goal, "E", value_of(variable))) for variable, weight in line[1].items()])
    found = add((*terms, *[desk.spelt(line[0])] * (line[0] != 0)))
    return [moments.linearity.to(found, words=("linearity of the mean", *_alike(terms, line[1])))]


def _weighted(desk: Desk, pairs: list[tuple[Expr, Expr]]) -> list[Expr]:
    """Many that have one weight and one value are written once."""
    if len(pairs) > _FEW_TERMS and len({(weight, desk.value(term)) for weight, term in pairs}) == 1:
        count, (weight, term) = Number(ONE.value * len(pairs)), pairs[0]
        if (share := 1 / (weight * len(pairs))).is_Integer and share > 0:  # as in a sample's mean
            return [term if share == 1 else Ratio(term, desk.spelt(share))]
        return [multiply((count, *[desk.spelt(weight)] * (weight != 1), term))]

    signed = ((weight.as_coeff_Mul()[0] < 0 and weight.is_Atom, neat(weight), term) for weight, term in pairs)
    sized = ((minus, multiply((*[desk.spelt(-w if minus else w)] * (abs(w) != 1), term))) for minus, w, term in signed)
    return [Negative(term) if minus else term for minus, term in sized]


def _alike(terms: list[Expr], variables: Sized) -> tuple[str, ...]:
    return ("; the terms are alike",) * (len(terms) < len(variables))


def by_bilinearity(goal: Expect, desk: Desk) -> Lines:
    if goal.word not in ("Var", "Cov") or all(map(is_variable, goal.operands)):
        return None
    first, second = (desk.values.weights(own) for own in (goal.operands[0], goal.operands[-1]))
    if not first or not second or not is_upstream(desk, random_variables(*goal.operands), goal.given):
        return None
    fixed, weights = fixed_by(goal.given)[0], dict[Expr, Expr]()
    order = list(dict.fromkeys((*first[1], *second[1])))
    own = {variable: causes(desk, [variable], fixed) for variable in order}
    for a, b in ((a, b) for a in first[1] for b in second[1] if not own[a].isdisjoint(own[b])):
        pair = map(value_of, sorted((a, b), key=order.index))
        term = _like(goal, "Var", value_of(a)) if a is b else _like(goal, "Cov", *pair)
        weights[term] = sympy.expand(weights.get(term, 0) + first[1][a] * second[1][b])
    terms = _weighted(desk, [(weight, term) for term, weight in weights.items() if weight != 0])
    if len(order) == 1:
        return [moments.variance_scaled.to(add(terms), words=("a factor is squared, and a shift changes nothing",))]
    if any(term.word == "Cov" for term in weights):
        return [moments.bilinearity.to(add(terms), words=("multiplying out",))]
    words: Words = (*in_words(order), " are independent, so each covariance is 0", *_alike(terms, weights))
    if goal.word == "Var" and set(first[1].values()) == {sympy.Rational(1, len(order))} and not terms[1:]:
        words = ("a mean of n independent terms, each with variance σ², has variance σ²/n",)
    elif goal.word == "Var":
        squared = ", each with its factor squared" * any(abs(weight) != 1 for weight in first[1].values())
        words = (*in_words(order), f" are independent, so their variances add{squared}", *_alike(terms, weights))
    return [moments.variances_add.to(add(terms), words=words, facts=desk.independences(order))]


def by_independence(goal: Expect, desk: Desk) -> Lines:
    variables, fixed = random_variables(*goal.operands), fixed_by(goal.given)[0]
    if quantities(*goal.operands) or not is_upstream(desk, variables, goal.given):
        return None
    parts = goal.operands if goal.word == "Cov" else goal.operands[0].args
    if goal.word != "Cov" and not (goal.word == "E" and isinstance(goal.operands[0], Product)):
        return None
    random = [part for part in parts if random_variables(part)]
    groups = connected([[i, *causes(desk, random_variables(part), fixed)] for i, part in enumerate(random)])
    if len(groups) < 2:
        return None
    means = (_like(goal, "E", multiply(part for i, part in enumerate(random) if i in group)) for group in groups)
    found = ZERO if goal.word == "Cov" else multiply((*(part for part in parts if part not in random), *means))
    words = (*in_words(variables), " are independent", *((" given ", goal.given) if goal.given is not TRUE else ()))
    return [rules.apart(found, words=words, facts=desk.independences(variables))]


def by_mean_square(goal: Expect, desk: Desk) -> Lines:
    x = goal.operands[0]
    if goal.word != "E" or not isinstance(x, Power) or x.args[1] != TWO or not is_variable(x.args[0]):
        return None
    return (
        [moments.mean_square(goal, x.args[0])] if named_means.by_family(_like(goal, "Var", x.args[0]), desk) else None
    )


def _moments(desk: Desk, fact: Distributed) -> list[Expr | None]:
    return [known_moment(desk, fact.family, word, fact.arguments) for word in MOMENT_NAMES.values()]


def by_conditioning(goal: Expect, desk: Desk) -> Lines:
    """Total expectation and total variance, over the causes that a distribution's arguments name."""
    x = goal.operands[0]
    if goal.word == "E" and isinstance(x, Expect) and x.word == "E" and goal.given is TRUE and row_variables(x):
        return (
            [moments.inner_mean(Expect("E", x.operands))]
            if all(e.is_variable for e in x.given.parts or [x.given])
            else None
        )
    fact = desk.sources.named.get(x.event.variables[0]) if is_variable(x) and goal.word in MOMENT_NAMES else None
    if not isinstance(fact, Distributed) or not fact.parents or goal.given is not TRUE or desk.by_definition:
        return None
    mean, variance = _moments(desk, fact)
    if mean is None or (variance is None and goal.word == "Var"):
        return None
    if any(parent.is_finite and not parent.is_numeric for parent in fact.parents) or mean.has(Choice):
        return None
    given = all_of(map(Each, fact.parents), commas=True)
    inner = [Expect(word, (x,), given) for word in MOMENT_NAMES]
    if goal.word == "E":
        plan, known = Expect("E", (inner[0],)), Expect("E", (mean,)) if random_variables(mean) else mean
    else:
        plan = add((Expect("E", (inner[1],)), Expect("Var", (inner[0],))))
        known = add(
            Expect(w, (t,)) if random_variables(t) else t if w == "E" else ZERO
            for w, t in (("E", variance), ("Var", mean))
        )
    return [
        moments.inner_mean(plan, words=(f"total {'expectation' if goal.word == 'E' else 'variance'}",)),
        rules.known(
            known,
            words=("given ", given, ", ", x, f" is {FAMILIES[fact.family].name}"),
            facts=(fact,),
        ),
    ]


def by_inner_family(goal: Expect, desk: Desk) -> Lines:
    """In E[N X] and E[X²], given its causes X has a known mean and a known mean square."""
    x = goal.operands[0]
    factors = list(x.args) if isinstance(x, Product) else [x]
    for i, factor in enumerate(factors) if goal.word == "E" and goal.given is TRUE and not desk.by_definition else ():
        base = factor.args[0] if isinstance(factor, Power) and factor.args[1] == TWO else factor
        fact = desk.sources.named.get(base.event.variables[0]) if is_variable(base) else None
        others = random_variables(*factors[:i], *factors[i + 1 :])
        if isinstance(fact, Distributed) and fact.parents and fact.variable not in desk.sources.above(others):
            if any(argument.has(Choice) for argument in fact.arguments):
                return None
            mean, variance = _moments(desk, fact)
            if mean is None or (variance is None and base is not factor):
                return None
            factors[i] = mean if base is factor else add((variance, Power(mean, TWO)))
            words = ("total expectation: given ", *in_words(fact.parents), ", ", factor, " has the mean ", factors[i])
            return [moments.inner_mean(Expect("E", (desk.neat(multiply(factors)),)), words=words, facts=(fact,))]
    return None


def by_regression(goal: Expect, desk: Desk) -> Lines:
    """The mean and the variance of one of two jointly normal variables, given the other."""
    parts, x = observed_sums(desk, goal.given), goal.operands[0]
    if not parts or parts[1:] or goal.word not in MOMENT_NAMES or not desk.values.weights(x):
        return None
    if not are_jointly_normal(desk, goal.variables) or is_upstream(desk, random_variables(x), goal.given):
        return None
    seen, value = parts[0].sides if random_variables(parts[0].sides[0]) else parts[0].sides[::-1]
    seen, value = (subtract(seen, value), ZERO) if random_variables(value) else (seen, value)
    both, spread = Expect("Cov", (x, seen)), Expect("Var", (seen,))
    if goal.word == "E":
        found = add((Expect("E", (x,)), Product(Ratio(both, spread), subtract(value, Expect("E", (seen,))))))
    else:
        found = subtract(Expect("Var", (x,)), Ratio(Power(both, TWO), spread))
    return [rules.known(found, words=(x, " and ", seen, " are jointly normal"), facts=desk.facts(goal.variables))]


def by_total_expectation(goal: Expect, desk: Desk) -> Lines:
    return by_cases(goal, desk) if goal.word == "E" and not quantities(*goal.operands) else None


def by_inner_formulas(goal: Expect, desk: Desk) -> Lines:
    if not quantities(*goal.operands):
        return None
    sides = [desk.derive(part) for part in quantities(*goal.operands) if not row_variables(part)]
    plain = desk.values.without_inner_means(goal)
    return [general.substituting(plain, words=("putting in the inner mean",), premises=tuple(sides))]


def by_integral(goal: Expect, desk: Desk) -> Lines:
    if goal.word != "E":
        return None
    total, above = set_up(desk, goal.operands[0], TRUE, goal.given), desk.sources.above(goal.variables)
    kind = "density" if any(isinstance(variable.domain, Reals) for variable in above) else "probability"
    words = f"each value times its {kind}" + (", over that of the condition" if goal.given is not TRUE else "")
    is_plain = desk.values.order(goal.given) or not any(map(is_point, conjuncts(goal.given)))
    divisor = evidence(goal.given) if is_plain else Prob(goal.given)
    rule = rules.by_density if kind == "density" else rules.by_mass
    return [
        rule(
            total if goal.given is TRUE else Ratio(total, divisor),
            words=(words, *desk.in_polar(total)),
            facts=desk.facts(above),
        )
    ]


METHODS = (
    recalling.by_recalling,
    by_definitions,
    by_constants,
    by_dropping_conditions,
    *named_means.METHODS,
    by_regression,
    by_linearity,
    by_bilinearity,
    by_independence,
    by_mean_square,
    by_conditioning,
    by_inner_family,
    by_inner_formulas,
    by_definition_of_moment,
    by_total_expectation,
    recalling.by_own_density,
    by_integral,
)
