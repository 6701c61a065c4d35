"""Densities and endless sums. Each part of a term becomes a formula, in cases where the parameters matter."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import sympy

from symprob.algebra.calculus.balls import certified
from symprob.algebra.calculus.isolation import all_of
from symprob.algebra.calculus.pieces import strips
from symprob.algebra.calculus.piecewise import Branch, Branches, is_a_point, joined, poles
from symprob.algebra.calculus.regions import NONZERO, ZERO, Condition, Region
from symprob.algebra.calculus.solutions import rising, sample
from symprob.errors import LimitError
from symprob.model.definitions import Unfolder
from symprob.model.graph import is_structure, within
from symprob.model.laws.solutions import Solutions
from symprob.model.laws.values import NoMeaningError, Values
from symprob.solve.problem import UNDEFINED, Distribution, Example, Judgement, Solve, exactly
from symprob.terms.comparisons import Compare
from symprob.terms.evaluation import evaluate
from symprob.terms.events import TRUE, leaves
from symprob.terms.expressions import (
    Density,
    Expect,
    Expr,
    Number,
    Power,
    Prob,
    Random,
    Summary,
    Summation,
    nodes,
    parameters,
    quantities,
    random_variables,
    rewrite,
    variables_in,
)
from symprob.terms.facts import Fact, Relation, Whole
from symprob.terms.functions import MAX_SCORE, Phi
from symprob.terms.nodes import Definition
from symprob.terms.outcomes import Outcome, Words
from symprob.terms.variables import Finite, Reals, are_finite
from symprob.terms.writing import tidy, written

_NEEDS = {"Corr": " needs finite variances that are not 0", "Cov": " needs finite means, and a product that has a mean"}


class CalculusProblem:
    def __init__(
        self,
        facts: Sequence[Fact],
        solve: Solve,
        whole: Sequence[Expr] = (),
        ends: Sequence[tuple[Expr, str, Expr]] = (),
    ) -> None:
        """The `whole` parameters are taken to be whole numbers, and the `ends` to be in order. The answers say so."""
        self._whole: list[Whole | Relation] = [*map(Whole, whole), *(Relation(*end) for end in ends)]
        self._facts, self._solve, self.solutions = facts, solve, Solutions([*facts, *self._whole])

    def covers(self, term: Expr) -> bool:
        return {variable for fact in self._facts for variable in fact.variables}.issuperset(variables_in(term))

    def example(self) -> Example | None:
        for values in self.solutions.found:
            letters = values.joint.letters
            if (point := sample(values.region, letters.free())) is None:
                continue
            if self.solutions.rest and self._solve(self._listed_facts(values), ()).example() is None:
                continue
            return partial(Distribution, [], letters.named(point))
        return None

    def _listed_facts(self, values: Values) -> list[Fact]:
        """What is said of the listed variables that have no unlisted cause."""
        sources, letters = self.solutions.sources, values.joint.letters
        everything = {variable for fact in self._facts for variable in fact.variables}
        kept = frozenset(v for v in everything if v.is_finite and are_finite(sources.above(sources.unfolded([v]))))
        shapes = (within(fact, kept) for fact in self._facts if is_structure(fact))
        facts = [*filter(None, shapes), *self.solutions.rest]
        if not {name for fact in facts for name in fact.parameters}:
            return facts
        fixed = (Relation(letters.plain(x), "=", written(letters.plain(value))) for x, value in letters.values.items())
        own = (fact for fact in self._facts if not fact.variables)
        return [*facts, *own, *fixed, *map(letters.relation, values.region.conditions)]

    def judge(self, term: Expr, enclosure: list[Expr] | None) -> Judgement:
        found = [self._judge(term, values, enclosure) for values in self.solutions.found]
        found = [judged for judged in found if judged.outcome.status != "undefined"] or found[:1]
        outcomes = list(dict.fromkeys(judged.outcome for judged in found))
        if len(outcomes) == 1:
            return found[0] if len(found) == 1 else Judgement(outcomes[0])
        if not all(outcome.value is not None and outcome.value.is_number for outcome in outcomes):
            raise LimitError("the facts leave the parameters several ranges, with a different formula in each")
        choices = tuple(sorted(outcome.value for outcome in outcomes if outcome.value is not None))
        return Judgement(Outcome("undetermined", None, (choices[0], choices[-1]), (True, True), choices=choices))

    def _judge(self, term: Expr, values: Values, enclosure: list[Expr] | None) -> Judgement:
        sources, letters = self.solutions.sources, values.joint.letters
        open_parts = [part for part in quantities(term) if sources.missing(sources.unfolded(variables_in(part)))]
        if open_parts and all(are_finite(sources.above(sources.unfolded(variables_in(p)))) for p in open_parts):
            settled = {part: values.term(part) for part in quantities(term) if part not in open_parts}
            plain = rewrite(term, settled.get)
            return self._solve(self._listed_facts(values), [plain]).judge(plain, enclosure)
        if term.is_Symbol and (value := letters.value(term)) is not None and letters.plain(value) == term:
            return _range_of(value, values)
        try:
            cases = values.of(term)
        except NoMeaningError as error:
            return Judgement(Outcome("undefined", why=(str(error),)))
        judged = judgement_of(joined(cases, values.region), values, term)
        if judged.outcome.status == "undefined":
            return Judgement(Outcome("undefined", why=_why_undefined(term, values)))
        return judged._replace(conditions=lambda: [*self._whole, *judged.conditions()])


def ends_of_letters(term: Expr, facts: Sequence[Fact]) -> list[tuple[Expr, str, Expr]]:
    """Whoever writes a sum from 2 to n means an n of at least 2, and whoever writes `E[s^N]` means an s above 0."""
    ends = (part.args[2:] for part in nodes(term) if isinstance(part, Summation))
    found = [(high, ">=", low) for low, high in ends if isinstance(low, Number) and [high] == [*parameters(high)]]
    operands = (operand for part in nodes(term) if isinstance(part, Expect) for operand in part.operands)
    powers = (own.args for operand in operands for own in nodes(operand) if isinstance(own, Power))
    bases = (base for base, exponent in powers if base.is_Symbol and random_variables(exponent))
    found += (
        (base, ">", written(sympy.S.Zero)) for base in bases if not any(base in fact.parameters for fact in facts)
    )
    return list(dict.fromkeys(found))


def whole_letters(term: Expr, facts: Sequence[Fact]) -> list[Expr]:
    """The letters that stand for a whole variable's value: after `=`, or by custom if they are from i to n."""
    if not (names := parameters(term)):
        return []
    stated = {name for fact in facts if fact.variables for name in fact.parameters}
    stated |= {fact.term for fact in facts if isinstance(fact, Whole)}
    unfolder = Unfolder(fact for fact in facts if isinstance(fact, Definition))
    found = [end for part in nodes(term) if isinstance(part, Summation) for end in part.args[2:]]
    events = (
        e for part in nodes(term) if isinstance(part, Prob | Expect) for e in (getattr(part, "event", TRUE), part.given)
    )
    for test in (leaf for event in events for leaf in leaves(unfolder.event(event)) if isinstance(leaf, Compare)):
        if all(_is_whole(side) for side in test.sides if random_variables(side)):
            found += (
                x for x in test.parameters if x.name in "ijklmn" or (test.operators == ("=",) and x in test.sides)
            )
    return [name for name in names if name in found and name not in stated]


def _is_whole(term: Expr) -> bool:
    def known(node: Expr) -> Expr | None:
        if not isinstance(node, Random):
            return None
        domain = node.event.variables[0].domain if node.event.is_variable else None
        is_real = isinstance(domain, Reals) or (
            isinstance(domain, Finite) and not all(v.number is not None and v.number.q == 1 for v in domain.values)
        )
        return sympy.Dummy(real=True) if is_real else sympy.Dummy(integer=True)

    return bool(evaluate(term, known).is_integer)


def _why_undefined(term: Expr, values: Values) -> Words:
    for part in (part for part in quantities(term) if isinstance(part, Prob | Summary)):
        if all(value is None for value, _ in values.of(part)):
            if all(value is None for value, _ in values.of(Prob(TRUE, part.given))):
                return "the condition ", part.given, " has probability 0, and no density either"
            for operand in (own for own in part.operands if not quantities(own)):
                if all(value is None for value, _ in values.where_real(operand, part.given)):
                    return operand, " has no real value, with a probability above 0"
            if part.word == "E":
                return part, " does not exist: its positive and its negative part are both infinite"
            return part, _NEEDS.get(part.word, " needs a finite mean")
    return ("this has no value for any distribution that fits the facts",)


def judgement_of(cases: Branches, values: Values, term: Expr) -> Judgement:
    letters, start = values.joint.letters, values.region
    defined = [Branch(certified(value), region) for value, region in cases if value is not None]
    if not defined:
        return UNDEFINED
    if any(value is not None and _is_far_out(value) for value, _ in defined):
        raise LimitError(f"this is over {MAX_SCORE} standard deviations from the mean")
    shared = [
        condition
        for condition in dict.fromkeys(own for _, region in defined for own in region.conditions)
        if condition not in start.conditions and all(r.signs(condition.gap) <= condition.signs for _, r in defined)
    ]
    first = [name for name in parameters(term) if letters.is_asked(name)]
    needs = [letters.relation(condition, first) for condition in shared]
    for value, region in defined:
        needs += (letters.relation(Condition(gap, NONZERO), first) for gap in poles(value, region))
    conditions = needs.copy
    if len(defined) == 1:
        return exactly(tidy(letters.plain(defined[0].value)))._replace(conditions=conditions)
    outside = [Branch(sympy.nan, region) for value, region in cases if value is None]
    if any(all_of(region, shared) for _, region in outside):
        raise LimitError("this is defined only on ranges of the parameters that lie apart")
    if isinstance(term, Density):  # It may be anything at a point where its formula changes.
        defined = [case for case in defined if not is_a_point(case.region, start)] or defined
    order = rising([case.region for case in defined], [letters.symbol(name) for name in first])
    ordered = sorted(defined, key=lambda case: order.index(case.region))
    if (zeros := [case for case in ordered if case.value == 0])[int(not isinstance(term, Density)) :]:
        ordered = [*(case for case in ordered if case.value != 0), zeros[0]]
    ordered = [*(case for case in ordered if case.value != ordered[-1].value), ordered[-1]]
    value = letters.in_cases(ordered, Region((*start.conditions, *shared)), first=first)
    return exactly(value)._replace(conditions=conditions)


def _is_far_out(value: Expr) -> bool:
    return any(own.is_number and abs(own.args[0]) > MAX_SCORE for own in value.atoms(Phi))


def _range_of(x: Expr, values: Values) -> Judgement:
    regions = [values.region]
    for other in (own for own in values.joint.letters.free() if own != x):
        regions = [strip.region for region in regions for strip in strips(_lifted(region, other), _FREE)]
    found = [strip for region in regions for strip in strips(_lifted(region, x), _FREE)]
    low, high = min(strip.low for strip in found), max(strip.high for strip in found)
    low, high = (sympy.ceiling(low), sympy.floor(high)) if x.is_integer else (low, high)
    reached = (end.is_finite and bool(all_of(values.region, [Condition(x - end, ZERO)])) for end in (low, high))
    return Judgement(Outcome("undetermined", None, (low, high), (next(reached), next(reached))))


_FREE = sympy.Dummy(real=True)


def _lifted(region: Region, x: Expr) -> Region:
    """SymPy would drop `x > 0` for a symbol that it knows to be positive."""
    return Region(Condition(gap.xreplace({x: _FREE}), signs) for gap, signs in region.conditions)
