"""The rules of chains, of interventions and of decisions."""

from __future__ import annotations

from symprob.derive.rules.table import named, plain_rule

first_step = plain_rule(
    named(
        "first-step",
        "First-step analysis",
        "After one step the chain starts afresh from where it has got to, so split by that step.",
    ),
    "by the first step",
)
balance = plain_rule(
    named("balance", "Balance", "In the long run, as much probability flows into each state as flows out of it."), ""
)
classes = plain_rule(
    named(
        "classes",
        "Classes of states",
        "States that lead to each other make a class. It is recurrent if it cannot be left.",
    ),
    "",
)
filtering = plain_rule(
    named(
        "filtering",
        "Filtering",
        "Move the belief one step on by the chain's table, then weight it by what is seen and normalise.",
    ),
    "",
)
smoothing = plain_rule(
    named(
        "smoothing",
        "Smoothing",
        "Weight the filtered belief by the chance of all that is seen later, worked out from the end.",
    ),
    "",
)
viterbi = plain_rule(
    named("viterbi", "The Viterbi algorithm", "The best path to a state goes through the best path to the one before."),
    "",
)
intervention = plain_rule(
    named(
        "intervention",
        "An intervention",
        "Setting a variable cuts the arrows into it, and leaves every other table as it was.",
    ),
    "",
)
utility = plain_rule(
    named(
        "utility",
        "Expected utility",
        "A choice is worth the mean utility of its outcomes, and the best choice is worth the most.",
    ),
    "",
)
entropy = plain_rule(
    named("entropy", "Entropy", "The mean surprise of a value, where the surprise of a chance p is log(1/p)."), ""
)
