"""Model-written, model-labelled answers whose words say what a value is of, or that it is only a bound."""

import pytest

from symprob.homework import check

WEATHER = "markov X {sunny, rainy; sunny: .8,.2; rainy: .4,.6}\n"
LETTERS = "# Weather: sunny (s) or rainy (r)\nmarkov X {s, r; s: .8,.2; r: .4,.6}\n"
NUMBERED = "markov X {1, 2; 1: .8,.2; 2: .4,.6}\n"
DOING = """Y in {sunny, rainy}; network W -> Y; P(w) = 0.3; P(Y | w) = <2/3, 1/3>; P(Y | ~w) = <0.1, 0.9>\n"""
OIL = """decision Plan in {drill, sell}; P(oil) = 0.25; U(drill, oil) = 700; U(drill, ~oil) = -100; U(sell) = 90\n"""
TRIALS = "X ~ Geometric(0.2, trials); (a) E[X]"
RAMP = "f(x) = x/2 for 0<x<2; (a) E[X]"
DISTRIBUTIONS = [f"{WEATHER}stationary(X)", f"{LETTERS}stationary(X)", f"{DOING}P(Y | do(w))", f"{DOING}P(Y | w)"]
SHARES = [f"{WEATHER}stationary(X = sunny)", f"{LETTERS}stationary(X = s)", f"{DOING}P(Y = sunny | do(w))"]


def verdicts(problem, *texts):
    marks = [own.answers[0] for own in check(problem, {str(i): text for i, text in enumerate(texts)}).submissions]
    assert not any("fault in symprob" in mark.feedback for mark in marks)
    return [mark.verdict for mark in marks]


@pytest.mark.parametrize("problem", DISTRIBUTIONS)
@pytest.mark.parametrize(
    "form",
    [
        "It is rainy {} of the time and sunny {} of the time",
        "It rains {} of the time and the sun shines {} of the time",
        "rainy = {}, sunny = {}",
        "pi_rainy = {}, pi_sunny = {}",
        "rainy, sunny: {}, {}",
        "{} and {} for rainy and sunny",
        "(rainy, sunny) = ({}, {})",
    ],
)
def test_words_say_which_number_is_which(problem, form):
    assert verdicts(problem, form.format("1/3", "2/3"), form.format("2/3", "1/3")) == ["correct", "wrong"]


@pytest.mark.parametrize("form", ["P(rainy) = {}, P(sunny) = {}", "Rainy and sunny: ({}, {})"])
def test_the_wording_names_the_states(form):
    assert verdicts(DISTRIBUTIONS[1], form.format("1/3", "2/3"), form.format("2/3", "1/3")) == ["correct", "wrong"]


@pytest.mark.parametrize("problem", DISTRIBUTIONS)
@pytest.mark.parametrize(
    "form",
    [
        "wet {}, dry {}",
        "not sunny {}, not rainy {}",
        "rainy {}, {}",
        "{}, {} (rainy, sunny)",
        "Rainy comes first.\n{}, {}",
        "rainy first: ({}, {})",
        "({}, {}) (rainy first)",
        "rainy sunny\n({}, {})",
        "Rainy is rarer than sunny: {}, {}",
    ],
)
def test_position_does_not_decide_against_words(problem, form):
    assert verdicts(problem, form.format("1/3", "2/3"), form.format("2/3", "1/3")) == ["unreadable"] * 2


@pytest.mark.parametrize("problem", DISTRIBUTIONS)
def test_position_decides_where_no_word_names_a_case(problem):
    assert verdicts(problem, "2/3, 1/3", "It's 2/3 and 1/3", "1/3, 2/3") == ["correct", "correct", "wrong"]


@pytest.mark.parametrize("problem", SHARES)
def test_one_share(problem):
    assert {*verdicts(problem, "pi_sunny = 2/3", "It is sunny 2/3 of the time", "pi_s = 2/3, pi_r = 1/3")} == {
        "correct"
    }
    others = "pi_rainy = 2/3", "π_r = 2/3", "It is rainy 2/3 of the time", "2/3 (rainy)", "pi_s = 1/3, pi_r = 2/3"
    assert {*verdicts(problem, *others)} <= {"wrong", "unreadable"}


@pytest.mark.parametrize(
    "text",
    [
        "E[X] is under 5",
        "E[X] is less than 5",
        "5 or more tries",
        "5 or more",
        "5 or less",
        "up to 5",
        "5+",
        "5 at most",
        "5 tries or fewer",
        "E[X] = 5 (or more)",
    ],
)
def test_a_bound_is_no_value(text):
    assert verdicts(TRIALS, text) == ["unreadable"]


@pytest.mark.parametrize(
    ("problem", "text", "verdict"),
    [
        (f"{NUMBERED}stationary(X = 1)", "pi_1 = 2/3", "correct"),
        (f"{NUMBERED}stationary(X = 1)", "pi_2 = 2/3", "unreadable"),
        (f"{NUMBERED}stationary(X)", "pi_2 = 1/3, pi_1 = 2/3", "correct"),
        (f"{NUMBERED}stationary(X)", "state 2: 1/3, state 1: 2/3", "correct"),
        (f"{NUMBERED}stationary(X)", "state 2: 2/3, state 1: 1/3", "wrong"),
        (f"{NUMBERED}stationary(X = 1)", "state 2: 2/3", "unreadable"),
        (DISTRIBUTIONS[0], "rainy 1/3 sunny 2/3", "correct"),
        (DISTRIBUTIONS[0], "1/3 rainy 2/3 sunny", "correct"),
        (DISTRIBUTIONS[0], "rainy 2/3 sunny 1/3", "unreadable"),
        ("P(spam) = 0.3; P(Spam)", "ham 0.7, spam 0.3", "correct"),
        (TRIALS, "It adds up to 5", "correct"),
        (TRIALS, "5 tries on average", "correct"),
        (RAMP, "the mean is 4/3", "correct"),
        (RAMP, "the median is 4/3", "unreadable"),
        (RAMP, "the mode is 4/3", "unreadable"),
        (RAMP, "4/3 (the median)", "unreadable"),
        ("X ~ Uniform(0, 4); median(X)", "the median is 2", "correct"),
        (f"{OIL}MEU", "100 (drill)", "correct"),
        (f"{OIL}MEU", "EU(drill) = 100, EU(sell) = 90, MEU = 100", "correct"),
        (f"{OIL}MEU", "100 (sell)", "unreadable"),
        (f"{OIL}MEU", "MEU = 100, by selling", "unreadable"),
        (f"{OIL}MEU", "Sell, for 100", "unreadable"),
        (f"{OIL}EU(drill)", "Selling is worth 100", "unreadable"),
    ],
)
def test_mark(problem, text, verdict):
    assert verdicts(problem, text) == [verdict]
