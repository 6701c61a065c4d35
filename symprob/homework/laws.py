"""What students write about a distribution: its name as an answer, and `f(x)` and `F(x)` for its functions."""

from __future__ import annotations

import re

from symprob.errors import InputError, Source
from symprob.homework.reading.sums import closing
from symprob.language import asking
from symprob.language.parser import parse
from symprob.language.words import SHORT_NAMES
from symprob.model.distributions.families import FAMILIES, conventions
from symprob.model.knowledge import Knowledge
from symprob.model.names import Names, capital
from symprob.model.questions import ProveLaw
from symprob.terms.expressions import Expr
from symprob.terms.printer import CODE
from symprob.terms.variables import Reals

_UNLISTED = dict.fromkeys(own.name for own in FAMILIES.values() if own.needs_calculus or own.name == "Beta")
_SHORT = (short for short, name in SHORT_NAMES.items() if name in _UNLISTED and short != "U")  # That is a utility.
_NAMES = "|".join((*_UNLISTED, *_SHORT))
NAMED_LAW = re.compile(rf"(?<![\w(])(?:{_NAMES})\(")
_STATED = re.compile(rf"(?:~|\bis(?: an?)?) *(?=(?:{_NAMES})\()")
_FUNCTION = re.compile(r"(?<![\w.])([fF])(?:_\(?([A-Z])\)?)?\(")


def read_law(knowledge: Knowledge, subject: Expr, text: str) -> ProveLaw:
    """By the problem's own conventions, so that `Normal(0, 4)` is an error where it has none."""
    claim = Source(f"prove {CODE(subject)} ~ {text}")
    question = asking.ask(knowledge, next(parse(claim, knowledge.names.parameters)))
    if not isinstance(question, ProveLaw):
        raise InputError("one distribution is expected here")
    return question


def law_claims(names: Names, text: str) -> list[str]:
    """What `X ~ N(3, 25)` may claim, under each convention. Nothing, if it is in letters of the student's own."""
    subject, law = re.split("~| is ", text, maxsplit=1)
    family, _, inside = law.strip().removesuffix(")").partition("(")
    letters = re.findall(r"(?<![\w])[^\W\d]\w?(?!\w| ?=)", inside)
    is_known = all(name in names.variables for name in re.findall("[A-Z]", subject))
    if "|" in subject or not is_known or any(letter not in names.parameters for letter in letters):
        return []
    first, _, last = inside.rpartition(",")
    *rivals, counts = conventions()
    readings = [inside, *(f"{inside}, {word.printed}" for word in counts)]
    readings += (f"{first}, {word.printed} = {last}" for words in rivals for word in words if first)
    return [f"prove {subject} ~ {capital(family.strip())}({own})" for own in readings]


def as_equations(text: str, subject: str, asked: str) -> str:
    """`Y ~ Poisson(5)` gives the answer, if it is Y's distribution that is asked for."""
    stated = re.compile(rf"(?<![+*/-] )(?<![\w+*/-]){re.escape(subject)}( ?\|[^~\n]*?)? *{_STATED.pattern}")
    return stated.sub(lambda match: f"{asked} = " if bool(match[1]) == ("|" in asked) else match[0], text)


def with_functions(text: str, names: Names) -> str:
    """With no subscript they are those of the one continuous variable, if there is just one."""
    variables = [name for name, variable in names.variables.items() if isinstance(variable.domain, Reals)]
    for call in list(_FUNCTION.finditer(text))[::-1] if variables else ():
        name, end = call[2] or (variables[0] if len(variables) == 1 else ""), closing(text, call.end())
        inside = text[call.end() : end]
        if name in variables and not names.is_known(call[1]) and not re.search(r"[,|]", inside):
            term = f"pdf({name} = {inside})" if call[1] == "f" else f"P({name} <= {inside})"
            text = text[: call.start()] + term + text[end + 1 :]
    return text
