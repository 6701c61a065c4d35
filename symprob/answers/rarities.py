"""`poisson(X <= 2)`: the event for a Poisson variable with the same mean, for which its lines are checked."""

from __future__ import annotations

from dataclasses import replace

import sympy

from symprob.answers import quantities
from symprob.answers.approximations import curve_of, true_value, worked_moment
from symprob.answers.work import Work
from symprob.derive.rules import limits
from symprob.errors import InputError
from symprob.limits import attempt
from symprob.model.approximations import as_event, lattice_of, least_of, own_lattice
from symprob.model.knowledge import Knowledge
from symprob.model.questions import CountRarely, Evaluate
from symprob.model.statistics import reduced
from symprob.solve.solver import Solver
from symprob.terms.comparisons import Compare
from symprob.terms.derivations import Step
from symprob.terms.expressions import ZERO, Call, Expr, Prob, Random, parameters, value_of
from symprob.terms.facts import Relation
from symprob.terms.nodes import Distributed
from symprob.terms.outcomes import Words
from symprob.terms.variables import Integers, Variable
from symprob.terms.writing import written

_EFFORT_FOR_A_SIGN = 10_000


def start(question: CountRarely) -> tuple[Expr, Words]:
    return Call.of("poisson", Random(question.approximation.event)), ()


def _is_a_count(term: Expr, solver: Solver) -> bool:
    lattice = lattice_of(term, own_lattice)
    if lattice is None or not lattice.start.is_Integer or lattice.step != 1:
        return False
    if least_of(term).is_nonnegative:
        return True
    with attempt(_EFFORT_FOR_A_SIGN):  # N − K is a count if K counts some of the N.
        return bool(solver.value(reduced(solver.knowledge, Prob(Compare((term, ZERO), ("<",)))).term) == 0)
    return False


def finish(question: CountRarely, work: Work) -> None:
    own, names = question.approximation, question.knowledge.names
    if not _is_a_count(own.stretch.subject, work.solver):
        raise InputError("the Poisson approximation is for a count", question.span)
    if (curve := curve_of(question, work, ["E"])) is None:
        return
    ((moment, size),) = curve.items()
    if size.is_positive is False:
        raise InputError("the Poisson approximation needs a mean above 0", question.span)
    mean, knowledge = written(size, decimals=True), Knowledge()
    name = next(name for name in (*"YNKW", "Rare") if not names.is_known(name) and name not in names.parameters)
    count = knowledge.names.variables[name] = Variable(name, Integers(sympy.S.Zero, sympy.oo))
    knowledge.names.rowed.add(count)
    knowledge.names.declared[count], knowledge.names.parameters = question.span, dict(names.parameters)
    knowledge.add([Distributed(count, (), "Poisson", (mean,)), *[Relation(mean, ">", ZERO)] * bool(parameters(mean))])
    prob, (goal, _) = Prob(as_event(own.stretch._replace(subject=value_of(count)))), start(question)
    asked = Evaluate(knowledge=knowledge, span=question.span, label=None, assumptions=(), term=prob, rows=[{}])
    quantities.finish(asked, replace(work, solver=Solver(knowledge), earlier=None))
    rest = work.result.find_steps

    def steps() -> list[Step]:
        words = (
            "the Poisson approximation: ",
            value_of(count),
            " is ",
            Call.of("Poisson", mean),
            ", with the same mean",
        )
        lines = (replace(step, goal=goal, stands_alone=False) if step.goal == prob else step for step in rest())
        return [*worked_moment(question, work, moment), Step(goal, prob, limits.central_limit.name, words), *lines]

    work.result.find_steps = work.later(steps, list)
    work.result.notes += true_value(work.solver, own)
