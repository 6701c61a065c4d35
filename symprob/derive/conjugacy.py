"""Bayes' rule for a continuous chance with a Beta prior."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from flint import fmpq

from symprob.derive.elimination import structure_of
from symprob.derive.reduction import reduce, value_of
from symprob.model.cpts import Cpts
from symprob.model.distributions.families import FAMILIES
from symprob.terms.evaluation import evaluate, number, uses_decimals, written
from symprob.terms.events import TRUE, Each, Event, Not, Observed, Variable, Within, as_value, conjuncts
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    TWO,
    ZERO,
    Call,
    Expr,
    Named,
    Number,
    Power,
    Prob,
    Product,
    Random,
    Ratio,
    add,
    multiply,
    rewrite,
    subtract,
)
from symprob.terms.nodes import Distributed
from symprob.terms.results import Step, Words

Shapes = tuple[Expr, Expr]
# The probability of an event as terms: each a factor, with the heads and tails of each chance.
Likelihoods = Callable[[Event], Iterable[tuple[Expr, Mapping[Variable, Shapes]]]]


class Conjugacy:
    """`posterior_of` gives the solver's shapes for a chance given an event, if that is a Beta distribution."""

    def __init__(self, cpts: Cpts, posterior_of: Callable[[Variable, Event], Shapes | None]) -> None:
        self._cpts, self._posterior_of = cpts, posterior_of

    def _known(self, term: Expr) -> Expr:
        defined = self._cpts.definitions.given
        return rewrite(term, lambda node: self._known(defined[node][0]) if node.is_Symbol and node in defined else None)

    def _prior(self, chance: Variable) -> Distributed:
        fact = self._cpts.graph.mechanisms[chance]
        assert isinstance(fact, Distributed)
        return fact

    def tosses(self, chance: Variable, event: Event) -> tuple[list[Expr], Expr, Expr] | None:
        """If the event only observes tosses with this chance: their binomial coefficients, heads and tails."""
        ways: list[Expr] = []
        heads: list[Expr] = []
        tails: list[Expr] = []
        parts = list(dict.fromkeys(conjuncts(event)))
        for part in parts:
            fact = self._cpts.graph.mechanisms.get(part.variables[0]) if len(part.variables) == 1 else None
            value = as_value(part)
            if (
                not isinstance(fact, Distributed)
                or fact.parents != (chance,)
                or not (value or isinstance(part, Observed))
            ):
                return None
            count = number(value[0].values[value[1]].number or fmpq(0)) if value else self._known(part.term)  # type: ignore[attr-defined]
            trials = self._known(fact.arguments[0]) if fact.family == "Binomial" else ONE
            ways += [Call.of("choose", trials, count)] if fact.family == "Binomial" else []
            pair = (count, _simple(subtract(trials, count)))
            heads, tails = (
                [*old, new]
                for old, new in zip(
                    (heads, tails), pair if isinstance(fact.arguments[-1], Random) else pair[::-1], strict=True
                )
            )
        return (
            (ways, _simple(add(heads)), _simple(add(tails)))
            if len({part.variables for part in parts}) == len(parts)
            else None
        )

    def posterior(self, chance: Variable, given: Event, depth: int) -> tuple[list[Step], Shapes] | None:
        goal, theta, fact = Prob(Each(chance), given), Random(Each(chance)), self._prior(chance)
        a, b = map(self._known, fact.arguments)
        if given is TRUE:
            return [Step(goal, Call.of("Beta", a, b), "given", ("given",), (fact,), depth)], (a, b)
        tosses, solved = self.tosses(chance, given), self._posterior_of(chance, given)
        if solved is None:
            return None
        ways, heads, tails = tosses or (
            [],
            *(written(new - evaluate(old)) for new, old in zip(solved, (a, b), strict=True)),
        )

        def kernel(up: Expr, down: Expr) -> list[Expr]:
            return [Power(theta, up), Power(subtract(ONE, theta), down)]

        nodes = structure_of(self._cpts, self._cpts.ancestors(given.variables))
        prior = Ratio(multiply(kernel(subtract(a, ONE), subtract(b, ONE))), Call.of("B", a, b))
        shapes = add((a, heads)), add((b, tails))
        tidied = _simple(shapes[0]), _simple(shapes[1])
        several = len(conjuncts(given)) > 1
        likelihood = "the tosses are independent given " if several else "the likelihood, and the prior density of "
        lines: list[tuple[Expr, str, Words, Sequence[object]]] = [
            (multiply((ALPHA, Prob(given, Each(chance)), Prob(Each(chance)))), "bayes", ("Bayes' rule",), ()),
            (
                Product(ALPHA, *ways, *kernel(heads, tails), prior),
                "independence" if several else "given",
                (likelihood, Each(chance)),
                nodes,
            ),
            (
                Product(ALPHA, *kernel(*(_simple(subtract(shape, ONE)) for shape in tidied))),
                "algebra",
                ("adding the powers; the constants go into α",),
                (),
            ),
            (Call.of("Beta", *shapes), "normalization", ("the one density of that shape",), ()),
            (Call.of("Beta", *tidied), "arithmetic", (), ()),
        ]
        steps = [Step(goal, term, rule, words, tuple(facts), depth) for term, rule, words, facts in lines]  # type: ignore[arg-type]
        return steps[: 4 if str(lines[3][0]) == str(lines[4][0]) else 5], tidied

    def integral(self, factor: Expr, counts: Mapping[Variable, Shapes]) -> Expr:
        parts = [written(factor)] if factor != 1 or not counts else []
        for chance, (heads, tails) in counts.items():
            a, b = map(self._known, self._prior(chance).arguments)
            parts.append(Ratio(Call.of("B", add((a, written(heads))), add((b, written(tails)))), Call.of("B", a, b)))
        return multiply(parts)

    def formula(self, term: Expr, chance: Variable, given: Event, depth: int) -> list[Step] | None:
        """A summary of the posterior, or a probability under it, by the Beta distribution's own formula."""
        found = self.posterior(chance, given, depth=1)
        line = found and (
            self._summary(term, chance, *found[1])
            if isinstance(term, Named)
            else self._probability(term, chance, *found[1])
        )
        if not found or not line:
            return None
        facts = structure_of(self._cpts, self._cpts.ancestors(term.variables)) if isinstance(term, Prob) else ()
        return [*found[0], Step(term, line[0], "integration", (line[1],), facts, depth), *reduce(term, line[0], depth)]

    @staticmethod
    def _summary(term: Named, chance: Variable, a: Expr, b: Expr) -> tuple[Expr, str] | None:
        caption, total = term.args[0], add((a, b))
        variance = Ratio(Product(a, b), Product(Power(total, TWO), add((total, ONE))))
        formulas = {
            "E": (Ratio(a, total), "the mean of Beta(a, b) is a / (a + b)"),
            "Var": (variance, "the variance of Beta(a, b) is a b / ((a + b)^2 (a + b + 1))"),
            "SD": (Call.of("sqrt", variance), "the variance of Beta(a, b) is a b / ((a + b)^2 (a + b + 1))"),
            "mode": (
                Ratio(subtract(a, ONE), subtract(total, TWO)),
                "the density of Beta(a, b) peaks at (a − 1) / (a + b − 2)",
            ),
        }
        return formulas.get(caption.word) if caption.operands == (Random(Each(chance)),) else None

    def _probability(self, prob: Prob, chance: Variable, a: Expr, b: Expr) -> tuple[Expr, str] | None:
        if isinstance(prob.event, Within):
            return _interval(prob.event, a, b)
        if isinstance(prob.event, Not) and isinstance(prob.event.event, Within):
            inside = _interval(prob.event.event, a, b)
            return inside and (subtract(ONE, inside[0]), f"all but {inside[1]}")
        tosses = self.tosses(chance, prob.event)
        if tosses is None or not set(prob.event.variables).isdisjoint(prob.given.variables):
            return None
        ways, heads, tails = tosses
        if not ways and {heads, tails} == {ONE, ZERO}:
            mean = "the mean" if heads == ONE else "1 less the mean"
            return Ratio(a if heads == ONE else b, add((a, b))), f"for one toss, {mean} of the Beta distribution"
        ratio = Ratio(multiply((*ways, Call.of("B", add((a, heads)), add((b, tails))))), Call.of("B", a, b))
        return ratio, "total probability: the likelihood, integrated against that density"


def _interval(event: Within, a: Expr, b: Expr) -> tuple[Expr, str] | None:
    """With whole shapes, the area to the left of x is the chance of at least a heads in a + b − 1 tosses."""
    if (
        not all(isinstance(shape, Number) and shape.value.q == 1 for shape in (a, b))
        or b.value > 500
        or not event.low < event.high
    ):
        return None
    trials = a.value + b.value - 1

    def area(x: fmpq) -> Expr:
        if not 0 < x < 1:
            return ONE if x >= 1 else ZERO
        terms = (
            FAMILIES["Binomial"].spelt(number(fmpq(k)), number(trials), number(x, uses_decimals(*event.sides)))
            for k in range(int(a.value), int(trials) + 1)
        )
        return add(terms)

    return area(event.high) if event.low <= 0 else subtract(
        area(event.high), area(event.low)
    ), "the area under the density, integrated by parts"


def _simple(term: Expr) -> Expr:
    value = value_of(term)
    return written(value if value.is_number else value.expand())
