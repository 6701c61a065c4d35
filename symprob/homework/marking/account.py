"""Signs that the value which was marked is not the one that the student meant. Each sends the answer to a person."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from symprob.homework.marking.conclusions import Chooser, Conclusion, place_of
from symprob.homework.marking.feedback import quote
from symprob.homework.marking.findings import Finding, doubt
from symprob.homework.marking.steps import Link, is_percentage
from symprob.homework.problem import Task
from symprob.homework.reading.chains import Side
from symprob.homework.reading.clauses import MASK, SAID, Stance
from symprob.homework.reading.digits import MIN_DIGITS, numeral
from symprob.homework.reading.english import APPROXIMATELY, ELSEWHERE, ONWARD, OPERATION, content, stem
from symprob.homework.reading.notation import RESTATED
from symprob.homework.reading.phrases import GIVING_UP, INFINITE, UNDEFINED
from symprob.homework.reading.subjects import Tie, has_inner_words, named_values, names_another
from symprob.homework.reading.working import Working
from symprob.homework.truth import is_infinite, numbers_in
from symprob.terms.derived import OfEvent
from symprob.terms.expressions import Prob

_BEFORE = re.compile(rf"(?:{OPERATION.pattern})(?: of| the| a)* *$", re.I)
_AFTER = re.compile(rf" *(?:{OPERATION.pattern})", re.I)
_UP_TO = re.compile(
    r"\b(?<!just )(?:under|below|above|beyond|within|exceed(?:s|ing)?|(?:up|down)wards of|short of|bounded by|"
    r"(?:less|more|\w+er) than(?: or equal to)?|as (?:many|much|few|little) as|"
    r"(?<!adds )(?<!add )(?<!sums )(?<!rounds )(?<!rounded )up to) *$",
    re.I,
)
_FURTHER = (
    r"(?:more|less|fewer|above|below|over|under|up(?:wards?)?|beyond|(?:high|low|great|small|larg|bigg|long|short)er)"
)
# A unit may come first, as in `5 tries or more`.
_OR_BEYOND = re.compile(
    rf"(?:\W*\w+)??\W*\b(?:(?:or|if not|maybe|possibly) (?:\w+ )?{_FURTHER}\b|(?:and {_FURTHER}|"
    rf"at (?:the )?(?:very )?(?:most|least|best|worst)|max(?:imum)?|minimum|tops|upwards?)\b(?! *[\w{MASK}]))",
    re.I,
)
_COMPARISON = re.compile(rf"{APPROXIMATELY}|\b(?:is|bit|little) (?:more|less) than", re.I)
_REASON = re.compile(r"\W*(?:since|because|as|and the rest)\b", re.I)
_CONCLUDING = re.compile(r"\b(?:so|therefore|thus|hence|g[eo]t|gives|(?:probability|chance|it) (?:is|of)|it's)\b", re.I)
_UNDECIDED = re.compile(
    r"\bwhich (?:one |of \w+ )?is (?:right|correct)|\bone of these\b|\bcan'?t (?:decide|agree)", re.I
)
_GAINING = re.compile(r"\b(?:gain|win|profit|make|earn)", re.I)
_COUNTING = re.compile(r"\b(?:two|three|four|five|six|seven|eight|nine|ten|\w+teen|\w+ty|hundred|half|quarter)\b", re.I)


def about_any_answer(task: Task, working: Working) -> Iterator[Finding]:
    for clause in working.clauses:
        if (words := ELSEWHERE.search(clause.text)) and stem(words[0]) not in task.wording.stems:
            yield doubt("This refers to work that is somewhere else.", clause.line)
    if len(working.chains) > 1 and _UNDECIDED.search(working.text):
        yield doubt("This does not choose between its answers.")


def about_the_value(chooser: Chooser, links: Sequence[Link], *, is_right: bool) -> Iterator[Finding]:
    """`links` are those that fail."""
    answer, rivals, *_ = chooser.choice
    if answer is None:
        return
    context, line = answer.chain.source.context, answer.last.line
    before = answer.tie is not Tie.NAMED or answer.chain.source.cued
    if word := (before and _BEFORE.search(_COMPARISON.sub("", context.lead))) or _AFTER.match(context.tail):
        yield doubt(f"{quote(word[0])} may be part of the calculation, and was not read.", line)
    if context.abuts and (links or not is_right):
        yield doubt(f"{quote(context.lead)} may be part of the calculation, and was not read.", line)
    if is_right:
        yield from _about_the_words(chooser, answer)
    if rivals and (is_right or any(map(chooser.is_right, rivals))):
        yield _which(answer.last, rivals[-1].last)
    for link in (link for link in links if link.chain is answer.chain):
        left, right = (Conclusion(link.chain, [side]) for side in (link.left, link.right))
        value = chooser.truth.number(link.left.term)
        lacks_a_sign = link.left.is_bare and value is not None and is_percentage(link.right, [value])
        if (link.right.relation == RESTATED or lacks_a_sign) and (chooser.is_right(left) or chooser.is_right(right)):
            yield _which(link.left, link.right)
        is_its_result = not link.right.is_bare and chooser.truth.equal(link.right.term, answer.last.term)
        if is_right and is_its_result and not chooser.truth.equal(chooser.target, answer.last.term):
            yield doubt("The calculation is wrong, and its result is right to the digits shown.", line)


def _about_the_words(chooser: Chooser, answer: Conclusion) -> Iterator[Finding]:
    """Those beside the right value may make it a bound, or the value of something else."""
    context, side = answer.chain.source.context, answer.last
    if _UP_TO.search(context.lead) or _OR_BEYOND.match(context.sequel):
        yield doubt(f"{quote(side.text)} seems to be given as a bound.", side.line)
    # The words that lead to a probability or a moment may well be about its parts.
    is_headed = isinstance(chooser.target, OfEvent) and answer.tie is not Tie.NAMED
    parts = (context.sequel, context.sentence.rpartition(MASK)[2] * is_headed)
    if answer.chain.rows == len(chooser.task.targets) == 1 and any(
        names_another(chooser.task, chooser.target, words) for words in parts
    ):
        yield doubt(f"{quote(side.text)} seems to be given for something else.", side.line)


def about_the_order(chooser: Chooser, working: Working) -> Iterator[Finding]:
    """Position says which row a number is of only where no word could."""
    if sources := chooser.by_position:
        words = " ".join([*(source.words for source in sources), *(clause.text for clause in working.clauses)])
        if has_inner_words(sources) or named_values(chooser.task, words) or chooser.task.labels.named(words):
            yield doubt("It is not clear which of these numbers is for which case.", sources[0].pieces[0].line)


def about_a_wrong_value(chooser: Chooser, working: Working) -> Iterator[Finding]:
    answer = chooser.choice.answer
    if answer is None or chooser.is_right(answer):
        return
    source, value = answer.chain.source, chooser.truth.fraction(answer.last.term)
    is_firm = answer.tie >= Tie.DESCRIBED and not any(side.guessed for side in answer.chain.sides)
    for found in chooser.found:
        is_unsure = not is_firm or any(side.guessed for side in found.chain.sides)
        if is_unsure and chooser.is_right(found) and not chooser.is_passed_over(found, answer):
            yield _which(answer.last, found.last)
    if answer.is_described and chooser.true and value == -chooser.true and not _GAINING.search(source.words):
        yield doubt("The words may give this its sign.", answer.last.line)
    if chooser.true and answer.is_described and is_percentage(answer.last, [chooser.true]):
        yield doubt("The words may say that this is a percentage.", answer.last.line)
    if _may_be_rounding(chooser, answer):
        yield doubt("This is off by one in its last digit, which may come from rounding.", answer.last.line)
    if answer.tie is Tie.NAMED:
        return
    for chain in chooser.chains:
        is_in_words = chain.source.related and len(chain.sides) == 1 and content(chain.source.context.tail)
        if is_in_words and place_of(chooser.task, chooser.row, chain) is not None:
            yield doubt("The answer may be in words.", chain.sides[0].line)
    if answer.chain.is_mention and not _is_offered(chooser, answer, working):
        yield doubt(f"It is not clear that {quote(answer.last.text)} is meant as the answer.", answer.last.line)
    end = source.pieces[-1]
    for clause in working.clauses:
        goes_on = ONWARD.search(clause.text) or (MASK not in clause.text and _COUNTING.search(clause.text))
        is_later = (clause.line, clause.start + len(clause.text)) > (end.line, end.end + 1)
        if goes_on and is_later and not _REASON.match(clause.text) and not working.find(GIVING_UP, *Stance):
            yield doubt("The last step may be in words.", clause.line)


def _may_be_rounding(chooser: Chooser, answer: Conclusion) -> bool:
    """Whether a near miss follows from a calculation with long decimals, and with no short ones but the problem's."""
    shown, known = answer.last.numeral, chooser.task.setting.givens | chooser.task.origins.typed
    if not shown or shown.digits <= MIN_DIGITS or chooser.true is None or not shown.is_next_to(chooser.true):
        return False
    sides = (side for found in chooser.found for side in found.values if not side.is_bare)
    for side in sides:
        value, own = (
            chooser.truth.number(side.term),
            (numeral(n) for n in numbers_in(side.term) if n.value not in known),
        )
        digits = [number.digits for number in own if number and not number.whole]
        if value is not None and shown.shows(value) and min(digits, default=0) > MIN_DIGITS:
            return True
    return False


def _is_offered(chooser: Chooser, answer: Conclusion, working: Working) -> bool:
    """Whether a number that is only mentioned is put forward as the answer, and no other is spelt out in words."""
    context, value = answer.chain.source.context, chooser.truth.fraction(answer.last.term)
    is_a_count = isinstance(chooser.target, Prob) and value is not None and value > 1 and len(chooser.chains) > 1
    if (
        is_a_count
        or chooser.is_cell(answer)
        or (context.has_hypothesis and len(working.chains) > 1 and not _CONCLUDING.search(context.sentence))
    ):
        return False
    is_plain = not answer.is_described or answer.tie is Tie.DESCRIBED or _CONCLUDING.search(context.sentence)
    return bool(is_plain) or not any(
        _COUNTING.match(clause.text.strip()) or re.match(r"\W*One ", clause.text) for clause in working.clauses
    )


def about_infinity(task: Task, working: Working, choosers: Sequence[Chooser]) -> Iterator[Finding]:
    """Books differ on whether a moment that diverges is infinite or does not exist."""
    words = working.find(INFINITE, *SAID)
    if any(is_infinite(task.truth.value(target)) for target in task.targets if not isinstance(target, Prob)):
        if words := words or working.find(UNDEFINED, *SAID):
            yield doubt("This may say in other words that the value is infinite.", words.line)
    elif task.answer.status == "undefined" and not isinstance(task.term, Prob):
        answers = (chooser.choice.answer for chooser in choosers)
        if words or any(is_infinite(task.truth.value(found.last.term)) for found in answers if found):
            yield doubt("The value is undefined, which some books call infinite.")


def about_guesses(task: Task, links: Sequence[Link]) -> Iterator[Finding]:
    """A step that fails only as symprob reads the student's names may well have reached the answer."""
    for link in (link for link in links if link.left.guessed or link.right.guessed):
        last = link.chain.sides[-1]
        if last.is_value and any(last.shows(value, task.truth) for value in task.values):
            yield doubt(f"It is not clear what {quote(last.text)} is the value of.", last.line)


def about_inheritance(task: Task, links: Sequence[Link], referred: str) -> Iterator[Finding]:
    """An error is counted once, and only a person can say whether an answer that went to them had one."""
    for side in (link.right for link in links[:1] if referred and not link.right.is_bare):
        numbers = (n.text for n in numbers_in(side.term) if n.value.q > 1 and n.value not in task.setting.givens)
        if any(re.search(rf"(?<![\d.]){re.escape(number)}(?!\d)", referred) for number in numbers):
            yield doubt("This uses a number from an earlier answer that is still to be marked.", side.line)


def _which(first: Side, second: Side) -> Finding:
    return doubt(f"It is not clear which of {quote(first.text)} and {quote(second.text)} is the answer.", first.line)
