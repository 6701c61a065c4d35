"""Bayes' rule in ratios, and where the likelihoods are known only in proportion. What is unknown cancels."""

from __future__ import annotations

from collections.abc import Sequence

from symprob.derive.context import Context
from symprob.derive.multiples import Link, links_in, multiples_of, times
from symprob.derive.rules import general
from symprob.derive.rules import probability as rules
from symprob.derive.strategies.inferences import Hypotheses, hypotheses_for
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Derivation
from symprob.terms.events import TRUE
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    Expr,
    Prob,
    Product,
    Ratio,
    Vector,
    add,
    multiply,
    quantities,
    row_variables,
)
from symprob.terms.outcomes import WHERE
from symprob.terms.rows import is_distribution
from symprob.terms.writing import number, uses_decimals


def by_proportions(prob: Prob, context: Context) -> Derivation | None:
    if prob.given is TRUE or (row_variables(prob) and not is_distribution(prob)):
        return None
    links = [link for fact in context.relations for link in links_in(fact)]
    for hypotheses in hypotheses_for(context.searcher.board, prob.event) if links else ():
        if found := _by_bayes(prob, hypotheses, links, context):
            return found
    return None


def by_ratio(ratio: Ratio, context: Context) -> Derivation | None:
    """A ratio of two conditional probabilities, in which Bayes' rule makes what they share cancel."""
    top, bottom = ratio.args
    if not all(isinstance(part, Prob) and part.given is not TRUE for part in ratio.args) or row_variables(ratio):
        return None
    stated = {fact.entry[0].identity for fact in context.relations if fact.entry}
    if all(part.identity in stated or part.identity in context.earlier for part in ratio.args):
        return None
    priors = Ratio(Prob(top.event), Prob(bottom.event))
    if top.identity == bottom.identity[::-1]:
        is_settled = context.is_settled(priors)
        return context.worked(ratio, rules.bayes.to(priors, words=("Bayes' rule, rearranged",))) if is_settled else None
    if top.identity[1] != bottom.identity[1] or not all(map(context.hint, priors.args)):
        return None
    likelihoods = [Prob(part.given, part.event) for part in ratio.args]
    line = rules.bayes.to(
        Product(Ratio(*likelihoods), priors), words=("Bayes' rule in odds form: likelihood ratio × prior odds",)
    )
    if (known := context.earlier.get(identity(size := Ratio(*likelihoods)))) is not None:
        return Derivation(
            ratio, [line], [Derivation(size, [general.recalled(known)], ()), *map(context.derive, priors.args)]
        )
    sizes = [_as_stated(own, context) for own in (size, priors)]
    if all(sizes):
        return Derivation(ratio, [line], filter(None, sizes))
    either = ({own.identity, Prob(context.names.opposite(own.event), own.given).identity} for own in likelihoods)
    if not any(map(stated.isdisjoint, either)):
        return context.worked(ratio, line)
    for link in (link for fact in context.relations for link in links_in(fact)):
        if [link.prob.identity, link.other.identity] == [likelihood.identity for likelihood in likelihoods]:
            size = number(link.factor, uses_decimals(link.fact.left, link.fact.right))
            return context.worked(ratio, line, general.given(Product(size, priors), facts=(link.fact,)))
    return None


def _as_stated(ratio: Ratio, context: Context) -> Derivation | None:
    """From a fact such as `P(a) = k P(b)`, where k may be a letter."""
    for fact in (f for f in context.relations if f.operator == "=" and isinstance(f.right, Product)):
        size, last = multiply(fact.right.args[:-1]), fact.right.args[-1]
        if identity(Ratio(fact.left, last)) == identity(ratio) and not quantities(size):
            return Derivation(ratio, [general.given(size, facts=(fact,))], ())
    return None


def _by_bayes(prob: Prob, hypotheses: Hypotheses, links: Sequence[Link], context: Context) -> Derivation | None:
    likelihoods = [Prob(prob.given, case) for case in hypotheses.cases]
    priors = [Prob(case) for case in hypotheses.cases]
    tied = multiples_of(likelihoods[0], links)
    if {*tied} != {likelihood.identity for likelihood in likelihoods} or context.hint(likelihoods[0]) is not None:
        return None
    if not all(map(context.hint, priors)) or any(map(context.is_open, priors)):
        return None
    unit = min(likelihoods, key=lambda likelihood: tied[likelihood.identity][0])
    tied = multiples_of(unit, links)
    decimals = uses_decimals(*(side for _, link in tied.values() if link for side in (link.fact.left, link.fact.right)))

    def bayes(factors: Sequence[Expr]) -> Expr:
        weights = [prior if own == ONE else multiply((own, prior)) for own, prior in zip(factors, priors, strict=True)]
        if hypotheses.asked is None:
            return Product(ALPHA, Vector(*weights))
        return Ratio(add(weights[i] for i in hypotheses.asked), add(weights))

    sides = []
    for size, link in tied.values():
        if link is not None:
            words = ("given", WHERE, "" if link.fact.left == link.prob else ", rearranged")
            lines = [general.given(times(link.factor, link.other, decimals), words=words, facts=(link.fact,))]
            lines += [general.substituting(times(size, unit, decimals))] * (link.other.identity != unit.identity)
            sides.append(Derivation(link.prob, lines))
    sizes = [tied[likelihood.identity][0] for likelihood in likelihoods]
    why = rules.bayes.words + ("" if hypotheses.asked is None else ", with total probability")
    fate = " goes into α" if hypotheses.asked is None else " cancels"
    steps = [
        rules.bayes.to(bayes(likelihoods), words=(why,), facts=hypotheses.facts),
        general.found(bayes([times(size, unit, decimals) for size in sizes]), premises=tuple(sides)),
        general.simplifying(bayes([number(size, decimals) for size in sizes]), words=(unit, fate)),
    ]
    return Derivation(prob, steps, map(context.derive, priors))
