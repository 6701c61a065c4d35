"""Facts and terms as the engines take them: in probabilities, with no definition that a table cannot hold."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from symprob.model.definitions import Unfolder, unlisted_definitions
from symprob.model.expectations import in_probabilities
from symprob.model.graph import Graph, ancestors
from symprob.terms.events import Each, Event
from symprob.terms.expressions import Expr, Prob, quantities
from symprob.terms.facts import Fact, Independence, Relation, Whole
from symprob.terms.nodes import Definition, Edges, Mechanism
from symprob.terms.variables import are_finite


def has_only_probabilities(term: Expr) -> bool:
    return all(isinstance(part, Prob) and is_listed_probability(part) for part in quantities(term))


def is_listed_probability(prob: Prob) -> bool:
    return are_finite(prob.variables) and not prob.event.parameters and not prob.given.parameters


def is_listed_fact(fact: Fact) -> bool:
    if isinstance(fact, Relation):
        return all(isinstance(part, Prob) and is_listed_probability(part) for part in fact.quantities)
    return are_finite(fact.variables) and (isinstance(fact, Mechanism | Whole) or not fact.parameters)


def as_plain(term: Expr, facts: Iterable[Fact], is_possible: Callable[[Event], bool] = lambda _: True) -> Expr:
    return in_probabilities(Unfolder(unlisted_definitions(facts)).term(term), is_possible)


def plain_facts(facts: Sequence[Fact]) -> Sequence[Fact]:
    if definitions := unlisted_definitions(facts):
        unfolder, graph = Unfolder(definitions), Graph(facts)
        kept = [unfolder.fact(fact) for fact in facts if fact not in definitions]
        mentioned = {variable for fact in kept for variable in fact.variables}
        facts = [*kept, *(fact for fact in definitions if fact.variable in mentioned), *_inputs(graph, definitions)]
    return [
        f.with_sides(in_probabilities)
        if isinstance(f, Relation) and len(f.quantities) > sum(isinstance(q, Prob) for q in f.quantities)
        else f
        for f in facts
    ]


def _inputs(graph: Graph, definitions: Sequence[Definition]) -> Iterator[Fact]:
    """The nodes are independent of a definition's inputs, and stay so when it is written out."""
    used = {parent for fact in definitions for parent in fact.parents}
    inputs = [variable for variable in graph.network if variable in used and not graph.is_placed(variable)]
    if listed := tuple(variable for variable in inputs if variable.is_finite):
        yield Edges(tuple(zip(listed, strict=True)), listed)
    reals = [variable for variable in inputs if not variable.is_finite]
    nodes = [
        v for v in graph.order if v in graph.nodes and v.is_finite and set(ancestors([v], graph.parents)) <= graph.nodes
    ]
    if reals and nodes:
        yield Independence((tuple(map(Each, reals)), tuple(map(Each, nodes))))
