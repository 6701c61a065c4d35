"""Events that are only arguments of distributions, against a joint that is written out in full."""

import random
from fractions import Fraction
from itertools import product
from math import prod

from hypothesis import given, settings
from hypothesis import strategies as st

import symprob

EVENTS = {
    "a": lambda a, b, y, z, d: a,
    "b": lambda a, b, y, z, d: b,
    "a & b": lambda a, b, y, z, d: a and b,
    "a or b": lambda a, b, y, z, d: a or b,
    "Y = 1": lambda a, b, y, z, d: y,
    "Z = 1": lambda a, b, y, z, d: z,
    "Y = Z": lambda a, b, y, z, d: y == z,
    "Y = 1 & D = 1": lambda a, b, y, z, d: y and d,
    "true": lambda *_: True,
}


def check_inputs(seed):
    chance = random.Random(seed)
    weights = {case: chance.randint(1, 5) for case in product((0, 1), repeat=2)}
    tests = chance.choices(list(EVENTS)[:4], k=2)
    rates = [[Fraction(chance.randint(1, 4), 5) for _ in "01"] for _ in tests]

    def weight(world):
        heads = [rate[bool(EVENTS[test](*world))] for test, rate in zip(tests, rates, strict=True)]
        return weights[world[:2]] * prod(p if seen else 1 - p for p, seen in zip(heads, world[2:4], strict=True))

    def mass(*events):
        return sum(weight(w) for w in product((0, 1), repeat=5) if all(EVENTS[event](*w) for event in events))

    lines = [f"P({event}) = {mass(event) / mass()}" for event in ["a", "b", "a & b"][: chance.randint(2, 3)]]
    lines += [f"{x} ~ Bernoulli({r[1]} if {t} else {r[0]})" for x, t, r in zip("YZ", tests, rates, strict=True)]
    event, condition = chance.choice(list(EVENTS)[:-1]), chance.choice([*EVENTS, "true", "true"])
    answer = symprob.Model("\n".join([*lines, "D ~ Bernoulli(1/2)"])).ask(f"P({event} | {condition})")
    value = mass(event, condition) / mass(condition)
    if answer.status == "exact":
        assert answer.value == value and answer.steps
    else:
        outside_the_network = {"a", "b"} - {word for test in tests for word in test.split()}
        assert answer.status == "undetermined" and (len(lines) == 4 or outside_the_network)
        assert answer.bounds[0] <= value <= answer.bounds[1]


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_answers_hold_however_the_inputs_depend_on_each_other(seed):
    check_inputs(seed)
