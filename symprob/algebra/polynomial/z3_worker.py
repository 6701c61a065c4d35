"""The process that runs z3, one JSON line in and one out. It is a script, and the only place that imports z3."""

import json
import os
import queue
import sys
import threading
from typing import Any

import z3

# z3's time on one problem swings widely with its order of variables, so short tries come before long ones.
_FIRST_TRY_MS = 250


def _solver(quantified: bool, attempt: int) -> Any:
    if quantified:
        return z3.Then(
            z3.With("simplify", blast_distinct=True), "qe-light" if attempt % 2 else "skip", "nlqsat"
        ).solver()
    if attempt == 1:
        return z3.SolverFor("QF_NRA")
    return z3.With("qfnra-nlsat", seed=attempt, shuffle_vars=attempt > 0).solver()


def _value(value: Any) -> object:
    if z3.is_algebraic_value(value):
        return {"coefficients": [str(c) for c in value.poly()], "index": value.index()}
    return f"{value.numerator().as_string()}/{value.denominator().as_string()}"


def answer(request: dict[str, Any]) -> dict[str, Any]:
    assertions = z3.parse_smt2_string(request["text"])
    for attempt in range(60):
        solver = _solver(request["quantified"], attempt)
        solver.set("timeout", int(_FIRST_TRY_MS * 2 ** min(attempt / 2, 20)))
        solver.add(assertions)
        status = solver.check()
        if status == z3.unsat:
            return {"status": "unsat"}
        if status == z3.sat:
            model = solver.model()
            values = {name: _value(model.eval(z3.Real(name), model_completion=True)) for name in request["names"]}
            return {"status": "sat", "values": values}
    return {"status": "unknown"}


def _listen(requests: "queue.Queue[str]") -> None:
    for line in sys.stdin:
        requests.put(line)
    os._exit(0)  # The parent has gone, and z3 may be deep in a search.


def main() -> None:
    sys.set_int_max_str_digits(0)
    requests: queue.Queue[str] = queue.Queue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        print(json.dumps(answer(json.loads(requests.get()))), flush=True)


if __name__ == "__main__":
    main()
