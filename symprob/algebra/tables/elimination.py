"""Exact variable elimination over tables of integers."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from math import prod

from flint import fmpq

from symprob.algebra.tables.contraction import marginal
from symprob.algebra.tables.costs import MAX_BYTES, too_large
from symprob.algebra.tables.factors import places
from symprob.algebra.tables.scaled import Domains, ScaledTable

Evidence = Mapping[int, Collection[int]]


class Tables:
    """A network's tables. Nodes are 0, 1, ... with parents first.

    `weights[i]` is flat: the parents in order, then the node's own value, which changes fastest.
    An entry's probability is its weight over the total of its row. Evidence gives the values allowed to some nodes.

    >>> rain_and_grass = Tables([2, 2], [(), (0,)], [[1, 4], [9, 1, 1, 1]], [[5], [10, 2]])
    >>> rain_and_grass.probability({1: [0]})
    29/50
    """

    def __init__(
        self,
        sizes: Sequence[int],
        parents: Sequence[tuple[int, ...]],
        weights: Sequence[Sequence[int]],
        totals: Sequence[Sequence[int]],
    ) -> None:
        self.sizes, self.parents, self.weights, self.totals = sizes, parents, weights, totals
        self._prepared: dict[int, ScaledTable] = {}

    def conditional(self, query: Sequence[int], evidence: Evidence) -> list[int]:
        """Integers proportional to the joint of `query` and the evidence. All are 0 just when that is impossible.

        The nodes of `query` are distinct, and the last changes fastest.
        """
        shape = [self.sizes[v] for v in query]
        if (count := prod(shape)) * 100 > MAX_BYTES:
            raise too_large(count)
        domains = _domains(evidence)
        if not all(domains.values()):
            return [0] * count
        relevant = self._relevant(query, domains)
        if (rest := domains.keys() - relevant) and not self._possible(rest, domains):
            return [0] * count
        entries = marginal(self._tables(relevant), tuple(query), domains)
        if len(entries) == count:
            return entries
        joint = [0] * count
        for place, entry in zip(places(shape, tuple(map(domains.get, query))), entries, strict=False):
            joint[place] = entry
        return joint

    def probability(self, evidence: Evidence) -> fmpq:
        domains = _domains(evidence)
        if not all(domains.values()):
            return fmpq(0)
        tables = self._tables(self._ancestors(domains))
        return fmpq(sum(marginal(tables, (), domains)), prod([table.total for table in tables]))

    def _ancestors(self, nodes: Iterable[int]) -> dict[int, list[int]]:
        """These nodes and their ancestors, each with its children among them. Any other table sums to 1."""
        children: dict[int, list[int]] = {v: [] for v in nodes}
        found, parents = list(children), self.parents
        for v in found:
            for parent in parents[v]:
                if parent in children:
                    children[parent].append(v)
                else:
                    children[parent] = [v]
                    found.append(parent)
        return children

    def _relevant(self, query: Sequence[int], domains: Domains) -> set[int]:
        """The nodes whose tables are joined to the query by unobserved variables. The others make a constant."""
        children, parents = self._ancestors([*query, *domains]), self.parents
        seen = {v for v, values in domains.items() if len(values) == 1}
        reached = [v for v in query if v not in seen]
        seen.update(reached)
        relevant = set()
        for v in reached:
            for node in (v, *children[v]):
                if node not in relevant:
                    relevant.add(node)
                    for u in (node, *parents[node]):
                        if u not in seen:
                            seen.add(u)
                            reached.append(u)
        return relevant

    def _possible(self, observed: Collection[int], domains: Domains) -> bool:
        """Whether the constant that these nodes and their unobserved ancestors make is above 0.

        A table with no zero allows every value whatever its parents are, so a uniform one can stand in for it.
        """
        tables, seen = [], set(observed)
        waiting = self._tables(observed)
        for table in waiting:
            v = table.node
            if table.density < 1 and 0 in table.select(domains):
                tables.append(table)
                new = [u for u in self.parents[v] if u not in seen and u not in domains]
                seen.update(new)
                waiting += self._tables(new)
            elif len(domains.get(v, ())) != 1:
                tables.append(ScaledTable((v,), (table.size,), [1] * table.size, [table.size]))
        return not tables or any(marginal(tables, (), dict(domains)))

    def _tables(self, nodes: Iterable[int]) -> list[ScaledTable]:
        prepared = self._prepared
        return [prepared.get(v) or self._prepare(v) for v in nodes]

    def _prepare(self, v: int) -> ScaledTable:
        scope = (*self.parents[v], v)
        self._prepared[v] = table = ScaledTable(
            scope, tuple([self.sizes[u] for u in scope]), self.weights[v], self.totals[v]
        )
        return table


def _domains(evidence: Evidence) -> Domains:
    return {v: tuple(values if len(values) == 1 else sorted(set(values))) for v, values in evidence.items()}
