"""The rules for densities and for endless sums. Their lines bring their own words, so other methods use them too."""

from __future__ import annotations

from symprob.derive.rules.table import named, plain_rule

by_density = plain_rule("integration", "")
antiderivative = plain_rule("integration", "an antiderivative")
by_mass = plain_rule(
    named("summation", "Summation", "A whole-number variable is averaged out, with its mass function as the weight."),
    "",
)
known = plain_rule("distribution", "")
standardising = plain_rule("distribution", "standardising")
same_event = plain_rule("logic", "the same event")
conditional = plain_rule("definition", "definition of conditional probability")
with_densities = plain_rule("bayes", "Bayes' rule")
over_cases = plain_rule("total", "total probability")
apart = plain_rule("independence", "")
opposite = plain_rule("complement", "complement")
