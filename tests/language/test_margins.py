"""Tables pasted with their totals."""

import pytest

import symprob


@pytest.mark.parametrize(
    "table",
    [
        "counts {\n yes, no, Total\n m: 10, 20, 30\n f: 5, 15, 20\n}",
        "counts {\n yes, no\n m: 10, 20\n f: 5, 15\n total: 15, 35\n}",
        "counts {\n yes, no, total\n m: ?, ?, 30\n f: 5, ?, ?\n total: 15, ?, 50\n}",
        "joint {\n yes, no, sum\n m: 0.2, ?, 0.6\n f: 0.1, 0.3, 0.4\n sum: 0.3, 0.7, 1\n}",
        "P(m) = 0.6; partition m, f\nconditional {\n yes, no, Total\n m: 1/3, 2/3, 1\n f: 25%, ?, 100%\n}",
    ],
)
def test_totals_are_not_categories(table):
    model = symprob.Model(table)
    assert [str(model.ask(question).value) for question in ("P(yes | m)", "P(no & f)")] == ["1/3", "3/10"]


@pytest.mark.parametrize(
    ("row", "message"), [("10, 20, 31", "add up to 30; if this is a category"), ("?, ?, 30", "leaves cells open")]
)
def test_a_total_that_cannot_be_used_is_an_error(row, message):
    with pytest.raises(symprob.InputError, match=message):
        symprob.Model(f"counts {{\n yes, no, Total\n m: {row}\n f: 5, 15, 20\n}}")


def test_a_category_may_be_called_total():
    assert symprob.Model('counts {\n none, partial, "total"\n m: 1, 1, 2\n f: 1, 1, 2\n}').ask("2 P(total)").value == 1
