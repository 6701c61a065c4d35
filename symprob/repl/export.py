"""All the derivations of a session as one file, each after the facts that it cites."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from symprob.api import Model
from symprob.files import write_text
from symprob.render.blocks import Passage
from symprob.render.describe import Describer
from symprob.render.formats import ENDINGS
from symprob.render.statements import Transcript
from symprob.render.style import Detail, Style
from symprob.render.text.json import as_json
from symprob.render.text.lines import TextWriter
from symprob.repl.entries import Entry
from symprob.repl.screen import listing
from symprob.repl.session import State
from symprob.terms.results import Result


class Answered(NamedTuple):
    result: Result
    state: State


def _in_turn(answers: Sequence[Answered]) -> Iterator[State | Result]:
    """Each result, after its state if the facts are not those of the result before."""
    for before, answered in zip((None, *answers), answers, strict=False):
        if answered.state.facts and (before is None or before.state.facts != answered.state.facts):
            yield answered.state
        yield answered.result


def displayed(mathematics: str) -> str:
    return f"\\[\n{mathematics}\n\\]"


def _text(answers: Sequence[Answered], detail: Detail) -> str:
    writer = TextWriter(detail, noun="fact")
    return "\n\n".join(
        "Facts\n" + writer.join(listing(item.facts)) if isinstance(item, State) else writer.text(item)
        for item in _in_turn(answers)
    )


def _passages(answers: Sequence[Answered], style: Style) -> Iterator[Passage]:
    """The facts are read again, to be shown as they were typed. They are listed afresh when one has been changed."""
    shown: list[Entry] = []
    model, transcript = Model(), Transcript()
    for result, state in answers:
        if state.facts[: len(shown)] != shown:
            shown, model, transcript = [], Model(), Transcript()
        for entry in state.facts[len(shown) :]:
            model.lines = entry.number - 1
            for statement in model.statements(entry.text, entry.span.source.name):
                model.take(statement)
                transcript.add(statement, model.knowledge)
        shown = state.facts
        yield from (*transcript.take(), Describer(style, transcript.places).passage(result))


def _json(answers: Sequence[Answered], detail: Detail) -> str:
    results = [as_json(answered.result, detail) for answered in answers]
    return json.dumps({"results": results}, indent=1, ensure_ascii=False)


def write(path: Path, answers: Sequence[Answered], detail: Detail) -> None:
    """In the format of the file's ending, which is one of `ENDINGS`."""
    kind = ENDINGS[path.suffix.lower()]
    if kind in ("text", "json"):
        write_text(path, (_text if kind == "text" else _json)(answers, detail) + "\n")
        return
    from symprob.render.typeset.documents import Output

    output, style = Output(path), Style(detail, noun="fact", trims=True)
    output.write(output.contents(kind, list(_passages(answers, style)), style))
