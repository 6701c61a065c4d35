"""Write a problem set as a question bank for Moodle or Canvas."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from symprob.cli.options import add_time_limit, new_parser
from symprob.cli.printing import between
from symprob.errors import InputError

_BY_SUFFIX = {".xml": "moodle", ".zip": "qti"}
_EPILOG = """\
examples:
  symprob quiz set.md --variants 30 -o bank.xml    # Moodle: Question bank, Import, Moodle XML
  symprob quiz set.md --variants 30 -o quiz.zip    # Canvas: Import Course Content, QTI .zip file

exit status:
  0  the bank was written
  1  some variant's answer is contradictory, undefined or unknown; nothing was written
  2  some input could not be read
"""


def parser() -> ArgumentParser:
    parser = new_parser("symprob quiz", "Make a question bank, with variants and worked solutions.", _EPILOG)
    parser.add_argument("set", metavar="SET", type=Path, help="a .prob file, or a document with symprob blocks")
    parser.add_argument("--format", choices=("moodle", "qti"), help="default: moodle for .xml, and qti for .zip")
    parser.add_argument("-o", dest="output", metavar="OUT", type=Path, help="default: standard output, for moodle")
    advice = "how many of each problem, if it has that many (default: %(default)s)"
    parser.add_argument("--variants", type=between(1, 1000), default=20, metavar="N", help=advice)
    advice = "significant digits that an answer needs, unless a mistake would then pass (default: %(default)s)"
    parser.add_argument("--digits", type=between(2, 8), default=3, metavar="N", help=advice)
    add_time_limit(parser)
    return parser


def run(options: Namespace) -> int:
    from symprob.cli.status import showing_progress
    from symprob.files import check_not_an_input, write_file
    from symprob.homework.reports.wording import counted, safe
    from symprob.quiz.bank import bank_of
    from symprob.quiz.moodle import as_moodle
    from symprob.quiz.qti import as_qti
    from symprob.render.style import Style
    from symprob.sets.problems import ProblemSet

    output = options.output
    form = options.format or (_BY_SUFFIX.get(output.suffix.lower()) if output else "moodle")
    if form is None or (form == "qti" and not output):
        raise InputError("symprob quiz: give `-o FILE.xml` for Moodle, or `-o FILE.zip` for Canvas")
    if output:
        check_not_an_input(output, [options.set])
    source = ProblemSet.load(options.set, time_limit=options.time_limit)
    with showing_progress(sys.stderr):
        bank = bank_of(source, options.variants, Style(digits=options.digits, noun="fact", trims=True))
        contents = b"" if bank.failures else (as_moodle if form == "moodle" else as_qti)(bank)
    if bank.failures:
        advice = "nothing was written; change the `vary`, or rule those values out with `require`"
        print(safe("\n".join([*bank.failures[:10], advice])), file=sys.stderr)
        return 1
    if output:
        write_file(output, contents)
    else:
        sys.stdout.buffer.write(contents)
    for group in bank.groups:
        first = group.variants[0]
        essays = [f"({part.label})" for part, fields in zip(first.page.parts, first.fields, strict=True) if not fields]
        remark = f"; a person must mark {', '.join(essays)}" * bool(essays)
        print(safe(f"{group.name}: {counted(len(group.variants), 'variant')}{remark}"), file=sys.stderr)
    return 0
