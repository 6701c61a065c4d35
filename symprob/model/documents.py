"""The words of a set of documents. Each becomes a node of the network only when something mentions it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from symprob.terms.events import Variable
from symprob.terms.nodes import Table

if TYPE_CHECKING:
    from symprob.language.formats.datasets import Corpus


class Vocabulary(NamedTuple):
    """Each value of the category is a group of the corpus's own categories. `prior` carries the words' smoothing."""

    corpus: Corpus
    groups: Sequence[Sequence[int]]
    prior: Table

    def table(self, word: str) -> Table | None:
        """None if no document has the word."""
        counts = self.corpus.counts(word)
        if counts is None:
            return None
        having = [sum(counts[i] for i in group) for group in self.groups]
        weights = [
            weight for count, size in zip(having, self.prior.weights, strict=True) for weight in (count, size - count)
        ]
        parents = (self.prior.variable,)
        return Table(
            Variable(f'has("{word}")'), parents, weights, self.prior.weights, self.prior.smoothing, span=self.prior.span
        )
