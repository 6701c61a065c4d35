"""QTI 1.2 as Canvas reads it. A numerical question has one box, so each part stands alone, with its own wording.

Canvas gives full marks to every number that is listed, so no mistake is.
"""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from flint import fmpq

from symprob.homework.reading.digits import magnitude
from symprob.quiz.bank import Bank, Group, Variant
from symprob.quiz.fields import Field, decimal
from symprob.quiz.markup import with_files, xml

# Classic Quizzes keep this many decimal places of an entry.
_PLACES = 4


def _shift(field: Field) -> int:
    """The power of ten that brings the digits that count within what Canvas keeps."""
    power = magnitude(field.value) if field.value else 0
    needed = field.digits - 1 - power - _PLACES
    return max(needed, -power) if needed > 0 else 0


def _item(bank: Bank, variant: Variant, index: int, field: Field | None, pictures: dict[str, bytes]) -> dict[str, Any]:
    html, item = variant.context(index), dict[str, Any](low=None)
    if field:
        scale = fmpq(10) ** _shift(field)
        html += bank.box(field, "?") * (field.term is not None)
        what = "your answer" if scale == 1 else f"your answer <strong>multiplied by {int(scale.p):,}</strong>,"
        html += f"<p><em>Enter {what} as a decimal, to at least {field.digits} significant figures.</em></p>"
        right = (field.value, *field.by_table)
        item = {"low": decimal((min(right) - field.tolerance) * scale)}
        item["high"] = decimal((max(right) + field.tolerance) * scale)
    for role, text in (("text", html), ("solution", variant.page.parts[index].solution())):
        item[role], files = with_files(text, "%24IMS-CC-FILEBASE%24/images")
        pictures |= files
    return item


def _sections(bank: Bank, group: Group, pictures: dict[str, bytes]) -> Iterator[dict[str, Any]]:
    first = group.variants[0]
    for i, part in enumerate(first.page.parts):
        count = len(first.fields[i])
        for row in range(count or 1):
            title = f"{group.name} ({part.label})" + f", number {row + 1}" * (count > 1)
            items = [_item(bank, own, i, own.fields[i][row] if count else None, pictures) for own in group.variants]
            yield {"title": title, "points": round(float(part.points / (count or 1)), 6), "questions": items}


def as_qti(bank: Bank) -> bytes:
    """Its identifier comes from its contents, so that an import never replaces another quiz of the same title."""
    pictures: dict[str, bytes] = {}
    sections = [section for group in bank.groups for section in _sections(bank, group, pictures)]
    id = "symprob_" + sha256(repr((bank.title, sections)).encode(errors="replace")).hexdigest()[:24]
    points = round(sum(section["points"] for section in sections), 4)
    files = {
        "imsmanifest.xml": xml("manifest", id=id, pictures=pictures).encode(),
        f"{id}/{id}.xml": xml("assessment", id=id, title=bank.title, sections=sections).encode(),
        f"{id}/assessment_meta.xml": xml("settings", id=id, title=bank.title, points=points).encode(),
        **{f"images/{name}": data for name, data in pictures.items()},
    }
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return out.getvalue()
