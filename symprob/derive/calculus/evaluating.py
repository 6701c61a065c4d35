"""Working a sum or an integral out, from the inside."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import sympy

from symprob.algebra.calculus.antiderivatives import antiderivative
from symprob.algebra.calculus.cases import Case
from symprob.algebra.calculus.growth import limit
from symprob.algebra.calculus.integrals import definite
from symprob.algebra.calculus.isolation import coefficients
from symprob.algebra.calculus.kernels import kernels
from symprob.algebra.calculus.neatness import neat
from symprob.algebra.calculus.pieces import between_poles, strips
from symprob.algebra.calculus.regions import NONNEGATIVE, POSITIVE, Condition, Region
from symprob.algebra.calculus.series import as_term, total
from symprob.algebra.calculus.solutions import rising
from symprob.derive.calculus.desk import Desk
from symprob.derive.rules import calculus as rules
from symprob.derive.rules import general
from symprob.errors import LimitError
from symprob.terms.derivations import Rewrite
from symprob.terms.evaluation import evaluate
from symprob.terms.expressions import (
    Between,
    Binding,
    Call,
    Expr,
    Integral,
    Power,
    Ratio,
    Summation,
    add,
    multiply,
    nodes,
    rewrite,
    subtract,
)
from symprob.terms.functions import Phi, UndefinedError
from symprob.terms.outcomes import Words, joined
from symprob.terms.printer import CODE

_MAX_TERMS = 8
_DIVERGES = "the integral diverges"


def by_working_out(goal: Expr, desk: Desk) -> list[Rewrite]:
    return worked_out(goal, desk)


def worked_out(term: Expr, desk: Desk) -> list[Rewrite]:
    """A line for the antiderivatives of the innermost integrals, and one for their values, until none is left."""
    lines: list[Rewrite] = []
    while term.has(Binding):
        places = list(_innermost(term, desk, desk.region, {}))
        if (cut := [_cut_at_poles(place) for place in places]) != [place.node for place in places]:
            term = _replaced(term, iter(cut))
            lines.append(rules.by_density(term, words=("splitting the range at each pole",)))
            continue
        steps = list(map(_step, places))
        if any(step.value.has(sympy.Integral, sympy.Sum) for step in steps):
            is_added = not any(step.is_integral for step in steps)
            words = ("adding the terms" if is_added else "this has no closed form, so it is worked out numerically",)
            words = (_DIVERGES,) if any(step.is_integral and step.value.is_infinite for step in steps) else words
            return [*lines, rules.by_density(desk.value(term), words=words)]
        if any(step.bracket is not None for step in steps):
            shown = _replaced(term, iter([step.node if step.bracket is None else step.bracket for step in steps]))
            how = {step.how for step in steps if step.bracket is not None}
            lines.append(rules.antiderivative(shown, words=(f"an antiderivative{how.pop() if len(how) == 1 else ''}",)))
        if not steps[1:] and steps[0].at_ends is not None:
            lines.append(
                general.substituting(_replaced(term, iter([steps[0].at_ends])), words=("putting in the limits",))
            )
        if not steps[1:] and steps[0].standard is not None:
            lines.append(
                general.collecting(_replaced(term, iter([steps[0].standard])), words=("gathering the powers",))
            )
        term = _replaced(term, iter([step.spelt for step in steps]))
        reasons = joined(dict.fromkeys(step.words for step in steps if step.words), " and ")
        lines.append((rules.by_density if steps[0].is_integral else rules.by_mass)(term, words=reasons))
    return lines


class _Place(NamedTuple):
    """An innermost sum or integral, as a formula in x. `inside` is the `region` with x between its ends."""

    node: Expr
    formula: Expr
    x: Expr
    low: Expr
    high: Expr
    region: Region
    inside: Region
    spelt: Callable[[Expr], Expr]
    is_nested: bool


class _Step(NamedTuple):
    node: Expr
    value: Expr
    spelt: Expr
    bracket: Expr | None
    words: Words
    is_integral: bool
    standard: Expr | None
    how: str  # that the antiderivative is found
    at_ends: Expr | None


def _replaced(term: Expr, new: Iterator[Expr]) -> Expr:
    return rewrite(
        term, lambda node: next(new) if isinstance(node, Binding) and not node.args[0].has(Binding) else None
    )


def _innermost(term: Expr, desk: Desk, region: Region, outer: dict[Expr, Expr]) -> Iterator[_Place]:
    if not isinstance(term, Binding):
        yield from (step for part in term.args if part.has(Binding) for step in _innermost(part, desk, region, outer))
        return
    body, letter, *ends = term.args
    is_integral = not isinstance(term, Summation)
    x = sympy.Dummy(letter.name, **{"real" if is_integral else "integer": True})
    symbols = {**outer, letter: x}

    def formula(own: Expr) -> Expr:
        return evaluate(own, lambda node: symbols[node] if node in symbols else desk.letters.value(node))

    def spelt(own: Expr) -> Expr:
        return desk.spelt(own, {symbol: name for name, symbol in symbols.items()})

    low, high = map(formula, ends)
    gaps = (gap for gap in (x - low, high - x) if not gap.has(sympy.oo, -sympy.oo))
    inside = Region((*region.conditions, *(Condition(gap, POSITIVE if is_integral else NONNEGATIVE) for gap in gaps)))
    if body.has(Binding):
        yield from _innermost(body, desk, inside, symbols)
        return
    if any(
        isinstance(node, sympy.Expr) and node.is_Atom and not (node.is_Symbol or node.is_number)
        for node in nodes(formula(body))
    ):
        raise LimitError("a part of what is summed is not yet a formula")
    yield _Place(term, formula(body), x, low, high, region, inside, spelt, bool(outer))


def _cut_at_poles(place: _Place) -> Expr:
    """An antiderivative says nothing across a pole."""
    parts = between_poles(place.formula, place.inside, place.x)
    if len(parts) < 2:
        return place.node
    found = [strip for part in rising(parts, [place.x]) for strip in strips(part, place.x)]
    if not all(place.region.is_within(strip.region) for strip in found):
        raise LimitError("whether a pole is in the range depends on a case")
    return add(Integral(*place.node.args[:2], place.spelt(low), place.spelt(high)) for low, high, _ in found)


def _step(place: _Place) -> _Step:
    term, own, x, low, high, region, inside, spelt, is_nested = place
    is_integral, case = not isinstance(term, Summation), Case(region)
    try:
        value = neat((definite if is_integral else total)(own, x, low, high, case))
    except UndefinedError as error:  # An inner integral was infinite.
        raise LimitError(str(error)) from None
    primitive, reason = _primitive(own, x, low, high, inside) if is_integral else (None, _series(own, x, high))
    reason = _DIVERGES if is_integral and primitive is None and value.is_infinite else reason
    words: Words = (reason,) * bool(reason)
    if reason.startswith("the Gamma") and (inner := _substituted(own, x, inside)) is not None:
        words = (
            "substituting u = ",
            spelt(inner),
            ", this is a ",
            "normal" if inner.has(sympy.log(x)) else "Gamma",
            " integral",
        )
    bracket = None if primitive is None else Between(spelt(primitive), *term.args[1:])
    standard = None if is_integral or high is not sympy.oo else _in_standard_form(term, own, x, low, spelt)
    shown = value if value.has(sympy.Integral, sympy.Sum) else spelt(value)
    ends = [] if primitive is None or is_nested else _at_the_ends(primitive, x, low, high, case)
    at_ends = subtract(*map(spelt, ends)) if ends else None
    how = ", by parts" if primitive is not None and _is_by_parts(own, x, inside) else ""
    is_new = at_ends is not None and CODE(at_ends) != CODE(shown)
    return _Step(term, value, shown, bracket, words, is_integral, standard, how, at_ends if is_new else None)


def _at_the_ends(primitive: Expr, x: Expr, low: Expr, high: Expr, case: Case) -> list[Expr]:
    """Nothing where one of the two is 0, since the other is then the value."""
    ends = [neat(limit(primitive, x, end, side, case)) for end, side in ((high, -1), (low, 1))]
    return ends if all(end != 0 and not end.has(sympy.oo, -sympy.oo) for end in ends) else []


def _is_by_parts(formula: Expr, x: Expr, inside: Region) -> bool:
    """A polynomial times an exponential or a wave, or times a logarithm."""
    for kernel, terms in kernels(formula, x, inside).items():
        is_decay = len(coefficients(kernel.exponent, x, 1) or ()) == 2 and kernel.other == 1
        is_wave = isinstance(kernel.other, sympy.sin | sympy.cos) and kernel.exponent == 0
        if not kernel.powers and (((is_decay or is_wave) and any(terms[1:])) or isinstance(kernel.other, sympy.log)):
            return True
    return False


def _substituted(formula: Expr, x: Expr, inside: Region) -> Expr | None:
    """What a change of variable takes for u: the power of x in a Weibull, or the logarithm in a lognormal."""
    exponents = {kernel.exponent for kernel in kernels(formula, x, inside)}
    if len(exponents) != 1 or coefficients(exponent := exponents.pop(), x, 2) is not None:
        return None
    return sympy.log(x) if exponent.has(sympy.log(x)) else neat(-exponent)


def _in_standard_form(term: Expr, formula: Expr, k: Expr, low: Expr, spelt: Callable[[Expr], Expr]) -> Expr | None:
    """A series whose letter is in several powers, as a constant times Σ r^k or Σ r^k/k!."""
    own, letter = as_term(formula, k), term.args[1]
    powers = [part for part in nodes(term.args[0]) if isinstance(part, Power | Call) and part.args[1].has(letter)]
    if own.other != 1 or own.above or own.terms[1:] or own.below not in ([], [k]) or len(powers) < 2 + len(own.below):
        return None
    if not low.is_Integer or own.ratio == 1:
        return None
    start = sympy.S.Zero if own.below else low
    body = Power(spelt(neat(own.ratio)), subtract(letter, spelt(start)) if start else letter)
    series = Summation(Ratio(body, Call.of("factorial", letter)) if own.below else body, *term.args[1:])
    scale = neat(own.terms[0] * own.ratio**start)
    return multiply((*[spelt(scale)] * (scale != 1), series))


def _primitive(formula: Expr, x: Expr, low: Expr, high: Expr, inside: Region) -> tuple[Expr | None, str]:
    """A standard integral is cited, where its antiderivative would tell a reader nothing."""
    if not formula.has(x):
        return None, ""
    is_bell = any(len(coefficients(part.args[0], x, 2) or ()) == 3 for part in formula.atoms(sympy.exp))
    if is_bell and low.is_infinite and high.is_infinite:
        if any(part.has(x) for part in formula.atoms(Phi)):
            return None, "a standard integral of Φ against a normal density"
        return None, "completing the square, since a normal density integrates to 1"
    if (low, high) == (0, sympy.oo) and _is_a_gamma_integral(formula, x, inside):
        return None, "the Gamma integral: ∫₀^∞ xⁿ exp(−c x) dx = n!/cⁿ⁺¹"
    found = antiderivative(formula, x, Case(inside))
    if found is not None and len(sympy.Add.make_args(sympy.expand(found))) <= _MAX_TERMS:
        return _by_terms(found, x), ""
    if found is not None and not formula.has(sympy.exp) and (low, high) != (0, 1):
        return None, "multiplying out, and integrating term by term"
    return None, "the Gamma integral" if high.is_infinite else "the Beta integral" if (low, high) == (
        0,
        1,
    ) else "integrating"


def _is_a_gamma_integral(formula: Expr, x: Expr, inside: Region) -> bool:
    """x² exp(−c x) or a higher power, whose antiderivative is long."""
    if formula == 0:
        return False
    (kernel, terms), *others = kernels(formula, x, inside).items()
    line = coefficients(kernel.exponent, x, 1) or []
    is_plain = not others and not kernel.powers and kernel.other == 1 and len(line) == 2
    return is_plain and len(terms) > 2 and not any(terms[:-1]) and inside.sign(line[1]) == -1


def _by_terms(primitive: Expr, x: Expr) -> Expr:
    """A polynomial stays multiplied out, so that each term shows where it came from."""
    flat = sympy.expand(primitive)
    return flat if flat.is_polynomial(x) else neat(primitive)


def _series(formula: Expr, k: Expr, high: Expr) -> str:
    term = as_term(formula, k)
    if term.other != 1:
        return "summing"
    if high.is_Integer and formula.free_symbols == {k} and term.below:
        return "adding the terms"
    if term.below:
        is_binomial = any((own + k).has(k) is False for own in term.below)
        if is_binomial or term.above:
            return "the binomial theorem" if is_binomial else "the binomial series"
        return "the series for exp" if high.is_infinite else "adding the terms"
    if term.ratio == 1:
        return "the sums of powers" if term.terms[1:] else "the terms are equal"
    if not term.terms[1:]:
        return "a geometric series"
    return "adding the terms" if high.is_number and high.is_finite else "derivatives of the geometric series"
