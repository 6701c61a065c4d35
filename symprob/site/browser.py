"""What the worker in the browser calls. Requests and replies are JSON."""

from __future__ import annotations

import gc
import json
import os
import signal
import sys
from base64 import b64decode
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path, PurePosixPath
from pkgutil import walk_packages
from shutil import rmtree
from tempfile import mkdtemp
from traceback import walk_stack
from types import FrameType

from symprob.errors import InputError

_LACKING = {"lxml": "A browser cannot read networks in XML. Save this one as BIF, or use `symprob run`."}


class PackNeeded(BaseException):
    """Like an interrupt, it passes every handler. The worker then fetches the pack, and makes the call again."""


class _Packs:
    """It is the last of the finders, so it hears only of modules that are not there yet."""

    def __init__(self, waiting: Mapping[str, Collection[str]]) -> None:
        self.homes = {module: pack for pack, modules in waiting.items() for module in modules}

    def find_spec(self, name: str, *_: object) -> None:
        if name in self.homes:
            raise PackNeeded(self.homes[name])


def _interrupt(_: int, frame: FrameType | None) -> None:
    """A module that is half imported may never load again, so an import goes on. The worker will signal again."""
    if not any("importlib" in caller.f_code.co_filename for caller, _line in walk_stack(frame)):
        raise KeyboardInterrupt


def start(waiting: str) -> None:
    """`waiting` has the modules of each pack that loads on demand."""
    gc.disable()  # Importing SymPy makes many objects and no garbage.
    _methods()
    gc.freeze()
    gc.enable()
    sys.meta_path.append(_Packs(json.loads(waiting)))
    signal.signal(signal.SIGINT, _interrupt)


def _keep(files: Mapping[str, str]) -> Iterator[None]:
    """Make these, which come in base 64, the only files that a problem can load."""
    previous = Path.cwd()
    os.chdir(mkdtemp(prefix="files"))
    if previous.name.startswith("files"):
        rmtree(previous)
    for name, data in files.items():
        path = Path(*(part for part in PurePosixPath(name).parts if part.strip("./")))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b64decode(data))
    yield None


def _warm() -> Iterator[None]:
    """While the visitor reads, import what the next questions may need. Other calls get in between two modules."""
    import_module("sympy.tensor.tensor")  # SymPy's first sum in letters imports it.
    for package in map(import_module, ("symprob.solve", "symprob.answers", "symprob.derive")):
        for module in walk_packages(package.__path__, f"{package.__name__}."):
            if module.name not in sys.modules:
                import_module(module.name)
                yield None


@cache
def _methods() -> dict[str, Callable[..., Iterator[object]]]:
    from symprob.site import playground

    own = playground.Playground()
    methods = (own.run, own.latex, own.offers, playground.colours, playground.decoded)
    return {"keep": _keep, "warm": _warm, **{method.__name__: method for method in methods}}


@cache
def _exercises(given: str) -> object:
    from symprob.site.practice import Exercises

    fields = json.loads(given)
    Path(fields["name"]).parent.mkdir(parents=True, exist_ok=True)  # The paths of its files start there.
    return Exercises(**fields)


def call(method: str, arguments: str, problem_set: str) -> Iterator[str]:
    """Each item of the reply, and then perhaps why there are no more. A practice page has a `problem_set`."""
    try:
        function = _methods().get(method) or getattr(_exercises(problem_set), method)
        for item in function(**json.loads(arguments)):
            yield json.dumps({"item": item})
    except PackNeeded as need:
        yield json.dumps({"needs": need.args[0]})
    except InputError as error:
        yield json.dumps({"failure": str(error)})
    except ModuleNotFoundError as error:
        yield json.dumps(
            {"failure": _LACKING.get(error.name or "", f"A browser lacks {error.name}, which this needs.")}
        )
