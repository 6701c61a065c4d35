"""What every page of a site loads: Python, the editor, the fonts, our own scripts, and their licences."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symprob.render.typeset.html import style_sheet
from symprob.site.packs import Files, digest, files_in, packs, unzipped
from symprob.site.runtime import EDITOR, MODULES, WHEELS, Runtime, Say

_FONTS = {
    "math": ("@fontsource/stix-two-math", "stix-two-math-latin-400-normal"),
    "text": ("@fontsource/stix-two-text", "stix-two-text-latin-400-normal"),
    "italic": ("@fontsource/stix-two-text", "stix-two-text-latin-400-italic"),
    "bold": ("@fontsource/stix-two-text", "stix-two-text-latin-700-normal"),
}
_LICENCE = re.compile(r"\.dist-info/(licenses/|.*(LICEN[CS]E|COPYING|NOTICE))", re.I)
_PYODIDE = """\
Pyodide is used unchanged, under the Mozilla Public License 2.0: https://mozilla.org/MPL/2.0/
Its source is at https://github.com/pyodide/pyodide
It holds CPython, under the Python Software Foundation License: https://docs.python.org/3/license.html
"""


@dataclass(frozen=True)
class Assets:
    """They go in a `folder` that is named by their digest, so that no browser mixes those of two builds.

    `imports` is the editor's import map, and `engine` is what the worker is told.
    """

    files: Files
    folder: str
    imports: dict[str, str]
    engine: dict[str, Any]


def _entry(runtime: Runtime, name: str) -> bytes:
    exports = runtime.about(name)["exports"]
    return (runtime.module(name) / str(exports.get(".", exports)["import"])).read_bytes()


def _licences(runtime: Runtime) -> Iterator[str]:
    yield "This site holds the programs and fonts below, each under its own licence. Each package's source is published"
    yield "under its name and version, on npm or PyPI. python_flint holds FLINT, GMP and MPFR as shared libraries."
    for name, pin in MODULES.items():
        texts = [path.read_text(encoding="utf-8") for path in sorted(runtime.module(name).glob("LICENSE*"))]
        yield from (f"\n==== {name} {pin} ====\n", *([_PYODIDE] if name == "pyodide" else texts))
    for name, pin in WHEELS.items():
        found = unzipped(runtime.wheel(name), _LICENCE) or unzipped(runtime.wheel(name), re.compile("/METADATA$"))
        yield f"\n==== {name} {pin} ====\n"
        yield from (f"-- {path}\n{text.decode(errors='replace')}" for path, text in found.items())


def assets(runtime: Runtime, say: Say) -> Assets:
    pyodide, made = runtime.module("pyodide"), dict(packs(runtime, say))
    scripts = {name: f"editor/{name.lstrip('@').replace('/', '-')}.js" for name in EDITOR}
    files = {
        **files_in(Path(__file__).with_name("static")),
        **{path: _entry(runtime, name) for name, path in scripts.items()},
        **{f"packs/{pack.name}.pack": data for pack, data in made.items()},
        # Not every server knows the ending .mjs.
        **{f"pyodide/{name}.js": (pyodide / f"{name}.mjs").read_bytes() for name in ("pyodide", "pyodide.asm")},
        "pyodide/pyodide.asm.wasm": (pyodide / "pyodide.asm.wasm").read_bytes(),
        **{
            f"fonts/{k}.woff2": (runtime.module(m) / "files" / f"{f}.woff2").read_bytes()
            for k, (m, f) in _FONTS.items()
        },
        "results.css": style_sheet("@container (max-width: 620px)").encode(),
        "licences.txt": "\n".join(_licences(runtime)).encode("utf-8-sig"),
    }
    folder = f"symprob-{digest(files)}"
    engine = {
        "packs": {pack.name: {"modules": pack.modules, "size": len(data)} for pack, data in made.items()},
        "size": sum(len(data) for pack, data in made.items() if not pack.modules)
        + len(files["pyodide/pyodide.asm.wasm"]),
        "lock": {"info": json.loads((pyodide / "pyodide-lock.json").read_bytes())["info"], "packages": {}},
    }
    return Assets(files, folder, {name: f"./{folder}/{path}" for name, path in scripts.items()}, engine)
