"""Intervals of a continuous chance under `~` and `or`, and by a name."""

import pytest
from scipy import integrate, stats
from support import brief, last

import symprob

COIN = "theta ~ Beta(3, 2); for i in 1..3: y[i] ~ Bernoulli(theta)\nfair := 0.4 < theta < 0.6\n"
# Each event's probability given theta.
EVENTS = {
    "fair": lambda x: 0.4 < x < 0.6,
    "~fair": lambda x: not 0.4 < x < 0.6,
    "theta < 0.2 or fair": lambda x: x < 0.2 or 0.4 < x < 0.6,
    "fair xor theta > 0.5": lambda x: (0.4 < x < 0.6) != (x > 0.5),
    "~(theta > 2) & ~(theta = 0.5)": lambda x: 1,
    "fair or y[2] = 1": lambda x: 1 if 0.4 < x < 0.6 else x,
    "~fair, y[2] = 0": lambda x: 0 if 0.4 < x < 0.6 else 1 - x,
}


def mean(function):
    return integrate.quad(lambda x: function(x) * stats.beta(3, 2).pdf(x), 0, 1, points=[0.2, 0.4, 0.5, 0.6])[0]


@pytest.mark.parametrize("event", EVENTS)
def test_any_event_agrees_with_quadrature(event):
    alone, with_head = mean(EVENTS[event]), mean(lambda x: x * EVENTS[event](x))
    wanted = {
        f"P({event})": alone,
        f"P({event} | y[1] = 1)": with_head / 0.6,
        f"P(y[1] = 1 | {event})": with_head / alone,
    }
    for question, value in wanted.items():
        answer = last(COIN + question)
        assert float(answer.value) == pytest.approx(value, abs=1e-9)
        assert "solver" not in [step.rule for step in answer.steps]


def test_odds():
    assert brief(COIN + "odds(theta > 1/2)") == "11/5"


@pytest.mark.parametrize("method", ["odds", "updating", "frequencies"])
def test_tosses_are_not_independent_given_a_mere_interval(method):
    question = COIN + "P(fair | y[1] = 1, y[2] = 1)"
    assert brief(f"{question} by {method}") == brief(question)
    assert method in [step.rule for step in last(f"{question} by {method}").steps]


@pytest.mark.parametrize("statement", ["fair := theta > 0.5", "fair in 1..3", "fair ~ Bernoulli(0.5)"])
def test_a_name_for_an_interval_is_taken(statement):
    with pytest.raises(symprob.InputError, match="already"):
        symprob.Model(COIN + statement)
