"""A word that no document has is left out of the evidence, and is never taken as certain."""

from pathlib import Path

import pytest

import symprob

MAIL = f'documents "{Path(__file__).parents[2] / "examples" / "mail.csv"}" smoothing 1'


@pytest.mark.parametrize(
    "evidence",
    [
        'has("free zebra")',
        'has("free") or has("zebra")',
        'has("zebra") or has("free") or ~has("okapi")',
        'has("free") & ~(has("zebra") or has("okapi"))',
        'has("free"), has("zebra")^c',
    ],
)
def test_it_is_left_out(evidence):
    model = symprob.Model(MAIL)
    answer = model.ask(f"P(spam | {evidence})")
    assert answer.value == model.ask('P(spam | has("free"))').value
    assert '"zebra"' in answer.notes[0][0]


@pytest.mark.parametrize("question", ['P(has("zebra"))', 'P(~has("zebra") | spam)', 'P(spam | has("zebra") => work)'])
def test_nothing_is_claimed_of_it(question):
    with pytest.raises(symprob.InputError, match="no document has"):
        symprob.Model(MAIL).ask(question)
