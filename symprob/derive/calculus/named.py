"""The probability of an event about variables with named distributions, by what a course knows of those."""

from __future__ import annotations

from collections.abc import Sequence

import sympy
from flint import fmpq

from symprob.derive.calculus.desk import Desk
from symprob.derive.calculus.laws import (
    Known,
    fixed_by,
    known_law,
    laws_apart,
    named,
    posterior_law,
)
from symprob.derive.calculus.normals import standardised
from symprob.derive.calculus.ranges import Range, as_event, is_plain, ranges, subjects
from symprob.derive.neatening import without_ones
from symprob.derive.rules import calculus as rules
from symprob.model.distributions.families import FAMILIES, ends_of, less
from symprob.terms.comparisons import Compare
from symprob.terms.derivations import Rewrite
from symprob.terms.evaluation import TURNED
from symprob.terms.events import TRUE, Event, all_of, conjuncts
from symprob.terms.expressions import (
    ONE,
    ZERO,
    Bound,
    Call,
    Density,
    Expr,
    Integral,
    Negative,
    Number,
    Power,
    Prob,
    Random,
    Ratio,
    Summation,
    add,
    multiply,
    parameters,
    random_variables,
    rewrite,
    subtract,
    value_of,
)
from symprob.terms.outcomes import Words, in_words
from symprob.terms.variables import Reals

_FEW_TERMS = 8


def by_forgetting(goal: Prob, desk: Desk) -> list[Rewrite] | None:
    for subject in subjects(all_of((goal.event, goal.given))) if goal.given is not TRUE else ():
        if (law := known_law(desk, subject, TRUE)) and (shift := time_waited(desk, law, goal.given)) is not None:
            (waited,), own = ranges(desk, goal.given, subject, named(desk, law)), named(desk, law)
            both = ranges(desk, all_of((goal.event, goal.given)), subject, own)
            moved = [Range(-sympy.oo if low == waited.low != high else low - shift, high - shift) for low, high in both]
            words = (subject, " has no memory, so the wait starts afresh")
            return [rules.known(Prob(as_event(desk, subject, moved, own)), words=words, facts=law.facts)]
    return None


def time_waited(desk: Desk, law: Known, given: Event) -> Expr | None:
    """How much of a wait that has no memory has gone by, if the condition says just that."""
    if FAMILIES[law.family].least is None or desk.by_definition:
        return None
    waited = ranges(desk, given, law.subject, named(desk, law))
    is_a_tail = len(waited) == 1 and waited[0].high is sympy.oo and waited[0].low.is_finite is not False
    return waited[0].low - _support(desk, law)[0] if is_a_tail else None


def _support(desk: Desk, law: Known) -> tuple[Expr, Expr]:
    return ends_of(law.family, named(desk, law).arguments)


def by_known_law(goal: Prob, desk: Desk) -> list[Rewrite] | None:
    # A variable needs no side calculation, as a function of it would.
    for subject in sorted(subjects(goal.event), key=lambda own: _is_shifted(desk, own)):
        if (law := known_law(desk, subject, goal.given) or posterior_law(desk, subject, goal.given)) is None:
            continue
        found = ranges(desk, goal.event, subject, own := named(desk, law))
        lines = []
        if not is_plain(goal.event, subject) and found:
            plain = Prob(as_event(desk, subject, found, own, goal.event), goal.given)
            lines.append(rules.same_event(plain, words=("the same event, in terms of ", subject)))
        if not found or found == [Range(-sympy.oo, sympy.oo)]:
            words = (*law.words, ", so this ", "always" if found else "never", " holds")
            return [rules.known(ONE if found else ZERO, words=words, facts=law.facts, premises=law.premises)]
        return [*lines, *_from_law(desk, law, found, goal)]
    return None


def _is_shifted(desk: Desk, subject: Expr) -> bool:
    line = desk.values.weights(subject)
    return bool(line and (line[0] != 0 or (len(line[1]) == 1 and 1 not in line[1].values())))


def _cited(law: Known, term: Expr, *words: object) -> Rewrite:
    return rules.known(term, words=(*law.words, *words), facts=law.facts, premises=law.premises)


def _from_law(desk: Desk, law: Known, found: list[Range], goal: Prob) -> list[Rewrite]:
    if law.family in ("Normal", "Lognormal"):
        return standardised(desk, law, found)
    own, points = named(desk, law), all(low == high for low, high in found)
    if "tail" in FAMILIES[law.family].known and not points and not desk.by_definition:
        return [_by_tails(desk, law, found, goal)]
    first, last = _support(desk, law)
    closed = [Range(first if a.is_infinite else a, last if b.is_infinite else b) for a, b in found]
    if law.family == "UniformReal":
        lengths = add(_length(desk.spelt(low), desk.spelt(high)) for low, high in closed)
        share = without_ones(Ratio(lengths, _length(*law.arguments)))
        return [_cited(law, share, ", so this is a share of the length")]
    if law.family == "Uniform":
        counts = (sympy.Add(*(high - low + 1 for low, high in closed)), last - first + 1)
        return [_cited(law, Ratio(*map(desk.spelt, counts)), ", so this is a share of its values")]
    if not own.is_continuous:
        return _by_mass(desk, law, closed, goal, first)
    x = desk.new_letter(law.subject, "stuvx")
    body = desk.neat(law.formula("mass", x))
    area = add(Integral(body, x, desk.spelt(low), desk.spelt(high)) for low, high in closed)
    return [_cited(law, area, "; the area under its density")._replace(rule=rules.by_density)]


def _length(low: Expr, high: Expr) -> Expr:
    return high if low == ZERO else subtract(high, low)


def _by_tails(desk: Desk, law: Known, found: list[Range], goal: Prob) -> Rewrite:
    step = int(not named(desk, law).is_continuous)

    def tail(end: Expr) -> Expr:
        return ONE if end.is_infinite else desk.neat(law.formula("tail", desk.spelt(end)))

    term = add(tail(low - step) if high.is_infinite else subtract(tail(low - step), tail(high)) for low, high in found)
    is_lower = found[0].low.is_infinite and not found[1:]
    if parameters(goal) and law.family == "Geometric":
        return _cited(law, term, ", which is above a whole number just when that many trials fail in a row")
    if parameters(goal):  # The formula in a letter would say the line again.
        return _cited(law, term, "; its distribution function" if is_lower else "; its tail")
    letter = Bound("k" if step else "x")
    formula = desk.neat(law.formula("tail", letter))
    prob = Prob(Compare((law.subject, letter), ("<=" if is_lower else ">",)), goal.given)
    return _cited(law, term, ", so ", prob, " = ", subtract(ONE, formula) if is_lower else formula)


def _by_mass(desk: Desk, law: Known, found: list[Range], goal: Prob, first: Expr) -> list[Rewrite]:
    own = named(desk, law)
    if found[-1].high is sympy.oo and (found[-1].low - first).is_Integer:
        starts, ends = [first, *(high + 1 for _, high in found[:-1])], [low - 1 for low, _ in found]
        others = [Range(low, high) for low, high in zip(starts, ends, strict=True) if high - low != -1]
        spelt = (Range(-sympy.oo if low == first != high else low, high) for low, high in others)
        line = rules.opposite(subtract(ONE, *(Prob(as_event(desk, law.subject, [r], own), goal.given) for r in spelt)))
        if not all((high - low).is_Integer and high - low < _FEW_TERMS for low, high in others):
            return [line]
        masses = subtract(ONE, *(_masses(desk, law, [part]) for part in others))
        return [line, _cited(law, masses, "; its mass function")]
    return [_cited(law, _masses(desk, law, found), "; its mass function")]


def _masses(desk: Desk, law: Known, found: Sequence[Range]) -> Expr:
    """A Poisson's terms share their exponential."""
    k, parts = desk.new_letter(law.subject, "kjmin"), list[Expr]()
    size = sympy.Add(*(high - low + 1 for low, high in found))
    is_shared = law.family == "Poisson" and size.is_Integer and 1 < size <= _FEW_TERMS

    def mass(place: Expr) -> Expr:
        if not is_shared:
            return law.formula("mass", place)
        return Ratio(Power(law.arguments[0], place), Call.of("factorial", place))

    for low, high in found:
        if (count := high - low + 1).is_Integer and count <= _FEW_TERMS:
            parts += (mass(desk.spelt(low + i)) for i in range(int(count)))
        else:
            parts.append(Summation(mass(k), k, desk.spelt(low), desk.spelt(high)))
    shared = [Call.of("exp", Negative(law.arguments[0]))] if is_shared else []
    return without_ones(desk.with_values(multiply((*shared, add(parts)))))


def by_symmetry(goal: Prob, desk: Desk) -> list[Rewrite] | None:
    """Continuous variables that are independent and alike are in each order with the same chance."""
    event, variables = goal.event, goal.event.variables
    if not isinstance(event, Compare) or desk.by_definition or not (laws := laws_apart(desk, variables, goal.given)):
        return None
    if len({named(desk, law) for law in laws}) > 1 or not named(desk, laws[0]).is_continuous:
        return None
    each, size = set(map(value_of, variables)), Number(fmpq(len(variables)))
    is_extreme = [isinstance(s, Call) and s.name in ("min", "max") and {*s.operands} == each for s in event.sides]
    if {*event.sides} == each and len(event.sides) == len(each) and {s[0] for s in event.operators} in ({"<"}, {">"}):
        share, what = Ratio(ONE, Call.of("factorial", size)), "each order is as likely"
    elif event.operators == ("=",) and any(is_extreme) and not each.isdisjoint(event.sides):
        share, what = Ratio(ONE, size), "each is as likely to be that one"
    else:
        return None
    words = ("by symmetry: ", *in_words(variables), f" are independent, alike and never tie, so {what}")
    return [rules.known(share, words=words, facts=desk.independences(variables))]


def by_racing(goal: Prob, desk: Desk) -> list[Rewrite] | None:
    """Which of two independent waits ends first, by conditioning on one of them."""
    event = goal.event
    if not isinstance(event, Compare) or event.operators not in (("<",), ("<=",), (">",), (">=",), ("=",)):
        return None
    if event.sides != tuple(map(value_of, event.variables)) or desk.by_definition:
        return None
    laws, (sign,) = laws_apart(desk, event.variables, goal.given), event.operators
    if len({law.family for law in laws}) != 1 or "tail" not in FAMILIES[laws[0].family].known:
        return None
    if _support(desk, laws[0]) != _support(desk, laws[1]):  # A tail's formula holds only in its own range.
        return None
    (first, second), sign = (laws, TURNED[sign]) if sign[0] != ">" else (laws[::-1], sign)
    x, own = desk.new_letter(first.subject, "x"), named(desk, first)
    if own.is_continuous and sign == "=":
        return None
    at = Compare((first.subject, x), "=")
    weight = Density("pdf", (Random(at),), goal.given) if own.is_continuous else Prob(at, goal.given)
    end = less(x, ONE) if sign == ">=" and not own.is_continuous else x
    chance = second.formula("mass", x) if sign == "=" else second.formula("tail", end)
    ends = [desk.spelt(end) for end in _support(desk, first)]
    total = Integral if own.is_continuous else Summation
    plan = total(multiply((Prob(Compare((second.subject, x), (sign,)), goal.given), weight)), x, *ends)
    words = ("total probability over ", first.subject, ", which is independent of ", second.subject)
    numbers = total(multiply(map(desk.neat, (chance, first.formula("mass", x)))), x, *ends)
    return [
        rules.over_cases(plan, words=words, facts=desk.independences(event.variables)),
        rules.known(numbers, words=(*second.words, ", and ", *first.words), facts=(*first.facts, *second.facts)),
    ]


def by_putting_in(goal: Prob, desk: Desk) -> list[Rewrite] | None:
    """`X = 1, X + Y = 4` is `X = 1, Y = 3`."""
    fixed, rest = fixed_by(goal.event)
    if not fixed or len(rest) != 1 or not isinstance(test := rest[0], Compare) or test.operators != ("=",):
        return None
    if any(isinstance(v.domain, Reals) for v in goal.event.variables) or fixed.keys().isdisjoint(test.variables):
        return None
    gap = rewrite(subtract(*test.sides), {value_of(variable): value for variable, value in fixed.items()}.get)
    if not (line := desk.values.weights(gap)) or len(line[1]) != 1:
        return None
    constant, ((variable, weight),) = line[0], line[1].items()
    if weight not in (1, -1):
        return None
    solved = Compare((value_of(variable), desk.spelt(sympy.expand(-constant * weight))), "=")
    event = all_of((solved if part is test else part for part in conjuncts(goal.event)), commas=True)
    return [rules.same_event(Prob(event, goal.given))]


def by_likelihood(goal: Prob | Density, desk: Desk) -> list[Rewrite] | None:
    """Independent observations of named distributions: the product of their masses, or of their densities."""
    is_density = isinstance(goal, Density)
    fixed, rest = fixed_by(all_of(own.event for own in goal.operands) if is_density else goal.event)
    laws = [] if rest else laws_apart(desk, list(fixed), goal.given)
    if not laws or any(named(desk, law).is_continuous != is_density for law in laws) or desk.value(goal) == ZERO:
        return None
    if random_variables(*fixed.values()):
        return None
    masses = (desk.neat(law.formula("mass", value)) for law, value in zip(laws, fixed.values(), strict=True))
    if len({law.words[2:] for law in laws}) == 1:
        each: Words = ("each", *laws[0].words[1:])
    else:
        each = tuple(word for i, law in enumerate(laws) for word in (*[", "] * bool(i), *law.words))
    given = (" given ", goal.given) if goal.given is not TRUE else ()
    words = (*in_words(list(fixed)), " are independent", *given, "; ", *each)
    return [rules.apart(multiply(masses), words=words, facts=desk.facts(fixed))]


METHODS = (by_forgetting, by_known_law, by_symmetry, by_racing, by_putting_in, by_likelihood)
