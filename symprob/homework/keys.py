"""Which numbers a student was given."""

from __future__ import annotations

import re

from symprob.errors import InputError
from symprob.homework.intake.classlists import VARIANT
from symprob.homework.intake.submissions import Submission, Work
from symprob.language.sets import plain_key

# It may be in bold or in a comment, and share its line with a name.
_LINE = re.compile(
    rf"(?:^[\W_]*(?:\\\w+\{{?\s*)*|(?<=[,;.|\t]) *|(?<=  )){VARIANT}[*_}} ]*"
    r"(?:[:=#][*_}]*[ \t]*(\S[^\t\n]*?)|[ \t](\S*\d\S*))(?=[ \t\r]*$|\t|  |[,;|] )",
    re.I | re.M,
)


def _bare(key: str) -> str:
    return re.sub(r"\\[a-z]+\{|\\(?=\W|_)|[{}*`$]", "", key).replace("&#64;", "@").strip(" .\\\r")


def without_key(work: Work) -> tuple[Work, list[str]]:
    """The work with its `Variant:` lines blanked, so that a key is not taken for an answer; and those keys."""
    if not any("ariant" in text.text.lower() for text in work.texts):
        return work, []
    keys = [found[1] or found[2] for text in work.texts for found in _LINE.finditer(text.text)]
    texts = (text._replace(text=_LINE.sub(lambda found: re.sub(".", " ", found[0]), text.text)) for text in work.texts)
    return work._replace(texts=tuple(texts)), keys


def key_of(submission: Submission, stated: list[str]) -> str | None:
    """The work's own line; or else the export's column, or the student's ID."""
    column = (value for heading, value in submission.details.items() if re.fullmatch(VARIANT, heading.strip(), re.I))
    known = [key for key in (*column, submission.id) if key and key.strip()]
    # Marks that look like formatting may belong to the key.
    as_known = {plain_key(_bare(key)): key for key in known}
    typed = {plain_key(own := as_known.get(plain_key(_bare(key)), _bare(key))): own for key in stated if _bare(key)}
    if len(typed) > 1:
        raise InputError(f"The work names more than one variant: {', '.join(typed.values())}.")
    return next(iter([*typed.values(), *known]), None)
