"""Tight bounds from partial knowledge: many linked events, and many unrelated ones."""

import random
import resource
import statistics
import time
from fractions import Fraction

import symprob


def linked(size, seed):
    """Three facts an event, each on two or three events chosen at random, true in one mixture of coins."""
    chance = random.Random(seed)
    coins = [[Fraction(chance.randint(1, 9), 10) for _ in range(size)] for _ in range(4)]

    def probability(literals):
        weights = [Fraction(1, len(coins))] * len(coins)
        for i, holds in literals:
            weights = [w * (coin[i] if holds else 1 - coin[i]) for w, coin in zip(weights, coins, strict=True)]
        return sum(weights)

    def spelt(literals):
        return " & ".join(f"{'' if holds else '~'}e{i}" for i, holds in literals)

    lines = []
    for n in range(3 * size):
        others = chance.sample([i for i in range(size) if i != n % size], chance.randint(1, 2))
        event, *given = [(i, chance.random() < 0.5) for i in (n % size, *others)]
        lines.append(f"P({spelt([event])} | {spelt(given)}) = {probability([event, *given]) / probability(given)}")
    return "\n".join(lines), f"P(e0 & e{size // 2} | e{size - 1})"


def unrelated(size):
    return "\n".join(f"P(e{i}) <= {i + 1}/{size + 2}" for i in range(size)), f"P(e0 or e{size - 1})"


def seconds(facts, question):
    start = time.process_time()
    assert symprob.Model(facts, time_limit=60).ask(question).bounds
    return time.process_time() - start


def main():
    seconds(*linked(10, 0))  # the imports
    for size in (8, 12, 14):
        times = [seconds(*linked(size, seed)) for seed in range(5)]
        print(
            f"{size} linked events, {3 * size} facts: median {statistics.median(times):.2f} s, worst {max(times):.2f} s"
        )
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
    for size in (20, 200, 2000):
        print(f"{size} unrelated events: {seconds(*unrelated(size)) / size * 1e3:.2f} ms an event")


if __name__ == "__main__":
    main()
