"""HTML for a course system, which has no style sheet of ours and sets TeX between `\\(` and `\\)`."""

from __future__ import annotations

import base64
import mimetypes
import re
from dataclasses import dataclass
from hashlib import sha256
from html import escape
from importlib import resources
from typing import ClassVar

from jinja2 import Environment, StrictUndefined

from symprob.homework.reports.wording import safe
from symprob.render.blocks import Passage
from symprob.render.pictures import lay_out
from symprob.render.pictures.writers import image
from symprob.render.style import StyledPrinter
from symprob.render.typeset.atoms import Formula
from symprob.render.typeset.fitting import Display, Grid
from symprob.render.typeset.html import HtmlWriter
from symprob.render.typeset.latex import display_latex, latex
from symprob.render.typeset.writer import Writer
from symprob.sets.wording import in_delimiters
from symprob.terms.pictures import Picture
from symprob.terms.printer import UNICODE

_EMBEDDED = re.compile(r'<img src="data:([\w/+.-]+);base64,([^"]*)"')
_PIXELS_PER_POINT = 4 / 3


@dataclass(frozen=True)
class CourseWriter(HtmlWriter):
    usual_width: ClassVar[float] = 38

    def passage(self, passage: Passage) -> str:
        return Writer.passage(self, passage)

    def text(self, text: str) -> str:
        """An empty element keeps MathJax from seeing a formula's delimiter in someone's words."""
        return re.sub(r"\\(?=[(\[])|\$(?=\$)", r"\g<0><span></span>", super().text(text))

    def math(self, formula: Formula, *, display: bool = False) -> str:
        return in_delimiters(latex(formula), False) if formula else ""

    def within(self, formula: Formula) -> str:
        return escape(latex(formula))

    def display(self, display: Display) -> str:
        tex = " ".join(display_latex(display, self.fitter).split("\n"))
        return "<p>" + in_delimiters(rf"\displaystyle {tex}", False) + "</p>"

    def grid(self, grid: Grid) -> str:
        table = super().grid(grid).replace("<table>", '<table border="1" cellpadding="4">')
        return table.replace(' class="rule"', "")

    def figure(self, picture: Picture) -> str:
        """Both systems take an inline SVG out."""
        scene = lay_out(picture, self.style.printer(StyledPrinter(UNICODE.signs), self.complement))
        data, width = base64.b64encode(image(scene, "png")).decode(), scene.frame().width * _PIXELS_PER_POINT
        return f'<p><img src="data:image/png;base64,{data}" width="{width:.0f}" alt="{type(picture).__name__}"></p>'


def with_files(html: str, folder: str) -> tuple[str, dict[str, bytes]]:
    """The HTML with its pictures taken out, and those by their names in the folder."""
    files: dict[str, bytes] = {}

    def linked(found: re.Match[str]) -> str:
        data = base64.b64decode(found[2])
        name = sha256(data).hexdigest()[:16] + (mimetypes.guess_extension(found[1]) or "")
        files[name] = data
        return f'<img src="{folder}/{name}"'

    return _EMBEDDED.sub(linked, html), files


def xml(name: str, **values: object) -> str:
    text = resources.files("symprob.quiz").joinpath(f"{name}.xml.jinja").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return re.sub("[\ufffe\uffff]", "\ufffd", safe(environment.from_string(text).render(**values))) + "\n"
