"""The working for a stationary share, for a limit, and for the law after n steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import sympy
from flint import fmpq

from symprob.algebra.linear.recurrences import eigenvalues
from symprob.answers.derived.sheet import Sheet, aside
from symprob.derive.processes import lines
from symprob.derive.processes.balance import Balance
from symprob.derive.processes.classes import as_set
from symprob.derive.processes.first_step import FirstStep
from symprob.derive.rules import general, processes
from symprob.solve.derived.longrun import LongRun, parted, time_of
from symprob.solve.solver import Solver
from symprob.terms.derivations import Step
from symprob.terms.derived import Unknown
from symprob.terms.evaluation import Exact, evaluate
from symprob.terms.events import Event, all_of
from symprob.terms.expressions import ONE, ZERO, Expr, Ratio, Vector, row_variables, subtract
from symprob.terms.outcomes import FOUND_ABOVE, Words
from symprob.terms.writing import spelt, written

_FEW_CLASSES = 4


def notes(solver: Solver, part: Expr) -> tuple[Words, ...]:
    """Where it depends on the start, what each closed class would give."""
    solved = solver.meanings.long_run(part)
    chain = solved.chain
    if len(chain.closed) < 2:
        return ()
    shares = (
        (
            as_set(chain, own),
            " gives ",
            Vector(*(spelt(solved.shares(c).get(i, fmpq(0))) for i in range(len(chain.rows)))),
        )
        for c, own in enumerate(chain.closed[:_FEW_CLASSES])
    )
    lead = f"there are {len(chain.closed)} closed classes, and each mixture of their distributions is stationary"
    return (lead,), *shares


def open_steps(sheet: Sheet, part: Expr) -> list[Step]:
    """Where it depends on the start, the working within each closed class."""
    solved = sheet.solver.meanings.long_run(part)
    places = range(len(solved.chain.closed))
    return _within(sheet, part, solved, places, places)[0] if 1 < len(places) <= _FEW_CLASSES else []


def steps(sheet: Sheet, part: Expr) -> list[Step]:
    solved = sheet.solver.meanings.long_run(part)
    if plainer := solved.at_one_time(sheet.names.rows(part)[0]):
        if row_variables(part):
            return sheet.by_rows(part)
        return sheet.expanded([lines.line(part, plainer[0], general.by_definition, plainer[1], depth=0)])
    steady, given = parted(part.given, sheet.names.timeless)
    if part.word == "P":
        return _after_n_steps(sheet, part, solved)
    return _fixed_point(sheet, part, solved, steady) if steady.variables else _shares(sheet, part, solved, given)


def _shares(sheet: Sheet, part: Expr, solved: LongRun, given: Event) -> list[Step]:
    chain, decimals = solved.chain, solved.chain.decimals
    starts = solved.starts(given) if chain.closed[1:] else [(chain.closed[0][0], None)]
    reached = chain.reached(i for i, _ in starts)
    places = [c for c, members in enumerate(chain.closed) if members[0] in reached]
    rows = sheet.names.rows(part)
    wanted = {i for row in rows for i in chain.where(row.event)}
    needed = [c for c in places if not wanted.isdisjoint(chain.closed[c])]
    source = sheet.source_of(solved.key)
    found, shares = _within(sheet, part, solved, places, needed)
    weights = {}
    for c in needed if places[1:] else ():
        own, weights[c] = _ending(sheet, solved, c, starts)
        found += own
    home = {i: c for c in needed for i in chain.closed[c]}

    def share(row: Expr) -> Expr:
        terms = [
            (weights.get(home[i], ONE), lines.spelt(shares[i], decimals)) for i in chain.where(row.event) if i in home
        ]
        return lines.total(lines.times(*pair) for pair in terms)

    words = "each class's shares, times the chance of ending in it" if weights else "in all"
    if not row_variables(part):
        own_words = (
            f"its stationary share, {source}"
            if source and needed and not chain.closed[1:]
            else "its shares"
            if len(wanted) > 1
            else "its share"
        )
        last = [lines.line(part, share(part), processes.balance, words if weights else own_words, depth=0)]
        return [*found, *sheet.checked(last), *sheet.finished(part, last[0].expression, None)]
    working = list(map(share, rows))
    last = sheet.gathered(part, working, processes.balance, words)
    if any(term.args and not term.free_symbols for term in working) or weights:
        last += sheet.gathered(part, [written(sheet.solver.value(row), decimals) for row in rows], general.arithmetic)
    return [*found, *sheet.checked(last)]


def _within(
    sheet: Sheet, part: Expr, solved: LongRun, places: Sequence[int], needed: Sequence[int]
) -> tuple[list[Step], dict[int, Exact]]:
    """The shares in the `needed` ones of the closed classes that can be reached. A chain's only one is solved once."""
    chain = solved.chain
    if needed and not chain.closed[1:] and not row_variables(part) and sheet.source_of(solved.key):
        is_said, sheet.shown[solved] = solved in sheet.shown, True
        return _aperiodic(solved, places) * (part.word == "limit" and not is_said), solved.shares(0)
    names = lines.unknowns(sheet.names, "π", {i: chain.label(i) for c in needed for i in chain.closed[c]})
    found, shares = _opening(part, solved, places, names), dict[int, Exact]()
    for members in (chain.closed[c] for c in needed):
        balance = Balance(chain, members, names, chain.decimals)
        found, shares = found + balance.steps, shares | balance.shares
    sheet.shown[solved] = True
    sheet.done.update([solved.key] * bool(needed))
    settled = {names[i]: spelt(share) for c in needed for i, share in solved.shares(c).items()}
    return sheet.checked(found, settled), shares


def _aperiodic(solved: LongRun, places: Sequence[int]) -> list[Step]:
    is_aperiodic = all(solved.chain.period(solved.chain.closed[c]) == 1 for c in places)
    why = (
        f"the chain is {'irreducible and ' * (len(solved.chain.classes) == 1)}aperiodic, so"
        if is_aperiodic
        else "the chain has a period, but where each phase gives the same,"
    )
    return [lines.remark(processes.classes, f"{why} this tends to its stationary share")]


def _opening(part: Expr, solved: LongRun, places: Sequence[int], names: dict[int, Expr]) -> list[Step]:
    chain, found = solved.chain, []
    classes = [chain.closed[c] for c in places]
    if chain.classes[1:]:
        sets = lines.listed([as_set(chain, members) for members in classes])
        where = "one of the closed classes " if classes[1:] else "the closed class "
        start = "from this start, " * (len(classes) < len(chain.closed))
        rest = ", so the other states have share 0" * (sum(map(len, classes)) < len(chain.rows))
        found.append(lines.remark(processes.classes, f"{start}the chain ends in {where}", *sets, rest))
    elif part.word == "stationary":
        found.append(lines.remark(processes.classes, "the chain is irreducible, so it has one stationary distribution"))
    if part.word == "limit" and names:
        found += _aperiodic(solved, places)
    if any(members[1:] and members[0] in names for members in classes):
        name = lines.typical(names)
        within = " within its class" * bool(classes[1:])
        found.append(lines.remark(processes.balance, "let ", name, f" be the long-run share of state i{within}"))
    return found


def _ending(
    sheet: Sheet, solved: LongRun, place: int, starts: Sequence[tuple[int, Expr | None]]
) -> tuple[list[Step], Expr]:
    """The chance of ending in one closed class."""
    chain, members = solved.chain, solved.chain.closed[place]
    reaching, reached = chain.reaching(members), chain.reached(i for i, _ in starts)
    ends = {i: fmpq(i in members) for i in range(len(chain.rows)) if i in members or i not in reaching}
    names = lines.unknowns(
        sheet.names, "hgfabc"[place % 6], {i: chain.label(i) for i in sorted(reached) if i not in ends}
    )
    analysis = FirstStep(chain, names, ends, {i: i for i in names})
    steps = []
    if names:
        name = lines.typical(names)
        steps = [
            lines.remark(
                processes.first_step,
                "let ",
                name,
                " be the chance of ending in ",
                as_set(chain, members),
                ", from state i",
            )
        ]
        steps += analysis.steps({}, [i for i, _ in starts], tuple(chain.slice.facts))
        steps = sheet.checked(steps, {name: spelt(solved.endings(place)[i]) for i, name in names.items()})
    chances = ((ONE if p is None else p, lines.spelt(analysis.values[i], chain.decimals)) for i, p in starts)
    weight = lines.total(lines.times(*pair) for pair in chances if pair[1] != ZERO)
    if sheet.solver.value(weight) is None or weight.is_Atom:
        return steps, weight
    return [*steps, *aside(sheet.plainly(weight))], sheet.value(weight)


def _fixed_point(sheet: Sheet, part: Expr, solved: LongRun, evidence: Event) -> list[Step]:
    chain = solved.chain
    vector, rate = solved.fixed_point(evidence)
    values = [sheet.value(row) for row in sheet.names.rows(part)]
    if len(vector) != 2:
        why = "one more step of filtering leaves it as it is, so it is the eigenvector of the greatest eigenvalue, "
        return sheet.checked(sheet.gathered(part, values, processes.filtering, why, written(rate)))
    (first, second), x = vector, Unknown(next(name for name in "xyzw" if name not in sheet.names.parameters))
    own, other = (
        lines.total(
            lines.times(chain.terms[i][j], p) for i, p in ((first, x), (second, subtract(ONE, x))) if j in chain.rows[i]
        )
        for j in vector
    )
    polynomial = sympy.Poly(evaluate(subtract(lines.times(x, lines.total((own, other))), own)), x).primitive()[1]
    polynomial = polynomial.clear_denoms()[1] * sympy.sign(polynomial.LC())
    filtering, facts = processes.filtering, chain.slice.facts
    state = [chain.slice.names.literal(v, chain.states[first][chain.place_of(v)]) for v in part.event.variables]
    found = [
        lines.remark(filtering, "let ", x, " be the limit for ", all_of(state, commas=True)),
        lines.line(
            x,
            Ratio(own, lines.total((own, other))),
            filtering,
            "one more step of filtering leaves it as it is",
            facts=facts,
        ),
        lines.line(written(polynomial.as_expr()), ZERO, general.algebra, "multiplying out"),
        lines.line(x, written(vector[first]), general.solving, "the root from 0 to 1"),
    ]
    return sheet.checked(
        [*found, *sheet.gathered(part, values, general.found, FOUND_ABOVE)], {x: written(vector[first])}
    )


def _after_n_steps(sheet: Sheet, part: Expr, solved: LongRun) -> list[Step]:
    chain = solved.chain
    roots = [written(root, chain.decimals) for root in eigenvalues(chain.rows) if root != 0]
    words = (
        "the table has the eigenvalues " if roots[1:] else "the table's one eigenvalue other than 0 is ",
        *lines.listed(roots),
    )
    found = [lines.remark(processes.balance, *words, facts=chain.slice.facts)]
    why = "a sum of their powers, with the weights that fit the first steps"
    if not row_variables(part):
        found, why = [*found, *_fitting(sheet, part, solved)], "with those weights"
    values = [written(sheet.solver.value(row), chain.decimals) for row in sheet.names.rows(part)]
    return [*found, *sheet.gathered(part, values, general.solving, why)]


def _fitting(sheet: Sheet, part: Expr, solved: LongRun) -> list[Step]:
    """The equations for the weight of each power."""
    chain = solved.chain
    powers, start = solved.powers(chain.where(part.event), part.given), chain.start(part.given)
    names = list(lines.unknowns(sheet.names, "c", {k: str(k + 1) for k in range(len(powers.shapes))}).values())

    def after(n: Expr) -> Expr:
        sizes = (n**power * root**n for root, power in powers.shapes)
        pairs = ((written(size, chain.decimals), name) for size, name in zip(sizes, names, strict=True) if size != 0)
        return lines.total(lines.times(*pair) for pair in pairs)

    is_repeated = len(powers.shapes) + powers.earliest < len(chain.rows)
    why = ", since the repeated ones turn out to need no further factor of n" * is_repeated
    found = [lines.remark(processes.balance, "so it has the form ", after(time_of(part) - start), why)]
    for n, value in enumerate(powers.values, powers.earliest):
        line = lines.line(after(sympy.Integer(n)), lines.spelt(value, chain.decimals), general.given)
        found.append(replace(line, words=(f"its value at time {start + n}",), stands_alone=True))
    weights = {name: lines.spelt(weight, chain.decimals) for name, weight in zip(names, powers.weights, strict=True)}
    found += (lines.line(name, weight, general.solving) for name, weight in weights.items() if names[1:])
    return sheet.checked(found, weights)
