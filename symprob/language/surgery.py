"""`do` where values cannot be listed: the variable's own statement is dropped, and it stands as that number."""

from __future__ import annotations

from dataclasses import replace

from symprob.language.parser import Node
from symprob.language.reader import Reader
from symprob.language.scope import Use
from symprob.model.graph import ancestors, is_structure
from symprob.model.knowledge import Knowledge
from symprob.terms.evaluation import as_sympy
from symprob.terms.facts import Relation
from symprob.terms.nodes import Cell, Drawn, DrawnInLetters, Edges, JointlyNormal
from symprob.terms.variables import Variable, are_finite

_TOGETHER = (Cell, Drawn, DrawnInLetters, JointlyNormal)


def _is_act(node: Node) -> bool:
    return node.kind == "call" and node.children[0].text == "do"


def check_settable(knowledge: Knowledge, variable: Variable, place: Node) -> None:
    """One statement for several variables gives them arrows in the order of its list, and those are not causes."""
    linked = (fact for fact in knowledge.mechanisms.values() if isinstance(fact, _TOGETHER) and fact.parents)
    if any(variable in fact.variables for fact in linked) and isinstance(knowledge.mechanisms.get(variable), _TOGETHER):
        raise place.error(f"`{variable}` is drawn together with others, and nothing says which of them causes which")


def without_acts(knowledge: Knowledge, question: Node) -> Node | None:
    """If the question needs this, the names are told what is set, and every statement must then be read again."""
    names, acts = knowledge.names, list(filter(_is_act, question.walk()))
    named = [variable for name in question.names() if acts and (variable := names.variable(name.text))]
    if question.kind != "list" or are_finite(ancestors(named, knowledge.parents)):
        return None
    barred = [part for part in question.walk() if part.kind == "call" and part.all("condition")]
    calls = [part for part in question.walk() if part.kind == "call" and part.children[0].text[0] in "PpEVSC"]
    if len({act.span.text for act in acts}) > 1 or len(acts) < max(len(barred), len(calls)):
        raise question.error("where values cannot be listed, ask about one intervention at a time")
    for fact in (fact for component in knowledge.about(named) for fact in component.facts):
        if isinstance(fact, Edges) or not (is_structure(fact) or (isinstance(fact, Relation) and not fact.quantities)):
            raise acts[0].error("where values cannot be listed, `do` needs a model that is all in `~` and `:=`")
    for part in acts[0].children[1].children:
        is_equation = part.kind == "comparison" and [own.text for own in part.children[1:-1]] == ["="]
        variable = names.variable(part.children[0].text) if is_equation else None
        if variable is None or not variable.is_numeric or variable not in knowledge.mechanisms:
            raise part.error("where values cannot be listed, `do` sets a variable to a number, as in `do(X = 1)`")
        check_settable(knowledge, variable, part)
        value = Reader(names, Use.QUESTION).constant(part.children[2])
        names.hindsight |= {variable.name: (as_sympy(value), part.span)}
        names.set_to |= {variable.name: (as_sympy(value), part.span)}
    return _seen(question)


def _seen(node: Node) -> Node:
    if node.kind == "condition":
        rest = tuple(item for item in node.children[1].children if not _is_act(item))
        return replace(node, children=(node.children[0], replace(node.children[1], children=rest)))
    parts = map(_seen, node.children)
    kept = (part for part in parts if part.kind != "condition" or part.children[1].children)
    return replace(node, children=tuple(kept)) if node.children else node
