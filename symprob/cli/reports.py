"""Where the answers of `symprob run` go, in each format."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from symprob.cli.printing import style_of
from symprob.cli.terminal import takes_unicode, writer_for
from symprob.errors import InputError
from symprob.files import write_file, write_text
from symprob.render.blocks import Passage, Title
from symprob.render.describe import Describer
from symprob.render.formats import ENDINGS
from symprob.render.statements import Transcript
from symprob.render.text.json import Json, as_json, error_as_json
from symprob.render.text.lines import TextWriter

if TYPE_CHECKING:
    from symprob.language.parser import Node
    from symprob.language.variation import Values
    from symprob.model.knowledge import Knowledge
    from symprob.model.questions import Question
    from symprob.render.typeset.documents import Output
    from symprob.terms.pictures import Picture
    from symprob.terms.results import Result


class Report:
    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.output = Path(options.output) if options.output else None
        self.hides: bool = options.hide_solutions

    def address(self, key: str, student: str = "") -> None:
        """Say whose numbers these are."""
        from symprob.render.asking import for_variant

        self.show(for_variant(key, student, is_handout=self.hides))

    def show(self, passage: Passage) -> None:
        """A title or some wording."""

    def exercise(self, result: Result, question: Question) -> None:
        """A question without its answer."""
        raise NotImplementedError

    def start(self, name: str | None) -> None:
        """A new problem. It has a name if there are several."""

    def state(self, statement: Node, knowledge: Knowledge) -> None:
        """A statement has been taken."""

    def answer(self, result: Result, question: Question, values: Values) -> None:
        raise NotImplementedError

    def notice(self, text: str) -> None:
        print(f"note: {text}", file=sys.stderr)

    def error(self, error: InputError) -> None:
        print(error, file=sys.stderr)

    def finish(self, *, is_whole: bool) -> None:
        """A file is written only if all the input could be read."""
        raise NotImplementedError


class TextReport(Report):
    """On standard output, each answer comes as soon as it is known."""

    def __init__(self, options: Namespace) -> None:
        super().__init__(options)
        writer = TextWriter(options.detail) if self.output else writer_for(sys.stdout, options.detail)
        self.writer = replace(writer, notation=options.notation, numbers=options.numbers, digits=options.digits)
        self.blocks: list[str] = []
        self.heading = ""

    def start(self, name: str | None) -> None:
        self.heading = f"== {name} ==\n\n" if name else ""

    def answer(self, result: Result, question: Question, values: Values) -> None:
        self._write(self.writer.text(result), is_spaced=self.options.detail != "answer")

    def show(self, passage: Passage) -> None:
        self._write(self.writer.passage(passage), is_spaced=True)

    def _write(self, text: str, *, is_spaced: bool) -> None:
        gap = "\n" if self.blocks and (self.heading or is_spaced) else ""
        self.blocks.append(f"{gap}{self.heading}{text}\n")
        self.heading = ""
        if self.output is None:
            print(self.blocks[-1], end="", flush=True)

    def finish(self, *, is_whole: bool) -> None:
        if self.output and is_whole:
            write_text(self.output, "".join(self.blocks))


class JsonReport(Report):
    def __init__(self, options: Namespace) -> None:
        super().__init__(options)
        self.data: dict[str, list[Json | str]] = {"results": []}

    def answer(self, result: Result, question: Question, values: Values) -> None:
        own = {"points": float(question.points)} if question.points is not None else {}
        varied = {"variant": {name: value.name for name, value in values.items()}} if values else {}
        self.data["results"].append(as_json(result, self.options.detail) | own | varied)

    def exercise(self, result: Result, question: Question) -> None:
        from symprob.render.asking import exercise

        asked = Passage(exercise(question, result).blocks[:1], result.complement)
        self.data["results"].append({"label": result.label, "question": TextWriter(width=10**6).passage(asked)})

    def notice(self, text: str) -> None:
        super().notice(text)
        self.data.setdefault("notices", []).append(text)

    def error(self, error: InputError) -> None:
        super().error(error)
        self.data.setdefault("errors", []).append(error_as_json(error))

    def finish(self, *, is_whole: bool) -> None:
        text = json.dumps(self.data, indent=1, ensure_ascii=not (self.output or takes_unicode(sys.stdout))) + "\n"
        if self.output is None:
            print(text, end="")
        elif is_whole:
            write_text(self.output, text)


class PictureReport(Report):
    def __init__(self, options: Namespace) -> None:
        super().__init__(options)
        self.pictures: list[Picture] = []

    def answer(self, result: Result, question: Question, values: Values) -> None:
        if result.picture is None:
            print(writer_for(sys.stdout, self.options.detail).text(result) + "\n", flush=True)
        else:
            self.pictures.append(result.picture)

    def finish(self, *, is_whole: bool) -> None:
        """Of several pictures, the file gets the last, which `-e` can ask for."""
        from symprob.render.pictures import as_bytes

        assert self.output is not None
        if is_whole and not self.pictures:
            words = "`tree`, `table`, `venn`, `graph` or `plot`"
            raise InputError(f"{self.output}: there is no picture; ask for one with {words}")
        if is_whole:
            write_file(self.output, as_bytes(self.pictures[-1], self.output.suffix[1:].lower()))
            if self.pictures[1:]:
                self.notice(f"{self.output} has the last of the {len(self.pictures)} pictures; a .pdf would have all")


class TypesetReport(Report):
    """Statements are printed too, numbered so that the derivations can cite them."""

    def __init__(self, options: Namespace, kind: str) -> None:
        super().__init__(options)
        self.kind, self.style = kind, style_of(options)
        self.passages: list[Passage] = []
        self.transcript = Transcript()

    def start(self, name: str | None) -> None:
        self.show(Passage((Title(name),) if name else ()))
        self.transcript = Transcript()

    def show(self, passage: Passage) -> None:
        self.passages += [*self.transcript.take(), *[passage] * bool(passage.blocks)]

    def state(self, statement: Node, knowledge: Knowledge) -> None:
        self.transcript.add(statement, knowledge)

    def answer(self, result: Result, question: Question, values: Values) -> None:
        self.show(Describer(self.style, self.transcript.places).passage(result))

    def exercise(self, result: Result, question: Question) -> None:
        from symprob.render.asking import exercise

        self.show(exercise(question, result))

    def contents(self, output: Output) -> str | bytes:
        passages, width = [*self.passages, *self.transcript.take()], self.options.width
        if self.options.fragment:
            return output.writer(self.kind, self.style, width).fragment(passages) + "\n"
        return output.contents(self.kind, passages, self.style, width)

    def finish(self, *, is_whole: bool) -> None:
        from symprob.render.typeset.documents import Output

        if not is_whole:
            return
        contents = self.contents(output := Output(self.output))
        if self.output:
            output.write(contents)
        elif isinstance(contents, str) and takes_unicode(sys.stdout):
            print(contents, end="")
        else:  # These formats are UTF-8, whatever the terminal is.
            sys.stdout.buffer.write(contents.encode() if isinstance(contents, str) else contents)


def report_for(options: Namespace) -> Report:
    ending = Path(options.output or "").suffix.lower()
    if ending in (".png", ".svg") and not (options.format or options.beamer or options.fragment):
        if options.hide_solutions:
            raise InputError(f"symprob run: a handout is a document, such as a .pdf, and not a {ending}")
        return PictureReport(options)
    kind = options.format or ENDINGS.get(ending) or ("latex" if options.beamer or options.fragment else "text")
    if options.beamer and kind != "latex":
        raise InputError(f"symprob run: --beamer makes LaTeX, not {kind}")
    if options.fragment and kind in ("text", "json", "pdf"):
        raise InputError(f"symprob run: --fragment is for latex, markdown, html or typst, not {kind}")
    if kind == "pdf" and not options.output and sys.stdout.isatty():
        raise InputError("symprob run: a PDF needs a file; add -o OUT.pdf")
    if kind == "json" or (kind == "text" and not options.hide_solutions):
        return TextReport(options) if kind == "text" else JsonReport(options)
    return TypesetReport(options, "beamer" if options.beamer else kind)
