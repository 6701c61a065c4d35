"""The rules of probability, each from a probability to an equal term.

A rule is told how to apply; `moves` decides when. Each works on events and on whole distributions alike.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

from flint import fmpq

from symprob.derive.rules.table import plain_rule, rule
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Part, Rewrite
from symprob.terms.events import TRUE, And, Event, Not, Xor, all_of, any_of, conjuncts
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    ZERO,
    Expect,
    Expr,
    Negative,
    Number,
    Prob,
    Product,
    Ratio,
    add,
    multiply,
    rewrite,
    subtract,
)
from symprob.terms.facts import Fact, Independence
from symprob.terms.outcomes import joined, say

Events = Sequence[Event]
# An event of probability 0, and the facts that say so.
Null = tuple[Event, tuple[Fact, ...]]


class Joiner:
    """Makes a probability of lists of events, joined as the user joins them: `P(a, b)` or `P(a ∧ b)`."""

    def __init__(self, commas: bool) -> None:
        self._commas = commas

    def __call__(self, events: Events, given: Events = ()) -> Prob:
        return Prob(self.join(events), self.join(given) if given else TRUE)

    def join(self, events: Events) -> Event:
        if len(events) == 1:
            return events[0]
        # A variable stands for each of its values only between commas.
        return all_of(events, self._commas or any(event.is_variable for event in events))


@rule("axiom", "an impossible event: no outcome is in it", "P(false) = 0", 2)
def impossible(prob: Prob) -> Rewrite:
    return impossible.to(ZERO, impossible=(prob.joint,))


@rule("axiom", "a certain event: every outcome is in it", "P(true) = 1", 2)
def certain(prob: Prob) -> Rewrite:
    return certain.to(ONE, impossible=(And((prob.given, Not(prob.event))),))


@rule("axiom", "", "P(a & b) = P(a) assuming P(b | a) = 1", 5)
def almost_surely(term: Expr, difference: Event, nulls: Sequence[Null]) -> Rewrite:
    facts = tuple(dict.fromkeys(fact for _, cited in nulls for fact in cited))
    outside = And((difference, Not(any_of(null for null, _ in nulls))))
    words = ("since ", *joined(((fact,) for fact in facts), " and "))
    return almost_surely.to(term, 2 * len(nulls), words=words, facts=facts, impossible=(outside,))


@rule("axiom", "", "P(a) = 1/2 assuming P(a) = P(~a)", 6)
def equally_likely(count: int) -> Rewrite:
    return equally_likely.to(Number(fmpq(1, count)), words=(f"{count} equally likely cases",))


additivity = plain_rule("axiom", "additivity: exclusive cases add up", "P(a) = P(a & b) + P(a & ~b)")
all_cases = plain_rule("axiom", "the probabilities of all the cases sum to 1", "P(a) + P(~a) = 1")
not_negative = plain_rule("axiom", "no term of that sum is negative", "P(a) >= 0")


@rule("logic", "the same event", "P(~(a or b)) = P(~a & ~b)", 5)
def same_event(prob: Prob, other: Prob) -> Rewrite:
    return same_event.to(other, impossible=(Xor((prob.joint, other.joint)), Xor((prob.given, other.given))))


@rule("complement", "complement", "P(~a) = 1 - P(a)", 8)
def complement(prob: Prob, others: Events) -> Expr:
    return subtract(ONE, *(Prob(other, prob.given) for other in others))


@rule("complement", "complement, by De Morgan's law", "P(a or b) = 1 - P(~a & ~b)", 12)
def de_morgan(prob: Prob, opposite: Event) -> Expr:
    return subtract(ONE, Prob(opposite, prob.given))


@rule("addition", "addition of exclusive events", "P(a or b) = P(a) + P(b) assuming exclusive a, b", 9)
def exclusive_sum(prob: Prob, cases: Events) -> Rewrite:
    overlaps = (And((case, any_of(cases[:i]), prob.given)) for i, case in enumerate(cases) if i)
    claims = (*overlaps, And((Xor((prob.event, any_of(cases))), prob.given)))
    return exclusive_sum.to(add(Prob(case, prob.given) for case in cases), impossible=claims)


def _signed_terms(prob: Prob, events: Events) -> list[tuple[Prob, int]]:
    choices = (chosen for size in range(1, len(events) + 1) for chosen in combinations(events, size))
    terms: dict[Hashable, tuple[Prob, int]] = {}
    for chosen in choices:  # Members that overlap may have one intersection in several ways.
        term = Prob(all_of(dict.fromkeys(conjuncts(all_of(chosen)))), prob.given)
        first, weight = terms.get(term.identity, (term, 0))
        terms[term.identity] = first, weight + (-1) ** (len(chosen) + 1)
    return [pair for pair in terms.values() if pair[1]]


def _signed_sum(terms: Iterable[tuple[Prob, int]]) -> Expr:
    sized = ((term if abs(weight) == 1 else Product(Number(fmpq(abs(weight))), term), weight) for term, weight in terms)
    return add(term if weight > 0 else Negative(term) for term, weight in sized)


@rule("addition", "addition rule", "P(a or b) = P(a) + P(b) - P(a & b)", 5)
def inclusion_exclusion(prob: Prob, events: Events) -> Rewrite:
    terms = _signed_terms(prob, events)
    words = (inclusion_exclusion.words if len(events) == 2 else "inclusion–exclusion",)
    return inclusion_exclusion.to(_signed_sum(terms), 3 * len(terms), words=words)


@rule("addition", "inclusion–exclusion", "P(a & ~b & ~c) = P(a) - P(a & b) - P(a & c) + P(a & b & c)", 22)
def outside(p: Joiner, prob: Prob, inside: Events, others: Events) -> Expr:
    """What is inside some events and outside all the others."""
    choices = (chosen for size in range(len(others) + 1) for chosen in combinations(others, size))
    return _signed_sum((p((*inside, *chosen), conjuncts(prob.given)), (-1) ** len(chosen)) for chosen in choices)


@rule("addition", "at least one, less both", "P(a xor b) = P(a or b) - P(a & b)", 8)
def just_one(prob: Prob, a: Event, b: Event) -> Expr:
    return subtract(Prob(any_of((a, b)), prob.given), Prob(all_of((a, b)), prob.given))


@rule("addition", "addition rule, rearranged", "P(a & b) = P(a) + P(b) - P(a or b)", 16)
def overlap(prob: Prob, a: Event, b: Event) -> Expr:
    return subtract(add(Prob(event, prob.given) for event in (a, b)), Prob(any_of((a, b)), prob.given))


@rule("addition", "addition rule, rearranged", "P(a) = P(a or b) - P(b) + P(a & b)", 18)
def from_union(prob: Prob, union: Prob, events: Events) -> Rewrite:
    """`prob` must be one term of inclusion–exclusion."""
    signed = _signed_terms(union, events)
    (own,) = (sign for term, sign in signed if term.identity == prob.identity)
    others = [(union, own), *((term, -sign * own) for term, sign in signed if term.identity != prob.identity)]
    words = (from_union.words if len(events) == 2 else "inclusion–exclusion, rearranged",)
    return from_union.to(_signed_sum(sorted(others, key=lambda pair: -pair[1])), words=words)


def is_term_of(prob: Prob, union: Prob, events: Events) -> bool:
    return any(term.identity == prob.identity and abs(sign) == 1 for term, sign in _signed_terms(union, events))


@rule("addition", "addition of exclusive events, rearranged", "P(a) = P(a or b) - P(b) assuming exclusive a, b", 14)
def from_exclusive_union(prob: Prob, union: Event, other: Event) -> Rewrite:
    term = subtract(Prob(union, prob.given), Prob(other, prob.given))
    return from_exclusive_union.to(term, impossible=(And((prob.event, other)),))


@rule("definition", "definition of conditional probability", "P(a | b) = P(a & b) / P(b)", 15)
def definition(p: Joiner, prob: Prob, moved: Events, background: Events = ()) -> Rewrite:
    joint = p([*dict.fromkeys((*conjuncts(prob.event), *moved))], background)
    return definition.to(Ratio(joint, p(moved, background)), 6 * bool(background))


@rule("product", "product rule", "P(a & b) = P(a | b) P(b)", 14)
def product_rule(p: Joiner, prob: Prob, first: Events, second: Events) -> Rewrite:
    given = conjuncts(prob.given)
    weight = p(second, given)
    return product_rule.to(Product(p(first, (*second, *given)), weight), nonzero=(weight,))


@rule("product", "product rule, rearranged", "P(b) = P(a & b) / P(a | b)", 20)
def quotient(p: Joiner, prob: Prob, other: Events) -> Rewrite:
    event, given = conjuncts(prob.event), conjuncts(prob.given)
    joint = p((*other, *event), given)
    return quotient.to(Ratio(joint, p(other, (*event, *given))), nonzero=(joint,))


@rule("chain", "chain rule", "P(a & b & c) = P(a | b & c) P(b | c) P(c)", 10)
def chain(p: Joiner, prob: Prob, events: Events) -> Rewrite:
    given = conjuncts(prob.given)
    factors = [p([event], (*events[i + 1 :], *given)) for i, event in enumerate(events)]
    return chain.to(multiply(factors), 3 * len(events), nonzero=tuple(factors[1:]))


@rule("bayes", "Bayes' rule", "P(h | e) = P(e | h) P(h) / P(e)", 20)
def bayes(p: Joiner, prob: Prob, evidence: Events, background: Events = ()) -> Rewrite:
    likelihood, prior = p(evidence, (*conjuncts(prob.event), *background)), p([prob.event], background)
    normaliser = p(evidence, background)
    names = ("prior", "likelihood", "evidence", "posterior")
    return bayes.to(
        Ratio(Product(likelihood, prior), normaliser),
        4 * bool(background),
        words=(f"{bayes.words}, given ", p.join(background)) if background else (bayes.words,),
        nonzero=(prior,),
        parts=tuple(map(Part, names, (prior, likelihood, normaliser, prob))),
    )


def normalized(rewrite: Rewrite) -> Rewrite:
    """P(H | e) = α P(e | H) P(H): a divisor that is the same in each row becomes α."""
    return rewrite._replace(expression=multiply((ALPHA, rewrite.expression.args[0])))


@rule("normalization", "normalisation", "P(h | e) = P(h & e) / (P(h & e) + P(~h & e))", 20)
def share(p: Joiner, prob: Prob, others: Events) -> Expr:
    joints = [p((case, *conjuncts(prob.given))) for case in (prob.event, *others)]
    return Ratio(joints[0], add(joints))


@rule("total", "total probability", "P(a) = P(a | b) P(b) + P(a | ~b) P(~b)", 18)
def total(p: Joiner, prob: Prob, cases: Events) -> Rewrite:
    given = conjuncts(prob.given)
    weights = tuple(p([case], given) for case in cases)
    terms = (Product(p([prob.event], (case, *given)), weight) for case, weight in zip(cases, weights, strict=True))
    return total.to(add(terms), len(cases), nonzero=weights)


@rule("total", "total probability", "P(a) = P(a & b) + P(a & ~b)", 12)
def marginal(p: Joiner, prob: Prob, cases: Events) -> Rewrite:
    return marginal.to(add(p((prob.event, case), conjuncts(prob.given)) for case in cases), len(cases))


@rule("total", "difference rule", "P(a & ~b) = P(a) - P(a & b)", 15)
def difference(p: Joiner, prob: Prob, rest: Events, others: Sequence[Events]) -> Expr:
    given = conjuncts(prob.given)
    return subtract(p(rest, given), *(p(other, given) for other in others))


@rule("total", "total probability, rearranged", "P(a | b) = (P(a) - P(a | ~b) P(~b)) / P(b)", 38)
def from_total(p: Joiner, prob: Prob, case: Event, others: Events, rest: Events) -> Rewrite:
    weights = tuple(p([other], rest) for other in others)
    known = (Product(p([prob.event], (other, *rest)), weight) for other, weight in zip(others, weights, strict=True))
    return from_total.to(Ratio(subtract(p([prob.event], rest), *known), p([case], rest)), nonzero=weights)


enumeration = rule("enumeration", "enumeration", "P(a or b) = P(a & b) + P(a & ~b) + P(~a & b)", 7)(add)


@rule("independence", "independence", "P(a & b | c) = P(a | c) P(b | c) assuming independent a, b | c", 6)
def factorize(p: Joiner, prob: Prob, blocks: Sequence[Events]) -> Expr:
    return multiply(p(block, conjuncts(prob.given)) for block in blocks)


@rule("independence", "independence", "P(a | b & c) = P(a | c) assuming independent a, b | c", 6)
def change_condition(p: Joiner, prob: Prob, given: Events) -> Expr:
    return p([prob.event], given)


@rule("independence", "independence", "P(a) = P(a & b) / P(b) assuming independent a, b", 16)
def cofactor(p: Joiner, prob: Prob, other: Events) -> Expr:
    given = conjuncts(prob.given)
    return Ratio(p((prob.event, *other), given), p(other, given))


# These are other rules, solved for one of their terms.
REARRANGED = (overlap, from_union, from_exclusive_union, quotient, from_total)
graphoid = plain_rule("graphoid", "", "P(A, B) = P(A) P(B) assuming A _|_ B, C")


def of_counts(line: Rewrite) -> Rewrite | None:
    """The line as it holds of head counts, where P(true) stands for the total. None if it does not."""
    if line.rule.name == "complement":
        return line._replace(rule=difference, expression=add((Prob(TRUE), *line.expression.args[1:])))
    if line.rule is marginal:
        return line._replace(words=("adding the cases",))
    is_additive = line.rule.name in ("given", "logic", "addition", "enumeration") or line.rule in (
        difference,
        impossible,
    )
    return line if is_additive or (line.rule is almost_surely and line.expression != ONE) else None


def _is_weaker(line: Rewrite, other: Rewrite) -> bool:
    """Whether its reason is the end of the other's, or an independence of some of the things in that."""
    if 0 < len(line.words) < len(other.words) and other.words[-len(line.words) :] == line.words:
        return True
    own, wider = (item.words[0] if item.words else None for item in (line, other))
    if not (isinstance(own, Independence) and isinstance(wider, Independence)):
        return False
    return own.given == wider.given and {*own.groups} < {*wider.groups}


def everywhere(term: Expr, rewrites: Mapping[Any, Rewrite]) -> Rewrite:
    """One line that rewrites several parts of a term, each found by its identity. The first gives the line its rule."""
    first, *_ = used = list(rewrites.values())

    def change(node: Expr) -> Expr | None:
        own = rewrites.get(identity(node)) if isinstance(node, Prob | Expect) else None
        return own and own.expression

    reasons = (item.words for item in used if not any(_is_weaker(item, other) for other in used))
    return first._replace(
        expression=rewrite(term, change),
        words=joined({say(words): words for words in reasons}.values()),
        facts=tuple(dict.fromkeys(fact for item in used for fact in item.facts)),
        impossible=tuple(event for item in used for event in item.impossible),
        parts=first.parts if len(used) == 1 else (),
    )
