"""Deciding outcomes. This is the way in to `solve`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, cast

import sympy

from symprob.algebra.linear.regions import NotLinearError
from symprob.errors import LimitError
from symprob.limits import check_time, time_limit
from symprob.model.graph import is_structure
from symprob.model.knowledge import Component, Knowledge, split
from symprob.model.parameters import Definitions
from symprob.solve.conditions import domain
from symprob.solve.engines.evident import evidently_consistent
from symprob.solve.engines.linear import LinearProblem
from symprob.solve.problem import UNDEFINED, Example, Judgement, Problem
from symprob.terms.evaluation import tidy, written
from symprob.terms.events import TRUE
from symprob.terms.expressions import (
    ZERO,
    Call,
    Expr,
    Named,
    Prob,
    parameters,
    probabilities,
    replace_probabilities,
    rewrite,
    variables_in,
)
from symprob.terms.facts import Fact, Independence, Relation
from symprob.terms.functions import UndefinedError
from symprob.terms.results import Outcome

if TYPE_CHECKING:
    from symprob.solve.engines.networks import NetworkProblem

_MAX_NEEDS = 6
_SECONDS_FOR_A_NEED = 1


def _polynomial_problem(facts: Sequence[Fact], terms: Sequence[Expr]) -> Problem:
    from symprob.solve.engines.apart import ApartProblem
    from symprob.solve.engines.polynomial import PolynomialProblem

    return ApartProblem.of(facts, terms) or PolynomialProblem(facts, terms)


def problem_of(facts: Sequence[Fact], terms: Sequence[Expr] = ()) -> Problem:
    if any(map(is_structure, facts)):
        from symprob.solve.engines.networks import NetworkProblem

        return NetworkProblem(facts, terms)
    try:
        return LinearProblem(facts, terms)
    except NotLinearError:
        return _polynomial_problem(facts, terms)


def example_of(facts: Sequence[Fact], terms: Sequence[Expr] = ()) -> Example | None:
    """A distribution over the variables of the facts and terms that fits the facts, if there is one."""
    try:
        return problem_of(facts, terms).example()
    except (UndefinedError, ZeroDivisionError):  # A fact says that its own terms are defined.
        return None


def fits(facts: Sequence[Fact]) -> bool:
    return all(evidently_consistent(part) or example_of(part) is not None for part in split(facts))


class Solver:
    """Judges terms against some knowledge. What it works out is kept with the components of the facts."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._judged: dict[Expr, Judgement] = {}
        self._values: dict[Expr, Expr | None] = {}
        self._network: tuple[Sequence[Expr], NetworkProblem | None] = (), None

    def inconsistent(self) -> Component | None:
        """A component whose facts cannot all hold."""
        failure = None
        for component in reversed(list(self.knowledge.components)):  # The newest is the likeliest.
            try:
                if "fits" not in component.memo:
                    component.memo["fits"] = self._fits(component)
            except LimitError as error:  # Another component may yet settle it.
                failure = error
            if component.memo.get("fits") is False:
                return component
        if failure:
            raise failure
        return None

    def _fits(self, component: Component) -> bool:
        if evidently_consistent(component.facts):
            return True
        try:
            component.memo["problem"] = problem = problem_of(component.facts)
            return problem.example() is not None
        except (UndefinedError, ZeroDivisionError):
            return False
        except BaseException:
            component.memo.clear()
            raise

    def components(self, *terms: Expr) -> list[Component]:
        return self.knowledge.about([*variables_in(*terms), *parameters(*terms)])

    def facts(self, *terms: Expr) -> tuple[Fact, ...]:
        """The facts that bear on the terms."""
        return self.knowledge.ordered(fact for component in self.components(*terms) for fact in component.facts)

    def judge(self, term: Expr, enclosure: list[Expr] | None = None) -> Judgement:
        """The facts must be consistent. If a limit is met, `enclosure` holds the best bounds so far."""
        if term not in self._judged:
            enclosure = [] if enclosure is None else enclosure
            enclosure[:] = (sympy.S.Zero, sympy.S.One) if isinstance(term, Prob) else (-sympy.oo, sympy.oo)
            self._judged[term] = self._judge_where_defined(term, enclosure)
        return self._judged[term]

    def value(self, term: Expr) -> Expr | None:
        """The value that the facts give the term, if they give it one. This spares the search for bounds."""
        if term not in self._values:
            self._values[term] = (self._judged.get(term) or self._judge_where_defined(term, None)).outcome.value
        return self._values[term]

    def _judge_where_defined(self, term: Expr, enclosure: list[Expr] | None) -> Judgement:
        try:
            return self._with_fixed_powers(term, self._judge(term, enclosure))
        except (UndefinedError, ZeroDivisionError):
            return UNDEFINED

    def _with_fixed_powers(self, term: Expr, judged: Judgement) -> Judgement:
        """A problem with `p^n` in it cannot tell whether the facts fix n and p, so each is asked about apart."""
        value = judged.outcome.value
        if value is None or term.is_Symbol or not value.free_symbols or value.is_rational_function():
            return judged
        fixed: dict[Expr, Expr] = {}
        for name in value.free_symbols:
            with suppress(LimitError):
                found = self.value(name)
                fixed |= {name: found} if found is not None and found.is_number else {}
            check_time()
        if not fixed:
            return judged
        outcome = judged.outcome._replace(value=tidy(value.xreplace(fixed)))
        return replace(judged, outcome=outcome) if value.free_symbols - fixed.keys() else Judgement(outcome)

    def _judge(self, term: Expr, enclosure: list[Expr] | None) -> Judgement:
        if (network := self.network(term)) is not None:
            return network.judge(term, enclosure)
        if (rooted := rewrite(term, self._deviation)) != term:
            return self._judge(rooted, enclosure)
        components = self.components(term)
        memo = components[0].memo if components else {}
        key = "problem" if len(components) == 1 else tuple(components)
        # Taken out while in use, so that an interrupted calculation leaves nothing half done behind.
        kept = problem = cast("Problem | None", memo.pop(key, None))
        if problem is None or not problem.covers(term):
            problem = problem_of(self.facts(term), [term])
        try:
            judged = problem.judge(term, enclosure)
        except NotLinearError:
            judged = self._piece_by_piece(term) or _polynomial_problem(self.facts(term), [term]).judge(term, enclosure)
        if isinstance(term, Prob) or kept is not None:
            memo[key] = kept or problem
        return judged

    def _deviation(self, node: Expr) -> Expr | None:
        """A standard deviation is found as the root of a variance, which spares the system an unknown."""
        if not isinstance(node, Named) or node.args[0].word != "SD" or node.args[0].given is not TRUE:
            return None
        variance = self.value(node.args[1].args[-1])
        return Call.of("sqrt", written(variance)) if variance is not None and variance.is_Rational else None

    def _piece_by_piece(self, term: Expr) -> Judgement | None:
        """With linear facts, conditions that are each possible are possible together. So values can be put in."""
        values = {prob: self.judge(prob).outcome for prob in probabilities(term)} if not isinstance(term, Prob) else {}
        if any(outcome.status == "undefined" for outcome in values.values()):
            return UNDEFINED
        if not values or any(outcome.value is None for outcome in values.values()):
            return None
        numeric = replace_probabilities(term, lambda prob: written(values[prob].value))
        value = Definitions(self.facts(term)).evaluate(numeric)
        return Judgement(Outcome("exact", tidy(value))) if value.is_number else None

    def network(self, *terms: Expr) -> NetworkProblem | None:
        """The network whose tables settle the terms' variables, if there is one. The facts must be consistent."""
        if terms != self._network[0] or self._network[1] is None:
            self._network = terms, self._find_network(terms)
        return self._network[1]

    def _find_network(self, terms: Sequence[Expr]) -> NetworkProblem | None:
        components = self.components(*terms)
        if not components or not self.knowledge.parents:
            return None
        memo, problem = components[0].memo, components[0].memo.get("problem")
        if len(components) > 1:
            if not all(hasattr(component.memo.get("problem"), "is_settled") for component in components):
                return None
            if memo.get("joined") != components:
                memo["network"], memo["joined"] = problem_of(self.facts(*terms)), components
            problem = memo["network"]
        if problem is None or not hasattr(problem, "is_settled"):
            return None
        network = cast("NetworkProblem", problem)
        return network if network.is_settled(variables_in(*terms)) else None

    def separates(self, claim: Fact) -> bool:
        """Whether an independence holds by d-separation, whatever the numbers."""
        from symprob.model.network import Network

        facts = self.facts(*map(Prob, claim.events))
        return isinstance(claim, Independence) and Network(facts, claim.variables).captures(claim)

    def allows(self, *claims: Relation) -> bool:
        """Whether the facts leave room for these as well."""
        sides = [side for claim in claims for side in (claim.left, claim.right)]
        return fits([*self.facts(*sides), *claims])

    def why_undefined(self, term: Expr) -> tuple[str | Expr, ...]:
        for part, operator in dict.fromkeys(domain(term)):
            with suppress(LimitError):
                if not self.allows(Relation(part, operator, ZERO)):
                    return ("the facts force ", Relation(part, "=" if operator == "!=" else "<", ZERO))
        return ("no distribution that fits the facts makes every part of it defined",)

    def provided(self, terms: Sequence[Expr]) -> list[Relation]:
        """What the terms need in order to be defined, less what the facts and the rest of it say already."""
        if self.network(*terms) is not None and not parameters(*terms):
            return []
        facts = self.facts(*terms)  # The row of a node's table does not say that its condition is possible.
        stated = {c for f in facts if isinstance(f, Relation) for c in f.conditions if not self.knowledge.parents}
        needs = [
            Relation(part, ">" if isinstance(part, Prob) and operator == "!=" else operator, ZERO)
            for part, operator in dict.fromkeys(item for term in terms for item in reversed(list(domain(term))))
            if not (isinstance(part, Prob) and part.joint in stated) and (probabilities(part) or parameters(part))
        ]
        needs = [need for need in needs if self._can_fail(need, [])]
        for need in sorted(needs, key=lambda need: isinstance(need.left, Prob)) if 1 < len(needs) <= _MAX_NEEDS else ():
            others = [other for other in needs if other is not need]
            needs = needs if self._can_fail(need, others) else others
        return needs

    def _can_fail(self, need: Relation, others: Sequence[Relation]) -> bool:
        with suppress(LimitError), time_limit(_SECONDS_FOR_A_NEED):
            if not others and (value := self.value(need.left)) is not None and value.is_positive:
                return False
            return self.allows(Relation(need.left, "<" if need.operator == ">=" else "=", ZERO), *others)
        return True
