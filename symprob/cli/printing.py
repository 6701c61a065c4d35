"""The options that say how results are printed."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING

from symprob.cli.options import add_detail

if TYPE_CHECKING:
    from symprob.render.style import Style


def between(low: int, high: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isdecimal() and len(text) < 9 and low <= int(text) <= high):
            raise ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high}")
        return int(text)

    return read


def add_style(parser: ArgumentParser) -> None:
    add_detail(parser)
    parser.add_argument("--notation", choices=("logic", "sets", "commas"), help="default: as you wrote it")
    advice = "default: as you wrote them, and each answer both ways"
    parser.add_argument("--numbers", choices=("fractions", "decimals", "both"), default="both", help=advice)
    advice = "significant digits of a rounded answer (default: 3)"
    parser.add_argument("--digits", type=between(1, 25), default=3, metavar="N", help=advice)
    parser.add_argument("--highlight", action="store_true", help="colour what each step changed, when typeset")
    advice = "the width of the typeset text, in ems (default: to suit the format)"
    parser.add_argument("--width", type=between(18, 200), metavar="EMS", help=advice)


def style_of(options: Namespace) -> Style:
    from symprob.render.style import Style

    chosen = options.detail, options.notation, options.numbers, options.digits, options.highlight
    return Style(*chosen, noun="fact", trims=True)
