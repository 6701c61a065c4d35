"""The questions that each key was set, ready to mark by. Students with the same numbers share them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symprob.api import Model
from symprob.errors import InputError
from symprob.homework.problem import Task, UnmarkableError, tasks_of
from symprob.language.variation import spelt
from symprob.sets.problems import ProblemSet

_NO_QUESTION = "the problem has no question; add one with a label, as in `(a) P(x | y)`"


class Papers:
    def __init__(self, source: Model | ProblemSet) -> None:
        self._source = source
        self._tasks: dict[tuple[str, str], list[Task]] = {}
        self.varies = isinstance(source, ProblemSet) and source.varies

    def any_one(self, key: str | None) -> list[Task]:
        """Those of the key. With none, those of any variant that can be marked, since the first may not."""
        for own in (None, *"1234") if self.varies and key is None else ():
            with suppress(UnmarkableError):
                return self.tasks(own)
        return self.tasks(key)

    def tasks(self, key: str | None) -> list[Task]:
        tasks: dict[str, Task] = {}
        for task in (task for found in self._by_problem(key) for task in found):
            if tasks.setdefault(task.label, task) is not task:
                raise self._placed(InputError(f"two questions have the label `{task.label}`", task.question.span))
        if not tasks:
            raise InputError(_NO_QUESTION)
        return list(tasks.values())

    def _placed(self, error: InputError) -> InputError:
        if isinstance(self._source, ProblemSet):
            with self._source.document.locating():
                raise error
        return error

    def _by_problem(self, key: str | None) -> Iterator[list[Task]]:
        source = self._source
        if isinstance(source, Model):
            if not self._tasks:
                self._tasks["", ""] = tasks_of(source)
            yield self._tasks["", ""]
            return
        for problem in source.problems:
            values = source.values(problem, key)
            if (own := (problem.number, spelt(values))) not in self._tasks:
                with source.document.locating():
                    self._tasks[own] = tasks_of(source.model(problem, values), source.prose(problem, values), own[1])
            yield self._tasks[own]
