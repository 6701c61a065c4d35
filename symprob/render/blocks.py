"""What is printed, apart from any format. `describe` makes these blocks, and each writer sets them.

A block rounds the long numbers that it is given and changes their sign to `≈`, so no format can say `=` of one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from symprob.render.rounding import ABOUT, as_decimal, has_long_number, readable, size_of
from symprob.render.style import Token
from symprob.terms.derivations import Step
from symprob.terms.facts import Fact
from symprob.terms.printer import Printable, Sign

if TYPE_CHECKING:
    from symprob.terms.pictures import Picture

# Running text. Neighbours that are not strings make one formula.
Phrase = tuple[str | Printable | Token, ...]
GAP = Token("sign", "...")
# Between statements that share a line.
BESIDE = Token("sign", ",\u2003")
_SHORT_FRACTION, _SHORT_ANSWER = 4, 11


def column_groups(widths: Sequence[float], room: float) -> list[list[int]]:
    """The columns in each piece of a table that is too wide. Each piece starts with column 0, which names the rows."""
    groups = [[0]]
    for i in range(1, len(widths)):
        if groups[-1][1:] and sum(widths[j] for j in groups[-1]) + widths[i] > room:
            groups.append([0])
        groups[-1].append(i)
    return groups


def _set(block: object, **fields: object) -> None:
    vars(block).update(fields)


@dataclass(frozen=True, repr=False)
class Title:
    """The name of a problem, in a document that has several."""

    text: str


@dataclass(frozen=True, repr=False)
class Wording:
    """An author's own paragraph, which is printed as it stands."""

    text: str


@dataclass(frozen=True, repr=False)
class Heading:
    """The question. With a `value`, which starts with its sign, it is the whole answer."""

    question: Phrase
    label: str | None = None
    assumed: Phrase = ()
    value: Phrase = ()

    def __post_init__(self) -> None:
        _set(self, value=readable(self.value))

    @property
    def lead(self) -> str:
        return f"({self.label}) " if self.label else ""

    @property
    def words(self) -> Phrase:
        """The value comes before the assumptions, or it would read as one of them."""
        return (*self.question, *self.value, *((" assuming ", *self.assumed) if self.assumed else ()))


@dataclass(frozen=True, repr=False)
class Prose:
    """A sentence. Its `lead` is stressed as its `role` says: "answer", "status", "problem" or ""."""

    words: Phrase
    lead: str = ""
    role: str = "status"

    def __post_init__(self) -> None:
        _set(self, words=readable(self.words))


class Line(NamedTuple):
    """One step: its goal, `sign`, `shown` and `reason`.

    It `opens` a chain unless it goes on from the line above. The `main` chain is the question's own.
    `inside` gives the step with its smaller steps, for a writer that can unfold them. `number` counts the steps.
    A remark may be the caption of `rows`, which stand for several steps and may have a sentence `after` them.
    """

    step: Step
    sign: str
    shown: Phrase
    reason: Phrase
    opens: bool
    main: bool
    indented: bool
    is_answer: bool
    inside: Callable[[], tuple[Line, ...]] | None = None
    number: int = 0
    rows: Listing | Table | None = None
    after: Phrase = ()

    def readable(self) -> Line:
        if not any(map(has_long_number, (*self.shown, *self.reason, *self.after))):
            return self
        sign, *shown = readable((Sign(self.sign), *self.shown))
        operator = ABOUT.operator if sign is ABOUT and self.sign == "=" else self.sign
        return self._replace(
            sign=operator, shown=tuple(shown), reason=readable(self.reason), after=readable(self.after)
        )


@dataclass(frozen=True, repr=False)
class Calculation:
    lines: tuple[Line, ...]

    def __post_init__(self) -> None:
        _set(self, lines=tuple(_chained([line.readable() for line in self.lines])))


def _chained(lines: Sequence[Line]) -> Iterator[Line]:
    """An exact result under a rounded line names its goal again. A chain that ends in a formula gives its size."""
    last = {(line.step.goal, line.step.depth): line for line in lines}
    is_rounded: dict[object, bool] = {}
    for line in lines:
        chain, shown = (line.step.goal, line.step.depth), line
        if not line.step.is_remark:
            follows_rounding = line.sign == "=" and is_rounded.get(chain) and (line.main or not line.opens)
            room = _SHORT_ANSWER if line.is_answer else _SHORT_FRACTION
            if follows_rounding and line.step.expression.free_symbols:  # A formula is not a rounded number.
                shown = line._replace(opens=True, main=False, indented=line.indented and not line.main)
            elif follows_rounding and len(str(line.shown[0])) > room and line is last[chain]:
                shown = line._replace(sign=ABOUT.operator, shown=(as_decimal(line.shown[-1]),))
            elif follows_rounding and line is not last[chain]:
                shown = line._replace(sign=ABOUT.operator)
            elif follows_rounding:
                shown = line._replace(opens=True, main=False, indented=line.indented and not line.main)
            if line is last[chain] and not line.is_answer and len(line.shown) == 1:
                shown = shown._replace(shown=(*line.shown, *size_of(line.shown[0])))
            is_rounded[chain] = shown.sign == ABOUT.operator or ABOUT in line.shown
        yield shown


@dataclass(frozen=True, repr=False)
class Legend:
    """The parts of Bayes' rule, each with its name."""

    parts: tuple[tuple[str, Phrase], ...]

    def __post_init__(self) -> None:
        _set(self, parts=tuple((name, readable(words)) for name, words in self.parts))


@dataclass(frozen=True, repr=False)
class Listing:
    """Items one under another. Where an item has a second part, which starts with its sign, those are aligned.

    Items that are to be `typed` are spelt in a terminal as statements. `notes` has a few words for each item.
    """

    items: tuple[tuple[Phrase, Phrase], ...]
    typed: bool = False
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _set(self, items=tuple((readable(name), readable(value)) for name, value in self.items))


@dataclass(frozen=True, repr=False)
class Table:
    """The first column names the rows. The last `stressed` rows are the point of the table, or else `totals`."""

    header: tuple[Phrase, ...]
    rows: tuple[tuple[Phrase, ...], ...]
    stressed: int = 0
    totals: int = 0

    def __post_init__(self) -> None:
        _set(self, rows=tuple(tuple(map(readable, row)) for row in self.rows))


@dataclass(frozen=True, repr=False)
class Statements:
    """What was stated, each with the number that derivations cite it by, if it has one."""

    items: tuple[tuple[Phrase, str], ...]


@dataclass(frozen=True, repr=False)
class Marked(Statements):
    """Facts that conflict. A terminal marks them in their source lines instead."""

    facts: tuple[Fact, ...]


@dataclass(frozen=True, repr=False)
class Figure:
    picture: Picture


@dataclass(frozen=True, repr=False)
class Blank:
    """Room for the reader's own working."""


Block = Title | Wording | Heading | Prose | Calculation | Legend | Listing | Table | Statements | Figure | Blank


class Passage(NamedTuple):
    """Blocks that belong together, such as one result's. `complement` is the user's mark, if the user wrote sets."""

    blocks: tuple[Block, ...]
    complement: str | None = None
