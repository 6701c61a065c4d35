"""Claims that the given numbers decide: work out each side, and compare."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, islice, product
from math import prod

import sympy

from symprob.algebra.calculus.beta import Approximate
from symprob.derive.context import Context
from symprob.derive.layout import last_line, layout
from symprob.derive.proofs.extremes import negated
from symprob.derive.proofs.signs import why_above_zero
from symprob.derive.rules import claims, general
from symprob.derive.rules.probability import Joiner
from symprob.derive.strategies import solved
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Derivation
from symprob.terms.evaluation import evaluate, is_zero
from symprob.terms.events import TRUE, Each, Event, conjuncts
from symprob.terms.expressions import (
    ZERO,
    Expr,
    Negative,
    Number,
    Prob,
    Product,
    Ratio,
    Sum,
    Vector,
    parameters,
    quantities,
    subtract,
)
from symprob.terms.facts import Independence, Relation, cases_of
from symprob.terms.functions import to_fmpq
from symprob.terms.outcomes import FOUND_EARLIER, Words, joined
from symprob.terms.printer import CODE, Sign
from symprob.terms.writing import approximate, decimal, rounded, uses_decimals, written

Pair = tuple[Expr, Expr]
_FEW_CELLS = 9
_ALL_CELLS, _MAX_CELLS, _LONG_NUMBER, _LONG_CLAIM, _FEW_WAYS = 36, 150, 4, 60, 3


def _goals(node: Derivation, seen: set[Derivation]) -> Iterator[Hashable]:
    for inner in (*(node.children or ()), *(premise for line in node.rewrites for premise in line.premises)):
        if inner not in seen:
            seen.add(inner)
            yield identity(inner.goal)
            yield from _goals(inner, seen)


def _turned(term: Expr) -> Expr | None:
    """Its negative, by turning round its last bracket, if there is one."""
    if isinstance(term, Sum):
        return negated(term)
    places = range(len(term.args) - 1, -1, -1) if isinstance(term, Product) else range(isinstance(term, Ratio))
    found = ((i, own) for i in places if (own := _turned(term.args[i])) is not None)
    return next((term.func(*term.args[:i], own, *term.args[i + 1 :]) for i, own in found), None)


class Values:
    def __init__(self, context: Context) -> None:
        self._context, self._earlier, self._names = context, context.earlier, context.names
        self._stated: dict[Hashable, Relation] = {
            fact.entry[0].identity: fact for fact in context.relations if fact.entry
        }
        self._p = Joiner(context.names.commas)

    def _hint(self, term: Expr) -> Expr:
        """None where the facts do not settle the term. A free letter stands for itself."""
        value = self._context.hint(term)
        return evaluate(term) if value is None and not quantities(term) else value

    def are_settled(self, *terms: Expr) -> bool:
        """Rounded numbers prove nothing."""
        has_numbers = self._context.relations or self._context.cpts.graph.mechanisms or not quantities(*terms)
        return bool(has_numbers) and all(v is not None and not v.has(Approximate) for v in map(self._hint, terms))

    def _is_known(self, term: Expr) -> bool:
        return identity(term) in self._stated or identity(term) in self._earlier

    def _worked_out(self, sides: Sequence[Expr], others: Sequence[Expr] = ()) -> list[Derivation]:
        """Each probability by itself, before any that needs it, and then the sides that are made of them."""
        is_arithmetic = not quantities(*sides) and not parameters(*sides)
        sides = [
            side
            for side in sides
            if quantities(side) or (side.is_Symbol and self._hint(side) != side) or (is_arithmetic and side.args)
        ]
        parts = [part for term in (*sides, *others) for part in quantities(term) if self._hint(part) is not None]
        alone = set(map(identity, sides))
        found: dict[Hashable, Derivation] = {}
        for term in (*parts, *sides):
            if (key := identity(term)) in alone and key in self._earlier and key not in self._stated:
                found.setdefault(key, Derivation(term, [general.found(self._earlier[key], words=(FOUND_EARLIER,))]))
            elif key not in found and (key in alone or not self._is_known(term)):
                node = solved(term, self._context)
                is_entry = [line.rule for line in node.rewrites] == [general.given] and not quantities(node.expression)
                found |= {key: node} if key in alone or not is_entry else {}
        inside = {key: {*_goals(node, set())} for key, node in found.items()}
        order: dict[Hashable, None] = {}
        for key in found:
            order |= dict.fromkeys([*(other for other in found if other in inside[key]), key])
        return [found[key] for key in order if found[key].rewrites or found[key].children or is_arithmetic]

    def _spelt(self, term: Expr) -> Expr:
        fact = self._stated.get(identity(term))
        if fact and fact.entry and isinstance(fact.entry[1], Number):
            return fact.entry[1]
        decimals = uses_decimals(*(fact.right for fact in self._context.relations))
        return written(self._hint(term), decimals)

    def _comparison(self, left: Expr, operator: str, right: Expr) -> Words:
        """With decimals, where fractions are hard to compare."""
        values = self._hint(left), self._hint(right)
        claim: Relation | str = Relation(left, operator, right)
        choices = [list(value.atoms(sympy.binomial)) for value in values if value is not None]
        if operator == "=" and list(map(len, choices)) == [1, 1] and choices[0] != choices[1]:
            (first,), (second,) = choices
            return claim, ", as ", Relation(written(first), "=", written(sympy.gammasimp(first / second) * second))
        if (
            not self._context.has_arrows
            and len(CODE(Sum(left, right))) > _LONG_CLAIM
            and operator in ("=", "!=")
            and all(value is not None and value.is_Rational for value in values)
        ):
            claim = "the two are equal" if operator == "=" else "the two differ"
        if operator == "=" or 0 in values or not all(value is not None and value.is_number for value in values):
            return (claim,)
        texts = [CODE(self._spelt(side)) for side in (left, right)]
        is_hard = self._context.has_arrows or any(
            "/" in text and (len(text) > _LONG_NUMBER or "." in "".join(texts)) for text in texts
        )
        if not is_hard or approximate(values[0]) == approximate(values[1]):
            return (claim,)
        short = (written(v, True) if v.is_Rational and decimal(abs(to_fmpq(v)), 6) else rounded(v, 3) for v in values)
        return claim, " (about ", *joined(zip(short), " against "), ")"

    def compared(self, left: Expr, operator: str, right: Expr) -> list[Derivation] | None:
        if not self.are_settled(left, right):
            return None
        gap = self._hint(left) - self._hint(right)
        if operator != "=" and not gap.is_number:
            return self._by_factors(left, operator, right)
        if not (found := self._worked_out((left, right))):
            return None
        if operator == "=" and not quantities(right) and found[-1].goal == left:
            last = last_line(found[-1], self._names, self._context.definitions)
            if isinstance(right, Number) or CODE(last) == CODE(right):
                return found
        operator = "=" if operator == "=" or is_zero(gap) else "!=" if operator == "!=" else ">" if gap > 0 else "<"
        said = self._comparison(left, operator, right)
        return [*found, claims.remark(claims.conclusion, ("so ", *said))]

    def difference(self, left: Expr, right: Expr, *, is_factored: bool = False) -> list[Derivation]:
        """Where the sides are formulas: each of them, and then their difference in factors."""

        def found(side: Expr) -> Expr:
            if identity(side) in self._earlier or not quantities(side):
                return self._earlier.get(identity(side), side)
            return last_line(solved(side, self._context), self._names, self._context.definitions)

        if right == ZERO and not is_factored and (steps := self._worked_out((left,))) and steps[-1].goal == left:
            return steps
        formula = subtract(found(left), found(right))
        factors = written(sympy.factor(self._hint(left) - self._hint(right)))
        turned = _turned(factors.args[0]) if isinstance(factors, Negative) else None
        lines = [general.found(formula)] * bool(quantities(left, right))
        lines.append(general.algebra(factors if turned is None else turned))
        return [*self._worked_out((left, right)), Derivation(subtract(left, right), lines)]

    def _by_factors(self, left: Expr, operator: str, right: Expr) -> list[Derivation] | None:
        large, small = (left, right) if ">" in operator else (right, left)
        is_strict, gap = "=" not in operator, self._hint(large) - self._hint(small)
        if operator == "!=" or (facts := why_above_zero(gap, self._context.relations, is_strict=is_strict)) is None:
            return None
        *sides, whole = self.difference(large, small, is_factored=True)
        since = (", as ", *joined(zip(facts), " and ")) if facts else ()
        words = ("each factor is positive" if is_strict else "no factor is negative", *since)
        last = claims.at_least_zero.to(ZERO, words=words, facts=facts, sign=">" if is_strict else ">=")
        conclusion = claims.remark(claims.conclusion, ("so ", Relation(left, operator, right)))
        return [*sides, Derivation(whole.goal, [*whole.rewrites, last]), conclusion]

    def _cases(self, group: Sequence[Event]) -> list[Event]:
        return list(islice(cases_of(group, self._names.literal), _MAX_CELLS))

    def _product(self, events: Sequence[Event], given: Event) -> Pair:
        return Prob(self._p.join(events), given), Product(*(Prob(event, given) for event in events))

    def _tests(self, x: Event, y: Event, z: Event, cases: Sequence[Sequence[Event]], holds: bool) -> Iterator[Pair]:
        """The equations that say that x and y are independent. The product is the definition, so comes last."""
        for (a, b), others in (((x, y), cases[1]), ((y, x), cases[0])):
            narrow = self._p([a], (*conjuncts(z), b))
            if self._is_known(narrow) or (z is not TRUE and not holds and a is x):
                yield narrow, Prob(a, z)
                rivals = (self._p([a], (*conjuncts(z), c)) for c in others if c != b and not (holds and others[2:]))
                yield from ((narrow, rival) for rival in rivals if self._is_known(rival) or not others[2:])
        yield self._product((x, y), z)

    def _unknowns(self, pair: Pair) -> int:
        return sum(not self._is_known(part) for part in quantities(*pair))

    def _differ(self, pair: Pair) -> bool:
        return self.are_settled(*pair) and (gap := self._hint(pair[0]) - self._hint(pair[1])).is_number and gap != 0

    def _subsets(self, claim: Independence) -> Iterator[Pair]:
        """Mutual independence is a product for every two of the events, every three, and so on."""
        cases = [self._cases(group)[:-1] for group in claim.groups]
        for z in claim.conditions(self._names.literal):
            for size in range(2, len(cases) + 1):
                yield from (self._product(own, z) for chosen in combinations(cases, size) for own in product(*chosen))

    def dependence(self, claim: Independence) -> list[Derivation] | None:
        """By one equation that fails: that which needs the least new work."""
        if claim.groups[2:]:
            pairs = list(islice(filter(self._differ, islice(self._subsets(claim), _MAX_CELLS)), 1))
        else:
            cases = list(map(self._cases, claim.groups))
            cells = ((x, y, z) for z in claim.conditions(self._names.literal) for x, y in product(*cases))
            tests = [pair for cell in islice(cells, _MAX_CELLS) for pair in self._tests(*cell, cases, holds=False)]
            tests.sort(key=self._unknowns)
            pairs = list(islice(filter(self._differ, tests), _FEW_WAYS if claim.given else 1))
            if pairs and self._unknowns(pairs[0]) > 1 and len(tests) > 4 and not claim.given:
                # Two values that cannot go together are the plainest sign.
                pairs = [*islice((p for p in tests if self._hint(p[0]) == 0 and self._differ(p)), 1)] or pairs
        ways = (self.compared(left, "!=", right) for left, right in pairs)
        return min(filter(None, ways), key=self._length if pairs[1:] else len, default=None)

    def _length(self, found: Sequence[Derivation]) -> int:
        return len(layout(found, self._names, self._context.definitions, self._earlier))

    def independence(self, claim: Independence) -> list[Derivation] | None:
        """By every equation that it comes to. For two events that is one."""
        cases = list(map(self._cases, claim.groups))
        conditions = [z for z in claim.conditions(self._names.literal) if self._hint(Prob(z)) != 0]
        size = len(conditions) * prod(map(len, cases))
        are_variables = all(
            isinstance(m, Each) and m.label in (None, m.variable.name) for group in claim.groups for m in group
        )
        are_events = all(not own[2:] for own in cases) and (claim.given or not any(map(_has_values, claim.groups)))
        if not 0 < size <= _MAX_CELLS:
            return None
        if are_variables and not are_events and not claim.given:
            found = self._all_alike(cases) or (self._tables(claim) if size <= _ALL_CELLS else None)
            if found:
                return found
        if claim.groups[2:]:
            pairs = [pair for pair in self._subsets(claim) if pair[0].given in conditions]
        elif are_events:
            tests = (self._tests(cases[0][0], cases[1][0], z, cases, holds=True) for z in conditions)
            settled = ([pair for pair in own if self.are_settled(*pair)] for own in tests)
            pairs = [min(own, key=self._unknowns, default=(None, None)) for own in settled]
        else:
            pairs = [self._product(cell, z) for z in conditions for cell in product(*(own[:-1] for own in cases))]
        if not pairs or not all(left is not None and self.are_settled(left, right) for left, right in pairs):
            return None
        if pairs[1:] and self.are_settled(*(part for pair in pairs for part in quantities(*pair))):
            parts = [part for pair in pairs for part in quantities(*pair[::-1])]
            divisors = [Prob(part.given) for part in parts if part.given is not TRUE and not self._is_known(part)]
            found = [*self._worked_out((), [*divisors, *parts]), *(self._row(*pair) for pair in pairs)]
        else:
            found = [node for left, right in pairs for node in self.compared(left, "=", right) or ()]
        rest = "the same then holds for the last value of each, by taking complements"
        is_partial = found and (any(map(_has_values, claim.groups)) or any(own[2:] for own in cases))
        return [*found, claims.remark(claims.conclusion, (rest,))] if is_partial else found

    def _all_alike(self, cases: Sequence[Sequence[Event]]) -> list[Derivation] | None:
        """Where every cell has the same numbers, as with a card's suit and rank, one stands for all."""
        pairs = [self._product(cell, TRUE) for cell in product(*cases)]
        if len({tuple(map(self._hint, quantities(*pair))) for pair in pairs}) > 1:
            return None
        found = self.compared(pairs[0][0], "=", pairs[0][1])
        return found and [*found, claims.remark(claims.conclusion, ("all other values give the same numbers",))]

    def _tables(self, claim: Independence) -> list[Derivation] | None:
        """The joint distribution beside the products of the marginal ones."""
        return self.factorisation(*self._product([self._p.join(group) for group in claim.groups], TRUE))

    def factorisation(self, left: Expr, right: Expr) -> list[Derivation] | None:
        """The table of each factor once, and then that of their product."""
        if not self._context.is_settled(Sum(left, right)):
            return None
        parts = [part for part in (*right.args, left) if not all(map(self._is_known, self._names.rows(part)))]
        found = [solved(term, self._context) for term in (*parts, right, *[left] * (left not in parts))]
        words: Words = ("so ", Relation(left, "=", right), " for all values")
        shown = {
            CODE(last_line(own, self._names, self._context.definitions)) for own in found if own.goal in (left, right)
        }
        if len(shown) > 1 and len(rows := self._names.rows(left)) <= _FEW_CELLS:
            words += (": in lowest terms, both are ", Vector(*map(self._spelt, rows)))
        return [*found, claims.remark(claims.conclusion, words)]

    def _row(self, left: Expr, right: Expr) -> Derivation:
        facts = [self._stated[key] for key in map(identity, quantities(left, right)) if key in self._stated]
        words: Words = (Relation(self._spelt(left), "=", left),)
        if isinstance(right, Product):
            words = (Relation(right, "=", Product(*map(self._spelt, right.args))), Sign("="), *words)
        else:
            words = joined(((Relation(side, "=", self._spelt(side)),) for side in (left, right)), " and ")
        return claims.remark(claims.two_sides, words, facts)


def _has_values(group: Sequence[Event]) -> bool:
    """Unlike an event, whose complement nobody checks."""
    return any(member.is_variable and not member.variables[0].is_boolean for member in group)
