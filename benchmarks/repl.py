"""How soon the prompt appears, against `import sympy`, and how long stating a fact takes among 200."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import pexpect

from symprob.render.text.lines import TextWriter
from symprob.repl.interpreter import Interpreter
from symprob.repl.screen import Screen
from symprob.repl.terminal import FIRST_LINES, PROMPT

RUNS = 7
FACTS = 200
TIMED = 10


def import_sympy() -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import os, sympy; os._exit(0)"], check=True)
    return time.perf_counter() - start


def open_repl(home: str) -> tuple[float, float]:
    """Seconds to the prompt, and to the answer of a problem that is typed at once."""
    start = time.perf_counter()
    environment = os.environ | {"XDG_STATE_HOME": home, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    child = pexpect.spawn(sys.executable, ["-m", "symprob"], env=environment, encoding="utf-8")
    child.delaybeforesend = None
    child.expect_exact(PROMPT.strip())
    prompt = time.perf_counter() - start
    child.send("; ".join(FIRST_LINES) + "\r")
    child.expect_exact("≈")  # the answer's decimal
    answer = time.perf_counter() - start
    child.close(force=True)
    return prompt, answer


def start_up() -> None:
    with tempfile.TemporaryDirectory() as home:
        runs = [(import_sympy(), *open_repl(home)) for _ in range(RUNS)]
    baseline, prompt, answer = map(statistics.median, zip(*runs, strict=True))
    print(f"{'import sympy':<40}{baseline * 1000:8.0f} ms")
    print(f"{'first prompt (target: 1.5 times)':<40}{prompt * 1000:8.0f} ms {prompt / baseline:6.2f} times")
    print(f"{'first derivation':<40}{answer * 1000:8.0f} ms {answer / baseline:6.2f} times")


def unrelated(count: int) -> list[str]:
    return [f"P(e{i}) = {i + 1}/{count + 7}" for i in range(count)]


def small_problems(count: int) -> list[str]:
    problems = ((f"P(d{i}) = 0.01", f"P(t{i} | d{i}) = 0.9", f"P(t{i} | ~d{i}) = 0.1") for i in range(count))
    return [fact for problem in problems for fact in problem][:count]


def chain(count: int) -> list[str]:
    links = ((f"P(x{i + 1} | x{i}) = 0.7", f"P(x{i + 1} | ~x{i}) = 0.2") for i in range(count))
    return ["P(x0) = 0.5", *(fact for link in links for fact in link)][:count]


def features(count: int) -> list[str]:
    pairs = ((f"P(w{i} | spam) = 0.{i % 8 + 1}", f"P(w{i} | ~spam) = 0.0{i % 7 + 1}") for i in range(count))
    return ["P(spam) = 0.4", *(fact for pair in pairs for fact in pair)][:count]


def naive_bayes(count: int) -> list[str]:
    return [f"independent {', '.join(f'W{i}' for i in range(count // 2))} | Spam", *features(count - 1)]


class Quiet(Screen):
    def __init__(self) -> None:
        super().__init__(TextWriter)
        self.written: list[str] = []

    def write(self, text: str) -> None:
        self.written.append(text)


def stating(facts_of: Callable[[int], list[str]]) -> None:
    facts, screen = facts_of(FACTS + TIMED), Quiet()
    shell = Interpreter(screen, seconds=10)
    shell.enter("\n".join(facts[:FACTS]))
    times = []
    for fact in facts[FACTS:]:
        start = time.perf_counter()
        shell.enter(fact)
        times.append(time.perf_counter() - start)
    assert len(shell.session.state.facts) == len(facts) and shell.status == 0
    note = "  (not checked for conflicts)" if screen.written else ""
    name = facts_of.__name__.replace("_", " ")
    print(f"  {name:<38}{statistics.median(times) * 1000:8.1f} ms {max(times) * 1000:8.1f} ms at worst{note}")


if __name__ == "__main__":
    start_up()
    print(f"stating a fact among {FACTS} (target: 20 ms)")
    for model in (unrelated, small_problems, chain, features, naive_bayes):
        stating(model)
