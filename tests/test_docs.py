"""The manual's snippets, and the example problems.

The `prob` blocks under one heading share a model. A `# =>` comment is the answer on its line, and a `text` block is
part of what the block before it printed. `csv NAME` writes a file for the blocks after it.
"""

import doctest
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from support import ROOT

import symprob
from symprob import limits
from symprob.cli.main import main
from symprob.model.methods import METHODS
from symprob.render.text.json import as_json

# These have snippets that their own packages' tests run, or that take long.
ELSEWHERE = ("homework", "marks", "notes", "performance", "pictures", "repl", "site", "submissions")
MANUAL = ["README.md", *(f"docs/{path.name}" for path in sorted((ROOT / "docs").glob("*.md")))]
PAGES = [page for page in MANUAL if Path(page).stem not in ELSEWHERE]
EXAMPLES = sorted((ROOT / "examples").glob("*.prob"))
MAKEFILE = (ROOT / "Makefile").read_text(encoding="utf-8")
ANSWERED = {"exact", "approximate", "undetermined", "proved", "refuted"}
BLOCK_OR_HEADING = re.compile(r"^```(\w+) ?([^\n]*)\n(.*?)^```$|^#+ [^\n]*", re.DOTALL | re.MULTILINE)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def words(text):
    return " ".join(text.split())


def outcome(answer):
    """An answer as the comments spell it."""
    found = as_json(answer, "answer")
    if answer.status == "exact":
        return found.get("value") or f"<{', '.join(row['value'] for row in found['rows'])}>"
    return "undetermined, {} to {}".format(*found["bounds"]) if answer.status == "undetermined" else answer.status


class Reader:
    """Does what a page says, with a method for each kind of block."""

    def __init__(self, capsys):
        self.capsys, self.model, self.printed, self.names = capsys, symprob.Model(), "", {}

    def prob(self, text):
        expected = {n: line.partition("# => ")[2] for n, line in enumerate(text.split("\n"), 1) if "# => " in line}
        answers = self.model.run(text)
        assert {a.span.line: outcome(a) for a in answers if a.span.line in expected} == expected, text
        assert {a.status for a in answers if a.span.line not in expected} <= ANSWERED, text
        self.printed = "\n".join(map(str, answers))

    def text(self, text):
        assert words(text) in words(self.printed), self.printed

    def csv(self, text, name):
        Path(name).write_text(text, encoding="utf-8")

    def python(self, text):
        test = doctest.DocTestParser().get_doctest(text, self.names, "page", None, 0)
        report = []
        failed, attempted = doctest.DocTestRunner().run(test, out=report.append, clear_globs=False)
        assert attempted and not failed, "".join(report)
        self.names = test.globs

    def sh(self, text):
        for line in text.splitlines():
            program, *arguments = shlex.split(line, comments=True)
            if program == "make":
                (recipe,) = re.findall(rf"(?m)^{arguments[0]}:.*\n\t(.*)", MAKEFILE)
                if recipe.startswith("@$(BIN)/symprob"):
                    self.sh(recipe.removeprefix("@$(BIN)/"))
            else:
                assert program == "symprob" and main(arguments) == 0, line
                self.printed = self.capsys.readouterr().out

    def console(self, text):
        if text.startswith("$ "):
            command, _, output = text.removeprefix("$ ").partition("\n")
            self.sh(command)
            assert words(self.printed) == words(output)
            return
        if sys.platform == "win32":
            pytest.skip("needs a pseudo-terminal")
        from test_repl_terminal import PROMPT, Terminal

        terminal = Terminal(Path.cwd(), ["-m", "symprob"])
        try:
            for line in re.findall(rf"(?m)^{PROMPT}(.*)", text):
                terminal.enter(line)
            assert text.strip() in terminal.text
        finally:
            terminal.child.close(force=True)


@pytest.mark.parametrize("page", PAGES)
def test_every_snippet_does_what_the_page_says(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    reader = Reader(capsys)
    for kind, options, text in BLOCK_OR_HEADING.findall(read(page)):
        if kind:
            getattr(reader, kind)(text, *options.split())
        else:
            reader.model = symprob.Model()


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_every_example_is_answered_with_real_steps(path):
    answers = symprob.load(path).answers()
    assert answers and {answer.status for answer in answers} <= ANSWERED
    assert "solver" not in {step["rule"] for answer in answers for step in as_json(answer, "full").get("steps", [])}


@pytest.mark.parametrize("page", MANUAL)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", read(page)):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", read(target))
            assert anchor in {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_reference_names_every_method_and_rule():
    assert {*METHODS} <= set(re.findall(r"`(\w+)`", read("docs/questions.md")))


def test_the_page_of_limits_has_each_figure():
    stated = dict(re.findall(r"(?m)^\| `([A-Z_]+)` \| ([\d,]+)", read("docs/limits.md")))
    assert stated == {name: f"{value:,.0f}" for name, value in vars(limits).items() if re.fullmatch("[A-Z_]+", name)}
