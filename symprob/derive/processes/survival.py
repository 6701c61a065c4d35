"""The chance that a wait ends at each time, by moving on the chances of the states in which it is still going."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from flint import fmpq

from symprob.derive.processes import lines
from symprob.derive.rules import processes
from symprob.model.processes.moments import ends_at
from symprob.model.processes.waits import Waiting
from symprob.terms.derivations import Place, Step
from symprob.terms.derived import Unknown
from symprob.terms.evaluation import Exact
from symprob.terms.events import Event
from symprob.terms.expressions import Expr, Vector
from symprob.terms.outcomes import WHERE

_FEW_STATES = 8


def table(chain: Waiting, given: Event, rows: Mapping[int, tuple[dict[int, Exact], Exact]]) -> list[Step]:
    """`rows` has, for each time, the chance of each state in which the wait goes on, and that it ends just then."""
    going = sorted(
        (i for i, state in enumerate(chain.states) if not chain.is_over(state)), key=lambda i: chain.states[i].memory
    )
    assert chain.timed is not None
    rule, cells, is_shown = processes.first_step, [], 0 < len(going) <= _FEW_STATES
    for t in lines.ends_of(list(rows)):
        if t is None:
            cells.append(replace(lines.remark(rule, "and so on"), place=Place((), ())))
            continue
        alive, ended = rows[t]
        vector = Vector(*(lines.spelt(alive.get(i, fmpq(0)), chain.decimals) for i in going))
        own: list[tuple[str, Expr, Expr]] = [("still waiting", Unknown(f"w[{t}]"), vector)] * is_shown
        own.append(("ends now", ends_at(chain.timed, t, given), lines.spelt(ended, chain.decimals)))
        cells += (
            replace(lines.line(goal, value, rule), place=Place((str(t),), (name,), ("t",))) for name, goal, value in own
        )
    order = f"; the states are {', '.join(map(chain.label, going))}" * is_shown
    words = (
        "move on the chances of the states in which the wait goes on, and set aside what ends it",
        WHERE,
        f"{order}:",
    )
    return [lines.remark(rule, *words, facts=chain.slice.facts), *cells]
