"""Values, bounds, provisos, steps and witnesses of models that mix features, against the oracle."""

import pytest
from crossed_checks import faults, outcome
from crossed_models import Problem

SEEDS = {"tables": 45, "counts": 45, "sizes": 20, "priors": 20, "moments": 12}
# Each of these has shown a fault. They go stale if the generator changes.
TELLING = {
    "tables": [248, 382, 397, 478, 583],
    "counts": [508, 952],
    "sizes": [2211, 2304, 2525],
    "priors": [231, 259],
    "moments": [72, 216, 328],
}


@pytest.mark.parametrize("family", SEEDS)
def test_answers_hold_in_every_distribution_that_fits(family):
    seeds, wrong, answered = [*range(SEEDS[family]), *TELLING[family]], [], 0
    for seed in seeds:
        problem = Problem(family, seed)
        found = outcome(problem.text())
        wrong += [f"seed {seed}: {problem.text()}\n  {fault}" for fault in faults(problem, found)][:1]
        answered += found["status"] not in ("unknown", "refused")
    assert not wrong, "\n".join(wrong)
    # An `unknown` passes every check, so most answers must be real ones.
    assert answered >= len(seeds) * (0.85 if family in ("tables", "counts") else 0.3)
