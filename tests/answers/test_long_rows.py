"""Large distributions get their derivations within counted effort, so none of these rests on the machine's speed."""

from fractions import Fraction
from itertools import product

import pytest

from symprob import Model
from symprob.limits import effort


def test_one_die_given_the_total_agrees_with_enumeration():
    rolls = [roll for roll in product(range(1, 5), repeat=6) if sum(roll) == 17]
    found = Model("D[1..6] ~ Uniform(1..4); S := sum(D[1..6])").ask("P(D[1], D[2] = 1 | S = 17)").value
    assert found == {str(k): Fraction(sum(r[:2] == (k, 1) for r in rolls), len(rolls)) for k in range(1, 5)}


@pytest.mark.parametrize(
    "text",
    [
        "D[1..100] ~ Uniform(1..6); S := sum(D[1..100]); P(S = 350 | D[1] = 6)",
        "X ~ Uniform(1..5000); P(X | X > 2500)",
        "X ~ Binomial(1000, 0.3); P(X > 320 | X > 300)",
    ],
)
def test_large_questions_are_answered_with_steps(text):
    with effort(100_000):
        (answer,) = Model(time_limit=600).run(text)
        assert answer.status == "exact" and "time limit" not in str(answer)


def test_a_uniform_variable_has_no_mass_outside_its_range():
    last = Model("X in 0..6; X ~ Uniform(3..5)").ask("P(X)").steps[-1].expression
    assert [entry.text for entry in last.args] == ["0", "0", "0", "1/3", "1/3", "1/3", "0"]
