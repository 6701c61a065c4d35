"""One step of a derivation, looked at closely."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symprob.derive.rules.table import meanings
from symprob.model.names import lower
from symprob.render.style import Detail
from symprob.render.text.lines import Line, TextWriter
from symprob.repl.screen import relabel
from symprob.terms.derivations import Step, in_full
from symprob.terms.results import Result


def shown_steps(result: Result, detail: Detail) -> Sequence[Step]:
    return in_full(result.steps) if detail == "full" else result.steps


def explain(writer: TextWriter, result: Result, steps: Sequence[Step], number: int) -> Iterator[Line]:
    """The step from the line before it, with its small steps, then its rule and the facts that it uses."""
    step = steps[number - 1]
    page = replace(writer, detail="normal", numbered=False).page(result.complement)
    earlier = [other for other in steps[: number - 1] if (other.goal, other.depth) == (step.goal, step.depth)]
    small = in_full(step.substeps)
    start = [
        replace(other, words=(), facts=(), parts=(), substeps=()) for other in earlier[-1:] if not step.stands_alone
    ]
    aside = [other for other in small if other.goal != step.goal]
    chain = [*aside, *start, *(other for other in small if other.goal == step.goal), step]
    yield [(f"Step {number}", "question")]
    yield from page.derivation([replace(line, depth=0) for line in chain])
    topic = meanings()[step.rule]
    yield from page.prose(f"{topic.title}: ", (lower(topic.meaning),))
    yield from page.paragraph(step.formula, indent=6) if step.formula else ()
    if spans := [fact.span for fact in step.facts if fact.span]:
        yield [("  It uses:", "")]
        yield from relabel(page.marked(spans), "asked", lambda number: number <= 0)
