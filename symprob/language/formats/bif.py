"""Reading Bayesian networks in the Interchange Format (BIF), exactly.

Files run to megabytes of table rows, so each row is taken by one regular expression and not token by token.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from itertools import chain, product
from math import prod
from operator import itemgetter
from typing import NamedTuple, NoReturn

from symprob.errors import InputError, Source, Span

_MAX_ENTRIES = 10_000_000
_MAX_PLACES = 400
_POWER = itemgetter(1)
_ROUNDING = 10**6  # A row may miss 1 by one part in this many.

_QUOTED = r'"[^"\n]*"'
_NAME = rf'{_QUOTED}|[^\s,;|(){{}}"]+'
_SKIP = rf'(?:\s++|property\b(?:{_QUOTED}|[^;"])*+;)*+'
_COMMENT = re.compile(rf"{_QUOTED}|://|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_WORD = re.compile(_NAME)
_GAP = re.compile(_SKIP)
_BLOCK = re.compile(r"[\s;]*+(?:(network|variable|probability)\b|\Z)")
_NETWORK = re.compile(rf'(?:{_QUOTED}|[^{{}}"])*+\{{')
_VARIABLE = re.compile(rf"\s*({_NAME})\s*\{{")
_TYPE = re.compile(rf'{_SKIP}type\s+discrete\s*\[\s*(\d{{1,9}})\s*\]\s*\{{((?:{_QUOTED}|[^{{}}";]++)*+)\}}\s*;?')
_LABELS = rf'\(((?:[^()";{{}}]++|{_QUOTED})*+)\)'
_FAMILY = re.compile(rf"\s*{_LABELS}\s*\{{")
_ENTRY = re.compile(rf"{_SKIP}(?:{_LABELS}|(table|default)\b)([^;(){{}}]*+);")
_END = re.compile(rf"{_SKIP}\}}")
_NUMBER = re.compile(r"\+?(?=\.?\d)(\d{0,400})(?:\.(\d{0,400}))?(?:[eE]([-+]?\d{1,4}))?", re.ASCII)


class BifNode(NamedTuple):
    """`weights` is flat: the parents in order, then the node's own value. Each row sums to its entry in `totals`."""

    name: str
    values: tuple[str, ...]
    parents: tuple[str, ...]
    weights: Sequence[int]
    totals: Sequence[int]
    span: Span


class Bif(NamedTuple):
    """`rescaled` counts the rows that missed 1 by rounding."""

    nodes: list[BifNode]
    rescaled: int


class _Variable(NamedTuple):
    values: tuple[str, ...]
    span: Span


class _Block(NamedTuple):
    parents: tuple[str, ...]
    entries: list[re.Match[str]]
    span: Span


# The weights, their total, and whether that is not quite 1.
_Row = tuple[list[int], int, bool]


def read_bif(source: Source) -> Bif:
    scanner = _Scanner(source)
    scanner.read()
    variables, blocks = scanner.variables, scanner.blocks
    if not variables:
        raise InputError(f"{source.name}: the file declares no variables")
    for name, block in blocks.items():
        for other in (name, *block.parents):
            if other not in variables:
                raise InputError(f"`{other}` is not a declared variable{_nearest(other, variables)}", block.span)
    _check_size(variables, blocks)
    numbers = _Numbers()
    nodes, rescaled = [], 0
    for name, (values, span) in variables.items():
        if name not in blocks:
            raise InputError(f"`{name}` has no `probability` block", span)
        weights, totals, changed = zip(*_Table(name, blocks[name], variables, numbers).rows(), strict=True)
        nodes.append(BifNode(name, values, blocks[name].parents, list(chain.from_iterable(weights)), totals, span))
        rescaled += sum(changed)
    _check_acyclic(blocks)
    return Bif(nodes, rescaled)


class _Scanner:
    """Splits a file into its blocks, which may come in any order."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        if "//" in self.text or "/*" in self.text:
            self.text = _COMMENT.sub(self._blank, self.text)
        self.at = 0
        self.variables: dict[str, _Variable] = {}
        self.blocks: dict[str, _Block] = {}

    def read(self) -> None:
        if self.text.startswith("<"):
            raise InputError("this is XML; save the network as plain BIF", Span(self.source, 0, 1))
        readers = {"network": self._network, "variable": self._variable, "probability": self._probability}
        while word := self._take(_BLOCK, "`network`, `variable` or `probability`")[1]:
            readers[word]()

    def _blank(self, found: re.Match[str]) -> str:
        """Spaces for a comment, so that places stay true. Quoted text and a property's web address are kept."""
        if found[0].startswith("/*") and not found[0].endswith("*/"):
            raise InputError("this comment has no `*/`", Span(self.source, found.start(), found.start() + 2))
        return " " * len(found[0]) if found[0][0] == "/" else found[0]

    def _network(self) -> None:
        self._take(_NETWORK, "the network's name and `{`")
        self._take(_END, "`property …;` or `}`")

    def _variable(self) -> None:
        head = self._take(_VARIABLE, "the variable's name and `{`")
        name, span = head[1].strip('"'), Span(self.source, *head.span(1))
        kind = self._take(_TYPE, "a type such as `type discrete [ 2 ] { yes, no };`")
        values = _names(kind[2])
        if name in self.variables:
            raise InputError(f"`{name}` is already declared on line {self.variables[name].span.line}", span)
        if not values or len(values) != int(kind[1]):
            message = f"`{name}` is declared with {kind[1]} values and lists {len(values)}"
            raise InputError(message if values else f"`{name}` has no values", Span(self.source, *kind.span(2)))
        self._check_distinct(values, kind.span(2))
        self._take(_END, "`property …;` or `}`")
        self.variables[name] = _Variable(values, span)

    def _probability(self) -> None:
        head = self._take(_FAMILY, "a heading such as `( Child | Parent ) {`")
        family, span = _names(head[1]), Span(self.source, *head.span(1))
        if not family:
            raise InputError("expected a variable's name", span)
        if family[0] in self.blocks:
            raise InputError(f"`{family[0]}` already has a table on line {self.blocks[family[0]].span.line}", span)
        self._check_distinct(family, head.span(1))
        entries = []
        while entry := _ENTRY.match(self.text, self.at):
            entries.append(entry)
            self.at = entry.end()
        self._take(_END, "`}`, or a row that ends with `;`, such as `(yes, no) 0.2, 0.8;` or `table 0.2, 0.8;`")
        self.blocks[family[0]] = _Block(family[1:], entries, span)

    def _check_distinct(self, names: tuple[str, ...], place: tuple[int, int]) -> None:
        if len(set(names)) < len(names):
            raise InputError(f"`{Counter(names).most_common(1)[0][0]}` is listed twice", Span(self.source, *place))

    def _take(self, pattern: re.Pattern[str], expected: str) -> re.Match[str]:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
            return found
        start = gap.end() if (gap := _GAP.match(self.text, self.at)) else self.at
        if start == len(self.text):
            start, expected = len(self.text.rstrip()), f"{expected}, but the file ends"
        raise InputError(f"expected {expected}", Span(self.source, start, start + 1))


class _Numbers(dict[str, tuple[int, int]]):
    """Each spelling as a numerator and a power of ten to divide it by. Most spellings come many times."""

    def __missing__(self, text: str) -> tuple[int, int]:
        if not (found := _NUMBER.fullmatch(text)):
            raise KeyError(text)
        whole, fraction, exponent = found.groups("")
        fraction = fraction.rstrip("0")
        digits, places = int(whole + fraction or 0), len(fraction) - int(exponent or 0)
        if abs(places) > _MAX_PLACES:
            raise KeyError(text)
        self[text] = number = (digits, 10**places) if places >= 0 else (digits * 10**-places, 1)
        return number


class _Table:
    """Puts the rows of one `probability` block in order."""

    def __init__(self, name: str, block: _Block, variables: dict[str, _Variable], numbers: _Numbers) -> None:
        self.name, self.block, self.numbers = name, block, numbers
        self.size = len(variables[name].values)
        self.domains = [variables[parent].values for parent in block.parents]
        self.count = prod(map(len, self.domains))

    def rows(self) -> list[_Row]:
        found: dict[tuple[str, ...], _Row] = {}
        read: dict[str, _Row] = {}
        default = None
        for entry in self.block.entries:
            labels, word, text = entry.groups()
            if word == "default":
                if default:
                    self._fail(f"`{self.name}` has a second `default` row", entry)
                default = self._row(_cells(text), None, entry)
            elif word == "table":
                self._add_table(found, entry)
            else:
                key = _names(labels)
                if key in found:
                    self._fail(f"{self._title(key)} is given twice", entry)
                if text not in read:
                    read[text] = self._row(_cells(text), key, entry)
                found[key] = read[text]
        keys = list(product(*self.domains))
        if found.keys() - keys:
            self._check_labels()
        if default:
            return [found.get(key, default) for key in keys]
        if len(found) < self.count:
            missing = next(key for key in keys if key not in found)
            raise InputError(f"{self._title(missing)} is missing", self.block.span)
        return [found[key] for key in keys]

    def _add_table(self, found: dict[tuple[str, ...], _Row], entry: re.Match[str]) -> None:
        """`table` counts through the heading's variables, so the node's own value changes slowest."""
        cells = _cells(entry[3])
        if len(cells) != self.count * self.size:
            self._miscounted((), self.count * self.size, entry)
        for i, key in enumerate(product(*self.domains)):
            if key in found:
                self._fail(f"{self._title(key)} is given twice", entry)
            found[key] = self._row(cells[i :: self.count], key, entry)

    def _row(self, cells: list[str], key: tuple[str, ...] | None, entry: re.Match[str]) -> _Row:
        try:
            numbers = list(map(self.numbers.__getitem__, cells))
        except KeyError as error:
            self._fail(f"`{error.args[0]}` in {self._title(key)} is not a probability", entry)
        if len(cells) != self.size:
            self._miscounted(key, self.size, entry)
        one = max(numbers, key=_POWER)[1]
        weights = [digits * (one // power) for digits, power in numbers]
        total = sum(weights)
        if abs(total - one) * _ROUNDING > one:
            self._fail(f"{self._title(key)} sums to {Decimal(total) / one:f}, not 1", entry)
        return weights, total, total != one

    def _check_labels(self) -> None:
        for entry in self.block.entries:
            if entry[1] is None:
                continue
            labels = _names(entry[1])
            if len(labels) != len(self.domains):
                self._fail(f"this row's label needs one value for each parent of `{self.name}`", entry)
            for label, parent, domain in zip(labels, self.block.parents, self.domains, strict=True):
                if label not in domain:
                    self._fail(f"`{label}` is not a value of `{parent}`{_nearest(label, domain)}", entry)

    def _miscounted(self, key: tuple[str, ...] | None, wanted: int, entry: re.Match[str]) -> NoReturn:
        commas = "." not in entry[3] and re.search(r"\b0,\d", entry[3])
        advice = "; write a point for each decimal comma" if commas else ""
        self._fail(f"{self._title(key)} needs {wanted} numbers, not {len(_cells(entry[3]))}{advice}", entry)

    def _title(self, key: tuple[str, ...] | None) -> str:
        if key is None:
            return f"the default row of `{self.name}`"
        return f"the row ({', '.join(key)}) of `{self.name}`" if key else f"the table of `{self.name}`"

    def _fail(self, message: str, entry: re.Match[str]) -> NoReturn:
        start = entry.start(2) if entry[2] else entry.start(1) - 1
        raise InputError(message, Span(self.block.span.source, start, entry.end())) from None


def _names(text: str) -> tuple[str, ...]:
    if '"' in text:
        return tuple(name.strip('"') for name in _WORD.findall(text))
    return tuple(text.replace(",", " ").replace("|", " ").split())


def _cells(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _nearest(name: str, known: Iterable[str]) -> str:
    return "".join(f"; did you mean `{close}`?" for close in get_close_matches(name, list(known), 1))


def _check_size(variables: dict[str, _Variable], blocks: dict[str, _Block]) -> None:
    """With `default` rows, a short file can ask for any amount of memory."""
    entries = 0
    for name, block in blocks.items():
        entries += prod([len(variables[v].values) for v in (name, *block.parents)])
        if entries > _MAX_ENTRIES:
            raise InputError(f"with `{name}`, the tables have more than {_MAX_ENTRIES:,} entries", block.span)


def _check_acyclic(blocks: dict[str, _Block]) -> None:
    place = {name: i for i, name in enumerate(blocks)}
    if all(place[parent] < place[name] for name, block in blocks.items() for parent in block.parents):
        return
    try:
        TopologicalSorter({name: block.parents for name, block in blocks.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        raise InputError(f"the network has a cycle: {' -> '.join(cycle)}", blocks[cycle[0]].span) from None
