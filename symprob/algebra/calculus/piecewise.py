"""Formulas in cases that exclude each other: making them, working with them, and joining neighbours."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import sympy

from symprob.algebra.calculus.balls import Area, certified
from symprob.algebra.calculus.cases import Case, in_each_case
from symprob.algebra.calculus.isolation import all_of, coefficients, simply
from symprob.algebra.calculus.neatness import neat
from symprob.algebra.calculus.pieces import Piece
from symprob.algebra.calculus.regions import (
    ANY,
    NONNEGATIVE,
    NONZERO,
    ZERO,
    Condition,
    Region,
    Signs,
    added,
    turned,
)
from symprob.errors import LimitError
from symprob.limits import check_time
from symprob.terms.expressions import Expr
from symprob.terms.functions import UndefinedError

_MAX_CASES = 200


class Branch(NamedTuple):
    """A value of None is undefined."""

    value: Expr | None
    region: Region


Branches: TypeAlias = list[Branch]


def branches(pieces: Sequence[Piece], region: Region) -> Branches:
    """The sum of the pieces, all over the region."""
    found: Branches = []
    for branch in _branches([(piece.weight, piece.region.conditions) for piece in pieces], region):
        found.append(branch)
        if len(found) > _MAX_CASES:
            raise LimitError(f"the answer has more than {_MAX_CASES} cases")
    return found


def _branches(pieces: Sequence[tuple[Expr, Sequence[Condition]]], region: Region) -> Iterator[Branch]:
    check_time(len(pieces))
    live = [(w, own) for w, own in pieces if all(region.signs(gap) & signs for gap, signs in own)]
    live = [(weight, [c for c in own if not region.signs(c.gap) <= c.signs]) for weight, own in live]
    if (test := next((own[0] for _, own in live if own), None)) is None:
        total = added(weight for weight, _ in live)
        yield Branch(None if total is sympy.nan else total, region)
        return
    if part := region.where(test):
        yield from _branches([(weight, [c for c in own if c != test]) for weight, own in live], part)
    for part in filter(None, map(region.where, test.opposites)):
        yield from _branches([(weight, own) for weight, own in live if test not in own], part)


def combined(operate: Callable[..., Expr], parts: Sequence[Branches], region: Region) -> Branches:
    """Where the operation raises `UndefinedError`, or a part is undefined, so is the result."""
    found: list[tuple[tuple[Expr | None, ...], Region]] = [((), region)]
    for part in parts:
        found = [
            ((*values, value), own)
            for values, so_far in found
            for value, other in part
            for own in all_of(so_far, (c for c in other.conditions if c not in so_far.conditions))
        ]
        if len(found) > _MAX_CASES:
            raise LimitError(f"the answer has more than {_MAX_CASES} cases")
    jobs = ((partial(_with_infinities, _tried(operate, values, own)), Case(own)) for values, own in found)
    return [Branch(*branch) for job in jobs for branch in in_each_case(*job)]


def _with_infinities(value: Expr | None, case: Case) -> Expr | None:
    """a × ∞ goes by the sign of a. 0 × ∞ and ∞ − ∞ are undefined."""
    if value is None or not is_endless(value):
        return value
    signs = set()
    for term in filter(is_endless, sympy.Add.make_args(value)):
        size, rest = term.as_coeff_Mul()
        if not size.is_infinite or is_endless(rest):
            raise LimitError("symprob cannot tell what an infinite part makes of this")
        signs.add(int(sympy.sign(size)) * case.sign(rest))
    return signs.pop() * sympy.oo if signs in ({1}, {-1}) else None


def is_endless(value: Expr) -> bool:
    """Whether an infinity stands in it, other than as the end of a range."""
    if isinstance(value, sympy.Integral | sympy.Sum | Area):
        return False
    return value in (sympy.oo, -sympy.oo) or any(map(is_endless, value.args))


def _pinned(value: Expr, region: Region) -> Expr:
    """In the case that a letter is 0, nothing is left of it. A variance there would else be −a²."""
    zeros = (gap for gap, signs in region.conditions if signs == ZERO and gap.is_Symbol and not gap.is_integer)
    found = value.xreplace(dict.fromkeys(zeros, sympy.S.Zero))
    return value if found.has(sympy.nan, sympy.zoo) else found


def _tried(operate: Callable[..., Expr], values: Sequence[Expr | None], region: Region) -> Expr | None:
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        return None
    if any(value.is_infinite for value in known):  # An integral that is left could be infinite too.
        for value in known:
            certified(value)
    try:
        found = _pinned(operate(*known), region)
    except (UndefinedError, ZeroDivisionError):
        return None
    return None if found.has(sympy.nan, sympy.zoo) else found


def nonzero(part: Branches) -> Branches:
    """Undefined where it is 0."""
    found: Branches = []
    for value, region in part:
        if value is None or (value := neat(value)) == 0:
            found.append(Branch(None, region))
        else:
            found.append(Branch(value, region))
    return found


def as_a_density(part: Branches, start: Region) -> Branches:
    """It may be anything at a single point. So a point goes with a formula on both sides of it, and a pole gets 0."""
    found: Branches = []
    for value, region in part:
        if value is not None and is_a_point(region, start):
            sides = [neat(v) for v, own in part if v and not is_a_point(own, start) and _touches(own, region)]
            shared = (own for own in sides if sides.count(own) > 1 and not any(poles(own, region)))
            value = next(shared, value)
        for gap in poles(value, region) if value is not None else ():
            if len(others := region.signs(gap) - ZERO) == 1 and (inside := next(region.with_signs(gap, others), None)):
                found += (Branch(sympy.S.Zero, own) for own in region.with_signs(gap, ZERO))
                region = inside
        found.append(Branch(value, region))
    return found


def is_a_point(region: Region, start: Region) -> bool:
    return any(not gap.is_integer and region.sign(gap) == 0 != start.sign(gap) for gap, _ in region.conditions)


def _touches(region: Region, point: Region) -> bool:
    return all(point.signs(gap) <= signs | ZERO for gap, signs in region.conditions)


def poles(value: Expr, region: Region) -> Iterator[Expr]:
    """The places where the formula itself fails, as it may on the edge of its region."""
    divisors = (part.base for part in value.atoms(sympy.Pow) if part.exp.is_negative)
    inner = dict.fromkeys((*divisors, *(part.args[0] for part in value.atoms(sympy.log))))
    for gap in (
        own for part in inner if part.free_symbols and part.is_polynomial() for own, _ in sympy.factor_list(part)[1]
    ):
        if 0 in region.signs(gap) and any(simply(region, gap, ZERO)):
            yield gap


class Cell(NamedTuple):
    """A branch, with the signs that each of the formulas that cut it off may have."""

    value: Expr | None
    signs: dict[Expr, Signs]


def joined(part: Branches, start: Region) -> Branches:
    """With neighbours that one formula serves made one, and only the conditions that are needed."""
    part = [Branch(value if value is None else neat(_unnested(value, region)), region) for value, region in part]
    if len(part) == 1 or len({value for value, _ in part}) == 1:
        return [Branch(part[0].value, start)] if part else []
    cuts = list(dict.fromkeys(_cut(c) for _, region in part for c in region.conditions if c not in start.conditions))
    cells = [Cell(value, {cut: _signs(region, cut) for cut in cuts}) for value, region in part]
    while pair := next(_joinable(cells, start), None):
        first, second, both = pair
        cells = [both if cell is first else cell for cell in cells if cell is not second]
    return [Branch(cell.value, _region(cell.signs, start)) for cell in cells]


def _unnested(value: Expr, region: Region) -> Expr:
    """(x^(1/b))^b is x, where the region knows what SymPy does not: that x is not negative."""

    def is_nested(part: Expr) -> bool:
        return bool(part.is_Pow and part.base.is_Pow and region.signs(part.base.base) <= NONNEGATIVE)

    if not any(map(is_nested, value.atoms(sympy.Pow))):
        return value
    return value.replace(is_nested, lambda part: part.base.base ** sympy.cancel(part.base.exp * part.exp))


def _cut(condition: Condition) -> Expr:
    gap = condition.gap.primitive()[1] if condition.gap.is_Add else condition.gap
    return -gap if gap.could_extract_minus_sign() else gap


def _signs(region: Region, cut: Expr) -> Signs:
    found = region.signs(cut)
    for condition in (condition for condition in region.conditions if _cut(condition) == cut):
        found &= turned(condition.signs, 1 if sympy.cancel(condition.gap / cut) > 0 else -1)
    return found


def _region(signs: dict[Expr, Signs], start: Region) -> Region:
    conditions = [
        Condition(-cut, turned(own)) if -1 in own else Condition(cut, own)
        for cut, own in signs.items()
        if not own >= NONZERO
    ]
    for condition in list(conditions):
        others = [other for other in conditions if other != condition]
        if Region((*start.conditions, *others)).signs(condition.gap) <= condition.signs:
            conditions = others
    return Region((*start.conditions, *conditions))


def _joinable(cells: Sequence[Cell], start: Region) -> Iterator[tuple[Cell, Cell, Cell]]:
    """Two whose hull holds no other."""
    for first in cells:
        for second in (cell for cell in cells if cell is not first and _serves(first.value, cell, start)):
            hull = {cut: own | second.signs[cut] for cut, own in first.signs.items()}
            hull = {cut: ANY if own >= NONZERO else own for cut, own in hull.items()}
            others = (cell for cell in cells if cell is not first and cell is not second)
            if all(any(not hull[cut] & cell.signs[cut] for cut in hull) for cell in others):
                yield first, second, Cell(first.value, hull)


def _serves(value: Expr | None, cell: Cell, start: Region) -> bool:
    """Whether a formula gives a cell's value too, as it may on an edge."""
    if value is None or cell.value is None or value == cell.value:
        return value == cell.value
    for cut in (cut for cut, signs in cell.signs.items() if signs == ZERO):
        for x in sorted(cut.free_symbols, key=str):
            if (line := coefficients(cut, x, 1)) and line[-1].is_Rational and line[1:]:
                here, there = (own.xreplace({x: -line[0] / line[1]}) for own in (value, cell.value))
                return not here.has(sympy.nan, sympy.zoo) and (here == there or _vanishes(neat(here - there)))
    return False


def _vanishes(gap: Expr) -> bool:
    """0^(n − 1) is 0 unless n is 1."""
    for power in (own for own in gap.atoms(sympy.Pow) if own.base == 0 and len(own.exp.free_symbols) == 1):
        (n,) = power.exp.free_symbols
        if (line := coefficients(power.exp, n, 1)) and gap.xreplace({power: 0}) == 0:
            return bool(neat(gap.xreplace({n: -line[0] / line[1]})) == 0)
    return bool(gap == 0)
