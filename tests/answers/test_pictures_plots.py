"""What plots and graphs show."""

from fractions import Fraction

import pytest
from scipy import stats
from support import ROOT, last

import symprob
from symprob.render.pictures import as_json

GRID = "theta in {0, 0.1, ..., 1}; P(theta) ∝ min(theta, 1 - theta); y ~ Bernoulli(theta)\n"
COIN = "theta ~ Beta(2, 2); z ~ Binomial(N, theta)\n"
ALARM = "network B -> A, E -> A, A -> J, A -> M\n"


def columns(text):
    return last(text).picture.columns


def values(curve):
    return [height * float(curve.top) for height in curve.heights]


def summary(text):
    return as_json(last(text).picture)["columns"][0]["summary"]


@pytest.mark.parametrize(("a", "b", "heads", "flips"), [(2, 2, 1, 4), (2, 2, 100, 400), (0.5, 2, 1, 4), (1, 1, 0, 9)])
def test_the_curves_of_a_beta_prior_agree_with_scipy(a, b, heads, flips):
    (column,) = columns(f"theta ~ Beta({a}, {b}); z ~ Binomial({flips}, theta); plot theta | z = {heads}")
    posterior = stats.beta(a + heads, b + flips - heads)
    wanted = (stats.beta(a, b).pdf, lambda theta: stats.binom.pmf(heads, flips, theta), posterior.pdf)
    for curve, function in zip(column.curves, wanted, strict=True):
        top = float(curve.top)
        assert values(curve) == pytest.approx([min(function(x), top) for x in column.points], abs=1e-5 * top)
    ((low, high),) = column.hdi
    assert posterior.cdf(high) - posterior.cdf(low) == pytest.approx(0.95, abs=1e-9)
    assert column.modes == pytest.approx([(a + heads - 1) / (a + b + flips - 2)])


def test_a_u_shaped_density_has_two_pieces_and_a_flat_one_none():
    assert summary("theta ~ Beta(1/2, 1/2); plot theta") == ["modes 0, 1", "95% HDI ~= 0 to 0.461, 0.539 to 1"]
    assert summary("theta ~ Uniform(0, 1); plot theta") == ["all values are equally likely"]


def test_a_grid_has_a_likelihood_even_where_its_prior_is_0():
    (column,) = columns(GRID + "plot theta | y = 1")
    prior, likelihood, posterior = map(values, column.curves)
    assert prior == pytest.approx([min(i, 10 - i) / 25 for i in range(11)])
    assert likelihood == pytest.approx([i / 10 for i in range(11)])
    assert posterior == pytest.approx([n / 125 for n in (0, 1, 4, 9, 16, 25, 24, 21, 16, 9, 0)])
    assert summary(GRID + "plot theta | y = 1") == ["mode 0.5", "95% HDI 0.3 to 0.9"]


def test_a_likelihood_too_small_for_a_float_is_still_drawn():
    tosses = "theta in {0.1, 0.2}; P(theta) = 1/2; z ~ Binomial(1000, theta); plot theta | z = 1000"
    likelihood = columns(tosses)[0].curves[1]
    assert likelihood.heights[1] == 1
    assert likelihood.top == Fraction(1, 5) ** 1000


def test_any_variable_can_be_plotted():
    (column,) = columns("P(d) = 0.1; P(t | d) = 0.9; P(t | ~d) = 0.2; plot d | t")
    assert [values(curve) for curve in column.curves] == [
        pytest.approx(pair) for pair in ([0.1, 0.9], [0.9, 0.2], [1 / 3, 2 / 3])
    ]


def test_what_is_not_known_has_no_bar_and_no_mode():
    answer = last("W in {u, v, w}; P(u) = 0.2; plot W")
    (column,) = answer.picture.columns
    assert (answer.status, column.curves[0].heights, column.modes) == ("undetermined", (1, None, None), ())


@pytest.mark.parametrize(
    ("name", "posteriors"),
    [("sample-size", ["Beta(3, 5)", "Beta(12, 32)", "Beta(102, 302)"]), ("priors", ["Beta(3/2, 5)", "Beta(2, 4)"])],
)
def test_each_case_has_its_column_and_its_own_assumptions(name, posteriors):
    (answer,) = (a for a in symprob.load(ROOT / "examples" / f"{name}.prob").answers() if a.picture)
    assert [column["posterior"]["formula"] for column in as_json(answer.picture)["columns"]] == posteriors


@pytest.mark.parametrize(
    "cases",
    ["(theta), (theta | z = 1)", "P(theta), P(theta | z = 1)", "theta, (theta\n| z = 1)"],
)
def test_ways_to_list_cases(cases):
    assert [len(column.curves) for column in columns(f"{COIN}plot {cases} assuming N = 4")] == [1, 3]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (GRID + "plot theta | theta = 0", "undefined"),
        (COIN + "plot theta | z = 1, z = 2 assuming N = 4", "undefined"),
        (GRID + "plot (theta), (theta assuming P(y = 1) = 0.9)", "contradictory"),
    ],
)
def test_no_plot_of_the_impossible(text, status):
    assert (last(text).status, last(text).picture) == (status, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (COIN + "plot theta | z = 1", "give `N` a value"),
        (GRID + "plot theta > 0.5", "takes a variable"),
        (GRID + "plot theta | y", "`y` needs a value"),
        (GRID + "plot theta of 100", "goes with `tree`"),
        (GRID + "plot theta by odds", "takes no method"),
        (GRID + "plot (theta | y = 1) | y = 0", "inside the brackets"),
        (GRID + "plot " + ", ".join(["theta"] * 13), "at most 12 cases"),
        (COIN + "tree theta", "cannot be listed"),
        ("graph", "nothing to draw"),
    ],
)
def test_errors(text, message):
    with pytest.raises(symprob.InputError, match=message):
        last(text)


def arrows(text):
    return {"".join(edge) for edge in as_json(last(text).picture)["edges"]}


def test_graph_draws_the_network():
    assert arrows(ALARM + "graph") == {"BA", "EA", "AJ", "AM"}
    assert arrows("X, Y ~ Uniform(1..6); S := X + Y; graph") == {"XS", "YS"}


def test_graph_of_a_question_has_its_ancestors():
    data = as_json(last(ALARM + "graph B | j").picture)
    assert (sorted(data["nodes"]), data["marked"], data["observed"]) == (["A", "B", "E", "J"], ["B"], ["J"])


def test_an_arrow_is_missing_only_where_an_independence_was_stated():
    facts = "P(d) = 0.1; P(s | d) = 0.5; P(t | d) = 0.6; "
    assert arrows(facts + "graph") == {"DS", "DT", "ST"}
    assert arrows(facts + "independent S, T | D; graph") == {"DS", "DT"}
    assert "AB" in arrows("P(a) = 0.1; P(b) = 0.2; c := a & b; graph")
