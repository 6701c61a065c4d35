"""A marked class as text, JSON, a gradebook, a page, or Gradescope's results."""

from __future__ import annotations

import csv
import io
import json
import re
import textwrap
from collections.abc import Callable, Iterator
from fractions import Fraction
from importlib import resources
from typing import Any

from symprob.homework.marking.feedback import TITLES
from symprob.homework.marks import VERDICTS, Mark, Marked, Report

_MARGINS = {"": " ", "fails": ">", "carried": ":", "unreadable": "?"}
_WIDTH = 100
# Control characters, and the marks that reverse the direction of the text after them.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def _safe(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text)


def _number(value: Fraction) -> int | float:
    return int(value) if value.denominator == 1 else round(float(value), 6)


def _score(mark: Mark | Marked) -> str:
    return f"{'?' if mark.score is None else _number(mark.score)}/{_number(mark.points)}"


def _working(mark: Mark) -> list[str]:
    return [f"{_MARGINS[line.state]} {line.number:>3}  {line.text}".rstrip() for line in mark.lines]


def _text_lines(report: Report) -> Iterator[str]:
    for marked in report.submissions:
        review = f", with {', '.join(marked.to_review)} to be read by a person" if marked.to_review else ""
        yield f"{marked.name}  {_score(marked)}{review}"
        for mark in marked.answers:
            yield f"  ({mark.label}) {mark.verdict}{f': {mark.mistake}' if mark.mistake else ''}  {_score(mark)}"
            if mark.verdict not in ("correct", "rounded", "missing") or mark.unmet:
                yield from ("    " + line for line in _working(mark))
                yield textwrap.fill(mark.feedback, _WIDTH, initial_indent=" " * 6, subsequent_indent=" " * 6)
        yield ""
    if len(report.submissions) > 1:
        yield f"{len(report.submissions):,} submissions"
        for label in report.questions:
            counts = report.verdicts(label)
            yield f"  ({label}) " + ", ".join(f"{counts[name]:,} {name}" for name in VERDICTS if counts[name])
        if mistakes := report.mistakes():
            yield "Commonest mistakes"
            yield from (f"  {count:>4}  ({label}) {name}: {TITLES[name]}" for label, name, count in mistakes[:10])
    for solution in report.solutions.values():
        yield from ("", "Solution " + solution)


def as_text(report: Report) -> str:
    return _safe("\n".join(_text_lines(report)).rstrip()) + "\n"


def as_json(report: Report) -> str:
    def answer(mark: Mark) -> dict[str, Any]:
        return {
            "label": mark.label,
            "verdict": mark.verdict,
            "line": mark.line,
            "mistake": mark.mistake,
            "feedback": mark.feedback,
            "score": None if mark.score is None else _number(mark.score),
            "points": _number(mark.points),
            **({"place": mark.place} if mark.place else {}),
            **({"carried": True} if mark.carried else {}),
            **({"unmet": mark.unmet} if mark.unmet else {}),
            **({"solution": report.solutions[mark.label]} if report.solutions else {}),
        }

    submissions = [
        {
            "name": marked.name,
            **({"details": marked.details} if marked.details else {}),
            "score": _number(marked.score),
            "points": _number(marked.points),
            "answers": list(map(answer, marked.answers)),
        }
        for marked in report.submissions
    ]
    mistakes = [{"label": label, "mistake": name, "count": count} for label, name, count in report.mistakes()]
    return json.dumps({"submissions": submissions, "mistakes": mistakes}, indent=1) + "\n"


def _cell(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, Fraction):
        return _number(value)
    return re.sub(r"^(?=\s*[-=+@＝＋－＠]|[\t\r\n])", "'", _safe(value)) if isinstance(value, str) else value


def as_csv(report: Report) -> str:
    details = list(dict.fromkeys(heading for marked in report.submissions for heading in marked.details))
    fields = ("score", "verdict", "mistake", "line", "feedback")
    per_question = (f"{label} {field}" for label in report.questions for field in fields)
    rows: list[list[object]] = [["name", *details, "total", "out of", "to review", *per_question]]
    for marked in report.submissions:
        rows.append([marked.name, *(marked.details.get(heading, "") for heading in details)])
        rows[-1] += [marked.score, marked.points, " ".join(marked.to_review)]
        rows[-1] += [getattr(mark, field) for mark in marked.answers for field in fields]
    out = io.StringIO()
    # Text is always quoted, so that a spreadsheet that splits at `;` cannot cut a formula out of the middle of it.
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return out.getvalue()


def as_html(report: Report) -> str:
    from jinja2 import Environment, StrictUndefined
    from markupsafe import Markup, escape

    def with_code(text: str) -> Markup:
        return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(score=_score, with_code=with_code)
    template = resources.files("symprob.homework.reports").joinpath("report.html.jinja").read_text(encoding="utf-8")
    return _safe(environment.from_string(template).render(report=report, verdicts=VERDICTS, titles=TITLES)) + "\n"


def as_gradescope(report: Report) -> str:
    """The files are one student's. Each question is marked from the first of them that answers it."""
    tests = []
    for i, (label, question) in enumerate(report.questions.items()):
        marks = [marked.answers[i] for marked in report.submissions]
        mark = min(marks, key=lambda mark: (mark.verdict == "missing", mark.verdict == "unreadable"))
        parts = ["\n".join(_working(mark)), mark.feedback, report.solutions.get(label)]
        if mark.score is None:
            parts.append("This has not been marked. Retype it and submit again, or ask for it to be read by a person.")
        tests.append(
            {
                "name": f"({label}) {question}: {mark.verdict}",
                "score": _number(mark.score or Fraction(0)),
                "max_score": _number(mark.points),
                "status": "passed" if mark.verdict in ("correct", "rounded") and not mark.unmet else "failed",
                "output": _safe("\n\n".join(filter(None, parts))),
                "output_format": "text",
                # Students can submit again, so a solution must wait until the marks are published.
                "visibility": "after_published" if report.solutions else "visible",
                "tags": [mark.verdict, *filter(None, [mark.mistake])],
            }
        )
    return json.dumps({"tests": tests}, indent=1) + "\n"


FORMATS: dict[str, Callable[[Report], str]] = {
    "text": as_text,
    "json": as_json,
    "csv": as_csv,
    "html": as_html,
    "gradescope": as_gradescope,
}
