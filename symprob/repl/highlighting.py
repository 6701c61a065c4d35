"""Colouring input in a terminal, as it is typed."""

from __future__ import annotations

from collections.abc import Callable

from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from symprob.repl.colouring import pieces

STYLE = Style.from_dict(
    {
        "prompt": "bold",
        "command": "ansimagenta bold",
        "comment": "ansibrightblack italic",
        "quoted": "ansiyellow",
        "number": "ansicyan",
        "keyword": "ansimagenta bold",
        "function": "ansiblue bold",
        "operator": "ansiyellow",
    }
)


class Highlighter(Lexer):
    """The words of the language come with the engine, so they are plain until it is `ready`."""

    def __init__(self, ready: Callable[[], bool]) -> None:
        self._ready = ready

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        return lambda index: self._line(document.lines[index])

    def invalidation_hash(self) -> bool:
        return self._ready()

    def _line(self, line: str) -> StyleAndTextTuples:
        return [(f"class:{kind}", text) for kind, text in pieces(line, with_words=self._ready())]
