"""The decimals that a reader takes from a table or a calculator on the way to an answer."""

from __future__ import annotations

from collections.abc import Callable

import sympy
from flint import fmpq

from symprob.render.blocks import Phrase
from symprob.render.decimals import figures, number_in
from symprob.render.rounding import ABOUT
from symprob.render.style import Figures, Style
from symprob.terms.evaluation import evaluate
from symprob.terms.expressions import Call, Expr, Negative, Number, Term, nodes, rewrite
from symprob.terms.functions import to_fmpq

_PLACES = {"Phi": 4, "Phiinv": 3}
_MORE_PLACES = 3


def with_table_values(answer: Phrase, style: Style) -> Phrase:
    """`= 1 − Φ(2) ≈ 1 − 0.9772 ≈ 0.0228`. A z that is no short decimal is rounded first."""
    term = answer[1]
    if (
        len(answer) != 4
        or answer[2] is not ABOUT
        or not isinstance(term, Term)
        or not any(map(_is_tabled, nodes(term)))
    ):
        return answer
    if (value := number_in(term)) is None or (isinstance(term, Call) and term.name != "Phi"):
        return answer
    for more in range(_MORE_PLACES + 1):  # A far tail needs more places than a table has.
        scores, values = (rewrite(term, _to_places(more, change)) for change in (_score, _value))
        if abs(near := evaluate(values) / value - 1).is_comparable and abs(near) * 2 * 10 ** (style.digits - 1) < 1:
            stages = [scores] * (scores != term) + [values] * (len(list(nodes(values))) > 2)
            return (*answer[:2], *(word for stage in stages for word in (ABOUT, stage)), *answer[2:])
    return answer


def with_size(value: Phrase, style: Style) -> Phrase:
    """For the end of a side calculation, such as `1 − exp(−2)`, whose size cannot be seen."""
    term = value[-1]
    if style.numbers == "fractions" or not isinstance(term, Term):
        return value
    is_opaque = any(isinstance(node, Call) and node.name in ("exp", "log", *_PLACES) for node in nodes(term))
    size = number_in(term) if is_opaque else None
    return value if size is None or size.is_Rational else (*value, ABOUT, figures(size, style.digits + 1)[0])


def _is_tabled(node: Expr) -> bool:
    return isinstance(node, Call) and node.name in _PLACES


def _to_places(more: int, change: Callable[[Call, int], Expr]) -> Callable[[Expr], Expr | None]:
    return lambda node: change(node, more) if _is_tabled(node) else None


def _score(call: Call, more: int) -> Expr:
    (z,) = call.operands
    is_short = call.name != "Phi" or (isinstance(z, Number) and "/" not in z.text)
    return call if is_short else Call.of("Phi", _decimal(evaluate(z), 3 + more))


def _value(call: Call, more: int) -> Expr:
    return _decimal(evaluate(call), _PLACES[call.name] + more)


def _decimal(value: Expr, places: int) -> Expr:
    units = int((abs(near := to_fmpq(sympy.Rational(value.evalf(30)))) * 10**places + fmpq(1, 2)).floor())
    digits = str(units).rjust(places + 1, "0")
    size = Figures(fmpq(units, 10**places), f"{digits[:-places]}.{digits[-places:]}")
    return Negative(size) if near < 0 else size
