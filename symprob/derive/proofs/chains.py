"""A chain of = and ≤ from one side of a claim to the other, with one law a line.

Both sides are rewritten, cheapest first, until algebra makes a form of one the same as a form of the other.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from math import prod
from typing import NamedTuple

from flint import fmpq

from symprob.derive.arithmetic import work_out
from symprob.derive.board import Board
from symprob.derive.descent import upward
from symprob.derive.proofs.laws import Law, Laws
from symprob.derive.proofs.signs import is_safe, slopes
from symprob.derive.proofs.symbolic import are_equal
from symprob.derive.rules import general
from symprob.derive.trees import shape_of
from symprob.limits import check_time
from symprob.terms.derivations import Derivation, Rewrite
from symprob.terms.evaluation import rational
from symprob.terms.events import leaves
from symprob.terms.expressions import (
    ONE,
    ZERO,
    Expr,
    Negative,
    Number,
    Prob,
    Product,
    Ratio,
    Sum,
    add,
    multiply,
    nodes,
    parameters,
    probabilities,
    replace_probabilities,
    rewrite,
)
from symprob.terms.facts import Relation
from symprob.terms.outcomes import joined
from symprob.terms.printer import CODE

_MAX_ATOMS, _MAX_FACTS, _MAX_FORMS, _MAX_COST, _ROOM = 1 << 12, 14, 400, 60, 4
_SAME_LINE, _BACKWARD, _FLIP = 3, 4, 1
# These read as well from the result back to the probability.
_EITHER_WAY = ("definition", "complement", "total", "same")
# A claim that is one of these laws is proved without it, and without those that a course proves from it.
_LATER = {
    "complement": {"complement", "difference", "addition"},
    "difference": {"difference", "addition"},
    "addition": {"addition"},
    "monotonicity": {"monotonicity", "addition", "at most 1"},
    "at most 1": {"monotonicity", "at most 1"},
    "Boole": {"Boole", "Bonferroni"},
    "Boole for two": {"Boole for two", "Boole", "Bonferroni"},
    **{
        kind: {kind}
        for kind in ("additivity of many", "Bonferroni", "bayes", "total", "product", "further independence")
    },
}
# Reasons for a line that is nothing but the law, about probabilities and about head counts.
_EVIDENT = {
    "not negative": ("no probability is negative", "no count is negative"),
    "at most 1": ("no probability is above 1", "no count is above the total"),
}
# That one of these holds under a condition is proved from the definition.
_OF_ANY_MEASURE = {
    *("additivity", "complement", "difference", "addition", "impossible", "not negative", "at most 1"),
    *("additivity of many", "monotonicity", "Boole for two", "Boole", "Bonferroni"),
}


class _Form(NamedTuple):
    """What one law makes of the form `before`. Its term is built only when needed."""

    cost: int
    is_strict: bool = False
    before: _Form | None = None
    old: Expr = None
    prob: Expr = None
    law: Law | None = None
    is_merged: bool = False

    def awkward(self) -> int:
        """What it costs a reader to follow these laws backward."""
        if self.law is None or self.before is None:
            return 0
        return self.before.awkward() + (0 if self.is_merged else 1 if self.law.kind in _EITHER_WAY else _BACKWARD)

    def gone(self) -> set[Hashable]:
        """The probabilities that have been replaced, which it would be circular to bring back."""
        return {self.prob.identity, *self.before.gone()} if self.before else set()

    def term(self, lines: slice = slice(-1, None)) -> Expr:
        if self.law is None:
            return self.old
        (line,) = self.law.lines[lines]
        return tidied(
            replace_probabilities(self.old, lambda p: line.expression if p.identity == self.prob.identity else None)
        )


def tidied(term: Expr) -> Expr:
    """Without terms of 0 and factors of 1."""

    def change(node: Expr) -> Expr | None:
        if isinstance(node, Ratio) and node.args[1] == ONE:
            return tidied(node.args[0])
        if isinstance(node, Product) and ZERO not in node.args:
            return multiply(part for arg in node.args if (part := tidied(arg)) != ONE)
        if isinstance(node, Sum):
            return add(part for arg in node.args if (part := tidied(arg)) not in (ZERO, Negative(ZERO)))
        return ZERO if isinstance(node, Product) or (isinstance(node, Ratio) and node.args[0] == ZERO) else None

    return rewrite(term, change) if any(node in (ZERO, ONE) for node in nodes(term)) else term


def _strangeness(prob: Prob) -> int:
    """An event that names something twice is hard to picture."""
    return 1 + 4 * (len(list(leaves(prob.event))) - len(prob.event.variables))


def _share_a_line(first: Law, second: Law) -> bool:
    is_alike = first.lines[0].rule is second.lines[0].rule and (first.sign == "=") == (second.sign == "=")
    return is_alike and not first.lines[1:] and not second.lines[1:]


def _is_plain(term: Expr) -> bool:
    kinds = Number | Sum | Negative | Product | Ratio
    return all(
        isinstance(node, kinds) or node.is_Symbol or (isinstance(node, Prob) and not node.row_variables)
        for node in nodes(term)
    )


def by_chain(board: Board, left: Expr, operator: str, right: Expr, *, is_theorem: bool = True) -> Derivation | None:
    """A claim that `is_theorem` may not cite itself. The chain starts from the side that it rewrites."""
    relations = [fact for fact in board.relations if fact.table != "conditional"]
    terms = [left, right, *(side for fact in relations for side in (fact.left, fact.right))]
    if len(relations) > _MAX_FACTS or not all(map(_is_plain, terms)):
        return None
    space = board.space_in_order([prob.joint for prob in probabilities(*terms)], _MAX_ATOMS)
    if space is None:
        return None
    try:
        return _Search(board, Laws(board, space, (left, right)), Relation(left, operator, right)).run(is_theorem)
    except ZeroDivisionError:
        return None


class _Search:
    def __init__(self, board: Board, laws: Laws, claim: Relation) -> None:
        self._board, self._laws = board, laws
        self._sides = claim.left, claim.right
        self._way = ("<" in claim.operator) - (">" in claim.operator)
        self._is_strict = claim.operator in ("<", ">")
        self._given = {f.entry[0].identity: f for f in laws.relations if f.entry}
        self._chance, self._numbers = random.Random(0), dict[Hashable, fmpq]()
        self._banned: set[tuple[str, bool]] = set()
        self._most = max(len(probabilities(side)) for side in self._sides) + max(_ROOM, 2 * len(laws.relations) - 1)

    def _value(self, term: Expr, changed: Hashable = None, new: fmpq | None = None) -> fmpq:
        """At a random point that has the given values. Two terms agree there just if algebra makes them equal."""
        if isinstance(term, Number):
            return term.value
        if not term.args:
            key = term.identity if isinstance(term, Prob) else term
            if key == changed and new is not None:
                return new
            if key not in self._numbers:
                fact, defined = self._given.get(key), self._board.definitions.given.get(key)
                known = fact.entry[1] if fact and fact.entry else defined[0] if defined else None
                self._numbers[key] = fmpq(self._chance.getrandbits(40) + 1, 2**40 + 15)
                if known is not None and _is_plain(known):
                    self._numbers[key] = self._value(known)
            return self._numbers[key]
        parts = [self._value(arg, changed, new) for arg in term.args]
        if isinstance(term, Sum | Negative):
            return sum(parts[1:], parts[0]) if isinstance(term, Sum) else -parts[0]
        return parts[0] / parts[1] if isinstance(term, Ratio) else prod(parts[1:], start=parts[0])

    def _following(self, form: _Form, term: Expr, end: int) -> Iterator[tuple[fmpq, _Form]]:
        """Each law that keeps the term as it is, or moves it toward the other end of the chain."""
        probs, way = probabilities(term), -self._way if end else self._way
        slope = slopes(term, self._laws.is_positive) if way else {}
        gone = form.gone()
        earlier = {prob.identity for prob in probabilities(form.old)} if form.law else set()
        for prob in {prob.identity: prob for prob in probs}.values():
            for law in self._laws.of(prob):
                steep = slope.get(prob.identity, 0) * way * (1 if "<" in law.sign else -1)
                if (law.sign != "=" and steep <= 0) or (law.kind, bool(prob.identity[1])) in self._banned:
                    continue
                added = probabilities(law.term)
                if any(own.identity in gone for own in added):
                    continue
                is_merged = bool(form.law and prob.identity in earlier and _share_a_line(form.law, law))
                cost = form.cost + (_SAME_LINE if is_merged else law.cost + len(probs) // 2)
                cost += 2 * (sum(own.identity == prob.identity for own in probs) - 1)
                cost += sum(_strangeness(own) for own in added if own.identity not in self._laws.mentioned)
                if cost > _MAX_COST or len(probs) + len(added) - 1 > self._most:
                    continue
                is_strict = form.is_strict or (self._is_strict and law.sign in "<>" and steep > 1)
                try:
                    value = self._value(term, prob.identity, self._value(law.term))
                except ZeroDivisionError:
                    continue
                yield value, _Form(cost, is_strict, form, term, prob, law, is_merged)

    def _ban(self) -> None:
        for end, (side, other) in enumerate((self._sides, self._sides[::-1])):
            for value, form in list(self._following(_Form(0, old=side), side, end)):
                if form.law and value == self._value(other) and are_equal(self._board, form.term(), other):
                    has_condition = bool(form.prob.identity[1])
                    if has_condition and form.law.kind in _OF_ANY_MEASURE:
                        self._banned |= {(kind, True) for kind in _OF_ANY_MEASURE}
                    else:
                        self._banned |= {
                            (kind, flag) for kind in _LATER.get(form.law.kind, ()) for flag in (True, has_condition)
                        }

    def run(self, is_theorem: bool) -> Derivation | None:
        if is_theorem:
            self._ban()
        order, limit = count(), rational(self._sides[1]) if self._way else None
        seen: list[dict[tuple[fmpq, bool], _Form]] = [{}, {}]
        queue: list[tuple[int, int, int, fmpq, _Form]] = []
        best: list[tuple[int, _Form, _Form]] = []

        def enter(end: int, value: fmpq, form: _Form) -> None:
            if (rival := seen[end].get((value, form.is_strict))) and rival.cost <= form.cost:
                return
            seen[end][value, form.is_strict] = form
            heappush(queue, (form.cost + end, next(order), end, value, form))
            met = [other for flag in (False, True) if (other := seen[1 - end].get((value, flag)))]
            met = [other for other in met if other.is_strict or form.is_strict or not self._is_strict]
            # A number that is within the claim's own ends the chain too.
            if limit is not None and not end and value.q < 2**32 and (limit - value) * self._way > 0:
                met += [_Form(_SAME_LINE, old=self._sides[1])] * self._is_number(form.term())
            for other in met:
                first, second = (other, form) if end else (form, other)
                cost = first.cost + second.cost + min(second.awkward(), first.awkward() + _FLIP)
                if (not best or cost < best[0][0]) and self._is_sound(first) and self._is_sound(second):
                    cost += _SAME_LINE * (Counter(shape_of(first.term())) != Counter(shape_of(second.term())))
                    best[:] = [min([*best, (cost, first, second)], key=lambda found: found[0])]

        for end, side in enumerate(self._sides):
            enter(end, self._value(side), _Form(0, old=side))
        for _ in range(_MAX_FORMS):
            if not queue or (best and 3 * queue[0][0] >= 2 * best[0][0]):
                break
            check_time(5)
            *_, end, value, form = heappop(queue)
            if seen[end][value, form.is_strict] is form and self._is_sound(form):
                for found in self._following(form, form.term(), end):
                    enter(end, *found)
        return self._joined(*best[0][1:]) if best else None

    def _is_number(self, term: Expr) -> bool:
        return rational(self._with_values(term).expression) is not None

    def _is_sound(self, form: _Form) -> bool:
        return form.law is None or form.law.sign == "=" or is_safe(form.old, form.term(), self._laws.is_positive)

    def _lines(self, last: _Form, sign: str) -> list[Rewrite]:
        """`sign` is that of a line that is no equation, and not strict."""
        if last.before is None or last.law is None:
            return []
        lines = self._lines(last.before, sign)
        own = "=" if last.law.sign == "=" else sign[0] if last.is_strict > last.before.is_strict else sign
        for i, line in enumerate(last.law.lines):
            line = self._justified(line)._replace(expression=last.term(slice(i, i + 1)), sign=own)
            if last.old == last.prob and last.law.kind in _EVIDENT:
                line = line._replace(words=(_EVIDENT[last.law.kind][not self._board.names.sums_to_one],))
            if own in ("<", ">"):
                line = self._with_positive(line, last.old)
            if last.is_merged:
                above = lines.pop()
                words = joined((above.words, line.words))
                if words != above.words and words[0] == line.words[0] == "since ":
                    words = (*above.words, " and ", *line.words[1:])
                is_strict = above.sign in ("<", ">")
                line = line._replace(
                    words=words, facts=(*above.facts, *line.facts), sign=above.sign if is_strict else own
                )
            lines.append(line)
        return lines

    def _justified(self, line: Rewrite) -> Rewrite:
        found = self._board.justified(line)
        return found._replace(words=line.words) if any(not isinstance(word, str) for word in line.words) else found

    def _with_positive(self, line: Rewrite, term: Expr) -> Rewrite:
        """A strict inequality stays so only if what multiplies it is above 0."""
        factors = {p.identity for node in nodes(term) if isinstance(node, Product) for p in probabilities(node)}
        stated = (fact for fact in self._laws.relations if fact not in line.facts and fact.operator in "<>")
        facts = [f for f in stated if ZERO in (f.left, f.right) and {p.identity for p in f.probabilities} <= factors]
        words = (word for fact in facts for word in (" and ", fact))
        return line._replace(words=(*line.words, *words), facts=(*line.facts, *facts))

    def _with_values(self, term: Expr) -> Rewrite:
        facts = {p.identity: self._given[p.identity] for p in probabilities(term) if p.identity in self._given}
        entries = {key: fact.entry[1] for key, fact in facts.items() if fact.entry}
        term = replace_probabilities(term, lambda prob: entries.get(prob.identity))
        defined = {name: own for name in parameters(term) if (own := self._board.definitions.given.get(name))}
        term = rewrite(term, lambda node: defined[node][0] if node in defined else None)
        return general.given(term, facts=(*facts.values(), *(fact for _, fact in defined.values())))

    def _joined(self, first: _Form, second: _Form) -> Derivation | None:
        (start, end), way = self._sides, self._way
        is_backward = first.awkward() + _FLIP < second.awkward() or (first.law is None and second.law)
        if is_backward or not probabilities(start):
            first, second, start, end, way = second, first, end, start, -way
        sign = "<=" if way > 0 else ">="
        down, up = self._lines(first, sign), self._lines(second, sign)
        terms = [first.term(), second.term()]
        if not are_equal(self._board, *terms):
            for i, lines in enumerate((down, up)):
                if (line := self._with_values(terms[i])).facts:
                    if probabilities(line.expression) and (plain := tidied(line.expression)) != line.expression:
                        line = line._replace(expression=plain, words=("since ", *joined(zip(line.facts), " and ")))
                    lines.append(line)
                    terms[i] = line.expression
        across = self._across(start, terms[0], terms[1], sign[0])
        if across and down and not across[1:] and Counter(shape_of(terms[0])) == Counter(shape_of(terms[1])):
            down[-1], across = down[-1]._replace(expression=terms[1]), []
        lines = [*down, *across, *upward(end, up)]
        return Derivation(start, lines) if lines else None

    def _across(self, goal: Expr, left: Expr, right: Expr, strict: str) -> Sequence[Rewrite]:
        if CODE(left) == CODE(right):
            return []
        if None in (values := (rational(left), rational(right))):
            return [general.algebra(right)]
        lines = list(work_out(goal, left))
        if values[0] != values[1]:
            return [*lines, general.arithmetic(right, sign=strict)]
        return lines if lines and isinstance(right, Number) else [*lines[:-1], general.arithmetic(right)]
