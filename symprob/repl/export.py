"""All the derivations of a session as one file, each after the facts that it cites."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from symprob.render.json import as_json
from symprob.render.latex import answer_latex, facts_latex
from symprob.render.text import Detail, TextWriter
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


def _latex(answers: Sequence[Answered], detail: Detail) -> str:
    blocks = (
        facts_latex(item.model.facts, item.model.knowledge.names.complement, "fact")
        if isinstance(item, State)
        else answer_latex(item, detail, "fact")
        for item in _in_turn(answers)
    )
    opening = r"\documentclass{article}", r"\usepackage{amsmath}", r"\begin{document}"
    return "\n".join((*opening, *map(displayed, blocks), r"\end{document}"))


def _json(answers: Sequence[Answered], detail: Detail) -> str:
    results = [as_json(answered.result, detail) for answered in answers]
    return json.dumps({"results": results}, indent=1, ensure_ascii=False)


FORMATS: dict[str, Callable[[Sequence[Answered], Detail], str]] = {".txt": _text, ".tex": _latex, ".json": _json}
