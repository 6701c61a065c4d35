"""Each feature with its derivation, through each interface, at a usual size and at ten times it."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from notes import PROGRAM
from textbook import wall_time

import symprob


def bayes(n):
    likelihoods = "".join(f"P(e{i} | h) = 0.{61 + i % 30}; P(e{i} | ~h) = 0.{21 + i % 30}\n" for i in range(n))
    signs = ", ".join(f"e{i}" for i in range(n))
    return f"P(h) = 0.1\n{likelihoods}independent {signs} | H\nP(h | {signs})"


def bounds(n):
    return "".join(f"P(a{i + 1} | a{i}) = 0.9; P(a{i}) = 0.5\n" for i in range(n)) + f"P(a{n} | a0)"


def chain(n):
    moves = f"for i in 1..{n - 1}: P(X[t+1] = i + 1 | X[t] = i) = 0.4; P(X[t+1] = i - 1 | X[t] = i) = 0.6"
    ends = f"P(X[t+1] = 0 | X[t] = 0) = 1; P(X[t+1] = {n} | X[t] = {n}) = 1"
    wait = f"T := first(X[t] in {{0, {n}}} for t in 0..)"
    return f"markov X in 0..{n}\n{moves}\n{ends}\n{wait}\nE[T | X[0] = 2]"


def filtering(n):
    tables = "P(r[0]) = 0.5; P(r[t] | r[t-1]) = 0.7; P(r[t] | ~r[t-1]) = 0.3\n"
    tables += "P(u[t] | r[t]) = 0.9; P(u[t] | ~r[t]) = 0.2"
    return f"for t in 1..: network R[t-1] -> R[t] -> U[t]\n{tables}\nP(R[{n}] | u[1..{n}])"


def dice(n):
    return f"D[1..{n}] ~ Uniform(1..6)\nS := sum(D[1..{n}])\nP(S = {7 * n // 2})\nP(S > {4 * n})\nVar[S]"


# Each has its usual size.
FEATURES = {
    "Bayes' rule with n signs": (bayes, 4),
    "bounds along n links": (bounds, 3),
    "a sum of n dice, three questions": (dice, 10),
    "Binomial(n, 0.3), three questions": (
        lambda n: f"X ~ Binomial({n}, 0.3)\nP(X = {3 * n // 10})\nP(X <= {n // 4})\nVar[X]",
        100,
    ),
    "P(X) on n values": (lambda n: f"X ~ Uniform(1..{n})\nP(X)", 10_000),
    "no repeat among n draws": (lambda n: f"B[1..{n}] ~ Uniform(1..365)\nP(distinct(B[1..{n}]))", 20),
    "a tail of Poisson(n)": (lambda n: f"N ~ Poisson({n})\nP(N > {n + 3})", 20),
    "a sum of n normals": (lambda n: f"X[1..{n}] ~ Normal(2, sd = 3)\nP(sum(X[1..{n}]) > {2 * n + 1})", 5),
    "a Beta prior and n trials": (lambda n: f"q ~ Beta(2, 3)\nK ~ Binomial({n}, q)\nP(q | K = {n // 3})", 30),
    "a wait among n states": (chain, 5),
    "filtering over n steps": (filtering, 5),
    "a decision on n outcomes": (
        lambda n: f"decision A in 1..3\nW ~ Uniform(1..{n})\nutility U := A W - A^2\nbest(A)\nVPI(W)",
        6,
    ),
    "the entropy of n values": (lambda n: f"X ~ Binomial({n}, 1/2)\nH(X)", 4),
}


def in_python(text):
    start = time.perf_counter()
    answers = symprob.Model().run(text)
    assert all(answer.status in ("exact", "undetermined") and str(answer) for answer in answers), text
    return time.perf_counter() - start


def in_the_repl(text):
    start = time.perf_counter()
    subprocess.run([PROGRAM], input=text.encode(), check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    baseline = min(wall_time(sys.executable, "-c", "import sympy") for _ in range(5))
    print(f"`import sympy`: {baseline:.2f} s. Seconds in Python, on the command line and in the REPL:")
    with tempfile.TemporaryDirectory() as folder:
        for name, (problem, usual) in FEATURES.items():
            in_python(problem(usual + 2))  # the imports
            for size in (usual, 10 * usual):
                Path(folder, "a.prob").write_text(text := problem(size))
                times = in_python(text), wall_time(PROGRAM, "run", Path(folder, "a.prob")), in_the_repl(text)
                shown = ", ".join(f"{seconds:.2f}" for seconds in times)
                print(f"{name}, n = {size}: {shown}; at most {max(times) / baseline:.1f} times `import sympy`")


if __name__ == "__main__":
    main()
