"""What each student gets back: a text file with their work, marks and feedback."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Collection, Iterator
from pathlib import Path, PurePath

from symprob.errors import InputError
from symprob.files import make_folder, write_text
from symprob.homework.marks import Mark, Marked, Report
from symprob.homework.reports.wording import file_stems, is_faulted, out_of, safe, standing, who, working
from symprob.progress import report as report_progress

_WIDTH = 100
WRITING = "Writing feedback"


def remarks(mark: Mark) -> list[str]:
    """What a student is told. A finding that a person has overruled would only mislead."""
    found = [mark.feedback] if is_faulted(mark) and not mark.held else []
    return found + [f"Comment: {mark.comment}"] * bool(mark.comment)


def _letter(report: Report, student: Marked) -> Iterator[str]:
    waiting = ", ".join(f"({label})" for label in student.to_review)
    yield f"{PurePath(report.problem).stem}: {who(student)}"
    yield f"Total: {out_of(student)}" + f" so far; a person has still to mark {waiting}" * bool(waiting)
    yield from [f"Variant: {student.variant}"] * bool(student.variant)
    paper = report.paper(student)
    for mark in student.answers:
        yield from ("", f"({mark.label}) {paper.questions[mark.label]}", f"    {out_of(mark)}, {standing(mark)}")
        if mark.lines:
            yield from ("", *("  " + line for line in working(mark, flagged=not (mark.overruled or mark.held))))
        for remark in remarks(mark):
            yield ""
            for line in remark.split("\n"):
                yield textwrap.fill(line, _WIDTH, initial_indent="    ", subsequent_indent="    ")
        if mark.label in paper.solutions:
            yield from ("", textwrap.indent("Solution " + paper.solutions[mark.label], "    "))


def write_feedback(report: Report, folder: str | os.PathLike[str], inputs: Collection[Path] = ()) -> list[Path]:
    """Write a file for each student, and return their paths. None is written if one would replace an input."""
    stems = file_stems((student.name, student.id or "") for student in report.submissions)
    paths = [Path(folder, f"{stem}-feedback.txt") for stem in stems]
    kept = {os.path.realpath(path) for path in inputs}
    for path in paths:
        if os.path.islink(path) or os.path.realpath(path) in kept:
            raise InputError(f"{path}: the feedback would overwrite an input, or write through a link")
    make_folder(Path(folder))
    for done, (path, student) in enumerate(zip(paths, report.submissions, strict=True), 1):
        write_text(path, safe("\n".join(_letter(report, student))) + "\n")
        report_progress(WRITING, done / len(paths))
    return paths
