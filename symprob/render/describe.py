"""The one place that decides what a result shows, and in what order."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import sympy

from symprob.errors import InternalError, Source, Span
from symprob.render import decimals as values
from symprob.render import verdicts
from symprob.render.blocks import (
    GAP,
    Block,
    Calculation,
    Figure,
    Heading,
    Legend,
    Line,
    Listing,
    Marked,
    Passage,
    Phrase,
    Prose,
)
from symprob.render.cases import captioned
from symprob.render.decimals import as_term, between, valued
from symprob.render.estimates import with_size, with_table_values
from symprob.render.rounding import ABOUT, EQUALS, has_long_number, shortened, with_terms_rounded
from symprob.render.rows import bayes_columns, labelled, shown_rows
from symprob.render.style import Style, Token
from symprob.render.tables import tabulated
from symprob.terms.derivations import Step, in_full
from symprob.terms.evaluation import evaluate
from symprob.terms.expressions import Expr, Negative, Number, Product, Ratio, Sum, Vector, add, nodes, variables_in
from symprob.terms.facts import Fact, Relation
from symprob.terms.lengths import says_little
from symprob.terms.outcomes import Cited, Outcome, cite, linked
from symprob.terms.printer import CODE, Printable, Sign
from symprob.terms.results import Clash, Result, Row
from symprob.terms.writing import written

FAILURES = ("contradictory", "undefined", "unknown")

# The characters in a line of arithmetic that has several stages.
_SHORT_LINE = 44
_FIRST_NODES = 50
_PARTS_OF_BAYES = {Ratio: ": likelihood × prior / evidence", Product: ": α × likelihood × prior"}


def bayes_table(result: Result) -> dict[str, tuple[Expr, ...]] | None:
    """The columns of Bayes' rule, if that is how a long answer was reached."""
    return bayes_columns(_bayes_step(result.steps, result.question), len(result.rows)) if result.rows[3:] else None


def _bayes_step(steps: Sequence[Step], question: object) -> Step | None:
    """The use of Bayes' rule that gives the answer, and not just a part of it."""
    named = [step for step in steps if step.parts and isinstance(step.expression, Product | Ratio)]
    return next((s for s in named if s.depth == 0), None) or next((s for s in named if s.goal == question), None)


@dataclass(frozen=True)
class Describer:
    """`places` gives the number to cite for each line, where a document numbers its facts afresh."""

    style: Style
    places: Mapping[int, int] | None = None

    def passage(self, result: Result) -> Passage:
        return Passage(tuple(self.result(result)), result.complement)

    def heading(self, result: Result) -> Heading:
        assumed = linked(((fact,) for fact in {CODE(fact): fact for fact in result.assumptions}.values()), ("; ",))
        return Heading((*verdicts.as_asked(result), *filter(None, [result.unit])), result.label, assumed)

    def value(self, result: Result) -> Phrase:
        """The whole answer after its sign, if it is a value."""
        if result.status == "approximate" and not result.rows:
            return values.rounded(result.outcome, self.style)
        value = Vector(*(row.outcome.value for row in result.rows)) if result.status == "exact" else None
        value = value if result.rows or result.status != "exact" else result.outcome.value
        return () if value is None else valued(as_term(value), self.style)

    def result(self, result: Result) -> Iterator[Block]:
        brief = self.style.detail == "answer"
        result.verify(with_steps=not brief)
        if result.picture is not None and not result.steps:
            yield self.heading(result)
            yield Figure(result.picture)
            yield from self.remarks(result)
            return
        if brief and (value := self.value(result)):
            repeats = (
                value[0] is EQUALS and isinstance(value[1], sympy.Expr) and CODE(value[1]) == CODE(result.question)
            )
            yield replace(self.heading(result), value=value[2:] if repeats else value)
            yield from [self.rows(result)] if result.rows and not _is_plain_pair(result) else ()
        else:
            yield self.heading(result)
            if result.picture is not None:
                yield Figure(result.picture)
            yield from self._in_kind(result).body(result)
        if result.counted and not brief:
            yield from self.parameters(result.counted)
        if result.free_parameters:
            yield Prose(("{} before, {} after".format(*result.free_parameters),), "free parameters: ", "")
        if not brief:
            yield from verdicts.advice(result, self.style)
        yield from self.remarks(result)

    def parameters(self, counted: Sequence[tuple[Expr, Expr]]) -> Iterator[Block]:
        are_events = all(variable.is_boolean for variable in variables_in(counted[0][0]))
        lead = "each variable is true or false; " * are_events
        yield Prose((f"{lead}each row of a table sums to 1, so one of its entries is not free:",))
        sizes = [written(evaluate(count)) for _, count in counted]
        items: list[tuple[Phrase, Phrase]] = [
            ((table, ":"), (" ", count, EQUALS, size)) for (table, count), size in zip(counted, sizes, strict=True)
        ]
        if sizes[2:]:
            total = add(sizes[1:])
            items.append((("the factors:",), (" ", total, EQUALS, written(evaluate(total)))))
        yield Listing(tuple(items))

    def _in_kind(self, result: Result) -> Describer:
        """Work that starts from decimals goes on in decimals."""
        steps = (
            result.steps if self.style.detail != "answer" and result.status in ("exact", "proved", "refuted") else ()
        )
        numbers = (
            node for step in steps for node in islice(nodes(step.expression), _FIRST_NODES) if isinstance(node, Number)
        )
        in_decimals = any("." in number.text or "%" in number.text for number in numbers)
        variables = variables_in(*(step.goal for step in steps[-1:]))
        if not in_decimals and not any("." in value.name for v in variables if v.is_finite for value in v.values[:3]):
            return self
        given = {fact for step in steps for fact in step.facts if isinstance(fact, Relation)}
        typed = (node for fact in given for node in nodes(fact.right) if isinstance(node, Number) and "/" in node.text)
        own = frozenset(int(number.value.q) for number in typed)
        return replace(self, style=replace(self.style, in_decimals=True, denominators=own))

    def remarks(self, result: Result) -> Iterator[Block]:
        if result.provided and not verdicts.goes_without_saying(result):
            yield Prose(values.conditions(result.provided), "provided ", "")
        yield from (Prose(note, "note: ", "") for note in result.notes)

    def body(self, result: Result) -> Iterator[Block]:
        question = None if result.heading else result.question
        if result.status == "exact":
            yield from self.worked(result, question)
        elif result.status == "approximate" and not result.rows:
            yield from self.derivation(result.steps, question, result.outcome)
            if not result.steps or result.steps[-1].expression != result.outcome.value:
                yield Prose((*(() if question is None else (question,)), *self.value(result)), "approximate: ")
        elif result.status in ("proved", "refuted"):
            if self.style.detail != "answer" and result.steps:
                yield self._calculation(labelled(self._lines(result.steps, None), self.style))
                yield from self.legend(None if result.steps[-1].is_remark else _bayes_step(result.steps, None))
            yield verdicts.verdict(result, self.style)
        elif result.clash and result.clash.is_repeated and (where := self._place(Cited(result.conflicting))):
            yield Prose((f"the conflict in {where} still stands",), "contradictory: ", "problem")
        elif result.status == "contradictory":
            verdict = "these facts cannot all hold" if len(result.conflicting) > 1 else "this fact cannot hold"
            yield Prose((verdict,), "contradictory: ", "problem")
            yield self.marked(result.conflicting)
            yield from self.derivation(result.steps) if self.style.detail != "answer" else ()
            yield from self.clash(result.clash)
        elif not result.rows or _has_a_formula(result):
            role = "status" if result.status == "undetermined" else "problem"
            if is_worked := result.status == "undetermined" and self.style.detail != "answer":
                yield from self.derivation(result.steps, question if verdicts.has_gap(result) else None)
            if result.status == "undetermined" and result.bounds and result.outcome.why:  # The bound is what was asked.
                yield Prose(result.outcome.why)
            else:
                lead = verdicts.lead_of(result) if is_worked else f"{result.status}: "
                decimals = is_worked and verdicts.is_in_decimals(result)
                yield Prose(self.outcome(result.question, result.outcome, decimals), lead, role)
        else:
            yield from self.derivation(result.steps) if result.notes and self.style.detail != "answer" else ()
            mixed = any(row.outcome.status != result.status for row in result.rows)
            yield Prose((" in some rows",) if mixed else (), result.status)
        if result.rows and result.status != "exact" and not _has_a_formula(result):
            yield self.rows(result)

    def worked(self, result: Result, question: object) -> Iterator[Block]:
        """The steps, and the rows of the answer unless the steps end in those."""
        steps = result.steps
        if steps and steps[-1].citation and self.style.detail != "full" and not self.style.numbered:
            steps = (replace(steps[-1], words=steps[-1].citation, facts=(), substeps=(), parts=()),)
        lines = labelled(self._lines(steps, question), self.style)
        if lines:
            yield self._calculation(lines)
            if not any(line.rows for line in lines if line.step.goal == question):
                yield from self.legend(_bayes_step(in_full(steps), question))
        elif not result.rows and (value := self.value(result)):
            yield Listing((((), value),))
        is_stated = lines and (lines[-1].rows or lines[-1].step.goal != result.question or result.heading)
        if result.rows and not is_stated and not _is_plain_pair(result):
            yield self.rows(result)

    def derivation(
        self, steps: Sequence[Step], question: object = None, rounded: Outcome | None = None
    ) -> Iterator[Calculation]:
        if steps:
            yield self._calculation(self._lines(steps, question, rounded))

    def _calculation(self, lines: Sequence[Line]) -> Calculation:
        found: list[Line] = []
        for line in tabulated(lines, self.style):
            if found and self.style.detail != "full" and not self.style.numbered and _runs_on(line, found[-1]):
                shown = (*found[-1].shown, Sign(line.sign), *line.shown)
                found[-1] = found[-1]._replace(shown=shown, is_answer=line.is_answer)
            else:
                found.append(line)
        return Calculation(tuple(captioned(found)))

    def _lines(self, steps: Sequence[Step], question: object, rounded: Outcome | None = None) -> list[Line]:
        """With a question, the last step gives the answer."""
        steps = in_full(steps) if self.style.detail == "full" else steps
        start = next((i for i, step in enumerate(steps) if step.depth == 0), len(steps))
        within = _within_a_chain(steps)
        ends = {step.goal: step for step in steps if not step.is_remark and not step.place}
        lines: list[Line] = []
        before: Step | None = None
        for number, step in enumerate(steps, 1):
            last = step is steps[-1] and question is not None
            is_idle = (
                isinstance(step.expression, Number)
                and not (step.words or step.place)
                and step is not ends.get(step.goal, step)
            )
            if is_idle and not self.style.numbered and lines and any(map(has_long_number, lines[-1].shown)):
                continue  # An unreduced fraction does not follow from rounded numbers.
            if rounded and step.expression == rounded.value:
                sign, *shown = values.rounded(rounded, self.style)
            elif last and not rounded:
                sign, *shown = self._answer(step, before, question)
            else:
                sign, *shown = self._on_the_way(step, ends.get(step.goal, step), lines[-1:], is_proof=question is None)
            cited = step if self.places is None else replace(step, facts=self.cited(step.facts))
            reason = cited.explained(self.style.noun)
            if step.parts and self.style.legend and not step.words[1:] and not step.depth and question is not None:
                reason += (_PARTS_OF_BAYES.get(type(step.expression), ""),)
            line = Line(
                step,
                sign="~=" if sign is ABOUT and step.sign == "=" else step.sign,
                shown=tuple(shown),
                reason=tuple(shortened(word, self.style) for word in reason if word != ""),
                opens=before is None or step.stands_alone or (before.goal, before.depth) != (step.goal, step.depth),
                main=step.depth == 0 and step.goal == question and not start,
                indented=within[number - 1]
                if step.depth
                else question is not None and not start and not (last and step.is_remark),
                is_answer=last,
                inside=partial(self._inside, step) if step.substeps and self.style.detail != "full" else None,
                number=number,
            )
            lines.append(line)
            before = before if step.is_remark else step
        return lines

    def _answer(self, step: Step, before: Step | None, question: object) -> Phrase:
        before = step if step.citation else before
        value = valued(step.expression, self.style, before.expression if before else None)
        numbers = shortened(step.expression, self.style)
        if isinstance(numbers, Sum | Product | Ratio) and has_long_number(numbers) and value[-2] is ABOUT:
            return EQUALS, numbers, *value[-2:]  # Its numbers are shown, though rounded.
        if step.expression == question and value[2:]:  # √45 needs only its size.
            return value[2:]
        return with_table_values(value, self.style)

    def _on_the_way(self, step: Step, end: Step, above: Sequence[Line], *, is_proof: bool) -> Phrase:
        """A sign and the step's term. `end` is the last step with its goal."""
        style = self.style
        if style.in_decimals and isinstance(end.expression, Number):
            if is_proof and step is end and not step.depth and step.above is None:  # It is to be compared.
                return valued(step.expression, style, step.expression)
            is_exact = not any(has_long_number(word) for line in above for word in line.shown)
            # Numbers that lead to a short one are worth their digits.
            if is_exact and not has_long_number(shortened(end.expression, style)):
                if "." in end.expression.text and len(CODE(step.expression)) <= _SHORT_LINE:
                    return EQUALS, step.expression
                style = replace(style, in_decimals=step.rule != "arithmetic")
        is_added = isinstance(step.expression, Sum) and step.rule == "arithmetic" and style.numbers != "fractions"
        if is_added and style.detail != "full" and says_little(end.expression, style.in_decimals):
            return EQUALS, with_terms_rounded(shortened(step.expression, style))
        value = EQUALS, shortened(step.expression, style)
        return with_size(value, style) if step is end and (step.depth or step.sign != "=") else value

    def _inside(self, step: Step) -> tuple[Line, ...]:
        return next(self.derivation([*in_full(step.substeps), replace(step, substeps=())])).lines

    def cited(self, facts: Sequence[Fact]) -> tuple[Fact, ...]:
        """Stand-ins for the facts, at the numbers that the document gives them. One that it hides has none."""
        if self.places is None:
            return tuple(facts)
        numbers = ((self.places.get(fact.span.number) if fact.span else None, fact.assumed) for fact in facts)
        return tuple(
            Fact(span=Span(Source("", offset=number - 1), 0, 0) if number else None, assumed=assumed)
            for number, assumed in dict.fromkeys(numbers)
        )

    def legend(self, step: Step | None) -> Iterator[Legend]:
        """The parts of Bayes' rule with their values. With less detail, its reason or its table names them."""
        if step and self.style.legend and self.style.detail == "full":
            yield Legend(tuple((name, (term, EQUALS, value)) for name, term, value in step.parts))

    def rows(self, result: Result) -> Listing:
        spelt = dict(zip(result.rows, values.as_derived(result, self.style), strict=True))

        def item(row: Row) -> tuple[Phrase, Phrase]:
            if row.outcome.status == "exact":
                return (row.term,), valued(spelt[row], self.style)
            if row.outcome.status == "approximate":
                return (row.term,), values.rounded(row.outcome, self.style)
            if result.heading and row.outcome.bounds == (0, 1):
                return (row.term,), (EQUALS, Token("sign", "?"))
            if row.outcome.status == "undetermined":
                return between(row.term, row.outcome, self.style) or (row.term, " has no bound"), ()
            return (row.term, f" is {row.outcome.status}: ", *self.outcome(row.term, row.outcome)), ()

        shown = shown_rows([row.outcome.value for row in result.rows], self.style)
        return Listing(tuple(((GAP,), ()) if i is None else item(result.rows[i]) for i in shown))

    def outcome(self, term: Printable, outcome: Outcome, decimals: bool = False) -> Phrase:
        if outcome.status == "undefined":
            return outcome.why
        if outcome.choices:
            choices = (valued(as_term(value), self.style) for value in outcome.choices)
            return "the facts allow just ", *linked((c[1:] if c[0] is EQUALS else c for c in choices), (" or ",))
        limits = between(term, outcome, self.style, decimals)
        if outcome.status == "unknown":
            return (*outcome.why, "; so far, ", *limits) if limits else outcome.why
        if outcome.bounds is None:
            return outcome.why or ("the facts allow more than one answer",)
        return ("the facts allow ", *limits) if limits else ("the facts put no bound on it",)

    def marked(self, facts: Sequence[Fact]) -> Marked:
        return Marked(tuple(((fact,), cite(self.cited([fact]), self.style.noun)) for fact in facts), tuple(facts))

    def clash(self, clash: Clash | None) -> Iterator[Prose]:
        if clash and clash.words:
            yield Prose(tuple(self._place(word) if isinstance(word, Cited) else word for word in clash.words))
        if clash and clash.rounding:
            yield Prose(("they would agree but for rounding; give exact fractions, or leave one value out",))

    def _place(self, cited: Cited) -> str:
        """A document may hide the facts that clash."""
        (place,) = Clash((Cited(self.cited(cited.facts)),)).explained(self.style.noun)
        return str(place) or "what was given" * bool(cited.facts and self.places is not None)


def _within_a_chain(steps: Sequence[Step]) -> list[bool]:
    """Whether each step comes after a line that needs it. Work that comes before any such line is not indented."""
    found: list[bool] = []
    above: Step | None = None
    for i, step in enumerate(steps):
        if not step.depth:
            is_within = above is not None and (above.goal == step.goal or above.is_remark)
            found += [is_within] * (i + 1 - len(found))
            above = step
    return found + [above is not None] * (len(steps) - len(found))


def _runs_on(line: Line, above: Line) -> bool:
    """Whether short arithmetic goes on in the line above, as in `= 228 − 93 = 135`.

    The question's own chain has one idea a line, so there it only reduces a fraction.
    """
    if (
        line.reason
        or line.opens
        or line.step.is_remark
        or above.step.is_remark
        or line.step.within != above.step.within
    ):
        return False
    if line.main or (line.is_answer and not line.step.depth):
        top = above.step.expression
        top = top.args[0] if isinstance(top, Negative) else top
        if above.reason or not all(
            isinstance(part, Number) for part in (top.args if isinstance(top, Ratio) else [top])
        ):
            return False
    terms = [word for word in (*above.shown, *line.shown) if isinstance(word, sympy.Expr)]
    is_rounded = any(map(has_long_number, terms))
    if is_rounded and not has_long_number(line.shown[0]):  # Nothing exact follows a rounded number.
        return False
    is_short = sum(len(CODE(term)) + 3 for term in terms) <= _SHORT_LINE * (1 + (is_rounded or line.is_answer) / 2)
    return is_short and above.sign == "=" and (not above.reason or isinstance(line.step.expression, Number))


def _has_a_formula(result: Result) -> bool:
    """Whether its steps say more than its rows, each of which may be anything."""
    return (
        result.status == "undetermined"
        and bool(result.outcome.why)
        and all(r.outcome.bounds == (0, 1) for r in result.rows)
    )


def _is_plain_pair(result: Result) -> bool:
    """⟨0.6, 0.4⟩ for a Boolean variable needs no key."""
    return result.status == "exact" and len(result.rows) <= 2 and all(v.is_boolean for v in result.rows[0].when)


def exit_status(result: Result) -> int:
    return InternalError.status if result.fault else int(result.status in FAILURES)
