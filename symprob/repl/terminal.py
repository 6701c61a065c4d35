"""The prompt. It appears at once, and the engine is imported behind it while the user types."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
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
    from symprob.render.text import Detail, TextWriter
    from symprob.repl.shell import Shell

PROMPT = "symprob> "
FIRST_LINES = ("P(flu) = 0.05", "P(fever | flu) = 0.9; P(fever | ~flu) = 0.1", "P(flu | fever)")
_OPENING = """\
symprob {}: exact probability, with the steps shown. Try:

    {}

:help explains, :example lists problems, Tab completes, and :quit leaves.
"""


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
    def __init__(self, shell: Future[Shell]) -> None:
        self._shell = shell

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        names = self._shell.result().session.state.model.knowledge.names
        from symprob.repl.completion import complete

        for offer in complete(document.current_line_before_cursor, names):
            yield Completion(offer.text, -offer.length, display_meta=offer.note)


def _keys(shell: Future[Shell]) -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=~is_searching)
    def _enter(event: KeyPressEvent) -> None:
        """While a bracket is open, Enter starts a new line. Empty lines give up, and show the error."""
        buffer = event.current_buffer
        shell.result()
        from symprob.repl.chunks import open_bracket

        bracket = open_bracket(buffer.text)
        if bracket and not buffer.text.replace(" ", "").endswith("\n\n" if bracket == "{" else "\n"):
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
        elif len(offers := list(_Completer(shell).get_completions(buffer.document, CompleteEvent()))) == 1:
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


def _start(shell: Future[Shell], writer: Callable[[], TextWriter], detail: Detail, seconds: float) -> None:
    gc.disable()  # Importing SymPy makes many objects and no garbage.
    try:
        from symprob.repl.console import Console
        from symprob.repl.shell import Shell
        from symprob.syntax.grammar import lark

        lark()
        shell.set_result(Shell(Console(writer, detail), seconds))
    except BaseException as error:
        shell.set_exception(error)
    finally:
        gc.freeze()
        gc.enable()


def converse(writer: Callable[[], TextWriter], file: str | None, detail: Detail, seconds: float) -> int:
    shell: Future[Shell] = Future()
    starter = Thread(target=_start, args=(shell, writer, detail, seconds), daemon=True)

    def start(_: object = None) -> None:
        if starter.ident is None:
            starter.start()

    session: PromptSession[str] = PromptSession(
        [("class:prompt", PROMPT)],
        multiline=True,
        prompt_continuation=[("class:prompt", "... ".rjust(len(PROMPT)))],
        history=_history(),
        lexer=Highlighter(shell.done),
        style=STYLE,
        completer=_Completer(shell),
        complete_while_typing=False,
        key_bindings=_keys(shell),
    )
    session.app.after_render += start
    if file is None:
        print(_OPENING.format(__version__, "\n    ".join(FIRST_LINES)))
    else:
        start()
        _run(shell, lambda ready: ready.load(Path(file)))
    while not (shell.done() and shell.result().finished):
        try:
            text = session.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            break
        start()
        _run(shell, lambda ready: ready.enter(text))  # noqa: B023
    return 0


def _run(shell: Future[Shell], action: Callable[[Shell], None]) -> None:
    try:
        with shell.result().screen.working():
            action(shell.result())
    except KeyboardInterrupt:
        print("\rInterrupted. Your facts are kept, and Up brings the input back.")
