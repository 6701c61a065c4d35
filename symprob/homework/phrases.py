"""The answers that are words: that a question is undetermined or undefined, or that a claim is false."""

import re

_CANNOT = r"(?:can ?not|can't|cant|impossible to|not possible to|unable to|no way to) (?:\w+ ){0,2}?"
UNDETERMINED = re.compile(
    rf"\b(?:{_CANNOT}(?:determin|tell|say|know|find|found|calculat|comput|work|answer|express|decid)"
    r"|(?:un|in|under)-?determin|not (?:\w+ )?(?:determin|fixed|unique)"
    r"|(?:not|n't) (?:have |given )?(?:enough|sufficient)"
    r"|insufficient|(?:need|missing|without) (?:more|further) info|no (?:unique|single) (?:answer|value))",
    re.I,
)
GIVING_UP = re.compile(rf"\bI (?:\w+ )?{_CANNOT}(?:work|answer|find|calculat)", re.I)
UNDEFINED = re.compile(r"\b(?:undefined|not defined|does(?: not|n't) exist|meaningless)", re.I)
FALSE = re.compile(
    r"\b(?:false|untrue|refuted|counter-?example|dependent|cannot be proved|(?:not|n't) "
    r"(?:\w+ )?(?:true|hold|follow|equal|independent|valid))\b|^\W*no\b|≠|!=",
    re.I | re.M,
)
