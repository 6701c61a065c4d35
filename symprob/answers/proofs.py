"""`prove`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise

from symprob.algebra.calculus.beta import Approximate, as_shown
from symprob.answers.answer import Work
from symprob.answers.quantities import derive_steps
from symprob.derive.proofs import Prover, decided_by_solver
from symprob.errors import LimitError
from symprob.language.questions import ProveChain, ProveFact
from symprob.limits import TimeLimitError, time_limit
from symprob.model.names import Names
from symprob.solve.advice.witnesses import as_witness
from symprob.solve.claims import Link, links_of, small_example
from symprob.solve.problem import Distribution
from symprob.solve.solver import Solver, example_of
from symprob.terms.evaluation import COMPARE, is_zero
from symprob.terms.events import Is, Variable
from symprob.terms.expressions import ALPHA, Expr, Prob, Ratio, add, multiply, parameters, row_variables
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
            if any(_is_refuted(link, work) for link in links):
                return
            defined = [link for link in links if _is_defined(link, solver)]
            if links and not defined and isinstance(question, ProveChain):
                result.outcome = Outcome("undefined", why=solver.why_undefined(add(links[0].terms)))
                return
    result.outcome = Outcome("proved")
    if isinstance(question, ProveChain):
        work.provide([term for link in defined for term in link.terms], formulas=False)
    admitted = partial(_admission, solver, question, defined)
    result.find_steps = work.later(lambda: _proof(solver, question, defined) or admitted(), admitted)


def _values(link: Link, solver: Solver) -> list[Expr | None] | None:
    """The link's terms, if a network's tables give each a number or leave it undefined."""
    if solver.network(*link.terms) is None or parameters(*link.terms):
        return None
    values = list(map(solver.value, link.terms))
    return values if all(value is None or value.is_number for value in values) else None


def _is_defined(link: Link, solver: Solver) -> bool:
    values = _values(link, solver)
    return solver.allows(*link.defined()) if values is None else None not in values


def _is_refuted(link: Link, work: Work) -> bool:
    solver, sides = work.solver, link.terms[:2]
    facts, values = solver.facts(*link.terms), _values(link, solver)
    shown: Callable[[], Sequence[Witness]] = tuple
    if values is None:
        if (found := _counterexample([*facts, *link.broken()])) is None:
            return False
    else:
        left, right, *_ = values
        if (
            left is None
            or right is None
            or None in values
            or COMPARE[link.relation.operator](0 if is_zero(left - right) else left - right, 0)
        ):
            return False
        found = partial(_written_out, [*facts, *link.broken()])
        shown_sides = (as_shown(value) if value.has(Approximate) else value for value in (left, right))
        shown = partial(list, [Witness((), (), tuple(zip(sides, shown_sides, strict=True)))])
    work.result.outcome = Outcome("refuted")
    work.result.find_witnesses = work.later(partial(_witnesses, found, facts, solver.knowledge.names, sides), shown)
    return True


def _written_out(facts: Sequence[Fact]) -> Distribution:
    if (example := example_of(facts)) is None:
        raise LimitError("the distribution cannot be written out")
    return example()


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
    return (
        question.sides
        if isinstance(question, ProveChain)
        else [Prob(Is(variable, 0)) for variable in question.claim.variables]
    )


def _proof(solver: Solver, question: ProveChain | ProveFact, links: Sequence[Link]) -> list[Step]:
    terms = _subjects(question)
    if any(value is not None and value.has(Approximate) for link in links for value in _values(link, solver) or ()):
        return []  # Rounded numbers prove nothing.
    prover = Prover(
        solver.facts(*terms),
        question.knowledge.names,
        terms,
        solver.value,
        lambda term: derive_steps(solver, term, None),
    )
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
