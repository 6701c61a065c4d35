"""Joining the two roads: the solver decides each outcome, and the derivation must arrive at the same place."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from types import ModuleType

from symprob.answers.answer import Answer, Work, find_conflict
from symprob.errors import LimitError
from symprob.language import questions
from symprob.limits import Budget
from symprob.solve.solver import Solver
from symprob.terms.results import Outcome

__all__ = ["Answer", "answer", "find_conflict"]

# Each kind of question has a module, imported when first needed, with a `start` and a `finish` for it.
_KINDS: dict[type[questions.Question], str] = {
    questions.Evaluate: "quantities",
    questions.Locate: "locations",
    questions.ProveChain: "proofs",
    questions.ProveFact: "proofs",
    questions.Draw: "pictures",
    questions.Express: "formulas",
    questions.Factor: "formulas",
    questions.ApplyRules: "formulas",
}


@cache
def _module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")


def answer(question: questions.Question, seconds: float) -> Answer:
    kind = _module(next(_KINDS[kind] for kind in type(question).__mro__ if kind in _KINDS))
    subject, heading = kind.start(question)
    names = question.knowledge.names
    result = Answer(
        subject,
        question.span,
        Outcome("unknown"),
        question.label,
        question.assumptions,
        complement=names.complement,
        heading=heading,
    )
    work = Work(result, Solver(question.knowledge), Budget(seconds))
    doubt = ", so it is not known whether the facts agree"
    try:
        if not work.is_contradictory():
            doubt = ""
            kind.finish(question, work)
    except LimitError as error:
        result.outcome = Outcome("unknown", why=(f"{error}{doubt}",))
    return result
