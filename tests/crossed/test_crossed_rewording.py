"""The order of the facts and the choice of names change no answer."""

import json
import re

import pytest
from crossed_checks import applies, constant, outcome
from crossed_models import Problem, names_in
from crossed_oracle import defined, same

SEEDS = {"tables": 15, "counts": 20, "sizes": 10, "priors": 10, "moments": 8}
# The new names sort in another order, and some are also names of functions or constants.
NEW = {"A": "Wet", "B": "Cold", "D": "Burnt", "F": "Seen", "G": "Big"}
NEW |= {old.lower(): new.lower() for old, new in NEW.items()}
NEW |= {"V": "T2", "W": "N", "X": "Last", "Y": "I", "Z": "Count", "S": "H"}
NEW |= {"p": "rho", "q": "beta", "n": "size", "t": "theta", "u": "gamma"}
OLD = {new: old for old, new in NEW.items()}


def renamed(text, names):
    return re.sub(r"\b\w+\b(?!\()", lambda word: names.get(word[0], word[0]), text)


def shuffled(problem):
    """The facts in another order, with each variable still introduced before it is used."""
    left, order = [*problem.statements, *problem.assumed], []
    first = {name.upper(): text for text in reversed(left) for name in names_in(text)}

    def ready(text):
        needed = [first[name.upper()] for name in names_in(text) if name.isupper() or name in "gt" or ":=" in text]
        return all(other == text or other in order for other in needed)

    while left:
        order.append(problem.chance.choice([text for text in left if ready(text)]))
        left.remove(order[-1])
    return order


def differences(problem, found, other):
    """Formulas may differ in form, so they are compared at the parameters of each distribution."""
    if "unknown" in (found["status"], other["status"]):
        return
    joints = [joint for joint in problem.distributions() if applies(found, joint) and applies(other, joint)]
    rows, others = ({str(row.get("when")): row for row in one.get("rows", [one])} for one in (found, other))
    if found["status"] != other["status"] or rows.keys() != others.keys():
        yield f"{found['status']} became {other['status']}: {found.get('why') or other.get('why')}"
        return
    for row, twin in ((rows[when], others[when]) for when in rows):
        agree = row["status"] == twin["status"] and row.get("attained") == twin.get("attained")
        agree &= all(map(same, map(constant, row.get("bounds", [])), map(constant, twin.get("bounds", []))))
        if agree and problem.question.startswith("mode"):
            agree = sorted(row.get("value", "")) == sorted(twin.get("value", ""))
        elif agree and row.get("value") != twin.get("value"):
            pairs = [(joint.value(row["value"]), joint.value(twin["value"])) for joint in joints]
            agree = all(same(a, b) or not (defined(a) or defined(b)) for a, b in pairs)
        if not agree:
            yield " became ".join(str([one.get(k) for k in ("value", "bounds", "attained")]) for one in (row, twin))


def changes(problem):
    found = outcome(problem.text())
    if found["status"] == "unknown":
        return
    text = renamed("; ".join([*shuffled(problem), problem.question + problem.method]), NEW)
    other = outcome(text)
    if other.get("internal_error"):
        yield f"{problem.text()}\n  as {text}\n  {other['internal_error']}"
    for difference in differences(problem, found, json.loads(renamed(json.dumps(other), OLD))):
        yield f"{problem.text()}\n  as {text}\n  {difference}"


@pytest.mark.parametrize("family", SEEDS)
def test_reordering_and_renaming_change_nothing(family):
    wrong = [change for seed in range(SEEDS[family]) for change in changes(Problem(family, 1000 + seed))]
    assert not wrong, "\n".join(wrong)
