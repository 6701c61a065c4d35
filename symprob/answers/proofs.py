"""`prove`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise

from symprob.answers.answer import Work
from symprob.derive.proofs import Prover, decided_by_solver
from symprob.limits import TimeLimitError, time_limit
from symprob.model.names import Names
from symprob.model.questions import ProveChain, ProveFact
from symprob.solve.claims import Link, links_of, small_example
from symprob.solve.problem import Distribution
from symprob.solve.solver import Solver, example_of
from symprob.solve.witnesses import as_witness
from symprob.terms.events import Variable
from symprob.terms.expressions import ALPHA, Expr, Prob, Ratio, add, multiply, row_variables
from symprob.terms.facts import Fact, Independence, Relation
from symprob.terms.printer import Printable, Sign
from symprob.terms.results import Outcome, Step, Witness, Words

_FIRST_TRY_SECONDS = 1.0


def start(question: ProveChain | ProveFact) -> tuple[Printable, Words]:
    if isinstance(question, ProveFact):
        return question.claim, ("prove ", question.claim)
    links = zip(question.operators, question.sides[1:], strict=True)
    return question.sides[0], (
        "prove ",
        question.sides[0],
        *(word for sign, side in links for word in (Sign(sign), side)),
    )


def finish(question: ProveChain | ProveFact, work: Work) -> None:
    result, solver, names = work.result, work.solver, question.knowledge.names
    with work.budget.spend():
        if isinstance(question, ProveFact) and solver.separates(question.claim):
            links = defined = []
        else:
            links = list(links_of(question.claim, names) if isinstance(question, ProveFact) else _links(question))
            for link in links:
                facts = solver.facts(*link.terms)
                if (found := _counterexample([*facts, *link.broken()])) is not None:
                    result.outcome = Outcome("refuted")
                    sides = (link.relation.left, link.relation.right)
                    result.find_witnesses = work.later(partial(_witnesses, found, facts, names, sides), tuple)
                    return
            defined = [link for link in links if solver.allows(*link.defined())]
            if links and not defined and isinstance(question, ProveChain):
                result.outcome = Outcome("undefined", why=solver.why_undefined(add(links[0].terms)))
                return
    result.outcome = Outcome("proved")
    if isinstance(question, ProveChain):
        work.provide([term for link in defined for term in link.terms], formulas=False)
    admitted = partial(_admission, solver, question, defined)
    result.find_steps = work.later(lambda: _proof(solver, question, defined) or admitted(), admitted)


def _links(question: ProveChain) -> Iterator[Link]:
    for row in question.rows:
        sides = tuple(_in_row(question, side, row) for side in question.sides)
        for (left, right), operator in zip(pairwise(sides), question.operators, strict=True):
            yield Link(Relation(left, operator, right), tuple(side for side in sides if side not in (left, right)))


def _in_row(question: ProveChain, side: Expr, row: dict[Variable, int]) -> Expr:
    """α divides by the sum over the rows that share this row's condition."""
    names = question.knowledge.names
    if ALPHA not in side.args:
        return names.instantiate(side, row)
    weight = multiply(arg for arg in side.args if arg is not ALPHA)
    conditions = row_variables(*(Prob(other.given) for other in question.sides if isinstance(other, Prob)))
    rivals = [other for other in question.rows if all(other[variable] == row[variable] for variable in conditions)]
    return Ratio(names.instantiate(weight, row), add(names.instantiate(weight, other) for other in rivals))


def _counterexample(facts: Sequence[Fact]) -> Callable[[], Distribution] | None:
    """Small whole-number weights are easiest to check by hand, and often turn up where z3 would take long."""
    try:
        with time_limit(_FIRST_TRY_SECONDS):
            found = example_of(facts)
    except TimeLimitError:
        small = small_example(facts)
        return example_of(facts) if small is None else lambda: small
    return found and (lambda: small_example(facts) or found())


def _witnesses(
    find: Callable[[], Distribution], facts: Sequence[Fact], names: Names, sides: Sequence[Expr]
) -> list[Witness]:
    return [as_witness(find(), facts, names, sides)]


def _subjects(question: ProveChain | ProveFact) -> Sequence[Expr]:
    return question.sides if isinstance(question, ProveChain) else [Prob(event) for event in question.claim.events]


def _proof(solver: Solver, question: ProveChain | ProveFact, links: Sequence[Link]) -> list[Step]:
    terms = _subjects(question)
    prover = Prover(solver.facts(*terms), question.knowledge.names, terms, solver.value)
    if isinstance(question, ProveChain):
        return prover.chain(question.sides, question.operators)
    if isinstance(question.claim, Independence) and (steps := prover.independence(question.claim)):
        return steps
    links = links or list(links_of(question.claim, question.knowledge.names))
    return [step for link in links for step in prover.link(link.relation.left, "=", link.relation.right)]


def _admission(solver: Solver, question: ProveChain | ProveFact, links: Sequence[Link]) -> list[Step]:
    facts = solver.facts(*_subjects(question))
    links = links or (
        list(islice(links_of(question.claim, question.knowledge.names), 1)) if isinstance(question, ProveFact) else []
    )
    return [decided_by_solver(link.relation, facts) for link in links]
