"""Finding the chains of `=` among a submission's sentences. What a side means is not yet known here."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from symprob.homework.marks import UnreadableError
from symprob.homework.reading.clauses import Surroundings
from symprob.homework.reading.english import APPROXIMATELY, OPERATION
from symprob.homework.reading.notation import RESTATED
from symprob.homework.reading.scanner import CONNECTIVE, MATHEMATICS, VALUES, Kind, Scanner, Token, spelt

_REACH = 50  # how many chains back a line may go on from
_RELATIONS = {"≤": "<=", "≥": ">=", "≠": "!=", ":=": "="}
_ADVERB = r"(?: (?:then|thus|therefore|just|only|simply|exactly|also|still|now))?"
_VERB = (
    rf"(?:is{_ADVERB}(?: equal to| the same (?:thing )?as)?|equals|gives|makes"
    r"|(?:comes|works out|simplifies|reduces) (?:out )?(?:to|as|at))"
)
# Words that stand for a relation between the mathematics on either side.
_WORDS_FOR = [
    (re.compile(pattern), relation)
    for pattern, relation in (
        (rf"(?:which )?{_VERB}", "="),
        (rf"(?:(?:which )?{_VERB} )?(?:only )?{APPROXIMATELY}|(?:which )?rounds to", "≈"),
        (rf"(?:or|that is|ie|i e)(?: {APPROXIMATELY})?", RESTATED),
        (r"(?:(?:is|must be|can be) )?(?:at most|no more than)", "<="),
        (r"(?:(?:is|must be) )?(?:at least|no less than)", ">="),
        (r"(?:(?:is|lies) )?in", "∈"),
    )
]
_BOUND = re.compile(
    r"(?:^| )(?:(at most|no more than|(?:upper bound|max(?:imum)?)(?: is| of)?)"
    r"|at least|no less than|(?:lower bound|min(?:imum)?)(?: is| of)?)$"
)
_CUE = re.compile(r"\b(?:ans|answer|final)\b", re.I)
_REASONING = re.compile(r"\b(?:since|because|as|using)$")
_END_OF_CLAIM = frozenset({"and", "so", "because", "since", "by", "which", "as", "while", "but", "from", "or"})
_NO_VALUE = frozenset({"undefined", "unknown", "undetermined", "indeterminate"})
_RANGE = re.compile(
    r"(?:(?:is|lies|(?:can|could|must) (?:be|lie)) )?(?:anywhere |anything |somewhere |any \w+ )?(?:between|from) "
    r"(\d[\d./]*(?<!\.) ?%?|\.\d+) (?:and|to) (\d[\d./]*(?<!\.)(?: ?%)?|\.\d+)"
)
_GOING_ON = re.compile(rf"(?m)(?<=[\d)]\n) *which {_VERB}( {APPROXIMATELY})?(?= [\d./%]+ *$)")
_MARKER = re.compile(
    r"(?im)^( *)((?:step )?\d\d?[.)](?= +\S)|\(?[ivx]{1,4}\)|\(\d\d?\)(?= +[^\W\d])|[•◦▪>](?= +\D)|[-*](?= ))"
)


class Piece(NamedTuple):
    """One side as text, with the relation that leads to it."""

    text: str
    line: int
    relation: str = ""
    start: int = 0
    end: int = 0
    typed: str = ""  # where `text` has been put into the problem's names
    guessed: bool = False


@dataclass
class Written:
    """A chain. `name` is the word that it defines, and `lead` the words before it in its sentence.

    `alone` says that no words stand on its line, and `related` that it has a relation, if only one that leads nowhere.
    """

    pieces: list[Piece] = field(default_factory=list)
    name: str | None = None
    lead: str = ""
    alone: bool = False
    claim: bool = False
    related: bool = False
    column: int = 0
    in_margin: bool = False  # a reason that follows a step on its line
    context: Surroundings = field(default_factory=Surroundings)
    aside: bool = False  # a number among words in brackets
    echo: bool = False  # it checks a formula of the student's against the values that they give later
    title: str = ""  # a probability of the student's own that it gives a value to

    @property
    def cued(self) -> bool:
        """Whether the student calls it the answer."""
        return bool(_CUE.search(self.context.lead or self.lead))

    @property
    def words(self) -> str:
        """All that says what its value is of."""
        return f"{self.title or self.name or ''} {self.context.words}"


class _Run(NamedTuple):
    """Neighbouring tokens of one kind. For mathematics that is OPERAND."""

    kind: Kind
    tokens: list[Token]

    @property
    def words(self) -> str:
        return " ".join(token.text.lower() for token in self.tokens)


_END = _Run(Kind.NEWLINE, [])
_OPERATIONS = frozenset("∛∜‰‱⌊⌋⌈⌉∫∏∂⁄⁺⁻ⁿ∓")


def _is_an_operation(token: Token, neighbours: list[Token]) -> bool:
    """A sign that changes a number, and that nothing here reads, must not pass for a word."""
    return token.text in _OPERATIONS and any(other.kind in VALUES for other in neighbours)


def prepared(text: str) -> str:
    text = _GOING_ON.sub(lambda match: ("≈" if match[1] else "=").rjust(len(match[0])), text)
    return _RANGE.sub(r"∈ [\1, \2]", _without_markers(text)).replace("i.e.", "ie  ").replace("e.g.", "eg  ")


def chains(text: str, first_line: int, names: Container[str]) -> list[Written]:
    scanner = Scanner(text, first_line, names)
    finder = _Finder(scanner)
    finder.read(scanner.tokens())
    return [chain for chain in finder.found if chain.pieces]


def _without_markers(text: str) -> str:
    """Blank out bullets and step numbers. A `-` that is indented under a formula goes on with it."""

    def blank(match: re.Match[str]) -> str:
        above = text[: match.start()].rstrip().rpartition("\n")[2]
        indent = len(above) - len(above.lstrip())
        rest = text[match.end() :].partition("\n")[0]
        after_formula = re.search(r"[\d)%]$", above) and not _MARKER.match(above)
        goes_on = after_formula and ("=" not in rest or ("=" in above and len(match[1]) > indent))
        return match[0] if match[2] in "-*" and goes_on and not re.match(r" +[^\W\d]{3}", rest) else " " * len(match[0])

    return _MARKER.sub(blank, text)


class _Finder:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.found: list[Written] = []

    def read(self, tokens: list[Token]) -> None:
        for ends, group in groupby(tokens, key=lambda token: token.kind is Kind.NEWLINE):
            if not ends:
                line = list(group)
                self._line(list(self._runs(line)))
                for aside in (token for token in line if token.kind is Kind.ASIDE and _restatement(token) is None):
                    self._aside(aside)

    def _aside(self, aside: Token) -> None:
        """What stands among the words in brackets counts too. It goes before the chain that they explain."""
        inner = _Finder(self.scanner)
        inner.read(aside.inside)
        self.found[-1:-1] = (replace(chain, aside=len(chain.pieces) == 1) for chain in inner.found)

    def _runs(self, line: list[Token]) -> Iterator[_Run]:
        tokens: list[Token] = []
        has_relation = any(token.kind is Kind.RELATION for token in line)
        for i, token in enumerate(line):
            between = 0 < i < len(line) - 1 and line[i - 1].kind in VALUES and line[i + 1].kind in VALUES
            if has_relation and between and token.kind is Kind.WORD and not token.text.isalnum():
                token.kind = Kind.STRAY  # `0.3 | 0.5`, outside a table
            if token.kind is Kind.WORD and _is_an_operation(token, line[max(i - 1, 0) : i + 2]):
                token.kind = Kind.STRAY
            if token.kind is Kind.STRAY:
                self._check_stray(token, line[max(i - 1, 0) : i + 2])
            elif token.kind is not Kind.ASIDE:
                tokens.append(token)
            elif (value := _restatement(token)) and tokens and tokens[-1].kind in VALUES:
                tokens += [Token(Kind.RELATION, RESTATED, token.start, 1), *value, Token(Kind.STOP, "", token.start, 0)]
        merged: list[_Run] = []
        for kind, group in groupby(tokens, key=lambda t: Kind.OPERAND if t.kind in MATHEMATICS else t.kind):
            run = list(group)
            if kind is Kind.OPERAND and not self._is_formula(run):
                kind = Kind.WORD
            if merged and merged[-1].kind is kind is Kind.WORD:
                merged[-1].tokens.extend(run)
            else:
                merged.append(_Run(kind, run))
        return iter(merged)

    def _is_formula(self, run: list[Token]) -> bool:
        """Not so for `and/or`, or `likelihood × prior` where one of them has no value."""
        values = [token for token in run if token.kind in VALUES]
        in_words = all(token.text.isalpha() and len(token.text) > 2 for token in values)
        return bool(values) and not (in_words and any(token.kind is Kind.UNKNOWN for token in run))

    def _check_stray(self, token: Token, neighbours: list[Token]) -> None:
        if (
            token.text < " "
            or token.text == "\ufffd"
            or any(t.kind in (*MATHEMATICS, Kind.RELATION) for t in neighbours)
        ):
            what = "has no partner" if token.text in "()[]{}⟨⟩" else "has no meaning here"
            shown = f"`{token.text}`" if token.text.isprintable() else "character"
            raise UnreadableError(f"this {shown} {what}", self.scanner.line(token.start))

    def _piece(self, run: _Run, relation: str = "") -> Piece:
        start = run.tokens[0].start
        return Piece(spelt(run.tokens), self.scanner.line(start), relation, start, run.tokens[-1].end)

    def _line(self, runs: list[_Run]) -> None:
        alone = not any(run.kind is Kind.WORD for run in runs)
        chain: Written | None = None  # the one that the next relation continues
        relation, lead = "", ""
        padded = [_END, *runs, _END, _END, _END]
        for i, run in enumerate(runs):
            before, _, after, later, last = padded[i : i + 5]
            if run.kind is Kind.RELATION:
                sign = run.tokens[-1].text
                relation = _RELATIONS.get(sign, sign)
                chain = chain or self._continued(before, run, lead)
                chain.related = True
            elif run.kind is Kind.OPERAND and not _is_in_a_name(before, run, after):
                if chain is None or not relation:
                    column = self.scanner.column(runs[0].tokens[0].start)
                    follows = any(earlier.kind is Kind.RELATION for earlier in runs[: min(i, 3)])
                    in_margin = follows and bool(_REASONING.search(lead[-20:]))
                    self.found.append(chain := Written(lead=lead, alone=alone, column=column, in_margin=in_margin))
                    relation = "" if run.tokens[0].text.isalpha() else _bound_word(before)
                piece = self._piece(run, relation if chain.pieces or relation not in "=≈" else "")
                # In `the square of (3/2) is 9/4`, the words before the first number were part of it.
                in_words = (
                    before.kind is Kind.WORD
                    and len(chain.pieces) == 1
                    and not re.search(r"[^\W\d]", chain.pieces[0].text)
                )
                chain.pieces.append(piece._replace(guessed=in_words))
                relation = ""
            elif run.kind is Kind.CLAIM:
                self.found.append(Written([self._piece(run)], lead=lead, claim=True))
                chain, relation = None, ""
            elif run.kind is Kind.WORD:
                if chain and relation:
                    chain, relation = self._words_as_side(chain, relation, run, after)
                elif not (chain and (relation := _relation_in_words(chain, run, after, later))):
                    self._check_whole(before, run, after)
                    chain = None
                lead += " " + run.words
            elif not (chain and run.words == "," and _relation_in_words(chain, after, later, last)):
                chain, relation = None, ""
                lead = "" if run.words in (".", "!", "?") else lead

    def _check_whole(self, before: _Run, run: _Run, after: _Run) -> None:
        """In `4 nCk 2 / 16` the word is part of the calculation, and `2 / 16` is not what was meant."""
        between = before.kind is after.kind is Kind.OPERAND and before.tokens[-1].kind is Kind.NUMBER
        word = run.tokens[0].text
        is_english = word.lower() in word or word.istitle()
        if between and len(run.tokens) == 1 and (OPERATION.fullmatch(word) or not (is_english or word.isupper())):
            raise UnreadableError(
                "this is no operation that symprob knows", self.scanner.line(run.tokens[0].start), word
            )

    def _continued(self, before: _Run, relation: _Run, lead: str) -> Written:
        """The chain for a relation that has no mathematics on its left."""
        words = [token for token in before.tokens if before.kind in (Kind.WORD, Kind.OPERAND)]
        earlier = [
            c for c in self.found[-_REACH:] if c.pieces and not c.claim and (c.alone or c.related) and not _is_reason(c)
        ]
        is_done = bool(words and earlier and _is_finished(earlier[-1]) and "/" not in earlier[-1].pieces[-1].text)
        if (
            earlier
            and relation.words != "∈"
            and not is_done
            and all(CONNECTIVE.fullmatch(token.text) for token in words)
        ):
            chain = earlier[-1]
            # After a side calculation that is indented further, a line goes on with the chain around it.
            if self.scanner.column(relation.tokens[0].start) < chain.column:
                outer = next((other for other in reversed(earlier) if other.column < chain.column), chain)
                chain = chain if _is_finished(outer) else outer
            self.found.remove(chain)
            self.found.append(chain)
            return chain
        is_named = words and words[-1].text.isidentifier() and relation.words != "∈"
        name = words[-1].text if is_named else None
        self.found.append(chain := Written(name=name, lead=lead))
        return chain

    def _words_as_side(self, chain: Written, relation: str, run: _Run, after: _Run) -> tuple[Written | None, str]:
        """After a relation, words are `about`, a name, or a description that claims nothing."""
        if after.kind is Kind.OPERAND and re.fullmatch(APPROXIMATELY, run.words):
            return chain, "≈"
        word = run.tokens[0].text
        is_name = len(run.tokens) == 1 and word.isidentifier() and word.lower() not in _NO_VALUE
        if is_name and chain.pieces and relation in "=≈" and (len(word) < 3 or after.kind is not Kind.RELATION):
            chain.pieces.append(self._piece(run, relation))
            return chain, ""
        described = after.kind is Kind.RELATION and not any(t.text.lower() in ("and", "so", "then") for t in run.tokens)
        return (chain if described and relation in "=≈" else None), ""


def _is_finished(chain: Written) -> bool:
    return len(chain.pieces) > 1 and bool(re.fullmatch(r"[\d./%⟨⟩, e-]+", chain.pieces[-1].text))


def _is_reason(chain: Written) -> bool:
    """`since P(b) = 1` beside a step. The next line goes on with the step."""
    return chain.in_margin and _is_finished(chain)


def _restatement(aside: Token) -> list[Token] | None:
    """The value in `(≈ 0.25)` or `(about 25%)`."""
    if aside.kind is not Kind.ASIDE or len(aside.inside) < 2:
        return None
    first, *rest = aside.inside
    leads = first.text in ("=", "≈", "or", "ie") or re.fullmatch(APPROXIMATELY, first.text)
    return rest if leads and all(token.kind in MATHEMATICS for token in rest) else None


def _is_in_a_name(before: _Run, run: _Run, after: _Run) -> bool:
    """The 1 of `from machine 1 = 0.01`."""
    numbered = len(run.tokens) == 1 and run.tokens[0].text.isdigit() and after.words in ("=", "≈")
    return numbered and before.kind is Kind.WORD and not CONNECTIVE.fullmatch(before.tokens[-1].text)


def _bound_word(before: _Run) -> str:
    match = _BOUND.search(before.words) if before.kind is Kind.WORD else None
    return "" if match is None else "<=" if match[1] else ">="


def _relation_in_words(chain: Written, run: _Run, after: _Run, later: _Run) -> str:
    """The relation in `P(a) is about 0.3`. There is none in `P(a) is 3 times as large` or `test 1 is 90% right`."""
    if run.kind is not Kind.WORD or after.kind is not Kind.OPERAND or not chain.pieces:
        return ""
    relation = next((sign for pattern, sign in _WORDS_FOR if pattern.fullmatch(run.words)), "")
    if later.kind is Kind.WORD and later.tokens[0].text not in _END_OF_CLAIM:
        return ""
    if relation == "∈":
        return relation if after.tokens[0].text[0] in "[(" else ""
    numbers = bool(re.fullmatch(r"[\d./% ()e-]+", chain.pieces[-1].text))
    if relation == RESTATED:
        forms = {("%" in text, "/" in text) for text in (chain.pieces[-1].text, spelt(after.tokens))}
        is_choice = run.words == "or" and len(forms) == 1
        is_result = (len(chain.pieces) > 1 or not chain.lead or chain.cued) and not is_choice
        return relation if numbers and later.kind is not Kind.RELATION and is_result else ""
    if run.words.endswith(("gives", "makes")) and (later.kind is Kind.RELATION or len(chain.pieces) > 1):
        return ""
    if numbers and relation == "≈" and len(chain.pieces) > 1:
        return RESTATED
    return "" if re.fullmatch(r"[\d.% ]+", chain.pieces[-1].text) and len(chain.pieces) == 1 else relation
