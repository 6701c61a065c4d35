"""A value in a sentence."""

from __future__ import annotations

import re

import sympy

from symprob.api import Model
from symprob.errors import InputError
from symprob.language.statements import is_question
from symprob.language.variation import value_of
from symprob.model.knowledge import Knowledge
from symprob.model.questions import Evaluate
from symprob.notes.documents import Document
from symprob.notes.options import Options
from symprob.notes.pieces import Piece
from symprob.render import decimals as values
from symprob.render.blocks import Phrase
from symprob.render.describe import Describer
from symprob.render.style import Token
from symprob.terms.expressions import Expr, Number, Prob, Vector
from symprob.terms.facts import Relation
from symprob.terms.outcomes import say
from symprob.terms.printer import Printable
from symprob.terms.results import Result

_BLANK = "_" * 6
_TAKES_ONE = re.compile(r"(?:[\^_]|\\sqrt|\\[dt]?(?:frac|binom) ?(?:\w|\{[^{}]*\})?)$")
_RELATION = r"\\?(?:approx|sim|[lgn]eq?|to|in|q?quad|times|cdot|mid)"
_OPENS = re.compile(rf"(?:[$=<>(\[{{,:&|]|\\\\|\\begin\S*|\b{_RELATION})$")
_CLOSES = re.compile(rf"[$=<>)\]}},.;:&|+-]|\\[\\)\],;]|\\(?:end|right|text)|{_RELATION}\b")


def inline_words(
    document: Document, piece: Piece, model: Model, options: Options, hides: bool
) -> tuple[Phrase, str | None]:
    """The value, and the user's mark for a complement. A handout `hides` all but what is given."""
    varied = value_of(piece.code, model.values) if model.values else None
    if varied and varied.number is None:
        return (varied.name,), None
    statements = list(document.statements(model, piece, varied and varied.name))
    question = model.take(statements[0]) if len(statements) == 1 and is_question(statements[0]) else None
    if question is None:
        raise InputError("an inline value is one question, such as `P(a | b)`; facts go in a block")
    result = model.answer(question)
    result.verify()
    spelt = question.term if varied and isinstance(question, Evaluate) else _stated(result, model.knowledge)
    if varied and re.search(r"[^\W\d]\w+\(", piece.code):  # `choose(n, 2)` is more likely an answer than wording.
        spelt = None if hides else spelt
    words = _in_brackets(_value(result, options, spelt), document, piece)
    return (_BLANK,) if hides and spelt is None and "keep" not in options.words else words, result.complement


def _neighbours(document: Document, piece: Piece) -> tuple[str, str]:
    return document.text[max(piece.start - 20, 0) : piece.start].rstrip(), document.text[piece.end :][:20].lstrip()


def is_an_argument(document: Document, piece: Piece) -> bool:
    """Whether TeX would take only its first digit, as after `x^`."""
    is_tex = piece.in_math and document.kind != "typst"
    return is_tex and bool(_TAKES_ONE.search(_neighbours(document, piece)[0]))


def _in_brackets(words: Phrase, document: Document, piece: Piece) -> Phrase:
    """In the author's formula, a value must stay one thing: 2/3 under a power, or 4 after a 2."""
    before, after = _neighbours(document, piece)
    if not piece.in_math or words[1:] or isinstance(words[0], str | Vector) or before.endswith(("^", "_")):
        return words
    if is_an_argument(document, piece):
        return words
    if isinstance(words[0], Number) and "/" not in words[0].text:
        is_safe = not re.search(r"\d$|symprob[^`{]*(?:`|\{[^{}]*\})$", before)
    else:
        is_safe = bool(_OPENS.search(before) or (before[-1:] in "+-" and isinstance(words[0], Number)))
        is_safe &= bool(_CLOSES.match(after))
    return words if is_safe else (Token("sign", "("), *words, Token("sign", ")"))


def _stated(result: Result, knowledge: Knowledge) -> Expr | None:
    """The value as it is spelt in a fact, if the question only asks for that fact again."""
    question = result.question
    if result.assumptions or result.heading or not isinstance(question, sympy.Expr):
        return None
    for fact in knowledge.facts:
        if isinstance(fact, Relation) and fact.operator == "=" and fact.table is None:
            both = isinstance(fact.left, Prob) and isinstance(question, Prob)
            same = fact.left.identity == question.identity if both else fact.left == question
            is_typed = fact.span is None or not re.search(r"^[^(|]*[\w\]] *~", fact.span.text)  # A `~` only implies it.
            if same and is_typed and values.number_in(fact.right) is not None:
                return fact.right
    return None


def _value(result: Result, options: Options, spelt: Expr | None) -> Phrase:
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
