"""The rules of probability, each a small function from a probability to an equal term.

A rule is told how to apply; `moves` decides when. Each works on events and on whole distributions alike.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from symprob.terms.events import TRUE, And, Event, Not, Xor, all_of, any_of, conjuncts
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    ZERO,
    Expr,
    Negative,
    Prob,
    Product,
    Ratio,
    add,
    multiply,
    subtract,
)
from symprob.terms.facts import Fact
from symprob.terms.results import Words

Events = Sequence[Event]
# An event of probability 0, and the facts that say so.
Null = tuple[Event, tuple[Fact, ...]]


class Rewrite(NamedTuple):
    """What a probability equals, and what that rests on.

    It holds if the terms in `nonzero` are not 0, and the events in `impossible` are ruled out by logic or by stated
    exclusions. `effort` is for the search: what the step costs a reader.
    """

    expression: Expr
    rule: str
    words: Words
    effort: int
    facts: tuple[Fact, ...] = ()
    nonzero: tuple[Prob, ...] = ()
    impossible: tuple[Event, ...] = ()
    parts: tuple[tuple[str, Prob], ...] = ()


class Rules:
    """`commas` says how the user joins events: `P(a, b)` or `P(a ∧ b)`."""

    def __init__(self, commas: bool) -> None:
        self._commas = commas

    def p(self, events: Events, given: Events = ()) -> Prob:
        return Prob(self._join(events), self._join(given) if given else TRUE)

    def _join(self, events: Events) -> Event:
        if len(events) == 1:
            return events[0]
        # A variable stands for each of its values only between commas.
        return all_of(events, self._commas or any(event.is_variable for event in events))

    @staticmethod
    def impossible(prob: Prob) -> Rewrite:
        """P(false) = 0"""
        return Rewrite(ZERO, "axiom", ("an impossible event",), 2, impossible=(prob.joint,))

    @staticmethod
    def certain(prob: Prob) -> Rewrite:
        """P(true) = 1"""
        return Rewrite(ONE, "axiom", ("a certain event",), 2, impossible=(And((prob.given, Not(prob.event))),))

    @staticmethod
    def same_event(prob: Prob, other: Prob) -> Rewrite:
        """P(a) = P(b), where a and b are one event"""
        differences = Xor((prob.joint, other.joint)), Xor((prob.given, other.given))
        return Rewrite(other, "logic", ("the same event",), 5, impossible=differences)

    @staticmethod
    def almost_surely(term: Expr, difference: Event, nulls: Sequence[Null]) -> Rewrite:
        """P(a ∧ b) = P(a), where P(b | a) = 1: events that differ by one of probability 0 are equally likely"""
        facts = tuple(dict.fromkeys(fact for _, cited in nulls for fact in cited))
        words = [word for fact in facts for word in (" and ", fact)]
        outside = And((difference, Not(any_of(null for null, _ in nulls))))
        return Rewrite(term, "axiom", ("since ", *words[1:]), 5 + 2 * len(nulls), facts, impossible=(outside,))

    def complement(self, prob: Prob, others: Events, facts: tuple[Fact, ...] = ()) -> Rewrite:
        """P(a) = 1 − P(¬a)"""
        rest = (Prob(other, prob.given) for other in others)
        return Rewrite(subtract(ONE, *rest), "complement", ("complement",), 8, facts)

    def de_morgan(self, prob: Prob, opposite: Event) -> Rewrite:
        """P(a ∨ b) = 1 − P(¬a ∧ ¬b)"""
        return self.complement(prob, [opposite])._replace(words=("complement, by De Morgan's law",), effort=12)

    def exclusive_sum(self, prob: Prob, cases: Events) -> Rewrite:
        """P(a ∨ b) = P(a) + P(b), where a and b cannot both hold"""
        overlaps = tuple(And((case, any_of(cases[:i]), prob.given)) for i, case in enumerate(cases) if i)
        total = add(Prob(case, prob.given) for case in cases)
        claims = (*overlaps, And((Xor((prob.event, any_of(cases))), prob.given)))
        return Rewrite(total, "addition", ("addition of exclusive events",), 9, impossible=claims)

    def inclusion_exclusion(self, prob: Prob, events: Events) -> Rewrite:
        """P(a ∨ b) = P(a) + P(b) − P(a ∧ b)"""
        terms = []
        for size in range(1, len(events) + 1):
            for chosen in combinations(events, size):
                term = Prob(all_of(dict.fromkeys(conjuncts(all_of(chosen)))), prob.given)
                terms.append(term if size % 2 else Negative(term))
        name = "addition rule" if len(events) == 2 else "inclusion–exclusion"
        return Rewrite(add(terms), "addition", (name,), 5 + 3 * len(terms))

    def overlap(self, prob: Prob, a: Event, b: Event) -> Rewrite:
        """P(a ∧ b) = P(a) + P(b) − P(a ∨ b)"""
        both = add(Prob(event, prob.given) for event in (a, b))
        return Rewrite(subtract(both, Prob(any_of((a, b)), prob.given)), "addition", ("addition rule, rearranged",), 16)

    def from_union(self, prob: Prob, union: Prob, events: Events) -> Rewrite | None:
        """P(a) = P(a ∨ b) − P(b) + P(a ∧ b), and so for any term of inclusion–exclusion"""
        signed = [
            (t.args[0], -1) if isinstance(t, Negative) else (t, 1)
            for t in self.inclusion_exclusion(union, events).expression.args
        ]
        own = [sign for term, sign in signed if term.identity == prob.identity]
        if len(own) != 1:
            return None
        others = [(union, own[0]), *((term, -sign * own[0]) for term, sign in signed if term.identity != prob.identity)]
        terms = [term if sign > 0 else Negative(term) for term, sign in sorted(others, key=lambda pair: -pair[1])]
        name = "addition rule" if len(events) == 2 else "inclusion–exclusion"
        return Rewrite(add(terms), "addition", (f"{name}, rearranged",), 18)

    def from_exclusive_union(self, prob: Prob, union: Event, other: Event) -> Rewrite:
        """P(a) = P(a ∨ b) − P(b), where a and b cannot both hold"""
        difference = subtract(Prob(union, prob.given), Prob(other, prob.given))
        words = ("addition of exclusive events, rearranged",)
        return Rewrite(difference, "addition", words, 14, impossible=(And((prob.event, other)),))

    def difference(self, prob: Prob, rest: Events, others: Sequence[Events], facts: tuple[Fact, ...] = ()) -> Rewrite:
        """P(a ∧ ¬b) = P(a) − P(a ∧ b)"""
        given = conjuncts(prob.given)
        term = subtract(self.p(rest, given), *(self.p(other, given) for other in others))
        return Rewrite(term, "total", ("total probability, rearranged",), 15, facts)

    def definition(self, prob: Prob, moved: Events, background: Events = ()) -> Rewrite:
        """P(a | b) = P(a ∧ b) / P(b)"""
        joint = self.p([*dict.fromkeys((*conjuncts(prob.event), *moved))], background)
        words = ("definition of conditional probability",)
        return Rewrite(Ratio(joint, self.p(moved, background)), "definition", words, 15 + 6 * bool(background))

    def product(self, prob: Prob, first: Events, second: Events) -> Rewrite:
        """P(a ∧ b) = P(a | b) P(b)"""
        given = conjuncts(prob.given)
        weight = self.p(second, given)
        term = Product(self.p(first, (*second, *given)), weight)
        return Rewrite(term, "product", ("product rule",), 14, nonzero=(weight,))

    def quotient(self, prob: Prob, other: Events) -> Rewrite:
        """P(b) = P(a ∧ b) / P(a | b)"""
        event, given = conjuncts(prob.event), conjuncts(prob.given)
        joint = self.p((*other, *event), given)
        term = Ratio(joint, self.p(other, (*event, *given)))
        return Rewrite(term, "product", ("product rule, rearranged",), 20, nonzero=(joint,))

    def chain(self, prob: Prob, events: Events) -> Rewrite:
        """P(a ∧ b ∧ c) = P(a | b ∧ c) P(b | c) P(c)"""
        given = conjuncts(prob.given)
        factors = [self.p([event], (*events[i + 1 :], *given)) for i, event in enumerate(events)]
        return Rewrite(multiply(factors), "chain", ("chain rule",), 10 + 3 * len(events), nonzero=tuple(factors[1:]))

    def bayes(self, prob: Prob, evidence: Events, background: Events = ()) -> Rewrite:
        """P(h | e) = P(e | h) P(h) / P(e)"""
        hypothesis = conjuncts(prob.event)
        likelihood, prior = self.p(evidence, (*hypothesis, *background)), self.p([prob.event], background)
        normaliser = self.p(evidence, background)
        parts = (("prior", prior), ("likelihood", likelihood), ("evidence", normaliser), ("posterior", prob))
        words: Words = ("Bayes' rule, given ", self._join(background)) if background else ("Bayes' rule",)
        term = Ratio(Product(likelihood, prior), normaliser)
        return Rewrite(term, "bayes", words, 20 + 4 * bool(background), nonzero=(prior,), parts=parts)

    @staticmethod
    def normalized(rewrite: Rewrite) -> Rewrite:
        """P(H | e) = α P(e | H) P(H): a divisor that is the same in each row becomes α"""
        return rewrite._replace(expression=multiply((ALPHA, rewrite.expression.args[0])))

    def share(self, prob: Prob, others: Events, facts: tuple[Fact, ...] = ()) -> Rewrite:
        """P(h | e) = P(h ∧ e) / (P(h ∧ e) + P(¬h ∧ e))"""
        joints = [self.p((case, *conjuncts(prob.given))) for case in (prob.event, *others)]
        return Rewrite(Ratio(joints[0], add(joints)), "normalization", ("normalisation",), 20, facts)

    def total(self, prob: Prob, cases: Events, impossible: tuple[Event, ...] = ()) -> Rewrite:
        """P(a) = P(a | b) P(b) + P(a | ¬b) P(¬b)"""
        given = conjuncts(prob.given)
        weights = tuple(self.p([case], given) for case in cases)
        terms = (Product(self.p([prob.event], (c, *given)), weight) for c, weight in zip(cases, weights, strict=True))
        return Rewrite(
            add(terms), "total", ("total probability",), 18 + len(cases), nonzero=weights, impossible=impossible
        )

    def marginal(self, prob: Prob, cases: Events, impossible: tuple[Event, ...] = ()) -> Rewrite:
        """P(a) = P(a ∧ b) + P(a ∧ ¬b)"""
        terms = (self.p((prob.event, case), conjuncts(prob.given)) for case in cases)
        return Rewrite(add(terms), "total", ("total probability",), 12 + len(cases), impossible=impossible)

    def from_total(self, prob: Prob, case: Event, others: Events, rest: Events, facts: tuple[Fact, ...]) -> Rewrite:
        """P(a | b) = (P(a) − P(a | ¬b) P(¬b)) / P(b)"""
        weights = tuple(self.p([other], rest) for other in others)
        known = (Product(self.p([prob.event], (o, *rest)), weight) for o, weight in zip(others, weights, strict=True))
        term = Ratio(subtract(self.p([prob.event], rest), *known), self.p([case], rest))
        return Rewrite(term, "total", ("total probability, rearranged",), 38, facts, nonzero=weights)

    @staticmethod
    def enumeration(prob: Prob, atoms: Sequence[Prob], impossible: tuple[Event, ...] = ()) -> Rewrite:
        """P(a) is the sum over the atomic events in which a holds"""
        return Rewrite(add(atoms), "enumeration", ("enumeration",), 7, impossible=impossible)

    def factorize(self, prob: Prob, blocks: Sequence[Events], why: Words, facts: tuple[Fact, ...]) -> Rewrite:
        """P(a ∧ b | c) = P(a | c) P(b | c), where a ⊥ b | c"""
        factors = (self.p(block, conjuncts(prob.given)) for block in blocks)
        return Rewrite(multiply(factors), "independence", why, 6, facts)

    def change_condition(self, prob: Prob, given: Events, why: Words, facts: tuple[Fact, ...]) -> Rewrite:
        """P(a | b ∧ c) = P(a | c), where a ⊥ b | c"""
        return Rewrite(self.p([prob.event], given), "independence", why, 6, facts)

    def cofactor(self, prob: Prob, other: Events, why: Words, facts: tuple[Fact, ...]) -> Rewrite:
        """P(a) = P(a ∧ b) / P(b), where a ⊥ b"""
        given = conjuncts(prob.given)
        term = Ratio(self.p((prob.event, *other), given), self.p(other, given))
        return Rewrite(term, "independence", why, 16, facts)
