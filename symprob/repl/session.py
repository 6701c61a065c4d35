"""What has been said, and the model that it makes. A change is worked out on a copy, and then made in one step."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import NamedTuple

from symprob.api import Model
from symprob.errors import InputError, LimitError
from symprob.language.statements import is_question, is_surely_question
from symprob.limits import effort
from symprob.model.questions import Question
from symprob.repl.entries import Entry
from symprob.terms.facts import Fact
from symprob.terms.nodes import Law

MAX_UNDO = 100
# Stating a fact should never feel like asking a hard question. A question checks again, with its full time.
_EFFORT_FOR_A_CHECK = 15_000


class State(NamedTuple):
    entries: tuple[Entry, ...]
    model: Model

    @property
    def facts(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == "fact"]


class Refused(NamedTuple):
    """A fact that was left out, a minimal set of facts that cannot all hold with it, and the model that had it."""

    entry: Entry
    conflict: tuple[Fact, ...]
    model: Model


Reply = Question | InputError | Refused


@dataclass
class Change:
    """A state that the session may move to, and the replies that the new statements get, in their order."""

    state: State
    replies: list[Reply] = field(default_factory=list)
    added: list[Entry] = field(default_factory=list)
    repeated: list[int] = field(default_factory=list)
    unchecked: bool = False
    is_unfinished: bool = False


class Session:
    """A fact keeps its number for as long as it stands, so that derivations already shown stay true."""

    def __init__(self, seconds: float) -> None:
        self.empty = self.state = State((), Model(time_limit=seconds))
        self._past: deque[State] = deque(maxlen=MAX_UNDO)
        self._future: list[State] = []

    def commit(self, state: State) -> None:
        if state.facts != self.state.facts:
            self._past.append(self.state)
            self._future.clear()
        self.state = state

    def undo(self) -> None:
        if not self._past:
            raise InputError("there is nothing to undo")
        self._future.append(self.state)
        self.state = self._past.pop()

    def redo(self) -> None:
        if not self._future:
            raise InputError("there is nothing to redo")
        self._past.append(self.state)
        self.state = self._future.pop()

    def model(self) -> Model:
        """A copy of the model, which numbers any further lines after the session's."""
        model = self.state.model.copy()
        model.lines = _first_number((), self.state.entries, None) - 1
        return model

    def fact(self, number: int) -> Entry:
        for entry in self.state.entries:
            if number in entry.numbers:
                return entry
        raise InputError(f"there is no fact {number}; `:facts` lists them")

    def owned_by(self, *owners: str) -> list[Entry]:
        return [entry for entry in self.state.entries if entry.owner in owners]

    def propose(self, new: Sequence[Entry], instead_of: Collection[Entry] = (), *, repeats: bool = False) -> Change:
        """Say `new`, where `instead_of` stood or else at the end. A fact that cannot be read raises an error.

        Unless `repeats` are wanted, a fact that already stands word for word is left out.
        """
        old, gone = self.state.entries, set(instead_of)
        cut = next((i for i, entry in enumerate(old) if entry in gone and entry.kind == "fact"), len(old))
        above = [entry for entry in old[:cut] if entry not in gone]
        below = [_outdated(entry) for entry in old[cut:] if entry not in gone]
        in_force = takewhile(lambda entry: not entry.opens_a_problem, reversed([*above, *below]))
        repeats = repeats or any(entry.opens_a_problem for entry in new)
        standing = {} if repeats else {e.text: e.number for e in in_force if e.kind == "fact"}
        repeated = sorted({standing[entry.text] for entry in new if entry.text in standing})
        new = [entry for entry in new if entry.text not in standing]
        first = _first_number(new, [*above, *below], old[cut].number if cut < len(old) else None)
        if cut == len(old):
            change = self._settle(State(tuple(above), self.state.model), new, set(new), first)
        else:
            change = self._rebuild(above, new, below, first)
        return replace(change, repeated=repeated)

    def _rebuild(self, above: list[Entry], new: list[Entry], below: list[Entry], first: int) -> Change:
        """New questions should see the facts below as well, unless those rest on what follows the questions."""
        start = _read(self.empty, above, (), first, {})[0]
        alone = _read(start, new, set(new), first, {})[1]
        asks = next((i for i, entry in enumerate(new) if entry in alone), len(new))
        if any(entry not in alone and entry.kind == "fact" for entry in new[asks:]):
            asks = len(new)
        return self._settle(start, [*new[:asks], *below, *new[asks:]], set(new), first)

    def _settle(self, start: State, plan: Sequence[Entry], new: set[Entry], first: int) -> Change:
        """Read the plan, leaving out each new fact that contradicts the others."""
        refused: dict[Entry, Refused] = {}
        while True:
            state, replies, added = _read(start, plan, new, first, refused)
            change = Change(state, list(replies.values()), list(added))
            try:
                with effort(_EFFORT_FOR_A_CHECK):
                    conflict = state.model.conflict() if added else ()
            except LimitError:
                return replace(change, unchecked=True)
            if conflict and all(isinstance(fact, Law) for fact in conflict):  # The next line may be another piece.
                return replace(change, is_unfinished=True)
            cited = {fact.span.number for fact in conflict if fact.span}
            culprits = [entry for entry in added if cited.intersection(entry.numbers)]
            # A declaration can sharpen what earlier facts say, and so be at fault without being cited.
            if not conflict or (not culprits and self._was_contradictory()):
                return change
            culprit = (culprits or list(added))[-1]
            refused[added[culprit]] = Refused(culprit, conflict, state.model)

    def _was_contradictory(self) -> bool:
        try:
            with effort(_EFFORT_FOR_A_CHECK):
                return bool(self.state.model.conflict())
        except LimitError:
            return True


def _outdated(entry: Entry) -> Entry:
    """In a saved file, a question whose facts have since changed would get another answer than it did."""
    return entry.as_remark("asked of earlier facts") if entry.kind == "question" else entry


def _first_number(new: Sequence[Entry], others: Sequence[Entry], freed: int | None) -> int:
    """Where the numbers of new facts start: at a number just freed if they fit there, or else after the rest."""
    end = max((entry.numbers.stop for entry in others if entry.kind == "fact"), default=1)
    if freed is not None and freed < end:
        needed = sum(len(entry.numbers) for entry in new)
        if not any(freed <= entry.number < freed + needed for entry in others):
            return freed
    return end if freed is None or end == 1 else max(end, freed)


def _read(
    start: State, plan: Iterable[Entry], new: Collection[Entry], number: int, refused: dict[Entry, Refused]
) -> tuple[State, dict[Entry, Reply], dict[Entry, Entry]]:
    """The state after the plan, the replies to its new entries, and each numbered new fact with its plain entry."""
    model, entries = start.model.copy(), list(start.entries)
    replies: dict[Entry, Reply] = {}
    added: dict[Entry, Entry] = {}
    for entry in plan:
        if entry.kind == "remark" or entry not in new:
            _restate(model, entry)
            entries.append(entry)
        elif entry in refused:
            replies[entry] = refused[entry]
            number += len(entry.numbers)
        elif (reply := _take(model, entry, number)) is None:
            entries.append(replace(entry, number=number))
            added[entries[-1]] = entry
            number += len(entry.numbers)
        else:
            replies[entry] = reply
            entries += [] if isinstance(reply, InputError) else [replace(entry, kind="question")]
    return State(tuple(entries), model), replies, added


def _restate(model: Model, entry: Entry) -> None:
    try:
        if entry.kind == "fact":
            _take(model, entry, entry.number)
    except InputError as error:
        shown = entry.text.partition("\n")[0]
        raise InputError(f"fact {entry.number}, `{shown}`, could then not be read: {error.message}") from None


def _take(model: Model, entry: Entry, number: int) -> Question | InputError | None:
    """A bad question spoils nothing else, so its error is returned. A bad fact's is raised."""
    model.lines = number - 1
    statement = None
    try:
        if not (read := list(model.statements(entry.text, entry.span.source.name))):
            return None  # a `vary` or a `require`, which the model has taken in reading it
        (statement,) = read
        if is_question(statement):  # What a question assumes is no fact, and takes no fact's number.
            statement.span.source.offset = -len(entry.numbers)
        return model.take(statement)
    except InputError as error:
        if statement is not None and is_surely_question(statement):
            return entry.locate(error)
        raise entry.locate(error) from None
