"""Textbook questions with their steps, and a cold start against `import sympy`."""

import compileall
import statistics
import subprocess
import sys
import time
from pathlib import Path

import symprob

ROOT = Path(__file__).parent.parent


def question_times():
    """Seconds for each exact answer in the worked problems, from the text to the printed derivation."""
    for path in sorted((ROOT / "tests" / "cases" / "rules").glob("*.prob")):
        try:
            count = len(symprob.load(path).questions)
        except symprob.InputError:
            continue
        for i in range(count):
            start = time.process_time()
            model = symprob.load(path)
            answer = model.answer(model.questions[i])
            if answer.status == "exact" and str(answer):
                yield time.process_time() - start, f"{path.name}:{answer.span.line}"


def wall_time(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    symprob.Model("P(x) = u; P(y | x) = 1/2; P(y | ~x) = 1/3").ask("P(x | y)").steps  # noqa: B018  (the imports)
    times = sorted(question_times())
    median = statistics.median(seconds for seconds, _ in times)
    worst, where = times[-1]
    print(f"{len(times)} questions with steps: median {median * 1e3:.1f} ms, worst {worst * 1e3:.0f} ms ({where})")
    compileall.compile_dir(Path(symprob.__file__).parent, quiet=1)  # as pip does for an installed package
    program = str(Path(sys.executable).with_name("symprob"))
    commands = {
        "import sympy": (sys.executable, "-c", "import sympy"),
        "first answer": (program, "run", str(ROOT / "examples" / "dentist.prob")),
        "--help": (program, "--help"),
    }
    rounds = [{name: wall_time(*command) for name, command in commands.items()} for _ in range(11)]
    medians = {name: statistics.median(found[name] for found in rounds) for name in commands}
    for name, seconds in medians.items():
        print(f"{name}: {seconds * 1e3:.0f} ms, {seconds / medians['import sympy']:.2f} times `import sympy`")


if __name__ == "__main__":
    main()
