"""Poles, infinite moments, and cases that cannot happen."""

import pytest
from support import brief, last

import symprob

NORMAL = "X ~ N(0, 1); "
NO_VARIANCE = "X ~ Pareto(shape = 2, scale = 1); "
NO_MEAN = "Y ~ Pareto(shape = 1, scale = 1); "
TEN = "X[1..10] ~ Pareto(shape = 2, scale = 1); "
SUMS = "X[1..n] ~ Pareto(shape = {}, scale = 1); Y[1..n] ~ Uniform(0, 1); {}[sum(X[1..n]), sum(Y[1..n])]"
SLOPE = "f(x) = (1 + theta x)/2 for -1 < x < 1; "


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (NORMAL + "E[1/X]", "undefined"),
        (NORMAL + "E[1/X^3]", "undefined"),
        (NORMAL + "E[1/X^2]", "inf"),
        (NORMAL + "E[1/X | X < 0]", "-inf"),
        ("X ~ Exponential(1); E[1/(X - 1)]", "undefined"),
        ("X ~ Uniform(1, 5); E[1/(X - 2)^2]", "inf"),
        ("X ~ Uniform(0, 1); E[1/X] - E[exp(X)/X]", "undefined"),
        ("integral(1/x^2 for x in -1..1)", "inf"),
        (NO_VARIANCE + "Corr[X, 1/X]", "undefined"),
        ("T ~ Beta(2, 2); Corr[T, 1/T]", "undefined"),
        (SUMS.format(2, "Corr"), "undefined"),
        (SUMS.format(2, "Cov"), "0"),
        (SUMS.format(1, "Cov"), "undefined"),
        (NO_MEAN + "a >= 0; E[Y] - a E[Y]", "undefined"),
        (NO_MEAN + "a >= 0; E[a Y]", "0 if a = 0 else inf"),
        (NO_VARIANCE + "a >= 0; SD[a X]", "0 if a = 0 else inf"),
        (NO_MEAN + "B ~ Bernoulli(0); E[B Y]", "0"),
        (NO_MEAN + "B ~ Bernoulli(p); E[B Y]", "0 if p = 0 else inf"),
        (TEN + "Var[sum(X[1..10])]", "inf"),
        (TEN + "E[sum(X[1..10])]", "20"),
        (TEN + "clt(sum(X[1..10]) > 20)", "undefined"),
        (TEN + "Cov[X[1] + X[2], X[1] - X[2]]", "undefined"),
        ("X ~ Uniform(0, 10); E[X | max(X - 2, 0) = 0]", "1"),
        ("X ~ Uniform(-1, 2); E[X | X^2 = 1/4]", "0"),
        ("X ~ Uniform(-1, 2); E[sqrt(X)]", "undefined"),
        ("X ~ Uniform(-1, 2); E[sqrt(X) if X > 0 else 0]", "4 * sqrt(2) / 9"),
        ("N ~ Poisson(2); E[1/N]", "undefined"),
        ("X ~ Uniform(1, 5); E[floor(X)]", "5/2"),
        ("B[1..3] ~ Draw({red: 3, blue: 2}); K := count(B[1..3] = red); W ~ Exponential(mean = K); Var[W]", "99/25"),
        (SLOPE + "E[X]", "theta/3"),
        (SLOPE + "prove E[X] <= 1/3", "proved"),
        (SLOPE + "theta != 0; prove E[X] <= 1/3", "proved"),
        ("X[1..n] ~ Uniform(0, 1); limit(P(max(X[1..n]) < 1 - 1/n), n -> inf)", "exp(-1)"),
        ("N ~ Poisson(2); K ~ Binomial(N, 1/2); poisson(N - K = 0)", "exp(-1)"),
    ],
)
def test_value(text, value):
    assert brief(text) == value


def test_infinite_parts_that_cancel_are_not_an_infinite_mean():
    assert brief("X ~ Uniform(0, 2); E[(1 - exp(-X))/X]") != "inf"


@pytest.mark.parametrize(
    "text", [NORMAL + "E[floor(X)]", "X[1..4] ~ Pareto(shape = 1, scale = 1); P(sum(X[1..4]) > 9)"]
)
def test_what_is_out_of_reach_is_plainly_unknown(text):
    answer = last(text)
    assert answer.status == "unknown" and "internal" not in str(answer) and "time limit" not in str(answer)


@pytest.mark.parametrize("event", ["X - Y = 0", "X > Y", "3 - X = 0"])
def test_what_can_be_negative_is_no_count(event):
    with pytest.raises(symprob.InputError, match="is for a count"):
        last(f"X ~ Poisson(2); Y ~ Poisson(1); poisson({event})")
