"""Finding the `symprob` blocks and inline values in a Markdown, LaTeX or Typst document."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

_LINE_END = re.compile(r"\r\n?|\n")
# A command line such as `symprob run taxi.prob` is not a question.
_INLINE = re.compile(
    r"symprob(?:\[([^\]]*)\])?\s+(?!(?:run|check|notes)\b(?!\s*[(=*/+])|--?[a-z]+\b(?!\())(\S.*)", re.S
)
_REGION = re.compile(r"symprob\s+(?:(solutions?)|end(?:\s+solutions?)?)", re.I)


@dataclass(frozen=True)
class Piece:
    """The text from `start` to `end`, whose `code` begins at `code_start`.

    A "solution" and an "end" are the comments around prose that a handout leaves out. A block that is never closed
    is "unclosed". `margin` goes before each line of a block, as in a list or a quotation.
    """

    kind: Literal["block", "inline", "solution", "end", "unclosed"]
    start: int
    end: int
    code: str = ""
    code_start: int = 0
    options: str = ""
    margin: str = ""
    in_math: bool = False
    in_solution: bool = False


def line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in _LINE_END.finditer(text))]


def _region(comment: str, start: int, end: int) -> Iterator[Piece]:
    if found := _REGION.fullmatch(comment.strip()):
        yield Piece("solution" if found[1] else "end", start, end)


def _inline(span: re.Match[str], group: int | str, in_math: bool) -> Iterator[Piece]:
    if found := _INLINE.fullmatch(span[group]):
        code_start = span.start(group) + found.start(2)
        yield Piece("inline", *span.span(), found[2], code_start, found[1] or "", in_math=in_math)


_MARKDOWN_SPANS = re.compile(
    r"\\.|<!--(?P<comment>.*?)-->|(?<!`)(?P<ticks>`+)(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)", re.S
)
# A `$` before a space opens no formula, and one before a digit closes none: those are prices.
_MARKDOWN_MATH = re.compile(r"\\.|\$\$.+?\$\$|\$(?!\s)[^$]+(?<!\s)\$(?!\d)", re.S)
_LANGUAGE = re.compile(r"\s*(symprob|math)((?:[\s\[,].*)?)")


def in_markdown(text: str) -> Iterator[Piece]:
    from markdown_it import MarkdownIt

    starts = [*line_starts(text), len(text)]
    for token in MarkdownIt("commonmark").disable("inline").parse(text):
        if token.map is None:
            continue
        start, end = starts[token.map[0]], starts[token.map[1]]
        # Quarto and R Markdown put the language in braces.
        info = re.sub(r"^\s*\{\s*\.?(symprob\b.*)\}\s*$", r"\1", token.info)
        language = _LANGUAGE.fullmatch(info) if token.type == "fence" else None
        if language and language[1] == "symprob":
            fence = text.index(token.markup, start)
            closed = token.map[1] - token.map[0] == len(_LINE_END.findall(token.content)) + 2
            closed &= token.content.endswith("\n") or not token.content
            margin, end = re.sub(r"[^>\t]", " ", text[start:fence]), start + len(text[start:end].rstrip("\r\n"))
            code_start = starts[token.map[0] + 1]
            yield Piece("block" if closed else "unclosed", fence, end, token.content, code_start, language[2], margin)
        elif language or token.type in ("inline", "html_block"):
            formulas = [found.span() for found in _MARKDOWN_MATH.finditer(text, start, end)]
            for span in _MARKDOWN_SPANS.finditer(text, starts[token.map[0] + bool(language)], end):
                if span["comment"]:
                    yield from _region(span["comment"], *span.span())
                elif span["code"]:
                    yield from _inline(span, "code", bool(language) or any(a < span.start() < b for a, b in formulas))


_LATEX_SPANS = re.compile(
    r"""\\begin\s*\{symprob\}(?:[ \t]*\[(?P<options>[^\]\n]*)\])?(?:(?P<code>.*?)\\end\s*\{symprob\})?
    |(?P<defined>\\(?:new|renew|provide)command\*?\s*\{?\\symprob\b)
    |(?P<inline>\\symprob(?![a-zA-Z])\s*(?:\[(?P<choices>[^\]]*)\]\s*)?\{)
    |\\begin\{(?P<verbatim>[vV]erbatim\*?|lstlisting|minted|comment)\}.*?\\end\{(?P=verbatim)\}
    |^[ \t]*\\iffalse\b(?:(?!\\if|\\else\b).)*?\\fi\b
    |(?P<math>\$\$?|\\[()\[\]]|\\(?:begin|end)\{(?:equation|align|alignat|gather|multline|displaymath|math)\*?\})
    |(?P<answer>\\(?:begin|end)\{solution\w*\})
    |\\verb\*?(?P<edge>[^a-zA-Z\s*])[^\r\n]*?(?P=edge)
    |\\.|%(?P<comment>[^\r\n]*)""",
    re.S | re.X | re.M,
)


def in_latex(text: str) -> Iterator[Piece]:
    place, in_math = 0, False
    # The `solution` of the exam class is a solution too, unless the comments are in use for that.
    has_answers = not _REGION.search(text) and text.count(r"\begin{solution") == text.count(r"\end{solution")
    body = max(text.find(r"\begin{document}"), 0)
    while span := _LATEX_SPANS.search(text, place):
        place = span.end()
        if span["math"]:
            in_math = not in_math if span[0].startswith("$") else span[0].startswith((r"\(", r"\[", r"\begin"))
        elif span["answer"]:
            kind: Literal["solution", "end"] = "solution" if "begin" in span[0] else "end"
            yield from [Piece(kind, *span.span())] * (has_answers and span.start() > body)
        elif span["inline"]:
            depth = 1
            for brace in re.compile("[{}]").finditer(text, place):
                if not (depth := depth + (1 if brace[0] == "{" else -1)):
                    place = brace.end()
                    break
            # An editor would take a bare `%` for a comment. The space keeps the columns.
            code = text[span.end() : place - 1].replace("\\%", "% ").replace("\\&", "& ")
            own = span.start(), place, code, span.end(), span["choices"] or ""
            yield Piece("unclosed" if depth else "inline", *own, in_math=in_math)
        elif span["code"] is not None:
            yield Piece("block", *span.span(), span["code"], span.start("code"), span["options"] or "")
        elif re.match(r"\\begin\s*\{symprob\}", span[0]):
            yield Piece("unclosed", *span.span())
        elif span["comment"]:
            yield from _region(span["comment"], *span.span())


_TYPST_SPANS = re.compile(
    r"""\\.|https?://[^\s`$]*|//(?P<comment>[^\r\n]*)|/\*.*?\*/
    |(?P<ticks>`{3,})(?:(?P<raw>.*?)(?P=ticks)|(?P<open>symprob))|`(?P<code>[^`]*)`
    |(?<=[(=:,])[ ]?"[^"`\r\n]*"|(?P<dollar>\$)""",
    re.S | re.X,
)


def in_typst(text: str) -> Iterator[Piece]:
    in_math = False
    for span in _TYPST_SPANS.finditer(text):
        in_math ^= bool(span["dollar"])
        if block := re.fullmatch(r"symprob((?:[ \t\[][^\r\n]*)?)(?:\r\n?|\n)(.*)", span["raw"] or "", re.S):
            before = text[text.rfind("\n", 0, span.start()) + 1 : span.start()]
            margin = " " * len(before) if re.fullmatch(r"[\s+-]*", before) else ""
            yield Piece("block", *span.span(), block[2], span.start("raw") + block.start(2), block[1], margin)
        elif span["raw"] or span["code"]:
            yield from _inline(span, "raw" if span["raw"] else "code", in_math)
        elif span["open"]:
            yield Piece("unclosed", *span.span())
        elif span["comment"]:
            yield from _region(span["comment"], *span.span())


HEADINGS = {
    "markdown": re.compile(
        r"(?m)^ {0,3}#{1,6}[ \t].*|^\S.*\n(?:={3,}|-{3,})[ \t\r]*$|^\*\*(?i:problem|question|exercise)\b[^*\n]*\*\*"
    ),
    "latex": re.compile(
        r"(?m)^[ \t]*\\(?:(?:(?:sub)*section|paragraph)\*?\{(?:[^{}]|\{[^{}]*\})*\}"
        r"|question\b|begin\{(?:problem|exercise|question)\})"
    ),
    "typst": re.compile(r"(?m)^[ \t]*=+[ \t].*"),
}
FINDERS: dict[str, Callable[[str], Iterator[Piece]]] = {"markdown": in_markdown, "latex": in_latex, "typst": in_typst}
