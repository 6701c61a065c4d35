"""The engines do not know that `iid` variables share the part of their distribution that is not stated.

A value or a proof needs only some of the facts. Bounds and refutations rest on examples, which may not fit.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from symprob.answers.work import Work
from symprob.limits import attempt
from symprob.model.definitions import Unfolder
from symprob.model.questions import Evaluate, ProveChain, ProveFact, Question
from symprob.solve.solver import Solver
from symprob.terms.expressions import Expect, Expr, Sum, value_of, variables_in
from symprob.terms.facts import Identical, Independence, Relation
from symprob.terms.nodes import Definition, Law
from symprob.terms.outcomes import Outcome

_FEW_MEMBERS = 6


def finish(question: Question, work: Work, usual: Callable[[Any, Work], None]) -> None:
    usual(question, work)
    result, solver, terms = work.result, work.solver, question.terms
    if result.status not in ("undetermined", "refuted") or not isinstance(question, Evaluate | ProveChain | ProveFact):
        return
    if result.bounds and result.attained is None and result.outcome.why:  # A named inequality rests on no example.
        return
    with attempt():
        if result.status == "refuted" and isinstance(question, ProveChain) and None not in map(solver.value, terms):
            return
    if not _may_differ(solver, terms):
        return
    bounds = result.bounds
    result.find_steps = result.find_witnesses = result.find_needs = tuple
    if links := list(_equal_moments(solver, terms)):
        knowledge = question.knowledge.copy()
        knowledge.add(links)
        with attempt():
            if not (linked := Solver(knowledge)).inconsistent():
                usual(replace(question, knowledge=knowledge), replace(work, solver=linked, earlier=None))
    if result.status not in ("exact", "proved"):
        why = ("symprob cannot tell what it adds here that the variables have the same distribution",)
        result.outcome, result.rows, result.notes = Outcome("unknown", bounds=bounds, why=why), (), ()
        result.find_steps = result.find_witnesses = result.find_needs = tuple


def _equal_moments(solver: Solver, terms: Sequence[Expr]) -> Iterator[Relation]:
    """What an identity in means and variances needs of it."""
    asked = variables_in(Unfolder(solver.knowledge.definitions.values()).term(Sum(*terms)))
    for fact in (fact for fact in solver.facts(*terms) if isinstance(fact, Identical) and Sum(*terms).has(Expect)):
        first, *rest = [value_of(v) for v in fact.variables if v in asked and not v.is_finite] or [None]
        for x in rest if len(rest) < _FEW_MEMBERS else ():
            yield from (
                Relation(Expect(word, (x,)), "=", Expect(word, (first,)), span=fact.span) for word in ("E", "Var")
            )


def _may_differ(solver: Solver, terms: Sequence[Expr]) -> bool:
    knowledge, facts = solver.knowledge, solver.facts(*terms)
    unfolder = Unfolder(knowledge.definitions.values())
    given = {*knowledge.mechanisms, *(v for fact in facts if isinstance(fact, Law) for v in fact.subjects)}
    said = [unfolder.fact(fact).variables for fact in facts if not isinstance(fact, Independence | Definition)]
    asked = variables_in(unfolder.term(Sum(*terms)))
    for members in ({*fact.variables} for fact in facts if isinstance(fact, Identical)):
        is_tied = any(own[1:] and not members.isdisjoint(own) for own in said)
        if not members <= given and (is_tied or len(members.intersection(asked)) > 1):
            return True
    return False
