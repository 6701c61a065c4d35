"""The values that a key gets.

Students hold handouts that were made by this, so what it computes must never change. docs/sets.md states it.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from hashlib import sha256
from itertools import chain, islice
from typing import Protocol

import sympy

from symprob.answers.confusions import confusions
from symprob.caching import cached_property
from symprob.errors import InputError, Span
from symprob.language.arithmetic import errors_at
from symprob.language.comparisons import operator_of
from symprob.language.domains import values_of
from symprob.language.parser import NAMED, Node
from symprob.language.sets import FIRST, Problem, plain_key
from symprob.language.variation import (
    Choice,
    Values,
    choices,
    conditions,
    constants,
    is_plain,
    reader_with,
    spelt,
    with_values,
)
from symprob.limits import TimeLimitError, time_limit
from symprob.model.questions import Question
from symprob.terms.evaluation import evaluate
from symprob.terms.expressions import Expr
from symprob.terms.results import Result
from symprob.terms.variables import Value

_DRAWS, _RIVALS, _PROBES = 2_000, 32, 16
_MAX_TRIES, _MAX_READINGS = 50_000, 500
_TESTS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SLOW = "choosing this problem's numbers took longer than the time limit; give a higher `--time-limit`"


class Reading(Protocol):
    """The problem as it is with some values."""

    questions: tuple[Question, ...]

    def ask(self, text: str) -> Result: ...


def fingerprint(values: Values) -> Hashable:
    return tuple(value.name for value in values.values())


class Variants:
    """Those of one problem. What is worked out for one key is kept for the next."""

    def __init__(self, problem: Problem, read: Callable[[Values], Reading], seconds: float) -> None:
        self._number, self._read, self._seconds = problem.number, read, seconds
        self.choices = choices(problem)
        self._conditions = conditions(problem, [name for choice in self.choices for name in choice.names])
        self._options: dict[Hashable, list[tuple[Value, ...]]] = {}
        self._met: dict[Hashable, bool] = {}
        self._confused: dict[Hashable, int] = {}
        self._terms: dict[int, Expr] = {}
        self._readings = 0
        self.values = lru_cache(maxsize=10_000)(self._values)

    def _values(self, key: str | None) -> Values:
        """With no key, the first values that meet the conditions."""
        self._readings = 0
        if key is None or not self.choices or plain_key(key) == FIRST:
            return self._first
        first = None
        for values in islice(self._drawn(plain_key(key)), _RIVALS):
            if not (count := self._confusions(values)) or count <= self._usual:
                return values
            first = first or values
        return first or self._few[self._digest(plain_key(key), "", 0) % len(self._few)]

    @cached_property
    def _first(self) -> Values:
        for tries, values in enumerate(self._in_order({}, self.choices)):
            if values is not None:
                return values
            if tries == _MAX_TRIES:
                raise self._conditions[0].error(f"none of the first {_MAX_TRIES:,} choices of values meets this")
        raise self._conditions[0].error("no values meet " + ("all the conditions" if self._conditions[1:] else "this"))

    @cached_property
    def _few(self) -> list[Values]:
        """For conditions that so few values meet that draws miss them."""
        return [values for values in islice(self._in_order({}, self.choices), _MAX_TRIES) if values] or [self._first]

    @cached_property
    def _usual(self) -> int:
        """How many confusions the better values keep to. Some come with any numbers, and a class needs several sets."""
        probes = {fingerprint(values): values for values in islice(self._drawn(""), _PROBES)}
        counts = sorted(map(self._confusions, probes.values()))
        kept = min(max(2, (len(counts) + 1) // 2), _PROBES // 4)
        return max(counts[:kept], default=0)

    def options(self, choice: Choice, earlier: Values) -> list[tuple[Value, ...]]:
        used = {name.text: earlier[name.text] for name in choice.among.names() if name.text in earlier}
        if (key := (choice.names, fingerprint(used))) not in self._options:
            self._options[key] = choice.options(used)
        return self._options[key]

    def _in_order(self, values: Values, rest: Sequence[Choice]) -> Iterator[Values | None]:
        """None for each dead end, which is seen as soon as the names of a condition have values."""
        if not all(self._holds(own, values) for own in self._conditions if is_plain(own, values)):
            yield None
        elif not rest:
            yield values if self.allows(values) else None
        else:
            for option in self.options(rest[0], values):
                yield from self._in_order({**values, **dict(zip(rest[0].names, option, strict=True))}, rest[1:])

    def _drawn(self, key: str) -> Iterator[Values]:
        for attempt in range(_DRAWS):
            values: dict[str, Value] = {}
            for choice in self.choices:
                options = self.options(choice, values)
                index = self._digest(key, ",".join(choice.names), attempt) % len(options)
                values.update(zip(choice.names, options[index], strict=True))
            if self.allows(values):
                yield values

    def _digest(self, key: str, names: str, attempt: int) -> int:
        lines = "\n".join((key, self._number, names, str(attempt)))
        return int.from_bytes(sha256(lines.encode(errors="replace")).digest())

    def allows(self, values: Values) -> bool:
        """The conditions that need no facts come first, since the facts may be readable only where those hold."""
        if (key := fingerprint(values)) not in self._met:
            ordered = sorted(self._conditions, key=lambda own: not is_plain(own, values))
            self._met[key] = all(self._holds(own, values) for own in ordered)
        return self._met[key]

    def _confusions(self, values: Values) -> int:
        if (key := fingerprint(values)) not in self._confused:
            try:
                questions = self._read(values).questions
            except InputError:  # It is reported when the variant is used.
                questions = ()
            try:
                self._confused[key] = sum(map(self._confusions_in, questions))
            except TimeLimitError:
                raise InputError(_SLOW, self.choices[0].among.span) from None
        return self._confused[key]

    def _confusions_in(self, question: Question) -> int:
        with time_limit(self._seconds):
            return confusions(question)

    def _holds(self, node: Node, values: Values) -> bool:
        node = node.bare()
        parts, signs = node.children[::2], node.children[1::2]
        match node.kind:
            case "list":
                return all(self._holds(part, values) for part in node.children)
            case "conjunction":
                return all(self._holds(part, values) for part in parts)
            case "disjunction" if all(sign.kind == "OR" for sign in signs):
                return any(self._holds(part, values) for part in parts)
            case "negation":
                return not self._holds(node.children[1], values)
            case "membership":
                listed = values_of(reader_with(values), parts[1])
                among = [own.name if own.number is None else sympy.Rational(str(own.number)) for own in listed]
                return (self._side(parts[0], values) in among) == (signs[0].kind == "IN")
            case "comparison":
                sides = [self._side(part, values) for part in parts]
                return all(_compared(*own) for own in zip(sides, signs, sides[1:], strict=False))
        raise node.error("a condition compares numbers, as in `require k < n` or `require P(a | b) > 0.1`")

    def _side(self, node: Node, values: Values) -> Expr | str | None:
        """None where it is undefined."""
        if node.kind in NAMED and node.text in self._words(values):
            return values[node.text].name if node.text in values else node.text
        if is_plain(node, values):
            if id(node) not in self._terms:
                self._terms[id(node)] = reader_with(values).term(node)
            try:
                with errors_at(node):
                    value = evaluate(self._terms[id(node)], constants(values).get)
            except InputError:
                return None
            return value if value.is_real else None
        self._readings += 1
        if self._readings > _MAX_READINGS:
            raise node.error(f"too few values meet this: it was worked out {_MAX_READINGS} times for one variant")
        return _asked(self._read(values), node.span, values)

    def _words(self, values: Values) -> set[str]:
        """The varied names whose values are words, and those words."""
        worded = [c for c in self.choices if any(values[name].number is None for name in c.names if name in values)]
        listed = chain.from_iterable(row for choice in worded for row in self.options(choice, values))
        own = {name for name, value in values.items() if value.number is None}
        return own | {value.name for value in listed if value.number is None}


def _asked(reading: Reading, span: Span, values: Values) -> Expr | None:
    try:
        result = reading.ask(with_values(span, values))
    except InputError as error:
        raise InputError(error.message, span) from None
    if result.status in ("contradictory", "undefined"):
        return None
    value = result.outcome.value
    if result.status != "exact" or result.rows or not isinstance(value, sympy.Expr) or not value.is_number:
        what = "not one number" if result.status == "exact" else result.status
        raise InputError(f"a condition needs a number here, but with {spelt(values)} this is {what}", span)
    return value


def _compared(left: Expr | str | None, sign: Node, right: Expr | str | None) -> bool:
    test = operator_of(sign)
    if isinstance(left, str) or isinstance(right, str):
        if test not in ("=", "!="):
            raise sign.error("words have no order")
        return (type(left) is type(right) and left == right) == (test == "=")
    return left is not None and right is not None and bool(_TESTS[test](left, right))
