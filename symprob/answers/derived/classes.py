"""`classes`, `recurrent`, `period` and the other questions about which states lead to which."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from symprob.answers.gate import Gate
from symprob.answers.work import Work
from symprob.derive.processes import classes, lines
from symprob.derive.processes.balance import detailed
from symprob.derive.rules import processes
from symprob.errors import LimitError
from symprob.model.processes.states import States
from symprob.model.questions import Classify
from symprob.solve.derived.chains import conditions_of
from symprob.solve.provisos import worth_saying
from symprob.terms.derivations import Step
from symprob.terms.expressions import Call, Expr, Label, Random
from symprob.terms.outcomes import Outcome, Words, joined
from symprob.terms.writing import written

Found = tuple[Expr, list[Step], Words]

_OF_PERIODS = ("period", "aperiodic")


def start(question: Classify) -> tuple[Expr, Words]:
    return Call.of(question.word, Random(question.about)), ()


def finish(question: Classify, work: Work) -> None:
    result, solver, word = work.result, work.solver, question.word
    chain = States(question.knowledge, [question.knowledge.names.timeless[question.about.variables[0]]], solver.value)
    if chain.slice.memory[1:]:
        raise LimitError("this is no Markov chain by itself: its next value depends on more than its last")
    conditions = conditions_of(solver, chain, has_loops=word in _OF_PERIODS)
    asked = range(len(chain.rows)) if question.about.is_variable else chain.where(question.about)
    own = [members for members in chain.classes if not {*members}.isdisjoint(asked)]
    periods = {chain.period(members) for members in own} - {0}
    if word == "period" and len(periods) != 1:
        said = ((classes.as_set(chain, members), f" has {chain.period(members) or 'none'}") for members in own)
        why = ("the classes differ, so ask about one state: ", *joined(said)) if periods else ("there is no way back",)
        result.outcome = Outcome("undefined", why=why)
        return
    value, steps, why = _periods(chain, word, own) if word in _OF_PERIODS else _of_classes(chain, word)
    result.outcome = Outcome("exact", value)
    result.find_provided = work.later(lambda: worth_saying(solver, conditions), lambda: list(conditions))
    steps.append(lines.line(result.question, written(value), processes.classes, *why, depth=0))
    result.find_steps = work.later(lambda: Gate(solver, settled={result.question: written(value)}).passed(steps), list)


def _yes_or_no(holds: bool) -> Expr:
    return Label("yes" if holds else "no")


def _periods(chain: States, word: str, own: Sequence[Sequence[int]]) -> Found:
    cyclic = [members for members in own if chain.period(members)]
    steps = [
        *(classes.classes(chain, own) if own[1:] or own[0][1:] else ()),
        *(classes.period(chain, m) for m in cyclic[:8]),
    ]
    greatest = max(map(chain.period, cyclic))
    if word == "aperiodic":
        return _yes_or_no(greatest == 1), steps, (f"the period is {greatest}",)
    return sympy.Integer(greatest), steps, ("the greatest common divisor of the lengths of the ways back",)


def _of_classes(chain: States, word: str) -> Found:
    if word == "reversible":
        return _reversible(chain)
    if word == "absorbing":
        found = [members[0] for members in chain.closed if not members[1:]]
        return classes.as_set(chain, found), [], ("those that stay where they are with probability 1",)
    steps, recurrent = classes.classes(chain, chain.classes), {i for members in chain.closed for i in members}
    if word == "irreducible":
        return (
            _yes_or_no(not chain.classes[1:]),
            steps,
            (f"there are {len(chain.classes)} classes" if chain.classes[1:] else "there is one class",),
        )
    if word == "classes":
        return Call.of("set", *(classes.as_set(chain, members) for members in chain.classes)), steps, ()
    return (
        classes.as_set(chain, [i for i in range(len(chain.rows)) if (i in recurrent) == (word == "recurrent")]),
        steps,
        (),
    )


def _reversible(chain: States) -> Found:
    """In the long run only the closed classes are seen."""
    faults = [fault for members in chain.closed if (fault := detailed(chain, members)[2])]
    if faults and (chain.positive or len(faults) < len(chain.closed)) and faults[0][0] in chain.rows[faults[0][1]]:
        raise LimitError("that depends on the letters, or on the class in which the chain starts")
    if not faults:
        weights = {i: weight for members in chain.closed for i, weight in detailed(chain, members)[0].items()}
        spelt = lines.listed([lines.spelt(weights[i], chain.decimals) for i in sorted(weights)])
        how = ("the weights ", *spelt) if len({*weights.values()}) > 1 else ("equal weights",)
        states = "recurrent states, and none for the rest" if len(weights) < len(chain.rows) else "states"
        return _yes_or_no(True), [], ("with ", *how, f" for the {states}, the flow of each move equals the flow back")
    i, j = faults[0]
    why = (
        " has no move back"
        if i not in chain.rows[j]
        else " is out of balance, by the weights that the other moves need"
    )
    return _yes_or_no(False), [], (*classes.drawn(chain, [i, j]), why)
