"""Fill the results into a Markdown, LaTeX or Typst document."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from symprob.cli.options import add_handouts, add_time_limit, new_parser
from symprob.cli.printing import add_style, style_of
from symprob.errors import InputError

if TYPE_CHECKING:
    from symprob.render.typeset.documents import Output

_EPILOG = """\
in Markdown and Typst:             in LaTeX:
  ```symprob OPTIONS                 \\begin{symprob}[OPTIONS]
  P(d) = 0.001                       P(d) = 0.001
  ```                                \\end{symprob}
  `symprob[percent] P(~d)`           \\symprob[percent]{P(~d)}

options of a block: new, aside, hide, keep, may-fail, reveal, answer, full, highlight, no-legend,
  logic, sets, commas, fractions, decimals, digits=N, width=N

exit status:
  0  all was filled in
  1  some outcome was contradictory, undefined or unknown, outside a `may-fail` block
  2  some input could not be read; OUT is left as it was
"""


def parser() -> ArgumentParser:
    parser = new_parser("symprob notes", "Fill the results into lecture notes.", _EPILOG)
    parser.add_argument("input", metavar="IN", type=Path, help="a .md, .qmd, .Rmd, .tex or .typ file")
    advice = "a file of the same kind, or from Typst a .pdf (default: standard output)"
    parser.add_argument("-o", dest="output", metavar="OUT", type=Path, help=advice)
    add_handouts(parser)
    parser.add_argument("--pdf", action="store_true", help="with --roster and Typst, make PDFs")
    add_style(parser)
    add_time_limit(parser)
    return parser


def run(options: Namespace) -> int:
    from symprob.files import check_not_an_input, decoded, read_bytes
    from symprob.language.sets import FIRST
    from symprob.notes.documents import KINDS
    from symprob.notes.encodings import encoded
    from symprob.notes.fill import Notes
    from symprob.render.formats import ENDINGS
    from symprob.render.typeset.documents import Output
    from symprob.sets.problems import ProblemSet

    path, output = options.input, Output(None if options.roster else options.output)
    if (kind := KINDS.get(path.suffix.lower())) is None:
        raise InputError(
            f"{path}: notes are a .md, .qmd, .Rmd, .tex or .typ file; for a .prob file, use `symprob run -o OUT`"
        )
    ending = ".pdf" if options.pdf else output.path.suffix.lower() if output.path else path.suffix
    wanted = (ENDINGS | KINDS).get(ending, kind)
    if wanted != kind and (kind, wanted) != ("typst", "pdf"):
        raise InputError(
            f"{options.output}: {path.suffix} notes are filled in as {path.suffix}; only .typ makes a .pdf"
        )
    if output.path:
        check_not_an_input(output.path, [path])
    text, encoding = decoded(read_bytes(path), str(path))
    source = ProblemSet(text, str(path), time_limit=options.time_limit)
    messages: dict[str, bool] = {}  # and whether each is a failure

    def filled(output: Output, key: str | None, student: str = "") -> bytes:
        choices = options.width, options.hide_solutions or bool(options.roster), key, student
        notes = Notes(source.document, source.planned(key), style_of(options), output, *choices)
        # LaTeX declares its encoding. Typst and Pandoc read only UTF-8.
        own = notes.pdf() if wanted == "pdf" else encoded(notes.document(), encoding if kind == "latex" else "utf-8")
        if not source.document.pieces:
            notes.notices.append(f"{path} has no symprob block or inline value; see `symprob notes --help`")
        messages.update({f"note: {notice}": False for notice in notes.notices} | dict.fromkeys(notes.failures, True))
        return own

    if options.roster:
        from symprob.cli.handouts import hand_out

        status = hand_out(source, options, ending, lambda student, own: filled(own, student.key, student.name))
    else:
        key = FIRST if options.variant is None and options.hide_solutions and source.varies else options.variant
        contents, status = filled(output, key), 0
        if output.path:
            output.write(contents)
        else:
            sys.stdout.buffer.write(contents)
    for message in messages:
        print(message, file=sys.stderr)
    return max([status, *messages.values()])
