"""A marked class as text, JSON or a gradebook, and every format by its name."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any

from symprob.homework.marking.mistakes import MISTAKES
from symprob.homework.marks import VERDICTS, Mark, Marked, Paper, Report
from symprob.homework.reports import grades
from symprob.homework.reports.gradescope import as_gradescope
from symprob.homework.reports.handback import remarks
from symprob.homework.reports.review import as_html
from symprob.homework.reports.wording import as_table, fitting, is_faulted, number, out_of, safe, standing, who, working

_WIDTH = 100


def _held(mark: Mark) -> str:
    return f"An earlier decision is held for a person to confirm: {mark.held}." if mark.held else ""


def _text_lines(report: Report) -> Iterator[str]:
    wrap = cache(textwrap.TextWrapper(_WIDTH, initial_indent=" " * 6, subsequent_indent=" " * 6).fill)
    for marked in report.submissions:
        review = f", with {', '.join(marked.to_review)} to be read by a person" if marked.to_review else ""
        variant = f", variant {marked.variant}" * (marked.variant not in (None, marked.id))
        yield f"{who(marked)}{variant}  {out_of(marked)}{review}"
        for mark in marked.answers:
            yield f"  ({mark.label}) {standing(mark)}  {out_of(mark)}"
            if is_faulted(mark):
                yield from ("    " + line for line in working(mark))
            yield from map(wrap, [_held(mark)] if mark.held else remarks(mark))
            yield from [wrap(fitting(mark))] if mark.fits else []
        for solution in marked.paper.solutions.values() if marked.paper else ():
            yield from ("", textwrap.indent("Solution " + solution, "  "))
        yield ""
    if len(report.submissions) > 1:
        yield f"{len(report.submissions):,} submissions"
        yield from (f"  ({label}) {_tally(report, i)}" for i, label in enumerate(report.questions))
        if mistakes := report.mistakes():
            yield "Commonest mistakes"
            yield from (
                f"  {count:>4}  ({label}) {name}: {MISTAKES[name].title}" for label, name, count in mistakes[:10]
            )
    for solution in report.solutions.values() if not all(marked.paper for marked in report.submissions) else ():
        yield from ("", "Solution " + solution)


def _tally(report: Report, index: int) -> str:
    counts = dict.fromkeys(VERDICTS, 0) | {"referred to a person": 0, "marked by a person": 0}
    for marked in report.submissions:
        counts[standing(marked.answers[index]).partition(":")[0]] += 1
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def as_text(report: Report) -> str:
    return safe("\n".join(_text_lines(report)).rstrip()) + "\n"


def _optional(value: Fraction | None) -> int | float | None:
    return None if value is None else number(value)


def as_json(report: Report) -> str:
    def override(mark: Mark) -> dict[str, Any]:
        if mark.decision is None:
            return {}
        score, comment, points, _ = mark.decision
        made = {"score": _optional(score), "points": _optional(points), "comment": comment}
        return {
            "override": made | {"automatic": _optional(mark.automatic)} | ({"held": mark.held} if mark.held else {})
        }

    def answer(mark: Mark, paper: Paper) -> dict[str, Any]:
        return {
            "label": mark.label,
            "verdict": mark.verdict,
            "line": mark.line,
            "mistake": mark.mistake,
            "feedback": mark.feedback,
            "score": _optional(mark.score),
            "points": number(mark.points),
            **({"place": mark.place} if mark.place else {}),
            **({"carried": True} if mark.carried else {}),
            **({"unmet": mark.unmet} if mark.unmet else {}),
            **override(mark),
            **({"solution": paper.solutions[mark.label]} if paper.solutions else {}),
            **({"fits": mark.fits} if mark.fits else {}),
        }

    submissions = [
        {
            "name": marked.name,
            **({"id": marked.id} if marked.id else {}),
            **({"variant": marked.variant} if marked.variant else {}),
            **({"details": dict(marked.details)} if marked.details else {}),
            "score": number(marked.score),
            "points": number(marked.points),
            "answers": [answer(mark, report.paper(marked)) for mark in marked.answers],
        }
        for marked in report.submissions
    ]
    mistakes = [{"label": label, "mistake": name, "count": count} for label, name, count in report.mistakes()]
    return json.dumps({"submissions": submissions, "mistakes": mistakes}, indent=1) + "\n"


def _gradebook(report: Report) -> Iterator[list[object]]:
    students = report.submissions
    has_ids = any(marked.id for marked in students)
    has_decisions = any(mark.decision for marked in students for mark in marked.answers)
    headings = dict.fromkeys(heading for marked in students for heading in marked.details)

    def repeats_id(heading: str) -> bool:
        return heading == "id" and all(marked.details.get("id", "") in ("", marked.id) for marked in students)

    def cells(marked: Marked) -> Iterator[object]:
        for mark in marked.answers:
            yield from (mark.score, mark.verdict, mark.mistake, mark.line, mark.feedback)
            if has_decisions:
                yield from (
                    "person" if mark.by_person else "" if mark.waits else "symprob",
                    mark.comment or _held(mark),
                )

    details = [heading for heading in headings if not (has_ids and repeats_id(heading))]
    fields = ("score", "verdict", "mistake", "line", "feedback", *("marked by", "comment") * has_decisions)
    per_question = (f"{label} {field}" for label in report.questions for field in fields)
    varied = ["marked as variant", "fits other numbers"] * any(marked.variant for marked in students)
    passed = ("id in export" if has_ids and heading == "id" else heading for heading in details)
    yield ["name", *["id"] * has_ids, *passed, "total", "out of", "to review", *per_question, *varied]
    for marked in students:
        identity = [marked.name, *[marked.id] * has_ids, *(marked.details.get(heading, "") for heading in details)]
        fits = "; ".join(f"({mark.label}) {mark.fits}" for mark in marked.answers if mark.fits)
        last = [marked.variant or "", fits] * bool(varied)
        yield [*identity, marked.score, marked.points, " ".join(marked.to_review), *cells(marked), *last]


def as_csv(report: Report) -> str:
    return as_table(_gradebook(report))


FORMATS: dict[str, Callable[[Report], str]] = {
    "text": as_text,
    "json": as_json,
    "csv": as_csv,
    "html": as_html,
    "gradescope": as_gradescope,
    "canvas": lambda report: grades.canvas(report).text,
    "moodle": lambda report: grades.moodle(report).text,
}
