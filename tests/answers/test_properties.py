"""Random problems, against a brute-force oracle and z3."""

import itertools
import random
from fractions import Fraction

import problems
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import false_steps
from problems import independent_problem, linear_problem, lines_of, region_of
from support import result

seeds = st.integers(0, 2**32)


def check_bounds(found, region, event, condition):
    possible = region.event(condition) > 0
    for bound, attained, outward in zip(found["bounds"], found["attained"], (-1, 1), strict=True):
        gap = outward * region.gap(event, condition, bound)
        assert region.example(possible, gap > 0) is None
        assert (region.example(possible, gap == 0) is not None) == attained
        assert region.example(possible, gap * 10**9 > -region.event(condition)) is not None


def check_linear(seed):
    chance = random.Random(seed)
    table, facts = linear_problem(chance)
    event, condition = problems.probability(chance, table)
    question = problems.text(event, condition)
    found = result("\n".join([*lines_of(table, facts), question]))
    region, value = region_of(table, facts), table.value(question)
    possible = region.event(condition) > 0
    if region.example(possible, region.gap(event, condition, value) != 0) is None:
        assert Fraction(found["value"]) == value
        assert "solver" not in [step["rule"] for step in found["steps"]]
        assert false_steps(found, table) == []
        assert false_steps(found, region.example(possible)) == []
    else:
        assert found["status"] == "undetermined"
        check_bounds(found, region, event, condition)
    return found


@settings(max_examples=150)
@given(seeds)
def test_linear_facts_give_the_value_with_true_steps_or_tight_bounds(seed):
    check_linear(seed)


def check_conflict(seed):
    chance = random.Random(seed)
    table, facts = linear_problem(chance, truthful=False)
    found = result("\n".join([*lines_of(table, facts), "P(true)"]))
    assert (found["status"] == "contradictory") == (region_of(table, facts).example() is None)
    if found["status"] == "contradictory":
        marked = [facts[line - len(table.variables) - 1] for line in found["conflict"]]
        assert region_of(table, marked).example() is None
        for fewer in itertools.combinations(marked, len(marked) - 1):
            assert region_of(table, fewer).example() is not None
    return found


@settings(max_examples=60)
@given(seeds)
def test_conflicts_are_real_and_minimal(seed):
    check_conflict(seed)


def check_independent(seed):
    chance = random.Random(seed)
    table, lines, entries = independent_problem(chance, chance.choice([0, 0, 0.2]))
    whole = chance.random() < 0.6
    if not whole:
        entries[chance.randrange(len(entries))] = problems.text(*problems.probability(chance, table))
    event, condition = problems.probability(chance, table)
    question = problems.text(chance.choice(list(table.variables)) if chance.random() < 0.25 else event, condition)
    found = result("\n".join([*lines, *(f"{entry} = {table.value(entry)}" for entry in entries), question]))
    assert found["status"] == "exact" or (found["status"] == "undetermined" and not whole)
    for row, value in zip(found.get("rows", [found]), table.values(question), strict=True):
        low, high = row.get("bounds") or [row["value"]] * 2
        assert table.value(low) <= value <= table.value(high)
    if found["status"] == "exact":
        assert false_steps(found, table) == []
        assert not whole or "solver" not in [step["rule"] for step in found["steps"]]
    return found


@settings(max_examples=120)
@given(seeds)
def test_independences_give_the_value_with_true_steps(seed):
    check_independent(seed)


def check_parameters(seed):
    chance = random.Random(seed)
    if chance.random() < 0.5:
        table, lines, entries = independent_problem(chance)
    else:
        table = problems.any_table(chance, problems.variables(chance, 2))
        lines, entries = (
            problems.declarations(table),
            [problems.text(*problems.probability(chance, table)) for _ in range(3)],
        )
    names = dict(zip(chance.sample(entries, 2), ["p", "q"], strict=True))
    table.parameters = {name: table.value(entry) for entry, name in names.items()}
    question = problems.text(*problems.probability(chance, table))
    found = result("\n".join([*lines, *(f"{e} = {names.get(e, table.value(e))}" for e in entries), question]))
    if found["status"] == "undetermined":
        assert table.value(found["bounds"][0]) <= table.value(question) <= table.value(found["bounds"][1])
    elif all(table.holds(proviso) or "!=" not in proviso for proviso in found["provided"]):
        assert all(map(table.holds, found["provided"]))
        assert table.value(found["value"]) == table.value(question)
        assert false_steps(found, table) == []
    return found


@settings(max_examples=50)
@given(seeds)
def test_formulas_hold_at_the_true_parameters(seed):
    check_parameters(seed)
