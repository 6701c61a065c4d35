"""What it means for a number to be right to the digits shown."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq

from symprob.terms.expressions import Expr, Negative, Number

# A calculator's digits after this many are noise.
JUDGED_DIGITS = 12
MIN_DIGITS = 2


class Numeral(NamedTuple):
    """A decimal as it was typed: how many significant `digits` it shows, and the worth of the last one judged."""

    value: fmpq
    digits: int
    unit: fmpq
    whole: bool
    cut: bool = False  # `0.1666…` is cut short, not rounded

    def shows(self, value: fmpq) -> bool:
        """Whether the value rounds to this. A tie may go either way."""
        gap = value - self.value
        return bool(abs(gap) * 2 <= self.unit or (self.cut and 0 < gap < self.unit))

    def is_next_to(self, value: fmpq) -> bool:
        """Whether the value rounds to this, give or take one in the last digit."""
        return bool(abs(value - self.value) * 2 <= 3 * self.unit)

    def among(self, values: Iterable[fmpq]) -> list[fmpq]:
        """Those that round to this."""
        low, high = self.value - self.unit / 2, self.value + self.unit / 2
        return [value for value in values if low <= value <= high]

    @property
    def is_noisy(self) -> bool:
        return self.digits > JUDGED_DIGITS

    def coarse(self) -> Numeral:
        """`4800` after `≈`, where the zeros only hold places."""
        zeros = len(text := str(self.value)) - len(text.rstrip("0")) if self.whole and self.value else 0
        return self._replace(digits=self.digits - zeros, unit=self.unit * 10**zeros)


def numeral(term: Expr) -> Numeral | None:
    """None unless the term is one decimal, whole number or percentage."""
    if type(term) is Number:
        return _numeral(term)
    inner = numeral(term.args[0]) if type(term) is Negative else None
    return inner and inner._replace(value=-inner.value)


@lru_cache(maxsize=4096)
def _numeral(number: Number) -> Numeral | None:
    text, value = number.text, number.value
    if "/" in text:
        return None
    mantissa, _, exponent = text.rstrip("%").lower().partition("e")
    digits = len(mantissa.replace(".", "").lstrip("0"))
    place = int(exponent or 0) - len(mantissa.partition(".")[2]) - 2 * text.endswith("%")
    unit = fmpq(10) ** (place + max(digits - JUDGED_DIGITS, 0))
    return Numeral(value, digits, unit, text.isdigit())


def magnitude(value: fmpq) -> int:
    """The power of ten of the first significant digit."""
    size = abs(value)
    power: int = (size.p.bit_length() - size.q.bit_length()) * 30103 // 100000 - 2
    while fmpq(10) ** (power + 1) <= size:
        power += 1
    return power


def rounded(value: fmpq, digits: int) -> fmpq:
    if not value:
        return value
    unit = fmpq(10) ** (magnitude(value) + 1 - digits)
    return (value / unit + fmpq(1, 2)).floor() * unit
