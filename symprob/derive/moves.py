"""When to apply each rule.

`natural` gives the few moves that follow the facts from causes to effects, which is how most problems go and
is cheap on many variables. `every` gives all the ways that the rules apply.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from symprob.derive.board import Board
from symprob.derive.rules import methods
from symprob.derive.rules import probability as rules
from symprob.derive.unions import as_worded, by_addition, by_paths, cases_of
from symprob.terms.derivations import Rewrite
from symprob.terms.events import (
    TRUE,
    And,
    Constant,
    Event,
    Iff,
    Implies,
    Not,
    Or,
    Xor,
    all_of,
    any_of,
    as_value,
    by_and_or,
    conjuncts,
    disjuncts,
    leaves,
    restrict,
)
from symprob.terms.expressions import ONE, ZERO, Prob, add, probabilities
from symprob.terms.outcomes import joined
from symprob.terms.space import connected
from symprob.terms.variables import Variable, count_worlds

_SMALL = 5  # In a network of more nodes, the search cannot afford a second way beside one that surely works.
_FEW_HALVES = 8  # splits of a head count's total; any one with known parts serves
_FEW_CELLS = 6  # scattered cells that are named on a line of their own before they are added
_MAX_SPLIT = 4  # parts of a conjunction that are split in every way, which takes 2^n moves
_MAX_CASES = 12  # terms that one line of total probability, or of its difference rule, may have
_MAX_SURE = 8  # parts of a conjunction that are each tested for being certain
_MAX_CHAIN = 40  # factors in one line of the chain rule
_MAX_UNION = 3  # events of a union that is solved for one of its 2^n − 1 terms


class Moves:
    def __init__(self, board: Board) -> None:
        self.board = board
        self.p = board.p
        self._masks: dict[object, list[tuple[Prob, int]]] = {}

    def direct(self, prob: Prob) -> list[Rewrite]:
        """What the facts or logic say of the probability outright."""
        space = self.board.logic.space(prob.event, prob.given)
        if space is not None:
            event, given = space.mask(prob.event), space.mask(prob.given)
            if given and not event & given:
                return [rules.impossible(prob)]
            if given and not given & ~event and not self.board.names.sums_to_one:
                return self._everyone(prob)
            if given and not given & ~event:
                return [rules.certain(prob)]
        same = (rules.same_event(prob, other) for other in self.board.equivalents(prob))
        stated = self.board.given.get(prob.identity, ())
        return [*stated, *same, *self._enumeration(prob), *self._equally_likely(prob), *self._sure(prob)]

    def _everyone(self, prob: Prob) -> list[Rewrite]:
        """The total of a head count: as stated, from a table's cells, or from those inside and outside an event."""
        if prob.event is not TRUE:
            return [rules.same_event(prob, Prob(TRUE))]
        events = (own.event for own in self.board.stated.values() if own.event is not TRUE)
        halves = (
            rules.exclusive_sum(prob, (event, *others))
            for event in events
            for others, _ in self.board.alternatives(event)
        )
        return [*self.board.given.get(prob.identity, ()), *self._enumeration(prob), *islice(halves, _FEW_HALVES)]

    def natural(self, prob: Prob) -> Iterator[Rewrite]:
        yield from as_worded(self.board, prob)
        if simpler := self._logic(prob):
            yield simpler
            return
        event, given = conjuncts(prob.event), conjuncts(prob.given)
        is_long = len(self.board.network.order) > _SMALL
        for others, facts in self.board.alternatives(prob.event) if len(event) == 1 else ():
            is_plain = not self._is_several(prob.event) or (isinstance(prob.event, Or) and others[0] == Not(prob.event))
            is_plain |= bool(cases := cases_of(prob.event)) and 2 * len(cases) <= count_worlds(prob.event.variables)
            if not is_plain or all(self._is_stated(Prob(other, prob.given)) for other in others):
                yield rules.complement(prob, others, facts=facts)
                if is_long and all(self.board.has_value(Prob(other, prob.given)) for other in others):
                    return  # Other ways would only use up the search's allowance.
        independent = [*self._factorize(prob), *self._drop_conditions(prob)]
        yield from independent
        yield from by_addition(self.board, prob)
        yield from self._drop_certain(prob)
        yield from () if independent else by_paths(self.board, prob)
        if independent:
            return
        if not given and is_long and (totals := list(self._stated_totals(prob))):
            yield from totals  # In a long chain, anything else would lead to ever longer conjunctions.
            return
        by_rank = sorted(event, key=self.board.rank, reverse=True)
        evidence = [part for part in given if self.board.rank(part) > self.board.rank(prob.event)]
        if given and not evidence and self.board.has_value(Prob(prob.given, prob.event)):
            yield rules.bayes(self.p, prob, given)  # The facts run against the arrows.
        if evidence:
            yield rules.bayes(self.p, prob, evidence, [part for part in given if part not in evidence])
        elif len(event) > 1:
            yield from self._natural_products(prob, by_rank)
        if given:
            yield self.board.defined(prob)
        is_sum = isinstance(prob.event, Or) and self.board.logic.are_exclusive(disjuncts(prob.event), prob.given)
        yield from () if evidence or is_sum else self.totals(prob)

    def every(self, prob: Prob) -> Iterator[Rewrite]:
        yield from as_worded(self.board, prob)
        if simpler := self._logic(prob):
            yield simpler
            return
        event, given = conjuncts(prob.event), conjuncts(prob.given)
        for others, facts in self.board.alternatives(prob.event):
            if not (len(event) > 1 and len(others) == 1):
                yield rules.complement(prob, others, facts=facts)
        if 1 < len(event) <= _MAX_SPLIT:
            yield rules.de_morgan(prob, any_of(map(self.board.names.opposite, event)))
            yield from self._differences(prob)
        inside, others = [p for p in event if not isinstance(p, Not)], [p.event for p in event if isinstance(p, Not)]
        if inside and 1 < len(others) < _MAX_SPLIT:
            yield rules.outside(self.p, prob, inside, others)
        if len(event) == 2:
            yield rules.overlap(prob, *event)
        for first, second in splits(event):
            if second:
                yield rules.product_rule(self.p, prob, first, second)
        for moved, background in splits(given):
            yield rules.bayes(self.p, prob, moved, background)
            yield rules.definition(self.p, prob, moved, background)
            if found := self.board.separations.between(prob.event, all_of(moved), background):
                yield rules.change_condition(self.p, prob, background, **found.reason)
            for others, facts in self.board.alternatives(moved[0]) if len(moved) == 1 else ():
                yield rules.from_total(self.p, prob, moved[0], others, background, facts=facts)
        for axis in self.board.network.order:
            if axis not in self.board.network.axes([prob.event, prob.given]):
                yield from self._totals(prob, self.board.cases([axis], most=_MAX_CASES))
        yield from self._toward_facts(prob)

    def _is_several(self, event: Event) -> bool:
        """Whether it takes in more than one value, or more than one case of a partition."""
        axes = self.board.network.axes([event])
        return not as_value(event) or (bool(axes[0].exclusions) and len(axes[0].matching(event)) > 1)

    def _is_stated(self, prob: Prob) -> bool:
        return prob.identity in self.board.stated or bool(self.board.equivalents(prob))

    def _logic(self, prob: Prob) -> Rewrite | None:
        """A plainer spelling of the same probability."""
        parts = (*conjuncts(prob.event), *conjuncts(prob.given))
        axes = [axis for part in parts for axis in self.board.network.axes([part])]
        if len(axes) == len(set(axes)) and all(map(as_value, parts)):
            return None
        known = dict(value for part in conjuncts(prob.given) if (value := as_value(part)))
        event = self._pushed(restrict(prob.event, known))
        simpler = self.board.simplified(
            Prob(prob.event if isinstance(event, Constant) else event, self._pushed(prob.given))
        )
        if simpler.identity == prob.identity:
            return None
        line = rules.same_event(prob, simpler)
        return (
            line._replace(words=(*line.words, ", given ", prob.given))
            if known and simpler.event.identity != prob.event.identity
            else line
        )

    def _pushed(self, event: Event) -> Event:
        """With `and`, `or` and `not` only, and no double negation."""
        if isinstance(event, Xor | Implies | Iff):
            return by_and_or(event)
        if isinstance(event, Not) and isinstance(event.event, Not):
            return self._pushed(event.event.event)
        return event.with_parts(map(self._pushed, event.parts)) if isinstance(event, And) else event

    def _enumeration(self, prob: Prob) -> Iterator[Rewrite]:
        if self.board.is_cross(prob.event) and any(fact.table == "joint" for fact in self.board.relations):
            return  # The addition rule shows which cells those are.
        for cells in self.board.tables if prob.given is TRUE and not self.board.has_value(prob) else ():
            space = self.board.logic.space(prob.event, cells[0].event)
            if space is not None:
                if (id(cells), space) not in self._masks:
                    self._masks[id(cells), space] = [(cell, space.mask(cell.event)) for cell in cells]
                outside = ~space.mask(prob.event)
                inside = [(cell, mask) for cell, mask in self._masks[id(cells), space] if mask and not mask & outside]
                if len(inside) > 1 and sum(mask for _, mask in inside) == ~outside:
                    exclusions = [
                        fact for axis in self.board.network.axes([cells[0].event]) for fact in axis.exclusions
                    ]
                    line = rules.enumeration([cell for cell, _ in inside], facts=tuple(exclusions))
                    is_scattered = (
                        any(len(leaf.variables) > 1 for leaf in leaves(prob.event)) and len(inside) <= _FEW_CELLS
                    )
                    yield (
                        line._replace(rule=methods.outcomes, words=("the cells in which it holds",))
                        if is_scattered
                        else line
                    )

    def _equally_likely(self, prob: Prob) -> Iterator[Rewrite]:
        equal = self.board.equalities
        for others, facts in self.board.alternatives(prob.event) if equal and prob.identity in self.board.given else ():
            wanted = {Prob(case, prob.given).identity for case in (prob.event, *others)}
            links = [fact for fact in equal if {fact.left.identity, fact.right.identity} <= wanted]
            if [wanted] == [set(group) for group in connected((f.left.identity, f.right.identity) for f in links)]:
                yield rules.equally_likely(len(wanted), facts=(*links, *facts))

    def _sure(self, prob: Prob) -> Iterator[Rewrite]:
        """0 or 1, because the facts give the rest of the condition probability 0."""
        if (
            not self.board.null_events
            or (self.board.tables and prob.given is not TRUE)  # A 0 in a whole table is divided like any other cell.
            or Prob(self.board.names.opposite(prob.event), prob.given).identity in self.board.given
        ):
            return
        for value, event in ((ZERO, prob.event), (ONE, Not(prob.event))):
            if prob.identity not in self.board.given and (
                nulls := self.board.ruled_out(rest := And((event, prob.given)))
            ):
                yield _after_products(rules.almost_surely(value, rest, nulls), prob)

    def _drop_certain(self, prob: Prob) -> Iterator[Rewrite]:
        event = conjuncts(prob.event)
        for part in event if self.board.null_events and 1 < len(event) <= _MAX_SURE else ():
            rest = [other for other in event if other is not part]
            if nulls := self.board.ruled_out(difference := And((Not(part), *rest, prob.given))):
                yield _after_products(rules.almost_surely(self.p(rest, conjuncts(prob.given)), difference, nulls), prob)

    def _factorize(self, prob: Prob) -> Iterator[Rewrite]:
        event = conjuncts(prob.event)
        for found in self.board.separations.split(event, conjuncts(prob.given)) if len(event) > 1 else ():
            yield rules.factorize(self.p, prob, found.blocks, **found.reason)

    def _drop_conditions(self, prob: Prob) -> Iterator[Rewrite]:
        """Drop all the conditions that the event is independent of, given the rest."""
        given = kept = list(conjuncts(prob.given))
        found = None
        for part in sorted(given, key=self.board.rank) if self.board.network.has_independence else ():
            rest = [other for other in kept if other is not part]
            if step := self.board.separations.between(prob.event, part, rest):
                found, kept = found or (step, rest), rest
        if found:
            dropped = all_of(part for part in given if part not in kept)
            at_once = self.board.separations.between(prob.event, dropped, kept)
            step, rest = (at_once, kept) if at_once else found
            yield rules.change_condition(self.p, prob, rest, **step.reason)

    def _natural_products(self, prob: Prob, by_rank: list[Event]) -> Iterator[Rewrite]:
        event = conjuncts(prob.event)
        if 2 < len(event) <= _MAX_CHAIN:
            yield rules.chain(self.p, prob, by_rank)
        if len(event) == 2 and self.p(by_rank[1:], (by_rank[0], *conjuncts(prob.given))).identity in self.board.given:
            yield rules.product_rule(self.p, prob, by_rank[1:], by_rank[:1])
        for cut in {1, len(event) - 1}:
            causes = by_rank[cut:]
            yield rules.product_rule(
                self.p, prob, [e for e in event if e not in causes], [e for e in event if e in causes]
            )

    def totals(self, prob: Prob) -> Iterator[Rewrite]:
        """Total probability over the cases that the facts suggest."""
        for cases in self._natural_cases(prob):
            yield from self._totals(prob, cases)

    def _natural_cases(self, prob: Prob) -> Iterator[list[Event]]:
        """The cases that the facts about this event are stated under."""
        network = self.board.network
        present = network.axes([prob.event, prob.given])
        conditions = {p.given.identity: p.given for p in self.board.about(prob.event) if p.given is not TRUE}
        if (
            prob.given is TRUE
            and self.board.logic.is_partition(stated := list(conditions.values()))
            and len(stated) > 1
            and not any(self.board.logic.are_exclusive([prob.event, case], TRUE) for case in stated)
            and not any({*case.variables} < {*prob.event.variables} for case in stated)
        ):
            yield stated
        causes = [axis for axis in network.axes(conditions.values()) if axis not in present]
        yield self.board.cases(causes)
        if len(causes) > 1:
            yield self.board.cases([max(causes, key=network.order.index)])
        for condition in conditions.values():
            if len(conjuncts(condition)) == 1 and {*condition.variables}.isdisjoint(prob.variables):
                yield [condition, self.board.names.opposite(condition)]
                break
        if not as_value(prob.event) and network.has_independence:
            repeats = Counter(network.axis_of[variable] for variable in _mentions(prob.event))
            for pivot, count in repeats.most_common(1):
                if count > 1 and pivot not in network.fixed_by(prob.given)[0]:
                    yield self.board.cases([pivot])

    def _stated_totals(self, prob: Prob) -> Iterator[Rewrite]:
        """Total probability over cases for each of which the facts give the event's probability."""
        events = (prob.event, self.board.names.opposite(prob.event))
        for cases in self._natural_cases(prob):
            if cases and all(any(self.board.has_value(Prob(event, case)) for event in events) for case in cases):
                yield from islice(self._totals(prob, cases), 1)
                return

    def _totals(self, prob: Prob, cases: Sequence[Event]) -> Iterator[Rewrite]:
        if len(cases) > 1:
            claims = self.board.partition_claims(cases) if self.board.exclusions else ()
            line = rules.total(self.p, prob, cases, impossible=claims)
            yield line
            yield from self._without_null_cases(prob, cases, line)
            joints = rules.marginal(self.p, prob, cases, impossible=claims)
            known = [part.identity in self.board.earlier for part in probabilities(joints.expression)]
            if any(known) and not all(known):  # The terms that were found earlier go in whole.
                terms = zip(known, joints.expression.args, line.expression.args, strict=True)
                mixed = add(joint if is_known else product for is_known, joint, product in terms)
                weights = tuple(weight for weight, is_known in zip(line.nonzero, known, strict=True) if not is_known)
                # A little cheaper than the plain line, so that it wins a tie.
                yield line._replace(expression=mixed, cost=line.cost - 2, nonzero=weights)
            yield joints

    def _without_null_cases(self, prob: Prob, cases: Sequence[Event], whole: Rewrite) -> Iterator[Rewrite]:
        """A case in which the event cannot happen is left out, unless its probability is at hand."""
        kept, nulls = [], []
        for case, weight in zip(cases, whole.nonzero, strict=True) if self.board.null_events else ():
            found = None if self.board.has_value(weight) else self.board.ruled_out(And((prob.joint, case)))
            kept += [] if found else [case]
            nulls += [fact for _, facts in found or () for fact in facts]
        if nulls and kept:
            words = (*whole.words, "; ", *joined(((fact,) for fact in nulls), " and "))
            yield rules.total(self.p, prob, kept, impossible=whole.impossible, words=words, facts=tuple(nulls))

    def _differences(self, prob: Prob) -> Iterator[Rewrite]:
        event = conjuncts(prob.event)
        for i, part in enumerate(event):
            for others, facts in self.board.alternatives(part):
                if len(others) <= _MAX_CASES:
                    swapped = [(*event[:i], other, *event[i + 1 :]) for other in others]
                    yield rules.difference(self.p, prob, (*event[:i], *event[i + 1 :]), swapped, facts=facts)

    def _toward_facts(self, prob: Prob) -> Iterator[Rewrite]:
        """Rules read backwards, aimed at a stated probability that has this event in it."""
        event, given = prob.identity
        for stated in self.board.stated.values():
            their_event, their_given = stated.identity
            extra = [part for part in conjuncts(stated.given) if part.identity not in given]
            more = [part for part in conjuncts(stated.event) if part.identity not in event]
            if their_given == event | given and len(more) == len(their_event):
                yield rules.quotient(self.p, prob, more)
            if their_given == given and event < their_event:
                yield rules.quotient(self.p, prob, more)
                if found := self.board.separations.between(prob.event, all_of(more), conjuncts(prob.given)):
                    yield rules.cofactor(self.p, prob, more, **found.reason)
            if their_given == given and 1 < len(union := disjuncts(stated.event)) <= _MAX_UNION:
                others = [part for part in union if part.identity != prob.event.identity]
                if len(others) == 1 and self.board.logic.are_exclusive(union, TRUE):
                    yield rules.from_exclusive_union(prob, stated.event, others[0])
                elif rules.is_term_of(prob, stated, union):
                    yield rules.from_union(prob, stated, union)
            narrower = their_given > given and stated.event.variables == prob.event.variables
            usable = narrower and their_given in self.board.possible
            if usable and (found := self.board.separations.between(prob.event, all_of(extra), conjuncts(prob.given))):
                yield rules.change_condition(self.p, prob, conjuncts(stated.given), **found.reason)


def _after_products(line: Rewrite, prob: Prob) -> Rewrite:
    """A product with a factor of 0 or 1 reads better, beside others like it, if its factors are at hand."""
    return line._replace(cost=line.cost + 18) if conjuncts(prob.event)[1:] else line


def _mentions(event: Event) -> Iterator[Variable]:
    for part in event.parts:
        yield from _mentions(part)
    yield from () if event.parts else event.variables


def splits(parts: Sequence[Event]) -> Iterator[tuple[list[Event], list[Event]]]:
    """Each way to choose some of the parts, and the rest. Of many parts: one, all but one, or all."""
    sizes = range(len(parts), 0, -1) if len(parts) <= _MAX_SPLIT else (len(parts), len(parts) - 1, 1)
    for size in sizes:
        for chosen in combinations(range(len(parts)), size):
            yield [parts[i] for i in chosen], [part for i, part in enumerate(parts) if i not in chosen]
