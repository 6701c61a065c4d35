"""The normal approximation: an event as a range of one sum, and the area over that range under the normal curve."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce
from typing import NamedTuple

import sympy

from symprob.terms.comparisons import Compare, as_term, identity
from symprob.terms.evaluation import TURNED, evaluate
from symprob.terms.events import Event, Is, Not, Or, conjuncts, negation
from symprob.terms.expressions import (
    ONE,
    ZERO,
    Call,
    Expr,
    Negative,
    Product,
    Random,
    Ratio,
    Sum,
    add,
    nodes,
    parameters,
    random_variables,
    subtract,
    value_of,
)
from symprob.terms.facts import Fact
from symprob.terms.functions import Phi
from symprob.terms.variables import Finite, Integers, Variable
from symprob.terms.writing import written


class End(NamedTuple):
    place: Expr
    is_included: bool


class Stretch(NamedTuple):
    """That the subject lies between the ends, or else outside them. None is no end."""

    subject: Expr
    low: End | None
    high: End | None
    is_outside: bool = False


class Lattice(NamedTuple):
    """The numbers `start + k step`, for whole k."""

    start: Expr
    step: Expr


WHOLE_NUMBERS = Lattice(sympy.S.Zero, sympy.S.One)


def stretch_of(event: Event) -> Stretch | None:
    if isinstance(event, Not):
        inner = stretch_of(event.event)
        return inner and _turned(inner)
    if isinstance(event, Or):
        inner = _both(own and _turned(own) for own in map(stretch_of, event.parts))
        return inner and _turned(inner)
    if isinstance(event, Is) and event.variable.is_numeric:
        return _compared(value_of(event.variable), "=", as_term(event.value))
    if not isinstance(event, Compare):
        return _both(map(stretch_of, parts)) if (parts := conjuncts(event))[1:] else None
    links = zip(event.sides, event.operators, event.sides[1:], strict=False)
    return _both(_compared(*link) for link in links)


def _turned(own: Stretch) -> Stretch:
    if own.low and own.high:
        return own._replace(is_outside=not own.is_outside)
    low, high = (end and End(end.place, not end.is_included) for end in (own.high, own.low))
    return Stretch(own.subject, low, high)


def _both(parts: Iterable[Stretch | None]) -> Stretch | None:
    first, *rest = parts
    if not rest or first is None:
        return first
    second = rest[0]
    if rest[1:] or second is None or identity(first.subject) != identity(second.subject):
        return None
    is_pair = not (first.low and second.low) and not (first.high and second.high)
    return Stretch(first.subject, first.low or second.low, first.high or second.high) if is_pair else None


def _compared(left: Expr, operator: str, right: Expr) -> Stretch | None:
    if operator == "in":
        return None
    if random_variables(right):
        if random_variables(left):
            return _compared(subtract(left, right), operator, ZERO)
        return _compared(right, TURNED[operator], left)
    if operator in ("=", "!="):
        return Stretch(left, End(right, True), End(right, True), operator == "!=")
    if isinstance(left, Call) and left.name == "abs":
        inner = left.operands[0]
        parts = inner.args if isinstance(inner, Sum) else (inner,)
        middle = [p.args[0] if isinstance(p, Negative) else Negative(p) for p in parts if not random_variables(p)]
        ends = (End(add((*middle, gap)), operator in ("<=", ">")) for gap in (Negative(right), right))
        return Stretch(add(filter(random_variables, parts)), next(ends), next(ends), operator[0] == ">")
    end = End(right, "=" in operator)
    return Stretch(left, end, None) if operator[0] == ">" else Stretch(left, None, end)


def is_linear(term: Expr) -> bool:
    """A normal curve is the limit for sums, and not for a product or a maximum of them."""
    if isinstance(term, Random) or not random_variables(term):
        return True
    if isinstance(term, Sum):
        return term.args[2:] != () or all(map(is_linear, term.args)) or all(map(random_variables, term.args))
    inner = [arg for arg in term.args if random_variables(arg)]
    is_scaled = isinstance(term, Product | Negative) or (isinstance(term, Ratio) and inner == [term.args[0]])
    return is_scaled and len(inner) == 1 and is_linear(inner[0])


def lattice_of(term: Expr, of_variable: Callable[[Variable], Lattice | None]) -> Lattice | None:
    """The evenly spaced numbers that hold all the values of a weighted sum."""
    if not random_variables(term):
        return Lattice(evaluate(term), sympy.S.Zero)
    if isinstance(term, Random):
        return of_variable(term.event.variables[0]) if term.event.is_variable else WHOLE_NUMBERS
    parts = [own for arg in term.args if (own := lattice_of(arg, of_variable))]
    if len(parts) < len(term.args) or not isinstance(term, Sum | Product | Negative | Ratio):
        return None
    if isinstance(term, Sum):
        return Lattice(sum(start for start, _ in parts), reduce(sympy.gcd, (step for _, step in parts)))
    if sum(step != 0 for _, step in parts) > 1 or (isinstance(term, Ratio) and parts[1].step != 0):
        return None
    start = term.evaluated(*(start for start, _ in parts))
    step = term.evaluated(*(start + step for start, step in parts)) - start
    return Lattice(start, -step if step.could_extract_minus_sign() else step)


def own_lattice(variable: Variable) -> Lattice | None:
    if isinstance(variable.domain, Integers) or variable.is_boolean:
        return WHOLE_NUMBERS
    if not isinstance(variable.domain, Finite) or not variable.is_numeric:
        return None
    first, *rest = (evaluate(as_term(value)) for value in variable.values)
    return Lattice(first, reduce(sympy.gcd, (abs(value - first) for value in rest), sympy.S.Zero))


def least_of(term: Expr) -> Expr:
    """A weighted sum is never below this, whatever values its variables take."""
    symbols = {node: sympy.Dummy() for node in nodes(term) if isinstance(node, Random)}
    formula = evaluate(term, symbols.get)
    found = formula.xreplace(dict.fromkeys(symbols.values(), sympy.S.Zero))
    for node, x in symbols.items():
        if weight := formula.diff(x):
            found += weight * _ends(node.event)[bool(weight.is_negative)]
    return found


def _ends(event: Event) -> tuple[Expr, Expr]:
    if not event.is_variable or (variable := event.variables[0]).is_boolean:
        return sympy.S.Zero, sympy.S.One
    if not isinstance(variable.domain, Finite):
        return variable.domain.low, variable.domain.high
    values = [evaluate(as_term(value)) for value in variable.values]
    return min(values), max(values)


def corrected(stretch: Stretch, lattice: Lattice) -> Stretch:
    """Each end goes halfway between the last value inside and the first outside. A letter is taken to be a value."""

    def moved(end: End | None, inward: int) -> End | None:
        if end is None:
            return None
        place = evaluate(end.place)
        steps = inward * (place - lattice.start) / lattice.step
        if steps.is_number:
            inside = sympy.ceiling(steps) if end.is_included else sympy.floor(steps) + 1
        else:
            inside = steps + int(not end.is_included)
        return End(written(sympy.expand(lattice.start + inward * (inside - sympy.S.Half) * lattice.step), True), False)

    return stretch._replace(low=moved(stretch.low, 1), high=moved(stretch.high, -1))


def as_event(stretch: Stretch) -> Event:
    subject, low, high, is_outside = stretch
    if low and not high:
        return Compare((subject, low.place), (">=" if low.is_included else ">",))
    ends = [end for end in (low, high) if end]
    sides = (*([low.place] if low else []), subject, ends[-1].place)
    inside = Compare(sides, ("<=" if end.is_included else "<" for end in ends))
    return negation(inside) if is_outside else inside


def area(stretch: Stretch, score: Callable[[Expr], Expr]) -> Expr:
    """`score` standardises a place."""
    low, high = (end and Call.of("Phi", score(end.place)) for end in (stretch.low, stretch.high))
    if stretch.is_outside:
        return add((low, ONE, Negative(high)))
    return high if low is None else subtract(ONE if high is None else high, low)


def share(stretch: Stretch, below: Stretch | None, score: Callable[[Expr], Expr]) -> Expr:
    return area(stretch, score) if below is None else Ratio(area(stretch, score), area(below, score))


def overlap(first: Stretch, second: Stretch) -> Stretch | None:
    lows, highs = ([end for end in pair if end] for pair in ((first.low, second.low), (first.high, second.high)))
    if first.is_outside or second.is_outside or identity(first.subject) != identity(second.subject):
        return None
    if not all(evaluate(end.place).is_number for end in (*lows, *highs)):
        return None
    low = max(lows, key=lambda end: evaluate(end.place), default=None)
    high = min(highs, key=lambda end: evaluate(end.place), default=None)
    is_empty = low and high and evaluate(low.place) >= evaluate(high.place)
    return None if is_empty else Stretch(first.subject, low, high)


def simplest(term: Expr, facts: Iterable[Fact]) -> Expr:
    """A formula with its roots and its Φ(−z) tidied, by what the facts say of the signs of its letters."""
    from symprob.model.laws.letters import Letters

    letters = Letters(
        [fact for fact in facts if not fact.variables and not set(fact.parameters).isdisjoint(parameters(term))]
    )

    def upright(z: Expr) -> Expr:
        z = sympy.powsimp(sympy.factor_terms(z))
        return 1 - Phi(-z) if z.could_extract_minus_sign() else Phi(z)

    return letters.plain(letters.inner(evaluate(term)).replace(Phi, upright))
