"""The English that bears on a mark: the words that deny, suppose, take back or calculate, and those that say nothing.

Any other word is content. Content is never guessed at: it matches the problem's wording, or it is left unknown.
"""

from __future__ import annotations

import re
from functools import lru_cache

WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?\d*")
NEGATOR = re.compile(
    r"\b(?:no(?! (?:more|less|fewer|doubt))|not|non|none|never|neither|without|nobody|cannot|\w+n't|"
    r"(?:is|are|was|does|do|did|ca|wo)nt)\b",
    re.I,
)
# With one of these, a phrase is about how many of several things happen, and not about one of them.
QUANTIFIER = re.compile(
    r"\b(?:least|most|exactly|both|all|only|just|neither|nor|either|none|first|second|third|last|next|one|two|three|"
    r"twice|once|again|same|different|other|any|each|but|then|after|before|if|when|more|less|fewer)\b|\d",
    re.I,
)
OPERATION = re.compile(
    r"\b(?:half|halved?|twice|doubled?|tripled?|squared|cubed|root|reciprocal|minus|plus|times|over|choose|factorial|"
    r"(?:divided|multiplied) by|power|(?:less|more) than|thousand(?:th)?s?|million(?:th)?s?|hundred(?:th)?s?|"
    r"per ?mille|negative|(?:complement|opposite|inverse) of|to one(?! (?:dec|sig|d))|to \d against)\b",
    re.I,
)
# What follows a number with one of these may be the step that was left in words.
ONWARD = re.compile(
    r"\b(?:rest|remain\w*|complement|opposite|subtract\w*|divid\w+|multipl\w+|add|root|take away)\b", re.I
)
ELSEWHERE = re.compile(
    r"\b(?:attach\w+|upload\w*|photo\w*|screenshot|(?:my|see) scan|scanned|handwritten|on paper|paper copy|handed in|"
    r"overleaf|(?:my|other|separate) (?:paper|sheet|notebook|file|pdf|picture|image))\b"
    r"|\.(?:jpe?g|png|heic|pdf|docx?|xlsx?)\b|https?://",
    re.I,
)
APPROXIMATELY = r"(?:about|approx(?:imately)?|roughly|around|nearly|almost|circa|ca|just (?:over|under)|close to)"
LOOSELY = re.compile(rf"\b(?:{APPROXIMATELY}|like|basically|over|under|than|ish)\b|[≈~]", re.I)
# The names of the stages of a calculation.
STAGE = re.compile(
    r"\b(?:prior|likelihood ratio|numerator|denominator|num|denom|top|bottom|complement|odds|evidence|normali[sz]\w+|"
    r"base rate|sensitivity|specificity)\b",
    re.I,
)
RULE = re.compile(
    r"\b(?:bayes\w*|theorem|rule|law|formula|total|definition|complement\w*|symmetr\w+|addition|multiplication|product|"
    r"chain|inclusion|exclusion|linearity|binomial|hypergeometric|geometric|distribution|conditional|tree|diagram|venn|"
    r"table|calculator|excel|python|given|question|problem|above|earlier|part|required|expected|class|lectures?)\b",
    re.I,
)
STATISTICS = {
    "SD": re.compile(r"\b(?:standard dev\w*|st(?:an)?d?\.? ?dev|s\.?d|std|sigma|σ)\b", re.I),
    "Var": re.compile(r"\b(?:variance|var)\b", re.I),
    "E": re.compile(r"\b(?:(?<!I )mean|average|expectation|expected(?! (?:count|frequenc))|ev|mu|μ)\b", re.I),
}
# With those that are no moments, and so are never worked out for a student's words.
SUMMARIES = STATISTICS | {
    "median": re.compile(r"\bmedian\b", re.I),
    "mode": re.compile(r"\b(?:mode|modal)\b", re.I),
    "quantile": re.compile(r"\b(?:quantile|quartile|percentile)\b", re.I),
    "Cov": re.compile(r"\bcov(?:ariance)?\b", re.I),
    "Corr": re.compile(r"\bcorr(?:elation)?\b", re.I),
}
_PLAIN = """
a about above adding after again all almost also altogether am an and ans answer answer's answers any approx
approximately are around as asked asks at basically be because been before being believe but by calculate calculated
calculation calculator can chance chances close come comes conclusion could decimal definitely did dividing do does
done end ends equal equals etc event events exact exactly final finally find for found fraction from get gets
getting give given gives giving go goes got guess had has have he hence here hope how i i'd i'll i'm i've ie if im
in into is ish it it's its ive just leaves let let's lets like likely lol look looks make makes may maybe me means might
multiplying must my nearly need now obtain of oh ok okay on only or our out output outputs overall p per percent
percentage perhaps places pr pretty prints prob probability probably question really required result returns roughly
round rounded rounding rounds s say says seems she should simplified simplifies simplify simply so solution still
subtracting such sure than that that's thats the their them then there there's therefore these they think this those
thus to up us use using value very want wanted was we we're well were what when where which while who will with work
works would yes yields you your
"""
_FUNCTION_WORDS = frozenset(_PLAIN.split())
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s|y)$")


def content(text: str) -> list[str]:
    """A capital `A` inside a sentence is a name."""
    words = WORD.findall(text)
    return [
        word
        for i, word in enumerate(words)
        if word.lower() not in _FUNCTION_WORDS or word == "S" or (word == "A" and (i or words[1:2] in (["and"], [])))
    ]


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """The same for `flags`, `flagged` and `flagging`."""
    return re.sub(r"(\w)\1$", r"\1", _ENDING.sub("", word.casefold().removesuffix("'s")))
