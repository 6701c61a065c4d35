"""Reading events that compare variables: `Weather = sunny`, `D1 + D2 >= 10`, `X in {1, 3}`."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import sympy
from flint import fmpq

from symprob.errors import InputError
from symprob.language.arithmetic import Arithmetic, errors_at
from symprob.language.domains import values_of
from symprob.language.hints import did_you_mean
from symprob.language.parser import NAMED, Node
from symprob.language.scope import Use, lookup
from symprob.language.settled import in_numbers
from symprob.language.words import is_letter
from symprob.model.expectations import is_listed
from symprob.model.programs import possible_values
from symprob.terms.comparisons import Compare, among
from symprob.terms.events import FALSE, TRUE, Each, Event, Is, Not, all_of, any_of
from symprob.terms.expressions import (
    NEVER,
    Bound,
    Call,
    Choice,
    Expect,
    Expr,
    Label,
    Number,
    Power,
    Random,
    Ratio,
    nodes,
    parameters,
    quantities,
    row_variables,
    value_of,
)
from symprob.terms.lists import First
from symprob.terms.printer import CODE
from symprob.terms.variables import Reals, UnlistedError, Variable

TRUTHS = dict.fromkeys(("true", "yes", "1", "t", "y"), "true") | dict.fromkeys(("false", "no", "0", "f", "n"), "false")
CONSTANTS = {"true": TRUE, "false": FALSE, "True": TRUE, "False": FALSE}
_OPERATORS = {"==": "=", "≠": "!=", "≤": "<=", "≥": ">="}


def operator_of(node: Node) -> str:
    return _OPERATORS.get(node.text, node.text)


def comparison(reader: Arithmetic, node: Node) -> Event:
    sides, operators = node.children[::2], tuple(map(operator_of, node.children[1::2]))
    if operators in (("=",), ("!=",)):
        if _is_tuple(sides[0]):
            both = _equal_tuples(reader, sides[0], sides[1])
            return both if operators == ("=",) else Not(both)
        if same := _equality(reader, sides[0].bare(), sides[1].bare()):
            return same if operators == ("=",) else Not(same)
        _check_not_a_value(reader, sides[0].bare(), sides[1].bare())
    elif {*operators} == {"="} and (chain := _all_have_value(reader, [side.bare() for side in sides])):
        return chain
    terms = [_side(reader, side) for side in sides]
    if any(map(may_be_infinite, terms)):
        terms = [NEVER if term is sympy.oo else term for term in terms]
        if all(may_be_infinite(term) or term == NEVER or not is_words(term) for term in terms):
            return settled(reader, node, Compare(terms, operators))
    for side, term in zip(sides, terms, strict=True):
        if is_words(term) and (not {*operators} <= {"=", "!="} or not all(map(is_words, terms))):
            raise not_numbers(side)
    return settled(reader, node, Compare(terms, operators))


def _is_tuple(node: Node) -> bool:
    return node.kind == "group" and len(node.children[0].children) > 1


def _equal_tuples(reader: Arithmetic, left: Node, right: Node) -> Event:
    """`(X, Y) = (1, 2)`, or with the letters run together `(X, Y) = HT`."""
    names = left.children[0].children
    if right.kind in NAMED:
        values = tuple(replace(right, text=letter) for letter in right.text)
    else:
        values = right.children[0].children if _is_tuple(right) else ()
    if len(values) != len(names):
        raise right.error(f"this needs {len(names)} values in brackets, one for each variable")
    equals = Node("COMPARE", right.span, text="=")
    tests = (Node("comparison", right.span, (name, equals, value)) for name, value in zip(names, values, strict=True))
    return all_of((comparison(reader, test) for test in tests), commas=True)


def _all_have_value(reader: Arithmetic, sides: list[Node]) -> Event | None:
    """`W[1] = W[2] = bar` gives each variable that value."""
    found = [reader.names.variable(side.text) if side.kind in NAMED else None for side in sides]
    others = [side for side, variable in zip(sides, found, strict=True) if variable is None]
    variables = [variable for variable in found if variable is not None]
    if len(others) != 1 or others[0].kind not in (*NAMED, "SIGN") or any(v.is_numeric for v in variables):
        return None
    reader.names.bare_values.difference_update(variables)
    return all_of((Is(variable, _index(reader, variable, others[0])) for variable in variables), commas=True)


def membership(reader: Arithmetic, subject: Node, members: Node) -> Event:
    if _is_tuple(subject) and members.kind == "set":
        return any_of(_equal_tuples(reader, subject, member) for member in members.children)
    variable = reader.names.variable(subject.text) if subject.kind in NAMED else None
    if members.kind == "group" and len(ends := members.children[0].children) == 2:
        sign = Node("COMPARE", members.span, text="<=" if members.span.text.startswith("[") else "<")
        if variable and isinstance(variable.domain, Reals):
            return comparison(reader, Node("comparison", members.span, (ends[0], sign, subject, sign, ends[1])))
        (low, high), name = (end.span.text for end in ends), subject.span.text
        interval = f"{low} {sign.text} {name} {sign.text} {high}"
        raise members.error(f"for the interval write `{interval}`, and for just those `{name} in {{{low}, {high}}}`")
    is_plain = members.kind == "set" and not members.all("ELLIPSIS") and not members.all("range")
    is_plain &= not (variable and variable.is_numeric and reader.use.is_strict)  # A question may name any numbers.
    if variable and variable.is_finite and is_plain and variable.name not in reader.names.implied:
        is_spelt = all(len(value.name) == 1 for value in variable.values) and not variable.is_numeric
        # The vowels are `{A, E, I, O, U}`, whether or not a word has them all.
        own = [
            x
            for x in members.children
            if x.text in variable.indices or len(x.text) != 1 or x.text.swapcase() in variable.indices
        ]
        indices = [_index(reader, variable, member) for member in (own if is_spelt and own else members.children)]
        if variable.is_boolean:
            return any_of(Is(variable, index) for index in indices)
        return among(value_of(variable), (variable.values[index] for index in indices))
    values = values_of(reader, members)
    if any(value.number is None for value in values) and subject.kind in NAMED and not variable:
        raise _undeclared(reader, subject)
    term = _side(reader, subject)
    if not is_words(term) and any(value.number is None for value in values):
        raise members.error(f"the values of `{subject.span.text}` are numbers")
    return settled(reader, subject, among(term, values))


def is_words(term: Expr) -> bool:
    """Whether some of the term's values are words."""
    if isinstance(term, Choice):
        return any(map(is_words, term.args[1:]))
    if isinstance(term, Random) and isinstance(term.event, Each):
        return not (term.event.variable.is_numeric or term.event.variable.is_boolean)
    return isinstance(term, Label) or may_be_infinite(term)


def may_be_infinite(term: Expr) -> bool:
    """Whether it is a `first` that need not happen."""
    if isinstance(term, First):
        return bool(term.last == NEVER)
    return isinstance(term, Random) and isinstance(term.event, Each) and term.event.variable.may_be_infinite


def not_numbers(node: Node, term: Expr | None = None) -> InputError:
    if term is not None and may_be_infinite(term):
        advice = "compare it with a number, or stop it, as in `min(first(D[1..9] = 6), 10)`"
        return node.error(
            f"`{node.span.text}` is `inf` if it never happens, which arithmetic and means cannot take; {advice}"
        )
    advice = "compare it with `=` or `in`, or define a number for it with `:=`"
    return node.error(f"the values of `{node.span.text}` are words, which have no order or arithmetic; {advice}")


def check_defined(node: Node, term: Expr) -> None:
    """Refuse a term that divides by 0 for some values of its variables."""
    if any(map(_may_fail, nodes(term))) and is_listed(term) and not parameters(term) and not quantities(term):
        with errors_at(node), suppress(UnlistedError):
            if None in possible_values(term, {}):
                raise node.error("for some values this divides by 0, or is not a number")


def _may_fail(node: Expr) -> bool:
    if isinstance(node, Power):
        return not (isinstance(node.args[1], Number) and node.args[1].value.q == 1)
    return isinstance(node, Ratio) or (isinstance(node, Call) and node.name not in ("min", "max"))


def _side(reader: Arithmetic, node: Node) -> Expr:
    term = reader.random_term(node, introduces=True)
    if all(isinstance(part, Expect) and not row_variables(part) for part in quantities(term)):
        if reader.use.is_strict:
            return term
        if reader.use is Use.STRUCTURE:  # A claim may be about a mean that has no value.
            with suppress(InputError):
                return in_numbers(reader.names, node, term)
            return term
    return in_numbers(reader.names, node, term)


def _undeclared(reader: Arithmetic, name: Node) -> InputError:
    hint = did_you_mean(name.text, (variable.name for variable in reader.names.declared))
    advice = f"; declare it first, as in `{name.text} in {{a, b}}`, `{name.text} in 1..6` or `{name.text} in Real`"
    return name.error(f"`{name.text}` is not a declared variable{hint or advice}")


def _check_not_a_value(reader: Arithmetic, left: Node, right: Node) -> None:
    """In `Weather = sunny` with both names new, `sunny` could be a value or a number."""
    names = reader.names
    known = [
        side.text in (*names.parameters, *reader.bound) or names.variable(side.text) in names.declared
        for side in (left, right)
    ]
    if left.kind in NAMED and not known[0] and right.kind in (*NAMED, "SIGN") and not known[1]:
        if not all(side.text[:1].isupper() and is_letter(side.text) for side in (left, right)) or right.text in (
            "H",
            "T",
        ):
            raise _undeclared(reader, left)
    elif right.kind in NAMED and not known[1] and not is_letter(right.text) and not reader.is_constant(right, "inf"):
        raise right.error(f"the values of `{left.span.text}` are numbers, and `{right.text}` is not known")


def settled(reader: Arithmetic, node: Node, compare: Compare) -> Event:
    """A comparison of few cases has them listed now, which also finds any that make no sense."""
    reader.names.awaited.update(compare.parameters)
    if not compare.variables and compare.parameters:
        raise _undeclared(reader, next(name for name in node.names() if name.text == compare.parameters[0].name))
    if compare.is_small:
        with errors_at(node):
            cases = compare.cases
        return compare if compare.variables else TRUE if cases else FALSE
    for side in compare.sides[: 1 if compare.operators == ("in",) else None]:
        check_defined(node, side)
    return compare


def _is_fixed(reader: Arithmetic, name: str) -> bool:
    if name in reader.bound:
        return not isinstance(reader.bound[name], Random | Bound)
    return reader.names.parameters.get(name) in reader.names.constants


def _equality(reader: Arithmetic, left: Node, right: Node) -> Event | None:
    """`X = value` or `X = Y`. None if it is arithmetic."""
    names = reader.names
    for name, other in ((left, right), (right, left)):
        if name.kind not in NAMED or (name.text in reader.bound and names.variable(name.text) is None):
            continue
        variable = names.variable(name.text)
        if other.text in CONSTANTS and variable is None and name.text not in names.owners:
            variable = lookup(names, name, reader.use if reader.use.is_strict else Use.STRUCTURE).variable
        elif variable in names.provisional and variable not in names.declared and other.text not in CONSTANTS:
            return None
        if variable is None or not variable.is_finite:
            continue
        if (
            other.text in reader.bound and reader.bound[other.text] == value_of(variable) and other.text != name.text
        ):  # `sum_x P(X = x)`
            return Each(variable)
        second = names.variable(other.text) if other.kind in NAMED else None
        if second and other.text not in variable.indices:
            return _same_value(left, variable, second)
        if other.text not in variable.indices and (other.children or variable.is_numeric):
            free = [part.text for part in other.names() if not _is_fixed(reader, part.text)]
            if free and all(
                word in (*names.parameters, *reader.bound) or is_letter(word) or names.variable(word) for word in free
            ):
                return None
            runs = any(part.text in reader.bound for part in other.names())  # A sum may run past the values.
            runs |= reader.use is Use.KNOWN or (reader.use is Use.QUESTION and variable.is_numeric)
            if (
                not free
                and (runs or variable.name in names.implied)
                and not _has_number(variable, reader.constant(other))
            ):
                return None
        names.bare_values.discard(variable)
        return Is(variable, _index(reader, variable, other))
    return None


def _has_number(variable: Variable, wanted: fmpq) -> bool:
    return any(value.number == wanted for value in variable.values)


def _same_value(node: Node, first: Variable, second: Variable) -> Event:
    """True counts as 1."""
    if first is second:
        return TRUE
    same = Compare(map(value_of, (first, second)), ("=",))
    if any(map(is_words, same.sides)):
        shared = second.is_finite and not first.is_boolean and not second.is_boolean
        if not (shared and {value.identity for value in first.values} & {value.identity for value in second.values}):
            raise node.error(f"`{first}` and `{second}` have no value in common")
    return same


def _index(reader: Arithmetic, variable: Variable, node: Node) -> int:
    """Which of the variable's values this is: by its spelling, or else as a number."""
    text = node.text
    if text not in variable.indices and text.lower() in TRUTHS:  # `true`, `True` and `TRUE` are one value.
        spelt = TRUTHS[text.lower()] if variable.is_boolean else text.lower()
        text = next((name for name in variable.indices if name.lower() == spelt and spelt in ("true", "false")), text)
    if text in variable.indices and text not in reader.bound:
        return variable.indices[text]
    if all(_is_fixed(reader, part.text) for part in node.walk() if part.kind in (*NAMED, "SIGN")):
        wanted = reader.constant(node)
        for index, value in enumerate(variable.values):
            if value.number is not None and value.number == wanted:
                return index
    spelt = text or node.span.text
    shown = [CODE.value(value) for value in variable.values]
    listed = ", ".join(shown if len(shown) <= 8 else [*shown[:3], "...", shown[-1]])
    hint = did_you_mean(spelt, shown) if node.kind != "NUMBER" else ""
    raise node.error(f"`{variable}` has no value `{spelt}`{hint or f'; its values are {listed}'}")
