"""The list of all rules, and what each name of a rule means."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, NamedTuple

from symprob.terms.derivations import Rule


class Topic(NamedTuple):
    title: str
    meaning: str


# Steps carry the name of their rule. Several rules share most of these; any other name is `named` beside its rule.
_meanings = {
    "given": Topic("Given", "A term is replaced by its value, from a fact or from a line above."),
    "axiom": Topic(
        "The axioms",
        "No probability is negative, a certain event has 1, an impossible one has 0, and exclusive cases add up.",
    ),
    "logic": Topic("Logic", "Two ways to describe one event have one probability."),
    "complement": Topic("The complement rule", "An event either holds or does not."),
    "addition": Topic(
        "The addition rule",
        "Adding two probabilities counts their overlap twice, so it is taken off once. Exclusive events have none.",
    ),
    "definition": Topic(
        "A definition",
        "A term is replaced by what it means. A conditional probability is a share of the condition's cases.",
    ),
    "product": Topic("The product rule", "For both to hold, one must hold, and then the other given the first."),
    "chain": Topic("The chain rule", "The product rule, used once for each event."),
    "bayes": Topic("Bayes' rule", "The posterior is the likelihood times the prior, over the evidence."),
    "total": Topic(
        "The law of total probability", "Split an event into cases of which exactly one holds, and add them up."
    ),
    "independence": Topic(
        "Independence",
        "If a and b are independent given c, then once c is known, b says nothing more of a. With no c, leave it out.",
    ),
    "enumeration": Topic("Enumeration", "An event's probability is the sum over the atomic events in which it holds."),
    "normalization": Topic(
        "Normalisation",
        "The cases share one divisor and must sum to 1, so divide each by their sum. Alpha is 1 over that sum.",
    ),
    "elimination": Topic(
        "Variable elimination",
        "Multiply just the factors that mention a variable, and sum over its values. The result is a new factor.",
    ),
    "linearity": Topic(
        "Linearity",
        "The mean of a sum is the sum of the means, whatever the dependence. Variances add if each covariance is 0.",
    ),
    "integration": Topic("Integration", "A continuous variable is averaged out, with its density as the weight."),
    "distribution": Topic("A known distribution", "A course proves this once for the family, and then cites it."),
    "algebra": Topic("Algebra", "The expression or equation is rearranged; no rule of probability is used."),
    "arithmetic": Topic("Arithmetic", "The numbers are worked out exactly; no rule of probability is used."),
    "solver": Topic(
        "The solver",
        "Every distribution that fits these facts gives this, as an exact solver found; no derivation is shown.",
    ),
    "graphoid": Topic(
        "The semi-graphoid rules",
        "Symmetry, decomposition, weak union and contraction give one independence from others.",
    ),
}
_rules: list[Rule] = []


def named(name: str, title: str, meaning: str) -> str:
    """A new name for a rule, with what `:why` and the site say of it."""
    _meanings[name] = Topic(title, meaning)
    return name


def rule(name: str, words: str, formula: str = "", cost: int = 0) -> Callable[[Callable[..., Any]], Rule]:
    if name not in _meanings:
        raise ValueError(f"the rule `{name}` has no meaning; give its name as named(name, title, meaning)")

    def listed(apply: Callable[..., Any]) -> Rule:
        _rules.append(Rule(name, words, formula, cost, apply))
        return _rules[-1]

    return listed


def plain_rule(name: str, words: str, formula: str = "", cost: int = 0) -> Rule:
    """A rule that is handed its result, since finding that is a strategy's whole work."""
    return rule(name, words, formula, cost)(lambda expression: expression)


def all_rules() -> list[Rule]:
    for module in iter_modules(import_module(__package__).__path__):
        import_module(f"{__package__}.{module.name}")
    return list(_rules)


@cache
def meanings() -> Mapping[str, Topic]:
    all_rules()
    return _meanings
