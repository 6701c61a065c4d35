import copy
import pickle
from fractions import Fraction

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


BIF = """variable A { type discrete [ 2 ] { yes, no }; } variable B { type discrete [ 3 ] { 0, 1, <5 }; }
variable and { type discrete [ 2 ] { True, False }; }
probability ( A ) { table 0.2, 0.8; } probability ( B | A ) { (yes) 0.1, 0.9, 0; (no) 0.3, 0.3, 0.4; }
probability ( and | B ) { (0) 0.5, 0.5; (1) 1, 0; (<5) 0.2, 0.8; }"""
LOOKUPS = [
    ((BIF, "n.bif"), ["A"], {"B": 1, "and": True}, 'P(A | B = 1, "and" = True)'),
    ((BIF, "n.bif"), ["A", "and"], {"B": "<5"}, 'P(A, "and" | B = "<5")'),
    ((BIF, "n.bif"), ["and"], {"A": "yes", "B": "<5"}, 'P("and" | A = yes, B = "<5")'),
    ((BIF, "n.bif"), ["B"], {}, "P(B)"),
    (("network A -> B; P(a) = 0.2; P(b | a) = 0.9; P(b | ~a) = 0.1", "t"), ["A"], {"B": "true"}, "P(A | B = true)"),
    (("network A -> B; P(a) = 0.2; P(b | a) = 0.9", "t"), ["A"], {"B": False}, "P(A | B = False)"),
    (("network A -> B; P(A) = 0.2; P(B | A) = 0.9; P(B | ~A) = 0", "t"), ["A"], {"B": True}, "P(A | B = True)"),
    (("D[1..2] ~ Uniform(1..3); S := D[1] - D[2]", "t"), ["D[1]"], {"S": -1}, "P(D[1] | S = -1)"),
    (("X ~ Uniform({0, 0.5, 1}); Y ~ Bernoulli(X)", "t"), ["Y"], {"X": Fraction(1, 2)}, "P(Y | X = 1/2)"),
    (("X ~ Uniform(1..3); Y ~ Uniform(1..X)", "t"), ["Y"], {"X": 7}, "P(Y | X = 7)"),
    (("markov W {\n a, b\n a: 0.9, 0.1\n b: 0.5, 0.5\n}", "t"), ["W[2]"], {"W[0]": "a"}, "P(W[2] | W[0] = a)"),
]


@pytest.mark.parametrize(("source", "variables", "given", "text"), LOOKUPS)
def test_probability_gives_what_the_text_would(source, variables, given, text):
    model = symprob.Model(source[0], name=source[1])
    ours, theirs = model.probability(*variables, given=given), model.ask(text)
    assert (ours.status, ours.value, str(ours)) == (theirs.status, theirs.value, str(theirs))


@pytest.mark.parametrize(
    ("variables", "given", "message"),
    [([], {}, "at least one"), (["Z"], {}, "unknown name `Z`"), (["A"], {"B": 'x") + P("'}, "is not a name")],
)
def test_probability_takes_names_and_never_text(variables, given, message):
    with pytest.raises(symprob.InputError, match=message):
        symprob.Model(BIF, name="n.bif").probability(*variables, given=given)
