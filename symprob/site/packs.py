"""Python's packages as the browser gets them: trimmed, compiled beforehand, and in packs that load when needed."""

from __future__ import annotations

import lzma
import re
import tarfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from importlib import resources
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from symprob.errors import InputError
from symprob.files import write_file
from symprob.site.runtime import PINS, Runtime, Say, cache_folder, program, run

Files = Mapping[str, bytes]
_HERE = Path(__file__).parent
_UNUSED = re.compile(r"(^|/)(tests?|benchmarks|include|f2py)/|\.(dist-info|data)/|\.(pyi|pxd|pyx|a|h)$|\.so\.[\d.]+$")
_OWN_UNUSED = re.compile(r"__pycache__|^symprob/(cli|quiz|site/static|site/templates)/")
# symprob calls none of these, but SymPy may.
_RARE = ("categories", "codegen", "crypto", "diffgeom", "holonomic", "liealgebras", "stats", "testing")
_RARE_PARTS = (
    *(f"sympy.{name}" for name in (*_RARE, "vector", "parsing.autolev", "parsing.latex")),
    *(f"sympy.physics.{name}" for name in ("biomechanics", "continuum_mechanics", "control", "mechanics", "optics")),
    *("sympy.physics.quantum", "sympy.physics.vector"),
)
_MARKING = ("symprob.homework", "symprob.notes", "symprob.sets")


class Pack(NamedTuple):
    """A pack with `modules` is loaded when one of them is imported, and any other at the start.

    `level` is that of Python's -O, where 2 drops the docstrings. With None, the pack keeps its source.
    """

    name: str
    wheels: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()
    level: int | None = 0


PACKS = (
    Pack("sympy", ("sympy", "mpmath"), level=2),
    Pack("symprob"),
    Pack("python", level=2),
    Pack("numpy", ("numpy",), ("numpy",)),
    Pack("flint", ("python_flint",)),
    Pack("parser", ("lark", "platformdirs", "rich"), level=2),
    Pack("marking", (), _MARKING),
    Pack("z3", ("z3_solver",), ("z3",)),
    Pack("encodings", ("beautifulsoup4", "soupsieve", "typing_extensions"), ("bs4",)),
    Pack("markdown", ("markdown_it_py", "mdurl"), ("markdown_it",)),
    Pack("workbooks", ("openpyxl", "et_xmlfile"), ("openpyxl",), level=None),
    Pack("rare", ("sympy",), _RARE_PARTS, level=None),
)


def unzipped(path: Path, wanted: re.Pattern[str] | None = None) -> dict[str, bytes]:
    try:
        with ZipFile(path) as archive:
            names = (name for name in archive.namelist() if not name.endswith("/"))
            return {n: archive.read(n) for n in names if (wanted.search(n) if wanted else not _UNUSED.search(n))}
    except (BadZipFile, OSError) as error:
        raise InputError(f"{path}: this part of the runtime cannot be read: {error}") from None


def files_in(folder: Path, prefix: str = "") -> dict[str, bytes]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    return {prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def digest(files: Files) -> str:
    return sha256(repr([(name, sha256(files[name]).digest()) for name in sorted(files)]).encode()).hexdigest()[:12]


def _own_files() -> dict[str, bytes]:
    """In a checkout the grammar is beside the package, and not in it."""
    files = files_in(_HERE.parent, "symprob/") | files_in(
        Path(str(resources.files("symprob.grammar"))), "symprob/grammar/"
    )
    return {name: data for name, data in files.items() if not _OWN_UNUSED.search(name) and "/examples/" not in name}


def _share(pack: Pack, files: Files) -> dict[str, bytes]:
    """Where two packs divide a package, the part that is this one's."""
    parts = tuple(name.replace(".", "/") + end for name in (*_RARE_PARTS, *_MARKING) for end in ("/", ".py"))
    is_part = any("." in name for name in pack.modules)
    return {name: data for name, data in files.items() if name.startswith(parts) == is_part}


def _sources(pack: Pack, runtime: Runtime) -> Files:
    if pack.name == "python":
        return unzipped(runtime.module("pyodide") / "python_stdlib.zip")
    return _share(pack, {n: data for wheel in pack.wheels for n, data in unzipped(runtime.wheel(wheel)).items()})


def _compiled(pack: Pack, files: Files, runtime: Runtime) -> Files:
    """Bytecode is for one version of Python, so the browser's own Python makes it, under Node.js."""
    if pack.level is None:
        return files
    node = program("node", "to compile Python for the browser")
    with TemporaryDirectory() as name:
        for path, data in files.items():
            Path(name, path).parent.mkdir(parents=True, exist_ok=True)
            Path(name, path).write_bytes(data)
        helpers = map(runtime.wheel, ("lark", "platformdirs") if pack.name == "symprob" else ())
        command: list[str | Path] = [
            node,
            _HERE / "compile.mjs",
            runtime.module("pyodide"),
            name,
            str(pack.level),
            *helpers,
        ]
        run(command, runtime.folder, f"Node.js could not compile {pack.name} for the browser.")
        return {path: data for path, data in files_in(Path(name)).items() if not path.endswith(".py")}


def _archive(pack: Pack, files: Files) -> bytes:
    """Pyodide takes its standard library as a zip. The rest are tars, which xz makes a third smaller than gzip."""
    out = BytesIO()
    if pack.name == "python":
        with ZipFile(out, "w") as library:
            for name, data in files.items():
                library.writestr(ZipInfo(name), data, ZIP_DEFLATED)
        return out.getvalue()
    with tarfile.open(fileobj=out, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, BytesIO(data))
    return lzma.compress(out.getvalue(), preset=4)


def packs(runtime: Runtime, say: Say) -> Iterator[tuple[Pack, bytes]]:
    """Each is kept in the cache, under a digest of all that goes into it."""
    own, folder = _own_files(), cache_folder() / "packs"
    recipe = {name: (_HERE / name).read_bytes() for name in ("packs.py", "compile.mjs")} | {"pins": PINS.encode()}

    def own_share(pack: Pack) -> Files:
        return _share(pack, own) if pack.name in ("symprob", "marking") else {}

    def make(pack: Pack) -> None:
        data = _archive(pack, _compiled(pack, own_share(pack) or _sources(pack, runtime), runtime))
        for stale in set(folder.glob(f"{pack.name}-*")) - {paths[pack]}:
            stale.unlink(missing_ok=True)
        write_file(paths[pack], data)

    paths = {pack: folder / f"{pack.name}-{digest({**recipe, **own_share(pack)})}" for pack in PACKS}
    if needed := [pack for pack in PACKS if not paths[pack].exists()]:
        say(f"Compiling for the browser: {', '.join(pack.name for pack in needed)}")
        folder.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(make, needed))
    return ((pack, path.read_bytes()) for pack, path in paths.items())
