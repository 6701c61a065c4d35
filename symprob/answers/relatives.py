"""The relatives of a node. `blanket(W)` is its parents, its children, and their other parents."""

from __future__ import annotations

from collections.abc import Sequence

from symprob.answers.gate import Gate
from symprob.answers.steps import laid_out
from symprob.answers.work import Work
from symprob.derive.rules import calculus, claims
from symprob.model.graph import Graph, ancestors, is_structure
from symprob.model.questions import FindRelatives
from symprob.terms.derivations import Derivation
from symprob.terms.events import Each
from symprob.terms.expressions import Call, Expr, value_of
from symprob.terms.facts import Independence
from symprob.terms.outcomes import WHERE, Outcome, Words, in_words
from symprob.terms.variables import Variable

_MOST_NAMED = 12


def start(question: FindRelatives) -> tuple[Expr, Words]:
    term = Call.of(question.word, value_of(question.node))
    return term, (term,)


def finish(question: FindRelatives, work: Work) -> None:
    node, facts = question.node, [fact for fact in question.knowledge.facts if is_structure(fact)]
    graph, (term, _) = Graph(facts), start(question)
    children = [other for other in graph.order if node in graph.parents[other]]
    partners = {child: [parent for parent in graph.parents[child] if parent is not node] for child in children}
    members = list(dict.fromkeys((*graph.parents[node], *children, *(v for own in partners.values() for v in own))))
    said = [
        (Each(node), *_has(graph.parents[node], "parent", "parents"), WHERE),
        (Each(node), *_has(children, "child", "children")),
        *((Each(child), *_has(own, "other parent", "other parents")) for child, own in partners.items()),
    ]
    why: Words = ("its parents, its children, and their other parents",)
    if rest := [other for other in graph.order if other is not node and other not in members]:
        screen = Independence(((Each(node),), tuple(map(Each, rest))), tuple(map(Each, members)))
        why += ("; so ", screen) if len(rest) <= _MOST_NAMED else ()
    value = Call.of("set", *map(value_of, members))
    sources = [fact for own in (node, *children) for fact in graph.sources.get(own, ())]
    if question.word != "blanket":
        members, why = _relatives(graph, node, question.word)
        value, said = Call.of("set", *map(value_of, members)), []
    lines = [claims.remark(calculus.apart, words, sources if WHERE in words else ()) for words in said]
    steps = laid_out(work.solver, [*lines, Derivation(term, [calculus.apart(value, words=why)])], term)
    steps = Gate(work.solver, settled={term: value}, is_symbolic=True).passed(steps)
    work.result.outcome, work.result.find_steps = Outcome("exact", value), lambda: steps


def _relatives(graph: Graph, node: Variable, word: str) -> tuple[list[Variable], Words]:
    others = [other for other in graph.order if other is not node]
    below = ancestors([node], {own: tuple(c for c in graph.order if own in graph.parents[c]) for own in graph.order})
    found, why = {
        "parents": (graph.parents[node], "an arrow leads from each to "),
        "children": ([other for other in others if node in graph.parents[other]], "an arrow leads to each from "),
        "ancestors": (ancestors([node], graph.parents), "a path of arrows leads from each to "),
        "descendants": (below, "a path of arrows leads to each from "),
        "nondescendants": ({*others} - {*below}, "no path of arrows leads to these from "),
    }[word]
    return [other for other in others if other in found], (why, Each(node))


def _has(variables: Sequence[Variable], one: str, many: str) -> Words:
    if not variables:
        return (f" has no {one}",)
    return f" has the {many if variables[1:] else one} ", *in_words(variables, _MOST_NAMED)
