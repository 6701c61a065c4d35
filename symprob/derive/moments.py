"""The rules for means and variances, each a way to write a summary in simpler ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from symprob.derive.logic import Logic
from symprob.derive.separation import Separation, Separations
from symprob.language.summaries import summarised
from symprob.model.cpts import Cpts
from symprob.model.distributions.families import FAMILIES
from symprob.model.names import Names
from symprob.model.network import Network
from symprob.terms.events import TRUE, Each, Event, all_of, conjuncts, variables_of
from symprob.terms.expressions import (
    ONE,
    TWO,
    ZERO,
    Caption,
    Choice,
    Expr,
    Named,
    Negative,
    Power,
    Prob,
    Product,
    Random,
    Ratio,
    Sum,
    add,
    multiply,
    probabilities,
    random_variables,
)
from symprob.terms.facts import Exclusion, Fact, Relation
from symprob.terms.nodes import Column, Distributed
from symprob.terms.results import Words

_BY_DEFINITION = {
    "E": "each value times its probability",
    "Var": "the mean square less the squared mean",
    "Cov": "the mean product less the product of the means",
    "SD": "the root of the variance",
}


_BILINEAR = "covariance is linear in each argument"


class Way(NamedTuple):
    expression: Expr
    rule: str
    words: Words
    facts: tuple[Fact, ...] = ()


class Moments:
    def __init__(self, facts: Sequence[Fact], names: Names, cpts: Cpts, separations: Callable[[], Separations]) -> None:
        self._names, self._cpts, self._separations = names, cpts, separations
        self._exclusions = [fact for fact in facts if isinstance(fact, Exclusion)]
        self._given = {
            side.args[0]: Way(value, "given", ("given",), (fact,))
            for fact in facts
            if isinstance(fact, Relation) and fact.operator == "="
            for side, value in ((fact.left, fact.right), (fact.right, fact.left))
            if isinstance(side, Named) and not probabilities(value) and not value.has(Named)
        }

    def ways(self, term: Named) -> Iterator[Way]:
        """From the shortest to the definition. One serves only if the facts settle all that is in it."""
        caption, meaning = term.args
        if caption in self._given:
            yield self._given[caption]
        operand, given = caption.operands[0], caption.given
        if caption.word in ("E", "Var"):
            yield from self._of_family(caption.word, operand, given)
            definition = self._cpts.graph.definitions.get(operand.event.variables[0]) if _is_variable(operand) else None
            used = (definition,) if definition and not isinstance(definition, Column) else ()
            rule = self._mean if caption.word == "E" else self._variance
            for way in rule(used[0].term if used else operand, given):
                yield way._replace(facts=(*used, *way.facts))
        elif caption.word == "Cov":
            yield from self._covariance(*caption.operands, given=given)
        yield from self._total(caption) if caption.word == "E" and given is TRUE else ()
        words = (
            _BY_DEFINITION[caption.word]
            if probabilities(meaning) or caption.word != "E"
            else "a moment of its distribution"
        )
        yield Way(meaning, "definition", (words,))

    def _total(self, caption: Caption) -> Iterator[Way]:
        """The law of total expectation, over the cases that means are stated under."""
        stated = [known.given for known in self._given if (known.word, known.operands) == ("E", caption.operands)]
        cases = [case for case in stated if case is not TRUE]
        exclusions = [fact for fact in self._exclusions if not set(fact.variables).isdisjoint(variables_of(cases))]
        if len(cases) > 1 and Logic(Network(exclusions, variables_of(cases)), exclusions).is_partition(cases):
            terms = (Product(self._summary("E", caption.operands[0], case), Prob(case)) for case in cases)
            yield Way(add(terms), "total", ("total expectation",), tuple(exclusions))

    def _summary(self, word: str, term: Expr, given: Event) -> Expr:
        return summarised(self._names, word, (term,), given)

    def _of_family(self, word: str, operand: Expr, given: Event) -> Iterator[Way]:
        fact = self._cpts.graph.mechanisms.get(operand.event.variables[0]) if _is_variable(operand) else None
        if (
            isinstance(fact, Distributed)
            and fact.family in FAMILIES
            and fact.arguments
            and not fact.parents
            and given is TRUE
        ):
            family = FAMILIES[fact.family]
            formula, name = (family.mean, "mean") if word == "E" else (family.variance, "variance")
            yield Way(formula(*fact.arguments), "given", (f"the {name} of {fact.family}",), (fact,))

    def _mean(self, operand: Expr, given: Event) -> Iterator[Way]:
        if (linear := self._linear(operand, given)) != self._summary("E", operand, given) and not operand.is_Atom:
            words = _BY_DEFINITION["E"] if isinstance(operand, Choice) else "linearity of the mean"
            yield Way(linear, "linearity", (words,))
        elif isinstance(operand, Random) and not operand.event.is_variable:
            yield Way(linear, "definition", ("the mean of an indicator",))
        if isinstance(operand, Power) and operand.args[1] == TWO:
            variance = self._summary("Var", operand.args[0], given)
            if variance.args[0] in self._given:
                yield Way(
                    add((variance, Power(self._summary("E", operand.args[0], given), TWO))),
                    "definition",
                    ("the variance, rearranged",),
                )
        for pair in (
            (operand.args, operand.args[::-1]) if isinstance(operand, Product) and len(operand.args) == 2 else ()
        ):
            if self._given and (covariance := summarised(self._names, "Cov", pair, given)).args[0] in self._given:
                means = multiply(self._summary("E", factor, given) for factor in pair)
                yield Way(add((covariance, means)), "definition", ("the covariance, rearranged",))
        if isinstance(operand, Product) and (apart := self._independent(operand.args, given)):
            yield Way(
                multiply(self._summary("E", factor, given) for factor in operand.args),
                "independence",
                apart.why,
                apart.facts,
            )

    def _linear(self, term: Expr, given: Event) -> Expr:
        if not random_variables(term):
            return term
        if isinstance(term, Sum):
            return add(self._linear(part, given) for part in term.args)
        if isinstance(term, Negative):
            return Negative(self._linear(term.args[0], given))
        if isinstance(term, Random) and not term.event.is_variable:
            return Prob(term.event, given)
        if isinstance(term, Choice) and not random_variables(*term.args[1:]):
            test = term.args[0].event
            cases = zip(term.args[1:], (test, self._names.opposite(test)), strict=True)
            return add(
                Prob(event, given) if value == ONE else Product(value, Prob(event, given))
                for value, event in cases
                if value != add(())
            )
        scale, rest = _scaled(term)
        return self._summary("E", term, given) if scale is None else multiply((scale, self._linear(rest, given)))

    def _variance(self, operand: Expr, given: Event) -> Iterator[Way]:
        parts = [
            part.args[0] if isinstance(part, Negative) else part
            for part in (operand.args if isinstance(operand, Sum) else [operand])
        ]
        scaled = [_scaled(part) for part in parts if random_variables(part)]
        terms = [
            multiply((*([] if scale is None else [Power(scale, TWO)]), self._summary("Var", rest, given)))
            for scale, rest in scaled
        ]
        if len(scaled) == 1 and scaled[0][1] != operand:
            yield Way(terms[0], "linearity", ("a shift leaves the variance, and a factor enters squared",))
        elif len(scaled) > 1 and (apart := self._independent([rest for _, rest in scaled], given)):
            yield Way(add(terms), "independence", ("the variances of independent terms add",), apart.facts)
        elif len(scaled) > 1 and self._given:
            both = (multiply((TWO, self._scaled_covariance(a, b, given))) for a, b in combinations(_terms(operand), 2))
            yield Way(add((*terms, *both)), "linearity", ("the variance of a sum",))
        if (deviation := self._summary("SD", operand, given)).args[0] in self._given:
            yield Way(Power(deviation, TWO), "definition", ("the square of the standard deviation",))

    def _covariance(self, x: Expr, y: Expr, *, given: Event) -> Iterator[Way]:
        if apart := self._independent((x, y), given):
            yield Way(ZERO, "independence", apart.why, apart.facts)
        elif x == y:
            yield Way(self._summary("Var", x, given), "definition", ("a covariance with itself is a variance",))
        elif (turned := summarised(self._names, "Cov", (y, x), given)).args[0] in self._given:
            yield Way(turned, "definition", ("covariance is symmetric",))
        elif self._given and (_terms(x), _terms(y)) != ([(ONE, x)], [(ONE, y)]):
            pairs = [(a, b) for a in _terms(x) for b in _terms(y)]
            yield Way(add(self._scaled_covariance(a, b, given) for a, b in pairs), "linearity", (_BILINEAR,))

    def _scaled_covariance(self, first: tuple[Expr, Expr], second: tuple[Expr, Expr], given: Event) -> Expr:
        scales = [scale for scale, _ in (first, second) if scale != ONE]
        return multiply((*scales, summarised(self._names, "Cov", (first[1], second[1]), given)))

    def _independent(self, terms: Sequence[Expr], given: Event) -> Separation | None:
        groups = [all_of(map(Each, random_variables(term)), commas=True) for term in terms]
        if TRUE in groups or not all(variable.values for variable in random_variables(*terms)):
            return None
        return next(
            (
                found
                for found in self._separations().split(groups, conjuncts(given))
                if len(found.blocks) == len(groups)
            ),
            None,
        )


def _is_variable(term: Expr) -> bool:
    return isinstance(term, Random) and term.event.is_variable


def _terms(term: Expr) -> list[tuple[Expr, Expr]]:
    """The parts of a sum that are not constant, each as its factor and the rest."""
    found = []
    for part in filter(random_variables, term.args if isinstance(term, Sum) else [term]):
        scale, rest = _scaled(part.args[0] if isinstance(part, Negative) else part)
        scale = ONE if scale is None else scale
        found.append((Negative(scale) if isinstance(part, Negative) else scale, rest))
    return found


def _scaled(term: Expr) -> tuple[Expr | None, Expr]:
    """The constant factor of a term, if it has one, and the rest."""
    if isinstance(term, Ratio) and not random_variables(term.args[1]):
        return Ratio(ONE, term.args[1]), term.args[0]
    constants = [factor for factor in term.args if not random_variables(factor)] if isinstance(term, Product) else []
    return (multiply(constants), multiply(f for f in term.args if random_variables(f))) if constants else (None, term)
