"""State facts and ask questions, one line at a time."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from symprob.cli.options import add_detail, add_time_limit, new_parser

if TYPE_CHECKING:
    from symprob.render.text.lines import TextWriter

_DESCRIPTION = """\
Exact probability with the steps shown, from whatever is known.
With no command, open the REPL; type :help there."""
_EPILOG = "If standard input is not a terminal, its lines are read the same way, with no prompts."


def parser() -> ArgumentParser:
    parser = new_parser("symprob", _DESCRIPTION, _EPILOG)
    parser.add_argument("file", nargs="?", metavar="FILE", help="a .prob file to start from")
    add_detail(parser)
    add_time_limit(parser)
    return parser


def _writer() -> "TextWriter":
    from symprob.cli.terminal import writer_for

    return writer_for(sys.stdout)


def run(options: Namespace) -> int:
    if sys.stdin.isatty() and sys.stdout.isatty():
        from symprob.repl.terminal import converse
    else:
        from symprob.repl.piped import converse
    return converse(_writer, options.file, options.detail, options.time_limit)
