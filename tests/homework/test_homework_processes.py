"""Model-written, model-labelled work on chains, decisions, interventions and entropy."""

import pytest

from symprob.homework import check

FACTS = """markov X { sun, rain; sun: 0.9, 0.1; rain: 0.5, 0.5 }; T := first(X[t] = rain for t in 0..)
decision A in {buy, skip}; P(good) = 0.7; U(buy, good) = 500; U(buy, ~good) = -200; U(skip) = 0
network Z -> W -> Y, Z -> Y; P(z) = 0.3; P(w | z) = 0.8; P(w | ~z) = 0.2
P(y | w, z) = 0.9; P(y | w, ~z) = 0.6; P(y | ~w, z) = 0.7; P(y | ~w, ~z) = 0.3
"""


@pytest.mark.parametrize(
    ("question", "text", "verdict"),
    [
        ("P(X[2] = sun | X[0] = sun)", "P(X_2 = sun | X_0 = sun) = 0.9*0.9 + 0.1*0.5 = 0.86", "correct"),
        ("P(X[2] = sun | X[0] = sun)", "P(X_2 = sun | X_0 = sun) = 0.9*0.9 = 0.81", "wrong missing-term"),
        ("stationary(X)", "stationary(X) = <5/6, 1/6>", "correct"),
        ("stationary(X = sun)", "0.9", "wrong"),
        ("E[T | X[0] = sun]", "E[T | X[0] = sun] = 1/0.1 = 10", "correct"),
        ("E[T | X[0] = sun]", "k = 1 + 0.9 k, so k = 10", "unreadable"),
        ("EU(buy)", "EU(buy) = P(good) U(buy, good) + P(~good) U(buy, ~good) = 0.7*500 + 0.3*(-200) = 290", "correct"),
        ("EU(buy)", "EU(buy) = 0.7*500 + 0.3*200 = 410", "wrong"),
        ("VPI(Good)", "VPI(Good) = 0.7*500 - (0.7*500 - 0.3*200) = 60", "correct"),
        ("H(Good)", "H(Good) = -0.7 log2(0.7) - 0.3 log2(0.3) = 0.881", "rounded"),
        ("P(y | do(w))", "P(y | do(w)) = P(y|w,z)P(z) + P(y|w,~z)P(~z) = 0.9*0.3 + 0.6*0.7 = 0.69", "correct"),
        ("P(y | do(w))", "P(y | do(w)) = P(y | w) = 15/19", "wrong"),
        ("best(A)", "best(A) = buy", "correct"),
        ("best(A)", "skip", "wrong"),
        ("best(A)", "do not buy", "unreadable"),
        ("recurrent(X)", "{rain, sun}", "correct"),
        ("recurrent(X)", "sun", "wrong"),
        ("period(X)", "2", "wrong"),
    ],
)
def test_mark(question, text, verdict):
    found = check(f"{FACTS}(a) {question}\n", {"s": text}).submissions[0].answers[-1]
    assert f"{found.verdict} {found.mistake}".split()[: len(verdict.split())] == verdict.split(), found.feedback


@pytest.mark.parametrize("question", ["stationary(X)", "W ~ {sun: 5/6, rain: 1/6}; P(W)"])
@pytest.mark.parametrize(
    "form",
    ["rain: {}, sun: {}", "π_rain = {}, π_sun = {}", "(R,S) = ({}, {})", "(rain, sun) = ({}, {})", "{} rain, {} sun"],
)
def test_labels_say_which_entry_is_which(question, form):
    work = {"right": form.format("1/6", "5/6"), "swapped": form.format("5/6", "1/6")}
    problem = f"{FACTS.partition('; T')[0]}; {question}" if "X" in question else question
    assert [own.answers[0].verdict for own in check(problem, work).submissions] == ["correct", "wrong"]


@pytest.mark.parametrize(
    ("problem", "text", "verdict"),
    [
        (f"{FACTS}stationary(X)", "Order the states rain, sun.\nThe answer is (1/6, 5/6)", "unreadable"),
        ("X ~ Uniform(1..7); E[X]", "∛4", "unreadable"),
        ("X ~ Uniform(1..7); E[X]", "4‰", "unreadable"),
        ("X ~ Normal(100, sd = 15); quantile(X, 90%)", "x = 119.2", "rounded"),
        ("X ~ Poisson(2); Y ~ Poisson(3); P(X + Y)", "X + Y ~ Poisson(5)", "correct"),
        ("X ~ Poisson(2); Y ~ Poisson(3); P(X + Y)", "Poisson(6)", "wrong"),
    ],
)
def test_no_sign_or_order_is_passed_over(problem, text, verdict):
    assert check(problem, {"s": text}).submissions[0].answers[0].verdict == verdict


def test_a_state_has_the_same_chance_under_each_choice():
    text = "EU(buy) = P(good | buy) * 500 + P(~good | buy) * (-200) = 290"
    assert check(f"{FACTS}EU(buy)", {"s": text}).submissions[0].answers[0].verdict == "correct"
