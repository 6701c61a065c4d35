"""Questions about draws from one source, where their symmetry spares going through them one by one."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import suppress
from math import perm
from operator import itemgetter

from flint import fmpq

from symprob.algebra.tables.forward import Choose, States, apply, run
from symprob.model.cpts import Cpts
from symprob.model.definitions import Unfolder
from symprob.model.programs import Compiler
from symprob.model.samples import Item, Layout, Sample, sample_of
from symprob.model.ties import anchored, as_distinct, is_about_ties, ties
from symprob.solve.engines.matches import Matches, MoreThanMatchesError
from symprob.solve.engines.occupancy import Occupancy
from symprob.terms.events import TRUE, Event, leaves
from symprob.terms.expressions import Expr, random_variables, value_of
from symprob.terms.variables import UnlistedError, Variable

Subject = Variable | Expr | Event
_FEW_BLOCKS = 5
_MANY_VALUES = 40
_FEW_TIED = 6


class Exchangeable:
    def __init__(self, cpts: Cpts) -> None:
        self._cpts = cpts
        self._samples: dict[Hashable, Sample] = {}
        self._patterns: dict[Hashable, States | None] = {}

    def joint(self, subjects: Sequence[Subject], given: Event) -> States | None:
        """The probability of each tuple of values, jointly with the condition. None if symmetry does not help."""
        items = _items(subjects, given)
        variables = (v for x in items for v in (x.variables if isinstance(x, Event) else random_variables(x)))
        sample = sample_of(self._cpts, variables, self._samples)
        if sample is None or len({draw for item in items for draw in sample.draws(item)}) < 2:
            return None
        with suppress(UnlistedError):
            pattern = sample.pattern(items[1]) if given is TRUE and len(subjects) == 1 else None
            if pattern is None:
                return _joint(sample, items, subjects, given)
            word, (table, draws) = pattern  # Each pair of birthdays is the same question.
            if (key := (sample, word, table, len(draws))) not in self._patterns:
                self._patterns[key] = _joint(sample, items, subjects, given)
            return self._patterns[key]
        return None

    def of_one_draw(self, event: Event) -> fmpq | None:
        """A draw from an urn is like the first, wherever it comes."""
        sample = sample_of(self._cpts, event.variables, self._samples)
        if sample is None or not sample.is_urn or len(sample.draws(event)) != 1:
            return None
        return fmpq(sum(sample.weights[i] for i, holds in sample.table(event) if holds), sum(sample.weights))


def _joint(sample: Sample, items: Sequence[Item], subjects: Sequence[Subject], given: Event) -> States | None:
    draws = list(dict.fromkeys(draw for item in items for draw in sample.draws(item)))
    is_uniform = not sample.is_urn and len({*sample.weights}) == 1
    if is_uniform and len(draws) <= _FEW_TIED and all(is_about_ties(sample, item) for item in items):
        return _by_ties(sample, draws, subjects, given)
    if given is TRUE and len(subjects) == 1 and not isinstance(subject := subjects[0], Variable):
        unfolder = Unfolder(sample.definitions.values())
        if fixed := anchored(sample, unfolder.event(subject) if isinstance(subject, Event) else unfolder.term(subject)):
            occupancy = Occupancy(sample, sample.layout([fixed[1]]))
            return occupancy.run(occupancy.ops([fixed[1]]), given) if occupancy.is_small else None
    given = as_distinct(sample, given) or given
    subjects = [(as_distinct(sample, s) or s) if isinstance(s, Event) else s for s in subjects]
    layout = sample.layout(items := _items(subjects, given))
    if sample.is_urn and len(layout.blocks) > _FEW_BLOCKS:
        with suppress(MoreThanMatchesError):
            matches = Matches(sample)
            return run(matches.ops(subjects), {matches.event(given): {True}}, fmpq(1))
    if _is_worth_it(sample, layout, items) and (occupancy := Occupancy(sample, layout)).is_small:
        if given is TRUE and len(subjects) == 1 and isinstance(subjects[0], Event):  # A condition drops states early.
            chance = occupancy.run([], subjects[0]).get((), fmpq(0))
            return {(holds,): share for holds, share in ((True, chance), (False, 1 - chance)) if share}
        return occupancy.run(occupancy.ops(subjects), given)
    return None


def _items(subjects: Sequence[Subject], given: Event) -> list[Item]:
    return [given, *(value_of(s) if isinstance(s, Variable) else s for s in subjects)]


def _by_ties(sample: Sample, draws: list[Variable], subjects: Sequence[Subject], given: Event) -> States:
    """One outcome stands for all those with the same draws equal."""
    size = len(sample.weights)
    ways = ((own, perm(size, len({*own}))) for own in ties(len(draws)))
    outcomes = [(own, fmpq(count, size ** len(draws))) for own, count in ways if count]
    choice = Choose((), 0, lambda *_: outcomes)
    compiler = Compiler(lambda draw: apply(itemgetter(draws.index(draw)), choice), sample.definitions)
    return run(compiler.ops(subjects), {compiler.event(given): {True}}, fmpq(1))


def _is_worth_it(sample: Sample, layout: Layout, items: Sequence[Item]) -> bool:
    """Going forward is quick for independent draws, unless it must go through them twice, or remember their values."""
    most = max(map(len, layout.blocks), default=0)
    if len(layout.blocks) > _FEW_BLOCKS or most < (2 if len(layout.classes) > _MANY_VALUES else 3):
        return False
    if sample.is_urn or len({group.table for group in layout.groups if group.draws[1:]}) > 1:
        return True
    parts = (
        part for item in (*items, *(f.term for f in sample.definitions.values())) for part in [sample.meaning(item)]
    )
    return any(sample.pattern(leaf) for part in parts if isinstance(part, Event) for leaf in leaves(part))
