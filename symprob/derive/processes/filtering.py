"""Filtering, prediction, smoothing and the chance of a sequence, each as a table of messages."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence

from flint import fmpq

from symprob.derive.processes import lines
from symprob.derive.processes.hidden import Belief, Hidden, normalised, weighted
from symprob.derive.processes.trellis import FEW_STATES, Trellis
from symprob.derive.rules import general, processes
from symprob.model.cpts import Cpts
from symprob.model.names import Names
from symprob.model.programs import indices_where
from symprob.terms.derivations import Rewrite, Step
from symprob.terms.events import Each, as_value, conjuncts
from symprob.terms.expressions import ALPHA, Expr, Prob, Product, Vector, multiply
from symprob.terms.outcomes import FOUND_ABOVE, FOUND_EARLIER, WHERE
from symprob.terms.rows import vector

_MOST_STEPS_IN_LETTERS = 6


def in_messages(
    goal: Prob, cpts: Cpts, names: Names, earlier: Mapping[Hashable, Expr], *, is_asked: bool
) -> tuple[Rewrite, bool] | None:
    """The last line with the work before it, and whether that is in decimals.

    None unless the model has that shape and, if this way was not asked for, takes at least two steps.
    """
    given, parts = conjuncts(goal.given), conjuncts(goal.event)
    if len(goal.event.variables) == 1 and (goal.event.is_listed or goal.event.is_variable):
        hidden = Hidden.of(cpts, goal.event.variables, given, given)
    else:
        hidden = Hidden.of(cpts, (), (*given, *parts), given)
    if hidden is None or len(hidden.states) < (2 if is_asked else 3) or goal.event.variables[0] in goal.given.variables:
        return None
    if len(hidden.states) > _MOST_STEPS_IN_LETTERS and not all(map(cpts.is_numeric, hidden.states)):
        return None
    if goal.event.variables[1:]:
        return _of_a_sequence(goal, Trellis(hidden, names, processes.filtering), is_asked)
    (asked,) = goal.event.variables
    t = hidden.states.index(asked if asked in hidden.states else cpts.parents[asked][0])
    if asked is not hidden.states[t] and not cpts.is_complete(asked):
        return None
    is_smoothed = any(hidden.seen[t + 1 :])
    trellis = Trellis(hidden, names, processes.smoothing if is_smoothed else processes.filtering)
    is_one_sum = not goal.event.is_variable and asked is hidden.states[t] and t > 1 and not any(hidden.seen[t:])
    t -= is_one_sum  # Of the last row, only one entry is wanted.
    steps, belief = _filtered(trellis, t)
    filtered = trellis.belief(t, t + 1)
    if earlier and filtered.identity != goal.identity and all(row.identity in earlier for row in names.rows(filtered)):
        steps = [lines.line(filtered, trellis.vector(belief), general.found, FOUND_EARLIER, ", ", *trellis.order())]
    if is_smoothed:
        later, message = _backward(trellis, t)
        pairs = zip(trellis.vector(belief).args, trellis.vector(message).args, strict=True)
        scaled, words = (
            Product(ALPHA, Vector(*(Product(*pair) for pair in pairs))),
            "the filtered belief times the backward message",
        )
        if asked is hidden.states[t] and goal.event.is_variable:
            return trellis.ending(scaled, words, [*steps, *later])
        whole, belief = trellis.belief(t, len(hidden.states)), normalised(weighted(belief, message))
        steps += [
            *later,
            lines.line(whole, scaled, trellis.rule, words),
            lines.line(whole, trellis.vector(belief), general.scaling),
        ]
    return _read_off(goal, trellis, t, belief, steps)


def _filtered(trellis: Trellis, end: int) -> tuple[list[Step], Belief]:
    before, rule = trellis.forward(end), trellis.rule
    weighs = any(trellis.seen[trellis.is_fixed : end + 1])
    times_ = [t for t in range(end + 1) if t or (trellis.seen[0] and not trellis.is_fixed)]
    first = normalised(weighted(before[0], trellis.likelihood(0)))
    if not times_:
        return [
            lines.line(
                trellis.belief(0, 1),
                trellis.vector(first),
                general.given,
                "given ",
                *trellis.order(),
                facts=trellis.facts,
            )
        ], first
    cells = []
    for t in trellis.times_shown(times_):
        if t is None:
            cells.append(trellis.gap())
            continue
        goal, likelihood = trellis.belief(t, t), trellis.likelihood(t)
        cells.append(
            trellis.cell(t, "predicted" if weighs else "distribution", goal, trellis.vector(normalised(before[t])))
        )
        if trellis.seen[t]:
            seen = trellis.prob(trellis.seen[t], [Each(trellis.states[t])])
            filtered = trellis.vector(normalised(weighted(before[t], likelihood)))
            cells.append(trellis.cell(t, "likelihood", seen, trellis.vector(likelihood)))
            cells.append(trellis.cell(t, "filtered", trellis.belief(t, t + 1), filtered))
    how = "each prediction moves the last belief on by the table, and is then weighted by the likelihood and normalised"
    how = how if weighs else "each row is the one before, moved on by the table"
    worked = _first_step(trellis, before, times_[0], first) if trellis.size <= FEW_STATES else []
    worked = [] if not weighs and trellis.is_fixed and times_[1:] else worked
    if worked and not times_[1:]:
        how = "by the table"
    plan = lines.remark(rule, how, WHERE, "; vectors are ", *trellis.order(), facts=trellis.facts)
    table = [*[lines.remark(rule, "and likewise:")] * bool(worked), *cells] if times_[1:] or not worked else []
    return [plan, *worked, *table], normalised(weighted(before[end], trellis.likelihood(end)))


def _first_step(trellis: Trellis, before: Sequence[Belief], t: int, first: Belief) -> list[Step]:
    """The first row of the table, with its sums written out."""
    steps, predicted = [], trellis.vector(normalised(before[t]))
    if t == 1 and trellis.is_fixed:
        steps.append(lines.line(trellis.belief(t, t), predicted, general.given, "its row of the table"))
    elif t:
        goal = trellis.belief(t, t)
        steps += [
            lines.line(goal, trellis.moved(first, t), trellis.rule, "total probability"),
            lines.line(goal, predicted, general.arithmetic),
        ]
    if trellis.seen[t] and (terms := trellis.likelihood_terms(t)):
        goal, pairs = trellis.belief(t, t + 1), zip(terms, predicted.args, strict=True)
        filtered = trellis.vector(normalised(weighted(before[t], trellis.likelihood(t))))
        scaled = Product(ALPHA, Vector(*(multiply(pair) for pair in pairs)))
        steps += [lines.line(goal, scaled, trellis.rule, "Bayes' rule"), lines.line(goal, filtered, general.arithmetic)]
    return steps


def _backward(trellis: Trellis, end: int) -> tuple[list[Step], Belief]:
    last = len(trellis.states) - 1
    messages: dict[int, Belief] = {last: [fmpq(1)] * trellis.size}
    for later in range(last, end, -1):
        messages[later - 1] = trellis.backward(weighted(messages[later], trellis.likelihood(later)), later)
    cells = []
    for t in trellis.times_shown(range(last - 1, end - 1, -1)):
        if t is None:
            cells.append(trellis.gap())
            continue
        goal = trellis.prob(trellis.evidence(t + 1, last + 1), [Each(trellis.states[t])])
        if trellis.seen[t + 1]:
            seen = trellis.prob(trellis.seen[t + 1], [Each(trellis.states[t + 1])])
            cells.append(trellis.cell(t, "next likelihood", seen, trellis.vector(trellis.likelihood(t + 1))))
        cells.append(trellis.cell(t, "backward", goal, trellis.vector(messages[t])))
    goal, likelihood, node = cells[1].goal, trellis.vector(trellis.likelihood(last)).args, trellis.states[last]
    sums = (
        lines.total(lines.times(trellis.term(node, (i,), j), likelihood[j]) for j, chance in row.items() if chance != 0)
        for i, row in enumerate(trellis.table(node))
    )
    words = "the backward message is the chance of all that is seen later, given the state"
    worked = [
        lines.line(goal, Vector(*sums), trellis.rule, "total probability"),
        lines.line(goal, cells[1].expression, general.arithmetic),
    ]
    worked = worked if trellis.size <= FEW_STATES else []
    how = "each earlier one sums, over the next state, the move times its likelihood times its message:"
    table = [lines.remark(trellis.rule, how), *cells] if cells[2:] or not worked else []
    return [lines.remark(trellis.rule, words), *worked, *table], messages[end]


def _read_off(goal: Prob, trellis: Trellis, t: int, belief: Belief, steps: list[Step]) -> tuple[Rewrite, bool]:
    """The goal is about the state at t, or about a child of that."""
    (asked,), spelt = goal.event.variables, trellis.vector(belief).args
    rows = [[i] for i in range(len(asked.values))] if goal.event.is_variable else [indices_where(goal.event)]
    if asked is trellis.states[t]:
        terms = [lines.total(spelt[i] for i in row) for row in rows]
        words = "from the last row" if steps[-1].place else FOUND_ABOVE
    else:
        table, words = trellis.table(asked), "total probability, over the state"
        pairs = (
            [(i, k) for i in range(trellis.size) for k in row if belief[i] != 0 != table[i].get(k, 0)] for row in rows
        )
        terms = [lines.total(Product(trellis.term(asked, (i,), k), spelt[i]) for i, k in own) for own in pairs]
    return trellis.ending(vector(terms, goal), words, steps)


def _of_a_sequence(goal: Prob, trellis: Trellis, is_asked: bool) -> tuple[Rewrite, bool] | None:
    """The forward algorithm. A path that names every state is a plain product, which is shown elsewhere."""
    given = set(conjuncts(goal.given))
    is_path = all(
        any(part.variables[0] is state and as_value(part) for part in seen)
        for state, seen in zip(trellis.states[1:], trellis.seen[1:], strict=True)
    )
    if (is_path and not is_asked) or any(part in given for part in trellis.evidence(1, len(trellis.states))):
        return None
    start = [part for part in trellis.seen[0] if part in given]
    if start and not (trellis.is_fixed and len(start) == 1):
        return None
    last = len(trellis.states) - 1
    before, cells, message = trellis.forward(last), [], trellis.start
    for t in trellis.times_shown([t for t in range(last + 1) if t or len(trellis.seen[0]) > len(start)]):
        if t is None:
            cells.append(trellis.gap())
            continue
        earlier, now = ([part for part in trellis.evidence(0, stop) if part not in start] for stop in (t, t + 1))
        state, message = Each(trellis.states[t]), weighted(before[t], trellis.likelihood(t))
        cells.append(trellis.cell(t, "moved on", trellis.prob([*earlier, state], start), trellis.vector(before[t])))
        if trellis.seen[t]:
            cells.append(
                trellis.cell(
                    t, "likelihood", trellis.prob(trellis.seen[t], [state]), trellis.vector(trellis.likelihood(t))
                )
            )
            cells.append(trellis.cell(t, "forward", trellis.prob([*now, state], start), trellis.vector(message)))
    how = (
        "the forward message is the chance of each state with all that is seen so far: "
        "move the last one on by the table, and weight it by the likelihood"
    )
    spelt = [term for term, value in zip(trellis.vector(message).args, message, strict=True) if value != 0]
    steps = [lines.remark(trellis.rule, how, WHERE, "; vectors are ", *trellis.order(), facts=trellis.facts), *cells]
    return trellis.ending(lines.total(spelt), "the sum of the last message", steps)
