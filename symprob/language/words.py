"""The words of the language, and the kind of token that each becomes. Only the operators are reserved."""

import re
from functools import lru_cache

from symprob.language.symbols import greek
from symprob.model.distributions.families import FAMILIES
from symprob.terms.functions import BY_SIZE, FUNCTIONS
from symprob.terms.lists import SHAPES
from symprob.terms.spelling import RESERVED

OPERATOR_WORDS = {word: "BAR" if word.lower() == "given" else word.upper() for word in RESERVED}

# These count only after an operand.
INFIX_WORDS = {
    word: word.upper()
    for word in ("in", "if", "else", "for", "by", "assuming", "using", "of", "smoothing", "proportional", "mod")
}

FILE_OPTIONS = ("weights", "complete", "sheet")

# These count only at the start of a statement.
STATEMENT_WORDS = {
    **dict.fromkeys(("independent", "pairwise", "iid"), "INDEPENDENT"),
    "network": "NETWORK",
    "markov": "MARKOV",
    "decision": "DECISION",
    "utility": "UTILITY",
    "convention": "CONVENTION",
    "for": "LOOP",
    "prove": "PROVE",
    "express": "EXPRESS",
    **dict.fromkeys(("exclusive", "partition"), "EXCLUSIVE"),
    **dict.fromkeys(("joint", "counts", "conditional"), "TABLE"),
    **dict.fromkeys(("load", "data", "learn", "documents"), "FILE"),
    **dict.fromkeys(("factor", "rewrite", "atoms"), "REQUEST"),
    **dict.fromkeys(("tree", "table", "plot", "graph", "venn"), "PICTURE"),
}
# These are told by the shape of their statement, in a problem set.
SET_WORDS = ("problem", "vary", "require")

# No typed name starts so. It stands for one that the reader is to supply.
UNSAID = "\0"
SUM_SIGN = re.compile(r"(sum|Σ|prod|Π)_(.*)")

# These count only before a bracket.
PROBABILITY_WORDS = frozenset({"P", "Pr"})
MOMENTS = {"E": 1, "Var": 1, "SD": 1, "Cov": 2, "Corr": 2}
# Functions of a list of variables, or of a card: those that give a value, and those that are events.
FEATURES = ("rank", "suit", "colour", "color")
FIRSTS = ("first", "position")
AGGREGATES = frozenset({"count", "mean", "order", *FEATURES, "arrangements", *FIRSTS})
HANDS = (*SHAPES, "straight", "flush", "straight_flush", "royal_flush")
SEATINGS = tuple(f"{word}{where}" for word in ("together", "apart", "alternate") for where in ("", "_round"))
PATTERNS = frozenset({"distinct", "same", *HANDS, *SEATINGS})
# What a whole number can be said to be, and the names of a whole population in `n(…)`.
KINDS_OF_NUMBER = ("prime", "composite", "square", "cube")
EVERYTHING = ("Ω", "Omega", "ξ", "total", "Total", "all", "everyone")
QUANTIFIERS = frozenset({"any", "all"})
# These count only after `~`.
SHORT_NAMES = {short: own.name for own in FAMILIES.values() for short in own.short_names} | {"Mult": "Multinomial"}
LOCATIONS = ("mode", "median", "quantile", "hdi")
WHOLE_QUESTIONS = ("clt", "poisson", "limit", "argmax", "argmin")
# What can be asked of the states of a chain, and the numbers that are defined from probabilities.
CLASSIFYING = ("classes", "recurrent", "transient", "absorbing", "period", "irreducible", "aperiodic", "reversible")
INFORMATION = {"H": "H", "entropy": "H", "I": "I", "MI": "I", "KL": "KL", "D_KL": "KL"}
WORTH = {"U": "U", "EU": "EU", "MEU": "MEU", "best": "best", **dict.fromkeys(("VPI", "VOI", "EVPI"), "VPI")}
DERIVED = frozenset({"stationary", "do", *INFORMATION, *WORTH})
DISTRIBUTIONS = tuple(dict.fromkeys(family.name for family in FAMILIES.values()))
FUNCTION_WORDS = frozenset(
    {
        *FUNCTIONS,
        "Φ",
        "sum",
        "prod",
        "integral",
        "odds",
        *MOMENTS,
        *LOCATIONS,
        "has",
        *AGGREGATES,
        *PATTERNS,
        *QUANTIFIERS,
        *DISTRIBUTIONS,
        "pdf",
        *WHOLE_QUESTIONS,
        *CLASSIFYING,
        *(word for word in DERIVED if word[1:]),
        "between",
        "Draw",
        "Multinomial",
    }
    - {"mod", BY_SIZE}
)


@lru_cache(4096)
def is_letter(name: str) -> bool:
    """Whether a name is one letter, which may be spelt out Greek and have a number after it."""
    stem = name.rstrip("0123456789_")
    try:
        return len(stem) == 1 or bool(greek(stem))
    except KeyError:
        return False
