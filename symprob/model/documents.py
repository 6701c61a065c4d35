"""The words of a set of documents. Each becomes a node of the network only when something mentions it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from symprob.terms.nodes import Tabulated
from symprob.terms.variables import Variable


class WordCounts(Protocol):
    def counts(self, word: str) -> list[int] | None:
        """How many documents of each category have the word."""


class Vocabulary(NamedTuple):
    """Each value of the category is a group of the corpus's own categories. `prior` carries the words' smoothing."""

    corpus: WordCounts
    groups: Sequence[Sequence[int]]
    prior: Tabulated

    def table(self, word: str) -> Tabulated | None:
        """None if no document has the word."""
        counts = self.corpus.counts(word)
        if counts is None:
            return None
        having = [sum(counts[i] for i in group) for group in self.groups]
        weights = [
            weight for count, size in zip(having, self.prior.weights, strict=True) for weight in (count, size - count)
        ]
        parents = (self.prior.variable,)
        return Tabulated(
            Variable(f'has("{word}")'), parents, weights, self.prior.weights, self.prior.smoothing, span=self.prior.span
        )
