"""The arguments of a named distribution, and the words that can give them, as `sd` does in `Normal(36, sd = 10)`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from symprob.terms.expressions import ONE, TWO, Expr, Number, Power, Ratio
from symprob.terms.writing import number


class Word(NamedTuple):
    """`convert` turns its value into the one that the family's formulas take. It must leave 1 as it is."""

    name: str
    synonyms: tuple[str, ...] = ()
    convert: Callable[[Expr], Expr] = lambda value: value
    short: str = ""

    @property
    def printed(self) -> str:
        return self.short or self.name

    def is_spelt(self, text: str) -> bool:
        return text in (self.name, self.printed, *self.synonyms)


class Parameter(NamedTuple):
    """The first of its `words` is for the parameter itself, and `bare` says how a value with no word is read."""

    letter: str
    words: tuple[Word, ...] = ()
    bare: Literal["as it is", "by convention", "never"] = "as it is"

    @property
    def word(self) -> Word:
        return self.words[0] if self.words else Word(self.letter)


def _inverse(term: Expr) -> Expr:
    return number(1 / term.value) if isinstance(term, Number) and term.value else Ratio(ONE, term)


MEAN = Word("mean", ("mu", "μ"))
VARIANCE = Word("variance", ("sigma^2", "σ^2", "σ²"), short="var")
SD = Word("sd", ("sigma", "σ", "std"), lambda sd: Power(sd, TWO))
RATE = Word("rate", ("lambda", "λ"))
MEAN_WAIT, INVERSE_SCALE = MEAN._replace(convert=_inverse), Word("scale", convert=_inverse)
SHAPE, SCALE = Word("shape"), Word("scale")
