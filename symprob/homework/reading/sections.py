"""Splitting a submission at its labels."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

_DECORATION = r"(?:[ \t#>*_$]|\\(?:item|noindent|textbf|text|paragraph|(?:sub)*section\*?)\b[\[{]?)*"
_CLOSING = r"(?:[.:]?(?:\*\*|__|[\]}])(?:[.:](?!\d))?|[.:](?!\d))?"
_WORD = r"(?:part|question|problem|exercise|answer(?: to)?|q)"
_FOREIGN = re.compile(r"\s*(?:\(([a-z])\)|([a-z])\))\s")
_REFERENCE = re.compile(
    r"(?:\b(?:from|in|parts?|of|see|by|to|and|with|using|as|for|like|than|P|Pr)|[-+*/=×·])\s*$", re.I
)
_MAX_SHARED_LINE = 2_000  # for several answers on one line


class Section(NamedTuple):
    """Lines that follow one another, with their label blanked out. `first` is the number of the first."""

    first: int
    text: str


class Labels:
    """The ways of writing a problem's labels: `(a)`, `a)`, `a.`, `Part A:`, `1(a)`, `\\item[(a)]`."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = list(labels)
        self._exact = {label: label for label in labels}
        self._folded = {re.sub(r"\W", "", label).casefold(): label for label in labels}
        spellings = (re.sub(r"(?<=\d)(?=[a-zA-Z])", r"[ .(]{0,2}", re.escape(label)) for label in labels)
        name = "|".join(sorted(spellings, key=len, reverse=True))
        number = r"(?:\d+[. ]{0,2})?" if not any(label[0].isdigit() for label in labels) else ""
        forms = (
            rf"(?:{_WORD} ?\.? ?)?{number}\( ?({name}) ?\)(?![-+*/^×·])(?!(?<=\d\))\()",
            rf"(?:{_WORD} ?\.? ?)?{number}({name})(?:\)|\.(?=[\s*]|$)|\.(?<!\d\.)(?=P)|:(?!=)(?!(?<=\d:)\d))",
            rf"{_WORD} ?{number}({name})(?!\w|\.\d)(?! ?=)",
            rf"{number}((?=\d*[a-z]){name})(?<!\d)(?=[*\]}}\s]*$)",
        )
        self._leading = re.compile(rf"{_DECORATION}(?:{'|'.join(forms)}){_CLOSING}", re.I)
        self._inner = re.compile(rf"(?<=[\s,;])\(?({name})\)(?=\s)", re.I)

    def find(self, text: str) -> str | None:
        """The label that this heading is, as the problem spells it."""
        match = self._leading.match(text)
        return self._label(match) if match else self._exact.get(text) or self._folded.get(text.casefold())

    def _label(self, match: re.Match[str]) -> str:
        typed = next(filter(None, match.groups()))
        return self._exact.get(typed) or self._folded[re.sub(r"\W", "", typed).casefold()]

    def split(self, lines: Sequence[str]) -> dict[str | None, list[Section]]:
        """The sections under each label. What stands before the first label is under None."""
        found: dict[str | None, list[tuple[int, list[str]]]] = {None: [(1, [])]}
        current = found[None][0][1]
        bracketed = any((match := self._leading.match(line)) and ")" in match[0] for line in lines)
        for number, line in enumerate(lines, 1):
            for label, text in self._parts(line, found, bracketed):
                if label is not None:
                    current = []
                    found.setdefault(label, []).append((number, current))
                current.append(text)
        return {label: [Section(first, "\n".join(texts)) for first, texts in runs] for label, runs in found.items()}

    def _parts(self, line: str, seen: Container[str | None], bracketed: bool) -> Iterator[tuple[str | None, str]]:
        match = self._leading.match(line)
        label = self._label(match) if match else None
        # Beside labels such as `(a)`, a line that starts `B: it rains` or `2.` is part of the working.
        weak = match is not None and not re.search(rf"\)|{_WORD}", match[0], re.I)
        if match and "(" not in match[0] and (label in seen or (weak and bracketed)):
            match = None
        if match is None or label is None:
            foreign = _FOREIGN.match(line)
            letter = foreign and (foreign[1] or foreign[2])
            yield (f"({letter})" if letter and letter not in "ivx" and not self.find(letter) else None), line
            return
        start, prefix = match.end(), match[0]
        # What the label's decoration opened, and did not close, still stands.
        kept = "{" * (prefix.count("{") - prefix.count("}"))
        for inner in self._inner.finditer(line, start, _MAX_SHARED_LINE):
            following = self._label(inner)
            is_next = self.labels.index(following) == self.labels.index(label) + 1
            is_next &= line.count("(", start, inner.start()) <= line.count(")", start, inner.start())
            if is_next and line[start : inner.start()].strip() and not _REFERENCE.search(line[: inner.start()]):
                yield label, kept.rjust(start) + line[start : inner.start()]
                label, start, kept = following, inner.end(), ""
        yield label, kept.rjust(start) + line[start:]
