"""Using a density or a distribution function that an earlier part has found, or that a course would find first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import sympy

from symprob.algebra.calculus.pieces import strips
from symprob.algebra.calculus.piecewise import joined
from symprob.derive.calculus.desk import Desk
from symprob.derive.calculus.ranges import is_plain, subjects
from symprob.derive.neatening import without_ones
from symprob.derive.rules import calculus as rules
from symprob.derive.rules import general
from symprob.errors import LimitError
from symprob.model.laws.translation import Translation, splits
from symprob.terms.comparisons import Compare, identity, rewrite_sides
from symprob.terms.derivations import AsFunction, Derivation, Rewrite
from symprob.terms.evaluation import TURNED
from symprob.terms.events import TRUE, Event, conjuncts
from symprob.terms.expressions import (
    ONE,
    Call,
    Density,
    Expect,
    Expr,
    Integral,
    Prob,
    Random,
    add,
    multiply,
    nodes,
    random_variables,
    rewrite,
    subtract,
)
from symprob.terms.outcomes import FOUND_EARLIER
from symprob.terms.places import places, shape
from symprob.terms.variables import Reals

Lines = Sequence[Rewrite] | None


def found_earlier(goal: Expr, desk: Desk) -> Expr | None:
    """The same function, as an earlier part asked for it."""
    unfolded = desk.sources.unfolder.term
    asked = (unfolded(term) for key, term in desk.earlier.items() if isinstance(key, AsFunction))
    return next((term for term in asked if shape(term) == shape(unfolded(goal))), None)


def by_recalling(goal: Expr, desk: Desk) -> Lines:
    if not places(goal) or (asked := found_earlier(goal, desk)) is None:
        return None
    whole, spelt = desk.solutions.found[0], dict(zip(places(asked), places(goal), strict=True))
    if all(place.is_Symbol for place in spelt.values()):
        return [general.recalled(desk.value(goal))]
    point = {whole.joint.letters.symbol(letter): desk.letters.formula(place) for letter, place in spelt.items()}
    for value, region in joined(whole.of(asked), whole.region):
        if value is not None and value.has(sympy.floor, sympy.ceiling):  # It was shown for whole numbers alone.
            return None
        if value is not None and all(desk.region.signs(gap.xreplace(point)) <= s for gap, s in region.conditions):
            formula = rewrite(desk.on(whole).spelt(value), spelt.get)
            return [general.found(without_ones(formula), words=("from ", asked, ", ", FOUND_EARLIER))]
    return None


def by_distribution_function(goal: Prob, desk: Desk) -> Lines:
    """It serves only where the ends have no probability of their own, or are on the side that it counts."""
    event = goal.event
    for subject in subjects(event) if isinstance(event, Compare) else ():
        if not isinstance(event, Compare) or not is_plain(event, subject) or {*"<>"}.isdisjoint(event.operators[0]):
            continue
        is_turned = event.operators[0][0] == ">"
        sides = event.sides[::-1] if is_turned else event.sides
        signs = [TURNED[sign] if is_turned else sign for sign in event.operators]
        place = list(map(identity, sides)).index(identity(subject))
        below, above = (
            [Prob(Compare((subject, end), ("<=",)), goal.given) for end in ends]
            for ends in (sides[:place], sides[place + 1 :])
        )
        term = subtract(above[0] if above else ONE, *below) if below else above[0]
        if all(sign[0] == "<" for sign in signs) and term != goal and found_earlier([*below, *above][0], desk):
            return (
                [rules.known(term, words=("by the distribution function",))]
                if desk.value(term) == desk.value(goal)
                else None
            )
    return None


def by_own_density(goal: Prob | Expect, desk: Desk) -> Lines:
    """A single integral, with the density of the one thing that the goal is about."""
    if isinstance(goal, Expect) and goal.word != "E":
        return None
    for subject in _subjects(goal):
        if not _has_a_density(subject, goal, desk):
            continue
        letter = desk.new_letter(subject, "tmuv")
        density = Density("pdf", (Random(Compare((subject, letter), "=")),), goal.given)
        put = {subject: letter}.get
        event = rewrite_sides(goal.event, put) if isinstance(goal, Prob) else TRUE
        term = ONE if isinstance(goal, Prob) else rewrite(goal.operands[0], put)
        cases = list(desk.cases(density))
        total = add(part for own, side in cases for part in _integrals(desk, own, term, event, side, letter))
        what = "conditional density" if goal.given is not TRUE else "density"
        words = (f"each value times its {what}",) if isinstance(goal, Expect) else (f"the area under the {what}",)
        if found_earlier(density, desk):
            return [rules.by_density(total, words=(*words, ", ", FOUND_EARLIER))]
        return [rules.by_density(total, words=words, premises=tuple(side for _, side in cases))]
    return None


def _subjects(goal: Prob | Expect) -> list[Expr]:
    """The terms that hold all that is random in the goal, the smallest first."""
    if isinstance(goal, Prob):
        return list(subjects(goal.event))[::-1]
    x = goal.operands[0]
    inner = (node for node in dict.fromkeys(nodes(x)) if random_variables(node))
    return [node for node in inner if not random_variables(rewrite(x, {node: ONE}.get))][::-1]


def _has_a_density(subject: Expr, goal: Prob | Expect, desk: Desk) -> bool:
    """Whether its density is the way to go: it is at hand, or it is a conditional one, or that of a maximum."""
    variables = random_variables(subject)
    if len(desk.sources.above((*variables, *goal.given.variables))) < 2:
        return False
    if not all(isinstance(variable.domain, Reals) for variable in variables):
        return False
    if found_earlier(Density("pdf", (Random(Compare((subject, sympy.Dummy()), "=")),), goal.given), desk):
        return True
    if isinstance(subject, Call) and subject.name in ("min", "max") and isinstance(goal, Expect):
        return len(subject.operands) > 1 and all(isinstance(own, Random) for own in subject.operands)
    law, tests = desk.sources.stated.get(variables[0]), conjuncts(goal.given)
    is_at_a_point = bool(tests) and all(isinstance(test, Compare) and test.point is not None for test in tests)
    return (
        isinstance(subject, Random) and is_at_a_point and law is not None and {*goal.given.variables} < {*law.subjects}
    )


def _integrals(desk: Desk, own: Desk, term: Expr, event: Event, density: Derivation, letter: Expr) -> Iterator[Expr]:
    translation, x = Translation(own.letters, {}, {}), own.letters.symbol(letter)
    for region in translation.where(event, own.region):
        for value, part in translation.values(term, region):
            factors = (own.spelt(value) if splits(term) else term, density.expression)
            for low, high, rest in strips(part, x) if value != 0 else ():
                if not all(desk.region.signs(gap) <= signs for gap, signs in rest.conditions):
                    raise LimitError("the limits depend on a case of the parameters")
                body = multiply(factor for factor in factors if factor != ONE)
                yield Integral(body, letter, own.spelt(low), own.spelt(high))
