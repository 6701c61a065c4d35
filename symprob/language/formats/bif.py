"""Reading Bayesian networks in the Interchange Format (BIF).

Files run to megabytes of table rows, so each row is taken by one regular expression and not token by token.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from symprob.errors import InputError, Source, Span
from symprob.language.formats.networks import Key, Network, Parts, Row, RowError, RowReader, Table
from symprob.language.hints import did_you_mean

_QUOTED = r'"[^"\n]*"'
_SKIP = rf'(?:\s++|property\b(?:{_QUOTED}|[^;"])*+;)*+'
_COMMENT = re.compile(rf"{_QUOTED}|://|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_WORD = re.compile(rf'{_QUOTED}|[^\s,|"]+')
_PHRASE = re.compile(rf'{_QUOTED}|[^\s,|"][^,|"]*')
_GAP = re.compile(_SKIP)
_BLOCK = re.compile(r"[\s;]*+(?:(network|variable|probability)\b|\Z)")
_NETWORK = re.compile(rf'(?:{_QUOTED}|[^{{}}"])*+\{{')
_VARIABLE = re.compile(rf'\s*+({_QUOTED}|[^\s,;|{{}}"]++(?: ++[^\s,;|{{}}"]++)*+)\s*+\{{')
_TYPE = re.compile(rf'{_SKIP}type\s+discrete\s*\[\s*(\d{{1,9}})\s*\]\s*\{{((?:{_QUOTED}|[^{{}}";]++)*+)\}}\s*;?')
# A name may have brackets of its own, as `(0_18]` does. A closing one is the last only if no other follows on its line.
_LABELS = rf'\(((?:[^)";{{}}]++|{_QUOTED}|\)(?=[^\n;{{}})]*+\)))*+)\)'
_FAMILY = re.compile(rf"\s*{_LABELS}\s*\{{")
_ENTRY = re.compile(rf"{_SKIP}(?:{_LABELS}|(table|default)\b)([^;(){{}}]*+);")
_END = re.compile(rf"{_SKIP}\}}")


def read_bif(source: Source) -> Network:
    scanner = _Scanner(source)
    scanner.read()
    return scanner.parts.network("`probability` block")


class _Scanner:
    def __init__(self, source: Source) -> None:
        self.source, self.parts = source, Parts(source)
        self.text = source.text
        if "//" in self.text or "/*" in self.text:
            self.text = _COMMENT.sub(self._blank, self.text)
        self.at = 0
        self._blocks: list[tuple[re.Match[str], list[re.Match[str]]]] = []

    def read(self) -> None:
        readers = {"network": self._network, "variable": self._variable, "probability": self._probability}
        while word := self._take(_BLOCK, "`network`, `variable` or `probability`")[1]:
            readers[word]()
        has_spaces = any(" " in name for name in self.parts.variables)
        for head, entries in self._blocks:
            span = Span(self.source, *head.span(1))
            if not (family := _names(head[1], has_spaces=has_spaces)):
                raise InputError("expected a variable's name", span)
            self.parts.add(family[0], Table(family[1:], span, partial(_rows, entries, span)))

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
        kind = self._take(_TYPE, "a type such as `type discrete [ 2 ] { yes, no };`")
        name, size, listing = head[1].strip('"'), int(kind[1]), Span(self.source, *kind.span(2))
        values = _names(kind[2], has_spaces=len(_names(kind[2])) > size)
        if values and len(values) != size:
            raise InputError(f"`{name}` is declared with {size} values and lists {len(_names(kind[2]))}", listing)
        self.parts.declare(name, values, Span(self.source, *head.span(1)), listing)
        self._take(_END, "`property …;` or `}`")

    def _probability(self) -> None:
        head, entries = self._take(_FAMILY, "a heading such as `( Child | Parent ) {`"), []
        while entry := _ENTRY.match(self.text, self.at):
            entries.append(entry)
            self.at = entry.end()
        self._take(_END, "`}`, or a row that ends with `;`, such as `(yes, no) 0.2, 0.8;` or `table 0.2, 0.8;`")
        self._blocks.append((head, entries))

    def _take(self, pattern: re.Pattern[str], expected: str) -> re.Match[str]:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
            return found
        start = gap.end() if (gap := _GAP.match(self.text, self.at)) else self.at
        if start == len(self.text):
            start, expected = len(self.text.rstrip()), f"{expected}, but the file ends"
        raise InputError(f"expected {expected}", Span(self.source, start, start + 1))


def _rows(entries: Sequence[re.Match[str]], heading: Span, reader: RowReader) -> list[Row]:
    """The rows of one `probability` block, in order."""
    found: dict[Key, Row] = {}
    read: dict[str, Row] = {}
    keys, has_spaces = {*reader.keys}, any(" " in value for own in reader.domains.values() for value in own)
    for entry in entries:
        labels, word, text = entry.groups()
        try:
            if word == "table":
                _add_table(found, _cells(text), reader)
                continue
            key = None if word else _names(labels, has_spaces=has_spaces)
            if key in found:
                raise RowError(f"{reader.title(key)} is given twice" if labels else _second_default(reader))
            if key is not None and key not in keys:
                raise RowError(_fault_in(key, reader))
            found[key] = read[text] = read.get(text) or reader.row(_cells(text), key)
        except RowError as error:
            start = entry.start(2) if word else entry.start(1) - 1
            raise InputError(str(error), Span(heading.source, start, entry.end())) from None
    if None not in found and len(found) < len(keys):
        raise InputError(f"{reader.title(next(key for key in reader.keys if key not in found))} is missing", heading)
    return [found.get(key) or found[None] for key in reader.keys]


def _second_default(reader: RowReader) -> str:
    return f"`{reader.name}` has a second `default` row"


def _add_table(found: dict[Key, Row], cells: list[str], reader: RowReader) -> None:
    """`table` counts through the heading's variables, so the node's own value changes slowest."""
    reader.check_count(cells, (), len(reader.keys) * len(reader.values))
    for i, key in enumerate(reader.keys):
        if key in found:
            raise RowError(f"{reader.title(key)} is given twice")
        found[key] = reader.row(cells[i :: len(reader.keys)], key)


def _fault_in(labels: tuple[str, ...], reader: RowReader) -> str:
    if len(labels) != len(reader.domains):
        return f"this row's label needs one value for each parent of `{reader.name}`"
    triples = zip(labels, reader.domains, reader.domains.values(), strict=True)
    label, parent, domain = next(triple for triple in triples if triple[0] not in triple[2])
    return f"`{label}` is not a value of `{parent}`{did_you_mean(label, domain)}"


def _names(text: str, *, has_spaces: bool = False) -> tuple[str, ...]:
    """Commas and bars part them, and so do spaces unless the names are known to have some."""
    if has_spaces or '"' in text:
        found = (_PHRASE if has_spaces and '"' not in text else _WORD).findall(text)
        return tuple(" ".join(name.strip('"').split()) for name in found)
    return tuple(text.replace(",", " ").replace("|", " ").split())


def _cells(text: str) -> list[str]:
    return text.replace(",", " ").split()
