"""A floating-point guess at the best basis of a large linear program. The exact simplex method checks it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

import highspy
import numpy as np

from symprob.limits import time_left


def _scaled(form: dict[int, int], width: int) -> np.ndarray:
    """The coefficients over the largest of them, with the constant term last."""
    largest = max(map(abs, form.values()), default=1)
    shares = {value: value / largest for value in set(form.values())}
    row = np.zeros(width + 1)
    row[list(form)] = list(map(shares.__getitem__, form.values()))
    return row


class Guide:
    def __init__(self, equations: Sequence[dict[int, int]], width: int) -> None:
        self._width = width
        self._all = np.arange(width, dtype=np.int32)
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        highs = self._highs
        for option, value in (("output_flag", False), ("presolve", "off"), ("threads", 1), ("simplex_strategy", 4)):
            highs.setOptionValue(option, value)
        highs.addVars(width, np.zeros(width), np.full(width, np.inf))
        matrix = np.array([_scaled(form, width) for form in equations])
        rows, columns = np.nonzero(matrix[:, :-1])
        starts = np.searchsorted(rows, np.arange(len(equations))).astype(np.int32)
        sides = -matrix[:, -1]
        highs.addRows(len(equations), sides, sides, len(rows), starts, columns.astype(np.int32), matrix[rows, columns])

    def basis(self, cost: dict[int, int], banned: Collection[int]) -> tuple[list[int], list[int]]:
        """The basic columns where the cost is greatest, and the rows that keep their artificial variable."""
        highs = self._highs
        upper = np.full(self._width, np.inf)
        upper[list(banned)] = 0
        highs.changeColsBounds(self._width, self._all, np.zeros(self._width), upper)
        highs.changeColsCost(self._width, self._all, -_scaled(cost, self._width)[:-1])
        highs.setOptionValue("time_limit", highs.getRunTime() + min(max(time_left(), 0.01), 1e9))
        highs.run()
        basic = [int(j) for j in highs.getBasicVariables()[1]]
        return [j for j in basic if j >= 0], [~j for j in basic if j < 0]
