"""Choosing how to derive an answer in a model with a network, distributions or definitions. This is the way in."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from symprob.algebra.beta import as_shown
from symprob.derive.conjugacy import Conjugacy, Shapes
from symprob.derive.counting import Outcomes
from symprob.derive.deriver import Settled, derive_plainly, without_captions
from symprob.derive.elimination import Elimination, structure_of
from symprob.derive.layout import normalization_step
from symprob.derive.methods import NotApplicableError, is_distribution
from symprob.derive.reduction import reduce
from symprob.derive.separation import Separations
from symprob.derive.unfolding import unfolded, unfolded_fact
from symprob.model.cpts import Cpts
from symprob.model.names import Names
from symprob.model.network import Network
from symprob.model.summaries import mean_of
from symprob.terms.events import TRUE, Each, Event, Variable, all_of, as_value, as_world, conjuncts, worlds
from symprob.terms.expressions import (
    ALPHA,
    Caption,
    Expr,
    Identity,
    Named,
    Negative,
    Prob,
    Product,
    Random,
    Ratio,
    Sum,
    Vector,
    add,
    parameters,
    random_variables,
    rewrite,
    row_variables,
    variables_in,
)
from symprob.terms.facts import Fact
from symprob.terms.nodes import Column, Definition, Drawn, Table
from symprob.terms.results import WHERE, Step
from symprob.terms.values import written

_FEW_NODES = 3
_FEW_ROWS = 12
_MANY_NODES = 500


class NetworkDeriver:
    def __init__(
        self,
        facts: Sequence[Fact],
        names: Names,
        question: Expr,
        settled: Settled,
        posterior_of: Callable[[Variable, Event], Shapes | None],
    ) -> None:
        self._facts, self._names, self._settled = facts, names, settled
        self._asked = variables_in(question)
        self._cpts = Cpts(facts, self._asked)
        self.conjugacy = Conjugacy(self._cpts, posterior_of)
        self._shown: dict[Identity | Expr, Expr] = {}
        self._by_elimination = False

    def derive(self, term: Expr, method: str | None = None) -> list[Step]:
        nodes = self._cpts.ancestors(variables_in(term))
        complete = all(map(self._cpts.is_complete, nodes))
        if method == "elimination" and not (complete and nodes and all(variable.values for variable in nodes)):
            raise NotApplicableError(
                "it needs a table for each variable in the question and above it, as a `network` gives"
            )
        if method not in (None, "elimination") or not complete:
            return self._by_rules(term, method)
        self._by_elimination = method is not None
        steps = self.steps(term, 0)
        left = set() if row_variables(term) else set(parameters(steps[-1].expression))
        if left and (value := self._settled(term)) is not None and left - value.free_symbols:
            facts = tuple(fact for fact in self._facts if fact.parameters and not fact.variables)
            steps.append(Step(term, written(value), "given", ("with the parameters' values",), facts))
        return steps

    def _by_rules(self, term: Expr, method: str | None, depth: int = 0) -> list[Step]:
        """The general search, once the definitions are written out."""
        used: list[Fact] = []
        plain = term if method else unfolded(self._cpts, without_captions(term), used)
        facts = (
            self._facts
            if method
            else [
                unfolded_fact(self._cpts, f)
                for f in self._facts
                if not isinstance(f, Definition) or f.variable in variables_in(plain) or isinstance(f, Column)
            ]
        )
        if method is None and not self._cpts.graph.definitions.keys().isdisjoint(
            v for fact in facts for v in fact.variables
        ):
            facts = self._facts
        steps = derive_plainly(facts, self._names, plain, self._settled, method)
        first = [Step(term, plain, "definition", ("by definition",), tuple(used), depth)] if plain != term else []
        return [
            *first,
            *(
                replace(step, goal=term, depth=depth) if step.goal == plain and not step.depth else step
                for step in steps
            ),
        ]

    def steps(self, term: Expr, depth: int) -> list[Step]:
        chances = [v for v in self._cpts.ancestors(variables_in(term)) if not v.values]
        if chances and isinstance(term, Prob | Named):
            steps = self._continuous(term, chances, depth)
        elif isinstance(term, Prob):
            steps = self._probability(term, depth)
        elif isinstance(term, Named):
            steps = self._summary(term, depth)
        else:
            steps = self._arithmetic(term, term, [], depth)
        if isinstance(term, Prob) and row_variables(term):
            self._shown.update(zip((row.identity for row in self._rows(term)), steps[-1].expression.args, strict=True))
        else:
            self._shown[term.identity if isinstance(term, Prob) else term] = steps[-1].expression
        return steps

    def _rows(self, term: Expr) -> list[Expr]:
        return [self._names.instantiate(term, world) for world in worlds(row_variables(term))]

    def _arithmetic(self, goal: Expr, term: Expr, lines: list[Step], depth: int) -> list[Step]:
        """Work out the probabilities and summaries in a term on the side, then put them in."""
        sides: list[Step] = []

        def put(node: Expr) -> Expr | None:
            if not isinstance(node, Prob | Named):
                return None
            key = node.identity if isinstance(node, Prob) else node
            if key not in self._shown:
                sides.extend(self.steps(node, depth=1))
            return self._shown[key]

        rows = [rewrite(self._names.instantiate(term, world), put) for world in worlds(row_variables(goal))]
        numbers = Vector(*rows) if row_variables(goal) else rows[0]
        last = [Step(goal, numbers, "given", ("found above",), depth=depth), *reduce(goal, numbers, depth)]
        return [*lines, *sides, *last] if depth == 0 else [*sides, *lines, *last]

    def _probability(self, prob: Prob, depth: int) -> list[Step]:
        cpts, names = self._cpts, self._names
        if not self._by_elimination and (entry := self._entry(prob, depth)):
            return entry
        if not self._by_elimination and (first := self._dropping_evidence(prob, depth)):
            rest = self.steps(first.expression, depth)
            rest = [
                replace(step, goal=prob) if (step.goal, step.depth) == (first.expression, depth) else step
                for step in rest
            ]
            sides = [step for step in rest if step.goal != prob] if depth else []
            return [*sides, first, *rest[len(sides) :]]
        outcomes = Outcomes(cpts, names, [prob.event, prob.given])
        mechanisms = [cpts.graph.mechanisms[v] for v in outcomes.nodes if v in cpts.graph.mechanisms]
        only_events = all(isinstance(fact, Definition) and fact.variable.is_boolean for fact in mechanisms)
        conjunction = all(part.is_variable or as_value(part) for part in conjuncts(prob.joint))
        undeclared = cpts.graph.nodes.isdisjoint(outcomes.nodes)
        simple = len(outcomes.random) <= _FEW_NODES or (undeclared and not (conjunction and len(outcomes.random) > 8))
        if (
            not self._by_elimination
            and simple
            and only_events
            and outcomes.records is None
            and not (mechanisms and row_variables(prob))
        ):
            return self._by_rules(prob, None, depth)
        sequence = (
            any(isinstance(fact, Drawn) for fact in mechanisms)
            and as_world(prob.joint) is not None
            and outcomes.are_few
        )
        if not self._by_elimination and outcomes.equally_likely and not sequence:
            return self._counting(prob, outcomes, depth)
        if prob.given is not TRUE and not is_distribution(prob):
            return self._conditional(prob, depth)
        plain = row_variables(prob) or (
            as_world(prob.event) is not None
            and len(outcomes.random) > len(prob.event.variables)
            and not any(isinstance(fact, Definition) for fact in mechanisms)
        )
        if not self._by_elimination and not plain and (steps := outcomes.by_cases(prob, depth)):
            return steps
        return Elimination(cpts, names, prob, self._settled, depth).steps()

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
        joint = Prob(all_of(dict.fromkeys(conjuncts(prob.joint)), commas=True))
        ratio = Ratio(joint, Prob(prob.given))
        sides = [step for part in ratio.args if row_variables(part) for step in self.steps(part, depth=1)]
        first = Step(prob, ratio, "definition", ("definition of conditional probability",), depth=depth)
        return (
            [first, *sides, *self._arithmetic(prob, ratio, [], depth)]
            if depth == 0
            else [*sides, *self._arithmetic(prob, ratio, [first], depth)]
        )

    def _counting(self, prob: Prob, outcomes: Outcomes, depth: int) -> list[Step]:
        joint = Prob(all_of(dict.fromkeys(conjuncts(prob.joint)), commas=True))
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
        caption, meaning = term.args
        if caption.word == "E" and not row_variables(term) and (steps := self._by_linearity(term, depth)):
            return steps
        variables = random_variables(*caption.operands)
        whole = Prob(Each(variables[0]), caption.given) if caption.word == "E" and len(variables) == 1 else None
        fresh = (
            whole is not None
            and self._rows(whole)[0].identity not in self._shown
            and variables[0] not in caption.given.variables
        )
        side = self.steps(whole, depth=1) if whole is not None and fresh else []
        words = {
            "E": "each value times its probability",
            "Var": "the mean square less the squared mean",
            "Cov": "the mean product less the product of the means",
        }
        first = Step(term, meaning, "definition", (words.get(caption.word, "by definition"),), depth=depth)
        return (
            [first, *side, *self._arithmetic(term, meaning, [], depth)]
            if depth == 0
            else [*side, *self._arithmetic(term, meaning, [first], depth)]
        )

    def _by_linearity(self, term: Named, depth: int) -> list[Step] | None:
        """The mean of a sum is the sum of the means, each of which is short."""
        (operand,), given = term.args[0].operands, term.args[0].given
        fact = (
            self._cpts.graph.definitions.get(operand.event.variables[0])
            if isinstance(operand, Random) and operand.event.is_variable
            else None
        )
        total = fact.term if fact else operand
        if (
            not isinstance(total, Sum)
            or len(random_variables(total)) < 2
            or any(len(random_variables(part)) > 1 for part in total.args)
        ):
            return None

        def mean(part: Expr) -> Expr:
            if isinstance(part, Negative):
                return Negative(mean(part.args[0]))
            return (
                Named(Caption("E", (part,), given), mean_of(self._names, part, given))
                if random_variables(part)
                else part
            )

        means = add(map(mean, total.args))
        first = Step(
            term, means, "linearity", ("the mean of a sum is the sum of the means",), (fact,) if fact else (), depth
        )
        steps = self._arithmetic(term, means, [first], depth)
        shown = [node for node in means.args if isinstance(node, Named)][:1] if len(means.args) > 4 else None
        if shown:  # One of many like calculations is enough to show; the rest are there on request.
            end = max(i for i, step in enumerate(steps) if step.goal == shown[0]) + 1
            rest = [step for step in steps[end:] if step.goal != term]
            own = [step for step in steps[end:] if step.goal == term]
            at = next(i for i, step in enumerate(own) if step is not first)
            own[at] = replace(own[at], words=("found above, and the others likewise",), substeps=tuple(rest))
            return [*steps[:end], *own]
        return steps

    def _continuous(self, term: Prob | Named, chances: Sequence[Variable], depth: int) -> list[Step]:
        given = term.given if isinstance(term, Prob) else term.args[0].given
        asked = term.event.variables if isinstance(term, Prob) else random_variables(*term.args[0].operands)
        own = [variable for variable in self._cpts.ancestors(asked) if variable in self._names.chances]
        steps = (
            self.conjugacy.formula(term, own[0], given, depth) if len(own) == 1 and not row_variables(term) else None
        )
        if steps is not None:
            return steps
        sides = [
            step
            for chance in own
            if not row_variables(Prob(given)) and (found := self.conjugacy.posterior(chance, given, 1))
            for step in found[0]
        ]
        values = [as_shown(self._settled(row)) for row in self._rows(term)]
        words = (
            ("total probability: each term θ^h (1 − θ)^t integrates to a ratio of Beta functions",)
            if own
            else ("the binomial formula",)
        )
        facts = structure_of(self._cpts, self._cpts.ancestors(variables_in(term)))
        return [
            *sides,
            Step(
                term,
                Vector(*values) if row_variables(term) else values[0],
                "integration" if own else "given",
                words,
                facts,
                depth,
            ),
        ]
