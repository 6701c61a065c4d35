"""Places where two features meet. The values were worked out from the definitions."""

import pytest
from support import brief, last

from symprob import InputError

PAY = "Die ~ Uniform(1..6); Bonus := 10 if Die = 6 else 0; Pay := Die + Bonus; "
RUIN = "markov Y { 0, 1, 2, 3; 0: 1, 0, 0, 0; 1: 1-p, 0, p, 0; 2: 0, 1-p, 0, p; 3: 0, 0, 0, 1 }; "
END = "T := first(Y[t] in {0, 3} for t in 0..); "
CHAIN = "markov X { 0, 1; 0: 0.9, 0.1; 1: 0.5, 0.5 }; decision D in {go, stay}; "
PETS = "data {\nPet,Chipped\ncat,yes\ncat,no\ncat,?\ndog,yes\n}; "
UNSEEN = (
    "network Z -> X -> Y, Z -> Y; P(z) = 0.5; P(x | z) = 1; P(x | ~z) = 0.5; "
    "P(y | x, z) = 0.5; P(y | x, ~z) = 0.2; P(y | ~x, ~z) = 0.1; "
)
AB = "markov X {a, b; a: .9, .1; b: .5, .5}; "
GO = "decision D in {go, stay}; P(s) = 0.25; U(go, s) = 700; U(go, ~s) = -100; U(stay) = 90; "
DENSITIES = "X ~ Uniform(0, 1); Y ~ Uniform(0, 1/2); "


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PAY + "E[Pay | do(Bonus = 10)]", "27/2"),
        (PAY + "P(Pay = 11 | do(Bonus = 10))", "1/6"),
        (PAY + "Tax := Pay - Die; E[Tax | do(Pay = 16)]", "25/2"),
        (PAY + "E[Pay | do(Die = 6)]", "16"),
        (UNSEEN + "P(y | do(~x))", "undetermined 1/20 11/20"),
        (UNSEEN + "P(y | do(x)) - P(y | do(~x))", "unknown"),
        (DENSITIES + "prove H(X, Y) >= H(X)", "unknown"),
        (DENSITIES + "prove H(X + Y) <= H(X) + H(Y)", "unknown"),
        (DENSITIES + "prove H(X, Y) <= H(X) + H(Y)", "proved"),
        (RUIN + END + "P(Y[T] = 3 | Y[0] = 2) = 3/7; p", "1/3"),
        ("markov X { 0, 1; 0: 1-p, p; 1: 0.5, 0.5 }; E[first(X[t] = 1 for t in 0..) | X[0] = 0] = 4; p", "1/4"),
        (CHAIN + "P(X[0] = 0) = 1; U(go, X[2] = 0) = 10; U(go, X[2] = 1) = -10; U(stay) = 0; EU(go)", "36/5"),
        (CHAIN + "network D -> X[0]; P(X[0] = 0 | go) = 1; P(X[0] = 0 | stay) = 0.5; P(X[1] = 0 | stay)", "7/10"),
        (PETS + "decision D; U(d, Chipped = yes) = 8; U(d, Chipped = no) = 0; U(~d) = 0; EU(d)", "undetermined 4 6"),
        (PETS + "P(f | Chipped = yes) = 0.9; P(f | Chipped = no) = 0.1; P(f)", "undetermined 1/2 7/10"),
        (PETS + "P(Chipped = yes) <= 0.6; P(Chipped = yes)", "unknown 1/2 3/5"),
        ("X ~ Exponential(1); prove E[X^n] = n!", "proved"),
        ("X ~ Pareto(2, scale = 1); prove 2X ~ Pareto(2, scale = 2)", "proved"),
        ("W[1..n] ~ Pareto(1/2, scale = 2); limit(P(mean(W[1..n]) > 3), n -> inf)", "unknown"),
        (GO + "P(s | go)", "1/4"),
        (GO + "prove P(s | go) = P(s | stay)", "proved"),
        ("decision D in {go, stay}; P(s) = 0.25; P(s | go)", "1/4"),
        (AB + "P(X_{n+1} = a | X_n = b)", "1/2"),
        ("markov X in 0..1; P(X_{t+1} = 1 | X_t = 0) = 0.2; P(X_{t+1} = 1 | X_t = 1) = 0.6; stationary(X = 1)", "1/3"),
        ("X_1, X_{2} ~ Bernoulli(1/2); P(X_{1} = X_2)", "1/2"),
        (AB + "P(X_{2} = a | X_{0} = b)", "7/10"),
        (AB + "T := first(X[t] = b for t in 0..); P(T <= 2 | X[0] = b)", "1"),
        (AB + "T := first(X[t] = b for t in 0..); P(T = 2 | X[0])", "<9/100, 0>"),
        ("X ~ U[0, 4]; P(X in [1, 2])", "1/4"),
        ("X ~ Uniform(min = 1, max = 5); P(X in (0, 2))", "1/4"),
        ("X ~ Beta(beta = 2, alpha = 6); Y ~ ChiSquared(df = 4); E[X] + E[Y]", "19/4"),
        ("lambda = 3; X ~ Poisson(λ); E[X]", "3"),
        ("X ~ Poisson(λ); lambda = 3; E[X]", "3"),
        ("X ~ Exponential(1); prove E[X^n] = 2 n!", "refuted"),
        ("P(jam) = 0.3; T ~ Exponential(mean = 40 if jam else 25); E[T]", "59/2"),
        ("Q ~ Uniform(0, 1); X | Q ~ Binomial(10, Q); E[X]", "5"),
        ("Q ~ Uniform(0, 1); N ~ Poisson(3); Z | N = n, Q = q ~ Binomial(n, q); E[Z]", "3/2"),
        ("X[0] ~ Normal(0, 1); for t in 1..2: X[t] | X[t-1] = x ~ Normal(2x, 1); Var[X[2]]", "21"),
    ],
)
def test_the_answer(text, expected):
    assert brief(text) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (RUIN + END + "W := 10 if Y[T] = 3 else 0; E[W]", "nothing can be built on it"),
        ("B[1..2] ~ Draw({red: 5, green: 3}); P(B[2] = red | do(B[1] = red))", "drawn together"),
        ("X, Y, Z ~ Multinomial(5, <0.2, 0.3, 0.5>); E[Y | do(X = 1)]", "drawn together"),
        ("X, Y ~ Normal(<0, 0>, <<1, 0.5>, <0.5, 1>>); E[Y | do(X = 1)]", "drawn together"),
        (CHAIN + "P(X[0] = 0 | go) = 1; P(X[1] = 0 | stay)", "no arrow leads from `D`"),
        (  # The formula is 1/2, but at p = 0 the chance is 0.
            "markov X { 0, 1, 2; 0: 1-p, p/2, p/2; 1: 0, 1, 0; 2: 0, 0, 1 }; T := first(X[t] = 1 for t in 0..); "
            "p assuming P(T < inf | X[0] = 0) = 0",
            "needs one value",
        ),
        ("P(a) = 0.3; X | a ~ Normal(0, 1)", "X ~ … if a else …"),
        ("theta ~ Beta(2, 3); X ~ Binomial(4, θ)", "did you mean `theta`"),
        ("pdf(X = x) = 2/x^2 for x > 2; P(X > 10) by markov", "is infinite"),
        ("X ~ Pareto(3/2, scale = 1); P(abs(X - 3) > 10) by chebyshev", "is infinite"),
        (GO + "EU(go | stay)", "cannot also stand after the bar"),
        (GO + "best(D | stay)", "cannot also stand after the bar"),
        (GO + "P(U = 700 | go)", "utility U :="),
        (AB + "P(X[n+1] = a | X[n] = b, X0 = a)", "may depend on `n`"),
        (AB + "P(X[n+1] = a | X[n] = b, X[1] = a)", "may depend on `n`"),
        (AB + "for t in 0..: Y[t] ~ Poisson(3 if X[t] = a else 1); limit(E[Y[n]], n -> inf)", "can be listed"),
        ("X ~ Uniform(1..6); P(X in [1, 3])", "1 <= X <= 3"),
        ("for i in 1..3: P(A_{i+1} | A_i) = 0.5", "square brackets"),
        ("Y in 1..3; X | Y = 2 ~ Binomial(Y, 1/2)", "all the cases"),
    ],
)
def test_the_refusal(text, cause):
    with pytest.raises(InputError, match=cause):
        last(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("data {\nAge,K\n20,a\n?,b\n}; P(Age > 45)", "with the column's values"),
        ("markov X {a, b; a: 1, 0; b: 1/2, 1/2}; reversible(X)", "recurrent states, and none for the rest"),
        (GO.replace("0.25", "p") + "best(D) assuming p >= 19/80", "go is never worse"),
        ("n(A) = 3; n(B) = 4; n(A & B) = n(A & ~B); n(A & B)", "no whole number"),
        ("X ~ {a: 0.5, b: 0.3, c: 0.2}; Y ~ {c: 0.5, b: 0.4, a: 0.1}; KL(X || Y)", "Y = c"),
    ],
)
def test_what_the_answer_rests_on_is_said(text, words):
    assert words in " ".join(str(last(text)).split())
