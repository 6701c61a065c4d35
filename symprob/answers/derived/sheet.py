"""The sheet on which derived numbers are worked out. Each is written in probabilities, which are derived as ever."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from symprob.answers.asides import worked_aside
from symprob.answers.earlier import Earlier
from symprob.answers.gate import Gate
from symprob.answers.work import Work
from symprob.caching import cached_property
from symprob.derive.processes import lines
from symprob.derive.rules import general
from symprob.model.questions import OfTerm, Question
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Rule, Step
from symprob.terms.expressions import Expr, Number, Over, parameters, quantities, rewrite, row_variables
from symprob.terms.facts import Fact, Relation
from symprob.terms.outcomes import AS_ABOVE, FOUND_ABOVE, FOUND_EARLIER, WHERE, found_in
from symprob.terms.printer import CODE
from symprob.terms.processes import Transition
from symprob.terms.rows import vector, written_out
from symprob.terms.writing import uses_decimals, written

_FIRST_FACTS = 50
Method = Callable[["Sheet", Expr], list[Step]]


def aside(steps: Iterable[Step]) -> list[Step]:
    """As a side calculation, with what it needs before it."""
    ordered = sorted(steps, key=lambda step: not step.depth)
    return [replace(step, depth=1, parts=(), stands_alone=step.stands_alone and step.depth > 0) for step in ordered]


class _SoFar(Earlier):
    """What the earlier parts found, and the probabilities that this one has."""

    def __init__(self, before: Mapping[Hashable, Expr]) -> None:
        super().__init__()
        self._before = before

    def results(self, question: Question) -> dict[Hashable, Expr]:
        return {**self._before, **super().results(question)}


class Sheet:
    """`method` gives the steps to one derived number. Those that have been worked out are `known`."""

    def __init__(self, work: Work, question: Question, method: Method) -> None:
        self.solver, self.question, self.names = work.solver, question, question.knowledge.names
        self._earlier = work.earlier.results(question) if work.earlier else {}
        self._work, self._method = replace(work, earlier=_SoFar(self._earlier)), method
        self.asked = question.term if isinstance(question, OfTerm) else None
        self.shown: dict[Hashable, Any] = {}  # what a method keeps, so as not to show the same work twice
        self.known: dict[Hashable, Expr] = {}
        self.done: set[Hashable] = set()  # work that later lines, and later parts, need not do again
        self.decimals = uses_decimals(*islice(_typed(question.knowledge.facts), _FIRST_FACTS))

    def checked(self, steps: Iterable[Step], settled: Mapping[Expr, Expr] | None = None) -> list[Step]:
        return Gate(self.solver, settled=settled).passed(steps)

    def steps_to(self, part: Expr) -> list[Step]:
        steps = self._method(self, part)
        self.known[identity(part)] = steps[-1].expression
        return steps

    def by_rows(self, term: Expr, method: Callable[[Expr], list[Step]] | None = None) -> list[Step]:
        rows = self.names.rows(term)
        steps = [step for row in rows for step in aside((method or self.steps_to)(row))]
        return [*steps, *self.gathered(term, [self.value(row) for row in rows], general.found, FOUND_ABOVE)]

    def without_sums(self, term: Expr, is_wanted: Callable[[Expr], bool] = lambda _: True) -> Expr:
        """With each such sum over values written out, and those within it."""

        def spelt(node: Expr) -> Expr | None:
            is_sum = isinstance(node, Over) and is_wanted(node)
            return rewrite(written_out(node, self.names.literal), spelt) if is_sum else None

        return rewrite(term, spelt)

    def cited_or_derived(self, part: Expr) -> list[Step]:
        if identity(part) in self.known:
            return []
        if (value := self._earlier.get(identity(part))) is None:
            return aside(self.steps_to(part))
        self.known[identity(part)] = value
        return [lines.line(part, value, general.found, FOUND_EARLIER)]

    def has_all(self, term: Expr) -> bool:
        """Whether each number in it has been found, here or in an earlier part. If so, they are `known`."""
        keys = list(map(identity, quantities(term)))
        if not all(key in self.known or key in self._earlier for key in keys):
            return False
        self.known |= {
            key: self._earlier[key] for key in keys if key not in self.known and not self.solver.is_derived(term)
        }
        return True

    def remember(self, steps: Sequence[Step]) -> None:
        """Later lines may put these values in."""
        self.known |= {identity(step.goal): step.expression for step in steps}
        assert self._work.earlier is not None
        self._work.earlier.enter(self.question, steps)

    def source_of(self, work: Hashable) -> str:
        return FOUND_ABOVE if work in self.done else FOUND_EARLIER * (work in self._earlier)

    def is_stated(self, prob: Expr) -> Relation | None:
        return self._stated.get(identity(prob))

    @cached_property
    def _stated(self) -> dict[Hashable, Relation]:
        facts = (fact for fact in self.question.knowledge.facts if isinstance(fact, Relation) and fact.entry)
        return {identity(fact.left): fact for fact in facts}

    def plainly(self, term: Expr) -> list[Step]:
        steps = worked_aside(self._work, self.question, term)
        if self._earlier:
            return steps
        return [replace(step, words=tuple(AS_ABOVE.get(word, word) for word in step.words)) for step in steps]

    def value(self, term: Expr) -> Expr:
        return written(self.solver.value(term), self.decimals)

    def gathered(self, goal: Expr, values: Sequence[Expr], rule: Rule, *words: object) -> list[Step]:
        """The line that gives a value for each row."""
        step = lines.line(goal, vector(values, goal), rule, *words, depth=0)
        labels = tuple(tuple(self.names.literal(v, i) for i in range(len(v.values))) for v in row_variables(goal))
        return [replace(step, labels=labels)]

    def expanded(self, opening: Sequence[Step], *, is_brief: bool = False) -> list[Step]:
        """From lines that end in an equal term, on to its value. A side calculation has its own needs before it.

        If it `is_brief`, it starts where the numbers are in, and has its reason there.
        """
        goal, term = opening[-1].goal, opening[-1].expression
        parts = [part for part in dict.fromkeys(quantities(term)) if self.solver.is_derived(part)]
        sides: list[Step] = []
        cited = False
        for part in parts:
            if (key := identity(part)) not in self.known and key in self._earlier:
                self.known[key], cited = self._earlier[key], True
            if key not in self.known:
                sides += aside(self.steps_to(part))
        plain = rewrite(term, lambda node: self.known[identity(node)] if node in parts else None)
        source = found_in(above=bool(sides) or not cited, earlier=cited)
        rest = self.finished(goal, plain, source if parts else None)
        if is_brief and (first := next((i for i, step in enumerate(rest) if step.goal == goal), None)) is not None:
            rest[first] = replace(
                rest[first],
                words=opening[-1].words,
                facts=opening[-1].facts and (*opening[-1].facts, *rest[first].facts),
            )
            return [*sides, *rest]
        opening = self.checked(step for step in opening if step.expression != goal)
        return [*opening, *sides, *rest] if goal is self.asked else [*sides, *opening, *rest]

    def finished(self, goal: Expr, plain: Expr, source: str | None) -> list[Step]:
        """The goal equals a term in plain probabilities, whose other numbers have that `source`."""
        if quantities(plain):
            steps = [
                replace(step, goal=goal, stands_alone=False) if step.goal == plain and not step.depth else step
                for step in self.plainly(plain)
            ]
            first = next(i for i, step in enumerate(steps) if step.goal == goal)
            if source and AS_ABOVE.keys().isdisjoint(steps[first].words):
                own = steps[first].words if WHERE in steps[first].words else (*steps[first].words, WHERE)
                steps[first] = replace(
                    steps[first],
                    words=(*own, f"; the rest {source}") if steps[first].words else (source,),
                )
            ending, value = steps[-1:], self.value(goal) if parameters(steps[-1].expression) else None
            if value is not None and not row_variables(goal) and len(CODE(value)) < len(CODE(steps[-1].expression)):
                ending.append(lines.line(goal, value, general.algebra, depth=0))
            return [*steps[:-1], *self.checked(ending)]
        steps = [] if source is None else [lines.line(goal, plain, general.found, *filter(None, [source]), depth=0)]
        value = plain if isinstance(plain, Number) else self.value(goal)
        if CODE(value) != CODE(plain) and (not value.free_symbols or len(CODE(value)) < len(CODE(plain)) - 2):
            steps.append(lines.line(goal, value, general.arithmetic, depth=0))
        return self.checked(steps)


def _typed(facts: Iterable[Fact]) -> Iterator[Expr]:
    for fact in facts:
        yield from [fact.right] if isinstance(fact, Relation) else ()
        yield from (term for row in fact.rows for term, _ in row.values()) if isinstance(fact, Transition) else ()
