"""Summing a product of tables: plan it, see that it fits, and take the quickest kind of arithmetic."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from math import prod
from typing import Any

from symprob.algebra.tables.costs import MAX_BYTES, inputs_of, memory, modular_steps, too_large
from symprob.algebra.tables.factors import SMALL, Factor, Scope, Sizes, sum_product
from symprob.algebra.tables.ordering import HOPELESS, Bucket, improved, quick_order
from symprob.algebra.tables.scaled import Domains, ScaledTable, supports
from symprob.algebra.tables.schedule import Schedule
from symprob.limits import check_time
from symprob.progress import report

# These count the entries of products.
_ENUMERATE = 64  # in the whole joint, up to which no order is sought
_WORTH_PRUNING = 900  # for each table, from which impossible values are dropped first
_WORTH_IMPORTING = 300_000  # in all, from which numpy repays its import
_LARGE = 400  # in one step, from which it is split into pairs
_HEAVY = 50_000  # in all, from which every step is split, and memory and residues are considered

_TASK = "summing out variables"


def marginal(tables: list[ScaledTable], query: Scope, domains: Domains) -> list[int]:
    """The tables' product summed over all but the query, in which each variable takes the values in its domain.

    Every variable with more than one such value must come with its own table. `domains` may be narrowed further.
    """
    sizes, scopes, kept = _free(tables, query, domains)
    if len(sizes) < 8 and prod(sizes.values()) <= _ENUMERATE:
        return sum_product(_factors(tables, scopes, domains), kept, tuple([v for v in sizes if v not in kept]), sizes)
    order = quick_order(scopes, sizes, kept)
    answers = prod(map(sizes.__getitem__, kept))
    with_arrays = order.cost + answers > _WORTH_IMPORTING or "numpy" in sys.modules
    if with_arrays and order.cost > _WORTH_PRUNING * len(tables) and (narrower := supports(tables, domains)):
        domains.update(narrower)
        if not all(narrower.values()):
            return []
        sizes, scopes, kept = _free(tables, query, domains)
        order = quick_order(scopes, sizes, kept)
    order = improved(order, scopes, sizes, kept)
    if order.largest > HOPELESS:
        raise too_large(order.largest)
    steps = order.steps(scopes, kept)
    if order.largest <= _LARGE and answers <= _LARGE and order.cost <= _HEAVY:
        return _run_small(steps, _factors(tables, scopes, domains), sizes)
    schedule = Schedule(scopes, sizes, [table.bits for table in tables], [table.density for table in tables])
    heavy = order.cost + answers > _HEAVY
    schedule.follow(steps, 0 if heavy else _LARGE)
    modular = modular_steps(schedule) if heavy and with_arrays else []
    if heavy and memory(schedule, modular) > MAX_BYTES:
        raise too_large(max(map(schedule.entries, schedule.scopes)))
    return _run(schedule, [table.select(domains, with_arrays) for table in tables], modular, with_arrays)


def _free(tables: list[ScaledTable], query: Scope, domains: Domains) -> tuple[Sizes, list[Scope], Scope]:
    """The sizes of the variables that have several values, and the scopes and the query with only those."""
    sizes = {}
    for table in tables:
        v = table.node
        if (size := len(domains[v]) if v in domains else table.size) > 1:
            sizes[v] = size
    free = sizes.__contains__
    return sizes, [tuple(filter(free, table.scope)) for table in tables], tuple(filter(free, query))


def _factors(tables: list[ScaledTable], scopes: list[Scope], domains: Domains) -> list[Factor]:
    return [(scope, table.select(domains)) for scope, table in zip(scopes, tables, strict=True)]


def _run_small(steps: list[Bucket], factors: list[Factor], sizes: Sizes) -> list[int]:
    waiting = dict(enumerate(factors))
    for step, (inputs, kept, summed) in enumerate(steps, len(factors)):
        check_time()
        entries = sum_product(list(map(waiting.pop, inputs)), kept, summed, sizes)
        waiting[step] = kept, entries
    return entries


def _run(schedule: Schedule, tables: list[Any], modular: list[int], with_arrays: bool) -> list[int]:
    """Each table is a flat sequence or an array, and is let go once it is used."""
    scopes, sizes, pairs = schedule.scopes, schedule.sizes, schedule.pairs
    if with_arrays and pairs:
        from symprob.algebra.tables import arrays
    deferred = set(modular)
    done, whole = 0.0, sum([pair.time for step, pair in pairs.items() if step not in deferred])
    for step, (inputs, kept, summed) in enumerate(schedule.steps, schedule.given):
        check_time()
        if step in deferred:
            tables.append(_by_residues(schedule, modular, tables) if step == modular[-1] else None)
            continue
        if with_arrays and (pair := pairs.get(step)) and prod(pair.shape) > SMALL // 2:
            a, b = inputs
            tables.append(arrays.contract(arrays.as_array(tables[a]), arrays.as_array(tables[b]), pair))
        else:
            tables.append(sum_product([(scopes[i], _flat(tables[i])) for i in inputs], kept, summed, sizes))
        for i in inputs:
            tables[i] = None
        if step in pairs:
            done += pairs[step].time
            report(_TASK, done / whole)
    return list(_flat(tables[-1]))


def _flat(table: Any) -> Sequence[int]:
    flat: Sequence[int] = table if isinstance(table, (list, tuple)) else table.ravel().tolist()
    return flat


def _by_residues(schedule: Schedule, steps: list[int], tables: list[Any]) -> Any:
    from symprob.algebra.tables import arrays, residues

    given = {i: arrays.as_array(tables[i]) for i in inputs_of(schedule, steps)}
    return residues.evaluate(schedule, steps, given, _TASK)
