"""The rules that use no probability: putting values in, algebra, and the solver's word."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from symprob.derive.rules.table import plain_rule, rule
from symprob.terms.derivations import Derivation, Rewrite
from symprob.terms.expressions import Expr, Ratio, Vector
from symprob.terms.outcomes import FOUND_ABOVE, FOUND_EARLIER
from symprob.terms.rows import written_out

given = plain_rule("given", "given", cost=1)
found = plain_rule("given", FOUND_ABOVE, cost=40)
by_definition = plain_rule("definition", "by definition")
arithmetic = plain_rule("arithmetic", "")
algebra = plain_rule("algebra", "algebra")
simplifying = plain_rule("algebra", "")
substituting = plain_rule("algebra", "substituting")
collecting = plain_rule("algebra", "collecting terms")
solving = plain_rule("algebra", "solving")
solver = plain_rule(
    "solver", "every solution of the facts gives this; an exact solver decided it, as no short derivation was found"
)
written_sum = rule("algebra", "writing out the sum", "sum(P(a, B) for B) = P(a, b) + P(a, ~b)")(written_out)


@rule("normalization", "dividing by the sum")
def dividing(weights: Sequence[Expr], total: Expr) -> Expr:
    return Vector(*(Ratio(weight, total) for weight in weights))


scaling = plain_rule("normalization", "")


def recalled(value: Expr, cost: int = 0) -> Rewrite:
    return found(value, words=(FOUND_EARLIER,), cost=2 + cost)


def after_sides(term: Expr, sides: Iterable[Derivation] = ()) -> Rewrite:
    """The numbers go straight into this term, after these side calculations. No rule is applied inside it."""
    return given(term, words=(), is_merged=True, premises=tuple(sides))


def after(earlier: Iterable[Derivation], derivation: Derivation) -> Derivation:
    """The same derivation, with these shown before it."""
    first, *rest = derivation.rewrites or [found(derivation.goal, words=(), is_merged=True)]
    lines = [first._replace(premises=(*earlier, *first.premises)), *rest]
    return Derivation(derivation.goal, lines, derivation.children, derivation.decimals)
