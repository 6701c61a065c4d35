"""Gradescope's `results.json`, for one student."""

from __future__ import annotations

import json
from fractions import Fraction

from symprob.homework.marks import Report
from symprob.homework.reports.wording import number, safe, standing, working

# The cause may quote the problem or its answers, so it goes to the log, which students do not see.
NOT_MARKED = (
    json.dumps(
        {
            "score": 0,
            "output": "Your work has not been marked, because the autograder failed. Please tell your instructor.",
            "stdout_visibility": "hidden",
        }
    )
    + "\n"
)


def as_gradescope(report: Report) -> str:
    """Of several submissions, each question is marked from the first that answers it."""
    tests = []
    paper = report.paper(report.submissions[0])
    for i, (label, question) in enumerate(paper.questions.items()):
        marks = [marked.answers[i] for marked in report.submissions]
        mark = min(marks, key=lambda mark: (not mark.by_person, mark.verdict == "missing", mark.waits))
        stands = not (mark.overruled or mark.held)
        parts = ["\n".join(working(mark, flagged=stands)), mark.feedback * stands, mark.comment]
        if mark.score is None:
            parts.append("This has not been marked. Retype it and submit again, or ask for it to be read by a person.")
        right = mark.verdict in ("correct", "rounded") and not mark.unmet if stands else mark.score == mark.points
        tests.append(
            {
                "name": safe(f"({label}) {question}: {standing(mark).partition(':')[0]}"),
                "score": number(mark.score or Fraction(0)),
                "max_score": number(mark.points),
                "status": "passed" if right else "failed",
                "output": safe("\n\n".join(filter(None, [*parts, paper.solutions.get(label)]))),
                "output_format": "text",
                # Students can submit again, so a solution must wait until the marks are published.
                "visibility": "after_published" if report.solutions else "visible",
                "tags": [mark.verdict, *filter(None, [mark.mistake]), *["overridden"] * mark.by_person],
            }
        )
    return json.dumps({"tests": tests, "stdout_visibility": "hidden"}, indent=1) + "\n"
