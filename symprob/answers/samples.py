"""Questions about n variables, for a letter n. Each becomes a question about one of them, by a line that says why.

No engine can check that line for every n, so the gate checks it with the statements read again for n = 2 and n = 3.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy

from symprob.answers.asides import ByCalculus
from symprob.answers.gate import Gate
from symprob.answers.work import Work
from symprob.derive.rules import calculus as rules
from symprob.derive.rules import claims
from symprob.errors import InputError, LimitError
from symprob.limits import attempt
from symprob.model.graph import ancestors
from symprob.model.laws.recognition import spelt_law
from symprob.model.questions import Approximate, Evaluate, Locate, Maximise, ProveChain, Question, TakeLimit
from symprob.model.statistics import reduced, used_in
from symprob.solve.solver import Solver
from symprob.terms.comparisons import Compare
from symprob.terms.derivations import Step
from symprob.terms.events import TRUE, Event
from symprob.terms.expressions import (
    Call,
    Choice,
    Density,
    Expect,
    Expr,
    Integral,
    Power,
    Prob,
    Random,
    Sum,
    quantities,
    random_variables,
    rewrite,
    value_of,
    variables_in,
)
from symprob.terms.facts import Relation
from symprob.terms.nodes import Distributed
from symprob.terms.outcomes import Outcome, Words
from symprob.terms.statistics import Statistic
from symprob.terms.variables import Variable
from symprob.terms.writing import written

_SIZES, _EFFORT_FOR_A_SIZE = (2, 3), 8_000
_RESTS_ON = {"Cov": "E", "Corr": "Var"}
_NEEDS_SIZE = "this needs a value for the number of variables"


def finish(question: Question, work: Work, usual: Callable[[Any, Work], None]) -> None:
    knowledge, result = question.knowledge, work.result
    if isinstance(question, Approximate):  # It asks for each moment by itself.
        usual(question, work)
        return
    if not isinstance(question, Evaluate | Maximise | TakeLimit | ProveChain | Locate):
        if _statistics_behind(question, variables_in(*question.terms)):
            raise LimitError(_NEEDS_SIZE)
        usual(question, work)
        _doubt_examples(question, work)
        return
    found = [reduced(knowledge, term) for term in question.terms]
    if why := _lacking_moment(question, work):
        result.outcome = Outcome("undefined" if isinstance(question, Evaluate) else "unknown", why=why)
        return
    if isinstance(question, ProveChain):
        plain: Question = replace(question, sides=tuple(_with_formulas(question, own.term) for own in found))
    elif isinstance(question, Evaluate | Maximise | TakeLimit):
        plain = replace(question, term=_with_formulas(question, found[0].term))
    elif any(own.words for own in found):
        raise LimitError(_NEEDS_SIZE)
    else:
        plain = question
    powers = (part for own in found if own.words for part in own.term.atoms(Power))
    if any(part.args[1].free_symbols and quantities(part) for part in powers):
        work = replace(work, solver=ByCalculus(knowledge))  # The other engines have no probability to the power n.
    usual(plain, work)
    _doubt_examples(plain, work)
    if (result.status in ("exact", "approximate", "proved", "refuted")) and used_in(knowledge, *question.terms):
        rest = result.find_steps
        result.find_steps = work.later(lambda: _steps(question, plain, work, rest()), list)


def _lacking_moment(question: Question, work: Work) -> Words:
    """The rules for sums drop the covariances of independent terms, which are 0 only if they exist."""
    for part in quantities(*question.terms):
        if isinstance(part, Expect) and part.word in _RESTS_ON and reduced(question.knowledge, part).words:
            for moment in (Expect(_RESTS_ON[part.word], (operand,)) for operand in part.operands):
                with attempt():
                    own = work.solver.judge(reduced(question.knowledge, moment).term).outcome
                    if own.status == "undefined" or (own.value is not None and own.value.is_infinite):
                        return part, " needs ", moment, " to be finite"
    return ()


def _with_formulas(question: Question, term: Expr) -> Expr:
    """Within an integral over a member's range, its density and its distribution function have one formula each."""

    def change(node: Expr) -> Expr | None:
        if not isinstance(node, Integral) or not quantities(node.args[0]):
            return None
        _, x, low, high = node.args
        inside, place = question.knowledge.copy(), sympy.Symbol(x.name)
        inside.add(Relation(a, "<", b) for a, b in ((low, place), (place, high)) if not Sum(a, b).has(sympy.oo))
        solver = ByCalculus(inside)
        values = {part: solver.value(_at(part, x, place)) for part in quantities(node.args[0])}
        if any(value is None or value.has(Choice) for value in values.values()):
            return node
        formulas = {part: written(value).xreplace({place: x}) for part, value in values.items()}
        return Integral(rewrite(node.args[0], formulas.get), x, low, high)

    return rewrite(term, change) if term.has(Integral) and used_in(question.knowledge, *question.terms) else term


def _at(part: Expr, x: Expr, place: Expr) -> Expr:
    def moved(event: Event) -> Event:
        return event.with_sides(lambda side: rewrite(side, {x: place}.get)) if isinstance(event, Compare) else event

    if isinstance(part, Density):
        return Density(part.word, tuple(Random(moved(own.event)) for own in part.operands), part.given)
    return Prob(moved(part.event), part.given) if isinstance(part, Prob) else part


def _statistics_behind(question: Question, variables: Iterable[Variable]) -> list[Statistic]:
    statistics = question.knowledge.names.statistics
    return [statistics[v] for v in ancestors(variables, question.knowledge.parents) if v in statistics]


def _doubt_examples(question: Question, work: Work) -> None:
    """The engines do not tie a statistic to its members, so an example is no good where a fact has made that matter."""
    knowledge, result = question.knowledge, work.result
    if result.status not in ("undetermined", "refuted"):
        return
    facts = work.solver.facts(*question.terms)
    tied = [v for fact in facts if isinstance(fact, Relation) and fact.variables[1:] for v in fact.variables]
    members = {own.member for own in _statistics_behind(question, tied)}
    if not members.isdisjoint(ancestors((*variables_in(*question.terms), *tied), knowledge.parents)):
        result.find_steps = result.find_witnesses = result.find_needs = tuple
        result.notes = ()
        raise LimitError(_NEEDS_SIZE)


def _steps(question: Question, plain: Question, work: Work, rest: Sequence[Step]) -> list[Step]:
    knowledge, parts = question.knowledge, quantities(*question.terms)
    lines = [line for part in dict.fromkeys(parts) for line in first_lines(question, work, part)]
    laws = list(_laws(question, plain.terms))
    if isinstance(plain, Maximise | TakeLimit) and rest:
        *rest, last = rest
        is_whole = isinstance(last.goal, Call) and last.goal.operands[0] == plain.term
        rest = [*rest, replace(last, goal=work.result.question) if is_whole else last]
    if not isinstance(question, Evaluate) or not isinstance(plain, Evaluate) or not lines:
        return [*laws, *lines, *rest]
    whole = reduced(knowledge, question.term)
    first = Step(question.term, whole.term, rules.known.name, whole.words, is_checked=all(s.is_checked for s in lines))
    if whole.term != plain.term:
        put_in = Step(whole.term, plain.term, rules.known.name, ("the distribution function and the density of one",))
        rest = [*Gate(work.solver, [whole.term]).passed([put_in]), *rest]
    rest = [step for step in rest if not step.goal == step.expression == whole.term]
    is_same = (step.goal in (plain.term, whole.term) and not step.depth for step in rest)
    return [
        *laws,
        first,
        *(
            replace(s, goal=question.term, stands_alone=False) if same else s
            for s, same in zip(rest, is_same, strict=True)
        ),
    ]


def _laws(question: Question, terms: Sequence[Expr]) -> Iterator[Step]:
    knowledge = question.knowledge
    for variable in used_in(knowledge, *terms):
        if isinstance(fact := knowledge.mechanisms.get(variable), Distributed):
            own = knowledge.names.statistics[variable]
            what = "counts the successes of " if own.term != value_of(own.member) else "adds up "
            kind = (
                " independent trials"
                if own.term != value_of(own.member)
                else " independent variables of one distribution"
            )
            if own.word == "order":
                what, kind = f"is number {own.rank} in order of size among ", " independent uniform variables"
            if own.word == "drawn":
                what, kind = "counts the marked things among ", " that are not put back"
            words = (
                value_of(variable),
                " ",
                what,
                own.size,
                kind,
                ", so it is ",
                spelt_law(fact.family, fact.arguments),
            )
            yield Step(Prob(TRUE), Prob(TRUE), claims.conclusion.name, words, (fact,), is_remark=True)


def first_lines(question: Question, work: Work, part: Expr) -> list[Step]:
    """The line that takes a quantity to the first member, if it needs one."""
    found = reduced(question.knowledge, part)
    if not found.words:
        return []
    statistics = map(question.knowledge.names.statistics.__getitem__, used_in(question.knowledge, part))
    # No engine can list an order statistic or a random number of terms, so their formulas are cited.
    is_cited = any(own.word == "order" or random_variables(own.size) for own in statistics) or (
        isinstance(part, Density) and bool(part.operands[1:])
    )
    is_checked = is_cited or True in {_holds_for(question, work, part, found.term, size) for size in _SIZES}
    return [Step(part, found.term, rules.known.name, found.words, is_checked=is_checked, stands_alone=True)]


def _holds_for(question: Question, work: Work, part: Expr, term: Expr, size: int) -> bool:
    parts = quantities(*question.terms)
    with attempt(_EFFORT_FOR_A_SIZE), suppress(InputError):
        if question.resized is None or (value := work.solver.value(term)) is None:
            return False
        twin = question.resized(size)
        has_letters = isinstance(part, Prob) and bool(part.joint.parameters)
        solver, listed = (ByCalculus if has_letters else Solver)(twin.knowledge), quantities(*twin.terms)
        if len(listed) == len(parts) and not solver.inconsistent():
            goal = listed[parts.index(part)]
            return (
                Gate(solver, [Sum(goal, value, *question.knowledge.names.samples.values())])
                .passed([Step(goal, written(value), rules.known.name)])[0]
                .is_checked
            )
    return False
