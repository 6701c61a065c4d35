"""Several equations in several unknowns, linear or not: solve one for an unknown, and put that into the others."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy

from symprob.derive.axioms import Descent
from symprob.derive.board import Board
from symprob.derive.one_unknown import plain_denominator, solve_for
from symprob.derive.unknowns import Conjunctions
from symprob.limits import check_time
from symprob.terms.evaluation import evaluate, is_zero, tidy, uses_decimals, written
from symprob.terms.events import TRUE
from symprob.terms.expressions import ONE, Expr, Prob, Ratio, parameters, probabilities, rewrite
from symprob.terms.facts import Relation
from symprob.terms.printer import CODE
from symprob.terms.results import Step

# The steps that lead to an equation. The last is the equation itself.
Lines = tuple[Step, ...]
_MAX_EQUATIONS = 12
_MAX_ATOMS = 16


def as_stated(fact: Relation) -> Lines:
    return (Step(fact.left, fact.right, "given", ("given",), (fact,), depth=1, stands_alone=True),)


def worked_out(fact: Relation, left: Sequence[Step], right: Sequence[Step]) -> Lines:
    """A fact, after the steps that rewrite each of its sides."""
    first, second = (
        steps[-1].expression if steps else side for steps, side in ((left, fact.left), (right, fact.right))
    )
    return *left, *right, Step(first, second, "given", ("given",), (fact,), depth=1, stands_alone=True)


def in_single_events(board: Board, wanted: Expr, facts: Sequence[Relation]) -> list[Lines]:
    """The facts and the question in P(a), P(b) and so on, as far as independence takes them."""
    if board.network.graph.nodes:  # The condition of a node's row may be impossible, and so no divisor.
        facts = [fact for fact in facts if all(prob.given is TRUE for prob in fact.probabilities)]
    events = [prob.joint for prob in probabilities(wanted, *(s for fact in facts for s in (fact.left, fact.right)))]
    if (space := board.space_in_order(events, _MAX_ATOMS)) is None or space.size > _MAX_ATOMS:
        return []
    basis = Conjunctions(board, space, [])

    def descend(term: Expr) -> list[Step]:
        descent = Descent(board, term)
        descent.define()
        descent.express(basis)
        descent.factorize()
        return [replace(step, depth=1) for step in descent.steps]

    own = descend(wanted)
    return [*(worked_out(fact, descend(fact.left), descend(fact.right)) for fact in facts), *([tuple(own)] * bool(own))]


class Pivot(NamedTuple):
    """An equation that reads `slope × unknown + rest = 0` once multiplied out."""

    cost: tuple[int, ...]
    lines: Lines
    unknown: Expr
    slope: Expr
    rest: Expr


class Substitution:
    """`settled` gives the values that the facts force. They show that a divisor is not 0, and choose among roots."""

    def __init__(self, wanted: Expr, value: Expr, settled: Callable[[Expr], Expr | None]) -> None:
        self._wanted, self._value, self._settled = wanted, value, settled
        self._symbols: dict[object, Expr] = {}
        self._terms: dict[Expr, Expr] = {}
        self._goal = self._symbol(wanted)

    def _symbol(self, node: Expr) -> Expr:
        """Each spelling of a probability is one unknown. The parameters of the answer are no unknowns."""
        if node in self._value.free_symbols:
            return node
        symbol = self._symbols.setdefault(node.identity if isinstance(node, Prob) else node, sympy.Dummy())
        self._terms.setdefault(symbol, node)
        return symbol

    def _unknowns(self, lines: Lines) -> list[Expr]:
        sides = lines[-1].goal, lines[-1].expression
        symbols = map(self._symbol, (*probabilities(*sides), *parameters(*sides)))
        return [symbol for symbol in dict.fromkeys(symbols) if symbol in self._terms]

    def _written(self, value: Expr, decimals: bool) -> Expr:
        top, bottom = plain_denominator(*tidy(value).as_numer_denom())
        top, bottom = (-top, -bottom) if bottom.as_coeff_Add()[0] < 0 else (top, bottom)  # 1 − x, not x − 1
        top, bottom = (written(sympy.expand(part).xreplace(self._terms), decimals) for part in (top, bottom))
        return top if bottom == ONE else Ratio(top, bottom)

    def steps(self, equations: Sequence[Lines]) -> list[Step] | None:
        """Steps to the value, from those equations that it takes."""
        while 0 < len(equations) <= _MAX_EQUATIONS:
            check_time()
            for lines in equations:
                if self._unknowns(lines) == [self._goal] and (found := self._finish(lines)):
                    return found
            pivots = sorted((pivot for lines in equations for pivot in self._pivots(lines)), key=lambda p: p.cost)
            if (pivot := next(filter(self._can_divide, pivots), None)) is None:
                break
            solved = self._solved(pivot)
            equations = [self._put(solved, lines) for lines in equations if lines is not pivot.lines]
        return None

    def _finish(self, lines: Lines) -> list[Step] | None:
        def respell(term: Expr) -> Expr:
            return self._replaced(term, self._goal, self._wanted)

        last = replace(lines[-1], goal=respell(lines[-1].goal), expression=respell(lines[-1].expression))
        steps = solve_for(self._wanted, last, self._value)
        return [*lines[:-1], *steps] if steps and is_zero(evaluate(steps[-1].expression) - self._value) else None

    def _pivots(self, lines: Lines) -> Iterator[Pivot]:
        left, right = (evaluate(side, self._symbol) for side in (lines[-1].goal, lines[-1].expression))
        top = sympy.expand(sympy.together(left - right).as_numer_denom()[0])
        unknowns = self._unknowns(lines)
        for unknown in unknowns:
            if unknown != self._goal and top.is_polynomial(unknown) and sympy.degree(top, unknown) == 1:
                slope, rest = sympy.Poly(top, unknown).all_coeffs()
                cost = len(unknowns), self._goal not in unknowns, not slope.is_number, unknown != left
                yield Pivot(cost, lines, unknown, slope, rest)

    def _can_divide(self, pivot: Pivot) -> bool:
        value = pivot.slope if pivot.slope.is_number else self._settled(self._written(pivot.slope, False))
        return value is not None and value.is_number and not is_zero(value)

    def _solved(self, pivot: Pivot) -> Lines:
        last, unknown = pivot.lines[-1], self._terms[pivot.unknown]
        alone = evaluate(last.goal, self._symbol) == pivot.unknown and last.goal.is_Atom
        if alone and not evaluate(last.expression, self._symbol).has(pivot.unknown):
            return pivot.lines
        value = self._written(-pivot.rest / pivot.slope, uses_decimals(last.goal, last.expression))
        return *pivot.lines, Step(unknown, value, "algebra", ("solving for ", unknown), depth=1, stands_alone=True)

    def _replaced(self, term: Expr, unknown: Expr, value: Expr) -> Expr:
        def change(node: Expr) -> Expr | None:
            return value if (isinstance(node, Prob) or node.is_Symbol) and self._symbol(node) == unknown else None

        return rewrite(term, change)

    def _put(self, solved: Lines, lines: Lines) -> Lines:
        unknown, last = self._symbol(solved[-1].goal), lines[-1]
        if unknown not in self._unknowns(lines):
            return lines
        left, right = (self._replaced(side, unknown, solved[-1].expression) for side in (last.goal, last.expression))
        words = ("substituting for ", solved[-1].goal)
        follows = set(solved) <= set(lines) and CODE(left) == CODE(last.goal)
        step = Step(left, right, "algebra", words, depth=1, stands_alone=not follows)
        return *dict.fromkeys((*solved, *lines)), step
