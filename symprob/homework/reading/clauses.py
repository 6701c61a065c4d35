"""What the sentence around a piece of mathematics does with it: asserts it, supposes it, denies it or takes it back."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from symprob.homework.reading.english import content
from symprob.homework.reading.latex import SOFT_BREAK

MASK = "§"
_REACH = 400  # how far back in a sentence a word still bears on what follows
_SENTENCE_END = re.compile(rf"(?<!\b\w)\.+|\.+(?=\s+[A-Z{MASK}]|\s*$)|[!?;{SOFT_BREAK}]|(?<![:=≈\n])\n+")
_CLAUSE_END = re.compile(
    r"(?<!\b[A-Z]),|,(?! ?[A-Z]\b)|[()\[\]⇒⟹→∴—–]|=+>|-+>|\s-+\s"
    r"|(?=\b(?:but|so|because|since|which|while|whereas|therefore|thus|hence|although|though|however|whilst)\b)"
    rf"|(?=\b(?:and|or|as|then)\b(?= (?:the|it|I|we|they|that)\b| *{MASK}))|(?<={MASK} )(?=and\b|or\b)",
    re.I,
)
_TURN = re.compile(r"\b(?:but|however|here|instead|whereas|in fact|actually)\b", re.I)
_SUPPOSING = re.compile(
    r"^\W*take\b|\b(?:if|iff|suppos\w+|when(?:ever)?|could|might|example|instance|eg|let'?s say|consider|were|would|"
    r"whether|needs?|requires?|to be independent|for independen\w+|independen\w+ (?:means|test|condition|rule)|"
    r"definition of independ\w+|(?:check|test)\w* (?:for )?independ\w+|extremes?|(?:best|worst) case)\b",
    re.I,
)
_WORD_OR_MASK = re.compile(rf"\w|{MASK}")
_HYPOTHESIS = re.compile(r"\b(?:if|when|suppos\w+)\b", re.I)
_DRAWN = re.compile(r"\W*(?:so|therefore|hence|thus)\b", re.I)
_OPERATING = re.compile(r"\b(?:times|plus|minus|by|root of|half of|twice) *$", re.I)
_ONLY_IF = re.compile(r"\s*(?:\?|(?:(?:is |holds |works |true )?only )?(?:if|when|for independent)\b|would\b)", re.I)
_DENYING = re.compile(
    r"(?:\bnot|n't|\bnever|\b(?:instead of|rather than|unlike|as opposed to))"
    r"(?: (?:be|just|simply|equal|to|the|same|as|think|it's|it|is|that|use|get|do|say))* *$",
    re.I,
)
_WRONG = r"(?:wrong|incorrect|a mistake|an error|backwards|the wrong|not (?:right|correct|it|the answer|what))"
_DENIED = re.compile(
    rf"\s*(?:(?:is|was|would be) {_WRONG}|(?:isn't|can't be|cannot be) (?:right|correct|it|the answer))"
)
_TAKING_BACK = re.compile(
    r"(?:^|(?<=[^\w\s])|(?<=\n)|\b(?:no|oh|but|hmm+|ok)) *(?:wait(?= *(?:\W|no|that|I|this|it)(?!\w))|hang on|hold on|"
    r"edit:|correction|no,? (?:actually|sorry|that)|actually,? no|sorry,? (?:I mean|that|no))"
    r"|\b(?:w?h?oops|scratch that|never ?mind|my mistake|I meant?\b|crossed out|(?:ignore|disregard|forget) "
    r"(?:that|this|it|(?:the |my )?(?:above|first|previous|last|line))"
    rf"|(?:that|this|which|it|above)(?:'?s| is| was) {_WRONG}|(?:that|this|which) (?:can't|cannot|cant) be)",
    re.I,
)
_FIRST_THOUGHT = re.compile(
    r"\b(?:at first|initially|originally|I (?:first |had |nearly |almost )?(?:thought|expected)|tempt\w+|naive\w*|"
    r"first (?:try|attempt|guess|thought|instinct|I (?:got|wrote|tried|put))|common (?:mistake|error)|was going to|"
    r"I (?:first|nearly|almost) (?:got|wrote|tried|put|said|did)|(?:might|may|would) (?:think|guess|expect))\b",
    re.I,
)
_REASON = re.compile(r"\s*(?:because|since|as|by|using|from|where|with)\b", re.I)
_CHECK = re.compile(r"\b(?:check\w*|verif\w+|sanity|confirm\w*|compar\w+|note|nb|btw|aside|also)\b", re.I)


class Stance(Enum):
    ASSERTED = auto()
    SUPPOSED = auto()  # `if they were independent, …`
    DENIED = auto()  # `it is not 0.9`
    WITHDRAWN = auto()  # `…, no wait`


SAID = (Stance.ASSERTED, Stance.SUPPOSED)


class Surroundings(NamedTuple):
    """`lead` and `tail` are the words on either side, within the clause. `sentence` is all of it that comes before."""

    lead: str = ""
    tail: str = ""
    sentence: str = ""
    stance: Stance = Stance.ASSERTED
    abuts: bool = False  # the word before it may be an operation
    sequel: str = ""  # the tail, and the next clause if that has no mathematics

    @property
    def words(self) -> str:
        return f"{self.lead} {self.tail}"

    @property
    def is_reason(self) -> bool:
        return bool(_REASON.match(self.lead)) and MASK in self.sentence

    @property
    def has_hypothesis(self) -> bool:
        return bool(_HYPOTHESIS.search(f"{_TURN.split(self.sentence)[-1]} {self.tail}"))

    @property
    def is_check(self) -> bool:
        return bool(_CHECK.search(self.sentence))


class Clause(NamedTuple):
    text: str
    line: int
    start: int
    context: Surroundings


class Sentences:
    """A text with its mathematics masked. `spans` are where that stands, in order."""

    def __init__(self, text: str, first_line: int, spans: Iterable[tuple[int, int]]) -> None:
        self.spans, self.first_line = sorted(spans), first_line
        parts: list[str] = []
        done = 0
        for start, end in self.spans:
            parts += text[done:start], "\n".join(MASK * len(line) for line in text[max(start, done) : end].split("\n"))
            done = max(done, end)
        self.text = "".join([*parts, text[done:]])
        self.has_words = bool(re.search(r"[^\W\d]|[?∞]", self.text))
        if self.has_words:
            self._sentences = [0, *(match.end() for match in _SENTENCE_END.finditer(self.text))]
            self._clauses = sorted({*self._sentences, *(match.end() for match in _CLAUSE_END.finditer(self.text))})
            self._withdrawn = list(self._find_withdrawn())

    def _around(self, starts: list[int], position: int) -> tuple[int, int]:
        i = bisect_right(starts, position)
        return starts[i - 1], starts[i] if i < len(starts) else len(self.text)

    def _find_withdrawn(self) -> Iterator[tuple[int, int]]:
        for match in _FIRST_THOUGHT.finditer(self.text):
            end = self._around(self._sentences, match.end())[1]
            turn = _TURN.search(self.text, match.end(), end)
            yield match.start(), turn.start() if turn else end
        for match in _TAKING_BACK.finditer(self.text):
            before = re.search(rf"(?s).*(?:{MASK}|dependent|\byes\b|determined)", self.text[: match.start()], re.I)
            if before:  # It takes back the sentence that last said something.
                yield self._around(self._sentences, before.end() - 1)[0], match.start()

    def context(self, start: int, end: int) -> Surroundings:
        if not self.has_words:
            return Surroundings()
        text = self.text
        lead = text[self._around(self._clauses, start)[0] : start].rpartition(MASK)[2]
        tail = text[end : self._around(self._clauses, max(end - 1, start))[1]].partition(MASK)[0]
        opening = self._around(self._sentences, start)[0]
        if opening and re.match(r"(?i)\s*then\b", text[opening : opening + 20]):  # `Suppose so. Then …`
            earlier = self._around(self._sentences, opening - 1)[0]
            opening = earlier if re.match(r"(?i)\s*(?:suppos|assum)", text[earlier:opening]) else opening
        sentence = text[max(opening, start - _REACH) : start]
        if any(first <= max(end - 1, start) < last for first, last in self._withdrawn):
            stance = Stance.WITHDRAWN
        elif _DENYING.search(lead[-60:]) or _DENIED.match(tail):
            stance = Stance.DENIED
        elif _SUPPOSING.search(_TURN.split(sentence)[-1]) or _ONLY_IF.match(tail):
            stance = Stance.SUPPOSED
        else:
            stance = Stance.ASSERTED
        words = lead.split()
        abuts = (
            len(words) == 1
            and sentence.endswith(MASK + lead)
            and (len(words[0]) == 1 or words[0] == "of" or bool(content(lead)))
        )
        abuts = (abuts and words[0].isalpha()) or bool(_OPERATING.search(lead))
        return Surroundings(lead, tail, sentence, stance, abuts, tail + self._next_words(end + len(tail)))

    def _next_words(self, start: int) -> str:
        """The clause that has the next word, with the signs before it. A mask, if mathematics follows at once."""
        word = _WORD_OR_MASK.search(self.text, start, start + _REACH)
        clause = self.text[start : self._around(self._clauses, word.start())[1]] if word else ""
        return MASK * (word is not None and word.start() == start) if MASK in clause else clause

    def clauses(self) -> Iterator[Clause]:
        if not self.has_words:
            return
        line = self.first_line
        for start, end in zip(self._clauses, [*self._clauses[1:], len(self.text)], strict=True):
            text = self.text[start:end]
            if word := re.search(r"[^\W\d]|∞", text):
                at = start + len(text.rstrip(" .,;!()[]\n"))
                context = self.context(max(at - 1, start), at)
                # A clause that denies something asserts the denial.
                stance = Stance.ASSERTED if context.stance is Stance.DENIED else context.stance
                if stance is Stance.SUPPOSED and _DRAWN.match(text) and not context.has_hypothesis:
                    stance = Stance.ASSERTED
                stance = Stance.SUPPOSED if text.rstrip().endswith("?") and len(text.split()) > 2 else stance
                yield Clause(text, line + text.count("\n", 0, word.start()), start, context._replace(stance=stance))
            line += text.count("\n")
