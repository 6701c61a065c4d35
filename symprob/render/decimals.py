"""Values and bounds in words, with their decimals."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Literal

import sympy

from symprob.render.blocks import Phrase
from symprob.render.rounding import ABOUT, EQUALS, has_long_number, readable, shortened
from symprob.render.style import Figures, Style
from symprob.terms.derived import Unknown
from symprob.terms.evaluation import TURNED, evaluate
from symprob.terms.expressions import (
    Call,
    Expr,
    Label,
    Negative,
    Number,
    Power,
    Product,
    Ratio,
    Series,
    Sum,
    Term,
    Vector,
    nodes,
    quantities,
)
from symprob.terms.facts import Fact, Relation, Whole
from symprob.terms.functions import FUNCTIONS, to_fmpq
from symprob.terms.lengths import says_little
from symprob.terms.outcomes import Outcome, linked, listed
from symprob.terms.printer import CODE, Printable, Sign
from symprob.terms.results import Result
from symprob.terms.rows import entries
from symprob.terms.writing import CANCELLING_DIGITS, approximate, decimal, uses_decimals, written

_ARITHMETIC = (Number, Sum, Negative, Product, Ratio, Power, Label, Series)
Form = Literal["exact", "both", "decimal"]
_SHORT = 13


def as_term(value: Printable) -> Printable:
    return written(value) if isinstance(value, sympy.Expr) else value


def as_derived(result: Result, style: Style) -> list[Printable]:
    """The value in each row of an exact answer, spelt as its derivation ends: in decimals, if it is worked in those."""
    ends = entries(result.steps[-1].expression) if style.detail != "answer" and result.steps else ()
    is_spelt = len(ends) == len(result.rows) and result.steps[-1].goal == result.question if ends else False
    return list(ends) if is_spelt else [as_term(row.outcome.value) for row in result.rows]


def number_in(term: object) -> Expr | None:
    """The number that a term comes to. A distribution, a set or an event is never evaluated."""
    if not isinstance(term, sympy.Expr):
        return None
    for node in nodes(term):
        is_function = isinstance(node, Call) and node.name in FUNCTIONS
        if node.is_Symbol or (isinstance(node, Term) and not is_function and not isinstance(node, _ARITHMETIC)):
            return None
    value = evaluate(term)
    return value if value.is_number and value.is_finite is not False else None


def figures(value: Expr, digits: int = 3, unit: str = "", *, rounds: bool = False) -> tuple[Expr, bool]:
    """A number as a decimal, and whether that is exact. A short one is given whole, unless it `rounds`."""
    near = value if value.is_Rational else sympy.Rational(value.evalf(40, maxn=CANCELLING_DIGITS))
    size, close = -value if near < 0 else value, to_fmpq(abs(near))
    ending = decimal(close, max(6, digits)) if size.is_Rational and size < 10**9 else None
    if rounds and ending and "." in ending and len(ending.replace(".", "").lstrip("0")) > digits:
        ending = None
    # `approximate` gives a large number more digits than were asked for.
    places = len(str(close.floor())) if rounds and 1 <= close < 10**9 else 0
    text = ending or approximate(size / 10**places, digits)
    shown = Figures(close, (f"{Decimal(text).scaleb(places):f}" if places and not ending else text) + unit)
    return Negative(shown) if near < 0 else shown, ending is not None


def valued(term: Printable, style: Style, working: Expr | None = None) -> Phrase:
    """A sign and the exact value, and its decimal where that says something more.

    A fraction of many digits says less than the numbers that it came from, so after such `working` it is left out.
    """
    if isinstance(term, Call) and term.name == "interval" and style.numbers != "fractions":
        return (EQUALS, term, *_ends_in_decimals(term, style))
    parts = term.args if isinstance(term, Vector) else [term]
    plain = all(isinstance(entry, Number) and "/" not in entry.text and len(entry.text) < 16 for entry in parts)
    is_long = has_long_number(term if working is None else shortened(term, replace(style, in_decimals=False)))
    if (plain or style.numbers == "fractions") and not is_long:
        return EQUALS, term
    numbers = {entry: number_in(entry) for entry in dict.fromkeys(parts)}  # A long row often has few values.
    values = [value for value in numbers.values() if value is not None]
    if len(values) < len(numbers) or all(value.is_Integer and abs(value) < 10**15 for value in values):
        return EQUALS, term
    spelt = {entry: figures(value, style.digits) for entry, value in zip(numbers, values, strict=True)}
    digits, exact = zip(*map(spelt.__getitem__, parts), strict=True)
    shown = Vector(*digits) if isinstance(term, Vector) else digits[0]
    tail = EQUALS if all(exact) else ABOUT, shown
    is_long = is_long or (working is not None and style.detail != "full" and _says_less(parts, working, style))
    is_same = all(CODE(own) == CODE(entry) for entry, (own, _) in spelt.items())
    return tail if is_long or style.numbers == "decimals" or is_same else (EQUALS, term, *tail)


def _ends_in_decimals(interval: Call, style: Style) -> Phrase:
    """Where an end has a logarithm or the like in it."""
    ends = [end for end in map(number_in, interval.operands) if end is not None]
    if len(ends) < 2 or not any(end.has(sympy.Function, sympy.pi) for end in ends):
        return ()
    return ABOUT, Call.of("interval", *(figures(end, style.digits)[0] for end in ends))


def _says_less(results: Sequence[Printable], working: Expr, style: Style) -> bool:
    in_decimals = style.in_decimals or uses_decimals(working)
    return (
        not quantities(working) and not working.has(Unknown) and any(says_little(part, in_decimals) for part in results)
    )


def form_for(results: Sequence[Expr], working: Sequence[Expr], style: Style, *, ends: bool, in_table: bool) -> Form:
    """How to spell a column of results, all alike. One that `ends` an answer has its decimals too."""
    if style.detail != "full" and style.numbers != "fractions":
        is_wide = in_table and any(len(CODE(result)) > _SHORT - 3 * (ends and style.in_decimals) for result in results)
        kept = replace(style, in_decimals=False) if ends else style  # A later part may cite an answer as it stands.
        is_long = (ends or in_table) and any(has_long_number(shortened(result, kept)) for result in results)
        fractions = (x.value for x in results if isinstance(x, Number) and "/" in x.text and in_table and not ends)
        is_mixed = style.in_decimals and any(x.p > 1 and x.q >= 100 for x in fractions)
        if is_wide or is_long or is_mixed or (ends and working and _says_less(results, Vector(*working), style)):
            return "decimal"
    return "both" if ends else "exact"


def worked(stages: Sequence[Expr], style: Style, room: int, form: Form) -> Phrase:
    """The stages of a calculation on one line, each after its sign. Those in the middle are shown if they have room."""
    spellings = {re.sub("[()]", "", CODE(stage)): stage for stage in stages}
    result = stages[-1]
    working = [shortened(stage, style) for stage in spellings.values() if stage is not result]
    if style.detail != "full":
        first = 1 + sum(bool(quantities(stage)) for stage in working)
        middle = [stage for stage in working[first:] if not has_long_number(stage) and not _is_reduced(stage)]
        while middle and (form == "decimal" or _length(*working[:first], *middle, result) > room):
            del middle[0]
        working = [*working[:first], *middle]
    value: Phrase = valued(result, style) if form == "both" else (EQUALS, shortened(result, style))
    if form == "decimal" and room and not working and len(CODE(result)) < _SHORT - 3:
        value = valued(result, style)
    elif form == "decimal" and (size := number_in(result)) is not None:
        digits, is_exact = figures(size, style.digits)
        value = EQUALS if is_exact else ABOUT, digits
    if any(map(has_long_number, working)):  # What follows a rounded stage is not equal to it.
        value = ABOUT, value[-1]
    return readable((*(word for stage in working for word in (EQUALS, stage)), *value))


def _is_reduced(stage: Expr) -> bool:
    """A row that is finished before the others may be put back over their total."""
    return isinstance(stage, Number) and stage.text == str(stage.value)


def _length(*stages: Expr) -> int:
    return sum(len(CODE(stage)) + 3 for stage in stages)


def rounded(outcome: Outcome, style: Style) -> Phrase:
    """An approximate outcome. Its decimals are never respelt as fractions."""
    terms = [as_term(term) for term in ((outcome.value,) if outcome.value is not None else outcome.bounds or ())]
    numbers = {node for term in terms if isinstance(term, Term) for node in nodes(term) if isinstance(node, Number)}
    spellings = {number: number.text for number in numbers}
    for digits in range(style.digits, _SHORT) if style.trims else ():
        short = {number: CODE(figures(evaluate(number), digits, rounds=True)[0]) for number in numbers}
        if len(set(short.values())) == len(short):  # The ends of a narrow interval must stay apart.
            spellings = {number: min(short[number], number.text, key=len) for number in numbers}
            break
    kept = {number: Figures(number.value, text) for number, text in spellings.items()}
    return ABOUT, *linked(((term.xreplace(kept) if isinstance(term, Term) else term,) for term in terms), (" to ",))


def between(term: Printable, outcome: Outcome, style: Style, decimals: bool = False) -> Phrase:
    """`3/10 ≤ P(a) ≤ 3/5 (0.3 to 0.6)`, or nothing if there is no bound."""
    if outcome.bounds is None:
        return ()
    low, high = outcome.bounds
    first, second = (Sign("<=" if closed else "<") for closed in outcome.attained or (True, True))
    if low.is_finite and high.is_finite and low.is_number and high.is_number and any(map(has_long_number, (low, high))):
        start, stop = (figures(end, style.digits)[0] for end in (low, high))
        return start, first, term, second, stop, " (rounded)"
    if decimals and style.numbers == "both" and all(x.is_Rational and decimal(to_fmpq(abs(x))) for x in (low, high)):
        return written(low, decimals), first, term, second, written(high, decimals)
    below, above = (written(low), first) if low.is_finite else (), (second, written(high)) if high.is_finite else ()
    words: Phrase = (*below, term, *above) if below or above else ()
    if below and above and not (low.is_Integer and high.is_Integer) and style.numbers != "fractions":
        (start, stop), exact = zip(figures(low, style.digits), figures(high, style.digits), strict=True)
        if style.numbers == "both" or not all(exact):
            words += (" (" if all(exact) else " (about ", start, " to ", stop, ")")
    return words


def conditions(facts: Sequence[Fact]) -> Phrase:
    """`0 < p` and `p ≤ 1` read as one, and `2 ≤ n` alone as `n ≥ 2`."""
    wholes: list[Phrase] = [(fact.term,) for fact in facts if isinstance(fact, Whole)]
    parts: list[Phrase] = []
    rest = list(facts)
    while rest:
        fact = rest.pop(0)
        if isinstance(fact, Whole):
            rest = [other for other in rest if not isinstance(other, Whole)]
            parts.append((*listed(wholes), " are whole numbers" if wholes[1:] else " is a whole number"))
        elif isinstance(fact, Relation) and (above := _upper_end(fact, rest)):
            rest.remove(above)
            parts.append((*_from_below(fact), Sign(above.operator), above.right))
        elif isinstance(fact, Relation) and number_in(fact.left) is not None:
            parts.append((Relation(fact.right, TURNED[fact.operator], fact.left),))
        else:
            parts.append((fact,))
    return listed(parts)


def _from_below(fact: Relation) -> Phrase:
    return (fact if "<" in fact.operator else Relation(fact.right, TURNED[fact.operator], fact.left),)


def _upper_end(fact: Relation, later: Sequence[Fact]) -> Relation | None:
    """The next condition, if it bounds from above what this one bounds from below."""
    middle = fact.right if "<" in fact.operator else fact.left if ">" in fact.operator else None
    following = later[0] if later else None
    is_upper = isinstance(following, Relation) and "<" in following.operator and following.left == middle
    return following if isinstance(following, Relation) and is_upper and number_in(middle) is None else None
