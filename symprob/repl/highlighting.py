"""Colouring input as it is typed. It must cope with any half-written line, so it does not use the parser."""

from __future__ import annotations

import re
from collections.abc import Callable

from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from symprob.terms.spelling import NAME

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
_TOKEN = re.compile(
    r'(?P<command>^\s*:(?!=)\S*)|(?P<comment>#.*)|(?P<quoted>"[^"]*"?)|(?P<number>(?:\d*\.)?\d+(?:[eE][+-]?\d+)?%?)'
    rf"|(?P<name>{NAME})|(?P<operator>_\|_|[|&~¬∧∨∩∪⊥∈∝=<>≤≥≠⇒⇔→])|(?P<plain>.)"
)


def _word_class(word: str, before: str, after: str) -> str:
    from symprob.language import words

    if word in words.PROBABILITY_WORDS | words.FUNCTION_WORDS and after.startswith(("(", "[")):
        return "function"
    starts = word in words.STATEMENT_WORDS and re.search(r"(?:^|[;:]|^\s*\(\w+\)|\b(?:prove|assuming))\s*$", before)
    joins = word in words.INFIX_WORDS and re.search(r"""[\w)\]}>"'%]\s+$""", before)
    return "keyword" if word in words.OPERATOR_WORDS or starts or joins else "name"


class Highlighter(Lexer):
    """The words of the language come with the engine, so they are plain until it is `ready`."""

    def __init__(self, ready: Callable[[], bool]) -> None:
        self._ready = ready

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        return lambda index: self._line(document.lines[index])

    def invalidation_hash(self) -> bool:
        return self._ready()

    def _line(self, line: str) -> StyleAndTextTuples:
        pieces: StyleAndTextTuples = []
        for token in _TOKEN.finditer(line):
            kind = token.lastgroup
            if kind == "name" and self._ready():
                kind = _word_class(token[0], line[max(token.start() - 40, 0) : token.start()], line[token.end() :])
            pieces.append((f"class:{kind}", token[0]))
        return pieces
