"""The nodes and arrows of `graph`. A missing arrow claims an independence, so none is left out without one."""

from __future__ import annotations

from symprob.algebra.tables.forward import in_order
from symprob.answers.work import Work
from symprob.errors import LimitError
from symprob.model import graph
from symprob.model.knowledge import Knowledge
from symprob.model.network import Network
from symprob.model.pictures import DrawGraph
from symprob.terms.events import TRUE
from symprob.terms.expressions import Expr
from symprob.terms.outcomes import Outcome, Words
from symprob.terms.pictures import Diagram
from symprob.terms.variables import Variable

MAX_NODES, MAX_EDGES = 500, 1_500
# The variables of a partition make one node.
Node = tuple[Variable, ...]


def start(question: DrawGraph) -> tuple[Expr, Words]:
    about = question.about
    condition: Words = () if about.given is TRUE else (" | ", about.given)
    return about, ("graph ", about.event, *condition) if about.variables else ("graph",)


def finish(question: DrawGraph, work: Work) -> None:
    about, knowledge = question.about, question.knowledge
    declared = graph.Graph(list(knowledge.facts))
    parents: dict[Node, list[Node]]
    if declared and all(map(declared.is_placed, (*declared.parents, *about.variables))):
        parents = {(variable,): [(parent,) for parent in own] for variable, own in declared.parents.items()}
    else:
        parents = _factorisation(knowledge)
    wanted = [node for node in parents if not about.variables or not set(node).isdisjoint(about.variables)]
    place = {node: i for i, node in enumerate(in_order(wanted, parents.__getitem__))}
    edges = tuple((place[parent], i) for node, i in place.items() for parent in parents[node])
    _check_size(len(place), len(edges))
    marked, observed = (
        frozenset(i for node, i in place.items() if not set(node).isdisjoint(event.variables))
        for event in (about.event, about.given)
    )
    names = tuple(", ".join(variable.name for variable in node) for node in place)
    work.result.picture = Diagram(nodes=names, edges=edges, marked=marked, observed=observed - marked)
    work.result.outcome = Outcome("exact")


def _factorisation(knowledge: Knowledge) -> dict[Node, list[Node]]:
    variables = list(dict.fromkeys(knowledge.names.variables.values()))
    _check_size(len(variables), 0)
    network = Network(list(knowledge.facts), variables)
    return {axis.variables: [parent.variables for parent in own] for axis, own in network.parents.items()}


def _check_size(nodes: int, edges: int) -> None:
    if nodes > MAX_NODES or edges > MAX_EDGES:
        advice = "`graph X` draws just X and its ancestors"
        raise LimitError(f"a graph has at most {MAX_NODES:,} nodes and {MAX_EDGES:,} arrows; {advice}")
