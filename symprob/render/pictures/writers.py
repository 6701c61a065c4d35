"""A scene as SVG, as TikZ, and through matplotlib as PNG or PDF."""

from __future__ import annotations

import re
from html import escape
from io import BytesIO
from math import sqrt
from unicodedata import normalize

from symprob.render.pictures.scene import FONT, Box, Line, Scene
from symprob.terms.outcomes import say
from symprob.terms.printer import Printer

LATEX_PREAMBLE = "\\usepackage{graphicx}\n\\usepackage{tikz}"
_FONTS = f"'{FONT}', Verdana, Arial, 'Libertinus Serif', sans-serif"
_MORE_SCRIPTS = ("Noto Sans CJK JP", "WenQuanYi Zen Hei", "Microsoft YaHei", "Arial Unicode MS")
_DOTS_PER_INCH = 200
_MAX_PIXELS, _MAX_SIDE = 4e7, 30_000
# TeX's lengths end at 16,384 pt.
_MAX_TEX_POINTS = 4000


def _n(length: float) -> str:
    return f"{length:.2f}".rstrip("0").rstrip(".")


def _css(colour: str | None) -> str:
    return f"#{colour}" if colour else "none"


def svg(scene: Scene) -> str:
    frame = scene.frame()
    view = " ".join(map(_n, frame[:4]))
    texts = (
        f'<text x="{_n(text.x)}" y="{_n(text.baseline)}" font-size="{_n(text.size)}" text-anchor="{text.anchor}" '
        f'fill="{_css(text.colour)}">{escape(scene.say(text.words), quote=False)}</text>'
        for text in scene.texts
    )
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_n(frame.width)}pt" height="{_n(frame.height)}pt" '
        f'viewBox="{view}" font-family="{_FONTS}" stroke-linejoin="round">'
    )
    return "\n".join((opening, *map(_svg_shape, (frame, *scene.shapes)), *texts, "</svg>\n"))


def _svg_shape(shape: Line | Box) -> str:
    paint = f'fill="{_css(shape.fill)}" stroke="{_css(shape.colour)}"'
    if isinstance(shape, Box):
        place = 'x="{}" y="{}" width="{}" height="{}"'.format(*map(_n, shape[:4]))
        return f'<rect {place} rx="{_n(shape.radius)}" {paint} stroke-width="0.7"/>'
    points = " ".join(f"{_n(x)},{_n(y)}" for x, y in shape.points)
    dashes = ' stroke-dasharray="3 2"' * shape.is_dashed
    return f'<polyline points="{points}" {paint} stroke-width="{_n(shape.width)}"{dashes}/>'


def tikz(scene: Scene, printer: Printer) -> str:
    frame = scene.frame()
    unit = min(1, _MAX_TEX_POINTS / max(frame.width, frame.height))
    fills = (shape.fill for shape in scene.shapes)
    colours = dict.fromkeys((*fills, *(item.colour for item in (*scene.shapes, *scene.texts))))
    anchors = {"start": "base west", "middle": "base", "end": "base east"}
    texts = (
        rf"\node[anchor={anchors[text.anchor]},text=sp{text.colour},scale={unit * text.size / 10:.3f}] "
        f"at ({_n(text.x)},{_n(text.baseline)}) {{${say(text.words, printer, _tex_text)}$}};"
        for text in scene.texts
    )
    lines = (
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        r"\resizebox{!}{\ifdim\height>.8\textheight.8\textheight\else\height\fi}{%",
        *(rf"\definecolor{{sp{colour}}}{{HTML}}{{{colour}}}%" for colour in colours if colour),
        rf"\begin{{tikzpicture}}[x={unit:.4f}pt,y=-{unit:.4f}pt,inner sep=0pt,line join=round,"
        r"font=\fontsize{10}{12}\selectfont]",
        rf"\useasboundingbox {_rectangle(frame)};",
        *(_tikz_shape(shape, unit) for shape in scene.shapes),
        *texts,
        r"\end{tikzpicture}}}",
    )
    return "\n".join(lines)


def _tex_text(text: str) -> str:
    """A label that was broken into lines is plain text, in which TeX lacks the raised and lowered signs."""
    from symprob.render.typeset import latex

    runs = re.split("([₀-₉]+|ᶜ)", text)
    scripts = (f"{{}}{'^' if run == 'ᶜ' else '_'}{{{normalize('NFKC', run)}}}" for run in runs[1::2])
    return "".join(latex.escape(run) + next(scripts, "") for run in runs[::2])


def _rectangle(box: Box) -> str:
    return f"({_n(box.left)},{_n(box.top)}) rectangle ({_n(box.left + box.width)},{_n(box.top + box.height)})"


def _tikz_shape(shape: Line | Box, unit: float) -> str:
    paint = [f"{key}=sp{colour}" for key, colour in (("draw", shape.colour), ("fill", shape.fill)) if colour]
    if isinstance(shape, Box):
        paint += [f"rounded corners={_n(shape.radius * unit)}pt"] * bool(shape.radius)
        return rf"\path[{','.join(paint)}] {_rectangle(shape)};"
    paint += [f"line width={_n(shape.width * unit)}pt", *["dashed"] * shape.is_dashed]
    return rf"\path[{','.join(paint)}] {' -- '.join(f'({_n(x)},{_n(y)})' for x, y in shape.points)};"


def image(scene: Scene, ending: str) -> bytes:
    """PNG or PDF. The user's matplotlib settings are left out, since they could send names through TeX."""
    from matplotlib import font_manager, style

    fonts = [FONT, *(name for name in _MORE_SCRIPTS if name in font_manager.get_font_names())]
    with style.context(["default", {"pdf.fonttype": 42, "font.family": fonts}]):
        return _painted(scene, ending)


def _painted(scene: Scene, ending: str) -> bytes:
    from matplotlib.figure import Figure
    from matplotlib.patches import FancyBboxPatch, Polygon

    frame = scene.frame()
    width, height = frame.width / 72, frame.height / 72
    figure = Figure((width, height))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set(xlim=(frame.left, frame.left + frame.width), ylim=(frame.top + frame.height, frame.top))
    axes.set_axis_off()
    for shape in scene.shapes:
        if isinstance(shape, Box):
            outline = f"round,pad=0,rounding_size={shape.radius}"
            patch = axes.add_artist(FancyBboxPatch(shape[:2], shape.width, shape.height, outline, linewidth=0.7))
        else:
            dashes = "--" if shape.is_dashed else "-"
            patch = axes.add_artist(Polygon(shape.points, closed=False, linewidth=shape.width, linestyle=dashes))
        patch.set(facecolor=_css(shape.fill), edgecolor=_css(shape.colour), joinstyle="round")
    anchors = {"start": "left", "middle": "center", "end": "right"}
    for text in scene.texts:
        drawn = axes.text(text.x, text.baseline, scene.say(text.words), parse_math=False)
        drawn.set(size=text.size, color=_css(text.colour), horizontalalignment=anchors[text.anchor])
    dots = min(_DOTS_PER_INCH, sqrt(_MAX_PIXELS / width / height), _MAX_SIDE / max(width, height))
    file = BytesIO()
    figure.savefig(file, format=ending, dpi=dots, metadata={"CreationDate": None} if ending == "pdf" else None)
    return file.getvalue()
