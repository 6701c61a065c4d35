"""Questions, with their names resolved."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

from flint import fmpq

from symprob.errors import Span
from symprob.language.comparisons import NAMED, operator_of
from symprob.language.hints import did_you_mean
from symprob.language.independence import exclusion, independence
from symprob.language.parser import Node
from symprob.language.reader import Reader
from symprob.language.relations import rows_of
from symprob.model.knowledge import Knowledge
from symprob.model.names import Use
from symprob.terms.evaluation import rational
from symprob.terms.events import TRUE, Each, Variable, all_of
from symprob.terms.expressions import ALPHA, Caption, Expr, Named, Number, Prob, Product, Random, Vector, row_variables
from symprob.terms.expressions import nodes as nodes_of
from symprob.terms.facts import Exclusion, Fact, Independence

METHODS = ("bayes", "normalization", "enumeration", "elimination", "odds", "updating", "frequencies")
RULES = ("complement", "addition", "definition", "product", "chain", "bayes", "total", "independence", "normalization")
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


@dataclass(frozen=True, kw_only=True)
class ListAtoms(Evaluate):
    """`atoms`: the rows of a joint distribution, known or not."""


@dataclass(frozen=True, kw_only=True)
class Locate(Question):
    """`mode`, `quantile` or `hdi` of a distribution, or a continuous `posterior` itself."""

    term: Expr
    distribution: Prob
    word: str
    level: fmpq | None = None
    method: str | None = None
    method_span: Span | None = None


@dataclass(frozen=True, kw_only=True)
class ProveChain(Question):
    """`sides[0] operators[0] sides[1] …`, in each of `rows`."""

    sides: tuple[Expr, ...]
    operators: tuple[str, ...]
    rows: list[dict[Variable, int]]


@dataclass(frozen=True, kw_only=True)
class ProveFact(Question):
    claim: Independence | Exclusion


@dataclass(frozen=True, kw_only=True)
class Express(Question):
    term: Expr
    using: tuple[Prob, ...]


@dataclass(frozen=True, kw_only=True)
class Factor(Question):
    term: Prob


@dataclass(frozen=True, kw_only=True)
class ApplyRules(Question):
    """`rewrite`. Each rule comes with its place, for the error if it does not apply."""

    term: Expr
    rules: tuple[tuple[str, Span], ...]


@dataclass(frozen=True, kw_only=True)
class Draw(Question):
    """A picture. model/pictures.py has the kinds."""


def read_question(knowledge: Knowledge, statement: Node, use: Use, assumptions: tuple[Fact, ...]) -> Question:
    said = statement.children[-1]
    body = said.children[0]
    label = next((node.text for node in statement.all("LABEL")), None)
    common: dict[str, Any] = {
        "knowledge": knowledge,
        "span": statement.span,
        "label": label,
        "assumptions": assumptions,
    }
    methods = [name for clause in said.all("by") for name in clause.all("NAME")]
    word = "" if body.kind == "list" else body.children[0].text
    if methods and word not in ("", "rewrite") and body.kind != "picture":
        raise methods[0].error(f"`{word}` takes no method")
    if body.kind == "picture":
        question: Question = import_module("symprob.language.pictures").read_picture(
            knowledge, body, use, common, methods
        )
        knowledge.add(())
        return question
    question = _READERS[word](
        Reader(knowledge.names, use if word in ("", "atoms") else Use.STRUCTURE), body, methods, common
    )
    knowledge.add(())  # A name may have turned out to be a variable, which changes what an independence says.
    return (
        replace(question, assumptions=tuple(fact for fact in knowledge.facts if fact.assumed))
        if assumptions
        else question
    )


def _one(listed: Node) -> Node:
    if len(listed.children) > 1 and not any(part.kind == "NUMBER" for part in listed.children):
        raise listed.children[1].error("ask one question at a time; `;` parts them")
    return listed


def _evaluate(reader: Reader, body: Node, methods: list[Node], common: dict[str, Any]) -> Question:
    if (call := _one(body).bare()).kind == "call" and call.children[0].text in ("mode", "quantile", "hdi"):
        if methods:
            raise methods[0].error(f"`{call.children[0].text}` takes no method")
        return _locate(reader, call, common)
    term = reader.term(body)
    if len(methods) > 1:
        raise methods[1].error("a question takes one method")
    if methods:
        common = common | {"method": _named(methods[0], METHODS, "method"), "method_span": methods[0].span}
    if isinstance(term, Prob) and term.event.is_variable and term.event.variables[0] in reader.names.chances:
        rows_of(reader, body, [], row_variables(Prob(term.given)), single=True)
        return Locate(**common, term=term, distribution=term, word="posterior")
    return Evaluate(**common, term=term, rows=rows_of(reader, body, [term], row_variables(term)))


def _locate(reader: Reader, call: Node, common: dict[str, Any]) -> Question:
    word = call.children[0].text
    subjects = list(call.children[1].children)
    given = list(call.all("condition")[0].children[1].children) if call.all("condition") else []
    level = None
    if word != "mode":
        last = given or subjects
        if len(last) < 2 or reader.is_event(last[-1]):
            if word == "quantile":
                raise call.error("write `quantile(X | e, 50%)`")
            level = Number(fmpq(95, 100), "95%")
        else:
            level = reader.random_term(node := last.pop())
            if not 0 < reader.constant(node) <= 1:
                raise node.error("this is a probability above 0, such as `95%`")
    variables = [reader.names.boolean(name, reader.use) if name.kind in NAMED else None for name in subjects]
    for name, variable in zip(subjects, variables, strict=True):
        if variable is None or (name.text in reader.names.owners and variable.name != name.text):
            raise name.error(f"`{word}` takes the name of a variable; define one with `:=`")
        if word == "quantile" and any(value.number is None for value in variable.values):
            raise name.error("a quantile needs values that are numbers")
        if not variable.values and (variable not in reader.names.chances or len(subjects) > 1):
            raise (
                name.error(f"`{word}` takes a continuous variable alone")
                if variable in reader.names.chances
                else reader.names.not_yet(name)
            )
    if word != "mode" and len(subjects) > 1:
        raise subjects[1].error(f"`{word}` takes one variable")
    each = [Each(variable) for variable in variables if variable]
    condition = reader.listed(replace(call.children[1], children=tuple(given))) if given else TRUE
    rows_of(reader, call, [], row_variables(Prob(condition)), single=True)
    distribution = Prob(all_of(each, commas=True), condition)
    term = Named(Caption(word, tuple(map(Random, each)), condition, level), distribution)
    return Locate(
        **common, term=term, distribution=distribution, word=word, level=None if level is None else rational(level)
    )


def _atoms(reader: Reader, body: Node, _: list[Node], common: dict[str, Any]) -> Question:
    variables: list[Variable] = []
    for name in body.children[1].children:
        if name.kind not in NAMED:
            raise name.error("`atoms` takes the names of variables or events")
        variables += reader.names.lookup(name, reader.use).variables
        if name.text not in reader.names.in_facts and name.text in reader.names.variables:
            reader.names.boolean(name, reader.use)
    term = Prob(all_of(map(Each, dict.fromkeys(variables)), commas=True))
    return ListAtoms(**common, term=term, rows=rows_of(reader, body, [term], row_variables(term)))


def _terms(reader: Reader, nodes: Sequence[Node], *, variables: bool = False) -> list[Expr]:
    """Terms that may bring their own names. Where one capitalised name is a variable, or there is an α, the others
    are too, unless a fact has used them as events."""
    for node in nodes:  # `Toothache` is a variable even if `toothache` comes later.
        reader.term(node)
    terms = list(map(reader.term, nodes))
    capitals = any(variable.is_boolean for variable in row_variables(*terms)) or any(term.has(ALPHA) for term in terms)
    for call in (part for node in nodes for part in node.walk() if part.kind == "call" and (variables or capitals)):
        listed = (
            item
            for part in call.children[1:]
            for item in (part.children[-1] if part.kind == "condition" else part).children
        )
        for name in listed:
            if (
                name.kind in NAMED
                and name.text in reader.names.variables
                and (variables or name.text not in reader.names.in_facts)
            ):
                reader.names.boolean(name, reader.use)
    return list(map(reader.term, nodes))


def _prove(reader: Reader, body: Node, _: list[Node], common: dict[str, Any]) -> Question:
    claim = body.children[1]
    if claim.kind in ("independent", "perpendicular"):
        return ProveFact(**common, claim=independence(reader, claim))
    if claim.kind == "exclusive":
        return ProveFact(**common, claim=exclusion(reader, claim))
    chain = claim.bare()
    if chain.kind != "comparison":
        raise claim.error("`prove` takes an equation, an inequality or an independence, as in `prove P(a & b) <= P(a)`")
    reader.alpha = True
    sides = tuple(_terms(reader, chain.children[::2]))
    variables = row_variables(*sides)
    rows = rows_of(reader, chain, sides, variables)
    for node, side in zip(chain.children[::2], sides, strict=True):
        if any(isinstance(part, Vector) and (len(part.args) != len(rows) or not variables) for part in nodes_of(side)):
            raise node.error("a vector needs one entry for each row of a distribution such as `P(Cavity | e)`")
        factors = side.args if isinstance(side, Product) else ()
        if side.has(ALPHA) and not (
            variables and factors.count(ALPHA) == sum(part is ALPHA for part in nodes_of(side)) == 1
        ):
            raise node.error("`α` multiplies a whole distribution, as in `P(H | e) = α P(e | H) P(H)`")
    return ProveChain(**common, sides=sides, operators=tuple(map(operator_of, chain.children[1::2])), rows=rows)


def _express(reader: Reader, body: Node, _: list[Node], common: dict[str, Any]) -> Question:
    nodes = [body.children[1], *body.children[3].children]
    term, *using = terms = _terms(reader, nodes)
    for node, item in zip(nodes, terms, strict=True):
        rows_of(reader, node, [item], row_variables(item))
        if item is not term and not isinstance(item, Prob):
            raise node.error("`using` lists probabilities, as in `using P(b | a), P(a), P(b)`")
    return Express(**common, term=term, using=tuple(using))


def _factor(reader: Reader, body: Node, _: list[Node], common: dict[str, Any]) -> Question:
    (term,) = _terms(reader, [_one(body.children[1])], variables=True)
    if not isinstance(term, Prob):
        raise body.children[1].error("`factor` takes a joint probability, as in `factor P(A, B, C)`")
    return Factor(**common, term=term)


def _rewrite(reader: Reader, body: Node, methods: list[Node], common: dict[str, Any]) -> Question:
    (term,) = _terms(reader, [_one(body.children[1])])
    rows_of(reader, body, [term], row_variables(term))
    return ApplyRules(**common, term=term, rules=tuple((_named(node, RULES, "rule"), node.span) for node in methods))


_READERS = {
    "": _evaluate,
    "atoms": _atoms,
    "prove": _prove,
    "express": _express,
    "factor": _factor,
    "rewrite": _rewrite,
}


def _named(node: Node, known: Sequence[str], kind: str) -> str:
    name = _SPELLINGS.get(node.text.lower(), node.text.lower())
    if name not in known:
        hint = did_you_mean(name, known) or f"; the {kind}s are {', '.join(known)}"
        raise node.error(f"unknown {kind} `{node.text}`{hint}")
    return name
