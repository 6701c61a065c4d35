"""A whole site: the playground, and a practice page for each set."""

from __future__ import annotations

import json
import os
import re
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from symprob.errors import InputError
from symprob.language.sets import Problem
from symprob.language.symbols import SYMBOLS
from symprob.sets.pages import layout
from symprob.sets.problems import ProblemSet
from symprob.site import gallery, runtime
from symprob.site.assets import Assets, assets
from symprob.site.folder import write_site
from symprob.site.playground import Playground, colours
from symprob.site.practice import Exercises
from symprob.site.steps import USUAL_WIDTH

# The row of keys: first what a phone's keyboard hides, then signs by the commands that also give them.
_KEYS = {"P()": "probability", "|": "given", "=": "equals", "~": "is distributed as"}
_SIGNS = ("and", "or", "not", "perp", "cap", "cup", "le", "ge", "ne", "in", "propto", "theta")


def _digest(source: ProblemSet, problem: Problem, files: dict[str, str]) -> str:
    """A student's progress is kept for as long as the problem stays as it is."""
    texts = [span.text for span in (*problem.conventions, *problem.parts)]
    return sha256(ascii((texts, source.prose(problem, source.values(problem, None)), files)).encode()).hexdigest()[:12]


def _practice(path: Path) -> dict[str, Any]:
    """All that a set's page holds. Its wording is set here, so the browser needs no Markdown, LaTeX or Typst."""
    source = ProblemSet.load(path)
    prose = [layout(source, problem) for problem in source.problems]
    exercises = Exercises(source.document.text, source.name, prose)
    for file in (file for file in source.files if not file.is_relative_to(path.parent)):
        raise InputError(f"{path}: a browser cannot find {file}; name it by its path from the set's folder")
    own, *files = (Path(os.path.abspath(each)) for each in (path, *source.files))
    top = Path(os.path.commonpath([each.parent for each in (own, *files)]))
    held = gallery.in_base_64(files, top)
    problems: list[dict[str, Any]] = [
        {
            "number": problem.number,
            "heading": problem.heading or source.title,
            "varies": problem.varies,
            "digest": _digest(source, problem, held),
            "first": exercises.first(i),
        }
        for i, problem in enumerate(source.problems)
    ]
    if not any(problem["first"]["parts"] for problem in problems):
        raise InputError(
            f"{path}: there is no question to practise; ask one on a line of its own, as in `(a) P(a | b)`"
        )
    return {
        "title": source.title,
        "problems": problems,
        "set": {"text": source.document.text, "name": own.relative_to(top).as_posix(), "prose": prose},
        "files": held,
    }


def _page_names(paths: Sequence[Path]) -> dict[str, Path]:
    names: dict[str, Path] = {}
    for path in paths:
        if (name := "practice-{}.html".format(re.sub(r"\W+", "-", path.stem.lower()))) in names:
            raise InputError(f"{names[name]} and {path} would both become {name}; rename one")
        names[name] = path
    return names


def _playground() -> dict[str, Any]:
    opening = gallery.opening()
    lines = opening["text"].split("\n")
    return {
        "opening": opening,
        "items": [item for item in Playground().run(opening["text"], USUAL_WIDTH) if item["kind"] == "answer"],
        "colours": list(zip(lines, next(colours(lines)), strict=True)),
        "gallery": list(gallery.gallery()),
    }


def _pages(made: Assets, sets: dict[str, dict[str, Any]]) -> dict[str, bytes]:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    import_map = json.dumps({"imports": made.imports})
    shared = {
        "assets": made,
        "import_map": import_map,
        "import_hash": b64encode(sha256(import_map.encode()).digest()).decode(),
        "keys": _KEYS | {SYMBOLS[name]: f"\\{name}" for name in _SIGNS},
        "guide": gallery.GUIDE.items(),
        "sets": sets,
    }
    pages = {"index.html": ("playground", _playground())} | {name: ("practice", own) for name, own in sets.items()}
    return {
        name: templates.get_template(f"{kind}.html.jinja").render(shared, name=name, data=data).encode()
        for name, (kind, data) in pages.items()
    }


def build(paths: Sequence[Path], folder: Path, given: Path | None, say: runtime.Say) -> list[str]:
    """Write the site, and give the names of its pages. The sets are read first, since the runtime may take a while."""
    sets = {name: _practice(path) for name, path in _page_names(paths).items()}
    try:
        made = assets(runtime.given(given) if given else runtime.fetched(say), say)
        pages = _pages(made, sets)
        write_site(folder, {f"{made.folder}/{name}": data for name, data in made.files.items()} | pages)
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}") from None
    return list(pages)
