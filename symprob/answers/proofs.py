"""`prove`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import sympy

from symprob.answers import monotone, regions, tail_sums
from symprob.answers.claims import passed_and_kept, prover_for, subject_of
from symprob.answers.gate import Gate
from symprob.answers.refutations import is_defined, is_refuted, is_refuted_by_path
from symprob.answers.separable import by_summing
from symprob.answers.steps import laid_out
from symprob.answers.sums import over_any_values
from symprob.answers.work import Work
from symprob.derive.proofs.binomials import by_factorials
from symprob.derive.proofs.prover import decided_by_solver
from symprob.errors import LimitError
from symprob.model.expectations import as_polynomial, regression
from symprob.model.questions import ProveChain, ProveFact
from symprob.solve.claims import Claim, claims_of
from symprob.solve.conditions import domain
from symprob.solve.identities import fit_uniform, is_defined_if_uniform, is_identity, needs_of
from symprob.solve.provisos import worth_saying
from symprob.solve.solver import Solver
from symprob.terms.comparisons import Compare
from symprob.terms.derivations import Step
from symprob.terms.evaluation import evaluate
from symprob.terms.events import all_of
from symprob.terms.expressions import (
    ALPHA,
    ZERO,
    Binding,
    Call,
    Expect,
    Expr,
    Prob,
    Random,
    Ratio,
    Sum,
    add,
    multiply,
    nodes,
    parameters,
    probabilities,
    quantities,
    row_variables,
    subtract,
    value_of,
    variables_in,
)
from symprob.terms.facts import Fact, Independence, Relation, Whole
from symprob.terms.outcomes import Outcome, Words, joined
from symprob.terms.printer import Printable, Sign
from symprob.terms.variables import Variable, are_finite

_FEW_VARIABLES, _FEW_ROWS = 3, 4


def start(question: ProveChain | ProveFact) -> tuple[Printable, Words]:
    if isinstance(question, ProveFact):
        return question.claim, ("prove ", question.claim)
    if question.alternatives:
        return question.sides[0], ("prove ", *joined(zip(question.alternatives), " or "))
    links = zip(question.operators, question.sides[1:], strict=True)
    return question.sides[0], (
        "prove ",
        question.sides[0],
        *(word for sign, side in links for word in (Sign(sign), side)),
    )


def finish(question: ProveChain | ProveFact, work: Work) -> None:
    result, solver, names = work.result, work.solver, question.knowledge.names
    if isinstance(question, ProveChain) and not are_finite(variables_in(*question.sides)):
        relations = [link.relation for link in _links(question)]
        if all(map(solver.holds_by_conditioning, relations)):
            result.outcome, whole = Outcome("proved"), list(map(Claim, relations))
            result.find_steps = work.later(
                partial(_proof, work, question, whole), partial(_admission, solver, question, whole)
            )
            return
        if any(isinstance(side, Binding) for side in question.sides) and tail_sums.is_proved(question, work):
            return
        if not are_finite(row_variables(*question.sides)):  # Two variables are equal if their mean square gap is 0.
            gaps = (Claim(Relation(regression(own.left, own.right), "=", ZERO)) for own in relations)
            if any(is_refuted(question, gap, work) for gap in gaps):
                return
            raise LimitError("the rules for conditional means do not give this")
        if regions.is_answered(question, work, finish) or (not question.method and monotone.is_proved(work, relations)):
            return
    if _is_decided_without_lists(question, work):
        return
    if isinstance(question, ProveChain) and _holds_by_graph(question, solver):
        result.outcome = Outcome("proved")
        result.find_provided = work.later(partial(_needs, question.sides, solver), partial(needs_of, question.sides))
        whole = list(map(Claim, question.links()))
        result.find_steps = work.later(
            partial(_proof, work, question, whole), partial(_admission, solver, question, whole)
        )
        return
    if isinstance(question, ProveChain) and (needs := _holds_by_factorials(question)):
        result.outcome = Outcome("proved")
        result.find_provided = work.later(partial(worth_saying, solver, needs), lambda: needs)
        found = [by_factorials(*pair) for pair in pairwise(question.sides)]
        result.find_steps = work.later(lambda: passed_and_kept(work, question, found, Gate(solver)), list)
        return
    if isinstance(question, ProveChain) and _holds_by_formulas(question, solver):
        result.outcome = Outcome("proved")
        work.provide(question.sides)
        whole = list(_links(question))
        result.find_steps = work.later(
            partial(_proof, work, question, whole), partial(_admission, solver, question, whole)
        )
        return
    if isinstance(question, ProveFact) and solver.separates(question.claim):
        links = defined = []
    elif isinstance(question, ProveFact) and _is_refuted_at_a_point(question, work):
        return
    else:
        links = list(claims_of(question.claim, names) if isinstance(question, ProveFact) else _links(question))
        if is_refuted_by_path(question, links, work) or any(is_refuted(question, link, work) for link in links):
            return
        defined = [link for link in links if is_defined(link, solver)]
        if links and not defined and isinstance(question, ProveChain):
            result.outcome = Outcome("undefined", why=solver.why_undefined(add(links[0].terms)))
            return
    result.outcome = Outcome("proved")
    if isinstance(question, ProveChain):
        terms = [term for link in defined for term in link.terms]
        if Sum(*question.sides).has(ALPHA):  # That α does not divide by 0 goes without saying.
            sides = [
                multiply(arg for arg in side.args if arg is not ALPHA) if ALPHA in side.args else side
                for side in question.sides
            ]
            terms = [names.instantiate(side, row) for row in question.rows for side in sides]
        work.provide(terms, formulas=False)
    result.find_steps = work.later(
        partial(_proof, work, question, defined), partial(_admission, solver, question, defined)
    )


def _is_decided_without_lists(question: ProveChain | ProveFact, work: Work) -> bool:
    """No search for a counterexample can serve a density, so such claims never reach one."""
    solver, subject = work.solver, subject_of(question)
    needs_calculus = solver.needs_calculus(subject)
    if isinstance(question, ProveFact) and (not needs_calculus or solver.separates(question.claim)):
        return False
    if not needs_calculus and (are_finite(variables_in(subject)) or (_is_quadratic(subject) and not question.method)):
        return False
    from symprob.answers import comparisons, dependence

    if isinstance(question, ProveChain):
        return comparisons.decided(question, work, [link.relation for link in _links(question)])
    claim = question.claim
    if isinstance(claim, Independence) and any(event.is_variable and not event.is_listed for event in claim.events):
        dependence.finish(question, claim, work)
        return True
    return comparisons.decided(question, work, [link.relation for link in claims_of(claim, question.knowledge.names)])


def _is_refuted_at_a_point(question: ProveFact, work: Work) -> bool:
    """Unlisted variables are dependent if two events about them are."""
    claim = question.claim
    if not isinstance(claim, Independence) or claim.given or any(v.is_finite for v in claim.variables):
        return False
    x, y = (Compare((value_of(group[0].variables[0]), ZERO), ("=",)) for group in claim.groups[:2])
    link = Relation(Prob(all_of((x, y), commas=True)), "=", multiply((Prob(x), Prob(y))))
    return all(event.is_variable for event in claim.events) and is_refuted(question, Claim(link), work)


def _is_quadratic(subject: Expr) -> bool:
    """Completing a square comes before Jensen's inequality in a course."""
    means = [part.operands[0] for part in quantities(subject) if isinstance(part, Expect)]
    terms = (powers for operand in means for _, powers in as_polynomial(operand))
    return not probabilities(subject) and all(
        sum(powers.values()) <= 2 and all(isinstance(base, Random) for base in powers) for powers in terms
    )


def _holds_by_graph(question: ProveChain, solver: Solver) -> bool:
    """With many variables, a search for a counterexample in each row is far more work than this."""
    is_small = len(variables_in(*question.sides)) <= _FEW_VARIABLES and len(question.rows) <= _FEW_ROWS
    if is_small or set(question.operators) != {"="}:
        return False
    facts = solver.facts(*question.sides)
    if not fit_uniform(facts) or not all(map(is_defined_if_uniform, question.sides)):
        return False
    return all(is_identity(facts, *pair) for pair in pairwise(question.sides)) or all(
        is_identity(facts, *link.terms[:2]) for link in _links(question)
    )


def _holds_by_factorials(question: ProveChain) -> list[Fact]:
    """An identity of binomial coefficients in letters holds where each has its factorials. These say where."""
    whole = Sum(*question.sides)
    choices = [node.operands for node in nodes(whole) if isinstance(node, Call) and node.name == "choose"]
    if set(question.operators) != {"="} or quantities(whole) or not parameters(whole) or not choices:
        return []
    gaps = (evaluate(subtract(*pair)) for pair in pairwise(question.sides))
    if any(sympy.gammasimp(sympy.expand(sympy.expand_func(gap))) != 0 for gap in gaps):
        return []
    limits = [Relation(low, "<=", high) for n, k in choices for low, high in ((ZERO, k), (k, n))]
    limits += (Relation(part, sign, ZERO) for part, sign in domain(whole) if not part.has(Call))
    return [*map(Whole, parameters(whole)), *(limit for limit in limits if limit.parameters)]


def _holds_by_formulas(question: ProveChain, solver: Solver) -> bool:
    """No engine can search over the k of `P(X = k)`, but each side may have a formula in it."""
    if set(question.operators) != {"="} or question.rows[1:]:
        return False
    if not any(prob.joint.parameters for prob in probabilities(*question.sides)):
        return False
    values: list[Expr] = list(map(solver.value, question.sides))
    return None not in values and all(
        b != 0 and sympy.gammasimp(sympy.powsimp(a / b)) == 1 for a, b in pairwise(values)
    )


def _needs(sides: Sequence[Expr], solver: Solver) -> list[Relation]:
    """Without a divisor that is only another way to write one of the others."""
    needs, facts = needs_of(sides), solver.facts(*sides)
    joints = [need.left for need in needs if isinstance(need.left, Prob)]
    stated = {Prob(event).identity for fact in facts if isinstance(fact, Relation) for event in fact.conditions}
    rows = solver.knowledge.names.rows
    needs = [need for need in needs if need.left not in joints or {row.identity for row in rows(need.left)} - stated]
    return [need for need in needs if need.left in joints or not any(is_identity(facts, need.left, j) for j in joints)]


def _links(question: ProveChain) -> Iterator[Claim]:
    for row in question.rows:
        sides = tuple(_in_row(question, side, row) for side in question.sides)
        for link in question.links(sides):
            yield Claim(link, tuple(side for side in sides if side not in (link.left, link.right)))


def _in_row(question: ProveChain, side: Expr, row: dict[Variable, int]) -> Expr:
    """α divides by the sum over the rows that share this row's condition."""
    names = question.knowledge.names
    if ALPHA not in side.args:
        return names.instantiate(side, row)
    weight = multiply(arg for arg in side.args if arg is not ALPHA)
    conditions = row_variables(*(Prob(other.given) for other in question.sides if isinstance(other, Prob)))
    rivals = [other for other in question.rows if all(other[variable] == row[variable] for variable in conditions)]
    return Ratio(names.instantiate(weight, row), add(names.instantiate(weight, other) for other in rivals))


def _proof(work: Work, question: ProveChain | ProveFact, links: Sequence[Claim]) -> list[Step]:
    if (
        isinstance(question, ProveChain)
        and question.operators == ("=",)
        and (steps := over_any_values(work.solver, question.sides[0], question.sides[1], question.span))
    ):
        return steps
    claim = question.claim if isinstance(question, ProveFact) else None
    if isinstance(claim, Independence) and (steps := by_summing(work.solver, claim)):
        return steps
    prover = prover_for(work, question, subject_of(question))
    method = question.method or ("paths" if work.result.is_question else None)
    if isinstance(question, ProveChain):
        found = prover.chain(question.sides, question.operators, question.rows, method)
    elif not (found := prover.fact(question.claim, method) or []):
        relations = [link.relation for link in links or claims_of(question.claim, question.knowledge.names)]
        found = [proof for relation in relations for proof in prover.link(relation.left, "=", relation.right)]
    rows = question.rows if isinstance(question, ProveChain) else ()
    asked = {term: None for link in links for term in link.terms if not row_variables(term)}
    gate = Gate(work.solver, asked, rows, is_symbolic=True)
    return passed_and_kept(work, question, found, gate) or _admission(work.solver, question, links)


def _admission(solver: Solver, question: ProveChain | ProveFact, links: Sequence[Claim]) -> list[Step]:
    subject = subject_of(question)
    claims: list[Fact] = [link.relation for link in links]
    claims += [question.claim] if not links and isinstance(question, ProveFact) else []
    return laid_out(solver, (decided_by_solver(claim, solver.facts(subject)) for claim in claims), subject)
