"""Writing out the statements that hold at every time, as far as they are needed. Later steps cannot affect earlier."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import lcm

from flint import fmpq

from symprob.errors import InputError, Span
from symprob.limits import MAX_STEPS
from symprob.model.cpts import Cpts
from symprob.model.knowledge import Knowledge
from symprob.model.names import Names
from symprob.terms.evaluation import calculate
from symprob.terms.facts import Fact, Relation
from symprob.terms.nodes import Edges
from symprob.terms.processes import StatedRow, Template, Transition, Utility, stem_and_time
from symprob.terms.variables import Variable


def at_time(names: Names, stem: str, time: int) -> Variable | None:
    found = names.variables.get(f"{stem}[{time}]")
    return found or names.variables.get(names.partner(f"{stem}[{time}]"))


def shifted(names: Names, variable: Variable, steps: int) -> Variable | None:
    """The same variable so many steps later. One that does not change with time stays as it is."""
    found = stem_and_time(variable.name)
    return at_time(names, found[0], found[1] + steps) if found and is_moving(names, found[0]) else variable


def is_moving(names: Names, stem: str) -> bool:
    return any(own.lower() == stem.lower() for template in names.templates for own, _ in template.offsets)


def times_of(names: Names, words: Iterable[str]) -> list[int]:
    """The indices of those of these names that belong to a process."""
    stems = {stem.lower() for template in names.templates for stem, _ in template.offsets}
    return [found[1] for word in words if (found := stem_and_time(word)) and found[0].lower() in stems]


def last_time(knowledge: Knowledge) -> int:
    """The latest that any statement names outright, or at which one has been written out."""
    names = knowledge.names
    made = names.unrolled_facts()
    named = {variable.name for fact in knowledge.facts if fact not in made for variable in fact.variables}
    named.update(v.name for fact in knowledge.facts if isinstance(fact, Utility) for v in fact.case.variables)
    written = (t + template.lead for template, t in names.unrolled if template.kind in ("mechanism", "fact"))
    firsts = (template.first + template.lead for template in names.templates if template.first is not None)
    return max((*times_of(names, named), *written, *firsts), default=0)


def first_time(names: Names, template: Template) -> int | None:
    """The earliest at which it holds, if that is within a few steps of the start."""
    if template.first is not None:
        return template.first + template.lead
    start = _start(names)
    times = range(start, start + 2 * _reach(names) + 3)
    return next((time for time in times if _applies(names, template, time - template.lead)), None)


def unroll(knowledge: Knowledge, horizon: int, span: Span) -> None:
    """Every node up to this time gets its values, its arrows and its table."""
    names = knowledge.names
    start, end = _start(names), horizon + _reach(names)
    if horizon - start > MAX_STEPS:
        raise InputError(f"a process is followed for at most {MAX_STEPS:,} steps; for the long run use `limit`", span)
    for kind in ("declaration", "network"):  # An arrow into a node may be stated with a later one.
        due = [pair for time in range(start, end + 1) for pair in _due(names, kind, time)]
        knowledge.add([fact for template, t in due for fact in _read(knowledge, template, t)])
    unshared: set[tuple[Template, ...]] = set()
    for time in range(start, horizon + 1):
        while due := list(_due(names, "mechanism", time)):
            knowledge.add(_read(knowledge, *due[0]))
        _share_tables(knowledge, list(_due(names, "fact", time)), unshared)
        for template, t in _due(names, "fact", time):
            knowledge.add(_read(knowledge, template, t))


def _start(names: Names) -> int:
    firsts = (t.first + offset for t in names.templates if t.first is not None for _, offset in t.offsets)
    return min((*firsts, *times_of(names, names.variables)), default=0)


def _reach(names: Names) -> int:
    networks = (template for template in names.templates if template.kind == "network")
    return max((own.lead - min(offset for _, offset in own.made) for own in networks), default=0)


def _due(names: Names, kind: str, time: int) -> Iterator[tuple[Template, int]]:
    for template in names.templates:
        t = time - template.lead
        if template.kind == kind and (template, t) not in names.unrolled and _applies(names, template, t):
            yield template, t


def _applies(names: Names, template: Template, t: int) -> bool:
    if template.first is not None:
        return t >= template.first
    needed = [pair for pair in template.offsets if pair not in template.made] or template.offsets
    return all(_exists(names, stem, t + offset) for stem, offset in needed)


def _exists(names: Names, stem: str, time: int) -> bool:
    """Or is about to, by a statement with no last step."""
    return names.is_known(f"{stem}[{time}]") or any(
        own == stem and template.first + offset <= time
        for template in names.templates
        if template.first is not None
        for own, offset in template.made
    )


def _read(knowledge: Knowledge, template: Template, t: int) -> Sequence[Fact]:
    knowledge.names.unrolled[template, t] = facts = template.read(knowledge, t)
    return facts


def _share_tables(knowledge: Knowledge, due: list[tuple[Template, int]], unshared: set[tuple[Template, ...]]) -> None:
    """Where statements gave a node a whole table of numbers, the next node has it without reading them again."""
    names, groups = knowledge.names, dict[Variable, dict[Template, int]]()
    for template, t in due:
        if template.is_steady and (node := _node_of(names.unrolled.get((template, t - 1), ()))):
            groups.setdefault(node, {})[template] = t
    for node, group in groups.items():
        facts = list(dict.fromkeys(fact for template, t in group.items() for fact in names.unrolled[template, t - 1]))
        table = None if tuple(group) in unshared else _table(knowledge, node, facts)
        if table is None:
            unshared.add(tuple(group))
        elif following := _one_step_on(knowledge, table):
            knowledge.add([following])
            names.unrolled.update(dict.fromkeys(group.items(), (following,)))


def _node_of(facts: Sequence[Fact]) -> Variable | None:
    if facts and isinstance(facts[0], Transition):
        return facts[0].variable
    entry = facts[0].entry if facts and isinstance(facts[0], Relation) else None
    return entry[0].event.variables[0] if entry and len(entry[0].event.variables) == 1 else None


def _table(knowledge: Knowledge, node: Variable, facts: Sequence[Fact]) -> Transition | None:
    if isinstance(facts[0], Transition):
        return None if facts[1:] else facts[0]
    if not (parents := knowledge.parents.get(node)) or node in knowledge.mechanisms:
        return None
    cpts = Cpts([Edges(tuple((parent, node) for parent in parents)), *facts])
    if cpts.others or cpts.stated.keys() != {node} or not cpts.is_complete(node) or not cpts.is_numeric(node):
        return None
    rows = [cpts.terms(node, case) for case in cpts.cases(node)]
    return transition(node, parents, rows, facts[0].span)


def transition(
    node: Variable, parents: tuple[Variable, ...], rows: Sequence[StatedRow], span: Span | None
) -> Transition | None:
    """None unless each row is a distribution, in numbers."""
    width = len(node.values)
    weights, totals = [0] * (width * len(rows)), []
    for place, row in enumerate(rows):
        values = {i: calculate(term) for i, (term, _) in row.items()}
        if not all(isinstance(value, fmpq) and value >= 0 for value in values.values()) or sum(values.values()) != 1:
            return None
        totals.append(total := lcm(*(int(value.q) for value in values.values())))
        for i, value in values.items():
            weights[place * width + i] = int(value * total)
    return Transition(node, parents, weights, totals, rows=rows, span=span)


def _one_step_on(knowledge: Knowledge, table: Transition) -> Transition | None:
    family = [new for old in table.variables if (new := shifted(knowledge.names, old, 1)) and new.domain == old.domain]
    if len(family) < len(table.variables) or family[-1] in knowledge.mechanisms:
        return None
    *parents, node = family
    is_alike = {*parents} == {*knowledge.parents.get(node, ())}
    return replace(table, variable=node, parents=tuple(parents)) if is_alike else None
