"""What marking gives back, and the policy that turns verdicts into points."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from symprob.errors import InputError, SymprobError

if TYPE_CHECKING:
    from symprob.api import Answer

Verdict = Literal["correct", "rounded", "flawed", "wrong", "unreadable", "missing"]
LineState = Literal["", "fails", "carried", "unreadable"]
VERDICTS: tuple[Verdict, ...] = ("correct", "rounded", "flawed", "wrong", "unreadable", "missing")
RIGHT = ("correct", "rounded")
MAX_SHOWN_LINES, MAX_SHOWN_WIDTH = 300, 2_000  # of a student's work, in a report
REQUIREMENTS = ("exact", "reduced", "working")
# `unmet` caps the credit for an answer that misses a requirement. An unreadable answer has no score by default.
CREDIT = {"correct": 1.0, "rounded": 1.0, "flawed": 0.5, "wrong": 0.0, "missing": 0.0, "carried": 1.0, "unmet": 0.5}


class UnreadableError(SymprobError):
    """Mathematics in a submission that cannot be read. `piece` is the text at fault."""

    def __init__(self, message: str, line: int, piece: str = "") -> None:
        super().__init__(message)
        self.message, self.line, self.piece = message, line, piece


class Line(NamedTuple):
    """A line as the student typed it. It is `carried` if it only inherits an earlier error."""

    number: int
    text: str
    state: LineState = ""


class Decision(NamedTuple):
    """A person's word on an answer. With no `score` it is only a comment.

    `points` and `work` say what it was made on: what the question was worth, and the answer's fingerprint.
    """

    score: Fraction | None
    comment: str = ""
    points: Fraction | None = None
    work: str | None = None


@dataclass(frozen=True, slots=True)
class Mark:
    """One answer. `score` is None where a person must decide, and `place` is then the line to look at.

    It is `carried` if it is wrong only because it uses the wrong result of an earlier answer.
    With a `decision`, `score` is the one that counts and `automatic` is symprob's own. `held` says why a decision
    does not apply any more, and the answer then waits for a person again.
    `fits` names the other students for whose numbers it would be right; it is for the teacher alone.
    """

    label: str
    verdict: Verdict
    feedback: str
    line: int | None = None
    mistake: str | None = None
    place: int | None = None
    unmet: tuple[str, ...] = ()
    carried: bool = False
    lines: tuple[Line, ...] = ()
    score: Fraction | None = None
    points: Fraction = Fraction(1)
    decision: Decision | None = None
    automatic: Fraction | None = None
    held: str = ""
    fits: str = ""

    @property
    def by_person(self) -> bool:
        return self.decision is not None and self.decision.score is not None and not self.held

    @property
    def overruled(self) -> bool:
        """Whether a person's score has taken the place of symprob's verdict and feedback."""
        return self.by_person and (self.verdict == "unreadable" or self.score != self.automatic)

    @property
    def waits(self) -> bool:
        return bool(self.held) or (self.verdict == "unreadable" and not self.by_person)

    @property
    def comment(self) -> str:
        return self.decision.comment if self.decision and not self.held else ""


class Paper(NamedTuple):
    """What a student was set, by label. `texts` are the problems' own, and `values` those that were varied."""

    questions: Mapping[str, str]
    solutions: Mapping[str, str]
    answers: Mapping[str, Answer]
    texts: Mapping[str, str]
    values: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Marked:
    """One student. `details` are the other columns of a class export.

    `unread` is `Work.unread`. Such a student may have work that nobody has seen, so is never marked in a group.
    Where the problem varies, `variant` is the student's key, and `paper` is what that was set.
    """

    name: str
    answers: tuple[Mark, ...]
    details: Mapping[str, str] = field(default_factory=dict)
    id: str | None = None
    unread: tuple[str, ...] = ()
    variant: str | None = None
    paper: Paper | None = None

    @property
    def score(self) -> Fraction:
        return sum((mark.score for mark in self.answers if mark.score), Fraction(0))

    @property
    def points(self) -> Fraction:
        return sum((mark.points for mark in self.answers), Fraction(0))

    @property
    def to_review(self) -> list[str]:
        return [mark.label for mark in self.answers if mark.waits]


@dataclass(frozen=True)
class Report:
    """`questions` and `solutions` are by label. There are solutions only if the policy reveals them."""

    problem: str
    questions: Mapping[str, str]
    solutions: Mapping[str, str]
    submissions: tuple[Marked, ...]
    answers: Mapping[str, Answer] = field(default_factory=dict)  # symprob's own, for the teacher's eyes
    texts: Mapping[str, str] = field(default_factory=dict)

    def paper(self, marked: Marked) -> Paper:
        return marked.paper or Paper(self.questions, self.solutions, self.answers, self.texts, {})

    def verdicts(self, label: str) -> Counter[str]:
        return Counter(m.verdict for marked in self.submissions for m in marked.answers if m.label == label)

    def mistakes(self) -> list[tuple[str, str, int]]:
        """Each label and mistake with how many made it, the commonest first."""
        marks = (mark for marked in self.submissions for mark in marked.answers)
        counts = Counter((m.label, m.mistake) for m in marks if m.mistake and not m.carried and not m.overruled)
        return [(label, mistake, count) for (label, mistake), count in counts.most_common()]


@dataclass(frozen=True)
class Policy:
    """`points` are by label, 1 if not given. `credit` is by verdict, as a share of the points."""

    points: Mapping[str, float | Fraction] = field(default_factory=dict)
    credit: Mapping[str, float | Fraction] = field(default_factory=dict)
    require: Collection[str] = ()
    reveal: bool = False

    def validate(self, labels: Collection[str]) -> None:
        named = (
            ("question", self.points, labels),
            ("verdict", self.credit, (*VERDICTS, "carried", "unmet")),
            ("requirement", self.require, REQUIREMENTS),
        )
        for noun, given, known in named:
            for name in given:
                if name not in known:
                    raise InputError(f"there is no {noun} `{name}`; choose from {', '.join(known)}")
        if not all(0 <= points < 10**9 for points in self.points.values()):
            raise InputError("points must be 0 or more, and under a billion")
        if not all(0 <= share <= 1 for share in self.credit.values()):
            raise InputError("credit is a share of the points, from 0 to 1")

    def points_for(self, label: str) -> Fraction:
        return _as_typed(self.points.get(label, 1))

    def score(self, mark: Mark) -> Fraction | None:
        credit = {**CREDIT, **self.credit}
        if mark.verdict not in credit:
            return None
        share = min(credit["carried" if mark.carried else mark.verdict], credit["unmet"] if mark.unmet else 1)
        return _as_typed(share) * self.points_for(mark.label)


@lru_cache(maxsize=256, typed=True)
def _as_typed(number: float | Fraction) -> Fraction:
    """0.1 is a tenth."""
    return Fraction(str(number))
