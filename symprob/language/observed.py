"""What a question needs of the data that was not stated for every question: its gaps, and very varied rows."""

from __future__ import annotations

from collections.abc import Iterable

from symprob.errors import InputError
from symprob.language.parser import Node
from symprob.language.scope import declare
from symprob.model.decisions import Choices
from symprob.model.graph import ancestors
from symprob.model.names import Names, capital
from symprob.model.observations import Gaps, Observations
from symprob.model.questions import Question, terms_of
from symprob.terms.derived import Worth
from symprob.terms.events import Event, Is
from symprob.terms.expressions import variables_in
from symprob.terms.nodes import Edges, Mechanism
from symprob.terms.variables import Variable


def check_usable(names: Names, statement: Node) -> None:
    """A fault in a column matters only to a statement that names the column, or a value in it."""
    for name in statement.names():
        is_free = name.text not in names.parameters and not names.is_known(name.text)
        if name.text in names.unusable and is_free:
            raise name.error(names.unusable[name.text])


def advice(variables: Iterable[Variable]) -> str:
    listed = [name if name.isidentifier() else f'"{name}"' for name in (variable.name for variable in variables)]
    return f"complete {{{', '.join(listed)}}}" if listed[1:] else f"complete {listed[0]}"


def with_data(question: Question, body: Node) -> None:
    knowledge, names = question.knowledge, question.knowledge.names
    words = [name.text for name in body.names()]
    named = [v for word in words for v in (names.variables.get(word), names.variables.get(capital(word))) if v]
    named += (owners[0].variable for word in words if len(owners := names.owners.get(word, ())) == 1)
    named += variables_in(*terms_of(question))
    named += (v for fact in knowledge.facts if not isinstance(fact, Mechanism | Edges) for v in fact.variables)
    if any(term.has(Worth) for term in terms_of(question)):
        named += (*Choices(knowledge).valued, *(v for seen in names.observes.values() for v in seen))
    touched = {*ancestors(named, knowledge.parents)}
    for variable in (variable for variable in names.unlearnt if variable in touched and body.kind != "picture"):
        raise InputError(names.unlearnt[variable], question.span)
    for data in names.observations:
        own = [variable for variable in data.columns if variable in touched]
        if not {*own} <= {variable for fact in data.stated for variable in fact.variables}:
            marks = {variable: _mark(names, variable, body) for variable in own if variable in data.gaps}
            facts, dropped = data.cells(own, marks) if marks else data.records(own), {*data.stated}
            knowledge.rebuild([*facts, *(fact for fact in knowledge.facts if fact not in dropped)])
            names.gaps_touched += (Gaps(data.span, data.total, _said(data, list(marks))),) if marks else ()


def _mark(names: Names, column: Variable, place: Node) -> Event:
    """The event that a row has a gap there."""
    name = f"missing_{column.name}"
    variable = declare(names, Node("QUOTED", place.span, text=name), Variable(capital(name)))
    names.labels[variable] = name
    return Is(variable, variable.indices["true"], name)


def _said(data: Observations, columns: list[Variable]) -> str:
    counts = " and ".join(f"`{column}` in {data.gaps[column]:,}" for column in columns)
    return (
        f"of the {data.total:,} cases, the data lacks {counts}; this allows for each way of filling those with "
        f"the column's values. For complete rows only, add `{advice(columns)}` to the `data` line"
    )
