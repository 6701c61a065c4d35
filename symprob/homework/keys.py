"""Which numbers a student was given."""

from __future__ import annotations

import re
from typing import NamedTuple

from symprob.homework.intake.classlists import VARIANT
from symprob.homework.intake.submissions import Submission, Work
from symprob.language.sets import plain_key

# It may be in bold or in a comment, and share its line with a name.
_LINE = re.compile(
    rf"(?:^[\W_]*(?:\\\w+\{{?\s*)*|(?<=[,;.|\t]) *|(?<=  ))(?:my )?{VARIANT}[*_}} ]*"
    r"(?:(?:[:=#–-]|is )[*_}]*[ \t]*(\S[^\t\n]*?)|[ \t](\S*\d\S*))(?=[ \t\r]*$|\t|  |[;|] )",
    re.I | re.M,
)


class Key(NamedTuple):
    """With a `doubt`, only a right answer shows that the key is the student's. `known` is their ID, or their column."""

    text: str | None = None
    doubt: str = ""
    known: str | None = None
    is_stated: bool = False

    @property
    def differs(self) -> bool:
        return bool(self.text and self.known and plain_key(self.text) != plain_key(self.known))


def without_key(work: Work) -> tuple[Work, list[str]]:
    """The work with its `Variant:` lines blanked, so that a key is not taken for an answer; and what they say."""
    if not any("ariant" in text.text.lower() for text in work.texts):
        return work, []
    said = [found[1] or found[2] for text in work.texts for found in _LINE.finditer(text.text)]
    texts = (text._replace(text=_LINE.sub(lambda found: re.sub(".", " ", found[0]), text.text)) for text in work.texts)
    bare = (re.sub(r"\\[a-z]+\{|\\(?=\W|_)|[{}*`$]", "", own).replace("&#64;", "@").strip(' .\\\r#"') for own in said)
    return work._replace(texts=tuple(texts)), list(filter(None, bare))


def key_of(submission: Submission, said: list[str]) -> Key:
    """The work's own line; or else the export's column, or the student's ID."""
    column = (value for heading, value in submission.details.items() if re.fullmatch(VARIANT, heading.strip(), re.I))
    known = next((key for key in (*column, submission.id) if key and key.strip()), None)
    keys = {plain_key(key.text or ""): key for key in (_read(text, known) for text in said)}
    if len(keys) > 1:
        return Key(None, f"The work names more than one variant: {', '.join(said)}.", known)
    doubt = "This work has no ID and no line `Variant: KEY`, so it is not known which numbers it was set."
    return next(iter(keys.values()), Key(known, doubt * (known is None), known))


def _read(text: str, known: str | None) -> Key:
    """A key of several words is a name, or else a key with something after it."""
    first, *more = text.split()
    if known and plain_key(known) in (plain_key(text), plain_key(first)):
        return Key(known, "", known, True)
    key = first.strip(",") if more and re.search(r"[\d@]", first) else text
    return Key(key, f"The key was read as `{key}`, which may not be what was meant." * bool(more), known, True)
