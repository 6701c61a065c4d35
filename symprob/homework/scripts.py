"""Marking one student's script: which text answers which question, and when only a person can tell."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, pairwise

from symprob.errors import InputError, LimitError, Source
from symprob.homework.guard import hard_limit
from symprob.homework.intake.submissions import PICTURE, Text, Work
from symprob.homework.marking import feedback
from symprob.homework.marking.named import mark_name
from symprob.homework.marking.steps import Memory
from symprob.homework.marking.verdicts import Marker, line_states
from symprob.homework.marks import MAX_SHOWN_LINES, MAX_SHOWN_WIDTH, RIGHT, Line, LineState, Mark, UnreadableError
from symprob.homework.problem import Task
from symprob.homework.reading.aliases import Abbreviations
from symprob.homework.reading.references import is_a_heading
from symprob.homework.reading.sections import Labels, Layout, Section
from symprob.homework.reading.working import WorkingReader

_MAX_SUBMISSION = 500_000
_BLANK = " \t\n-–—_*#>$.:{}"


class Script:
    """`known` and `memory` last from one of the student's answers to the next, within a problem."""

    def __init__(self, tasks: Sequence[Task], labels: Labels, require: Collection[str]) -> None:
        self.tasks, self.labels, self.require = tasks, labels, require
        self.known, self.memory = Abbreviations(), Memory()
        self._problem = ""
        self._lines: list[str] = []
        self._markers: dict[str, Marker] = {}

    def marks(self, work: Work) -> list[Mark]:
        if sum(len(text.text) for text in work.texts) > _MAX_SUBMISSION:
            raise InputError(f"this submission has more than {_MAX_SUBMISSION:,} characters")
        if any("\x00" in text.text or text.text.startswith(("%PDF-", "{\\rtf")) for text in work.texts):
            raise InputError("this is not text that symprob can read")
        if all(text.label is not None for text in work.texts):
            marks = [self._cell(task, [text for text in work.texts if text.label == task.label]) for task in self.tasks]
        else:
            marks = self._whole(self._layout(work.texts))
        # A file that could not be read may hold any answer, but cannot make a right one wrong.
        unread = " ".join(work.unread)
        return [referred(m, unread) if unread and (m.verdict not in RIGHT or m.unmet) else m for m in marks]

    def _cell(self, task: Task, texts: list[Text]) -> Mark:
        self._lines = Source("\n".join(text.text for text in texts)).lines
        return self._answer(task, _only(task.label).split(self._lines).everything)

    def _layout(self, texts: Sequence[Text]) -> Layout:
        """The files' lines are numbered on from one to the next, but each has its own labels."""
        whole = Layout()
        for text in texts:
            lines, offset = Source(text.text).lines, len(self._lines)
            self._lines += lines
            own = (self.labels if text.label is None else _only(text.label)).split(lines)
            if text.label is not None:
                own = Layout(answers={text.label: own.everything})
            elif own.answers and offset:
                own.answers[next(iter(own.answers))][:0] = (s._replace(preamble=True) for s in own.opening)
                own.opening = []
            homes = [(whole.strays if whole.answers else whole.opening, own.opening), (whole.strays, own.strays)]
            homes += [(whole.answers.setdefault(label, []), found) for label, found in own.answers.items()]
            for home, sections in homes:
                home += (section._replace(first=section.first + offset) for section in sections)
            whole.repeated |= own.repeated
        whole.strays = _written(whole.strays)
        return whole

    def _whole(self, layout: Layout) -> list[Mark]:
        first = self.tasks[0].label
        if not layout.answers:
            return self._unlabelled(layout)
        # What stands before the first label goes with the first question, whose label is often left out.
        labelled = bool(_written(layout.answers.get(first, [])))
        opening = [section._replace(preamble=labelled or is_a_heading(section.text)) for section in layout.opening]
        marks = [
            self._answer(task, opening * (task.label == first) + layout.answers.get(task.label, []))
            for task in self.tasks
        ]
        return [self._placed(task, mark, marks, layout) for task, mark in zip(self.tasks, marks, strict=True)]

    def _placed(self, task: Task, mark: Mark, marks: Sequence[Mark], layout: Layout) -> Mark:
        """A mark stands only if the answer cannot be somewhere else."""
        if task.label in layout.repeated:
            return referred(mark, f"The label ({task.label}) stands under more than one problem.")
        if mark.verdict in (*RIGHT, "unreadable"):
            return mark
        if layout.strays and (mark.verdict == "missing" or self._afresh(task, layout.strays).verdict != "wrong"):
            line = layout.strays[0].first
            advice = f"The text at line {line} has no label of this problem; it may be meant for this question."
            return replace(referred(mark, advice), place=line, lines=mark.lines + self._shown(layout.strays, {}))
        if task.label not in layout.answers and task is self.tasks[0] and mark.verdict != "missing":
            return referred(mark, f"There is no label ({task.label}); this text may not be meant for it.")
        if mark.verdict == "missing" and any(PICTURE in line for line in self._lines):
            return referred(mark, "There is a picture in the script, which may hold this answer.")
        for other, following in pairwise([*marks, None]) if mark.verdict == "missing" else ():
            assert other is not None
            marker = self._markers.get(other.label)
            runs_on = following is mark and task.label not in layout.answers and other.verdict == "unreadable"
            cited = any(
                f"({task.label})" in line.text or f"part {task.label}" in line.text.lower() for line in other.lines
            )
            if other is not mark and (
                (cited and task.label not in layout.answers)
                or (runs_on and (marker is None or marker.choosers))
                or (marker and marker.task.question.problem == task.question.problem and marker.mentions(task))
            ):
                advice = f"Nothing stands under ({task.label}), but the text under ({other.label}) may answer it."
                return replace(referred(mark, advice), lines=tuple(line._replace(state="") for line in other.lines))
        return mark

    def _unlabelled(self, layout: Layout) -> list[Mark]:
        """With no labels, only right answers show which questions they are for."""
        sections = _written(layout.everything)
        if len(self.tasks) == 1 or not sections:
            return [self._answer(task, sections) for task in self.tasks]
        starts = [number for number, line in enumerate(self._lines, 1) if self.labels.markers(line)]
        cuts = (_cut(self._lines, key) for key in (lambda n, _: bisect_right(starts, n), _by_paragraph, _by_line))
        parts = next((parts for parts in cuts if len(parts) == len(self.tasks)), None)
        marks = [self._answer(task, [part]) for task, part in zip(self.tasks, parts or [], strict=False)]
        right = {mark.label: mark for mark in marks if mark.verdict in RIGHT}
        return [right.get(task.label) or self._by_name(task, sections) for task in self.tasks]

    def _by_name(self, task: Task, sections: list[Section]) -> Mark:
        mark = self._afresh(task, sections)
        if mark.verdict in RIGHT and not task.is_named and self._markers[task.label].names_question:
            return mark
        return referred(mark, f"There are several questions, and no text has the label ({task.label}).")

    def _afresh(self, task: Task, sections: list[Section]) -> Mark:
        self.known, self.memory = Abbreviations(), Memory()
        return self._answer(task, sections)

    def _answer(self, task: Task, sections: list[Section]) -> Mark:
        if task.question.problem != self._problem:
            self._problem, self.known, self.memory = task.question.problem, Abbreviations(), Memory()
        sections = _written(sections)
        if all(section.preamble for section in sections) and not any("=" in section.text for section in sections):
            return Mark(task.label, "missing", "There is no attempt.")
        if task.is_named:
            return replace(mark_name(task, "\n".join(s.text for s in sections)), lines=self._shown(sections, {}))
        states: Mapping[int, LineState] = {}
        try:
            with hard_limit(task.seconds):
                marker = Marker(task, WorkingReader(task, self.known).read(sections), self.known, self.memory)
                mark = marker.mark(self.require)
            self._markers[task.label], states = marker, line_states(marker.links, mark)
        except UnreadableError as error:
            mark, states = self._unreadable(task, error), {error.line: "unreadable"}
        except (LimitError, RecursionError, MemoryError) as error:
            why = error if isinstance(error, LimitError) else "it is too large"
            mark = Mark(task.label, "unreadable", f"This could not be checked: {why}.")
        except Exception as error:  # A fault of symprob's must cost no student a mark, and stop no class.
            why = f"a fault in symprob ({type(error).__name__})"
            mark = Mark(task.label, "unreadable", f"This could not be checked: {why}.")
        self.memory.close(task, referred=" ".join(s.text for s in sections) if mark.verdict == "unreadable" else "")
        return replace(mark, lines=self._shown(sections, states))

    def _unreadable(self, task: Task, error: UnreadableError) -> Mark:
        lines = self._lines
        column = lines[error.line - 1].find(error.piece) + 1 if error.piece and error.line <= len(lines) else 0
        place = f"Line {error.line}, column {column}" if column else f"Line {error.line}"
        what = f"cannot read {feedback.quote(error.piece)}: " if error.piece else ""
        return Mark(task.label, "unreadable", f"{place}: {what}{error.message[:300]}", place=error.line)

    def _shown(self, sections: Sequence[Section], states: Mapping[int, LineState]) -> tuple[Line, ...]:
        numbers = sorted({s.first + i for s in sections for i in range(s.text.rstrip().count("\n") + 1)})
        kept = [number for i, number in enumerate(numbers) if i < MAX_SHOWN_LINES or number in states]
        return tuple(Line(n, self._lines[n - 1][:MAX_SHOWN_WIDTH].rstrip(), states.get(n, "")) for n in kept)


@lru_cache(maxsize=256)
def _only(label: str) -> Labels:
    """For a cell or a file that is all one question's."""
    return Labels([label])


def _written(sections: Sequence[Section]) -> list[Section]:
    return [section for section in sections if section.text.strip(_BLANK)]


def _by_paragraph(_: int, line: str) -> int:
    return bool(line.strip())


def _by_line(number: int, line: str) -> int:
    return bool(line.strip()) and number


def _cut(lines: Sequence[str], key: Callable[[int, str], int]) -> list[Section]:
    """The runs of lines with one key, other than 0."""
    parts = [list(group) for kept, group in groupby(enumerate(lines, 1), key=lambda item: key(*item)) if kept]
    return [Section(part[0][0], "\n".join(line for _, line in part)) for part in parts]


def referred(mark: Mark, reason: str) -> Mark:
    return Mark(mark.label, "unreadable", reason, lines=tuple(line._replace(state="") for line in mark.lines))
