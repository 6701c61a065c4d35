"""Whether a system's parameters decide a value, when no rational formula gives it."""

from __future__ import annotations

from symprob.algebra.polynomial.points import find_solution
from symprob.algebra.polynomial.polynomials import Poly, Quotient, ring_of
from symprob.algebra.polynomial.systems import Constraint, System


def is_function(system: System, value: Quotient) -> bool:
    """Whether any two solutions with the same parameters give the same value."""
    size, shared = system.ring.nvars(), system.parameters
    ring = ring_of(2 * size - shared)
    gens = ring.gens()
    copies = [gens[:size], (*gens[:shared], *gens[size:])]
    constraints = [Constraint(poly.compose(*copy, ctx=ring), op) for copy in copies for poly, op in system.constraints]
    (a, b), (c, d) = ((value.top.compose(*copy, ctx=ring), value.bottom.compose(*copy, ctx=ring)) for copy in copies)
    return find_solution(System(ring, shared, [*constraints, Constraint(a * d - b * c, "!=")])) is None


def is_larger_root(system: System, unknown: int, a: Poly, b: Poly) -> bool | None:
    """For a solution x of a x² + b x + c = 0: whether 2ax + b is always +√(b² − 4ac). None if its sign varies."""
    slope = 2 * a * system.ring.gen(unknown) + b
    for larger, wrong in ((True, -slope), (False, slope)):
        if find_solution(system.with_constraints([Constraint(wrong, ">")])) is None:
            return larger
    return None
