"""Results as lines of text, for a terminal or a file."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from symprob.errors import Span, excerpt
from symprob.render.wrapping import wrap
from symprob.terms.expressions import Expr, Number, Vector
from symprob.terms.facts import Fact, Relation
from symprob.terms.printer import ASCII, UNICODE, Printer
from symprob.terms.results import Outcome, Result, Step, Words, say
from symprob.terms.values import approximate, decimal, evaluate, to_fmpq, written

Detail = Literal["answer", "normal", "full"]
DETAILS: tuple[Detail, ...] = ("answer", "normal", "full")
# A line is pieces of text, each with its role: "question", "answer", "reason", "status", "problem" or "".
Line = list[tuple[str, str]]
_PLAIN = str.maketrans({"–": "-", "×": "*", "−": "-", "¬": "~", "∧": "&", "α": "alpha", "…": "..."})
_COLOURS = {"question": "1", "answer": "1;32", "reason": "2", "status": "1;33", "problem": "1;31"}
_MIN_REASON = 18


def in_full(steps: Sequence[Step]) -> list[Step]:
    return [line for step in steps for line in (*in_full(step.substeps), step)]


@dataclass(frozen=True)
class TextWriter:
    """`noun` is what the numbers in citations count. With `numbered`, each step has its number beside it."""

    detail: Detail = "normal"
    width: int = 100
    unicode: bool = True
    colour: bool = False
    noun: str = "line"
    numbered: bool = False

    def text(self, result: Result) -> str:
        return self.join(self.lines(result))

    def join(self, lines: Sequence[Line]) -> str:
        def paint(text: str, role: str) -> str:
            return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if self.colour and role and text.strip() else text

        return "\n".join("".join(paint(*piece) for piece in line).rstrip() for line in lines)

    def page(self, complement: str | None = None) -> Page:
        return Page(self, (UNICODE if self.unicode else ASCII).in_notation(complement))

    def lines(self, result: Result) -> list[Line]:
        return list(self.page(result.complement).result(result))


class Page:
    def __init__(self, options: TextWriter, printer: Printer) -> None:
        self.options = options
        self.show = printer
        self.width = options.width

    def words(self, words: Words) -> str:
        return say(words, self.show, str if self.options.unicode else lambda text: text.translate(_PLAIN))

    def paragraph(self, text: str, indent: int = 2, role: str = "") -> list[Line]:
        lines = wrap(text, max(self.width - indent - 2, 20))
        return [[(" " * (indent + 2 * bool(i)), ""), (line, role)] for i, line in enumerate(lines)]

    def prose(self, lead: str, words: Words, role: str = "status") -> list[Line]:
        first, *rest = textwrap.wrap(
            lead + self.words(words), max(self.width - 4, 30), break_long_words=False, break_on_hyphens=False
        )
        return [[("  ", ""), (lead, role), (first[len(lead) :], "")], *([("    " + line, "")] for line in rest)]

    def result(self, result: Result) -> Iterator[Line]:
        heading = f"({result.label}) " if result.label else ""
        assumed = dict.fromkeys(map(self.show, result.assumptions))
        heading += self.show(result.question) + (" assuming " + "; ".join(assumed) if assumed else "")
        if result.status == "exact" and self.options.detail == "answer":
            value = Vector(*(row.outcome.value for row in result.rows)) if result.rows else result.outcome.value
            yield from self.paragraph(f"{heading} = {self.with_decimals(written(value))}", indent=0, role="answer")
        else:
            yield from self.paragraph(heading, indent=0, role="question")
            yield from self.body(result)
        if result.rows and (
            result.status != "exact" or len(result.rows) > 2 or not all(v.is_boolean for v in result.rows[0].when)
        ):
            yield from self.rows(result)
        if result.provided:
            yield from self.prose("provided ", (self.conditions(result.provided),), role="")

    def body(self, result: Result) -> Iterator[Line]:
        if result.status == "exact":
            yield from self.derivation(result.steps, result.question)
        elif result.status == "contradictory":
            yield from self.prose(
                "contradictory: ",
                ("these facts cannot all hold" if len(result.conflicting) > 1 else "this fact cannot hold",),
                "problem",
            )
            yield from self.marked([fact.span for fact in result.conflicting if fact.span])
        elif not result.rows:
            role = "status" if result.status == "undetermined" else "problem"
            yield from self.prose(f"{result.status}: ", self.outcome(result.question, result.outcome), role)
        else:
            yield from self.prose(
                result.status, (" in some rows" * any(row.outcome.status != result.status for row in result.rows),)
            )

    def outcome(self, term: Expr, outcome: Outcome) -> Words:
        if outcome.status == "undefined":
            return outcome.why
        assert outcome.bounds is not None or outcome.status == "unknown"
        limits = self.between(term, outcome) if outcome.bounds else ""
        if outcome.status == "unknown":
            return (*outcome.why, f"; so far, {limits}" if limits else "")
        return ("the facts give only " + limits if limits else "the facts put no bound on it",)

    def between(self, term: Expr, outcome: Outcome) -> str:
        assert outcome.bounds is not None
        low, high = (
            self.with_decimals(written(bound), brackets=True) if bound.is_finite else "" for bound in outcome.bounds
        )
        first, second = (self.show.sign("<=" if closed else "<") for closed in outcome.attained or (True, True))
        return (
            (f"{low} {first} " if low else "") + self.show(term) + (f" {second} {high}" if high else "")
            if low or high
            else ""
        )

    def with_decimals(self, term: Expr, brackets: bool = False) -> str:
        """The exact value, and its decimal where that says something more."""
        entries = term.args if isinstance(term, Vector) else [term]
        values = [evaluate(entry) for entry in entries]
        plain = all(isinstance(entry, Number) and "/" not in entry.text and len(entry.text) < 16 for entry in entries)
        if (
            plain
            or not all(value.is_number for value in values)
            or all(value.is_Integer and abs(value) < 10**15 for value in values)
        ):
            return self.show(term)
        ending = [
            decimal(abs(to_fmpq(value)), 6) if value.is_Rational and abs(value) < 10**9 else None for value in values
        ]
        digits = [
            approximate(v) if text is None else "-" * bool(v < 0) + text for text, v in zip(ending, values, strict=True)
        ]
        shown = ", ".join(self.show.sign("-") + text[1:] if text[0] == "-" else text for text in digits)
        shown = self.show.sign("vector(") + shown + self.show.sign(")vector") if isinstance(term, Vector) else shown
        sign = "=" if all(ending) else self.show.sign("~=")
        if shown == self.show(term):
            return shown
        return (
            f"{self.show(term)} ({'' if all(ending) else sign + ' '}{shown})"
            if brackets
            else f"{self.show(term)} {sign} {shown}"
        )

    def rows(self, result: Result) -> Iterator[Line]:
        names = [self.show(row.term) for row in result.rows]
        pad = min(max(map(len, names)), self.width // 2)
        for name, row in zip(names, result.rows, strict=True):
            if row.outcome.status == "exact":
                yield from self.paragraph(f"{name:<{pad}} = {self.with_decimals(written(row.outcome.value))}", indent=4)
            elif row.outcome.status == "undetermined":
                yield from self.paragraph(self.between(row.term, row.outcome) or f"{name} has no bound", indent=4)
            else:
                yield from self.paragraph(
                    f"{name} is {row.outcome.status}: {self.words(self.outcome(row.term, row.outcome))}", indent=4
                )

    def conditions(self, facts: Sequence[Fact]) -> str:
        """`0 < p` and `p ≤ 1` read as one."""
        parts: list[str] = []
        for before, fact in zip((None, *facts), facts, strict=False):
            if (
                isinstance(before, Relation)
                and isinstance(fact, Relation)
                and fact.left == before.right
                and fact.left.is_Symbol
                and "<" in before.operator
                and "<" in fact.operator
            ):
                parts[-1] += f" {self.show.sign(fact.operator)} {self.show(fact.right)}"
            else:
                parts.append(self.show(fact))
        return ", ".join(parts[:-1]) + " and " * (len(parts) > 1) + parts[-1]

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

    def derivation(self, steps: Sequence[Step], question: object = None) -> Iterator[Line]:
        steps = in_full(steps) if self.options.detail == "full" else steps
        blocks = list(self._formulas(steps, question))
        reasons = [self.words(step.explained(self.options.noun)) for step in steps]
        lengths = [len(lines[-1]) + 4 for (_, lines), reason in zip(blocks, reasons, strict=True) if reason]
        longest = max(map(len, reasons), default=0)
        column = max((n for n in lengths if n <= self.width - min(longest, self.width // 3)), default=self.width // 2)
        for number, (step, (heading, lines), reason) in enumerate(zip(steps, blocks, reasons, strict=True), 1):
            role = "answer" if step is steps[-1] and question is not None else ""
            yield from ([(line, "")] for line in heading)
            rows: list[Line] = [[(line, role)] for line in lines]
            if self.options.numbered:
                rows[0] = [(f"{number:>2} ", "reason"), (lines[0][3:], role)]
            notes = textwrap.wrap(
                reason, max(self.width - column, _MIN_REASON), break_long_words=False, break_on_hyphens=False
            )
            if notes and len(lines[-1]) + 2 <= column:
                rows[-1] += [(" " * (column - len(lines[-1])), ""), (notes.pop(0), "reason")]
            yield from rows
            yield from ([(" " * column, ""), (note, "reason")] for note in notes)
        yield from self.legend(
            next((step for step in steps if step.parts and step.depth == 0), None)
            or next((s for s in steps if s.parts and s.goal == question), None)
        )

    def _formulas(self, steps: Sequence[Step], question: object) -> Iterator[tuple[list[str], list[str]]]:
        """For each step: lines that introduce a side calculation, and its own lines."""
        base = 4 if self.options.numbered else 2
        lead = ""
        for i, (before, step) in enumerate(zip((None, *steps), steps, strict=False)):
            heading: list[str] = []
            if step.depth == 0 and step.goal == question:
                lead = " " * base
            elif before is None or step.stands_alone or (before.goal, before.depth) != (step.goal, step.depth):
                margin, goal = " " * (base + 4 * (question is not None)), self.show(step.goal)
                _, chain = next(groupby(steps[i:], key=lambda other: (other.goal, other.depth)))
                widest = max(len(self.show(other.expression)) for other in chain)
                short = len(goal) <= 6 or len(margin + goal) + widest + 3 <= self.width * 3 // 5
                heading = [] if short else [margin + line for line in wrap(goal, self.width - len(margin))]
                lead = margin + (goal + " " if short else "  ")
            else:
                lead = " " * len(lead)
            last = step is steps[-1] and question is not None
            text = self.with_decimals(step.expression) if last else self.show(step.expression)
            first, *rest = wrap(text, max(self.width - len(lead) - 4, 20))
            yield heading, [f"{lead}= {first}", *(" " * (len(lead) + 4) + line for line in rest)]

    def legend(self, step: Step | None) -> Iterator[Line]:
        for name, term, value in step.parts if step else ():
            for i, line in enumerate(wrap(f"{self.show(term)} = {self.show(value)}", max(self.width - 16, 20))):
                yield [(f"  {'' if i else name:<12}{'  ' * bool(i)}{line}", "reason")]
