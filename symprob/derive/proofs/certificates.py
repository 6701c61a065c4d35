"""The last resort for a gap that is not linear: write it as products of cells, squares and what the facts give.

A linear program finds the weights. The result is an identity, which a reader can check by multiplying out.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement
from math import comb, prod
from typing import NamedTuple

from flint import fmpq

from symprob.algebra.linear.combinations import nonnegative_combination
from symprob.algebra.polynomial.polynomials import Poly, ring_of
from symprob.derive.board import Board
from symprob.derive.descent import Descent
from symprob.derive.rules import general
from symprob.derive.unknowns import Cells
from symprob.limits import attempt, check_time
from symprob.terms.derivations import Derivation
from symprob.terms.events import TRUE, Event, all_of
from symprob.terms.expressions import (
    ONE,
    TWO,
    ZERO,
    Expr,
    Negative,
    Number,
    Power,
    Prob,
    Product,
    Ratio,
    Sum,
    add,
    multiply,
    nodes,
    probabilities,
    subtract,
)
from symprob.terms.facts import Fact, Independence, Relation
from symprob.terms.outcomes import WHERE
from symprob.terms.writing import number

_MAX_ATOMS, _MAX_CELLS, _MAX_ROWS, _MAX_COLUMNS, _MAX_TERMS = 256, 16, 340, 2_500, 24
_MAX_WHOLE, _EFFORT = 500, 15_000


class _Known(NamedTuple):
    """A term that is `>`, `>=` or `=` 0, as a form in the cells and as the factors that are written."""

    form: Poly
    factors: tuple[Expr, ...]
    sign: str
    facts: tuple[Fact, ...] = ()

    def times(self, others: Sequence[_Known]) -> _Known:
        form = prod((other.form for other in others), start=self.form)
        return self._replace(form=form, factors=(*(f for other in others for f in other.factors), *self.factors))


def _is_rational(term: Expr) -> bool:
    kinds = Prob | Number | Sum | Negative | Product | Ratio
    return all(isinstance(n, kinds) or (isinstance(n, Power) and n.args[1] == TWO) for n in nodes(term))


def _stated(board: Board) -> Iterator[tuple[Expr, str, Fact]]:
    """What each fact compares with 0."""
    for fact in board.relations:
        if fact.table != "conditional" and fact.operator != "!=" and _is_rational(Sum(fact.left, fact.right)):
            high, low = (fact.right, fact.left) if "<" in fact.operator else (fact.left, fact.right)
            yield high if low == ZERO else subtract(high, low), fact.operator.replace("<", ">"), fact
    for statement in board.facts:
        if isinstance(statement, Independence) and len(statement.events) <= 4 and all_of(statement.events).is_listed:
            for x, y, z in statement.triples(board.names.literal):
                whole = multiply([Prob(all_of((x, y, z))), *[Prob(z)] * (z is not TRUE)])
                yield subtract(whole, Product(Prob(all_of((x, z))), Prob(all_of((y, z))))), "=", statement


class _Forms:
    """Terms as quotients of forms of one degree, since the cells sum to 1."""

    def __init__(self, cells: Cells, events: Sequence[Event], opposites: Sequence[Event]) -> None:
        self._cells, self._ring = cells, ring_of(len(cells.regions))
        self._gens = dict(zip(cells.regions, self._ring.gens(), strict=True))
        self.cells = [_Known(gen, (cell,), ">=") for cell, gen in self._gens.items()]
        self.one = _Known(self.of_event(TRUE), (), ">")
        self.events = list(
            {
                str(form): _Known(form, (Prob(event),), ">=")
                for event in (*(cell.event for cell in cells.regions), *opposites, *events)
                if not (form := self.of_event(event)).is_zero() and form != self.one.form
            }.values()
        )
        self._named = [(self.of_event(event), Prob(event)) for event in events]

    def of_event(self, event: Event) -> Poly:
        return sum((self._gens[cell] for cell in self._cells.express(event) if cell), self._ring.constant(0))

    def quotient(self, term: Expr) -> tuple[Poly, Poly]:
        check_time()
        if isinstance(term, Number):
            return self._ring.constant(term.value), self._ring.constant(1)
        if isinstance(term, Prob):
            top, bottom = self.of_event(term.joint), self.of_event(term.given)
        else:
            (top, bottom), *rest = map(self.quotient, term.args[:1] * 2 if isinstance(term, Power) else term.args)
            top = -top if isinstance(term, Negative) else top
            for a, b in rest:
                a, b = (b, a) if isinstance(term, Ratio) else (a, b)
                top, bottom = top * b + a * bottom if isinstance(term, Sum) else top * a, bottom * b
        if bottom.is_zero():
            raise ZeroDivisionError
        common = top.gcd(bottom)
        common *= (bottom / common).leading_coefficient()
        return top / common, bottom / common

    def written(self, form: Poly) -> list[Expr] | None:
        """A divisor as factors that are plainly not negative, if it has such."""
        constant, powers = form.factor()
        found = [number(constant)] * (constant != 1)
        for factor, power in powers:
            if min(factor.coeffs()) < 0 or constant < 0:
                return None
            if factor != self.one.form:
                named = next((prob for own, prob in self._named if own == factor), None)
                found += [self._as_sum(factor) if named is None else named] * power
        return found

    def _as_sum(self, form: Poly) -> Expr:
        return add(
            _weighted(weight, [cell for cell, power in zip(self._gens, powers, strict=True) for _ in range(power)])
            for powers, weight in form.terms()
        )


def _weighted(weight: fmpq, factors: Sequence[Expr]) -> Expr:
    powers = [
        factor if (count := factors.count(factor)) == 1 else Power(factor, number(fmpq(count)))
        for factor in dict.fromkeys(factors)
    ]
    term = multiply([*[number(abs(weight))] * (abs(weight) != 1), *powers])
    return term if weight > 0 else Negative(term)


def by_certificate(board: Board, gap: Expr, conclusion: Relation) -> Derivation | None:
    """That the gap is 0 if the conclusion is an equation, and otherwise that it is not negative, or is positive."""
    stated = list(_stated(board))
    for used in (stated, []) if stated else ([],):
        with attempt(_EFFORT):
            try:
                if _is_rational(gap) and (found := _with_facts(board, gap, conclusion, used)):
                    return found
            except ZeroDivisionError:
                return None
    return None


def _with_facts(
    board: Board, gap: Expr, conclusion: Relation, stated: Sequence[tuple[Expr, str, Fact]]
) -> Derivation | None:
    probs = probabilities(gap, *(term for term, _, _ in stated))
    conditions = list(dict.fromkeys(prob.given for prob in probs if prob.given is not TRUE))
    events = list(dict.fromkeys((*conditions, *(board.joint(prob).event for prob in probs))))
    space = board.space_in_order(events, _MAX_ATOMS)
    if space is None or len((cells := Cells(board, space, events)).regions) > _MAX_CELLS:
        return None
    forms = _Forms(cells, events, [board.names.opposite(event) for event in events])
    top, bottom = forms.quotient(gap)
    if (divisor := forms.written(bottom)) is None:
        return None
    possible = [_Known(forms.of_event(event), (Prob(event),), ">") for event in conditions]
    known = []
    for term, sign, fact in stated:
        above, below = forms.quotient(term)
        if not above.is_zero() and (factors := forms.written(below)) is not None:
            known.append(_Known(above, (*factors, term), sign, (fact,)))
    for scale in ([], [forms.one], *([item] for item in (*possible, *known) if item.sign == ">")):
        target = _Known(top, (), "").times(scale)
        if (weights := _weights(target.form, forms, known, possible, conclusion.operator)) is not None:
            excluded = (f for axis in space.axes for f in axis.exclusions)
            cited = (*excluded, *(fact for item in scale for fact in item.facts))
            return _lines(board, gap, conclusion, weights, [*divisor, *target.factors], cited)
    return None


def _weights(
    target: Poly, forms: _Forms, known: Sequence[_Known], possible: Sequence[_Known], operator: str
) -> list[tuple[fmpq, _Known]] | None:
    degree, cells = target.total_degree(), forms.cells
    if degree < 0 or comb(len(cells) + degree - 1, degree) > _MAX_ROWS:
        return [] if degree < 0 and operator != "<" else None

    def multiples(items: Sequence[_Known], by: Sequence[_Known]) -> list[_Known]:
        return [
            item.times(others)
            for item in items
            if (room := degree - item.form.total_degree()) >= 0
            for others in combinations_with_replacement(by, room)
        ]

    unit = _Known(forms.one.form**0, (), ">=")
    zeros = multiples([item for item in known if item.sign == "="], cells)
    groups: list[list[_Known]] = [[]]
    if operator != "=":
        slacks = [item for item in known if item.sign != "="]
        slacks += [
            a.times([b])._replace(facts=a.facts + b.facts, sign=_weaker(a, b)) for a, b in combinations(slacks, 2)
        ]
        positive = [unit._replace(sign=">"), *(item for item in slacks if item.sign == ">")]
        squares = [
            _Known((a.form - b.form) ** 2, (Power(subtract(*a.factors, *b.factors), TWO),), ">=")
            for a, b in combinations(cells, 2)
        ]
        plain = multiples([unit, *(item._replace(sign=">=") for item in slacks)], cells)
        plain += multiples(positive, [forms.one, *possible]) if operator == "<" else []
        groups = [plain, plain + multiples(squares, cells)] if degree > 1 else [plain]
        if comb(len(forms.events) + degree, degree) <= _MAX_WHOLE:  # The claim's own events make for fewer terms.
            weak = [unit, *(item._replace(sign=">=") for item in slacks)]
            groups.insert(0, multiples(weak, [forms.one, *forms.events]) + plain * (operator == "<"))
    for group in groups:
        columns = [(fmpq(1), item) for item in (*group, *zeros)] + [(fmpq(-1), item) for item in zeros]
        if 0 < len(columns) <= _MAX_COLUMNS and (found := _solved(target, columns, strict=operator == "<")):
            return found if len(found) <= _MAX_TERMS else None
    return None


def _weaker(a: _Known, b: _Known) -> str:
    return ">" if a.sign == b.sign == ">" else ">="


def _solved(target: Poly, columns: Sequence[tuple[fmpq, _Known]], *, strict: bool) -> list[tuple[fmpq, _Known]]:
    positive = [j for j, (_, item) in enumerate(columns) if item.sign == ">"] if strict else None
    found = nonnegative_combination(target.terms(), [(sign, item.form.terms()) for sign, item in columns], positive)
    return [(weight, columns[j][1]) for weight, j in found or ()]


def _lines(
    board: Board,
    gap: Expr,
    conclusion: Relation,
    weights: Sequence[tuple[fmpq, _Known]],
    divisor: Sequence[Expr],
    cited: Sequence[Fact],
) -> Derivation:
    def total(items: Sequence[tuple[fmpq, _Known]]) -> Expr:
        parts = [_weighted(weight, item.factors) for weight, item in items]
        whole = Sum(*parts) if parts[1:] else add(parts)  # Each part keeps its brackets.
        return Ratio(whole, below) if parts and (below := _weighted(fmpq(1), divisor)) != ONE else whole

    descent, kept = Descent(board, gap), [pair for pair in weights if pair[1].sign != "="]
    descent.define()
    line = general.algebra(
        total(weights), words=("regrouping; to check it, split each event into its cases, which sum to 1",)
    )
    line = line._replace(facts=tuple(cited))
    if len(kept) < len(weights):
        descent.go(line)
        line = general.given(total(kept), words=(f"the facts make {'the rest' if kept else 'each term'} 0",))
    sign = "; no term is negative" + " and one is positive" * (conclusion.operator == "<") if kept else ""
    facts = (*line.facts, *(fact for _, item in weights for fact in item.facts))
    last = line._replace(words=(*line.words, WHERE, f"{sign}, so ", conclusion), facts=facts)
    return Derivation(gap, [*descent.lines, last])
