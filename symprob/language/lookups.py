"""A question that a program asks by names and values, and not in text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

from symprob.errors import InputError, Span
from symprob.limits import MAX_ROWS
from symprob.model.knowledge import Knowledge
from symprob.model.questions import Evaluate
from symprob.terms.events import Each, Event, Is, all_of
from symprob.terms.expressions import Prob
from symprob.terms.printer import CODE
from symprob.terms.variables import Value, count_worlds, worlds


def as_text(variables: Sequence[str], given: Mapping[str, object]) -> str:
    evidence = ", ".join([f"{_name(name)} = {_value(str(value))}" for name, value in given.items()])
    return f"P({', '.join(map(_name, variables))}{' | ' * bool(evidence)}{evidence})"


@lru_cache(4096)
def _name(name: str) -> str:
    if not isinstance(name, str) or not name.strip() or '"' in name or not name.isprintable():
        raise InputError(f"{name!r} is not a name")
    return CODE.name(name)


@lru_cache(4096)
def _value(text: str) -> str:
    is_number = text.lstrip("-").replace(".", "", 1).replace("/", "", 1).isdecimal()
    return text if is_number or text in ("True", "False") else _name(text) and CODE.value(Value(text))


def looked_up(
    knowledge: Knowledge, variables: Sequence[str], given: Mapping[str, object], span: Span
) -> Evaluate | None:
    """The question, if every name is that of a node and every value is spelt as its node spells it.

    Anything else is for the reader, which may have to write out a process, state some data or say what is wrong.
    """
    names = knowledge.names
    if names.templates or names.observations or names.unlearnt or names.decisions or names.waits or names.in_capitals:
        return None
    found = [names.variable(name) for name in (*variables, *given)]
    nodes = [node for node in found if node in knowledge.parents and node and node.is_finite]
    if (
        len(set(nodes)) < len(found)
        or names.in_facts
        or names.statistics
        or count_worlds(nodes[: len(variables)]) > MAX_ROWS
    ):
        return None
    asked, evidence = nodes[: len(variables)], list[Event]()
    for node, value in zip(nodes[len(variables) :], given.values(), strict=True):
        if (index := node.indices.get(str(value))) is None:
            return None
        evidence.append(names.literal(node, index) if node in names.truths else Is(node, index))
    term = Prob(all_of(map(Each, asked), commas=True), all_of(evidence, commas=True))
    own = knowledge.copy()
    own.names.commas |= len(asked) > 1 or len(evidence) > 1
    own.names.bare_values.difference_update(nodes[len(variables) :])
    return Evaluate(knowledge=own, span=span, label=None, assumptions=(), term=term, rows=list(worlds(asked)))
