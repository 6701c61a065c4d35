"""Linear facts, decided by exact linear programming over the atomic events."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from flint import fmpq

from symprob.algebra.linear.regions import LinearRegion, NotLinearError
from symprob.algebra.linear.simplex import CONSTANT, Form, Point, integers
from symprob.algebra.polynomial.polynomials import Poly, Quotient, factors, linear_form, quotient, ring_of
from symprob.model.parameters import Definitions
from symprob.solve.conditions import Condition, claim, defined, where_defined
from symprob.solve.engines.cover import Cover
from symprob.solve.problem import UNDEFINED, Distribution, Example, Judgement, between
from symprob.terms.events import TRUE, Event
from symprob.terms.expressions import Expr, Number, Prob, probabilities, variables_in
from symprob.terms.facts import Exclusion, Fact, Independence, Relation
from symprob.terms.functions import to_sympy
from symprob.terms.space import axes_of

# A sum of probabilities of events. TRUE stands for the constant term.
Weights = dict[Event, fmpq]


class _Translation:
    """An expression as a quotient of polynomials in the probabilities of its events."""

    def __init__(self, expr: Expr) -> None:
        events = (event for prob in probabilities(expr) for event in (prob.joint, prob.given))
        self._events = [event for event in dict.fromkeys(events) if event is not TRUE]
        self._ring = ring_of(len(self._events))
        self._polys = dict(zip(self._events, self._ring.gens(), strict=True)) | {TRUE: self._ring.constant(1)}
        self.value = quotient(expr, self._ring, self._leaf)

    def _leaf(self, node: Expr) -> Quotient:
        if not isinstance(node, Prob):
            raise NotLinearError
        return Quotient.of(self._polys[node.joint], self._polys[node.given])

    def weights(self, poly: Poly) -> Weights:
        if poly.total_degree() > 1:
            raise NotLinearError
        return {TRUE if i == CONSTANT else self._events[i]: value for i, value in linear_form(poly).items()}


def _linear(condition: Condition) -> Iterator[tuple[Weights, str]]:
    expr, operator = condition
    if isinstance(expr, Prob) and expr.given is TRUE:
        yield {expr.event: fmpq(1)}, operator
        return
    translation = _Translation(expr)
    top, bottom = translation.value.top, translation.value.bottom
    if operator in (">=", ">") and any(value < 0 for value in bottom.coeffs()):
        raise NotLinearError
    for poly in factors(top) if operator == "!=" and not top.is_constant() else [top]:
        yield translation.weights(poly), operator


def _constraints(fact: Relation, definitions: Definitions) -> Iterator[tuple[Weights, str]]:
    if fact.entry and isinstance(fact.entry[1], Number) and fact.entry[0].joint != fact.entry[0].given:
        prob, number = fact.entry  # The usual fact needs no algebra.
        yield {prob.joint: fmpq(1), prob.given: -number.value}, "="
        yield from (({condition: fmpq(1)}, "!=") for condition in fact.conditions)
    else:
        for condition in (*where_defined(fact, definitions), claim(fact, definitions)):
            yield from _linear(condition)


class LinearProblem:
    """Raises NotLinearError for facts that it cannot take."""

    def __init__(self, facts: Sequence[Fact], terms: Sequence[Expr] = ()) -> None:
        if any(isinstance(fact, Independence) for fact in facts):
            raise NotLinearError
        self._facts, self._definitions = facts, Definitions(facts)
        relations = [fact for fact in facts if isinstance(fact, Relation)]
        constraints = [item for fact in relations for item in _constraints(fact, self._definitions)]
        probs = [*(prob for fact in relations for prob in fact.probabilities), *probabilities(*terms)]
        variables = dict.fromkeys(variable for fact in facts for variable in fact.variables)
        axes = axes_of([*variables, *variables_in(*terms)], [fact for fact in facts if isinstance(fact, Exclusion)])
        self._cover = Cover(axes, (prob.variables for prob in probs))
        total = dict.fromkeys(self._cover.columns(TRUE), 1) | {CONSTANT: -1}
        equations = [(form, "=") for form in (total, *self._cover.agreements())]
        forms = [(self._forms(weights)[0], operator) for weights, operator in constraints]
        self._region = LinearRegion(self._cover.size, [*equations, *forms])

    def _forms(self, *sums: Weights) -> list[Form]:
        forms: list[Form] = []
        for weights, whole in zip(
            sums, integers(*(dict(enumerate(weights.values())) for weights in sums)), strict=True
        ):
            form: Form = {}
            home = self._cover.home({variable for event in weights for variable in event.variables})
            for i, event in enumerate(weights):
                weight = whole.get(i, 0)
                for j in [CONSTANT] if event is TRUE else self._cover.columns(event, home):
                    form[j] = form.get(j, 0) + weight
            forms.append({j: value for j, value in form.items() if value})
        return forms

    def _distribution(self, point: Point) -> Distribution:
        return Distribution([(world, to_sympy(weight)) for world, weight in self._cover.joint(point)], {})

    def _example(self, point: Point | None) -> Example | None:
        return None if point is None else partial(self._distribution, point)

    def example(self) -> Example | None:
        return self._example(self._region.point())

    def covers(self, term: Expr) -> bool:
        if isinstance(term, Prob):
            return self._cover.home(term.variables) is not None
        with suppress(NotLinearError):
            self._linear_parts(term)
            return all(map(self.covers, probabilities(term)))
        return False

    def _linear_parts(self, term: Expr) -> tuple[list[Weights], Weights, Weights]:
        """What must not be 0 for the term to be defined, and its top and its bottom."""
        needs = [item for condition in defined(term, self._definitions) for item in _linear(condition)]
        if any(operator != "!=" for _, operator in needs):
            raise NotLinearError
        translation = _Translation(self._definitions.evaluate(term))
        top, bottom = map(translation.weights, (translation.value.top, translation.value.bottom))
        return [weights for weights, _ in needs], top, bottom

    def judge(self, term: Expr, enclosure: list[Expr] | None) -> Judgement:
        needs, *quotient = self._linear_parts(term)
        nonzero = [self._forms(weights)[0] for weights in needs]
        start = self._region.point(nonzero)
        if start is None:
            return UNDEFINED
        top, bottom = self._forms(*quotient)
        try:
            low, high = self._region.ends(top, bottom, start, nonzero)
        except NotLinearError:  # The divisor takes both signs.
            from symprob.solve.engines.polynomial import PolynomialProblem

            return PolynomialProblem(self._facts, [term]).judge(term, enclosure)
        return between(low.value, high.value, self._example(low.point), self._example(high.point))
