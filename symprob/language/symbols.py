"""The signs that LaTeX's commands stand for, in files and on Tab in the REPL. The most useful come first."""

import unicodedata

_LETTERS = """
alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi omega
"""


def greek(name: str) -> str:
    return unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('lambda', 'lamda')}")


SYMBOLS = {
    "and": "∧",
    "or": "∨",
    "not": "¬",
    "perp": "⊥",
    "cap": "∩",
    "cup": "∪",
    "in": "∈",
    "le": "≤",
    "ge": "≥",
    "ne": "≠",
    "propto": "∝",
    "implies": "⇒",
    "iff": "⇔",
    "to": "→",
    "notin": "∉",
    "times": "×",
    "cdot": "·",
    "land": "∧",
    "wedge": "∧",
    "lor": "∨",
    "vee": "∨",
    "neg": "¬",
    "lnot": "¬",
    "bot": "⊥",
    "mid": "|",
    "sim": "~",
    "leq": "≤",
    "geq": "≥",
    "neq": "≠",
    "langle": "⟨",
    "rangle": "⟩",
    "setminus": "∖",
    "div": "÷",
    "subset": "⊂",
    "subseteq": "⊆",
    "emptyset": "∅",
    "varnothing": "∅",
    "triangle": "△",
    "infty": "∞",
    "dots": "…",
    "ldots": "…",
    **{name: greek(name) for name in _LETTERS.split()},
    **{name.capitalize(): greek(name).upper() for name in _LETTERS.split()},
}

# A name such as `lambda` and its letter are printed alike, so they are one parameter.
OTHER_SPELLING = {a: b for name in _LETTERS.split() for a, b in ((name, greek(name)), (greek(name), name))}
