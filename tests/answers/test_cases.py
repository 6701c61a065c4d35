"""Worked problems. After a question, `# =>` gives its answer, and `via` the rules that its steps must use."""

import json
import re

import pytest
from support import ROOT

import symprob
from symprob.cli.main import main

CASES = sorted((ROOT / "tests" / "cases").rglob("*.prob"))


def same(got, want):
    return got == want.strip() or symprob.Model().ask(f"({got}) - ({want})").value == 0


def meets(found, expected):
    expected, _, via = expected.partition(" via ")
    status, *rest = expected.split()
    steps = found.get("steps", [])
    if not {step["rule"] for step in steps} >= set(via.split()) or not all(step.get("checked", True) for step in steps):
        return False
    if status in ("undetermined", "contradictory", "undefined", "proved", "refuted", "unknown", "error", "answered"):
        details = found.get("bounds") or list(map(str, found.get("conflict", [])))
        agrees = not rest or all(same(got, want) for got, want in zip(details, rest, strict=True))
        return found["status"] == {"answered": "exact"}.get(status, status) and agrees
    if found["status"] != "exact":
        return False
    if status == "approximate":
        return float(symprob.Model().ask(found["value"]).value) == pytest.approx(float(rest[0]), rel=1e-6)
    values = [row["value"] for row in found["rows"]] if expected.startswith("<") else [found["value"]]
    wanted = expected.strip("<>").split(",") if expected.startswith("<") else [expected]
    return all(same(got, want) for got, want in zip(values, wanted, strict=True))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case(path, capsys):
    lines = enumerate(path.read_text(encoding="utf-8").split("\n"), 1)
    expected = {number: line.split("# =>")[1].strip() for number, line in lines if "# =>" in line}
    assert main(["run", "--format", "json", str(path)]) < 70
    report = json.loads(capsys.readouterr().out)
    results = {found["line"]: found for found in report["results"]}
    results |= {error["line"]: {"status": "error"} for error in report.get("errors", [])}
    for number, want in expected.items():
        assert any(meets(results[number], option.strip()) for option in want.split("||")), results[number]
        admissions = [step["reason"] for step in results[number].get("steps", []) if step["rule"] == "solver"]
        assert path.parent.name == "faults" or all(re.search("counted them|too large", why) for why in admissions)
