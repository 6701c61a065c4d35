"""The chance that one variable falls in a range, from the chances of its values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from flint import fmpq

from symprob.derive.context import Context
from symprob.derive.layout import last_line
from symprob.derive.rules import elementary, general
from symprob.derive.rules import probability as rules
from symprob.derive.strategies.tables import FORMULAS
from symprob.derive.variables.known import Known
from symprob.model.definitions import Unfolder
from symprob.model.distributions.families import FAMILIES
from symprob.model.programs import indices_where
from symprob.terms.comparisons import Compare, among, as_term, compared_moments, identity, with_moments
from symprob.terms.derivations import Derivation, Rewrite
from symprob.terms.events import TRUE, Each, Event, Is, any_of
from symprob.terms.expressions import (
    ONE,
    Expr,
    Label,
    Prob,
    Ratio,
    Series,
    Vector,
    add,
    parameters,
    quantities,
    replace_probabilities,
    subtract,
    value_of,
    variables_in,
)
from symprob.terms.facts import Relation
from symprob.terms.nodes import Distributed
from symprob.terms.outcomes import FOUND_EARLIER, WHERE, joined
from symprob.terms.variables import Variable
from symprob.terms.writing import number

# So many terms are written out, each with its formula.
FEW_TERMS = 6
_FEW_KNOWN = 16


def by_range(prob: Prob, context: Context) -> Derivation | None:
    (variable, *others) = prob.variables
    if prob.event == Each(variable) and prob.given is TRUE:
        return _Values(variable, Known(context), context).from_totals(prob)
    if others or prob.row_variables or not prob.joint.is_listed or not variable.is_numeric or not prob.event.variables:
        return None
    known = Known(context)
    return None if known.is_stated(prob) else _Values(variable, known, context).derive(prob)


def by_its_count(prob: Prob, context: Context) -> Derivation | None:
    """An event about a name that is defined from one count is a range of that count."""
    unfolder = Unfolder(context.cpts.graph.definitions.values())
    if prob.row_variables or prob.given is not TRUE or len((event := unfolder.event(prob.event)).variables) != 1:
        return None
    if not unfolder.used or not event.is_listed or not event.variables[0].is_numeric:
        return None
    own = _Values(event.variables[0], known := Known(context), context)
    if not _family(event.variables[0], context) or not 0 < len(inside := own.where(event)) < len(
        event.variables[0].values
    ):
        return None
    return known.worked(prob, general.by_definition(Prob(own.event(inside)), facts=tuple(unfolder.used)))


def around_moments(prob: Prob, context: Context) -> Derivation | None:
    """`P(|X − E[X]| <= SD[X])`: the moments first, and then the values that lie so near."""
    moments, known = compared_moments(prob), Known(context)
    if not {variable for moment in moments for variable in moment.variables} <= {*context.above(prob), *prob.variables}:
        return None
    found = list(map(known.derive, moments))
    values = {own.goal: last_line(own, context.names, context.definitions) for own in found}
    new = tuple(own for own in found if own.goal not in known)
    words = joined(((Relation(moment, "=", value),) for moment, value in values.items()), " and ")
    lines = [general.substituting(plain := with_moments(prob, values), words=words, premises=new)]
    if len(plain.variables) == 1 and plain.given is TRUE and plain.event.is_listed and plain.variables[0].is_numeric:
        own = _Values(plain.variables[0], known, context)
        if (inside := own.where(plain.event)) and len(inside) < len(plain.variables[0].values):
            words = ("the values of ", Each(plain.variables[0]), " at which it holds")
            lines.append(elementary.preimage(Prob(own.event(inside)), words=words))
    return Derivation(prob, lines, [context.derive(lines[-1].expression)])


def in_formulas(term: Expr, known: Known, context: Context) -> Rewrite | None:
    """The masses of one count all go into one line, with no calculation for each."""
    parts = quantities(term)
    if not parts or not all(isinstance(p, Prob) and isinstance(p.event, Is) and p.given is TRUE for p in parts):
        return None
    (variable, *others), earlier = variables_in(term), [part for part in parts if known.is_earlier(part)]
    if others or len(earlier) == len(parts) or (fact := _family(variable, context)) is None:
        return None
    is_reused = 2 * len(earlier) >= len(parts)

    def formula(part: Prob) -> Expr:
        if part in earlier and is_reused:
            return context.earlier[identity(part)]
        return context.cpts.term(variable, (), indices_where(part.event)[0])[0]

    words = (FORMULAS[fact.family], WHERE, *(", and ", FOUND_EARLIER) * is_reused)
    return general.given(replace_probabilities(term, formula), words=words, facts=(fact,))


def _family(variable: Variable, context: Context) -> Distributed | None:
    """The fact that gives it a formula for each mass."""
    fact = context.cpts.graph.mechanisms.get(variable)
    return fact if isinstance(fact, Distributed) and fact.family in FORMULAS and not fact.parents else None


def series(family: str, arguments: Sequence[Expr], counts: Sequence[int]) -> Expr:
    """The sum of a family's masses at these rising values, with a Σ for each long run of them."""
    taken = {name.name for name in parameters(*arguments)}
    index, terms = Label(next(letter for letter in "kjimx" if letter not in taken)), list[Expr]()
    for _, pairs in groupby(enumerate(counts), key=lambda pair: pair[1] - pair[0]):
        run = [number(fmpq(k)) for _, k in pairs]
        if len(counts) > FEW_TERMS and run[2:]:
            terms.append(Series(FAMILIES[family].mass(index, *arguments), index, run[0], run[-1]))
        else:
            terms += (FAMILIES[family].mass(k, *arguments) for k in run)
    return add(terms)


class _Values:
    """A range is a list of the places of its values, in rising order of those."""

    def __init__(self, variable: Variable, known: Known, context: Context) -> None:
        self._variable, self._known, self._context = variable, known, context
        self._all = sorted(range(len(variable.values)), key=lambda i: variable.values[i].number or 0)
        self._fact = _family(variable, context)

    def where(self, event: Event) -> list[int]:
        inside = set(indices_where(event))
        return [i for i in self._all if i in inside]

    def _mass(self, index: int) -> Prob:
        return Prob(self._context.names.literal(self._variable, index))

    def event(self, places: Sequence[int]) -> Event:
        x, values = value_of(self._variable), self._variable.values
        if len(places) == 1:
            return self._mass(places[0]).event
        low, high, start = as_term(values[places[0]]), as_term(values[places[-1]]), self._all.index(places[0])
        if list(places) != self._all[start : start + len(places)]:
            rank = {i: place for place, i in enumerate(self._all)}
            runs = [[i for _, i in run] for _, run in groupby(enumerate(places), lambda p: rank[p[1]] - p[0])]
            if len(runs) == 2:
                return any_of(map(self.event, runs))
            return among(x, (values[i] for i in places))
        if places[-1] == self._all[-1]:
            return Compare((x, low), (">=",))
        return Compare((low, x, high), ("<=", "<=")) if start else Compare((x, high), ("<=",))

    def _are_known(self, places: Sequence[int]) -> bool:
        return len(places) <= _FEW_KNOWN and all(self._mass(i) in self._known for i in places)

    def derive(self, prob: Prob) -> Derivation | None:
        inside = self.where(prob.joint)
        if not 0 < len(inside) < len(self._all):
            return None
        for line in self._lines(prob, inside) if prob.given is TRUE else self._conditional(prob, inside):
            if formulas := in_formulas(line.expression, self._known, self._context):
                return Derivation(prob, [line, formulas], ())
            return self._known.worked(prob, line)
        return None

    def from_totals(self, prob: Prob) -> Derivation | None:
        """The whole distribution, where the facts give the distribution function."""
        x, values = value_of(self._variable), self._variable.values
        each = (Prob(Compare((x, as_term(values[i])), ("<=",))) for i in self._all[:-1])
        if not values[2:] or len(values) > len(self._context.relations) + 1:
            return None
        if len(totals := [*takewhile(self._known.is_stated, each), ONE]) < len(values):
            return None
        jumps = dict(zip(self._all, (totals[0], *(subtract(b, a) for a, b in pairwise(totals))), strict=True))
        term = Vector(*(jumps[i] for i in sorted(jumps)))
        return self._known.worked(prob, elementary.jump(term, words=("the jumps of the distribution function",)))

    def _conditional(self, prob: Prob, inside: Sequence[int]) -> Iterator[Rewrite]:
        given = self.where(prob.given)
        if len(inside) < len(given) and (self._fact or self._are_known(given)):
            is_implied = inside == self.where(prob.event)
            both = prob.event if is_implied else self.event(inside)
            why = (prob.event, " implies ", prob.given) if is_implied else ("both hold when ", both)
            term = Ratio(Prob(both), Prob(prob.given))
            yield rules.definition.to(term, words=(f"{rules.definition.words}; ", *why))

    def _lines(self, prob: Prob, inside: Sequence[int]) -> Iterator[Rewrite]:
        """From the shortest."""
        known, within = self._known, set(inside)
        outside = [i for i in self._all if i not in within]
        is_value = isinstance(prob.event, Is)
        if len(inside) == 1 and not is_value and (self._fact or self._are_known(inside)):
            yield elementary.preimage(self._mass(inside[0]), words=("the only value at which it holds",))
        if not self._fact and self._are_known(inside) and len(inside) <= 2 and not is_value:
            yield self._adding(inside)
        if outside[1:] and Prob(rest := self.event(outside)) in known:
            yield rules.complement(prob, [rest])
        yield from self._from_running_totals(inside)
        if is_value:
            if outside[1:] and not self._fact and all(known.is_stated(self._mass(i)) for i in outside):
                others = [self._mass(i).event for i in outside]
                yield rules.complement(prob, others, words=("the probabilities add up to 1",))
            return
        is_direct = bool(self._fact) or self._are_known(inside)
        is_shorter = len(outside) + (not self._fact or len(outside) > 2) < len(inside) and len(outside) <= FEW_TERMS
        if (is_shorter or not is_direct) and (self._fact or self._are_known(outside)):
            yield rules.complement(prob, [self._mass(i).event for i in outside])
        if self._fact and len(inside) > FEW_TERMS and not self._are_known(inside):
            yield from self._as_series(inside, self._fact)
        if is_direct:
            yield self._adding(inside)

    def _as_series(self, inside: Sequence[int], fact: Distributed) -> Iterator[Rewrite]:
        counts = [int(self._variable.values[i].number or 0) for i in inside]
        term = series(fact.family, fact.arguments, counts)
        yield general.given(
            term,
            words=(FORMULAS[fact.family], WHERE, ", added over the values of ", Each(self._variable)),
            facts=(fact,),
        )

    def _adding(self, inside: Sequence[int]) -> Rewrite:
        words = ("adding over the values of ", Each(self._variable))
        return elementary.preimage(add(map(self._mass, inside)), words=words)

    def _from_running_totals(self, inside: Sequence[int]) -> Iterator[Rewrite]:
        start = self._all.index(inside[0])
        end = start + len(inside)
        if list(inside) != self._all[start:end]:
            return
        is_nearly_all = self._fact and len(inside) + 1 == len(self._all)  # The complement has one term.
        for rest, last in (
            ((inside[:-1], inside[-1:]), (inside[1:], inside[:1])) if inside[2:] and not is_nearly_all else ()
        ):
            if (before := Prob(self.event(rest))) in self._known and (self._fact or self._are_known(last)):
                parts = (before, self._mass(last[0])) if rest[0] == inside[0] else (self._mass(last[0]), before)
                yield rules.additivity(add(parts), words=("the running total" if not start else "one value more",))
        if start and end < len(self._all) and not self._are_known(inside) and (inside[1:] or not self._fact):
            x, values = value_of(self._variable), self._variable.values
            totals = [Prob(Compare((x, as_term(values[self._all[i - 1]])), ("<=",))) for i in (end, start)]
            if all(total in self._known for total in totals):
                yield elementary.jump(subtract(*totals), words=("the difference of two cumulative probabilities",))
