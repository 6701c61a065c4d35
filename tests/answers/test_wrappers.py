"""Statistics of n variables, generating functions, limits and `iid`, where they meet in one model."""

import dataclasses

import pytest
from support import brief, last

from symprob.model import pictures, questions

SUM = "Y[1..n] ~ Bernoulli(p); S := sum(Y[1..n]); "
WEATHER = "independent Sun, Rain; P(sun) = 0.2; P(rain) = 0.3; "


@pytest.mark.parametrize(("question", "value"), [("E[Z]", "2"), ("Var[Z]", "1"), ("E[S]", "n*p")])
def test_mgf_beside_a_statistic(question, value):
    answer = last(f"Z ~ Binomial(4, 1/2); {SUM}{question} by mgf")
    assert str(answer.value) == value and "M′(t)" in str(answer)


def test_a_stated_generating_function_beside_a_statistic():
    assert brief(SUM + "E[exp(t Z)] = exp(3 t + t^2); Var[Z]") == "2"


@pytest.mark.parametrize("question", ["prove Sun _|_ Rain", "prove Y[1] _|_ Sun assuming independent Y[1], Sun"])
def test_a_claim_about_other_things_needs_no_number(question):
    assert last(SUM + WEATHER + question).status == "proved"


@pytest.mark.parametrize(
    "question",
    [
        "prove S _|_ Y[1]",
        "prove sum(Y[1..n]) > 0 _|_ Y[1] = 1",
        "many := S > 3; prove many _|_ Y[1] = 1",
        "P(a | S > 0) = 0.1; prove A _|_ Y[1]",
        "P(a | S > 0) = 0; prove P(a & Y[1] = 1) = 0",
        "prove A _|_ Y[1] assuming P(a | S > 0) = 0.1",
        "prove S ~ Binomial(n, p)",
        "plot P(S)",
        "venn S > 0, sun",
    ],
)
def test_a_claim_that_rests_on_a_statistic_needs_one(question):
    answer = last(SUM + WEATHER + question)
    assert answer.status == "unknown" and "a value for the number of variables" in str(answer)


def test_each_kind_of_question_has_terms():
    kinds = {own for module in (questions, pictures) for own in vars(module).values() if dataclasses.is_dataclass(own)}
    lacking = {
        kind for kind in kinds if issubclass(kind, questions.Question) and kind.terms is questions.Question.terms
    }
    assert lacking == {questions.Question, questions.Draw}
