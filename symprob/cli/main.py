"""The command line. It imports little, so that `--help` is quick."""

from __future__ import annotations

import gc
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from symprob import __version__
from symprob.cli import commands
from symprob.errors import InputError, InternalError

_DEFAULT = "repl"
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # A long distribution makes many, and few are in cycles.
_INTERRUPTED, _CLOSED_PIPE = 130, 141


def _dispatch(arguments: list[str]) -> int:
    names = [module.name for module in pkgutil.iter_modules(commands.__path__) if module.name != _DEFAULT]
    name = arguments[0] if arguments and arguments[0] in names else _DEFAULT
    command = import_module(f"{commands.__name__}.{name}")
    parser = command.parser()
    if name == _DEFAULT:
        summaries = (f"  {other:<8}{import_module(f'{commands.__name__}.{other}').__doc__}\n" for other in names)
        parser.epilog = f"commands (each has its own --help):\n{''.join(summaries)}\n{parser.epilog}"
        parser.add_argument("--version", action="version", version=f"symprob {__version__}")
    options = parser.parse_intermixed_args(arguments if name == _DEFAULT else arguments[1:])
    # Importing SymPy makes many objects and no garbage, so collecting meanwhile only costs time.
    if name != _DEFAULT and "sympy" not in sys.modules:  # The REPL imports it behind its first prompt.
        gc.disable()
        import_module("symprob.api")
        gc.freeze()
        gc.enable()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    return int(command.run(options))


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except InternalError as error:
        print(f"symprob: internal error: {error}", file=sys.stderr)
        return InternalError.status
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
        if isinstance(error, BrokenPipeError):
            return _CLOSED_PIPE
        print(f"symprob: cannot write the output: {error.strerror}", file=sys.stderr)
        return 2
    return status
