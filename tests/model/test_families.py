"""Every entry of `FAMILIES`, against SciPy. A new entry needs a line in `SAMPLES`, and a row in the manual."""

import math
import re
from itertools import product

import pytest
import sympy
from scipy import integrate, stats
from support import ROOT

import symprob
from symprob.algebra.calculus.regions import Region
from symprob.model.distributions.families import FAMILIES, argument_words, ends_of
from symprob.model.laws.named import Named, of_a_sum, of_the_least
from symprob.terms.evaluation import evaluate
from symprob.terms.printer import CODE
from symprob.terms.writing import written

# Arguments, and SciPy's distribution for any arguments.
SAMPLES = {
    "Uniform": ("2 7", lambda a, b: stats.randint(a, b + 1)),
    "Bernoulli": ("1/3", stats.bernoulli),
    "Binomial": ("5 1/3", stats.binom),
    "Hypergeometric": ("10 7 5", stats.hypergeom),
    "Beta": ("2 5", stats.beta),
    "Poisson": ("5/2", stats.poisson),
    "Geometric": ("1/3", stats.geom),
    "GeometricFailures": ("1/3", lambda p: stats.geom(p, loc=-1)),
    "NegativeBinomial": ("3 2/5", lambda r, p: stats.nbinom(r, p, loc=r)),
    "NegativeBinomialFailures": ("3 2/5", stats.nbinom),
    "UniformReal": ("-2 5", lambda a, b: stats.uniform(a, b - a)),
    "Exponential": ("2/3", lambda rate: stats.expon(scale=1 / rate)),
    "Normal": ("2 3", lambda mean, variance: stats.norm(mean, math.sqrt(variance))),
    "Gamma": ("5/2 3", lambda shape, rate: stats.gamma(shape, scale=1 / rate)),
    "ChiSquared": ("5", stats.chi2),
    "Lognormal": ("1/2 1/3", lambda mean, variance: stats.lognorm(math.sqrt(variance), scale=math.exp(mean))),
    "Weibull": ("3 2", lambda shape, scale: stats.weibull_min(shape, scale=scale)),
    "Pareto": ("7/2 3", lambda shape, scale: stats.pareto(shape, scale=scale)),
}
each_family = pytest.mark.parametrize("key", FAMILIES)


def sample(key):
    assert key in SAMPLES, f"add a line for {key} to SAMPLES"
    return Named(key, tuple(map(sympy.Rational, SAMPLES[key][0].split())))


def scipys(law):
    return SAMPLES[law.family][1](*(int(x) if x.is_Integer else float(x) for x in law.arguments))


def close(found, wanted):
    return float(evaluate(found) if isinstance(found, sympy.Basic) else found) == pytest.approx(wanted, rel=1e-7)


def read(text):
    model = symprob.Model()
    model.run(f"X ~ {text}")
    (fact,) = model.knowledge.mechanisms.values()
    return fact


def as_named(fact):
    return Named(fact.family, tuple(map(evaluate, fact.arguments)))


@each_family
def test_the_mass_and_the_support(key):
    law, x = sample(key), sympy.Symbol("x")
    truth, (low, high) = scipys(law), map(float, ends_of(key, law.arguments))
    assert (low, high) == truth.support()
    mass = sympy.lambdify(x, law.mass(x), "mpmath")
    if law.is_continuous:
        assert close(integrate.quad(mass, low, high)[0], 1)
    else:
        assert close(sum(map(mass, range(int(low), int(min(high, 200)) + 1))), 1)
    for place in truth.ppf([0.1, 0.5, 0.9]):
        assert close(mass(place), truth.pdf(place) if law.is_continuous else truth.pmf(place))


@each_family
def test_each_known_result(key):
    law, family, x = sample(key), FAMILIES[key], sympy.Symbol("x")
    truth, terms, half = scipys(law), list(map(written, law.arguments)), sympy.S.Half
    middle = sympy.Rational(truth.median()).limit_denominator(10)
    checks = {
        "mean": lambda _: close(law.known("mean"), truth.mean()),
        "variance": lambda _: close(law.known("variance"), truth.var()),
        "tail": lambda f: close(f(written(middle), *terms), truth.sf(float(middle))),
        "mode": lambda f: all(truth.pdf(m := float(evaluate(f(*terms)))) > truth.pdf(m + d) for d in (-1e-4, 1e-4)),
        "generating": lambda f: close(f(written(half), *terms), truth.expect(lambda k: 0.5**k)),
        "moment": lambda f: close(float(f(3, *law.arguments)), truth.expect(lambda k: k**3)),
        "integral": lambda f: close(float(f(x, x, 0, half, *law.arguments)), truth.expect(lb=0, ub=0.5)),
    }
    for word, formula in {**family.known, **family.provided}.items():
        assert checks[word](formula), word
    if not family.needs_calculus:  # The other engines cannot do without these.
        assert family.known.keys() >= {"mean", "variance", "integral" if law.is_continuous else "moment"}


@each_family
def test_a_moment_is_cited_only_where_it_is_finite(key):
    law = sample(key)
    places = range(len(law.arguments) * law.is_continuous)
    for i, value in product(places, map(sympy.Rational, ("1/2", "1", "2"))):
        own = Named(key, (*law.arguments[:i], value, *law.arguments[i + 1 :]))
        for word, wanted in zip(("mean", "variance"), scipys(own).stats(), strict=True):
            if FAMILIES[key].result(word, own.arguments) and math.isfinite(wanted):
                assert close(own.known(word), wanted)
            else:
                assert not own.has_known(word, Region())


@each_family
def test_the_laws_of_a_sum_and_of_the_least(key):
    law, family = sample(key), FAMILIES[key]
    truth, total, least = scipys(law), of_a_sum([(sympy.S.One, law)] * 2), of_the_least([law] * 2)
    assert bool(total) == bool(family.sums or family.single_of)
    if total:  # Cumulants add.
        (mean, variance, skew), found = truth.stats("mvs"), scipys(total).stats("mvs")
        assert found == pytest.approx((2 * mean, 2 * variance, skew / math.sqrt(2)))
    if least:
        assert close(scipys(least).sf(3), truth.sf(3) ** 2)


@each_family
def test_the_answers(key):
    law = sample(key)
    truth, spelt = scipys(law), CODE(FAMILIES[key].spelt(list(map(written, law.arguments))))
    middle = sympy.Rational(truth.ppf(0.4)).limit_denominator(10)
    answers = symprob.Model().run(f"X ~ {spelt}; P(X <= {middle}); E[X]; Var[X]")
    for answer, wanted in zip(answers, (truth.cdf(float(middle)), truth.mean(), truth.var()), strict=True):
        assert all(step.is_checked for step in answer.steps)
        assert close(float(answer.value), wanted)


@each_family
def test_what_is_printed_is_read_back(key):
    law, family = sample(key), FAMILIES[key]
    terms = list(map(written, law.arguments))
    assert as_named(read(CODE(family.spelt(terms)))) == law
    assert read(family.usage).family == key
    for words in product(*map(family.words_at, range(family.arity))):
        fact = read(CODE(family.spelt(terms, words)))
        assert as_named(fact).arguments == tuple(evaluate(w.convert(x)) for w, x in zip(words, terms, strict=True))
        assert as_named(read(CODE(fact).partition(" ~ ")[2])) == as_named(fact)
        assert all(evaluate(word.convert(written(sympy.S.One))) == 1 for word in words)


@each_family
def test_every_word_is_read_in_any_order(key):
    law, family = sample(key), FAMILIES[key]
    words = [family.words_at(i)[0] for i in range(family.arity)]
    for spelt in product(*((word.name, word.printed, *word.synonyms) for word in words if not family.takes_range)):
        parts = [f"{word} = {value}" for word, value in zip(spelt, law.arguments, strict=False)][::-1]
        for name in (family.name, *family.short_names) if parts else ():
            assert as_named(read(f"{name}({', '.join(filter(None, (*parts, family.counts)))})")) == law


@each_family
def test_the_manual_has_a_row(key):
    family = FAMILIES[key]
    pages = "".join((ROOT / "docs" / page).read_text() for page in ("variables.md", "networks.md"))
    assert re.search(rf"^\|.*\b{family.name}\([^`]*{family.counts}", pages, re.MULTILINE)


def test_the_words_for_completion():
    assert argument_words("Normal") == ("mean = ", "var = ", "sd = ")
    assert argument_words("Geometric") == ("trials", "failures")
