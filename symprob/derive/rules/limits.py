"""The rules for approximations, limits and greatest values."""

from __future__ import annotations

from symprob.derive.rules.table import named, plain_rule

central_limit = plain_rule(
    named(
        "approximation",
        "The central limit theorem",
        "A sum of many independent terms is nearly normal, with its own mean and variance.",
    ),
    "",
)
# These two name lines that are no equations in probabilities, so they have checks of their own and not the gate's.
TENDING = named("limit", "A limit", "A formula tends to what its parts tend to, where those can be put together.")
GREATEST = named(
    "maximum", "A greatest value", "A function is greatest where it stops rising and starts to fall, or at an end."
)
