"""Carrying out what the user enters, wherever it is entered."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from symprob.errors import InputError, LimitError, Source
from symprob.files import read_text
from symprob.model.questions import Question
from symprob.render.describe import exit_status
from symprob.render.style import Detail
from symprob.repl.entries import Entry, read_entries
from symprob.repl.export import Answered
from symprob.repl.screen import Screen, listing, name_facts, relabel
from symprob.repl.session import Change, Refused, Session
from symprob.terms.outcomes import Cited, cite
from symprob.terms.results import Clash, Result

if TYPE_CHECKING:
    from symprob.homework.practice import Practice


def _clash(refused: Refused) -> Clash | None:
    """Why the facts conflict. The refused fact has no number to be cited by."""

    def place(cited: Cited) -> str:
        old = [fact for fact in cited.facts if not (fact.span and fact.span.number in refused.entry.numbers)]
        return " and ".join(filter(None, (cite(old, "fact"), "the new fact" * (len(old) < len(cited.facts)))))

    clash = refused.model.ask("P(true)").clash
    return clash and clash._replace(words=tuple(place(w) if isinstance(w, Cited) else w for w in clash.words))


class Shell:
    """`status` is the exit status that a script of the same lines would have."""

    def __init__(self, screen: Screen, seconds: float) -> None:
        self.screen = screen
        self.session = Session(seconds)
        self.answers: list[Answered] = []
        self.refused: Entry | None = None
        self.shown_detail = screen.detail
        self.status = 0
        self.finished = False
        self.practice: Practice | None = None
        self._practised_on: list[Entry] = []

    def start_practice(self, practice: Practice) -> None:
        self.practice, self._practised_on = practice, self.session.state.facts

    def drop_stale_practice(self, *, afresh: bool = False) -> None:
        """`:try` judges by the facts as they stood when it began, so it cannot outlast them."""
        if self.practice and (afresh or self.session.state.facts != self._practised_on):
            why = "" if afresh else ", because the facts have changed"
            self.screen.say(f"`:try {self.practice.task.text}` has stopped{why}.", "status")
            self.practice = None

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Report whatever goes wrong. The session changes in single steps, so it is never left half changed."""
        try:
            yield
        except InputError as error:
            self.fail(error)
        except (LimitError, RecursionError, MemoryError) as error:
            self.fail(InputError(str(error) if isinstance(error, LimitError) else "this is too large to work with"))
        except BrokenPipeError:  # The output has gone, so there is nowhere to report to.
            raise
        except OSError as error:
            self.fail(InputError(str(error)))
        except Exception as error:
            self.fail(InputError(f"internal error, a fault in symprob: {type(error).__name__}: {error}"), 70)

    def fail(self, error: InputError, status: int = 2) -> None:
        self.status = max(self.status, status)
        self.screen.error(error, " ".join(getattr(error, "__notes__", ())))

    def state(self, source: Source) -> None:
        """Take all the facts of a text, or none if one cannot be read."""
        self.apply(self.propose(source, None, ()))

    def propose(
        self, source: Source, owner: str | None, instead_of: Collection[Entry], *, repeats: bool = False
    ) -> Change:
        try:
            return self.session.propose(read_entries(source, owner), instead_of, repeats=repeats)
        except InputError as error:
            if instead_of or re.search(r"[;\n]", source.text.strip()):
                error.add_note("Nothing was changed.")
            raise

    def load(self, path: Path) -> None:
        """A file's statements replace those that it had before."""
        source, owner = Source(read_text(path), str(path)), str(path.resolve())
        change = self.propose(source, owner, self.session.owned_by(owner))
        if not (change.added or change.repeated or change.replies):
            self.screen.say(f"{path} has no statements.", "status")
        self.apply(change)

    def apply(self, change: Change) -> None:
        """The facts are kept before any question is answered, so that Ctrl-C in an answer loses none."""
        told = self.session.state.model.notices
        self.session.commit(change.state)
        self.drop_stale_practice()
        if change.added:
            self.screen.added(change.added)
        for notice in change.state.model.notices:
            if notice not in told:
                self.screen.say(notice, "reason", "  ")
        if change.repeated:
            self.screen.say(f"already stated: {name_facts(change.repeated)}", "reason", "  ")
        if change.unchecked:
            self.screen.say("It is not yet known whether the facts agree; the next question will check.", "status")
        if change.is_unfinished:
            self.screen.say("So far this is no distribution. Add its other pieces, or `:undo`.", "status")
        for reply in change.replies:
            with self.guard():
                if isinstance(reply, InputError):
                    raise reply
                if isinstance(reply, Refused):
                    self.refuse(reply)
                else:
                    self._answer(change, reply)

    def _answer(self, change: Change, question: Question) -> None:
        try:
            result = change.state.model.answer(question)
            self.show(result, self.screen.detail)
        except InputError as error:
            asked = next(e for e in reversed(self.session.state.entries) if e.text == question.span.source.text)
            kept = tuple(entry for entry in self.session.state.entries if entry is not asked)
            self.session.commit(self.session.state._replace(entries=kept))
            raise asked.locate(error) from None
        self.answers.append(Answered(result, change.state))
        self.status = max(self.status, exit_status(result))

    def show(self, result: Result, detail: Detail) -> None:
        """`:why` must count the steps as they were last shown."""
        self.screen.answer(result, detail)
        self.shown_detail = detail

    def refuse(self, refused: Refused) -> None:
        self.refused, self.status = refused.entry, max(self.status, 1)
        own, page = refused.entry.numbers, self.screen.writer.page(refused.model.knowledge.names.complement)
        spans = [fact.span for fact in refused.conflict if fact.span]
        rivals = sorted({span.number for span in spans if span.number not in own})
        why = "these facts cannot all hold" if rivals else "this cannot hold"
        lines = page.prose("contradictory: ", (f"{why}, so the new fact was not added",), "problem")
        lines += relabel(page.marked(spans), "new", own.__contains__)
        lines += page.clash(_clash(refused))
        lines += ([(line, "")] for line in self.screen.wrap(self.screen.how_to_replace(rivals) if rivals else "", "  "))
        self.screen.lines(lines)

    def replace(self, old: Entry, new: Sequence[Entry]) -> None:
        """Put new statements where an old one stood, unless they contradict the rest."""
        change = self.session.propose([replace(entry, owner=old.owner) for entry in new], [old])
        for reply in change.replies:
            if isinstance(reply, Refused):
                self.refuse(reply)
                self.screen.say(f"Fact {old.number} stays.", indent="  ")
                return
        if not change.added and not change.repeated:
            raise InputError(f"only a fact can replace a fact; `:retract {old.number}` removes it")
        self.refused = None
        self.show_difference(self.session.state.facts, change.state.facts)
        self.apply(replace(change, added=[]))

    def show_difference(self, before: Sequence[Entry], after: Sequence[Entry]) -> None:
        for heading, these, others in (("Removed:", before, set(after)), ("Added:", after, set(before))):
            if entries := [entry for entry in these if entry not in others]:
                self.screen.say(heading)
                self.screen.lines(listing(entries))
