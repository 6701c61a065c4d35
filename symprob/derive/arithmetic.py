"""From a line of numbers to its result, in the form that serves a reader best."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice

from flint import fmpq

from symprob.derive.layers import MAX_NODES, has_decimals, is_short, layers, term_by_term, with_plain_bases
from symprob.derive.neatening import length, neatened, respelt, without_ones
from symprob.derive.rules import general
from symprob.limits import check_time
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Derivation, Rewrite
from symprob.terms.evaluation import evaluate
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    Alpha,
    Call,
    Compound,
    Expect,
    Expr,
    Label,
    Negative,
    Number,
    Power,
    Product,
    Ratio,
    Series,
    Sum,
    Vector,
    add,
    multiply,
    nodes,
    parameters,
    quantities,
    rewrite,
)
from symprob.terms.facts import Relation
from symprob.terms.functions import FUNCTIONS
from symprob.terms.printer import CODE
from symprob.terms.rows import entries, is_scaled, rows_in
from symprob.terms.writing import as_number, decimal, is_long, number, over, tidy, total_of, uses_decimals, written

_MAX_LINES = 3
# A long result stays a formula, if that has no more numbers than this.
_MAX_KEPT = 16
_MAX_TOTAL = 10**4


def over_one_total(terms: Sequence[Expr]) -> Expr:
    """A sum of counts, each over the same total, as one fraction."""
    pairs = [count_and_total(term) for term in terms]
    totals = {pair and pair[1] for pair in pairs}
    if len(terms) < 2 or len(totals) > 1 or None in totals:
        return add(terms)
    return Ratio(add(pair[0] for pair in pairs if pair), totals.pop())


def count_and_total(term: Expr) -> tuple[Expr, Expr] | None:
    if isinstance(term, Ratio):
        return term.args[0], term.args[1]
    if isinstance(term, Number) and "/" in term.text:
        top, bottom = (number(fmpq(part)) for part in term.text.split("/"))
        return top, bottom
    return None


def _is_worth_keeping(formula: Expr) -> bool:
    if not formula.has(Power, Call, Series) or quantities(formula):
        return False
    numbers = [node for node in islice(nodes(formula), MAX_NODES) if isinstance(node, Number)]
    return len(numbers) <= _MAX_KEPT and all(is_short(node.value, "." in node.text) for node in numbers)


def with_tallies(term: Expr) -> Expr:
    """With fractions as they were before they were reduced, if that puts all those in the line over one total."""
    if isinstance(term, Vector):
        return Vector(*(with_tallies(entry) if entry.args else entry for entry in term.args))
    fractions = [node for node in map(as_number, nodes(term)) if isinstance(node, Number) and node.value.q > 1]
    if len(fractions) < 2 or not any(node.tally for node in fractions):
        return term
    if any(isinstance(node, Product) and sum(part in fractions for part in node.args) > 1 for node in nodes(term)):
        return term
    totals = {(node.tally or node.text).partition("/")[2] for node in fractions}
    if len(totals) > 1 or len(totals.pop()) > 2 * max(len(node.text.partition("/")[2]) for node in fractions) + 1:
        return term
    return rewrite(term, lambda x: Number(x.value, x.tally) if isinstance(x, Number) and x.tally else None)


def exact(term: Expr) -> Expr:
    """The value of a term that has no α, in its shortest usual form."""
    return Vector(*map(exact, term.args)) if isinstance(term, Vector) else tidy(evaluate(term))


def _simplest(term: Expr, decimals: bool) -> Expr:
    if isinstance(term, Vector):
        keys = [(entry.text, entry.tally) if type(entry) is Number else id(entry) for entry in term.args]
        distinct = dict(zip(keys, term.args, strict=True))  # A long row often has few values.
        done = {key: _simplest(x, decimals or (isinstance(x, Number) and "." in x.text)) for key, x in distinct.items()}
        return Vector(*map(done.__getitem__, keys))
    if isinstance(term, Call) and term.name not in FUNCTIONS:
        return Call.of(term.name, *(written(evaluate(operand).expand(), decimals) for operand in term.operands))
    if isinstance(term, Product) and isinstance(term.args[0], Alpha):
        return Product(term.args[0], _simplest(multiply(term.args[1:]), decimals))
    if isinstance(term, Number) and decimals and ("." in term.text or "%" in term.text):  # 0.10 stays as it was typed.
        return term
    if isinstance(count := as_number(term), Number) and "/" in count.text and count.value.q > 1 and not decimals:
        return Number(count.value, None, count.tally or count.text)
    check_time(5)
    if quantities(term):  # An unknown probability: collect its terms, as for an equation.
        parts = [
            written(evaluate(part).expand(), decimals) for part in (term.args if isinstance(term, Ratio) else [term])
        ]
        return min(
            term, Ratio(*parts) if parts[1:] else parts[0], written(exact(term), decimals), key=_size_with_unknowns
        )
    value = exact(term)
    result = written(value, decimals)
    if value.is_number:  # √2.1 is not improved by 0.1 √210.
        is_plain = value.is_Rational or not all(isinstance(node, Compound | Number | Label) for node in nodes(term))
        return result if is_plain or (len(CODE(result)) + 2 < len(CODE(term)) and not uses_decimals(term)) else term
    # SymPy's form of a formula may be no better than the one that the rules gave, which shows where it comes from.
    neat, result = neatened(term, decimals), respelt(result, term)
    return neat if _is_collected(neat) and isinstance(result, Sum) else min(neat, result, key=_length_and_letters)


def _is_collected(term: Expr) -> bool:
    """Whether it is a sum that has no brackets, and no two terms alike."""
    if not isinstance(term, Sum) or any(part.has(Sum, Ratio) for part in term.args):
        return False
    return bool((value := evaluate(term)).is_Add and len(value.args) == len(term.args))


def _length_and_letters(term: Expr) -> tuple[int, int]:
    return length(term), sum(node.is_Symbol for node in nodes(term))


def _is_unwieldy(result: Expr, decimals: bool) -> bool:
    """Whether a reader is better served by the formula that it came from."""
    size = result.args[0] if isinstance(result, Negative) else result
    return isinstance(size, Number) and (is_long(size.value) or (decimals and not is_short(size.value, decimals)))


def _unbracketed(term: Expr) -> str:
    """`(1/3) × 2` and `1/3 × 2` are one line."""
    return re.sub(r"(?<![\w/^] )\((\d+/\d+)\)(?![\^!])", r"\1", CODE(term))


def _size_with_unknowns(term: Expr) -> tuple[int, int]:
    return len(quantities(term)), sum(isinstance(node, Ratio) for node in nodes(term)) + _size(term) // 3


def _size(term: Expr) -> int:
    return sum(not isinstance(node, Sum | Negative) for node in nodes(term))


def work_out(goal: Expr, term: Expr, decimals: bool | None = None) -> list[Rewrite]:
    """From numbers put in to their result. Beyond a few lines, the early ones go inside the next."""
    decimals = uses_decimals(term) if decimals is None else decimals
    lines, final = _stages(goal, term, decimals)
    rewrites = list(map(general.arithmetic, lines[1:]))
    if final != lines[-1] and not (parameters(final) and identity(final) == identity(lines[-1])):
        symbolic = any(not isinstance(node, Number | Compound | Alpha | Label) for node in nodes(lines[-1]))
        rewrites.append((general.simplifying if symbolic else general.arithmetic)(final))
    pairs = zip(rewrites, lines, strict=False)
    rewrites = [
        new for new, old in pairs if len(old.args) > MAX_NODES or _unbracketed(new.expression) != _unbracketed(old)
    ]
    if len(rewrites) > _MAX_LINES:
        rewrites[: 1 - _MAX_LINES] = [
            rewrites[-_MAX_LINES]._replace(inside=(Derivation(goal, rewrites[:-_MAX_LINES]),))
        ]
    if is_scaled(term):
        rewrites.append(_normalization(goal, (rewrites[-1].expression if rewrites else term).args[1].args))
    return rewrites


def _stages(goal: Expr, term: Expr, decimals: bool) -> tuple[list[Expr], Expr]:
    """The lines from the term on, and the form of the result."""
    lines = layers(term, decimals, is_asked=term == goal)
    last, is_worked = lines[-1], bool(lines[1:])
    final = last if _is_finished(last, is_worked=is_worked) else _simplest(last, decimals)
    # If the last line is the result in another spelling, the result can take its place.
    before = lines[:-1] if is_worked and all(isinstance(as_number(x), Number) for x in entries(last)) else lines
    is_mixed = is_worked and not decimals and not is_scaled(term) and has_decimals(term)
    if is_mixed and has_decimals(short := _in_decimals(final)):
        return lines[:-1] if all(isinstance(entry, Number) for entry in entries(last)) else lines, short
    if not isinstance(last, Number):
        is_stuck = isinstance(final, Number) and isinstance(last, Product) and last.has(Power)
        if (is_big := _is_unwieldy(final, decimals)) or is_stuck:
            # One power, as in 1 − 0.97^100, needs no line of its own.
            powers = sum(isinstance(node, Power) for node in islice(nodes(without_ones(term)), MAX_NODES))
            if is_worked and powers != 1 and (added := term_by_term(term, decimals)) != term:
                return [term, added], final
            formula = _formula(goal, term, decimals) if is_big else None
            return [term], final if formula is None else formula
    if isinstance(goal, Expect):  # Only a probability is a count over a total.
        final = Number(final.value, final.text) if isinstance(final, Number) else final
    elif isinstance(final, Vector) and not decimals and final != term and (counts := _as_counts(final.args)):
        return before, Vector(*counts)
    if is_worked and isinstance(last, Compound) and not is_scaled(term) and final != last:
        lines[-1] = _each(last, decimals)
    return lines, final


def _formula(goal: Expr, term: Expr, decimals: bool) -> Expr | None:
    """What stands for a result of too many digits: the term, or a much shorter form whose numbers can be traced."""
    if (plain := with_plain_bases(term, decimals)) != term and _is_worth_keeping(plain):
        return plain
    if term == goal or not _is_worth_keeping(neat := neatened(term, decimals)):
        return None
    is_traceable = neat == without_ones(term) or isinstance(neat, Ratio)
    return neat if is_traceable and 3 * len(CODE(neat)) < 2 * len(CODE(term)) else term


def _in_decimals(result: Expr) -> Expr:
    """What came from decimals and fractions together is a decimal, where it has a short one."""
    if isinstance(result, Vector | Negative):
        return result.func(*map(_in_decimals, result.args))
    return Number(result.value, text) if isinstance(result, Number) and (text := decimal(result.value, 6)) else result


def _as_counts(rows: Sequence[Expr]) -> list[Expr]:
    """The rows of a distribution over one total, to be added and compared: theirs, or else the largest denominator."""
    if not all(isinstance(row, Number) and row.value.q < _MAX_TOTAL for row in rows):
        return []
    totals = {int(row.tally.partition("/")[2]) for row in rows if row.tally not in (None, row.text)}
    bottom = min(totals) if totals else max(row.value.q for row in rows)
    if len(totals) > 1 or not (totals or rows[2:]) or any(bottom % row.value.q for row in rows):
        return []
    return [over(row.value, bottom) if row.value.q > 1 else row for row in rows]


def _is_finished(term: Expr, *, is_worked: bool) -> bool:
    """Whether a simpler form would serve no reader: it is a decimal, a percentage, or weights that α will scale."""
    if is_scaled(term):
        return all(isinstance(weight, Number) for weight in rows_in(term) or [None])
    return is_worked and isinstance(term, Number) and ("%" in term.text or "." in term.text)


def _each(term: Expr, decimals: bool) -> Expr:
    """Neatened row by row. A line that still has a probability in it is left alone."""
    if isinstance(term, Vector):
        return Vector(*(_each(entry, decimals) for entry in term.args))
    return term if quantities(term) else neatened(term, decimals)


def _normalization(goal: Expr, weights: Sequence[Expr]) -> Rewrite:
    decimals = uses_decimals(*weights)
    total = total_of(weights)
    shares = [exact(Ratio(weight, total)) for weight in weights]
    spelt = [written(share, decimals) for share in shares]
    if decimals and not all(isinstance(entry, Number) and "/" not in entry.text for entry in spelt):
        spelt = list(map(written, shares))
    top, _, bottom = total.text.partition("/") if isinstance(total, Number) else ("", "", "")
    inverse = Ratio(ONE, total)
    if bottom:
        inverse = Number(1 / total.value, f"{bottom}/{top}" if total.value.p > 1 else None)
    division = Derivation(goal, [general.dividing(weights, total)])
    words = Relation(ALPHA, "=", inverse), " makes the sum 1"
    return general.scaling(Vector(*spelt), words=words, inside=(division,))
