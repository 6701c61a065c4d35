"""Claims about entropies with no numbers. Each is linear in the joint entropies of sets of variables.

One holds if the gap between its sides is a sum of entropies and informations, since none of those is negative. The
entropy of a density can be, so that counts only within an information.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import sympy
from flint import fmpq

from symprob.algebra.linear.combinations import nonnegative_combination
from symprob.answers.gate.witnesses import checked
from symprob.answers.work import Work
from symprob.derive.processes import lines
from symprob.derive.rules import general, processes
from symprob.errors import LimitError
from symprob.limits import check_time
from symprob.model.information import entropy
from symprob.model.questions import ProveDerived
from symprob.solve.advice.witnesses import as_witness
from symprob.solve.derived.entropies import in_logarithms
from symprob.solve.enumeration import Enumeration
from symprob.solve.problem import Distribution
from symprob.solve.solver import Solver
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Step
from symprob.terms.derived import Information
from symprob.terms.evaluation import evaluate, holds
from symprob.terms.events import Each, all_of, conjuncts
from symprob.terms.expressions import ZERO, Expr, add, nodes, subtract, variables_in
from symprob.terms.facts import Independence, Relation
from symprob.terms.functions import to_fmpq, to_sympy
from symprob.terms.outcomes import Outcome, joined
from symprob.terms.variables import Reals, Variable, are_finite, count_worlds, worlds
from symprob.terms.writing import number

Form = dict[frozenset[Variable], fmpq]
_MOST_VARIABLES, _TRIES = 5, 400


def form_of(term: Expr) -> Form:
    """In joint entropies."""
    letters: dict[frozenset[Variable], Expr] = {}

    def joint(*groups: Sequence[Variable]) -> Expr:
        own = frozenset(variable for group in groups for variable in group)
        return letters.setdefault(own, sympy.Dummy()) if own else sympy.S.Zero

    def known(part: Expr) -> Expr:
        if (
            not isinstance(part, Information)
            or part.word == "KL"
            or not all(p.is_variable for p in conjuncts(part.given))
        ):
            raise LimitError("with no numbers, a claim is a sum of entropies and informations of whole variables")
        given, (first, *second) = part.given.variables, part.groups
        before = joint(first, given) - joint(given)
        return before - joint(first, *second, given) + joint(*second, given) if second else before

    weights = sympy.expand(evaluate(term, known)).as_coefficients_dict()
    if not {key for key, weight in weights.items() if weight} <= {*letters.values()}:
        raise LimitError("with no numbers, a claim is a sum of entropies and informations of whole variables")
    return {own: to_fmpq(weights[letter]) for own, letter in letters.items() if weights.get(letter)}


def prove(question: ProveDerived, work: Work) -> None:
    variables = variables_in(*question.sides)
    if len(variables) > _MOST_VARIABLES:
        raise LimitError(f"a claim about entropies has at most {_MOST_VARIABLES} variables")
    for variable in (v for v in variables if _may_have_a_density(v) and v in question.knowledge.definitions):
        raise LimitError(f"`{variable}` is a function of other variables, so it may have no joint density with them")
    unit = next(node.unit for side in question.sides for node in nodes(side) if isinstance(node, Information))
    pieces = _Pieces(work.solver, variables, unit)
    steps: list[Step] = []
    for link in question.links():
        if (own := pieces.proof(link)) is None:
            _refute(question, work, link, unit)
            return
        steps += own
    work.result.outcome, work.result.find_steps = Outcome("proved"), lambda: steps


def _may_have_a_density(variable: Variable) -> bool:
    return isinstance(variable.domain, Reals)


class _Pieces:
    """Each entropy and information of these variables, and which of them the facts make 0."""

    def __init__(self, solver: Solver, variables: Sequence[Variable], unit: str) -> None:
        self._variables, self._unit = variables, unit
        self.zero: dict[Expr, tuple[object, ...]] = {}
        self.all: list[Expr] = []
        definitions = solver.knowledge.definitions
        for places in product(range(4), repeat=len(variables)):
            check_time()
            first, second, given = (
                [v for v, place in zip(variables, places, strict=True) if place == i] for i in (1, 2, 3)
            )
            condition = tuple(map(Each, given))
            if first and not second and not any(map(_may_have_a_density, first)):
                self.all.append(term := entropy(first, condition, unit))
                if all(v in definitions and {*definitions[v].parents} <= {*given} for v in first):
                    self.zero[term] = (term, " = 0, since the condition decides it")
            elif first and second and places.index(1) < places.index(2):
                self.all.append(term := Information.of("I", [first, second], all_of(condition, commas=True), unit))
                if solver.separates(
                    claim := Independence((tuple(map(Each, first)), tuple(map(Each, second))), condition)
                ):
                    self.zero[term] = (term, " = 0, since ", claim)

    def _spelt(self, form: Form) -> Expr:
        order = sorted(form, key=lambda own: (form[own] < 0, sorted(map(self._variables.index, own))))
        return _sum([(form[own], entropy([v for v in self._variables if v in own], (), self._unit)) for own in order])

    def _certificate(self, gap: Form, *, is_equation: bool) -> list[tuple[fmpq, Expr]] | None:
        columns = [
            *((1, term) for term in (self.zero if is_equation else self.all)),
            *((-1, term) for term in self.zero),
        ]
        found = nonnegative_combination(gap.items(), [(sign, form_of(term).items()) for sign, term in columns])
        return None if found is None else [(weight, columns[j][1]) for weight, j in found]

    def proof(self, link: Relation) -> list[Step] | None:
        if link.operator not in ("=", "<=", ">="):
            return None
        high, low = (link.right, link.left) if link.operator == "<=" else (link.left, link.right)
        gap = high if low == ZERO else subtract(high, low)
        found = self._certificate(form_of(gap), is_equation=link.operator == "=") if form_of(gap) else []
        if found is None:
            return None
        rule, chain = processes.entropy, "in joint entropies, as the means of log P(a | b) = log P(a, b) − log P(b)"
        if not found:
            pairs = ((side, self._spelt(form_of(side))) for side in (link.left, link.right))
            steps = [
                lines.line(side, spelt, rule, chain, depth=0)
                for side, spelt in pairs
                if identity(side) != identity(spelt)
            ]
            return [*steps, lines.remark(rule, "so the two sides are the same", depth=0)]
        if gap in self.all and gap not in self.zero:
            return [lines.remark(rule, gap, _NEVER_NEGATIVE[gap.word], depth=0)]
        steps = [
            lines.line(gap, self._spelt(form_of(gap)), rule, chain, depth=0),
            lines.line(gap, _sum(found), general.algebra, "regrouping", depth=0),
        ]
        left = [(weight, term) for weight, term in found if term not in self.zero]
        if reasons := joined(self.zero[term] for _, term in found if term in self.zero):
            steps.append(lines.line(gap, _sum(left), rule, *reasons, depth=0))
        words = "no entropy or information is negative"
        return [
            *steps,
            *([replace(lines.line(gap, ZERO, rule, words, depth=0), sign=">=", above=_sum(left))] if left else ()),
        ]


_NEVER_NEGATIVE = {
    "H": " is a mean of terms −log p, and none is negative, since no probability is above 1",
    "I": " is the mean of −log(P(x) P(y) / P(x, y)); by Jensen's inequality that is at least −log 1, which is 0",
}


def _sum(terms: Sequence[tuple[fmpq, Expr]]) -> Expr:
    return add(lines.times(number(weight), term) for weight, term in terms)


def _refute(question: ProveDerived, work: Work, link: Relation, unit: str) -> None:
    """Among distributions that are even over a few cases, as exclusive-or is."""
    facts, chance = work.solver.facts(link.left, link.right), random.Random(0)
    variables = list(
        dict.fromkeys((*variables_in(link.left, link.right), *(v for fact in facts for v in fact.variables)))
    )
    cases = list(worlds(variables)) if are_finite(variables) and count_worlds(variables) <= _TRIES else []
    for attempt in range(_TRIES if cases else 0):
        check_time(10)
        chosen = chance.sample(
            cases, min(1 + attempt // 10 % 4 if attempt < 40 else chance.choice((2, 3, 4, 4)), len(cases))
        )
        values = [_value(side, chosen, unit) for side in (link.left, link.right)]
        found = Distribution([(case, sympy.Rational(1, len(chosen))) for case in chosen], {})
        if not holds(values[0], link.operator, values[1]) and Enumeration(found, facts).fits():
            witness = checked(as_witness(found, facts, question.knowledge.names, ()), facts)
            shown = witness._replace(values=tuple(zip((link.left, link.right), values, strict=True)))
            work.result.outcome, work.result.find_witnesses = Outcome("refuted"), [shown].copy
            return
    raise LimitError("this does not follow from the basic inequalities of entropy, but no counterexample was found")


def _value(term: Expr, cases: Sequence[dict[Variable, int]], unit: str) -> Expr:
    total = sympy.S.Zero
    for own, weight in form_of(term).items():
        counts = Counter(tuple(case[variable] for variable in own) for case in cases).values()
        total += to_sympy(weight) * sum(
            sympy.Rational(n, len(cases)) * sympy.log(sympy.Rational(len(cases), n)) for n in counts
        )
    return in_logarithms(total / sympy.log(2) if unit == "bits" else total)
