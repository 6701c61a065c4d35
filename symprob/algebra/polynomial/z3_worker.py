"""The process that runs z3, one JSON line in and one out. It is a script, and the only place that imports z3."""

import json
import os
import queue
import sys
import threading
from collections.abc import Callable
from typing import Any

import z3

# z3's time on one problem swings widely with its order of variables, so short tries come before long ones.
_FIRST_TRY = 1_000_000


def _solver(quantified: bool, attempt: int, context: Any) -> Any:
    if quantified:
        first = z3.With("simplify", blast_distinct=True, ctx=context)
        return z3.Then(first, "qe-light" if attempt % 2 else "skip", "nlqsat", ctx=context).solver()
    if attempt == 1:
        return z3.SolverFor("QF_NRA", ctx=context)
    return z3.With("qfnra-nlsat", seed=attempt, shuffle_vars=attempt > 0, ctx=context).solver()


def _value(value: Any) -> object:
    if z3.is_algebraic_value(value):
        return {"coefficients": [str(c) for c in value.poly()], "index": value.index()}
    return f"{value.numerator().as_string()}/{value.denominator().as_string()}"


def answer(request: dict[str, Any], time_left: Callable[[], float] | None = None) -> dict[str, Any]:
    """A new context each time, and limits on steps and not on time, make the reply the same on every run.

    `time_left` is for a caller that cannot kill this.
    """
    context, spent = z3.Context(), 0
    assertions = z3.parse_smt2_string(request["text"], ctx=context)
    for attempt in range(60):
        solver = _solver(request["quantified"], attempt, context)
        solver.set("rlimit", int(min(_FIRST_TRY * 2 ** (attempt / 2), request["work"] - spent + 1, 2**31)))
        if time_left:
            if (seconds := time_left()) <= 0:
                break
            solver.set("timeout", int(min(seconds, 1e6) * 1000) + 1)
        solver.add(assertions)
        status = solver.check()
        spent = solver.statistics().get_key_value("rlimit count")
        if status == z3.unsat:
            return {"status": "unsat", "work": spent}
        if status == z3.sat:
            model = solver.model()
            found = (model.eval(z3.Real(name, context), model_completion=True) for name in request["names"])
            return {
                "status": "sat",
                "work": spent,
                "values": dict(zip(request["names"], map(_value, found), strict=True)),
            }
        if spent >= request["work"]:
            return {"status": "spent", "work": spent}
    return {"status": "unknown"}


def _listen(requests: "queue.Queue[str]") -> None:
    for line in sys.stdin:
        requests.put(line)
    os._exit(0)  # The parent has gone, and z3 may be deep in a search.


def main() -> None:
    if hasattr(sys, "set_int_max_str_digits"):  # Ubuntu 22.04's 3.11.0rc1 has neither this nor the limit.
        sys.set_int_max_str_digits(0)
    requests: queue.Queue[str] = queue.Queue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        print(json.dumps(answer(json.loads(requests.get()))), flush=True)


if __name__ == "__main__":
    main()
