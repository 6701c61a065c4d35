"""Mark students' homework, line by line."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from fractions import Fraction
from pathlib import Path
from time import monotonic

from symprob.cli.options import add_time_limit, add_variant, new_parser
from symprob.errors import InputError
from symprob.homework.marks import CREDIT, REQUIREMENTS, Policy, Report
from symprob.progress import reporting_to

_REDRAW_SECONDS = 0.1
_BY_SUFFIX = {".json": "json", ".csv": "csv", ".html": "html", ".htm": "html"}
_EPILOG = """\
examples:
  symprob check problem.prob ann.txt
  symprob check problem.prob class.csv --points a=2,b=3 --require working -o report.html
  symprob check problem.prob class.zip --overrides problem-overrides.csv --feedback out --format canvas -o grades.csv

exit status:
  0  every answer was marked, or referred to a person (verdict `unreadable`)
  1  the problem is contradictory or could not be solved, so nobody was marked
  2  the problem, an option, the overrides or a submission's path could not be read
  3  the output was written, but a decision is held, the keys look wrong, or a grade will not reach
     Canvas or Moodle
"""


def _pairs(text: str) -> list[tuple[str, Fraction]]:
    try:
        pairs = [part.split("=") for part in text.split(",")]
        return [(name.strip("() "), Fraction(value)) for name, value in pairs]
    except (ValueError, ZeroDivisionError):
        raise ArgumentTypeError(f"{text!r} is not NAME=NUMBER, as in a=2 or flawed=0.25") from None


def parser() -> ArgumentParser:
    parser = new_parser(
        "symprob check", "Find the first step that fails in each answer, and name the mistake.", _EPILOG
    )
    parser.add_argument("problem", metavar="PROBLEM", help="a .prob file, or a document with symprob blocks")
    parser.add_argument(
        "submissions",
        nargs="+",
        metavar="SUBMISSION",
        help="a file (text, LaTeX, HTML, Word, PDF, notebook or workbook), a folder, a zip such as Canvas's or "
        "Moodle's, or a quiz export with one row a student",
    )
    formats = ("text", "json", "csv", "html", "gradescope", "canvas", "moodle")
    parser.add_argument("--format", choices=formats, help="default: by the ending of OUT, else text")
    parser.add_argument("-o", dest="output", metavar="OUT", help="write to this file")
    parser.add_argument(
        "--overrides",
        action="append",
        default=[],
        metavar="FILE",
        help="a person's marks, which win: the HTML report's download, or a CSV of student, label, score and comment",
    )
    parser.add_argument("--feedback", metavar="FOLDER", help="also write a file for each student there")
    parser.add_argument("--title", help="for canvas, the assignment's heading in the gradebook: 'Homework 3 (1234)'")
    for option, metavar, advice in (
        ("--points", "LABEL=N", "what a question is worth (default: as the problem says, or 1)"),
        ("--credit", "VERDICT=SHARE", "default: " + ", ".join(f"{name}={share:g}" for name, share in CREDIT.items())),
    ):
        parser.add_argument(option, type=_pairs, action="extend", default=[], metavar=metavar, help=advice)
    parser.add_argument(
        "--require",
        type=lambda text: text.split(","),
        action="extend",
        default=[],
        metavar="WHAT",
        help=f"{', '.join(REQUIREMENTS)}; an answer without it gets at most the credit for `unmet`",
    )
    parser.add_argument("--reveal", action="store_true", help="add the worked solutions to what students see")
    add_variant(parser, "mark everyone against this key's numbers (default: each student's own)")
    add_time_limit(parser)
    return parser


@contextmanager
def _progress_bar(tasks: Collection[str]) -> Iterator[None]:
    """It is drawn only when told of progress: a thread that drew it could hold a lock while the workers fork."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(
        console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False, redirect_stderr=False
    )
    row, drawn = bar.add_task("Marking", total=1), 0.0

    def draw(task: str, done: float) -> None:
        nonlocal drawn
        if task in tasks and (done == 1 or monotonic() - drawn > _REDRAW_SECONDS):
            bar.update(row, description=task, completed=done, refresh=True)
            drawn = monotonic()

    with bar, reporting_to(draw):
        yield


def _check_outputs(options: Namespace) -> None:
    from symprob.files import check_not_an_input

    folders = {Path(os.path.realpath(name)) for name in options.submissions}
    if options.output:
        output = Path(os.path.realpath(options.output))
        check_not_an_input(Path(options.output), _inputs(options))
        if os.path.exists(output) and folders.intersection(output.parents):
            raise InputError(f"{options.output}: the output would overwrite a file among the submissions")
    if options.feedback:
        folder = Path(os.path.realpath(options.feedback))
        if folders.intersection((folder, *folder.parents)):
            raise InputError(f"{options.feedback}: feedback among the submissions would be marked next time")


def _inputs(options: Namespace) -> list[Path]:
    return [Path(name) for name in (options.problem, *options.overrides, *options.submissions)]


def _write(output: str | None, text: str) -> None:
    from symprob.files import write_text

    if output:
        write_text(Path(output), text)
    else:
        sys.stdout.write(text)


def _tell(lines: Sequence[str]) -> None:
    from symprob.homework.reports.wording import safe

    for line in lines:
        print(safe(line), file=sys.stderr)


def _mark(options: Namespace, form: str) -> tuple[Report, list[str]]:
    """The report, and what was wrong with the paths and exports."""
    from symprob.homework.batch import Assignment
    from symprob.homework.intake.sources import gather, one_student
    from symprob.homework.overrides import read_overrides, with_overrides
    from symprob.sets.problems import ProblemSet

    overrides = read_overrides(options.overrides)  # first, so that a slip in it costs no wait
    policy = Policy(dict(options.points), dict(options.credit), options.require, options.reveal)
    assignment = Assignment(ProblemSet.load(options.problem, time_limit=options.time_limit), policy, options.variant)
    skip = [Path(name) for name in (options.problem, *options.overrides)]
    if form == "gradescope":
        submissions = [one_student(options.submissions, assignment.labels, skip)]
    else:
        submissions = list(gather(options.submissions, assignment.labels, skip=skip))
    if not submissions:
        raise InputError(f"{', '.join(options.submissions)}: there is no submission here")
    with _progress_bar({"Marking"}) if len(submissions) > 1 else nullcontext():
        report = assignment.report(submissions)
    try:
        return with_overrides(report, overrides), assignment.faults
    except InputError:
        _tell(assignment.faults)  # An export that could not be read is why its students are unknown.
        raise


def _hand_over(options: Namespace, form: str, report: Report) -> bool:
    """Write all that was asked for. Returns whether anything in it needs the teacher."""
    from symprob.homework.borrowing import mismatched, pointed_out
    from symprob.homework.overrides import held_back
    from symprob.homework.reports import grades
    from symprob.homework.reports.formats import FORMATS
    from symprob.homework.reports.handback import WRITING, write_feedback
    from symprob.homework.reports.wording import counted

    if form in ("canvas", "moodle"):
        text, faults, notes = grades.canvas(report, options.title) if form == "canvas" else grades.moodle(report)
    else:
        text, faults, notes = FORMATS[form](report), [], []
    # Without the mark, Excel misreads UTF-8.
    _write(options.output, "\ufeff" + text if form == "csv" and options.output else text)
    if options.feedback:
        with _progress_bar({WRITING}):
            write_feedback(report, options.feedback, [*_inputs(options), *map(Path, filter(None, [options.output]))])
        if waiting := sum(bool(marked.to_review) for marked in report.submissions):
            notes.append(f"{options.feedback}: an answer still waits for a person in {counted(waiting, 'file')}")
    faults = [*held_back(report), *mismatched(report), *faults]
    notes += [] if options.variant else pointed_out(report)
    _tell([*notes, *faults])
    return bool(faults)


def run(options: Namespace) -> int:
    from symprob.homework.problem import UnmarkableError
    from symprob.homework.reports.gradescope import NOT_MARKED

    form = options.format or _BY_SUFFIX.get(Path(options.output or "").suffix.lower(), "text")
    if options.title and form != "canvas":
        raise InputError("`--title` names the assignment for `--format canvas`")
    _check_outputs(options)
    try:
        report, faults = _mark(options, form)
    except Exception as error:
        if form == "gradescope":
            _write(options.output, NOT_MARKED)
        if not isinstance(error, UnmarkableError):
            raise
        print(error, file=sys.stderr)
        return 1
    needs_teacher = _hand_over(options, form, report)
    _tell(faults)
    return 2 if faults else 3 if needs_teacher else 0
