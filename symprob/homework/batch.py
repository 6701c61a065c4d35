"""Marking a class. Nothing in one submission can stop another, or change its marks."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from symprob import progress
from symprob.api import Model
from symprob.errors import InputError
from symprob.homework.borrowing import fitted
from symprob.homework.intake.sources import gather
from symprob.homework.intake.submissions import Submission, Text, Work, given
from symprob.homework.keys import key_of, without_key
from symprob.homework.marks import RIGHT, Mark, Marked, Paper, Policy, Report
from symprob.homework.papers import Papers
from symprob.homework.problem import Task, UnmarkableError
from symprob.homework.reading.sections import Labels
from symprob.homework.reports.wording import who
from symprob.homework.scripts import Script, referred
from symprob.homework.workers import in_parallel
from symprob.language.sets import plain_key
from symprob.notes.documents import KINDS
from symprob.sets.problems import ProblemSet

_NO_KEY = "This work has no ID and no line `Variant: KEY`, so it is not known which numbers it was set."


class Assignment:
    """A problem that is ready to mark by. Making one raises an error if the problem itself is at fault.

    With a `variant`, everyone is marked against that key's numbers.
    """

    def __init__(self, problem: Model | ProblemSet, policy: Policy, variant: str | None = None) -> None:
        self._papers, self.variant = Papers(problem), variant
        self.tasks = self._papers.any_one(variant)
        points = {task.label: task.question.points for task in self.tasks if task.question.points is not None}
        self.policy = replace(policy, points={**points, **policy.points})
        self.labels = Labels([task.label for task in self.tasks])
        self.policy.validate(self.labels.labels)
        self._marks = lru_cache(maxsize=1000)(self._mark_afresh)  # Many in a class give just the same answer.
        self._paper = lru_cache(maxsize=None)(self._new_paper)
        self.faults: list[str] = []  # files that are missing or malformed, which the teacher must put right

    def report(self, submissions: Iterable[Submission]) -> Report:
        submissions = list(submissions)
        jobs: Iterable[tuple[Work, str | None]] = map(self._job, submissions)
        if self._papers.varies:  # Each variant is solved before the workers fork, and so only once.
            jobs = list(jobs)
        keys = [key for _, key in jobs] if self._papers.varies else [None] * len(submissions)
        found = in_parallel(self._marks, jobs, len(submissions))
        marked: list[Marked] = []
        for submission, key, (marks, unread) in zip(submissions, keys, found, strict=True):
            paper = None if key is None else self._paper(tuple(self._tasks(key)))
            marked.append(Marked(submission.name, marks, submission.details, submission.id, unread, key, paper))
            progress.report("Marking", len(marked) / len(submissions))
        if self._papers.varies and self.variant is None:
            marked = list(self._with_borrowings(marked))
        usual, name = self._paper(tuple(self.tasks)), self.tasks[0].question.span.source.name
        return Report(name, usual.questions, usual.solutions, tuple(marked), usual.answers, usual.texts)

    def mark(self, submission: Submission) -> Marked:
        return self.report([submission]).submissions[0]

    def _tasks(self, key: str | None) -> list[Task]:
        return self.tasks if key is None or not self._papers.varies else self._papers.tasks(key)

    def _new_paper(self, tasks: tuple[Task, ...]) -> Paper:
        return Paper(
            {task.label: task.text for task in tasks},
            {task.label: str(task.answer) for task in tasks if self.policy.reveal},
            {task.label: task.answer for task in tasks},
            {task.label: task.prose for task in tasks},
            {task.label: task.variant for task in tasks if task.variant},
        )

    def _job(self, submission: Submission) -> tuple[Work, str | None]:
        try:
            work, stated = without_key(submission.read())
        except InputError as error:
            if submission.is_teachers:
                self.faults.append(error.message)
            work, stated = Work((), (error.message,)), []
        try:
            key = (self.variant or key_of(submission, stated)) if self._papers.varies else None
        except InputError as error:
            return work._replace(doubt=error.message), None
        try:
            self._tasks(key)
        except (InputError, UnmarkableError) as error:
            self.faults.append(f"{submission.name}: the variant {key} cannot be marked: {error}")
            return work._replace(doubt=f"The variant {key} has a question with no answer to mark against."), None
        return work, key

    def _mark_afresh(self, job: tuple[Work, str | None]) -> tuple[tuple[Mark, ...], tuple[str, ...]]:
        work, key = job
        tasks = self._tasks(key)
        try:
            marks = Script(tasks, self.labels, self.policy.require).marks(work)
        except InputError as error:
            marks = [Mark(task.label, "unreadable", error.message) for task in tasks]
        for i, (task, mark) in enumerate(zip(tasks, marks, strict=True)):
            is_unsure = work.doubt or mark.verdict not in (*RIGHT, "unreadable")
            if task.variant and key is None and is_unsure and mark.verdict != "missing":
                marks[i] = referred(mark, work.doubt or _NO_KEY)
        scored = (replace(m, score=self.policy.score(m), points=self.policy.points_for(m.label)) for m in marks)
        return tuple(scored), work.unread

    def _with_borrowings(self, students: Sequence[Marked]) -> Iterator[Marked]:
        """The ID's numbers count too where the work gives another key, which may be mistyped or borrowed."""
        by_label: dict[str, dict[Task, list[str]]] = {label: {} for label in self.labels.labels}
        for student in students:
            is_other = student.id and student.variant and plain_key(student.id) != plain_key(student.variant)
            for key, name in [
                (student.variant, who(student)),
                *[(student.id, f"the ID {student.id}")] * bool(is_other),
            ]:
                with suppress(InputError, UnmarkableError):
                    for task in self._tasks(key) if key is not None else ():
                        by_label[task.label].setdefault(task, []).append(name)

        def is_right(task: Task, text: str) -> bool:
            return Script([task], self.labels, ()).marks(Work((Text(text, task.label),)))[0].verdict in RIGHT

        for student in students:
            pairs = zip(student.answers, self._tasks(student.variant), strict=True)
            fits = [fitted(mark, task, by_label[task.label], is_right) for mark, task in pairs]
            marks = (replace(mark, fits=own) if own else mark for mark, own in zip(student.answers, fits, strict=True))
            yield replace(student, answers=tuple(marks))


def check(
    problem: Model | str | os.PathLike[str],
    submissions: Mapping[str, str | Mapping[str, str]] | Iterable[str | os.PathLike[str]] | str | os.PathLike[str],
    policy: Policy | None = None,
    *,
    variant: str | None = None,
) -> Report:
    """Mark submissions against a problem.

    `problem` is a model, the path of a `.prob` file or a document, or the problem's text. `submissions` maps each
    student's name to their text, or to a text for each label; or else it is paths of files, folders and class exports.
    """
    source: Model | ProblemSet
    if isinstance(problem, Model):
        source = problem
    elif isinstance(problem, str) and ("\n" in problem or Path(problem).suffix.lower() not in (".prob", *KINDS)):
        source = ProblemSet(problem)
    else:
        source = ProblemSet.load(problem)
    assignment = Assignment(source, policy or Policy(), variant)
    if isinstance(submissions, Mapping):
        return assignment.report(given(name, text) for name, text in submissions.items())
    paths = [submissions] if isinstance(submissions, str | os.PathLike) else submissions
    return assignment.report(gather(paths, assignment.labels))
