"""`by METHOD` on arithmetic of probabilities gives the value that no method gives, or says that it does not apply."""

import pytest
from support import brief, last, rules

import symprob
from symprob.model.methods import METHODS

TEST = "P(a) = 0.1; P(b | a) = 0.9; P(b | ~a) = 0.2; "
FACTS = [TEST, "network A -> B; " + TEST, "joint { a, ~a; b: 0.09, 0.18; ~b: 0.01, 0.72 }; "]
VALUES = {
    "1 - P(a)": "9/10",
    "P(a)^2": "1/100",
    "P(a) + P(~a)": "1",
    "1 - P(a | b)": "2/3",
    "P(a | b) / P(a)": "10/3",
    "P(a or b) - P(a & b)": "19/100",
}


@pytest.mark.parametrize("method", [name for name, method in METHODS.items() if method.strategy])
@pytest.mark.parametrize("facts", FACTS)
def test_each_line_is_true_and_new(facts, method):
    for question, value in VALUES.items():
        try:
            answer = last(f"{facts}{question} by {method}")
        except symprob.InputError:
            assert method not in ("enumeration", "frequencies")
            continue
        assert str(answer.value) == value
        assert all(step.is_checked and (step.is_remark or step.goal != step.expression) for step in answer.steps)


def test_an_atomic_event_is_not_enumerated():
    assert rules("P(a) = 0.3; 1 - P(a) by enumeration") == ["given", "arithmetic"]


def test_a_long_divisor_may_start_and_end_with_0():
    dice = "X ~ Uniform(1..3); Y ~ Uniform(1..3); a := X > 1; b := X + Y > 3; "
    assert brief(dice + "1 - P(a | b) by enumeration") == "1/6"
