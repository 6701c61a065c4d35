"""`prove Y ~ Poisson(2 m)`: the mass function or the density is the named one, or else a number differs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import sympy

from symprob.algebra.calculus.regions import Region
from symprob.answers.asides import ByCalculus, new_letter, worked_aside
from symprob.answers.comparisons import judged, refute, remarks
from symprob.answers.gate import Gate
from symprob.answers.steps import laid_out
from symprob.answers.work import Work
from symprob.derive.calculus import desk_for
from symprob.derive.proofs.distributions import from_first_principles
from symprob.errors import LimitError
from symprob.limits import attempt
from symprob.model.distributions.families import FAMILIES, ends_around, values_for
from symprob.model.laws.named import Named
from symprob.model.questions import ProveLaw
from symprob.solve.solver import Solver
from symprob.terms.comparisons import Compare
from symprob.terms.derivations import Step
from symprob.terms.evaluation import as_exact, evaluate
from symprob.terms.expressions import Density, Expect, Expr, Prob, Random
from symprob.terms.facts import Relation, Whole
from symprob.terms.outcomes import Outcome, Words
from symprob.terms.variables import Finite
from symprob.terms.writing import tidy, written

_EFFORT_FOR_A_WAY, _FIRST_VALUES, _FEW_VALUES = 20_000, 4, 5


def start(question: ProveLaw) -> tuple[Expr, Words]:
    return question.subject, ("prove ", question.subject, " ~ ", question.law)


def finish(question: ProveLaw, work: Work) -> None:
    work = replace(work, solver=ByCalculus(question.knowledge))
    family, subject = FAMILIES[question.family], question.subject
    law = Named(question.family, tuple(map(evaluate, question.arguments)))
    for link, what in _numbers(question, law):
        with attempt(_EFFORT_FOR_A_WAY):
            if (found := judged(work.solver, link)).verdict == "fails":
                refute(question, work, link, found, (question.law, f" has the {what} ", link.right, ", which differs"))
                return
    needs = [need for need in family.requires(*question.arguments) if not _is_met(work.solver, need)]
    x = new_letter(question.knowledge.names, "x" if law.is_continuous else "k")
    inside = question.knowledge.copy()
    ends = (pair for pair in ends_around(question.family, x, law.arguments) if not any(e.is_infinite for e in pair))
    sign = "<" if law.is_continuous else "<="
    inside.add([*(Relation(written(a), sign, written(b)) for a, b in ends), *[Whole(x)] * (not law.is_continuous)])
    inside.add(needs)  # A formula that is no distribution could agree with part of one.
    if any(isinstance(need, Whole) for need in needs) or ByCalculus(inside).inconsistent():
        raise LimitError("the facts do not make the arguments of this distribution valid")
    listed = partial(_value_by_value, question, replace(work, solver=Solver(question.knowledge)), law)
    work, question = replace(work, solver=ByCalculus(inside), earlier=None), replace(question, knowledge=inside)
    test, what = Compare((subject, x), ("=",)), "density" if law.is_continuous else "mass function"
    goal = Density("pdf", (Random(test),)) if law.is_continuous else Prob(test)
    link = Relation(goal, "=", written(tidy(law.mass(x))))
    found = judged(work.solver, link, [x] if law.is_continuous else [])
    words = (question.law, f" has the {what} ", link.right)
    if found.verdict == "fails":
        refute(question, work, link, found, words)
    elif found.verdict == "holds":
        work.result.outcome = Outcome("proved")
        work.result.find_provided = lambda: needs
        proof = partial(_proof, question, work, goal, ("that is the ", what, " of ", question.law))
        work.result.find_steps = work.later(lambda: listed() or proof(), list)
    else:
        raise LimitError(f"symprob finds no {what} for this")


def _numbers(question: ProveLaw, law: Named) -> Iterator[tuple[Relation, str]]:
    """The quickest ways to tell two distributions apart."""
    for word, what in (("E", "mean"), ("Var", "variance")):
        if law.has_known(what, Region()):
            yield Relation(Expect(word, (question.subject,)), "=", written(tidy(law.known(what)))), what
    domain = FAMILIES[law.family].support(*law.arguments)
    low = sympy.S.Zero if isinstance(domain, Finite) else domain.low
    for k in (low + i for i in range(_FIRST_VALUES)) if low.is_Integer and not law.is_continuous else ():
        if all((high - own).is_nonnegative for own, high in ends_around(law.family, k, law.arguments)):
            prob = Prob(Compare((question.subject, written(k)), ("=",)))
            yield Relation(prob, "=", written(tidy(law.mass(k)))), f"probability, at {k}, of"


def _value_by_value(question: ProveLaw, work: Work, law: Named) -> list[Step]:
    values = values_for(law.family, tuple(map(as_exact, law.arguments))) if not law.is_continuous else None
    if not values or len(values) > _FEW_VALUES:
        return []
    goals = (Prob(Compare((question.subject, written(sympy.Integer(k))), ("=",))) for k in sorted(values))
    steps = [step for goal in goals for step in worked_aside(work, question, goal)]
    return [*steps, *remarks(work, ("those are the probabilities of ", question.law))]


def _is_met(solver: Solver, need: Relation | Whole) -> bool:
    if isinstance(need, Whole):
        letters = solver.calculus(need.term).solutions.found[0].joint.letters
        return bool(letters.formula(need.term).is_integer)
    return judged(solver, need).verdict == "holds"


def _proof(question: ProveLaw, work: Work, goal: Expr, words: Words) -> list[Step]:
    solver = work.solver
    with attempt(_EFFORT_FOR_A_WAY):
        found = from_first_principles(goal, desk_for(solver.calculus(goal).solutions, solver.knowledge.names))
        return [*Gate(solver, [goal]).passed(laid_out(solver, [found], goal)), *remarks(work, words)]
    return [*worked_aside(work, question, goal), *remarks(work, words)]
