"""Answer the questions in files."""

from argparse import ArgumentParser, Namespace

from symprob.cli.options import add_detail, add_time_limit, new_parser
from symprob.errors import InputError

_EPILOG = """\
example:
  symprob run -e "P(s | m) = 0.5; P(m) = 1/50000; P(s) = 1/20" -e "P(m | s)"

exit status:
  0  every question was answered; `undetermined` and `refuted` are answers
  1  some outcome was contradictory, undefined or unknown
  2  some input could not be read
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
    parser.add_argument(
        "--format", choices=("text", "json"), help="default: json for an OUT that ends in .json, else text"
    )
    parser.add_argument("-o", dest="output", metavar="OUT", help="write to this file")
    add_detail(parser)
    add_time_limit(parser)
    return parser


def run(options: Namespace) -> int:
    if not options.files and not options.statements:
        raise InputError("symprob run: give a FILE, - for standard input, or -e STATEMENT")
    from symprob.cli import batch

    return batch.run(options)
