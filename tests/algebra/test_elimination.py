"""Variable elimination against a sum over every outcome, by each kind of arithmetic."""

import subprocess
import sys
from fractions import Fraction
from itertools import combinations, product
from math import comb, prod
from random import Random

import numpy  # Arrays are used for middling tables only once it is loaded.
import pytest
from flint import fmpq

import symprob
from symprob import progress
from symprob.algebra.tables import arrays, contraction, costs, ordering, residues, schedule
from symprob.algebra.tables import scaled as tables
from symprob.algebra.tables.elimination import Tables
from symprob.algebra.tables.shares import shares
from symprob.errors import LimitError
from symprob.limits import TimeLimitError, time_limit
from symprob.terms.evaluation import COMPARE


def network(random, sizes, parents, zeros=0.0, largest=9):
    weights, totals = [], []
    for size, own in zip(sizes, parents, strict=True):
        rows = []
        for _ in range(prod(sizes[p] for p in own)):
            row = [0 if random.random() < zeros else random.randint(1, largest) for _ in range(size)]
            row[random.randrange(size)] += 1
            rows.append(row)
        weights.append([weight for row in rows for weight in row])
        totals.append([sum(row) for row in rows])
    return Tables(sizes, parents, weights, totals)


def random_problem(random):
    n = random.randint(1, 7)
    sizes = [random.choice([1, 2, 2, 2, 3, 3, 4]) for _ in range(n)]
    parents = [tuple(random.sample(range(v), random.randint(0, min(v, 3)))) for v in range(n)]
    net = network(random, sizes, parents, random.choice([0, 0.3, 0.8]), random.choice([3, 10**12]))
    counts = {v: random.choice([1] * 20 + [2] * 9 + [0]) for v in random.sample(range(n), random.randint(0, min(n, 4)))}
    evidence = {v: random.choices(range(sizes[v]), k=count) for v, count in counts.items()}
    return net, random.sample(range(n), random.randint(0, min(n, 3))), evidence


def brute_force(net, query, evidence):
    joint = dict.fromkeys(product(*(range(net.sizes[v]) for v in query)), fmpq(0))
    for outcome in product(*(sorted(set(evidence.get(v, range(size)))) for v, size in enumerate(net.sizes))):
        chance = fmpq(1)
        for v, value in enumerate(outcome):
            row = 0
            for parent in net.parents[v]:
                row = row * net.sizes[parent] + outcome[parent]
            chance *= fmpq(net.weights[v][row * net.sizes[v] + value], net.totals[v][row])
        joint[tuple(outcome[v] for v in query)] += chance
    return list(joint.values())


def check(net, query, evidence):
    expected = brute_force(net, query, evidence)
    found = net.conditional(query, evidence)
    assert all(type(entry) is int and entry >= 0 for entry in found)
    assert any(found) == any(expected)
    assert [entry * sum(expected) for entry in found] == [chance * sum(found) for chance in expected]
    assert net.probability(evidence) == sum(expected)


ARRAYS = [(contraction, "_ENUMERATE", 0), (contraction, "_HEAVY", -1), (contraction, "SMALL", 0), (tables, "SMALL", 0)]
# Each lowers thresholds, so that small networks take a road that is meant for large ones.
ROADS = {
    "default": [],
    "no enumeration": [(contraction, "_ENUMERATE", 0)],
    "min-fill": [(contraction, "_ENUMERATE", 0), (ordering, "_FILL_COST", 0.1)],
    "pruning": [(contraction, "_ENUMERATE", 0), (contraction, "_WORTH_PRUNING", 0)],
    "arrays": [*ARRAYS, (schedule, "_FEW", 2)],
    "sparse pieces": [*ARRAYS, (schedule, "_SPARSE", 2), (schedule, "_WORTH_SKIPPING", -1), (arrays, "_PIECE", 100)],
    "residues": [*ARRAYS, (costs, "_modular_time", lambda *_: -1e9), (residues, "_RUN", 2)],
}


@pytest.mark.parametrize("road", ROADS)
def test_random_networks_agree_with_brute_force(road, monkeypatch):
    for change in ROADS[road]:
        monkeypatch.setattr(*change)
    random = Random(road)
    for _ in range(600):
        check(*random_problem(random))


def test_residues_stay_exact_over_long_sums_of_long_numbers(monkeypatch):
    monkeypatch.setattr(contraction, "_HEAVY", -1)
    monkeypatch.setattr(costs, "_modular_time", lambda *_: -1e12)
    random = Random(1)
    net = network(random, [1500, 3], [(), (0,)], largest=2**200)
    net.weights[1] = [w for _ in range(1500) for x in [random.getrandbits(9000)] for w in (x, 1, 2**9000 - x - 1)]
    net.totals[1] = [2**9000] * 1500
    check(net, [1], {})


def test_residues_at_their_largest_are_not_rounded():
    prime = residues._primes(1)[0]
    half = numpy.full((1, 1, 5000), float(prime // 2 | 1))
    found = residues._product(half, half.transpose(0, 2, 1), numpy.array([[float(prime)]]))
    assert int(found[0, 0]) % prime == 5000 * (prime // 2 | 1) ** 2 % prime


def test_impossible_evidence_is_seen_where_it_has_no_bearing_on_the_query():
    copy = [1, 0, 0, 1]
    net = Tables([2] * 4, [(), (), (1,), (1,)], [[1, 1], [1, 1], copy, copy], [[2], [2], [1, 1], [1, 1]])
    assert net.conditional([0], {2: [0], 3: [1]}) == [0, 0]
    assert net.conditional([0], {2: [1], 3: [1]}) == [1, 1]


def test_a_thousand_observed_children():
    net = Tables([2] * 1001, [()] + [(0,)] * 1000, [[1, 2]] + [[3, 1, 1, 4]] * 1000, [[3]] + [[4, 5]] * 1000)
    first, second = net.conditional([0], {v: [v % 2] for v in range(1, 1001)})
    assert Fraction(first, second) == Fraction(1, 2) * (Fraction(3, 16) / Fraction(4, 25)) ** 500


def test_a_long_hidden_markov_chain_agrees_with_the_forward_algorithm():
    random, steps = Random(2), 1000
    seen = [random.randrange(2) for _ in range(steps)]
    parents = [()] + [(t,) for t in range(steps - 1)] + [(t,) for t in range(steps)]
    weights = [[5, 5]] + [[7, 3, 4, 6]] * (steps - 1) + [[9, 1, 2, 8]] * steps
    net = Tables([2] * 2 * steps, parents, weights, [[10]] + [[10, 10]] * (2 * steps - 1))
    wet, dry = 5, 5
    for t, value in enumerate(seen):
        if t:
            wet, dry = 7 * wet + 4 * dry, 3 * wet + 6 * dry
        wet, dry = wet * (9, 1)[value], dry * (2, 8)[value]
    evidence = {steps + t: [value] for t, value in enumerate(seen)}
    assert Fraction(*net.conditional([steps - 1], evidence)) == Fraction(wet, dry)
    assert net.probability(evidence) == fmpq(wet + dry, 10 ** (2 * steps))


def all_pairs(n):
    """Roots with an observed child for each two of them, so that some table has them all."""
    parents = [()] * n + list(combinations(range(n), 2))
    return network(Random(n), [2] * len(parents), parents), {v: [0] for v in range(n, len(parents))}


@pytest.mark.parametrize("n", [32, 80])
def test_what_will_not_fit_is_refused_before_it_is_built(n):
    net, evidence = all_pairs(n)
    with pytest.raises(LimitError, match=r"a table of .* entries, which will not fit in 2 GB"):
        net.conditional([0], evidence)
    with pytest.raises(LimitError, match="will not fit"):
        net.conditional(range(n), {})


def test_the_time_limit_is_kept():
    net, evidence = all_pairs(22)
    with pytest.raises(TimeLimitError), time_limit(0.05):
        net.conditional([0], evidence)


def test_long_work_reports_its_progress():
    net, evidence = all_pairs(15)
    seen = []
    with progress.reporting_to(lambda task, done: seen.append(done)):
        net.conditional([0], evidence)
    assert len(seen) > 2
    assert seen == sorted(seen)
    assert seen[-1] == pytest.approx(1)


def test_small_work_does_not_import_numpy():
    code = """
import sys
from symprob.algebra.tables.elimination import Tables
net = Tables([30, 30], [(), (0,)], [[1] * 30, [1] * 900], [[30], [30] * 30])
assert net.conditional([1], {}) == [30] * 30 and "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_observations_are_merged_only_if_their_values_are_the_same():
    model = symprob.Model("""
        theta in {1/4, 1/2}; P(theta) ∝ 1; J in {0, 1, 2, 3}; K in {0, 1, 3, 2}
        J ~ Binomial(3, theta); K ~ Binomial(3, theta)
    """)
    low, high = Fraction(9, 64) * Fraction(1, 64), Fraction(3, 8) * Fraction(1, 8)
    assert model.ask("P(theta = 1/4 | J = 2, K = 3)").value == low / (low + high)


def test_shares_are_in_lowest_terms():
    random = Random(0)
    for _ in range(300):
        common, bits = random.choice([1, 12, 6**300]), random.choice([3, 700])
        weights = [common * random.choice([0, 1, 8, 9]) * random.getrandbits(bits) for _ in range(5)] + [common]
        assert shares(weights) == [Fraction(weight, sum(weights)).as_integer_ratio() for weight in weights]


@pytest.mark.parametrize("sign", ["<", "<=", "=", "!=", ">=", ">"])
@pytest.mark.parametrize("extreme", [min, max])
def test_the_extreme_of_five_cards(extreme, sign):
    at_card = {k: comb(k - 1 if extreme is max else 52 - k, 4) for k in range(1, 53)}
    expected = Fraction(sum(count for k, count in at_card.items() if COMPARE[sign](k, 13)), comb(52, 5))
    assert symprob.Model("C[1..5] ~ Draw(1..52)").ask(f"P({extreme.__name__}(C[1..5]) {sign} 13)").value == expected


def test_a_few_values_of_a_binomial_on_a_grid():
    model = symprob.Model("theta in {0, 0.001, ..., 1}; P(theta) ∝ 1; z ~ Binomial(400, theta)")
    for question, counts in ("P(z = 100)", [100]), ("P(z < 2)", [0, 1]):
        ways = sum(comb(400, z) * k**z * (1000 - k) ** (400 - z) for z in counts for k in range(1001))
        assert model.ask(question).value == Fraction(ways, 1001 * 1000**400)
