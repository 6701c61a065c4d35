"""Networks, dice and text against pgmpy, pyAgrum, Lea and icepool. Needs `pip install ".[bench]"`.

Times are CPU time on one thread. symprob is timed on a loaded model, by `probability`, which is the call that the
peers have, and from a question's text. Every question is new to the model, and every answer is checked against each
peer's.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import gc
import gzip
import tempfile
import time
import tracemalloc
from fractions import Fraction
from graphlib import TopologicalSorter
from itertools import accumulate
from math import prod
from pathlib import Path
from random import Random
from statistics import geometric_mean, median

import peers

import symprob
from symprob.errors import Source
from symprob.language.formats.bif import read_bif
from symprob.language.words import OPERATOR_WORDS

NETWORKS = (
    *("asia", "cancer", "earthquake", "survey", "sachs", "child", "alarm", "insurance", "water"),
    *("hailfinder", "hepar2", "win95pts", "andes", "pigs", "pathfinder", "barley", "mildew"),
)
COMPARISONS = {
    "pgmpy": "three evidence variables, against pgmpy's VariableElimination",
    "pyAgrum": "the same, against pyAgrum's faster engine",
    "leaves": "all leaves observed, against pgmpy",
    "text pgmpy": "three evidence variables from text, against pgmpy",
    "text pyAgrum": "the same, against pyAgrum",
    "Lea": "against Lea with fractions, where it finishes",
    "load pgmpy": "loading BIF, against pgmpy",
    "load pyAgrum": "loading BIF, against pyAgrum",
}
WARM_UP = 2


def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def best_of(repeats, work, *arguments):
    return min((timed(work, *arguments) for _ in range(repeats)), key=lambda run: run[0])


def peak_megabytes(work, *arguments):
    tracemalloc.start()
    work(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def fractions(rows):
    return [Fraction(value.p, value.q) for value in rows.values()]


def random_queries(nodes, count, random, *, all_leaves):
    """Distinct queries, fewer if the network has no more. The evidence is drawn from the network, so it is possible."""
    leaves = sorted(nodes.keys() - {parent for node in nodes.values() for parent in node.parents})
    queries = {}
    for _ in range(5 * count):
        outcome = {}
        for name, node in nodes.items():
            row, size = 0, len(node.values)
            for parent in node.parents:
                row = row * len(nodes[parent].values) + outcome[parent]
            outcome[name] = random.choices(range(size), node.weights[row * size : (row + 1) * size])[0]
        observed = leaves if all_leaves else sorted(random.sample(list(nodes), 3))
        target = random.choice([name for name in nodes if name not in observed])
        evidence = {name: nodes[name].values[outcome[name]] for name in observed}
        queries[question(target, evidence)] = target, evidence
        if len(queries) == count:
            break
    return queries


def question(target, evidence):
    def spelt(name):
        return name if name.isidentifier() and name not in OPERATOR_WORDS else f'"{name}"'

    return f"P({spelt(target)} | {', '.join(f'{spelt(name)} = {spelt(value)}' for name, value in evidence.items())})"


def each(work, arguments):
    """The time and result for each argument, but for the first few, which only warm up."""
    gc.collect()
    return zip(*[timed(work, argument) for argument in arguments][WARM_UP:], strict=True)


def race(model, queries, rivals):
    """Our times and exact answers, and each rival's total time."""
    times, answers = each(lambda query: model.probability(query[0], given=query[1]).value, queries.values())
    answers, totals = list(map(fractions, answers)), []
    for rival in rivals:
        theirs, results = each(rival, queries.values())
        for text, ours, result in zip(list(queries)[WARM_UP:], answers, results, strict=True):
            assert all(abs(a - b) < 1e-6 for a, b in zip(ours, result, strict=True)), text
        totals.append(sum(theirs))
    return times, answers, totals


def against_lea(nodes, queries, times, answers):
    """The ratio over the queries that Lea finishes in a second. It gets no more once three have taken longer."""
    rival, finished, missed = peers.lea_engine(nodes), [], 0
    for query, ours, answer in zip(queries, times, answers, strict=False):
        prepared = rival(query)
        try:
            with peers.deadline(1):
                spent, theirs = timed(prepared)
        except TimeoutError:
            if (missed := missed + 1) == 3:
                break
            continue
        assert theirs == answer, query
        finished.append((spent, ours))
    return sum(spent for spent, _ in finished) / sum(ours for _, ours in finished) if finished else None


def measure(name, folder, options):
    path = folder / f"{name}.bif"
    path.write_bytes(gzip.decompress(peers.network_file(name).read_bytes()))
    repeats = 3 if path.stat().st_size < 100_000 else 1
    load, model = best_of(repeats, symprob.load, path)
    load_pgmpy, reference = timed(peers.load_pgmpy, path)
    load_pyagrum, loaded = best_of(repeats, peers.load_pyagrum, path)
    row = {"load pgmpy": load_pgmpy / load, "load pyAgrum": load_pyagrum / load if loaded else None}

    declared = {node.name: node for node in read_bif(Source(path.read_text())).nodes}
    nodes = {v: declared[v] for v in TopologicalSorter({v: n.parents for v, n in declared.items()}).static_order()}
    random, pgmpy = Random(f"{options.seed} {name}"), peers.pgmpy_engine(reference)
    queries = random_queries(nodes, WARM_UP + (30 if options.quick else 100), random, all_leaves=False)
    times, answers, (slow, *fast) = race(model, queries, [pgmpy, *peers.pyagrum_engines(reference)])
    row |= {"ms": 1000 * sum(times) / len(times), "pgmpy": slow / sum(times), "pyAgrum": min(fast) / sum(times)}
    fresh = symprob.load(path)
    from_text, same = each(lambda text: fresh.ask(text).value, queries)
    assert list(map(fractions, same)) == answers
    row |= {"text pgmpy": slow / sum(from_text), "text pyAgrum": min(fast) / sum(from_text)}
    some = list(queries.values())[WARM_UP:][: 0 if options.quick else 10]
    row["Lea"] = against_lea(nodes, some, times, answers) if some else None

    asked = queries
    queries = random_queries(nodes, WARM_UP + (3 if options.quick else 10), random, all_leaves=True)
    queries = {text: query for text, query in queries.items() if text not in asked}
    times, _, (slow,) = race(model, queries, [pgmpy])
    row |= {"leaves": slow / sum(times), "longest s": max(times)}
    longest = list(queries)[WARM_UP + times.index(max(times))]
    row["MB"] = None if options.quick else peak_megabytes(symprob.load(path, time_limit=99).ask, longest)
    return row


def dice():
    text = "for i in 1..100: D[i] ~ Uniform(1..6)\nS := sum(D[i] for i in 1..100)"
    runs = []
    for _ in range(7):
        told, model = timed(symprob.Model, text)
        asked, ours = timed(lambda model=model: model.ask("P(S)").value)
        rival, (counts, total) = timed(peers.icepool_sum, 100)
        assert fractions(ours) == [Fraction(count, total) for count in counts]
        runs.append((told, asked, rival))
    told, asked, rival = map(median, zip(*runs, strict=True))
    return f"{rival / asked:.1f}× ({1000 * asked:.1f} ms; {rival / (told + asked):.1f}× with stating the model)"


def text_categories(folder, random):
    """20,000 documents of 20 words, drawn by Zipf's law."""
    vocabulary, chances = [f"w{i}" for i in range(20_000)], list(accumulate(1 / (i + 1) for i in range(20_000)))
    documents = [(f"c{i % 4}", random.choices(vocabulary, cum_weights=chances, k=20)) for i in range(20_000)]
    (folder / "corpus.csv").write_text("Topic,text\n" + "".join(f"{c},{' '.join(words)}\n" for c, words in documents))
    (folder / "corpus.prob").write_text('documents "corpus.csv" smoothing 1')
    learning, model = timed(symprob.load, folder / "corpus.prob")
    megabytes = peak_megabytes(symprob.load, folder / "corpus.prob")
    having = {}
    for category, words in documents:
        for word in set(words):
            having.setdefault(word, [0] * 4)[int(category[1])] += 1
    times = []
    for _ in range(5):
        words = random.sample(sorted(having), 1000)
        spent, ours = timed(lambda words=words: model.ask(f'P(Topic | has("{" ".join(words)}"))').value)
        weights = [prod(having[word][c] + 1 for word in words) for c in range(4)]
        assert fractions(ours) == [Fraction(weight, sum(weights)) for weight in weights]
        times.append(spent)
    return f"{1000 * median(times):.0f} ms", f"{learning:.2f} s and {megabytes:.0f} MB"


def hidden_markov_chain(random, steps=1000):
    told, model = timed(
        symprob.Model,
        f"""
        for t in 1..{steps}: network R[t-1] -> R[t] -> U[t]
        P(R[0]) = 0.5
        for t in 1..{steps}: P(R[t] | R[t-1]) = 0.7
        for t in 1..{steps}: P(R[t] | ~R[t-1]) = 0.3
        for t in 1..{steps}: P(U[t] | R[t]) = 0.9
        for t in 1..{steps}: P(U[t] | ~R[t]) = 0.2
        """,
    )
    seen = [random.random() < 0.5 for _ in range(steps)]
    evidence = " & ".join(f"{'' if umbrella else '~'}U[{t}]" for t, umbrella in enumerate(seen, 1))
    asked, ours = timed(lambda: model.ask(f"P(R[{steps}] | {evidence})").value)
    wet = dry = 1
    for umbrella in seen:
        wet, dry = (7 * wet + 3 * dry) * (9 if umbrella else 1), (3 * wet + 7 * dry) * (2 if umbrella else 8)
    assert fractions(ours)[0] == Fraction(wet, wet + dry)
    return f"{asked:.2f} s, after {told:.2f} s to state the model"


def summary(rows, column):
    ratios = {name: row[column] for name, row in rows.items() if row[column]}
    if not ratios:
        return "not run"
    worst = min(ratios, key=ratios.get)
    return f"{geometric_mean(ratios.values()):.1f}× over {len(ratios)} networks; worst {worst}, {ratios[worst]:.2f}×"


def print_row(*cells):
    shown = ("-" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else cell for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", help="only these networks, and none of the other work")
    parser.add_argument("--quick", action="store_true", help="fewer queries, and no Lea")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    columns = ["ms", *COMPARISONS, "longest s", "MB"]
    print_row("network", *columns)
    print_row(*["---"] * (len(columns) + 1))
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in options.networks or NETWORKS:
            rows[name] = measure(name, Path(folder), options)
            print_row(name, *map(rows[name].get, columns))
        print("\n| work | measured (above 1×, symprob is faster) |\n| --- | --- |")
        for column, title in COMPARISONS.items():
            print_row(title, summary(rows, column))
        if not options.networks:
            print_row("distribution of the sum of 100 dice, against icepool", dice())
            asking, learning = text_categories(Path(folder), Random(options.seed))
            print_row("naive Bayes with 1,000 observed words", asking)
            print_row("learning from 20,000 short documents", learning)
            print_row("a hidden Markov chain of 1,000 steps", hidden_markov_chain(Random(options.seed)))


if __name__ == "__main__":
    main()
