"""What a schedule will take in memory, and which arithmetic will be quicker. Times are in nanoseconds."""

from __future__ import annotations

from decimal import Decimal

from symprob.algebra.tables.schedule import Pair, Schedule
from symprob.errors import LimitError

# What the tables may take of 2 GB.
MAX_BYTES = 1_500_000_000
PRIME_BITS = 23
_MAX_RESIDUE_BITS = 100_000


def inputs_of(schedule: Schedule, steps: list[int]) -> set[int]:
    """The tables that these steps take from outside."""
    return {i for step in steps for i in schedule.steps[step - schedule.given][0]}.difference(steps)


def modular_steps(schedule: Schedule) -> list[int]:
    """The steps that are quicker on residues and all that follow from them, if that is quicker in all."""
    bits = schedule.bits[-1]
    steps: dict[int, float] = {}
    for step, pair in schedule.pairs.items():
        saved = pair.time - _modular_time(pair, bits)
        if saved > 0 or not steps.keys().isdisjoint(schedule.steps[step - schedule.given][0]):
            steps[step] = saved
    if not steps or bits > _MAX_RESIDUE_BITS:
        return []
    converted = sum([_conversion_time(schedule, i, bits) for i in inputs_of(schedule, [*steps])])
    combined = (_entries(schedule, -1) + 30) * bits / PRIME_BITS * (100 + bits / 10)
    return [*steps] if sum(steps.values()) > converted + combined or memory(schedule, []) > MAX_BYTES else []


def _conversion_time(schedule: Schedule, table: int, bits: float) -> float:
    own = schedule.bits[table]
    return _entries(schedule, table) * (
        15 + schedule.density[table] * (80 + own / 5 + bits / PRIME_BITS * (2 + own / 100))
    )


def _modular_time(pair: Pair, bits: float) -> float:
    stack, rows, width, columns = (float(min(size, 1 << 50)) for size in pair.shape)
    moved = rows * width + width * columns
    each = 1.5 * moved + 3 * rows * columns + 0.1 * rows * width * columns + (50 if width > 1 else 0)
    return 50_000 + bits / PRIME_BITS * stack * each


def _entries(schedule: Schedule, table: int) -> int:
    return min(schedule.entries(schedule.scopes[table]), 1 << 200)


def memory(schedule: Schedule, modular: list[int]) -> float:
    """The most bytes in use at once. Most of a step's working copies are of pointers or floats.

    Zeros take no room, but how many there will be is a rough guess.
    """
    deferred, converted = set(modular[:-1]), inputs_of(schedule, modular)
    held = [0.0] * schedule.given
    live = peak = sum(_entries(schedule, i) * (40 + schedule.bits[i] * 0.8) for i in converted)
    for step, (inputs, _, _) in enumerate(schedule.steps, schedule.given):
        entries = _entries(schedule, step)
        each = 8 if step in deferred else 8 + min(1, 4 * schedule.density[step]) * (40 + schedule.bits[step] / 7)
        held.append(entries * each * (4 if modular and step == modular[-1] else 1))
        live += held[-1]
        peak = max(peak, live + 16 * entries + 8 * sum(_entries(schedule, i) for i in inputs))
        live -= sum(held[i] for i in inputs)
    return peak


def too_large(entries: int) -> LimitError:
    count = f"{entries:,}" if entries < 10**12 else f"about {Decimal(entries):.0e}"
    return LimitError(f"the exact answer needs a table of {count} entries, which will not fit in 2 GB")
