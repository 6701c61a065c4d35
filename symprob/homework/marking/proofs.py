"""Whether true steps add up to the proof that was asked for."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, pairwise
from math import prod

from symprob.errors import InputError
from symprob.homework.marking.steps import EQUALITIES, Link
from symprob.homework.marks import UnreadableError
from symprob.homework.problem import Task
from symprob.homework.reading.prose import Piece
from symprob.homework.reading.rows import by_rows
from symprob.homework.reading.working import Working
from symprob.language import statements
from symprob.model.independence import as_independence
from symprob.model.questions import ProveChain, ProveFact
from symprob.solve.claims import claims_of
from symprob.solve.engines import fits
from symprob.terms.comparisons import identity
from symprob.terms.events import variables_of
from symprob.terms.expressions import ZERO, Call, Expr, Negative, nodes, probabilities, subtract
from symprob.terms.facts import Independence

_MAX_SIDES = 60


def claim_holds(task: Task, claim: Piece, events: dict[str, str]) -> bool:
    """Whether an independence that the student states follows from the facts."""
    try:
        question = statements.ask(task.question.knowledge, task.vocabulary.statement(claim.text, events))
    except InputError as error:
        raise UnreadableError(error.message, claim.line, claim.text) from None
    assert isinstance(question, ProveFact)
    links = claims_of(question.claim, question.knowledge.names)
    return not any(fits([*task.truth.solver.facts(*link.terms), *link.broken()]) for link in links)


class Argument:
    """The student's steps as a graph, with an edge from each term to those that are said to be at least as large."""

    def __init__(self, task: Task, links: Sequence[Link]) -> None:
        self.task, self.links = task, links
        self._above: dict[Hashable, set[Hashable]] = defaultdict(set)
        for link in links:
            left, right, relation = identity(link.left.term), identity(link.right.term), link.right.relation
            if relation in EQUALITIES or relation[0] in "<!":
                self._above[left].add(right)
            if relation in EQUALITIES or relation[0] in ">!":
                self._above[right].add(left)

    def _reaches(self, start: Expr, end: Expr) -> bool:
        seen, waiting = set(), [identity(start)]
        while waiting:
            if (node := waiting.pop()) not in seen:
                seen.add(node)
                waiting += self._above[node]
        return identity(end) in seen

    def _shows(self, left: Expr, operator: str, right: Expr) -> bool:
        if operator[0] in "<>":
            return self._is_below(*((left, right) if operator[0] == "<" else (right, left)))
        zero = any(self._reaches(gap, ZERO) and self._reaches(ZERO, gap) for gap in _gaps(left, right))
        return zero or (self._reaches(left, right) and self._reaches(right, left))

    def _is_below(self, low: Expr, high: Expr) -> bool:
        """By a chain from one to the other, or by showing that the gap is a sum of things that are not negative."""
        if self._reaches(low, high):
            return True
        if isinstance(high, Call) and high.name == "min":
            return all(self._is_below(low, part) for part in high.operands)
        if isinstance(low, Call) and low.name == "max":
            return all(self._is_below(part, high) for part in low.operands)
        sides = (side.term for link in self.links for side in (link.left, link.right))
        plain = (term for term in sides if not any(isinstance(node, Negative) for node in nodes(term)))
        return any(self._reaches(term, subtract(high, low)) for term in plain)

    def _claims(self) -> Iterator[list[tuple[Expr, str, Expr]]]:
        """Sets of relations, any one of which would be the proof."""
        question = self.task.question
        if isinstance(question, ProveChain):
            rows = by_rows(question.sides, question.knowledge.names, self.task.term)
            yield [(a, sign, b) for row in rows for (a, b), sign in zip(pairwise(row), question.operators, strict=True)]
            return
        assert isinstance(question, ProveFact) and isinstance(question.claim, Independence)
        terms = {identity(side.term): side.term for link in self.links for side in (link.left, link.right)}
        found = [
            (left, "=", right)
            for left, right in combinations(list(terms.values())[:_MAX_SIDES], 2)
            if (stated := as_independence(left, right)) and _shape(stated) == _shape(question.claim)
        ]
        shown = [claim for claim in found if self._shows(*claim)]
        general = {identity(side.term) for link in self.links for side in (link.left, link.right) if side.general}
        for_all = any({identity(left), identity(right)} <= general for left, _, right in shown)
        if for_all or len(shown) >= _equations(question.claim):
            yield shown

    def is_complete(self) -> bool:
        return any(all(self._shows(*claim) for claim in claims) for claims in self._claims())

    def has_every_term(self) -> bool:
        """Whether one step has all the claim's probabilities, so that it may be the claim rearranged."""
        if not isinstance(self.task.question, ProveChain):
            return False
        sides = (side for left, _, right in next(self._claims()) for side in (left, right))
        needed = set(map(identity, probabilities(*sides)))
        steps: dict[Hashable, set[Hashable]] = defaultdict(set)  # A step has a link for each of its rows.
        for link in self.links:
            steps[link.left.text, link.right.text].update(map(identity, probabilities(link.left.term, link.right.term)))
        return any(needed <= found for found in steps.values())

    def only_restates(self, working: Working) -> bool:
        """Whether there is no step but the claim. A claim that is one rule needs only that rule's name."""
        claims = next(self._claims())
        stated = {frozenset((identity(left), identity(right))) for left, _, right in claims}
        about = {v for left, _, right in claims for prob in probabilities(left, right) for v in prob.variables}
        for link in self.links:
            pair = frozenset((identity(link.left.term), identity(link.right.term)))
            variables = {v for prob in probabilities(link.left.term, link.right.term) for v in prob.variables}
            if len(pair) == 2 and pair not in stated and (variables & about or not about):
                return False
        steps = self.task.answer.steps
        if not 0 < len(steps) <= len(claims):
            return True
        names = [f"{step.rule[:7]}|{re.escape(step.reason.partition(' (')[0])}" for step in steps]
        return not all(working.find(re.compile(name, re.I)) for name in names)


def _gaps(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    return subtract(left, right), subtract(right, left)


def _shape(fact: Independence) -> Hashable:
    return frozenset(frozenset(variables_of(group)) for group in fact.groups), frozenset(variables_of(fact.given))


def _equations(fact: Independence) -> int:
    """How many equations it comes to: one for two events, and more for variables with more values."""
    sizes = [prod(len(variable.values) for variable in variables_of(group)) for group in fact.groups]
    return (prod(sizes) - 1 - sum(size - 1 for size in sizes)) * sum(1 for _ in fact.conditions())
