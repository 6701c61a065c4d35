"""The curves of `plot`. Their heights are floats, for drawing; the mode and the HDI are found exactly."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from math import floor, log10
from typing import Any

import sympy
from flint import arb, fmpq

from symprob.algebra.calculus.beta import DIGITS, Beta, working_precision
from symprob.answers import posteriors
from symprob.answers.breakdowns import overall
from symprob.answers.curves import densities
from symprob.answers.locations import most_probable
from symprob.answers.outcomes import outcome_of, rows_of
from symprob.answers.work import Work
from symprob.errors import InputError
from symprob.model.cpts import Cpts
from symprob.model.pictures import DrawPlot, Plotted
from symprob.solve.engines.forward import Program
from symprob.solve.solver import Solver
from symprob.terms.comparisons import Compare
from symprob.terms.evaluation import evaluate
from symprob.terms.events import TRUE, Each, leaves, restrict
from symprob.terms.expressions import Call, Expr, Label, Prob, nodes, random_variables, value_of
from symprob.terms.functions import to_fmpq, to_sympy
from symprob.terms.outcomes import Outcome, Words, linked
from symprob.terms.pictures import Column, Curve, Plot
from symprob.terms.printer import Sign
from symprob.terms.variables import Reals, Variable, are_finite, worlds
from symprob.terms.writing import approximate, decimal

Heights = Sequence[fmpq | None]
_LEVEL = fmpq(95, 100)
_FEW_VALUES = 16
_MAX_NAMED = 4


def start(question: DrawPlot) -> tuple[Expr, Words]:
    cases = question.cases
    is_bare = len(cases) == 1 and not cases[0].assumptions

    def spelt(case: Plotted) -> Words:
        prob = case.distribution
        assumed = (word for fact in case.assumptions for word in (" assuming ", fact))
        asked = (prob,) if case.event else (prob.event, *(() if prob.given is TRUE else (" | ", prob.given)))
        words = (*asked, *assumed)
        return words if is_bare or len(words) == 1 else ("(", *words, ")")

    return cases[0].distribution, ("plot ", *linked(map(spelt, cases), (", ",)))


def finish(question: DrawPlot, work: Work) -> None:
    columns: list[Column] = []
    outcomes: list[Outcome] = []
    for case in question.cases:
        own = replace(work, solver=Solver(case.knowledge))
        if own.is_contradictory():
            return
        variables = case.distribution.event.variables
        if len(variables) == 2 and all(isinstance(variable.domain, Reals) for variable in variables):
            if question.cases[1:]:
                raise InputError("a region in two variables has a plot to itself", case.span)
            _region(own, case)
            return
        if are_finite(variables):
            column = _bars(own, case, outcomes) if case.event is None else _shaded_bars(own, case, outcomes)
        else:
            column = (None if case.event else _densities(own, case)) or _sketched(own, case, outcomes)
        if column is None:  # Its condition is impossible, as the result now says.
            return
        columns.append(column)
    work.result.picture = Plot(columns=tuple(columns), complement=question.knowledge.names.complement)
    work.result.outcome = overall(outcomes)


def _region(work: Work, case: Plotted) -> None:
    from symprob.algebra.calculus.crossings import PRECISION
    from symprob.answers.planes import plane
    from symprob.answers.summaries import is_possible

    if is_possible(work, case.distribution.given):
        with working_precision(PRECISION):
            work.result.picture, outcome = plane(work.solver, case.distribution, case.span)
        work.result.outcome = outcome


def _sketched(work: Work, case: Plotted, outcomes: list[Outcome]) -> Column | None:
    from symprob.algebra.calculus.crossings import PRECISION
    from symprob.answers.sketches import sketch
    from symprob.answers.summaries import is_possible
    from symprob.solve.summaries.univariate import Univariate

    if not is_possible(work, given := case.distribution.given):
        return None
    with working_precision(PRECISION):
        column, outcome = sketch(Univariate(work.solver, _subject(case), given), case.event, case.span)
    outcomes.append(outcome)
    return replace(column, title=_title(case))


def _subject(case: Plotted) -> Expr:
    """The one variable of an event, or else the one expression that it compares."""
    event = case.distribution.event
    if not event.variables[1:]:
        return value_of(event.variables[0])
    tests = [leaf for leaf in leaves(event) if isinstance(leaf, Compare)]
    sides = {side for test in tests for side in test.sides if random_variables(side)}
    if len(sides) != 1 or len(tests) < len(list(leaves(event))):
        raise InputError("`plot` shades an event in one variable or expression, or in two continuous ones", case.span)
    return sides.pop()


def _shaded_bars(work: Work, case: Plotted, outcomes: list[Outcome]) -> Column | None:
    from symprob.answers.sketches import stated

    prob, (variable,) = case.distribution, case.distribution.event.variables
    if not prob.event.is_listed:
        _check_numbers(case, *prob.event.parameters)
    if (column := _bars(work, replace(case, distribution=Prob(Each(variable), prob.given)), outcomes)) is None:
        return None
    holds = {value.name for i, value in enumerate(variable.values) if restrict(prob.event, {variable: i}) is TRUE}
    inside = tuple((point, point) for point, name in zip(column.points, column.labels, strict=True) if name in holds)
    summary = (stated(prob, outcome_of(work.solver, prob)),)
    return replace(column, curves=column.curves[-1:], modes=(), hdi=inside, summary=summary, caption="probability")


def _title(case: Plotted) -> Words:
    given = case.distribution.given
    return linked(zip((*(() if given is TRUE else (given,)), *case.assumptions)), (", ",))


def _check_numbers(case: Plotted, *values: Expr | None) -> None:
    for name in (name for value in values if value is not None for name in sorted(value.free_symbols, key=str)):
        raise InputError(f"a plot needs numbers; give `{name}` a value, as in `assuming {name} = …`", case.span)


def _bars(work: Work, case: Plotted, outcomes: list[Outcome]) -> Column | None:
    curves = _heights(work, case, outcomes)
    if curves is None:
        return None
    (variable,) = case.distribution.event.variables
    is_numeric = all(value.number is not None for value in variable.values)
    order = sorted(range(len(variable.values)), key=lambda i: (variable.values[i].number or 0) if is_numeric else 0)
    curves = {name: [heights[i] for i in order] for name, heights in curves.items()}
    points, is_to_scale = _places([variable.values[i].number for i in order])
    column = Column(
        title=_title(case),
        variable=variable.name,
        points=points,
        is_to_scale=is_to_scale,
        labels=tuple(variable.values[i].shown for i in order),
        curves=tuple(_scaled(name, heights) for name, heights in curves.items()),
    )
    *_, last = curves.values()
    column = column if None in last else _with_mode(column, last, has_hdi=is_numeric)
    is_open = any(None in heights for heights in curves.values())
    return replace(column, summary=(*column.summary, ("? is not known",))) if is_open else column


def _heights(work: Work, case: Plotted, outcomes: list[Outcome]) -> dict[str, Heights] | None:
    solver, prob = work.solver, case.distribution

    def values(term: Prob) -> Heights:
        found = [row.outcome for row in rows_of(solver, term, list(worlds(prob.event.variables)))]
        _check_numbers(case, *(outcome.value for outcome in found))
        outcomes.extend(found)
        return [None if outcome.value is None else _exact(evaluate(outcome.value)) for outcome in found]

    posterior = values(prob)
    if outcomes[-1].status == "undefined":
        work.result.outcome = outcomes[-1]
        return None
    if prob.given is TRUE:
        return {"prior": posterior}
    prior = values(Prob(prob.event))
    likelihood = _likelihoods(solver, prob, prior, posterior) or values(Prob(prob.given, prob.event))
    return {"prior": prior, "likelihood": likelihood, "posterior": posterior}


def _likelihoods(solver: Solver, prob: Prob, prior: Heights, posterior: Heights) -> Heights | None:
    """In a network, all at once: by Bayes' rule each is the evidence times posterior over prior."""
    network, (variable,) = solver.network(prob), prob.event.variables
    if network is None or None in prior or None in posterior:
        return None
    gains = [(after or 0) / before if before else None for before, after in zip(prior, posterior, strict=True)]
    if network.cpts.parents[variable] or (all(prior) and len(prior) <= _FEW_VALUES):
        evidence, tabled = _exact(solver.value(Prob(prob.given))), {}
    else:
        first = next(i for i, gain in enumerate(gains) if gain)
        tabled = _from_tables(network.cpts, prob, {first, *(i for i, gain in enumerate(gains) if gain is None)})
        evidence = tabled[first] / (gains[first] or 1)
    return [tabled.get(i) if gain is None else evidence * gain for i, gain in enumerate(gains)]


def _from_tables(cpts: Cpts, prob: Prob, indices: set[int]) -> dict[int, fmpq]:
    """The likelihoods of some values of a node with no parents. The tables give them even where the prior is 0."""
    (variable,) = prob.event.variables

    def row(node: Variable, parents: tuple[int, ...], only: Collection[int] | None) -> dict[int, Any]:
        if node is variable:
            return dict.fromkeys(indices if only is None else indices.intersection(only), fmpq(1))
        return cpts.row(node, parents, only)

    program = Program(cpts, row, fmpq(1))
    program.prepare(prob.variables)
    found = program.run([program.compiler.variable(variable)], prob.given)
    return {i: fmpq(found.get((i,), 0)) for i in indices}


def _places(numbers: Sequence[Any]) -> tuple[tuple[float, ...], bool]:
    """Where the bars stand, and whether that is to scale. Names, and a few uneven numbers, stand side by side."""
    is_even = None not in numbers and len({b - a for a, b in pairwise(numbers)}) == 1
    if is_even or len(numbers) <= _FEW_VALUES or None in numbers:
        return tuple(map(float, range(len(numbers)))), is_even
    return tuple(float((number - numbers[0]) / (numbers[-1] - numbers[0])) for number in numbers), True


def _exact(value: Expr) -> fmpq:
    return to_fmpq(value if value.is_Rational else sympy.Rational(value.evalf(60)))


def _scaled(name: str, sizes: Heights) -> Curve:
    top = max((size for size in sizes if size), key=lambda size: arb(size).mid(), default=fmpq(1))
    scale = arb(top)
    return Curve(
        name, tuple(None if size is None else min(float(arb(size) / scale), 1) for size in sizes), to_sympy(top)
    )


def _with_mode(column: Column, weights: Heights, *, has_hdi: bool) -> Column:
    modes = most_probable(weights)
    if len(modes) == len(weights) > 1:
        return replace(column, summary=(("all values are equally likely",),))
    names: list[Words] = [(name if has_hdi else Label(name),) for name in column.labels]
    summary: list[Words] = [("modes " if modes[1:] else "mode ", *_few([names[i] for i in modes]))]
    inside = most_probable(weights, _LEVEL) if has_hdi else []
    runs = [[i for _, i in run] for _, run in groupby(enumerate(inside), key=lambda pair: pair[1] - pair[0])]
    pieces = [(*names[run[0]], " to ", *names[run[-1]]) if run[1:] else names[run[0]] for run in runs]
    return replace(
        column,
        modes=tuple(column.points[i] for i in modes),
        hdi=tuple((column.points[run[0]], column.points[run[-1]]) for run in runs),
        summary=(*summary, *([("95% HDI ", *_few(pieces))] if pieces else [])),
    )


def _few(items: Sequence[Words]) -> Words:
    if len(items) <= _MAX_NAMED:
        return linked(items, (", ",))
    return *linked(items[:2], (", ",)), f" and {len(items) - 2:,} more"


def _densities(work: Work, case: Plotted) -> Column | None:
    prob = case.distribution
    prior, posterior = (posteriors.posterior(work, term) for term in (Prob(prob.event), prob))
    if prior is None or posterior is None:
        return None
    evidence = work.solver.value(Prob(prob.given))
    _check_numbers(case, *prior, *posterior, evidence)
    modes, pieces = _mode_and_hdi(posterior)
    curves, points = densities(prior, posterior, None if prob.given is TRUE else evidence, [*modes, *sum(pieces, ())])
    peak = _named("modes" if modes[1:] else "mode", [(mode,) for mode in modes])
    region = _named("95% HDI", pieces)
    return Column(
        title=_title(case),
        variable=prob.event.variables[0].name,
        points=points,
        curves=curves,
        modes=tuple(map(float, modes)),
        hdi=tuple((float(low), float(high)) for low, high in pieces),
        summary=(peak, region) if modes else (("all values are equally likely",),),
    )


def _mode_and_hdi(beta: Beta) -> tuple[list[Expr], list[tuple[Expr, ...]]]:
    """A flat density has nothing to mark."""
    if beta.a == beta.b == 1:
        return [], []
    mode: Expr = posteriors.mode(beta, _LEVEL)[0].value
    calls = (node for node in nodes(posteriors.hdi(beta, _LEVEL)[0].value) if isinstance(node, Call))
    pieces = [tuple(map(evaluate, call.operands)) for call in calls if call.name == "interval"]
    return list(map(evaluate, mode.operands)) if isinstance(mode, Call) else [mode], pieces


def _named(name: str, parts: Sequence[Sequence[Expr]]) -> Words:
    """Points or intervals, to three digits, or as many more as tell an interval's ends apart."""
    exact = {end: decimal(to_fmpq(end), 3) if end.is_Rational else None for part in parts for end in part}
    widths = [float(1 - part[0] / part[1]) for part in parts if part[1:] and part[0] != part[1]]
    digits = min(max([3, *(1 - floor(log10(width)) for width in widths)]), DIGITS)
    text = ", ".join(" to ".join(exact[end] or approximate(end, digits) for end in part) for part in parts)
    return (f"{name} {text}",) if all(exact.values()) else (name, Sign("~="), text)
