"""Whole numbers as shares of their sum, in lowest terms."""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd
from typing import Any

from flint import fmpz

# Past this many bits, FLINT repays the conversions.
_LONG = 600


def shares(weights: Sequence[Any]) -> list[tuple[int, int]]:
    """A numerator and a denominator for each weight. The weights are integers, Python's or FLINT's, and not all 0."""
    total = int(sum(weights))
    suspects = total
    if total.bit_length() > _LONG:
        # Whatever a weight shares with the total, so does their product. One long gcd then leaves only short ones.
        modulus, product = fmpz(total), fmpz(1)
        for weight in filter(None, weights):
            product = product * weight % modulus
        suspects = int(modulus.gcd(product))
    found = []
    for weight in map(int, weights):
        common = gcd(weight, suspects) if weight else total
        found.append((weight, total) if common == 1 else (weight // common, total // common))
    return found
