"""Setting up a sum or an integral with its limits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations

import sympy

from symprob.algebra.calculus.elimination import product
from symprob.algebra.calculus.neatness import neat, size
from symprob.algebra.calculus.pieces import Piece, strips, without
from symprob.algebra.calculus.polar import circling, in_polar
from symprob.algebra.calculus.regions import ZERO, Region, is_whole
from symprob.derive.calculus.desk import Desk
from symprob.derive.neatening import without_ones
from symprob.errors import LimitError
from symprob.limits import attempt
from symprob.model.laws.translation import Translation, single_conditions, splits
from symprob.terms.evaluation import evaluate
from symprob.terms.events import Event, all_of, conjuncts, variables_of
from symprob.terms.expressions import (
    Binding,
    Bound,
    Call,
    Expr,
    Integral,
    Sum,
    Summation,
    add,
    multiply,
    nodes,
    random_variables,
    rewrite,
    value_of,
)

_MAX_VARIABLES, _MAX_TERMS, _FEW_VALUES = 3, 8, 5
_WORTH_TIDYING = 4
_STEPS = ("floor", "ceil")


def set_up(desk: Desk, term: Expr, event: Event, given: Event, held: Sequence[Event] = ()) -> Expr:
    """The sum or the integral that `Joint.mean` stands for, in the order that needs the fewest parts."""
    variables = (*random_variables(term), *variables_of((event, given, *held)))
    found: list[Expr] = []
    order = desk.values.order(given) + len(held)  # An atom outweighs a density.
    for translation, integrand in desk.joint.integrands(variables, all_of((event, given))):
        region = desk.region
        for variable in (v for v, x in translation.symbols.items() if x in integrand.symbols):
            desk.letter(variable)
        tests = [Piece(sympy.S.One, own) for own in translation.where(event, region)]
        points = [translation.held(part, region) for part in (*single_conditions(given), *held)]
        weights = translation.function(term, region)
        stairs, symbols = translation.stairs(region), [*translation.steps.values(), *integrand.symbols]
        for step in translation.steps.values():
            desk.step_letter(step)
        if len(symbols) - len([own for own in (tests, *points) if own and _equations(own[0])]) > _MAX_VARIABLES + len(
            conjuncts(event)
        ):
            raise LimitError("this has too many variables to write out")
        for value in weights:
            mark = sympy.Dummy(positive=True)  # The term stays apart from the density, as on the board.
            pieces = product([*integrand.factors(), tests, *points, *stairs, [value._replace(weight=mark)]], region)
            for piece in (own for own in pieces if len(own.points) == order):
                polar = _in_polar(desk, piece._replace(weight=piece.weight.xreplace({mark: value.weight})), symbols)
                found += _simplest(desk, piece, symbols, mark, value.weight) if polar is None else polar
    if len(found) > _MAX_TERMS:
        raise LimitError("this has too many parts to write out")
    found = [own for part in found for own in (part.args if isinstance(part, Sum) and part.has(Integral) else [part])]
    return add(sorted(_joined(found), key=_start))


def _joined(terms: list[Expr]) -> list[Expr]:
    """Two integrals of one formula are one, where the second starts as the first ends."""
    for first, second in permutations((term for term in terms if isinstance(term, Integral)), 2):
        if first.args[:2] == second.args[:2] and first.args[3] == second.args[2]:
            others = [term for term in terms if term is not first and term is not second]
            return _joined([*others, Integral(*first.args[:3], second.args[3])])
    return terms


def _start(term: Expr) -> Expr:
    """Parts are written from left to right, where their ends are numbers."""
    low = evaluate(term.args[2]) if isinstance(term, Binding) and not term.args[2].free_symbols else sympy.oo
    return low if low.is_comparable or low.is_infinite else sympy.oo


def _in_polar(desk: Desk, piece: Piece, symbols: Sequence[Expr]) -> list[Expr] | None:
    plane = circling([piece], symbols)
    if plane is None or (pieces := in_polar(piece, plane, *desk.polar_letters())) is None:
        return None
    order = [*(x for x in symbols if x not in plane), *desk.polar_letters()[::-1]]
    return [term for own in pieces for term in _simplest(desk, own, order, sympy.Dummy(), sympy.S.One)]


def _simplest(desk: Desk, piece: Piece, symbols: Sequence[Expr], mark: Expr, value: Expr) -> list[Expr]:
    options, failure = [], None
    for order in permutations(symbols) if len(symbols) <= _MAX_VARIABLES + 1 else [symbols]:
        try:
            own = _without_points(piece._replace(weight=piece.weight.xreplace({mark: _Apart(value)})), order)
            options.append(
                [term for part, rest in own for term in _nested(desk, _body(desk, part.weight), part.region, rest)]
            )
        except LimitError as error:
            failure = error
        if options and len(options[-1]) == 1 and _is_closed(desk, options[-1][0]):
            return options[-1]
    if not options:
        raise failure or LimitError
    return min(options, key=lambda terms: (not all(_is_closed(desk, term) for term in terms), len(terms)))


def _is_closed(desk: Desk, term: Expr) -> bool:
    """Whether the inner integrals have closed forms. One of a floor has none, but a sum over its steps does."""
    bodies = (node.args[0] for node in nodes(term) if isinstance(node, Integral))
    if any(isinstance(own, Call) and own.name in _STEPS and own.has(Bound) for body in bodies for own in nodes(body)):
        return False
    with attempt():
        return sum(isinstance(node, Binding) for node in nodes(term)) < 2 or bool(desk.values.of(term))
    return False


class _Apart(sympy.Function):  # type: ignore[misc]
    """A factor that SymPy is not to multiply into the others."""


def _body(desk: Desk, weight: Expr) -> Expr:
    if len(values := sorted(weight.atoms(_Apart), key=sympy.default_sort_key)) > 1:  # One for each root of a condition.
        zeros = dict.fromkeys(values, sympy.S.Zero)
        return add(_body(desk, own * weight.xreplace(zeros | {own: sympy.S.One})) for own in values)
    if values:
        weight = values[0] * weight.xreplace({values[0]: sympy.S.One})
    factors = sympy.Mul.make_args(weight)
    own = [factor.args[0] for factor in factors if isinstance(factor, _Apart)]
    rest = sympy.Mul(*(factor for factor in factors if not isinstance(factor, _Apart)))
    if (typed := _as_typed(desk, rest)) is not None:
        return multiply((*(desk.spelt(factor) for factor in own if factor != 1), typed))
    rest = neat(rest) if size(neat(rest)) < size(rest) - _WORTH_TIDYING else rest
    return multiply(desk.spelt(factor) for factor in (*own, rest) if factor != 1)


def _as_typed(desk: Desk, formula: Expr) -> Expr | None:
    """The user's own spelling, if this is just a piece of a law that they stated."""
    for law in (law for law in desk.sources.stated.values() if not law.is_cumulative and not law.given):
        translation = Translation(
            desk.letters, {}, {variable: desk.joint.symbol(variable) for variable in law.subjects}
        )
        for piece in (piece for piece in law.pieces if not splits(piece.formula) and formula != 1):
            if next(translation.values(piece.formula, desk.region))[0] == formula:
                letters = {value_of(variable): desk.letter(variable) for variable in law.subjects}
                return without_ones(desk.with_values(rewrite(piece.formula, letters.get)))
    return None


def _equations(piece: Piece) -> list[tuple[Expr, bool]]:
    """Each equation, and whether it is a point."""
    own = [(gap, False) for gap, signs in piece.region.conditions if signs == ZERO and is_whole(gap)]
    return [*((point, True) for point in piece.points), *own]


def _without_points(piece: Piece, order: Sequence[Expr]) -> Iterator[tuple[Piece, Sequence[Expr]]]:
    """A variable that an equation fixes is put in."""
    for gap, is_point in _equations(piece):
        fixed = (x for x in reversed(order) if gap.has(x) and (not is_whole(x) if is_point else abs(gap.diff(x)) == 1))
        if (x := next(fixed, None)) is not None:
            for own in without([piece], x):
                yield from _without_points(own, [other for other in order if other is not x])
            return
    if not piece.points:
        if len(order) > _MAX_VARIABLES:
            raise LimitError("this has too many variables to write out")
        yield piece, order


def _put(desk: Desk, body: Expr, letter: Expr, value: Expr) -> Expr:
    """With a value for the letter, an end such as j + 1 is worked out."""

    def change(node: Expr) -> Expr | None:
        if not isinstance(node, Binding):
            return value if node == letter else None
        inner, own, *ends = (rewrite(part, change) for part in node.args)
        is_plain = (not end.free_symbols and not end.has(Bound) and evaluate(end).is_Rational for end in ends)
        return node.func(
            inner, own, *(desk.spelt(evaluate(e)) if p else e for e, p in zip(ends, is_plain, strict=True))
        )

    return rewrite(body, change)


def _nested(desk: Desk, body: Expr, region: Region, symbols: Sequence[Expr]) -> Iterator[Expr]:
    if not symbols:
        if not all(desk.region.signs(gap) <= signs for gap, signs in region.conditions):
            raise LimitError("the limits depend on a case of the parameters")
        yield body
        return
    *outer, x = symbols
    letter = desk.spelt(x)
    for low, high, rest in strips(region, x):
        if is_whole(x) and (count := high - low + 1).is_Integer and count <= _FEW_VALUES:
            inner = add(_put(desk, body, letter, desk.spelt(low + i)) for i in range(int(count)))
        else:
            inner = (Summation if is_whole(x) else Integral)(body, letter, desk.spelt(low), desk.spelt(high))
        yield from _nested(desk, inner, rest, outer)
