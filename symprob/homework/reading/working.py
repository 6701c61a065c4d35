"""Reading a student's working into chains of terms."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import permutations
from typing import TYPE_CHECKING

from flint import fmpq

from symprob.homework.intake.submissions import PICTURE
from symprob.homework.laws import with_functions
from symprob.homework.marks import UnreadableError
from symprob.homework.reading import prose
from symprob.homework.reading.aliases import Abbreviations
from symprob.homework.reading.chains import Chain
from symprob.homework.reading.clauses import Clause, Sentences, Stance
from symprob.homework.reading.drawings import flattened
from symprob.homework.reading.english import ELSEWHERE
from symprob.homework.reading.integrals import with_integrals
from symprob.homework.reading.latex import to_plain
from symprob.homework.reading.notation import respell, stated_laws
from symprob.homework.reading.numbers import before_latex
from symprob.homework.reading.prose import Written
from symprob.homework.reading.references import is_a_reference
from symprob.homework.reading.sections import Section
from symprob.homework.reading.sides import ChainReader
from symprob.limits import check_time
from symprob.model.questions import ProveChain
from symprob.terms.derived import LongRun
from symprob.terms.expressions import (
    ONE,
    Expect,
    subtract,
    value_of,
)
from symprob.terms.nodes import Distributed

if TYPE_CHECKING:
    from symprob.homework.problem import Task

MAX_CHARACTERS, _MAX_STATEMENTS = 50_000, 500
_LONG_WORD = re.compile(r"(?<!\S)\S{1000}")
_ZERO_OVER_ZERO = re.compile(r"(?:\(0/0\)|(?<![\w.])0 ?/ ?0(?!\.?\d))(?!\)? *= *\.?\d)")
_IN_BINOMIAL_LETTERS = re.compile(r"= ?n ?[*×·]? ?p|\bnpq?\b|(?:\bq|\bp\)?)\^[({]?n\b")
_MAYBE_MIXED = re.compile(r"\d ?\\[dt]?frac")
_ENTRY = re.compile(r"[Pp]r? ?\(([^()]*)\)=(\d{1,9}/[1-9]\d{0,9}|\d{0,9}\.?\d{1,12})( ?%)?")
_OUTCOME = re.compile(r"(?<![\w\]])(?<!Beta )\(\d\d?(?:, ?\d\d?){1,4}\)")
_LOST = re.compile(rf"{PICTURE}|\[[Ee]quation\]|â€|Ã[—¬·]|Î[±£¼]|ï¿½|âˆ")
_BEARING = re.compile(rf"depend|exclusive|{ELSEWHERE.pattern}", re.I)  # what matters even above the first label
_MAY_DEFINE = re.compile(r"[^\W\d]\w* *(?::?=|:)|\b(?:be|is|denotes?|means?|for|represents?) ")


@dataclass
class Working:
    """`claims` are statements of independence in symbols. `unchecked` are formulas in names that have no meaning."""

    chains: list[Chain] = field(default_factory=list)
    claims: list[Written] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    unchecked: list[Written] = field(default_factory=list)
    text: str = ""
    outcomes: set[tuple[int, ...]] = field(default_factory=set)  # those that are listed, such as `(4, 6)`
    laws: list[tuple[int, str]] = field(default_factory=list)  # such as `X ~ Bin(8, 0.3)`, each after its line

    def find(self, pattern: re.Pattern[str], *stances: Stance) -> Clause | None:
        """The last clause with these words, among those that the student asserts or else that have these stances."""
        found = (c for c in reversed(self.clauses) if c.context.stance in (stances or (Stance.ASSERTED,)))
        return next((clause for clause in found if pattern.search(clause.text)), None)


class WorkingReader:
    def __init__(self, task: Task, abbreviations: Abbreviations) -> None:
        self.task, self.known = task, abbreviations
        self.reader = ChainReader(task, abbreviations)
        self._outcomes: set[tuple[int, ...]] = set()
        self._laws: list[tuple[int, str]] = []

    def read(self, sections: Sequence[Section]) -> Working:
        whole, reader = "\n".join(section.text for section in sections), self.reader
        if len(whole) > MAX_CHARACTERS:
            raise UnreadableError(f"this answer has more than {MAX_CHARACTERS:,} characters", sections[0].first)
        self._seed(whole)
        reader.text = whole
        working = Working(text=whole, outcomes=self._outcomes, laws=self._laws, unchecked=reader.unchecked)
        for section in sections:
            text = self._plain(section)
            if _MAY_DEFINE.search(text):
                reader.aliases.define(text)
            written = self._written(text, section.first)
            if len(working.chains) + len(written) > _MAX_STATEMENTS:
                raise UnreadableError(
                    f"this answer has more than {_MAX_STATEMENTS} numbers and equations", section.first
                )
            sentences = Sentences(text, section.first, ((p.start, p.end) for w in written for p in w.pieces))
            working.clauses += (c for c in sentences.clauses() if not section.preamble or _BEARING.search(c.text))
            reader.words = sentences.text
            reader.aliases.learn(_entries(written))
            case = ""
            for found in written:
                context = sentences.context(found.pieces[0].start, found.pieces[-1].end)
                found.context, case = context._replace(lead=case + context.lead), ""
                if found.claim:
                    working.claims.append(found)
                elif not is_a_reference(found, section):
                    working.chains += reader.chains(found)
                elif context.tail[:1] == ":" and (self.task.labels.size or isinstance(self.task.term, LongRun)):
                    case = f"case_{found.pieces[0].text} "  # In `state 2: 1/3`, it says what the next number is of.
        working.chains[:0] = reader.echoes()
        return working

    def _seed(self, text: str) -> None:
        """The names that need no definition."""
        task = self.task
        if isinstance(task.question, ProveChain) and len(task.question.sides) == 2 and "HS" in text:
            usual = dict(zip(("LHS", "RHS"), task.question.sides, strict=True))
            self.known.fixed.update(usual)
            self.known.numbers |= usual
        shapes = {f.arguments for f in task.facts if isinstance(f, Distributed) and f.family == "Binomial"}
        if len(shapes) == 1 and _IN_BINOMIAL_LETTERS.search(text) and "n" not in self.reader.number_names():
            count, chance = shapes.pop()
            self.known.numbers = {"n": count, "p": chance, "q": subtract(ONE, chance)} | self.known.numbers
        if len(task.setting.numeric) == 1 and re.search(r"μ|\\mu\b", text) and "μ" not in self.reader.number_names():
            self.known.numbers["μ"] = Expect("E", (value_of(task.setting.numeric[0]),))

    def _plain(self, section: Section) -> str:
        first, typed, _ = section
        if lost := _LOST.search(typed):
            what = "a picture, or something else that is not text" if lost[0] == PICTURE else "text that was damaged"
            raise UnreadableError(f"there is {what} here", first + typed.count("\n", 0, lost.start()))
        if long := _LONG_WORD.search(typed):
            raise UnreadableError(
                "there are 1,000 characters here with no space", first + typed.count("\n", 0, long.start())
            )
        typed = before_latex(typed)
        self.reader.ambiguous.update(
            first + typed.count("\n", 0, match.start()) for match in _MAYBE_MIXED.finditer(typed)
        )
        text = with_functions(with_integrals(flattened(to_plain(typed, first))), self.task.vocabulary.names)
        text = self.task.with_laws_as_answers(text, first)
        self._laws += ((first + text.count("\n", 0, law.start()), law[0]) for law in stated_laws(text))
        text = respell(text, self.reader.number_names())
        if len(self.task.targets) < 2 and self.task.answer.status != "undetermined":
            self._outcomes.update(tuple(map(int, match[0][1:-1].split(","))) for match in _OUTCOME.finditer(text))
            text = _OUTCOME.sub(lambda match: "outcome".ljust(len(match[0])), text)
        return prose.prepared(
            _ZERO_OVER_ZERO.sub("undefined", text) if self.task.answer.status == "undefined" else text
        )

    def _written(self, text: str, first: int) -> list[Written]:
        """Each look finds names that the text defines. They are mathematics in the next, and may define more."""
        names = self.reader.number_names()
        while True:
            check_time()
            found = prose.chains(text, first, names)
            heads = (name for chain in found for name in (chain.name, *(piece.text for piece in chain.pieces)) if name)
            defined = {*heads, *(name for chain in found for name in self.reader.unknowns(chain))}
            if not (fresh := {name for name in defined - names if self.reader.may_name(name)}):
                return found
            names |= fresh
            names |= set(
                map("".join, permutations([name for name in names if len(name) == 1 and name.islower()][:4], 2))
            )


def _entries(written: list[Written]) -> Iterator[tuple[str, fmpq]]:
    """What is inside each `P(…) = number`, and the number."""
    for found in written:
        if len(found.pieces) == 2 and (entry := _ENTRY.fullmatch("".join(p.relation + p.text for p in found.pieces))):
            value = Fraction(entry[2]) / (100 if entry[3] else 1)
            yield entry[1], fmpq(value.numerator, value.denominator)
