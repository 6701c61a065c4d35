"""The outcome of a term with derived numbers in it."""

from __future__ import annotations

from collections.abc import Callable

import sympy

from symprob.solve.derived.entropies import in_logarithms
from symprob.solve.derived.judges import DecidedError
from symprob.solve.derived.meanings import Meanings
from symprob.solve.problem import Judgement, exactly
from symprob.terms.derived import Effect, Information, LongRun
from symprob.terms.evaluation import evaluate
from symprob.terms.expressions import Expr, parameters, quantities
from symprob.terms.writing import tidy


def judged(
    meanings: Meanings, term: Expr, judge: Callable[[Expr], Judgement], value: Callable[[Expr], Expr | None]
) -> Judgement:
    """`judge` and `value` are the solver's, for plain terms."""
    try:
        plain, conditions = meanings.of(term)
    except DecidedError as error:
        return Judgement(error.outcome)
    parts = {part: value(part) for part in quantities(plain)}
    if None in parts.values():
        found = judge(plain)
        if found.outcome.status == "undefined" and term.has(Effect):
            found = Judgement(meanings.effects.with_unseen_rows(term))
    else:
        known = {name: value(name) for name in parameters(plain) if name in meanings.names.parameters.values()}
        whole = evaluate(plain, (parts | known).get)
        is_in_steps = any(isinstance(part, LongRun) and part.word == "P" for part in quantities(term))
        found = exactly(
            in_logarithms(whole)
            if term.has(Information)
            else whole
            if is_in_steps or whole.has(sympy.Max)
            else tidy(whole)
        )
    return found._replace(conditions=lambda: [*conditions, *found.conditions()])
