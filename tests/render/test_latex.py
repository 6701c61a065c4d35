"""LaTeX for terms, facts and answers."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symprob
from symprob.render.typeset.atoms import broken, width
from symprob.render.typeset.formulas import FORMULAS
from symprob.render.typeset.latex import LATEX, answer_latex, escape, facts_latex, latex

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.prob"))


def assert_balanced(shown):
    depth = 0
    for brace in re.sub(r"\\.|[^{}]", "", shown):
        depth += 1 if brace == "{" else -1
        assert depth >= 0
    assert depth == 0
    assert len(re.findall(r"\\left\b", shown)) == len(re.findall(r"\\right\b", shown))
    assert not re.search(r"[$%#]", re.sub(r"\\.", "", shown))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("P(~a & b | c or d)", r"P(\neg a \land b \mid c \lor d)"),
        ("P(t1, rain_today)", r"P(t_{1}, \textit{rain}\_\textit{today})"),
        ("P(a | b) P(b) / P(a)", r"\frac{P(a \mid b)\,P(b)}{P(a)}"),
        ("(1 - p)^(n + 1)", "(1 - p)^{n + 1}"),
        ("(1/2)^2", r"\biggl(\frac{1}{2}\biggr)^{2}"),
        ("2 * (1/3)", r"2 \times \frac{1}{3}"),
        ("2 * (p/q)", r"2 \times \frac{p}{q}"),
        ("1 - (p - q)", "1 - (p - q)"),
        ("75% + 1e-3", r"75\% + 1\times 10^{-3}"),
        ("(1e-3)^2", r"(1\times 10^{-3})^{2}"),
        ("sqrt(θ) + choose(n, 2) + abs(p)", r"\sqrt{\theta} + \binom{n}{2} + \left\lvert{p}\right\rvert"),
        ("theta_1 + Omega + x_i", r"\theta_{1} + \Omega + x_{i}"),
        ("Die, D[2] in 1..2; P(Die, D[2])", r"\mathbf{P}(\textit{Die}, D_{2})"),
        ('P("50% & $up")', r"P(\text{“50}\%\text{ }\&\text{ }\$\text{up”})"),
    ],
)
def test_terms(text, expected):
    (question,) = symprob.Model(text).questions
    assert LATEX(question.term) == expected


def test_facts_keep_the_users_notation_and_their_numbers():
    model = symprob.Model("P(A ∩ B') <= 0.2\nindependent A, B\nexclusive A, C")
    shown = facts_latex(model.facts, model.knowledge.names.complement)
    assert r"P(A \cap B') \leq 0.2 && \text{line 1}" in shown
    assert r"A \perp B && \text{line 2}" in shown and r"\text{exclusive }A, C" in shown


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"\\{}$%#&_^~<>`'é θΩ\na", "\\input"])).map("".join))
def test_any_text_stays_text(text):
    shown = escape(text)
    assert_balanced(shown)
    assert set(re.findall(r"\\([a-zA-Z]+)", shown)) <= {
        "text",
        "backslash",
        "hat",
        "grave",
        "lbrace",
        "rbrace",
        "sim",
        "theta",
        "Omega",
    }
    assert not re.search(r"[&_]", re.sub(r"\\.", "", shown))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "P(a) = .6; P(b) = .7; P(a & b)",
            r"0.3 \leq P(a \land b) \leq 0.6",
        ),
        ("P(a) = .6\nP(a) = .7\nP(a)", r"P(a) = 0.7 && \text{line 2}"),
        ("P(a) = 0; P(b) = .5; P(b | a)", r"\textbf{undefined: }"),
        ("P(a) = .6; P(b) = .7; P(a or b)", "would be settled"),
        ("prove P(a & b) <= P(a)", r"\text{prove }P(a \land b) \leq P(a)"),
        ("prove P(a | b) = P(b | a)", "in this distribution"),
        ("factor P(X, Y, Z) assuming X _|_ Y | Z", "7 before, 5 after"),
        ("P(a & b) = P(b); (1b) P(a | b)", r"\text{provided }"),
        ("P(a) = 1/300000007; P(a)", r"\approx 3.33\times 10^{-9}"),
        ("W in {x, y, z}; P(x) = .5; P(W)", r"0 \leq P(y) \leq 1/2"),
    ],
)
def test_each_outcome_is_shown(text, expected):
    (answer,) = symprob.Model(text).answers()
    assert expected in answer_latex(answer)
    assert_balanced(answer_latex(answer))


def test_a_long_sum_is_broken_at_its_operators_and_loses_no_sign():
    (question,) = symprob.Model("P(a) " + " ".join(f"{'+-'[i % 2]} (P(b) - p{i})" for i in range(14))).questions
    lines = broken(FORMULAS.formula((question.term,)), 30)
    assert len(lines) > 2 and all(re.match(r" [+-] \(", latex(line)) for line in lines[1:])
    assert max(map(width, lines)) <= 30 and "".join(map(latex, lines)) == LATEX(question.term)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_the_examples_typeset_with_every_step(path):
    for answer in symprob.load(path).answers():
        for detail in ("answer", "full", "normal"):
            assert_balanced(shown := answer_latex(answer, detail, numbered=True))
        in_a_table = any(step.labels or step.place for step in answer.steps)
        assert in_a_table or len({*re.findall(r"\\text\{\[\d+\]", shown)}) == len(answer.steps)
