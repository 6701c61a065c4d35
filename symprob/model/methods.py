"""All that may follow `by`. The readers, the deriver, the handouts and completion read this one table."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

# The kind of question. A "term" is one that asks for a number or a distribution.
Place = Literal["term", "mode", "prove", "picture", "rewrite"]


class Method(NamedTuple):
    """`wording` ends the question on a handout, and `aliases` matches its other names, in lower case with a space
    between tokens.

    `strategy` names a function in `derive/strategies/`, which is imported when needed. It is tried first on the
    question, and if it is `for_parts` on each subgoal too. A method with none is carried out in `answers`.
    After "rewrite", the name is that of some rules.
    """

    wording: str
    strategy: str = ""
    places: tuple[Place, ...] = ("term",)
    aliases: str = ""
    for_parts: bool = False
    for_densities: bool = False
    cites_earlier: bool = False  # Whoever names a method wants to see all of it, unless it is only a first step.
    is_inequality: bool = False


def _first_step(wording: str, strategy: str = "", aliases: str = "", *, for_densities: bool = False) -> Method:
    return Method(wording, strategy, ("term", "rewrite"), aliases, for_densities=for_densities, cites_earlier=True)


def _messages(wording: str, aliases: str = "") -> Method:
    return Method(wording, "messages.as_asked", aliases=aliases, cites_earlier=True)


def _inequality(name: str) -> Method:
    return Method(f"by {name}'s inequality", places=("term", "prove"), is_inequality=True)


METHODS = {
    "bayes": _first_step(
        "by Bayes' rule", "named.by_bayes", r"bayes( '( s)?)? (rule|theorem|formula)", for_densities=True
    ),
    "normalization": Method("by normalization", "named.by_normalization", ("term", "rewrite"), "normalisation"),
    "enumeration": Method("by enumeration", "named.by_enumeration", aliases="inference by enumeration", for_parts=True),
    "elimination": Method(
        "by variable elimination",
        "elimination.as_asked",
        aliases=r"(variable )?(elimination|eliminating)( of| (, )?((in|with) (the )?)?order(ing)?)?( :)?",
        for_parts=True,
    ),
    "odds": Method("by way of the odds", "odds.by_odds"),
    "updating": Method("by updating on one piece of evidence at a time", "updating.by_updating"),
    "frequencies": Method("with natural frequencies", "frequencies.by_frequencies", ("term", "picture")),
    "complement": _first_step("by way of the complement", "openers.by_complement"),
    "addition": _first_step("by the addition rule", "openers.by_addition"),
    "total": _first_step("by the law of total probability", "openers.by_total", "(the )?(law of )?total probability"),
    "counting": Method("by counting", "openers.by_counting"),
    "definition": Method(
        "from the definition", places=("term", "prove", "rewrite"), for_densities=True, cites_earlier=True
    ),
    "mgf": Method("with moment generating functions"),
    "filtering": _messages("by filtering"),
    "prediction": _messages("by prediction"),
    "smoothing": _messages("by smoothing", "(the )?forward (- )?backward( algorithm)?"),
    "forward": _messages("by the forward algorithm", "(the )?forward algorithm"),
    "viterbi": Method("by the Viterbi algorithm", places=("mode",), aliases="(the )?viterbi algorithm"),
    "algebra": Method("by algebra", places=("prove",)),
    "paths": Method("by paths", places=("prove",), aliases="d - separation"),
    "arrows": Method("by arrows", places=("prove",)),
    "markov": _inequality("Markov"),
    "chebyshev": _inequality("Chebyshev"),
    "cantelli": _inequality("Cantelli"),
    "jensen": _inequality("Jensen"),
    "product": Method("by the product rule", places=("rewrite",)),
    "chain": Method("by the chain rule", places=("rewrite",)),
    "independence": Method("by independence", places=("rewrite",)),
}


def methods_for(place: Place) -> list[str]:
    return [name for name, method in METHODS.items() if place in method.places]


def method_called(said: str) -> str | None:
    """The name for which this is an alias."""
    return next((name for name, own in METHODS.items() if own.aliases and re.fullmatch(own.aliases, said)), None)
