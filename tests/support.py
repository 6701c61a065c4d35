"""Short ways for tests to call symprob."""

from pathlib import Path

import symprob
from symprob.render.text.json import as_json

ROOT = Path(__file__).parent.parent


def last(text, **options):
    """The answer to the last question in the text."""
    return symprob.Model(**options).run(text)[-1]


def result(text, detail="full"):
    return as_json(last(text), detail)


def brief(text):
    """The last outcome, as the acceptance cases spell it."""
    found = result(text)
    if found["status"] == "exact":
        return found.get("value") or "<" + ", ".join(row["value"] for row in found["rows"]) + ">"
    return " ".join(map(str, [found["status"], *found.get("bounds", []), *found.get("conflict", [])]))


def rules(text):
    return [step.rule for step in last(text).steps]
