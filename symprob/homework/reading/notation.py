"""Students' ways of writing numbers and operations, respelt as the language has them. No line end moves."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container, Iterator
from fractions import Fraction

from symprob.homework.reading.calls import tidied
from symprob.homework.reading.numbers import in_figures
from symprob.homework.reading.vectors import without_vectors
from symprob.language.lexer import LOOK_ALIKES

# Between two spellings of one value, as in `1/4 (25%)`.
RESTATED = "≙"
EQUALITIES = ("=", "≈", RESTATED)

_SIGNS = {**LOOK_ALIKES, **str.maketrans({"≃": "≈", "≅": "≈", "≒": "≈", "∑": "Σ", "`": " ", "ℙ": "P", "\t": "    "})}
_SIGNS |= dict.fromkeys(map(ord, "\xa0\u2002\u2003\u2009\u202f"), " ")
_SIGNS |= {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x1D400, 0x1D800)}  # as Word has letters
_SIGNS |= dict.fromkeys([*map(ord, "$£€¢✓✔✅☺\ufe0f"), *range(0x1F300, 0x1FB00)], "")  # money, ticks and emoji
_NUMBER = r"(?:\d+/\d+|\d*\.?\d+ ?%?)"
_AFTER, _BEFORE = r"(?<=[\d)%!\]²³])", r"(?=[\d(]|\.\d|(?:Pr?|choose|nPr|sqrt|E|Var)[(\[])"
_VECTOR = re.compile(r"<(?![=>])((?:[^<>=\n]*)[,;](?:[^<>=\n]*))(?<![-=])>")
_LAW = r"(?: ?~ ?\w+ ?| is [Bb]in(?:omial)?)\([^()\n]*\)"
_STATED_LAW = re.compile(rf"\b(?:\d*[A-Z] ?[-+|] ?)*\d*[A-Z]{_LAW}")
_RESTATEMENT = re.compile(rf"(?<![\w.(*×·/])({_NUMBER}) +\(({_NUMBER})\)(?! *[-+*/×·=≈(\d])")


def _counted(match: re.Match[str]) -> str:
    """`1 + 2 + … + 6` in full."""
    return " + ".join(map(str, range(1, int(match[1]) + 1)))


def _share(match: re.Match[str]) -> str:
    """`17 of 20`, though not `at least 2 of 8`, which is an event."""
    is_event = re.search(
        r"(?i)\b(?:least|most|exactly|than|all|attempt|page|part|P\()\W*$", match.string[: match.start()][-20:]
    )
    return match[0] if is_event or len(match[0]) > 60 or int(match[1]) >= int(match[2]) else f"{match[1]}/{match[2]}"


def _chosen(match: re.Match[str]) -> str:
    """Countries differ on which of the two numbers is raised."""
    return "choose({}, {})".format(*sorted(filter(None, match.groups()), key=int, reverse=True))


# Each is tried only on text that has its first item, or with `_WORDS` on text that has any word.
_WORDS = None
_RESPELLINGS = [
    (clue, re.compile(pattern), replacement)
    for clue, pattern, replacement in (
        ("cent", r"(?<![\w.])(\d\d?)(?:\.(\d+))? ?cents?\b", lambda match: f"0.{int(match[1]):02}{match[2] or ''}"),
        (" of ", r"(?<![\w./])(\d+) [a-z]{3,} (?=out of \d)", r"\1 "),
        ("or so", r" or so\b", " ish"),
        (_WORDS, r"(?im)^( *(?:yes|no)) +[-–—](?= )", r"\1, "),
        ("power", rf"{_AFTER} to the power (?:of )?(?=\d)", "^"),
        ("minus", r"\b[Oo]ne(?= minus [\d.(P])", "1"),
        (_WORDS, r"(?<=[a-z]{2})-(?=[a-z]{3})", " "),
        ("+", r"(?<=\d)\+(?=[.,;)] |[.,;]?$| [a-z]{2})", " or more"),
        (_WORDS, rf"\b[A-Z]{_LAW}", "so"),
        ("**", r"(?<![\w)])\*\*(\S[^\n]*?)\*\*(?![\w(])", r"\1"),
        ("cent", r"(?<=\d) ?per ?cent\b", "%"),
        (" ", r"(?<![\w.])[1-9]\d{0,2}(?: \d{3})+(?![\d.]\d|\d)", lambda match: match[0].replace(" ", "")),
        ("..", r"(?<=\d)\.{3}", "…"),
        ("10", r"(?<![\w.^])(\d*\.?\d+) ?[x×*·] ?10 ?\^ ?(?:\(([-+]?\d+)\)|([-+]?\d+))(?![\d.])", r"\1e\2\3"),
        ("⁻", r"(?<=\d) ?[x×*·] ?10⁻([⁰¹²³⁴-⁹]+)", lambda match: "e-" + unicodedata.normalize("NFKC", match[1])),
        ("⁻", r"⁻([⁰¹²³⁴-⁹]+)", lambda match: f"^(-{unicodedata.normalize('NFKC', match[1])})"),
        ("~", r"~=|=~|= ?~ ?(?=\.?\d)|(?<![^\s:])~ ?(?=\d*\.\d|\d+ ?%)", "≈"),
        ("==", r"==(?!>)", "="),
        ("times", rf"{_AFTER} +times +{_BEFORE}", " × "),
        ("plus", rf"{_AFTER} +plus +{_BEFORE}", " + "),
        ("minus", rf"{_AFTER} +minus +{_BEFORE}", " - "),
        (" o", rf"{_AFTER} +(?:(?:times )?out of(?: every| the| those| these| a total of)?|over) +{_BEFORE}", "/"),
        ("divided", rf"{_AFTER} +divided by +{_BEFORE}", " / "),
        (
            " in ",
            r"(?<![\w.])(\d+) (?:[a-z]{3,}s |chance |time )?in (?:every )?(\d+(?:\.\d+)?)(?![\w]|\.[\d.])",
            r"\1/\2",
        ),
        (" of ", rf"(?:(?<=%)|(?<=/\d)|(?<=/\d\d)) of {_BEFORE}", " × "),
        (":", r"(?<![\w.:])(\d*\.?\d+)(?::| : )(\d*\.?\d+)(?![\w:]|\.\d)", r"(\1/\2)"),
        ("C", r"([⁰¹²³⁴-⁹]+|[₀-₉]+)C([₀-₉]+)", lambda match: unicodedata.normalize("NFKC", match[0])),
        ("C", r"(?<![\w)])[\^_]\(?(\d+)\)? ?C_\(?(\d+)\)?|\bC_\(?(\d+)\)?\^\(?(\d+)\)?", _chosen),
        ("c", r"(?<![\w.])(\d+)c(\d+)\b", r"\1C\2"),
        ("C", r"(?<![\w.])(\d+) ?(?:nCr|C) ?(\d+)\b|\bC\((\d+), ?(\w+)\)", r"choose(\1\3, \2\4)"),
        ("P", r"(?<![\w.])(\d+) ?(?:nPr|P) ?(\d+)\b", r"nPr(\1, \2)"),
        ("σ", r"σ_?\(?([A-Z])\)?(?:²|\^2|\^\(2\))|σ(?:²|\^2)_\(?([A-Z])\)?", r" Var[\1\2]"),
        ("σ", r"σ(?:_?\(?[a-z]\)?)?(?:²|\^2|\^\(2\))", "variance"),
        ("sigma", r"\bsigma ?(?:²|\^2|squared)", "variance"),
        ("squared", rf"{_AFTER} squared\b", "^2"),
        ("/", r"\b((?:P|Pr|p) ?\([^()|/<>]*)/(?= *[^\W\d]|[-+~¬(])(?![^()]*[|<>])", r"\1|"),
        ("", r"\b((?:P|Pr|p)\(\w+'?) [Il] (?=[~¬]?\w+'?\))", r"\1|"),
        (_WORDS, r"(?i)\b(to|in|from|part|of) \(?\d[a-h]\b\)?", r"\1"),
        (" of ", r"(?<![\w./])(\d+) of (?:the |these |those |every )?(\d+)(?![\w/%]|\.\d| %)", _share),
        ("E", r"(?<![^\W\d])E ?([G-Z](?:\^2|²)?)(?= ?[-+=≈]|\)(?:\^2|²)|\s*$)", r"E[\1]"),
        ("√", r"√ ?(?:(?=\()|(\d*\.?\d+))", lambda match: f"sqrt({match[1]})" if match[1] else "sqrt"),
        (_WORDS, r"\b(?:[Pp]rob(?:ability)?|pr|PR)(?=\()", "P"),
        ("choose", r"(?<![\w.])(\d+) choose (\d+)\b", r"choose(\1, \2)"),
        ("!", r"(?<=\()(?:\d+! ?){2,}(?=\))", lambda match: re.sub(r"! ?(?=\d)", "! × ", match[0])),
        ("+", r"(?<![\w.^*×/-])(?<![*×/-] )1 ?\+ ?2 ?\+ ?(?:3 ?\+ ?)?(?:\.{3}|…) ?\+ ?([4-9]|[1-9]\d)\b", _counted),
        ("V", r"\b(?:V|VAR)(?=[(\[](?:[^()|]*[A-Z][^()|]*|\d+)[)\]])", "Var"),
        ("var", r"\bvar(?=[(\[]\d*[A-Z])", "Var"),
        ("Var ", r"\bVar ([A-Z])\b(?![(\[])", r"Var[\1]"),
        ("sum of", r"(?i)\bsum of (?=[a-z](?:\^2|²)? ?\*? ?[Pp]\([a-zX])", "Σ "),
        ("(", r"(?<![\w.^])([a-bd-oq-z])\((?=[\d.]+\))", r"\1*("),
        ("sum_", r"\bsum_", "Σ_"),
        ("Σ", r"Σ([a-z])(?=P\()", r"Σ \1 "),
        ("P{", r"\bP\{([^{}\n]*)\}", r"P(\1)"),
    )
]
_TIMES_LETTER = re.compile(rf"{_AFTER}( ?)[xX]\1{_BEFORE}")


def stated_laws(text: str) -> Iterator[re.Match[str]]:
    """Those that `respell` takes out, as they are no equations."""
    return _STATED_LAW.finditer(text.translate(_SIGNS)) if re.search("[~∼]| is ", text) else iter(())


def respell(text: str, number_names: Container[str]) -> str:
    text = text.translate(_SIGNS)
    if "<" in text:
        text = _VECTOR.sub(r"⟨\1⟩", text)
    has_words = bool(re.search(r"[A-Za-z]{2}|~", text))
    text = in_figures(tidied(without_vectors(text)) if has_words else text)
    for clue, pattern, replacement in _RESPELLINGS:
        if has_words if clue is _WORDS else clue in text:
            text = pattern.sub(replacement, text)
    if "x" in text.lower() and "x" not in number_names and not re.search(r"\bx ?:?=|= ?x\b", text):
        text = _TIMES_LETTER.sub(" × ", text)
    return _RESTATEMENT.sub(_restated, text) if " (" in text else text


def _restated(match: re.Match[str]) -> str:
    """`0.25 (25%)` says one thing twice, but `0.25 (0.4)` and `0.5 (0.5)` are products."""
    texts = match[1], match[2]
    if len(match[0]) > 100 or len({("%" in text, "/" in text) for text in texts}) == 1 or re.search(r"/0+\b", match[0]):
        return match[0]
    first, second = (Fraction(text.rstrip(" %")) / (100 if "%" in text else 1) for text in texts)
    return f"{texts[0]} {RESTATED} {texts[1]}" if abs(first - second) <= first / 10 else match[0]
