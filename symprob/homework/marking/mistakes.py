"""The usual mistakes, each a faulty rule: a small function from a probability to terms that it does not equal.

They are made of the sound rules in `derive`, so they apply to any problem.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from flint import fmpq

from symprob.derive.board import Board
from symprob.derive.moves import splits
from symprob.derive.rules import probability as rules
from symprob.homework.marking import distribution_mistakes
from symprob.homework.marking.faulty import Mistake, mistake, mistakes_in
from symprob.terms.events import TRUE, And, Event, Not, Or, all_of, any_of, conjuncts, disjuncts, negation
from symprob.terms.expressions import ONE, ZERO, Expr, Number, Prob, Product, Ratio, add, multiply, subtract

Events = Sequence[Event]
Terms = Iterator[Expr]
_MAX_PARTS = 4
_MAX_CASES = 16
_MAX_PARTITIONS = 6


def _without_each(terms: Sequence[Expr]) -> Terms:
    return (add([*terms[:i], *terms[i + 1 :]]) for i in range(len(terms)))


@mistake(
    "P(b | a) for P(a | b)",
    "That uses {instead} for {goal}, but the two are different: what is given and what is asked have changed places.",
)
def inverse(board: Board, goal: Prob) -> Terms:
    """P(a | b) → P(b | a)"""
    for evidence, rest in splits(conjuncts(goal.given)):
        yield board.p(evidence, (goal.event, *rest))


@mistake(
    "Bayes' rule without the priors",
    "That is {instead}, which leaves out the priors. Weight each likelihood by how common its case is.",
)
def base_rate_neglect(board: Board, goal: Prob) -> Terms:
    """P(h | e) → P(e | h) / (P(e | h) + P(e | ¬h)), or P(e | h) / P(e)"""
    if evidence := conjuncts(goal.given):
        for cases in _hypotheses(board, goal):
            likelihoods = [board.p(evidence, [case]) for case in cases]
            yield Ratio(likelihoods[0], add(likelihoods))
        yield Ratio(board.p(evidence, [goal.event]), board.p(evidence))


@mistake(
    "never divided by the evidence",
    "That uses the joint probability {instead} for {goal}. It still has to be divided by the probability "
    "of the condition.",
)
def joint_for_conditional(board: Board, goal: Prob) -> Terms:
    """P(a | b) → P(a ∧ b)"""
    for evidence, rest in splits(conjuncts(goal.given)):
        yield board.p((goal.event, *evidence), rest)


@mistake(
    "a condition dropped",
    "That uses {instead} for {goal}, which drops a condition that matters here.",
)
def ignored_evidence(board: Board, goal: Prob) -> Terms:
    """P(a | b ∧ c) → P(a | b)"""
    for _, kept in splits(conjuncts(goal.given)):
        yield board.p([goal.event], kept)


@mistake(
    "P(a) P(b) for P(a ∧ b)",
    "That uses {instead} for {goal}, which needs an independence that the facts do not give.",
)
def assumed_independence(board: Board, goal: Prob) -> Terms:
    """P(a ∧ b) → P(a) P(b), and P(a ∨ b) → 1 − P(¬a) P(¬b)"""
    event = _inward(goal.event)
    if len(parts := conjuncts(event)) > 1:
        yield multiply(Prob(part, goal.given) for part in parts)
    elif len(parts := disjuncts(event)) == 2:
        a, b = (Prob(part, goal.given) for part in parts)
        yield subtract(add((a, b)), Product(a, b))
    elif len(parts) > 2:
        yield subtract(ONE, multiply(Prob(negation(part), goal.given) for part in parts))


@mistake(
    "P(a) + P(b) for P(a ∨ b)",
    "That uses {instead} for {goal}, which needs the events to be exclusive; the facts do not say that they are.",
)
def assumed_exclusive(board: Board, goal: Prob) -> Terms:
    """P(a ∨ b) → P(a) + P(b), and P(a ∧ b) → 0"""
    if len(parts := disjuncts(_inward(goal.event))) > 1:
        yield add(Prob(part, goal.given) for part in parts)
    elif len(parts := conjuncts(_inward(goal.event))) > 1 and all(isinstance(part, Not) for part in parts):
        yield subtract(ONE, *(Prob(negation(part), goal.given) for part in parts))
    elif len(parts) == 2 and not any(isinstance(part, Not) for part in parts):
        yield ZERO


@mistake(
    "P(¬a) for P(a)",
    "That uses {instead} for {goal}: it is the probability of the opposite event.",
)
def complement(board: Board, goal: Prob) -> Terms:
    """P(a) → P(¬a)"""
    yield Prob(board.names.opposite(goal.event), goal.given)


@mistake(
    "1 − P(a | b) for P(a | ¬b)",
    "That uses {instead} for {goal}. Probabilities add up to 1 under one condition, not across different conditions.",
)
def complement_of_condition(board: Board, goal: Prob) -> Terms:
    """P(a | ¬b) → 1 − P(a | b)"""
    for flipped, rest in splits(conjuncts(goal.given)):
        if len(flipped) == 1:
            yield subtract(ONE, board.p([goal.event], (board.names.opposite(flipped[0]), *rest)))


@mistake(
    "total probability without a case, or without its weights",
    "That uses {instead} for {goal}. Total probability needs every case, each weighted by its own probability.",
)
def missing_term(board: Board, goal: Prob) -> Terms:
    """P(e) → P(e | h) P(h) alone, or P(e | h) + P(e | ¬h); and the same below the line in Bayes' rule"""
    if board.has_value(goal):
        return
    for cases in _partitions(board, goal):
        yield from _short_totals(board, goal, cases)
    if cells := _cells(board, goal):
        yield from _without_each(cells)
    if goal.given is not TRUE:
        top = rules.bayes(board.p, goal, conjuncts(goal.given)).expression.args[0]
        for cases in _hypotheses(board, goal):
            yield from (Ratio(top, bottom) for bottom in _short_totals(board, Prob(goal.given), cases))


@mistake(
    "a second update that still uses the first prior",
    "The first prior is still in use here. After an update, the posterior takes the prior's place "
    "everywhere, above and below the line.",
)
def stale_prior(board: Board, goal: Prob) -> Terms:
    """P(h | e1 ∧ e2) → the update on e2, with P(h) in some place where P(h | e1) belongs"""
    for second, first in splits(conjuncts(goal.given)):
        for cases in _hypotheses(board, goal) if first else ():
            likelihood = board.p(second, (goal.event, *first))
            fresh, *stale = _totals(board, second, cases, first)
            old, new = (Product(likelihood, board.p([goal.event], given)) for given in ((), first))
            yield from (Ratio(top, bottom) for top in (new, old) for bottom in stale)
            yield Ratio(old, fresh)
    for cases in _partitions(board, goal) if goal.given is not TRUE else ():
        if all(board.rank(case) < board.rank(goal.given) for case in cases):
            yield from _totals(board, [goal.event], cases, conjuncts(goal.given))[1:]


def routes(board: Board, goal: Prob) -> Terms:
    """Sound ways to the goal, in any part of which a mistake may be made."""
    event, evidence = _inward(goal.event), conjuncts(goal.given)
    if board.has_value(goal):
        return
    if evidence:
        yield rules.definition(board.p, goal, evidence).expression
        yield Ratio(Product(*_factors(board, evidence, [goal.event]), board.p([goal.event])), board.p(evidence))
        for cases in _hypotheses(board, goal):
            terms = [Product(*_factors(board, evidence, [case]), board.p([case])) for case in cases]
            yield Ratio(terms[0], add(terms))
        for second, first in splits(evidence):
            if first:
                prior = board.p([goal.event], first)
                top = Product(board.p(second, (goal.event, *first)), prior)
                other = board.p(second, (board.names.opposite(goal.event), *first))
                yield Ratio(top, add((top, Product(other, subtract(ONE, prior)))))
    for cases in _partitions(board, goal):
        yield add(Product(*_factors(board, conjuncts(event), (c, *evidence)), board.p([c], evidence)) for c in cases)
    if 1 < len(parts := conjuncts(event)) <= _MAX_PARTS:
        yield from (rules.chain(board.p, goal, order).expression for order in (parts, parts[::-1]))
        yield subtract(ONE, Prob(any_of(map(negation, parts)), goal.given))
    elif 1 < len(parts := disjuncts(event)) <= _MAX_PARTS:
        yield rules.inclusion_exclusion(goal, parts).expression
        yield rules.de_morgan(goal, all_of(map(negation, parts))).expression


def _factors(board: Board, events: Events, given: Events) -> list[Prob]:
    return [board.p([event], (*given, *events[:i])) for i, event in enumerate(events)]


def _hypotheses(board: Board, goal: Prob) -> Iterator[list[Event]]:
    """Partitions that start with the goal's event."""
    alternatives = board.alternatives(goal.event)
    return ([goal.event, *others] for others, _ in alternatives if len(others) < _MAX_CASES)


def _partitions(board: Board, goal: Prob) -> list[list[Event]]:
    """The cases of each other thing that a fact links to the goal's event."""
    linked = {variable for prob in board.about(goal.event) for variable in prob.variables}
    axes = [axis for axis in board.network.order if linked & {*axis.variables}]
    # A table ties all its variables into one node, but each is still a way to split the goal.
    tied = [v for axis in axes if board.tables for v in axis.variables if v not in goal.variables]
    axes = [axis for axis in axes if not {*axis.variables} & {*goal.variables}][:_MAX_PARTITIONS]
    tied = [v for v in tied if v.is_finite and len(v.values) <= _MAX_CASES and board.network.axis_of[v] not in axes]
    groups = [[axis] for axis in axes] + ([axes] if len(axes) > 1 else [])
    found = [cases for group in groups if (cases := board.cases(group, _MAX_CASES))]
    return found + [[board.names.literal(v, i) for i in range(len(v.values))] for v in tied[:_MAX_PARTITIONS]]


def _cells(board: Board, goal: Prob) -> list[Expr]:
    """The cells of a table that make up the goal."""
    tables = [table for table in board.tables if 2 < len(table) <= _MAX_CASES and goal.given is TRUE]
    space = board.logic.whole
    if space is None or not tables:
        return []
    inside = [cell for cell in tables[0] if not space.mask(cell.event) & ~space.mask(goal.event)]
    return inside if len(inside) > 1 else []


def _short_totals(board: Board, goal: Prob, cases: Events) -> Terms:
    terms = rules.total(board.p, goal, cases).expression.args
    yield from _without_each(terms)
    yield (unweighted := add(term.args[0] for term in terms))
    yield Ratio(unweighted, Number(fmpq(len(cases))))


def _totals(board: Board, events: Events, cases: Events, first: Events) -> list[Expr]:
    """Total probability with updated weights, and then with each mixture of those and the priors."""
    choices = [first, ()]
    mixtures = product(choices, repeat=len(cases)) if len(cases) < _MAX_PARTS else ([c] * len(cases) for c in choices)
    return [
        add(Product(board.p(events, (c, *first)), board.p([c], given)) for c, given in zip(cases, mixture, strict=True))
        for mixture in mixtures
    ]


def _inward(event: Event) -> Event:
    """De Morgan's laws, once."""
    if isinstance(event, Not) and isinstance(event.event, And | Or):
        opposites = tuple(map(negation, event.event.parts))
        return Or(opposites) if isinstance(event.event, And) else And(opposites)
    return event


# In the order that settles ties. The last two spoil numbers, not rules.
MISTAKES = {
    own.name: own
    for own in (
        *mistakes_in(globals()),
        *mistakes_in(vars(distribution_mistakes)),
        Mistake(
            "early-rounding",
            "right method, spoilt by a rounded intermediate",
            "The method is right, but a number was rounded too early. Keep fractions, or more digits, to the end.",
        ),
        Mistake("arithmetic", "right expression, wrong number"),
    )
}
