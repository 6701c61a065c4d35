"""Deciding outcomes. This is the way in to `solve`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

import sympy

from symprob.caching import cached_property
from symprob.errors import LimitError
from symprob.limits import attempt, check_time
from symprob.model.conditioning import Conditioning, is_conditioned
from symprob.model.definitions import Unfolder
from symprob.model.distributions.families import needs_calculus
from symprob.model.expectations import as_regression, has_inner_rows, in_means
from symprob.model.knowledge import Component, Knowledge
from symprob.model.processes.unrolling import times_of
from symprob.solve.claims import Claim
from symprob.solve.conditions import domain
from symprob.solve.engines import example_of, fits, problem_of
from symprob.solve.engines.evident import evidently_consistent
from symprob.solve.engines.linear import LinearProblem
from symprob.solve.engines.totals import large_count, long_sum
from symprob.solve.plain import as_plain, by_indicators, has_only_probabilities, plain_facts, without_letters
from symprob.solve.problem import UNDEFINED, Distribution, Example, Judgement, Problem, exactly
from symprob.terms.comparisons import compared_moments, identity, with_moments
from symprob.terms.derived import Derived, Worth
from symprob.terms.evaluation import NEGATED, evaluate, holds
from symprob.terms.events import TRUE, Each, Event, all_of, as_world
from symprob.terms.expressions import (
    ZERO,
    Binding,
    Call,
    Choice,
    Density,
    Expect,
    Expr,
    Number,
    Power,
    Prob,
    nodes,
    parameters,
    probabilities,
    quantities,
    replace_probabilities,
    rewrite,
    row_variables,
    subtract,
    variables_in,
)
from symprob.terms.facts import Fact, Independence, Relation
from symprob.terms.functions import UndefinedError
from symprob.terms.nodes import Definition, Distributed, DrawnInLetters
from symprob.terms.outcomes import Words
from symprob.terms.variables import Variable, are_finite
from symprob.terms.writing import tidy, written

if TYPE_CHECKING:
    from symprob.solve.derived.meanings import Meanings
    from symprob.solve.engines.calculus import CalculusProblem
    from symprob.solve.engines.integrals import Integrals
    from symprob.solve.engines.networks import NetworkProblem

_MAX_NEEDS = _FEW_TERMS = 6
_EFFORT_FOR_A_NEED = 10_000
_EFFORT_FOR_A_FIRST_TRY = 10_000


class Solver:
    """Judges terms against some knowledge. What it works out is kept with the components of the facts."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._judged: dict[Expr, Judgement] = {}
        self._values: dict[Expr, Judgement] = {}
        self._latest: tuple[Expr | None, NetworkProblem | None] = None, None
        self._by_calculus: set[Expr] = set()
        self._problems: dict[Expr, Problem] = {}
        self._rows: dict[Hashable, Sequence[Expr | None] | None] = {}
        self._counterexamples: dict[Hashable, Example | None] = {}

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
        variables = variables_in(*terms)
        if self.knowledge.names.decisions and any(term.has(Worth) for term in terms):
            variables += self.meanings.valuer.choices.valued
        sizes = (name for variable in variables if not variable.is_finite for name in variable.parameters)
        return self.knowledge.about([*variables, *parameters(*terms), *sizes])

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
            self._values[term] = self._judged.get(term) or self._judge_where_defined(term, None)
        return self._values[term].outcome.value

    def is_undefined(self, term: Expr) -> bool:
        return self.value(term) is None and self._values[term].outcome.status == "undefined"

    def is_unconditional(self, term: Expr) -> bool:
        """Whether its value, which must be a number, holds for all that the facts allow of the parameters."""
        return self.value(term) is None or not self._values[term].conditions()

    def _judge_where_defined(self, term: Expr, enclosure: list[Expr] | None) -> Judgement:
        try:
            if self.is_derived(term):
                return self._judge_derived(term, enclosure)
            judged = self._with_fixed_powers(term, self._judge(term, enclosure))
        except (UndefinedError, ZeroDivisionError):
            judged = UNDEFINED
        if judged.outcome.status == "undefined" and has_inner_rows(term) and self._are_cases_open(term):
            raise LimitError("the facts leave open which values of the inner condition are possible")
        return judged

    def is_derived(self, term: Expr) -> bool:
        """Whether it has a wait in it, or a number that no engine knows."""
        names = self.knowledge.names
        return (not isinstance(term, Prob) and term.has(Derived)) or (
            bool(names.waits) and names.is_waited(variables_in(term))
        )

    @cached_property
    def meanings(self) -> Meanings:
        from symprob.solve.derived.meanings import Meanings

        return Meanings(self, _consistent)

    def _judge_derived(self, term: Expr, enclosure: list[Expr] | None) -> Judgement:
        from symprob.solve.derived.judging import judged

        return judged(self.meanings, term, partial(self._judge_where_defined, enclosure=enclosure), self.value)

    def _are_cases_open(self, term: Expr) -> bool:
        values = (self.value(Prob(part.given)) for part in quantities(self._plain(term)))
        return not all(value is not None and value.is_number for value in values)

    def _with_fixed_powers(self, term: Expr, judged: Judgement) -> Judgement:
        """A problem with `p^n` in it cannot tell whether the facts fix n and p, so each is asked about apart."""
        value = judged.outcome.value
        if (
            value is None
            or term.is_Symbol
            or not value.free_symbols
            or self.needs_calculus(term)
            or value.is_rational_function()
        ):
            return judged
        fixed: dict[Expr, Expr] = {}
        for name in value.free_symbols:
            with attempt():
                found = self.value(name)
                fixed |= {name: found} if found is not None and found.is_number else {}
        if not fixed:
            return judged
        outcome = judged.outcome._replace(value=tidy(evaluate(written(value), fixed.get)))
        return judged._replace(outcome=outcome) if value.free_symbols - fixed.keys() else Judgement(outcome)

    def _judge(self, term: Expr, enclosure: list[Expr] | None) -> Judgement:
        if (known := self.with_known_moments(term)) is not term:
            return self._judge(known, enclosure)
        if self.needs_calculus(term):
            return self.calculus(term).judge(term, enclosure)
        try:
            return self._judge_without_calculus(term, enclosure)
        except LimitError as error:
            check_time(0)
            if not any(isinstance(fact, Distributed) and not fact.variable.is_finite for fact in self.facts(term)):
                raise
            self._by_calculus.add(term)
            with attempt():
                return self.calculus(term).judge(term, enclosure)
            raise error from None

    def needs_calculus(self, term: Expr) -> bool:
        """Also where the quicker way for a Beta prior or a count of free size has been found not to serve."""
        if term in self._by_calculus or (not isinstance(term, Prob) and term.has(Binding, Density)):
            return True
        if isinstance(term, Choice) and not variables_in(term):
            return True
        if self.knowledge.has_laws and any(map(needs_calculus, self.facts(term))):
            return True
        return self._has_several_densities and _are_plain_densities(self.facts(term))

    @cached_property
    def _has_several_densities(self) -> bool:
        return sum(not variable.is_finite for variable in self.knowledge.mechanisms) > 1

    def calculus(self, term: Expr) -> CalculusProblem:
        from symprob.solve.engines.calculus import CalculusProblem, ends_of_letters, whole_letters

        components = self.components(term)
        letters = whole_letters(term, facts := self.facts(term))
        memo, ends = components[0].memo if components else {}, ends_of_letters(term, facts)
        if (
            not letters
            and not ends
            and len(components) == 1
            and isinstance(kept := memo.get("problem"), CalculusProblem)
        ):
            return kept
        if (key := (CalculusProblem, *components, *letters, *ends)) not in memo:
            memo[key] = CalculusProblem(facts, problem_of, letters, ends)
        return cast("CalculusProblem", memo[key])

    def _judge_without_calculus(self, term: Expr, enclosure: list[Expr] | None) -> Judgement:
        if isinstance(term, Expect) and (value := large_count(term, self.knowledge.mechanisms)) is not None:
            return exactly(value)
        if isinstance(term, Expect) and not any(variable.is_finite for variable in term.variables):
            if term in self._stated_moments:
                return exactly(self._stated_moments[term])
            if (value := long_sum(term, self.facts(term), self.separates)) is not None:
                return exactly(value)
        if not isinstance(term, Prob):
            if not (quantities(term) or parameters(term)):
                return exactly(tidy(evaluate(term)))
            if _has_functions(term) and (judged := self._piece_by_piece(term)):
                return judged
        plain = self._plain(term)
        if (network := self.network(plain)) is not None:
            return network.judge(plain, enclosure)
        if isinstance(plain, Prob) and len(plain.variables) == 1 and not plain.variables[0].is_finite:
            from symprob.solve.engines.tails import by_selberg

            if judged := by_selberg(plain, self.facts(term)):
                return judged
        if enclosure and isinstance(term, Prob) and len(self._known_by_moments(plain)) > _FEW_TERMS:
            from symprob.solve.inequalities import enclose

            enclose(self, term, enclosure)
        components = self.components(term)
        memo = components[0].memo if components else {}
        key = "problem" if len(components) == 1 else tuple(components)
        kept = cast("Problem | None", memo.get(key))
        if kept is not None and has_only_probabilities(plain) and kept.covers(plain):
            problem = kept
        else:
            # Where the facts are linear and the term is not, its parts are far less work than the whole.
            is_compound = not (isinstance(plain, Prob) or parameters(plain)) and has_only_probabilities(plain)
            if is_compound and isinstance(kept, LinearProblem | None) and (judged := self._piece_by_piece(plain)):
                return judged
            problem = problem_of(self.facts(term), [plain])
        # Taken out while in use, so that an interrupted calculation leaves nothing half done behind.
        is_reusable = problem is kept or (kept is None and isinstance(plain, Prob) and has_only_probabilities(plain))
        if is_reusable:
            memo.pop(key, None)
        judged = problem.judge(plain, enclosure)
        if is_reusable:
            memo[key] = problem
        return judged

    def _known_by_moments(self, term: Expr) -> list[Variable]:
        return [v for v in variables_in(term) if not v.is_finite and v not in self.knowledge.mechanisms]

    @cached_property
    def _stated_moments(self) -> dict[Expr, Expr]:
        equations = (fact for fact in self.knowledge.facts if isinstance(fact, Relation) and fact.operator == "=")
        return {
            f.left: evaluate(f.right) for f in equations if isinstance(f.left, Expect) and isinstance(f.right, Number)
        }

    def with_known_moments(self, term: Expr) -> Expr:
        """`P(X > 3)` for `P(X > E[X])`. The term itself, if it compares nothing with a moment."""
        values = {moment: self.value(moment) for prob in probabilities(term) for moment in compared_moments(prob)}
        if not all(value is not None and value.is_number for value in values.values()):
            raise LimitError("to compare a variable with a moment, the facts must give that moment a number")
        spelt = {moment: written(value) for moment, value in values.items()}
        return replace_probabilities(term, lambda prob: with_moments(prob, spelt)) if values else term

    def _plain(self, term: Expr) -> Expr:
        if not isinstance(term, Prob) or any(fact.variable in term.variables for fact in self.knowledge.unlisted):
            term = by_indicators(term, self.knowledge.mechanisms)
            term = as_plain(term, self.knowledge.unlisted, lambda event: self.value(Prob(event)) != 0)
        return without_letters(term, self.knowledge.mechanisms.values()) if self._has_letters else term

    @cached_property
    def _has_letters(self) -> bool:
        return any(isinstance(fact, DrawnInLetters) for fact in self.knowledge.mechanisms.values())

    def _piece_by_piece(self, term: Expr) -> Judgement | None:
        """Put in the value of each part, if the parts have numbers and can be defined together."""
        has_correlation = any(isinstance(part, Expect) and part.word == "Corr" for part in quantities(term))
        term = rewrite(term, _without_roots)
        parts = list(dict.fromkeys((*quantities(term), *parameters(term))))
        if term in parts:
            return None
        values = {part: self.value(part) for part in parts}
        if not values or not all(value is not None and value.is_number for value in values.values()):
            return None
        if has_correlation and any(value is not None and value.is_infinite for value in values.values()):
            return None  # Dividing by an infinite spread would give 0.
        conditions = {part.given for part in parts if isinstance(part, Prob | Expect)} - {TRUE}
        if len(conditions) > 1 and not self.allows(*(Relation(Prob(event), ">", ZERO) for event in conditions)):
            return UNDEFINED
        provisos = (self._values[part].conditions for part in parts)
        return exactly(tidy(evaluate(term, values.get)))._replace(conditions=partial(_all_of, list(provisos)))

    def network(self, *terms: Expr) -> NetworkProblem | None:
        """The network whose tables settle the terms' variables, if there is one. The facts must be consistent."""
        if not self.knowledge.parents or not terms:
            return None
        if len(terms) > 1 or self._latest[0] is not terms[0]:  # One question asks several times.
            self._latest = terms[0] if len(terms) == 1 else None, self._network(terms)
        return self._latest[1]

    def _network(self, terms: Sequence[Expr]) -> NetworkProblem | None:
        from symprob.solve.engines.networks import NetworkProblem

        if not all(map(has_only_probabilities, terms)):
            return None
        components = self.components(*terms)
        problems = [component.memo.get("problem") for component in components]
        if not problems or not all(isinstance(problem, NetworkProblem) for problem in problems):
            return None
        memo, problem = components[0].memo, problems[0]
        if len(components) > 1:
            if memo.get("joined") != components:
                memo["network"], memo["joined"] = problem_of(self.facts(*terms)), components
            problem = memo["network"]
        return problem if isinstance(problem, NetworkProblem) and problem.is_settled(variables_in(*terms)) else None

    def integrals(self, term: Expr) -> Integrals | None:
        """The sums and integrals of a model with unlisted variables, if its tables give all that the term needs."""
        from symprob.solve.engines.integral import IntegralProblem

        if (whole := Prob(all_of(map(Each, variables_in(term))))) not in self._problems:
            self._problems[whole] = problem_of(self.facts(term), [whole])
        problem = self._problems[whole]
        return problem.integrals(term) if isinstance(problem, IntegralProblem) and problem.gives(term) else None

    def unfolded(self, event: Event) -> Event:
        """Without the defined names that no table holds."""
        return Unfolder(self.knowledge.unlisted).event(event)

    def rows(self, term: Expr) -> Sequence[Expr | None] | None:
        """All the rows of a probability at once, where a network gives them. One that is undefined has None."""
        if not isinstance(term, Prob) or (network := self.network(term)) is None:
            return None
        if (key := (term.identity, term.row_variables)) not in self._rows:
            self._rows[key] = network.rows(term) if self._plain(term) is term else None
        return self._rows[key]

    def modes(self, prob: Prob) -> list[dict[Variable, int]] | None:
        """The most probable rows, where a network finds them without a list. Empty if the condition is impossible."""
        from symprob.solve.engines.networks import NetworkProblem

        problems = [component.memo.get("problem") for component in self.components(prob)]
        network = self.network(prob) or (problems[0] if len(problems) == 1 else None)
        return network.modes(prob) if isinstance(network, NetworkProblem) else None

    def separates(self, claim: Fact) -> bool:
        """Whether an independence holds by d-separation, whatever the numbers."""
        from symprob.model.network import Network

        facts = self.facts(*map(Prob, claim.events))
        return isinstance(claim, Independence) and Network(facts, claim.variables).captures(claim)

    def allows(self, *claims: Relation) -> bool:
        """Whether the facts leave room for these as well."""
        sides = [side for claim in claims for side in (claim.left, claim.right)]
        return fits([*self.facts(*sides), *claims])

    def counterexample(self, claim: Claim) -> Example | None:
        """A distribution that fits the facts and breaks the claim.

        Small whole-number weights are easiest to check by hand, and often turn up where z3 would take long.
        """
        key = identity(claim.relation.left), claim.relation.operator, identity(claim.relation.right), claim.beside
        if self._is_within_bounds(claim.relation) or self.holds_by_conditioning(claim.relation):
            return None
        if key not in self._counterexamples and not are_finite(variables_in(*claim.terms)):
            from symprob.solve.inequalities import is_cited
            from symprob.solve.pointwise import Pointwise, is_beyond_moments

            if is_cited(self, claim.relation):
                return None
            facts = self.facts(*claim.terms)
            stated = (fact.left for fact in facts if isinstance(fact, Relation))
            if is_beyond_moments(*claim.terms, *stated) and Pointwise(facts).follows(claim.relation):
                return None
        if key not in self._counterexamples:
            self._counterexamples[key] = _counterexample([*self.facts(*claim.terms), *claim.broken()])
        return self._counterexamples[key]

    def holds_by_conditioning(self, claim: Relation) -> bool:
        """Whether the rules for a mean given an unlisted variable make it true."""
        left, right = claim.left, claim.right
        if not (left.has(Expect) or right.has(Expect)) or not all(isinstance(q, Expect) for q in claim.quantities):
            return False
        facts = self.facts(left, right)
        if not is_conditioned(left, right) and not any(map(as_regression, facts)):
            return False
        laws = Conditioning(facts)
        if claim.operator == "=":
            return laws.are_equal(left, right)
        gap = subtract(left, right) if ">" in claim.operator else subtract(right, left)
        return claim.operator in ("<=", ">=") and laws.as_square(gap) is not None

    def _is_within_bounds(self, claim: Relation) -> bool:
        """Whether a bound that has been found already is at least as tight as this one."""
        bounds = self._judged[claim.left].outcome.bounds if claim.left in self._judged else None
        if bounds is None or claim.operator not in ("<=", ">=") or (end := bounds[claim.operator == "<="]).is_infinite:
            return False
        values = {part: self.value(part) for part in quantities(claim.right)}
        limit = evaluate(claim.right, values.get)
        return bool(limit.is_number and end.is_number) and holds(end, claim.operator, limit)

    def why_undefined(self, term: Expr) -> Words:
        if why := self.judge(term).outcome.why:
            return why
        for part, operator in dict.fromkeys(domain(term)):
            with attempt():
                if not self.allows(Relation(part, operator, ZERO)):
                    return ("the facts force ", Relation(part, NEGATED[operator], ZERO))
        return ("no distribution that fits the facts makes every part of it defined",)

    def provided(self, terms: Sequence[Expr]) -> list[Relation]:
        """What the terms need in order to be defined, less what the facts and the rest of it say already."""
        if any(map(self.is_derived, terms)):
            plain = (self.meanings.of(term).term for term in terms)
            return self.provided([part for term in plain for part in quantities(term)])
        if (self.network(*terms) is not None and not parameters(*terms)) or any(map(self.needs_calculus, terms)):
            return []
        terms = [self._plain(term) if has_inner_rows(term) else term for term in terms]
        facts = self.facts(*terms)  # The row of a node's table does not say that its condition is possible.
        stated = {c for f in facts if isinstance(f, Relation) for c in f.conditions if not self.knowledge.parents}
        needs = [
            Relation(part, ">" if isinstance(part, Prob) and operator == "!=" else operator, ZERO)
            for part, operator in dict.fromkeys(item for term in terms for item in reversed(list(domain(term))))
            if not (isinstance(part, Prob) and part.joint in stated) and (quantities(part) or parameters(part))
        ]
        needs = [need for need in needs if not (row_variables(need.left) or self._is_a_start(need.left))]
        needs = [need for need in needs if self._can_fail(need, [])]
        for need in sorted(needs, key=lambda need: isinstance(need.left, Prob)) if 1 < len(needs) <= _MAX_NEEDS else ():
            others = [other for other in needs if other is not need]
            needs = needs if self._can_fail(need, others) else others
        return needs

    def _is_a_start(self, part: Expr) -> bool:
        """Whoever asks what a chain does from some state takes it for granted that it can be there."""
        names = self.knowledge.names
        is_a_state = bool(names.templates) and isinstance(part, Prob) and as_world(part.event) is not None
        return is_a_state and len(times_of(names, (v.name for v in part.variables))) == len(part.variables)

    def _can_fail(self, need: Relation, others: Sequence[Relation]) -> bool:
        with attempt(_EFFORT_FOR_A_NEED):
            if not others and (value := self.value(need.left)) is not None and (value.is_positive or value == 0):
                return False  # A condition of probability 0 is taken by densities.
            return self.allows(
                Relation(
                    need.left,
                    "=" if need.operator == ">" and isinstance(need.left, Prob) else NEGATED[need.operator],
                    ZERO,
                ),
                *others,
            )
        return True


def _consistent(knowledge: Knowledge) -> Solver:
    """For facts that are known to agree. Checking them also prepares their tables."""
    (solver := Solver(knowledge)).inconsistent()
    return solver


def _without_roots(node: Expr) -> Expr | None:
    return rewrite(in_means(node), _without_roots) if isinstance(node, Expect) and node.word in ("SD", "Corr") else None


def _has_functions(term: Expr) -> bool:
    """Each function of an unknown would cost the engines another, if they could take it at all."""
    return any(
        isinstance(node, Call)
        or (isinstance(node, Power) and not isinstance(node.args[1], Number))
        or _without_roots(node) is not None
        for node in nodes(term)
    )


def _counterexample(facts: Sequence[Fact]) -> Example | None:
    def small() -> Distribution | None:
        from symprob.solve.engines.trials import small_example

        with attempt():
            return small_example(plain_facts(facts))
        return None

    with attempt(_EFFORT_FOR_A_FIRST_TRY):
        found = example_of(facts)
        return found and (lambda: small() or found())
    return example_of(facts) if (tried := small()) is None else lambda: tried


def _all_of(lists: Sequence[Callable[[], Sequence[Fact]]]) -> list[Fact]:
    return [fact for conditions in lists for fact in conditions()]


def _are_plain_densities(facts: Sequence[Fact]) -> bool:
    """Several Beta variables, none of which is the chance of another."""
    laws = [fact for fact in facts if isinstance(fact, Distributed)]
    is_plain = all(isinstance(fact, Distributed | Definition) for fact in facts) and not any(
        law.members for law in laws
    )
    return is_plain and sum(law.family == "Beta" for law in laws) > 1
