"""The page on which a teacher reviews a class. It carries the marks as data, which its script draws as needed."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Hashable
from fractions import Fraction
from hashlib import sha256
from importlib import resources
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from symprob.errors import SymprobError
from symprob.homework.marking.mistakes import MISTAKES
from symprob.homework.marks import Mark, Marked, Paper, Report
from symprob.homework.reports.likeness import Likeness, digest
from symprob.homework.reports.roster import distinct_names
from symprob.homework.reports.wording import fitting, safe

if TYPE_CHECKING:
    from symprob.api import Answer

_SCRIPTS = ("decisions.js", "elements.js", "overview.js", "review.js")
_SOLUTION_WIDTH = 31  # ems
_MAX_FACT_LINES = 200


def _float(value: Fraction | None) -> float | None:
    return None if value is None else round(float(value), 9)


def _solution(answer: Answer) -> str:
    from symprob.render.describe import Describer
    from symprob.render.style import Style
    from symprob.render.typeset.html import HtmlWriter

    style = Style()
    try:
        answer.verify()
        return HtmlWriter(style, _SOLUTION_WIDTH).fragment([Describer(style).passage(answer)])
    except SymprobError:  # The class's marks matter more than the steps.
        return "<p>The steps could not be worked out.</p>"


def _work(mark: Mark, fingerprint: str, group: int) -> dict[str, Any]:
    return {
        "fingerprint": fingerprint,
        "group": group,
        "verdict": mark.verdict,
        "score": _float(mark.automatic if mark.decision else mark.score),
        "feedback": safe(mark.feedback),
        "lines": [(number, safe(text), state) for number, text, state in mark.lines],
        **({"mistake": mark.mistake} if mark.mistake else {}),
        **({"fits": safe(fitting(mark))} if mark.fits else {}),
        **({"carried": True} if mark.carried else {}),
    }


def _facts(paper: Paper, label: str) -> list[tuple[int, str, str]]:
    """The lines of a question's problem, by the numbers that its steps cite."""
    own = [answer for other, answer in paper.answers.items() if paper.texts.get(other) == paper.texts.get(label)]
    asked = {answer.span.number for answer in own if answer.span.column == 1}
    lines = enumerate(paper.texts.get(label, "").split("\n"), 1)
    return [(number, safe(line), "") for number, line in lines if line.strip() and number not in asked][
        :_MAX_FACT_LINES
    ]


class _Solutions:
    """Each question as it was set, kept once for all the students who had the same numbers."""

    def __init__(self) -> None:
        self.html: list[str] = []
        self.data: list[dict[str, Any]] = []
        self.facts: dict[tuple[tuple[int, str, str], ...], int] = {}
        self._places: dict[tuple[str, int], int] = {}

    def place(self, paper: Paper, label: str) -> int:
        answer = paper.answers.get(label)
        if (label, id(answer)) not in self._places:
            self._places[label, id(answer)] = len(self.html)
            self.html.append(_solution(answer) if answer else "")
            facts = self.facts.setdefault(tuple(_facts(paper, label)), len(self.facts))
            self.data.append({"text": safe(paper.questions[label]), "facts": facts})
        return self._places[label, id(answer)]


def _data(report: Report, solutions: _Solutions) -> dict[str, Any]:
    """A student's `answers` are places in `works`, where answers that look just alike are kept once."""
    likeness = Likeness(report)
    groups: dict[Hashable, int] = {}
    places: dict[Hashable, int] = {}
    works: list[dict[str, Any]] = []
    students, decisions = [], []
    for i, (marked, name) in enumerate(zip(report.submissions, distinct_names(report.submissions), strict=True)):
        answers = []
        for part, mark in enumerate(marked.answers):
            group = groups.setdefault(likeness.group(marked, part) or (i, part), len(groups))
            solution = solutions.place(report.paper(marked), mark.label)
            if (key := (group, mark.lines, mark.feedback, solution)) not in places:
                places[key] = len(works)
                works.append(_work(mark, likeness.fingerprint(marked, mark), group) | {"solution": solution})
                if any(likeness.context(marked, part)):
                    works[-1]["leans"] = True
            answers.append(places[key])
            if made := mark.decision:
                decisions.append((i, part, _float(made.score), safe(made.comment), _float(made.points), made.work))
        details = safe(" · ".join(filter(None, marked.details.values())))[:300]
        unread = list(map(safe, marked.unread))
        students.append(
            {"name": name, "id": safe(marked.id or ""), "details": details, "answers": answers, "unread": unread}
        )
    points = {mark.label: _float(mark.points) for marked in report.submissions[:1] for mark in marked.answers}
    problem = PurePath(report.problem)
    lines = next((answer.span.source.lines for answer in report.answers.values()), [])
    statements = (line.partition("#")[0] for line in lines)
    subjects = (likeness.subject(report.paper(Marked("", ())), label) for label in report.questions)
    return {
        "assignment": digest(problem.name, *subjects, *"".join(statements).split()),
        "edition": digest(json.dumps([(students[i]["name"], *rest) for i, *rest in decisions])),
        "file": f"{problem.stem.strip('<>')}-overrides.csv",
        "questions": [
            {"label": label, "text": safe(text), "points": points.get(label, 1)}
            for label, text in report.questions.items()
        ],
        "solutions": solutions.data,
        "facts": list(solutions.facts),
        "mistakes": {name: own.title for name, own in MISTAKES.items()},
        "students": students,
        "works": works,
        "decisions": decisions,
    }


def _resource(name: str) -> str:
    return resources.files("symprob.homework.reports").joinpath(name).read_text(encoding="utf-8")


def _allowed(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def as_html(report: Report) -> str:
    from jinja2 import Environment, StrictUndefined

    solutions = _Solutions()
    data = json.dumps(_data(report, solutions), separators=(",", ":"))
    script, style = "".join(map(_resource, _SCRIPTS)), _resource("review.css")
    policy = f"default-src 'none'; script-src {_allowed(script)}; style-src {_allowed(style)}; img-src data:"
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    page = environment.from_string(_resource("report.html.jinja")).render(
        title=safe(PurePath(report.problem).name),
        policy=f"{policy}; base-uri 'none'; form-action 'none'",
        script=script,
        style=style,
        # With no `<` in it, nothing that a student wrote can end the element that holds the data.
        data=data.replace("<", "\\u003c"),
        solutions=solutions.html,
    )
    return page + "\n"
