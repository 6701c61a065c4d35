"""Answering whole files, for `symprob run`."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from symprob.api import Answer, Model
from symprob.cli.terminal import takes_unicode, writer_for
from symprob.errors import InputError
from symprob.files import read_stream, read_text, write_text
from symprob.model.statements import is_surely_question
from symprob.render.json import Json, as_json, error_as_json
from symprob.render.text import TextWriter

_FAILURES = ("contradictory", "undefined", "unknown")


def _sources(name: str | None, statements: list[str]) -> Iterator[tuple[str, str]]:
    if name == "-":
        yield read_stream(sys.stdin.buffer, "<stdin>"), "<stdin>"
    elif name is not None:
        yield read_text(Path(name)), name
    if statements:
        yield "\n".join(statements), "<command line>"


def _problem(name: str | None, options: Namespace) -> Iterator[Answer | InputError | str]:
    """A bad question spoils nothing else. After a bad fact, later answers could be wrong, so there are none."""
    model = Model(time_limit=options.time_limit)
    told = 0
    try:
        for text, source in _sources(name, options.statements):
            for statement in model.statements(text, source):
                try:
                    if question := model.take(statement):
                        yield model.answer(question)
                except InputError as error:
                    if not is_surely_question(statement):
                        raise
                    yield error
                notices = getattr(model, "notices", ())
                yield from notices[told:]
                told = len(notices)
    except InputError as error:
        yield error


def run(options: Namespace) -> int:
    output = Path(options.output) if options.output else None
    if output and output.exists() and any(Path(name).exists() and output.samefile(name) for name in options.files):
        raise InputError(f"{output}: the output would overwrite an input")
    as_text = (options.format or ("json" if output and output.suffix == ".json" else "text")) == "text"
    writer = TextWriter(options.detail) if output else writer_for(sys.stdout, options.detail)
    blocks: list[str] = []
    report: dict[str, list[Json | str]] = {"results": []}
    status = 0
    for name in options.files or [None]:
        heading = f"== {name} ==\n\n" if len(options.files) > 1 else ""
        answered = False
        for item in _problem(name, options):
            if isinstance(item, str):
                print(f"note: {item}", file=sys.stderr)
                report.setdefault("notices", []).append(item)
                continue
            answered = True
            if isinstance(item, InputError):
                print(item, file=sys.stderr)
                report.setdefault("errors", []).append(error_as_json(item))
                status = 2
                continue
            status = max(status, item.status in _FAILURES)
            if as_text:
                gap = "\n" if blocks and (heading or options.detail != "answer") else ""
                blocks.append(f"{gap}{heading}{writer.text(item)}\n")
                heading = ""
                if output is None:
                    print(blocks[-1], end="", flush=True)
            else:
                report["results"].append(as_json(item, options.detail))
        if not answered:
            print(
                f"{name or '<command line>'}: there is no question; ask one on a line of its own, as in `P(a | b)`",
                file=sys.stderr,
            )
    text = (
        "".join(blocks)
        if as_text
        else json.dumps(report, indent=1, ensure_ascii=not (output or takes_unicode(sys.stdout))) + "\n"
    )
    if output is not None and status < 2:
        write_text(output, text)
    elif output is None and not as_text:
        print(text, end="")
    return int(status)
