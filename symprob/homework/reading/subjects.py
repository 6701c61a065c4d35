"""What a value is said to be of, where the student says it in words: `the variance is 2.16`, `Supplier C: 48%`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import TYPE_CHECKING

from symprob.homework.reading.chains import Side
from symprob.homework.reading.english import LOOSELY, NEGATOR, STAGE, STATISTICS, SUMMARIES, content, stem
from symprob.homework.reading.orders import MOST_ROWS, Labels
from symprob.homework.reading.prose import Written
from symprob.model.names import capital
from symprob.terms.derived import OfEvent
from symprob.terms.events import Event, Is, Not, all_of, as_value, leaves
from symprob.terms.expressions import Expect, Expr, Negative, Prob, Summary
from symprob.terms.variables import Variable

if TYPE_CHECKING:
    from symprob.homework.problem import Task

_CHANGES_THE_QUANTITY = re.compile(r"\b(?:los[est]\w*|costs?|squares?d?|deviations? from|sum|total)\b", re.I)
_LOSING = re.compile(r"\b(?:los[est]\w*|down|worse off)\b", re.I)
_PREDICATE = re.compile(r" *(?:is|on) ")
_CHANCE = re.compile(r"\b(?:chance|probability)\b", re.I)
_EXCEPTING = re.compile(r"\b(?:except|other than|apart from|but|away|minus)\b", re.I)
_OF_A_PAIR = {"&": re.compile(r"(?i)overlap|intersection|\bboth\b"), "or": re.compile(r"(?i)union")}
_CONDITION = re.compile(r"\||\bgiven\b|\bif\b|\bknowing\b", re.I)
_SUBSCRIPTED = re.compile(r"\b(?:π_?|pi_|[^\W\d]+_)\(?(\w+)|\bpi(\d+)")
_BOTH = re.compile(r"[∩&∧,]|\band\b")


class Tie(IntEnum):
    """How firmly a value is attached to the question."""

    OTHER = -1  # it is said to be of something else
    LOOSE = 0
    DESCRIBED = 1  # its words are the question's
    NAMED = 2


def with_sign(task: Task, sides: list[Side], found: Written) -> list[Side]:
    """`You lose 0.67` is a gain of −0.67, where it is the gain that is asked for."""
    is_gain = len(task.values) == 1 and not isinstance(task.term, Prob) and all(side.is_value for side in sides)
    is_gain = is_gain and (task.values[0] < 0 or not _LOSING.search(task.wording.text))
    value = task.truth.fraction(sides[-1].term) if is_gain and _LOSING.search(found.words) else None
    return [side._replace(term=Negative(side.term)) for side in sides] if value is not None and value > 0 else sides


def with_statistic(task: Task, sides: list[Side], found: Written) -> list[Side]:
    """Put `Var[X]` at the head of what the student calls the variance."""
    is_headed = isinstance(sides[0].term, Prob | Summary) or sides[0].relation or found.title
    if not task.operands or is_headed or found.aside:
        return sides
    lead, tail = found.context.lead, found.context.tail
    words = f"{found.name or ''} {lead} {tail if _PREDICATE.match(tail) and not content(lead) else ''}"
    named = [(word, pattern) for word, pattern in STATISTICS.items() if pattern.search(words)]
    if len(named) != 1 or _CHANGES_THE_QUANTITY.search(found.words) or found.context.lead.rstrip().endswith(" from"):
        return sides
    word, pattern = named[0]
    others = content(pattern.sub("", words))
    operands = [operand for operand in task.operands if task.show(operand) in others] or task.operands
    terms = [Expect(word, (operand,), task.given) for operand in operands]
    fits = [term for term in terms if any(_is_about(task, term, side) for side in sides if side.is_value)]
    is_sure = len(terms) == 1 and all(stem(o) in task.wording.stems or task.vocabulary.event_name(o) for o in others)
    if not fits and others and not is_sure:
        return sides
    term = (fits or terms)[0]
    head = Side(term, task.show(term), sides[0].line, guessed=not is_sure)
    return [head, sides[0]._replace(relation="≈" if LOOSELY.search(found.context.lead) else "="), *sides[1:]]


def _is_about(task: Task, term: Expr, side: Side) -> bool:
    value = task.truth.number(term)
    return value is not None and (side.numeral.shows(value) if side.numeral else task.truth.equal(term, side.term))


def of_the_pair(task: Task, words: str) -> Expr | None:
    """What `the overlap` or `the union` is, in a problem about two events."""
    signs = [sign for sign, pattern in _OF_A_PAIR.items() if pattern.search(words)]
    if not task.setting.pair or len(signs) != 1:
        return None
    return task.vocabulary.term(f"P({f' {signs[0]} '.join(task.setting.pair)})", {}, {})


def tie_of(task: Task, target: Expr, source: Written) -> Tie:
    words = source.words
    if not content(words) and not NEGATOR.search(words):
        return Tie.LOOSE
    if _is_a_stage(task, target, words):
        return Tie.OTHER
    if isinstance(target, Prob):
        return _tie_to_events(task, target, source)
    if isinstance(target, Expect) and _CHANCE.search(source.context.lead):
        return Tie.OTHER
    tie, cases = _tie_to_summary(target, words), _as_cases(task, target)
    return tie if cases is None or tie is Tie.OTHER else _tie_to_events(task, cases, source)


def order_of(task: Task, sources: Sequence[Written]) -> list[int] | None:
    """The row that each number of a distribution is of, if the words leave no doubt."""
    labels = task.labels
    if len(sources) > MOST_ROWS:
        return None
    if order := labels.of_each([source.words for source in sources]):
        return order
    leads = labels.of_each([f"{source.title or source.name or ''} {source.context.lead}" for source in sources])
    tails = labels.of_each([source.context.tail for source in sources])
    if leads or tails:
        return None if leads and tails else leads or tails
    if not has_inner_words(sources):
        return labels.listed(f"{sources[0].context.sentence};{sources[-1].context.tail}")
    ties = [[tie_of(task, target, source) for target in task.targets] for source in sources]
    rows = [own.index(Tie.DESCRIBED) if own.count(Tie.DESCRIBED) == 1 else None for own in ties]
    rest = set(range(len(rows))).difference(rows)
    # One number may have words that the problem lacks, as `ham` beside `spam`.
    order = [min(rest, default=0) if row is None else row for row in rows]
    is_sound = all(own[row] is not Tie.OTHER for own, row in zip(ties, order, strict=True))
    is_apart = all(content(source.words) and len(labels.named(source.words)) < 2 for source in sources)
    return order if is_sound and is_apart and len({*order}) == len(order) else None


def has_inner_words(sources: Sequence[Written]) -> bool:
    """Whether any word between the numbers of a list may tell them apart."""
    words = [source.context.tail for source in sources[:-1]]
    words += (f"{source.title or source.name or ''} {source.context.lead}" for source in sources[1:])
    return any(content(own) or NEGATOR.search(own) for own in words)


def names_another(task: Task, target: Expr, words: str) -> bool:
    """Whether the words name another case or summary than the one that is asked for, and not that one."""
    if not isinstance(target, Prob) and _tie_to_summary(target, words) is Tie.OTHER:
        return True
    if (cases := _as_cases(task, target)) is None:
        return False
    asked, said = _values(cases.event), _said(task, cases, words)
    return not said & asked and _has_a_rival(task, said - _values(cases.given), asked)


def _as_cases(task: Task, target: Expr) -> Prob | None:
    """The cases that a value is of, and given. A long-run share, an effect and a utility have them too."""
    if isinstance(target, OfEvent) and target.has_rows:
        return Prob(all_of(task.best_choices) if target.word == "MEU" else target.event, target.given)
    return target if isinstance(target, Prob) else None


def _tie_to_summary(target: Expr, words: str) -> Tie:
    named = {word for word, pattern in SUMMARIES.items() if pattern.search(words)}
    own = {"E"} if isinstance(target, OfEvent) else {target.word} if isinstance(target, Summary) else named
    return Tie.LOOSE if not named else Tie.DESCRIBED if named & own else Tie.OTHER


def _said(task: Task, target: Prob, words: str) -> set[tuple[Variable, int]]:
    """In a subscript, as in `π_r`, an initial or a number names a value of what is asked about."""
    said = named_values(task, words)
    if subscripts := " ".join(map("".join, _SUBSCRIPTED.findall(words))):
        said |= {(v, row) for v in target.event.variables for row in Labels([v], task.wording).named(subscripts)}
    return said


def _has_a_rival(task: Task, said: set[tuple[Variable, int]], asked: set[tuple[Variable, int]]) -> bool:
    return any(task.setting.are_rivals(one, other) for one in said - asked for other in asked)


def _is_a_stage(task: Task, target: Expr, words: str) -> bool:
    """Such as `the denominator`. The evidence may be what is asked for, as may the complement of something."""
    stage = STAGE.search(words)
    if not stage or len(content(words)) > 3 or stem(stage[0]) in task.wording.stems or task.is_marginal:
        return False
    return stage[0] != "complement" or not isinstance(target, Prob) or as_value(target.event) is not None


def _tie_to_events(task: Task, target: Prob, source: Written) -> Tie:
    about, *condition = _CONDITION.split(source.title or source.words, maxsplit=1)
    if not (content(about.removeprefix("P")) or NEGATOR.search(about)):  # `if it is flagged, …`
        about, condition = source.words, []
    asked, given = _values(target.event), _values(target.given)
    said, known = _said(task, target, about), named_values(task, "".join(condition))
    may_deny = _is_negative(target.event) or (not condition and _is_negative(target.given))
    may_deny = may_deny or bool(_EXCEPTING.search(about + source.context.sentence))
    mismatches = (
        NEGATOR.search(about) and not may_deny and (said or not task.asks_negatively),
        said & asked and _is_negative(target.event) and not (NEGATOR.search(about) or re.search("only|but|'", about)),
        _has_a_rival(task, said - given, asked),
        condition and ((said & given and not said & asked) or (given and known & asked and not known & given)),
        source.title and given and not condition and _BOTH.search(about),
    )
    if any(mismatches):
        return Tie.OTHER
    return Tie.DESCRIBED if asked and {v for v, _ in asked} <= {v for v, _ in said} else Tie.LOOSE


def _values(event: Event) -> set[tuple[Variable, int]]:
    return {value for leaf in leaves(event) if (value := as_value(leaf))}


def _is_negative(event: Event) -> bool:
    value = as_value(event)
    return (
        isinstance(event, Not)
        or bool(value and value[0].values[value[1]].name == "false")
        or any(map(_is_negative, event.parts))
    )


def named_values(task: Task, words: str) -> set[tuple[Variable, int]]:
    """The problem's events that the words name for sure. `red` may be a value of several variables."""
    names, found = task.question.knowledge.names, set()
    parts = (word for name in (*content(words), *re.findall(r"\w{3,}", words)) for word in {name, *name.split("_")})
    for meaning in (meaning for word in parts if (meaning := task.wording.meaning(word)) and meaning.sure):
        variable = names.variables.get(capital(meaning.name))
        events = names.owners.get(meaning.name) or [Is(v, v.indices["true"]) for v in [variable] if v and v.is_boolean]
        found |= {value for event in events if (value := as_value(Not(event) if meaning.negated else event))}
    return found
