"""Deriving an answer: by rules where they reach it, and by equations where they do not. This is the way in."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from itertools import groupby, islice

import sympy
from flint import fmpq

from symprob.derive.board import Board
from symprob.derive.equations import Equation, equation_of, solve_linear
from symprob.derive.layout import Layout, Lemma
from symprob.derive.methods import METHODS, NotApplicableError, is_distribution, normalization
from symprob.derive.moves import Moves
from symprob.derive.one_unknown import solve_for
from symprob.derive.reduction import value_of
from symprob.derive.rules import Rewrite
from symprob.derive.search import Goal, Proofs, Search
from symprob.derive.substitution import Lines, Substitution, as_stated, in_single_events, worked_out
from symprob.errors import LimitError
from symprob.limits import check_time
from symprob.model.names import Names
from symprob.terms.evaluation import evaluate, is_zero, to_fmpq, to_sympy, written
from symprob.terms.events import TRUE, Each, all_of, as_value, conjuncts, worlds
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    ZERO,
    Call,
    Expr,
    Identity,
    Power,
    Prob,
    Vector,
    multiply,
    nodes,
    parameters,
    probabilities,
    row_variables,
    subtract,
)
from symprob.terms.facts import Fact, Relation, cases_of
from symprob.terms.printer import CODE
from symprob.terms.results import Step

# The value that the facts give a term, if they give it one. A derivation uses it to choose what to work out, to
# pick among roots, and as a last resort, which the step then admits.
Settled = Callable[[Expr], Expr | None]
_MAX_TRIALS = 60
_MAX_OPEN = 6


class Deriver:
    def __init__(self, facts: Sequence[Fact], names: Names, question: Expr, settled: Settled) -> None:
        self.board = Board(facts, names, question)
        self.settled = settled
        self._stand_ins: dict[Expr, fmpq] = {}
        self._chance = random.Random(0)
        self._lemmas: dict[object, Lemma] = {}
        self.search = Search(Moves(self.board), self._stand_in)

    def _stand_in(self, term: Expr) -> fmpq:
        """A fraction that is 0 just when the term is: free parameters get random values, and roots close ones."""
        if term not in self._stand_ins:
            if term.is_Symbol:
                value = self._fixed(term)
                if value is None and term in self._counts:
                    value = sympy.Integer(self._chance.randrange(11, 40))
                elif value is None:
                    value = sympy.Rational(self._chance.randrange(1, 10**6), 10**7 + 19)
            else:
                value = term
            if probabilities(value):
                raise ArithmeticError
            value = evaluate(value).xreplace({name: to_sympy(self._stand_in(name)) for name in parameters(value)})
            if not value.is_Rational:
                self.search.tiny = fmpq(1, 10**45)
                value = sympy.Rational(abs(value.evalf(70)) if value.is_real is not True else value.evalf(70))
            self._stand_ins[term] = to_fmpq(value)
        return self._stand_ins[term]

    @cached_property
    def _counts(self) -> set[Expr]:
        """The parameters in exponents and factorials."""
        inside = (node for fact in self.board.relations for side in (fact.left, fact.right) for node in nodes(side))
        return {
            name
            for node in inside
            if isinstance(node, Power) or (isinstance(node, Call) and node.name in ("choose", "factorial"))
            for name in parameters(*node.args[1:])
        }

    def _fixed(self, name: Expr) -> Expr | None:
        """What the facts make of a parameter. One that the solver cannot tell about stays a letter."""
        try:
            value = self.settled(name)
        except LimitError:
            check_time()
            return None
        return None if value == name else value

    def rows(self, term: Expr) -> list[Expr]:
        return [self.board.names.instantiate(term, world) for world in worlds(row_variables(term))]

    def _parts(self, term: Expr) -> list[Prob]:
        return [row for prob in probabilities(term) for row in self.rows(prob)]

    def layout(self, shown: dict[object, Expr] | None = None, proofs: Proofs | None = None) -> Layout:
        return Layout(
            self.board, self.search, proofs or self.search.proofs, self._lemmas, {} if shown is None else shown
        )

    def derive(self, term: Expr, method: str | None = None) -> list[Step]:
        """The steps to the term's value, which the facts must settle."""
        steps = self._derive(term, method)
        if len(steps) == 1 and steps[0].rule == "axiom" and isinstance(term, Prob) and not row_variables(term):
            return self._sure_under_condition(term, steps[0]) or steps
        return _without_repeats(steps)

    def _sure_under_condition(self, prob: Prob, step: Step) -> list[Step] | None:
        """A 0 or 1 that other facts force, by way of the joint event that has probability 0."""
        if prob.given is TRUE or step.expression not in (ZERO, ONE) or not self.board.null_events:
            return None
        certain = step.expression == ONE
        null = Prob(self.board.names.opposite(prob.event), prob.given) if certain else prob
        if not self.board.ruled_out(null.joint):
            return None
        ratio = self.board.rules.definition(null, conjuncts(prob.given))
        return [
            *([Step(prob, subtract(ONE, null), "complement", ("complement",))] if certain else []),
            Step(prob, subtract(ONE, ratio.expression) if certain else ratio.expression, ratio.rule, ratio.words),
            replace(step, goal=ratio.expression.args[0], expression=ZERO, depth=1),
            Step(prob, step.expression, "given", ("found above",)),
        ]

    def _derive(self, term: Expr, method: str | None) -> list[Step]:
        if method is not None:
            return self._by_method(term, method)
        if isinstance(term, Prob) and is_distribution(term) and (first := self._usual_normalization(term)):
            return self._chain(term, [first])
        if isinstance(term, Prob) and (steps := self._by_first_step(term)):
            return _as_main(steps)
        if isinstance(term, Prob) and not row_variables(term):
            opposite = Prob(self.board.names.opposite(term.event), term.given)
            if not self.search.prove([term], natural_only=True) and (steps := self._by_first_step(opposite)):
                self._adopt(opposite, steps)
        parts = self._parts(term)
        if (isinstance(term, Prob) or all(self.settled(part) is not None for part in parts)) and self.ensure(
            parts, term
        ):
            return self._chain(term)
        if not row_variables(term):
            return _as_main(self._by_equations(term) or self.by_solver(term))
        rows = [self._by_equations(row) or self.by_solver(row) for row in self.rows(term)]
        return [
            *(step for row in rows for step in row),
            Step(term, Vector(*(row[-1].expression for row in rows)), "given", ("found above",)),
        ]

    def _chain(self, term: Expr, first: Sequence[dict[Identity, Rewrite]] = ()) -> list[Step]:
        steps = self.layout().chain(term, first=first) or [Step(term, term, "arithmetic")]
        # The rules may leave a formula in parameters that the facts go on to fix, or to relate.
        for name in parameters(steps[-1].expression):
            if name not in self._lemmas and self._fixed(name) is not None:
                lines = self._backwards([name], adopt=False) or self._by_equations(name) or self.by_solver(name)
                self._lemmas[name] = Lemma(lines[-1].expression, tuple(lines))
                return self._chain(term, first)
        wanted = [self.settled(row) for row in self.rows(term)]
        found = steps[-1].expression.args if row_variables(term) else [steps[-1].expression]
        if not row_variables(term) and parameters(found[0]) and not is_zero(value_of(found[0]) - wanted[0]):
            steps += [replace(step, depth=0) for step in self.by_solver(term)[-1:]]
        return steps

    def _usual_normalization(self, prob: Prob) -> dict[Identity, Rewrite] | None:
        """With α, if each row would go by Bayes' rule or the definition, and the divisor is not simply given."""
        rows = self.rows(prob)
        if not self.ensure(rows) or self.board.has_value(Prob(prob.given)):
            return None
        ways = [self.search.proofs[self.search.goal(row)].way for row in rows]
        rules = {way.rewrite.rule for way in ways if way}
        for rewrite in normalization(self.board, prob) if rules & {"bayes", "definition"} else ():
            if (rewrite.rule in rules or rewrite.rule == "definition") and self._applies(
                rewrite, by_rules=True
            ) is None:
                return {prob.identity: rewrite}
        return None

    def _by_method(self, term: Expr, method: str) -> list[Step]:
        if method not in METHODS:  # It lays out its own steps, in the module of its name.
            own: list[Step] = import_module(f"symprob.derive.{method}").derive(self, term)
            return own
        if method == "normalization" and isinstance(term, Prob) and (steps := self._normalized_rows(term)):
            return steps
        probs = [prob for prob in probabilities(term) if prob.given is not TRUE or method == "enumeration"]
        if not probabilities(term):
            raise NotApplicableError("this question has no probability in it")
        first = {prob.identity: self._start(prob, method, alone=prob is term) for prob in probs or probabilities(term)}
        if not self.ensure(
            [part for prob in probabilities(term) if prob.identity not in first for part in self.rows(prob)]
        ):
            raise NotApplicableError("the facts do not settle each probability in this question")
        return self._chain(term, [first])

    def _normalized_rows(self, prob: Prob) -> list[Step] | None:
        """`P(cavity | e)` and `P(Cavity | E)` are read off whole distributions, each normalised in turn."""
        names = self.board.names
        values = [as_value(part) for part in conjuncts(prob.event)]
        each = [
            Each(v[0]) if v and v[0] in names.rowed else p for p, v in zip(conjuncts(prob.event), values, strict=True)
        ]
        if is_distribution(prob) or prob.given is TRUE or not all(part.is_variable for part in each):
            return None
        whole = Prob(self.board.rules.p(each).event, prob.given)
        distributions = [names.instantiate(whole, world) for world in worlds(row_variables(Prob(prob.given)))]
        starts = [{item.identity: self._start(item, "normalization")} for item in distributions]
        layout = self.layout()
        steps = [
            step for item, start in zip(distributions, starts, strict=True) for step in layout.chain(item, 1, [start])
        ]
        return [*steps, *layout.chain(prob)]

    def _start(self, prob: Prob, method: str, alone: bool = True) -> Rewrite:
        obstacle = None
        for rewrite in METHODS[method](self.board, prob):
            if alone or not any(node == ALPHA for node in rewrite.expression.args):
                if (why := self._applies(rewrite)) is None:
                    return rewrite
                obstacle = obstacle or why
        raise NotApplicableError(obstacle or "it does not fit a question of this shape")

    def _applies(self, rewrite: Rewrite, by_rules: bool = False) -> str | None:
        """What stands in the way of a rewrite, if anything."""
        for prob in (row for term in rewrite.nonzero for row in self.rows(term)):
            if self.settled(prob) == 0:
                return f"it would condition on an impossible event, since {CODE(prob)} = 0"
        parts = self._parts(rewrite.expression)
        if self.search.prove(parts, natural_only=True):
            return None
        for prob in parts:
            if by_rules or self.settled(prob) is None:
                return f"it needs {CODE(prob)}, which the facts do not settle"
        self.ensure(parts)
        return None

    def ensure(self, probs: Sequence[Prob], question: Expr | None = None) -> bool:
        """Find proofs of these probabilities, which the facts settle."""
        while not self.search.prove(probs):
            missing = next(prob for prob in probs if self.search.goal(prob) not in self.search.proofs)
            if not self._backwards(self._candidates(missing)):
                steps = self._by_cancelling(missing, depth=0 if missing == question else 1)
                self._adopt(missing, steps or self._by_equations(missing) or self.by_solver(missing))
        return True

    def _by_cancelling(self, prob: Prob, depth: int) -> list[Step] | None:
        """Carry along a probability that the facts relate to others but leave open. It may drop out in the end."""
        for unknown in [p for fact in self.board.relations if not fact.entry for p in fact.probabilities][:_MAX_OPEN]:
            if self.settled(unknown) is None and unknown.given is not TRUE:
                proofs = self.search.settle(unknown={self.search.goal(unknown): fmpq(1, 10**6 + 3)})
                steps = self.layout(proofs=proofs).chain(prob, depth) if self.search.goal(prob) in proofs else []
                if steps and not probabilities(steps[-1].expression):
                    return steps
        return None

    def _adopt(self, prob: Prob, steps: Sequence[Step]) -> None:
        self._lemmas[prob.identity] = Lemma(steps[-1].expression, tuple(steps))
        self.search.add(self.search.goal(prob), Rewrite(steps[-1].expression, "solved", (), 40))
        self.search.proofs = self.search.settle()

    def _candidates(self, wanted: Prob) -> Iterator[Prob]:
        """The probabilities worth calling unknown: those of causes and of single events, and the question."""
        board = self.board
        conditions = [Prob(prob.given) for prob in board.stated.values() if prob.given is not TRUE]
        singles = [Prob(board.names.literal(v, 0)) for axis in board.network.order for v in axis.variables]
        loose = [prob for fact in board.relations if not fact.entry for prob in fact.probabilities]
        first = [wanted] if wanted.given is TRUE and as_value(wanted.event) else []
        for prob in {prob.identity: prob for prob in (*first, *singles, *conditions, *loose, wanted)}.values():
            if self.search.goal(prob) not in self.search.proofs:
                yield prob

    def _backwards(self, candidates: Iterator[Expr] | Sequence[Expr], adopt: bool = True) -> list[Step] | None:
        """Find one unknown from one fact that can be worked out in terms of it."""
        facts = [fact for fact in self.board.relations if fact.operator == "=" and fact.table != "conditional"]
        origins: dict[Relation, Fact] = {}
        for statement in self.board.network.independences:  # A small independence is an equation as well.
            for x, y, z in (
                islice(statement.triples(self.board.names.literal), _MAX_OPEN) if len(statement.variables) <= 3 else ()
            ):
                product = multiply((Prob(x, z), Prob(y, z)))
                origins[
                    Relation(Prob(all_of((x, y)), z), "=", product, span=statement.span, assumed=statement.assumed)
                ] = statement
        facts += origins if not isinstance(candidates, Iterator) else ()
        self.search.explore((prob for fact in facts for prob in fact.probabilities), layers=3)
        trials = 0
        for unknown in candidates:
            if trials + len(facts) > _MAX_TRIALS:
                break
            if (value := self.settled(unknown)) is None:
                continue
            known = {self.search.goal(unknown): self._stand_in(written(value))} if isinstance(unknown, Prob) else {}
            options: list[tuple[int, int, Relation, Proofs]] = []
            trials += len(facts)
            for fact in facts:
                proofs = self.search.settle(without=origins.get(fact, fact), unknown=known)
                goals: list[Goal] = [self.search.goal(prob) for prob in fact.probabilities]
                if all(goal in proofs for goal in goals):
                    options.append((sum(proofs[goal].cost for goal in goals), len(options), fact, proofs))
            for _, _, fact, proofs in sorted(options):
                *before, equation = self._worked_out(fact, proofs)
                solved = solve_for(unknown, equation, value)
                if solved and (adopt or is_zero(evaluate(solved[-1].expression) - value)):
                    steps = [*before, *solved]
                    if adopt:
                        self._adopt(unknown, steps)
                    return steps
        return None

    def _worked_out(self, fact: Relation, proofs: Proofs) -> Lines:
        layout = self.layout(proofs=proofs)
        return worked_out(fact, layout.chain(fact.left, depth=1), layout.chain(fact.right, depth=1))

    def _by_first_step(self, prob: Prob) -> list[Step] | None:
        """Where facts give conditional probabilities by each other, those are the unknowns."""
        links = (fact.probabilities for fact in self.board.relations if fact.operator == "=" and not fact.entry)
        linked = prob.given is not TRUE and any(prob.identity == other.identity for probs in links for other in probs)
        if not linked or self.search.prove([prob], natural_only=True):
            return None
        return Substitution(prob, self.settled(prob), self.settled).steps(next(self._systems(prob), []))

    def _systems(self, term: Expr) -> Iterator[list[Lines]]:
        """The facts as equations: as they stand, in the parameters alone, and in the chances of single events."""
        facts = [fact for fact in self.board.relations if fact.operator == "=" and fact.table != "conditional"]
        if len(facts) > _MAX_TRIALS:
            return
        yield list(map(as_stated, facts))
        if term.is_Symbol:
            others = ((fact, self.search.settle(without=fact)) for fact in facts)
            yield [
                self._worked_out(fact, proofs)
                for fact, proofs in others
                if all(self.search.goal(prob) in proofs for prob in fact.probabilities)
            ]
        yield in_single_events(self.board, term, facts)

    def _by_substitution(self, term: Expr, expected: Expr) -> list[Step] | None:
        systems = self._systems(term) if isinstance(term, Prob) or term.is_Symbol else ()
        return next(filter(None, (Substitution(term, expected, self.settled).steps(lines) for lines in systems)), None)

    def _by_equations(self, term: Expr) -> list[Step] | None:
        expected = self.settled(term)
        stated = [equation for fact in self.board.relations if (equation := equation_of(self.board, fact))]
        steps = solve_linear(self.board, term, stated, expected)
        if steps is None and self.board.network.independences:
            steps = solve_linear(self.board, term, [*stated, *self._linear_independences(stated)], expected)
        return steps or self._by_substitution(term, expected)

    def _linear_independences(self, stated: Sequence[Equation]) -> list[Equation]:
        """P(x ∧ y ∧ z) = P(x | z) P(y ∧ z) is linear once P(x | z) is known."""
        board = self.board
        equations: list[Equation] = []
        for fact in board.network.independences:
            if sympy.prod(len(list(cases_of(group))) for group in fact.groups) > 64:
                continue
            for z in fact.conditions(board.names.literal):
                for i, group in enumerate(fact.groups):
                    others = [member for other in (*fact.groups[:i], *fact.groups[i + 1 :]) for member in other]
                    for x in list(cases_of(group, board.names.literal))[:-1]:
                        factor = board.rules.p([x], conjuncts(z))
                        if (value := self.settled(factor)) is None:
                            continue
                        if self.search.prove([factor]):
                            lines = self.layout().chain(factor, depth=1)
                        elif not (lines := solve_linear(board, factor, [*stated, *equations], value) or []):
                            continue
                        for y in cases_of(others, board.names.literal):
                            joint, rest = board.rules.p([x, y, *conjuncts(z)]), board.rules.p([y, *conjuncts(z)])
                            scaled = multiply((lines[-1].expression, rest))
                            own = (
                                Step(joint, multiply((factor, rest)), "independence", (fact,), (fact,), 1),
                                Step(joint, scaled, "given", ("found above",), depth=1),
                            )
                            equations.append(Equation(joint, "=", scaled, (fact,), (*lines, *own)))
        return equations

    def by_solver(self, term: Expr) -> list[Step]:
        return by_solver(self.board.facts, term, self.settled(term))


def by_solver(facts: Sequence[Fact], term: Expr, value: Expr) -> list[Step]:
    """The last resort: the facts as equations, and a plain admission that a solver did the rest."""
    stated = [fact for fact in facts if isinstance(fact, Relation) and fact.operator == "="]
    steps = [Step(fact.left, fact.right, "given", ("given",), (fact,), depth=1) for fact in stated[:12]]
    words = ("every solution of the facts gives this; an exact solver decided it, as no short derivation was found",)
    return [*steps, Step(term, written(value), "solver", words, tuple(facts), depth=1)]


def _without_repeats(steps: list[Step]) -> list[Step]:
    """Lemmas are worked out apart from each other, so two may hold the same side calculation."""
    kept: list[Step] = []
    seen = set()
    for (goal, depth), group in groupby(steps, key=lambda step: (step.goal, step.depth)):
        chain = list(group)
        if not depth or (goal, chain[-1].expression) not in seen:
            kept += chain
        seen.add((goal, chain[-1].expression))
    return kept


def _as_main(steps: list[Step]) -> list[Step]:
    """The last side calculation is the question's own."""
    start = next((i + 1 for i in reversed(range(len(steps))) if steps[i].goal != steps[-1].goal), 0)
    return [*steps[:start], *(replace(step, depth=0) for step in steps[start:])]
