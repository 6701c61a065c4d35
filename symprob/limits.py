"""How much symprob takes on. docs/limits.md explains each figure."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

from symprob.errors import LimitError

TIME_LIMIT = 10.0
MAX_FILE_BYTES = 20_000_000
MAX_NESTING = 100
MAX_DIGITS = 1_000_000
MAX_DEGREE = 1_000
MAX_VALUES = 100_000
MAX_ROWS = 100_000
MAX_ATOMS = 1 << 18
MAX_MATRIX = 30_000_000
MAX_UNKNOWNS = 600
MAX_TERMS = 50_000
MAX_STATES = 2_000_000
MAX_REPEATS = 100_000
MAX_WITNESS_ROWS = 4_096

_deadline: ContextVar[float] = ContextVar("deadline", default=inf)


class TimeLimitError(LimitError):
    def __init__(self) -> None:
        super().__init__("the time limit came first")


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Allow the block this long, or what is left of an enclosing limit if that is less."""
    token = _deadline.set(min(_deadline.get(), monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


class Budget:
    """Seconds that several pieces of work share, whenever each is done."""

    def __init__(self, seconds: float) -> None:
        self.left = seconds

    def spend(self, at_most: float = inf, at_least: float = 0) -> "_Spending":
        return _Spending(self, max(min(self.left, at_most), at_least))


class _Spending:
    """A class, since every question enters two, and `contextmanager` would be a tenth of a quick answer's time."""

    def __init__(self, budget: Budget, seconds: float) -> None:
        self._budget, self._seconds = budget, seconds

    def __enter__(self) -> None:
        self._start = monotonic()
        self._token = _deadline.set(min(_deadline.get(), self._start + self._seconds))

    def __exit__(self, *_: object) -> None:
        _deadline.reset(self._token)
        self._budget.left -= monotonic() - self._start


def time_left() -> float:
    return _deadline.get() - monotonic()


def check_time() -> None:
    if monotonic() > _deadline.get():
        raise TimeLimitError
