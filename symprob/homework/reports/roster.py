"""Telling the students of a class apart, and finding the one that a teacher means."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from symprob.errors import InputError
from symprob.homework.intake.classlists import ROUNDED
from symprob.homework.marks import Marked
from symprob.homework.reports.wording import safe, who
from symprob.language.hints import did_you_mean


def _folded(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", safe(text)).casefold().split()).replace("\\", "/")
    whole = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)  # A spreadsheet takes the zeros off `007`.
    return whole[1] if whole else text


def _uninverted(name: str) -> str:
    """`Ash, Ann` is `Ann Ash`."""
    last, _, first = _folded(name).partition(",")
    return f"{first} {last}".strip()


def distinct_names(students: Sequence[Marked]) -> list[str]:
    """Where IDs do not tell namesakes apart, as with two attempts, `#1` and `#2` follow the name."""
    namesakes: dict[str, list[int]] = defaultdict(list)
    for i, student in enumerate(students):
        namesakes[_folded(student.name)].append(i)
    names = [safe(student.name) for student in students]
    for found in namesakes.values():
        if len(found) > 1 and len({_folded(students[i].id or "") for i in found} - {""}) < len(found):
            for count, i in enumerate(found, 1):
                names[i] += f" #{count}"
    return names


def _spellings(student: Marked, distinct: str) -> Iterator[tuple[int, str]]:
    """What a student may be called, each with its rank: a lower one is taken first."""
    yield from ((0, _folded(distinct)), (1, _folded(student.name)))
    path = PurePosixPath(_folded(student.name))
    yield from ((2, "/".join(path.parts[start:])) for start in range(1, len(path.parts)))
    yield from ((3, path.stem), (3, _uninverted(student.name)), (3, _folded(student.id or "")))
    yield from ((3, _folded(value)) for value in student.details.values() if "@" in value)


class Roster:
    def __init__(self, students: Sequence[Marked]) -> None:
        self._students, self._names = students, distinct_names(students)
        self._by_id: dict[str, list[int]] = defaultdict(list)
        self._by_name: dict[str, dict[int, int]] = defaultdict(dict)
        for i, student in enumerate(students):
            self._by_id[_folded(student.id or "")].append(i)
            for rank, spelling in _spellings(student, self._names[i]):
                if spelling:
                    self._by_name[spelling].setdefault(i, rank)

    def find(self, name: str, id: str) -> list[int]:
        """Everyone who fits. With a name and an ID, both must."""
        key = _folded(id)
        if not key or (key not in self._by_id and ROUNDED.fullmatch(key) and name):
            named = self._named(name)
            if not named:
                hint = did_you_mean(name, self._names[:1_000])
                raise InputError(f"there is no student `{name}` among these submissions{hint}")
            return named
        found = self._by_id.get(key)
        if not found:
            advice = "; a spreadsheet has rounded it, so type it again as text" if ROUNDED.fullmatch(key) else ""
            raise InputError(f"no student among these submissions has the ID `{id}`{advice}")
        if not name:
            return found
        named = self._named(name)
        alike = [] if named or "#" in name else [i for i in found if self._resembles(name, i)]
        if both := [i for i in found if i in named] or alike:
            return both
        raise InputError(f"the ID `{id}` is that of `{self._students[found[0]].name}`, not of `{name}`")

    def _named(self, name: str) -> list[int]:
        key = _folded(name)
        if ranks := self._by_name.get(key) or self._by_name.get(_uninverted(name)):
            best = min(ranks.values())
            return [i for i, rank in ranks.items() if rank == best]
        parts = PurePosixPath(key).parts  # The same files may since have been given by a shorter path.
        for tail in ("/".join(parts[start:]) for start in range(len(parts))):
            if found := [i for i, rank in self._by_name.get(tail, {}).items() if rank <= 1]:
                return found
        if "?" not in key:
            return []
        # Excel's plain CSV has `?` for each letter that Windows-1252 lacks.
        pattern = re.compile(re.escape(key).replace(r"\?", r"[^\x00-\x7f]"))
        return [i for i, other in enumerate(self._names) if pattern.fullmatch(_folded(other))]

    def _resembles(self, name: str, index: int) -> bool:
        """Canvas's files call Ann Ash `ashann`."""
        own, typed = (re.findall(r"\w+", _folded(text)) for text in (self._students[index].name, name))
        return all(word in "".join(own) for word in typed) or all(word in "".join(typed) for word in own)

    def ambiguity(self, found: Sequence[int]) -> InputError:
        choices = (who(Marked(self._names[i], (), id=self._students[i].id)) for i in found[:5])
        return InputError(f"this fits {len(found)} submissions; give the name and ID of one: {', '.join(choices)}")
