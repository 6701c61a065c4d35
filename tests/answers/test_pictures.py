"""What trees and tables show."""

import random
from fractions import Fraction

import problems
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from problems import independent_problem, linear_problem, lines_of
from support import last

import symprob
from symprob.render.pictures import as_json, as_lines
from symprob.terms.printer import ASCII, UNICODE

DISEASE = "P(d) = 0.001; P(t | d) = 0.99; P(t | ~d) = 0.05\n"
TESTS = "P(d) = 0.001; P(t1 | d) = P(t2 | d) = 0.99; P(t1 | ~d) = P(t2 | ~d) = 0.05\n"
RETEST = TESTS + "independent T1, T2 | D\n"


def data(text):
    return as_json(last(text).picture)


def shown(text, printer=UNICODE, width=100):
    return as_lines(last(text).picture, printer, width)


def branches(node):
    for branch in node["branches"]:
        yield branch
        yield from branches(branch)


def cells(picture):
    if picture["kind"] == "table":
        return [cell for row in picture["cells"] for cell in row]
    return [cell for branch in branches(picture) for cell in (branch, branch["chance"])]


def leaves(picture):
    return [branch for branch in branches(picture) if not branch["branches"]]


def test_a_table_of_natural_frequencies():
    assert shown(DISEASE + "table T, D of 100000") == [
        "      │   d       ¬d  │   total",
        "──────┼───────────────┼──────────",
        "t     │  99    4,995  │   5,094",
        "¬t    │   1   94,905  │  94,906",
        "──────┼───────────────┼──────────",
        "total │ 100   99,900  │ 100,000",
    ]


def test_a_tree_for_a_question_marks_its_branches_and_answers_it():
    assert shown(DISEASE + "tree P(d | t) of 100000", ASCII) == [
        "           chance   of 100,000",
        "|- d        0.001          100",
        "|  |- t      0.99           99 <",
        "|  `- ~t     0.01            1",
        "`- ~d       0.999       99,900",
        "   |- t      0.05        4,995 <",
        "   `- ~t     0.95       94,905",
        "P(d | t) = 99 / (99 + 4,995) = 11/566 ~= 0.0194",
    ]


def test_the_named_events_are_marked():
    tree = data(RETEST + "tree D, t1, ~t2 of 10000000")
    assert [leaf["count"] for leaf in leaves(tree) if leaf.get("marked")] == ["99", "474525"]
    assert not any(cell.get("marked") for cell in cells(data(RETEST + "tree D, T1")))


def test_counts_that_are_not_whole_are_shown_as_they_are():
    assert "9.9" in shown(DISEASE + "tree D, T of 10000")[2].split()
    assert "100/3" in shown("P(a) = 1/3; table A of 100")[2].split()


def test_without_of_a_round_population_makes_the_counts_whole():
    assert [leaf["count"] for leaf in leaves(data(DISEASE + "tree D, T"))] == ["99", "1", "4995", "94905"]
    assert shown(DISEASE + "table T, D by frequencies") == shown(DISEASE + "table T, D of 100000")


def test_a_population_may_have_commas():
    assert shown(DISEASE + "table T, D of 1,000,000") == shown(DISEASE + "table T, D of 10^6")


def test_a_rounded_number_says_so():
    assert "≈ 0.281" in shown("theta ~ Beta(1/2, 1/3); tree theta < 0.3")[1]


def test_what_the_facts_leave_open_is_not_guessed():
    answer = last(TESTS + "tree d, t1, t2")
    assert answer.status == "undetermined"
    assert all("value" not in leaf and "count" not in leaf for leaf in leaves(as_json(answer.picture)))
    assert "? (0.00098 to 0.00099)" in as_lines(answer.picture, UNICODE, 100)[3]


def test_a_partition_is_one_level():
    text = "partition A, B, C; P(A) = 0.5; P(B) = 0.3; P(x) = 0.1; "
    assert [branch["event"] for branch in data(text + "tree A, x")["branches"]] == ["A", "B", "C"]
    assert len(leaves(data(text + "tree A, B, C, x"))) == 6


def test_nothing_grows_from_an_impossible_branch():
    assert [leaf["term"] for leaf in leaves(data("P(a) = 1; P(b) = 0.2; tree A, B"))] == [
        "P(a & b)",
        "P(a & ~b)",
        "P(~a)",
    ]


def test_a_condition_narrows_the_population():
    assert [row[0]["count"] for row in data(DISEASE + "table D | t of 566")["cells"]] == ["11", "555", "566"]


def test_formulas_and_assumptions():
    assert leaves(data("P(a) = p; P(b | a) = q; tree A, B"))[0]["value"] == "p * q"
    assert leaves(data("P(a) = p; P(b | a) = 1/2; tree A, B assuming p = 1/2"))[0]["value"] == "1/4"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("P(a) = 0; P(b) = 0.2; tree B | a", "undefined"),
        ("P(a) = 0; P(b) = 0.2; tree P(b | a)", "undefined"),
        ("P(a) = 0.1; P(a & b) = 0.2; table A, B", "contradictory"),
    ],
)
def test_no_picture_of_the_impossible(text, status):
    assert (last(text).status, last(text).picture) == (status, None)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("tree d, tt", "unknown name `tt`"),
        ("tree D by odds", "only method"),
        ("tree D of 0", "whole number above 0"),
        ("tree D of 2,5", "whole number above 0"),
        ("tree D of 2.5", "whole number above 0"),
        ("tree D of P(d)", "whole number above 0"),
        ("tree D | T", "`T` needs a value"),
        ("tree P(d) | t", "inside"),
        ("tree P(D, t)", "not of both"),
        ("tree (D | t), (D | ~t)", "only `plot`"),
        ("X, Y in 1..100; table X, Y", "more than 1,024 cells"),
    ],
)
def test_errors(statement, message):
    with pytest.raises(symprob.InputError, match=message):
        last(DISEASE + statement)


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_every_number_is_true_and_every_range_holds_the_truth(seed):
    chance = random.Random(seed)
    if chance.random() < 0.5:
        table, facts = linear_problem(chance)
        lines = lines_of(table, facts)
    else:
        table, lines, entries = independent_problem(chance, chance.choice([0, 0.3]))
        lines += [f"{entry} = {table.value(entry)}" for entry in entries]
    names = chance.sample(list(table.variables), 2)
    items = [chance.choice([name, problems.literal(chance, table, name)]) for name in names]
    picture = data("\n".join([*lines, f"{chance.choice(['tree', 'table'])} {', '.join(items)} of 600"]))
    for cell in cells(picture):
        try:
            truth = table.value(cell["term"])
        except ZeroDivisionError:  # Its condition is possible in other distributions that fit.
            continue
        low, high = map(Fraction, cell.get("bounds") or [cell["value"]] * 2)
        assert low <= truth <= high
        assert "count" not in cell or Fraction(cell["count"]) == 600 * truth
    if picture["kind"] == "tree":
        assert sum(table.value(leaf["term"]) for leaf in leaves(picture)) == 1
