"""The command, its policy and formats, classes, practice, and the manual's snippets."""

import csv
import doctest
import io
import json
import os
import re
import shlex
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from symprob import InputError, Model
from symprob.cli.main import main
from symprob.homework import Policy, check
from symprob.homework.marking.mistakes import MISTAKES
from symprob.homework.practice import Practice

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/homework.md").read_text(encoding="utf-8")
FACTS = "P(d) = 0.04\nP(t | d) = 0.85; P(t | ~d) = 0.07\n"
ONE, TWO = FACTS + "(a) P(d | t)\n", FACTS + "(a) P(t)\n(b) P(d | t)\n"


def mark(text, problem=ONE, **policy):
    return check(problem, {"s": text}, Policy(**policy)).submissions[0].answers[-1]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(files, *arguments, problem=TWO):
        for name, content in {"p.prob": problem, **files}.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return main(["check", "p.prob", *arguments]), *capsys.readouterr()

    return run


def verdicts(output):
    return {s["name"]: [a["verdict"] for a in s["answers"]] for s in json.loads(output)["submissions"]}


@pytest.mark.parametrize(
    ("text", "unmet"),
    [
        ("0.336", ("exact", "working")),
        ("340/1012", ("reduced", "working")),
        ("0.034/0.1012", ("reduced",)),
        ("P(d|t) = 0.034/0.1012 = 340/1012 ≈ 0.336", ("reduced",)),
        ("P(d|t) = 0.034/0.1012 = 85/253 ≈ 0.336", ()),
    ],
)
def test_requirements_cap_the_credit(text, unmet):
    found = mark(text, require=("exact", "reduced", "working"), points={"a": 4})
    assert (found.unmet, found.score) == (unmet, 2 if unmet else 4)


def test_credit_is_exact_and_an_unreadable_answer_has_none():
    assert mark("0.336", credit={"rounded": 0.9}, points={"a": 3}).score == Fraction(27, 10)
    found = mark("First\nP(d|t) = 0.034 +* 2")
    assert (found.score, found.line, found.place) == (None, None, 2)
    assert found.feedback.startswith("Line 2, column 10")


@pytest.mark.parametrize("policy", [{"points": {"z": 1}}, {"credit": {"wrong": 2}}, {"require": ["neat"]}])
def test_a_bad_policy_is_refused(policy):
    with pytest.raises(InputError):
        mark("1", **policy)


def test_an_error_carried_forward_counts_once():
    report = check(TWO, {"s": "(a) P(t) = 0.85 + 0.07 = 0.92\n(b) P(d|t) = 0.034/0.92 = 0.037"})
    first, second = report.submissions[0].answers
    assert (first.score, second.verdict, second.carried, second.score) == (0, "wrong", True, 1)
    assert report.mistakes() == [("a", "missing-term", 1)]
    assert not mark("(a) P(t) = 0.92\n(b) P(d|t) = 0.85/0.92 = 0.924", TWO).carried
    assert mark("(a) P(d|t) = 0.5; P(t) = 0.3\n(b) P(d|t) = 0.5", TWO).score == 0
    lines = mark("P(t) = 0.034 + 0.672\n= 0.706\nP(d|t) = 0.034/0.706\n= 0.5").lines
    assert [line.state for line in lines] == ["fails", "", "carried", "fails"]


@pytest.mark.parametrize("text", ["0.85", "0.924", "33.6", "0.3", "0.034", "0.034/0.1012 = 0.5", "P(d|t) = 0.04"])
def test_feedback_keeps_the_answer_back(text):
    feedback = mark(text).feedback
    assert text.split()[-1] in feedback and not re.search(r"85/253|0\.33|0\.34", feedback)


def test_reveal_adds_the_solution(run):
    assert "85/253" not in run({"s": "(b) 0.85"}, "s")[1]
    for form in ("text", "json", "gradescope"):
        assert "85/253" in run({}, "s", "--reveal", "--format", form)[1]


@pytest.mark.parametrize(
    ("problem", "status", "message"),
    [
        (ONE + "P(d) = 0.5", 1, "cannot all hold"),
        (FACTS + "(a) P(t) assuming P(t) = 0.9", 1, "cannot all hold"),
        (FACTS + "(a) factor P(D, T)", 2, "p.prob:3:1: symprob cannot mark"),
        (ONE + "(a) P(t)", 2, "two questions"),
        (FACTS, 2, "no question"),
    ],
)
def test_a_faulty_problem_is_reported_before_anyone_is_marked(run, problem, status, message):
    code, out, err = run({"s": "0.5"}, "s", problem=problem)
    assert (code, out) == (status, "") and message in err


def test_one_bad_file_stops_no_other(run, tmp_path):
    files = {
        "class/a.txt": "(a) 0.1012\r\n(b) 85/253\r\n".encode("utf-16"),
        "class/b.pdf": b"%PDF-1.4 \x00\x81",
        "class/c.txt": "(a) " + "(" * 5000 + "\n(b) " + "1+" * 40_000,
        "class/d.txt": "(b) 85/253\n(c) 0.1012",
        "class/.DS_Store": b"\x00",
    }
    run(files, "class")
    (tmp_path / "class/e.txt").symlink_to(tmp_path / "class/a.txt")
    code, out, err = run({}, "class", "absent.txt", "--format", "json")
    assert list(verdicts(out).values()) == [
        ["correct", "correct"],
        ["unreadable", "unreadable"],
        ["unreadable", "unreadable"],
        ["unreadable", "correct"],
        ["unreadable", "unreadable"],
        ["unreadable", "unreadable"],
    ]
    assert code == 2 and "absent.txt" in err


def test_costly_algebra_is_cut_off():
    model = Model("P(a) = p; P(b | a) = q; (a) P(a & b)", time_limit=0.3)
    costly = "P(a & b) = (p + q + 1)^999 (p - q + 2)^999 / ((p + 3)^999 + q)"
    report = check(model, {"slow": costly, "next": "pq"})
    assert [s.answers[0].verdict for s in report.submissions] in (["unreadable", "correct"], ["wrong", "correct"])


@pytest.mark.parametrize(
    "export",
    [
        'Name,(a),(b)\ns1,"0,1012",0.85\ns2,,85/253\n',
        "Week 3\n\nName;Part A;Part B\r\ns1;0,1012;0,85\r\n;;\r\ns2;;85/253\r\n",
        "Name,Email,Response 1,Response 2\ns1,x,(a) 0.1012,0.85\ns2,y,-,85/253\n",
        'id,name,answer\n7,s1,"(a) 0.1012\n(b) 0.85"\n8,s2,(b) 85/253\n',
    ],
)
def test_class_exports(run, export):
    out = run({"class.csv": export}, "class.csv", "--format", "json")[1]
    assert verdicts(out) == {"s1": ["correct", "wrong"], "s2": ["missing", "correct"]}


def test_a_row_that_does_not_fit_is_not_guessed_at(run):
    out = run({"c.csv": "name,a,b\ns1,0,1012,0.85\ns2,0.1012,\ns2,1,1\n"}, "c.csv", "--format", "json")[1]
    assert [s["answers"][0]["verdict"] for s in json.loads(out)["submissions"]] == ["unreadable", "correct", "wrong"]
    code, _, err = run({"c.csv": "name,a\ns1,1\n"}, "c.csv")
    assert code == 2 and "c.csv:1: the header needs" in err


def test_students_text_stays_text(run):
    export = 'name,note,a,b\n=1+1,@x,"<script>alert(1)</script>",\x1b[2J 0.5\n'
    (row,) = csv.DictReader(io.StringIO(run({"c.csv": export}, "c.csv", "--format", "csv")[1]))
    assert (row["name"], row["note"]) == ("'=1+1", "'@x")
    page = run({}, "c.csv", "--format", "html")[1]
    assert "<script>alert" not in page and "script>alert" in page and "http" not in page.replace("http-equiv", "")
    assert "\x1b" not in run({}, "c.csv")[1]


def test_the_output_never_overwrites_a_submission(run):
    assert run({"class/s.txt": "(a) 1"}, "class", "-o", "class/s.txt")[0] == 2
    assert Path("class/s.txt").read_text() == "(a) 1"


def test_the_gradescope_autograder(tmp_path):
    for folder in ("source", "submission"):
        (tmp_path / folder).mkdir()
    (tmp_path / "venv").symlink_to(Path(sys.executable).parent.parent)
    (tmp_path / "source/problem.prob").write_text(TWO)
    (tmp_path / "submission/a.pdf").write_bytes(b"%PDF-1.4")
    (tmp_path / "submission/work.txt").write_text("(a) 0.1012\n(b) 0.85")
    script = ROOT / "examples/gradescope/run_autograder"
    subprocess.run([script], env={**os.environ, "AUTOGRADER": str(tmp_path)}, check=True)
    tests = json.loads((tmp_path / "results/results.json").read_text())["tests"]
    assert [(t["score"], t["max_score"], t["status"]) for t in tests] == [(1, 1, "passed"), (0, 1, "failed")]


def test_practice_judges_each_step_and_hints_at_the_next():
    practice = Practice(Model(FACTS), "P(d | t)")
    assert [practice.hint(), practice.hint()] == ["For P(d | t): Bayes' rule.", "P(d | t) = P(t | d) P(d) / P(t)"]
    assert practice.step("P(d|t) = P(t|d)").mistake == "inverse"
    assert "total probability" in practice.hint()
    steps = ["0.85*0.04 = 0.034", "P(d) = 0.5", "P(t) = 0.1012", "0.85", "P(d|t) = 0.034/0.1012", "= (", "≈ 0.336"]
    replies = [practice.step(step).verdict for step in steps]
    assert replies == ["holds", "fails", "holds", "fails", "holds", "unreadable", "rounded"]


def test_the_manuals_practice_session():
    session = re.search(r"```text\n(.*?)```", MANUAL, re.S)[1].splitlines()
    typed = "".join(line[9:] + "\n" for line in session if line[7:9] == "> ")
    done = subprocess.run([sys.executable, "-m", "symprob"], input=typed, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == [line for line in session if line[7:9] != "> "]


def test_the_manuals_commands(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    command, output = re.search(r"```console\n\$ symprob (.*?)\n(.*?)```", MANUAL, re.S).groups()
    assert (main(shlex.split(command)), capsys.readouterr().out) == (0, output)
    assert main(shlex.split(re.search(r"```sh\nsymprob (.*)", MANUAL)[1])) == 0
    assert ',"fails"]' in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_manuals_python():
    assert doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(MANUAL, {}, "manual", None, 0)) == (0, 5)


def test_every_mistake_is_described():
    assert tuple(MISTAKES) == tuple(re.findall(r"\n\| `([\w-]+)` \|", MANUAL.split("## Mistakes")[1])[: len(MISTAKES)])


LAWS = "X ~ Normal(36, sd = 3); Y ~ Normal(30, sd = 4); T ~ Exponential(mean = 5); N ~ Poisson(3)\n"


@pytest.mark.parametrize(
    ("question", "text", "verdict", "mistake"),
    [
        ("P(X > 38)", "P(X > 38) = 1 - Phi((38 - 36)/3) = 1 - Phi(0.67) = 1 - 0.7486 = 0.2514", "rounded", None),
        ("P(X > 38)", "0.2514", "rounded", None),
        ("P(X > 38)", "0.2525", "rounded", None),
        ("P(X > 38)", "0.2546", "wrong", None),
        ("P(X > 38)", "P(X > 38) = 1 - Phi(2/9) = 0.412", "wrong", "variance-for-sd"),
        ("P(X > 38)", "0.7475", "wrong", "complement"),
        ("P(X + Y > 73)", "1 - Phi(7/7) = 0.1587", "wrong", "added-sds"),
        ("P(T > 0.2)", "exp(-1)", "wrong", "rate-for-mean"),
        ("P(T > 5)", "exp(-1)", "correct", None),
        ("P(T < 2)", "exp(-2/5)/5 = 0.134", "wrong", "density-for-probability"),
        ("P(N >= 2)", "0.577", "wrong", "off-by-one"),
        ("E[T]", "E[T] = integral(t exp(-t/5)/5 for t in 0..inf) = 5", "correct", None),
    ],
)
def test_named_distributions(question, text, verdict, mistake):
    found = mark(text, f"{LAWS}(a) {question}\n")
    assert (found.verdict, found.mistake) == (verdict, mistake)
