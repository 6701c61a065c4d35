"""When work is the same: as it was when a person marked it, and as another student's."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from hashlib import sha256

from symprob.homework.intake.submissions import PICTURE
from symprob.homework.marks import MAX_SHOWN_LINES, MAX_SHOWN_WIDTH, Mark, Marked, Paper, Report

# The marker keeps only the start of longer work, so the rest may differ.
_MANY_LINES, _LONG_LINE = MAX_SHOWN_LINES, MAX_SHOWN_WIDTH - 100
_RULE = re.compile(r"[-_─—]{3}")
# Other spaces can matter: `2 1/2` is not `21/2`, nor `1, 5` `1,5`.
_SPACE_AT_SIGN = re.compile(r" ?([=≈+*/|^]) ?")
_FILES = re.compile(r"(?<![^\s/\\`])[^\s/\\`]+\.[a-z][a-z0-9]{1,6}\b(?![.(])", re.I)
_UNSEEN = re.compile(
    rf"\\includegraphics|!\[|\b(?:attach|photo|picture|image|scan|upload|files?\b)|{_FILES.pattern}", re.I
)
_ELSEWHERE = re.compile(
    r"\b(?:above|below|before|previous|earlier|same|ditto|see|parts?|overleaf|likewise|similarly)\b"
    r"|\b(?:from|in|by|as|using|to) \(?\d*[a-z]\)",
    re.I,
)
_DEFINED = re.compile(r"(?:\blet\s+|^|[,;:]\s*|\b(?:and|where)\s+)([^\W\d]\w*)\s*(?:=|:|be\b|is\b|denotes?\b)", re.I)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_PLACE = re.compile(r"\b(?:line|column) \d+", re.I)


def digest(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:12]


def _plain(mark: Mark) -> str:
    """The work without its label or idle spaces. Over a rule, spaces say what stands above what."""
    text = "\n".join(line.text for line in mark.lines)
    if _RULE.search(text):
        return text
    text = text.lstrip().removeprefix(f"({mark.label})")
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return _SPACE_AT_SIGN.sub(r"\1", "\n".join(filter(None, lines)))


def _is_unseen(mark: Mark, plain: str) -> bool:
    if PICTURE in plain or len(mark.lines) >= _MANY_LINES:
        return True
    if any(len(line.text) >= _LONG_LINE for line in mark.lines):
        return True
    if mark.verdict == "unreadable" and (not plain or _UNSEEN.search(mark.feedback)):
        return True
    return mark.verdict not in ("correct", "rounded") and bool(_UNSEEN.search(plain))


@lru_cache(maxsize=10_000)
def _offered(plain: str) -> tuple[list[tuple[str, str]], list[str]]:
    """The names that an answer defines, each with its line, and its last number."""
    names = [(name.casefold(), line) for line in plain.split("\n") for name in _DEFINED.findall(line)]
    return names, _NUMBER.findall(plain)[-1:]


def _borrowed(plain: str, earlier: Iterable[tuple[Mark, str]]) -> Iterator[str]:
    """What an answer takes from the student's earlier ones: the meaning of a name, or a doubtful result."""
    words, numbers = set(re.findall(r"\w+", plain.casefold())), set(_NUMBER.findall(plain))
    for mark, text in earlier:
        names, result = _offered(text)
        yield from (line for name, line in names if name in words)
        if mark.verdict not in ("correct", "rounded"):
            yield from numbers.intersection(result)


class Likeness:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._subjects: dict[int, str] = {}
        self._plain: dict[Hashable, str] = {}
        self._gists: dict[Hashable, tuple[str, ...] | None] = {}

    def subject(self, paper: Paper, label: str) -> str:
        """The same words deserve another mark once the question, or its answer, has changed."""
        question = "".join(paper.questions[label].split())
        if (answer := paper.answers.get(label)) is None:
            return question
        if id(answer) not in self._subjects:
            self._subjects[id(answer)] = f" {answer.status} {answer.value} {answer.bounds}"
        return question + self._subjects[id(answer)]

    def _work(self, mark: Mark) -> str:
        if (key := (mark.label, mark.lines)) not in self._plain:
            self._plain[key] = _plain(mark)
        return self._plain[key]

    def fingerprint(self, marked: Marked, mark: Mark) -> str:
        """It starts with a letter, so that no spreadsheet takes it for a number.

        Files that gave no text count by their names, and the rest of the submission where this answer has no lines.
        """
        subject = self.subject(self._report.paper(marked), mark.label)
        parts, referred = [subject, self._work(mark)], mark.verdict == "unreadable"
        if referred and not parts[1]:
            parts += ["unseen", *map(self._work, marked.answers)]
        files = _FILES.findall(" ".join([*marked.unread, mark.feedback * referred]))
        return "w" + digest(*parts, *sorted(set(files)))

    def context(self, marked: Marked, index: int) -> tuple[str, ...]:
        """What a referral draws on from the student's other answers. A verdict has taken those into account."""
        mark = marked.answers[index]
        if mark.verdict != "unreadable":
            return ()
        if _ELSEWHERE.search(self._work(mark)):
            return tuple(self._work(other) for other in marked.answers if other is not mark)
        return tuple(_borrowed(self._work(mark), ((other, self._work(other)) for other in marked.answers[:index])))

    def group(self, marked: Marked, index: int) -> Hashable | None:
        """Equal for answers that one decision can mark. None for an answer that must be looked at alone."""
        mark = marked.answers[index]
        if marked.unread:
            return None
        if (key := (mark.label, mark.lines, mark.verdict, mark.feedback)) not in self._gists:
            plain, reason = self._work(mark), "".join(_PLACE.sub("", mark.feedback).split())
            self._gists[key] = None if _is_unseen(mark, plain) else (mark.label, plain, mark.verdict, reason)
        gist = self._gists[key]
        values = marked.paper.values.get(mark.label) if marked.paper and mark.verdict != "missing" else None
        findings = mark.mistake, mark.carried, mark.unmet, values
        return None if gist is None else (gist, *findings, self.context(marked, index))
