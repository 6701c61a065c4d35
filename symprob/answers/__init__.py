"""Joining the two roads: the solver decides each outcome, and the gate holds each line of its derivation to that."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from types import ModuleType
from typing import TypeVar

from symprob.answers.earlier import Earlier
from symprob.answers.remarks import slips
from symprob.answers.settled import values_put_in
from symprob.answers.work import EFFORT_FOR_ADVICE, Work, find_conflict
from symprob.errors import InternalError, LimitError
from symprob.limits import Budget
from symprob.model import questions
from symprob.solve.solver import Solver
from symprob.terms.outcomes import Outcome
from symprob.terms.results import Result
from symprob.terms.variables import Spelt

__all__ = ["Earlier", "answer", "find_conflict"]
R = TypeVar("R", bound=Result)

# Each kind of question has a module, imported when first needed, with a `start` and a `finish` for it.
_KINDS: dict[type[questions.Question], str] = {
    questions.Evaluate: "quantities",
    questions.EvaluateDerived: "derived.values",
    questions.ProveDerived: "derived.claims",
    questions.Classify: "derived.classes",
    questions.Cumulate: "cumulations",
    questions.Locate: "locations",
    questions.Combine: "combinations",
    questions.ProveChain: "proofs",
    questions.ProveFact: "proofs",
    questions.ProveEquivalent: "equivalences",
    questions.ProveLaw: "distributions",
    questions.Maximise: "maxima",
    questions.Choose: "choices",
    questions.FindRelatives: "relatives",
    questions.TakeLimit: "limits",
    questions.BoundTail: "inequalities",
    questions.Approximate: "approximations",
    questions.ApproximateLaw: "bells",
    questions.CountRarely: "rarities",
    questions.Draw: "pictures",
    questions.Express: "formulas",
    questions.Eliminate: "formulas",
    questions.Factorise: "formulas",
    questions.FactoriseAll: "chains",
    questions.ApplyRules: "formulas",
}
# Each of these modules has a `finish(question, work, usual)`, where `usual` goes on with the later ones that suit.
_WRAPPERS: dict[str, Callable[[questions.Question], object]] = {
    "alike": lambda question: question.knowledge.names.alike,
    "central_limits": lambda question: isinstance(question, questions.TakeLimit),
    "samples": lambda question: question.knowledge.names.statistics,
    "generating": lambda question: question.knowledge.names.generating or question.method == "mgf",
}


@cache
def _module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")


def answer(question: questions.Question, seconds: float, new_result: type[R], earlier: Earlier | None = None) -> R:
    kind = _module(next(_KINDS[kind] for kind in type(question).__mro__ if kind in _KINDS))
    subject, heading = kind.start(question)
    names = question.knowledge.names
    result = new_result(
        subject,
        question.span,
        Outcome("unknown"),
        question.label,
        question.assumptions,
        complement=names.complement,
        heading=heading,
    )
    work = Work(result, Solver(question.knowledge), Budget(seconds), earlier)
    doubt = ", so it is not known whether the facts agree"

    def finish() -> None:
        nonlocal doubt
        if not work.is_contradictory():
            doubt = ""
            way = kind.finish
            for name, suits in reversed(_WRAPPERS.items()):
                way = partial(_module(name).finish, usual=way) if suits(question) else way
            way(question, work)
        else:
            result.find_steps = work.later(lambda: _module("refutations").of_conflict(work), list, EFFORT_FOR_ADVICE)
        for gaps in names.gaps_touched:
            _module("gaps").explain(work, gaps)
        result.notes += slips(work.solver, result) if names.slips else ()
        result.notes += values_put_in(work.solver, result) if names.put_in else ()

    try:
        work.now(finish)
    except LimitError as error:
        result.outcome, result.rows = Outcome("unknown", why=(f"{error}{doubt}",)), ()
    except InternalError as error:
        result.withdraw(error)
    if names.set_to or (names.held and isinstance(question, questions.Evaluate)):
        acts = (Spelt(f"do({name} = {value})") for name, (value, _) in names.set_to.items())
        _module("likelihoods").show_given(result, (*names.held, *acts))
    return result
