"""A value in a sentence."""

from __future__ import annotations

import sympy

from symprob.errors import InputError
from symprob.model.knowledge import Knowledge
from symprob.notes.options import Options
from symprob.render import decimals as values
from symprob.render.blocks import Phrase
from symprob.render.describe import Describer
from symprob.terms.expressions import Expr, Prob, Vector
from symprob.terms.facts import Relation
from symprob.terms.outcomes import say
from symprob.terms.printer import Printable
from symprob.terms.results import Result


def stated(result: Result, knowledge: Knowledge) -> Expr | None:
    """The value as it is spelt in a fact, if the question only asks for that fact again."""
    question = result.question
    if result.assumptions or result.heading or not isinstance(question, sympy.Expr):
        return None
    for fact in knowledge.facts:
        if isinstance(fact, Relation) and fact.operator == "=" and fact.table is None:
            both = isinstance(fact.left, Prob) and isinstance(question, Prob)
            same = fact.left.identity == question.identity if both else fact.left == question
            if same and values.number_in(fact.right) is not None:
                return fact.right
    return None


def inline_value(result: Result, options: Options, spelt: Expr | None) -> Phrase:
    """Exact unless `decimals` or `percent` is asked for: then the sentence is the place to say "about"."""
    if result.picture is not None and not result.steps:
        raise InputError("a picture needs a block of its own")
    if result.status in ("proved", "refuted"):
        return (result.status,)
    if result.status == "approximate":
        return values.rounded(result.outcome, options.style)[1:]
    if result.status != "exact":
        why = say(result.outcome.why)
        raise InputError(f"this has no single value: it is {result.status}" + f" ({why})" * bool(why))
    if "both" in options.words:
        return Describer(options.style).value(result)[1:]
    if result.rows:
        return (Vector(*(_shown(row.outcome.value, options, None) for row in result.rows)),)
    return (_shown(result.outcome.value, options, spelt),)


def _shown(value: Printable, options: Options, spelt: Expr | None) -> Printable:
    term, style = values.as_term(value), options.style
    number = values.number_in(term)
    if number is None:
        if options.words & {"percent", "decimals"}:
            raise InputError(f"this is not a number, but {say((term,))}")
        return term
    if "percent" in options.words:
        return values.figures(100 * number, style.digits, "%", rounds=options.rounds)[0]
    digits, is_exact = values.figures(number, style.digits, rounds=options.rounds)
    if style.numbers == "decimals" or options.rounds:
        return digits
    return spelt if spelt is not None else digits if is_exact and style.numbers != "fractions" else term
