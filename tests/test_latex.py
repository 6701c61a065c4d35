"""LaTeX for terms, facts and answers."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symprob
from symprob.render.latex import LATEX, LatexPage, answer_latex, escape, facts_latex

EXAMPLES = sorted((Path(__file__).parent.parent / "examples").glob("*.prob"))


def assert_balanced(latex):
    depth = 0
    for brace in re.sub(r"\\.|[^{}]", "", latex):
        depth += 1 if brace == "{" else -1
        assert depth >= 0
    assert depth == 0
    assert len(re.findall(r"\\left\b", latex)) == len(re.findall(r"\\right\b", latex))
    assert not re.search(r"[$%#]", re.sub(r"\\.", "", latex))


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("P(~a & b | c or d)", r"P(\neg a \land b \mid c \lor d)"),
        ("P(t1, rain_today)", r"P(t_{1}, \mathit{rain}\_\mathit{today})"),
        ("P(a | b) P(b) / P(a)", r"\frac{P(a \mid b)\,P(b)}{P(a)}"),
        ("(1 - p)^(n + 1)", "{(1 - p)}^{n + 1}"),
        ("(1/2)^2", r"{\left(\frac{1}{2}\right)}^{2}"),
        ("2 * (1/3)", r"2 \times \frac{1}{3}"),
        ("2 * (p/q)", r"2 \times \frac{p}{q}"),
        ("1 - (p - q)", "1 - (p - q)"),
        ("75% + 1e-3", r"75\% + 1{\times}10^{-3}"),
        ("(1e-3)^2", r"{(1{\times}10^{-3})}^{2}"),
        ("sqrt(θ) + choose(n, 2) + abs(p)", r"\sqrt{{\theta}} + \binom{n}{2} + \left|p\right|"),
        ('P("50% & $up")', r"P(\text{50}\%\text{ }\&\text{ }\$\text{up})"),
    ],
)
def test_terms(text, latex):
    (question,) = symprob.Model(text).questions
    assert LATEX(question.term) == latex


def test_facts_keep_the_users_notation_and_their_numbers():
    model = symprob.Model("P(A ∩ B') <= 0.2\nindependent A, B\nexclusive A, C")
    latex = facts_latex(model.facts, model.knowledge.names.complement)
    assert r"P(A \cap B') \leq 0.2 && \text{line 1}" in latex
    assert r"A \perp B && \text{line 2}" in latex and r"\text{exclusive }A, C" in latex


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"\\{}$%#&_^~<>`'é θΩ\na", "\\input"])).map("".join))
def test_any_text_stays_text(text):
    latex = escape(text)
    assert_balanced(latex)
    assert set(re.findall(r"\\([a-zA-Z]+)", latex)) <= {"text", "backslash", "wedge", "sim", "theta", "Omega"}
    assert not re.search(r"[&_]", re.sub(r"\\.", "", latex))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "P(a) = .6; P(b) = .7; P(a & b)",
            r"\frac{3}{10} \leq P(a \land b) \leq \frac{3}{5}\text{ (}0.3\text{ to }0.6",
        ),
        ("P(a) = .6\nP(a) = .7\nP(a)", r"P(a) = 0.7 && \text{line 2}"),
        ("P(a) = 0; P(b) = .5; P(b | a)", r"\textbf{undefined}"),
        ("P(a) = .6; P(b) = .7; P(a or b)", "would settle it"),
        ("prove P(a & b) <= P(a)", r"\text{prove }P(a \land b) \leq P(a)"),
        ("prove P(a | b) = P(b | a)", "in this distribution"),
        ("factor P(X, Y, Z) assuming X _|_ Y | Z", "7 before, 5 after"),
        ("P(a) = p; (1b) P(~a)", r"\text{provided }"),
        ("P(a) = 1/300000007; P(a)", r"\approx 3.33{\times}10^{-9}"),
        ("W in {x, y, z}; P(x) = .5; P(W)", r"\text{ is undetermined: }"),
    ],
)
def test_each_outcome_is_shown(text, expected):
    (answer,) = symprob.Model(text).answers()
    assert expected in answer_latex(answer)
    assert_balanced(answer_latex(answer))


def test_a_long_sum_is_broken_at_its_operators_and_loses_no_sign():
    (question,) = symprob.Model("P(a) " + " ".join(f"{'+-'[i % 2]} (P(b) - p{i})" for i in range(20))).questions
    lines = LatexPage().broken(question.term)
    assert len(lines) > 2 and all(re.match(r"\{\} [+-] ", line) for line in lines[1:])
    assert "".join(line.removeprefix("{}") for line in lines) == LATEX(question.term)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_the_examples_typeset_with_every_step(path):
    for answer in symprob.load(path).answers():
        for detail in ("answer", "full", "normal"):
            assert_balanced(latex := answer_latex(answer, detail, numbered=True))
        assert len(re.findall(r"\\text\{\[\d+\]", latex)) == len(answer.steps)
