"""Summing a product of tables: plan it, see that it fits, and take the quickest kind of arithmetic."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from decimal import Decimal
from math import prod
from typing import Any

from symprob.algebra.factors import SMALL, Factor, Scope, Sizes, sum_product
from symprob.algebra.ordering import HOPELESS, Step, improved, quick_order
from symprob.algebra.schedule import Pair, Schedule
from symprob.algebra.tables import Domains, Table, possible_values
from symprob.errors import LimitError
from symprob.limits import check_time
from symprob.progress import report

# What the tables may take of 2 GB.
MAX_BYTES = 1_500_000_000

# These count the entries of products.
_ENUMERATE = 64
_WORTH_PRUNING = 900
_WORTH_IMPORTING = 300_000
_LARGE = 400
_HEAVY = 50_000
_MAX_RESIDUE_BITS = 100_000

_TASK = "summing out variables"


def marginal(tables: list[Table], query: Scope, domains: Domains) -> list[int]:
    """The tables' product summed over all but the query, in which each variable takes the values in its domain.

    Every variable with more than one such value must come with its own table. `domains` may be narrowed further.
    """
    sizes, scopes, kept = _free(tables, query, domains)
    if len(sizes) < 8 and prod(sizes.values()) <= _ENUMERATE:
        return sum_product(_factors(tables, scopes, domains), kept, tuple([v for v in sizes if v not in kept]), sizes)
    order = quick_order(scopes, sizes, kept)
    answers = prod(map(sizes.__getitem__, kept))
    with_arrays = order.cost + answers > _WORTH_IMPORTING or "numpy" in sys.modules
    if with_arrays and order.cost > _WORTH_PRUNING * len(tables) and (narrower := possible_values(tables, domains)):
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
    modular = _modular_steps(schedule) if heavy and with_arrays else []
    if heavy and _memory(schedule, modular) > MAX_BYTES:
        raise too_large(max(map(schedule.entries, schedule.scopes)))
    return _run(schedule, [table.select(domains, with_arrays) for table in tables], modular, with_arrays)


def _free(tables: list[Table], query: Scope, domains: Domains) -> tuple[Sizes, list[Scope], Scope]:
    """The sizes of the variables that have several values, and the scopes and the query with only those."""
    sizes = {}
    for table in tables:
        v = table.node
        if (size := len(domains[v]) if v in domains else table.size) > 1:
            sizes[v] = size
    free = sizes.__contains__
    return sizes, [tuple(filter(free, table.scope)) for table in tables], tuple(filter(free, query))


def _factors(tables: list[Table], scopes: list[Scope], domains: Domains) -> list[Factor]:
    return [(scope, table.select(domains)) for scope, table in zip(scopes, tables, strict=True)]


def _run_small(steps: list[Step], factors: list[Factor], sizes: Sizes) -> list[int]:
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
        from symprob.algebra import arrays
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
    from symprob.algebra import arrays, residues

    given = {i: arrays.as_array(tables[i]) for i in _inputs(schedule, steps)}
    return residues.evaluate(schedule, steps, given, _TASK)


def _inputs(schedule: Schedule, steps: list[int]) -> set[int]:
    return {i for step in steps for i in schedule.steps[step - schedule.given][0]}.difference(steps)


def _modular_steps(schedule: Schedule) -> list[int]:
    """The steps that are quicker on residues and all that follow from them, if that is quicker in all."""
    bits = schedule.bits[-1]
    steps: dict[int, float] = {}
    for step, pair in schedule.pairs.items():
        saved = pair.time - _modular_time(pair, bits)
        if saved > 0 or not steps.keys().isdisjoint(schedule.steps[step - schedule.given][0]):
            steps[step] = saved
    if not steps or bits > _MAX_RESIDUE_BITS:
        return []
    converted = sum([_conversion_time(schedule, i, bits) for i in _inputs(schedule, [*steps])])
    combined = (_entries(schedule, -1) + 30) * bits / 23 * (100 + bits / 10)
    return [*steps] if sum(steps.values()) > converted + combined or _memory(schedule, []) > MAX_BYTES else []


def _conversion_time(schedule: Schedule, table: int, bits: float) -> float:
    own = schedule.bits[table]
    return _entries(schedule, table) * (15 + schedule.density[table] * (80 + own / 5 + bits / 23 * (2 + own / 100)))


def _modular_time(pair: Pair, bits: float) -> float:
    stack, rows, width, columns = (float(min(size, 1 << 50)) for size in pair.shape)
    moved = rows * width + width * columns
    each = 1.5 * moved + 3 * rows * columns + 0.1 * rows * width * columns + (50 if width > 1 else 0)
    return 50_000 + bits / 23 * stack * each


def _entries(schedule: Schedule, table: int) -> int:
    return min(schedule.entries(schedule.scopes[table]), 1 << 200)


def _memory(schedule: Schedule, modular: list[int]) -> float:
    """The most bytes in use at once. Most of a step's working copies are of pointers or floats."""
    deferred, converted = set(modular[:-1]), _inputs(schedule, modular)
    held = [0.0] * schedule.given
    live = peak = sum(_entries(schedule, i) * (40 + schedule.bits[i] * 0.8) for i in converted)
    for step, (inputs, _, _) in enumerate(schedule.steps, schedule.given):
        entries = _entries(schedule, step)
        each = 8 if step in deferred else 8 + schedule.density[step] * (40 + schedule.bits[step] / 7)
        held.append(entries * each * (4 if modular and step == modular[-1] else 1))
        live += held[-1]
        peak = max(peak, live + 16 * entries + 8 * sum(_entries(schedule, i) for i in inputs))
        live -= sum(held[i] for i in inputs)
    return peak


def too_large(entries: int) -> LimitError:
    count = f"{entries:,}" if entries < 10**12 else f"about {Decimal(entries):.0e}"
    return LimitError(f"the exact answer needs a table of {count} entries, which will not fit in 2 GB")
