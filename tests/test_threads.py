"""Threads get the answers that one thread would, with a model each and with one between them."""

import pickle
from concurrent.futures import ThreadPoolExecutor

from sympy import Rational, sqrt

import symprob


def test_models_of_their_own_share_the_nonlinear_solver():
    def solve(k):
        facts = f"independent A, B; P(A) = P(B); P(A & B) = {k}/29; P(C | A) = P(A)"
        return symprob.Model(facts).ask("P(A & C) - P(B)^2 + P(A)").value

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(solve, range(2, 10))) == [sqrt(Rational(k, 29)) for k in range(2, 10)]


def test_one_model_is_shared():
    chain = "; ".join(f"P(w{i} | w{i - 1}) = 0.8; P(w{i} | ~w{i - 1}) = 0.6" for i in range(1, 7))
    text = f"P(w0) = 0.3; {chain}; X ~ Binomial(3, 0.2); Y ~ Binomial(X, 0.5)"
    questions = [
        *(f"P(w{i})" for i in range(7)),
        *(f"P(w{i} | w{i + 1}) by bayes" for i in range(6)),
        *(f"P(X = {k} | Y = 1)" for k in range(4)),
    ] * 2
    alone, shared = symprob.Model(text), symprob.Model(text)
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda question: str(shared.ask(question)), questions))
    assert together == [str(alone.ask(question)) for question in questions]


def test_statements_from_several_threads_all_arrive():
    model = symprob.Model()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: model.tell(f"P(a{i}) = 1/{i + 1}"), range(40)))
    assert len(model.facts) == 40 and model.ask("P(a7)").value == Rational(1, 8)


def test_a_step_survives_pickling():
    steps = symprob.Model("P(a) = 0.2; P(b | a) = 0.5; P(b | ~a) = 0.1").ask("P(a | b)").steps
    copies = pickle.loads(pickle.dumps(steps))
    assert [step.reason for step in copies] == [step.reason for step in steps]
    assert "given (line 1), complement" in [step.reason for step in copies]
