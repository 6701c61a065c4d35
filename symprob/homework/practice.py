"""Working one question a step at a time, with a verdict on each step and hints on request."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from symprob.api import Model
from symprob.errors import InputError, Source
from symprob.homework.guard import hard_limit
from symprob.homework.marking import feedback
from symprob.homework.marking.claims import Claims
from symprob.homework.marking.steps import Judge, Memory, State
from symprob.homework.marking.verdicts import Marker
from symprob.homework.marks import UnreadableError
from symprob.homework.problem import Task, UnmarkableError
from symprob.homework.reading.aliases import Abbreviations
from symprob.homework.reading.clauses import SAID, Stance
from symprob.homework.reading.sections import Section
from symprob.homework.reading.working import Working, WorkingReader
from symprob.language import asking, statements
from symprob.model.questions import Question
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Step

_NO_STEPS = {
    "undetermined": "Try to make two distributions that fit the facts and give different answers.",
    "undefined": "Find the probability of the condition first.",
    "refuted": "Try the claim on some small numbers that fit the facts.",
}


class Reply(NamedTuple):
    """`verdict` is `holds`, `fails`, `unreadable`, `noted` for words alone, or the final `correct` or `rounded`."""

    verdict: str
    text: str = ""
    mistake: str | None = None

    @property
    def is_final(self) -> bool:
        return self.verdict in ("correct", "rounded")


def _read(model: Model, text: str) -> Question:
    asked = list(model.statements(text, "<input>"))
    if len(asked) != 1 or not statements.is_question(asked[0]):
        raise InputError("one question is expected here, as in `:try P(a | b)`")
    return asking.ask(model.knowledge, asked[0])


class Practice:
    """A step that fails is not kept, so the student can simply try it again."""

    def __init__(self, model: Model, question: str | Question, prose: str = "") -> None:
        """`prose` is the problem's wording. An `InputError` says why working on this question cannot be judged."""
        model = model.copy()
        try:
            self.task = Task(model, _read(model, question) if isinstance(question, str) else question, "", prose)
        except UnmarkableError:
            raise InputError("this has no answer to work towards; ask it to see why") from None
        if self.task.is_named:
            raise InputError("`:try` takes a question whose answer is a number; try the numbers that decide this one")
        self.lines: list[str] = []
        self._written: set[Hashable] = set()
        self._solved: set[Hashable] = set()
        self._hinted: Step | None = None
        self._shown: list[Step] = []

    def step(self, text: str) -> Reply:
        lines = [*self.lines, *Source(text).lines]
        try:
            with hard_limit(self.task.seconds):
                known = Abbreviations()
                working = WorkingReader(self.task, known).read([Section(1, "\n".join(lines))])
                reply = self._fault(working, known) or self._progress(working, known)
        except UnreadableError as error:
            return Reply("unreadable", f"{feedback.quote(error.piece)}: " * bool(error.piece) + error.message)
        if reply.verdict not in ("fails", "unreadable"):
            self.lines = lines
            self._written = {identity(side.term) for chain in working.chains for side in chain.sides}
            self._solved = {identity(chain.sides[0].term) for chain in working.chains if chain.sides[-1].is_value}
        return reply

    def _fault(self, working: Working, known: Abbreviations) -> Reply | None:
        chains = [chain for chain in working.chains if chain.stance in SAID]
        judge = Judge(
            self.task, Memory(), examples={c for c in chains if self.task.is_open and c.stance is Stance.SUPPOSED}
        )
        for chain in chains:
            judge.judge(chain)
        for link in judge.links:
            if link.state is State.FAILS:
                return Reply("fails", feedback.about_step(self.task, link), link.mistake)
        false = (fault for fault in Claims(self.task, working, known).faults if fault.verdict == "flawed")
        return next((Reply("fails", fault.remark, fault.mistake) for fault in false), None)

    def _progress(self, working: Working, known: Abbreviations) -> Reply:
        """A side calculation is no attempt at the answer, but a bare number is."""
        new = [chain for chain in working.chains if chain.sides[-1].line > len(self.lines)]
        bare = bool(new) and all(len(chain.sides) == 1 and chain.source.name is None for chain in new)
        is_guess = bare and new[-1].sides[0].is_value and (new[-1].source.alone or new[-1].source.cued)
        stepped = any(len(chain.sides) > 1 for chain in new) or any(
            c.pieces[0].line > len(self.lines) for c in working.claims
        )
        marker = Marker(self.task, working, known, Memory())
        mark = marker.mark(())
        if marker.finding.is_right and mark.verdict == "unreadable" and (mark.place or 0) > len(self.lines):
            return Reply("unreadable", mark.feedback.partition(": ")[2])
        if marker.finding.is_right and mark.verdict != "flawed":
            # `0.018/0.0768` is the answer in some form, but a student who practises will want to finish it.
            ends = (found.last for found in marker.conclusions if found)
            if any(
                not (end.row or end.is_bare) and end.is_value and self.task.truth.fraction(end.term) is not None
                for end in ends
            ):
                return Reply("holds")
            return Reply(marker.finding.verdict, marker.finding.remark)
        if mark.line and mark.line > len(self.lines) and (is_guess or not new or marker.names_question):
            return Reply("fails", mark.feedback.partition(": ")[2] or mark.feedback, mark.mistake)
        return Reply("holds" if stepped else "noted")

    def hint(self, *, cites: bool = True) -> str:
        """The rule for the next step. Asked again, the step itself. It `cites` facts by their numbers."""
        show, steps = self.task.show, self.task.answer.steps
        if not steps:
            return _NO_STEPS.get(self.task.answer.status, "There is no hint for this question.")
        done = [i for i, step in enumerate(steps) if step.depth == 0 and identity(step.expression) in self._written]
        ahead = (step for step in steps[max(done, default=-1) + 1 :] if step not in self._shown)
        step = next((step for step in ahead if not self._has_done(step)), steps[-1])
        if step is not self._hinted:
            self._hinted = step
            advice = {"given": "put in the given numbers", "arithmetic": "do the arithmetic"}.get(step.rule)
            reason = (step if cites else replace(step, facts=())).reason.replace("(line", "(fact")
            return f"For {show(step.goal)}: {advice or reason}."
        self._shown.append(step)
        return f"{show(step.goal if step.above is None else step.above)} {show.sign(step.sign)} {show(step.expression)}"

    def _has_done(self, step: Step) -> bool:
        return step.depth > 0 and (identity(step.goal) in self._solved or identity(step.expression) in self._written)
