"""Reading questions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from symprob.language.bounds import inequality_in, read_bound
from symprob.language.comparisons import operator_of
from symprob.language.evaluations import as_events, elimination_order, named_among, only_one, read_evaluation
from symprob.language.independence import dependence, exclusion, independences, is_of_events, set_claims
from symprob.language.parser import NAMED, SET_CLAIMS, Node
from symprob.language.reader import Reader, is_probability
from symprob.language.relations import paired_rows, population, rows_of
from symprob.language.requests import CALLED
from symprob.language.scope import Use, as_a_number, boolean, in_doubt, lookup, reconsider
from symprob.language.tables import as_table
from symprob.language.words import CLASSIFYING, WHOLE_QUESTIONS
from symprob.model.conditioning import is_conditioned
from symprob.model.expectations import as_regression
from symprob.model.graph import arcs, is_structure
from symprob.model.knowledge import Knowledge
from symprob.model.methods import methods_for
from symprob.model.names import capital
from symprob.model.questions import (
    ApplyRules,
    Express,
    Factorise,
    FactoriseAll,
    ListAtoms,
    ProveChain,
    ProveEquivalent,
    ProveFact,
    Question,
)
from symprob.terms.events import TRUE, Each, all_of
from symprob.terms.expressions import (
    ALPHA,
    ZERO,
    Call,
    Expect,
    Expr,
    Prob,
    Product,
    Vector,
    quantities,
    row_variables,
    subtract,
    value_of,
)
from symprob.terms.expressions import nodes as nodes_of
from symprob.terms.facts import Exclusion, Independence, Relation, Whole
from symprob.terms.nodes import Edges
from symprob.terms.variables import Variable


def read_question(
    knowledge: Knowledge, statement: Node, use: Use, ask: Callable[[Knowledge, Node], Question]
) -> Question:
    said = statement.children[-1]
    body = said.children[0]
    label = next((node.text for node in statement.all("LABEL")), None)
    common: dict[str, Any] = {"knowledge": knowledge, "span": statement.span, "label": label, "assumptions": ()}
    methods = [name for clause in said.all("by") for name in clause.all("NAME")]
    word = "" if body.kind == "list" else body.children[0].text
    if methods and word not in ("", "rewrite", "prove", "factor") and body.kind != "picture":
        raise methods[0].error(f"`{word}` takes no method")
    for order in (order for clause in said.all("by") for order in clause.all("list")):
        if word or methods[0].text.lower() != "elimination":
            raise order.error("a method is one word; only `by elimination` goes on, with the variables in order")
        common["order"] = tuple(elimination_order(Reader(knowledge.names, use), order))
    if body.kind == "picture":
        from symprob.language.pictures import read_picture

        question = read_picture(knowledge, body, use, common, methods, ask)
    elif not word and (inequality := inequality_in(said)):
        question = read_bound(Reader(knowledge.names, use), body, inequality, common)
    elif (
        not word
        and (call := body.bare()).kind == "call"
        and call.children[0].text in (*WHOLE_QUESTIONS, *CALLED, *CLASSIFYING)
    ):
        from symprob.language.analysis import read_call

        question = read_call(Reader(knowledge.names, use), call, methods, common)
    else:
        reader = Reader(knowledge.names, use if word in ("", "atoms") else Use.STRUCTURE)
        question = _READERS[word](reader, body, methods, common)
    for span in knowledge.names.doubtful.values():
        raise as_a_number(knowledge.names, span) if word == "prove" else in_doubt(span)
    # Even with nothing to add: a name may have turned out to be a variable, which changes what an independence says.
    knowledge.add(population(knowledge.names, statement.span))
    if knowledge.names.has_counts and _is_about_shares(question, said) and (table := as_table(list(knowledge.facts))):
        knowledge.names.has_counts = False
        knowledge.rebuild(table)
    if not said.all("assuming"):
        return question
    assumed = [fact for fact in knowledge.facts if fact.assumed]
    typed = {fact.span: fact.equation for fact in assumed if isinstance(fact, Independence) and fact.equation}
    typed |= {fact.span: Relation(own[0], "=", own[1]) for fact in assumed if (own := as_regression(fact))}
    return replace(question, assumptions=tuple(dict.fromkeys(typed.get(fact.span, fact) for fact in assumed)))


def equivalence(knowledge: Knowledge, statement: Node, directions: Sequence[Question]) -> Question:
    claims = tuple(way for way in directions if isinstance(way, ProveChain | ProveFact))
    if len(claims) < len(directions):
        raise statement.error("`iff` joins equations, inequalities and independences")
    shared = {fact.span for fact in claims[1].assumptions}
    knowledge = knowledge.copy()
    knowledge.names.complement = claims[0].knowledge.names.complement
    return ProveEquivalent(
        knowledge=knowledge,
        span=statement.span,
        label=claims[0].label,
        assumptions=tuple(fact for fact in claims[0].assumptions if fact.span in shared),
        directions=claims,
    )


def _is_about_shares(question: Question, said: Node) -> bool:
    """Whether it is a claim that needs no total. A probability is better shown as one count over another."""
    counts = any(part.kind == "CALL" and part.text == "n" for part in said.walk())
    return isinstance(question, ProveChain | ProveFact) and not counts


def _atoms(reader: Reader, body: Node, _: list[Node], common: dict[str, Any]) -> Question:
    variables: list[Variable] = []
    for name in body.children[1].children:
        if name.kind not in NAMED:
            raise name.error("`atoms` takes the names of variables or events")
        variables += lookup(reader.names, name, reader.use).variables
        if name.text not in reader.names.in_facts and name.text in reader.names.variables:
            boolean(reader.names, name, reader.use)
    term = Prob(all_of(map(Each, dict.fromkeys(variables)), commas=True))
    return ListAtoms(**common, term=term, rows=rows_of(reader, body, [term], row_variables(term)))


def _terms(reader: Reader, nodes: Sequence[Node], *, variables: bool = False) -> list[Expr]:
    """Terms that may bring their own names. Where one capitalised name is a variable, or there is an α, the others
    are too, unless a fact has used them as events."""
    for node in nodes:  # `Toothache` is a variable even if `toothache` comes later.
        reader.term(node)
    terms = list(map(reader.term, nodes))
    is_scaled = any(term.has(ALPHA) for term in terms)
    capitals = is_scaled or any(variable.is_boolean for variable in row_variables(*terms))
    calls = [part for node in nodes for part in node.walk() if part.kind == "call" and is_probability(part)]
    if is_scaled and calls and not row_variables(Prob(reader.term(calls[0]).event)):
        # α needs a distribution, so the capitals that facts have used as events were variables all along.
        known, asked = reader.names, [name for call in calls for name in call.walk() if name.kind == "NAME"]
        asked = [name for name in asked if name.text[0].isupper() and name.text in known.in_facts]
        errors = [reconsider(known, n, known.variables[n.text]) for n in asked if n.text not in known.hindsight]
        if errors:
            raise errors[0]
    for call in calls if variables or capitals else ():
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
                boolean(reader.names, name, reader.use)
    # α needs a distribution, so in `P(theta | D) = α …` the new name is a variable.
    if is_scaled and calls and not row_variables(Prob(reader.term(calls[0]).event)):
        new = [name for name in calls[0].children[1].all("NAME") if name.text not in reader.names.in_facts]
        found = {name.text: lookup(reader.names, name, reader.use).variable for name in new}
        reader.bound = {name: value_of(variable) for name, variable in found.items() if variable.is_boolean}
    return list(map(reader.term, nodes))


def _prove(reader: Reader, body: Node, methods: list[Node], common: dict[str, Any]) -> Question:
    for i, method in enumerate(methods):
        if i or method.text.lower() not in methods_for("prove"):
            raise method.error("`prove` takes `by algebra` or `by paths` in a network, or an inequality's name")
        common["method"] = method.text.lower().replace("arrows", "paths").replace("definition", "algebra")
        if method.text == "arrows":  # d-separation takes no notice of the numbers.
            facts = [fact for fact in common["knowledge"].facts if is_structure(fact)]
            drawn = {variable.name for fact in facts for variable in fact.variables}
            for name in (name for name in body.names() if drawn.isdisjoint((name.text, capital(name.text)))):
                raise name.error(f"d-separation is about the nodes of a `network`, and `{name.text}` is none")
            common["knowledge"].rebuild([Edges((*zip(f.variables), *arcs(f)), span=f.span) for f in facts])
    claim = body.children[1]
    if claim.kind == "distributed":
        from symprob.language.analysis import read_law

        for method in methods:
            raise method.error("a claim about a distribution takes no method")
        return read_law(reader, claim, common)
    if claim.children[0].text == "iid":
        raise claim.error("`iid` states a fact; ask for `prove X ⊥ Y`, and for each distribution by itself")
    if claim.children[0].text == "dependent":
        apart = dependence(reader, claim)
        return ProveChain(**common, sides=(apart.left, apart.right), operators=("!=",), rows=[{}])
    if claim.kind in ("independent", "perpendicular"):
        return ProveFact(**common, claim=_single(claim, independences(reader, claim)))
    if claim.kind == "exclusive":
        return ProveFact(**common, claim=exclusion(reader, claim))
    chain = claim.bare()
    is_logic = chain.kind == "implication" and not any(map(is_probability, chain.children))
    if chain.kind in SET_CLAIMS or is_logic or is_of_events(reader, chain):
        return ProveFact(**common, claim=_single(chain, set_claims(reader, chain)))
    if chain.kind == "disjunction" and (either := _alternatives(reader, chain)):
        gaps = (fact.left if fact.right == ZERO else subtract(fact.left, fact.right) for fact in either)
        return ProveChain(**common, alternatives=either, sides=(Product(*gaps), ZERO), operators=("=",), rows=[{}])
    if chain.kind != "comparison":
        raise claim.error("`prove` takes an equation, an inequality or an independence, as in `prove P(a & b) <= P(a)`")
    reader.alpha = True
    sides = tuple(_terms(reader, chain.children[::2]))
    if not any(side.has(ALPHA, Vector) for side in sides) and not all(map(quantities, sides)):  # as `P(A) = 0.3` is
        sides = tuple(as_events(reader.names, side) for side in sides)
    variables = row_variables(*sides)
    operators = tuple(map(operator_of, chain.children[1::2]))
    if {*operators} == {"="} and variables and is_conditioned(*sides) and not any(v.is_finite for v in variables):
        return ProveChain(**common, sides=sides, operators=operators, rows=[{}])
    for span in reader.names.doubtful.values():
        raise as_a_number(reader.names, span)
    rows = paired_rows(reader, chain, sides)
    for node, side in zip(chain.children[::2], sides, strict=True):
        if any(isinstance(part, Vector) and (len(part.args) != len(rows) or not variables) for part in nodes_of(side)):
            raise node.error("a vector needs one entry for each row of a distribution such as `P(Cavity | e)`")
        factors = side.args if isinstance(side, Product) else ()
        if side.has(ALPHA) and not (
            variables and factors.count(ALPHA) == sum(part is ALPHA for part in nodes_of(side)) == 1
        ):
            raise node.error("`α` multiplies a whole distribution, as in `P(H | e) = α P(e | H) P(H)`")
    _assume_counts(common["knowledge"], sides, chain)
    return ProveChain(**common, sides=sides, operators=operators, rows=rows)


def _assume_counts(knowledge: Knowledge, sides: Sequence[Expr], claim: Node) -> None:
    """A claim with `n!` in it is about the whole numbers from 0, for which that has a value."""
    calls = (part for side in sides for part in nodes_of(side) if isinstance(part, Call) and part.name == "factorial")
    counts = dict.fromkeys(call.args[1] for call in calls if call.args[1] in knowledge.names.parameters.values())
    for count in (own for own in counts if not any(own in fact.parameters for fact in knowledge.facts)):
        knowledge.add([Whole(count, span=claim.span), Relation(count, ">=", ZERO, span=claim.span, assumed=True)])


def _alternatives(reader: Reader, claim: Node) -> tuple[Relation, ...]:
    """Equations between numbers, joined by `or`."""
    parts = [part.bare() for part in claim.children[::2]]
    if any(sign.kind != "OR" for sign in claim.children[1::2]) or any(part.kind != "comparison" for part in parts):
        return ()
    if any(list(map(operator_of, part.children[1::2])) != ["="] for part in parts):
        return ()
    found = tuple(Relation(left, "=", right) for left, right in (_terms(reader, part.children[::2]) for part in parts))
    return () if row_variables(*(side for fact in found for side in (fact.left, fact.right))) else found


def _single(node: Node, claims: Sequence[Independence | Exclusion]) -> Independence | Exclusion:
    if len(claims) > 1:
        raise node.error(f"these are {len(claims)} claims; ask about each pair by itself")
    return claims[0]


def _express(reader: Reader, body: Node, _: list[Node], common: dict[str, Any]) -> Question:
    nodes = [body.children[1], *body.children[3].children]
    term, *using = terms = _terms(reader, nodes)
    for node, item in zip(nodes, terms, strict=True):
        rows_of(reader, node, [item], row_variables(item))
        if item is not term and not isinstance(item, Prob | Expect):
            raise node.error("`using` lists probabilities or moments, as in `using P(b | a), P(a), P(b)`")
    return Express(**common, term=term, using=tuple(using))


def _factor(reader: Reader, body: Node, methods: list[Node], common: dict[str, Any]) -> Question:
    (term,) = _terms(reader, [only_one(body.children[1])], variables=True)
    if not isinstance(term, Prob):
        raise body.children[1].error("`factor` takes a joint probability, as in `factor P(A, B, C)`")
    for method in (method for method in methods if method.text != "order"):
        raise method.error("`factor` takes no method; `in order` after it keeps the variables as they are listed")
    return Factorise(**common, term=term, keeps_order=bool(methods))


def read_chain(knowledge: Knowledge, statement: Node) -> Question | None:
    """`factor P(X[1..n])`, if nothing has fixed n."""
    said, names = statement.children[-1], knowledge.names
    call = said.children[0].children[1].bare()
    listed = call.children[1].bare() if is_probability(call) else call
    if listed is call or listed.kind != "indexed" or (ends := listed.children[1].bare()).kind != "range":
        return None
    first, _, size = ends.children
    if first.text != "1" or size.kind != "NAME" or names.parameters.get(size.text) in names.constants:
        return None
    if said.children[1:]:
        return None
    bars = [Reader(names, Use.STRUCTURE).listed(bar.children[1]) for bar in call.all("condition")]
    label = next((node.text for node in statement.all("LABEL")), None)
    return FactoriseAll(
        knowledge=knowledge,
        span=statement.span,
        label=label,
        assumptions=(),
        stem=listed.children[0].text,
        size=size.text,
        given=bars[0] if bars else TRUE,
    )


def _rewrite(reader: Reader, body: Node, methods: list[Node], common: dict[str, Any]) -> Question:
    (term,) = _terms(reader, [only_one(body.children[1])])
    rows_of(reader, body, [term], row_variables(term))
    rules = tuple((named_among(node, methods_for("rewrite"), "rule"), node.span) for node in methods)
    return ApplyRules(**common, term=term, rules=rules)


_READERS = {
    "": read_evaluation,
    "atoms": _atoms,
    "prove": _prove,
    "express": _express,
    "factor": _factor,
    "rewrite": _rewrite,
}
