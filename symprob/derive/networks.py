"""Choosing how to derive an answer in a model with a network, distributions, definitions or summaries."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from symprob.algebra.calculus.beta import Approximate, as_shown
from symprob.derive.calculation import Calculation, arranged, regoal
from symprob.derive.conjugacy import Conjugacy, Likelihoods, Shapes
from symprob.derive.counting import Outcomes
from symprob.derive.deriver import Deriver, Settled
from symprob.derive.elimination import Elimination, structure_of
from symprob.derive.layout import normalization_step
from symprob.derive.methods import NotApplicableError, is_distribution
from symprob.derive.moments import Moments
from symprob.derive.reduction import reduce
from symprob.derive.separation import Separations
from symprob.derive.trials import by_binomial_formula
from symprob.derive.unfolding import plain_facts, unfolded, without_captions
from symprob.model.cpts import Cpts
from symprob.model.graph import is_structure
from symprob.model.names import Names
from symprob.model.network import Network
from symprob.model.programs import indices_where
from symprob.terms.evaluation import written
from symprob.terms.events import (
    TRUE,
    Each,
    Event,
    Not,
    Observed,
    Variable,
    all_of,
    any_of,
    as_value,
    as_world,
    conjuncts,
    worlds,
)
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    Expr,
    Named,
    Prob,
    Product,
    Ratio,
    Vector,
    add,
    parameters,
    probabilities,
    random_variables,
    replace_probabilities,
    rewrite,
    row_variables,
    subtract,
    variables_in,
)
from symprob.terms.facts import Fact, Relation
from symprob.terms.intervals import intervals_in
from symprob.terms.nodes import Column, Definition, Drawn, Records, Table
from symprob.terms.printer import CODE
from symprob.terms.results import WHERE, Step

_BY_RULES = ("bayes", "normalization", "enumeration")
_INTEGRATING = "integrating the likelihood against the prior, exactly"
_FEW_NODES = 3
_FEW_ROWS = 12
_MANY_NODES = 500


class NetworkDeriver(Calculation):
    """`posterior_of` and `likelihoods` come from the solver, for evidence that is more than a list of tosses."""

    def __init__(
        self,
        facts: Sequence[Fact],
        names: Names,
        question: Expr,
        settled: Settled,
        posterior_of: Callable[[Variable, Event], Shapes | None],
        likelihoods: Likelihoods | None = None,
    ) -> None:
        super().__init__(names)
        self._facts, self._settled, self._likelihoods = facts, settled, likelihoods
        self._asked = variables_in(question)
        self._cpts = Cpts(facts, self._asked)
        self.conjugacy = Conjugacy(self._cpts, posterior_of)
        self._moments = Moments(facts, names, self._cpts, lambda: self._separations)
        self._by_elimination = False

    def _is_complete(self, term: Expr) -> bool:
        """Whether the tables give all that the term needs. A row that its own values rule out may be missing."""
        parts = conjuncts(term.event if term.given is TRUE else term.given) if isinstance(term, Prob) else ()
        fixed = dict(filter(None, map(as_value, parts)))
        nodes = self._cpts.ancestors(variables_in(term))
        return all(self._cpts.is_complete(node) or self._cpts.is_complete_given(node, fixed) for node in nodes)

    def _have_tables(self, variables: Sequence[Variable]) -> bool:
        return all(map(self._cpts.is_complete, self._cpts.ancestors(variables)))

    def derive(self, term: Expr, method: str | None = None) -> list[Step]:
        nodes = self._cpts.ancestors(variables_in(term))
        if method == "elimination" and not (self._is_complete(term) and nodes and all(v.values for v in nodes)):
            raise NotApplicableError(
                "it needs a table for each variable in the question and above it, as a `network` gives"
            )
        if method in _BY_RULES and not all(variable.values for variable in variables_in(term)):
            if method != "bayes" or not all(v.values for prob in probabilities(term) for v in prob.given.variables):
                raise NotApplicableError("it needs variables whose values can be listed")
            method = None  # The posterior is found by Bayes' rule as it is.
        if method is None and not isinstance(term, Prob) and not all(variable.values for variable in nodes):
            values = [self._settled(row) for row in self._rows(term)]
            if any(value.has(Approximate) for value in values if value is not None):  # Rounded parts would not add up.
                shown = [as_shown(value) for value in values]
                line = Vector(*shown) if row_variables(term) else shown[0]
                return [Step(term, line, "integration", (_INTEGRATING,), structure_of(self._cpts, nodes))]
        self._by_elimination = method == "elimination"
        pieces = [row for node in _outermost(term) for row in self._rows(node)]
        whole = (
            isinstance(term, Prob | Named)
            or self._is_complete(term)
            or all(self._settled(p) is not None for p in pieces)
        )
        if method not in (None, "elimination") or not whole or not pieces:
            return self._by_rules(term, method)
        steps = self.steps(term, 0)
        last = steps[-1].expression
        # The facts may go on to fix a parameter, which takes equations.
        fixed = self._fixed(last)
        if len(fixed) == 1 and not row_variables(term):
            return [*steps, *regoal(self._by_rules(last, None), last, term, 0, 0)]
        return [*steps, *self._with_values(term, last, fixed)] if fixed else steps

    def _fixed(self, term: Expr) -> list[Expr]:
        return [name for name in parameters(term) if self._settled(name) not in (None, name)]

    def _with_values(self, term: Expr, formula: Expr, names: Sequence[Expr]) -> list[Step]:
        sides = [[replace(step, depth=1) for step in self._by_rules(name, None)] for name in names]
        values = {name: side[-1].expression for name, side in zip(names, sides, strict=True)}
        numbers = rewrite(formula, values.get)
        line = Step(term, numbers, "given", ("found above",))
        return [*(step for side in sides for step in side), line, *reduce(term, numbers, 0)]

    def _by_rules(self, term: Expr, method: str | None, depth: int = 0) -> list[Step]:
        """The general search, once summaries and definitions are written out."""
        used: list[Fact] = []
        plain = without_captions(term) if method else unfolded(self._cpts, without_captions(term), used)
        sides, facts = (
            self._without_chances(plain) if method in _BY_RULES or not self._is_complete(plain) else ([], self._facts)
        )
        facts = plain_facts(self._cpts, facts, plain, self._settled, unfold=method is None)
        steps = regoal(Deriver(facts, self._names, plain, self._settled).derive(plain, method), plain, term, depth, 0)
        first = [Step(term, plain, "definition", ("by definition",), tuple(used), depth)] if plain != term else []
        return arranged(first, [*sides, *steps], depth)

    def _without_chances(self, term: Expr) -> tuple[list[Step], Sequence[Fact]]:
        """The rules know nothing of densities or records, so they get the joint that those give, found on the side."""
        listed = all(variable.values for fact in self._facts for variable in fact.variables)
        if listed and not any(isinstance(fact, Records) for fact in self._facts):
            return [], self._facts
        others = [fact for fact in self._facts if not is_structure(fact) or not self._have_tables(fact.variables)]
        mentioned = dict.fromkeys((*variables_in(term), *(variable for fact in others for variable in fact.variables)))
        known = [variable for variable in mentioned if self._have_tables([variable])]
        cells = [Prob(all_of(map(self._names.literal, w, w.values()), commas=True)) for w in worlds(known) if w]
        sides = [self.steps(cell, depth=1) for cell in cells]
        place = next((fact.span for fact in structure_of(self._cpts, known)), None)
        found = [Relation(cell, "=", side[-1].expression, span=place) for cell, side in zip(cells, sides, strict=True)]
        return [step for side in sides for step in side], [*found, *others]

    def _work_out(self, term: Prob | Named, depth: int) -> list[Step]:
        if isinstance(term, Prob) and term.event is TRUE:
            return [Step(term, ONE, "axiom", ("a certain event",), depth=depth)]
        if isinstance(term, Prob) and isinstance(term.event, Not) and isinstance(term.event.event, Observed):
            return self._by_complement(term, term.event.event, depth)
        complete = self._is_complete(term)
        if (
            complete
            and not all(v.values for v in self._cpts.ancestors(variables_in(term)))
            and (steps := self._continuous(term, depth))
        ):
            return steps
        if isinstance(term, Named):
            return self._summary(term, depth)
        return self._probability(term, depth) if complete else self._by_rules(term, None, depth)

    def _probability(self, prob: Prob, depth: int) -> list[Step]:
        cpts, names = self._cpts, self._names
        if self._by_elimination:
            scalar = prob.given is not TRUE and not is_distribution(prob)
            return (
                self._conditional(prob, depth)
                if scalar
                else Elimination(cpts, names, prob, self._settled, depth).steps()
            )
        if entry := self._entry(prob, depth) or by_binomial_formula(cpts, prob, self._settled, depth):
            return entry
        if first := self._dropping_evidence(prob, depth):
            return arranged(
                [first], regoal(self.steps(first.expression, depth), first.expression, prob, depth, depth), depth
            )
        outcomes = Outcomes(cpts, names, [prob.event, prob.given])
        mechanisms = [cpts.graph.mechanisms[v] for v in outcomes.nodes if v in cpts.graph.mechanisms]
        if self._suits_rules(prob, outcomes, mechanisms):
            return self._by_rules(prob, None, depth)
        in_turn = (
            any(isinstance(fact, Drawn) for fact in mechanisms)
            and as_world(prob.joint) is not None
            and outcomes.are_few
        )
        if outcomes.equally_likely and not in_turn:
            return self._counting(prob, outcomes, depth)
        if prob.given is not TRUE and not is_distribution(prob):
            return self._conditional(prob, depth)
        if opposite := self._shorter_opposite(prob):
            return self._by_complement(prob, opposite, depth)
        defined = any(isinstance(fact, Definition) for fact in mechanisms)
        marginal = as_world(prob.event) is not None and len(outcomes.random) > len(prob.variables) and not defined
        if not row_variables(prob) and not marginal and (steps := outcomes.by_cases(prob, depth)):
            return steps
        return Elimination(cpts, names, prob, self._settled, depth).steps()

    def _by_complement(self, prob: Prob, opposite: Event, depth: int) -> list[Step]:
        first = Step(prob, subtract(ONE, Prob(opposite, prob.given)), "complement", ("complement",), depth=depth)
        return arranged([first], self._put_in(prob, first.expression, depth), depth)

    def _suits_rules(self, prob: Prob, outcomes: Outcomes, mechanisms: Sequence[Fact]) -> bool:
        """A few events, or events that were said to be independent, go best by the ordinary rules."""
        if not all(isinstance(fact, Definition) and not isinstance(fact, Column) for fact in mechanisms):
            return False
        if (
            mechanisms
            and (row_variables(prob) or len(outcomes.random) > _FEW_NODES)
            and not all(v.is_boolean for v in outcomes.nodes)
        ):
            return False
        conjunction = all(part.is_variable or as_value(part) for part in conjuncts(prob.joint)) and not mechanisms
        declared = not self._cpts.graph.nodes.isdisjoint(outcomes.nodes)
        return len(outcomes.random) <= (_FEW_NODES if declared else 8 if conjunction else _MANY_NODES) and not (
            mechanisms and row_variables(prob)
        )

    def _shorter_opposite(self, prob: Prob) -> Event | None:
        """`X = 0`, for "at least one"."""
        if len(prob.variables) != 1 or row_variables(prob) or as_value(prob.event):
            return None
        (variable,) = prob.variables
        outside = sorted(set(range(len(variable.values))) - set(indices_where(prob.event)))
        few = 0 < len(outside) <= _FEW_NODES and 2 * len(outside) + 1 < len(variable.values)
        return any_of(self._names.literal(variable, index) for index in outside) if few else None

    def _dropping_evidence(self, prob: Prob, depth: int) -> Step | None:
        """Leave out the observations that the others make irrelevant."""
        given = conjuncts(prob.given)
        if not 0 < len(given) <= _FEW_ROWS or not self._cpts.graph.nodes or len(self._cpts.parents) > _MANY_NODES:
            return None
        kept = list(given)
        for part in given:
            rest = [other for other in kept if other is not part]
            kept = rest if not part.is_variable and self._separations.between(prob.event, part, rest) else kept
        found = len(kept) < len(given) and self._separations.between(
            prob.event, all_of(p for p in given if p not in kept), kept
        )
        shorter = Prob(prob.event, all_of(kept, commas=True))
        return Step(prob, shorter, "independence", found.why, found.facts, depth) if found else None

    @cached_property
    def _separations(self) -> Separations:
        return Separations(Network(self._facts, self._asked))

    def _entry(self, prob: Prob, depth: int) -> list[Step] | None:
        """A probability that a distribution or a table gives outright."""
        entries = []
        for row in self._rows(prob) if len(prob.event.variables) == 1 else ():
            value, given = as_value(row.event), as_world(row.given)
            if value is None or given is None or value[0] in self._cpts.graph.definitions:
                return None
            parents = self._cpts.parents[value[0]]
            case = tuple(given.get(parent, 0) for parent in parents)
            stated = value[0] in self._cpts.graph.mechanisms or value[1] in self._cpts.stated.get(value[0], {}).get(
                case, ()
            )
            if given.keys() != set(parents):
                return None
            entries.append((*self._cpts.term(value[0], case, value[1]), stated))
        if not entries:
            return None
        terms, cited, stated_ones = zip(*entries, strict=True)
        term, facts = Vector(*terms) if row_variables(prob) else terms[0], tuple(dict.fromkeys(sum(cited, ())))
        counted = any(isinstance(fact, Table) and fact.smoothing is not None for fact in facts)
        words = ("counted" if counted else "given", WHERE, "" if all(stated_ones) else ", complement")
        return [
            Step(prob, term, "given" if any(stated_ones) else "complement", words, facts, depth),
            *reduce(prob, term, depth),
        ]

    def _conditional(self, prob: Prob, depth: int) -> list[Step]:
        """One value is read off its variable's distribution. Anything else goes by the definition."""
        value = as_value(prob.event)
        whole = (
            value
            and value[0] in self._names.rowed
            and len(value[0].values) <= _FEW_ROWS
            and value[0] not in prob.given.variables
        )
        if value and whole and not row_variables(prob):
            side = self.steps(Prob(Each(value[0]), prob.given), depth=1)
            return [*side, Step(prob, self._shown[prob.identity], "given", ("found above",), depth=depth)]
        joint = _joint(prob)
        ratio = Ratio(joint, Prob(prob.given))
        sides = [step for part in ratio.args if row_variables(part) for step in self.steps(part, depth=1)]
        first = Step(prob, ratio, "definition", ("definition of conditional probability",), depth=depth)
        return arranged([first], [*sides, *self._put_in(prob, ratio, depth)], depth)

    def _counting(self, prob: Prob, outcomes: Outcomes, depth: int) -> list[Step]:
        joint = _joint(prob)
        scaled = is_distribution(prob)
        form = prob if prob.given is TRUE else Product(ALPHA, joint) if scaled else Ratio(joint, Prob(prob.given))
        steps = (
            []
            if form is prob
            else [Step(prob, form, "definition", ("definition of conditional probability",), depth=depth)]
        )
        rows = [
            rewrite(
                self._names.instantiate(joint if scaled else form, world),
                lambda node: outcomes.count(node.event, self._settled) if isinstance(node, Prob) else None,
            )
            for world in worlds(row_variables(prob))
        ]
        counts = Product(ALPHA, Vector(*rows)) if scaled else Vector(*rows) if row_variables(prob) else rows[0]
        words = outcomes.why_counting(prob.event if form is prob and not row_variables(prob) else None)
        steps.append(Step(prob, counts, "counting", words, outcomes.facts, depth))
        return [*steps, normalization_step(prob, counts, depth)] if scaled else [*steps, *reduce(prob, counts, depth)]

    def _summary(self, term: Named, depth: int) -> list[Step]:
        for way in self._moments.ways(term):
            pieces = _outermost(way.expression)
            if self._is_complete(way.expression) or all(
                self._settled(row) is not None for p in pieces for row in self._rows(p)
            ):
                if row_variables(term) and not row_variables(way.expression):
                    continue
                first = Step(term, way.expression, way.rule, way.words, way.facts, depth)
                whole = self._distribution_behind(pieces)
                side = self.steps(whole, depth=1) if whole is not None and not self._is_shown(whole) else []
                return arranged([first], [*side, *self._put_in(term, way.expression, depth)], depth)
        return self._by_rules(term, None, depth)

    def _distribution_behind(self, pieces: Sequence[Expr]) -> Prob | None:
        """The distribution that has just these probabilities as its rows, so that they can be found together."""
        values = [as_value(piece.event) if isinstance(piece, Prob) else None for piece in pieces]
        if len(pieces) < 3 or not values[0] or values != [(values[0][0], i) for i in range(len(values[0][0].values))]:
            return None
        return None if values[0][0] in pieces[0].given.variables else Prob(Each(values[0][0]), pieces[0].given)

    def _continuous(self, term: Prob | Named, depth: int) -> list[Step] | None:
        given = term.given if isinstance(term, Prob) else term.args[0].given
        asked = term.event.variables if isinstance(term, Prob) else random_variables(*term.args[0].operands)
        own = [variable for variable in self._cpts.ancestors(asked) if variable in self._names.chances]
        single = len(own) == 1 and not row_variables(term)
        if single and (steps := self.conjugacy.formula(term, own[0], given, depth)):
            return steps
        if isinstance(term, Named) and not any(variable in self._names.chances for variable in asked):
            return None
        nodes = self._cpts.ancestors(variables_in(term))
        facts, mixed = structure_of(self._cpts, nodes), not self._names.chances.isdisjoint(nodes)
        rows = [self._integrals(row) for row in self._rows(term)]
        values = [as_shown(self._settled(row)) for row in self._rows(term)]
        words = ("total probability: the integral of θ^h (1 − θ)^t against Beta(a, b) is B(a + h, b + t) / B(a, b)",)
        lines: list[tuple[list[Any], str, tuple[str, ...]]] = (
            [(rows, "integration", words if mixed else ("the binomial formula",))] if None not in rows else []
        )
        if not lines:
            lines.append((values, "integration", (_INTEGRATING,)))
        elif not self._fixed(Vector(*rows)) and CODE(Vector(*rows)) != CODE(written(Vector(*values))):
            lines.append((values, "arithmetic", ()))
        return [
            Step(term, Vector(*items) if row_variables(term) else items[0], rule, why, facts if why else (), depth)
            for items, rule, why in lines
        ]

    def _integrals(self, term: Expr) -> Expr | None:
        """A term with each of its probabilities as a sum of Beta integrals."""
        probs, likelihoods = probabilities(term), self._likelihoods
        if likelihoods is None or any(intervals_in(prob.joint) for prob in probs):
            return None

        def integral(event: Event) -> Expr:
            return add(self.conjugacy.integral(factor, counts) for factor, counts in likelihoods(event))

        def ratio(prob: Prob) -> Expr:
            return integral(prob.joint) if prob.given is TRUE else Ratio(integral(prob.joint), integral(prob.given))

        return replace_probabilities(without_captions(term), ratio)


def _joint(prob: Prob) -> Prob:
    return Prob(all_of(dict.fromkeys(conjuncts(prob.joint)), commas=True))


def _outermost(term: Expr) -> list[Expr]:
    """The probabilities and summaries that a term is made of, without those inside the summaries."""
    return [term] if isinstance(term, Prob | Named) else [piece for arg in term.args for piece in _outermost(arg)]
