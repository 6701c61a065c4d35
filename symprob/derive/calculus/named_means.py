"""The moments of named distributions, and their generating functions."""

from __future__ import annotations

from flint import fmpq

from symprob.derive.calculus.desk import Desk
from symprob.derive.calculus.laws import (
    MOMENT_NAMES,
    Known,
    are_apart,
    is_upstream,
    is_variable,
    known_law,
    known_moment,
    normal_readings,
    of_a_variable,
    posterior_law,
)
from symprob.derive.calculus.named import time_waited
from symprob.derive.neatening import without_ones
from symprob.derive.rules import calculus as rules
from symprob.derive.rules import general, moments
from symprob.model.distributions.families import FAMILIES
from symprob.terms.derivations import Rewrite
from symprob.terms.events import TRUE, Event
from symprob.terms.expressions import (
    ONE,
    TWO,
    Call,
    Expect,
    Expr,
    Label,
    Power,
    Ratio,
    add,
    multiply,
    random_variables,
    subtract,
    value_of,
)
from symprob.terms.nodes import JointlyNormal
from symprob.terms.outcomes import Words, in_words
from symprob.terms.printer import CODE
from symprob.terms.writing import spelt


def _law_of(desk: Desk, x: Expr, given: Event) -> Known | None:
    """Sums go by linearity, which a course prefers to their distribution."""
    if is_variable(x):
        law = of_a_variable(desk, x.event.variables[0], given) if is_upstream(desk, x.event.variables, given) else None
        return law or posterior_law(desk, x, given)
    return known_law(desk, x, given) if isinstance(x, Call) and x.name == "min" else None


def by_family(goal: Expect, desk: Desk) -> list[Rewrite] | None:
    x = goal.operands[0]
    if desk.by_definition:
        return None
    fact = desk.sources.named.get(x.event.variables[0]) if is_variable(x) else None
    together = map(value_of, fact.coordinates) if isinstance(fact, JointlyNormal) else ()
    if fact and goal.given is TRUE and goal.word in ("E", "Var", "Cov") and {*goal.operands} <= {*together}:
        return [general.given(desk.value(goal), facts=(fact,))]
    if goal.word not in ("E", "Var", "SD") or (law := _law_of(desk, x, goal.given)) is None:
        return None
    if law.family == "Normal" and not law.why and (goal.word != "SD" or isinstance(law.arguments[1], Power)):
        return [general.given(desk.value(goal), facts=law.facts)]
    details = {"facts": law.facts, "premises": law.premises}
    if (mean := law.mean) is not None:
        what = {"E": "mean", "SD": "standard deviation is its mean", "Var": "variance is the square of its mean"}
        words: Words = (*law.words, f"; its {what[goal.word]}")
        return [rules.known(Power(mean, TWO) if goal.word == "Var" else mean, words=words, **details)]
    word, family = MOMENT_NAMES.get(goal.word, ""), FAMILIES[law.family]
    marks = tuple(map(Label, family.letters))
    formula, in_letters = known_moment(desk, law.family, word, law.arguments), family.result(word, marks)
    if formula is None or in_letters is None:
        return None
    usual, conditions = in_letters
    is_plain = law.family in ("Uniform", "Normal") or isinstance(usual, Label)
    if not conditions and (is_plain or CODE(usual) == CODE(law.formula(word))):
        return [rules.known(formula, words=(*law.words, f"; its {word}"), **details)]
    provided = (part for own in conditions for part in (" if ", own.left, f" {own.operator} ", own.right))
    cited = (f"; the {word} of ", family.spelt(marks), " is ", usual, *provided)
    return [rules.known(formula, words=(*law.words, *cited), **details)]


def by_precisions(goal: Expect, desk: Desk) -> list[Rewrite] | None:
    """A normal prior and normal readings: each counts by its precision, which is 1 over its variance."""
    if goal.word not in MOMENT_NAMES or desk.by_definition:
        return None
    if not (readings := normal_readings(desk, goal.operands[0], goal.given)):
        return None
    groups: dict[Expr, list[Expr]] = {}
    for value, variance in readings[1:]:
        groups.setdefault(variance, []).append(value)
    pairs = [([readings[0][0]], readings[0][1]), *((values, variance) for variance, values in groups.items())]

    def over(top: Expr, variance: Expr) -> Expr:
        if isinstance(variance, Ratio):  # a mean of n readings
            top, variance = multiply((variance.args[1], top)), variance.args[0]
        return without_ones(Ratio(top, variance))

    total = add(over(spelt(fmpq(len(values))), variance) for values, variance in pairs)
    top = add(over(add(values), variance) for values, variance in pairs) if goal.word == "E" else ONE
    what = "each counts by its precision, 1/variance" if goal.word == "E" else "the precisions, 1/variance, add"
    words = (f"a normal prior and normal readings: {what}",)
    return [rules.known(Ratio(top, total), words=words, facts=desk.facts(goal.variables))]


def by_forgetting(goal: Expect, desk: Desk) -> list[Rewrite] | None:
    x = goal.operands[0]
    if goal.word not in MOMENT_NAMES or not is_variable(x) or goal.given.variables != x.event.variables:
        return None
    if (law := known_law(desk, x, TRUE)) is None or (shift := time_waited(desk, law, goal.given)) is None:
        return None
    afresh = Expect(goal.word, (x,))
    words = (x, " has no memory, so the wait starts afresh")
    return [rules.known(add((desk.spelt(shift), afresh)) if goal.word == "E" else afresh, words=words, facts=law.facts)]


def by_the_least(goal: Expect, desk: Desk) -> list[Rewrite] | None:
    """The greater of two waits, from their sum and the lesser."""
    x = goal.operands[0]
    if goal.word != "E" or not isinstance(x, Call) or x.name != "max" or len(x.operands) != 2 or desk.by_definition:
        return None
    if known_law(desk, least := Call.of("min", *x.operands), goal.given) is None:
        return None
    first, second, last = (Expect("E", (own,), goal.given) for own in (*x.operands, least))
    words = ("linearity, since ", x, " and ", least, " add up to ", add(x.operands))
    return [moments.linearity.to(subtract(add((first, second)), last), words=words)]


def by_factors(goal: Expect, desk: Desk) -> list[Rewrite] | None:
    """The generating function of a sum of independent variables is the product of theirs."""
    x = goal.operands[0]
    is_exp = isinstance(x, Call) and x.name == "exp"
    if goal.word != "E" or not (is_exp or (isinstance(x, Power) and not random_variables(x.args[0]))):
        return None
    line = desk.values.weights(x.args[1])
    if not line or len(line[1]) < 2 or goal.given is not TRUE or not are_apart(desk, list(line[1]), TRUE):
        return None

    def raised(exponent: Expr) -> Expr:
        return Call.of("exp", exponent) if is_exp else Power(x.args[0], exponent)

    means = [Expect("E", (raised(multiply((*[desk.spelt(w)] * (w != 1), value_of(v)))),)) for v, w in line[1].items()]
    if means[2:] and len(set(map(desk.value, means))) == 1:
        means = [Power(means[0], spelt(fmpq(len(means))))]
    term = multiply((*[raised(desk.spelt(line[0]))] * (line[0] != 0), *means))
    words = (*in_words(list(line[1])), " are independent, so their generating functions multiply")
    return [rules.apart(term, words=words, facts=desk.independences(line[1]))]


METHODS = (by_precisions, by_family, by_forgetting, by_the_least, by_factors)
