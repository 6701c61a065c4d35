"""Results as lines of text, for a terminal or a file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import prod
from typing import Literal

from symprob.errors import Span, excerpt
from symprob.render.wrapping import wrap
from symprob.terms.expressions import Expr, Number, Prob, Vector
from symprob.terms.facts import Fact, Relation
from symprob.terms.printer import ASCII, UNICODE, Printer
from symprob.terms.results import Clash, Outcome, Result, Step, Words, say
from symprob.terms.values import approximate, decimal, evaluate, to_fmpq, written

Detail = Literal["answer", "normal", "full"]
DETAILS: tuple[Detail, ...] = ("answer", "normal", "full")
# A line is pieces of text, each with its role: "question", "answer", "reason", "status", "problem" or "".
Line = list[tuple[str, str]]
_PLAIN = str.maketrans({"–": "-", "×": "*", "−": "-", "¬": "~", "∧": "&", "α": "alpha", "…": "..."})
_COLOURS = {"question": "1", "answer": "1;32", "reason": "2", "status": "1;33", "problem": "1;31"}
_MIN_REASON = 18
_MAX_WITNESS_ROWS = 16


def _and(items: Sequence[str]) -> str:
    return ", ".join(items[:-1]) + " and " * (len(items) > 1) + items[-1]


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
        first, *rest = wrap(lead + self.words(words), max(self.width - 4, 30))
        return [[("  ", ""), (lead, role), (first[len(lead) :], "")], *([("    " + line, "")] for line in rest)]

    def result(self, result: Result) -> Iterator[Line]:
        heading = f"({result.label}) " if result.label else ""
        assumed = dict.fromkeys(map(self.show, result.assumptions))
        heading += self.words(result.heading or (result.question,)) + (
            " assuming " + "; ".join(assumed) if assumed else ""
        )
        brief = self.options.detail == "answer"
        if result.status == "exact" and brief:
            value = Vector(*(row.outcome.value for row in result.rows)) if result.rows else result.outcome.value
            yield from self.paragraph(f"{heading} = {self.with_decimals(written(value))}", indent=0, role="answer")
        else:
            yield from self.paragraph(heading, indent=0, role="question")
            yield from self.body(result)
        if result.rows and (
            result.status != "exact" or len(result.rows) > 2 or not all(v.is_boolean for v in result.rows[0].when)
        ):
            yield from self.rows(result)
        if result.free_parameters:
            yield from self.prose(
                "free parameters: ", ("{} before, {} after".format(*result.free_parameters),), role=""
            )
        if result.status in ("undetermined", "refuted") and not brief:
            yield from self.witnesses(result)
            yield from self.needs(result)
        if result.provided:
            yield from self.prose("provided ", (self.conditions(result.provided),), role="")

    def body(self, result: Result) -> Iterator[Line]:
        if result.status == "exact":
            yield from self.derivation(result.steps, None if result.heading else result.question)
        elif result.status in ("proved", "refuted"):
            if result.status == "proved" and self.options.detail != "answer":
                yield from self.derivation(result.steps)
            yield from self.prose(result.status, (), "answer" if result.status == "proved" else "status")
        elif result.status == "contradictory":
            yield from self.prose(
                "contradictory: ",
                ("these facts cannot all hold" if len(result.conflicting) > 1 else "this fact cannot hold",),
                "problem",
            )
            yield from self.marked([fact.span for fact in result.conflicting if fact.span])
            yield from self.clash(result.clash)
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
        if outcome.choices:
            return (
                "the facts allow just ",
                " or ".join(self.with_decimals(written(value)) for value in outcome.choices),
            )
        limits = self.between(term, outcome) if outcome.bounds else ""
        if outcome.status == "unknown":
            return (*outcome.why, f"; so far, {limits}" if limits else "")
        return ("the facts allow " + limits if limits else "the facts put no bound on it",)

    def between(self, term: Expr, outcome: Outcome) -> str:
        assert outcome.bounds is not None
        low, high = (self.show(written(bound)) if bound.is_finite else "" for bound in outcome.bounds)
        first, second = (self.show.sign("<=" if closed else "<") for closed in outcome.attained or (True, True))
        text = (f"{low} {first} " if low else "") + self.show(term) + (f" {second} {high}" if high else "")
        if low and high and not all(bound.is_Integer for bound in outcome.bounds):
            digits = [self._digits(bound) for bound in outcome.bounds]
            text += f" ({'' if all(exact for _, exact in digits) else 'about '}{digits[0][0]} to {digits[1][0]})"
        return text if low or high else ""

    def _digits(self, value: Expr) -> tuple[str, bool]:
        """A number as a decimal, and whether that is exact."""
        ending = decimal(abs(to_fmpq(value)), 6) if value.is_Rational and abs(value) < 10**9 else None
        return self.show.sign("-") * bool(value < 0) + (ending or approximate(abs(value))), ending is not None

    def with_decimals(self, term: Expr) -> str:
        """The exact value, and its decimal where that says something more."""
        entries = term.args if isinstance(term, Vector) else [term]
        if term.has(Prob):
            return self.show(term)
        values = [evaluate(entry) for entry in entries]
        plain = all(isinstance(entry, Number) and "/" not in entry.text and len(entry.text) < 16 for entry in entries)
        if (
            plain
            or not all(value.is_number for value in values)
            or all(value.is_Integer and abs(value) < 10**15 for value in values)
        ):
            return self.show(term)
        digits, exact = zip(*map(self._digits, values), strict=True)
        shown = (
            self.show.sign("vector(") + ", ".join(digits) + self.show.sign(")vector")
            if isinstance(term, Vector)
            else digits[0]
        )
        return (
            shown
            if shown == self.show(term)
            else f"{self.show(term)} {'=' if all(exact) else self.show.sign('~=')} {shown}"
        )

    def rows(self, result: Result) -> Iterator[Line]:
        names = [self.show(row.term) for row in result.rows]
        pad = min(max(map(len, names)), self.width // 2)
        for name, row in zip(names, result.rows, strict=True):
            if row.outcome.status == "exact":
                yield from self.paragraph(f"{name:<{pad}} = {self.with_decimals(written(row.outcome.value))}", indent=4)
            elif result.heading and row.outcome.bounds == (0, 1):
                yield from self.paragraph(f"{name:<{pad}} = ?", indent=4)
            elif row.outcome.status == "undetermined":
                yield from self.paragraph(self.between(row.term, row.outcome) or f"{name} has no bound", indent=4)
            else:
                yield from self.paragraph(
                    f"{name} is {row.outcome.status}: {self.words(self.outcome(row.term, row.outcome))}", indent=4
                )

    def clash(self, clash: Clash | None) -> Iterator[Line]:
        if clash and clash.words:
            yield from self.prose("", clash.explained(self.options.noun))
        if clash and clash.rounding:
            yield from self.prose(
                "", ("they would agree but for rounding; give exact fractions, or leave one value out",)
            )

    def witnesses(self, result: Result) -> Iterator[Line]:
        """The distributions side by side, with what the question comes to in each."""
        found = result.witnesses
        order = {atom.event: tuple(atom.when.values()) for witness in found for atom in witness.atoms}
        if not found or len(order) > _MAX_WITNESS_ROWS:
            return
        columns = [
            {**{Prob(atom.event): atom.probability for atom in w.atoms if atom.when}, **dict(w.parameters)}
            for w in found
        ]
        terms = [
            *(Prob(event) for event in sorted(order, key=order.__getitem__) if order[event]),
            *(name for name, _ in found[0].parameters),
        ]
        shares = [atom.probability for witness in found for atom in witness.atoms]
        decimals = all(x.is_Rational and decimal(to_fmpq(x), 16) for x in shares) and any(x.q > 20 for x in shares)
        table = [
            [self.show(term), *(self.show(written(c[term], decimals)) if term in c else "0" for c in columns)]
            for term in terms
        ]
        asked = [(i, term) for i, (term, _) in enumerate(found[0].values) if not isinstance(term, Number)]
        table += [[self.show(term), *(self.show(written(w.values[i][1])) for w in found)] for i, term in asked]
        lead = "in this distribution" if result.status == "refuted" else "each of these fits the facts"
        complete = len(order) == prod(len(variable.values) for variable in found[0].atoms[0].when)
        yield from self.prose("", (lead + (":" if complete else " (other cases have probability 0):"),))
        widths = [min(max(map(len, column)), self.width // 2) for column in zip(*table, strict=True)]
        for i, row in enumerate(table):
            text = "   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
            yield from (
                self.paragraph(text.rstrip(), 4, "answer" if i >= len(terms) else "")
                if len(text) > self.width
                else [[("    ", ""), (text, "answer" if i >= len(terms) else "")]]
            )

    def needs(self, result: Result) -> Iterator[Line]:
        if result.needs:
            yield from self.prose(
                "", ("this would settle it:" if len(result.needs) == 1 else "any one of these would settle it:",)
            )
        code = replace(self.show, juxtapose=False)
        for need in result.needs:
            statements = [code(fact) for fact in need if not isinstance(fact, Relation)]
            values = [self.show(fact.left) for fact in need if isinstance(fact, Relation)]
            wanted = [f"{'values' if values[1:] else 'a value'} for {_and(values)}"] if values else []
            yield from self.paragraph(", with ".join([*statements, *wanted]), indent=4)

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
        return _and(parts)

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
            notes = wrap(reason, max(self.width - column, _MIN_REASON)) if reason else []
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
        nested = any(step.depth == 0 for step in steps)
        lead = ""
        for i, (before, step) in enumerate(zip((None, *steps), steps, strict=False)):
            heading: list[str] = []
            if step.depth == 0 and step.goal == question:
                lead = " " * base
            elif before is None or step.stands_alone or (before.goal, before.depth) != (step.goal, step.depth):
                margin, goal = (
                    " " * (base + 4 * (question is not None or (step.depth > 0 and nested))),
                    self.show(step.goal),
                )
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
            if step.is_remark:
                yield [], [" " * base]
            else:
                yield heading, [f"{lead}= {first}", *(" " * (len(lead) + 4) + line for line in rest)]

    def legend(self, step: Step | None) -> Iterator[Line]:
        for name, term, value in step.parts if step else ():
            for i, line in enumerate(wrap(f"{self.show(term)} = {self.show(value)}", max(self.width - 16, 20))):
                yield [(f"  {'' if i else name:<12}{'  ' * bool(i)}{line}", "reason")]
