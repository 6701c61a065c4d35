"""The values of a variable that was never declared are known once the stated chances add up to 1."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from symprob.language.domains import as_values
from symprob.language.parser import Node
from symprob.language.scope import HindsightError
from symprob.model.knowledge import Knowledge
from symprob.terms.comparisons import Compare
from symprob.terms.evaluation import evaluate, is_zero, rational
from symprob.terms.events import TRUE, as_value, conjuncts
from symprob.terms.expressions import ONE, add, subtract
from symprob.terms.facts import Fact, Relation
from symprob.terms.printer import CODE
from symprob.terms.variables import Finite, Variable


def list_values(knowledge: Knowledge, new: Sequence[Fact]) -> None:
    """Raises `HindsightError` if these facts complete such a list."""
    names, before = knowledge.names, dict(knowledge.names.hindsight)
    for group in dict.fromkeys(frozenset(cell) for fact in new if (cell := _cell(fact))):
        unlisted = [variable for variable in group if variable.name in names.implied and not variable.is_finite]
        facts = [
            fact for component in knowledge.about(unlisted) for fact in component.facts if isinstance(fact, Relation)
        ]
        cells = {
            frozenset(cell.items()): f.entry[1]
            for f in facts
            if f.entry and (cell := _cell(f)) and cell.keys() == group
        }
        for variable in unlisted if is_zero(evaluate(subtract(add(cells.values()), ONE))) else ():
            found = {dict(cell)[variable] for cell in cells}
            place = Node("NAME", names.declared[variable], text=variable.name)
            values = as_values(place, list(found), decimals=not any("/" in CODE(fact.left) for fact in facts))
            names.hindsight[variable.name] = Variable(variable.name, Finite(values)), place.span
    if names.hindsight != before:
        raise HindsightError


def _cell(fact: Fact) -> dict[Variable, Any] | None:
    """The values, if the fact gives the chance that some variables have just those."""
    if not (isinstance(fact, Relation) and fact.entry and fact.entry[0].given is TRUE):
        return None
    cell: dict[Variable, Any] = {}
    for part in conjuncts(fact.entry[0].event):
        point = part.point if isinstance(part, Compare) else None
        found = as_value(part) or (None if point is None else (part.variables[0], rational(point)))
        if not found or found[1] is None or found[0] in cell:
            return None
        cell[found[0]] = found[1]
    return cell
