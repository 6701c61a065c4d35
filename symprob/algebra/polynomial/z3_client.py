"""Asking z3. It overruns its own time-outs, so it lives in a process that can be killed, where there are processes."""

from __future__ import annotations

import atexit
import json
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import sympy
from flint import fmpq, fmpz

from symprob.algebra.polynomial.polynomials import Poly
from symprob.algebra.polynomial.systems import Constraint
from symprob.errors import LimitError
from symprob.limits import EffortError, TimeLimitError, check_time, effort_left, time_left
from symprob.terms.expressions import Expr
from symprob.terms.functions import to_fmpq, to_sympy

_X = sympy.Symbol("x")
# z3 counts its own steps. So many of them, or this share of a call, take about as long as a unit of effort.
_STEPS_A_UNIT, _UNITS_A_CALL = 250, 40
_GAVE_UP = "z3 gave up on these nonlinear facts"


class _Worker:
    def __init__(self) -> None:
        self.owner = os.getpid()
        script = str(Path(__file__).with_name("z3_worker.py"))
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [sys.executable, "-P", script],
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        self.replies: queue.Queue[str] = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()
        atexit.register(self.stop)

    def _listen(self) -> None:
        assert self.process.stdout is not None
        with self.process.stdout as lines:
            for line in lines:
                self.replies.put(line)
        self.replies.put('{"status": "stopped"}')

    def ask(self, request: dict[str, Any]) -> Any:
        assert self.process.stdin is not None
        try:
            print(json.dumps(request), file=self.process.stdin, flush=True)
            return json.loads(self.replies.get(timeout=min(max(time_left(), 0), threading.TIMEOUT_MAX)))
        except queue.Empty:
            raise TimeLimitError from None
        except OSError:
            return {"status": "stopped"}

    def stop(self) -> None:
        atexit.unregister(self.stop)
        if self.owner == os.getpid():
            self.process.kill()
            self.process.wait()
            assert self.process.stdin is not None
            with suppress(OSError):
                self.process.stdin.close()


_idle: list[_Worker] = []
_pool = threading.Lock()


def _in_a_worker(request: dict[str, Any]) -> Any:
    with _pool:
        _idle[:] = [worker for worker in _idle if worker.owner == os.getpid() and worker.process.poll() is None]
        worker = _idle.pop() if _idle else _Worker()
    try:
        reply = worker.ask(request)
        if reply["status"] == "stopped":
            raise LimitError(_GAVE_UP)
    except BaseException:
        worker.stop()
        raise
    with _pool:
        _idle.append(worker)
    return reply


def _in_this_process(request: dict[str, Any]) -> Any:
    """For a browser, where the page can end all of Python if z3 overruns."""
    from symprob.algebra.polynomial.z3_worker import answer

    return answer(request, time_left)


_send = _in_this_process if sys.platform == "emscripten" else _in_a_worker


def _ask(text: str, names: Sequence[str], quantified: bool) -> dict[str, Any] | None:
    check_time()
    work = min(effort_left(), 1e9) * _STEPS_A_UNIT
    reply = _send({"text": text, "names": names, "quantified": quantified, "work": work})
    if reply["status"] not in ("sat", "unsat", "spent"):
        check_time(0)
        raise LimitError(_GAVE_UP)
    check_time(_UNITS_A_CALL + reply["work"] / _STEPS_A_UNIT)
    if reply["status"] == "spent":
        raise EffortError
    values: dict[str, Any] | None = reply.get("values")
    return values


def solve(
    names: Sequence[str], assertions: Iterable[str], wanted: Sequence[str], *, quantified: bool = False
) -> list[Expr] | None:
    """Values of the `wanted` names that satisfy the SMT-LIB assertions, or None if there are none."""
    text = "".join(f"(declare-const {name} Real)" for name in names) + "".join(f"(assert {a})" for a in assertions)
    values = _ask(text, wanted, quantified)
    return None if values is None else [_read(values[name]) for name in wanted]


def _read(value: Any) -> Expr:
    if isinstance(value, str):
        return to_sympy(fmpq(value))
    poly = sympy.Poly([int(fmpz(c)) for c in reversed(value["coefficients"])], _X)
    return sympy.CRootOf(poly.sqf_part(), value["index"] - 1, radicals=False)


def numeral(value: fmpq) -> str:
    """With a decimal point: z3's procedure for quantifiers refuses a formula that has integers in it."""
    text = f"{abs(value)}.0" if value.q == 1 else f"(/ {abs(value.p)}.0 {value.q}.0)"
    return f"(- {text})" if value < 0 else text


def polynomial(poly: Poly) -> str:
    terms = (
        f"(* 1.0 {numeral(value)}{''.join(f' x{i}' * int(power) for i, power in enumerate(powers) if power)})"
        for powers, value in poly.terms()
    )
    return f"(+ 0.0 0.0 {' '.join(terms)})"


def assertion(constraint: Constraint) -> str:
    return f"({constraint.operator.replace('!=', 'distinct')} {polynomial(constraint.poly)} 0.0)"


def isolate(value: Expr) -> tuple[list[fmpq], fmpq, fmpq]:
    """A real algebraic number as its minimal polynomial, highest power first, and an interval with no other root."""
    poly = value.poly if isinstance(value, sympy.CRootOf) else sympy.minimal_polynomial(value, _X, polys=True)
    index = value.index if isinstance(value, sympy.CRootOf) else None
    intervals = [interval for interval, _ in poly.intervals(eps=sympy.Rational(1, 1000))]
    low, high = (
        intervals[index] if index is not None else next(pair for pair in intervals if pair[0] <= value <= pair[1])
    )
    return [to_fmpq(c) for c in poly.all_coeffs()], to_fmpq(low), to_fmpq(high)


def pinned(name: str, value: Expr) -> str:
    """The assertion that a name has this value."""
    if value.is_Rational:
        return f"(= {name} {numeral(to_fmpq(value))})"
    coefficients, low, high = isolate(value)
    horner = "0.0"
    for coefficient in coefficients:
        horner = f"(+ (* {horner} {name}) {numeral(coefficient)})"
    return f"(and (= {horner} 0.0) (<= {numeral(low)} {name} {numeral(high)}))"
