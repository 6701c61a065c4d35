"""What one written chain means: which of its sides are new names, and the terms that the others are."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import sympy

from symprob.errors import InputError, LimitError
from symprob.homework.densities import as_beta, is_density
from symprob.homework.marks import UnreadableError
from symprob.homework.reading.aliases import OWN, Abbreviations, Aliases, may_hold
from symprob.homework.reading.chains import Chain, Side, in_shares, plain_chains, without_running_totals
from symprob.homework.reading.clauses import Stance, Surroundings
from symprob.homework.reading.notation import EQUALITIES
from symprob.homework.reading.orders import in_order
from symprob.homework.reading.prose import Piece, Written
from symprob.homework.reading.references import DATE
from symprob.homework.reading.rows import by_rows
from symprob.homework.reading.scanner import CONNECTIVE
from symprob.homework.reading.subjects import with_sign, with_statistic
from symprob.model.independence import is_undecided
from symprob.model.questions import ProveFact
from symprob.terms.evaluation import evaluate
from symprob.terms.events import Each, conjuncts
from symprob.terms.expressions import Expr, Prob, Vector, probabilities, quantities, subtract
from symprob.terms.functions import UndefinedError
from symprob.terms.printer import CODE
from symprob.terms.writing import written

if TYPE_CHECKING:
    from symprob.homework.problem import Task

_SHORT_NAME = re.compile(r"(?<![\w.])\d*\.?\d*([^\W\d_](?:_?\d)?)(?![\w(\[])")
_CALL = re.compile(r"\b(?:P|Pr|E|Var|odds) ?(?:\([^()]*\)|\[[^\[\]]*\])")
_LETTER = re.compile(r"[^\W\d]")
_IN_WORDS = re.compile(r"(?:[^\W\d]\w*+(?![(\[])|[-+*/×·() ]|\d++(?!\.))+")


class ChainReader:
    """`unchecked` are the formulas in names of the student's own that may not hold. The sides on the `ambiguous`
    lines have a second reading."""

    def __init__(self, task: Task, known: Abbreviations) -> None:
        self.task, self.vocabulary, self.known = task, task.vocabulary, known
        self.aliases = Aliases(task, known)
        self.unchecked: list[Written] = []
        self.text = self.words = ""  # the answer, and its present section with the mathematics masked
        self.ambiguous: set[int] = set()
        self._waiting: list[tuple[Written, list[Piece]]] = []  # formulas in names that have no values yet

    def number_names(self) -> set[str]:
        return {*self.vocabulary.number_words, *self.known.numbers}

    def echoes(self) -> Iterator[Chain]:
        """The formulas that had to wait, now that their names may have values."""
        for found, pieces in self._waiting:
            if not any(map(self._lacks_a_value, pieces)):
                yield from self._by_rows(self._sides(pieces), replace(found, name=None, title="", echo=True))

    def may_name(self, word: str) -> bool:
        letters = len(word) == 2 and word not in self.known.numbers and all(c in self.known.numbers for c in word)
        taken = letters or word in self.vocabulary.number_words - {"α", "alpha"} or word in self.vocabulary.events
        return word.isidentifier() and not taken and not CONNECTIVE.fullmatch(word)

    def unknowns(self, chain: Written) -> set[str]:
        """Short names in an equation that have no meaning yet."""
        names = {name for piece in chain.pieces if len(chain.pieces) > 1 for name in _short_names(piece.text)}
        return {name for name in names if name not in self.known.numbers and self.may_name(name)}

    def chains(self, found: Written) -> Iterator[Chain]:
        if self._is_a_definition(found):
            return
        pieces = list(map(self._respelt, found.pieces))
        if pieces != found.pieces and self.vocabulary.is_identity(tuple(piece.text for piece in found.pieces)):
            return
        if any(OWN in piece.text for piece in pieces) and not may_hold(self.task, [p.text for p in found.pieces]):
            self.unchecked.append(found)
        pieces, names = self._without_new_names(pieces, found)
        if names and names[0].startswith(OWN):
            found.title = next(piece.text for piece in found.pieces if self._respelt(piece).text == names[0])
        elif found.name is None and found.pieces[0].text in names:
            found.name = names[0]
        unknown = [piece for piece in pieces if self._lacks_a_value(piece)]
        unknown += (piece for piece in pieces[:-1] if piece not in unknown and self._is_in_words(piece))
        pieces = [piece for piece in pieces if piece not in unknown]
        if len(found.pieces) > 1 and all(piece.relation in EQUALITIES for piece in found.pieces[1:]):
            other = pieces[:1] or [found.pieces[0]._replace(text=name) for name in names[:1]]
            self._waiting += [
                (found, [piece, end._replace(relation="=")]) for piece in unknown for end in other if OWN in piece.text
            ]
        elif unknown:
            return
        if not pieces:
            return
        try:
            sides = self._sides([pieces[0]._replace(relation=found.pieces[0].relation), *pieces[1:]])
        except UnreadableError:
            if _is_only_mentioned(found) or found.context.stance is Stance.WITHDRAWN:
                return
            raise
        if any(name in sides[0].text and name != sides[0].text for name in self.known.numbers if len(name) > 1):
            sides[0] = sides[0]._replace(guessed=True)  # `EY^2` may be a name of its own.
        sides = in_shares(sides, self.task.truth)
        try:
            parts = list(without_running_totals(sides, self.task.truth))
            for name in names:
                self.known.numbers[name] = parts[-1][0].term
                if quantities(parts[-1][0].term) and len(name) < 3:
                    self.known.fixed.add(name)
            for part in parts[:-1]:
                yield from self._by_rows(part, Written(found.pieces, context=Surroundings(stance=found.context.stance)))
            for part in plain_chains(with_statistic(self.task, with_sign(self.task, parts[-1], found), found)):
                yield from self._by_rows(part, found)
        except LimitError as error:
            raise UnreadableError(str(error), sides[0].line) from None

    def _is_a_definition(self, found: Written) -> bool:
        """Of an event or a variable, as in `A = total ≥ 9`. It claims nothing."""
        name = found.name or found.pieces[0].text
        if found.pieces[-1].text.startswith("{") and not any(_CALL.search(piece.text) for piece in found.pieces):
            return True  # a set of outcomes
        if not re.fullmatch(r"[A-Z]\d?", name) or any(_CALL.search(piece.text) for piece in found.pieces):
            return False
        is_compared = any(piece.relation not in EQUALITIES for piece in found.pieces[1:]) or found.pieces[0].relation
        is_alias = name in self.known.events and name not in self.known.numbers
        return (is_alias and bool(re.search(r"[^\W\d]", found.pieces[-1].text))) or bool(is_compared and name != "P")

    def _respelt(self, piece: Piece) -> Piece:
        if "(" not in piece.text and "[" not in piece.text:
            return piece
        text, guessed = self.aliases.respelt(piece.text)
        guessed = guessed or self.aliases.is_guessed(piece.text)
        return piece._replace(text=text, typed=piece.text, guessed=guessed) if text != piece.text or guessed else piece

    def _is_in_words(self, piece: Piece) -> bool:
        """A formula such as `hits / (hits + misses)`, which only says what the numbers after it are."""
        if not _IN_WORDS.fullmatch(piece.text) or OWN in piece.text or not re.search(r"[-+*/×·]", piece.text):
            return False
        names = re.findall(r"[^\W\d]\w*", piece.text)
        return (
            bool(names)
            and all(len(name) > 1 for name in names)
            and not self.vocabulary.is_readable(piece.text, self.known.numbers, self.known.events)
        )

    def _lacks_a_value(self, piece: Piece) -> bool:
        return OWN in piece.text and any(
            name not in self.known.numbers for name in re.findall(rf"{OWN}\d+", piece.text)
        )

    def _without_new_names(self, written: list[Piece], found: Written) -> tuple[list[Piece], list[str]]:
        """The sides that claim something, and the names that the chain gives to their value."""
        equation = all(piece.relation in "=≈" for piece in written[:2]) and len(written) > 1
        pieces: list[Piece] = []
        names: list[str] = []
        for i, piece in enumerate(written):
            is_new = piece.text not in self.known.numbers and piece.text != "α"
            renamed = i == 0 and (piece.text not in self.known.fixed or "let" in found.lead.split()[-1:])
            if (
                equation
                and self.may_name(piece.text)
                and (renamed or (is_new and (len(piece.text) < 3 or piece.text.startswith(OWN))))
            ):
                names.append(piece.text)
            else:
                pieces.append(piece if pieces or not names else piece._replace(relation=""))
        if names and len(pieces) == 1 and pieces[0].text.isalpha() and pieces[0].text not in self.number_names():
            return [], []  # `L = late`
        return pieces, names

    def _sides(self, pieces: list[Piece]) -> list[Side]:
        names = self.unknowns(Written(pieces))
        if len(names) == 1 and pieces[1].relation == "=":
            self._solve_for(names.pop(), pieces[0], pieces[1])
        sides = [
            Side(self._term(p), p.typed or p.text, p.line, p.relation, guessed=p.guessed or p.line in self.ambiguous)
            for p in pieces
        ]
        return list(self._without_densities(sides)) if self.vocabulary.chances else sides

    def _without_densities(self, sides: list[Side]) -> Iterator[Side]:
        proportional = False
        for side in sides:
            proportional |= side.relation == "∝"
            if not is_density(side.term):
                yield side
            elif (beta := as_beta(side.term, proportional, lambda p: self.task.locate(CODE(p)))) is not None:
                yield side._replace(term=beta, relation="=" if side.relation == "∝" else side.relation)
            else:
                advice = "a density is checked only as `Beta(a, b)`, or as a product after `∝` or `α`"
                raise UnreadableError(advice, side.line, side.text)

    def _term(self, piece: Piece, extra: dict[str, Expr] | None = None) -> Expr:
        text = f"[{piece.text[1:-1]}]" if piece.relation == "∈" else piece.text
        try:
            return self.vocabulary.term(text, self.known.numbers | (extra or {}), self.known.events)
        except InputError as error:
            raise UnreadableError(error.message, piece.line, piece.typed or piece.text) from None

    def _solve_for(self, name: str, left: Piece, right: Piece) -> None:
        """`0.32 = 0.21 + 0.65x` says what `x` is."""
        unknown = sympy.Dummy(name)
        difference = subtract(*(self._term(piece, {name: unknown}) for piece in (left, right)))
        # Otherwise `P(a | b) = 2x` would have symprob do the question.
        if not all(isinstance(part, Prob) and self.task.setting.is_given(part) for part in quantities(difference)):
            return
        try:
            equation = evaluate(difference, lambda node: None if node is unknown else self.task.truth.value(node))
        except UndefinedError:
            return
        top = sympy.together(equation).as_numer_denom()[0]
        if not quantities(top) and top.is_polynomial(unknown) and sympy.degree(top, unknown) == 1:
            slope, constant = sympy.Poly(top, unknown).all_coeffs()
            solution = sympy.cancel(-constant / slope)
            if all(symbol.name in self.vocabulary.names.parameters for symbol in solution.free_symbols):
                self.known.numbers[name] = written(solution)
                self.known.fixed.add(name)

    def _by_rows(self, sides: list[Side], found: Written) -> Iterator[Chain]:
        if any(side.term.has(Vector) for side in sides):
            words = self.words if all(side.is_value for side in sides) else found.context.words
            if order := self.task.labels.other_order(found.context.sentence):
                sides = [side._replace(term=in_order(side.term, order)) for side in sides]
            elif self.task.labels.other_order(self.text) or self.task.labels.are_out_of_turn(words):
                raise UnreadableError("the values are listed in another order than the problem's", sides[0].line)
        rows = by_rows([side.term for side in sides], self.vocabulary.names, self.task.term)
        if isinstance(self.task.question, ProveFact):
            sides = [side._replace(general=_is_general(side.term)) for side in sides]
        for number, terms in enumerate(rows, 1):
            row = number if len(rows) > 1 else 0
            yield Chain([s._replace(term=t, row=row) for s, t in zip(sides, terms, strict=True)], found, len(rows))


def _is_general(term: Expr) -> bool:
    items = [item for prob in probabilities(term) for event in (prob.event, prob.given) for item in conjuncts(event)]
    return all(isinstance(item, Each) or is_undecided(item) for item in items)


def _is_only_mentioned(found: Written) -> bool:
    """A name or a date in a sentence claims nothing, so it need not be readable. A calculation must be."""
    if len(found.pieces) > 1 or found.related or found.cued:
        return False
    if re.fullmatch(r"\(?[a-zμ][-a-zμ()² *]*(?:[\d.]+\)²?)?(?:\^2)?", found.pieces[0].text) and not found.alone:
        return True  # the heading of a column
    if found.alone:
        return False
    text = _CALL.sub("1", found.pieces[0].text)
    return not re.search(r"[\d)] ?[-+*/×·÷^]+ ?(?:[\d(.]|$)", text) or bool(DATE.fullmatch(text))


@lru_cache(maxsize=256)
def _short_names(text: str) -> list[str]:
    return (
        [name for name in _SHORT_NAME.findall(_CALL.sub("", text)) if name not in "eEαΣ"]
        if _LETTER.search(text)
        else []
    )
