"""Markdown that GitHub and KaTeX both render."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from symprob.render.blocks import Passage
from symprob.render.style import StyledPrinter
from symprob.render.typeset.atoms import Formula
from symprob.render.typeset.fitting import Display, Grid, Paragraph
from symprob.render.typeset.latex import display_latex, latex
from symprob.render.typeset.writer import Writer
from symprob.terms.pictures import Picture
from symprob.terms.printer import UNICODE


@dataclass(frozen=True)
class MarkdownWriter(Writer):
    """GitHub shows only pictures that are files: `keep` takes one as SVG and says where it will be.

    Without it, pictures are drawn in text.
    """

    keep: Callable[[str], str] | None = None
    usual_width: ClassVar[float] = 42

    def document(self, passages: Sequence[Passage]) -> str:
        return self.fragment(passages) + "\n"

    def text(self, text: str) -> str:
        # GitHub takes `\$` for the start of a formula all the same.
        return re.sub(r"[\\`*_\[\]<>|&~#]", r"\\\g<0>", text).replace("$", "<span>$</span>")

    def strong(self, markup: str) -> str:
        return f"**{markup}**"

    def math(self, formula: Formula) -> str:
        """GitHub reads Markdown inside `$…$`, so a formula that it would spoil goes inside backticks as well."""
        text = latex(formula).strip().replace("|", r"\vert ").replace("<", r"\lt ").replace(">", r"\gt ").strip()
        text = re.sub(r"(?<!\\)\\,", r"\\thinspace ", text).strip() or "{}"
        return f"$`{text}`$" if re.search(r"\\[^a-zA-Z]|[})\]']_|[*\[]", text) else f"${text}$"

    def within(self, formula: Formula) -> str:
        return latex(formula)

    def paragraph(self, paragraph: Paragraph) -> str:
        return {"item": "- ", "title": "## "}.get(paragraph.role, "") + self.sentence(paragraph)

    def display(self, display: Display) -> str:
        return f"```math\n{display_latex(display, self.fitter)}\n```"

    def grid(self, grid: Grid) -> str:
        rows = [list(map(self.cell, row)) for row in grid.rows]
        rows = rows if grid.header else [[""] * len(rows[0]), *rows]
        rows.insert(1, ["---"] * len(rows[0]))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def figure(self, picture: Picture) -> str:
        if self.keep:
            return f"![{type(picture).__name__.lower()}]({self.keep(self.svg(picture))})"
        from symprob.render.pictures import as_lines

        drawn = "\n".join(as_lines(picture, self.style.printer(StyledPrinter(UNICODE.signs), self.complement), 90))
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", drawn))])
        return f"{fence}text\n{drawn}\n{fence}"

    def blank(self) -> str:
        return "<br><br><br>"
