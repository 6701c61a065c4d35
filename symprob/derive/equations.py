"""The method that always works for linear facts: pick unknowns, write the facts as equations, and substitute."""

from __future__ import annotations

import copy
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import sympy

from symprob.algebra.linear.simplex import CONSTANT, Polytope, integers
from symprob.derive.board import Board
from symprob.derive.reduction import reduce
from symprob.derive.unknowns import Basis, Cells, Conjunctions
from symprob.limits import check_time
from symprob.terms.evaluation import evaluate, is_zero, tidy, to_fmpq, uses_decimals, written
from symprob.terms.events import TRUE, Event
from symprob.terms.expressions import (
    ONE,
    ZERO,
    Expr,
    Negative,
    Prob,
    Ratio,
    add,
    multiply,
    parameters,
    probabilities,
    replace_probabilities,
    rewrite,
    subtract,
)
from symprob.terms.facts import Fact, Relation
from symprob.terms.printer import CODE
from symprob.terms.results import Step, Words

# A linear expression: a coefficient for each unknown, and under None the constant.
Form = dict[Expr | None, Expr]
_MAX_ATOMS = 1 << 12


class Equation(NamedTuple):
    """Both sides are linear in unconditional probabilities. `steps` lead to it from the facts."""

    left: Expr
    operator: str  # "=" or ">="
    right: Expr
    facts: tuple[Fact, ...]
    steps: tuple[Step, ...] = ()


def equation_of(board: Board, fact: Relation) -> Equation | None:
    """A fact with its conditional probabilities multiplied out, if that makes it linear."""
    if fact.operator not in ("=", "<=", ">="):
        return None
    left, right = (fact.right, fact.left) if fact.operator == "<=" else (fact.left, fact.right)
    operator = "=" if fact.operator == "=" else ">="
    if fact.entry and fact.entry[0].given is not TRUE:
        prob, value = fact.entry
        joint, scaled = board.joint(prob), multiply((value, Prob(prob.given)))
        return Equation(
            joint, "=", scaled, (fact,), (Step(joint, scaled, "product", ("product rule, given",), (fact,), 1),)
        )
    if all(prob.given is TRUE for prob in fact.probabilities) and _is_linear(evaluate(subtract(left, right))):
        return Equation(
            left, operator, right, (fact,), (Step(left, right, "given", ("given",), (fact,), 1),) * (operator == "=")
        )
    top, bottom = sympy.cancel(evaluate(by_definition(board, subtract(left, right)))).as_numer_denom()
    positive = {
        Prob(f.left.joint).identity
        for f in board.relations
        if isinstance(f.left, Prob) and (f.operator, f.right) == (">", ZERO)
    }
    if not _is_linear(top):
        factors = sympy.Mul.make_args(sympy.factor(top))
        top = sympy.Mul(*(f for f in factors if not (isinstance(f, Prob) and f.identity in positive)))
    if not _is_linear(top) or (
        operator != "=" and any(t.could_extract_minus_sign() for t in sympy.Add.make_args(bottom))
    ):
        return None
    terms = sympy.Add.make_args(sympy.expand(top))
    left, right = (
        written(sympy.Add(*(t * s for t in terms if t.could_extract_minus_sign() == (s < 0)))) for s in (1, -1)
    )
    used = [
        f for f in board.relations if f.operator == ">" and isinstance(f.left, Prob) and f.left.identity in positive
    ]
    step = Step(left, right, "definition", ("given, and multiplied out",), (fact, *used), 1)
    return Equation(left, operator, right, (fact,), (step,) * (operator == "="))


def by_definition(board: Board, term: Expr) -> Expr:
    def ratio(prob: Prob) -> Expr | None:
        return None if prob.given is TRUE else Ratio(board.joint(prob), Prob(prob.given))

    return replace_probabilities(term, ratio)


def _is_linear(value: Expr, unknowns: Iterable[Expr] = ()) -> bool:
    return linear_form(value, set(unknowns)) is not None


def linear_form(value: Expr, unknowns: set[Expr]) -> Form | None:
    """`unknowns` are the parameters to solve for, beside the probabilities."""
    form: Form = {}
    for term in sympy.Add.make_args(sympy.expand(value)):
        factors = [f for f in sympy.Mul.make_args(term) if probabilities(f) or f.free_symbols & unknowns]
        if len(factors) > 1 or (factors and not factors[0].is_Atom):
            return None
        key = factors[0] if factors else None
        form[key] = form.get(key, 0) + (term / key if factors else term)
    return {key: value for key, value in form.items() if value != 0}


def _sum(*parts: tuple[Expr, Form]) -> Form:
    total: Form = {}
    for factor, form in parts:
        for key, value in form.items():
            total[key] = total.get(key, 0) + factor * value
    simple = {key: value if value.is_Rational else sympy.cancel(value) for key, value in total.items()}
    return {key: value for key, value in simple.items() if not is_zero(value)}


class Substitution:
    """One run of the method, in one choice of unknowns."""

    def __init__(
        self, board: Board, basis: Basis, unknown_parameters: set[Expr], decimals: bool, keep: set[Event]
    ) -> None:
        self._board = board
        self._basis = basis
        self._parameters = unknown_parameters
        self._decimals = decimals
        self._keep = keep
        self._solved: dict[Expr, tuple[Form, frozenset[int]]] = {}
        self._current: dict[Event, tuple[Form, frozenset[int]]] = {}
        self.steps: list[Step] = []

    def copy(self) -> Substitution:
        twin = copy.copy(self)
        twin._solved, twin._current, twin.steps = dict(self._solved), dict(self._current), list(self.steps)
        return twin

    def term(self, form: Form) -> Expr:
        def part(key: Expr | None, value: Expr) -> Expr:
            if value.could_extract_minus_sign():
                return Negative(part(key, -value))
            coefficient = written(tidy(value), self._decimals)
            return coefficient if key is None else key if value == 1 else multiply((coefficient, key))

        parts = [part(key, value) for key, value in form.items()]
        first = next((item for item in parts if not isinstance(item, Negative)), None)
        return add(sorted(parts, key=lambda item: item is not first))

    def _say(self, goal: Expr, term: Expr, rule: str, words: Words, facts: Sequence[Fact] = ()) -> None:
        last = self.steps[-1] if self.steps else None
        if CODE(goal) != CODE(term) and not (last and last.goal == goal and CODE(last.expression) == CODE(term)):
            self.steps.append(Step(goal, term, rule, words, tuple(facts), depth=1, stands_alone=words == ("solving",)))

    def _fresh(self, goal: Expr, form: Form, used: frozenset[int]) -> tuple[Form, frozenset[int]]:
        """Put the solved unknowns into `goal = form`."""
        stale = [key for key in form if key in self._solved]
        for key in stale:
            self._solved[key] = self._fresh(key, *self._solved[key])
        if not stale:
            return form, used
        result = _sum(
            *((value, self._solved[key][0] if key in stale else {key: sympy.S.One}) for key, value in form.items())
        )
        if goal not in stale:
            self._say(
                goal,
                rewrite(self.term(form), lambda node: self.term(self._solved[node][0]) if node in stale else None),
                "algebra",
                ("substituting",),
            )
            self._say(goal, self.term(result), "algebra", ())
        return result, used.union(*(self._solved[key][1] for key in stale))

    def of_event(self, prob: Prob) -> tuple[Form, frozenset[int]]:
        """A probability in the unknowns that are still free."""
        if prob.event not in self._current:
            combination = self._basis.express(prob.event)
            form: Form = {key: sympy.Integer(weight) for key, weight in combination.items()}
            if [key and key.identity for key in combination] != [prob.identity] or 1 not in combination.values():
                weights = {TRUE if key is None else key.event: -weight for key, weight in combination.items()}
                weights[prob.event] = weights.get(prob.event, 0) + 1
                rule, words = _identity_name(combination.values(), None in combination)
                self._say(prob, self.term(form), rule, (words,), self._board.logic.why_zero([weights]))
            self._current[prob.event] = form, frozenset()
        form, used = self._current[prob.event]
        goal = next(
            (key for key in form if len(form) == 1 and isinstance(key, Prob) and key.identity == prob.identity), prob
        )
        self._current[prob.event] = self._fresh(goal, form, used)
        return self._current[prob.event]

    def of_side(self, side: Expr) -> tuple[Form, frozenset[int]]:
        form = linear_form(self._board.definitions.evaluate(side), self._parameters)
        assert form is not None
        parts = {
            key: self.of_event(key) if isinstance(key, Prob) else self._fresh(key, {key: sympy.S.One}, frozenset())
            for key in form
        }
        return _sum(*((form[key], part) for key, (part, _) in parts.items())), frozenset().union(
            *(used for _, used in parts.values())
        )

    def impose(self, number: int, equation: Equation, earlier: frozenset[int] = frozenset()) -> None:
        check_time()
        (left, used_left), (right, used_right) = self.of_side(equation.left), self.of_side(equation.right)
        gap = _sum((sympy.S.One, left), (sympy.S.NegativeOne, right))
        unknowns = [key for key in gap if key is not None]
        if not unknowns:
            return
        own = (step.goal == equation.left and step is not equation.steps[0] for step in equation.steps)
        self.steps += [
            replace(step, stands_alone=not follows and step.goal == equation.left)
            for step, follows in zip(equation.steps, own, strict=True)
        ]
        pivot = min(unknowns, key=lambda key: self._preference(key, gap[key], key in left and len(left) == 1))
        solution = _sum((-1 / gap.pop(pivot), gap))
        defined = self._board.definitions.given
        cited = [defined[name][1] for name in parameters(equation.left, equation.right) if name in defined]
        if not (
            isinstance(equation.left, Prob)
            and list(left) == [pivot]
            and equation.left.identity == getattr(pivot, "identity", None)
            and len(right) == 1
            and not used_right
            and not cited
        ):
            self._say(self.term(left), self.term(right), "algebra", ("substituting",), cited)
            self._say(pivot, self.term(solution), "algebra", ("solving",))
        self._solved[pivot] = solution, earlier | used_left | used_right | {number}

    def _preference(self, key: Expr, coefficient: Expr, alone: bool) -> tuple[bool, ...] | tuple[object, ...]:
        is_prob = isinstance(key, Prob)
        wanted = is_prob and key.event in self._keep
        return (
            not coefficient.is_number,
            not is_prob,
            not alone,
            wanted,
            abs(coefficient) != 1,
            -len(key.variables) if is_prob else 0,
        )

    def squeeze(self, cells: Cells, inequalities: Sequence[tuple[int, Equation]]) -> Iterator[None]:
        """Find terms that cannot be negative but sum to 0, and impose that each is 0, pausing after each."""
        while (yield from self._squeeze_once(cells, inequalities)):
            pass

    def _squeeze_once(self, cells: Cells, inequalities: Sequence[tuple[int, Equation]]) -> Generator[None, None, bool]:
        sides = [(prob, -1) for prob in cells.regions] + [(subtract(e.left, e.right), n) for n, e in inequalities]
        trial = self.copy()
        weights = _vanishing_mix([trial.of_side(side)[0] for side, _ in sides])
        if not weights:
            return False
        chosen = [(sides[j], weight) for j, weight in weights.items()]
        total = add(side if weight == 1 else multiply((written(weight), side)) for (side, _), weight in chosen)
        used = self.of_side(total)[1]
        self._say(total, ZERO, "algebra", ("adding these",))
        stated = [equation for n, equation in inequalities if n in {number for (_, number), _ in chosen}]
        facts = tuple(fact for equation in stated for fact in equation.facts)
        for (side, _), _ in chosen:
            step = Step(side, ZERO, "axiom", ("no term of that sum is negative",), facts, depth=1)
            self.impose(
                -1, Equation(side, "=", ZERO, facts, (step,) * (len(chosen) > 1)), used | {n for (_, n), _ in chosen}
            )
            yield
        return True


def _identity_name(weights: Iterable[int], has_constant: bool) -> tuple[str, str]:
    signs = sorted(weights)
    if not signs or (has_constant and len(signs) == 1):
        return "axiom", "a certain event" if signs else "an impossible event"
    if signs == [1]:
        return "logic", "the same event"
    if signs[0] > 0 and not has_constant:
        return "addition", "addition of exclusive events"
    if signs[-2] < 0:
        return ("complement", "complement") if has_constant else ("total", "total probability, rearranged")
    return "addition", "inclusion–exclusion"


def _vanishing_mix(forms: Sequence[Form]) -> dict[int, Expr]:
    """Positive weights with which some of the forms, none of them 0 already, add up to 0."""
    rows: dict[object, dict[int, Expr]] = {}
    for j, form in enumerate(forms):
        for key, value in form.items():
            for monomial, coefficient in sympy.expand(value).as_coefficients_dict().items():
                rows.setdefault((key, monomial), {})[j] = to_fmpq(coefficient)
    total = {j: 1 for j, form in enumerate(forms) if form} | {CONSTANT: -1}
    polytope = Polytope(len(forms), [total, *(integers(row)[0] for row in rows.values())])
    if polytope.is_empty:
        return {}
    (whole,) = integers(polytope.point())
    return {j: sympy.Integer(weight) for j, weight in sorted(whole.items())}


def solve_linear(board: Board, term: Expr, equations: Sequence[Equation], expected: Expr) -> list[Step] | None:
    """Steps from the equations to the term's value, with no more of the equations than it needs."""
    unknown = {name for fact in board.facts for name in fact.parameters if name not in board.definitions.given}
    unknown -= expected.free_symbols
    for names in (unknown, set()) if unknown else (unknown,):
        usable = [e for e in equations if _is_linear(board.definitions.evaluate(subtract(e.left, e.right)), names)]
        usable.sort(key=lambda equation: len(probabilities(equation.left, equation.right)))
        first = next(_attempts(board, term, usable, names, expected), None)
        if first is not None:
            needed = [equation for n, equation in enumerate(usable) if n in first[1]]
            shorter = [steps for steps, _ in _attempts(board, term, needed, names, expected)]
            return min([*shorter, first[0]], key=lambda steps: sum(len(CODE(step.expression)) + 30 for step in steps))
    return None


def _attempts(
    board: Board, term: Expr, equations: Sequence[Equation], names: set[Expr], expected: Expr
) -> Iterator[tuple[list[Step], frozenset[int]]]:
    target = by_definition(board, term)
    sides = [side for equation in equations for side in (equation.left, equation.right)]
    events = list(dict.fromkeys(prob.event for prob in probabilities(target, *sides)))
    if (space := board.space_in_order(events, _MAX_ATOMS)) is None:
        return
    for make in (Conjunctions, Cells):
        basis = make(board, space, events)
        run = Substitution(board, basis, names, uses_decimals(*sides), {prob.event for prob in probabilities(target)})
        for number, equation in enumerate(equations):
            if equation.operator == "=":
                run.impose(number, equation)
        if isinstance(basis, Cells):
            cited = board.logic.why_zero([{prob.event: 1 for prob in basis.regions} | {TRUE: -1}])
            step = Step(add(basis.regions), ONE, "axiom", ("these cases cover everything",), cited, depth=1)
            run.impose(-1, Equation(step.goal, "=", ONE, (), (step,)))
        inequalities = [(n, equation) for n, equation in enumerate(equations) if equation.operator != "="]
        for _ in chain([None], run.squeeze(basis, inequalities) if isinstance(basis, Cells) else ()):
            if found := _finish(board, run, term, target, expected):
                yield found
                break


def _finish(
    board: Board, run: Substitution, term: Expr, target: Expr, expected: Expr
) -> tuple[list[Step], frozenset[int]] | None:
    trial = run.copy()
    parts = {node: trial.of_side(node) for node in (*probabilities(target), *parameters(target))}
    filled = rewrite(target, lambda node: trial.term(parts[node][0]) if node.is_Atom and node in parts else None)
    try:
        if not is_zero(evaluate(filled) - expected):
            return None
    except ArithmeticError:
        return None
    steps = list(trial.steps)
    if target != term:
        steps.append(Step(term, target, "definition", ("definition of conditional probability",), depth=1))
    if not (steps and steps[-1].goal == term and CODE(steps[-1].expression) == CODE(filled)):
        steps.append(Step(term, filled, "algebra", ("found above",), depth=1))
    steps += [replace(step, depth=1) for step in reduce(term, filled, 1)]
    return steps, frozenset().union(*(used for _, used in parts.values()))
