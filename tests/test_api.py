import copy
import pickle

import pytest
import sympy
from support import ROOT

import symprob


def test_tell_and_ask():
    model = symprob.Model("P(s | m) = 0.5; P(m) = 1/50000")
    assert model.ask("P(m | s)").status == "undetermined"
    model.tell("P(s) = 1/20")
    answer = model.ask("P(m | s)")
    assert (answer.status, answer.value) == ("exact", sympy.Rational(1, 5000))
    assert [step.reason for step in answer.steps[:2]] == ["Bayes' rule", "given (lines 1, 2)"]


def test_rows_are_a_mapping_in_row_order():
    model = symprob.load(ROOT / "examples" / "dentist.prob")
    assert list(model.answers()[0].value.items()) == [
        ("true", sympy.Rational(27, 31)),
        ("false", sympy.Rational(4, 31)),
    ]
    assert list(model.ask("P(Catch | Cavity)").value)[:2] == [("true", "true"), ("true", "false")]


def test_a_formula_is_in_plain_symbols():
    assert symprob.Model("P(a) = p").ask("P(~a)").value == 1 - sympy.Symbol("p")


def test_a_failed_tell_changes_nothing():
    model = symprob.Model("P(a) = 0.5")
    with pytest.raises(symprob.InputError):
        model.tell("P(b) = 0.5; P(a) = 0.1; P(c) = = 1")
    assert (len(model.facts), model.ask("P(a)").status) == (1, "exact")
    with pytest.raises(symprob.InputError, match="unknown name `b`"):
        model.ask("P(b)")


def test_an_answer_keeps_to_the_facts_above_its_question():
    model = symprob.Model("P(a) = 0.5")
    answer = model.ask("P(~a)")
    model.tell("P(a) = 0.1")
    assert (str(answer.steps[-1].expression), model.ask("P(a)").conflict) == ("0.5", [1, 2])


@pytest.mark.parametrize("text", ["", "P(a) = 0.5", "P(a); P(a)"])
def test_ask_takes_one_question(text):
    with pytest.raises(symprob.InputError):
        symprob.Model().ask(text)


def test_steps_are_sympy_terms_that_stay_as_written():
    step = symprob.Model("P(s | m) = 0.50; P(m) = p; P(s) = 1/20").ask("P(m | s)").steps[1]
    p = sympy.Symbol("p")
    for term in (copy.deepcopy(step.expression), pickle.loads(pickle.dumps(step.expression))):
        assert (term, str(term)) == (step.expression, "0.50 * p / (1/20)")
    assert str(step.expression.subs(p, sympy.Symbol("q"))) == "0.50 * q / (1/20)"
    assert step.expression.doit() == 10 * p
    assert pickle.loads(pickle.dumps(step.goal)) == step.goal
    assert sympy.solve(2 * step.goal - 1, step.goal) == [sympy.S.Half]


def test_models_do_not_share_the_meaning_of_a_name():
    assert symprob.Model("X in {a, b}; P(a) = 2 P(b)").ask("P(a)").value == sympy.Rational(2, 3)
    assert symprob.Model("X in {a, b, c}; P(a) = 2 P(b)").ask("P(a)").status == "undetermined"
