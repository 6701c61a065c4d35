"""Steps on large dense tables, done in floating point modulo many primes and put together exactly.

Every float here is an integer below 2^53, so no sum or product is rounded, in whatever order BLAS works.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import repeat
from math import prod

import numpy as np
from flint import fmpz

from symprob.algebra.tables.arrays import Array, matrices
from symprob.algebra.tables.costs import PRIME_BITS
from symprob.algebra.tables.schedule import Schedule
from symprob.limits import check_time
from symprob.progress import report

# A residue is at most about 2^22 in size, so this many products of two stay below 2^53.
_RUN = 500
_LIMB_BITS = 16
_BATCH_ENTRIES = 1 << 18
_CACHED_ENTRIES = 1 << 16


def evaluate(schedule: Schedule, steps: list[int], tables: Mapping[int, Array], task: str) -> Array:
    """The table of the last of these steps. `tables` has those that they take from other steps."""
    primes = _primes(int(schedule.bits[steps[-1]]) + 2)
    batch = max(1, _BATCH_ENTRIES // max(schedule.entries(schedule.scopes[step]) for step in [*steps, *tables]))
    moduli = np.array(primes, float)[:, None]
    given = {number: _residues(table, primes, batch) for number, table in tables.items()}
    results = []
    for start in range(0, len(primes), batch):
        some = moduli[start : start + batch]
        done: dict[int, Array] = {}
        for step in steps:
            check_time()
            inputs = schedule.steps[step - schedule.given][0]
            left, right = (done.pop(i) if i in done else next(given[i]) for i in inputs)
            done[step] = _product(*matrices(left, right, schedule.pairs[step], (len(some),)), some)
        results.append(done[steps[-1]].astype(np.int32))
        report(task, min(1, (start + batch) / len(primes)))
    return _combine(np.concatenate(results), primes)


def _residues(table: Array, primes: tuple[int, ...], batch: int) -> Iterator[Array]:
    """The table's residues for each batch of primes in turn. Several batches at once make a quicker product."""
    flat = table.ravel()
    places = np.flatnonzero(flat.astype(bool))
    sparse = 0 < len(places) < len(flat) / 2
    limbs = _limbs((flat[places] if sparse else flat).tolist())
    moduli, powers = np.array(primes, float)[:, None], _powers(primes, len(limbs))
    group = batch * max(1, _BATCH_ENTRIES // limbs.shape[1] // batch)
    for start in range(0, len(primes), group):
        found = _product(powers[start : start + group], limbs, moduli[start : start + group])
        for row in range(0, len(found), batch):
            residues = found[row : row + batch]
            if sparse:
                residues, nonzero = np.zeros((len(residues), len(flat))), residues
                residues[:, places] = nonzero
            yield residues


def _product(left: Array, right: Array, moduli: Array) -> Array:
    """Matrix products, with one flat row of residues for each modulus."""
    if (width := left.shape[-1]) > _RUN:
        runs = (slice(start, start + _RUN) for start in range(0, width, _RUN))
        product = sum(_product(left[..., run], right[..., run, :], moduli) for run in runs)
    else:
        product = left * right if width == 1 else left @ right
    residues = np.reshape(product, (len(moduli), -1))
    inverses, length = 1 / moduli, _CACHED_ENTRIES // len(moduli) + 1
    for start in range(0, residues.shape[1], length):
        part = residues[:, start : start + length]
        multiples = part * inverses
        np.rint(multiples, out=multiples)
        multiples *= moduli
        part -= multiples
    return residues


def _limbs(entries: list[int]) -> Array:
    """A column of digits for each entry, the lowest first."""
    length = 2 * (max(entries).bit_length() // _LIMB_BITS + 1)
    data = b"".join(map(int.to_bytes, entries, repeat(length)))
    return np.frombuffer(data, ">u2").reshape(len(entries), -1).T[::-1].astype(float)


@lru_cache(64)
def _powers(primes: tuple[int, ...], count: int) -> Array:
    """What each digit's place is worth, modulo each prime."""
    moduli = np.array(primes, np.int64)
    powers = np.ones((count, len(primes)), np.int64)
    for i in range(1, count):
        powers[i] = (powers[i - 1] << _LIMB_BITS) % moduli
    return powers.T.astype(float)


def _combine(residues: Array, primes: tuple[int, ...]) -> Array:
    """The Chinese remainder theorem."""
    modulus = prod(primes)
    total = np.zeros(residues.shape[1], object)
    for prime, row in zip(primes, residues, strict=True):
        check_time()
        others = modulus // prime
        total += row.astype(object) * (others * pow(others, -1, prime))
    return total % modulus


@lru_cache(64)
def _primes(bits: int) -> tuple[int, ...]:
    """The largest primes below 2^PRIME_BITS, enough that their product passes 2^bits."""
    primes, product = [], 1
    for candidate in range((1 << PRIME_BITS) - 1, 2, -2):
        if product >> bits:
            break
        if fmpz(candidate).is_prime():
            primes.append(candidate)
            product *= candidate
    return tuple(primes)
