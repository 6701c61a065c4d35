"""The rules of networks, of counting, of densities, and of the other forms of Bayes' rule."""

from __future__ import annotations

from collections.abc import Collection

from symprob.derive.rules.table import named, plain_rule
from symprob.model.graph import Graph
from symprob.terms.events import TRUE, Event
from symprob.terms.outcomes import Words, in_words
from symprob.terms.variables import Variable

BY_PARENTS = "each variable depends only on its parents"

by_tables = plain_rule("independence", "multiplying the chances, each given what it depends on")
pushing_sums = plain_rule("elimination", "pushing the sums in")
summing_out = plain_rule("elimination", "")
outcomes = plain_rule("enumeration", "the outcomes in which it holds")
counting = plain_rule(
    named("counting", "Counting", "When outcomes are equally likely, divide the number that fit by the number in all."),
    "counting",
)
binomial = plain_rule("independence", "the binomial formula")

likelihood = plain_rule("given", "")
conjugate = plain_rule("normalization", "the one density of that shape")

odds = plain_rule(
    named("odds", "The odds form of Bayes' rule", "The posterior odds are the prior odds times the likelihood ratio."),
    "prior odds × likelihood ratio",
    "odds(h | e) = odds(h) P(e | h) / P(e | ~h)",
)
updating = plain_rule(
    named(
        "updating", "Updating", "Evidence is taken one piece at a time, and each posterior is the prior for the next."
    ),
    "",
    "P(h | a & b) = P(b | h & a) P(h | a) / P(b | a)",
)
frequencies = plain_rule(
    named("frequencies", "Natural frequencies", "Imagine many cases, and count how many there are of each kind."), ""
)
locating = {
    word: plain_rule(word, "")
    for word in (
        named("mode", "The mode", "The most probable value, or the highest point of the density."),
        named("quantile", "A quantile", "The least value at which the cumulative probability reaches the level."),
        named("hdi", "The highest-density region", "The most probable values that together reach the level."),
    )
}


def left_out(graph: Graph, kept: Collection[Variable]) -> Words:
    """Why a product has no table for the other nodes of a network, to follow its own reason."""
    others = [node for node in graph.order if node in graph.nodes and node not in kept]
    why = " are left out: nothing here depends on them, so their tables sum to 1"
    why = why if others[1:] else " is left out: nothing here depends on it, so its table sums to 1"
    return ("; ", *in_words(others, 4), why) if others else ()


def as_share(given: Event) -> Words:
    """Why a probability is one head count over another."""
    return ("its count over the total",) if given is TRUE else ("its count over the total for ", given)
