"""`problem`, `vary` and `require`, and the numbers that a key gets."""

import os
import subprocess
import sys
from fractions import Fraction
from hashlib import sha256

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from symprob import InputError, Model
from symprob.language.variation import spelt
from symprob.sets.problems import ProblemSet

HOMEWORK = ROOT / "examples/sets/homework.md"
BAYES = "vary p in {0.1, 0.2, ..., 0.9}; P(d) = p; P(t | d) = 0.9; P(t | ~d) = 0.2; (a) P(d | t)"


def values(text, **options):
    return [answer.value for answer in Model(text, **options).answers()]


def numbers(source, key):
    return [spelt(source.values(problem, key)) for problem in source.problems]


PINNED = {
    None: [
        "prior = 0.01, hit = 0.8, alarm = 0.03",
        "x = 0.2, y = 0.2, both = 0.05",
        "r = 3, g = 4",
        "n = 5, p = 0.6",
        "m = 6, k = 2",
    ],
    "71": [
        "prior = 0.07, hit = 0.95, alarm = 0.11",
        "x = 0.55, y = 0.3, both = 0.05",
        "r = 9, g = 4",
        "n = 5, p = 0.8",
        "m = 10, k = 8",
    ],
    "ann@example.org": [
        "prior = 0.01, hit = 0.85, alarm = 0.09",
        "x = 0.4, y = 0.55, both = 0.1",
        "r = 9, g = 3",
        "n = 7, p = 0.6",
        "m = 7, k = 13",
    ],
    "Zoë 李": [
        "prior = 0.06, hit = 0.85, alarm = 0.07",
        "x = 0.6, y = 0.3, both = 0.05",
        "r = 8, g = 5",
        "n = 8, p = 0.6",
        "m = 6, k = 3",
    ],
}


def test_a_key_has_the_numbers_that_it_has_always_had():
    """Handouts with these are in students' hands. If this fails, mend the code and not the test."""
    source = ProblemSet.load(HOMEWORK)
    assert {key: numbers(source, key) for key in PINNED} == PINNED
    assert (
        sha256(repr([numbers(source, str(key)) for key in range(60)]).encode()).hexdigest()[:16] == "e90c03b37777039e"
    )


def test_the_numbers_do_not_depend_on_the_process():
    program = f"import symprob; print(symprob.Model({BAYES!r}, variant='Zoë').values['p'].name)"
    runs = (
        subprocess.run([sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True)
        for seed in "12"
    )
    assert {run.stdout.decode().strip() for run in runs} == {Model(BAYES, variant="Zoë").values["p"].name}


@given(st.text("abc019 ", min_size=1).map(str.split).map(" ".join).filter(lambda key: key[:1].isalpha()))
def test_the_draw_is_the_one_that_the_manual_states(key):
    def drawn(name, attempt, options):
        return options[int(sha256(f"{key}\n7\n{name}\n{attempt}".encode()).hexdigest(), 16) % len(options)]

    draws = ((drawn("n", i, range(5, 10)), drawn("k", i, range(1, 10))) for i in range(2000))
    assert values("problem 7; vary n in 5..9; vary k in 1..9; require k < n; n; k", variant=key) == list(
        next((n, k) for n, k in draws if k < n)
    )


@pytest.mark.parametrize(("first", "second"), [("007", "7"), ("7.0", "7"), ("AB 12", " ab  12"), ("é", "e\u0301")])
def test_keys_that_differ_only_as_typed_are_one(first, second):
    assert values("vary n in 1..9999; n", variant=first) == values("vary n in 1..9999; n", variant=second)


def test_editing_one_problem_or_any_wording_changes_no_other_numbers():
    text = HOMEWORK.read_text()
    edited = text.replace("vary r, g in 3..9", "vary r, g, w in 2..20").replace("[2 points]", "[5 points]")
    edited = edited.replace("## Problem 2", "```symprob\nproblem 9\nvary z in 1..5\nz\n```\n\n## Problem 2")
    before, after = ProblemSet(text, "a.md"), ProblemSet(edited.replace("A disease", "An illness"), "b.md")
    for key in map(str, range(10)):
        old, new = numbers(before, key), numbers(after, key)
        assert (old[:2], old[3:]) == (new[:1] + new[2:3], new[4:])


def test_a_model_and_a_set_give_a_key_the_same_numbers():
    text = f"problem 1\nvary n in 1..50\nn\nproblem 2\n{BAYES}"
    source = ProblemSet(text)
    for key in map(str, range(10)):
        assert spelt(Model(text, variant=key).values) == numbers(source, key)[1]


def test_numbers_that_would_hide_a_mistake_are_avoided_and_the_rest_are_used():
    source = ProblemSet(BAYES)
    used = {numbers(source, str(key))[0] for key in range(100)}
    assert "p = 0.5" not in used and len(used) >= 5  # Equal priors hide base-rate neglect.


def test_a_coincidence_that_no_numbers_avoid_costs_no_variety():
    source = ProblemSet("vary p in {0.1, 0.2, 0.3}; P(a) = p; P(b) = 0.6; independent a, b; P(a & b)")
    assert len({numbers(source, str(key))[0] for key in range(40)}) == 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("vary a, b in 1..1000; require a > 500, b > a; a; b", [501, 502]),
        ("vary n in 5..9; vary k in n..12; require not (k = n or k mod 2 = 0); k", [7]),
        ("vary (n, k) in {(5, 2), (8, 3)}; require n in {8, 9}; k", [3]),
        ("vary n in 0..9; require 1/n < 1/3 < sqrt(n); n", [4]),
        (f"{BAYES}; require P(d | t) > 1/2; p", [Fraction(9, 17), Fraction(1, 5)]),
        ("vary p in {0.9, 0.2}; P(a) = 0.5; P(a & b) = p; require P(b | a) >= 0; p", [Fraction(1, 5)]),
        ("vary c in {red, blue}; require c != red; X ~ Draw({red: 1, blue: 3}); P(X = c)", [Fraction(3, 4)]),
        ("vary lambda in 2..3; X ~ Poisson(λ); E[X]", [2]),
        ("vary n in 5..6; vary k in 2..3; nCk", [10]),
        ("vary mean in 2..3; T ~ Exponential(mean = mean); E[T]", [2]),
        ("vary a in 2..3; vary n in 4..5; D[1..n] ~ Bernoulli(1/a); (a) E[sum(D[1..n])]; (n) a n", [2, 8]),
    ],
)
def test_with_no_key_the_first_values_that_meet_the_conditions(text, expected):
    assert values(text) == expected


SHAPES = ["2x", "x y", "x^2", "2^y x", "1 - x", "y - x", "-x^2", "y/x", "x/y", "x(1 - y)", "(1 - x)^3", "3 - 2x + y"]
SHAPES += ["sqrt(x^2) y", "x P(a)", "P(a) x", "1/x/y", "abs(x - y)", "|x - y|", "(y)(x)", "x%", "2 - -x"]


@given(st.sampled_from(SHAPES), *[st.sampled_from(["3", "-2", "1/3", "-2/5", "0.25", "-0.5", "20%", "1e-3"])] * 2)
def test_a_value_is_read_as_its_name_would_be(shape, x, y):
    try:
        (expected,) = values(f"x = {x}; y = {y}; P(a) = 0.3; {shape}")
    except InputError:
        return
    (found,) = values(f"vary x in {{{x}}}; vary y in {{{y}}}; P(a) = 0.3; {shape}")
    assert sympy.simplify(found - expected) == 0


def test_a_problem_forgets_the_facts_but_not_a_convention():
    model = Model(
        "convention sd\nproblem 1\nP(A) = 0.3\n(a) P(~A)\nproblem 2\nA ~ Normal(0, 4); n = 2\n(a) Var[A]\n(1) n"
    )
    assert [(a.label, a.value) for a in model.answers()] == [("1a", Fraction(7, 10)), ("2a", 16), ("2.1", 2)]


def test_later_input_has_the_values_and_may_narrow_them():
    model = Model("vary p in {0.1, 0.2, 0.3}")
    model.tell("P(a) = p")
    model.tell("require P(~a) < 0.85")
    assert model.ask("P(a) + p").value == Fraction(2, 5)


def test_the_words_stay_free_as_names():
    text = "problem in {easy, hard}; vary = 0.2; require = 0.5; P(problem = easy) = vary * require; P(problem = hard)"
    assert values(text) == [Fraction(9, 10)]
    assert values("points = 3; 5 (2 points)") == [30]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("vary p", "1:6: write `vary p in"),
        ("vary p in 1..3; vary p in 1..2", "already varied"),
        ("vary (a, b) in {1, 2}", "list 2 values in each bracket"),
        ("vary n in 1..3\nrequire n > 3", "2:9: no values meet this"),
        ("vary n in 1..3; require n", "a condition compares numbers"),
        ("vary n in 1..3; P(a) > 0; require P(a) > 0.5", "with n = 1 this is undetermined"),
        ("P(a) = 0.2; require P(a) > 0", "this problem has none"),
        ("vary red in 3..4; X ~ Draw({red: red, blue: 1})", "cannot be given another meaning"),
        ("vary s in 2..3\n# It is {sqrt(s)}.\ns", "2:9: braces in the wording take"),
        ("vary n in 1..3; n = 2", "cannot be given another meaning"),
        ("vary k in 1..3; sum(k for k in 1..4)", "cannot be given another meaning"),
        ("vary n in 1..3\nproblem 1\nn", "move this below `problem 1`"),
        ("problem 1; vary n in 1..2; problem 2; problem 1", "already a problem 1"),
        ("problem 1 [5 points]", "points go after each question"),
        ("P(a) = 0.2 [2 points]", "only a question is worth points"),
        ("P(a) = 0.2; (a) P(~a) [2]", "write `[2 points]`; to multiply"),
        ("vary a, b, c in 1..1000; require a b c < 0", "none of the first 50,000"),
    ],
)
def test_errors(text, message):
    with pytest.raises(InputError) as raised:
        Model(text)
    assert message in str(raised.value)


def test_a_varied_name_cannot_hide_in_a_loaded_file(tmp_path):
    (tmp_path / "facts.prob").write_text("P(a) = p")
    with pytest.raises(InputError, match="`p` is varied"):
        Model('vary p in {0.1}; load "facts.prob"', name=str(tmp_path / "set.prob"))


def test_a_condition_that_few_values_meet_still_gives_students_their_own():
    source = ProblemSet("vary a, b, c in 1..100; require a <= 8, b <= 8, a + b + c = 10; a b c")
    assert len({numbers(source, str(key))[0] for key in range(8)}) > 4


def test_a_class_has_several_sets_of_numbers_though_one_is_best():
    text = "vary n in 2..5; D[1..n] ~ Uniform(1..6); P(any(D[1..n] = 6))"
    assert len({spelt(Model(text, variant=str(key)).values) for key in range(20)}) > 1
