"""Claims about interventions: proved by a criterion on the arrows, or refuted by tables in which the sides differ."""

from __future__ import annotations

import random
from collections.abc import Mapping
from functools import partial

from flint import fmpq

from symprob.answers import proofs
from symprob.answers.work import Work
from symprob.derive.causes import failing, identified
from symprob.derive.processes import lines
from symprob.derive.rules import processes
from symprob.model.causes import Formula, Intervention, in_effects
from symprob.model.graph import Graph, ancestors
from symprob.model.questions import ProveDerived
from symprob.solve.solver import Solver
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Step
from symprob.terms.derived import Effect
from symprob.terms.evaluation import holds
from symprob.terms.events import all_of
from symprob.terms.expressions import ZERO, Expr, Over, Prob, probabilities, rewrite, variables_in
from symprob.terms.facts import Relation
from symprob.terms.functions import to_sympy
from symprob.terms.nodes import Edges, Tabulated
from symprob.terms.outcomes import Outcome
from symprob.terms.results import Witness
from symprob.terms.variables import Variable, are_finite, count_worlds, row_number, worlds

# The parents that each node does depend on. One that is left out has equal chances.
Links = Mapping[Variable, tuple[Variable, ...]]
_TRIES, _LARGEST_TABLE = 8, 512


def prove(question: ProveDerived, work: Work) -> None:
    solver, result = work.solver, work.result
    facts = solver.facts(*question.sides)
    if len(question.sides) == 2 and question.operators == ("=",):
        for effect, other in (question.sides, question.sides[::-1]):
            cause = (
                Intervention(effect, facts, solver.knowledge.names)
                if isinstance(effect, Effect) and effect.word == "P"
                else None
            )
            if cause and (formula := _named(cause, other)):
                result.outcome, steps = Outcome("proved"), identified(effect, cause, formula._replace(term=other))
                result.find_steps, result.find_provided = steps.copy, partial(_positive, other)
                return
    if all(isinstance(fact, Edges) for fact in facts) and _is_refuted(question, work, Graph(facts)):
        return
    _by_formulas(question, work)


def _named(cause: Intervention, other: Expr) -> Formula | None:
    """The formula that the other side is, if that is one that the arrows allow."""
    over = _summed(other)
    own = [cause.adjusted(over)] if over and cause.blocks_back_doors(over) else []
    return next((formula for formula in (*own, *cause.formulas()) if _flat(formula.term) == _flat(other)), None)


def _summed(term: Expr) -> tuple[Variable, ...]:
    return (*term.variables, *_summed(term.body)) if isinstance(term, Over) else ()


def _flat(term: Expr) -> object:
    """The same however its outer sums are nested."""
    over = frozenset(_summed(term))
    while isinstance(term, Over):
        term = term.body
    return over, identity(term)


def _positive(term: Expr) -> list[Relation]:
    conditions = {prob.identity[1]: Prob(prob.given) for prob in probabilities(term) if prob.given.variables}
    return [
        Relation(prob, ">", ZERO) for key, prob in conditions.items() if not any(key < other for other in conditions)
    ]


class _Trial:
    """The network with tables of small whole weights, drawn by a seed."""

    def __init__(self, question: ProveDerived, graph: Graph, links: Links, seed: int) -> None:
        self.links, self.rows = links, dict[Variable, list[list[int]]]()
        tables = []
        for node, parents in graph.parents.items():
            chance, size, own = random.Random(f"{seed} {node.name}"), len(node.values), links.get(node)
            draw = partial(_weights, chance, size) if own is not None else partial(list, [1] * size)
            self.rows[node] = rows = [draw() for _ in range(count_worlds(own or ()))]
            whole = [rows[row_number({parent: case[parent] for parent in own or ()})] for case in worlds(parents)]
            tables.append(Tabulated(node, parents, [w for row in whole for w in row], list(map(sum, whole))))
        knowledge = question.knowledge.copy()
        knowledge.rebuild(tables)
        (solver := Solver(knowledge)).inconsistent()
        self.values: tuple[tuple[Expr, Expr], ...] = ()
        for row in question.rows:
            for link in question.links(knowledge.names.instantiate(side, row) for side in question.sides):
                pair = link.left, link.right
                left, right = map(solver.value, pair)
                if left is not None and right is not None and not holds(left, link.operator, right):
                    self.values = tuple(zip(pair, (left, right), strict=True))
                    return


def _weights(chance: random.Random, size: int) -> list[int]:
    """Tenths, where there are few enough values. They are far from even, so that a gap is plain to see."""
    weights, total = [1] * size, max(10, 2 * size)
    weights[chance.randrange(size)] += (spare := total - size) - (second := chance.choice((0, 0, spare // 2)))
    weights[chance.randrange(size)] += second
    return weights


def _is_refuted(question: ProveDerived, work: Work, graph: Graph) -> bool:
    nodes_ = ancestors(variables_in(*question.sides), graph.parents)
    if not are_finite(graph.parents) or any(count_worlds(own) > _LARGEST_TABLE for own in graph.parents.values()):
        return False
    trials = (
        (seed, _Trial(question, graph, {node: graph.parents[node] for node in nodes_}, seed)) for seed in range(_TRIES)
    )
    seed, trial = next(((seed, trial) for seed, trial in trials if trial.values), (0, None))
    if trial is None:
        return False
    work.result.outcome = Outcome("refuted")
    work.result.find_witnesses = work.later(lambda: [_witness(question, _simplest(question, graph, trial, seed))], list)
    work.result.find_steps = work.later(partial(_why_not, question, work), list)
    return True


def _simplest(question: ProveDerived, graph: Graph, trial: _Trial, seed: int) -> _Trial:
    """With each table, and then each arrow, made idle if the sides still differ; and then with the widest gap."""
    changes = [(node, parent) for node, parents in trial.links.items() for parent in (None, *parents)]
    for node, parent in sorted(changes, key=lambda change: change[1] is not None):
        links = {
            own: tuple(p for p in parents if (own, p) != (node, parent))
            for own, parents in trial.links.items()
            if (own, None) != (node, parent)
        }
        trial = other if node in trial.links and (other := _Trial(question, graph, links, seed)).values else trial
    others = (_Trial(question, graph, trial.links, seed) for seed in range(4 * _TRIES))
    return max((trial, *others), key=lambda own: abs(own.values[0][1] - own.values[1][1]) if own.values else -1)


def _witness(question: ProveDerived, trial: _Trial) -> Witness:
    literal = question.knowledge.names.literal
    entries = [
        (
            Prob(literal(node, i), all_of(map(literal, case, case.values()), commas=True)),
            to_sympy(fmpq(weight, sum(row))),
        )
        for node, parents in trial.links.items()
        for case, row in zip(worlds(parents), trial.rows[node], strict=True)
        for i, weight in enumerate(row[:-1])
    ]
    return Witness((), tuple(entries), trial.values, decimals=True)


def _why_not(question: ProveDerived, work: Work) -> list[Step]:
    steps = []
    for effect, other in (question.sides[:2], question.sides[1::-1]):
        if isinstance(effect, Effect) and effect.word == "P":
            cause, over = Intervention(effect, work.solver.facts(effect), question.knowledge.names), _summed(other)
            if _flat(other) == _flat(cause.adjusted(over).term if over else effect.as_seen()):
                steps += failing(cause, over)
    words = "in the tables below, a node depends only on the parents shown, and any other has equal chances"
    return [lines.at_depth(step, 0) for step in (*steps, lines.remark(processes.intervention, words))]


def _by_formulas(question: ProveDerived, work: Work) -> None:
    """Each effect in what can be observed, and then an ordinary claim."""
    names, opening = question.knowledge.names, list[Step]()

    def observed(node: Expr) -> Expr | None:
        if not isinstance(node, Effect):
            return None
        if node.word == "E":
            return rewrite(in_effects(node, names), observed)
        cause = Intervention(node, work.solver.facts(node), names)
        opening.extend(identified(node, cause, formula := next(cause.formulas())))
        return formula.term

    proofs.finish(question.between(rewrite(side, observed) for side in question.sides), work)
    rest = work.result.find_steps
    work.result.find_steps = lambda: [*dict.fromkeys(opening), *rest()]
