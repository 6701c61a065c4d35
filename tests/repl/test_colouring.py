import pytest

from symprob.repl.colouring import pieces


@pytest.mark.parametrize(
    ("line", "keywords"),
    [("problem 2; vary p in 1..3; require p > 1", ["problem", "vary", "in", "require"]), ("vary = 3; P(problem)", [])],
)
def test_the_words_of_a_set_are_keywords_only_where_they_open_a_statement(line, keywords):
    assert [text for kind, text in pieces(line) if kind == "keyword"] == keywords
