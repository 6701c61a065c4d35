"""Results as lines of text, for a terminal or a file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from symprob.errors import Span, excerpt
from symprob.render import blocks
from symprob.render.blocks import Block, Phrase
from symprob.render.cases import as_cases
from symprob.render.describe import Describer
from symprob.render.style import DETAILS, Detail, Notation, Numbers, Style, StyledPrinter
from symprob.render.text.wrapping import wrap
from symprob.terms.derivations import Step
from symprob.terms.printer import ASCII, UNICODE
from symprob.terms.results import Clash, Result

__all__ = ["DETAILS", "Detail", "Line", "Page", "TextWriter"]

# A line is pieces of text, each with its role: "question", "answer", "reason", "status", "problem" or "".
Line = list[tuple[str, str]]
_PLAIN = str.maketrans(
    {"–": "-", "×": "*", "−": "-", "¬": "~", "∧": "&", "α": "alpha", "…": "...", "←": "<-", "“": '"', "”": '"'}
)
_COLOURS = {"question": "1", "answer": "1;32", "reason": "2", "status": "1;33", "problem": "1;31"}
_MIN_REASON = 18
# How far a reason stands in, at least, when it is under its formula.
_UNDER = 6
# A reason is not wrapped in a narrower column than this, if that can be helped.
_ROOMY = 26


@dataclass(frozen=True)
class TextWriter:
    """`noun` is what the numbers in citations count. With `numbered`, each step has its number beside it."""

    detail: Detail = "normal"
    width: int = 100
    unicode: bool = True
    colour: bool = False
    noun: str = "line"
    numbered: bool = False
    notation: Notation | None = None
    numbers: Numbers = "both"
    digits: int = 3

    def text(self, result: Result) -> str:
        return self.join(self.lines(result))

    def join(self, lines: Sequence[Line]) -> str:
        def paint(text: str, role: str) -> str:
            return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if self.colour and role and text.strip() else text

        return "\n".join("".join(paint(*piece) for piece in line).rstrip() for line in lines)

    def page(self, complement: str | None = None) -> Page:
        style = Style(self.detail, self.notation, self.numbers, self.digits, noun=self.noun, numbered=self.numbered)
        printer = StyledPrinter((UNICODE if self.unicode else ASCII).signs)
        return Page(self, style.printer(printer, complement), Describer(style))

    def passage(self, passage: blocks.Passage) -> str:
        return self.join(list(self.page(passage.complement).write(passage.blocks)))

    def lines(self, result: Result) -> list[Line]:
        return list(self.page(result.complement).result(result))


@dataclass(frozen=True)
class Page:
    options: TextWriter
    show: StyledPrinter
    describe: Describer

    @property
    def width(self) -> int:
        return self.options.width

    def words(self, words: Phrase) -> str:
        plain = {} if self.options.unicode else _PLAIN
        return "".join(word.translate(plain) if isinstance(word, str) else self.show(word) for word in words)

    def paragraph(self, text: str, indent: int = 2, role: str = "") -> list[Line]:
        lines = wrap(text, max(self.width - indent - 2, 20))
        return [[(" " * (indent + 2 * bool(i)), ""), (line, role)] for i, line in enumerate(lines)]

    def prose(self, lead: str, words: Phrase, role: str = "status") -> list[Line]:
        first, *rest = wrap(lead + self.words(words), max(self.width - 4, 30))
        return [[("  ", ""), (lead, role), (first[len(lead) :], "")], *([("    " + line, "")] for line in rest)]

    def result(self, result: Result) -> Iterator[Line]:
        return self.write(self.describe.result(result))

    def clash(self, clash: Clash | None) -> Iterator[Line]:
        return self.write(self.describe.clash(clash))

    def derivation(self, steps: Sequence[Step], question: object = None) -> Iterator[Line]:
        yield from self.write(self.describe.derivation(steps, question))
        in_full = Describer(replace(self.describe.style, detail="full"))
        yield from self.write(in_full.legend(next((step for step in steps if step.parts), None)))

    def write(self, described: Iterable[Block]) -> Iterator[Line]:
        for block in described:
            match block:
                case blocks.Heading() if block.value[1:] and as_cases(block.value[1]):
                    asked = block.lead + self.words(replace(block, value=()).words)
                    rows = self._in_pieces("  " + self.words(block.value[:1]).lstrip(), block.value[1])
                    yield from (*self.paragraph(asked, indent=0, role="answer"), *([(row, "answer")] for row in rows))
                case blocks.Heading():
                    text = block.lead + self.words(block.words)
                    yield from self.paragraph(text, indent=0, role="answer" if block.value else "question")
                case blocks.Prose():
                    yield from self.prose(block.lead, block.words, block.role)
                case blocks.Calculation():
                    yield from self._steps(block.lines)
                case blocks.Legend():
                    yield from self._legend(block)
                case blocks.Listing():
                    yield from self._listing(block)
                case blocks.Table():
                    yield from self._table(block)
                case blocks.Marked():
                    yield from self.marked([fact.span for fact in block.facts if fact.span])
                case blocks.Title():
                    yield from ([(block.text, "question")], [("-" * min(len(block.text), self.width), "reason")])
                case blocks.Wording():
                    yield from ([(line, "")] for line in wrap(self.words((block.text,)), self.width))
                case blocks.Statements():
                    yield from (line for words, _ in block.items for line in self.paragraph(self.words(words)))
                case blocks.Figure():
                    from symprob.render import pictures

                    drawn = pictures.as_lines(block.picture, self.show, self.width)  # type: ignore[attr-defined, unused-ignore]
                    yield from ([(line, "")] for line in drawn)

    def _listing(self, listing: blocks.Listing) -> Iterator[Line]:
        page = replace(self, show=replace(self.show, juxtapose=False)) if listing.typed else self
        items = [(page.words(name), page.words(value)) for name, value in listing.items]
        pad = min(max((len(name) for name, value in items if value), default=0), self.width // 2)
        texts = [(name.ljust(pad) + value).strip() for name, value in items]
        column = min(max(map(len, texts), default=0) + 8, self.width - 2 * _MIN_REASON)
        for (name, _), text, note in zip(items, texts, listing.notes or [""] * len(items), strict=True):
            yield from self._with_reason(self.paragraph(text, indent=4 if name else 2), page.words((note,)), column, 4)

    def _table(self, table: blocks.Table) -> Iterator[Line]:
        rows = [[self.words(cell).strip() for cell in row] for row in (table.header, *table.rows) if row]
        widths = [min(max(map(len, column)), self.width // 2) for column in zip(*rows, strict=True)]
        gap = 3 if sum(widths) + 3 * len(widths) + 1 <= self.width else 2
        for group in blocks.column_groups([width + gap for width in widths], self.width - 4 + gap):
            for i, row in enumerate(rows):
                text = (" " * gap).join(row[j].ljust(widths[j]) for j in group).rstrip()
                role = "answer" if i >= len(rows) - table.stressed else "reason" if table.header and not i else ""
                is_wide = len(text) + 4 > self.width
                yield from self.paragraph(text, 4, role) if is_wide else [[("    ", ""), (text, role)]]

    def _legend(self, legend: blocks.Legend) -> Iterator[Line]:
        for name, words in legend.parts:
            for i, line in enumerate(wrap(self.words(words), max(self.width - 16, 20))):
                yield [(f"  {'' if i else name:<12}{'  ' * bool(i)}{line}", "reason")]

    def marked(self, spans: Sequence[Span]) -> Iterator[Line]:
        """The source lines, with carets under the facts where a line has more than those."""
        for number, group in groupby(
            sorted(spans, key=lambda span: (span.number, span.start)), key=lambda span: span.number
        ):
            own = list(group)
            line, carets = excerpt(*own)
            margin = f"    {self.options.noun} {number}: "
            indent = len(line) - len(line.lstrip())
            yield [(margin, "reason"), (line[indent:], "")]
            if carets.strip("^ ") or len(carets.replace(" ", "")) < len(line.partition("#")[0].strip()):
                yield [(" " * len(margin), ""), (carets[indent:], "problem")]

    def _steps(self, steps: Sequence[blocks.Line]) -> Iterator[Line]:
        formulas = list(self._formulas(steps))
        reasons = ["" if step.step.is_remark else self.words(step.reason) for step in steps]
        column = self._column(
            [(len(lines[-1]), len(r)) for (_, lines, _), r in zip(formulas, reasons, strict=True) if r]
        )
        for step, (heading, lines, indent), reason in zip(steps, formulas, reasons, strict=True):
            role = "reason" if step.step.is_remark else "answer" if step.is_answer else ""
            yield from ([(line, "")] for line in heading)
            rows: list[Line] = [[(line, role)] for line in lines]
            if self.options.numbered and rows:
                rows[0] = [(f"{step.number:>2} ", "reason"), (lines[0][3:], role)]
            yield from self._with_reason(rows, reason, column, indent)
            if step.rows:
                yield from self._rows(step)

    def _with_reason(self, rows: list[Line], reason: str, column: int, indent: int) -> list[Line]:
        if not reason:
            return rows
        end = sum(len(text) for text, _ in rows[-1])
        start, notes, is_beside = self._placed(reason, column, end, indent)
        last = [*rows[-1], (" " * (start - end), ""), (notes.pop(0), "reason")] if is_beside else rows[-1]
        return [*rows[:-1], last, *([(" " * start, ""), (note, "reason")] for note in notes)]

    def _column(self, sizes: Sequence[tuple[int, int]]) -> int:
        """Where the reasons start, given the length of each formula and its reason: so that most stay in line."""
        counts = Counter(sizes)

        def harm(column: int) -> tuple[int, int]:
            room, total = self.width - column, 0
            for (end, size), count in counts.items():
                if end + 3 <= column:
                    total += count * (
                        2 * (end + 4 > column) if size <= room else 8 if size < 2 * room and room >= _ROOMY else 14
                    )
                else:
                    total += count * (5 if end + 4 + size <= self.width else 9 if size <= room else 12)
            return total, -column

        columns = {end + gap for end, _ in counts for gap in (3, 4) if end + gap <= self.width - _MIN_REASON}
        return min(columns, key=harm, default=self.width // 2)

    def _placed(self, reason: str, column: int, end: int, indent: int) -> tuple[int, list[str], bool]:
        """Where a reason starts, its lines, and whether the first is beside the formula, which stops at `end`.

        It leaves the column of reasons rather than be squeezed into that.
        """
        flush = self.width - len(reason)
        if end + 3 <= column <= flush:
            return column, [reason], True
        if end + 4 <= flush and (end + 3 > column or flush + _UNDER <= column):
            return max(min(column, flush), end + 4), [reason], True
        notes = wrap(reason, max(self.width - column, _MIN_REASON), is_prose=True)
        if end + 3 <= column and len(notes) <= 2:
            return column, notes, True
        start = max(min(column, flush), min(indent + _UNDER, self.width // 3))
        return start, wrap(reason, max(self.width - start, _MIN_REASON), is_prose=True), False

    def _in_pieces(self, lead: str, term: object) -> list[str]:
        """One line a case, behind a brace. A formula that is too long for that has its condition under it."""
        cases = [
            (self.show(value), "otherwise" if test is None else f"if {self.show(test)}")
            for value, test in as_cases(term)
        ]
        room = max(self.width - len(lead) - 2, 20)
        pad = max(
            (len(value) for value, _ in cases if len(value) + 3 + max(len(t) for _, t in cases) <= room), default=0
        )
        rows: list[str] = []
        for value, test in cases:
            parts = [*wrap(value, room - 4), *wrap(test, room - 4)]
            rows += (
                [f"{value:<{pad}}   {test}"] if len(value) <= pad else [parts[0], *("    " + own for own in parts[1:])]
            )
        middle = (len(rows) - 1) // 2
        brace = ["⎧", *("⎨" if i == middle else "⎪" for i in range(1, len(rows) - 1)), "⎩"]
        brace = brace if self.options.unicode else ["{"] * len(rows)
        return [f"{' ' * len(lead) if i else lead}{brace[i]} {row}" for i, row in enumerate(rows)]

    def _margin(self, line: blocks.Line) -> int:
        return (4 if self.options.numbered else 2) + 4 * (line.indented and not line.main)

    def _rows(self, line: blocks.Line) -> Iterator[Line]:
        """They stand in a little from their caption."""
        extra = self._margin(line) - 2
        page = replace(self, options=replace(self.options, width=self.width - extra))
        after = [blocks.Prose(line.after)] if line.after else []
        return ([(" " * extra, ""), *row] for row in page.write(filter(None, (line.rows, *after))))

    def _formulas(self, steps: Sequence[blocks.Line]) -> Iterator[tuple[list[str], list[str], int]]:
        """For each step: lines that introduce a side calculation, its own lines, and where its sign stands."""
        lead = ""
        for i, line in enumerate(steps):
            step, margin = line.step, " " * self._margin(line)
            heading: list[str] = []
            if step.is_remark:
                remark = wrap(self.words(line.reason).strip(), max(self.width - len(margin), 20), is_prose=True)
                yield [], [margin + part for part in remark if part], 0
                continue
            if line.main:
                lead = margin
            elif line.opens:
                goal = self.show(step.goal)
                _, chain = next(groupby(steps[i:], key=lambda other: (other.step.goal, other.step.depth)))
                widest = max(len(self.show(other.step.expression)) for other in chain if not other.step.is_remark)
                short = len(goal) <= 6 or len(margin + goal) + widest + 3 <= self.width * 3 // 5
                heading = [] if short else [margin + part for part in wrap(goal, self.width - len(margin))]
                lead = margin + (goal + " " if short else "  ")
            else:
                lead = " " * len(lead)
            sign = self.show.sign(line.sign)
            if len(line.shown) == 1 and as_cases(line.shown[0]):
                yield heading, self._in_pieces(f"{lead}{sign} ", line.shown[0]), len(lead)
                continue
            first, *rest = wrap(self.words(line.shown), max(self.width - len(lead) - 4, 20))
            yield heading, [f"{lead}{sign} {first}", *(" " * (len(lead) + 4) + part for part in rest)], len(lead)
