"""The rules of a first course for functions of random variables, and for a cause with several effects."""

from __future__ import annotations

from symprob.derive.rules.table import named, plain_rule

preimage = plain_rule("enumeration", "")
extreme = plain_rule("logic", "")
jump = plain_rule("addition", "", "P(X = 2) = P(X <= 2) - P(X <= 1) assuming X in 1..3")
total_variance = plain_rule("total", "the law of total variance")
tail_bound = plain_rule(
    named("bound", "A tail bound", "A mean, or a mean and a variance, limit how likely a variable is to lie far out."),
    "",
)
