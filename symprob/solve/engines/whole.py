"""Parameters that are whole numbers, by branch and bound over the problem in which they are real."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import sympy
from flint import fmpq

from symprob.algebra.polynomial.points import ANY
from symprob.errors import LimitError
from symprob.limits import attempt
from symprob.model.parameters import Definitions
from symprob.solve.engines.cases import over_cases, with_values
from symprob.solve.problem import UNDEFINED, Example, InexactError, Judgement, Problem, Solve
from symprob.terms.expressions import ONE, Expr, Latent, Negative, Number, add
from symprob.terms.facts import Fact, Relation, Whole
from symprob.terms.functions import UndefinedError
from symprob.terms.outcomes import Outcome
from symprob.terms.writing import written

_MAX_BRANCHES = 60
_FAR = Number(fmpq(10**6))
_TOO_MANY = "symprob cannot settle this for every whole number"


class WholeProblem:
    def __init__(self, facts: Sequence[Fact], terms: Sequence[Expr], solve: Solve) -> None:
        self._facts = [fact for fact in facts if not isinstance(fact, Whole)]
        self._counts = list(dict.fromkeys(fact.term for fact in facts if isinstance(fact, Whole)))
        self._terms, self._solve = terms, solve
        self._branches = 0

    def covers(self, term: Expr) -> bool:
        return True

    def _relaxed(self, limits: Sequence[Relation], *terms: Expr) -> Problem:
        return self._solve([*limits, *self._facts], [*self._terms, *terms])

    def _counted(self, example: Example, limits: Sequence[Relation]) -> dict[Expr, Expr]:
        definitions, values = Definitions([*limits, *self._facts]), example().parameters
        found = {count: definitions.evaluate(count) for count in self._counts}
        return {
            count: value.xreplace({name: values.get(name, ANY) for name in value.free_symbols})
            for count, value in found.items()
        }

    def _split(self, limits: Sequence[Relation], example: Example | None) -> Iterator[list[Relation]]:
        """Round a count that is not whole down and up. With none, part the least value of one from the rest."""
        self._branches += 1
        if self._branches > _MAX_BRANCHES:
            raise LimitError(_TOO_MANY)
        for count, value in self._counted(example, limits).items() if example else ():
            if not value.is_Integer:
                yield [*limits, Relation(count, "<=", written(sympy.floor(value)))]
                yield [*limits, Relation(count, ">=", written(sympy.floor(value) + 1))]
                return
        definitions = Definitions([*limits, *self._facts])
        count = next((count for count in self._counts if not definitions.evaluate(count).is_number), None)
        if count is None or (least := self._least(limits, count)).is_infinite:
            raise LimitError(_TOO_MANY)
        yield [Relation(count, "=", written(sympy.ceiling(least))), *limits]
        yield [*limits, Relation(count, ">=", written(sympy.ceiling(least) + 1))]

    def _least(self, limits: Sequence[Relation], count: Expr) -> Expr:
        """A bound from below. As a latent unknown, the count cannot come back as a formula."""
        enclosure, own = [-sympy.oo, sympy.oo], Latent("count")
        with attempt():
            outcome = self._relaxed([*limits, Relation(own, ">=", count)], own).judge(own, enclosure).outcome
            enclosure[0] = outcome.bounds[0] if outcome.bounds else enclosure[0]
        return enclosure[0]

    def example(self) -> Example | None:
        self._branches = 0
        return self._example([])

    def _example(self, limits: Sequence[Relation]) -> Example | None:
        try:
            found = self._relaxed(limits).example()
        except UndefinedError:
            return None
        except InexactError:
            return next(filter(None, map(self._example, self._split(limits, None))), None)
        if found is None or self._is_whole(found, limits):
            return found and with_values(found, limits)
        return next(filter(None, map(self._example, self._split(limits, found))), None)

    def _is_whole(self, example: Example, limits: Sequence[Relation]) -> bool:
        return all(value.is_Integer for value in self._counted(example, limits).values())

    def judge(self, term: Expr, enclosure: list[Expr] | None) -> Judgement:
        self._branches = 0
        limits: list[Relation] = []
        for count in self._counts:
            with attempt():
                limits += self._pinned(count, limits)
        self._branches = 0
        if enclosure is None and term.is_Symbol and self._varies(term, limits):
            return Judgement(Outcome("undetermined"))
        return self._judge(term, limits, is_top=True)

    def _varies(self, name: Expr, limits: Sequence[Relation]) -> bool:
        """Whether a parameter is free, by two examples. That is far less work than its bounds."""
        with attempt():
            if self._relaxed(limits, name).judge(name, None).outcome.value is None and (first := self._example(limits)):
                other = Relation(name, "!=", written(first().parameters.get(name, ANY)))
                return self._example([*limits, other]) is not None
        return False

    def _pinned(self, count: Expr, limits: Sequence[Relation]) -> list[Relation]:
        """The count's value, if only one whole number fits."""
        if (example := self._example(limits)) is None:
            return []
        value = written(self._counted(example, limits)[count])
        others = (Relation(count, sign, add((value, step))) for sign, step in ((">=", ONE), ("<=", Negative(ONE))))
        return [] if any(self._example([*limits, other]) for other in others) else [Relation(count, "=", value)]

    def _judge(self, term: Expr, limits: Sequence[Relation], is_top: bool = False) -> Judgement:
        try:
            problem = self._relaxed(limits, term)
            judged = problem.judge(term, [-sympy.oo, sympy.oo]) if is_top or problem.example() else UNDEFINED
        except UndefinedError:
            return UNDEFINED
        except InexactError:
            return over_cases(*(self._judge(term, branch) for branch in self._split(limits, None)))
        if judged.outcome.bounds is None:
            if is_top or judged.outcome.value is None:
                return judged
            found = self._example([*limits, Relation(term, "=", term)])
            return judged._replace(examples=(found, found)) if found else UNDEFINED
        for side, example in enumerate(judged.examples):
            if not (self._is_whole(example, limits) if example else self._is_approached(term, limits, judged, side)):
                return over_cases(*(self._judge(term, branch) for branch in self._split(limits, example)))
        low, high = (example and with_values(example, limits) for example in judged.examples)
        return Judgement(judged.outcome._replace(choices=()), (low, high))

    def _is_approached(self, term: Expr, limits: Sequence[Relation], judged: Judgement, side: int) -> bool:
        """Whether whole counts come as close to a bound as real ones: at one value of theirs, or ever farther out."""
        trials = [[Relation(count, ">=", _FAR)] for count in self._counts]
        if found := self._example(limits):
            trials.append(
                [Relation(count, "=", written(value)) for count, value in self._counted(found, limits).items()]
            )
        for trial in trials:
            if self._example([*trial, *limits]):
                bounds = self._relaxed([*trial, *limits], term).judge(term, [-sympy.oo, sympy.oo]).outcome.bounds
                if bounds and judged.outcome.bounds and bounds[side] == judged.outcome.bounds[side]:
                    return True
        return False
