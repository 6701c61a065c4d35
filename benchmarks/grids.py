"""The exact posterior on a grid after 400 flips, as the first question to a new model. Times are CPU time."""

import time
from statistics import median

import symprob

FLIPS, HEADS = 400, 130
ONE_BY_ONE = ", ".join(f"X[{i}] = {int(i <= HEADS)}" for i in range(1, FLIPS + 1))
DATA = {
    "from a binomial count": (f"K ~ Binomial({FLIPS}, theta)", f"K = {HEADS}"),
    "from each flip": (f"for i in 1..{FLIPS}: X[i] ~ Bernoulli(theta)", ONE_BY_ONE),
}


def seconds(steps, facts, evidence):
    model = symprob.Model(f"theta in {{0, {1 / steps}, ..., 1}}; P(theta) ∝ 1; {facts}")
    start = time.process_time()
    posterior = model.ask(f"P(theta | {evidence})").value
    spent = time.process_time() - start
    weights = [k**HEADS * (steps - k) ** (FLIPS - HEADS) for k in range(steps + 1)]
    total = sum(weights)
    assert all(v.p * total == v.q * weight for v, weight in zip(posterior.values(), weights, strict=True))
    return spent


def main():
    for name, data in DATA.items():
        small, large = (median(seconds(steps, *data) for _ in range(5)) for steps in (1000, 10_000))
        print(
            f"1,001 points, {name}: {1000 * small:.0f} ms; ten times the points cost {large / small:.1f} times as much"
        )


if __name__ == "__main__":
    main()
