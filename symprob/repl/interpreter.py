"""Telling commands from statements, and a student's working from both."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from symprob.errors import Source
from symprob.repl import chunks, commands
from symprob.repl.entries import TYPED
from symprob.repl.shell import Shell

if TYPE_CHECKING:
    from symprob.homework.practice import Practice

# What a newcomer types without the colon.
_BARE_COMMANDS = ("help", "?", "quit", "exit")


class Interpreter(Shell):
    def enter(self, text: str, name: str = TYPED) -> None:
        """Carry out statements and commands, up to the first that fails."""
        word = text.strip().removesuffix("()")
        if word in _BARE_COMMANDS and word not in self.session.state.model.knowledge.names.parameters:
            text = ":" + word
        with self.guard():
            for piece in chunks.pieces(Source(text).text):
                if self.finished:
                    break
                if chunks.is_command(piece):
                    commands.run(self, piece)
                elif self.practice:
                    self._practise(self.practice, piece)
                else:
                    self.state(Source(piece, name))

    def _practise(self, practice: Practice, text: str) -> None:
        """Under `:try`, what is typed is the student's working, and never a fact."""
        for line in filter(str.strip, re.split(r"\n(?=\s*(?:=|P\())", text)):
            reply = practice.step(line)
            role = {"fails": "problem", "unreadable": "status", "noted": "reason"}.get(reply.verdict, "answer")
            heading = {"fails": "does not hold", "noted": "noted; there is no step in this"}.get(
                reply.verdict, reply.verdict
            )
            self.screen.say(heading + (f": {reply.mistake}" if reply.mistake else ""), role, "  ")
            if reply.is_final:
                self.practice = None
                return
            if reply.text:
                self.screen.say(reply.text, indent="    ")
