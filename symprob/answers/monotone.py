"""`prove` by comparing in every outcome, and then taking means. Markov's and Chebyshev's inequalities are so proved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symprob.answers.gate import Gate
from symprob.answers.steps import laid_out
from symprob.answers.work import Work
from symprob.derive.proofs.chains import tidied
from symprob.derive.proofs.extremes import parts_of
from symprob.derive.rules import claims, elementary, general
from symprob.model.expectations import mean
from symprob.solve.claims import Claim
from symprob.solve.pointwise import Pointwise, cases, integrand, is_beyond_moments, sure_event
from symprob.solve.solver import Solver
from symprob.terms.comparisons import Compare
from symprob.terms.derivations import Derivation, Step
from symprob.terms.evaluation import evaluate
from symprob.terms.events import TRUE, all_of
from symprob.terms.expressions import (
    ONE,
    TWO,
    ZERO,
    Call,
    Expect,
    Power,
    Prob,
    Random,
    Ratio,
    Sum,
    Vector,
    nodes,
    probabilities,
    subtract,
    variables_in,
)
from symprob.terms.facts import Fact, Relation
from symprob.terms.outcomes import WHERE, Outcome, Words
from symprob.terms.writing import written

_MAX_CASES = 6


def is_proved(work: Work, links: Sequence[Relation]) -> bool:
    solver, found = work.solver, list[Derivation]()
    subject = Sum(*(side for link in links for side in (link.left, link.right)))
    variables, facts = variables_in(subject), solver.facts(subject)
    if not variables or any(variable.is_finite for variable in variables) or solver.needs_calculus(subject):
        return False
    if not (probabilities(subject) or is_beyond_moments(subject) or any(map(sure_event, facts))):
        return False
    for link in links:
        for options in parts_of(link.left, link.operator, link.right):
            proofs = (prove(solver, Relation(*own)) for own in options for prove in (_by_outcomes, _by_range))
            if (proof := next(filter(None, proofs), None)) is None:
                return False
            found += proof
        found += [claims.remark(claims.conclusion, ("so ", Compare((link.left, link.right), (link.operator,))))] * any(
            isinstance(side, Call) for side in (link.left, link.right)
        )

    def steps() -> list[Step]:
        return Gate(solver, is_symbolic=True).passed(laid_out(solver, found, subject))

    work.result.outcome, work.result.find_steps = Outcome("proved"), work.later(steps, list)
    return True


def _needed(facts: Sequence[Fact], claim: Relation) -> list[Fact]:
    kept = list(facts)
    for fact in facts:
        rest = [other for other in kept if other is not fact]
        kept = rest if Pointwise(rest).follows(claim) else kept
    return kept


def _by_outcomes(solver: Solver, claim: Relation) -> list[Derivation] | None:
    if not Pointwise(facts := solver.facts(claim.left, claim.right)).follows(claim):
        return None
    pointwise = Pointwise(facts := tuple(_needed(facts, claim)))
    sides = [integrand(pointwise.unfolder.term(side)) for side in (claim.left, claim.right)]
    lines = [claims.remark(claims.conclusion, words, [fact]) for fact in facts for words in _of_a_square(fact)]
    marks = [node.event for node in nodes(Vector(*sides)) if isinstance(node, Random) and not node.event.is_variable]
    found = list(cases(pointwise, Vector(*sides))) if marks or claim.operator == "=" else [((), Vector(*sides))]
    if found[_MAX_CASES:]:
        return None
    if marks and not found[1:]:
        why = (marks[0], " always holds" if ONE in nodes(found[0][1].args[0]) else " never holds")
        is_plain = claim.left == Prob(marks[0]) and claim.right in (ZERO, ONE)
        if is_plain:
            return [
                *lines,
                Derivation(claim.left, [general.given(claim.right, words=why, facts=facts, sign=claim.operator)]),
            ]
    if marks:
        words: Words = ("a probability is the mean of an indicator, which is 1 where the event holds and 0 elsewhere",)
        lines.append(claims.remark(claims.conclusion, words))
    for known, both in found:
        left, right = map(tidied, both.args)
        place = ("where ", all_of(known), ": ") if known else ("in every outcome, ",)
        lines.append(claims.remark(claims.conclusion, (*place, Compare((left, right), (claim.operator,)))))
    words = (
        "taking the mean of each side",
        WHERE,
        *(", by the definition of variance",)
        * any(isinstance(node, Expect) and node.word == "Var" for node in nodes(Sum(claim.left, claim.right))),
    )
    line = elementary.tail_bound(claim.right, words=words, facts=facts, sign=claim.operator)
    return [*lines, Derivation(claim.left, [line])]


def _of_a_square(fact: Fact) -> Iterator[Words]:
    if isinstance(fact, Relation) and isinstance(fact.left, Expect) and isinstance(zero := sure_event(fact), Compare):
        square = Power(zero.sides[0], TWO)
        why = ", so by Markov's inequality it is above each positive number with probability 0"
        yield square, " is never negative and has mean 0", WHERE, why


def _by_range(solver: Solver, claim: Relation) -> list[Derivation] | None:
    """No distance from the middle of a range is more than half its length, and the mean is at least as central."""
    variance = claim.left
    if not isinstance(variance, Expect) or (variance.word, variance.given, claim.operator) != ("Var", TRUE, "<="):
        return None
    (x,), pointwise = variance.operands, Pointwise(solver.facts(claim.left, claim.right))
    ends = dict.fromkeys(
        side
        for event in pointwise.sure.values()
        for part in (event, *event.parts)
        if isinstance(part, Compare)
        for side in part.sides
        if not variables_in(side)
    )
    if len(ends) != 2:
        return None
    middle, most = (written(evaluate(Ratio(join, TWO))) for join in (Sum(*ends), subtract(*reversed(ends))))
    spread = mean(Power(subtract(x, middle), TWO))
    if not pointwise.follows(Relation(spread, "<=", Power(most, TWO))):
        return None
    if solver.counterexample(Claim(Relation(Power(most, TWO), "<=", claim.right))) is not None:
        return None
    gap = Power(subtract(mean(x), middle), TWO)
    is_equal = evaluate(subtract(Power(most, TWO), claim.right)).expand() == 0
    within = (x, " is within ", most, " of the middle of its range")
    lines = [
        general.algebra(subtract(spread, gap), words=("a shift does not change the variance",)),
        claims.at_least_zero.to(spread, words=("a square is never negative",), sign="<="),
        elementary.tail_bound(Power(most, TWO), words=within, facts=tuple(pointwise.sure), sign="<="),
        general.simplifying(claim.right, sign="=" if is_equal else "<="),
    ]
    return [Derivation(variance, lines)]
