"""What the facts leave of the parameters, once each law integrates to 1 and each stated probability has its value."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from symprob.algebra.calculus.isolation import all_of, simply
from symprob.algebra.calculus.neatness import neat
from symprob.algebra.calculus.piecewise import Branches
from symprob.algebra.calculus.regions import ZERO, Condition, Region, Signs
from symprob.algebra.calculus.solutions import Solution, solutions
from symprob.errors import LimitError
from symprob.model.graph import is_structure
from symprob.model.laws.joint import Joint, Sources
from symprob.model.laws.letters import SIGNS, Letters
from symprob.model.laws.stated import Stated
from symprob.model.laws.validity import divides_by_zero, faults, totals, unreal
from symprob.model.laws.values import Values
from symprob.model.network import Network
from symprob.terms.expressions import Expr, subtract, variables_in
from symprob.terms.facts import Exclusion, Fact, Independence, Relation, as_relations
from symprob.terms.nodes import Law
from symprob.terms.variables import are_finite


class Use(NamedTuple):
    """A fact that fixed a parameter, with the model before it and after it. After None, no distribution is left."""

    fact: Stated | Relation
    before: Values
    after: Values | None


class Solutions:
    """`found` has the model in each solution. `rest` are the facts that are about listed variables with no table."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self.facts, self.sources, self.rest = facts, Sources(facts), list[Fact]()
        letters = Letters(facts)
        self.found = [own for region in letters.regions for own in self._narrowed(letters, [region])]
        self.uses: list[Use] = []
        for law in dict.fromkeys(self.sources.stated.values()):
            real = [new for own in self.found for new in self._where_real(own, law)]
            self.found = real or self.found  # With none, `_go_on` records the law as the fact that failed.
            self._go_on(law, [new for own in real for new in self._as_a_distribution(own, law)])
        for relation in self._relations():
            self._go_on(relation, [new for own in self.found for new in self.where(own, relation)])

    def _go_on(self, fact: Stated | Relation, found: list[Values]) -> None:
        if self.found and (not found or found[0].joint.letters.values != self.found[0].joint.letters.values):
            self.uses.append(Use(fact, self.found[0], found[0] if found else None))
        self.found = found

    def within(self, relations: Iterable[Fact]) -> list[Values]:
        """The model in one case of the parameters."""
        found = self.found
        for relation in (own for own in relations if isinstance(own, Relation)):
            found = [new for own in found for new in self.where(own, relation)]
        return found

    def where(self, values: Values, relation: Relation) -> list[Values]:
        gap = values.of(subtract(relation.left, relation.right))
        return self._narrowed(values.joint.letters, _with_signs(gap, SIGNS[relation.operator]), values)

    def _narrowed(
        self, letters: Letters, regions: Iterable[Region], before: Values | None = None, first: Collection[Expr] = ()
    ) -> list[Values]:
        """An equation is solved for one of the `first` if it can be."""
        regions = list(regions)
        if before is not None and [region.conditions for region in regions] == [before.region.conditions]:
            return [before]
        symbols = [x for x in reversed(letters.symbols.values()) if x not in letters.values]
        symbols.sort(key=lambda x: letters.plain(x) not in first)
        found: Iterator[Solution] = (own for region in regions for own in solutions(region, symbols))
        return [Values(Joint(self.sources, letters.at(solution))) for solution in found]

    def _where_real(self, values: Values, law: Stated) -> list[Values]:
        if divides_by_zero(values.joint, law):
            return []
        return self._narrowed(values.joint.letters, _without(values.region, unreal(values.joint, law)), values)

    def _as_a_distribution(self, values: Values, law: Stated) -> list[Values]:
        regions = [values.region]
        for total, _ in totals(values.joint, law):
            gaps = [branch._replace(value=None if branch.value is None else neat(branch.value - 1)) for branch in total]
            allowed = list(_with_signs(gaps, ZERO))
            regions = [own for region in regions for other in allowed for own in all_of(region, other.conditions)]
        found = []
        for own in self._narrowed(values.joint.letters, regions, values, law.scales):
            if divides_by_zero(own.joint, law):
                continue
            regions = _without(own.region, (fault for _, fault in faults(own.joint, law)))
            found += self._narrowed(own.joint.letters, regions, own)
        return found

    def _relations(self) -> Iterator[Relation]:
        sources = self.sources
        for fact in self.facts:
            if is_structure(fact) or isinstance(fact, Law) or not fact.variables:
                continue
            variables = variables_in(fact.left, fact.right) if isinstance(fact, Relation) else fact.variables
            needed = sources.unfolded(variables)
            if are_finite(sources.above(needed)) and (sources.missing(needed) or fact not in sources.cpts.others):
                self.rest.append(fact)
            elif (
                isinstance(fact, Independence) and not are_finite(variables) and any(e.is_variable for e in fact.events)
            ):
                self._check(fact)
            elif missing := sources.missing(needed):
                raise LimitError(f"a fact needs {missing}")
            elif isinstance(fact, Relation | Independence | Exclusion):
                yield from as_relations(fact)

    def _check(self, fact: Independence) -> None:
        """It may join laws that are otherwise apart, or say again what the network says."""
        sources = self.sources
        groups = [sources.above(sources.unfolded(v for e in group for v in e.variables)) for group in fact.groups]
        if not fact.given and sum(map(len, groups)) == len({v for group in groups for v in group}):
            return
        if not Network([other for other in self.facts if is_structure(other)], fact.variables).captures(fact):
            raise LimitError("symprob cannot tell what this independence says of a variable that has no list of values")


def _with_signs(gaps: Branches, signs: Signs) -> Iterator[Region]:
    for value, region in gaps:
        if value is not None and value.is_infinite:
            yield from [region] * (int(bool(value > 0)) * 2 - 1 in signs)
        elif value is not None:
            yield from simply(region, value, signs)


def _without(region: Region, others: Iterable[Region]) -> list[Region]:
    """As one region if the parts make one, as θ < 0, θ = 0 and θ > 0 do."""
    parts = _remainder(region, others)
    if len(parts) < 2:
        return parts
    hull = region
    for gap, signs in (condition for part in parts for condition in part.conditions):
        if (found := frozenset().union(*(part.signs(gap) for part in parts))) <= signs | ZERO:
            hull = hull.where(Condition(gap, signs | found)) or hull
    return parts if _remainder(hull, parts) else [hull]


def _remainder(region: Region, others: Iterable[Region]) -> list[Region]:
    parts = [region]
    for other in others:
        parts = [own for part in parts for own in _outside(part, other)]
    return parts


def _outside(region: Region, other: Region) -> Iterator[Region]:
    inside = [region]
    for condition in (own for own in other.conditions if own not in region.conditions):
        yield from (part for own in inside for way in condition.opposites for part in simply(own, *way))
        inside = [part for own in inside for part in simply(own, *condition)]
