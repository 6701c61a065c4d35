"""The answers that are words: that a question is undetermined or undefined, or that a claim is false."""

import re

_CANNOT = r"(?:can ?not|can't|cant|impossible to|not possible to|unable to|no way to) (?:\w+ ){0,2}?"
_SO_THEY_ARE = r"\b(?:so|hence|therefore|thus),? (?:(?:they|\w+ and \w+) are )?"
_UNDENIED = r"(?<!not )(?<!n't )(?<!no )"
UNDETERMINED = re.compile(
    rf"\b{_UNDENIED}(?:{_CANNOT}(?:determin|tell|say|know|find|found|calculat|comput|work|answer|express|decid)"
    r"|(?:un|in|under)-?determin|not (?:\w+ )?(?:determin|fixed|unique)"
    r"|(?:not|n't) (?:have |given )?(?:enough|sufficient)"
    r"|insufficient|(?:need|missing|without) (?:more|further) info|no (?:unique|single) (?:answer|value))"
    r"|^\W*(?:it )?depends\b\D*\Z",
    re.I | re.M,
)
GIVING_UP = re.compile(rf"\bI (?:\w+ )?{_CANNOT}(?:work|answer|find|calculat)", re.I)
UNDEFINED = re.compile(
    rf"\b{_UNDENIED}(?:undefined|not defined|does(?: not|n't) exist|meaningless|{_CANNOT}divide by (?:zero|0))", re.I
)
FALSE = re.compile(
    rf"\b{_UNDENIED}(?<!=)(?<!= )(?:false|untrue|refuted|disprove[dn]|counter-?example|dependent|cannot be proved"
    r"|(?:claim|statement|this|it) is (?:wrong|incorrect)|not (?:in general|always|necessarily)"
    r"|(?:not|n't) (?:\w+ )?(?:true|hold|follow|equal|independent|valid))\b"
    r"|^\W*no(?:pe)?\b(?! (?:doubt|idea|clue|time|counter))|\b(?:so,? no|differ|are different)\W*$",
    re.I | re.M,
)
# A verdict at the very start, or one drawn at the very end, outweighs the words between.
FIRMLY_FALSE = re.compile(rf"\A\W*(?:false|no[,.]|no\Z)|{_SO_THEY_ARE}(?:not in)?dependent\W*\Z", re.I)
UNSURE = re.compile(r"\bI (?:do ?n[o']t know|am not sure)|\btrue or (?:false|not)", re.I)
UNEQUAL = re.compile("≠|!=")
TRUE = re.compile(
    r"^\W*(?:yes|true|(?:they(?: are|'re) )?independent)\b(?! *[=(])|\bQED\b"
    r"|(?<!if )\b(?:it|this|claim|statement) (?:is true|holds)(?! only)"
    rf"|{_SO_THEY_ARE}independent",
    re.I | re.M,
)
REASON = re.compile(r"\b(?:because|since|by|subset|d-separat\w+|block(?:s|ed))\b", re.I)
