"""The session and its commands, and the REPL behind a pipe."""

import json
import random
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import symprob
from symprob.derive.rules.table import meanings
from symprob.errors import InputError, Source
from symprob.limits import TimeLimitError
from symprob.render.text.lines import TextWriter
from symprob.repl.commands import COMMANDS, examples
from symprob.repl.completion import complete
from symprob.repl.entries import file_text, read_entries
from symprob.repl.interpreter import Interpreter
from symprob.repl.screen import Screen
from symprob.repl.topics import TOPICS

DISEASE = "P(d) = 0.01\nP(t | d) = 0.9; P(t | ~d) = 0.1"


class Recorder(Screen):
    def __init__(self):
        super().__init__(lambda: TextWriter(width=80))
        self.written, self.agrees = [], False

    def write(self, text):
        self.written.append(text)

    def error(self, error, advice=""):
        self.lines(self.error_lines(error, advice))

    def confirm(self, question):
        self.written.append(question)
        return self.agrees


class Repl(Interpreter):
    def __init__(self):
        super().__init__(Recorder(), seconds=10)

    def __call__(self, *inputs):
        """What the last input prints."""
        for text in inputs:
            self.screen.written.clear()
            self.enter(text)
        return "\n".join(self.screen.written)

    def facts(self):
        return {int(number): text for number, text in re.findall(r"(?m)^ +(\d+)  (.*)$", self(":facts"))}

    def value(self, question):
        count = len(self.answers)
        printed = self(question)
        assert len(self.answers) == count + 1, printed
        return str(self.answers[-1].result.value)


@pytest.fixture
def repl(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Repl()


def test_derivations_cite_the_numbers_that_facts_shows(repl):
    repl("# a remark", "P(z) = 0.5", "P(z)", "oops(", DISEASE, ":retract 1", "P(~d)")
    assert repl.facts() == {2: "P(d) = 0.01", 3: "P(t | d) = 0.9", 4: "P(t | ~d) = 0.1"}
    assert "given (facts 2, 4)" in repl("P(t | ~d) P(d)")


def test_the_rows_of_a_table_are_cited_and_retracted_together(repl):
    repl("P(z) = 0.5", "joint {\n a, ~a\n b: 0.1, 0.2\n ~b: 0.3, 0.4\n}", "P(y) = 0.5")
    assert repl.facts()[4] == " b: 0.1, 0.2"
    assert "(fact 4)" in repl("P(b)")
    repl(":retract 4")
    assert repl.facts() == {1: "P(z) = 0.5", 7: "P(y) = 0.5"}


def test_a_contradiction_is_reported_with_its_rivals_and_can_replace_one(repl):
    printed = repl("P(a) = 0.2; P(z) = 0.5; P(b) = 0.3", "P(a or b) = 0.6")
    assert re.findall(r"(fact \d|new): (.*)", printed) == [
        ("fact 1", "P(a) = 0.2"),
        ("fact 3", "P(b) = 0.3"),
        ("new", "P(a or b) = 0.6"),
    ]
    assert "which is negative" in printed and "fact 4" not in printed
    assert ":replace" in printed and ":retract" in printed
    assert len(repl.facts()) == 3
    repl(":replace 1")
    assert repl.facts() == {1: "P(a or b) = 0.6", 2: "P(z) = 0.5", 3: "P(b) = 0.3"}


@pytest.mark.parametrize("text", ["P(a) = 0.05", "P(a)", "P(a) = = 1", "# nothing"])
def test_a_replacement_that_fails_leaves_the_old_fact(repl, text):
    repl("P(a) = 0.2; P(a & b) = 0.1")
    before = repl.facts()
    assert re.search("contradictory|error", repl(f":replace 1 {text}"))
    assert repl.facts() == before


def test_only_the_contradictory_facts_of_a_paste_are_left_out(repl):
    printed = repl("P(a) = 0.2\nP(a) = 0.3\nP(b) = 2\nP(b) = 0.5\nP(a) + P(b)")
    assert printed.count("contradictory") == 2
    assert list(repl.facts().values()) == ["P(a) = 0.2", "P(b) = 0.5"]
    assert str(repl.answers[-1].result.value) == "7/10"


def test_an_assumption_is_not_numbered_as_a_fact(repl):
    printed = repl("P(a) = 0.2", "P(a) assuming P(a) = 0.3")
    assert re.findall(r"(fact -?\d|asked):", printed) == ["asked", "fact 1"]


@pytest.mark.parametrize(
    "bad",
    [
        "P(new) = = 1",
        "P(new) = 0.5; P(other | new) = <1, 2, 3>",
        "P(new) = 0.5\nP(x) = 0.1 @",
        "P(new",
        pytest.param(f":save {'x' * 300}.prob", id="long name"),
        "P(new)",
        "indepedent new, d",
        "P(d | t) by nothing",
        "P(d) = 10^10^10",
        *(":retract 9", ":retract 1 9", ":retract x", ":retract", ":retract ²", ":replace 1", ":why 1", ":latex"),
        *(":load missing", ":load .", ":load a\0b", ":save no/such/folder", ":save .", ":example nothing", ":redo"),
        *(":detail loud", ":help nothing", ":nothing", ":facts 1", ":export a.doc", ":export a.txt"),
    ],
)
def test_an_error_leaves_the_session_as_it_was(repl, bad):
    repl(DISEASE)
    before = repl.session.state.entries
    printed = repl(bad)
    assert printed.startswith("error: ") and "internal" not in printed
    assert repl.session.state.entries == before
    assert "unknown name" in repl("P(new)")


def test_a_fact_that_cannot_be_checked_in_time_is_added_with_a_note(repl, monkeypatch):
    def too_slow(_):
        raise TimeLimitError

    repl("P(a) = 0.2")
    with monkeypatch.context() as patch:
        patch.setattr(symprob.Model, "conflict", too_slow)
        assert "not yet known" in repl("P(a) = 0.3")
    assert "not added" not in repl("P(b) = 0.5")
    assert re.findall(r"(fact \d): ", repl("P(b)")) == ["fact 1", "fact 2"]


def test_a_bad_question_in_a_paste_spoils_nothing_else(repl):
    printed = repl("P(rain) = 0.2\nP(rian)\nP(~rain)")
    assert "did you mean `rain`" in printed and "0.8" in printed
    assert len(repl.facts()) == 1


def test_a_fault_in_the_engine_does_not_end_the_session(repl, monkeypatch):
    monkeypatch.setattr(symprob.Model, "answer", lambda *_: 1 / 0)
    assert "internal error" in repl("P(a) = 0.2; P(a)")
    assert repl.facts() == {1: "P(a) = 0.2"}


def test_a_declaration_that_others_need_is_not_retracted(repl):
    repl("W in {sun, rain, snow}", "P(W) = <0.5, 0.3, 0.2>")
    assert "fact 2" in repl(":retract 1")
    assert len(repl.facts()) == 2
    repl(":replace 1 W in {sun, hail, snow}")
    assert repl.value("P(hail)") == "3/10"


def test_undo_passes_over_questions_and_takes_back_any_change(repl):
    repl(DISEASE)
    before = repl.facts()
    for change in ("P(z) = 0.5", ":retract 1 3", ":replace 1 P(d) = 0.5", ":reset", ":example taxi"):
        repl(change)
        after = repl.facts()
        repl("1 + 1", ":undo")
        assert repl.facts() == before != after
        repl(":redo")
        assert repl.facts() == after
        repl(":undo")
    assert repl.value("P(d | t)") == "1/12"


@pytest.mark.parametrize("seed", range(15))
def test_random_sessions_agree_with_a_plain_list_and_with_their_saved_file(repl, seed):
    choose, history = random.Random(seed).choice, [{}]
    for _ in range(30):
        known, event, value = history[-1], choose("abcde"), f"{choose((1, 2, 3))}/7"
        numbers = {text[2]: number for number, text in repl.facts().items()}
        match choose(("state", "state", "state", "ask", "ask", "retract", "replace", "undo")):
            case "state":
                repl(f"P({event}) = {value}")
                history += [] if event in known else [known | {event: value}]
            case "ask" if event in known:
                assert repl.value(f"P(~{event})") == str(1 - Fraction(known[event]))
                assert f"(fact {numbers[event]})" in "".join(repl.screen.written)
            case "retract" if event in known:
                repl(f":retract {numbers[event]}")
                history.append({other: known[other] for other in known if other != event})
            case "replace" if event in known:
                repl(f":replace {numbers[event]} P({event}) = {value}")
                history.append(known | {event: value})
            case "undo" if len(history) > 1:
                repl(":undo")
                history.pop()
        assert list(repl.facts().values()) == [f"P({event}) = {value}" for event, value in history[-1].items()]
    repl("P(z) = 1", ":save session")
    model = symprob.load("session.prob")
    assert {event: str(model.ask(f"P({event})").value) for event in history[-1]} == history[-1]
    given = {(answered.result.span.text, answered.result.value) for answered in repl.answers}
    assert {(answer.span.text, answer.value) for answer in model.answers()} <= given


def test_save_keeps_comments_and_the_order_of_questions(repl):
    repl("# Taxis", "P(a) = 0.5; P(b) = 0.5  # even", "P(a & b)", "independent a, b", "(x) P(a & b)", ":save taxi")
    assert Path("taxi.prob").read_text() == (
        "# Taxis\nP(a) = 0.5\nP(b) = 0.5  # even\nP(a & b)\nindependent a, b\n(x) P(a & b)\n"
    )


def test_save_asks_before_it_overwrites(repl):
    Path("my work.prob").write_text("old")
    assert "Overwrite" in repl("P(a) = 0.2", ':save "my work.prob"')
    assert Path("my work.prob").read_text() == "old"
    repl.screen.agrees = True
    repl(":save my work")
    assert Path("my work.prob").read_text() == "P(a) = 0.2\n"
    assert "Overwrite" not in repl("P(b) = 0.2", ":save! my work")
    assert "P(b)" in Path("my work.prob").read_text()


def test_files_that_statements_read_are_found_from_where_the_session_is_saved(repl):
    entries = read_entries(Source('load "nets/a.bif"  # here\ndata "/data/b.csv"', "work/m.prob"))
    assert file_text(entries, Path("out/s.prob")) == 'load "../work/nets/a.bif"  # here\ndata "/data/b.csv"\n'
    with pytest.raises(InputError, match="reads this file"):
        file_text(entries, Path("work/nets/a.bif"))


def test_loading_a_file_again_replaces_what_it_said(repl):
    Path("m.prob").write_text("P(a) = 0.2\nP(b | a) = 0.5\n")
    repl(":load m.prob", "P(z) = 0.5")
    Path("m.prob").write_bytes("P(¬a) = 0.6\r\nP(b | a) = 0.5\r\n".encode("utf-16"))
    repl(":load m")
    assert repl.facts() == {1: "P(¬a) = 0.6", 2: "P(b | a) = 0.5", 3: "P(z) = 0.5"}
    Path("m.prob").write_text("P(a) = 0.1\n\nP(b) = 1; P(c) = = 1\n")
    assert "m.prob:3:18:" in repl(":load m")
    assert repl.value("P(a & b)") == "1/5"


def test_a_fact_stated_twice_is_kept_once(repl):
    assert "already stated: facts 1 to 3" in repl(DISEASE, DISEASE)
    assert len(repl.facts()) == 3


@pytest.mark.parametrize("name", examples())
def test_an_example_fits_the_terminal_and_saves_with_the_same_answers(repl, name):
    repl("P(mine) = 0.5", f":example {name}")
    expected = [(answer.status, answer.value) for answer in symprob.load(examples()[name]).answers()]
    assert [(answered.result.status, answered.result.value) for answered in repl.answers] == expected
    for answered in repl.answers:
        lines = repl.screen.writer.join(repl.screen.answer_lines(answered.result, "full")).split("\n")
        assert max(map(len, lines)) <= 80
    repl(":save copy")
    assert [(answer.status, answer.value) for answer in symprob.load("copy.prob").answers()] == expected
    assert name in repl(":example")


@pytest.mark.parametrize("topic", TOPICS)
def test_the_examples_in_help_run(repl, topic):
    lines = repl(f":help {topic}").split("\n")
    assert max(map(len, lines)) <= 80
    printed = repl("\n".join(line for line in lines if line.startswith("    ")))
    assert repl.status == 0 and repl.answers, printed


def test_help_lists_every_command(repl):
    assert all(f":{name}" in repl("help") for name in COMMANDS)
    assert "remove facts" in repl(":help retract")
    assert "Ctrl-R" in repl(":help keys")


def test_why_counts_steps_as_they_were_shown(repl):
    repl(DISEASE)
    for detail in ("normal", "full"):
        shown = repl(f":detail {detail}", "P(d | t)")
        repl(":detail answer")
        steps = re.findall(r"(?m)^ ?(\d+) .*?= (.*?)(?:  .*| ≈ .*)?$", shown)
        assert len(steps) > 5
        for number, expression in steps:
            assert f"= {expression}" in repl(f":why {number}")
        assert "there is no step" in repl(f":why {len(steps) + 1}")


def test_why_gives_the_small_steps_the_rule_and_the_facts(repl):
    assert "P(h | e) = P(e | h) P(h) / P(e)" in repl(DISEASE, "P(d | t)", ":why 1")
    printed = repl(":why 3")
    assert "P(¬d) = 1 − P(d)" in printed and "fact 3: P(t | ~d) = 0.1" in printed


def test_why_explains_every_rule_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "questions.md").read_text(encoding="utf-8")
    rows = manual.partition("| rule | the step |")[2].partition("\n\n")[0].splitlines()
    assert {rule for row in rows for rule in re.findall(r"`([\w-]+)`", row[2:].partition("|")[0])} == set(meanings())


def test_latex_of_a_picture_says_how_to_get_it(repl):
    assert ":export FILE.tex" in repl(DISEASE, "tree d, t", ":latex")


def test_latex_and_export(repl):
    assert r"\frac{P(t \mid d)\,P(d)}{P(t)}" in repl(DISEASE, "P(d | t)", ":latex")
    repl(":replace 1 P(d) = 0.5", "P(d | t)", ":export all.json", ":export all.txt", ":export all.tex")
    assert [result["value"] for result in json.loads(Path("all.json").read_text())["results"]] == ["1/12", "9/10"]
    assert re.findall(r"1  P\(d\) = (.*)", Path("all.txt").read_text()) == ["0.01", "0.5"]
    assert Path("all.tex").read_text().count("Bayes") == 2


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("P(too", ["toothache"]),
        ("P(Weather = ", ["sunny", "snow", '"light rain"']),
        ("P(Weather in {sunny, sn", ["snow"]),
        ("P(toothache | lig", ['"light rain"']),
        ('P("li', ['"light rain"']),
        ("P(wea", ["Weather"]),
        ("P(toothache) = 2 rat", ["rate"]),
        ("P(toothache) = rat", ["rate"]),
        ("indep", ["independent"]),
        ("P(a) = 1; excl", ["exclusive"]),
        ("P(indep", []),
        ("P(toothache) ass", ["assuming"]),
        ("P(toothache) by norm", ["normalization"]),
        ("rewrite P(a) by bayes, prod", ["product"]),
        ("ve", ["venn"]),
        ("venn too", ["toothache"]),
        ("venn toothache by ", ["frequencies"]),
        ("mode(Cavity | toothache) by v", ["viterbi"]),
        ("2b) mode(Cavity | toothache) by ", ["viterbi"]),
        ("P(toothache) by v", []),
        ("P(toothache) by m", ["mgf", "markov"]),
        ("(a) prove P(toothache) <= 1 by m", ["markov"]),
        ("sq", ["sqrt("]),
        ("P(a \\and", ["∧"]),
        ("A \\perp", ["⊥"]),
        ("\\thet", ["θ"]),
        ("X \\in", ["∈"]),
        ("P(a) = 1  # too", []),
        (":ret", ["retract"]),
        (":example tax", ["taxi"]),
        (":detail f", ["full"]),
        (":replace 1 P(too", ["toothache"]),
        (":load no", ["notes.prob"]),
        ('load "no', ["notes.prob"]),
    ],
)
def test_completion(repl, line, offers):
    Path("notes.prob").touch()
    repl('Weather in {sunny, snow, "light rain"}; P(toothache) = rate')
    assert [offer.text for offer in complete(line, repl.session.state.model.knowledge.names)] == offers


def piped(text, *arguments, encoding="utf-8"):
    command = [sys.executable, "-X", "utf8", "-m", "symprob", *arguments]
    done = subprocess.run(command, input=text.encode(encoding), capture_output=True, timeout=60)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_pipe_gets_answers_with_no_prompts_or_colour(repl, encoding):
    text = ":detail answer\r\njoint {\r\n a, ¬a\r\n\r\n b: .1, .2\r\n ¬b: .3, .4\r\n}\r\nP(a\r\n | b)\r\n:quit\r\nP(a)"
    assert piped(text, encoding=encoding) == (0, "Detail is answer.\nP(a | b) = 1/3 ≈ 0.333\n", "")


def test_a_bad_line_in_a_pipe_is_placed_and_swallows_no_others(repl):
    status, output, errors = piped("P(a) = 0.2\n\nP(b = 0.3\nP(c) = 0.4\nP(d\n:oops\nP(x)\n:facts\n")
    assert re.findall(r"<stdin>:(\d+:\d+)", errors) == ["3:2", "5:2", "6:1", "7:3"]
    assert (status, output) == (2, "  1  P(a) = 0.2\n  2  P(c) = 0.4\n")


def test_a_pipe_overwrites_only_after_a_yes(repl):
    Path("one.prob").write_text("P(a) = 0.2\n")
    Path("two.prob").write_text("old")
    status, output, _ = piped(":save two\ny\nP(a) = 0.3\nP(b) = 0.5\n:save one\n:facts\n", "one.prob")
    assert status == 1 and output.endswith("  2  P(b) = 0.5\n")
    assert Path("one.prob").read_text() == Path("two.prob").read_text() == "P(a) = 0.2\n"


def test_a_file_that_cannot_be_read_opens_no_session(repl):
    status, output, errors = piped("1 + 1\n", "missing.prob")
    assert (status, output) == (2, "") and errors.startswith("missing.prob: cannot read it")


@pytest.mark.parametrize(
    "change", [":reset", ":undo", ":redo", ":retract 1", ":replace 1 P(d) = 0.5", ":load more", ":example dentist"]
)
def test_try_stops_when_the_facts_change(repl, change):
    Path("more.prob").write_text("P(y) = 0.5")
    repl(DISEASE, "P(z) = 0.5", ":undo", ":try P(d | t)")
    assert repl(change).count("`:try P(d | t)` has stopped") == 1
    assert "holds" not in repl("P(new) = 0.3") and "P(new) = 0.3" in repl.facts().values()


def test_try_stops_in_the_middle_of_a_paste_and_at_a_reset_of_nothing(repl):
    repl(DISEASE, ":try P(d | t)\n:reset\nP(new) = 0.3")
    assert list(repl.facts().values()) == ["P(new) = 0.3"]
    assert "has stopped" in repl(":reset", ":try prove P(a | b) P(b) = P(a & b)", ":reset")


@pytest.mark.parametrize("command", [":facts", ":retract 9", ":replace 1 P(d) = 2", ":load asks", ":detail full"])
def test_try_goes_on_while_the_facts_stand(repl, command):
    Path("asks.prob").write_text("P(~d)")
    assert "has stopped" not in repl(DISEASE, ":try P(d | t)", command)
    assert repl("P(d | t) = 1/12").split() == ["correct"]


def test_a_chain_starts_where_its_facts_now_do(repl):
    repl("markov X { a, b; a: 0.9, 0.1; b: 0.3, 0.7 }", "P(X[1]) = <0, 1>")
    assert repl.value("P(X[3] = a)") == "12/25" and len(repl.facts()) == 2
    repl(":undo", "P(X[0]) = <1, 0>")
    assert repl.value("P(X[1] = a)") == "9/10"


def test_a_loop_covers_the_rest_of_its_line_as_in_a_file(repl):
    repl("for i in 1..2: P(a[i]) = 0.5; P(b[i]) = 1/(i + 1)")
    assert repl.facts()[2] == "for i in 1..2: P(b[i]) = 1/(i + 1)"
    assert repl.value("P(b[2])") == "1/3"


def test_a_density_may_be_typed_a_piece_at_a_time(repl):
    assert "So far this is no distribution" in repl("f(z) = z for 0 < z < 1")
    assert "So far" not in repl("f(z) = 2 - z for 1 < z < 2")
    assert repl.value("E[Z]") == "1"
