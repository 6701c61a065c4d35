"""Build a website with a playground, and problem sets as practice."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from symprob.cli.options import new_parser

_EPILOG = """\
example:
  symprob site week1.md week2.prob -o public

The site runs symprob in the visitor's browser, so any host of static files will do.
Building it needs Node.js, and the first time npm, pip and a network.
A practice page holds its own answers, so it is not for marked work.
"""


def parser() -> ArgumentParser:
    parser = new_parser("symprob site", "Build a website with a playground, and each set as practice.", _EPILOG)
    parser.add_argument("sets", nargs="*", metavar="SET", type=Path, help="a .prob, .md, .tex or .typ problem set")
    advice = "where the site goes; your own files in it are left alone"
    parser.add_argument("-o", dest="output", metavar="FOLDER", type=Path, required=True, help=advice)
    advice = "a copy of the runtime that an earlier build fetched, for a machine with no network"
    parser.add_argument("--runtime", metavar="DIR", type=Path, help=advice)
    return parser


def run(options: Namespace) -> int:
    from symprob.site.build import build

    pages = build(options.sets, options.output, options.runtime, lambda text: print(text, file=sys.stderr))
    serve = f"python3 -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(options.output))}"
    print(f"Wrote {', '.join(pages)} in {options.output}. To look at it, run\n  {serve}")
    return 0
