"""The command line. It imports little, so that `--help` is quick."""

from __future__ import annotations

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence

from symprob import __version__
from symprob.errors import InputError, InternalError
from symprob.limits import TIME_LIMIT

_DESCRIPTION = "Exact probability with the steps shown, from whatever is known."
_EXAMPLE = """\
example:
  symprob run -e "P(s | m) = 0.5; P(m) = 1/50000; P(s) = 1/20" -e "P(m | s)"

exit status:
  0  every question was answered; `undetermined` is an answer
  1  some outcome was contradictory, undefined or unknown
  2  some input could not be read
"""
_INTERNAL_ERROR, _INTERRUPTED, _CLOSED_PIPE = 70, 130, 141


def _seconds(text: str) -> float:
    try:
        if float(text) > 0:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0")


def _add_shared_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--detail",
        choices=("answer", "normal", "full"),
        default="normal",
        help="the answer only, the usual steps, or every step",
    )
    parser.add_argument(
        "--time-limit",
        type=_seconds,
        default=TIME_LIMIT,
        metavar="SECONDS",
        help="for each question (default: %(default)g)",
    )


def _run_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "symprob run",
        description="Answer the questions in each file.",
        epilog=_EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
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
    _add_shared_options(parser)
    return parser


def _main_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "symprob",
        usage="symprob run FILE... [options]",
        description=f"{_DESCRIPTION}\n\ncommands:\n  run    answer the questions in files (see `symprob run --help`)",
        epilog=_EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"symprob {__version__}")
    return parser


def _dispatch(arguments: list[str]) -> int:
    if arguments[:1] != ["run"]:
        parser = _main_parser()
        parser.parse_args(arguments)
        parser.print_help()
        return 0
    parser = _run_parser()
    options = parser.parse_intermixed_args(arguments[1:])
    if not options.files and not options.statements:
        parser.error("give a FILE, - for standard input, or -e STATEMENT")
    # Importing SymPy makes many objects and no garbage, so collecting meanwhile only costs time.
    gc.disable()
    from symprob.cli.run import run

    gc.freeze()
    gc.enable()
    return run(options)


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except InternalError as error:
        print(f"symprob: internal error: {error}", file=sys.stderr)
        return _INTERNAL_ERROR
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
        if isinstance(error, BrokenPipeError):
            return _CLOSED_PIPE
        print(f"symprob: cannot write the output: {error.strerror}", file=sys.stderr)
        return 2
    return status
