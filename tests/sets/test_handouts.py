"""From one source to handouts, solutions and a gradebook."""

import csv
import json
import re
import zipfile
from fractions import Fraction
from math import comb, exp
from pathlib import Path

import pytest
from support import ROOT
from typesetting import check_latex

from symprob.cli.main import main
from symprob.homework import check
from symprob.render.style import Style
from symprob.render.typeset.html import HtmlWriter
from symprob.sets.pages import page
from symprob.sets.problems import ProblemSet

HOMEWORK = str(ROOT / "examples/sets/homework.md")
ROSTER = 'Student,ID,SIS User ID\n    Points Possible,,\n"Ash, Ann",71,a1\n"Bell, Bo",72,b2\n"Cox, Cy",73,c3\n'
PLAIN = """# Quiz

problem 1 "Urn"
vary r in 2..40
# It has {r} red & {r + 1} green, from {1, 2}.
## the trap is the order
# symprob solution
X ~ Draw({red: r, green: r + 1})
# Count them.
# symprob end
(a) P(X = red) [3 points]  # about a half
# => secret
"""
DOCUMENTS = {
    "md": "# T\n\n## Problem 1\n\n```symprob\nproblem 1\nvary p in {0.1}\nP(a) = p\nP(~a)\n```\n\n## Problem 2\n\n"
    "It *rains* `symprob[percent] p` of days, so $q = `symprob p`$, <b>and</b> `symprob P(r)`.\n\n"
    "```symprob hide\nproblem 2\nvary p in {0.3}\nP(r) = p\n```\n\n```symprob\n(a) P(~r) [2 points]\n```\n",
    "tex": "\\documentclass{article}\n\\title{T}\\author{}\n\\begin{document}\n\\maketitle\n\\section*{Problem 1}\n"
    "\\begin{symprob}\nproblem 1\nvary p in {0.1}\nP(a) = p\nP(~a)\n\\end{symprob}\n\\section*{Problem 2}\n"
    "It \\emph{rains} \\symprob[percent]{p} of days, so $q = \\symprob{p}$, <b>and</b> \\symprob{P(r)}.\n"
    "\\begin{symprob}[hide]\nproblem 2\nvary p in {0.3}\nP(r) = p\n\\end{symprob}\n"
    "\\begin{symprob}\n(a) P(~r) [2 points]\n\\end{symprob}\n\\end{document}\n",
}
DOCUMENTS["typ"] = DOCUMENTS["md"].replace("## ", "== ").replace("# ", "= ").replace("<b>and</b>", r"\<b\>and")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("class.csv").write_text(ROSTER)

    def run(*arguments):
        status = main(list(arguments))
        return status, *capsys.readouterr()

    return run


def worked(handout):
    """What a student who can do the sums writes, from nothing but the handout."""

    def read(pattern):
        return [Fraction(text) for text in re.search(pattern, handout, re.S).groups()]

    d, hit, alarm = (x / 100 for x in read(r"affects (\d+)%.*?for (\d+)% of.*?for (\d+)%"))
    a, b, both = read(r"P\(A\) = ([\d.]+),.*?P\(B\) = ([\d.]+),.*?B\) = ([\d.]+)")
    r, g = read(r"holds (\d+) red balls and (\d+)")
    n, p = read(r"n = (\d+)\$ free throws with probability ([\d.]+\d)")
    m, k = read(r"mean of (\d+) minutes.*T > (\d+)")
    t = hit * d + alarm * (1 - d)
    return (
        f"Problem 1\n(a) P(T) = {float(hit)}*{float(d)} + {float(alarm)}*{float(1 - d)} = {float(t)}\n"
        f"(b) P(disease | positive) = {hit * d / t}\n"
        f"Problem 2\na) {a + b - both}\nb) {(a - both) / (1 - b)}\n"
        f"Problem 3\n{(r * (r - 1) + g * (g - 1)) / (r + g) / (r + g - 1)}\n"
        f"4(a) {comb(int(n), 1) * p ** (n - 1) * (1 - p) + p**n}\n4(b) {n * p * (1 - p)}\n"
        f"Problem 5\n{exp(-k / m):.4f}\n"
    )


def test_a_set_goes_from_its_source_to_a_canvas_gradebook(run):
    assert run("notes", HOMEWORK, "--roster", "class.csv", "-o", "out") == (0, "", "out: 3 handouts\n")
    ann, bo, cy = (Path(f"out/{name}.md").read_text() for name in ("Ash-Ann-71", "Bell-Bo-72", "Cox-Cy-73"))
    assert "Variant: 71" in ann and "Bayes" not in ann and "the disease is rare" not in ann
    assert len({worked(handout) for handout in (ann, bo, cy)}) == 3
    borrowed = worked(bo).partition("Problem 5")[0] + "Problem 5" + worked(ann).partition("Problem 5")[2]
    with zipfile.ZipFile("class.zip", "w") as archive:
        archive.writestr("ashann_71_1_hw.txt", "Variant: 71\n" + worked(ann))
        archive.writestr("bellbo_72_2_hw.txt", borrowed)
        archive.writestr("coxcy_LATE_73_3_hw.txt", re.sub(r"Problem 3\n.*", "Problem 3\nsee attached", worked(cy)))
    marking = "check", HOMEWORK, "class.zip", "--format", "canvas", "--title", "Homework 3 (9)", "-o", "grades.csv"

    status, _, told = run(*marking)
    assert status == 3 and "coxcy (ID 73): no grade is written until a person marks (3)" in told
    assert "bellbo (ID 72): (5) fits the numbers of ashann (ID 71)" in told

    Path("overrides.csv").write_text("id,label,score,comment\n73,3,1.5,Type it next time.\n")
    assert run(*marking, "--overrides", "overrides.csv", "--feedback", "back")[0] == 0
    rows = list(csv.DictReader(Path("grades.csv").read_text().splitlines()))
    assert {row["ID"]: row["Homework 3 (9)"] for row in rows} == {"": "13", "71": "13", "72": "11", "73": "12.5"}
    feedback = Path("back/bellbo-72-feedback.txt").read_text()
    assert "Variant: 72" in feedback and "ashann" not in feedback


def test_a_plain_file_gives_a_handout_with_its_wording_and_nothing_private(run):
    Path("set.prob").write_text(PLAIN)
    status, handout, _ = run("run", "set.prob", "--hide-solutions")
    assert status == 0 and " ".join(handout.split()) == (
        "Start your work with the line below. Variant: first "
        "Quiz ---- Problem 1: Urn -------------- It has 2 red & 3 green, from {1, 2}. (1a) Find P(X = red). [3 points]"
    )
    solutions = run("run", "set.prob", "--format", "markdown")[1]
    assert "Count them." in solutions and "Draw" in solutions and "trap" not in solutions
    asked = json.loads(run("run", "set.prob", "--hide-solutions", "--format", "json")[1])
    assert asked == {"results": [{"label": "1a", "question": "(1a) Find P(X = red). [3\xa0points]"}]}
    (result,) = json.loads(run("run", "set.prob", "--variant", "x", "--format", "json")[1])["results"]
    r = int(result["variant"]["r"])
    assert (result["value"], result["points"]) == (f"{r}/{2 * r + 1}", 3)


def test_a_name_and_a_key_stay_text_in_a_handout(run):
    Path("set.prob").write_text(PLAIN)
    Path("class.csv").write_text("name,variant\n\\input{x} <b>$,k_1#\n")
    assert run("run", "set.prob", "--roster", "class.csv", "--format", "html", "-o", "out")[0] == 0
    assert "&lt;b&gt;$" in next(Path("out").glob("*.html")).read_text()
    assert run("run", "set.prob", "--roster", "class.csv", "-o", "out")[0] == 0
    assert next(Path("out").glob("*.pdf")).read_bytes().startswith(b"%PDF")
    assert run("run", "set.prob", "--roster", "class.csv", "--format", "latex", "-o", "out")[0] == 0
    check_latex(next(Path("out").glob("*.tex")))


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_wording_above_its_block_has_its_own_problems_values(kind, run):
    Path(f"set.{kind}").write_text(DOCUMENTS[kind])
    status, text, _ = run("notes", f"set.{kind}", "--hide-solutions", "--variant", "k1")
    assert status == 0 and re.search(r"30\\?% of days, so \$q = 0.3\$.* 0.3\.", text) and "0.7" not in text
    assert text.index("Variant: k1") < text.index("Problem 1")
    marks = check(f"set.{kind}", {"s": "Variant: k1\nProblem 1\n0.9\nProblem 2\n(a) 0.7"}).submissions[0].answers
    assert [(mark.label, mark.score) for mark in marks] == [("1", 1), ("2a", 2)]
    source = ProblemSet.load(f"set.{kind}")
    own = page(source, source.problems[1], None, HtmlWriter(Style()))
    words = re.sub("<[^>]*>", "", own.wording)
    assert source.title == "T" and re.search(r"It rains 30% of days, so .=0.3, &lt;b&gt;and.* 0.3\.", words)
    assert "<b>" not in own.wording and "0.7" in own.parts[0].solution()


def test_typst_handouts_can_be_pdfs(run):
    Path("set.typ").write_text(DOCUMENTS["typ"])
    assert run("notes", "set.typ", "--roster", "class.csv", "--pdf", "-o", "out")[0] == 0
    assert len(list(Path("out").glob("*.pdf"))) == 3


def test_a_value_between_two_problems_with_no_heading_is_refused(run):
    Path("set.md").write_text(DOCUMENTS["md"].replace("## Problem 2\n", ""))
    status, _, told = run("notes", "set.md")
    assert status == 2 and "set.md:13:12: this value could belong to the problem above or to problem 2" in told


def test_an_error_in_a_set_has_its_place_in_the_document(run):
    Path("set.md").write_text(DOCUMENTS["md"].replace("P(r) = p", "P(r) = p +* 2"))
    for command in (["notes", "set.md"], ["check", "set.md", "class.csv"], ["quiz", "set.md"]):
        status, _, told = run(*command)
        assert status == 2 and told.startswith("set.md:19:13: ") and "P(r) = 0.3 +* 2\n              ^" in told


def test_no_handout_is_written_if_one_variant_has_no_answer(run):
    Path("set.prob").write_text("vary p in {0.2, 0.6}\nP(a) = 0.5; P(a & b) = p\n(a) P(b | a)\n")
    Path("class.csv").write_text("id\n" + "\n".join(map(str, range(12))))
    status, _, told = run("run", "set.prob", "--roster", "class.csv", "-o", "out")
    assert status == 1 and "set.prob:3:1: with p = 0.6, this is contradictory" in told and "for the key" in told
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("roster", "expected"),
    [
        ("Identifier,Full name\nParticipant 5,Ann Ash\n", "Variant: 5"),
        ("First name;Last name;Email\nAnn;Ash;ann@example.org\n", "Variant: ann@example.org"),
        ("Name,ID,Variant\nAnn,1,B\nBo,2,B\n", "Variant: B"),
        ("Name\nAnn Ash\n", "Variant: Ann Ash"),
        ("Name,ID\nAnn,1\nBo,01\n", "class.csv:3: `01` is on line 2 too"),
        ("Name,ID\nAnn,1\nBo,\n", "class.csv:3: Bo has no `ID`"),
        ("Name,ID\nAnn,1.23457E+11\n", "a spreadsheet has rounded"),
        ("71\n72\n", "the header needs a column"),
    ],
)
def test_rosters(roster, expected, run):
    Path("set.prob").write_text(PLAIN)
    Path("class.csv").write_text(roster)
    _, _, told = run("run", "set.prob", "--roster", "class.csv", "--format", "text", "-o", "out")
    assert expected in "".join([told, *(path.read_text() for path in Path().glob("out/*"))])


def answer_for(key):
    source = ProblemSet(PLAIN)
    r = int(source.values(source.problems[0], key)["r"].name)
    return f"{r}/{2 * r + 1}"


@pytest.mark.parametrize(
    "line",
    [
        "Variant: k_7",
        "**Variant:** k\\_7",
        "variant k_7",
        "% VARIANT = K_7.",
        "\\textbf{Variant:} k\\_7 \\\\",
        "Name: Ann Ash, Variant: k_7",
        "Variant: k_7 (Ann Ash)",
        'Variant - "#k_7"',
        "My variant is k_7",
        "Ann Ash    Variant: k_7    Section 2",
    ],
)
def test_the_key_is_read_as_students_write_it(line):
    (student,) = check(PLAIN, {"s": f"{line}\n(a) {answer_for('k_7')}"}).submissions
    assert (student.variant.lower(), student.score) == ("k_7", 3)


def test_the_line_beats_the_column_which_beats_the_id(run):
    Path("set.prob").write_text(PLAIN)
    assert len({answer_for(key) for key in ("1", "2", "3", "x", "y")}) == 5
    rows = [("1", "", answer_for("1")), ("2", "x", answer_for("x")), ("3", "x", f'"Variant: y\n{answer_for("y")}"')]
    Path("work.csv").write_text("name,id,variant,answer\n" + "".join(f"s{r[0]},{','.join(r)}\n" for r in rows))
    students = json.loads(run("check", "set.prob", "work.csv", "--format", "json")[1])["submissions"]
    assert [(s["id"], s["variant"], s["score"]) for s in students] == [("1", "1", 3), ("2", "x", 3), ("3", "y", 3)]
    students = json.loads(run("check", "set.prob", "work.csv", "--format", "json", "--variant", "x")[1])["submissions"]
    assert [s["score"] for s in students] == [0, 3, 0]


def test_work_with_no_key_or_two_is_never_marked_wrong():
    work = {"first": "2/5", "other": answer_for("1"), "two": "Variant: 1\nVariant: 2\n" + answer_for("1")}
    assert [s.answers[0].verdict for s in check(PLAIN, work).submissions] == ["correct", "unreadable", "unreadable"]


def test_a_class_marked_under_the_wrong_keys_is_noticed(run):
    Path("set.prob").write_text(PLAIN)
    Path("work.csv").write_text("id,answer\n" + "".join(f"{i},{answer_for(f'else{i}')}\n" for i in range(6)))
    status, _, told = run("check", "set.prob", "work.csv")
    assert status == 3 and "only 0 of 6 answers with varied numbers are right" in told


def test_the_review_page_keeps_apart_the_same_words_for_other_numbers(run):
    Path("set.prob").write_text(PLAIN)
    Path("work.csv").write_text("id,answer\n1,half of it\n2,half of it\n")
    html = run("check", "set.prob", "work.csv", "--format", "html")[1]
    data = json.loads(re.search(r'(\{"assignment".*?)</script>', html, re.S)[1])
    assert len({work["group"] for work in data["works"]}) == len({work["solution"] for work in data["works"]}) == 2


def test_a_name_from_one_problem_means_nothing_in_the_next():
    problem = "problem 1; P(a) = 0.3; (a) P(~a)\nproblem 2; P(b) = 0.6; (a) P(~b)"
    (student,) = check(problem, {"s": "1(a) x = P(a) = 0.3\n1 - x = 0.7\n2(a) x = P(b) = 0.6\n1 - x = 0.4"}).submissions
    assert student.score == 2


def test_a_name_as_a_key_reads_back_and_a_key_that_is_not_the_id_is_pointed_out(run):
    work = {"a": f"Variant: Ash Jr., Ann\n{answer_for('Ash Jr., Ann')}", "b": "Variant: Ann Ash\n1/7"}
    assert [s.answers[0].verdict for s in check(PLAIN, work).submissions] == ["correct", "unreadable"]
    Path("set.prob").write_text(PLAIN)
    Path("bellbo_72_1_hw.txt").write_text(f"Variant: 17\n{answer_for('17')}")
    assert "bellbo (ID 72): marked against the key 17" in run("check", "set.prob", "bellbo_72_1_hw.txt")[2]


def test_a_class_that_had_the_handout_with_no_key_is_noticed(run):
    Path("set.prob").write_text(PLAIN)
    Path("work.csv").write_text("id,answer\n" + "".join(f"{i},2/5\n" for i in range(9)))
    status, report, _ = run("check", "set.prob", "work.csv")
    assert status == 3 and "the handout with no key" in report
    assert "9 correct" in run("check", "set.prob", "work.csv", "--variant", "first")[1]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("x^<n>", "x^{11}"),
        ("<p>^2", "(2/3)^2"),
        ("<m>^2", "(-3)^2"),
        ("2<n>x", "2(11)x"),
        ("x <m>", "x (-3)"),
        ("\\frac1<n>", "\\frac1{11}"),
        ("q = <p> + <n>", "q = 2/3 + 11"),
    ],
)
@pytest.mark.parametrize("kind", ["md", "tex"])
def test_a_value_in_a_formula_stays_one_thing(kind, formula, expected, run):
    code = "vary n in {11}; vary p in {2/3}; vary m in {-3}"
    block, value = {
        "md": (f"```symprob\n{code}\n```", r"`symprob \1`"),
        "tex": (f"\\begin{{symprob}}{code}\\end{{symprob}}", r"\\symprob{\1}"),
    }[kind]
    Path(f"set.{kind}").write_text(f"{block}\n\nSo ${re.sub('<(.)>', value, formula)}$.\n")
    shown = re.search(r"\$(.*)\$", run("notes", f"set.{kind}")[1])[1]
    assert re.sub(r"\\ensuremath\{(.*?)\}|\\mathord", r"\1", shown).replace("{-}", "-").replace("{/}", "/") == expected


def test_a_handout_blanks_what_a_distribution_only_implies(run):
    block = "```symprob\nvary r in {7}\nB ~ Uniform({red: r, green: 4})\n```\n\n"
    Path("set.md").write_text(block + "`symprob P(B = red)`, `symprob choose(r, 2)`")
    handout = run("notes", "set.md", "--hide-solutions")[1]
    assert "7/11" not in handout and "21" not in handout


def test_wording_straight_above_a_problem_is_its_own(run):
    Path("set.prob").write_text(
        "# Cards are put back.\n\nproblem 1\nP(a) = 0.5\nP(~a)\n# a half\n\n"
        "# Faces {1, ..., n}, less {q}.\nproblem 2\nvary n in 6..8\nq = n - 1\nY ~ Uniform(1..n)\nE[Y]\n"
    )
    handout = " ".join(run("run", "set.prob", "--hide-solutions")[1].split())
    assert "Problem 2 --------- Faces {1, ..., 6}, less 5." in handout and "a half" not in handout
    source = ProblemSet.load("set.prob")
    assert page(source, source.problems[1], None, HtmlWriter(Style())).wording.startswith(
        "<p>Cards are put back.</p><p>Faces {1, ..., 6}, less 5.</p>"
    )


def test_a_page_has_the_preamble_the_hint_and_the_table_but_nothing_that_tex_hides():
    text = (
        "\\begin{document}\nAll fair.\n\\section{Problem 1}\n"
        "\\begin{tabular}{c|c}a & $b$\\\\ \\hline 1 & 2\\end{tabular}\n"
        "\\iffalse secret \\fi \\todo{secret} \\fillin[secret] % secret\n"
        "\\begin{symprob}problem 1; P(a) = 0.3; (a) P(~a)\\end{symprob}\nUse the complement.\n"
        "\\begin{solution}It is \\symprob{P(~a)}.\\end{solution}\n"
        "\\iffalse\n\\begin{symprob}(b) P(a)\\end{symprob}\n\\fi\n\\end{document}"
    )
    source = ProblemSet(text, "set.tex")
    own = page(source, source.problems[0], None, HtmlWriter(Style()))
    (part,) = own.parts
    assert "All fair." in own.wording and "<td>1</td><td>2</td>" in own.wording and "Use the complement." in part.asked
    assert "secret" not in own.wording and "0.7" not in part.asked and "It is 0.7." in part.solution()


@pytest.mark.parametrize("label", ["3.", "(3a)", "3.a", "#3"])
def test_the_only_question_of_a_problem_has_its_natural_labels(label):
    problem = "problem 2; P(a) = 0.3; (a) P(~a); (b) P(a)\nproblem 3; P(b) = 0.6; P(~b)"
    assert check(problem, {"s": f"2(a) 0.7\n(b) 0.3\n{label} 0.4"}).submissions[0].score == 3


def test_the_usual_letters_of_a_binomial_need_no_definition():
    work = {"s": "(a) P(X = 0) = (1-p)^n = 0.2^5 = 0.00032\n(b) np(1-p) = 5*0.8*0.2 = 0.8"}
    assert check("vary m in {5}; X ~ Binomial(m, 0.8); (a) P(X = 0); (b) Var[X]", work).submissions[0].score == 2
