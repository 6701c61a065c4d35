"""A witness must be a distribution, fit every fact, and show what it is said to show."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from symprob.errors import InternalError
from symprob.solve.enumeration import Enumeration
from symprob.solve.problem import Distribution
from symprob.terms.facts import Fact, Relation
from symprob.terms.printer import CODE
from symprob.terms.results import Witness
from symprob.terms.writing import written


def checked(witness: Witness, facts: Sequence[Fact]) -> Witness:
    """It is taken as it will be printed. `facts` include what it is meant to show."""
    atoms = [(atom.when, atom.probability) for atom in witness.atoms]
    enumeration = Enumeration(Distribution(atoms or [({}, sympy.S.One)], dict(witness.parameters)), facts)
    if not enumeration.is_distribution():
        raise InternalError("the probabilities of a witness are not a distribution")
    for fact in (*facts, *(Relation(term, "=", written(value)) for term, value in witness.values)):
        if enumeration.breaks(fact):
            raise InternalError(f"a witness breaks `{CODE(fact)}`")
    return witness
