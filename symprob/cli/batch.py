"""Answering whole files, for `symprob run`."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from symprob.answers import Earlier
from symprob.api import Answer, Model
from symprob.cli.reports import Report, TypesetReport, report_for
from symprob.cli.status import showing_progress
from symprob.errors import InputError, Source
from symprob.files import check_not_an_input, read_stream, read_text
from symprob.language.parser import Node
from symprob.language.sets import FIRST, heading, is_a_set, outline
from symprob.language.statements import is_surely_question
from symprob.model.questions import Question
from symprob.render.blocks import Passage, Title, Wording
from symprob.render.describe import exit_status
from symprob.render.formats import ENDINGS
from symprob.sets.comments import in_solution, title_of, wording_above, wording_of

if TYPE_CHECKING:
    from symprob.homework.intake.classlists import Student
    from symprob.render.typeset.documents import Output


def _sources(name: str | None, statements: list[str]) -> Iterator[tuple[str, str]]:
    if name == "-":
        yield read_stream(sys.stdin.buffer, "<stdin>"), "<stdin>"
    elif name is not None:
        yield read_text(Path(name)), name
    if statements:
        yield "\n".join(statements), "<command line>"


def _introduce(statement: Node, model: Model, report: Report) -> None:
    """Of the comments that stand apart above a `problem`, only the file's first are wording.

    Others may be remarks on an answer.
    """

    def show(paragraphs: list[tuple[str, bool]]) -> None:
        for text in (text for text, is_solution in paragraphs if not (is_solution and report.hides)):
            report.show(Passage((Title(text) if text == title_of(span.source.text) else Wording(text),)))

    body, span = statement.children[-1], statement.span
    if body.kind != "problem" or not (model.problem or model.knowledge.facts):
        show(wording_above(span, opens_a_problem=body.kind == "problem"))
    if body.kind == "problem":
        report.show(Passage((Title(heading(body.text, body.children[0].text)),)))
        show(wording_of(span))


def _answered(model: Model, question: Question, earlier: Earlier, report: Report) -> Answer:
    with showing_progress(sys.stderr):
        answer = model.answer(question, earlier)
    if not report.hides:
        report.answer(answer, question, model.values)
        return answer
    answer.verify(with_steps=False)
    if exit_status(answer):
        report.error(InputError(f"this is {answer.status}", question.span))
    if not in_solution(question.span):
        report.exercise(answer, question)
    return answer


def _varies(text: str, name: str) -> bool:
    return any(problem.varies for problem in outline([Source(text, name)]))


def _problem(model: Model, sources: Iterable[tuple[str, str]], report: Report) -> Iterator[int]:
    """The exit status that each question or error calls for.

    A bad question spoils nothing else. After a bad fact, later answers could be wrong, so there are none.
    """
    told, earlier = 0, Earlier()
    try:
        for text, source in sources:
            is_worded = report.hides or is_a_set(text)
            if report.hides and model.variant is None and is_a_set(text) and _varies(text, source):
                report.address(FIRST)
            for statement in model.statements(text, source):
                if is_worded:
                    _introduce(statement, model, report)
                try:
                    if question := model.take(statement):
                        yield exit_status(_answered(model, question, earlier, report))
                    elif not (report.hides and in_solution(statement.span)):
                        report.state(statement, model.knowledge)
                except InputError as error:
                    if not is_surely_question(statement):
                        raise
                    report.error(error)
                    yield 2
                for notice in model.notices[told:]:
                    report.notice(notice)
                told = len(model.notices)
    except InputError as error:
        report.error(error)
        yield 2


def _for_a_class(options: Namespace) -> int:
    from symprob.cli.handouts import hand_out
    from symprob.sets.problems import ProblemSet

    kind = options.format or "pdf"
    if len(options.files) != 1 or options.statements or options.beamer or options.fragment or kind == "json":
        raise InputError("symprob run: `--roster` takes one FILE, and makes a whole document for each student")
    source = ProblemSet.load(options.files[0], time_limit=options.time_limit)
    options.hide_solutions = True

    def make(student: Student, output: Output) -> str | bytes:
        report = TypesetReport(options, kind)
        report.address(student.key, student.name)
        if 2 in list(_problem(source.planned(student.key), [(source.document.text, source.name)], report)):
            raise InputError("no handout was written")
        return report.contents(output)

    return hand_out(source, options, next(end for end, own in ENDINGS.items() if own == kind), make)


def run(options: Namespace) -> int:
    if options.roster:
        return _for_a_class(options)
    if options.output:
        check_not_an_input(Path(options.output), map(Path, options.files))
    report = report_for(options)
    if options.variant is not None:
        report.address(options.variant)
    status, is_whole = 0, True
    for name in options.files or [None]:
        report.start(name if options.files[1:] else None)
        model = Model(time_limit=options.time_limit, variant=options.variant)
        statuses = list(_problem(model, _sources(name, options.statements), report))
        if not statuses:
            advice = "there is no question; ask one on a line of its own, as in `P(a | b)`"
            print(f"{name or '<command line>'}: {advice}", file=sys.stderr)
        status, is_whole = max([status, *statuses]), is_whole and 2 not in statuses
    report.finish(is_whole=is_whole)
    return status
