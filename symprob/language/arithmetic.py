"""Syntax trees to arithmetic terms."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

import sympy
from flint import fmpq, fmpz

from symprob.errors import LimitError
from symprob.language.hints import nearest
from symprob.language.parser import Node
from symprob.language.words import FUNCTION_WORDS, PROBABILITY_WORDS
from symprob.model.names import Names, Use
from symprob.terms.evaluation import evaluate, rational, written
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    Alpha,
    Call,
    Expr,
    Negative,
    Number,
    Power,
    Prob,
    Product,
    Random,
    Ratio,
    Sum,
    Vector,
    multiply,
    nodes,
)
from symprob.terms.functions import FUNCTIONS, UndefinedError, check_digits

_NOT_FUNCTIONS = frozenset({"exp", "log", "ln", "log2", "log10", "sin", "cos", "tan", "floor", "ceil", "round", "pow"})
_EVENT_KINDS = ("negation", "conjunction", "disjunction", "implication", "membership")


@contextmanager
def errors_at(node: Node) -> Iterator[None]:
    """Report impossible or oversized arithmetic as an error in the text."""
    try:
        yield
    except (UndefinedError, LimitError) as error:
        raise node.error(str(error)) from None


def spelled_number(node: Node) -> Number:
    text = "".join(str(int(c)) if c.isdigit() else c for c in node.text.replace("⁄", "/"))
    if "/" in text:
        return Number(fmpq(text))
    digits, _, exponent = text.lower().partition("e")
    whole, _, places = digits.partition(".")
    with errors_at(node):
        check_digits(len(digits) + abs(float(exponent or 0)))
    value = fmpz(whole + places) * fmpq(10) ** (int(exponent or 0) - len(places))
    return Number(value, "0" + text if text.startswith(".") else text)


class Arithmetic(ABC):
    """Reads the arithmetic of one statement. `bound` holds names that stand for other terms."""

    def __init__(self, names: Names, use: Use, *, alpha: bool = False) -> None:
        self.names = names
        self.use = use
        self.alpha = alpha
        self.bound: dict[str, Expr] = {}

    @abstractmethod
    def probability_call(self, node: Node) -> Expr:
        """A call that takes events, such as `P(…)`."""

    def term(self, node: Node) -> Expr:
        parts = node.children
        match node.kind:
            case "NUMBER":
                return spelled_number(node)
            case "NAME" | "QUOTED":
                return self._name(node)
            case "group" | "list" if len(parts) == 1:
                return self.term(parts[0])
            case "sum":
                signed = zip(parts[1::2], map(self.term, parts[2::2]), strict=True)
                return Sum(self.term(parts[0]), *(t if sign.kind == "PLUS" else Negative(t) for sign, t in signed))
            case "signed":
                return self.term(parts[1]) if parts[0].kind == "PLUS" else Negative(self.term(parts[1]))
            case "product":
                return self._product(node)
            case "power":
                return self._checked(node, Power(self.term(parts[0]), self.term(parts[2])))
            case "radical":
                return self._checked(node, Call.of("sqrt", self.term(parts[1])))
            case "raised":
                return self._checked(node, Power(self.term(parts[0]), spelled_number(parts[1])))
            case "postfix" if parts[1].kind == "FACTORIAL":
                return self._checked(node, Call.of("factorial", self.term(parts[0])))
            case "postfix" if parts[1].kind == "PERCENT":
                base = self.term(parts[0])
                plain = parts[0].kind == "NUMBER" and "/" not in base.text
                return Number(base.value / 100, base.text + "%") if plain else Ratio(base, Number(fmpq(100)))
            case "call":
                return self._call(node)
            case "vector" if self.alpha:
                return Vector(*map(self.term, parts[0].children))
        raise self.misplaced(node)

    def constant(self, node: Node) -> fmpq:
        """A number that must be known now, such as the end of a range."""
        with errors_at(node):
            value = rational(self.term(node), self.names.constants)
        if value is None:
            raise node.error("this must be a plain number, or a parameter that a fact above has fixed")
        return value

    def _name(self, node: Node) -> Expr:
        if node.text in self.bound:
            return self.bound[node.text]
        if node.text == "α" and node.kind == "NAME":
            if self.alpha:
                return ALPHA
            raise node.error("`α` is the normalising constant of a derivation; name a parameter `alpha` instead")
        variable = self.names.variables.get(node.text)
        if node.text in self.names.waiting:
            raise self.names.not_yet(node)
        if variable not in self.names.declared:
            return self.names.parameter(node, self.use)
        if any(value.number is None for value in variable.values):
            raise node.error(
                f"the values of `{node.text}` are not numbers; for its distribution write `P({node.text})`"
            )
        return sympy.Symbol(node.text)

    def _checked(self, node: Node, term: Expr) -> Expr:
        """Work out what is already constant, so that `1/0` and `9^9^9` are refused where they stand."""
        inner = Ratio(ONE, term.args[1]) if isinstance(term, Ratio) else term
        if not any(isinstance(part, Prob | Alpha | Vector | Random) for part in nodes(inner)):
            with errors_at(node):
                evaluate(inner)
        return term

    def _product(self, node: Node) -> Expr:
        first, *rest = node.children
        if rest[0].kind not in ("TIMES", "OVER"):
            self._check_juxtaposition(first, rest[0], divided=False)  # before `Prob` can become a parameter
        factors = [self.term(first)]
        before, divided = first, False
        items = iter(rest)
        for item in items:
            operator = item.kind if item.kind in ("TIMES", "OVER") else None
            operand = next(items) if operator else item
            if operator is None:
                self._check_juxtaposition(before, operand, divided)
            factor = self.term(operand)
            divided = operator == "OVER"
            if not divided:
                factors.append(factor)
            elif _unsigned(before).kind == operand.kind == "NUMBER" and isinstance(_magnitude(factors[-1]), Number):
                factors[-1] = self._fraction(node, factors[-1], factor)
                divided = False
            else:
                factors = [self._checked(node, Ratio(multiply(factors), factor))]
            before = operand
        return factors[0] if len(factors) == 1 else Product(*factors)

    def _fraction(self, node: Node, top: Expr, bottom: Number) -> Expr:
        """`1/3` is one number, spelt as it was typed."""
        if isinstance(top, Negative):
            return Negative(self._fraction(node, top.args[0], bottom))
        if top.text.isdigit() and bottom.text.isdigit() and bottom.value:
            return Number(top.value / bottom.value, f"{top.text}/{bottom.text}")
        return self._checked(node, Ratio(top, bottom))

    def _check_juxtaposition(self, left: Node, right: Node, divided: bool) -> None:
        start = next(part for part in right.walk() if not part.children or part.kind in ("group", "call"))
        if start.kind == "NUMBER" and not start.span.text[0].isalpha():  # A loop's index is a name as typed.
            raise start.error("a number cannot follow another factor directly; write `*` between them")
        if divided:
            raise right.error("it is not clear whether this is above or below the `/`; add brackets")
        if left.kind == "NAME" and start.kind == "group" and left.span.end == start.span.start:
            self._check_not_a_call(left, start.bare())

    def _check_not_a_call(self, name: Node, inside: Node) -> None:
        """`q(1 - q)` is a product, but `Prob(a)` and `log(2)` are not."""
        if inside.kind == "NAME" and name.text == "p" and inside.text not in self.names.parameters:
            raise name.error(f"`p` is a parameter here, so write this probability as `P({inside.text})`")
        if name.text in self.names.parameters or name.text in self.bound or name.text == "α":
            return
        close = nearest(name.text, [*PROBABILITY_WORDS, *FUNCTION_WORDS]) if len(name.text) > 1 else None
        if name.text in _NOT_FUNCTIONS or inside.kind != "sum" or (close and close.islower()):
            hint = f"did you mean `{close}`?" if close else "to multiply, write `*`"
            raise name.error(f"unknown function `{name.text}`; {hint}")

    def _call(self, node: Node) -> Expr:
        word, arguments, *extras = node.children
        function = FUNCTIONS.get(word.text)
        if function is None:
            return self.probability_call(node)
        if extras:
            raise extras[0].error(f"`{word.text}` takes numbers only")
        if function.arity not in (None, len(arguments.children)):
            raise node.error(f"`{word.text}` takes {function.arity} argument{'s' * (function.arity != 1)}")
        if word.text != "root":
            return self._checked(node, Call.of(word.text, *map(self.term, arguments.children)))
        return self._root(node, *arguments.children)

    def _root(self, node: Node, polynomial: Node, nearby: Node) -> Expr:
        """The name in the polynomial is its own, not a parameter, so the root is worked out at once."""
        outer = self.bound
        self.bound = {part.text: sympy.Symbol("x" + part.text) for part in polynomial.walk() if part.kind == "NAME"}
        inner = self.term(polynomial)
        self.bound = outer
        with errors_at(node):
            root = evaluate(Call.of("root", inner, self.term(nearby)))
        return written(root)

    def misplaced(self, node: Node) -> Exception:
        if node.kind in _EVENT_KINDS or node.kind in ("postfix", "SIGN"):
            return node.error(f"this is an event, not a number; for its probability write `P({node.span.text})`")
        if node.kind == "list" and re.search(r"\d,\d", node.span.text):
            return node.error("write decimals with a point, as in `0.25`, and thousands with no separator")
        expected = {
            "vector": "a vector stands alone on one side of a fact, as in `P(X) = <0.2, 0.8>`",
            "choice": "`if … else` belongs in a definition with `:=`, or in the argument of a distribution",
            "UNKNOWN": "`?` stands only for an unknown entry of a table or a vector",
            "comparison": "a comparison is not a number; for its probability put it inside `P(…)`",
        }
        return node.error(expected.get(node.kind, "a number is expected here"))


def _unsigned(node: Node) -> Node:
    return node.children[1] if node.kind == "signed" else node


def _magnitude(term: Expr) -> Expr:
    return term.args[0] if isinstance(term, Negative) else term
