"""Proofs of claims that hold. A proof never cites the rule that it sets out to prove."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, pairwise

import sympy

from symprob.derive.axioms import from_axioms, from_certainty
from symprob.derive.board import Board
from symprob.derive.deriver import Settled
from symprob.derive.equations import equation_of, solve_linear
from symprob.derive.graphoid import as_equation, by_graphoid
from symprob.derive.inequalities import as_multiple, gap_steps, parts_of
from symprob.derive.layout import shape_of
from symprob.derive.symbolic import are_equal, expand, for_every_row
from symprob.derive.unfolding import without_captions
from symprob.language.independence import as_independence
from symprob.model.names import Names
from symprob.terms.evaluation import evaluate, is_zero, written
from symprob.terms.events import TRUE, Connective, Event, Not, World, all_of, conjuncts, worlds
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    ZERO,
    Expr,
    Prob,
    Product,
    Ratio,
    Vector,
    add,
    multiply,
    nodes,
    probabilities,
    row_variables,
    subtract,
    variables_in,
)
from symprob.terms.facts import Fact, Independence, Relation
from symprob.terms.printer import CODE
from symprob.terms.results import WHERE, Step
from symprob.terms.space import bits

# The order in which a course proves the rules. A proof of one may use only those before it.
_ORDER = ("complement", "addition", "product", "chain", "total", "bayes")
_MAX_ATOMS = 256
_SOLVER = ("no distribution that fits the facts breaks this; an exact solver decided it, as no short proof was found",)


def decided_by_solver(claim: Relation, facts: Sequence[Fact]) -> Step:
    if claim.operator == "=":
        return Step(claim.left, claim.right, "solver", _SOLVER, tuple(facts))
    gap = subtract(claim.left, claim.right)
    return Step(gap, gap, "solver", (claim, ": ", *_SOLVER), tuple(facts), is_remark=True)


class Prover:
    def __init__(
        self,
        facts: Sequence[Fact],
        names: Names,
        terms: Sequence[Expr],
        settled: Settled,
        derive: Callable[[Expr], list[Step]],
    ) -> None:
        """`derive` gives the steps to the value of a term that the facts settle."""
        self._derive = derive
        self._facts, self._names, self._settled = facts, names, settled
        self._subject = add(terms)
        self._board = Board(facts, names, self._subject)

    def _bare_board(self) -> Board:
        return Board([fact for fact in self._facts if not isinstance(fact, Relation)], self._names, self._subject)

    def chain(self, sides: Sequence[Expr], operators: Sequence[str]) -> list[Step]:
        variables = row_variables(*sides)
        first_row = [self._names.instantiate(side, dict.fromkeys(variables, 0)) for side in sides]
        banned = () if any(side.has(ALPHA) for side in sides) else self._banned(first_row[0], first_row[-1])
        steps: list[Step] = []
        for (left, right), operator in zip(pairwise(sides), operators, strict=True):
            if any(node is ALPHA or isinstance(node, Vector) for side in (left, right) for node in nodes(side)):
                link = self._distributions(left, operator, right)
            else:
                link = for_every_row(
                    self._board, row_variables(left, right), partial(self._row, left, operator, right, banned)
                )
            continues = steps and steps[-1].expression == left and operator == "=" and all(s.goal == left for s in link)
            steps += [replace(step, goal=steps[-1].goal) for step in link] if continues else link
        return steps

    def _row(self, left: Expr, operator: str, right: Expr, banned: Sequence[str], row: World) -> list[Step]:
        return self.link(self._names.instantiate(left, row), operator, self._names.instantiate(right, row), banned)

    def link(self, left: Expr, operator: str, right: Expr, banned: Sequence[str] = ()) -> list[Step]:
        plain = without_captions(left), without_captions(right)
        if plain != (left, right):
            return self._evaluated(left, operator, right) or self._written_out((left, right), operator, plain, banned)
        if operator == "=":
            found = next((steps for steps in self._equal(left, right, banned) if steps is not None), None)
            return found or [decided_by_solver(Relation(left, "=", right), self._facts)]
        small, large = (right, left) if operator in (">", ">=") else (left, right)
        if (steps := self._evaluated(left, operator, right)) is None and operator != "!=":
            parts = [gap_steps(self._board, *pair, strict=operator in "<>") for pair in parts_of(small, large)]
            steps = [step for part in parts for step in part or ()] if all(parts) else None
        return steps or [decided_by_solver(Relation(left, operator, right), self._facts)]

    def _written_out(
        self, sides: tuple[Expr, Expr], operator: str, plain: tuple[Expr, Expr], banned: Sequence[str]
    ) -> list[Step]:
        meanings = [
            Step(side, meaning, "definition", ("by definition",), depth=1)
            for side, meaning in zip(sides, plain, strict=True)
            if side != meaning
        ]
        return [*meanings, *self.link(plain[0], operator, plain[1], banned)]

    def _equal(self, left: Expr, right: Expr, banned: Sequence[str]) -> Iterator[list[Step] | None]:
        if are_equal(self._board, left, right):
            yield [Step(left, right, "algebra", ("algebra",))]
        yield self._independence_forms(left, right)
        if not self._rests_on_numbers(left, right):
            if not self._is_complemented_product(left, right):
                yield self._by_rules(left, right, banned)
            yield from_axioms(self._board, left, right)
            yield self._by_rules(left, right, banned)
        yield self._evaluated(left, "=", right)
        yield from_certainty(self._board, left, right)
        yield next(as_multiple(self._board, subtract(left, right), Relation(left, "=", right)), None)
        equations = [equation for fact in self._board.relations if (equation := equation_of(self._board, fact))]
        steps = solve_linear(self._board, subtract(left, right), equations, evaluate(ZERO))
        yield steps and [*steps, Step(left, right, "algebra", ("their difference is 0",), stands_alone=True)]

    def _rests_on_numbers(self, left: Expr, right: Expr) -> bool:
        """Whether the rules alone cannot give the equation. A search that fails is slow, so it is worth asking."""
        board = self._board
        if not all(variable.values for variable in variables_in(left, right)):
            return True
        if board.network.has_independence:
            claim = as_independence(left, right)
            sides = [all_of(group) for group in claim.groups] if claim else []
            follows = claim is None or next(board.separations.split(sides, claim.given), None)
            return not follows and None not in map(self._settled, (left, right))
        space = board.space_in_order([prob.joint for prob in probabilities(left, right)], _MAX_ATOMS)
        if space is None:
            return False
        weights = random.Random(0).sample(range(1, 10**6), space.size)

        def value(node: Expr) -> Expr | None:
            if not isinstance(node, Prob):
                return board.definitions.value(node)
            top, bottom = (sum(weights[atom] for atom in bits(space.mask(e))) for e in (node.joint, node.given))
            return sympy.Rational(top, bottom or 1)

        try:
            return not is_zero(evaluate(subtract(left, right), value))
        except ArithmeticError:
            return False

    def _banned(self, left: Expr, right: Expr) -> Sequence[str]:
        """The rule that the claim is an instance of, and those proved after it."""
        if self._rests_on_numbers(left, right):
            return ()
        for start, end in ((left, right), (right, left)):
            steps = expand(self._bare_board(), start, probabilities(end)) if isinstance(start, Prob) else None
            if (
                steps
                and len(steps) == 1
                and steps[0].rule in _ORDER
                and are_equal(self._board, steps[0].expression, end)
            ):
                return _ORDER[_ORDER.index(steps[0].rule) :]
        return ()

    def _by_rules(self, left: Expr, right: Expr, banned: Sequence[str]) -> list[Step] | None:
        for start, end in ((left, right), (right, left)):
            steps = expand(self._bare_board(), start, probabilities(end), banned) if probabilities(start) else None
            if (
                not steps
                or not are_equal(self._board, steps[-1].expression, end)
                or not self._is_safe(steps, left, right)
            ):
                continue
            if CODE(steps[-1].expression) != CODE(end):
                same = Counter(shape_of(end)) == Counter(shape_of(steps[-1].expression))
                steps = (
                    [*steps[:-1], replace(steps[-1], expression=end)]
                    if same
                    else [*steps, Step(start, end, "algebra", ("algebra",))]
                )
            if start is left:
                return steps
            earlier = [start, *(step.expression for step in steps)]
            return [
                replace(step, goal=left, expression=term)
                for step, term in reversed(list(zip(steps, earlier, strict=False)))
            ]
        return None

    def _is_safe(self, steps: Sequence[Step], left: Expr, right: Expr) -> bool:
        """Whether the steps condition on and divide by only what the claim or the facts make positive."""

        def needed(*terms: Expr) -> list[Expr]:
            inside = [node for term in terms for node in nodes(term)]
            divisors = [node.args[1] for node in inside if isinstance(node, Ratio)]
            return [
                *(Prob(node.given) for node in inside if isinstance(node, Prob)),
                *(f for d in divisors for f in (d.args if isinstance(d, Product) else [d])),
            ]

        allowed = needed(left, right)
        events = [
            *(item.joint for item in allowed if isinstance(item, Prob)),
            *(c for f in self._board.relations for c in f.conditions),
            *(
                f.left.joint
                for f in self._board.relations
                if isinstance(f.left, Prob) and (f.operator, f.right) == (">", ZERO)
            ),
        ]
        for item in needed(*(step.expression for step in steps)):
            if isinstance(item, Prob):
                space = self._board.logic.space(item.joint, *events)
                if item.joint is not TRUE and not (
                    space and any(not space.mask(e) & ~space.mask(item.joint) for e in events)
                ):
                    return False
            elif probabilities(item) and not any(are_equal(self._board, item, other) for other in allowed):
                return False
        return True

    def _is_complemented_product(self, left: Expr, right: Expr) -> bool:
        """That ¬a ⊥ b follows from a ⊥ b is worth showing, though the rule of independence takes it for granted."""
        claim = as_independence(left, right)
        return bool(claim and not claim.given and any(isinstance(group[0], Not | Connective) for group in claim.groups))

    def _independence_forms(self, left: Expr, right: Expr) -> list[Step] | None:
        """From the form in which an independence was stated to the form that is claimed."""
        claim = as_independence(left, right)
        whole = max(
            (side for side in (left, right) if isinstance(side, Prob)),
            key=lambda p: len(conjuncts(p.joint)),
            default=None,
        )
        if (
            claim is None
            or whole is None
            or len(claim.groups) != 2
            or (self._is_complemented_product(left, right) and not self._subject_has_rows())
        ):
            return None
        (x,), (y,), z = claim.groups[0], claim.groups[1], claim.given
        found = self._board.separations.between(x, y, z)
        if found is None:
            return None
        rules, fact = self._board.rules, found.facts[0]
        stated_first = (
            set(fact.groups[0][0].variables)
            if isinstance(fact, Independence) and fact.as_conditional and len(found.facts) == 1
            else None
        )
        px, py = rules.p([x], z), rules.p([y], z)
        lines: list[tuple[Expr, str, str]] = []
        if claim.as_conditional and stated_first is None:
            lines = [
                (
                    rules.definition(whole, conjuncts(y), z).expression,
                    "definition",
                    "definition of conditional probability",
                ),
                (Ratio(Product(px, py), py), "independence", ""),
            ]
        elif claim.as_conditional and stated_first and not stated_first & set(x.variables):
            lines = [
                (rules.bayes(whole, conjuncts(y), z).expression, "bayes", "Bayes' rule"),
                (Ratio(Product(py, px), py), "independence", ""),
            ]
        elif stated_first and not claim.as_conditional:
            first, second = (x, y) if stated_first & set(x.variables) else (y, x)
            lines = [(rules.product(whole, conjuncts(first), conjuncts(second)).expression, "product", "product rule")]
        other = right if whole is left else left
        lines.append((other, "algebra", "cancelling") if len(lines) == 2 else (other, "independence", ""))
        steps = [
            Step(whole, term, rule, (words,) if words else found.why, () if words else found.facts)
            for term, rule, words in lines
        ]
        if steps[0].rule in ("bayes", "product") and (
            self._subject_has_rows() or not self._is_safe(steps, left, right)
        ):
            steps[0] = replace(steps[0], words=(*steps[0].words, " (if its condition is impossible, both sides are 0)"))
        return steps

    def _subject_has_rows(self) -> bool:
        return bool(row_variables(self._subject))

    def _evaluated(self, left: Expr, operator: str, right: Expr) -> list[Step] | None:
        """Work out both sides, where the facts settle them."""
        values = [self._settled(side) for side in (left, right)]
        if None in values or not (self._board.relations or self._board.network.graph.mechanisms):
            return None
        sides = [side for side in (left, right) if not side.is_Atom or probabilities(side) or side.is_Symbol]
        steps = [step for side in sides for step in self._derive(side)]
        if steps and (operator != "=" or len(sides) == 2):
            conclusion = Relation(written(values[0]), operator, written(values[1]))
            end = ("the same as the left side",) if operator == "=" else (conclusion,)
            words = steps[-1].words if WHERE in steps[-1].words else (*steps[-1].words, WHERE)
            steps[-1] = replace(steps[-1], words=(*words, "; " * bool(steps[-1].words), *end))
        return steps

    def _distributions(self, left: Expr, operator: str, right: Expr) -> list[Step]:
        """A link with α or a vector in it."""
        for whole, scaled in ((left, right), (right, left)) if operator == "=" else ():
            if (
                isinstance(whole, Prob)
                and ALPHA in scaled.args
                and not any(isinstance(node, Vector) for node in nodes(scaled))
            ):
                weight, given = multiply(arg for arg in scaled.args if arg is not ALPHA), conjuncts(whole.given)
                choices = (chosen for size in range(len(given), 0, -1) for chosen in combinations(given, size))
                for evidence in choices:
                    divisor = self._board.rules.p(evidence, [part for part in given if part not in evidence])
                    steps = (
                        self.chain([whole, Ratio(weight, divisor)], ["="])
                        if self._follows(whole, Ratio(weight, divisor))
                        else []
                    )
                    if steps:
                        return [
                            *steps,
                            Step(
                                whole,
                                scaled,
                                "normalization",
                                (Relation(ALPHA, "=", Ratio(ONE, divisor)), ", the same in each row"),
                            ),
                        ]
            if isinstance(scaled, Vector) and row_variables(whole) and not whole.has(ALPHA):
                return self._derive(whole)
        return [decided_by_solver(Relation(left, operator, right), self._facts)]

    def _follows(self, left: Expr, right: Expr) -> bool:
        rows = worlds(row_variables(left, right))
        return all(self._settled(self._names.instantiate(subtract(left, right), row)) == 0 for row in rows)

    def independence(self, claim: Independence) -> list[Step] | None:
        """By the semi-graphoid rules or d-separation. None if it rests on the numbers."""
        if (
            any(not member.is_variable for group in claim.groups for member in group)
            and not self._board.network.graph.nodes
        ):
            return None
        orders = (self._pair_by_pair(groups, claim) for groups in dict.fromkeys((claim.groups, claim.groups[::-1])))
        return min((steps for steps in orders if steps), key=len, default=None)

    def _pair_by_pair(self, groups: Sequence[tuple[Event, ...]], claim: Independence) -> list[Step] | None:
        steps: list[Step] = []
        for i, group in enumerate(groups[1:], 1):
            pair = Independence((sum(groups[:i], ()), group), claim.given)
            found = by_graphoid(self._board, pair, folded=len(groups) > 2)
            if found is None:
                x, y = (all_of(side, commas=True) for side in pair.groups)
                if (separation := self._board.separations.between(x, y, claim.given)) is None:
                    return None
                facts = tuple(fact for fact in separation.facts if isinstance(fact, Independence))
                found = [
                    replace(
                        as_equation(
                            pair,
                            "independence",
                            (pair, ": by d-separation" if self._board.network.graph.nodes else ", which follows"),
                            facts,
                        ),
                        facts=separation.facts,
                    )
                ]
            steps += [step for step in found if all(step.expression != other.expression for other in steps)]
        return steps
