"""The decisions of a model: their order, what each can affect, and the utility of each outcome."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from symprob.algebra.tables.forward import in_order
from symprob.caching import cached_property
from symprob.errors import InputError, LimitError, Span
from symprob.limits import MAX_ROWS
from symprob.model.cpts import Cpts
from symprob.model.definitions import Unfolder
from symprob.model.graph import is_structure
from symprob.model.knowledge import Knowledge, split
from symprob.terms.comparisons import with_values
from symprob.terms.events import FALSE, TRUE, Each, Event, all_of, as_value, conjuncts, restrict, variables_of
from symprob.terms.expressions import (
    ZERO,
    Expr,
    Over,
    Prob,
    Summary,
    probabilities,
    quantities,
    random_variables,
    rewrite,
    value_of,
    variables_in,
)
from symprob.terms.facts import Fact, Independence, Relation
from symprob.terms.nodes import Definition
from symprob.terms.printer import CODE
from symprob.terms.processes import Decision, UnderAChoice, Utility
from symprob.terms.variables import Variable, World, count_worlds, worlds


def utilities(knowledge: Knowledge) -> list[Utility]:
    return [fact for fact in knowledge.facts if isinstance(fact, Utility)]


def fixed_in(event: Event) -> dict[Variable, int]:
    """The variables to which a condition gives one value. One that stands for each value has -1."""
    parts = conjuncts(event)
    return {part.variables[0]: -1 for part in parts if part.is_variable} | dict(filter(None, map(as_value, parts)))


class Choices:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge, self.names = knowledge, knowledge.names
        self.facts = {v: fact for v, fact in knowledge.mechanisms.items() if isinstance(fact, Decision)}

    @cached_property
    def _causes(self) -> dict[Variable, tuple[Variable, ...]]:
        """The arrows; and outside the network, what the facts about a variable have after the bar."""
        found, nodes = dict(self.knowledge.parents), {*self.knowledge.nodes, *self.knowledge.mechanisms}
        stated = (fact for fact in self.knowledge.facts if type(fact) is Relation)
        for prob in (prob for fact in stated for prob in fact.probabilities):
            for variable in (variable for variable in prob.event.variables if variable not in nodes):
                found[variable] = (*found.get(variable, ()), *prob.given.variables)
        return found

    def bearing_on(self, variables: Iterable[Variable]) -> list[Variable]:
        """The decisions that can affect these variables."""
        found, queue = set(variables), list(variables)
        for variable in queue:  # The facts may condition in a circle.
            queue += (new := [cause for cause in self._causes.get(variable, ()) if cause not in found])
            found.update(new)
        return [decision for decision in self.facts if decision in found]

    @cached_property
    def order(self) -> list[Variable]:
        """As declared, but each after any that affects what is known when it is made."""
        return in_order(self.facts, lambda decision: self.bearing_on(self.names.observes.get(decision, ())))

    @cached_property
    def valued(self) -> tuple[Variable, ...]:
        """What the utility depends on."""
        if self.names.utility is None:
            return variables_of(fact.case for fact in utilities(self.knowledge))
        return random_variables(Unfolder(self.knowledge.definitions.values()).term(value_of(self.names.utility)))

    def known_at(self, decision: Variable) -> list[Variable]:
        """Nothing that was known at an earlier decision is forgotten."""
        earlier = self.order[: self.order.index(decision) + 1]
        seen = (variable for own in earlier for variable in self.names.observes.get(own, ()))
        return [variable for variable in dict.fromkeys(seen) if variable not in self.facts]

    def left_open(self, part: Expr) -> list[Variable]:
        """The decisions that a probability or a mean depends on, and that its condition does not make."""
        if not isinstance(part, Prob | Summary):
            inner = (
                own
                for inside in quantities(part.args[1] if isinstance(part, Over) else part.args[0])
                for own in self.left_open(inside)
            )
            return list(inner)
        given = fixed_in(part.given)
        own = part.event.variables if isinstance(part, Prob) else variables_in(*part.operands)
        if (
            len(own) == 1
            and own[0] not in self.facts
            and {*self._causes.get(own[0], ())} == {*part.given.variables} == given.keys()
        ):
            return []  # a row of its table
        return [decision for decision in self.bearing_on(part.variables) if decision not in given]

    def under_each_choice(self, asked: Iterable[Expr]) -> list[Fact]:
        """A fact that names no choice holds whichever is made. A row of a network's table says that already.

        These are all the facts, with a copy of such a one for each choice. Empty if none needs that. A utility,
        or a probability that is `asked` about, ties its variables to a choice as a fact would.
        """
        events = [*(fact.case for fact in utilities(self.knowledge)), *(p.joint for p in probabilities(*asked))]
        ties = [Relation(Prob(event), ">=", ZERO) for event in events if self.facts.keys() & event.variables]
        found: dict[Fact, list[Fact]] = {}
        for group in split(fact for fact in (*self.knowledge.facts, *ties) if fact.variables):
            if decisions := [v for v in self.facts if any(v in fact.variables for fact in group)]:
                cpts = Cpts(group)
                rows = {f for v in cpts.graph.nodes for row in cpts.stated.get(v, {}).values() for f in row.values()}
                loose = [fact for fact in group if fact not in rows and not is_structure(fact)]
                for tied in split(
                    [*loose, *(fact for fact in group if is_structure(fact) and not isinstance(fact, Definition))]
                ):
                    own = [v for v in decisions if any(v in fact.variables for fact in tied)]
                    stated = (fact for fact in tied if fact in loose and fact not in ties)
                    found |= {fact: copies for fact in stated if (copies := self._copies(fact, own))}
        return [new for fact in self.knowledge.facts for new in found.get(fact, [fact])] if found else []

    def _copies(self, fact: Fact, decisions: list[Variable]) -> list[Fact]:
        if isinstance(fact, Relation) and (
            own := [v for p in fact.probabilities for v in p.event.variables if v in self.facts]
        ):
            raise InputError(f"`{own[0]}` is a choice, so it has no probability; it can stand after the bar", fact.span)
        if type(fact) is Relation:
            self._check_arrows(fact)
        if {*self.knowledge.nodes} >= {*fact.variables}:
            decisions = self.bearing_on(fact.variables)
        if not (absent := [decision for decision in decisions if decision not in fact.variables]):
            return []
        if isinstance(fact, Independence):
            return [replace(fact, given=(*fact.given, *map(Each, absent)))]
        if not isinstance(fact, Relation):
            return []

        def under(world: World, node: Expr) -> Expr | None:
            if not isinstance(node, Prob | Summary):
                return None
            given = all_of((node.given, *map(self.names.literal, world, world.values())), commas=True)
            return Prob(node.event, given) if isinstance(node, Prob) else node.given_that(given)

        sides = ([rewrite(side, partial(under, world)) for side in (fact.left, fact.right)] for world in worlds(absent))
        return [
            fact,
            *(UnderAChoice(left, fact.operator, right, span=fact.span, assumed=fact.assumed) for left, right in sides),
        ]

    def _check_arrows(self, fact: Relation) -> None:
        """The network would make a fact about one choice hold for the others too, which nobody means."""
        for prob in fact.probabilities:
            reaching = self.bearing_on(variable for variable in prob.variables if variable not in self.facts)
            for decision in (v for v in prob.given.variables if v in self.facts and v not in reaching):
                for node in prob.event.variables[:1]:
                    advice = f"if the choice affects it, add `network {decision} -> {node}`"
                    raise InputError(f"no arrow leads from `{decision}` to `{node}`; {advice}", fact.span)

    def check(self, term: Expr, span: Span) -> None:
        """That `EU`, `MEU`, `VPI` or `best` asks something that has a meaning."""
        word, made = term.word, fixed_in(term.given) | (fixed_in(term.event) if term.word in ("EU", "U") else {})
        if not self.names.utility and not utilities(self.knowledge):
            raise InputError("this needs utilities, as in `U(take, rain) = 70` or `utility U := …`", span)
        if word == "U":
            return
        if not self.facts:
            raise InputError("this needs a decision, as in `decision A in {leave, take}`", span)
        own = [variable for variable in term.event.variables if variable in self.facts]
        if word in ("EU", "best") and (
            len(own) < len(term.event.variables) or (word == "EU" and not made.keys() >= {*own})
        ):
            usage = "EU(take | e)" if word == "EU" else "best(A | e)"
            raise InputError(f"before the bar comes the choice, and after it what is known, as in `{usage}`", span)
        if twice := [variable for variable in own if variable in term.given.variables]:
            raise InputError(f"`{twice[0]}` is to be chosen here, so it cannot also stand after the bar", span)
        if word == "VPI" and own:
            raise InputError(f"`{own[0]}` is a choice; `VPI` takes what could be observed", span)
        last = max((self.order.index(v) for v in (*made, *own) if v in self.facts), default=0)
        seen = self.bearing_on((*term.given.variables, *(term.event.variables if word == "VPI" else ())))
        for decision in (v for v in (*self.order[:last], *seen) if v not in made and v not in own):
            example = CODE(self.names.literal(decision, 0))
            raise InputError(f"`{decision}` is chosen before this, so say how, as in `| {example}`", span)

    def outcomes(self, made: World) -> Iterator[tuple[Event, Expr | None, tuple[Fact, ...]]]:
        """Exclusive cases that leave nothing out, once these values are known. Each has its utility, if given."""
        if (variable := self.names.utility) is not None:
            unfolder = Unfolder(self.knowledge.definitions.values())
            term = with_values(unfolder.term(value_of(variable)), made)
            for world in self._worlds(random_variables(term)):
                yield self._event(world), with_values(term, world), tuple(unfolder.used)
            return
        cases = [(case, fact) for fact in utilities(self.knowledge) if (case := restrict(fact.case, made)) is not FALSE]
        found: dict[Utility | None, list[dict[Variable, int]]] = {}
        are_apart = True
        for world in self._worlds(variables_of(case for case, _ in cases)):
            holding = [fact for case, fact in cases if restrict(case, world) is TRUE]
            found.setdefault(holding[0] if holding else None, []).append(world)
            are_apart &= not holding[1:]
        for case, fact in (pair for pair in cases if pair[1] in found):
            yield from ((own, fact.value, (fact,)) for own in ([case] if are_apart else map(self._event, found[fact])))
        yield from ((self._event(world), None, ()) for world in found.get(None, ()))

    def _worlds(self, variables: tuple[Variable, ...]) -> Iterator[dict[Variable, int]]:
        if count_worlds(variables) > MAX_ROWS:
            raise LimitError(f"the utility depends on more than {MAX_ROWS:,} cases")
        return worlds(variables)

    def _event(self, world: World) -> Event:
        return all_of(map(self.names.literal, world, world.values()), commas=True)
