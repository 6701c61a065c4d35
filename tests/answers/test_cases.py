"""Worked problems. After a question, `# =>` gives its answer, and `via` the rules that its steps must use."""

import pytest
from support import ROOT

import symprob
from symprob.render.text.json import as_json

CASES = sorted((ROOT / "tests" / "cases").rglob("*.prob"))


def same(got, want):
    return got == want.strip() or symprob.Model().ask(f"({got}) - ({want})").value == 0


def check(found, expected):
    expected, _, via = expected.partition(" via ")
    status, *rest = expected.split()
    assert {step["rule"] for step in found.get("steps", [])} >= set(via.split())
    if status in ("undetermined", "contradictory", "undefined", "proved", "refuted"):
        assert found["status"] == status
        details = found.get("bounds") or list(map(str, found.get("conflict", [])))
        assert not rest or all(same(got, want) for got, want in zip(details, rest, strict=True))
        return
    values = [row["value"] for row in found["rows"]] if expected.startswith("<") else [found["value"]]
    wanted = expected.strip("<>").split(",") if expected.startswith("<") else [expected]
    assert all(same(got, want) for got, want in zip(values, wanted, strict=True))
    admissions = [step["reason"] for step in found["steps"] if step["rule"] == "solver"]
    assert all("counted them" in reason or "too large to show" in reason for reason in admissions)


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case(path):
    lines = enumerate(path.read_text(encoding="utf-8").split("\n"), 1)
    expected = {number: line.split("# =>")[1].strip() for number, line in lines if "# =>" in line}
    if "error" in expected.values():
        with pytest.raises(symprob.InputError) as error:
            symprob.load(path)
        assert expected[error.value.span.line] == "error"
        return
    results = {answer.span.line: as_json(answer) for answer in symprob.load(path).answers()}
    for number, want in expected.items():
        check(results[number], want)
