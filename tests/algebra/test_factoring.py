"""Factoring cannot be stopped, so it is tried only where it is quick."""

import pytest
from flint import fmpq_mpoly_ctx

from symprob.algebra.polynomial.polynomials import factors


@pytest.mark.parametrize(("unknowns", "count"), [(10, 2), (200, 1)])
def test_a_polynomial_in_very_many_unknowns_is_left_whole(unknowns, count):
    first, *others = fmpq_mpoly_ctx.get(("x", unknowns)).gens()
    assert len(factors(first * sum(others))) == count
