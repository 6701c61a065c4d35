"""A short way to read the commonest question about a network: `P(X | A = a, B = b)`, or the same for `X = x`.

Parsing and reading it take several times as long as answering it on a small network. This gives the very question that
they would, and gives up on any text that is not plainly of that shape, so they still report every error.
"""

from __future__ import annotations

import re

from symprob.errors import Source, Span
from symprob.language.comparisons import CONSTANTS
from symprob.language.questions import Evaluate
from symprob.language.words import INFIX_WORDS, OPERATOR_WORDS, STATEMENT_WORDS
from symprob.model.knowledge import Knowledge
from symprob.model.names import Names
from symprob.terms.events import TRUE, And, Each, Event, Is
from symprob.terms.expressions import Prob

_NAME = r'[A-Za-z]\w*+|"[^"\n]+"'
_PAIR = re.compile(rf" *({_NAME}) *= *({_NAME}|\d++) *")
_ANY_PAIR = rf" *(?:{_NAME}) *= *(?:{_NAME}|\d++) *"
_GIVEN = rf"{_ANY_PAIR}(?:(?P<commas>(?:,{_ANY_PAIR})+)|(?:&{_ANY_PAIR})*)"
_QUESTION = re.compile(rf"P\((?:{_PAIR.pattern}| *({_NAME}) *)(?:\|(?P<given>{_GIVEN}))?\)")
_WORDS = frozenset({*OPERATOR_WORDS, *INFIX_WORDS, *STATEMENT_WORDS})


def read_lookup(knowledge: Knowledge, source: Source) -> Evaluate | None:
    match = _QUESTION.fullmatch(source.text) if knowledge.parents and source.text.isascii() else None
    if match is None:
        return None
    names = knowledge.names
    event = _each(names, match[3]) if match[3] else _value(names, match[1], match[2])
    pairs = _PAIR.findall(match["given"] or "")
    given = [found for name, value in pairs if (found := _value(names, name, value))]
    if event is None or len(given) < len(pairs):
        return None
    knowledge = knowledge.copy()
    names, variable = knowledge.names, event.variable
    names.left_out = ()
    names.commas |= bool(match["commas"])
    if match[3]:
        names.provisional.discard(variable)
    if names.bare_values:
        names.bare_values.difference_update(part.variable for part in (event, *given) if isinstance(part, Is))
    condition: Event = And(tuple(given), bool(match["commas"])) if len(given) > 1 else given[0] if given else TRUE
    return Evaluate(
        knowledge=knowledge,
        span=Span(source, 0, len(source.text)),
        label=None,
        assumptions=(),
        term=Prob(event, condition),
        rows=[{variable: index} for index in range(len(variable.values))] if match[3] else [{}],
    )


def _each(names: Names, name: str) -> Each | None:
    name = name.strip('"')
    variable = names.variables.get(name)
    if variable not in names.declared or variable.name != name or name in _WORDS or name in CONSTANTS:
        return None
    return Each(variable) if variable.values and variable not in names.chances else None


def _value(names: Names, name: str, value: str) -> Is | None:
    variable = names.variables.get(name.strip('"'))
    if variable not in names.rowed or variable in names.counts or name in _WORDS or value in _WORDS:
        return None
    index = variable.indices.get(value.strip('"'))
    return None if index is None else Is(variable, index)
