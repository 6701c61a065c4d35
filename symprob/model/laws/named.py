"""A named distribution with formulas for its arguments, and the results that a course cites for sums of them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import sympy

from symprob.algebra.calculus.isolation import all_of
from symprob.algebra.calculus.neatness import neat
from symprob.algebra.calculus.pieces import Piece
from symprob.algebra.calculus.regions import NONNEGATIVE, POSITIVE, ZERO, Condition, Region
from symprob.errors import LimitError
from symprob.model.distributions.families import FAMILIES, ends_around, requirements
from symprob.model.laws.letters import SIGNS
from symprob.terms.evaluation import evaluate
from symprob.terms.expressions import Expr, subtract
from symprob.terms.variables import Reals

_X = sympy.Dummy(real=True)


class Named(NamedTuple):
    family: str
    arguments: tuple[Expr, ...]

    @property
    def is_continuous(self) -> bool:
        return isinstance(FAMILIES[self.family].support(*self.arguments), Reals)

    def mass(self, x: Expr) -> Expr:
        return self._at(_mass(self.family), x)

    def _at(self, formula: Expr, x: Expr = _X) -> Expr:
        return formula.xreplace({_X: x, **dict(zip(requirements(self.family)[0], self.arguments, strict=True))})

    def has_known(self, word: str, region: Region) -> bool:
        """Whether the family has a formula for its mean or its variance that holds throughout the region."""
        found = _result(self.family, word)
        return found is not None and all(region.signs(self._at(gap)) <= signs for gap, signs in found[1])

    def known(self, word: str, region: Region | None = None) -> Expr:
        if not (found := _result(self.family, word)) or not self.has_known(word, region or Region()):
            raise LimitError(f"no formula is known to give the {word} of this distribution")
        return self._at(found[0])

    def function(self, x: Expr, region: Region) -> list[Piece]:
        mass = self.mass(x)
        if any(part.base == 0 and part.exp.free_symbols - {x} for part in mass.atoms(sympy.Pow)):
            raise LimitError("give the size of a count a value, if its chance is 0 or 1")
        ends = (
            Condition(high - low, NONNEGATIVE if self._reaches(low if high == x else high) else POSITIVE)
            for low, high in ends_around(self.family, x, self.arguments)
            if not (high - low).has(sympy.oo, -sympy.oo)
        )
        # With a chance of 0 or 1, a count has one value, at which 0⁰ is 1.
        zeros = [part for part in mass.atoms(sympy.Pow) if part.base == 0 and not self.is_continuous]
        tests = (*ends, *(Condition(part.exp, ZERO) for part in zeros))
        return [Piece(mass.xreplace(dict.fromkeys(zeros, sympy.S.One)), part) for part in all_of(region, tests)]

    def _reaches(self, end: Expr) -> bool:
        """A density's range has an end if the formula is finite there. A value of 0 needs no place in the range."""
        if not self.is_continuous:
            return True
        value = self.mass(end)
        may_be_a_pole = any(part.base == 0 for part in value.atoms(sympy.Pow))
        return not (value == 0 or may_be_a_pole or value.has(sympy.zoo, sympy.nan, sympy.oo))


@cache
def _mass(family: str) -> Expr:
    formula = evaluate(FAMILIES[family].mass(_X, *requirements(family)[0]))
    return formula.replace(sympy.beta, lambda a, b: sympy.gamma(a) * sympy.gamma(b) / sympy.gamma(a + b))


@cache
def _result(family: str, word: str) -> tuple[Expr, list[Condition]] | None:
    if (found := FAMILIES[family].result(word, requirements(family)[0])) is None:
        return None
    return evaluate(found[0]), [Condition(evaluate(subtract(c.left, c.right)), SIGNS[c.operator]) for c in found[1]]


def _widest(law: Named) -> Named:
    """As the family that its sums are in."""
    if law.family == "ChiSquared":
        return Named("Gamma", (law.arguments[0] / 2, sympy.S.Half))
    return Named(wider, (sympy.S.One, *law.arguments)) if (wider := FAMILIES[law.family].single_of) else law


def of_a_sum(terms: Sequence[tuple[Expr, Named]]) -> Named | None:
    """The distribution of a weighted sum of independent variables, where a known result gives it."""
    families = {law.family for _, law in terms}
    if families == {"Normal"}:
        mean = sympy.Add(*(weight * law.arguments[0] for weight, law in terms))
        return Named("Normal", (neat(mean), neat(sympy.Add(*(weight**2 * law.arguments[1] for weight, law in terms)))))
    laws = [(weight, _widest(law)) for weight, law in terms]
    family = laws[0][1].family
    if {law.family for _, law in laws} != {family}:
        return None
    total = sympy.Add(*(law.arguments[0] for _, law in laws))
    if family == "Gamma" and all(weight.is_positive for weight, _ in laws):
        rates = {neat(law.arguments[1] / weight) for weight, law in laws}
        if rates == {sympy.S.Half} and families == {"ChiSquared"}:
            return Named("ChiSquared", (2 * total,))
        return Named(family, (total, rates.pop())) if len(rates) == 1 else None
    rest = {law.arguments[1:] for _, law in laws}
    adds_up = FAMILIES[family].sums and len(rest) == 1 and {weight for weight, _ in laws} == {1}
    return Named(family, (total, *rest.pop())) if adds_up else None


def of_the_least(laws: Sequence[Named]) -> Named | None:
    """The distribution of the least of independent waits that have no memory."""
    family, *others = {law.family for law in laws}
    least = FAMILIES[family].least
    return Named(family, (least(*(law.arguments[0] for law in laws)),)) if least and not others else None


class Normals:
    """Jointly normal variables, each as its mean plus multiples of independent noises."""

    def __init__(self) -> None:
        self.formulas: dict[Expr, Expr] = {}
        self.variances: dict[Expr, Expr] = {}

    def add(self, x: Expr, mean: Expr, variance: Expr) -> None:
        self.variances[noise := sympy.Dummy(real=True)] = variance
        self.formulas[x] = sympy.expand_mul(mean.xreplace(self.formulas)) + noise

    def _parts(self, form: Expr) -> tuple[Expr, Mapping[Expr, Expr]]:
        return linear(sympy.expand_mul(form.xreplace(self.formulas)), self.variances.keys()) or (form, {})

    def mean(self, form: Expr) -> Expr:
        return neat(self._parts(form)[0])

    def covariance(self, first: Expr, second: Expr) -> Expr:
        a, b = self._parts(first)[1], self._parts(second)[1]
        return neat(sympy.Add(*(a[noise] * b[noise] * self.variances[noise] for noise in a if noise in b)))

    def in_turn(self, forms: Sequence[Expr], names: Sequence[Expr]) -> list[Named]:
        """The distribution of each form, given that those before it have those names for their values."""
        laws: list[Named] = []
        surprises: list[tuple[Expr, Expr, Expr]] = []
        for form, name in zip(forms, names, strict=True):
            mean, rest = self.mean(form), form
            for earlier, value, variance in surprises:
                slope = neat(self.covariance(form, earlier) / variance)
                mean, rest = mean + slope * value, rest - slope * earlier
            laws.append(Named("Normal", (sympy.expand_mul(mean), self.covariance(rest, rest))))
            surprises.append((rest, name - mean, laws[-1].arguments[1]))
        return laws


def linear(formula: Expr, symbols: Collection[Expr]) -> tuple[Expr, dict[Expr, Expr]] | None:
    """The constant, and the weight of each of these symbols, if it is linear in them."""
    constant, weights = [], dict[Expr, Expr]()
    for term in sympy.Add.make_args(sympy.expand_mul(formula)):
        own = [x for x in term.free_symbols if x in symbols]
        if not own:
            constant.append(term)
        elif len(own) > 1 or (weight := term / own[0]).has(own[0]):
            return None
        else:
            weights[own[0]] = weights.get(own[0], 0) + weight
    return sympy.Add(*constant), weights
