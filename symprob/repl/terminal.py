"""The prompt. It appears at once, and the engine is imported behind it while the user types."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from platformdirs import user_state_path
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import is_searching
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from symprob import __version__
from symprob.repl.highlighting import STYLE, Highlighter

if TYPE_CHECKING:
    from symprob.render.style import Detail
    from symprob.render.text.lines import TextWriter
    from symprob.repl.interpreter import Interpreter

PROMPT = "symprob> "
_PRACTICE_PROMPT = "   step> "
FIRST_LINES = ("P(flu) = 0.05", "P(fever | flu) = 0.9; P(fever | ~flu) = 0.1", "P(flu | fever)")
_TITLE = f"symprob {__version__}: exact probability, with the steps shown."
_WAYS_ON = ":help explains, :example lists problems, Tab completes, and :quit leaves.\n"


class _Engine:
    """The shell, made in a thread since it needs SymPy."""

    def __init__(self, writer: Callable[[], TextWriter], detail: Detail, seconds: float) -> None:
        self._shell: Future[Interpreter] = Future()
        self._thread = Thread(target=self._make, args=(writer, detail, seconds), daemon=True)

    def _make(self, writer: Callable[[], TextWriter], detail: Detail, seconds: float) -> None:
        gc.disable()  # Importing SymPy makes many objects and no garbage.
        try:
            from symprob.language.grammar import lark
            from symprob.repl.console import Console
            from symprob.repl.interpreter import Interpreter

            lark()
            self._shell.set_result(Interpreter(Console(writer, detail), seconds))
        except BaseException as error:
            self._shell.set_exception(error)
        finally:
            gc.freeze()
            gc.enable()

    def start(self, _: object = None) -> None:
        if self._thread.ident is None:
            self._thread.start()

    def is_ready(self) -> bool:
        return self._shell.done()

    def wait(self) -> Interpreter:
        self.start()
        return self._shell.result()


class _History(FileHistory):
    def store_string(self, string: str) -> None:
        with suppress(OSError, UnicodeError):  # A full disk should not cost the user the line itself.
            super().store_string(string)


def _history() -> History:
    try:
        path = user_state_path("symprob", ensure_exists=True) / "history"
        path.touch(mode=0o600)
        return _History(path)
    except OSError:
        return InMemoryHistory()


class _Completer(Completer):
    def __init__(self, engine: _Engine) -> None:
        self._engine = engine

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        names = self._engine.wait().session.state.model.knowledge.names
        from symprob.repl.completion import complete

        for offer in complete(document.current_line_before_cursor, names):
            yield Completion(offer.text, -offer.length, display_meta=offer.note)


def _keys(engine: _Engine) -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=~is_searching)
    def _enter(event: KeyPressEvent) -> None:
        """While a bracket is open, Enter starts a new line. Empty lines give up, and show the error."""
        buffer = event.current_buffer
        engine.wait()
        from symprob.repl.chunks import open_bracket

        bracket = open_bracket(buffer.text)
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None
        elif bracket and not buffer.text.replace(" ", "").endswith("\n\n" if bracket == "{" else "\n"):
            if bracket != "{":
                buffer.cursor_position = len(buffer.text)
            buffer.newline(copy_margin=False)
        else:
            buffer.validate_and_handle()

    @keys.add("tab", filter=~is_searching)
    def _tab(event: KeyPressEvent) -> None:
        """A sole offer goes in at once, so that keys typed ahead land after it. In a table, Tab is space."""
        buffer = event.current_buffer
        if buffer.complete_state:
            buffer.complete_next()
        elif buffer.document.cursor_position_row and not buffer.document.current_line_before_cursor.strip():
            buffer.insert_text("  ")
        elif len(offers := list(_Completer(engine).get_completions(buffer.document, CompleteEvent()))) == 1:
            buffer.apply_completion(offers[0])
        else:
            buffer.start_completion(insert_common_part=True)

    @keys.add("escape", "enter")
    def _new_line(event: KeyPressEvent) -> None:
        event.current_buffer.newline(copy_margin=False)

    @keys.add("c-c", filter=~is_searching)
    def _put_aside(event: KeyPressEvent) -> None:
        event.current_buffer.append_to_history()
        event.app.exit(exception=KeyboardInterrupt, style="class:aborting")

    return keys


def _prompt(engine: _Engine) -> PromptSession[str]:
    prompt: PromptSession[str] = PromptSession(
        [("class:prompt", PROMPT)],
        multiline=True,
        prompt_continuation=[("class:prompt", "... ".rjust(len(PROMPT)))],
        history=_history(),
        lexer=Highlighter(engine.is_ready),
        style=STYLE,
        completer=_Completer(engine),
        complete_while_typing=False,
        key_bindings=_keys(engine),
    )
    prompt.app.after_render += engine.start
    return prompt


@contextmanager
def _interruptible(shell: Interpreter) -> Iterator[None]:
    before = shell.session.state.facts
    try:
        with shell.screen.working():
            yield
    except KeyboardInterrupt:
        outcome = "are as they were" if shell.session.state.facts == before else "are kept, the new ones too"
        print(f"\rInterrupted. The facts {outcome}.")


def converse(writer: Callable[[], TextWriter], file: str | None, detail: Detail, seconds: float) -> int:
    engine = _Engine(writer, detail, seconds)
    prompt = _prompt(engine)
    if file is None:
        print(f"{_TITLE} Try:", "", *(f"    {line}" for line in FIRST_LINES), "", _WAYS_ON, sep="\n")
    else:
        print(_TITLE, _WAYS_ON, sep="\n")
        with _interruptible(shell := engine.wait()):
            shell.load(Path(file))
    while not (engine.is_ready() and engine.wait().finished):
        try:
            practising = engine.is_ready() and engine.wait().practice
            text = prompt.prompt([("class:prompt", _PRACTICE_PROMPT if practising else PROMPT)])
            with _interruptible(shell := engine.wait()):
                shell.enter(text)
        except KeyboardInterrupt:
            continue
        except EOFError:
            break
    return 0
