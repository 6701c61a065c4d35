"""A handout for each student of a class, for `--roster`."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from symprob.cli.status import showing_progress
from symprob.errors import InputError
from symprob.files import check_not_an_input, make_folder
from symprob.homework.intake.classlists import Student, read_class
from symprob.homework.reports.wording import counted, file_stems, safe
from symprob.progress import report
from symprob.render.typeset.documents import Output
from symprob.sets.problems import ProblemSet


def hand_out(
    source: ProblemSet, options: Namespace, ending: str, make: Callable[[Student, Output], str | bytes]
) -> int:
    """None is written unless every student's questions have answers."""
    if not options.output or options.variant is not None:
        raise InputError("`--roster` needs `-o FOLDER`, and gives the keys itself, so it takes no `--variant`")
    students, folder = read_class(Path(options.roster)), Path(options.output)
    stems = file_stems(
        (student.name, student.id or student.key * (student.key != student.name)) for student in students
    )
    outputs = [Output(folder / f"{stem}{ending}") for stem in stems]
    contents = []
    with showing_progress(sys.stderr):
        failures = source.failures(student.key for student in students)
        for student, output in () if failures else zip(students, outputs, strict=True):
            assert output.path is not None
            check_not_an_input(output.path, [Path(source.name), Path(options.roster)])
            contents.append(make(student, output))
            report("Writing handouts", len(contents) / len(students))
    if failures:
        advice = "no handout was written; change the `vary`, or rule those values out with `require`"
        print(safe("\n".join([*failures, advice])), file=sys.stderr)
        return 1
    make_folder(folder)
    for output, own in zip(outputs, contents, strict=True):
        output.write(own)
    same = "" if source.varies else ", all with the same numbers, since nothing is varied"
    print(f"{folder}: {counted(len(students), 'handout')}{same}", file=sys.stderr)
    return 0
