"""Expressing a function of a system's unknowns in its parameters alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from symprob.algebra.polynomial.points import find_solution
from symprob.algebra.polynomial.polynomials import Poly, Quotient, coefficients, factors, used
from symprob.algebra.polynomial.systems import Constraint, System
from symprob.limits import check_time

_MAX_PAIRS = 400


class Formula(NamedTuple):
    """`value` holds wherever none of `pivots` is 0. `constraints` are the system's, with the same substitutions."""

    value: Quotient
    pivots: list[Poly]
    constraints: list[tuple[Quotient, str]]


def eliminate(system: System, value: Quotient) -> Formula:
    """Solve the equations for unknowns, dividing only by what is not 0 or has parameters alone."""
    constraints = [(Quotient.of(poly), operator) for poly, operator in system.constraints]
    pivots: list[Poly] = []
    while any(i >= system.parameters for i in value.unknowns) or system.parameters:
        check_time(15)
        choice = min(_choices(system, constraints, pivots), key=lambda choice: choice[0], default=None)
        if choice is None:
            break
        _, unknown, solution, divisors = choice
        try:
            value, constraints = (
                value.substitute(unknown, solution),
                [
                    (part.substitute(unknown, solution) if unknown in part.unknowns else part, operator)
                    for part, operator in constraints
                ],
            )
        except ZeroDivisionError:
            break
        pivots += divisors
    return Formula(value, pivots, constraints)


def _choices(
    system: System, constraints: list[tuple[Quotient, str]], pivots: list[Poly]
) -> Iterator[tuple[tuple[int, int], int, Quotient, list[Poly]]]:
    nonzero = [*pivots, *(f for part, operator in constraints if operator == "!=" for f in factors(part.top))]
    for part, operator in constraints:
        if operator != "=" or system.is_parametric(part.top):
            continue
        equation = system.ring.constant(1)
        for factor in factors(part.top):
            equation *= 1 if factor in nonzero else factor
        for unknown in used(equation):
            if unknown >= system.parameters and equation.degrees()[unknown] == 1:
                rest, slope = coefficients(equation, unknown)
                divisors = [factor for factor in factors(slope) if factor not in nonzero]
                if all(map(system.is_parametric, divisors)):
                    yield (len(divisors), len(slope) + len(rest)), unknown, Quotient.of(-rest, slope), divisors


def tightened(system: System) -> System:
    """The system with each inequality that can only hold as an equation made one."""
    for poly in system.inequalities:
        if find_solution(system.with_constraints([Constraint(poly, ">")])) is None:
            system = system.with_constraints([Constraint(poly, "=")])
    return system


def parameter_conditions(system: System, formula: Formula) -> list[tuple[Quotient, str]]:
    """What the constraints ask of the parameters: Fourier–Motzkin elimination, as far as it stays simple."""
    constraints = formula.constraints
    nonzero = [factor for part, operator in constraints if operator == "!=" for factor in factors(part.top)]
    strict = [
        (
            part,
            ">"
            if operator == ">=" and not part.top.is_zero() and all(f in nonzero for f in factors(part.top))
            else operator,
        )
        for part, operator in constraints
    ]
    for unknown in range(system.parameters, system.ring.nvars()):
        lower: list[tuple[Poly, str]] = []
        upper: list[tuple[Poly, str]] = []
        kept = []
        for part, operator in strict:
            if unknown not in part.unknowns:
                kept.append((part, operator))
            elif (
                operator in (">=", ">")
                and part.bottom.is_constant()
                and (slope := part.top.derivative(unknown)).is_constant()
            ):
                side = lower if slope.leading_coefficient() > 0 else upper
                side.append((part.top / abs(slope.leading_coefficient()), operator))
        pairs = [(a, b) for a in lower for b in upper][:_MAX_PAIRS]
        sums = {(str(a + b), ">" in (s, t)): a + b for (a, s), (b, t) in pairs}
        strict = kept + [(Quotient.of(poly), ">" if is_strict else ">=") for (_, is_strict), poly in sums.items()]
    return [(part, operator) for part, operator in strict if part.unknowns]
