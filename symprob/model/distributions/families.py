"""The named distributions. To add one, add an entry to `FAMILIES`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import sympy
from flint import fmpq
from sympy.functions.combinatorial.numbers import stirling

from symprob.algebra.calculus import beta
from symprob.model.distributions.arguments import (
    INVERSE_SCALE,
    MEAN,
    MEAN_WAIT,
    RATE,
    SCALE,
    SD,
    SHAPE,
    VARIANCE,
    Parameter,
    Word,
)
from symprob.terms.evaluation import Exact, Known, as_sympy, calculate, holds, rational
from symprob.terms.expressions import (
    ONE,
    TWO,
    ZERO,
    Call,
    Expr,
    Label,
    Negative,
    Number,
    Power,
    Product,
    Ratio,
    Sum,
    add,
    subtract,
)
from symprob.terms.facts import Fact, Relation, Whole
from symprob.terms.functions import UndefinedError, rising
from symprob.terms.nodes import Distributed, Law
from symprob.terms.variables import REAL, Domain, Finite, Integers, Reals, Value
from symprob.terms.writing import number, uses_decimals


class Provided(NamedTuple):
    """A known result that holds only under a condition. Both take the arguments as terms."""

    formula: Callable[..., Expr]
    condition: Callable[..., Relation]


class Family(NamedTuple):
    """`support` takes the arguments as SymPy values. `mass`, which for reals is a density, takes a value and then the
    arguments as terms, and is both printed and evaluated. `requires` gives the conditions on those terms.

    `known` has the results that a course cites. The `mean`, `variance`, `mode`, `tail` and `generating` function are
    terms. On SymPy values, `moment` gives the mean of a power, and `integral` that of a formula over an interval.
    A family that `needs_calculus` may leave any of them out, or have its mean or its variance in `provided` instead.
    Where no result applies, the sum or the integral is worked out.
    """

    name: str
    parameters: tuple[Parameter, ...]
    support: Callable[..., Domain]
    mass: Callable[..., Expr]
    requires: Callable[..., Sequence[Relation | Whole]]
    known: Mapping[str, Callable[..., Expr]]
    needs_calculus: bool = False
    provided: Mapping[str, Provided] = {}
    sums: str = ""  # why a sum of independent ones is in the family, with the sum of their first arguments
    single_of: str = ""  # the family that this is, with 1 put before its argument
    least: Callable[..., Expr] | None = None  # for a wait with no memory, the argument of the least of several
    short_names: tuple[str, ...] = ()
    counts: str = ""  # the last word, which tells it from another family of this name
    takes_range: bool = False
    caution: str = ""  # for one whose arguments do not fit

    @property
    def arity(self) -> int:
        return len(self.parameters)

    @property
    def letters(self) -> list[str]:
        """Those that a book has for the arguments."""
        return [{"lambda": "λ", "mu": "μ"}.get(own.letter, own.letter) for own in self.parameters]

    @property
    def usage(self) -> str:
        parts = [f"{own.word.printed} = " * self._needs_word(own) + own.letter for own in self.parameters]
        return f"{self.name}({'1..6' if self.takes_range else ', '.join(filter(None, (*parts, self.counts)))})"

    @property
    def has_all_moments(self) -> bool:
        """A heavy tail shows in a mean or a variance that cannot always be cited."""
        return self.known.keys() >= {"mean", "variance"}

    def result(self, word: str, arguments: Sequence[Expr]) -> tuple[Expr, list[Relation]] | None:
        """The mean or the variance, and the conditions under which it is that."""
        if own := self.provided.get(word):
            return own.formula(*arguments), [own.condition(*arguments)]
        return (self.known[word](*arguments), []) if word in self.known else None

    def _needs_word(self, parameter: Parameter) -> bool:
        return parameter.bare == "by convention" or any(own.bare == "never" for own in self.parameters)

    def words_at(self, place: int) -> tuple[Word, ...]:
        """A letter is a word too, unless books differ on what it stands for."""
        own = self.parameters[place]
        if self._needs_word(own):
            return own.words
        return own.word._replace(synonyms=(*own.word.synonyms, own.letter)), *own.words[1:]

    def spelt(self, values: Sequence[Expr], words: Sequence[Word | None] = ()) -> Expr:
        """With each word that it needs to be read back. The values are those of the `words`, if there are any."""
        parts = []
        for own, value, word in zip(self.parameters, values, words or [p.word for p in self.parameters], strict=True):
            is_alike = value == ONE and own.bare != "never" and own.words[1:]  # Every reading of 1 is the same.
            is_shown = word and not is_alike and (self._needs_word(own) or word.name != own.word.name)
            parts.append(Call.of("word", Label(word.printed), value) if word and is_shown else value)
        parts += [Call.of("word", Label(self.counts))] if self.counts else []
        return Call.of(self.name, *([Call.of("range", *parts)] if self.takes_range else parts))


def _choose(n: Expr, k: Expr) -> Expr:
    return Call.of("choose", n, k)


def less(a: Expr, b: Expr) -> Expr:
    """a − b, worked out if both are numbers."""
    if isinstance(a, Number) and isinstance(b, Number):
        return number(a.value - b.value, a.value.q * b.value.q > 1 and uses_decimals(a, b))
    if isinstance(b, Sum) and len(b.args) == 2 and b.args[0] == a and isinstance(b.args[1], Negative):
        return b.args[1].args[0]
    if isinstance(a, Sum) and b in a.args:
        place = a.args.index(b)
        return add((*a.args[:place], *a.args[place + 1 :]))
    return a if b == ZERO else subtract(a, b)


def _chance(p: Expr) -> list[Relation]:
    return [Relation(ZERO, "<=", p), Relation(p, "<=", ONE)]


def _count(n: Expr) -> list[Relation | Whole]:
    return [Whole(n), Relation(n, ">=", ZERO)]


def _width(low: Expr, high: Expr) -> Expr:
    return high if low == ONE else add((less(high, low), ONE))


def _uniform_moment(power: int, low: Expr, high: Expr) -> Expr:
    total = sympy.bernoulli(power + 1, high + 1) - sympy.bernoulli(power + 1, low)
    return sympy.cancel(total / (power + 1) / (high - low + 1))


def _from_factorial_moments(moment: Callable[..., Expr]) -> Callable[..., Expr]:
    return lambda power, *arguments: sum(stirling(power, k) * moment(k, *arguments) for k in range(1, power + 1))


def _falling(start: Expr, count: int) -> Expr:
    return rising(start - count + 1, count)


def _hypergeometric_moment(k: int, size: Expr, marked: Expr, drawn: Expr) -> Expr:
    bottom = _falling(size, k)
    return bottom and _falling(drawn, k) * _falling(marked, k) / bottom


def _hypergeometric_variance(size: Expr, marked: Expr, drawn: Expr) -> Expr:
    share, correction = Ratio(marked, size), Ratio(subtract(size, drawn), subtract(size, ONE))
    if isinstance(marked, Number) and isinstance(size, Number) and size.value:
        share = Number(marked.value / size.value, f"{marked.value}/{size.value}")
    return ZERO if size in (ZERO, ONE) else Product(drawn, share, subtract(ONE, share), correction)


def _bernoulli(k: Expr, p: Expr) -> Expr:
    if isinstance(k, Number):
        return p if k.value else less(ONE, p)
    return Product(Power(p, k), Power(less(ONE, p), less(ONE, k)))


def _beta_density(x: Expr, a: Expr, b: Expr) -> Expr:
    return Ratio(Product(Power(x, subtract(a, ONE)), Power(subtract(ONE, x), subtract(b, ONE))), Call.of("B", a, b))


def _exp(x: Expr) -> Expr:
    return Call.of("exp", x)


def _more(a: Expr, b: Expr) -> Expr:
    return number(a.value + b.value) if isinstance(a, Number) and isinstance(b, Number) else add((a, b))


def _positive(*terms: Expr) -> list[Relation]:
    return [Relation(term, ">", ZERO) for term in terms]


def _some_chance(p: Expr) -> list[Relation]:
    return [Relation(ZERO, "<", p), Relation(p, "<=", ONE)]


def _any_succeeds(*chances: Expr) -> Expr:
    return 1 - sympy.Mul(*(1 - p for p in chances))


def _gamma_density(x: Expr, shape: Expr, rate: Expr) -> Expr:
    top = Product(Power(rate, shape), Power(x, less(shape, ONE)), _exp(Negative(Product(rate, x))))
    return Ratio(top, Call.of("Γ", shape))


def _normal_density(x: Expr, mean: Expr, variance: Expr) -> Expr:
    bell = _exp(Negative(Ratio(Power(less(x, mean), TWO), Product(TWO, variance))))
    return Ratio(bell, Call.of("sqrt", Product(TWO, sympy.pi, variance)))


def _weibull_tail(x: Expr, shape: Expr, scale: Expr) -> Expr:
    return _exp(Negative(Power(Ratio(x, scale), shape)))


def _weibull_moment(power: Expr, shape: Expr) -> Expr:
    return Call.of("Γ", add((ONE, Ratio(power, shape))))


FAMILIES = {
    "Uniform": Family(
        "Uniform",
        (Parameter("a"), Parameter("b")),
        short_names=("U", "Unif"),
        takes_range=True,
        support=Integers,
        mass=lambda _, low, high: Ratio(ONE, _width(low, high)),
        requires=lambda low, high: [Whole(low), Whole(high), Relation(low, "<=", high)],
        known={
            "mean": lambda low, high: Ratio(Sum(low, high), TWO),
            "variance": lambda low, high: Ratio(subtract(Power(_width(low, high), TWO), ONE), Number(fmpq(12))),
            "moment": _uniform_moment,
        },
    ),
    "Bernoulli": Family(
        "Bernoulli",
        (Parameter("p"),),
        short_names=("Ber", "Bern"),
        support=lambda _: Finite((Value("1", fmpq(1)), Value("0", fmpq(0)))),
        mass=_bernoulli,
        requires=_chance,
        known={"mean": lambda p: p, "variance": lambda p: Product(p, subtract(ONE, p)), "moment": lambda _, p: p},
        single_of="Binomial",
    ),
    "Binomial": Family(
        "Binomial",
        (Parameter("n"), Parameter("p")),
        short_names=("B", "Bin", "Binom"),
        support=lambda n, _: Integers(sympy.S.Zero, n),
        mass=lambda k, n, p: Product(_choose(n, k), Power(p, k), Power(less(ONE, p), less(n, k))),
        requires=lambda n, p: [*_count(n), *_chance(p)],
        known={
            "mean": Product,
            "variance": lambda n, p: Product(n, p, subtract(ONE, p)),
            "generating": lambda s, n, p: Power(add((Product(p, s), less(ONE, p))), n),
            "moment": _from_factorial_moments(lambda k, n, p: _falling(n, k) * p**k),
        },
        sums="the successes of all the trials",
    ),
    "Hypergeometric": Family(
        "Hypergeometric",
        (Parameter("N"), Parameter("K"), Parameter("n")),
        support=lambda size, marked, drawn: Integers(sympy.Max(0, drawn - size + marked), sympy.Min(marked, drawn)),
        mass=lambda k, size, marked, drawn: Ratio(
            Product(_choose(marked, k), _choose(less(size, marked), less(drawn, k))), _choose(size, drawn)
        ),
        requires=lambda size, marked, drawn: [
            *_count(size),
            *_count(marked),
            *_count(drawn),
            Relation(marked, "<=", size),
            Relation(drawn, "<=", size),
        ],
        known={
            "mean": lambda size, marked, drawn: ZERO if size == ZERO else Ratio(Product(drawn, marked), size),
            "variance": _hypergeometric_variance,
            "moment": _from_factorial_moments(_hypergeometric_moment),
        },
    ),
    "Beta": Family(
        "Beta",
        (Parameter("a", (Word("a", ("alpha", "α")),)), Parameter("b", (Word("b", ("beta", "β")),))),
        support=lambda *_: Reals(sympy.S.Zero, sympy.S.One),
        mass=_beta_density,
        requires=_positive,
        known={
            "mean": lambda a, b: Ratio(a, add((a, b))),
            "variance": lambda a, b: Ratio(Product(a, b), Product(Power(add((a, b)), TWO), add((a, b, ONE)))),
            "mode": lambda a, b: Ratio(subtract(a, ONE), subtract(add((a, b)), TWO)),
            "integral": beta.integral,
        },
    ),
    "Poisson": Family(
        "Poisson",
        (Parameter("m", (Word("mean", (*MEAN.synonyms, "rate", *RATE.synonyms)),)),),
        short_names=("Pois", "Poi", "Po"),
        support=lambda _: Integers(sympy.S.Zero, sympy.oo),
        mass=lambda k, m: Ratio(Product(_exp(Negative(m)), Power(m, k)), Call.of("factorial", k)),
        requires=_positive,
        known={"mean": lambda m: m, "variance": lambda m: m},
        needs_calculus=True,
        sums="a sum of independent Poissons",
    ),
    "Geometric": Family(
        "Geometric",
        (Parameter("p"),),
        short_names=("Geom", "Geo"),
        counts="trials",
        support=lambda _: Integers(sympy.S.One, sympy.oo),
        mass=lambda k, p: Product(Power(less(ONE, p), less(k, ONE)), p),
        requires=_some_chance,
        known={
            "mean": lambda p: Ratio(ONE, p),
            "variance": lambda p: Ratio(subtract(ONE, p), Power(p, TWO)),
            "tail": lambda k, p: Power(less(ONE, p), k),
        },
        needs_calculus=True,
        single_of="NegativeBinomial",
        least=_any_succeeds,
    ),
    "GeometricFailures": Family(
        "Geometric",
        (Parameter("p"),),
        counts="failures",
        support=lambda _: Integers(sympy.S.Zero, sympy.oo),
        mass=lambda k, p: Product(Power(less(ONE, p), k), p),
        requires=_some_chance,
        known={
            "mean": lambda p: Ratio(subtract(ONE, p), p),
            "variance": lambda p: Ratio(subtract(ONE, p), Power(p, TWO)),
            "tail": lambda k, p: Power(less(ONE, p), _more(k, ONE)),
        },
        needs_calculus=True,
        single_of="NegativeBinomialFailures",
        least=_any_succeeds,
    ),
    "NegativeBinomial": Family(
        "NegativeBinomial",
        (Parameter("r"), Parameter("p")),
        short_names=("NB", "NBin", "NegBin"),
        counts="trials",
        support=lambda r, _: Integers(r, sympy.oo),
        mass=lambda k, r, p: Product(_choose(less(k, ONE), less(r, ONE)), Power(p, r), Power(less(ONE, p), less(k, r))),
        requires=lambda r, p: [Whole(r), Relation(r, ">=", ONE), *_some_chance(p)],
        known={"mean": Ratio, "variance": lambda r, p: Ratio(Product(r, subtract(ONE, p)), Power(p, TWO))},
        needs_calculus=True,
        sums="the successes add",
    ),
    "NegativeBinomialFailures": Family(
        "NegativeBinomial",
        (Parameter("r"), Parameter("p")),
        counts="failures",
        support=lambda *_: Integers(sympy.S.Zero, sympy.oo),
        mass=lambda k, r, p: Product(_choose(less(_more(k, r), ONE), k), Power(p, r), Power(less(ONE, p), k)),
        requires=lambda r, p: [Whole(r), Relation(r, ">=", ONE), *_some_chance(p)],
        known={
            "mean": lambda r, p: Ratio(Product(r, subtract(ONE, p)), p),
            "variance": lambda r, p: Ratio(Product(r, subtract(ONE, p)), Power(p, TWO)),
        },
        needs_calculus=True,
        sums="the successes add",
    ),
    "UniformReal": Family(
        "Uniform",
        (Parameter("a", (Word("a", ("min", "low")),)), Parameter("b", (Word("b", ("max", "high")),))),
        support=Reals,
        mass=lambda _, a, b: Ratio(ONE, less(b, a)),
        requires=lambda a, b: [Relation(a, "<", b)],
        known={
            "mean": lambda a, b: Ratio(Sum(a, b), TWO),
            "variance": lambda a, b: Ratio(Power(subtract(b, a), TWO), Number(fmpq(12))),
        },
        needs_calculus=True,
    ),
    "Exponential": Family(
        "Exponential",
        (Parameter("lambda", (RATE, MEAN_WAIT, INVERSE_SCALE)),),
        short_names=("Exp", "Expo"),
        support=lambda _: Reals(sympy.S.Zero, sympy.oo),
        mass=lambda x, rate: Product(rate, _exp(Negative(Product(rate, x)))),
        requires=_positive,
        known={
            "mean": lambda rate: Ratio(ONE, rate),
            "variance": lambda rate: Ratio(ONE, Power(rate, TWO)),
            "tail": lambda x, rate: _exp(Negative(Product(rate, x))),
        },
        needs_calculus=True,
        single_of="Gamma",
        least=sympy.Add,
    ),
    "Normal": Family(
        "Normal",
        (Parameter("mu", (MEAN,)), Parameter("v", (VARIANCE, SD), bare="by convention")),
        short_names=("N", "Gaussian"),
        support=lambda *_: REAL,
        mass=_normal_density,
        requires=lambda _, variance: _positive(variance),
        known={"mean": lambda mean, _: mean, "variance": lambda _, variance: variance},
        needs_calculus=True,
        sums="a sum of independent normals",
    ),
    "Gamma": Family(
        "Gamma",
        (Parameter("a", (SHAPE,)), Parameter("lambda", (RATE, INVERSE_SCALE), bare="by convention")),
        support=lambda *_: Reals(sympy.S.Zero, sympy.oo),
        mass=_gamma_density,
        requires=_positive,
        known={"mean": Ratio, "variance": lambda shape, rate: Ratio(shape, Power(rate, TWO))},
        needs_calculus=True,
        sums="a sum of independent waits with one rate",
    ),
    "ChiSquared": Family(
        "ChiSquared",
        (Parameter("k", (Word("df", ("nu", "ν")),)),),
        short_names=("ChiSq", "Chi2", "ChiSquare"),
        support=lambda _: Reals(sympy.S.Zero, sympy.oo),
        mass=lambda x, k: _gamma_density(x, Ratio(k, TWO), number(fmpq(1, 2))),
        requires=_positive,
        known={"mean": lambda k: k, "variance": lambda k: Product(TWO, k)},
        needs_calculus=True,
        sums="the degrees of freedom add",
    ),
    "Lognormal": Family(
        "Lognormal",
        (Parameter("mu", (Word("mu", ("μ",)),)), Parameter("v", (VARIANCE, SD), bare="by convention")),
        caution="the arguments of `Lognormal` are those of the logarithm",
        support=lambda *_: Reals(sympy.S.Zero, sympy.oo),
        mass=lambda x, mean, variance: Ratio(_normal_density(Call.of("log", x), mean, variance), x),
        requires=lambda _, variance: _positive(variance),
        known={
            "mean": lambda mean, variance: _exp(add((mean, Ratio(variance, TWO)))),
            "variance": lambda mean, v: Product(subtract(_exp(v), ONE), _exp(add((Product(TWO, mean), v)))),
        },
        needs_calculus=True,
    ),
    "Weibull": Family(
        "Weibull",
        (Parameter("k", (SHAPE,)), Parameter("s", (SCALE,), bare="never")),
        caution="books differ on the order",
        support=lambda *_: Reals(sympy.S.Zero, sympy.oo),
        mass=lambda x, k, s: Product(Ratio(k, s), Power(Ratio(x, s), less(k, ONE)), _weibull_tail(x, k, s)),
        requires=_positive,
        known={
            "mean": lambda k, s: Product(s, _weibull_moment(ONE, k)),
            "variance": lambda k, s: Product(
                Power(s, TWO), subtract(_weibull_moment(TWO, k), Power(_weibull_moment(ONE, k), TWO))
            ),
            "tail": _weibull_tail,
        },
        needs_calculus=True,
    ),
    "Pareto": Family(
        "Pareto",
        (Parameter("a", (SHAPE,)), Parameter("m", (SCALE,), bare="never")),
        caution="books differ on the order",
        support=lambda _, m: Reals(m, sympy.oo),
        mass=lambda x, a, m: Ratio(Product(a, Power(m, a)), Power(x, _more(a, ONE))),
        requires=_positive,
        known={"tail": lambda x, a, m: Power(Ratio(m, x), a)},
        provided={
            "mean": Provided(lambda a, m: Ratio(Product(a, m), subtract(a, ONE)), lambda a, _: Relation(a, ">", ONE)),
            "variance": Provided(
                lambda a, m: Ratio(Product(a, Power(m, TWO)), Product(Power(subtract(a, ONE), TWO), subtract(a, TWO))),
                lambda a, _: Relation(a, ">", TWO),
            ),
        },
        needs_calculus=True,
    ),
}


def readings_of(name: str) -> dict[str, Family]:
    """The entries that a user calls by this name."""
    return {key: family for key, family in FAMILIES.items() if family.name == name}


def argument_words(name: str, start: int = 0) -> tuple[str, ...]:
    """What a user may type to say how the arguments from this place on are read, such as `sd = ` and `trials`."""
    families = readings_of(name).values()
    words = (f"{word.printed} = " for family in families for own in family.parameters[start:] for word in own.words)
    return (*words, *(family.counts for family in families if family.counts))


@cache
def conventions() -> tuple[tuple[Word, ...], ...]:
    """Each set of rival words between which `convention` chooses."""
    rivals = (own.words for family in FAMILIES.values() for own in family.parameters if own.bare == "by convention")
    counts = dict.fromkeys(Word(family.counts) for family in FAMILIES.values() if family.counts)
    return *dict.fromkeys(rivals), tuple(counts)


def is_met(condition: Relation | Whole, known: Known) -> bool | None:
    """None if that depends on something that is not known."""
    try:
        if isinstance(condition, Whole):
            value = calculate(condition.term, known)
            return value.q == 1 if isinstance(value, fmpq) else False if value.is_number else None
        left, right = calculate(condition.left, known), calculate(condition.right, known)
    except UndefinedError:
        return False
    are_numbers = (isinstance(left, fmpq) and isinstance(right, fmpq)) or (as_sympy(left) - as_sympy(right)).is_number
    return holds(left, condition.operator, right) if are_numbers else None


@cache
def requirements(name: str) -> tuple[list[Expr], Sequence[Relation | Whole]]:
    """A letter for each argument, and the conditions on those."""
    marks = [sympy.Dummy() for _ in range(FAMILIES[name].arity)]
    return marks, FAMILIES[name].requires(*marks)


@lru_cache(1024)
def mass_at(name: str, value: int) -> Expr:
    """In the letters of `requirements`. A grid asks for the same one at each of its points."""
    return FAMILIES[name].mass(number(fmpq(value)), *requirements(name)[0])


@lru_cache(256)
def values_for(name: str, arguments: tuple[Exact, ...]) -> Sequence[int] | None:
    """The support, if it can be listed. It is empty for arguments that do not meet the conditions."""
    family = FAMILIES[name]
    marks, conditions = requirements(name)
    known = dict(zip(marks, arguments, strict=True)).get
    if any(is_met(condition, known) is False for condition in conditions):
        return ()
    domain = family.support(*map(as_sympy, arguments))
    if isinstance(domain, Finite):
        return [int(value.name) for value in domain.values]
    is_listed = isinstance(domain, Integers) and domain.low.is_Integer and domain.high.is_Integer
    return range(int(domain.low), int(domain.high) + 1) if is_listed else None


def can_be(name: str, value: Expr, arguments: Sequence[Expr]) -> bool:
    """False where the value is sure to be outside the support."""
    domain = FAMILIES[name].support(*arguments)
    if isinstance(domain, Finite):
        return not value.is_number or any(as_sympy(member.number or 0) == value for member in domain.values)
    is_whole = isinstance(domain, Reals) or value.is_Integer or not value.is_number
    return bool(is_whole and not any((high - low).is_negative for low, high in ends_around(name, value, arguments)))


def ends_of(name: str, arguments: Sequence[Expr]) -> tuple[Expr, Expr]:
    domain = FAMILIES[name].support(*arguments)
    return (sympy.S.Zero, sympy.S.One) if isinstance(domain, Finite) else (domain.low, domain.high)


def ends_around(name: str, value: Expr, arguments: Sequence[Expr]) -> list[tuple[Expr, Expr]]:
    """Pairs that must each be in rising order for the value to be in the support, where alone `mass` holds."""
    lows, highs = (end.args if isinstance(end, sympy.Max | sympy.Min) else [end] for end in ends_of(name, arguments))
    return [*((end, value) for end in lows), *((value, end) for end in highs)]


_FEW_TRIALS = 6


def needs_calculus(fact: Fact) -> bool:
    if isinstance(fact, Relation):  # A letter under Φ, as a normal approximation leaves it.
        sides = (fact.left, fact.right) if fact.parameters and not fact.variables else ()
        return any(call.name == "Phi" and call.free_symbols for side in sides for call in side.atoms(Call))
    if isinstance(fact, Distributed) and fact.family == "Binomial" and fact.arguments[1].has(Call):
        # Many powers of an irrational chance are no job for polynomials.
        size, chance = fact.arguments
        is_plain = not fact.parents and not fact.parameters
        return is_plain and (rational(size) or 0) > _FEW_TRIALS and rational(chance) is None
    return isinstance(fact, Law) or (isinstance(fact, Distributed) and FAMILIES[fact.family].needs_calculus)
