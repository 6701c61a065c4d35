"""Where derived numbers and waits may stand. No engine knows them, so any other place is refused."""

from __future__ import annotations

from dataclasses import fields, replace

from symprob.errors import InputError
from symprob.language.decisions import checked
from symprob.language.parser import Node
from symprob.language.settled import in_numbers
from symprob.language.surgery import check_settable
from symprob.model.names import Names
from symprob.model.questions import Evaluate, EvaluateDerived, ProveChain, ProveDerived, Question, terms_of
from symprob.terms.derived import Derived, Effect, Worth
from symprob.terms.events import Each, all_of
from symprob.terms.expressions import (
    Expect,
    Expr,
    Over,
    Prob,
    Summary,
    multiply,
    nodes,
    quantities,
    random_variables,
    rewrite,
    row_variables,
    variables_in,
)
from symprob.terms.facts import Fact, Relation
from symprob.terms.nodes import Edges

_KINDS: dict[type[Question], type[Question]] = {Evaluate: EvaluateDerived, ProveChain: ProveDerived}


def _is_derived(names: Names, term: Expr) -> bool:
    return term.has(Derived) or names.is_waited(variables_in(term))


def without_derived(names: Names, fact: Fact, place: Node) -> Fact:
    """In a fact, such a number stands for the value or the formula that the facts above give it."""

    def plain(node: Expr) -> Expr | None:
        return in_numbers(names, place, node) if quantities(node) == [node] and _is_derived(names, node) else None

    if isinstance(fact, Relation):
        return fact.with_sides(lambda side: rewrite(side, plain))
    if names.is_waited(fact.variables):
        raise place.error("a wait with no last step can only be asked about; nothing can be built on it")
    return fact


def with_derived(question: Question, body: Node) -> Question:
    """The question as one of its own kind, if it has such a number in it."""
    if isinstance(question, Evaluate):
        question = replace(question, term=rewrite(question.term, _averaged))
    names, terms = question.knowledge.names, terms_of(question)
    parts = [node for term in terms for node in nodes(term)]
    if any(operand.has(Derived) for part in parts if isinstance(part, Summary) for operand in part.operands):
        raise body.error("a moment cannot have this inside it; ask for it by itself first")
    if names.decisions or any(isinstance(part, Worth) for part in parts):
        checked(question, body)
    for effect in (part for part in parts if isinstance(part, Effect)):
        _check_arrows(question, effect, body)
    named = [variable for name in body.names() if (variable := names.variable(name.text))]
    if not any(_is_derived(names, term) for term in terms) and not names.is_waited(named):
        return question
    if type(question) not in _KINDS:
        raise body.error(
            "a long-run share, a wait, `do`, a utility or an entropy stands only by itself, in arithmetic or in `prove`"
        )
    if method := getattr(question, "method_span", None):
        raise InputError("this has one method, so it takes no `by`", method)
    return _KINDS[type(question)](**{field.name: getattr(question, field.name) for field in fields(question)})


def _averaged(node: Expr) -> Expr | None:
    """`E[MEU(F)]` weights each row by its chance."""
    if type(node) is not Expect or node.word != "E" or not (inner := node.operands[0]).has(Derived):
        return None
    if random_variables(inner):
        return None
    variables = row_variables(inner)
    chance = Prob(all_of(map(Each, variables), commas=True), node.given)
    return Over.of(variables, multiply((chance, inner))) if variables else inner


def _check_arrows(question: Question, effect: Expr, place: Node) -> None:
    knowledge = question.knowledge
    drawn = {v for fact in knowledge.facts if isinstance(fact, Edges) for v in fact.variables if v not in fact.inputs}
    for variable in effect.variables:
        if variable not in drawn and variable not in knowledge.mechanisms:
            why = "probabilities alone do not say what causes what, so `do` needs arrows"
            raise place.error(f"{why}; put `{variable}` in a `network`, as in `network Z -> X -> Y, Z -> Y`")
    for variable in effect.done:
        check_settable(knowledge, variable, place)
