"""What the facts say about a student's terms. The solver is asked once for each probability, for a whole class."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import lru_cache
from zlib import crc32

import sympy
from flint import fmpq

from symprob.homework.normal_table import table_values
from symprob.model.knowledge import Knowledge
from symprob.solve.claims import Claim
from symprob.solve.engines import fits
from symprob.solve.solver import Solver
from symprob.terms.comparisons import identity
from symprob.terms.evaluation import COMPARE, NEGATED, evaluate, is_zero, operate
from symprob.terms.expressions import (
    ZERO,
    Alpha,
    Call,
    Expr,
    Negative,
    Number,
    Over,
    Power,
    Prob,
    Product,
    Ratio,
    Sum,
    Summary,
    Term,
    Vector,
    nodes,
    probabilities,
    quantities,
    rewrite,
    row_variables,
    subtract,
)
from symprob.terms.facts import Relation
from symprob.terms.functions import UndefinedError, to_fmpq
from symprob.terms.rows import written_out
from symprob.terms.variables import are_finite, count_worlds
from symprob.terms.writing import CANCELLING_DIGITS, written

_ARITHMETIC = (Sum, Negative, Product, Ratio, Power, Call, Vector)
_IRRATIONAL_DIGITS = 60
_MAX_CASES = 1_000
Swap = Mapping[Expr, fmpq]


class _NoNumberError(Exception):
    pass


def parts(term: Expr) -> Iterator[Expr]:
    """The term and all that is written inside it. What an expectation comes to is not written."""
    yield term
    if isinstance(term, _ARITHMETIC):
        for part in term.operands if isinstance(term, Call) else term.args:
            yield from parts(part)


class Truth:
    def __init__(self, knowledge: Knowledge) -> None:
        self.solver = Solver(knowledge)
        # Modes, quantiles and the shapes of Beta posteriors, which are questions of their own.
        self.located: dict[Hashable, Expr] = {}
        self._fractions: dict[Expr, fmpq | None] = {}
        self._samples: dict[Expr, fmpq | None] = {}
        self._recent = lru_cache(maxsize=2000)(self._find_fraction)
        self._claims: dict[tuple[Expr, Expr], bool] = {}
        self._equal: dict[tuple[Expr, Expr], bool] = {}

    def fraction(self, term: Expr, swap: Swap | None = None) -> fmpq | None:
        """The term's value, if each part of it is a plain fraction. `swap` gives some parts other values."""
        if swap:
            return self._find_fraction(term, swap)
        return term.value if isinstance(term, Number) else self._recent(term)

    def _find_fraction(self, term: Expr, swap: Swap | None = None) -> fmpq | None:
        found = self._fold(term, self._fraction, swap)
        if found is None and term.args and (possible := self._without_null_cases(term)) != term:
            return self._fold(possible, self._fraction, swap)
        return found

    def _without_null_cases(self, term: Expr) -> Expr:
        """In total probability, a case that cannot happen adds 0, though nothing is defined given it."""

        def change(node: Expr) -> Expr | None:
            if isinstance(node, Over):
                is_small = are_finite(node.variables) and count_worlds(node.variables) <= _MAX_CASES
                return rewrite(written_out(node), change) if is_small and not node.body.has(Over) else node
            if isinstance(node, Product):
                factors = (f for f in node.args if isinstance(f, Prob) and not row_variables(f))
                return ZERO if any(self._fraction(factor) == 0 for factor in factors) else None
            return None

        return rewrite(term, change)

    def is_undefined(self, term: Expr) -> bool:
        """Whether the term has a condition that cannot happen."""
        conditions = (Prob(prob.given) for prob in probabilities(self._without_null_cases(term)))
        return any(not row_variables(condition) and self._fraction(condition) == 0 for condition in conditions)

    def sample(self, term: Expr, swap: Swap | None = None) -> fmpq | None:
        """A number that stands for the value: 60 digits of a root, or a formula at one point. It proves nothing."""
        return self._fold(term, self._sample, swap)

    def number(self, term: Expr) -> fmpq | None:
        """The value to compare digits with. A formula has none."""
        if (found := self.fraction(term)) is not None:
            return found
        value = self.value(term)
        return digits_of(value) if value is not None and value.is_number else None

    def by_table(self, term: Expr) -> set[fmpq]:
        """What the term comes to with a printed table of Φ, if it needs one."""
        value = None if self.fraction(term) is not None else self.value(term)
        found = map(digits_of, () if value is None else table_values(value))
        return {own for own in found if own is not None}

    def value(self, term: Expr) -> Expr | None:
        """The number or formula that the facts give the term, if they give it one."""
        if any(isinstance(node, Vector | Alpha) for node in parts(term)):
            return None
        if self.located:
            term = rewrite(term, lambda node: self.located.get(identity(node)) if type(node) is Summary else None)
        value = self.solver.value(term)
        if value is not None or quantities(term):
            return value
        try:  # A formula in free parameters is its own value.
            return evaluate(term, self.solver.value)
        except UndefinedError:
            return None

    def equal(self, left: Expr, right: Expr) -> bool:
        """Whether the two are equal wherever the facts hold and both are defined."""
        first, second = self.fraction(left), self.fraction(right)
        if first is not None and second is not None:
            return bool(first == second)
        if (left, right) not in self._equal:
            self._equal[left, right] = (
                self._same_formula(left, right)
                or self.value(subtract(left, right)) == 0
                or self._same_infinity(left, right)
            )
        return self._equal[left, right]

    def follows(self, left: Expr, operator: str, right: Expr) -> bool:
        first, second = self.fraction(left), self.fraction(right)
        if first is not None and second is not None:
            return bool(COMPARE[operator](first, second))
        return self.possible(left, operator, right) and not self.possible(left, NEGATED[operator], right)

    def never_breaks(self, claim: Claim) -> bool:
        key = claim.relation.left, claim.relation.right
        if key not in self._claims:
            self._claims[key] = not fits([*self.solver.facts(*claim.terms), *claim.broken()])
        return self._claims[key]

    def possible(self, left: Expr, operator: str, right: Expr) -> bool:
        if any(isinstance(node, Vector | Alpha) for side in (left, right) for node in nodes(side)):
            return False
        return self.solver.allows(Relation(left, operator, right))

    def _same_infinity(self, left: Expr, right: Expr) -> bool:
        """Two infinite values have no difference to test."""
        value = None if isinstance(left, Prob) or isinstance(right, Prob) else self.value(right)
        return is_infinite(value) and value == self.value(left)

    def _same_formula(self, left: Expr, right: Expr) -> bool:
        """The usual case with parameters needs only algebra."""
        first, second = self.sample(left), self.sample(right)
        if first is None or first != second:
            return False
        difference = evaluate(subtract(left, right), self.value)
        return not difference.has(Term) and is_zero(difference)

    def _fold(self, term: Expr, known: Callable[[Expr], fmpq | None], swap: Swap | None) -> fmpq | None:
        """Arithmetic is done here. Roots and functions are left to `known`."""

        def value(node: Expr) -> fmpq:
            if swap and node in swap:
                return swap[node]
            if isinstance(node, Number):
                return node.value
            is_whole_power = isinstance(node, Power) and isinstance(n := node.args[1], Number) and n.value.q == 1
            if isinstance(node, Sum | Negative | Product | Ratio) or is_whole_power:
                found = operate(node, list(map(value, node.args)))
            else:
                found = known(node)
            if not isinstance(found, fmpq):
                raise _NoNumberError
            return found

        try:
            return value(term)
        except (_NoNumberError, UndefinedError):
            return None

    def _fraction(self, node: Expr) -> fmpq | None:
        if node not in self._fractions:
            value = self.value(node)
            self._fractions[node] = to_fmpq(value) if value is not None and value.is_Rational else None
        return self._fractions[node]

    def _sample(self, node: Expr) -> fmpq | None:
        if node not in self._samples:
            value = self.value(node)
            try:
                at_point = None if value is None else evaluate(written(value), _point)
            except UndefinedError:
                at_point = None
            self._samples[node] = digits_of(at_point) if at_point is not None and at_point.is_number else None
        return self._samples[node]


def _point(name: Expr) -> Expr | None:
    return sympy.Rational(100 + crc32(str(name).encode()) % 300, 997) if name.is_Symbol else None


def is_infinite(value: Expr | None) -> bool:
    return value is sympy.oo or value is sympy.S.NegativeInfinity


def digits_of(value: Expr) -> fmpq | None:
    if value.is_Rational:
        return to_fmpq(value)
    digits = value.evalf(_IRRATIONAL_DIGITS, maxn=CANCELLING_DIGITS)
    return to_fmpq(sympy.Rational(digits)) if digits.is_Float else None


def is_among(value: fmpq, others: Iterable[fmpq]) -> bool:
    """An irrational number is held as its digits, of which the last depend on how it was worked out."""
    slack = abs(value) / 10 ** (_IRRATIONAL_DIGITS - 15)
    return any(abs(other - value) <= slack for other in others)


def numbers_in(term: Expr) -> list[Number]:
    return list(dict.fromkeys(node for node in parts(term) if isinstance(node, Number)))
