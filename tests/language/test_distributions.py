"""How the arguments of a distribution are read, and what follows at the edges of a family."""

import re

import pytest
from support import brief, last

import symprob
from symprob.model.distributions.families import FAMILIES

JAM = "P(jam) = 1/2; P(wet) = 1/2; network Jam; network Wet; "


@pytest.mark.parametrize(
    ("program", "value"),
    [
        ("X ~ Binomial(10, p = 0.5); E[X]", "5"),
        ("X ~ Binomial(1/2, n = 10); E[X]", "5"),
        ("X ~ Uniform(a = 0, b = 1); Var[X]", "1/12"),
        ("X ~ Gamma(a = 2, rate = 4); E[X]", "1/2"),
        ("X ~ Normal(sd = 2, mean = 1); E[X^2]", "5"),
        ("meanlog = 1; X ~ Lognormal(meanlog, sd = 2); E[X]", "exp(3)"),
        ("convention scale; X ~ Gamma(a = 2, 4); E[X]", "8"),
        ("K ~ Bernoulli(1/4); X ~ Binomial(8, K = 1); E[X]", "2"),
        (JAM + "X ~ Exponential(mean = 40 if jam else 25); E[X]", "65/2"),
        (JAM + "X ~ Binomial(p = 1/2, n = 4) if jam else Binomial(3, 1/3); E[X]", "3/2"),
        (JAM + "X ~ N(0, sd = 2) if jam else N(0, sd = 2) if wet else N(0, sd = 4); Var[X]", "7"),
    ],
)
def test_arguments_with_words(program, value):
    assert brief(program) == value


@pytest.mark.parametrize(
    ("law", "message"),
    [
        ("Normal(0, 4)", "write `Normal(0, var = 4)` or `Normal(0, sd = 4)`, or state `convention variance` or `sd`"),
        ("Normal(4, mean = 0)", "write `Normal(0, var = 4)` or `Normal(0, sd = 4)`"),
        ("Normal(0, rate = 4)", "the word for `v` is `var` or `sd`"),
        ("Normal(sd = 2, var = 4)", "write `Normal(mu, var = v)`"),
        ("Gamma(a = 2, 3)", "books differ on this"),
        ("Geometric(p = 1/2)", "books differ on what this counts"),
        ("Lognormal(mean = 1, sd = 2)", "those of the logarithm"),
        ("Weibull(2, 1)", "books differ on the order"),
        ("Pareto(3, 2)", "books differ on the order"),
        ("Pareto(a = 3, m = 2)", "books differ on the order"),
        ("Hypergeometric(4, 3, N = 10)", "write `Hypergeometric(N, K, n)`"),
        ("Bernoulli(q = 1/2)", "write `Bernoulli(p)`"),
        ("Exponential(mean = 4 if jam else 2) if wet else Exponential(3)", "the same words"),
        ("Geometric(1/2, trials) if jam else Geometric(1/2, failures)", "the same words"),
    ],
)
def test_what_could_be_misread_is_refused(law, message):
    with pytest.raises(symprob.InputError, match=re.escape(message)):
        symprob.Model().run(f"{JAM}X ~ {law}")


@pytest.mark.parametrize(
    ("program", "value"),
    [
        ("X ~ Pareto(1/2, scale = 2); E[X]", "inf"),
        ("X ~ Pareto(1, scale = 2); E[X]", "inf"),
        ("X ~ Pareto(1/2, scale = 2); Var[X]", "undefined"),
        ("X ~ Pareto(2, scale = 2); Var[X]", "inf"),
        ("X ~ Pareto(3, scale = 2); Var[X]", "3"),
        ("X ~ Pareto(a, scale = m); E[X]", "inf if a <= 1 else a * m / (a - 1)"),
        ("X ~ Pareto(1/2, scale = 2); Z ~ Normal(0, 1); E[X Z]", "undefined"),
        ("X ~ Pareto(1/2, scale = 2); Z ~ Normal(0, 1); Cov[X, Z]", "undefined"),
        ("X ~ Pareto(3, scale = 2); Y ~ Pareto(3, scale = 1); P(X < Y)", "1/16"),
        ("X ~ Pareto(3, scale = 2); Y ~ Pareto(3, scale = 1); P(X > Y)", "15/16"),
        ("S ~ Uniform(1, 2); X ~ Pareto(3, scale = S); Var[X]", "31/16"),
        ("S ~ Uniform(1, 2); X ~ Pareto(1/2, scale = S); E[X]", "inf"),
        ("A ~ Uniform(1..3); X ~ Pareto(A, scale = 1); E[X]", "inf"),
        ("S ~ Pareto(1/2, scale = 2); X ~ Normal(0, sd = S); E[X]", "undefined"),
        ("S ~ Uniform(1, 2); X ~ Normal(3, sd = S); E[X]", "3"),
    ],
)
def test_moments_that_may_not_exist(program, value):
    assert brief(program) == value


def test_a_cited_result_says_its_condition():
    assert "if a > 2" in " ".join(str(last("X ~ Pareto(3, scale = 2); Var[X]")).split())


def test_a_result_that_is_left_out_is_worked_out(monkeypatch):
    monkeypatch.setitem(FAMILIES, "Wait", FAMILIES["Exponential"]._replace(name="Wait", known={}))
    monkeypatch.setattr("symprob.language.mechanisms.DISTRIBUTIONS", ("Wait", "Uniform"))
    assert brief("X ~ Wait(2); Var[X]") == "1/4"
    assert brief("R ~ Uniform(1, 2); X ~ Wait(R); E[X]") == "log(2)"


@pytest.mark.parametrize(
    ("law", "end", "value"),
    [
        ("Exponential(1/2)", 0, "1/2"),
        ("Gamma(1, rate = 1/2)", 0, "1/2"),
        ("ChiSquared(2)", 0, "1/2"),
        ("Weibull(shape = 1, scale = 2)", 0, "1/2"),
        ("Beta(1, 2)", 0, "2"),
        ("Beta(2, 1)", 1, "2"),
        ("Pareto(3, scale = 2)", 2, "3/2"),
        ("Gamma(2, rate = 1)", 0, "0"),
        ("Gamma(1/2, rate = 1)", 0, "0"),
        ("Lognormal(0, 1)", 0, "0"),
    ],
)
def test_the_density_at_an_end(law, end, value):
    assert brief(f"X ~ {law}; pdf(X = {end})") == value


@pytest.mark.parametrize(
    ("program", "shown"),
    [
        ("Y := sum(X/4 for k in 1..1); P(Y)", "P(Y = 1/4)"),
        ("Y := sum(0.25 X for k in 1..1); P(Y)", "P(Y = 0.25)"),
        ("Y ~ Categorical({a: sum(X/5 for k in 1..1), b: 1 - X/5}); P(Y = a | X = 1)", "= 1/5"),
    ],
)
def test_the_dots_of_a_range_are_no_decimal_point(program, shown):
    assert shown in str(last(f"X ~ Uniform(1..2); {program}"))
