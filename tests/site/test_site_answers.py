"""The playground's side in Python, and its examples."""

from base64 import b64encode

import pytest
from support import ROOT

import symprob
from symprob.render.describe import Describer
from symprob.site import gallery
from symprob.site.playground import Playground, decoded
from symprob.site.steps import STYLE, ExplainingWriter

FACTS = "P(d) = 0.01\nP(t | d) = 0.9\nP(t | ~d) = 0.05\n"
EXAMPLES = [example for _, examples in gallery.gallery() for example in examples]


def run(playground, text, kind="answer", **options):
    return [item for item in playground.run(text, 36, **options) if item["kind"] == kind]


def lines_worked(playground, text, **options):
    return [item["from"][0] for item in run(playground, text, "working", **options)]


def test_the_gallery_has_every_example():
    names = {path.stem for path in (ROOT / "examples").glob("*.prob")}
    assert {example["name"] for example in EXAMPLES} == names | {"welcome"}
    assert [list(example["files"]) for example in EXAMPLES if example["files"]] == [["mail.csv"]]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["name"])
def test_typing_line_by_line_gives_what_a_whole_run_gives(example, monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    playground, lines = Playground(), example["text"].splitlines(keepends=True)
    for count in range(len(lines)):
        run(playground, "".join(lines[:count]))
    writer = ExplainingWriter(STYLE, 36)
    whole = [writer.fragment([Describer(STYLE).passage(answer)]) for answer in symprob.Model().run(example["text"])]
    assert whole and [item["html"] for item in run(playground, example["text"])] == whole


def test_the_help_runs():
    items = list(Playground().run("\n".join(gallery.GUIDE.values()), 36))
    assert {item["kind"] for item in items} == {"working", "answer"}
    assert {item.get("status") for item in items} == {None, "exact", "proved"}


def test_only_what_may_have_changed_is_worked_out_again():
    playground, text = Playground(), FACTS + "P(t)\nP(d | t)\n"
    assert lines_worked(playground, text) == [4, 5]
    assert lines_worked(playground, text.replace("0.9", "0.9  # the hit rate") + "P(") == []
    assert lines_worked(playground, text.replace("P(d | t)", "P(d | ~t)")) == [5]
    assert lines_worked(playground, text.replace("0.9", "0.8")) == [4, 5]
    assert lines_worked(playground, text) == []
    assert lines_worked(playground, text, files="others") == [4, 5]
    assert "and earlier" in run(playground, FACTS + "P(t)\nP(~d | t)")[1]["html"]


def test_problems_stand_apart_and_follow_their_values():
    playground = Playground()
    text = "problem 1\nvary p in {0.2, 0.4}\nP(a) = p\nP(~a)\nproblem 2\nP(a) = 0.1\nP(~a)\n"
    assert [item["message"] for item in run(playground, text, "title")] == ["Problem 1", "Problem 2"]
    changed = text.replace("0.4}", "0.4}; require p > 0.3")
    assert lines_worked(playground, changed) == [4]
    assert "<mn>0.6</mn>" in run(playground, changed)[0]["html"]


def test_a_bad_question_spoils_nothing_else_but_a_bad_fact_ends_the_run():
    items = list(Playground().run("P(a) = 0.5\nP(a) by magic\nP(~a)\nP(b) = = 1\nP(a)", 36))
    found = [(item["kind"], item["from"], item.get("isFatal")) for item in items if item["kind"] != "working"]
    assert found == [("error", [2, 8], False), ("answer", [3, 0], None), ("error", [4, 7], True)]


def test_a_fault_in_a_loaded_file_is_marked_where_it_is_loaded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.prob").write_text("\n\n\nP(a) = = 1")
    (error,) = run(Playground(), '# Facts\nload "other.prob"', "error")
    assert error["from"][0] == 2 and error["message"].startswith("other.prob:4:")


def test_a_skipped_question_is_passed_over():
    text = FACTS + "P(t)\nP(d | t)"
    first = run(Playground(), text)[0]["key"]
    items = list(Playground().run(text, 36, skipped={first: "Stopped."}))
    assert [item["kind"] for item in items] == ["skipped", "working", "answer"]
    assert "earlier" not in items[-1]["html"]


def test_latex_needs_no_earlier_run():
    text = FACTS + "P(d | t)"
    keys = [item["key"] for item in run(Playground(), text)]
    assert r"\frac{2}{13}" in next(Playground().latex(keys, {"text": text, "width": 36}))
    with pytest.raises(symprob.InputError, match="has changed"):
        next(Playground().latex(keys, {"text": FACTS, "width": 36}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_a_file_is_read_as_the_command_line_reads_it(encoding):
    data = b64encode("P(¬a) = 0.5\r\nP(a)\r\n".encode(encoding)).decode()
    assert next(decoded(data, "a.prob")) == "P(¬a) = 0.5\nP(a)\n"
