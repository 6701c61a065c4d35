"""A calculation made of side calculations, each shown once."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from symprob.derive.reduction import reduce
from symprob.model.names import Names
from symprob.terms.events import worlds
from symprob.terms.expressions import Expr, Identity, Named, Prob, Vector, rewrite, row_variables
from symprob.terms.results import Step

_FEW_ALIKE = 4


def regoal(steps: Sequence[Step], old: Expr, new: Expr, depth: int, old_depth: int) -> list[Step]:
    """The same steps, where the main line continues that of an equal term."""
    return [
        replace(step, goal=new, depth=depth) if (step.goal, step.depth) == (old, old_depth) else step for step in steps
    ]


def arranged(lines: Sequence[Step], rest: Sequence[Step], depth: int) -> list[Step]:
    """The main calculation opens with its own lines. A side calculation has what it needs before it."""
    if depth == 0 or not lines:
        return [*lines, *rest]
    start = next((i + 1 for i in reversed(range(len(rest))) if rest[i].goal != lines[0].goal), 0)
    return [*rest[:start], *lines, *rest[start:]]


class Calculation(ABC):
    def __init__(self, names: Names) -> None:
        self._names = names
        self._shown: dict[Identity | Expr, Expr] = {}

    @abstractmethod
    def _work_out(self, term: Prob | Named, depth: int) -> list[Step]: ...

    def steps(self, term: Expr, depth: int) -> list[Step]:
        steps = self._work_out(term, depth) if isinstance(term, Prob | Named) else self._put_in(term, term, depth)
        results = steps[-1].expression.args if row_variables(term) else [steps[-1].expression]
        self._shown.update(zip(map(_key, self._rows(term)), results, strict=True))
        return steps

    def _rows(self, term: Expr) -> list[Expr]:
        return [self._names.instantiate(term, world) for world in worlds(row_variables(term))]

    def _is_shown(self, term: Expr) -> bool:
        return all(_key(row) in self._shown for row in self._rows(term))

    def _put_in(self, goal: Expr, term: Expr, depth: int) -> list[Step]:
        """Work out the probabilities and summaries in a term on the side, then put them in."""
        sides: list[list[Step]] = []

        def put(node: Expr) -> Expr | None:
            if isinstance(node, Prob | Named) and _key(node) not in self._shown:
                sides.append(self.steps(node, depth=1))
            return self._shown[_key(node)] if isinstance(node, Prob | Named) else None

        rows = [rewrite(self._names.instantiate(term, world), put) for world in worlds(row_variables(goal))]
        numbers = Vector(*rows) if row_variables(goal) else rows[0]
        line = Step(goal, numbers, "given", ("found above",), depth=depth)
        if (
            all(len(side) == 1 and side[0].rule == "given" for side in sides)
            and sides
            and len(self._shown) == len(sides)
        ):
            facts = tuple(fact for side in sides for fact in side[0].facts)
            sides, line = [], replace(line, words=("given",), facts=facts)
        elif len(sides) > _FEW_ALIKE and len({side[-1].expression for side in sides}) == 1:
            others = tuple(step for side in sides[1:] for step in side)
            sides, line = sides[:1], replace(line, words=("found above, and the others likewise",), substeps=others)
        return [
            *(step for side in sides for step in side),
            *([line] if numbers != term else []),
            *reduce(goal, numbers, depth),
        ]


def _key(term: Expr) -> Identity | Expr:
    return term.identity if isinstance(term, Prob) else term.args[0] if isinstance(term, Named) else term
