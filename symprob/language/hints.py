"""What a user probably meant by text that does not parse."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

from symprob.errors import Span
from symprob.language.words import STATEMENT_WORDS

_BY_CHARACTER = {
    '"': "this quotation mark is never closed",
    ".": "a decimal point needs a digit after it, and `;` parts statements on one line",
    "≈": "a fact is exact: write `=`, or give a range such as `0.33 < P(a) < 0.34`",
    "\\": "of LaTeX, only signs such as `\\cap` and `\\sum` are read; write `1/2` and `choose(5, 2)`",
    "`": "a backtick has no meaning here; a document with symprob blocks is for `symprob notes`",
    "\x00": "this is not plain text; save the file as UTF-8",
}

# Each pattern is tried on the statement with `▸` put in at the fault.
_BY_EXAMPLE = [
    (r"\|▸\|", "for a condition write one `|`, and for either event write `or`"),
    (r"=▸<", "write `<=`"),
    (
        r"(?:P|Pr|p) ?[(\[][^()]*(?:\||given)[^()]*▸(?:\||given)",
        "a probability has one bar; join the conditions with `,`",
    ),
    (r"(\w+)\([^()]*▸(?:\||given)", "`{0}` is not a function; a probability is written `P(…)`"),
    (r"▸(?:\||given)", "`|` is only the conditioning bar, as in `P(a | b)`; for either event write `or`"),
    (r"\w[+-] ?▸(?:[,|)}]|$)", 'something is missing after the sign; a name such as "A+" goes in double quotes'),
    (r"[(\[] *▸[)\]]", "there is nothing between these brackets"),
    (r"^\w+[.:] *▸|^\w+▸:(?!=)", "a label is written in brackets, as in `(a) P(x)`"),
    (r"^▸:", "commands that start with `:` belong to the REPL"),
    (r"^▸=", "a statement cannot start with `=`; to go on to another line, leave a bracket open"),
    (r"^▸[/%]", "a comment starts with `#`"),
    (r"▸'\w+'", "text goes in double quotes"),
    (
        r"(?s)^(?:joint|counts|conditional)\b",
        "a table has a line of column events, then `event: number, …` for each row",
    ),
    (r"<[^>]*▸$", "this vector is never closed with `>`"),
    (r"▸~", "`~` goes before the event that it negates, and events are joined with `&` or `or`"),
]


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is most likely a slip for."""
    folded = {candidate.casefold(): candidate for candidate in reversed(list(known)) if candidate != name}
    close = get_close_matches(name.casefold(), folded, n=1, cutoff=0.6)
    return folded[close[0]] if close else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    close = nearest(name, known)
    return f"; did you mean `{close}`?" if close else ""


def for_character(character: str) -> str:
    if character in _BY_CHARACTER:
        return _BY_CHARACTER[character]
    shown = f"`{character}`" if character.isprintable() else unicodedata.name(character, f"U+{ord(character):04X}")
    return f"{shown} has no meaning here; a name with such a character goes in double quotes"


def for_statement(statement: Span) -> str | None:
    """A hint for a statement that starts with a misspelt statement word, or is a sentence."""
    words = re.match(r"([^\W\d]\w{2,})\s+(?!in\b|and\b|or\b)[\w{\"~]", statement.text)
    if words and words[1] not in STATEMENT_WORDS and (close := nearest(words[1], STATEMENT_WORDS)):
        return f"`{words[1]}` starts no statement; did you mean `{close}`?"
    if re.match(r"(?:[^(]|\([^()]*\))*\w\s+(?:are|is)\s+(?:not\s+\w|dependent\b)", statement.text):
        return "state this as an inequality, as in `P(A & B) != P(A) P(B)` or `P(A & B) > 0`"
    if re.search(r"\w\s+(independent|exclusive|disjoint)\b", statement.text):
        return "write a sentence of its own, as in `A and B are independent` or `A, B are disjoint`"
    return None


def for_token(statement: Span, fault: Span) -> str:
    if hint := for_statement(statement):
        return hint
    cut = fault.start - statement.start
    before, after = statement.text[:cut], statement.text[cut:]
    marked = f"{before[:-200][:40]}{before[-200:]}▸{after[:80]}"
    for pattern, hint in _BY_EXAMPLE:
        if match := re.search(pattern, marked):
            return hint.format(*match.groups()) if match.groups() else hint
    if not fault.text:
        return "the statement ends too soon"
    return f"`{fault.text}` is not expected here"


def is_slip(name: str, other: str) -> bool:
    """Whether one letter added, dropped, changed or swapped with the next makes one name of the other."""
    if abs(len(name) - len(other)) > 1 or name == other:
        return False
    start = next((i for i, (a, b) in enumerate(zip(name, other, strict=False)) if a != b), min(len(name), len(other)))
    a, b = name[start:], other[start:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[:2][::-1] and a[2:] == b[2:])
