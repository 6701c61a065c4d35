"""The typeset formats by name, and whole documents in them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from symprob.files import write_file
from symprob.render.blocks import Passage
from symprob.render.style import Style
from symprob.render.typeset.html import HtmlWriter
from symprob.render.typeset.markdown import MarkdownWriter
from symprob.render.typeset.tex import BeamerWriter, TexWriter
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
    pictures: dict[str, str] = field(default_factory=dict)

    def writer(self, kind: str, style: Style, width: float | None = None) -> Writer:
        if kind == "markdown":
            return MarkdownWriter(style, width, keep=self._keep if self.path else None)
        return _WRITERS[kind](style, width)

    def _keep(self, svg: str) -> str:
        """A picture is named by its content, so that a new one never spoils the document that is there."""
        assert self.path is not None
        name = f"{self.path.stem}-pictures/{sha256(svg.encode()).hexdigest()[:10]}.svg"
        self.pictures[name] = svg
        return quote(name)

    def contents(self, kind: str, passages: Sequence[Passage], style: Style, width: float | None = None) -> str | bytes:
        text = self.writer(kind, style, width).document(passages)
        return as_pdf(text) if kind == "pdf" else text

    def write(self, contents: str | bytes) -> None:
        assert self.path is not None
        for name, svg in self.pictures.items():
            write_file(self.path.parent / name, svg, make_folder=True)
        write_file(self.path, contents)
