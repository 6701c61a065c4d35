"""What one student handed in, as the marker takes it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

# Stands in a text where the original has a picture, or anything else that could not be made into text.
PICTURE = "\ufffc"


class Text(NamedTuple):
    """A file or a cell, as plain text or LaTeX. With a `label`, all of it is the answer to that question."""

    text: str
    label: str | None = None


class Work(NamedTuple):
    """`unread` has a sentence for each file that gave no text, such as a photo."""

    texts: tuple[Text, ...]
    unread: tuple[str, ...] = ()


@dataclass(frozen=True)
class Submission:
    """`read` may raise `InputError`. With `is_teachers`, that is about a path or an export, not a student's work."""

    name: str
    read: Callable[[], Work]
    details: Mapping[str, str] = field(default_factory=dict)
    is_teachers: bool = False
    id: str | None = None


def given(name: str, text: str | Mapping[str, str], details: Mapping[str, str] | None = None) -> Submission:
    """From one text with labels in it, or a text for each label."""
    texts = (Text(text),) if isinstance(text, str) else tuple(Text(cell, label) for label, cell in text.items())
    return Submission(name, lambda: Work(texts), details or {})
