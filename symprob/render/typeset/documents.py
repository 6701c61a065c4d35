"""The typeset formats by name, and whole documents in them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from symprob.files import write_file
from symprob.render.blocks import Passage
from symprob.render.formats import PANDOC_ENDINGS
from symprob.render.style import Style
from symprob.render.text.lines import TextWriter
from symprob.render.typeset.html import HtmlWriter
from symprob.render.typeset.markdown import MarkdownWriter, PandocWriter
from symprob.render.typeset.slides import BeamerWriter
from symprob.render.typeset.tex import TexWriter
from symprob.render.typeset.typst import TypstWriter, as_pdf
from symprob.render.typeset.writer import Writer

_WRITERS: dict[str, type[Writer]] = {
    "latex": TexWriter,
    "beamer": BeamerWriter,
    "html": HtmlWriter,
    "typst": TypstWriter,
    "pdf": TypstWriter,
}


@dataclass
class Output:
    """A document's file, if it has one, and the pictures that go in a folder beside it."""

    path: Path | None = None
    pictures: dict[str, str | bytes] = field(default_factory=dict)

    def writer(self, kind: str, style: Style, width: float | None = None) -> Writer:
        if kind == "markdown":
            is_pandocs = self.path is not None and self.path.suffix.lower() in PANDOC_ENDINGS
            return (PandocWriter if is_pandocs else MarkdownWriter)(
                style, width, keep=self._keep if self.path else None
            )
        return _WRITERS[kind](style, width)

    def _keep(self, picture: str | bytes, ending: str) -> str:
        """A picture is named by its content, so that a new one never spoils the document that is there."""
        assert self.path is not None
        digest = sha256(picture.encode() if isinstance(picture, str) else picture).hexdigest()
        name = f"{self.path.stem}-pictures/{digest[:10]}.{ending}"
        self.pictures[name] = picture
        return quote(name)

    def contents(self, kind: str, passages: Sequence[Passage], style: Style, width: float | None = None) -> str | bytes:
        if kind == "text":
            plain = TextWriter(style.detail, notation=style.notation, numbers=style.numbers, digits=style.digits)
            return "\n\n".join(map(plain.passage, passages)) + "\n"
        text = self.writer(kind, style, width).document(passages)
        return as_pdf(text) if kind == "pdf" else text

    def write(self, contents: str | bytes) -> None:
        assert self.path is not None
        for name, picture in self.pictures.items():
            write_file(self.path.parent / name, picture, make_folder=True)
        write_file(self.path, contents)
