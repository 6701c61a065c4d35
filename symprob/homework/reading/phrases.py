"""The answers that are words: that a question is undetermined or undefined, or that a claim is true or false.

Each is sought in one clause, whose mathematics is masked.
"""

import re

from symprob.homework.reading.clauses import MASK

_NOT = r"(?:not|\w+n't|isnt|arent|dont|doesnt)"
_CANNOT = r"(?:can ?not|can't|cant|impossible to|not possible to|unable to|no way (?:to|of)) (?:\w+ ){0,2}?"
_UNDENIED = r"(?<!not )(?<!n't )(?<!no )"
UNDETERMINED = re.compile(
    rf"\b{_UNDENIED}(?:{_CANNOT}(?:determin|tell|say|know|find|found|calculat|comput|work|answer|express|decid|solv|"
    rf"pin|fix|give|get|done)|(?:un|in|under)-?(?:determin|specifi|knowable)|info\w* (?:is )?missing"
    rf"|{_NOT} (?:\w+ )?(?:determin|fix|unique|pin|settle)|{_NOT} (?:have |given |got )?(?:enough|sufficient)"
    r"|insufficient|(?:need|missing|without) (?:more|further) info|no (?:unique|single|one|exact) (?:ans|val|num|sol))"
    r"|^\W*(?:not |im)possible (?:without|with|from)\b"
    rf"|^\W*(?:it |the answer |that )?depends\b[^{MASK}]*$",
    re.I,
)
UNDEFINED = re.compile(
    rf"\b{_UNDENIED}(?:undefined|not defined|{_NOT} exist|meaningless|{_CANNOT}divide by (?:zero|{MASK}))", re.I
)
INFINITE = re.compile(r"∞|\b(?:inf|infinit\w+|diverg\w+|unbounded|(?:not|no) finite)\b", re.I)
GIVING_UP = re.compile(
    rf"\bI (?:\w+ )?{_CANNOT}(?:work|answer|calculat|do|solve|remember)|\b(?:idk|dunno|no (?:idea|clue|time)|sorry|"
    rf"skip\w*|(?:ran|run) out of time|give up|stuck|not attempted|{_NOT} (?:know|get|work out|understand|"
    r"have time|see how|sure (?:where|how|what|which)))\b",
    re.I,
)
_OPENING = r"^\W*(?:(?:so|and|answer|ans)\W+)?"
_ENDS = r"(?=\W*$| (?:it|they|this|the|[A-Z]\b|because|since|as)\b)"
YES = re.compile(rf"{_OPENING}(?:(?:yes|yep|yeah|true){_ENDS}|they are\W*$)", re.I)
NO = re.compile(rf"{_OPENING}(?:(?:no|nope|false){_ENDS}|they(?: aren't|'re not| are not| can't be)\W*$)", re.I)
CALLED_TRUE = re.compile(
    r"\bQED\b|\b(?:it|this|claim|statement|identity|result) (?:is true|holds)(?! only)|\bproved?n?\W*$", re.I
)
CALLED_FALSE = re.compile(
    rf"\b{_UNDENIED}(?<!=)(?<!= )(?:false|untrue|refuted|disprove[dn]|counter-?example|cannot be proved"
    r"|(?:claim|statement) is (?:wrong|incorrect)|not (?:in general|always|necessarily)"
    rf"|{_NOT} (?:\w+ )?(?:true|hold|follow|valid))\b",
    re.I,
)
UNEQUAL = re.compile(rf"≠|!=|\bdiffer\w*|contradiction|{_NOT} (?:equal|the same|match)|they don't\W*$", re.I)
UNSURE = re.compile(r"\bI (?:do ?n[o']t know|am not sure)|\btrue or (?:false|not)", re.I)
REASON = re.compile(r"\b(?:because|since|as|cos|cause|due to|by|subset|d-separat\w+|block(?:s|ed))\b", re.I)
ASSUMING = re.compile(r"\bassum\w+|^\W*(?:since|because|as|using|given)\b", re.I)
_DENIAL = rf"(?P<no>\b(?:{_NOT}|never|cannot|non)[- ](?:\w+ ){{0,2}}?)?"
INDEPENDENT = re.compile(
    rf"{_DENIAL}\b(?:(?P<yes>in)|(?=depend))dep(?:end[ea]nt(?:ly)?|ends on|endence(?<=assume independence)|\b)", re.I
)
EXCLUSIVE = re.compile(rf"{_DENIAL}\b(?P<yes>exclusive|disjoint)\b", re.I)


def affirms(match: re.Match[str]) -> bool:
    """Whether the words say that the things are independent, or exclusive."""
    return bool(match["yes"]) != bool(match["no"])
