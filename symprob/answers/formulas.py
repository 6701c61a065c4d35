"""`express`, `factor` and `rewrite`: questions whose answers are formulas in other probabilities."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import sympy

from symprob.answers.answer import Work
from symprob.answers.quantities import advise, outcome_of, sum_up
from symprob.derive.board import Board
from symprob.derive.deriver import Deriver
from symprob.derive.factoring import factor
from symprob.derive.methods import NotApplicableError
from symprob.derive.rewriting import apply_rule, each_rule
from symprob.derive.symbolic import express
from symprob.errors import InputError, InternalError
from symprob.language.questions import ApplyRules, Express, Factor
from symprob.model.knowledge import Knowledge
from symprob.solve.solver import Solver
from symprob.terms.evaluation import written
from symprob.terms.events import worlds
from symprob.terms.expressions import ZERO, Expr, Prob, add, rewrite, row_variables, subtract
from symprob.terms.facts import Fact, Relation
from symprob.terms.printer import CODE
from symprob.terms.results import Outcome, Row, Step, Words

Asked = Express | Factor | ApplyRules


def start(question: Asked) -> tuple[Expr, Words]:
    if isinstance(question, Express):
        using = [word for prob in question.using for word in (", ", prob)]
        return question.term, ("express ", question.term, " using ", *using[1:])
    if isinstance(question, Factor):
        return question.term, ("factor ", question.term)
    rules = ", ".join(rule for rule, _ in question.rules)
    return question.term, ("rewrite ", question.term, f" by {rules}" if rules else "")


def finish(question: Asked, work: Work) -> None:
    result, names = work.result, question.knowledge.names
    result.is_formula = True
    with work.budget.spend():
        if isinstance(question, Express):
            steps = _express(question, work)
        elif isinstance(question, Factor):
            steps, result.free_parameters = factor(
                Board(_structure(work.solver.facts(question.term)), names, question.term), question.term
            )
        else:
            steps = _rewrite(question)
    if steps:
        result.find_steps = lambda: steps
        if not isinstance(question, Express):
            alternatives = isinstance(question, ApplyRules) and not question.rules
            result.outcome = Outcome("exact", steps[0 if alternatives else -1].expression)
        scalars = [step.expression for step in steps if not row_variables(step.expression)]
        work.provide([question.term, *scalars] if scalars else [], formulas=False)


def _structure(facts: Sequence[Fact]) -> list[Fact]:
    return [fact for fact in facts if not isinstance(fact, Relation)]


def _rewrite(question: ApplyRules) -> list[Step]:
    names = question.knowledge.names
    others = [Prob(names.literal(variable, 0)) for variable in list(names.variables.values())[:8]]
    board = Board(_structure(list(question.knowledge.facts)), names, add([question.term, *others]))
    steps = [] if question.rules else each_rule(board, question.term)
    for rule, span in question.rules:
        try:
            steps.append(apply_rule(board, question.term, steps[-1].expression if steps else question.term, rule))
        except NotApplicableError as error:
            raise InputError(str(error), span) from None
    if not steps:
        raise InputError("no rule applies to this", question.span)
    return steps


def _express(question: Express, work: Work) -> list[Step]:
    """The solver takes each allowed probability as a parameter. The stated numbers come in only if they must."""
    names = question.knowledge.names
    leaves = [names.instantiate(prob, world) for prob in question.using for world in worlds(row_variables(prob))]
    symbols = {sympy.Symbol(f'"{i}'): leaf for i, leaf in enumerate({leaf.identity: leaf for leaf in leaves}.values())}
    stated = work.solver.facts(question.term, *leaves)
    terms = [(world, names.instantiate(question.term, world)) for world in worlds(row_variables(question.term))]
    for facts in dict.fromkeys([tuple(_structure(stated)), stated]):
        knowledge = Knowledge()
        knowledge.names = names
        knowledge.add([*facts, *(Relation(leaf, "=", symbol) for symbol, leaf in symbols.items())])
        solver = Solver(knowledge)
        if solver.inconsistent() is None and all(solver.value(term) is not None for _, term in terms):
            break
    else:
        solver = solver if solver.inconsistent() is None else work.solver
        rows = [Row(world, term, outcome_of(solver, term)) for world, term in terms]
        sum_up(work, rows)
        if work.result.status == "undetermined":
            advise(work, solver, rows)
            work.result.find_witnesses = tuple
        return []

    hints = [Relation(leaf, ">=", ZERO) for leaf in leaves]  # They say nothing, but show which variables are causes.

    def spelt(term: Expr) -> Expr:
        return rewrite(term, symbols.get)

    found = express(
        lambda: Board([*_structure(stated), *hints], names, add([question.term, *leaves])), question.term, leaves
    )
    if found is None:
        lines = Deriver(solver.facts(question.term), names, question.term, solver.value).derive(question.term)
        steps = [
            replace(step, goal=spelt(step.goal), expression=spelt(step.expression), parts=(), substeps=())
            for step in lines
        ]
        steps = [
            step
            for step, before in zip(steps, [None, *steps], strict=False)
            if CODE(step.expression) not in (CODE(step.goal), before and CODE(before.expression))
        ] or steps
        found = steps, [spelt(written(solver.value(term))) for _, term in terms]
    steps, formulas = found
    for (_, term), formula in zip(terms, formulas, strict=True):
        if solver.value(subtract(term, formula)) != 0:
            raise InternalError(f"the solver does not agree that {CODE(term)} = {CODE(formula)}")
    sum_up(
        work,
        [Row(world, term, Outcome("exact", formula)) for (world, term), formula in zip(terms, formulas, strict=True)],
    )
    return steps
