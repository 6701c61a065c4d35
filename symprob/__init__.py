"""Exact probability with the steps shown, from whatever is known.

>>> import symprob
>>> symprob.Model("P(s | m) = 0.5; P(m) = 1/50000; P(s) = 1/20").ask("P(m | s)").value
1/5000
"""

from importlib import import_module
from typing import TYPE_CHECKING

from symprob.errors import InputError, InternalError, SymprobError

if TYPE_CHECKING:
    from symprob.api import Answer, Model, load

__version__ = "0.1.0"
__all__ = ["Answer", "InputError", "InternalError", "Model", "SymprobError", "load"]


def load_ipython_extension(shell: object) -> None:
    """`%load_ext symprob` gives the `%%symprob` cell magic."""
    import_module("symprob.repl.jupyter").register(shell)


def __getattr__(name: str) -> object:
    # SymPy takes a quarter of a second to import, which `symprob --help` should not pay.
    if name in __all__:
        return getattr(import_module("symprob.api"), name)
    raise AttributeError(f"module 'symprob' has no attribute {name!r}")
