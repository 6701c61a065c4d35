"""Question banks, read back and marked as each system would."""

import base64
import re
import zipfile
from fractions import Fraction
from html import unescape
from pathlib import Path

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from support import ROOT

from symprob.cli.main import main
from symprob.quiz.fields import decimal

BAYES = """problem 1
vary p in {0.01, 0.02, ..., 0.09}
# The prior is {p}.
P(d) = p; P(t | d) = 0.9; P(t | ~d) = 0.2
(a) P(t) [1 point]
(b) P(d | t) [2 points]
"""
FIELD = re.compile(r"\{(\d+):NUMERICAL:([^}]*)\}")
QTI = {"q": "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"}


@pytest.fixture
def quiz(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def quiz(text, output, *options, name="set.prob"):
        Path(name).write_text(text, encoding="utf-8")
        assert main(["quiz", name, "-o", output, *options]) == 0
        if output.endswith(".xml"):
            return etree.parse(output).getroot()
        with zipfile.ZipFile(output) as archive:
            listed = etree.fromstring(archive.read("imsmanifest.xml")).xpath("//*[local-name() = 'file']/@href")
            assert {*listed, "imsmanifest.xml"} == set(archive.namelist())
            return etree.fromstring(archive.read(listed[0]))

    return quiz


def in_moodle(field, entry):
    """The share of the mark, and the feedback, of the first answer that the entry is near."""
    for answer in field.split("~"):
        share, value, slack, words = re.fullmatch(r"(=|%0%)(-?[\d.]+):([\d.]+)(?:#(.*))?", answer, re.S).groups()
        if abs(float(entry) - float(value)) <= float(slack):
            return int(share == "="), unescape(words or "")
    return 0, ""


def in_canvas(item, entry):
    (condition,) = item.xpath(".//q:respcondition[q:setvar]/q:conditionvar", namespaces=QTI)
    low, high = (float(bound.text) for bound in condition)
    return low <= round(float(entry), 4) <= high


def text_of(item):
    return item.findtext("q:presentation//q:mattext", namespaces=QTI)


def bayes(text):
    p = Fraction(re.search(r"prior is ([\d.]+)\.", text)[1])
    total = p * Fraction(9, 10) + (1 - p) / 5
    return total, p * Fraction(9, 10) / total


def test_moodle_marks_each_variant_by_its_own_wording(quiz):
    category, *questions = quiz(BAYES, "bank.xml", "--variants", "5")
    texts = [question.findtext("questiontext/text") for question in questions]
    assert category.findtext("category/text") == "$course$/top/set/Problem 1" and len(set(texts)) == 5
    for question, text in zip(questions, texts, strict=True):
        (one, first), (two, second) = FIELD.findall(text)
        total, posterior = bayes(text)
        assert (one, two) == ("1", "2") and "Fractions, percentages and decimal commas" in text
        assert in_moodle(first, f"{float(total):.3g}")[0] == in_moodle(second, f"{float(posterior):.3g}")[0] == 1
        assert in_moodle(second, posterior * Fraction(102, 100))[0] == 0
        share, feedback = in_moodle(second, 0.9)
        assert share == 0 and "changed places" in feedback
        assert r"\(" in (solution := question.findtext("generalfeedback/text")) and "Bayes" in solution


def test_canvas_is_given_one_range_and_no_mistake(quiz):
    first, second = quiz(BAYES, "quiz.zip", "--variants", "4").xpath("//q:section/q:section", namespaces=QTI)
    assert [group.findtext(".//q:points_per_item", namespaces=QTI) for group in (first, second)] == ["1.0", "2.0"]
    assert second.findtext(".//q:selection_number", namespaces=QTI) == "1" and len(second.findall("q:item", QTI)) == 4
    for item in second.findall("q:item", QTI):
        assert in_canvas(item, f"{float(bayes(text_of(item))[1]):.3g}") and not in_canvas(item, 0.9)
        assert "Find \\(P(t)\\)" not in text_of(item)


def test_canvas_asks_for_a_tiny_answer_scaled_up(quiz):
    (item,) = quiz("P(a) = 0.002; P(b | a) = 0.0123; P(a & b)", "quiz.zip").iterfind(".//q:item", QTI)
    assert "multiplied by 100,000" in text_of(item) and in_canvas(item, 2.46) and not in_canvas(item, 0)


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("P(a) = 0.0002; P(~a)", 0.9998, 1),
        ("choose(52, 5)", 2598960, 2600000),
        ("P(a) = 0.5; P(b | a) = 0.9; P(b | ~a) = 0.1002; P(a | b)", 0.89982, 0.9),
        ("X ~ Normal(-3, 1); E[X] / 7", -0.429, 0.429),
        ("X ~ Normal(0, 1); P(X < 1)", 0.841, 0.159),
        ("X ~ Normal(174, sd = 8); P(X > 179)", 0.2643, 0.27),
        ("X ~ Normal(1006, sd = 4); quantile(X, 0.9)", 1011.1, 1010),
        ("P(a) = 1; P(~a)", 0, 0.0001),
    ],
)
def test_enough_digits_are_asked_for(text, right, wrong, quiz):
    ((_, field),) = FIELD.findall(quiz(text, "bank.xml")[1].findtext("questiontext/text"))
    assert (in_moodle(field, right)[0], in_moodle(field, wrong)[0]) == (1, 0)


def test_what_is_no_number_goes_to_a_person(quiz, capsys):
    text = "P(a) = 0.3; P(b) = 0.6; X ~ Binomial(2, 1/2)\n(a) P(a or b)\n(b) P(X) [1.5 points]\n(c) tree P(X = 1)"
    bank = quiz(text, "bank.xml")
    assert [question.get("type") for question in bank] == ["category", "cloze", *["category", "essay"] * 2]
    assert [weight for weight, _ in FIELD.findall(bank[1].findtext("questiontext/text"))] == ["1"] * 3
    assert "a person must mark (a), (c)" in capsys.readouterr().err
    picture = bank[-1].find("generalfeedback/file")
    assert f"@@PLUGINFILE@@/{picture.get('name')}" in bank[-1].findtext("generalfeedback/text")
    assert base64.b64decode(picture.text).startswith(b"\x89PNG")
    kinds = quiz(text, "quiz.zip").xpath("//q:fieldentry[contains(., '_question')]/text()", namespaces=QTI)
    assert kinds == ["essay_question", *["numerical_question"] * 3, "essay_question"]


def test_text_stays_text(quiz):
    text = "# a/b\n\n# <script>x</script> {1:NUMERICAL:=5} ]]> \\(x \x01\n"
    text += 'P("<i>}~") = 0.2; P(b | "<i>}~") = 0.5; P(b) = 0.4\n'
    category, question = quiz(text + 'P("<i>}~" | b)', "bank.xml")
    html = question.findtext("questiontext/text")
    ((_, field),) = FIELD.findall(html)
    assert category.findtext("category/text") == "$course$/top/a//b/a//b" and not re.search("<script|<i>", html)
    assert "&lt;i&gt;}~" in in_moodle(field, 0.5)[1]


def test_a_document_brings_its_formulas_and_pictures(quiz):
    Path("urn.svg").write_text("<svg xmlns='http://www.w3.org/2000/svg'/>")
    text = (ROOT / "examples/sets/homework.md").read_text().replace("for their colours.", "![urn](urn.svg)")
    questions = quiz(text, "bank.xml", "--variants", "1", name="set.md").findall("question[@type='cloze']")
    assert len(questions) == 5 and questions[2].find("questiontext/file") is not None
    assert re.search(r"\\\(n = \d\\\)", questions[3].findtext("questiontext/text"))
    assert "the disease is rare" in questions[0].findtext("generalfeedback/text")
    assert "the disease is rare" not in questions[0].findtext("questiontext/text")


def test_nothing_is_written_if_a_variant_has_no_answer(tmp_path, capsys):
    (tmp_path / "set.prob").write_text("vary p in {0.2, 0}; P(a) = p; P(b) = 0.5; independent a, b; P(b | a)")
    assert main(["quiz", str(tmp_path / "set.prob"), "-o", str(tmp_path / "bank.xml")]) == 1
    assert "with p = 0, this is undefined" in capsys.readouterr().err and not (tmp_path / "bank.xml").exists()


@given(st.fractions(-(10**9), 10**9, max_denominator=10**15))
def test_a_key_is_a_plain_decimal(value):
    text = decimal(fmpq(value.numerator, value.denominator))
    assert re.fullmatch(r"-?\d+(\.\d+)?", text) and abs(Fraction(text) - value) <= abs(value) / 10**12
