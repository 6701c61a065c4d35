"""Finding the faulty rule that turns one side of a false step into the other."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq

from symprob.derive.board import Board
from symprob.homework.marking.distribution_mistakes import of_a_moment
from symprob.homework.marking.mistakes import MISTAKES, routes
from symprob.homework.reading.digits import MIN_DIGITS, numeral, rounded
from symprob.homework.truth import Truth, is_among, parts
from symprob.model.names import Names
from symprob.terms.events import conjuncts
from symprob.terms.expressions import (
    Expect,
    Expr,
    Identity,
    Number,
    Prob,
    Ratio,
    Sum,
    probabilities,
    replace_probabilities,
    rewrite,
)
from symprob.terms.variables import are_finite

# A bare number can fit by chance, so only these are sought inside a route that the student did not show.
_LIKELY_UNSEEN = ("assumed-independence", "assumed-exclusive", "complement-of-condition", "missing-term")
_MAX_PLACES = 12


class Slip(NamedTuple):
    """Using `instead` for `goal` gives `term`, whose value is `value`."""

    mistake: str
    goal: Expr
    instead: Expr
    term: Expr
    value: fmpq | None


class Diagnosis:
    """The slips that one problem allows. They are worked out when first needed, and kept for the class."""

    def __init__(self, truth: Truth, names: Names) -> None:
        self.truth, self.names = truth, names
        cached = lru_cache(maxsize=500)
        self._board, self._routes = cached(self._new_board), cached(self._find_routes)
        self._within, self._unseen = cached(self._find_within), cached(self._find_unseen)
        self._roundings, self.intermediates = cached(self._find_roundings), cached(self._find_intermediates)
        self._values = lru_cache(maxsize=5000)(self._find_values)

    def explain(
        self, head: Expr, left: Expr, right: Expr, readings: Collection[fmpq], worked: Collection[Identity]
    ) -> Slip | None:
        """Why `left = right` is false, in a chain that starts at `head`.

        `readings` are the values that `right` may stand for. `worked` are the probabilities found earlier.
        """
        shown = numeral(right)
        tiers = [self._within(left), self._within(head)] if head != left else [self._within(left)]
        if not right.args:
            found = self._best(tiers, right, readings, worked)
            if found is None and not probabilities(right) and (shown is None or shown.digits >= MIN_DIGITS):
                likely = [slip for slip in self._unseen(head) if slip.mistake in _LIKELY_UNSEEN]
                rounding = self._roundings(head) if shown else []
                found = self._best([likely, rounding], right, readings, worked, digits=MIN_DIGITS + 1)
            return found
        return self._best([*tiers, self._unseen(head)], right, readings, worked)

    def slips(self, term: Expr) -> list[Slip]:
        """Those that a bare number for the term would be put down to, the more direct first."""
        direct = sorted(self._within(term), key=lambda slip: list(MISTAKES).index(slip.mistake))
        return [*direct, *(slip for slip in self._unseen(term) if slip.mistake in _LIKELY_UNSEEN)]

    def _best(
        self,
        tiers: list[list[Slip]],
        right: Expr,
        readings: Collection[fmpq],
        worked: Collection[Identity],
        digits: int = MIN_DIGITS,
    ) -> Slip | None:
        """What the student wrote decides; then the more direct slip; then the order of the mistakes."""
        shown, written = numeral(right), {prob.identity for prob in probabilities(right)}
        shown = shown if shown and shown.digits >= digits else None

        def fits(slip: Slip) -> bool:
            if slip.value is not None:
                return is_among(slip.value, readings) or bool(shown and shown.shows(slip.value))
            same = written and (
                isinstance(slip.term, Prob) or written == {p.identity for p in probabilities(slip.term)}
            )
            return bool(same) and self.truth.equal(slip.term, right)

        def rank(item: tuple[int, Slip]) -> tuple[bool, bool, int, int]:
            tier, slip = item
            stale = slip.mistake == "stale-prior" and not isinstance(right, Prob) and _is_update(slip.goal, worked)
            as_written = self._is_as_written(slip, right, written)
            # Where the words fit two slips, the one about the whole chain is what the student did.
            place = -tier if as_written and tier < len(tiers) - 1 else tier
            return not stale, not as_written, place, list(MISTAKES).index(slip.mistake)

        found = [(tier, slip) for tier, slips in enumerate(tiers) for slip in slips if fits(slip)]
        # With the prior in every place, the first piece of evidence was just ignored, unless it was worked with.
        if any(slip.mistake == "ignored-evidence" for _, slip in found):
            found = [item for item in found if item[1].mistake != "stale-prior" or not rank(item)[0]]
        return min(found, key=rank)[1] if found else None

    def _is_as_written(self, slip: Slip, right: Expr, written: set[Identity]) -> bool:
        if written and written == {prob.identity for prob in probabilities(slip.term)}:
            return True
        return bool(right.args) and self._is_made_of(right, slip.term) and self._is_made_of(slip.term, right)

    def _is_made_of(self, term: Expr, other: Expr) -> bool:
        """Whether each of the term's numbers occurs in the other, if only as the value of a part."""
        return {self.truth.sample(part) for part in parts(term) if not part.args} <= self._values(other) | {fmpq(1)}

    def _find_values(self, term: Expr) -> set[fmpq]:
        return {value for node in parts(term) if (value := self.truth.sample(node)) is not None}

    def _new_board(self, goal: Prob) -> Board:
        return Board(self.truth.solver.facts(goal), self.names, goal)

    def _find_routes(self, term: Expr) -> list[Expr]:
        return list(routes(self._board(term), term)) if isinstance(term, Prob) and are_finite(term.variables) else []

    def _find_intermediates(self, term: Expr) -> set[fmpq]:
        """The numbers that come up on the way to this one."""
        return {value for route in self._routes(term) for value in self._values(route)}

    def _find_within(self, term: Expr) -> list[Slip]:
        """One faulty rule, applied to one of the term's probabilities."""
        return self._false(term, self._applied(term))

    def _applied(self, term: Expr) -> Iterator[tuple[str, Expr, Expr, Expr]]:
        for goal in list({prob.identity: prob for prob in parts(term) if isinstance(prob, Prob)}.values())[
            :_MAX_PLACES
        ]:
            for mistake, _, _, rule in MISTAKES.values():
                for instead in rule(self._board(goal), goal) if rule else ():
                    yield mistake, goal, instead, _replaced(term, goal, instead)
        for moment in [part for part in dict.fromkeys(parts(term)) if isinstance(part, Expect)][:_MAX_PLACES]:
            for mistake, instead in of_a_moment(moment, self.truth.solver.facts(moment)):
                yield mistake, moment, instead, rewrite(term, {moment: instead}.get)

    def _find_unseen(self, term: Expr) -> list[Slip]:
        """Inside a route, to drop a condition is to assume an independence, which has a rule of its own."""
        slips = (slip for route in self._routes(term) for slip in self._within(route))
        return [slip for slip in slips if slip.mistake != "ignored-evidence"]

    def _find_roundings(self, term: Expr) -> list[Slip]:
        return self._false(term, (slip for route in self._routes(term) for slip in self._rounded(term, route)))

    def _rounded(self, goal: Expr, route: Expr) -> Iterator[tuple[str, Expr, Expr, Expr]]:
        """The route with one intermediate result rounded, or with all of its last stage rounded."""
        stage = route.args if isinstance(route, Ratio | Sum) else ()
        for chosen in (*([part] for part in (*stage, *probabilities(route))), stage):
            values = {part: value for part in chosen if (value := self.truth.fraction(part)) is not None and value > 0}
            for digits in (1, 2, 3):
                by_digits = {part: Number(rounded(value, digits)) for part, value in values.items()}
                scale = 10 ** (digits + 1)
                by_places = {part: Number(fmpq((v * scale + fmpq(1, 2)).floor(), scale)) for part, v in values.items()}
                for swap in (by_digits, by_places):
                    yield "early-rounding", goal, route, rewrite(route, swap.get)

    def _false(self, term: Expr, candidates: Iterable[tuple[str, Expr, Expr, Expr]]) -> list[Slip]:
        """Those that change the value here. With independent events, multiplying is no mistake."""
        right = self.truth.sample(term)
        slips = (Slip(*candidate, self.truth.sample(candidate[-1])) for candidate in candidates)
        return [slip for slip in slips if right is None or slip.value != right]


def _replaced(term: Expr, goal: Prob, instead: Expr) -> Expr:
    identity = goal.identity
    return replace_probabilities(term, lambda prob: instead if prob.identity == identity else None)


def _is_update(goal: Expr, worked: Collection[Identity]) -> bool:
    """Whether the student has already found a probability given some of this one's evidence."""
    evidence = frozenset(event.identity for event in conjuncts(goal.given))
    return any(given and given <= evidence and (event, given) != goal.identity for event, given in worked)
