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
# What TeX would not print for a student.
_UNSEEN = re.compile(
    r"\\maketitle|\\if(?:false|printanswers)\b.*?\\(?:else|fi)\b|\\begin\{(comment|solution\w*)\}.*?\\end\{\1\}"
    r"|\\(?:answerline|fillin)(?:\[[^\]]*\])*|\\(?:todo|[hv]?phantom)(?:\[[^\]]*\])?\{(?:[^{}]|\{[^{}]*\})*\}",
    re.S,
)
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

    def table(found: re.Match[str]) -> str:
        rows = (re.split(r"(?<!\\)&", row) for row in re.sub(r"\\\w*(?:line|rule)\b", "", found[1]).split("\\\\"))
        cells = ("".join(f"<td>{as_html(cell)}</td>" for cell in row) for row in rows if "".join(row).strip())
        formulas.append(f'<table border="1" cellpadding="4">{"".join(f"<tr>{row}</tr>" for row in cells)}</table>')
        return f"\n\n\0{len(formulas) - 1}\0\n\n"

    def as_html(tex: str) -> str:
        words = escape(" ".join(Reader().latex_to_text(tex).split()))
        return re.sub(r"\0(\d+)\0", lambda found: formulas[int(found[1])], words)

    body = re.sub(r"(?<!\\)%.*", "", text.rpartition(r"\begin{document}")[2].replace("\0", ""))
    body = re.sub(r"\\(?:item|question|(?:sub)*part)\b(?:\[[\d.]+\])?", "\n\n", _UNSEEN.sub("", body))
    body = re.sub(r"(?s)\\begin\{tabular\}\{(?:[^{}]|\{[^{}]*\})*\}(.*?)\\end\{tabular\}", table, body)
    body = re.sub(r"\\includegraphics(?:\[[^\]]*\])?\{([^{}]+)\}", picture, body)
    paragraphs = filter(None, map(as_html, re.split(r"\n\s*\n", body)))
    return "\n".join(own if own.startswith("<table") else f"<p>{own}</p>" for own in paragraphs)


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
