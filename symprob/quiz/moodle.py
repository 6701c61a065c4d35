"""Moodle XML. A variant is one cloze question, so that all its parts have the same numbers."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from html import escape
from itertools import pairwise
from math import lcm
from typing import Any

from symprob.quiz.bank import Bank, Group, Variant, task
from symprob.quiz.fields import Field, decimal, tolerance
from symprob.quiz.markup import with_files, xml

_ADVICE = (
    "<p><em>Type each answer as a decimal with a point. "
    "Fractions, percentages and decimal commas are not accepted.</em></p>"
)


def _inert(html: str) -> str:
    """Text in which Moodle finds no field."""
    return re.sub(r"\{(?=\d*:|#)", "&#123;", html)


def _feedback(html: str) -> str:
    """Moodle decodes its entities once as it imports it."""
    return escape(html, quote=False).replace("\\", "&#92;").replace("}", "&#125;").replace("~", "&#126;")


def _cloze(field: Field, weight: int) -> str:
    wrong = (
        f"~%0%{decimal(own.value)}:{decimal(tolerance(own.value, field.digits))}#{_feedback(own.feedback)}"
        for own in field.mistakes
    )
    right = (f"={decimal(value)}:{decimal(field.tolerance)}" for value in (field.value, *field.by_table))
    key = f"{{{weight}:NUMERICAL:{'~'.join(right)}{''.join(wrong)}}}"
    return f"{key} (to at least {field.digits} significant figures)"


def _text(html: str) -> dict[str, Any]:
    linked, files = with_files(html, "@@PLUGINFILE@@")
    return {"html": linked, "files": {name: base64.b64encode(data).decode() for name, data in files.items()}}


def _with_fields(bank: Bank, name: str, variant: Variant) -> dict[str, Any]:
    """A field's weight is a whole number."""
    pairs = list(zip(variant.page.parts, variant.fields, strict=True))
    asked = [(part, fields) for part, fields in pairs if fields]
    scale = lcm(*((part.points / len(fields)).denominator for part, fields in asked))
    html = _inert(variant.page.wording)
    for part, fields in pairs[: pairs.index(asked[-1]) + 1]:
        html += _inert(part.lead + task(part) * bool(fields))
        html += "".join(bank.box(field, _cloze(field, int(part.points * scale / len(fields)))) for field in fields)
    solutions = (part.solution(since=above) for above, part in pairwise([None, *(part for part, _ in asked)]) if part)
    question = {"type": "cloze", "name": name, "text": _text(html + _ADVICE), "solution": _text("".join(solutions))}
    return question | {"points": float(sum(part.points for part, _ in asked))}


def _categories(bank: Bank, group: Group) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """A quiz takes one question at random from each."""
    first = group.variants[0]

    def name(variant: Variant, part: str = "") -> str:
        return group.name + part + f", variant {variant.key}" * bool(group.variants[1:])

    if any(first.fields):
        yield group.name, [_with_fields(bank, name(variant), variant) for variant in group.variants]
    for i, part in enumerate(first.page.parts):
        essays = (
            {"type": "essay", "name": name(variant, f" ({part.label})"), "points": float(part.points)}
            | {"text": _text(variant.context(i)), "solution": _text(variant.page.parts[i].solution())}
            for variant in group.variants
        )
        yield from [] if first.fields[i] else [(f"{group.name} ({part.label})", list(essays))]


def as_moodle(bank: Bank) -> bytes:
    """In a category's path, `//` is a slash of the name's own."""
    categories = [
        ("/".join(("$course$/top", *(own.strip("/").replace("/", "//") for own in (bank.title, name)))), questions)
        for group in bank.groups
        for name, questions in _categories(bank, group)
    ]
    return xml("moodle", categories=categories).encode()
