"""Finding the value that a student attaches to the question, and any other that has as good a claim."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from flint import fmpq

from symprob.homework.problem import Task
from symprob.homework.reading.chains import Chain, Side
from symprob.homework.reading.clauses import SAID, Stance
from symprob.homework.reading.digits import MIN_DIGITS
from symprob.homework.reading.english import LOOSELY, content
from symprob.homework.reading.notation import EQUALITIES
from symprob.homework.reading.prose import Written
from symprob.homework.reading.subjects import Tie, named_values, order_of, tie_of
from symprob.homework.truth import parts
from symprob.terms.comparisons import identity
from symprob.terms.expressions import Prob, Summary, parameters, quantities

_SETTLING = re.compile(
    r"\b(?:final(?:ly)?|actually|correct(?:ed|ion)?|should (?:be|have)|instead|go(?:ing)? with|stick\w*)\b", re.I
)
_GUESSING = re.compile(r"\b(?:either|or|maybe|perhaps|possibly|(?:could|might|may)(?: also)? be|alternatively)\b", re.I)
_SO = re.compile(r"\b(?:so|therefore|thus|hence|get|got|gives|is|be|it's|its)\b", re.I)
_CONCLUDING = re.compile(r"\b(?:it(?: is|'?s)|(?:probability|chance|result) is|I (?:get|got|think|say))\b", re.I)
_INSISTING = re.compile(r"\b(?:but|anyway|so) I (?:get|got)\s*$", re.I)
_CARRYING_ON = re.compile(r"\b(?:then|and) (?:tak|add|subtract|squar|multipl|divid)\w*", re.I)
_COMPARING = re.compile(r"\b(?:than|over|under|above|below|nearly|almost|versus|vs|compared (?:to|with))\b", re.I)
_ROUGHLY = 8  # A value that is called rough may be off by one part in this many.


class Conclusion(NamedTuple):
    """The chain that answers one row, and its sides that could be the answer, in order."""

    chain: Chain
    values: list[Side]
    tie: Tie = Tie.LOOSE

    @property
    def last(self) -> Side:
        return self.values[-1]

    @property
    def is_described(self) -> bool:
        """Whether any word says what the value is of."""
        return self.tie is not Tie.NAMED and bool(content(self.chain.source.words))


class Candidates(NamedTuple):
    """`rivals` disagree with the answer, and nothing tells against them. `echoes` only say it again."""

    answer: Conclusion | None
    rivals: Sequence[Conclusion] = ()
    echoes: Sequence[Conclusion] = ()
    superseded: Sequence[Conclusion] = ()  # by `Final answer:`, or the like


def _equal_run(chain: Chain, start: int) -> list[Side]:
    """The sides that are said to equal the one at `start`."""
    sides = chain.sides
    after = takewhile(lambda side: side.relation in EQUALITIES, sides[start + 1 :])
    before = takewhile(lambda i: sides[i + 1].relation in EQUALITIES, range(start - 1, -1, -1))
    return [*reversed([sides[i] for i in before]), sides[start], *after]


def bounds(task: Task, chains: Sequence[Chain]) -> tuple[list[Side], list[Side]]:
    """The values that the student puts below the question, and those above it."""
    below: list[Side] = []
    above: list[Side] = []
    for chain in chains:
        if (place := place_of(task, 0, chain)) is None:
            continue
        for end, step in ((len(chain.sides), 1), (-1, -1)):
            rising: set[bool] = set()
            for i in range(place + step, end, step):
                if (relation := chain.sides[max(i, i - step)].relation)[0] in "<>":
                    rising.add(("<" in relation) == (step > 0))
                if len(rising) == 1 and chain.sides[i].is_value:
                    (above if True in rising else below).append(chain.sides[i])
    return below, above


def place_of(task: Task, row: int, chain: Chain) -> int | None:
    """Where the chain has the question itself, in any spelling."""
    is_a_value = not isinstance(task.targets[row], Prob) and not quantities(task.targets[row])
    for i, side in enumerate(chain.sides):
        if side.is_value == is_a_value and identity(side.term) == task.keys[row]:
            return i
    first, target = chain.sides[0].term, task.targets[row]
    if isinstance(first, Prob) and isinstance(target, Prob) and task.is_the_same(first, target):
        return 0
    return None


class Chooser:
    """With `named_only`, the student has said that there is no one value, so other numbers are steps."""

    def __init__(self, task: Task, row: int, chains: Sequence[Chain], *, named_only: bool) -> None:
        self.task, self.truth, self.row, self.target = task, task.truth, row, task.targets[row]
        self.true = self.truth.number(self.target)
        self.chains = [chain for chain in chains if chain.stance in SAID]
        self.found = [found for chain in self.chains if (found := self._candidate(chain))]
        self._order = {chain: i for i, chain in enumerate(self.chains)}
        self.by_position: list[Written] = []  # the numbers of a distribution, if only their order says which is which
        self.choice = self._choose(named_only)

    def _candidate(self, chain: Chain) -> Conclusion | None:
        place, rows = place_of(self.task, self.row, chain), len(self.task.targets)
        values = [side for side in _equal_run(chain, place or 0) if self.task.is_final(side.term)]
        if not values or chain.source.echo:
            return None
        if place is not None:
            return Conclusion(chain, values, Tie.NAMED)
        if self.target.is_Symbol and self.target in parameters(*(side.term for side in chain.sides)):
            return None  # `2c = 1` is still to be solved.
        first = chain.sides[0]
        is_row = (chain.rows, first.row) == ((rows, self.row + 1) if rows > 1 else (1, 0))
        if not is_row or first.relation or any(side.relation not in EQUALITIES for side in chain.sides[1:]):
            return None
        is_listed = chain.rows > 1 and self.task.labels.listed(chain.source.words)
        tie = Tie.LOOSE if is_listed else tie_of(self.task, self.target, chain.source)
        if chain.source.cued and not chain.source.context.is_check and first.is_value and tie is not Tie.OTHER:
            return Conclusion(chain, values, Tie.NAMED)
        heads = isinstance(first.term, Prob | Summary) and chain.source.name is None
        return Conclusion(chain, values, Tie.OTHER if heads and not chain.source.title else tie)

    def _choose(self, named_only: bool) -> Candidates:
        named = [found for found in self.found if found.tie is Tie.NAMED]
        answer = self._last(named) if named else self._unnamed()
        if named_only and not named and not (answer and _INSISTING.search(answer.chain.source.context.sentence)):
            return Candidates(None)
        if answer is None:
            return Candidates(self._listed())
        others = [found for found in self.found if found is not answer]
        echoes = [found for found in others if self._agree(found, answer) or self._agree(answer, found)]
        rivals = [found for found in others if found not in echoes and self._is_rival(found, answer)]
        settles = answer.tie is Tie.NAMED and _SETTLING.search(answer.chain.source.context.sentence)
        superseded = [found for found in rivals if settles and self._order[found.chain] < self._order[answer.chain]]
        return Candidates(answer, [found for found in rivals if found not in superseded], echoes, superseded)

    def is_right(self, found: Conclusion) -> bool:
        """Whether it is the true value, if only roughly."""
        side, shown = found.last, found.last.numeral
        if self.true is None or shown is None:
            return self.truth.equal(self.target, side.term) or self._is_near(side, self.true, 500)
        return shown.shows(self.true) and (shown.digits >= MIN_DIGITS or shown.value == self.true)

    def _is_near(self, side: Side, value: fmpq | None, parts: int) -> bool:
        own = self.truth.number(side.term)
        return own is not None and value is not None and abs(own - value) * parts <= abs(value)

    def _agree(self, found: Conclusion, answer: Conclusion) -> bool:
        """Whether it is the same value again, perhaps more roughly, as in `so about 30%`."""
        side, shown, lead = found.last, found.last.numeral, found.chain.source.context.lead
        if self.truth.equal(side.term, answer.last.term) or (self.is_right(found) and self.is_right(answer)):
            return True
        value = self.true if self.is_right(answer) else self.truth.number(answer.last.term)
        if value is None or side.shows(value, self.truth):
            return value is not None
        if self._order[found.chain] < self._order[answer.chain] or len(found.chain.sides) > 1 or self.is_right(found):
            return False
        is_rough = bool(LOOSELY.search(lead))
        if shown and shown.shows(value):
            return is_rough or not (_GUESSING.search(lead) or found.chain.source.alone)
        # A decimal of two digits is meant to be right to those digits, unless it is only compared with.
        is_round = shown is None or shown.coarse().digits < MIN_DIGITS or side.text.rstrip("%")[-1] == "0"
        return is_rough and bool(is_round or _COMPARING.search(lead)) and self._is_near(side, value, _ROUGHLY)

    def _last(self, found: list[Conclusion]) -> Conclusion:
        """The last, unless that only says the one before again, in passing or more roughly."""
        answer = found[0]
        for later in found[1:]:
            is_weaker = later.chain.is_mention and later.tie is not Tie.NAMED
            is_weaker = is_weaker or self.is_right(later) < self.is_right(answer) or later.tie < answer.tie
            answer = answer if is_weaker and self._agree(later, answer) else later
        return answer

    def _unnamed(self) -> Conclusion | None:
        results = [found for found in self.found if self._is_result(found)]
        while len(results) > 1 and self._is_remark(results[-1], results[:-1]):
            results.pop()
        if results:
            return self._last(results)
        # Where the question has a formula and no value, the values of that formula's parts are not the answer.
        formulas = (chain for chain in self.chains if len(chain.sides) > 1)
        if len(self.task.targets) > 1 or any(place_of(self.task, self.row, chain) is not None for chain in formulas):
            return None
        fresh = [c for c in self.found if self.is_right(c) or not (self.is_given(c) or self._is_count(c))]
        is_all = len(self.found) == 1 and self.found[0].chain.sides[0].is_value
        drawn = [c for c in self.found if is_all or not c.is_described or _SO.search(c.chain.source.context.sentence)]
        return max(reversed(fresh or drawn), key=lambda found: found.tie, default=None)

    def _is_result(self, found: Conclusion) -> bool:
        source, context = found.chain.source, found.chain.source.context
        is_remark = context.is_check or context.is_reason or re.search(r"\bthan\b", context.lead)
        is_aside = source.aside or (is_remark and self._order[found.chain] > 0)
        is_copied = found.is_described and found.tie is Tie.LOOSE and self.is_given(found) and not self.is_right(found)
        return not (found.tie is Tie.OTHER or is_aside or is_copied or self._is_count(found) or self.is_spent(found))

    def _is_remark(self, found: Conclusion, earlier: list[Conclusion]) -> bool:
        """A number of the problem's that is mentioned after the answer, with words of its own."""
        is_mention = found.chain.is_mention and found.is_described and not self.is_right(found)
        has_answer = any(self.is_right(other) and other.tie >= found.tie for other in earlier)
        is_asked = self.task.wording.asks_about(found.chain.source.words) and not self.is_given(found)
        return is_mention and has_answer and not is_asked and (found.tie is Tie.LOOSE or self.is_given(found))

    def is_given(self, found: Conclusion) -> bool:
        value = self.truth.fraction(found.last.term)
        is_copied = len(found.values) == 1 and found.last.is_bare
        return is_copied and (value in self.task.setting.givens or value in self.task.origins.typed)

    def _is_count(self, found: Conclusion) -> bool:
        """Whether it counts something in a sentence, or is too large for the probability that is asked for."""
        value = self.truth.fraction(found.last.term)
        if value is None or len(self.found) == 1:
            return False
        counts = found.last.text.isdigit() and found.is_described and not self.is_right(found)
        if isinstance(self.target, Prob):
            return bool(value > 1 or counts)
        is_drawn = _SO.search(found.chain.source.context.lead)
        return counts and found.chain.is_mention and found.tie is Tie.LOOSE and not is_drawn

    def is_spent(self, found: Conclusion) -> bool:
        """Whether a later calculation uses it."""
        value = self.truth.fraction(found.last.term)
        later = self.chains[self._order[found.chain] + 1 :]
        sides = (s for c in later if not c.source.context.is_check for s in c.sides if not s.is_bare)
        return value is not None and any(
            self.truth.fraction(part) == value for side in sides for part in parts(side.term) if part is not side.term
        )

    def _is_rival(self, found: Conclusion, answer: Conclusion) -> bool:
        """Whether a value that disagrees with the answer has a claim to be it."""
        own, title = found.chain.source, answer.chain.source.title
        is_before = self._order[found.chain] < self._order[answer.chain]
        if found.tie is Tie.NAMED:  # A calculation before the answer is only finished by it.
            return found.last.is_bare or not is_before
        if title and own.title == title:
            return True
        if found.tie is Tie.OTHER and found.chain.stance is Stance.ASSERTED:
            return False
        if self.is_right(found) and not self.is_right(answer):
            return not self.is_passed_over(found, answer)
        if self._is_count(found) or self.is_spent(found):
            return False
        if self._are_alternatives(found, answer):
            return True
        if own.context.is_check or own.context.is_reason:
            return False
        if found.is_described:
            return self._is_described_better(found, answer)
        if not found.chain.is_mention:
            return not (answer.tie or answer.is_described or answer.chain.is_mention) and self._is_sibling(found)
        is_as_bare = answer.chain.is_mention and answer.chain.source.alone and own.alone
        return not self.is_cell(found) and bool(not is_before or is_as_bare or _CONCLUDING.search(own.context.lead))

    def _is_described_better(self, found: Conclusion, answer: Conclusion) -> bool:
        """As where the two cases have changed places: `0.12 are spam, and 0.88 are fine`."""
        is_other_case = answer.is_described and self._is_sibling(found)
        if is_other_case and answer.chain.is_mention and found.tie >= answer.tie and "|" in found.chain.source.title:
            return True
        is_about_something = is_other_case or named_values(self.task, answer.chain.source.words)
        return found.tie > answer.tie and bool(is_about_something) and not self.is_given(found)

    def is_passed_over(self, found: Conclusion, answer: Conclusion) -> bool:
        """Whether the right value is plainly only a step on the way to the answer, or one of the givens."""
        source = answer.chain.source
        is_meant = answer.tie >= Tie.DESCRIBED or self.task.wording.asks_about(source.words)
        in_words = self._order[found.chain] + 1 == self._order[answer.chain] and _CARRYING_ON.search(
            source.context.sentence
        )
        is_scaled = isinstance(self.target, Prob) and (self.truth.fraction(answer.last.term) or 0) > 1
        if is_meant and (self.is_spent(found) or in_words) and not is_scaled:
            return True
        return self.is_given(found) and found.is_described and answer.tie is Tie.NAMED

    def _are_alternatives(self, found: Conclusion, answer: Conclusion) -> bool:
        pair = found, answer
        if abs(self._order[found.chain] - self._order[answer.chain]) > 1 or not found.last.is_bare:
            return False
        supposed = all(
            c.chain.stance is Stance.SUPPOSED and re.match(r"(?i)\W*if\b", c.chain.source.context.sentence)
            for c in pair
        )
        is_apart = found.chain.source.context.sentence not in answer.chain.source.context.sentence
        leads = (c.chain.source.context.lead for c in pair)
        guessed = any(_GUESSING.search(lead) and not content(lead) for lead in leads)
        return guessed or (supposed and is_apart and answer.tie is not Tie.NAMED)

    def is_cell(self, found: Conclusion) -> bool:
        """Whether it stands in a table or a tree: two lines, each with several numbers."""
        lines = Counter(side.line for chain in self.chains if chain.is_mention for side in chain.sides)
        return lines[found.last.line] > 1 and sum(count > 1 for count in lines.values()) > 1

    def _is_sibling(self, found: Conclusion) -> bool:
        """Whether it answers the same question about another case."""
        shown, value = found.last.numeral, self.truth.fraction(found.last.term)
        return any(shown.shows(other) if shown else value == other for other in self.task.siblings)

    def _listed(self) -> Conclusion | None:
        """A distribution given as its numbers in order: `0.6, 0.4`."""
        rows, chains = len(self.task.targets), self.chains
        named = (place_of(self.task, row, c) is not None and len(c.sides) > 1 for row in range(rows) for c in chains)
        plain = [chain for chain in chains if chain.rows == 1 and all(side.is_value for side in chain.sides)]
        if rows == 1 or any(named) or len(plain) < rows:
            return None
        sources = [chain.source for chain in plain[-rows:]]
        order = order_of(self.task, sources)
        self.by_position = [] if order else sources
        chain = plain[(order.index(self.row) if order else self.row) - rows]
        # The words between two numbers stand beside both, but are about only one.
        is_shared = order and {*self.task.labels.named(chain.source.words)} - {self.row}
        return Conclusion(chain, chain.sides, Tie.LOOSE if is_shared else tie_of(self.task, self.target, chain.source))
