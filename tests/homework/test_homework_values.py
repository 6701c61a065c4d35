"""Model-written, model-labelled answers: infinite values, near misses, stated laws, unknowns and names."""

import pytest

from symprob.homework import check

INFINITE = [
    "X ~ Pareto(shape=1, scale=1); (a) E[X]",
    "X ~ Pareto(shape=2, scale=1); (a) Var[X]",
    "markov X {a,b,c; a: 1,0,0; b: 1/4,1/2,1/4; c: 0,0,1}; T := first(X[t]=a for t in 0..); (a) E[T | X[0]=b]",
]
FINITE = "X ~ Pareto(shape=3, scale=1); (a) E[X]"
THINNED = "N ~ Poisson(4); X | N = n ~ Binomial(n, 0.25); (a) Var[X]"
CONSTANT = "f(x) = c x for 0<x<2; (a) c"
COUNT = "X ~ Poisson(3); P(X>=2)"
UNION = "P(a) = 1/3; P(b) = 1/4; P(a & b) = 1/6; P(a or b)"
CHAIN = "markov X {1,2,3,4; 1: 0,1,0,0; 2: 1,0,0,0; 3: 1/2,0,0,1/2; 4: 0,0,0,1}\n"
OIL = "decision Plan in {drill, sell}; P(oil) = 0.25; U(drill, oil) = 700; U(drill, ~oil) = -100; U(sell) = 90\n"


def verdict_of(problem, text):
    mark = check(problem, {"s": text}).submissions[0].answers[0]
    assert "fault in symprob" not in mark.feedback
    return mark.verdict


@pytest.mark.parametrize(
    "text", ["∞", "+∞", r"$\infty$", "inf", "infinite", "Infinity.", "It is infinite", "{} = ∞", "{} is infinite"]
)
def test_infinity_is_a_value(text):
    for problem, verdict in [*((own, "correct") for own in INFINITE), (FINITE, "wrong")]:
        assert verdict_of(problem, text.format(problem.partition("(a) ")[2])) == verdict


@pytest.mark.parametrize(
    ("problem", "text", "verdict"),
    [
        (INFINITE[0], "-∞", "wrong"),
        (INFINITE[0], "minus infinity", "wrong"),
        (INFINITE[0], "1", "wrong"),
        (INFINITE[0], "∫_1^∞ x * 1/x^2 dx = ∞", "correct"),
        (INFINITE[0], "not infinite", "unreadable"),
        (INFINITE[0], "< ∞", "unreadable"),
        (INFINITE[0], "The support is infinite", "unreadable"),
        (INFINITE[0], "The mean does not exist", "unreadable"),
        (INFINITE[1], "E[X^2] = ∞ so Var(X) = ∞", "correct"),
        ("X ~ Pareto(shape=1, scale=1); Var[X]", "∞", "unreadable"),
        (FINITE, "The support is infinite, but E[X] = 3/2", "correct"),
        (THINNED, "X ~ Poisson(1), so Var(X) = 1", "correct"),
        (THINNED, "X ~ Poisson(4), so Var(X) = 1", "unreadable"),
        (THINNED, r"$X \sim Bin(4, 0.25)$, so Var(X) = 1", "unreadable"),
        ("X ~ Geometric(0.2, trials); E[X]", "X ~ Geo(0.2), so E[X] = 5", "correct"),
        ("X ~ Geometric(0.2, trials); E[X]", "X ~ Geo(0.8), so E[X] = 5", "unreadable"),
        ("X ~ Normal(100, sd = 15); E[X]", "X ~ N(100, 225), so E[X] = 100", "correct"),
        ("X ~ Poisson(2); Y ~ Poisson(3); E[X + Y]", "X + Y ~ Poisson(5)\nE[X + Y] = 5", "correct"),
        (CONSTANT, "2c = 1/2", "wrong"),
        (CONSTANT, "1/c = 1/2", "wrong"),
        (CONSTANT, "2c = 1, so c = 1/2", "correct"),
        (COUNT, "1 - 0.0498 - 0.1494 = 0.8008", "unreadable"),
        (UNION, "0.333 + 0.25 - 0.167 = 0.416", "rounded"),
        (UNION, "0.33 + 0.25 - 0.17 = 0.41", "wrong"),
        (COUNT, "P(X=0) = 0.0498\nP(X=1) = 0.1494\nP(X>=2) = 1 - P(X=0) - P(X=1) = 0.8008", "rounded"),
        (COUNT, "0.0498 + 0.1494 = 0.1992\n1 - 0.1992 = 0.8008", "unreadable"),
        (COUNT, "1 - 0.0498 - 0.1494 = 0.8007", "wrong"),
        (COUNT, "1 - 0.05 - 0.15 = 0.800", "wrong"),
        (COUNT, "0.8008", "wrong"),
        (f"{CHAIN}irreducible(X)", "No", "correct"),
        (f"{CHAIN}irreducible(X)", "Yes", "wrong"),
        (f"{OIL}best(Plan)", "Drill.", "correct"),
        (f"{OIL}best(Plan)", "Sell", "wrong"),
        (f"{CHAIN}classes(X)", "{1,2}, {3}, {4}", "correct"),
        (f"{CHAIN}classes(X)", "{{4}, {3} and {2, 1}}", "correct"),
        (f"{CHAIN}classes(X)", "{1}, {2,3}, {4}", "wrong"),
        (f"{CHAIN}classes(X)", "{1,2}, 3, 4", "unreadable"),
        (f"{CHAIN}classes(X)", "not {1,2}, {3}, {4}", "unreadable"),
    ],
)
def test_mark(problem, text, verdict):
    assert verdict_of(problem, text) == verdict
