"""The options of one block or inline value."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any, NamedTuple

from symprob.api import Model
from symprob.errors import InputError
from symprob.language.hints import did_you_mean
from symprob.render.style import MAX_DIGITS, Style

_STYLES: dict[str, tuple[str, Any]] = {
    **{word: ("detail", word) for word in ("answer", "normal", "full")},
    **{word: ("notation", word) for word in ("logic", "sets", "commas")},
    **{word: ("numbers", word) for word in ("fractions", "decimals", "both")},
    "highlight": ("highlight", True),
    "no-legend": ("legend", False),
}
_FLAGS = {"block": ("new", "aside", "hide", "keep", "may-fail", "reveal"), "inline": ("percent", "keep")}


class Options(NamedTuple):
    style: Style
    words: frozenset[str]
    width: int | None

    @property
    def rounds(self) -> bool:
        """Whether even a decimal that ends is to be cut to so many digits."""
        return any(word.startswith("digits=") for word in self.words)

    def scope(self, model: Model) -> Model:
        """The model that a block's statements go to."""
        model = model.copy() if self.words & {"new", "aside"} else model
        if "new" in self.words:
            model.forget(with_conventions=True)
        return model


def read_options(text: str, kind: str, style: Style) -> Options:
    words = re.findall(r"[^\s,\[\]]+", re.sub(r"\s*=\s*", "=", text))
    width = None
    for word in words:
        name, _, value = word.partition("=")
        if word in _STYLES:
            style = replace(style, **dict([_STYLES[word]]))
        elif name == "digits":
            style = replace(style, digits=_number(name, value, 1, MAX_DIGITS))
        elif name == "width":
            width = _number(name, value, 18, 200)
        elif word not in _FLAGS[kind]:
            known = [*_FLAGS[kind], *_STYLES, "digits=N", "width=N"]
            raise InputError(
                f"unknown option `{word}`" + (did_you_mean(word, known) or f"; there are {', '.join(known)}")
            )
    return Options(style, frozenset(words), width)


def _number(name: str, text: str, low: int, high: int) -> int:
    if not (re.fullmatch(r"[0-9]{1,3}", text) and low <= int(text) <= high):
        raise InputError(f"`{name}=N` takes a whole number from {low} to {high}")
    return int(text)
