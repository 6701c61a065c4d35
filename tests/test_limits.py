"""Work is bounded by counting it, so that the clock changes nothing short of the time limit."""

from itertools import count

import pytest
from support import last

import symprob
from symprob import limits
from symprob.terms.space import Axis
from symprob.terms.variables import Variable


@pytest.mark.parametrize(
    ("text", "limit"), [("sqrt(10^20000 + 7)", "1,000 digits"), ("root(x^900 - x - 1, 1)", "degree at most 40")]
)
def test_what_would_not_heed_the_time_limit_is_refused(text, limit):
    with pytest.raises(symprob.InputError, match=limit):
        last(text)


def test_a_long_binomial_coefficient_is_worked_out():
    assert "≈ 0.000564" in str(last("choose(2000000, 1000000) / 2^2000000"))


@pytest.mark.parametrize(
    "text",
    [
        "P(a) = 0.3; P(b | a) = 0.5; P(c) = 0.2; P(a | b or c)",
        "P(a) = 0.3; P(b) = 0.5; P(a & b) = 0.4; P(a)",
        "independent A, B, C; P(A or B) = 0.6; P(A or C) = 0.68; P(B or C) = 0.8; P(A)",
        "prove P(a | b & c) = P(a | b) P(a | c)",
    ],
)
def test_a_slow_clock_changes_nothing(text, monkeypatch):
    usual, ticks = str(last(text)), count()
    monkeypatch.setattr(limits, "monotonic", lambda: next(ticks) / 10)
    assert str(last(text, time_limit=1e9)) == usual


def test_the_work_on_a_hidden_markov_model_grows_with_its_length():
    def work(steps):
        chain = f"for t in 1..{steps}: R[t] ~ Bernoulli(0.7 if R[t-1] = 1 else 0.3)"
        seen = f"for t in 1..{steps}: U[t] ~ Bernoulli(0.9 if R[t] = 1 else 0.2)"
        with limits.effort(1e9):
            answer = last(f"R[0] ~ Bernoulli(1/2)\n{chain}\n{seen}\nP(R[{steps}] = 1 | U[1..{steps}] = 1)")
            assert answer.status == "exact" and all(step.is_checked for step in answer.steps)
            return 1e9 - limits.effort_left()

    assert work(40) < 3 * work(20)


def test_listing_many_states_counts_as_work():
    axis = Axis([Variable(f"A{i}") for i in range(16)])
    with pytest.raises(limits.EffortError), limits.effort(100):
        _ = axis.states
