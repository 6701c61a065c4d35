"""Students' ways of writing numbers and operations, respelt as the language has them. No line end moves."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container
from fractions import Fraction

from symprob.language.tokens import _PLAIN as LOOK_ALIKES

# Between two spellings of one value, as in `1/4 (25%)`.
RESTATED = "≙"

_SIGNS = {**LOOK_ALIKES, **str.maketrans({"≃": "≈", "≅": "≈", "≒": "≈", "∑": "Σ", "`": " ", "ℙ": "P", "\t": "    "})}
_SIGNS |= dict.fromkeys(map(ord, "\xa0\u2002\u2003\u2009\u202f"), " ")
_SIGNS |= {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x1D400, 0x1D800)}  # as Word has letters
_NUMBER = r"(?:\d+/\d+|\d*\.?\d+ ?%?)"
_AFTER, _BEFORE = r"(?<=[\d)%])", r"(?=[\d(]|\.\d|Pr?\()"
_LIST = r"(?:\b(?:choose|min|max|C|Binomial|Bin|Beta|P|Pr)\([^()\n]*\)|\{[^{}\n]*\}|\[\d+,\d+\])"
_COMMA_NUMBER = re.compile(rf"({_LIST})|(?<![\w.])(?<!\d,)(\d+(?:,\d+)+)(?![\d]|\.\d+,\d|,\d)(\.\d)?( ?%)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+")
_VECTOR = re.compile(r"<(?![=>])((?:[^<>=\n]*)[,;](?:[^<>=\n]*))(?<![-=])>")
_NUMBER_WORDS = {"a": 1, "one": 1, "two": 2, "three": 3, "half": 2, "third": 3, "quarter": 4, "fifth": 5, "sixth": 6}
_RESTATEMENT = re.compile(rf"(?<![\w.(*×·/])({_NUMBER}) +\(({_NUMBER})\)(?! *[-+*/×·=≈(\d])")


def _counted(match: re.Match[str]) -> str:
    """`1 + 2 + … + 6` in full."""
    return " + ".join(map(str, range(1, int(match[1]) + 1)))


def _in_figures(match: re.Match[str]) -> str:
    return f"{match[1]}{_NUMBER_WORDS[match[2].lower()]}/{_NUMBER_WORDS[match[3].lower()]}"


# Each is tried only on text that has its first item.
_RESPELLINGS = [
    (clue, re.compile(pattern), replacement)
    for clue, pattern, replacement in (
        ("**", r"(?<![\w)])\*\*(\S[^\n]*?)\*\*(?![\w(])", r"\1"),
        ("cent", r"(?<=\d) ?per ?cent\b", "%"),
        (" ", r"(?<![\w.])[1-9]\d{0,2}(?: \d{3})+(?![\d.]\d|\d)", lambda match: match[0].replace(" ", "")),
        ("/", r"(?<![\w./])(\d+) (\d+/\d+)(?= ?%)", r"(\1 + \2)"),
        ("..", r"(?<=\d)\.{3}", "…"),
        ("10", r"(?<![\w.^])(\d*\.?\d+) ?[x×*·] ?10 ?\^ ?(?:\(([-+]?\d+)\)|([-+]?\d+))(?![\d.])", r"\1e\2\3"),
        ("⁻", r"(?<=\d) ?[x×*·] ?10⁻([⁰¹²³⁴-⁹]+)", lambda match: "e-" + unicodedata.normalize("NFKC", match[1])),
        ("⁻", r"⁻([⁰¹²³⁴-⁹]+)", lambda match: f"^(-{unicodedata.normalize('NFKC', match[1])})"),
        ("~", r"~=|=~|= ?~ ?(?=\.?\d)|(?<![^\s:])~ ?(?=\d*\.\d|\d+ ?%)", "≈"),
        ("==", r"==(?!>)", "="),
        ("times", rf"{_AFTER} +times +{_BEFORE}", " × "),
        ("plus", rf"{_AFTER} +plus +{_BEFORE}", " + "),
        ("minus", rf"{_AFTER} +minus +{_BEFORE}", " - "),
        (" o", rf"{_AFTER} +(?:out of(?: every)?|over) +{_BEFORE}", "/"),
        ("divided", rf"{_AFTER} +divided by +{_BEFORE}", " / "),
        (" in ", r"(?<![\w.])(\d+) (?:chances? )?in (?:every )?(\d+)(?![\w]|\.[\d.])", r"\1/\2"),
        (" of ", rf"(?<=%) of {_BEFORE}", " × "),
        (":", r"(?<![\w.:])(\d*\.?\d+)(?::| : )(\d*\.?\d+)(?![\w:]|\.\d)", r"(\1/\2)"),
        ("C", r"(?<![\w.])(\d+) ?C ?(\d+)\b|\bC\((\d+), ?(\d+)\)", r"choose(\1\3, \2\4)"),
        ("√", r"√ ?(?:(?=\()|(\d*\.?\d+))", lambda match: f"sqrt({match[1]})" if match[1] else "sqrt"),
        ("(", r"\b(?:[Pp]rob(?:ability)?|pr|PR)(?=\()", "P"),
        ("choose", r"(?<![\w.])(\d+) choose (\d+)\b", r"choose(\1, \2)"),
        ("!", r"(?<=\()(?:\d+! ?){2,}(?=\))", lambda match: re.sub(r"! ?(?=\d)", "! × ", match[0])),
        ("+", r"(?<![\w.^*×/-])(?<![*×/-] )1 ?\+ ?2 ?\+ ?(?:3 ?\+ ?)?(?:\.{3}|…) ?\+ ?([4-9]|[1-9]\d)\b", _counted),
        ("re", r"(?<![\w.])(\d*\.)(\d) (?:recurring|repeating)\b", r"\1\2\2\2\2…"),
        ("V", r"\bV(?=[(\[][A-Z])", "Var"),
        (
            "",
            r"(?i)(\A *|= *|answer is )(a|one|two|three)[- ](half|third|quarter|fifth|sixth)s?(?=\.?\s*\Z)",
            _in_figures,
        ),
        ("sum_", r"\bsum_", "Σ_"),
        ("Σ", r"Σ([a-z])(?=P\()", r"Σ \1 "),
        ("P{", r"\bP\{([^{}\n]*)\}", r"P(\1)"),
    )
]
_TIMES_LETTER = re.compile(rf"{_AFTER}( ?)[xX]\1{_BEFORE}")


def respell(text: str, number_names: Container[str]) -> str:
    text = text.translate(_SIGNS)
    if "<" in text:
        text = _VECTOR.sub(r"⟨\1⟩", text)
    if "," in text:
        text = _with_points(text)
    for clue, pattern, replacement in _RESPELLINGS:
        if clue in text:
            text = pattern.sub(replacement, text)
    if "x" not in number_names and not re.search(r"\bx ?:?=|= ?x\b", text):
        text = _TIMES_LETTER.sub(" × ", text)
    return _RESTATEMENT.sub(_restated, text) if " (" in text else text


def _with_points(text: str) -> str:
    """`0,25` has a decimal comma and `10,000` has not. The other numbers in the text decide `3,125`."""
    found = [match for match in _COMMA_NUMBER.finditer(text) if match[2]]
    if not found:
        return text
    sure = any(match[4] or not _THOUSANDS.fullmatch(match[2]) for match in found if not match[3])
    alone = len(found) == 1 and not re.search(r"\d\.\d|,000|/ ?\d+,|,\d+ ?/", text)

    def number(match: re.Match[str]) -> str:
        digits, rest = match[2], (match[3] or "") + (match[4] or "")
        if match[1]:
            return match[1]
        one_comma = digits.count(",") == 1 and not match[3]
        if _THOUSANDS.fullmatch(digits) and not (one_comma and (sure or alone) and not digits.endswith(",000")):
            return digits.replace(",", "") + rest
        return digits.replace(",", ".") + rest if one_comma else match[0]

    return _COMMA_NUMBER.sub(number, text)


def _restated(match: re.Match[str]) -> str:
    """`0.25 (25%)` says one thing twice, but `0.25 (0.4)` and `0.5 (0.5)` are products."""
    texts = match[1], match[2]
    if len(match[0]) > 100 or len({("%" in text, "/" in text) for text in texts}) == 1 or re.search(r"/0+\b", match[0]):
        return match[0]
    first, second = (Fraction(text.rstrip(" %")) / (100 if "%" in text else 1) for text in texts)
    return f"{texts[0]} {RESTATED} {texts[1]}" if abs(first - second) <= first / 10 else match[0]
