"""Variable elimination as a textbook shows it: factorise, push the sums in, work out the small tables, normalise."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce as fold_right

from symprob.derive.factors import MAX_WORK, Factor, Factorisation, products, size, values
from symprob.derive.layout import normalization_step
from symprob.derive.reduction import reduce, value_of
from symprob.model.cpts import Cpts
from symprob.model.names import Names
from symprob.terms.evaluation import uses_decimals, written
from symprob.terms.events import TRUE, Each, Variable, all_of, conjuncts, worlds
from symprob.terms.expressions import ALPHA, Expr, Prob, Product, Random, SumOver, Vector, add, multiply, row_variables
from symprob.terms.facts import Fact
from symprob.terms.nodes import Table
from symprob.terms.results import WHERE, Step, Words

_FEW_HIDDEN = 4
_FEW_NUMBERS = 48
_MAX_SPELT = 200


def listed(variables: Sequence[Variable], most: int = 6) -> Words:
    """`A, B and C`"""
    if len(variables) > most:
        return Each(variables[0]), ", ", Each(variables[1]), f" and {len(variables) - 2} more"
    words = [word for variable in variables for word in (", ", Each(variable))][1:]
    return (*words[:-2], " and ", words[-1]) if len(words) > 1 else tuple(words)


def structure_of(cpts: Cpts, variables: Sequence[Variable]) -> tuple[Fact, ...]:
    return tuple(dict.fromkeys(fact for variable in variables for fact in cpts.because.get(variable, ())))


class Elimination:
    """Derives a joint probability, or with α a distribution given evidence. `settled` gives the solver's values."""

    def __init__(
        self, cpts: Cpts, names: Names, prob: Prob, settled: Callable[[Expr], Expr | None], depth: int
    ) -> None:
        self._cpts, self._names, self._prob, self._settled, self._depth = cpts, names, prob, settled, depth
        self._joint = Factorisation(cpts, names, prob.joint)
        self._rows = list(worlds(row_variables(prob)))
        self._scale = [] if prob.given is TRUE else [ALPHA]
        self._decimals: bool | None = None

    def _step(self, term: Expr, rule: str, words: Words, facts: Sequence[Fact] = ()) -> Step:
        return Step(self._prob, multiply((*self._scale, term)), rule, words, tuple(facts), self._depth)

    def steps(self) -> list[Step]:
        joint, prob = self._joint, self._prob
        few = len(joint.hidden) <= _FEW_HIDDEN
        lines = self._by_bayes() or self._factorised(few)
        sides = [step for summed in joint.eliminate() for step in self._sum_out(*summed, few)]
        if (
            joint.hidden
            and few
            and (pushed := self._step(self._product(joint.factors), "elimination", ("pushing the sums in",))).expression
            != lines[-1].expression
        ):
            lines.append(pushed)
        if any(factor.entry is None for factor in joint.factors):
            found = [written(self._settled(self._names.instantiate(prob, row))) for row in self._rows]
            words = (
                "multiplying what is left" + " and normalising" * bool(self._scale),
                ", in exact arithmetic; the tables are too large to show",
            )
            last = [Step(prob, Vector(*found) if self._rows[0] else found[0], "elimination", words, (), self._depth)]
        else:
            last = self._numbers(bool(sides))
        if sides and len(joint.factors) == 1 and not self._scale and few and not sides[-1].is_remark:
            own = [step for step in sides if step.goal is sides[-1].goal]  # The last sum is the answer itself.
            sides, last = sides[: -len(own)], [replace(step, goal=prob, depth=self._depth) for step in own]
        if lines[0].rule == "bayes":
            lines[0] = self._with_parts(lines[0], last[-1].expression)
        return [*lines, *sides, *last] if self._depth == 0 else [*sides, *lines, *last]

    def _product(self, factors: Sequence[Factor]) -> Expr:
        return multiply(factor.term for factor in sorted(factors, key=lambda factor: factor.depth))

    def _why_factors(self) -> Words:
        kept = set(self._joint.nodes)
        graph = self._cpts.graph
        dropped = [
            v for v in graph.order if v in graph.nodes and v not in kept and not kept.isdisjoint(graph.parents[v])
        ]
        words: Words = ("each variable depends only on its parents", WHERE)
        return (
            (
                *words,
                "; ",
                *listed(dropped, 3),
                f" drop{'s' * (len(dropped) == 1)} out, as nothing here depends on {'them' if dropped[1:] else 'it'}",
            )
            if dropped
            else words
        )

    def _factorised(self, few: bool) -> list[Step]:
        joint = self._joint
        term = self._product(joint.factors)
        if few or len(joint.hidden) < 40:
            term = fold_right(
                lambda body, variable: SumOver(Random(Each(variable)), body), reversed(joint.hidden), term
            )
        elif joint.hidden:
            term = SumOver(Random(all_of(map(Each, joint.hidden), commas=True)), term)
        whole = Prob(all_of(conjuncts(self._prob.joint), commas=True))
        first = [self._step(whole, "definition", ("definition of conditional probability",))] if self._scale else []
        return [*first, self._step(term, "independence", self._why_factors(), structure_of(self._cpts, joint.nodes))]

    def _by_bayes(self) -> list[Step] | None:
        """Prior times likelihoods, where the evidence hangs directly from what is asked about."""
        joint, prob = self._joint, self._prob
        if not self._scale or joint.hidden or len(joint.query) != 1 or self._cpts.parents[joint.query[0]]:
            return None
        prior = next(factor for factor in joint.factors if joint.query[0] in factor.heads)
        joint.factors = [*(factor for factor in joint.factors if factor is not prior), prior]
        first = self._step(Product(Prob(prob.given, prob.event), prior.term), "bayes", ("Bayes' rule",))
        words = (
            ("the observations are independent given ", prob.event)
            if all(self._cpts.parents[v] == (*joint.query,) for v in joint.observed)
            else self._why_factors()
        )
        second = self._step(self._product(joint.factors), "independence", words, structure_of(self._cpts, joint.nodes))
        return [first, second] if len(joint.factors) > 2 else [first]

    def _with_parts(self, step: Step, posterior: Expr) -> Step:
        *likelihoods, prior = self._joint.factors
        columns = [values(factors, self._rows) for factors in ([prior], likelihoods)]
        evidence = value_of(add(Product(written(a), written(b)) for a, b in zip(*columns, strict=True)))
        vectors = [Vector(*(written(value, bool(self._decimals)) for value in column)) for column in columns]
        prob = self._prob
        parts = (
            ("prior", prior.term, vectors[0]),
            ("likelihood", Prob(prob.given, prob.event), vectors[1]),
            ("evidence", Prob(prob.given), written(evidence, bool(self._decimals))),
            ("posterior", prob, posterior),
        )
        return replace(step, parts=parts)

    def _cited(self, above: bool) -> tuple[Words, tuple[Fact, ...]]:
        facts, self._joint.cited = tuple(self._joint.cited), {}
        counted = any(isinstance(fact, Table) and fact.smoothing is not None for fact in facts)
        return ("counted" if counted else "given", WHERE, " and above" * above) if facts else ("found above",), facts

    def _sum_out(self, variable: Variable, used: list[Factor], result: Factor, few: bool) -> list[Step]:
        joint = self._joint
        goal = result.term if few else joint.as_probability(result) or result.term
        scope = row_variables(goal) if few or isinstance(goal, Prob) or result.depth < 30 else result.scope
        result.term = goal
        if size((variable, *scope)) > MAX_WORK or any(factor.entry is None for factor in used):
            table = SumOver(Random(Each(variable)), multiply(factor.term for factor in used))
            return [Step(table, goal, "elimination", _remark(variable, scope), depth=1, is_remark=True)]
        rows = list(worlds(scope))
        sums = [products(used, [variable], row) for row in rows]
        self._decimals = uses_decimals(*sums) if self._decimals is None else self._decimals
        results = [written(value_of(term), self._decimals) for term in sums]
        table_of = {tuple(row.values()): value for row, value in zip(rows, results, strict=True)}
        result.entry = lambda world: table_of[tuple(world[v] for v in scope)]
        words, facts = self._cited(any(factor.depth for factor in used))
        spelt, final = (Vector(*items) if scope else items[0] for items in (sums, results))
        numbers = Step(
            goal, spelt, "elimination", (*words, *(("; for each ", *listed(scope)) if scope else ())), facts, depth=1
        )
        if few and size((variable, *scope)) * len(used) <= _FEW_NUMBERS:
            return [numbers, *list(reduce(goal, spelt, 1, self._decimals))[-1:]]
        short = len(rows) <= 16 and (few or (result.depth < 30 and len(str(goal)) + len(str(final)) < 80))
        return [
            Step(
                goal,
                final,
                "elimination",
                ("sum out ", Each(variable)) if short else _remark(variable, scope),
                facts,
                1,
                (numbers,) * (len(rows) <= 16),
                is_remark=not short,
            )
        ]

    def _numbers(self, above: bool) -> list[Step]:
        factors = sorted(self._joint.factors, key=lambda factor: factor.depth)
        if len(self._rows) * len(factors) > _MAX_SPELT:
            products(factors, (), self._rows[-1])  # for the lines that it cites
            entries = list(map(written, values(factors, self._rows)))
        else:
            entries = [products(factors, (), row) for row in self._rows]
        self._decimals = uses_decimals(*entries) if self._decimals is None else self._decimals
        words, facts = self._cited(above)
        first = self._step(Vector(*entries) if self._rows[0] else entries[0], "given", words, facts)
        steps = [first, *reduce(self._prob, first.expression, self._depth, self._decimals)]
        return [*steps, normalization_step(self._prob, steps[-1].expression, self._depth)] if self._scale else steps


def _remark(variable: Variable, scope: Sequence[Variable]) -> Words:
    left: Words = ("a table over ", *listed(scope), f" ({size(scope):,} entries)") if scope else ("a number",)
    return ("sum out ", Each(variable), ", leaving ", *left)
