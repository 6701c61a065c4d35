"""What kind each piece of a line is. It must cope with any half-written line, so it does not use the parser."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symprob.terms.spelling import NAME

_TOKEN = re.compile(
    r'(?P<command>^\s*:(?!=)\S*)|(?P<comment>#.*)|(?P<quoted>"[^"]*"?)|(?P<number>(?:\d*\.)?\d+(?:[eE][+-]?\d+)?%?)'
    rf"|(?P<name>{NAME})|(?P<operator>_\|_|[|&~¬∧∨∩∪⊥∈∝=<>≤≥≠⇒⇔→])|(?P<plain>.)"
)
_OPENING = re.compile(r"(?:^|[;:]|^\s*\(\w+\)|\b(?:prove|assuming))\s*$")


def _word_class(word: str, before: str, after: str) -> str:
    from symprob.language import words

    if word in words.PROBABILITY_WORDS | words.FUNCTION_WORDS and after.startswith(("(", "[")):
        return "function"
    is_of_a_set = word in words.SET_WORDS and re.match(r" +[\w(]", after)
    starts = (is_of_a_set or word in words.STATEMENT_WORDS) and _OPENING.search(before)
    joins = word in words.INFIX_WORDS and re.search(r"""[\w)\]}>"'%]\s+$""", before)
    return "keyword" if word in words.OPERATOR_WORDS or starts or joins else "name"


def pieces(line: str, *, with_words: bool = True) -> Iterator[tuple[str, str]]:
    """Each piece's kind and text. Knowing the words of the language takes a long import."""
    for token in _TOKEN.finditer(line):
        kind = str(token.lastgroup)
        if kind == "name" and with_words:
            kind = _word_class(token[0], line[max(token.start() - 40, 0) : token.start()], line[token.end() :])
        yield kind, token[0]
