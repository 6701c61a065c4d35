"""The named distribution of a variable or of a sum, given some values, and the reason that a course gives for it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flint import fmpq

from symprob.algebra.calculus.piecewise import joined
from symprob.derive.calculus.desk import Desk
from symprob.model.distributions.conditions import in_case
from symprob.model.distributions.families import FAMILIES
from symprob.model.laws.letters import SIGNS
from symprob.model.laws.named import Named, of_a_sum, of_the_least
from symprob.model.laws.recognition import recognised, spelt_law
from symprob.terms.comparisons import Compare, as_term, identity
from symprob.terms.derivations import Derivation
from symprob.terms.evaluation import rational
from symprob.terms.events import TRUE, Event, as_value, conjuncts
from symprob.terms.expressions import (
    ONE,
    ZERO,
    Call,
    Density,
    Expect,
    Expr,
    Negative,
    Number,
    Prob,
    Product,
    Random,
    Ratio,
    Sum,
    parameters,
    random_variables,
    rewrite,
    subtract,
    value_of,
)
from symprob.terms.facts import Fact
from symprob.terms.nodes import Distributed, JointlyNormal
from symprob.terms.outcomes import FOUND_EARLIER, Words
from symprob.terms.variables import Reals, Variable

MOMENT_NAMES = {"E": "mean", "Var": "variance"}


class Known(NamedTuple):
    """`arguments` are terms, as the user spelt them where they can be. The `premises` derive them."""

    subject: Expr
    family: str
    arguments: tuple[Expr, ...]
    facts: tuple[Fact, ...]
    why: Words = ()
    premises: tuple[Derivation, ...] = ()
    as_typed: Expr | None = None

    @property
    def mean(self) -> Expr | None:
        """Of an exponential that was given by it, so that its rate need never appear."""
        word = self.as_typed.operands[0] if self.family == "Exponential" and self.as_typed is not None else None
        return word.operands[1] if isinstance(word, Call) and word.name == "word" else None

    def formula(self, word: str, *first: Expr) -> Expr:
        own = FAMILIES[self.family]
        if self.mean is not None and word in ("mass", "tail"):
            tail = Call.of("exp", Negative(Ratio(*first, self.mean)))
            return Ratio(tail, self.mean) if word == "mass" else tail
        return (own.mass if word == "mass" else own.known[word])(*first, *self.arguments)

    @property
    def words(self) -> Words:
        law = spelt_law(self.family, self.arguments) if self.as_typed is None else self.as_typed
        return self.subject, " is ", law, *((", ", *self.why) if self.why else ())


def is_variable(term: Expr) -> bool:
    return isinstance(term, Random) and term.event.is_variable


def known_moment(desk: Desk, family: str, word: str, arguments: Sequence[Expr]) -> Expr | None:
    """The family's formula for its mean or its variance, if it has one that is sure to hold here."""
    formula, conditions = FAMILIES[family].result(word, arguments) or (None, [])
    for condition in conditions:
        gap = subtract(condition.left, condition.right)
        if random_variables(gap) or not desk.region.signs(desk.letters.formula(gap)) <= SIGNS[condition.operator]:
            return None
    return None if formula is None else desk.neat(formula)


def fixed_by(given: Event) -> tuple[dict[Variable, Expr], list[Event]]:
    """The variables to which the condition gives a value, and the rest of it."""
    fixed, rest = {}, []
    for part in conjuncts(given):
        if part.is_listed and (own := as_value(part)):
            fixed[own[0]] = as_term(own[0].values[own[1]])
        elif isinstance(part, Compare) and part.point is not None:
            fixed[part.variables[0]] = part.point
        else:
            rest.append(part)
    return fixed, rest


def causes(desk: Desk, variables: Iterable[Variable], fixed: Iterable[Variable] = ()) -> set[Variable]:
    """These variables and what they depend on, short of those that are fixed."""
    found, waiting, stop = set(), list(variables), set(fixed)
    while waiting:
        if (variable := waiting.pop()) not in found and variable not in stop:
            found.add(variable)
            law = desk.sources.stated.get(variable)
            waiting += (*desk.sources.parents(variable), *(law.subjects if law else ()))
    return found


def is_upstream(desk: Desk, variables: Iterable[Variable], given: Event) -> bool:
    """Whether the condition bears on these variables only by fixing some of their causes."""
    fixed, _ = fixed_by(given)
    own = causes(desk, variables := list(variables), fixed)
    return fixed.keys().isdisjoint(variables) and own.isdisjoint(desk.sources.above(given.variables))


def known_law(desk: Desk, subject: Expr, given: Event) -> Known | None:
    if found := _of_the_least(desk, subject, given) or _thinned(desk, subject, given):
        return found
    line = desk.values.weights(subject)
    if not line or not line[1]:
        return None
    constant, weights = line
    if is_upstream(desk, weights, given):
        laws = [of_a_variable(desk, variable, given) for variable in weights]
        if constant == 0 and [*weights.values()] == [1] and laws[0]:
            return laws[0]._replace(subject=subject)
        if desk.by_definition and len(laws) == 2 and are_apart(desk, [*weights], given):
            return None  # The law of the sum is what is to be shown.
        if all(laws) and (found := _of_a_sum(desk, subject, given, constant, [*weights.values()], laws)):
            return found
    return _jointly_normal(desk, subject, given)


def _of_the_least(desk: Desk, subject: Expr, given: Event) -> Known | None:
    if not isinstance(subject, Call) or subject.name != "min" or desk.by_definition:
        return None
    variables = random_variables(subject)
    if subject.operands != tuple(map(value_of, variables)) or not (laws := laws_apart(desk, variables, given)):
        return None
    if (found := of_the_least([named(desk, law) for law in laws])) is None:
        return None
    why = "exponentials, whose rates add" if found.is_continuous else "geometrics, which goes on while all of them fail"
    arguments = tuple(map(desk.spelt, found.arguments))
    return Known(subject, found.family, arguments, desk.facts(variables), (f"the least of independent {why}",))


def _thinned(desk: Desk, subject: Expr, given: Event) -> Known | None:
    """The successes among a Poisson number of trials."""
    fact = desk.sources.named.get(subject.event.variables[0]) if isinstance(subject, Random) else None
    if not isinstance(fact, Distributed) or fact.family != "Binomial" or given is not TRUE or desk.by_definition:
        return None
    (size, chance), parents = fact.arguments, fact.parents
    law = known_law(desk, size, TRUE) if len(parents) == 1 and size == value_of(parents[0]) else None
    if not subject.event.is_variable or law is None or law.family != "Poisson" or random_variables(chance):
        return None
    if parameters(chance, *law.arguments):  # In letters, this is the exercise itself.
        return None
    mean = Product(law.arguments[0], chance)
    why = ("a Poisson count thinned to the mean ", mean)
    return Known(subject, "Poisson", (desk.value(mean),), (*law.facts, fact), why)


def are_apart(desk: Desk, variables: Sequence[Variable], given: Event) -> bool:
    groups = [causes(desk, [variable], fixed_by(given)[0]) for variable in variables]
    return is_upstream(desk, variables, given) and sum(map(len, groups)) == len(set().union(*groups))


def laws_apart(desk: Desk, variables: Sequence[Variable], given: Event) -> list[Known]:
    """Those of several variables that are independent, if each has a name."""
    laws = [law for variable in variables if (law := of_a_variable(desk, variable, given))]
    return laws if len(laws) == len(variables) > 1 and are_apart(desk, variables, given) else []


def posterior_law(desk: Desk, subject: Expr, given: Event) -> Known | None:
    """For a continuous cause of what was observed, where Bayes' rule gives a distribution that has a name."""
    variable = subject.event.variables[0] if is_variable(subject) else None
    if variable is None or not isinstance(variable.domain, Reals) or not conjuncts(given):
        return None
    at = Compare((subject, letter := desk.letter(variable)), "=")
    if not is_upstream(desk, given.variables, at):
        return None
    is_known = Prob(subject.event, given).identity in desk.earlier
    if not is_known and not desk.by_definition and (found := normal_posterior(desk, subject, given)):
        return found
    density = Density("pdf", (Random(at),), given)
    law = recognised(joined(desk.values.of(density), desk.region), desk.letters.symbol(letter), desk.region)
    if law is None:
        return None
    sides = () if is_known else tuple(derivation for _, derivation in desk.cases(density))
    why = ("given the observations", *(", as ", FOUND_EARLIER) * is_known)
    return Known(subject, law.family, tuple(map(desk.spelt, law.arguments)), (), why, sides)


def normal_readings(desk: Desk, subject: Expr, given: Event) -> list[tuple[Expr, Expr]]:
    """The value and the variance of a normal prior, and of each independent normal reading that is centred on it."""
    variable = subject.event.variables[0] if is_variable(subject) else None
    prior, parts = variable and of_a_variable(desk, variable, TRUE), observed_sums(desk, given)
    if variable is None or not prior or prior.family != "Normal" or not parts or variable in given.variables:
        return []
    found, at = [(prior.arguments[0], prior.arguments[1])], Compare((subject, letter := desk.letter(variable)), "=")
    if not are_apart(desk, given.variables, at) or sum(len(part.variables) for part in parts) > len(given.variables):
        return []
    for seen, value in (part.sides for part in parts):
        line = None if random_variables(value) else desk.values.weights(seen)
        laws = [of_a_variable(desk, own, at) for own in line[1]] if line else []
        if not line or line[0] != 0 or sum(line[1].values()) != 1 or len({*line[1].values()}) > 1:
            return []
        first = laws[0]
        if not first or any(not law or law[1:3] != first[1:3] for law in laws) or first.family != "Normal":
            return []
        if first.arguments[0] != letter or (variance := first.arguments[1]).has(letter):
            return []
        found.append((value, Ratio(variance, Number(fmpq(len(laws)))) if laws[1:] else variance))
    return found


def normal_posterior(desk: Desk, subject: Expr, given: Event) -> Known | None:
    why = ("since a normal prior is conjugate to normal readings",)
    return _normal(desk, subject, given, why) if normal_readings(desk, subject, given) else None


def of_a_variable(desk: Desk, variable: Variable, given: Event) -> Known | None:
    fact, (fixed, _) = desk.sources.named.get(variable), fixed_by(given)
    if not isinstance(fact, Distributed) or not fixed.keys() >= {*fact.parents}:
        return None
    world = dict(filter(None, (as_value(part) for part in conjuncts(given) if part.is_listed)))
    values = {value_of(own): value for own, value in fixed.items() if own not in world}

    def here(term: Expr) -> Expr:
        own = desk.with_values(rewrite(in_case(term, world), values.get))
        return own if isinstance(own, Call) or not random_variables(term) or random_variables(own) else desk.value(own)

    arguments = tuple(map(here, fact.arguments))
    typed = None if fact.as_typed is None or fact.parents or isinstance(fact, JointlyNormal) else here(fact.as_typed)
    if fact.family == "Poisson" and isinstance(arguments[0], Product | Sum) and rational(arguments[0]) is not None:
        typed, arguments = Call.of("Poisson", *arguments), (desk.value(arguments[0]),)
    if random_variables(*arguments):
        return None
    is_flat = (fact.family, arguments) == ("Beta", (ONE, ONE))
    family, arguments = ("UniformReal", (ZERO, ONE)) if is_flat else (fact.family, arguments)
    return Known(value_of(variable), family, arguments, desk.facts([variable]), as_typed=typed)


def named(desk: Desk, law: Known) -> Named:
    return Named(law.family, tuple(map(desk.letters.formula, law.arguments)))


def _of_a_sum(
    desk: Desk, subject: Expr, given: Event, constant: Expr, weights: Sequence[Expr], laws: Sequence[Known | None]
) -> Known | None:
    found = of_a_sum([(weight, named(desk, law)) for weight, law in zip(weights, laws, strict=True) if law])
    if found is None or (constant != 0 and found.family != "Normal"):
        return None
    why = (FAMILIES[found.family].sums,) if laws[1:] else ("by scaling",)
    if found.family == "Normal":
        return _normal(desk, subject, given, why if laws[1:] else ("a linear function of a normal",))
    return Known(
        subject, found.family, tuple(map(desk.spelt, found.arguments)), desk.facts(random_variables(subject)), why
    )


def _normal(desk: Desk, subject: Expr, given: Event, why: Words) -> Known:
    moments = [Expect(word, (subject,), given) for word in ("E", "Var")]
    sides = {moment: desk.derive(moment) for moment in moments if identity(moment) not in desk.earlier}
    values = (sides[moment].expression if moment in sides else desk.earlier[identity(moment)] for moment in moments)
    facts = desk.facts(desk.sources.above(random_variables(subject)))
    why += (", with the mean and variance ", FOUND_EARLIER) * (not sides)
    return Known(subject, "Normal", tuple(values), facts, why, tuple(sides.values()))


def are_jointly_normal(desk: Desk, variables: Iterable[Variable]) -> bool:
    for variable in desk.sources.above(variables):
        fact = desk.sources.named.get(variable)
        if not isinstance(fact, Distributed) or fact.family != "Normal" or random_variables(fact.arguments[1]):
            return False
        if desk.values.weights(fact.arguments[0]) is None:
            return False
    return True


def observed_sums(desk: Desk, given: Event) -> list[Compare] | None:
    """The parts of a condition, if each gives a weighted sum a value."""
    parts = [part for part in conjuncts(given) if isinstance(part, Compare) and part.operators == ("=",)]
    is_linear = all(desk.values.weights(subtract(*part.sides)) for part in parts)
    return parts if is_linear and len(parts) == len(conjuncts(given)) else None


def _jointly_normal(desk: Desk, subject: Expr, given: Event) -> Known | None:
    parts = observed_sums(desk, given)
    if parts is None or parts[1:] or not are_jointly_normal(desk, (*random_variables(subject), *given.variables)):
        return None
    return _normal(desk, subject, given, ("since the variables are jointly normal",))
