"""Variable elimination as a textbook shows it: factorise, push the sums in, work out the small tables, normalise."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import count

from symprob.derive.arithmetic import exact, work_out
from symprob.derive.context import Context, NotApplicableError
from symprob.derive.openings import MAX_ATOMS
from symprob.derive.rules import general, methods
from symprob.derive.rules import probability as rules
from symprob.derive.rules.probability import Joiner
from symprob.derive.strategies.factors import MAX_WORK, Factorisation, WrittenFactor, products, values
from symprob.derive.strategies.searching import by_rules
from symprob.derive.strategies.tables import as_quotient, by_condition, from_posterior, source_of
from symprob.model.names import Names
from symprob.terms.derivations import Derivation, Part, Rewrite
from symprob.terms.evaluation import as_exact, as_sympy, operate
from symprob.terms.events import TRUE, Each, all_of, as_value, conjuncts
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    Expr,
    Factor,
    Over,
    Prob,
    Product,
    Ratio,
    Sum,
    Vector,
    add,
    multiply,
    row_variables,
    value_of,
)
from symprob.terms.facts import Fact
from symprob.terms.outcomes import ALSO, FOUND_ABOVE, WHERE, Words, found_in, in_words, joined
from symprob.terms.rows import is_distribution, vector
from symprob.terms.variables import Variable, count_worlds, worlds
from symprob.terms.writing import tidy, uses_decimals, written

_FEW_HIDDEN = 4
# Of more sums than this, only the first few and the last are shown.
_MANY_HIDDEN = 12
_FEW_NUMBERS = 96
_FEW_ROWS = 16
_MAX_SPELT = 200

Summed = tuple[Variable, list[WrittenFactor], WrittenFactor]


def by_elimination(prob: Prob, context: Context) -> Derivation:
    return _Elimination(prob, context).derivation()


def given_settings(prob: Prob, context: Context) -> Derivation | None:
    if len(context.above(prob)) <= _FEW_HIDDEN + 1 and (found := by_rules(prob, context)):
        return found
    settings = context.settings(prob)
    seen = [part for part in conjuncts(prob.given) if part not in settings]
    if not seen or is_distribution(prob):
        return _Elimination(prob, context).derivation()
    if as_value(prob.event) and not row_variables(prob) and prob.event.variables[0] in context.names.rowed:
        return from_posterior(prob, context)
    given = all_of(settings, commas=True)
    quotient = Ratio(Prob(all_of((prob.event, *seen), commas=True), given), Prob(all_of(seen, commas=True), given))
    return context.worked(prob, as_quotient(prob)._replace(expression=quotient, nonzero=()))


def as_asked(goal: Expr, context: Context) -> Derivation | None:
    everything = add((goal, *map(value_of, context.order)))
    if goal is context.question and not (
        context.above(goal)
        and (context.has_tables(everything) or context.settings(goal))
        and context.is_listed(everything)
    ):
        raise NotApplicableError(
            "it needs a table for each variable in the question and above it, or a `network` with no numbers at all"
        )
    if not isinstance(goal, Prob) or not goal.variables:
        return None
    if context.settings(goal) and not is_distribution(goal):
        return given_settings(goal, context)
    return by_condition(goal, context) or _Elimination(goal, context, is_asked=True).derivation()


def enumerated(prob: Prob, context: Context) -> Derivation | None:
    """Inference by enumeration: one product of table entries for each case of the hidden variables."""
    if prob.given is TRUE:
        return _Elimination(prob, context).enumeration()
    return by_condition(prob, context) or context.worked(prob, rules.normalized(as_quotient(prob)))


def in_tables(prob: Prob, context: Context, *, eliminates: bool) -> Derivation:
    """The formula in the tables of a network that has no numbers."""
    if prob.given is TRUE or is_distribution(prob):
        return _Elimination(prob, context, is_asked=True).formula(eliminates=eliminates)
    query = prob.event.variables
    joint = Prob(all_of((*map(Each, query), *conjuncts(prob.given)), commas=True))
    whole = in_tables(joint, context, eliminates=eliminates)
    own = context.names.instantiate(whole.expression, dict(filter(None, map(as_value, conjuncts(prob.event)))))
    words = (FOUND_ABOVE, "; the divisor sums that over ", *in_words(query))
    line = general.found(Ratio(own, Over.of(query, whole.expression)), words=words)
    return general.after([whole], Derivation(prob, [as_quotient(prob), line]))


def _labels(names: Names) -> Iterator[str]:
    """f_1, f_2 and so on, or another letter if the problem has such names."""
    taken = {name[0].lower() for name in (*names.variables, *names.owners) if re.fullmatch(r"\w[_\[]?\d+\]?", name)}
    letter = next((letter for letter in "fgh" if letter not in taken), "φ")
    return (f"{letter}_{i}" for i in count(1))


def _entries(scope: Sequence[Variable]) -> str:
    sizes, size = " × ".join(str(len(variable.values)) for variable in scope), count_worlds(scope)
    return f"{sizes} = {size:,} entries" if scope[1:] else f"{size:,} entries" if scope else "1 entry"


class _Elimination:
    """Derives a joint probability, or with α a distribution given evidence.

    Each sum is named as the probability that it is. If it is none, or elimination `is_asked` for, it is a factor.
    """

    def __init__(self, prob: Prob, context: Context, *, is_asked: bool = False) -> None:
        self._context, self._cpts, self._prob, self._is_asked = context, context.cpts, prob, is_asked
        self._joint = Factorisation(context.cpts, context.names, prob.joint, context.order)
        self._settings = context.settings(prob)
        given = {part.variables[0] for part in self._settings}
        self._joint.factors = [factor for factor in self._joint.factors if given.isdisjoint(factor.heads)]
        self._rows = list(worlds(row_variables(prob)))
        self._scale = [ALPHA] * (len(conjuncts(prob.given)) > len(self._settings))
        self._few = len(self._joint.hidden) <= _FEW_HIDDEN
        self._decimals: bool | None = None
        self._labels = _labels(context.names)

    def _scaled(self, term: Expr) -> Expr:
        return multiply((*self._scale, term))

    def derivation(self) -> Derivation:
        joint, prob = self._joint, self._prob
        lines = self._by_bayes() or self._factorised()
        sums = list(joint.eliminate())
        if (
            any(count_worlds((variable, *result.scope)) > MAX_WORK for variable, _, result in sums)
            or not joint.has_entries
        ):
            words = (
                "summing out ",
                *in_words([variable for variable, *_ in sums]),
                "; the tables are too large to show, so an exact solver worked them out",
            )
            return Derivation(prob, [*lines, *self._context.by_solver(prob, words).rewrites])
        lines += self._pushed_in(lines[-1])
        sides = self._sides(sums)
        is_last = len(joint.factors) == 1 and row_variables(joint.factors[0].term) == row_variables(prob)
        if sides and is_last and not self._scale and len(sums) <= _MANY_HIDDEN and not sides[-1].rewrites[-1].is_remark:
            last, first, *rest = sides.pop().rewrites  # The last sum is the answer itself.
            lines += [last._replace(words=self._plan(sums[:-1]))] if sides else []
            return Derivation(prob, [*lines, first._replace(premises=tuple(sides)), *rest])
        if 0 < len(sums) <= _MANY_HIDDEN:
            lines.append(methods.summing_out(self._scaled(self._named(joint.factors)), words=self._plan(sums)))
        if lines[0].rule is rules.bayes:
            lines.append(self._numbers(sides))
            return Derivation(prob, [lines[0]._replace(parts=self._parts()), *lines[1:]], (), self._decimals)
        lines += self._without_constants() if len(sums) <= _MANY_HIDDEN else []
        return Derivation(prob, [*lines, self._numbers(sides)], (), self._decimals)

    def formula(self, *, eliminates: bool) -> Derivation:
        """Each new factor, and then the line of factors that it leaves."""
        joint, lines = self._joint, self._factorised()
        sums: list[Summed] = []
        for variable, used, result in joint.eliminate() if eliminates else ():
            sums.append((variable, used, result))
            line = self._name(variable, used, result)
            left = self._summed(self._named(joint.factors), {variable for variable, *_ in sums})
            side = Derivation(result.shown, [line])
            lines.append(methods.summing_out(self._scaled(left), words=("what that leaves",), premises=(side,)))
        if sums:
            lines += self._without_constants()
            words = ("with the factors written out", *self._largest(sums))
            lines.append(general.substituting(self._scaled(self._product(joint.factors)), words=words))
        return Derivation(self._prob, lines)

    def enumeration(self) -> Derivation:
        joint = self._joint
        if count_worlds(joint.hidden) > MAX_ATOMS or not joint.has_entries:
            raise NotApplicableError(f"enumeration would sum more than {MAX_ATOMS} atomic events")
        found = vector([products(joint.factors, joint.hidden, row) for row in self._rows], self._prob)
        words, facts = self._cited(above=False)
        each: Words = ("; a term for each case of ", *in_words(joint.hidden)) if joint.hidden else ()
        line = rules.enumeration.to(found, words=(*words, *each), facts=facts)
        return Derivation(self._prob, [*self._factorised(), line], ())

    def _product(self, factors: Sequence[WrittenFactor]) -> Expr:
        return multiply(factor.term for factor in sorted(factors, key=lambda factor: factor.depth))

    def _named(self, factors: Sequence[WrittenFactor]) -> Expr:
        return multiply(factor.shown for factor in sorted(factors, key=lambda factor: factor.depth))

    def _pushed_in(self, above: Rewrite) -> list[Rewrite]:
        if not self._joint.hidden or not self._few:
            return []
        pushed = self._scaled(self._product(self._joint.factors))
        return [] if pushed == above.expression else [methods.pushing_sums(pushed)]

    def _plan(self, sums: Sequence[Summed]) -> Words:
        order = [variable for variable, *_ in sums]
        return "summing out ", *in_words(order, _MANY_HIDDEN), " in turn" * (len(order) > 1), *self._largest(sums)

    def _largest(self, sums: Sequence[Summed]) -> Words:
        if not self._is_asked or len(sums) < 2:
            return ()
        largest = max((result for *_, result in sums), key=lambda result: count_worlds(result.scope))
        return ("; the largest new factor, ", largest.shown, f", has {_entries(largest.scope)}")

    def _without_constants(self) -> list[Rewrite]:
        factors = self._joint.factors
        constants = [factor for factor in factors if not factor.scope and not factor.depth]
        if not self._scale or len(constants) in (0, len(factors)):
            return []
        self._joint.factors = [factor for factor in factors if factor not in constants]
        words = (self._named(constants), " is the same in every row, so it goes into α")
        return [general.scaling(self._scaled(self._named(self._joint.factors)), words=words)]

    def _by_tables(self, term: Expr) -> Rewrite:
        facts = self._context.because(self._joint.nodes)
        if not self._context.has_arrows:
            return methods.by_tables(self._scaled(term), words=self._without_arrows(), facts=facts)
        words = (methods.BY_PARENTS, WHERE, *methods.left_out(self._cpts.graph, set(self._joint.nodes)))
        return methods.by_tables(self._scaled(term), words=words, facts=facts)

    def _without_arrows(self) -> Words:
        """The same step, as a course that has not met networks gives it."""
        joint, parents = self._joint, self._cpts.parents
        total: Words = ("total probability over ", *in_words(joint.hidden)) if joint.hidden else ()
        effects = [variable for variable in joint.nodes if parents[variable]]
        causes = [variable for variable in joint.nodes if not parents[variable]]
        if not effects:
            product: Words = (*in_words(causes), " are independent") if causes[1:] else ()
        elif any(v in self._cpts.graph.definitions or parents[v] != (*causes,) for v in effects) or causes[1:]:
            product = (methods.by_tables.words,)
        elif effects[1:]:
            product = (*in_words(effects), " are independent given ", *in_words(causes))
        else:
            product = () if total else (rules.product_rule.words,)
        return joined(filter(None, (total, product))) or (methods.by_tables.words,)

    def _summed(self, term: Expr, done: Collection[Variable] = ()) -> Expr:
        """Over each hidden variable that is not `done`, with the first to go innermost."""
        hidden = [v for v in dict.fromkeys((*self._context.order, *reversed(self._joint.hidden))) if v not in done]
        for group in ([variable] for variable in hidden) if len(hidden) <= _MANY_HIDDEN else [hidden[::-1]]:
            term = Over.of(group, term)
        return term

    def _factorised(self) -> list[Rewrite]:
        line = self._by_tables(self._summed(self._product(self._joint.factors)))
        first = rules.normalized(as_quotient(self._prob)) if self._scale else None
        if first and self._settings:
            rest = all_of((part for part in conjuncts(self._prob.joint) if part not in self._settings), commas=True)
            first = first._replace(expression=self._scaled(Prob(rest, all_of(self._settings, commas=True))))
        return [first, line] if first else [line]

    def _by_bayes(self) -> list[Rewrite] | None:
        """Prior times likelihoods, where the evidence hangs directly from what is asked about."""
        joint, prob = self._joint, self._prob
        if (
            not self._scale
            or self._settings
            or joint.hidden
            or len(joint.query) != 1
            or self._cpts.parents[joint.query[0]]
        ):
            return None
        prior = next(factor for factor in joint.factors if joint.query[0] in factor.heads)
        joint.factors = [*(factor for factor in joint.factors if factor is not prior), prior]
        first = rules.normalized(rules.bayes(Joiner(commas=True), prob, [prob.given]))
        second = self._by_tables(self._product(joint.factors))
        if all(self._cpts.parents[variable] == (*joint.query,) for variable in joint.observed):
            second = second._replace(words=("the observations are independent given ", prob.event))
        return [first, second] if len(joint.factors) > 2 else [first]

    def _parts(self) -> tuple[Part, ...]:
        *likelihoods, prior = self._joint.factors
        columns = [values(factors, self._rows) for factors in ([prior], likelihoods)]
        joints = [operate(Product(ONE, ONE), list(map(as_exact, pair))) for pair in zip(*columns, strict=True)]
        evidence = operate(Sum(ONE, ONE), joints)
        columns.append([tidy(as_sympy(operate(Ratio(ONE, ONE), [weight, evidence]))) for weight in joints])
        before, during, after = (
            Vector(*(written(value, bool(self._decimals)) for value in column)) for column in columns
        )
        prob = self._prob
        return (
            Part("prior", prior.term, before),
            Part("likelihood", Prob(prob.given, prob.event), during),
            Part("evidence", Prob(prob.given), written(tidy(as_sympy(evidence)), bool(self._decimals))),
            Part("posterior", prob, after),
        )

    def _cited(self, above: bool) -> tuple[Words, tuple[Fact, ...]]:
        facts, self._joint.cited = tuple(self._joint.cited), {}
        return (source_of(facts), WHERE, found_in(above=above, earlier=False, lead=ALSO)) if facts else (
            general.found.words,
        ), facts

    def _sides(self, sums: Sequence[Summed]) -> list[Derivation]:
        is_long = len(sums) > _MANY_HIDDEN
        shown = range(len(sums)) if not is_long else (0, 1, 2, len(sums) - 1)
        sides = []
        for i, (variable, used, result) in enumerate(sums):
            if is_long:  # The sums would nest too deeply to be written out.
                result.name = self._joint.as_probability(result) if i in shown else None
                result.term = Over.of([variable], ONE)
            plan = [] if is_long else [self._name(variable, used, result)]
            spelt, final = self._sum_out(variable, used, result)
            if result.name is not None:
                skipped = [variable for variable, *_ in sums[3:]] if is_long and i == shown[-1] else []
                sides.append(self._side(variable, used, result, plan, (spelt, final), skipped))
        return sides

    def _name(self, variable: Variable, used: list[WrittenFactor], result: WrittenFactor) -> Rewrite:
        """Give the sum its name, and return the line that defines that."""
        over = Over.of([variable], self._named(used))
        prob = None if self._is_asked or not self._few_events(result) else self._joint.as_probability(result)
        result.name = Factor.named(next(self._labels), over) if prob is None else prob
        size = f": {_entries(result.scope)}" * self._is_asked
        return methods.summing_out(over, words=("summing out ", Each(variable), size))

    def _few_events(self, result: WrittenFactor) -> bool:
        """Whether its events leave it a probability of the same variables."""
        return all(event.is_variable or as_value(event) for event in result.events) or not result.scope

    def _sum_out(self, variable: Variable, used: list[WrittenFactor], result: WrittenFactor) -> tuple[Expr, Expr]:
        """The sum written out, and what it comes to. That becomes the result's table."""
        scope = result.scope if result.name is None else row_variables(result.name)
        rows = list(worlds(scope))
        sums = [products(used, [variable], row) for row in rows]
        self._decimals = uses_decimals(*sums) if self._decimals is None else self._decimals
        results = [written(exact(term), self._decimals) for term in sums]
        table = {tuple(row.values()): value for row, value in zip(rows, results, strict=True)}
        result.entry = lambda world: table[tuple(world[v] for v in scope)]
        return (Vector(*sums), Vector(*results)) if scope else (sums[0], results[0])

    def _side(
        self,
        variable: Variable,
        used: list[WrittenFactor],
        result: WrittenFactor,
        plan: list[Rewrite],
        stages: tuple[Expr, Expr],
        skipped: list[Variable],
    ) -> Derivation:
        goal, scope, (spelt, final) = result.name, row_variables(result.name), stages
        words, facts = self._cited(any(factor.depth for factor in used))
        numbers = methods.summing_out(spelt, words=words, facts=facts)
        size = count_worlds(scope)
        if plan and size * len(variable.values) * len(used) <= _FEW_NUMBERS:
            return Derivation(goal, [*plan, numbers, *work_out(goal, spelt, self._decimals)[-1:]])
        is_short = size <= _FEW_ROWS and (bool(plan) or len(str(goal)) + len(str(final)) < 80)
        left: Words = ("a table over ", *in_words(scope), f" ({size:,} entries)") if scope else ("a number",)
        if not plan:
            words = ("summing out ", *in_words(skipped or [variable]), " in the same way" * bool(skipped))
        words += () if is_short else (", leaving ", *left)
        inside = (Derivation(goal, [numbers]),) * (size <= _FEW_ROWS)
        line = methods.summing_out(final, words=words, facts=facts, inside=inside, is_remark=not is_short)
        return Derivation(goal, [*plan, line])

    def _numbers(self, sides: Sequence[Derivation]) -> Rewrite:
        factors = sorted(self._joint.factors, key=lambda factor: factor.depth)
        if len(self._rows) * len(factors) > _MAX_SPELT:
            products(factors, (), self._rows[-1])  # for the lines that it cites
            found = list(map(written, values(factors, self._rows)))
        else:
            found = [products(factors, (), row) for row in self._rows]
        self._decimals = uses_decimals(*found) if self._decimals is None else self._decimals
        words, facts = self._cited(bool(sides))
        if any(factor.depth and factor.name is None for factor in factors):
            words = ("summing out the rest in the same way", WHERE)
        return general.given(self._scaled(vector(found, self._prob)), words=words, facts=facts, premises=tuple(sides))
