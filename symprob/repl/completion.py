"""What Tab offers: symbols, commands and their arguments, words of the language, and the model's own names."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from symprob.language import words
from symprob.language.symbols import SYMBOLS
from symprob.model.distributions.families import FAMILIES, argument_words, conventions
from symprob.model.methods import Place, methods_for
from symprob.model.names import Names
from symprob.terms.printer import CODE
from symprob.terms.spelling import NAME
from symprob.terms.variables import Variable

_FILE_WORDS = "|".join(word for word, kind in words.STATEMENT_WORDS.items() if kind == "FILE")
_JOINING = (words.OPERATOR_WORDS, words.INFIX_WORDS)
_LAST_WORD = re.compile(rf'(?:"[^"]*"|[^"])*?("[^"]*|{NAME}|)')
_SUBJECT = rf"{NAME}(?:\[[^\]]*\])?"
_LABEL = r"\s*(?:\(?\w+[.)]\s*)*(?:for\b[^:]*:\s*)?"
_PLACES: dict[str, Place] = {
    r"(tree|table|venn)\s": "picture",
    r"rewrite\b": "rewrite",
    r"(prove|Is)\b": "prove",
    r"mode\(": "mode",
}
_VALUE_OF = re.compile(rf'({NAME}|"[^"]*")\s*(?:[=!]?=|≠|(?:in|∈)\s*\{{[^}}]*)\s*$')


class Offer(NamedTuple):
    """`text` replaces the last `length` characters."""

    text: str
    length: int
    note: str = ""


def complete(line: str, names: Names) -> list[Offer]:
    """The offers for a line that is typed up to the cursor."""
    from symprob.repl.commands import COMMANDS

    if command := re.fullmatch(r"\s*:(\S*)(?:\s+(.*))?", line):
        name, argument = command.groups()
        if argument is None:
            return _matching(name, {known: entry.summary for known, entry in COMMANDS.items()})
        if name not in COMMANDS:
            return []
        if "FACT" not in COMMANDS[name].usage:
            choices = dict.fromkeys(COMMANDS[name].choices(), "")
            return _files(argument) if "FILE" in COMMANDS[name].usage else _matching(argument, choices)
    return in_statement(line, names)


def in_statement(line: str, names: Names) -> list[Offer]:
    """The offers where there are no commands, as in a file."""
    if symbol := re.search(r"\\([A-Za-z]*)$", line):
        chosen = [symbol[1]] if symbol[1] in SYMBOLS else [name for name in SYMBOLS if name.startswith(symbol[1])]
        spellings = {SYMBOLS[name]: name for name in reversed(chosen)}
        return [Offer(sign, len(symbol[0]), f"\\{name}") for sign, name in reversed(spellings.items())]
    if path := re.search(rf'\b(?:{_FILE_WORDS})\s+"([^"]*)$', line):
        return _files(path[1])
    last = _LAST_WORD.fullmatch(line)
    if last is None or "#" in re.sub(r'"[^"]*"?', "", line):
        return []
    return _matching(last[1], dict(_words(line[: last.start(1)].rpartition(";")[2], names)))


def _matching(typed: str, notes: dict[str, str]) -> list[Offer]:
    """Those that start with what is typed; failing that, in any case or behind a quotation mark."""
    found = [text for text in notes if text.startswith(typed)]
    found = found or [text for text in notes if text.lstrip('"').lower().startswith(typed.lower())]
    return [Offer(text, len(typed), notes[text]) for text in found]


def _files(typed: str) -> list[Offer]:
    start = os.path.basename(typed)
    paths = sorted(glob.glob(glob.escape(os.path.expanduser(typed)) + "*"))
    return [Offer(os.path.basename(path) + os.sep * os.path.isdir(path), len(start)) for path in paths]


def _words(before: str, names: Names) -> Iterator[tuple[str, str]]:
    """What may follow this much of a statement, each with a note."""
    if re.search(r"\bby\s+(?:\w+\s*,\s*)*$", before):
        place: Place = next((place for start, place in _PLACES.items() if re.match(_LABEL + start, before)), "term")
        yield from ((name, "rule" if place == "rewrite" else "method") for name in methods_for(place))
        return
    if (of := _VALUE_OF.search(before)) and (variable := names.variables.get(of[1].strip('"'))):
        yield from _values([variable])
        return
    if re.search(r"\bconvention\s+(?:\w+\s*,\s*)*$", before):
        yield from ((word.name, "convention") for rivals in conventions() for word in rivals)
        return
    if re.fullmatch(rf"\s*(?:for\b[^:]*:\s*)?{_SUBJECT}(?:\s*,\s*{_SUBJECT})*\s*~\s*", before) and _is_naming(before):
        yield from _families()
        return
    if law := re.search(r"~\s*(\w+)\((?:(?:[^()]|\([^()]*\))*,)?\s*$", before):
        family, given = words.SHORT_NAMES.get(law[1], law[1]), re.sub(r"\([^()]*\)", "", law[0]).count(",")
        yield from dict.fromkeys(argument_words(family, given), "how to read it").items()
    inside = sum(map(before.count, "([")) > sum(map(before.count, ")]"))
    at_start = re.search(r"(?:^|^\s*\(\w+\)|:|\b(?:prove|assuming))\s*$", before)
    previous = re.search(r"""(\w+|[)\]}"'%])\s+$""", before)
    if at_start:
        yield from ((word, "statement") for word in words.STATEMENT_WORDS)
    elif previous and not any(previous[1] in table for table in (words.STATEMENT_WORDS, *_JOINING)):
        yield from ((word, "") for table in _JOINING for word in sorted(table) if word.islower())
        if not previous[1].isdigit():  # A number may be a factor.
            return
    yield from ((CODE.name(name), "event") for name in names.events() if name not in names.owners)
    yield from ((CODE.name(name), "variable") for name in names.variables if names.variable(name))
    yield from _values(variable for variable in names.variables.values() if not variable.is_boolean)
    yield from ((CODE.name(name), "parameter") for name in names.parameters)
    if not inside:
        yield from ((f"{word}(", "function") for word in sorted(words.FUNCTION_WORDS | words.PROBABILITY_WORDS))


def _is_naming(before: str) -> bool:
    """In `prove ~` and the like, the sign is a negation."""
    return before.split()[0] == "for" or before.split()[0] not in words.STATEMENT_WORDS


def _families() -> Iterator[tuple[str, str]]:
    for name in words.DISTRIBUTIONS:
        yield f"{name}(", " or ".join(own.usage for own in FAMILIES.values() if own.usage.startswith(f"{name}("))
    yield from ((f"{name}(", "distribution") for name in ("Draw", "Multinomial"))


def _values(variables: Iterable[Variable]) -> Iterator[tuple[str, str]]:
    return (
        (CODE.value(value), f"value of {variable.name}")
        for variable in variables
        if variable.is_finite
        for value in variable.values
    )
