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
from symprob.homework.keys import Key, key_of, without_key
from symprob.homework.marks import RIGHT, Mark, Marked, Paper, Policy, Report
from symprob.homework.papers import Papers
from symprob.homework.problem import Task, UnmarkableError
from symprob.homework.reading.sections import Labels
from symprob.homework.reports.wording import who
from symprob.homework.scripts import Script, referred
from symprob.homework.workers import in_parallel
from symprob.language.sets import FIRST, plain_key
from symprob.notes.documents import KINDS
from symprob.sets.problems import ProblemSet

_SEVERAL = 3
_UNSTATED = "Most of the class gives keys other than their IDs, and this work has no line `Variant: KEY`."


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
        jobs: Iterable[tuple[Work, Key]] = map(self._job, submissions)
        if self._papers.varies:  # Each variant is solved before the workers fork, and so only once.
            jobs = _with_doubts(list(jobs))
        keys = [key.text for _, key in jobs] if self._papers.varies else [None] * len(submissions)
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

    def _job(self, submission: Submission) -> tuple[Work, Key]:
        try:
            work, said = without_key(submission.read())
        except InputError as error:
            if submission.is_teachers:
                self.faults.append(error.message)
            work, said = Work((), (error.message,)), []
        if not self._papers.varies:
            return work, Key()
        key = Key(self.variant) if self.variant else key_of(submission, said)
        try:
            self._tasks(key.text)
        except (InputError, UnmarkableError) as error:
            self.faults.append(f"{submission.name}: the variant {key.text} cannot be marked: {error}")
            return work, Key(None, f"The variant {key.text} has a question with no answer to mark against.")
        return work, key._replace(known=key.known if key.differs else None)  # so that the same work is marked once

    def _mark_afresh(self, job: tuple[Work, Key]) -> tuple[tuple[Mark, ...], tuple[str, ...]]:
        work, key = job
        tasks = self._tasks(key.text)
        try:
            marks = Script(tasks, self.labels, self.policy.require).marks(work)
        except InputError as error:
            marks = [Mark(task.label, "unreadable", error.message) for task in tasks]
        shown = {task.question.problem for task, mark in zip(tasks, marks, strict=True) if mark.verdict in RIGHT}
        for i, (task, mark) in enumerate(zip(tasks, marks, strict=True)):
            is_unsure = key.doubt and task.variant and task.question.problem not in shown
            marks[i] = referred(mark, key.doubt) if is_unsure and mark.verdict in ("wrong", "flawed") else mark
        scored = (replace(m, score=self.policy.score(m), points=self.policy.points_for(m.label)) for m in marks)
        return tuple(scored), work.unread

    def _with_borrowings(self, students: Sequence[Marked]) -> Iterator[Marked]:
        """The ID's numbers count too where the work gives another key, which may be mistyped or borrowed."""
        by_label: dict[str, dict[Task, list[str]]] = {label: {} for label in self.labels.labels}
        for student in students:
            is_other = student.id and student.variant and plain_key(student.id) != plain_key(student.variant)
            own = [(student.variant, who(student)), *[(student.id, f"the key {student.id}")] * bool(is_other)]
            for key, name in [*own, *[(FIRST, "the handout with no key")] * (student is students[-1])]:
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


def _with_doubts(jobs: list[tuple[Work, Key]]) -> list[tuple[Work, Key]]:
    """Where the handouts' keys were not the IDs, an ID says nothing."""
    stated = [key for _, key in jobs if key.is_stated]
    if sum(key.differs for key in stated) < max(len(stated) / 2, _SEVERAL):
        return jobs
    return [(work, key if key.is_stated or key.doubt else key._replace(doubt=_UNSTATED)) for work, key in jobs]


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
