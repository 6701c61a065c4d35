"""The examples that the playground offers, by topic."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from importlib import resources
from pathlib import Path
from typing import Any

TOPICS = {
    "Bayes' rule": {
        "meningitis": "A stiff neck",
        "disease": "A rare disease",
        "taxi": "The blue taxi",
        "dentist": "Two symptoms",
        "retest": "Testing twice",
        "frequencies": "Natural frequencies",
    },
    "Tables and counting": {
        "dice": "Two dice",
        "cards": "A hand of cards",
        "dentist-joint": "A joint distribution",
        "weather": "Four kinds of weather",
    },
    "Bounds, letters and proofs": {"bounds": "Too few facts", "epidemic": "An answer in letters", "proofs": "Proofs"},
    "Random variables": {"waiting": "Waiting for a bus", "density": "A density", "heights": "The normal curve"},
    "Learning from data": {
        "coin": "A bent coin",
        "priors": "Two priors",
        "sample-size": "More data",
        "spam": "A spam filter",
    },
    "Networks, chains and decisions": {
        "burglary": "The burglar alarm",
        "chain": "A Markov chain",
        "decision": "To spray or to wait",
    },
}
# The page's help. Read in order, its lines make one problem.
GUIDE = {
    "Facts": "P(rain) = 0.3;  P(late | rain) = 1/2\nP(late | not rain) = 10%",
    "Questions": "P(rain | late)\nP(rain or late)",
    "Independence": "independent rain, strike",
    "What if": "P(rain and strike) assuming P(strike) = 0.2",
    "Another method": "P(rain | late) by odds",
    "Variables": "Sky in {sun, cloud, snow}\nP(Sky) = <0.6, 0.3, 0.1>",
    "Distributions": "X ~ Binomial(10, 1/4)\nP(X >= 2);  E[X];  Var[X]",
    "Pictures": "tree Rain, Late\nvenn rain, late\nplot X",
    "Proofs": "prove P(a or b) <= P(a) + P(b)",
}


def in_base_64(paths: Iterable[Path], folder: Path) -> dict[str, str]:
    """Files as the page keeps them, by their paths from the folder."""
    return {path.relative_to(folder).as_posix(): b64encode(path.read_bytes()).decode() for path in paths}


def _example(path: Path, title: str) -> dict[str, Any]:
    """Its first comment of a whole line says what it is about."""
    text = path.read_text(encoding="utf-8")
    about = re.search(r"^# (.*)", text, re.M)
    files = in_base_64((file for file in path.parent.iterdir() if f'"{file.name}"' in text), path.parent)
    return {"title": title, "about": about[1] if about else "", "name": path.stem, "text": text, "files": files}


def opening() -> dict[str, Any]:
    return _example(Path(__file__).with_name("welcome.prob"), "Welcome") | {"about": "What a positive test means."}


def gallery() -> Iterator[tuple[str, list[dict[str, Any]]]]:
    folder = Path(str(resources.files("symprob.examples")))
    yield "Start here", [opening()]
    for topic, titles in TOPICS.items():
        yield topic, [_example(folder / f"{name}.prob", title) for name, title in titles.items()]
