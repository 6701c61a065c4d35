"""The `%%symprob` magic: one model for the notebook, in which each cell owns what it said."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from IPython.core.magic import no_var_expand

from symprob.api import Model
from symprob.errors import InputError, Source
from symprob.language.statements import is_question
from symprob.limits import TIME_LIMIT
from symprob.render.style import Detail
from symprob.render.text.lines import TextWriter
from symprob.render.typeset.latex import answer_latex
from symprob.repl.entries import Entry, read_entries
from symprob.repl.interpreter import Interpreter
from symprob.repl.screen import Screen, name_facts
from symprob.terms.results import Result

_UNNAMED = "unnamed cell "


class CellError(InputError):
    """It fails the cell, so that running all cells stops there. IPython shows its message and no traceback."""

    def _render_traceback_(self) -> list[str]:
        return self.message.split("\n")


class Output(Screen):
    """A cell's output area. Errors are held until the cell has done what it can."""

    def __init__(self, ipython: Any) -> None:
        super().__init__(lambda: TextWriter(width=80))
        self._ipython = ipython
        self.errors: list[str] = []

    def answer(self, result: Result, detail: Detail) -> None:
        latex = answer_latex(result, detail, "fact", numbered=True)
        text = self.writer.join(self.answer_lines(result, detail))
        self._ipython.display_pub.publish({"text/plain": text, "text/latex": f"$\\displaystyle {latex}$"})
        if result.picture is not None:  # A front end shows one form of each output, so this is another.
            from symprob.render.pictures import as_svg

            self._ipython.display_pub.publish({"image/svg+xml": as_svg(result.picture)})

    def error(self, error: InputError, advice: str = "") -> None:
        self.errors.append(self.writer.join(self.error_lines(error, advice)))

    def how_to_replace(self, rivals: Sequence[int]) -> str:
        return "To replace the old one, edit the cell that states it and run that again, or use `%symprob :replace N`."

    def confirm(self, question: str) -> bool:
        try:
            return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
        except (EOFError, NotImplementedError):  # The notebook is being run with nobody to ask.
            return False


class Notebook(Interpreter):
    def __init__(self, ipython: Any) -> None:
        self._output = Output(ipython)
        super().__init__(self._output, TIME_LIMIT)
        self._ipython = ipython
        self._cell: str | None = None
        self._runs = 0
        self._spoken: set[str] = set()

    def before_cell(self, info: Any) -> None:
        """Front ends say which cell is running, and some say which were deleted."""
        metadata = getattr(self._ipython, "parent_header", {}).get("metadata", {})
        self._cell = getattr(info, "cell_id", None) or metadata.get("colab", {}).get("cell_id")
        self._runs += 1
        self._spoken = set()
        self._forget(metadata.get("deletedCells") or [])

    def after_cell(self, result: Any) -> None:
        """A cell that no longer has statements takes back those that it had."""
        if self._cell and self._cell not in self._spoken and result is not None and result.success:
            self._forget([self._cell])

    def _forget(self, cells: Sequence[str]) -> None:
        if said := self.session.owned_by(*cells):
            with self.guard():
                state = self.session.propose([], said).state
                self.show_difference(self.session.state.facts, state.facts)
                self.session.commit(state)
            for error in self._take_errors():
                self.screen.write(f"The facts of a removed cell are kept.\n{error}")

    def _take_errors(self) -> list[str]:
        errors, self._output.errors = self._output.errors, []
        return errors

    def magic(self, line: str, cell: str | None = None) -> Model | None:
        """State facts and ask questions, in one model for the whole notebook.

        %%symprob [NAME]    a cell of statements; running it again replaces what it, or a cell of that NAME, said
        %symprob TEXT       a statement or a command, such as `%symprob :help`
        %symprob            the model, for use from Python
        """
        if cell is None and not line.strip():
            return self.session.model()
        if cell is not None and (name := line.partition("#")[0].strip()):
            if not re.fullmatch(r"[\w-]+", name):
                raise CellError("error: only a name for the cell may follow `%%symprob`; statements go below it")
            self._forget([self._cell] if self._cell else [])  # It may have run before it had a name.
            self._cell = f"cell named {name}"
        self._take_errors()
        self.enter(line if cell is None else cell)
        self.finished = False
        if errors := self._take_errors():
            raise CellError("\n".join(errors))
        return None

    def state(self, source: Source) -> None:
        owner = self._cell or self._lookalike(source) or f"{_UNNAMED}{self._runs}"
        said = [] if owner in self._spoken else self.session.owned_by(owner)
        self._spoken.add(owner)
        self.apply(self.propose(source, owner, said, repeats=True))

    def _lookalike(self, source: Source) -> str | None:
        """With no word from the front end, a cell is an edit of one that gave values to just the same things."""
        subjects = {
            _subject(entry) for entry in read_entries(source) if entry.kind == "fact" and self._is_fact(entry.text)
        }
        cells: dict[str, list[Entry]] = {}
        for entry in self.session.state.facts:
            if entry.owner and entry.owner.startswith(_UNNAMED):
                cells.setdefault(entry.owner, []).append(entry)
        for owner, facts in cells.items():
            if subjects == set(map(_subject, facts)):
                self.screen.say(f"This is taken as an edit of the cell with {name_facts([e.number for e in facts])}.")
                return owner
        return None

    def _is_fact(self, text: str) -> bool:
        try:
            return not any(map(is_question, self.session.model().statements(text)))
        except InputError:  # It is reported, with its place, when the cell is read.
            return True


def _subject(entry: Entry) -> str:
    """`P(a|b)`, for `P(a | b) = 0.3`. Any other kind of statement is its own subject."""
    text = "".join(entry.text.split())
    given = re.fullmatch(r"(.*[\w)\]])=(?:[\d./%]+|<[\d./%,]+>)", text)
    return given[1] if given else text


def register(shell: Any) -> None:
    notebook = Notebook(shell)
    shell.events.register("pre_run_cell", notebook.before_cell)
    shell.events.register("post_run_cell", notebook.after_cell)

    def symprob(line: str, cell: str | None = None) -> Model | None:
        return notebook.magic(line, cell)

    symprob.__doc__ = Notebook.magic.__doc__
    # Braces and `$` are the language's own, not Python to be filled in.
    shell.register_magic_function(no_var_expand(symprob), "line_cell")
