"""Variables that are known only by their moments, and by the chances of comparing them with numbers.

Those numbers cut each variable's range into pieces. Within a piece, and a case of the listed variables, its mean and
variance become unknowns whose limits are simple, and the other engines take it from there. Where the limits are only
necessary, an answer stands only on a distribution that has been built and checked.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, pairwise, product, starmap
from typing import Any

import sympy
from flint import fmpq

from symprob.errors import LimitError
from symprob.limits import MAX_WITNESS_ROWS, check_time
from symprob.model.cuts import at_value, cuts_of, events_in, unlisted_leaves
from symprob.model.expectations import as_polynomial, in_probabilities, is_listed, mean
from symprob.model.graph import is_structure
from symprob.model.parameters import Definitions
from symprob.solve.engines.atoms import Stretch, inside, on_points, with_moments
from symprob.solve.engines.trials import small_example
from symprob.solve.enumeration import Enumeration
from symprob.solve.plain import is_listed_fact
from symprob.solve.problem import Distribution, Example, Judgement, Solve
from symprob.terms.comparisons import Compare, identity
from symprob.terms.evaluation import as_exact, evaluate
from symprob.terms.events import FALSE, TRUE, Each, Event, Is, all_of, any_of, replace_leaves, variables_of
from symprob.terms.expressions import (
    ONE,
    ZERO,
    Expect,
    Expr,
    Latent,
    Power,
    Prob,
    Product,
    Random,
    add,
    multiply,
    nodes,
    parameters,
    quantities,
    rewrite,
    subtract,
    value_of,
    variables_in,
)
from symprob.terms.facts import Exclusion, Fact, Independence, Relation
from symprob.terms.functions import UndefinedError, to_sympy
from symprob.terms.printer import CODE
from symprob.terms.space import connected
from symprob.terms.variables import Finite, Reals, Value, Variable, World, are_finite, count_worlds, worlds
from symprob.terms.writing import number, written

_MAX_CELLS = 64
_MAX_LINKED = 6
_NOT_DECIDED = "symprob cannot decide this from moments alone"
Powers = dict[Variable, int]


class MomentProblem:
    def __init__(self, facts: Sequence[Fact], terms: Sequence[Expr], solve: Solve) -> None:
        self._facts, self._terms, self._solve = facts, terms, solve
        self._definitions = Definitions(facts)
        sides = [*terms, *(side for fact in facts if isinstance(fact, Relation) for side in (fact.left, fact.right))]
        events = [*events_in(quantities(*sides)), *(e for f in facts if not isinstance(f, Relation) for e in f.events)]
        if any(is_structure(fact) and not are_finite(fact.variables) for fact in facts):
            raise LimitError("a variable that is known only by its moments cannot be a node, or the parent of one")
        self._is_exact = True
        self._opaque: dict[Hashable, Any] = {}
        self._limits: list[Fact] = []
        self._cuts = {leaf: cuts_of(leaf, self._definitions.value) for leaf in unlisted_leaves(events)}
        self._reals = [v for v in dict.fromkeys((*variables_in(*sides), *variables_of(events))) if not v.is_finite]
        self._pieces = {variable: self._cut(variable) for variable in self._reals}
        # The listed variable that says which piece.
        self._proxies = {
            v: Variable(f"piece of {v.name}", Finite(tuple(Value(str(i)) for i in range(len(pieces)))))
            for v, pieces in self._pieces.items()
            if len(pieces) > 1
        }
        means = [part for part in quantities(*sides) if isinstance(part, Expect)]
        self._statements = [f for f in facts if isinstance(f, Independence) and not are_finite(f.variables)]
        listed = [variable for variable in variables_in(*means) if variable.is_finite]
        listed += [v for fact in self._statements for v in fact.variables if v.is_finite] if listed else []
        self._blocks = self._split(list(dict.fromkeys((*self._reals, *listed))))
        self._degrees: Counter[Variable] = Counter()
        self._pairs: dict[frozenset[Variable], None] = {}
        self._plain = [new for fact in facts for new in self._fact(fact)]
        self._plain_terms = {identity(term): self._term(term) for term in terms}
        self._plain += [*self._limits, *(limit for block in self._blocks for limit in self._limits_of(block))]

    def covers(self, term: Expr) -> bool:
        return identity(term) in self._plain_terms

    def _cut(self, variable: Variable) -> list[Stretch]:
        domain = variable.domain
        assert not isinstance(domain, Finite)
        low, high = (self._definitions.evaluate(written(end)) for end in domain)
        cuts = sorted(
            {to_sympy(x) for leaf, own in self._cuts.items() if leaf.variables == (variable,) for x in own or ()}
        )
        if cuts and (low.free_symbols or high.free_symbols):
            raise LimitError(f"this needs numbers for the ends of `{variable}`")
        cuts = [x for x in cuts if low <= x <= high]
        if isinstance(domain, Reals):
            return sorted([*(Stretch(x, x) for x in cuts), *starmap(Stretch, pairwise([low, *cuts, high]))])
        runs = (Stretch(a + 1, b - 1, True) for a, b in pairwise([low - 1, *cuts, high + 1]) if b - a != 1)
        return sorted([*(Stretch(x, x) for x in cuts), *runs])

    def _split(self, variables: list[Variable]) -> list[list[Variable]]:
        """Into groups that the statements make mutually independent."""
        for fact in (fact for fact in self._statements if not fact.given):
            groups = [{member.variables[0] for member in group if member.is_variable} for group in fact.groups]
            parts = [part for group in groups if (part := [v for v in variables if v in group])]
            if len(parts) > 1 and sum(map(len, parts)) == len(variables) == len(set().union(*parts)):
                return [block for part in parts for block in self._split(part)]
        return [variables]

    def _cells(self, block: Sequence[Variable]) -> list[dict[Variable, int]]:
        listed = [v if v.is_finite else self._proxies[v] for v in block if v.is_finite or v in self._proxies]
        if count_worlds(listed) > _MAX_CELLS:
            raise LimitError(f"the moments here are tied to more than {_MAX_CELLS} cases")
        return list(worlds(listed))

    def _piece(self, variable: Variable, cell: World) -> Stretch:
        return self._pieces[variable][cell[self._proxies[variable]] if variable in self._proxies else 0]

    def _event(self, event: Event) -> Event:
        def listed(leaf: Event) -> Event:
            if leaf.is_variable and not leaf.is_listed:
                return Each(self._proxies[leaf.variables[0]]) if leaf.variables[0] in self._proxies else TRUE
            if not isinstance(leaf, Compare) or leaf.is_listed:
                return leaf
            if self._cuts[leaf] is None:
                self._is_exact = False
                return Is(self._opaque.setdefault(leaf.identity, Variable(CODE(leaf))), 0)
            (variable,) = leaf.variables
            points = (
                low if low == high else inside(Stretch(low, high, whole)) for low, high, whole in self._pieces[variable]
            )
            found = [
                i
                for i, x in enumerate(points)
                if at_value(leaf, variable, as_exact(x), self._definitions.value) is TRUE
            ]
            if variable not in self._proxies:
                return TRUE if found else FALSE
            return any_of(Is(self._proxies[variable], i) for i in found)

        return replace_leaves(event, listed)

    def _fact(self, fact: Fact) -> Iterator[Fact]:
        if isinstance(fact, Relation):
            yield fact.with_sides(self._term)
        elif isinstance(fact, Exclusion):
            yield replace(fact, members=tuple(map(self._event, fact.members)))
        elif not isinstance(fact, Independence) or is_listed_fact(fact):
            yield fact
        elif any(member.is_variable and not member.is_listed for member in fact.given):
            self._is_exact = False
        else:
            mentioned = [b for b in self._blocks if any(not v.is_finite for v in {*b} & {*fact.variables})]
            is_inside = any(
                sum(not set(block).isdisjoint(variables_of(group)) for group in fact.groups) > 1 for block in mentioned
            )
            is_plain = not fact.given and all(member.is_variable for group in fact.groups for member in group)
            self._is_exact &= is_plain and not (is_inside and any(len(self._cells(block)) > 1 for block in mentioned))
            groups = [
                own for group in fact.groups if (own := tuple(e for m in group if (e := self._event(m)).variables))
            ]
            yield from (
                [replace(fact, groups=tuple(groups), given=tuple(map(self._event, fact.given)))] if groups[1:] else []
            )

    def _term(self, term: Expr) -> Expr:
        def change(node: Expr) -> Expr | None:
            if isinstance(node, Prob):
                return Prob(self._event(node.event), self._event(node.given))
            if not isinstance(node, Expect):
                return None
            given = self._event(node.given)
            parts = as_polynomial(rewrite(node.operands[0], self._with_values))
            total = add(multiply((written(c), self._monomial(powers, given))) for c, powers in parts)
            return total if parts or given is TRUE else Product(ZERO, Prob(TRUE, given))

        return rewrite(term, change)

    def _with_values(self, node: Expr) -> Expr | None:
        return written(value) if node.is_Symbol and (value := self._definitions.value(node)) is not None else None

    def _monomial(self, factors: Mapping[Expr, int], given: Event) -> Expr:
        """By total expectation over the cells of the blocks that its variables are in."""
        powers = {
            f.event.variables[0]: n
            for f, n in factors.items()
            if isinstance(f, Random) and f.event.is_variable and not f.event.is_listed
        }
        others = [
            Random(self._event(f.event)) if isinstance(f, Random) else written(f)
            for f in factors
            if f not in map(value_of, powers)
        ]
        rest = multiply(
            Power(f, number(fmpq(n)))
            for f, n in zip(others, (n for f, n in factors.items() if f not in map(value_of, powers)), strict=True)
        )
        conditions = [
            leaf
            for leaf in variables_of([given, *(n.event for n in nodes(rest) if isinstance(n, Random))])
            if leaf in self._opaque.values()
        ]
        if not is_listed(rest) or (powers and conditions):
            self._is_exact = False
            key = frozenset(factors.items()), given.identity
            return self._opaque.setdefault(key, Latent(f"mean {len(self._opaque)}"))
        blocks = [block for block in self._blocks if not powers.keys().isdisjoint(block)]
        terms = []
        for cells in product(*map(self._cells, blocks)):
            case = all_of(Is(variable, index) for cell in cells for variable, index in cell.items())
            moments = [
                self._moment({v: powers[v] for v in block if v in powers}, cell)
                for block, cell in zip(blocks, cells, strict=True)
            ]
            weight = Prob(case, given) if rest == ONE else in_probabilities(mean(Product(Random(case), rest), given))
            terms.append(multiply((*moments, *([] if weight == Prob(TRUE) else [weight]))))
        return add(terms)

    def _unknown(self, kind: str, variables: Iterable[Variable], cell: World) -> Expr:
        return Latent(f"{kind} {sorted(variable.key for variable in variables)} {[*cell.values()]}")

    def _moment(self, powers: Powers, cell: World) -> Expr:
        """The mean of a product of powers, within one cell."""
        points = {v: piece.low for v in powers if (piece := self._piece(v, cell)).low == piece.high}
        scale = [written(sympy.Mul(*(x ** powers[v] for v, x in points.items())))] if points else []
        powers = {variable: power for variable, power in powers.items() if variable not in points}
        if len(powers) <= 1:
            return multiply((*scale, *(self._power(variable, power, cell) for variable, power in powers.items())))
        if not cell and len(parts := self._split(list(powers))) > 1:
            return multiply(self._moment({variable: powers[variable] for variable in part}, cell) for part in parts)
        if sum(powers.values()) > 2:
            self._is_exact = False
            return multiply((*scale, self._unknown(f"mean {sorted((v.key, n) for v, n in powers.items())}", (), cell)))
        self._pairs[frozenset(powers)] = None
        means = multiply(self._power(variable, 1, cell) for variable in powers)
        x, y = powers
        return multiply((*scale, add((self._covariance(x, y, cell), means))))

    def _covariance(self, x: Variable, y: Variable, cell: World) -> Expr:
        pieces = [self._piece(variable, cell) for variable in (x, y)]
        if any(piece.low == piece.high for piece in pieces) or (x is not y and not cell and self._split([x, y])[1:]):
            return ZERO
        return self._unknown("b1", [x], cell) if x is y else self._unknown("covariance", (x, y), cell)

    def _power(self, variable: Variable, power: int, cell: World) -> Expr:
        """In the coefficients of the orthogonal polynomials' recurrence: a0 is the mean, b1 the variance, and any
        values with no b below 0 are those of some distribution on the whole line."""
        if power > _MAX_LINKED:
            raise LimitError(f"moments alone are taken up to the power {_MAX_LINKED}")
        self._degrees[variable] = max(self._degrees[variable], power)
        row = [sympy.S.One, *[sympy.S.Zero] * (power + 1)]
        for _ in range(power):
            a, b = ([self._unknown(f"{letter}{i}", [variable], cell) for i in range(power + 2)] for letter in "ab")
            row = [a[i] * row[i] + b[i + 1] * row[i + 1] + (row[i - 1] if i else 0) for i in range(power + 1)] + [0]
        return written(sympy.expand(row[0]))

    def _clusters(self, block: Sequence[Variable]) -> list[list[Variable]]:
        """The variables that covariances link."""
        reals = [variable for variable in block if not variable.is_finite]
        return connected([*([variable] for variable in reals), *(pair for pair in self._pairs if pair <= {*reals})])

    def _limits_of(self, block: Sequence[Variable]) -> Iterator[Fact]:
        for cluster in self._clusters(block):
            if len(cluster) > _MAX_LINKED:
                raise LimitError(f"covariances link more than {_MAX_LINKED} variables here")
            for cell in self._cells(block) if any(self._degrees[variable] for variable in cluster) else ():
                for variable in cluster:
                    yield from self._limits_in(variable, cell, is_linked=len(cluster) > 1)
                for chosen in (chosen for size in range(2, len(cluster) + 1) for chosen in combinations(cluster, size)):
                    matrix = sympy.Matrix([[evaluate(self._covariance(x, y, cell)) for y in chosen] for x in chosen])
                    yield Relation(written(sympy.expand(matrix.det("berkowitz"))), ">=", ZERO)

    def _limits_in(self, variable: Variable, cell: World, is_linked: bool) -> Iterator[Fact]:
        (low, high, is_whole), degree = self._piece(variable, cell), max(self._degrees[variable], 2 * is_linked)
        if low == high:
            return
        is_free = low.is_infinite and high.is_infinite and not is_whole
        self._is_exact &= (
            degree <= 1
            or (degree == 2 and not (is_whole or is_linked))
            or bool(is_free and not (is_linked and degree > 2))
        )
        middle, sign = self._unknown("a0", [variable], cell), "<=" if is_whole else "<"
        yield from (Relation(self._unknown(f"b{i}", [variable], cell), ">=", ZERO) for i in range(1, degree // 2 + 1))
        yield from [Relation(written(low), sign, middle)] if not low.is_infinite else []
        yield from [Relation(middle, sign, written(high))] if not high.is_infinite else []
        if degree > 1 and not (low.is_infinite or high.is_infinite):
            room = Product(subtract(middle, written(low)), subtract(written(high), middle))
            yield Relation(self._unknown("b1", [variable], cell), sign, room)

    def _built(self, example: Example) -> Distribution:
        """A distribution on few points that has these moments. Raises `LimitError` unless it is seen to fit."""
        inner = example()
        values = Enumeration(inner, [fact for fact in self._plain if not fact.variables])
        atoms: list[tuple[dict[Variable, int], dict[Variable, Expr], Expr]]
        atoms = [(dict.fromkeys(self._proxies.values(), 0) | world, {}, weight) for world, weight in inner.atoms]

        def number(end: Expr) -> Expr:
            return values.value(written(end)) if end.free_symbols else end

        for block in self._blocks:
            for cluster in self._clusters(block):
                spread = []
                for world, points, weight in atoms:
                    listed = self._cells(block)[0].keys()
                    cell = {variable: world.setdefault(variable, 0) for variable in listed}
                    pieces = [self._piece(variable, cell) for variable in cluster]
                    means = [
                        values.value(self._unknown("a0", [v], cell))
                        if self._degrees[v] and p.low != p.high
                        else inside(p)
                        for v, p in zip(cluster, pieces, strict=True)
                    ]
                    wanted = self._degrees[cluster[0]] > 1 or cluster[1:]
                    matrix = (
                        [[values.value(self._covariance(x, y, cell)) for y in cluster] for x in cluster]
                        if wanted
                        else None
                    )
                    ends = [Stretch(number(p.low), number(p.high), p.is_whole) for p in pieces]
                    for point, share in with_moments(means, matrix, ends):
                        spread.append((world, points | dict(zip(cluster, point, strict=True)), weight * share))
                if len(atoms := spread) > MAX_WITNESS_ROWS:
                    raise LimitError("the distribution has too many rows to write out")
        own = {
            name: value
            for name, value in inner.parameters.items()
            if any(name in f.parameters for f in self._facts) or name in parameters(*self._terms)
        }
        hidden = {*self._proxies.values(), *self._opaque.values()}
        built = on_points(
            [({v: i for v, i in world.items() if v not in hidden}, points, weight) for world, points, weight in atoms],
            own,
        )
        if not Enumeration(built, self._facts).fits():
            raise LimitError(_NOT_DECIDED)
        return built

    def _vouched(self, example: Example | None) -> Example | None:
        if example is None or self._is_exact:
            return example and partial(self._built, example)
        built = self._built(example)
        return lambda: built

    def example(self) -> Example | None:
        try:
            return self._vouched(self._solve(self._plain, ()).example())
        except LimitError:
            check_time()
            if self._is_exact or (small := small_example(self._facts)) is None:
                raise
            return lambda: small

    def judge(self, term: Expr, enclosure: list[Expr] | None) -> Judgement:
        plain = self._plain_terms[identity(term)]
        judged = self._solve(self._plain, [plain]).judge(plain, enclosure)
        if judged.outcome.bounds is None or enclosure is None:
            return judged._replace(examples=(None, None))
        low, high = map(self._vouched, judged.examples)
        if not self._is_exact:
            reached = (e and Enumeration(e(), self._facts).value(term) for e in (low, high))
            with suppress(UndefinedError):  # in that distribution, which says nothing of the others
                if tuple(reached) == judged.outcome.bounds:
                    return Judgement(judged.outcome, (low, high))
            raise LimitError(_NOT_DECIDED)
        return Judgement(judged.outcome, (low, high))
