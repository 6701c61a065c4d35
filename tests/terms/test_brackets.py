"""Square brackets after a function's name: a call, or an indexed name."""

import pytest

import symprob


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("B[1..4] ~ Uniform(1..12); P(B[1] = B[2])", "1/12"),
        ("sum[1] ~ Bernoulli(1/3); P(sum[1] = 1)", "1/3"),
        ("E[1..3] ~ Uniform(1..6); E[E[1] + E[3]]", "7"),
        ("n = 2; P[1..n] ~ Uniform(1..6); P[P[2] = 1]", "1/6"),
        ("for i in 1..3: E[i] ~ Bernoulli(1/2)\nE[sum(E[i] for i in 1..3)]", "3/2"),
        ("for t in 1..2: network a -> E[t]\nfor t in {2, 3}: P(E[t-1] | a) = t/6\nP(~E[2] | a)", "1/2"),
        ("X ~ Uniform(1..6); Var[1] := 2 X; E[Var[1]] + Var[X]", "119/12"),
        ("X ~ Uniform(1..6); Y := X; sum(E[V] for V in {X, Y})", "7"),
        ("T in {+, -}; P[+] = 0.2; Pr[-]", "4/5"),
        ("p[a] = 0.2; P [~a]", "4/5"),
    ],
)
def test_square_brackets(text, value):
    assert str(symprob.Model().run(text)[-1].value) == value
