"""Draws without replacement.

They are exchangeable, so the draws that a question mentions can be taken as the first ones. And things that the
question does not tell apart are drawn as one kind: for "two aces in five cards" there are aces and the rest.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from flint import fmpq

from symprob.algebra.tables.forward import Allowed, Apply, Choose, Op, in_order


class Urn:
    def __init__(self, counts: Sequence[int], one: Any) -> None:
        self._kinds = dict(enumerate(counts))
        self._one = one
        self._taken: Op = Apply((), 0, tuple)
        self._draws: list[Op] = []
        self._own: set[Op] = set()

    def draw(self, rank: int) -> Op:
        draw = Choose((self._taken,), rank, self._outcomes)
        self._taken = Apply((self._taken, draw), rank, lambda taken, kind: tuple(sorted((*taken, kind))))
        self._draws.append(draw)
        self._own.add(self._taken)
        return draw

    def _outcomes(self, inputs: tuple[Any, ...], _: Collection[int] | None) -> list[tuple[int, Any]]:
        (taken,) = inputs
        left = sum(self._kinds.values()) - len(taken)
        counts = ((kind, count - taken.count(kind)) for kind, count in self._kinds.items())
        return [(kind, self._one * fmpq(count, left)) for kind, count in counts if count > 0]

    def lump(self, outputs: Sequence[Op], allowed: Allowed) -> None:
        """Merge the kinds that nothing tells apart, each under the index of the first of them."""
        draws = set(self._draws)
        users = [op for op in in_order([*outputs, *allowed]) if op not in self._own and not draws.isdisjoint(op.inputs)]
        functions = [op.function for op in users if type(op) is Apply and len(op.inputs) == 1]
        if len(functions) < len(users) or not draws.isdisjoint(outputs):
            return
        tests = [*functions, *(allowed[draw].__contains__ for draw in self._draws if draw in allowed)]
        first: dict[tuple[Any, ...], int] = {}
        merged: dict[int, int] = {}
        for kind, count in self._kinds.items():
            leader = first.setdefault(tuple(test(kind) for test in tests), kind)
            merged[leader] = merged.get(leader, 0) + count
        self._kinds = merged
