"""Remarks on answers from counted tables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import S

from symprob.solve.solver import Solver
from symprob.terms.events import Variable, all_of, as_value, conjuncts, worlds
from symprob.terms.expressions import Expr, Prob, probabilities
from symprob.terms.nodes import Records, Table
from symprob.terms.results import Row, Words

_MOST = 3


def remarks(solver: Solver, term: Expr, rows: Sequence[Row]) -> tuple[Words, ...]:
    names = solver.knowledge.names
    found: list[Words] = []
    if names.left_out:
        words = list(dict.fromkeys(names.left_out))
        shown = ", ".join(f'"{word}"' for word in words[:8]) + f" and {len(words) - 8} more" * (len(words) > 8)
        found.append((f"no document has {shown}, so {'those words are' if words[1:] else 'that word is'} left out",))
    if solver.knowledge.mechanisms and any(map(_is_ruled_out_or_in, rows)):
        certain = rows[0].outcome.value is S.One  # Then it is the event's rivals that a count ruled out.
        zeros = list(dict.fromkeys(z for prob in probabilities(term) for z in _zero_counts(solver, prob, certain)))
        if zeros:
            listed = [word for zero in zeros[:_MOST] for word in (", ", zero)][1:]
            found.append(
                (
                    "the count for ",
                    *listed,
                    " and others" * (len(zeros) > _MOST),
                    " is 0, which alone rules that case out; add `smoothing 1` to allow for what was not seen",
                )
            )
    return tuple(found)


def _is_ruled_out_or_in(row: Row) -> bool:
    """SymPy has one object each for 0 and 1, and its `==` is slow."""
    value = row.outcome.value
    return value is S.Zero or value is S.One or row.outcome.status == "undefined"


def _zero_counts(solver: Solver, prob: Prob, certain: bool) -> Iterator[Prob]:
    """Entries that are 0 for want of data, in the tables of the variables that the question mentions."""
    literal = solver.knowledge.names.literal
    known: dict[Variable, int] = {}
    for variable in prob.variables:
        table = solver.knowledge.mechanisms.get(variable)
        if isinstance(table, Table) and not isinstance(table, Records) and table.smoothing == 0:
            known = known or dict(filter(None, map(as_value, conjuncts(prob.given if certain else prob.joint))))
            for world, weight in zip(worlds(table.variables), table.weights, strict=True):
                if not weight and all(known.get(v, i) == i for v, i in world.items()):
                    yield Prob(literal(variable, world[variable]), all_of(literal(p, world[p]) for p in table.parents))
