"""The order in which a student lists a distribution, where their labels show it: `(R, S) = (1/3, 2/3)`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from symprob.homework.reading.english import NEGATOR
from symprob.homework.reading.wording import Wording
from symprob.terms.expressions import Expr, Vector, rewrite
from symprob.terms.variables import Variable, are_finite

_BETWEEN = re.compile(r" ?[,/] ?(?:and |then )?| and (?:then )?| then ")
_LISTED = re.compile(rf"(?<![\w.])[^\W\d]\w*(?:(?:{_BETWEEN.pattern})[^\W\d]\w*)+")
# Letters that are no initials: those of `P(…)`, `it's` and `a day`.
_NO_LABEL = re.compile(r"\b\w ?(?=\()|(?<=\w)'\w+|\b[aAI] (?!(?:is|and|has|gives|gets|with)\b)(?=[a-z]{2})|\bpi(?=\d)")
MOST_ROWS = 26


class Labels:
    """A row goes by its value, by the wording's word for it, or by its first letter if no other starts with that."""

    def __init__(self, variables: Sequence[Variable], wording: Wording) -> None:
        is_listed = len(variables) == 1 and are_finite(variables) and len(variables[0].values) <= MOST_ROWS
        words = [value.name.lower() for value in variables[0].values] if is_listed else []
        self.size, self._wording = len(words), wording
        initials = Counter(word[0] for word in words)
        self._values = {word: row for row, word in enumerate(words)}
        self._rows = {word[0]: row for row, word in enumerate(words) if initials[word[0]] == 1 and word[0].isalpha()}
        self._rows |= self._values

    def _row(self, word: str) -> int | None:
        if word.lower() in self._rows:
            return self._rows[word.lower()]
        meaning = self._wording.meaning(word)
        return self._values.get(meaning.name.lower()) if meaning and meaning.sure and not meaning.negated else None

    def named(self, words: str) -> list[int]:
        """The rows that words such as `rain:` or `π_R` name, in order."""
        parts = re.findall(r"[^\W_π]+", _NO_LABEL.sub(" ", words)) if self.size else ()
        return list(dict.fromkeys(row for row in map(self._row, parts) if row is not None))

    def of_each(self, words: Sequence[str]) -> list[int] | None:
        """The one row that each names, if between them they name all."""
        named = (self.named(own) for own in words if not NEGATOR.search(own) or own.strip().lower() in self._values)
        rows = [own[0] for own in named if len(own) == 1]
        return rows if self.size == len(words) == len({*rows}) else None

    def listed(self, text: str) -> list[int] | None:
        """The last list of all the values."""
        lists = map(_BETWEEN.split, _LISTED.findall(text)) if self.size else ()
        orders = [self.of_each(list(filter(self.named, words))) for words in lists]
        return next(filter(None, reversed(orders)), None)

    def other_order(self, text: str) -> list[int] | None:
        last = self.listed(text)
        return last if last and last != sorted(last) else None

    def are_out_of_turn(self, words: str) -> bool:
        """Whether the words name a row before one that the problem has first."""
        return any(place != row for place, row in enumerate(self.named(words)))


def in_order(term: Expr, order: Sequence[int]) -> Expr:
    def turned(node: Expr) -> Expr | None:
        is_whole = isinstance(node, Vector) and len(node.args) == len(order)
        return Vector(*(node.args[order.index(row)] for row in sorted(order))) if is_whole else None

    return rewrite(term, turned)
