"""Questions that ask for a picture. Every number in one is the solver's."""

from __future__ import annotations

from symprob.answers import breakdowns
from symprob.answers.answer import Work
from symprob.model.pictures import DrawBreakdown
from symprob.model.questions import Draw
from symprob.terms.expressions import Expr
from symprob.terms.results import Words


def start(question: Draw) -> tuple[Expr, Words]:
    assert isinstance(question, DrawBreakdown)
    return breakdowns.start(question)


def finish(question: Draw, work: Work) -> None:
    assert isinstance(question, DrawBreakdown)
    with work.budget.spend():
        breakdowns.finish(question, work)
