"""An author's prose as HTML. Only its words, its formulas and its pictures come through, never its own HTML."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

from symprob.errors import InputError

# Turns TeX, which is displayed or not, into HTML.
Mathematics = Callable[[str, bool], str]

_TAGS = {"p", "strong", "em", "ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td", "sub", "sup", "code", "br"}
_MARKER = "symprobwordingstartshere"


def in_delimiters(tex: str, is_displayed: bool) -> str:
    """As Moodle and Canvas want it."""
    return rf"\[{escape(tex)}\]" if is_displayed else rf"\({escape(tex)}\)"


def as_mathml(tex: str, is_displayed: bool) -> str:
    from latex2mathml.converter import convert

    try:
        return _cleaned(convert(tex.replace("<", r"\lt "), display="block" if is_displayed else "inline"))
    except Exception:  # It has a dozen errors with no common root.
        return f"<code>{escape(tex)}</code>"


def _cleaned(html: str) -> str:
    from bs4 import BeautifulSoup

    soup = BeautifulSoup(html, "html.parser")
    for tag in soup.find_all(["script", "style"]):
        tag.decompose()
    for tag in soup.find_all():
        if tag.name == "img" and str(tag.get("src")).startswith("data:image/"):
            tag.attrs = {"src": tag["src"], "alt": tag.get("alt") or ""}
        elif tag.name in _TAGS or re.fullmatch(r"h\d|math|m(?!e|ar|a[ip])[a-z]+", tag.name):
            tag.attrs = {name: value for name, value in tag.attrs.items() if not re.match("on|href|style|src", name)}
        else:
            tag.unwrap()
    return str(soup)


def from_markdown(text: str, mathematics: Mathematics) -> str:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    def formula(tex: str, options: dict[str, Any]) -> str:
        return mathematics(tex, options["display_mode"])

    reader = MarkdownIt("commonmark", {"html": False}).enable("table")
    reader.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True, renderer=formula)
    text = re.sub(r"(?s)\A---\s*\n.*?\n---\s*\n|<!--.*?-->|^:::[^\n]*", "", text, flags=re.M)
    return str(reader.render(textwrap.dedent(text)))


def from_latex(text: str, mathematics: Mathematics) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    formulas: list[str] = []

    class Reader(LatexNodes2Text):  # type: ignore[misc]
        def math_node_to_text(self, node: Any) -> str:
            whole, is_environment = node.latex_verbatim(), not hasattr(node, "delimiters")
            tex = whole if is_environment else whole[len(node.delimiters[0]) : -len(node.delimiters[1])]
            formulas.append(mathematics(tex, is_environment or node.displaytype == "display"))
            return f"\0{len(formulas) - 1}\0"

    def picture(found: re.Match[str]) -> str:
        formulas.append(f'<img src="{escape(found[1])}" alt="">')
        return f"\0{len(formulas) - 1}\0"

    body = re.sub(r"\\maketitle", "", text.rpartition(r"\begin{document}")[2].replace("\0", ""))
    body = re.sub(r"\\includegraphics(?:\[[^\]]*\])?\{([^{}]+)\}", picture, body)
    paragraphs = re.split(r"\n\s*\n|\n(?= +\* )", Reader().latex_to_text(body))
    html = "\n".join(f"<p>{escape(' '.join(own.split()))}</p>" for own in paragraphs if own.strip(" \n*"))
    return re.sub(r"\0(\d+)\0", lambda found: formulas[int(found[1])], html)


def from_typst(text: str, preamble: str, folder: Path) -> str:
    """Typst's formulas are not TeX, so they always come as MathML."""
    import typst

    source: Any = f"{preamble}\n\n{_MARKER}\n\n{textwrap.dedent(text)}".encode()
    try:
        page = typst.compile(source, root=str(folder), format="html")
    except RuntimeError as error:
        raise InputError(f"Typst cannot make HTML of this problem's wording: {error}") from None
    assert isinstance(page, bytes)
    return _cleaned(page.decode().partition(f"{_MARKER}</p>")[2].partition("</body>")[0])
