"""Splitting a submission at its labels, which may be nested: `Problem 1`, and under it `(a)`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

# A label as its levels: ("1", "a", "ii").
Path = tuple[str, ...]

_DECORATION = re.compile(r"(?:[ \t#>*_$•]|\\(?:item|noindent|textbf|text|paragraph|(?:sub)*section\*?)\b[\[{]?)*")
_CLOSING = r"(?:[.:]?(?:\*\*|__|[\]}])(?:[.:](?!\d))?|[.:](?!\d)| [-–—](?= )|/(?= ))?"
_OUTER = r"question|problem|exercise|task|ex(?![a-z])|qn?|prob"
_WORD = rf"{_OUTER}|parts?|(?:answer|ans|solution|sol)(?: (?:to|for))?(?: (?:part|{_OUTER}))?|for(?: part)?"
_REFERENCE = re.compile(
    r"(?:\b(?:from|in|parts?|of|see|by|to|and|with|using|as|for|like|than|P|Pr)|[-+*/=×·])\s*$", re.I
)
_MAX_SHARED_LINE = 2_000  # for several answers on one line
_MAX_LEVELS = 3
_ITEM = re.compile(r"\\item\b(?! *(?:\\begin\{enumerate|$))")
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")


class Section(NamedTuple):
    """Lines that follow one another, with their label blanked out. `first` is the number of the first.

    A `preamble` stands above a label, so the numbers that it only mentions are a title's or a date's.
    """

    first: int
    text: str
    preamble: bool = False


@dataclass
class Layout:
    """`opening` stands before any label. `strays` have labels that the problem does not."""

    opening: list[Section] = field(default_factory=list)
    answers: dict[str, list[Section]] = field(default_factory=dict)
    strays: list[Section] = field(default_factory=list)
    repeated: set[str] = field(default_factory=set)  # the labels that stand under two different problems

    @property
    def everything(self) -> list[Section]:
        return sorted([*self.opening, *self.strays, *(s for found in self.answers.values() for s in found)])


class _Marker(NamedTuple):
    """It is `weak` if it could as well be part of the working, as `2.` and `B:` could."""

    path: Path
    end: int
    weak: bool
    outer: bool
    text: str


def _path(label: str) -> Path:
    plain = re.sub(rf"^(?:{_OUTER}|part)_?(?=\d)", "", label.casefold())
    return tuple(re.findall(r"\d+|[a-h](?=[ivx]+\b)|[^\W\d_]+", plain))


class Labels:
    """The ways of writing a problem's labels: `(a)`, `a)`, `a.`, `Part A:`, `1(a)`, `\\item[(a)]`."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = list(labels)
        self.paths = {_path(label): label for label in reversed(labels)}
        self.headings = {path[:size] for path in self.paths for size in range(1, len(path))}
        own = "".join(f"{re.escape(label)}|" for label in sorted(labels, key=len, reverse=True))
        name = rf"(?:{own}\d\d?(?:\.?[a-z])?|[ivx]{{2,4}}|[a-z])"
        forms = (
            rf"(?P<word>{_WORD})\.? ?#?(?:\((?P<a>{name})\)|(?P<b>{name})(?!\w|\.\d| ?[=%/]|')\)?)",
            rf"\( ?(?P<c>{name}) ?\)(?![-+/^×·]|\*(?!\*))(?!(?<=\d\))\([^a-z])|\[(?P<d>[a-z])\]|(?P<e>{name})\.?\)",
            rf"(?P<f>{name})(?:\.(?=[\s*(]|$)|\.(?<!\d\.)(?=P)|:(?!=)(?!(?<=\d:)\d)|(?<!\d)(?=[*\]}}\s]*$| [-–—] ))",
            r"(?P<g>[a-z](?=/ )|(?-i:[a-z])(?= +[\d.]+)"
            r"|(?<=#)\d\d?(?= |$)|\d\d?\.?[a-z](?= +[^-+*/=\s])|\d\d?(?= ?\(?[a-z]\)))",
        )
        self._marker = re.compile(rf"(?:{'|'.join(forms)}){_CLOSING}", re.I)
        self._inner = re.compile(
            rf"(?<=[\s,;])(?:(?:part )?\(?({name})\.?\)|part ({name})|(?<=  )({name})\.)[:,]?(?=\s)", re.I
        )

    def find(self, text: str) -> str | None:
        """The label that this heading is, as the problem spells it."""
        if text in self.labels:
            return text
        plain = self.paths.get(_path(text)) if re.fullmatch(r"[\w.]+", text) else None
        return plain or next(iter(self.split([text]).answers), None)

    def markers(self, line: str) -> list[_Marker]:
        """Those that the line starts with."""
        found: list[_Marker] = []
        start = 0
        while len(found) < _MAX_LEVELS and (decoration := _DECORATION.match(line, start)):
            if (match := self._marker.match(line, decoration.end())) is None:
                break
            name = next(filter(None, map(match.group, "abcdefg")))
            word = (match["word"] or "").lower()
            if word.startswith(("for", "ans", "sol")) and not (
                re.search(r"[):]|part|[qp]", match[0][3:], re.I) or re.match(r",| (?:I|we)\b", line[match.end() :])
            ):
                break  # `For a fair coin`, `Answer 1`
            outer = bool(re.search(rf"\b(?:{_OUTER})$", word))
            found.append(_Marker(_path(name), match.end(), bool(match["f"] or match["g"]), outer, match[0]))
            start = match.end() + line.startswith(", ", match.end())
        return found

    def inner(self, line: str, start: int, label: str) -> Iterator[tuple[int, int, str]]:
        """Where the next labels stand on the same line, as in `(a) 0.8 (b) 2/3`."""
        for match in self._inner.finditer(line, start, _MAX_SHARED_LINE):
            following = self.labels[self.labels.index(label) + 1 :][:1]
            typed, before = _path(match[match.lastindex or 1]), line[start : match.start()]
            is_next = following and _path(following[0])[-len(typed) :] == typed
            closed = before.count("(") <= before.count(")")
            turns = re.search(r"[.!,;] +(?:(?:and|now|then|finally),? )?(?:for|in) $", before, re.I)
            if is_next and closed and before.strip() and (turns or not _REFERENCE.search(before)):
                label, start = following[0], match.end()
                yield match.start(), start, label

    def split(self, lines: Sequence[str]) -> Layout:
        return _Splitter(self, lines).layout()


def _in_own_terms(labels: Labels, lines: Sequence[str]) -> list[list[_Marker]]:
    """Each line's markers. Roman numerals or LaTeX's bare items, if there is one a question, go in order."""
    found = list(map(labels.markers, lines))
    typed = [marker.path for markers in found for marker in markers]
    if not typed and any("begin{enumerate}" in line for line in lines):
        items = (_ITEM.search(line) for line in lines)
        found = [[_Marker((), item.end(), False, False, "(")] if item else [] for item in items]
    elif typed != [(numeral,) for numeral in _ROMAN[: len(typed)]] or ("i",) in labels.paths:
        return found
    if sum(map(len, found)) != len(labels.labels) or len(labels.labels) < 2:
        return list(map(labels.markers, lines))
    paths = iter(map(_path, labels.labels))
    return [[marker._replace(path=next(paths), weak=False, outer=True) for marker in markers] for markers in found]


class _Splitter:
    def __init__(self, labels: Labels, lines: Sequence[str]) -> None:
        self.labels, self.lines = labels, lines
        self.markers = _in_own_terms(labels, lines)
        self.strong = {marker.path[-1] for found in self.markers for marker in found if not marker.weak}
        self.strong &= {path[-1] for path in labels.paths}
        self.place: Path = ()
        self.pending: Path = ()  # a weak heading, which counts only if its first part comes next
        self.problem = ""  # the student's number for the problem, where the labels have none
        self.problems: dict[str, str] = {}
        self.found = Layout()

    def layout(self) -> Layout:
        runs: list[tuple[list[Section], int, list[str], bool]] = [(self.found.opening, 1, [], False)]
        for number, (line, markers) in enumerate(zip(self.lines, self.markers, strict=True), 1):
            end, home, label = self._read(markers) if markers else (0, None, None)
            # What the label's decoration opened, and did not close, still stands.
            kept = "{" * (line.count("{", 0, end) - line.count("}", 0, end))
            if home is not None:
                runs.append((home, number, [], label is None and home is not self.found.strays))
            for stop, start, following in self.labels.inner(line, end, label) if label else ():
                runs[-1][2].append(kept.rjust(end) + line[end:stop])
                runs.append((self._enter(following), number, [], False))
                end, kept = start, ""
            runs[-1][2].append(kept.rjust(end) + line[end:])
        for (home, first, texts, preamble), after in zip(runs, [*runs[1:], None], strict=True):
            home.append(Section(first, "\n".join(texts), preamble and after is not None and after[0] is home))
        return self.found

    def _read(self, markers: list[_Marker]) -> tuple[int, list[Section] | None, str | None]:
        """Where the label ends, the sections that what follows belongs to, and the label."""
        for count in range(len(markers), 0, -1):
            used = markers[:count]
            typed = tuple(level for marker in used for level in marker.path)
            weak, last = all(marker.weak for marker in used), used[-1]
            path = self._resolve(typed, outer=used[0].outer)
            if (label := self.labels.paths.get(path)) and self._is_label(label, last, weak=weak and len(typed) < 2):
                self.problem = typed[0] if typed[0].isdigit() and not path[0].isdigit() else self.problem
                return last.end, self._enter(label), label
            if label is None and path in self.labels.headings:
                if weak and sum(other[: len(path)] == path for other in self.labels.paths) > 1:
                    self.pending = path
                    return last.end, None, None
                self.place, first = path, self._first_under(path)
                return last.end, self.found.answers.setdefault(first, []), None
        return self._foreign(markers[-1])

    def _resolve(self, typed: Path, *, outer: bool) -> Path:
        """The label or heading that this is, where it stands."""
        paths, place = self.labels.paths, () if outer else self.place
        if self.pending and (first := _path(self._first_under(self.pending))) == self.pending + typed:
            return first
        options = [place[:size] + typed for size in range(len(place), -1, -1)]
        options += [typed[1:]] if typed[0].isdigit() and not any(path[0].isdigit() for path in paths) else []
        # A problem's only question may be taken for its part (a).
        options += [typed[:-1]] if typed[1:] == ("a",) and typed[0].isdigit() else []
        ends = [path for path in paths if path[-len(typed) :] == typed]
        options += ends if len(ends) == 1 and not place and not outer else []
        return next((path for path in options if path in paths or path in self.labels.headings), ())

    def _first_under(self, heading: Path) -> str:
        return next(label for label in self.labels.labels if _path(label)[: len(heading)] == heading)

    def _is_label(self, label: str, marker: _Marker, *, weak: bool) -> bool:
        if "(" not in marker.text and self.problems.get(label) == self.problem:
            return False
        follows = label.isdigit() and self.place[:1] == (str(int(label) - 1),) and bool(self.labels.headings)
        if not weak or follows:
            return True
        names_an_event = marker.text[0].isupper() and ":" in marker.text
        is_an_article = marker.text.isalpha() and (self.strong or len(self.labels.labels) == 1)  # `a 5% chance`
        if is_an_article or (len(self.labels.labels) == 1 and names_an_event):
            return False
        return not self.strong or (marker.text[0].islower() and marker.path[-1] not in self.strong)

    def _enter(self, label: str) -> list[Section]:
        self.place, self.pending = _path(label), ()
        if self.problems.setdefault(label, self.problem) not in (self.problem, ""):
            self.found.repeated.add(label)
        return self.found.answers.setdefault(label, [])

    def _foreign(self, marker: _Marker) -> tuple[int, list[Section] | None, None]:
        name, paths = marker.path[-1], self.labels.paths
        if marker.outer and not any(path[0].isdigit() for path in paths):
            self.problem = name
            return marker.end, None, None
        lettered = any(level.isalpha() for path in paths for level in path) or not self.found.answers
        is_letter = len(name) == 1 and name.isalpha() and name not in "ivx" and marker.text.islower()
        if not marker.weak and (marker.outer or (is_letter and lettered)) and (*self.place[:-1], name) not in paths:
            self.place = marker.path if marker.outer else self.place
            return marker.end, self.found.strays, None
        return 0, None, None
