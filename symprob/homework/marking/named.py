"""Answers that are names and not numbers: the best choice, a set of states, a period, or a path."""

from __future__ import annotations

import re
from collections import Counter

from symprob.homework.marks import Mark
from symprob.homework.problem import Task
from symprob.limits import MAX_CHAIN
from symprob.model.questions import Classify
from symprob.terms.expressions import Call, Label, Number, Random, variables_in
from symprob.terms.printer import CODE, UNICODE
from symprob.terms.writing import written

_WORD = re.compile(r"[~¬]?-?\w+(?:\[-?\d+\])?|[^\w\s,&∧.]")
_GROUP = re.compile(r"\{ ([^{}]+) \}")
_FILLERS = ("and", "{", "}")


def _words(text: str) -> list[str]:
    return [word.replace("¬", "~") for word in _WORD.findall(text)]


def mark_name(task: Task, text: str) -> Mark:
    """Only an answer that has nothing else in it is marked, since any other word may change what it says."""
    value = None if task.answer.rows or task.answer.status != "exact" else written(task.answer.outcome.value)
    said = _words(text)
    for question in (task.text, UNICODE(task.answer.question)):
        lead = [*_words(question), "="]
        said = said[len(lead) :] if said[: len(lead)] == lead else said
    if value is not None:
        right = _words(CODE(value))
        said = _in_known_case(said, {*right, *_options(task, value)})
        if said == right:
            return Mark(task.label, "correct", "")
        members = value.operands if isinstance(value, Call) else (value,)
        if isinstance(task.question, Classify) and task.question.word == "classes" and (groups := _groups(said)):
            if groups == _groups(right):
                return Mark(task.label, "correct", "")
            if {word for group in groups for word in group} <= _options(task, value):
                return Mark(task.label, "wrong", f"`{task.text}` is not `{text.strip()}`.")
        own = {word for word in said if word not in _FILLERS}
        if own and not any(isinstance(member, Call | Random) for member in members):
            if own == {*map(CODE, members)}:
                return Mark(task.label, "correct", "")
            is_best = task.text.startswith("best")  # One of several that tie may be enough.
            if own <= _options(task, value) and not (is_best and members[1:]):
                return Mark(task.label, "wrong", f"`{task.text}` is not `{text.strip()}`.")
    return Mark(task.label, "unreadable", "This answer is a name or a list, and it has more in it than that.")


def _in_known_case(words: list[str], known: set[str]) -> list[str]:
    """`Drill` is `drill`, unless the problem has both."""
    spellings = Counter(map(str.casefold, known))
    only = {name.casefold(): name for name in known if spellings[name.casefold()] == 1}
    return [only.get(word.casefold(), word) for word in words]


def _groups(words: list[str]) -> list[list[str]]:
    """Sets of states in a fixed order, with or without braces round them all. Nothing if there is more than that."""
    text = " ".join(word for word in words if word != "and")
    text = text[2:-2] if text.startswith("{ {") and text.endswith("} }") else text
    return [] if _GROUP.sub("", text).strip() else sorted(sorted(group.split()) for group in _GROUP.findall(text))


def _options(task: Task, value: object) -> set[str]:
    if isinstance(value, Label) and value.name in ("yes", "no"):
        return {"yes", "no"}
    if isinstance(value, Number):
        return set(map(str, range(MAX_CHAIN)))
    return {own.name for variable in variables_in(task.answer.question) for own in variable.values}
