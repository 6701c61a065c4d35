"""A problem set's variants, as questions that a course system can mark."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape
from itertools import islice
from typing import NamedTuple

from symprob.errors import InputError
from symprob.language.sets import Problem
from symprob.language.variation import spelt
from symprob.progress import report
from symprob.quiz.fields import Field, fields_of
from symprob.quiz.markup import CourseWriter
from symprob.render.style import Style
from symprob.sets.pages import Page, Part, layout, page
from symprob.sets.problems import ProblemSet
from symprob.sets.wording import in_delimiters

_KEYS_PER_VARIANT = 20


class Variant(NamedTuple):
    """`fields` has those of each part. A part with none is an essay."""

    key: str
    page: Page
    fields: list[list[Field]]

    def context(self, index: int) -> str:
        """All that one part needs, for a question that stands alone."""
        parts = self.page.parts
        return self.page.wording + "".join(part.lead for part in parts[: index + 1]) + task(parts[index])


class Group(NamedTuple):
    """A problem's variants, of which a student gets one."""

    name: str
    variants: list[Variant]


class Bank(NamedTuple):
    title: str
    groups: list[Group]
    writer: CourseWriter

    @property
    def failures(self) -> list[str]:
        return [failure for group in self.groups for variant in group.variants for failure in variant.page.failures]

    def box(self, field: Field, entry: str) -> str:
        name = f"{self.writer.words((field.term,))} =" if field.term is not None else "Answer:"
        return f"<p>{name} {entry}</p>"


def task(part: Part) -> str:
    label = f"<strong>({escape(part.label)})</strong> "
    return part.task.replace("<p>", f"<p>{label}", 1) or f"<p>{label}</p>"


def _keys(source: ProblemSet, problem: Problem, count: int) -> Iterator[str]:
    """Those of 1, 2, 3 and so on whose numbers are new."""
    seen: set[str] = set()
    for key in map(str, range(1, 1 + (count * _KEYS_PER_VARIANT if problem.varies else 1))):
        if (own := spelt(source.values(problem, key))) not in seen:
            seen.add(own)
            yield key


def bank_of(source: ProblemSet, count: int, style: Style) -> Bank:
    writer, groups = CourseWriter(style), list[Group]()
    for done, problem in enumerate(source.problems):
        prose, variants = layout(source, problem, in_delimiters), []
        for key in islice(_keys(source, problem, count), count):
            own = page(source, problem, key, writer, prose)
            variants.append(Variant(key, own, [fields_of(part, style.digits) for part in own.parts]))
            report("Making variants", (done + len(variants) / count) / len(source.problems))
        if len({tuple(part.label for part in variant.page.parts) for variant in variants}) > 1:
            raise InputError(f"{source.name}: the variants of {problem.heading or 'the problem'} differ in their parts")
        for fields in zip(*(variant.fields for variant in variants), strict=True):
            for own_fields in fields if len(set(map(len, fields))) > 1 else ():  # All variants must be marked alike.
                own_fields.clear()
        groups += [Group(problem.heading or source.title, variants)] * bool(variants[0].page.parts)
    if not groups:
        raise InputError(f"{source.name}: there is no question; ask one with a label, as in `(a) P(x | y)`")
    return Bank(source.title, groups, writer)
