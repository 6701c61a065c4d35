"""A student's names, matched to the problem's, so that the language's own reader can read each side."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise, permutations

from symprob.errors import InputError, Source
from symprob.homework.laws import NAMED_LAW
from symprob.homework.reading.calls import written_out
from symprob.homework.reading.latex import greek
from symprob.homework.reading.sums import Sums, closing
from symprob.homework.truth import Truth
from symprob.language.arithmetic import number_of
from symprob.language.parser import Node, parse
from symprob.language.reader import Reader
from symprob.language.repetition import Expander
from symprob.language.scope import Use
from symprob.language.words import AGGREGATES, FUNCTION_WORDS, INFIX_WORDS, OPERATOR_WORDS, PATTERNS, PROBABILITY_WORDS
from symprob.model.knowledge import Knowledge
from symprob.model.names import Names
from symprob.terms.expressions import Expr, Number, nodes, row_variables
from symprob.terms.printer import CODE
from symprob.terms.spelling import NAME, normalize, under_bar
from symprob.terms.variables import Reals

_FUNCTIONS = FUNCTION_WORDS - AGGREGATES - PATTERNS  # Students name events `same` and `rank` too.
_KEYWORDS = {*_FUNCTIONS, *INFIX_WORDS, *OPERATOR_WORDS, *PROBABILITY_WORDS, "true", "false", "α"}
_NAME = re.compile(rf'"[^"]*"|(?<![\d.])(?<!\^)(?<!\^\(){NAME}|(?<=\d)(?![eE][-+]?\d){NAME}')
_EVENTS_OPEN = re.compile(r"(?<![^\W\d])(?:P|Pr|p|odds|E|Var|SD|Cov|pdf|mode|median|quantile) ?[(\[]")
_SIGNED = re.compile(rf"({NAME}) ?\^?([-+])(?= *(?:[|,)\]&∧∩∨∪]|and\b|or\b|given\b|$))")
_PREFIXED = re.compile(rf"((?:^|[,|]) *)([-+])({NAME})")  # `P(+a | -b)`
_TYPED_SIGNS = {"U": "∪", "u": "∪", "n": "∩"}
_ARITHMETIC = re.compile(r"(?:(?:[0-9]++(?:\.[0-9]++)?+|\.[0-9]++)(?!\.)|[-+*/×·÷%()\[\] ])++")
# A Beta distribution is judged as the vector of its two parameters.
_BETA = re.compile(r"^[Bb]eta\((.*)\)$")
_EXPONENT = re.compile(r"\^(?!\(?[cC]\b)")
_BOUND = re.compile(r"\bfor (\w) in ")
_MAX_REMEMBERED = 5_000
_MAX_LETTERS, _LONG = 4, 500
_DECIMAL = re.compile(r"\d*\.?\d+")


def _fold(name: str) -> str:
    name = normalize(name)
    return re.sub(r"[_\s\[\]]", "", (greek(name) if name.isascii() and len(name) > 1 else None) or name).casefold()


def _with_numbers(shape: Expr, numbers: Iterator[Number]) -> Expr:
    return (
        next(numbers) if type(shape) is Number else type(shape)(*[_with_numbers(part, numbers) for part in shape.args])
    )


class Vocabulary:
    """The problem's names. Reading never changes them, so no student affects another.

    `locate` reads a side that only a question can be, such as `mode(X | e)`.
    """

    def __init__(self, names: Names, locate: Callable[[str], Expr | None]) -> None:
        self.names, self._locate = names, locate
        self.events = set(names.events())
        self._folded: dict[str, list[str]] = {}
        for name in names.events():
            self._folded.setdefault(_fold(name), []).append(name)
        self._phrases = {re.sub("_", " ", name): name for name in self.events if re.search(r"\w[ _][^\W\d]", name)}
        self._parameters = {_fold(name): name for name in names.parameters}
        letters = [name for name in names.parameters if len(name) == 1]
        self.chances = {name for name, variable in names.variables.items() if variable.domain == Reals(0, 1)}
        self._parameters |= {_fold(name): name for name in self.chances}
        self.number_words = {
            *self.chances,
            *map(_fold, self.chances),
            *names.parameters,
            *map("".join, permutations(letters, 2)),
            "α",
            "alpha",
        }
        self._readable: dict[Hashable, bool] = {}
        self._read = lru_cache(maxsize=_MAX_REMEMBERED)(self._read_afresh)
        self.is_identity = lru_cache(maxsize=1000)(self._is_identity)
        self._shapes = lru_cache(maxsize=1000)(self._shape)

    def event_name(self, name: str) -> str | None:
        """The problem's spelling of a name that differs only in case or subscripts, if just one does."""
        if name in self.events:
            return name
        found = self._folded.get(_fold(name), [])
        same_event = len(found) == 2 and not any(other in self.names.owners for other in found)
        if same_event and sum(other in self.names.variables for other in found) == 1:
            return next(other for other in found if other not in self.names.variables)
        return found[0] if len(found) == 1 else None

    def term(self, text: str, numbers: Mapping[str, Expr], events: Mapping[str, str]) -> Expr:
        """Read one side. `numbers` and `events` are the student's abbreviations."""
        if _ARITHMETIC.fullmatch(text):
            return self._arithmetic(text)
        text = self._respelt(written_out(Sums(self.names, self.event_name).written_out(text)), numbers, events)
        named = set(_NAME.findall(_EXPONENT.sub(" ", text))) if numbers else ()
        return self._read(text, tuple((name, numbers[name]) for name in named if name in numbers))

    def _arithmetic(self, text: str) -> Expr:
        """A class's sums differ in their numbers far more than in their shapes, so each shape is read once."""
        typed = _DECIMAL.findall(text)
        shape = self._shapes(_DECIMAL.sub(lambda number: "1.5" if "." in number[0] else "1", text))
        if shape is None or len(text) > _LONG or not all(number.strip("0.") for number in typed):
            return self._read(text, ())
        return _with_numbers(shape, map(number_of, typed))

    def _shape(self, text: str) -> Expr | None:
        """None where a number is not a part of its own, as in `1/1` and `1%`, or the reading depends on which it is."""
        with suppress(InputError):
            shape = self._read(text, ())
            leaves = [part.text for part in nodes(shape) if isinstance(part, Number)]
            return shape if leaves == _DECIMAL.findall(text) and "-" not in text.partition("/")[2] else None
        return None

    def is_readable(self, text: str, numbers: Mapping[str, Expr], events: Mapping[str, str]) -> bool:
        key = text, tuple(events.items()), tuple(name for name in numbers if name in text)
        if key not in self._readable:
            if len(self._readable) > _MAX_REMEMBERED:
                self._readable.clear()
            try:
                self.term(text, numbers, events)
            except InputError:
                self._readable[key] = False
            else:
                self._readable[key] = True
        return self._readable[key]

    def _is_identity(self, texts: tuple[str, ...]) -> bool | None:
        """Whether a formula in letters of its own holds for all events. None unless it is in just a few."""
        knowledge = Knowledge()
        try:
            terms = [Reader(knowledge.names, Use.STRUCTURE).term(self._node(text, ())) for text in texts]
        except InputError:
            return None
        count, truth = len(knowledge.names.variables), Truth(knowledge)
        simple = all(v.is_boolean for v in knowledge.names.variables.values()) and not row_variables(*terms)
        if len(terms) < 2 or count > _MAX_LETTERS or knowledge.names.parameters or not simple:
            return None
        # With three or more, some may be cases of one thing, as `sick` and `well` are.
        return all(truth.equal(left, right) for left, right in pairwise(terms)) or (None if count > 2 else False)

    def statement(self, text: str, events: Mapping[str, str]) -> Node:
        return next(parse(Source("prove " + self.in_events(text, events))))

    def _node(self, text: str, bound: tuple[str, ...]) -> Node:
        # In brackets, the text cannot be a statement of any other kind.
        statements = list(parse(Source(f"({text})"), {*self.names.parameters, *bound} - ({"p"} & {*bound})))
        node = statements[0].children[-1].children[0].bare()
        if len(statements) > 1:
            raise InputError("one formula is expected here")
        return replace(node, kind="vector", children=(node,)) if node.kind == "list" else node

    def _read_afresh(self, text: str, bound: tuple[tuple[str, Expr], ...]) -> Expr:
        reader = Reader(self.names.copy() if _NAME.search(text) else self.names, Use.KNOWN, alpha=True)
        reader.bound = dict(bound)
        if NAMED_LAW.match(text) and not _BETA.match(text) and (law := self._locate(text)) is not None:
            return law
        node = self._node(_BETA.sub(r"⟨\1⟩", text), tuple(reader.bound))
        located = self._locate(text) if node.kind == "call" else None
        return reader.term(Expander(reader).expand(node, {})) if located is None else located

    def _respelt(self, text: str, numbers: Mapping[str, Expr], events: Mapping[str, str]) -> str:
        parts, done = [], 0
        events = {**events, **{letter: letter for letter in _BOUND.findall(text)}} if "for" in text else events
        while call := _EVENTS_OPEN.search(text, done):
            end = closing(text, call.end())
            inside = text[call.end() : end]
            is_product = call[0][0] == "p" and "p" in (*numbers, *self.names.parameters) and re.search(r"\d", inside)
            parts += [self._in_numbers(text[done : call.start()], numbers), call[0]]
            parts.append(self._in_numbers(inside, numbers) if is_product else self.in_events(inside, events))
            done = end
        return "".join([*parts, self._in_numbers(text[done:], numbers)]).replace("…", "").replace("\n", " ")

    def _in_numbers(self, text: str, numbers: Mapping[str, Expr]) -> str:
        def name(match: re.Match[str]) -> str:
            word = match[0]
            if word in numbers or word in self.names.parameters or word in _KEYWORDS:
                return word
            if all(letter in numbers or letter in self.names.parameters for letter in word):
                return " ".join(word) + " *" * text.startswith("(", match.end())  # `pq`
            return self._parameters.get(_fold(word)) or ("α" if word == "alpha" else word)

        return _NAME.sub(name, text)

    def in_events(self, text: str, events: Mapping[str, str]) -> str:
        def name(match: re.Match[str]) -> str:
            word = match[0]
            if (word in self.events and word not in events) or word in self.names.parameters or word[0] == '"':
                return word
            if barred := under_bar(word):
                return f"(~{self.in_events(barred, events)})"
            if word in events or word in _KEYWORDS:
                return events.get(word, word)
            if known := self.event_name(word):
                return known if known.endswith("]") else CODE.name(known)
            if joined := self._joined(word, text[: match.start()], text[match.end() :]):
                return joined
            return "not" if word.lower() == "no" else word.lower() if word.lower() in OPERATOR_WORDS else word

        def signed(match: re.Match[str]) -> str:
            """`T+` is `T = +`."""
            variable = self.names.variable(match[1])
            return f"({match[1]} = {match[2]})" if variable and match[2] in variable.indices else match[0]

        for phrase, known in self._phrases.items():
            if phrase.lower() in text.lower():
                text = re.sub(
                    rf'(?i)(?<![\w"]){re.escape(phrase)}(?![\w"])', CODE.name(known).replace("\\", r"\\"), text
                )
        text = _PREFIXED.sub(lambda m: m[1] + "~" * (m[2] == "-") + m[3] if self._is_boolean(m[3]) else m[0], text)
        return _SIGNED.sub(signed, _NAME.sub(name, text))

    def _is_boolean(self, name: str) -> bool:
        variable = self.names.variable(name)
        return name in self.events and (variable is None or variable.is_boolean)

    def _joined(self, word: str, before: str, after: str) -> str | None:
        """What is typed for want of `∪` and `∩`: the `U` of `A U B`, `AnB` and `AB`. In `E[XY]` it is a product."""
        if word in _TYPED_SIGNS:
            between = re.search(r"[\w)'ᶜ] *$", before) and re.match(r" *[\w(~¬]", after)
            return _TYPED_SIGNS[word] if between else None
        if word.isupper() and all(letter in self.events and not self._is_boolean(letter) for letter in word):
            return f"({' * '.join(word)})"
        letters = "".join(
            "e" if c.isupper() and self._is_boolean(c) else "s" if c in _TYPED_SIGNS else "?" for c in word
        )
        if not re.fullmatch("e(?:se)+|ee+", letters):
            return None
        parts = (_TYPED_SIGNS[c] if kind == "s" else c for c, kind in zip(word, letters, strict=True))
        return (" " if "s" in letters else " ∩ ").join(parts)
