"""The method that always works for linear facts: pick unknowns, write the facts as equations, and substitute."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import sympy

from symprob.algebra.linear.simplex import CONSTANT, Polytope, integers
from symprob.derive.board import Board
from symprob.derive.equations import Equations, size_of
from symprob.derive.rules import general
from symprob.derive.rules import probability as rules
from symprob.derive.searcher import Hint
from symprob.derive.unknowns import Basis, Cells, Conjunctions, in_basis
from symprob.terms.derivations import Derivation, Rewrite
from symprob.terms.evaluation import evaluate, is_zero
from symprob.terms.events import TRUE
from symprob.terms.expressions import ONE, ZERO, Expr, Prob, Ratio, add, multiply, parameters, probabilities, subtract
from symprob.terms.facts import Fact, Relation
from symprob.terms.functions import to_fmpq
from symprob.terms.writing import written

# A linear expression: a coefficient for each unknown, and under None the constant.
LinearForm = dict[Expr | None, Expr]
_MAX_ATOMS = 1 << 12


class Linear(NamedTuple):
    """Both sides are linear in unconditional probabilities. `lines` lead from the left to the right of an equation."""

    left: Expr
    operator: str  # "=" or ">="
    right: Expr
    facts: tuple[Fact, ...]
    lines: tuple[Rewrite, ...] = ()


def equation_of(board: Board, fact: Relation) -> Linear | None:
    """A fact with its conditional probabilities multiplied out, if that makes it linear."""
    if fact.operator not in ("=", "<=", ">=") or not all(
        isinstance(part, Prob) and part.joint.is_listed for part in fact.quantities
    ):
        return None
    left, right = (fact.right, fact.left) if fact.operator == "<=" else (fact.left, fact.right)
    operator = "=" if fact.operator == "=" else ">="
    if fact.entry and fact.entry[0].given is not TRUE:
        prob, value = fact.entry
        joint, scaled = board.joint(prob), multiply((value, Prob(prob.given)))
        return Linear(
            joint, "=", scaled, (fact,), (rules.product_rule.to(scaled, words=("product rule, given",), facts=(fact,)),)
        )
    if all(prob.given is TRUE for prob in fact.probabilities) and _is_linear(evaluate(subtract(left, right))):
        return Linear(left, operator, right, (fact,), (general.given(right, facts=(fact,)),))
    top, bottom = sympy.cancel(evaluate(without_conditions(board, subtract(left, right)))).as_numer_denom()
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
    line = rules.definition.to(right, words=("given, and multiplied out",), facts=(fact, *used))
    return Linear(left, operator, right, (fact,), (line,))


def _is_linear(value: Expr, unknowns: Iterable[Expr] = ()) -> bool:
    return linear_form(value, set(unknowns)) is not None


def linear_form(value: Expr, unknowns: set[Expr]) -> LinearForm | None:
    """`unknowns` are the parameters to solve for, beside the probabilities."""
    form: LinearForm = {}
    for term in sympy.Add.make_args(sympy.expand(value)):
        factors = [f for f in sympy.Mul.make_args(term) if probabilities(f) or f.free_symbols & unknowns]
        if len(factors) > 1 or (factors and not factors[0].is_Atom):
            return None
        key = factors[0] if factors else None
        form[key] = form.get(key, 0) + (term / key if factors else term)
    return {key: value for key, value in form.items() if value != 0}


def _vanishing_mix(forms: Sequence[LinearForm]) -> dict[int, Expr]:
    """Positive weights with which some of the forms, none of them 0 already, add up to 0."""
    rows: dict[object, dict[int, Expr]] = {}
    for j, form in enumerate(forms):
        for key, value in form.items():
            rows.setdefault(key, {})[j] = to_fmpq(value)
    total = {j: 1 for j, form in enumerate(forms) if form} | {CONSTANT: -1}
    polytope = Polytope(len(forms), [total, *(integers(row)[0] for row in rows.values())])
    if polytope.is_empty:
        return {}
    (whole,) = integers(polytope.point())
    return {j: sympy.Integer(weight) for j, weight in sorted(whole.items())}


def conditions_defined(board: Board, term: Expr) -> list[Rewrite]:
    """The line that writes each conditional probability as a quotient, if there are any."""
    conditional = (prob for prob in probabilities(term) if prob.given is not TRUE)
    found = {prob.identity: rules.definition.to(Ratio(board.joint(prob), Prob(prob.given))) for prob in conditional}
    return [rules.everywhere(term, found)] if found else []


def without_conditions(board: Board, term: Expr) -> Expr:
    return Derivation(term, conditions_defined(board, term)).expression


def solve_linear(board: Board, term: Expr, equations: Sequence[Linear], hint: Hint) -> Derivation | None:
    """From the equations to the term's value, in the choice of unknowns that reads best."""
    expected = hint(term)
    names = {name for fact in board.facts for name in fact.parameters if name not in board.definitions.given}
    names |= set(parameters(term)) - board.definitions.given.keys()
    unknown = names - (set() if expected is None else expected.free_symbols)
    for own in (unknown, set()) if unknown else (unknown,):
        usable = [e for e in equations if _is_linear(board.definitions.evaluate(subtract(e.left, e.right)), own)]
        usable.sort(key=lambda equation: len(probabilities(equation.left, equation.right)))
        found = (
            d for d in _attempts(board, term, usable, names - own, hint) if is_zero(evaluate(d.expression) - expected)
        )
        if best := min(found, key=size_of, default=None):
            return best
    return None


def _attempts(
    board: Board, term: Expr, linear: Sequence[Linear], constants: set[Expr], hint: Hint
) -> Iterator[Derivation]:
    target = Derivation(term, conditions_defined(board, term))
    sides = [side for equation in linear for side in (equation.left, equation.right)]
    events = list(dict.fromkeys(prob.event for prob in probabilities(target.expression, *sides)))
    if (space := board.space_in_order(events, _MAX_ATOMS)) is None:
        return
    for basis in (Conjunctions(board, space, events), Cells(board, space, events)):

        def expand(part: Expr, basis: Basis = basis) -> Derivation | None:
            line = in_basis(board, basis, part) if isinstance(part, Prob) else None
            return line and Derivation(part, [line])

        system = Equations(target, hint, constants, board.definitions, expand)
        equations = [Derivation(e.left, e.lines) for e in linear if e.operator == "="]
        if isinstance(basis, Cells):
            cited = board.logic.why_zero([{prob.event: 1 for prob in basis.regions} | {TRUE: -1}])
            line = rules.all_cases(ONE, words=("these cases cover everything",), facts=cited)
            equations.append(Derivation(add(basis.regions), [line]))
        found = system.solve(equations)
        if found is None and isinstance(basis, Cells):
            found = _squeezed(system, basis, [equation for equation in linear if equation.operator != "="])
        yield from [found] if found else []


def _squeezed(system: Equations, cells: Cells, inequalities: Sequence[Linear]) -> Derivation | None:
    """Find terms that cannot be negative but sum to 0, and impose that each is 0."""
    sides = [(prob, ()) for prob in cells.regions] + [(subtract(e.left, e.right), e.facts) for e in inequalities]
    for _ in sides:
        values = [sympy.expand(system.value(system.put(side)[0])) for side, _ in sides]
        forms = [{key: c for key, c in value.as_coefficients_dict().items() if c} for value in values]
        if not (weights := _vanishing_mix(forms)):
            break
        total = add(
            sides[j][0] if weight == 1 else multiply((written(weight), sides[j][0])) for j, weight in weights.items()
        )
        zero = Derivation(total, [general.algebra(ZERO, words=("adding these",), premises=tuple(system.put(total)[1]))])
        facts = tuple(fact for j in weights for fact in sides[j][1])
        for j in weights:
            system.impose(Derivation(sides[j][0], [rules.not_negative(ZERO, facts=facts, premises=(zero,))]))
            if found := system.finish():
                return found
    return None
