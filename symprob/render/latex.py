"""Results as LaTeX mathematics, in the part of it that KaTeX, MathJax and amsmath share."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from symprob.render.blocks import Phrase
from symprob.render.style import Style, StyledPrinter
from symprob.render.text import Detail, TextWriter, in_full
from symprob.render.values import between, valued
from symprob.terms.events import Event, Value
from symprob.terms.expressions import ONE, ZERO, Call, Expr, Number, Prob, Product, Ratio, Sum, Vector
from symprob.terms.facts import Fact, Relation
from symprob.terms.printer import Level, Piece, Printable
from symprob.terms.results import Outcome, Result, Step, Words, cite
from symprob.terms.spelling import is_plain_name
from symprob.terms.values import written

_SIGNS = {
    "~": r"\neg ",
    "&": r"\land",
    "or": r"\lor",
    "xor": r"\oplus",
    "=>": r"\Rightarrow",
    "<=>": r"\Leftrightarrow",
    "∩": r"\cap",
    "∪": r"\cup",
    "in": r"\in",
    "not in": r"\notin",
    "{": r"\{",
    "}": r"\}",
    "|": r"\mid",
    "!=": r"\neq",
    "<=": r"\leq",
    ">=": r"\geq",
    "~=": r"\approx",
    "_|_": r"\perp",
    "*": r"\times",
    " ": r"\,",
    "vector(": r"\left\langle ",
    ")vector": r"\right\rangle",
    "oo": r"\infty",
    "...": r"\ldots ",
    "α": r"\alpha",
    "'": "'",
    "′": "'",
    "^c": "^{c}",
    "ᶜ": "^{c}",
}
# MathJax reads no escapes inside \text, so these are set as mathematics between runs of text.
_SPECIAL = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    "\\": r"\backslash ",
    "^": r"{}^{\wedge}",
    "~": r"{\sim}",
    "<": "{<}",
    ">": "{>}",
    "|": "{|}",
    "`": "{}'",
    "¬": r"{\neg}",
    "∧": r"{\land}",
    "∨": r"{\lor}",
    "×": r"{\times}",
    "−": "{-}",
    "≤": r"{\leq}",
    "≥": r"{\geq}",
    **{
        letter: "{\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda") + "}"
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    },
    **{
        letter: "{\\" + unicodedata.name(letter).split()[-1].capitalize().replace("Lamda", "Lambda") + "}"
        for letter in "ΓΔΘΛΞΠΣΥΦΨΩ"
    },
}
_RUNS = re.compile(f"([{re.escape(''.join(_SPECIAL))}])")
_LINE = 70
_REASON = 44
_MAX_WITNESS_ROWS = 16


def escape(text: str, font: str = r"\text") -> str:
    """Any text, as mathematics that shows just that text."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return "".join(_SPECIAL.get(run) or f"{font}{{{run}}}" for run in _RUNS.split(text) if run)


class LatexPrinter(StyledPrinter):
    def name(self, name: str) -> str:
        if not is_plain_name(name):
            return escape(f"“{name}”" if name.strip() != name or re.fullmatch(r"[\d./]+", name) else name)
        if letter := re.fullmatch(r"([A-Za-zα-ωΓ-Ω])_?(\d*)", name):
            base = letter[1] if letter[1].isascii() else escape(letter[1])
            return f"{base}_{{{letter[2]}}}" if letter[2] else base
        return escape(name, r"\mathit" if name.isascii() else r"\text")

    def value(self, value: Value) -> str:
        if value.name in ("+", "-"):
            return f"{{{value.name}}}"
        return self.name(value.name) if value.number is None else self.number(value.name)[0]

    def word(self, word: str) -> str:
        return escape(word)

    def bracket(self, text: str) -> str:
        return rf"\left({text}\right)" if re.search(r"\\(?:frac|binom|sqrt)", text) else f"({text})"

    def number(self, text: str) -> Piece:
        shown, level = super().number(text)
        shown = re.sub(r"\[(\d+) digits\]", r"\\,[\1\\text{ digits}]", shown).replace("%", r"\%")
        shown, powers = re.subn(r"(?<=[\d.])[eE]\+?(-?)0*(\d+)", r"{\\times}10^{\1\2}", shown)
        if "/" in shown:
            sign, top, bottom = shown[: shown.startswith("-")], *shown.removeprefix("-").split("/", 1)
            return rf"{sign}\frac{{{top}}}{{{bottom}}}", Level.PRODUCT
        return escape(shown) if not shown.isascii() else shown, Level.PRODUCT if powers else level

    def _between(self, left: Expr, right: Expr, so_far: str) -> str:
        """A number beside a fraction would read as a mixed number."""
        return r" \times " if isinstance(right, Ratio) else super()._between(left, right, so_far)

    def ratio(self, top: Expr, bottom: Expr) -> Piece:
        return rf"\frac{{{self(top)}}}{{{self(bottom)}}}", Level.PRODUCT

    def power(self, base: str, exponent: Expr) -> str:
        return f"{{{base}}}^{{{self(exponent)}}}"

    def call(self, call: Call) -> Piece:
        parts = [self(operand) for operand in call.operands]
        match call.name:
            case "sqrt":
                return rf"\sqrt{{{parts[0]}}}", Level.POWER
            case "abs":
                return rf"\left|{parts[0]}\right|", Level.ATOM
            case "choose":
                return rf"\binom{{{parts[0]}}}{{{parts[1]}}}", Level.ATOM
        return super().call(call)

    def _statement(self, word: str, events: Iterable[Event]) -> str:
        return escape(word + " ") + self._events(events)


LATEX = LatexPrinter(_SIGNS)


class LatexPage:
    """The rows of one result. Each method gives mathematics, without the `$` around it."""

    def __init__(self, complement: str | None = None, noun: str = "line", *, numbered: bool = False) -> None:
        self.show = Style().printer(LATEX, complement)
        self.noun, self.numbered = noun, numbered
        self.plain = TextWriter(noun=noun).page(complement)

    def words(self, words: Phrase) -> str:
        return "".join(escape(word) if isinstance(word, str) else self.show(word) for word in words)

    def with_decimals(self, term: Expr) -> str:
        return self.words(valued(term, Style())[1:])

    def heading(self, result: Result) -> str:
        label = escape(f"({result.label}) ") if result.label else ""
        assumed = r";\ ".join(dict.fromkeys(map(self.show, result.assumptions)))
        return (
            label
            + self.words(result.heading or (result.question,))
            + (escape(" assuming ") + assumed if assumed else "")
        )

    def result(self, result: Result, detail: Detail) -> Iterator[str]:
        """Blocks, to be set one under another."""
        if result.status == "exact" and detail == "answer":
            value = Vector(*(row.outcome.value for row in result.rows)) if result.rows else result.outcome.value
            yield f"{self.heading(result)} = {self.with_decimals(written(value))}"
        else:
            steps = in_full(result.steps) if detail == "full" else result.steps
            steps = steps if detail != "answer" else ()
            if result.label or result.assumptions or result.heading or not steps or steps[0].goal != result.question:
                yield self.heading(result)
            yield from [self.derivation(steps, None if result.heading else result.question)] if steps else []
            yield from self.verdict(result)
        if result.rows:
            yield aligned(self.rows(result))
        if result.free_parameters:
            yield escape("free parameters: {} before, {} after".format(*result.free_parameters))
        if result.status in ("undetermined", "refuted") and detail != "answer":
            yield from self.witnesses(result)
            yield from self.needs(result)
        if result.provided:
            yield escape("provided ") + r",\ ".join(map(self.show, result.provided))

    def verdict(self, result: Result) -> Iterator[str]:
        status = escape(result.status, r"\textbf")
        if result.status == "contradictory":
            yield status + escape(": these facts cannot all hold" if result.conflicting[1:] else ": this cannot hold")
            yield self.facts(result.conflicting)
            if result.clash and result.clash.words:
                yield self.words(result.clash.explained(self.noun))
        elif result.status in ("undetermined", "undefined", "unknown") and not result.rows:
            yield status + escape(": ") + self._outcome(result.question, result.outcome)
        elif result.status != "exact":
            yield status

    def _outcome(self, term: Expr, outcome: Outcome) -> str:
        limits = self.words(between(term, outcome, Style()))
        if outcome.status == "undetermined":
            return limits or escape("the facts put no bound on it")
        return self.words(outcome.why) + (escape("; so far, ") + limits if limits else "")

    def rows(self, result: Result) -> Iterator[str]:
        for row in result.rows:
            if row.outcome.status == "exact":
                yield f"{self.show(row.term)} &= {self.with_decimals(written(row.outcome.value))}"
            else:
                verdict = escape(f" is {row.outcome.status}: ")
                yield f"{self.show(row.term)} &{verdict}{self._outcome(row.term, row.outcome)}"

    def witnesses(self, result: Result) -> Iterator[str]:
        """The distributions side by side, with what the question comes to in each."""
        columns = [
            {**{Prob(atom.event): atom.probability for atom in w.atoms if atom.when}, **dict(w.parameters)}
            for w in result.witnesses
        ]
        terms = list(dict.fromkeys(term for column in columns for term in column))
        if not columns or len(terms) > _MAX_WITNESS_ROWS:
            return
        table = [[term, *(written(column[term]) if term in column else ZERO for column in columns)] for term in terms]
        for values in zip(*(witness.values for witness in result.witnesses), strict=True):
            if not isinstance(values[0][0], Number) and values[0][0] not in terms:
                table.append([values[0][0], *(written(value) for _, value in values)])
        lead = "in this distribution" if result.status == "refuted" else "each of these fits the facts"
        yield escape(f"{lead} (any other case has probability 0):")
        yield aligned("&" + " && ".join(map(self.show, row)) for row in table)

    def needs(self, result: Result) -> Iterator[str]:
        if result.needs:
            yield escape("any one of these would settle it:" if result.needs[1:] else "this would settle it:")
        for need in result.needs:
            parts = (
                escape("a value for ") + self.show(f.left) if isinstance(f, Relation) else self.show(f) for f in need
            )
            yield r"\quad " + escape(" and ").join(parts)

    def derivation(self, steps: Sequence[Step], question: object = None) -> str:
        rows: list[str] = []
        for number, (before, step) in enumerate(zip((None, *steps), steps, strict=False), 1):
            goes_on = before and not step.stands_alone and (before.goal, before.depth) == (step.goal, step.depth)
            goal = "" if goes_on else self.show(step.goal)
            last = step is steps[-1] and step.goal == question
            lines = [self.with_decimals(step.expression)] if last else self.broken(step.expression)
            cells = [f"{goal} &= {lines[0]}", *(rf"&\quad {line}" for line in lines[1:])]
            notes = self.reason((f"[{number}] " * self.numbered, *step.explained(self.noun)))
            cells += ["&"] * (len(notes) - len(cells))
            block = [f"{cell} && {note}" for cell, note in zip(cells, notes, strict=False)] + cells[len(notes) :]
            rows += block
        return aligned(rows)

    def reason(self, words: Words) -> list[str]:
        """A reason in lines that are short enough to stand beside a formula."""
        lines: list[list[str | Printable]] = [[]]
        for word in words:
            for part in re.findall(r"\s*(?:\([^()]{,24}\)\S*|\S+)|\s+", word) if isinstance(word, str) else [word]:
                if isinstance(part, str) and part[0] == " " and len(self.plain.words((*lines[-1], part))) > _REASON:
                    lines.append([part.lstrip()])
                elif isinstance(part, str) and lines[-1] and isinstance(lines[-1][-1], str):
                    lines[-1][-1] += part
                else:
                    lines[-1].append(part)
        return [self.words(tuple(line)) for line in lines if line]

    def broken(self, term: Expr) -> list[str]:
        """A long sum, product or vector as several lines, each but the first led by its operator."""
        if len(self.plain.show(term)) <= _LINE or not isinstance(term, Sum | Product | Vector):
            return [self.show(term)]
        lines: list[list[Expr]] = [[]]
        for part in term.args:
            if lines[-1] and len(self.plain.show(term.func(*lines[-1], part))) > _LINE:
                lines.append([])
            lines[-1].append(part)
        if isinstance(term, Vector):
            shown = [self.show.listed(line) + "," for line in lines]
            shown[-1] = shown[-1][:-1] + r" \big\rangle"
            return [r"\big\langle " + shown[0], *shown[1:]]
        if isinstance(term, Product):
            later = [r"\times " + self.show(Product(*line)) for line in lines[1:]]
        else:  # After a stand-in term, each line gets the sign and brackets that it has in the whole.
            later = [self.show(Sum(ONE, *line)).removeprefix("1") for line in lines[1:]]
        return [self.show(term.func(*lines[0])), *("{}" + line for line in later)]

    def facts(self, facts: Iterable[Fact]) -> str:
        return aligned(f"&{self.show(fact)} && {escape(cite([fact], self.noun))}" for fact in facts)


def aligned(rows: Iterable[str]) -> str:
    """Rows with fractions need more room under them."""
    *above, last = rows
    ended = (row + (r" \\[6pt]" if r"\frac" in row or "\n" in row else r" \\") for row in above)
    return "\n".join((r"\begin{aligned}", *ended, last, r"\end{aligned}"))


def answer_latex(result: Result, detail: Detail = "normal", noun: str = "line", *, numbered: bool = False) -> str:
    """A result with its derivation, as mathematics without the `$` around it."""
    blocks = list(LatexPage(result.complement, noun, numbered=numbered).result(result, detail))
    return blocks[0] if len(blocks) == 1 else aligned("&" + block for block in blocks)


def facts_latex(facts: Sequence[Fact], complement: str | None = None, noun: str = "line") -> str:
    """Facts with their numbers, as mathematics without the `$` around it."""
    return LatexPage(complement, noun).facts(facts) if facts else escape("no facts")
