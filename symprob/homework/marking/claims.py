"""Claims that events are independent or exclusive, whether in symbols or in words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

from symprob.errors import InputError
from symprob.homework.marking import feedback
from symprob.homework.marking.endings import says_no_value
from symprob.homework.marking.findings import Finding, doubt
from symprob.homework.marks import UnreadableError, Verdict
from symprob.homework.problem import Task
from symprob.homework.reading import phrases
from symprob.homework.reading.aliases import Abbreviations
from symprob.homework.reading.clauses import MASK, Clause, Stance
from symprob.homework.reading.english import NEGATOR
from symprob.homework.reading.subjects import named_values
from symprob.homework.reading.working import Working
from symprob.language import asking
from symprob.model.questions import ProveFact
from symprob.solve.claims import claims_of
from symprob.terms.events import Each
from symprob.terms.facts import Exclusion, Independence
from symprob.terms.variables import Variable

_THE_EVENTS = re.compile(
    r"\b(?:they|events|the(?:se)? two|assum\w+)\b|^\W*(?:(?:since|because|as|by|so) )?\w+\W*$", re.I
)
_CASES = re.compile(r"\b(?:cases?|ways?|branch\w*|outcomes|pieces|parts|union|split|addition of)\b", re.I)
_HEDGING = re.compile(r"\b(?:test for|may|unless|only|either|or)\b", re.I)
_COMPOUND = re.compile(f"[∩∪&{MASK}]|depends")
_CONDITIONAL = re.compile(r"\b(?:given|conditional\w*|once|knowing)\b", re.I)


# Words that state a law or equate two ideas. A false one is a fault, and symprob cannot tell which are false.
_LAYING_DOWN = re.compile(
    r"\b(?:always|never|whenever|any (?:two|events?|distribution|\w+ (?:is|are))|all (?:the )?\w+ (?:in|of) an?\b|"
    r"must (?:have|be wrong)|(?:same|equivalent|identical) (?:thing )?(?:as|to)|are (?:the same|equal)|most likely|"
    r"(?:complement|opposite) of\b.*\bis|is the (?:complement|opposite) of|no (?:difference|effect|overlap)|"
    r"(?:doesn't|does not|don't) (?:matter|affect|overlap)|irrelevant|guarantee\w*|symmetric|interchangeable|"
    r"no \w+ is both|can(?:'t|not) (?:both )?(?:happen|occur) (?:together|at)|by definition.*\bis)\b",
    re.I,
)
_RECOUNTING = re.compile(rf"\bat least\b.*\b(?:at most|none|no|zero)\b|(?:always|never)\b.*{MASK}", re.I)


def laws(task: Task, working: Working) -> Iterator[Finding]:
    """General statements in words, other than those that only repeat the problem, and named distributions."""
    for line, law in working.laws:
        if not task.has_law(law):  # It may be meant as an approximation, or for a variable of the student's own.
            yield doubt(f"The answer is right, but {feedback.quote(law)} may not follow from the facts.", line)
    granted = task.wording.text.lower() + " most likely" * task.text.startswith("mode")
    granted += " same as, are the same, are equal, no difference, no effect" * bool(task.independence)
    for clause in working.clauses:
        if clause.context.stance is Stance.WITHDRAWN or re.search(r"(?i)\bif\b", clause.context.sentence):
            continue
        words = _LAYING_DOWN.search(clause.text)
        if words and words[0].lower() not in granted and not _RECOUNTING.search(clause.text):
            yield doubt("The answer is right, but this line makes a claim in words.", clause.line)


class Claims:
    """`faults` are the claims that do not hold, or that may not. With `licenses`, one of independence does hold."""

    def __init__(self, task: Task, working: Working, known: Abbreviations) -> None:
        self.task, self._events = task, known.events
        self.licenses = False
        self._subject: dict[Variable, int] = {}  # what `they` stands for
        # One who says that the facts do not settle it names independence only as a case.
        self.faults = [*self._in_symbols(working), *(() if says_no_value(task, working) else self._in_words(working))]

    def _follows(self, claim: Independence | Exclusion) -> bool:
        links = claims_of(claim, self.task.question.knowledge.names)
        holds = all(self.task.truth.never_breaks(link) for link in links)
        self.licenses |= holds and isinstance(claim, Independence)
        return holds

    def _in_symbols(self, working: Working) -> Iterator[Finding]:
        for piece in (found.pieces[0] for found in working.claims if found.context.stance is Stance.ASSERTED):
            try:
                statement = self.task.vocabulary.statement(piece.text, self._events)
                question = asking.ask(self.task.question.knowledge, statement)
            except InputError as error:
                raise UnreadableError(error.message, piece.line, piece.text) from None
            assert isinstance(question, ProveFact)
            if not self._follows(question.claim):
                yield Finding("flawed", feedback.about_claim(piece.text), piece.line, "assumed-independence")

    def _in_words(self, working: Working) -> Iterator[Finding]:
        # Where independence is the question, to claim it is to answer it.
        kinds = {phrases.EXCLUSIVE: "assumed-exclusive"}
        kinds |= {} if self.task.independence else {phrases.INDEPENDENT: "assumed-independence"}
        for clause, pattern in product(working.clauses, kinds):
            stance, match = clause.context.stance, pattern.search(clause.text)
            is_relied_on = stance is Stance.ASSERTED or (stance is Stance.SUPPOSED and "assum" in clause.text.lower())
            if match and is_relied_on and (verdict := self._fault(clause, match)):
                words = feedback.quote(re.sub(f"{MASK}+", "…", clause.text).strip(" ,.;\n"))
                advice = f"{'does' if verdict == 'flawed' else 'may'} not follow from the facts"
                yield Finding(verdict, f"{words} {advice}.", clause.line, kinds[pattern])

    def _fault(self, clause: Clause, match: re.Match[str]) -> Verdict | None:
        task, names = self.task, self.task.question.knowledge.names
        independent = match.re is phrases.INDEPENDENT
        about, *condition = _CONDITIONAL.split(clause.text, maxsplit=1)
        said = named = dict(named_values(task, about))
        said = said or (self._subject if re.search(r"(?i)\bthey\b", about) else {})
        self._subject = said
        given = dict(named_values(task, "".join(condition)))
        if not said and task.setting.pair and _THE_EVENTS.search(clause.text):
            said = dict(named_values(task, " ".join(["and", *task.setting.pair])))
        hedged = NEGATOR.search(clause.text) or _HEDGING.search(clause.text)
        is_simple = not (_COMPOUND.search(clause.text) or (condition and not given) or said.keys() & given)
        if len(said) < 2 or not is_simple:
            return None if hedged or not phrases.affirms(match) else self._unresolved(clause, match)
        events = tuple(names.literal(*value) for value in said.items())
        groups = tuple((event,) for event in events)
        holds = self._follows(Independence(groups, tuple(map(Each, given))) if independent else Exclusion(events))
        if not phrases.affirms(match):
            return "unreadable" if holds and not task.is_open else None
        if holds or hedged:
            return None
        # A student who calls two tests independent may well mean given the disease, and `they` may be two cases.
        if independent:
            return "unreadable" if task.setting.has_independence and not given else "flawed"
        return "flawed" if named and not re.search(r"(?i)case|union", clause.text) else "unreadable"

    def _unresolved(self, clause: Clause, match: re.Match[str]) -> Verdict | None:
        """It is not clear what is meant. The cases of a sum are exclusive, and trials may well be independent."""
        if match.re is phrases.EXCLUSIVE:
            is_usual = bool(_CASES.search(clause.text) or self.task.setting.partitions)
        else:
            is_usual = self.task.setting.has_independence and not re.match(
                r" of (?!each|one)", clause.text[match.end() :]
            )
        return None if is_usual else "unreadable"
