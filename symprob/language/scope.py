"""Giving each name its one kind: a variable, one of its values, an event or a parameter."""

from __future__ import annotations

import re
from dataclasses import replace
from enum import Enum, auto
from itertools import islice

import sympy

from symprob.errors import InputError, Span
from symprob.language.hints import did_you_mean, is_slip
from symprob.language.parser import Node
from symprob.language.symbols import OTHER_SPELLING
from symprob.language.words import is_letter
from symprob.model.names import Names, capital, lower
from symprob.terms.events import Each, Is
from symprob.terms.expressions import Expr, Latent
from symprob.terms.printer import CODE
from symprob.terms.variables import REAL, Finite, Value, Variable

# How many variables with one value are worth naming when the value stands alone.
_RIVALS = 4
# The variable that a `+` or a `-` is a value of, if none was declared.
_TEST, _RESULTS = "Test", Finite((Value("+"), Value("-")))
_BLOOD_GROUPS = ("A", "B", "AB", "O")
# A shorter word is one slip away from too many others. A new one is compared with only so many earlier ones.
_SHORTEST_SLIP, _MOST_COMPARED = 4, 200


class Use(Enum):
    """Where a name stands, which decides whether it may be new and what a capital letter says."""

    FACT = auto()  # in a fact with a single number: a capitalised name is an event from now on
    STRUCTURE = auto()  # in `independent` and the like: it may yet turn out to be a variable
    QUESTION = auto()  # it must be known, except in a moment or a comparison
    KNOWN = auto()  # it must be known

    @property
    def is_strict(self) -> bool:
        return self in (Use.QUESTION, Use.KNOWN)


class HindsightError(Exception):
    """A statement has shown that an earlier one read a name wrongly. `names.hindsight` says how to read it."""


def reconsider(names: Names, node: Node, meaning: Variable | Expr | None) -> Exception:
    names.hindsight[node.text] = meaning, node.span
    return HindsightError()


def with_hindsight(old: Names) -> Names:
    """Names to read all the statements again with."""
    names = Names(hindsight=dict(old.hindsight), held=old.held, alike=old.alike, decisions=old.decisions)
    names.starts, names.set_to, names.overruled = dict(old.starts), dict(old.set_to), old.overruled
    for name, (meaning, span) in names.hindsight.items():
        if isinstance(meaning, Variable):
            declare(names, Node("NAME", span, text=name), meaning)
        else:
            names.parameters[name] = sympy.Symbol(name)
            names.constants |= {} if meaning is None else {sympy.Symbol(name): meaning}
    return names


def open_variable(names: Names, name: str) -> Variable | None:
    """The variable of this name, if its kind is still open."""
    found = (names.variables.get(name), names.variables.get(capital(name)))
    return next((v for v in found if v in names.provisional and name in (v.name, names.labels.get(v))), None)


def declare(names: Names, node: Node, variable: Variable) -> Variable:
    name = variable.name
    if (so_far := open_variable(names, name)) is not None and variable.domain != so_far.domain:
        del names.variables[so_far.name]
        for table in (names.declared, names.labels):
            table.pop(so_far, None)
        names.rowed.discard(so_far)
        names.provisional.discard(so_far)
        names.replaced[so_far] = variable
    known = names.variables.get(capital(name) if variable.is_boolean else name) or names.variables.get(name)
    if known is None and (partner := names.variables.get(capital(name))) and names.labels.get(partner) == name:
        raise node.error(f"`{name}` is already an event; declare a variable before its first use")
    if name in names.parameters:
        raise node.error(f"`{name}` is already a parameter; declare a variable before its first use")
    if known is variable or (known in names.rowed and known.is_finite and known.domain == variable.domain):
        variable = known
    elif name in names.numbers or (known is not None and name in names.implied):
        raise reconsider(names, node, variable)
    elif known in names.declared:
        raise node.error(f"`{known}` was declared with other values on line {names.declared[known].number}")
    elif known is not None:
        label = names.labels.get(known, known)
        raise node.error(f"`{label}` is already an event; declare a variable before its first use")
    if variable.is_finite and variable not in names.declared and not variable.is_boolean:
        for index, value in enumerate(variable.values):
            if variable.may_be_infinite and value.number is None:  # `inf` stays a number.
                continue
            if len(others := names.owners.get(value.name, ())) < _RIVALS:
                names.owners[value.name] = (*others, Is(variable, index))
    names.variables[name] = variable
    names.declared.setdefault(variable, node.span)
    names.rowed.add(variable)
    names.provisional.discard(variable)
    if variable.is_boolean:
        _note_small_letters(names, variable)
    return variable


def _note_small_letters(names: Names, variable: Variable) -> None:
    if capital(small := variable.name.lower()) not in names.variables:
        names.in_small_letters.setdefault(small, variable.name)


def real_variable(names: Names, node: Node, use: Use) -> Variable:
    """A name that is first met in a moment or a comparison."""
    if (indexed := re.sub(r"_?(\d+)$", r"[\1]", node.text)) != node.text and indexed in names.variables:
        raise node.error(f"unknown name `{node.text}`; did you mean `{indexed}`?")
    _note_slip(names, node, use)
    variable = declare(names, node, Variable(node.text, REAL))
    names.implied.add(node.text)
    return variable


def network_node(names: Names, name: Node) -> Variable:
    """The variable that a name in a network stands for. One that is not declared is Boolean."""
    if (known := names.variable(name.text)) in names.declared:
        return known
    if name.text in names.owners:
        owner = names.owners[name.text][0].variable
        raise name.error(f"`{name.text}` is a value of `{owner}`; a node is a variable")
    partner = names.variables.get(name.text) or names.variables.get(capital(name.text))
    is_open = partner is None or partner in names.provisional
    variable = boolean(names, replace(name, kind="QUOTED"), Use.STRUCTURE)
    names.rowed.add(variable)
    names.declared.setdefault(variable, name.span)
    if (small := variable.name.lower()) != lower(variable.name) and is_open:
        if (
            names.labels.get(names.variables.get(capital(small), variable)) == small
            and name.text not in names.hindsight
        ):
            raise reconsider(names, name, variable)
        _note_small_letters(names, variable)
    if is_open:
        names.provisional.add(variable)
    return variable


def defined_event(names: Names, name: Node) -> Variable:
    """The variable of an event that is being defined."""
    known = names.variables.get(name.text) or names.variables.get(capital(name.text))
    if name.text in names.owners or (
        known is not None and known not in names.provisional and (known.is_boolean or known.name == name.text)
    ):
        raise name.error(f"`{name.text}` is already in use; define a name before anything else mentions it")
    return lookup(names, replace(name, kind="QUOTED"), Use.FACT).variable


def boolean(names: Names, node: Node, use: Use) -> Variable:
    """Make a name the name of a variable, as `P(D) = <0.1, 0.9>` and `D = true` do."""
    variable = lookup(names, node, use if use.is_strict else Use.STRUCTURE).variable
    if node.text == variable.name:
        names.rowed.add(variable)
        if node.text not in names.in_facts:
            names.declared.setdefault(variable, node.span)
        if names.labels.get(variable) == variable.name:
            del names.labels[variable]
            if lower(variable.name) not in (*names.variables, *names.owners) and variable.name not in names.in_facts:
                names.labels[variable] = lower(variable.name)
    return variable


def lookup(names: Names, node: Node, use: Use) -> Is | Each:
    """What a name means where an event is expected."""
    name = node.text
    if is_result(node) and not names.is_known(name):
        return _result(names, node, use)
    if node.kind == "SIGN" and not (use.is_strict or names.is_known(name) or names.is_known(_TEST)):
        declare(names, node, Variable(_TEST, _RESULTS))
    owners, variable = names.owners.get(name, ()), names.variables.get(name)
    if variable is None and (partner := names.variables.get(names.partner(name))) and partner.is_boolean:
        variable = partner if partner in names.rowed or not owners else None
    names.provisional.discard(variable)
    if names.doubtful and variable:
        names.doubtful.pop(variable, None)
    if variable is not None and variable.is_boolean and not owners:
        if name != variable.name:
            names.in_small.add(variable)
            names.truths.pop(variable, None)
        elif use is Use.FACT:
            names.in_capitals.add(variable)
    if variable in names.declared and variable.name == name:
        return Each(variable)
    if owners:
        return _value(names, node, [*owners, *([Is(variable, variable.indices["true"])] if variable else [])])
    if variable is None:
        variable = _new_event(names, node, use)
    only_an_event = variable not in names.rowed and variable.name in names.in_facts
    if name != variable.name and only_an_event and use.is_strict:
        raise unknown(names, node)
    if use is Use.FACT and variable not in names.declared:
        _note_in_fact(names, node, variable)
    if name != variable.name:
        names.rowed.add(variable)
        names.in_small.add(variable)
    elif variable in names.rowed:
        return Each(variable)
    names.labels[variable] = name
    return Is(variable, variable.indices["true"], name)


def is_result(node: Node) -> bool:
    return node.kind == "NAME" and node.text[-1] in "+-"


def _result(names: Names, node: Node, use: Use) -> Is:
    """`T+` is `T = +`."""
    stem, sign = node.text[:-1], node.text[-1]
    if open_variable(names, stem) or not (names.is_known(stem) or use.is_strict):
        if stem in _BLOOD_GROUPS:
            raise node.error(f'for a test, first write `{stem} in {{+, -}}`; for a blood group, write `"{node.text}"`')
        declare(names, node, Variable(stem, _RESULTS))
    if (variable := names.variable(stem)) is None or not variable.is_finite or sign not in variable.indices:
        raise node.error(f"`{node.text}` means `{stem} = {sign}`, so first write `{stem} in {{+, -}}`")
    names.bare_values.discard(variable)
    return Is(variable, variable.indices[sign])


def _value(names: Names, node: Node, meanings: list[Is]) -> Is:
    if len(meanings) > 1:
        options = " or ".join(f"`{CODE(meaning)}`" for meaning in meanings[:4])
        raise node.error(f"`{node.text}` has more than one meaning; write {options}")
    names.bare_values.add(meanings[0].variable)
    return Is(meanings[0].variable, meanings[0].index, node.text)


def letters_of(node: Node) -> list[str]:
    """The short names that a name may be run together from, as `AB`, `np` and `X1X2` may."""
    pieces = re.findall(r"[^\W\d_]\d*", node.text) if node.kind == "NAME" else []
    fits = "".join(pieces) == node.text and 1 < len(pieces) == len(set(pieces))
    return pieces if fits else []


def _new_event(names: Names, node: Node, use: Use) -> Variable:
    name, pieces = node.text, letters_of(node)
    if node.kind in ("SIGN", "NUMBER"):
        example = "T in {+, -}" if node.kind == "SIGN" else "X in 1..6"
        raise node.error(f"no variable has the value `{name}`; declare one first, as in `{example}`")
    if 0 < len(pieces) <= (2 if name.islower() else 9) and all(map(names.is_known, pieces)):
        raise node.error(
            f'unknown name `{name}`; did you mean `{" & ".join(pieces)}`? For a new event, write `"{name}"`'
        )
    if use.is_strict:
        raise unknown(names, node)
    if name in names.parameters:
        raise node.error(f"`{name}` is already a parameter, so it cannot be an event too; use another name")
    _note_slip(names, node, use)
    for other, span in islice(reversed(names.in_facts.items()), _MOST_COMPARED) if len(name) == 1 else ():
        pieces = letters_of(replace(node, text=other))
        if other.isupper() and name in pieces and all(piece == name or names.is_known(piece) for piece in pieces):
            names.slips[other] = " & ".join(pieces), span
    taken = capital(name) in names.variables or capital(name) in names.owners
    variable = Variable(name if taken else capital(name))
    names.variables[variable.name] = variable
    return variable


def _note_in_fact(names: Names, node: Node, variable: Variable) -> None:
    other = variable.name if node.text != variable.name else lower(variable.name)
    if other != node.text and other in names.in_facts and names.variables.get(other, variable) is variable:
        raise node.error(
            f"`{node.text}` here and `{other}` on line {names.in_facts[other].number} would be the same event; "
            "use one spelling, or two different names"
        )
    names.in_facts.setdefault(node.text, node.span)


def _note_slip(names: Names, node: Node, use: Use) -> None:
    """Names that differ in a digit, an index or a capital, as `test1` and `testB` do, were meant to."""
    name = lower(node.text)
    if use.is_strict or node.kind != "NAME" or len(name) < _SHORTEST_SLIP or not (name.isalpha() and name.islower()):
        return
    tables = (names.variables, names.owners, names.parameters)
    for other in (other for table in tables for other in islice(reversed(table), _MOST_COMPARED)):
        if len(other) >= _SHORTEST_SLIP and other.isalpha() and is_slip(name, lower(other)):
            spelling = names.labels.get(names.variables[other], other) if other in names.variables else other
            names.slips[node.text] = spelling, node.span
            return


def unknown(names: Names, node: Node) -> InputError:
    hint = did_you_mean(node.text, names.events())
    if node.text in names.parameters and not hint:
        hint = "; it is a parameter, not an event"
    return node.error(f"unknown name `{node.text}`{hint or '; no fact above mentions it'}")


def as_a_number(names: Names, span: Span) -> Exception:
    """A name in doubt stands in arithmetic or in a claim. By custom these letters are then variables."""
    if span.text not in tuple("NUVWXYZ") or span.text in names.hindsight:
        return in_doubt(span)
    names.implied.add(span.text)
    return reconsider(names, Node("NAME", span, text=span.text), Variable(span.text, REAL))


def in_doubt(span: Span) -> InputError:
    name = span.text
    return InputError(
        f"`{name}` could be an event or a variable; for an event write `{name} = true`, "
        f"and for a variable declare its values first, as in `{name} in 1..6`",
        span,
    )


def parameter(names: Names, node: Node, use: Use) -> Expr:
    name = node.text
    if use is Use.FACT and isinstance(names.parameters.get(name), Latent):
        raise reconsider(names, node, None)  # The constant of a `∝` takes another name.
    if name in names.parameters:
        return names.parameters[name]
    if (twin := OTHER_SPELLING.get(name, "")) in names.parameters and node.kind == "NAME":
        return names.parameters[twin]
    if names.variables.get(twin) in names.declared:
        raise node.error(f"unknown name `{name}`; did you mean `{twin}`?")
    if use.is_strict:
        event = f"; for its probability write `P({node.span.text})`" if name in names.events() else ""
        euler = "; Euler's number is `exp(1)`" * (name == "e")
        hint = event or euler or did_you_mean(name, names.parameters) or "; no fact above mentions it"
        raise node.error(f"unknown parameter `{name}`{hint}")
    if name in names.numbers:
        raise reconsider(names, node, None)
    if name in names.in_facts:
        advice = f"for its probability write `P({node.span.text})`, and for a parameter use another name"
        raise node.error(f"`{name}` is an event on line {names.in_facts[name].number}; {advice}")
    if 0 < len(pieces := letters_of(node)) <= 3 and not is_letter(name) and {*pieces} <= names.parameters.keys():
        raise node.error(f'for the product write `{"*".join(pieces)}`, and for a new parameter `"{name}"`')
    _note_slip(names, node, use)
    return names.parameters.setdefault(name, sympy.Symbol(name))
