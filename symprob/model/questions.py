"""Questions, with their names resolved."""

from __future__ import annotations

from dataclasses import dataclass, field

from symprob.errors import Span
from symprob.model.arithmetic import unavailable
from symprob.model.knowledge import Knowledge
from symprob.model.names import Use
from symprob.model.reader import Reader
from symprob.model.relations import rows_of
from symprob.syntax.hints import did_you_mean
from symprob.syntax.parser import Node
from symprob.terms.events import Variable
from symprob.terms.expressions import Expr, row_variables
from symprob.terms.facts import Fact

METHODS = ("bayes", "normalization", "enumeration")
_LATER_METHODS = ("elimination", "odds", "updating", "frequencies")
_SPELLINGS = {"normalisation": "normalization"}


@dataclass(frozen=True, kw_only=True)
class Question:
    """`knowledge` is what stood above the question, and what it assumes."""

    knowledge: Knowledge = field(repr=False)
    span: Span
    label: str | None
    assumptions: tuple[Fact, ...]


@dataclass(frozen=True, kw_only=True)
class Evaluate(Question):
    """A number, or one for each of `rows`."""

    term: Expr
    rows: list[dict[Variable, int]]
    method: str | None = None
    method_span: Span | None = None


def read_question(knowledge: Knowledge, statement: Node, use: Use, assumptions: tuple[Fact, ...]) -> Question:
    said = statement.children[-1]
    body = said.children[0]
    label = next((node.text for node in statement.all("LABEL")), None)
    if body.kind != "list":
        raise unavailable(body.children[0], f"`{body.children[0].text}`")
    reader = Reader(knowledge.names, use)
    if len(body.children) > 1 and not any(part.kind == "NUMBER" for part in body.children):
        raise body.children[1].error("ask one question at a time; `;` parts them")
    term = reader.term(body)
    knowledge.add(())
    methods = [name for clause in said.all("by") for name in clause.all("NAME")]
    if len(methods) > 1:
        raise methods[1].error("a question takes one method")
    return Evaluate(
        knowledge=knowledge,
        span=statement.span,
        label=label,
        assumptions=assumptions,
        term=term,
        rows=rows_of(reader, body, [term], row_variables(term)),
        method=_method(methods[0]) if methods else None,
        method_span=methods[0].span if methods else None,
    )


def _method(node: Node) -> str:
    name = _SPELLINGS.get(node.text.lower(), node.text.lower())
    if name in _LATER_METHODS:
        raise unavailable(node, f"`by {name}`")
    if name not in METHODS:
        hint = did_you_mean(name, METHODS) or f"; the methods are {', '.join(METHODS)}"
        raise node.error(f"unknown method `{node.text}`{hint}")
    return name
