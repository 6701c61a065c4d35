"""A practice page's side in Python. The page keeps the progress, so a fresh worker can take up any problem."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from symprob.errors import InputError
from symprob.homework.practice import Practice
from symprob.sets.pages import Page, Part, Stretch, page
from symprob.sets.problems import ProblemSet
from symprob.site.steps import SECONDS, STYLE, USUAL_WIDTH, ExplainingWriter

# What the student has done in a part, in order: a line of working, or None for a hint.
History = Sequence[str | None]
_TRIES = 20


def _practice(part: Part) -> Practice:
    return Practice(part.model, part.question, part.prose)


def _is_judged(part: Part) -> bool:
    with suppress(InputError):
        return bool(_practice(part))
    return False


def shown(found: Page, key: str | None) -> dict[str, Any]:
    parts = [{"label": part.label, "asked": part.asked, "isJudged": _is_judged(part)} for part in found.parts]
    return {"key": key, "wording": found.wording, "parts": parts}


@dataclass
class _Attempt:
    practice: Practice
    history: list[str | None] = field(default_factory=list)

    def take(self, line: str | None) -> dict[str, Any]:
        if line is None:
            reply: dict[str, Any] = {"verdict": "hint", "text": self.practice.hint(cites=False)}
        else:
            judged = self.practice.step(line)
            reply = {**judged._asdict(), "isFinal": judged.is_final}
            reply["text"] = judged.text.removeprefix("Correct.").strip()  # The page says that itself.
        self.history.append(line)
        return reply


class Exercises:
    """A set's problems, by their places in it. `prose` has the layout of each, which the build has made."""

    def __init__(self, text: str, name: str, prose: Sequence[Sequence[tuple[int, str, bool]]]) -> None:
        self._set = ProblemSet(text, name, time_limit=SECONDS)
        self._prose = [[Stretch(*stretch) for stretch in own] for own in prose]
        self._attempts: dict[tuple[int, str | None, int], _Attempt] = {}
        self._page = lru_cache(32)(self._make_page)

    def _make_page(self, problem: int, key: str | None) -> Page:
        writer = ExplainingWriter(STYLE, USUAL_WIDTH)
        return page(self._set, self._set.problems[problem], key, writer, self._prose[problem])

    def first(self, problem: int) -> dict[str, Any]:
        """The problem with its first numbers, which must be fit to hand out."""
        if failures := self._page(problem, None).failures:
            raise InputError("\n".join(failures))
        return shown(self._page(problem, None), None)

    def prepare(self, problem: int, key: str | None) -> Iterator[None]:
        """Do beforehand what would delay the first verdict."""
        self._page(problem, key)
        yield None

    def renew(self, problem: int, key: str | None, seed: str) -> Iterator[dict[str, Any]]:
        """The problem with other numbers than the key's."""
        own = self._set.problems[problem]
        keys = (f"{seed}-{i}" for i in range(_TRIES))
        for new in (new for new in keys if self._set.values(own, new) != self._set.values(own, key)):
            with suppress(InputError):
                if not self._page(problem, new).failures:
                    yield shown(self._page(problem, new), new)
                    return
        raise InputError("No other numbers were found for this problem.")

    def judge(self, problem: int, key: str | None, part: int, history: History, line: str | None) -> Iterator[object]:
        """The verdict on a line that follows this history, or with no line a hint."""
        attempt = self._attempts.pop((problem, key, part), None)
        if attempt is None or attempt.history != list(history):
            attempt = _Attempt(_practice(self._page(problem, key).parts[part]))
            for earlier in history:
                attempt.take(earlier)
        reply = attempt.take(line)
        self._attempts[problem, key, part] = attempt
        yield reply

    def solution(self, problem: int, key: str | None, part: int) -> Iterator[str]:
        yield self._page(problem, key).parts[part].solution()
