"""The pinned programs that a site is made of. npm and pip fetch them once."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from platformdirs import user_cache_path

from symprob.errors import InputError

EDITOR = {
    "@codemirror/autocomplete": "6.20.4",
    "@codemirror/commands": "6.11.2",
    "@codemirror/language": "6.13.2",
    "@codemirror/lint": "6.9.8",
    "@codemirror/state": "6.7.6",
    "@codemirror/streamparser": "6.0.0",
    "@codemirror/view": "6.45.0",
    "@lezer/common": "1.5.7",
    "@lezer/highlight": "1.2.5",
    "@lezer/lr": "1.4.15",
    "@marijn/find-cluster-break": "1.0.4",
    "crelt": "1.0.7",
    "style-mod": "4.1.5",
    "w3c-keyname": "2.2.8",
}
MODULES = EDITOR | {"pyodide": "314.0.8", "@fontsource/stix-two-math": "5.3.0", "@fontsource/stix-two-text": "5.3.0"}
WHEELS = {
    "beautifulsoup4": "4.15.0",
    "et_xmlfile": "2.0.0",
    "lark": "1.3.1",
    "markdown_it_py": "4.4.0",
    "mdurl": "0.1.2",
    "mpmath": "1.3.0",
    "numpy": "2.6.0",
    "openpyxl": "3.1.5",
    "platformdirs": "4.16.0",
    "python_flint": "0.9.0",
    "rich": "15.0.0",
    "soupsieve": "4.1.6",
    "sympy": "1.14.0",
    "typing_extensions": "4.16.0",
    "z3_solver": "5.3.3.0",
}
_PLATFORM = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14", "--only-binary=:all:")
PINS = sha256(repr((MODULES, WHEELS, _PLATFORM)).encode()).hexdigest()[:12]
_OFFLINE = "With no network, give --runtime a copy of the runtime folder from another machine."

Say = Callable[[str], None]


def cache_folder() -> Path:
    return user_cache_path("symprob") / "site"


@dataclass(frozen=True)
class Runtime:
    """A folder with npm's `node_modules` and pip's `wheels`."""

    folder: Path

    def module(self, name: str) -> Path:
        return self.folder / "node_modules" / name

    def about(self, name: str) -> dict[str, Any]:
        """The module's package.json, or nothing if it cannot be read."""
        try:
            return dict(json.loads((self.module(name) / "package.json").read_bytes()))
        except (OSError, ValueError):
            return {}

    def wheel(self, name: str) -> Path:
        return self._wheels(name)[0]

    def _wheels(self, name: str) -> list[Path]:
        found = sorted((self.folder / "wheels").glob(f"{name}-{WHEELS[name]}-*.whl"))
        return [path for path in found if path.stem.endswith(("-any", _PLATFORM[1]))]

    def missing(self) -> list[str]:
        modules = (f"{name}@{pin}" for name, pin in MODULES.items() if self.about(name).get("version") != pin)
        return [*modules, *(f"{name}=={pin}" for name, pin in WHEELS.items() if not self._wheels(name))]


def given(folder: Path) -> Runtime:
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder")
    if missing := Runtime(folder).missing():
        advice = "Leave out --runtime to fetch them. A runtime has npm's packages in node_modules, and pip's in wheels."
        raise InputError(f"{folder}: this runtime lacks {', '.join(missing)}.\n{advice}")
    return Runtime(folder.resolve())


def fetched(say: Say) -> Runtime:
    """The cached runtime. It is put in place whole, so a download that is cut short leaves nothing behind."""
    runtime = Runtime(cache_folder() / f"runtime-{PINS}")
    if not runtime.missing():
        return runtime
    npm = program("npm", "to fetch the runtime")
    say(f"Fetching the runtime, once, into {runtime.folder}")
    cache_folder().mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=cache_folder()) as name:
        draft = Path(name, "runtime")
        draft.mkdir()
        (draft / "package.json").write_text(json.dumps({"private": True, "dependencies": MODULES}))
        quiet = ("--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", "--fetch-retries=0")
        run([npm, "install", *quiet], draft, f"npm could not fetch the runtime. {_OFFLINE}")
        pip = (sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-deps")
        pins = (f"{name}=={pin}" for name, pin in WHEELS.items())
        run([*pip, *_PLATFORM, "-d", "wheels", *pins], draft, f"pip could not fetch the runtime. {_OFFLINE}")
        if runtime.missing():  # Another build may have been quicker.
            shutil.rmtree(runtime.folder, ignore_errors=True)
            draft.rename(runtime.folder)
    return runtime


def program(name: str, purpose: str) -> str:
    if path := shutil.which(name):
        return path
    raise InputError(f"symprob site needs `{name}` {purpose}, and it is not on the PATH. It comes with Node.js.")


def run(command: Sequence[str | Path], folder: Path, failure: str) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        said = [line[:200] for line in done.stderr.splitlines() if line.strip()][-6:]
        raise InputError("\n  ".join((f"symprob site: {failure} It said:", *said)))
