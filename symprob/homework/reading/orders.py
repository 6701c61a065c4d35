"""The order in which a student lists a distribution, where their labels show it: `(R, S) = (1/3, 2/3)`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from symprob.terms.expressions import Expr, Vector, rewrite, row_variables

_LISTED = re.compile(r"(?<![\w.])[^\W\d]\w*(?: ?, ?[^\W\d]\w*)+")
_MOST_ROWS = 26


class Labels:
    """A row goes by its value, or by that value's first letter if no other starts with it."""

    def __init__(self, question: Expr) -> None:
        variables = row_variables(question)
        values = variables[0].values if len(variables) == 1 and len(variables[0].values) <= _MOST_ROWS else ()
        self.size, words = len(values), [value.name.lower() for value in values]
        initials = Counter(word[0] for word in words)
        self._rows = {word[0]: row for row, word in enumerate(words) if initials[word[0]] == 1 and word[0].isalpha()}
        self._rows |= {word: row for row, word in enumerate(words)}

    def row(self, words: str) -> int | None:
        """The one that words such as `rain:` or `π_R` name."""
        rows = {self._rows[part] for part in re.findall(r"[^\W_π]+", words.lower()) if part in self._rows}
        return rows.pop() if len(rows) == 1 else None

    def of_each(self, words: Sequence[str]) -> list[int] | None:
        """The row that each names, if between them they name all."""
        rows = [row for own in words if (row := self.row(own)) is not None]
        return rows if self.size == len(words) == len({*rows}) else None

    def other_order(self, text: str) -> list[int] | None:
        """The last list of all the values, if it is not in the problem's order."""
        orders = (self.of_each(listed.split(",")) for listed in _LISTED.findall(text)) if self.size else ()
        last = next(filter(None, reversed(list(orders))), None)
        return last if last and last != sorted(last) else None


def in_order(term: Expr, order: Sequence[int]) -> Expr:
    def turned(node: Expr) -> Expr | None:
        is_whole = isinstance(node, Vector) and len(node.args) == len(order)
        return Vector(*(node.args[order.index(row)] for row in sorted(order))) if is_whole else None

    return rewrite(term, turned)
