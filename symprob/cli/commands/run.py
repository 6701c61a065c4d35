"""Answer the questions in files."""

from argparse import ArgumentParser, Namespace

from symprob.cli.options import add_handouts, add_time_limit, new_parser
from symprob.cli.printing import add_style
from symprob.errors import InputError

_EPILOG = """\
example:
  symprob run -e "P(s | m) = 0.5; P(m) = 1/50000; P(s) = 1/20" -e "P(m | s)"
  symprob run dentist.prob -o dentist.pdf
  symprob run set.prob --hide-solutions --variant 1234 -o handout.pdf

exit status:
  0  every question was answered; `undetermined` and `refuted` are answers
  1  some outcome was contradictory, undefined or unknown
  2  some input could not be read
  70 symprob found a fault of its own; that question has no answer
"""


def parser() -> ArgumentParser:
    parser = new_parser("symprob run", "Answer the questions in each file.", _EPILOG)
    parser.add_argument("files", nargs="*", metavar="FILE", help="a problem of its own; - is standard input")
    parser.add_argument(
        "-e",
        dest="statements",
        action="append",
        default=[],
        metavar="STATEMENT",
        help="a further statement, after each file",
    )
    formats = ("text", "json", "latex", "markdown", "html", "typst", "pdf")
    parser.add_argument("--format", choices=formats, help="default: by the ending of OUT, else text")
    parser.add_argument("-o", dest="output", metavar="OUT", help="write to this file; .png or .svg saves the picture")
    parser.add_argument("--fragment", action="store_true", help="leave out the preamble, for pasting")
    parser.add_argument("--beamer", action="store_true", help="LaTeX slides that reveal one step at a time")
    add_handouts(parser)
    add_style(parser)
    add_time_limit(parser)
    return parser


def run(options: Namespace) -> int:
    if not options.files and not options.statements:
        raise InputError("symprob run: give a FILE, - for standard input, or -e STATEMENT")
    from symprob.cli import batch

    return batch.run(options)
