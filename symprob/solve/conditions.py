"""Facts and questions as conditions on ordinary SymPy expressions in probabilities and parameters."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from symprob.model.parameters import Definitions
from symprob.terms.evaluation import evaluate
from symprob.terms.events import TRUE
from symprob.terms.expressions import Call, Expect, Expr, Power, Prob, Ratio, Summary, nodes
from symprob.terms.facts import Relation


class Condition(NamedTuple):
    """`expr operator 0`, where the operator is `=`, `>=`, `>` or `!=`."""

    expr: Expr
    operator: str


def domain(term: Expr) -> Iterator[tuple[Expr, str]]:
    """The parts that must be other than 0, or at least 0, for the term to be defined. Inner ones come first."""
    for node in reversed(list(nodes(term))):
        if isinstance(node, Prob | Summary) and node.given is not TRUE:
            yield Prob(node.given), "!="
        if isinstance(node, Expect) and node.word == "Corr":
            yield from ((Expect("Var", (operand,), node.given), "!=") for operand in node.operands)
        elif isinstance(node, Call) and node.name in ("log", "ln", "log2", "log10"):
            yield node.operands[0], ">"
        elif isinstance(node, Ratio):
            yield node.args[1], "!="
        elif isinstance(node, Call) and node.name == "sqrt":
            yield node.operands[0], ">="
        elif isinstance(node, Power):
            exponent = evaluate(node.args[1])
            if exponent.is_Rational and exponent < 0:
                yield node.args[0], "!="
            if exponent.is_Rational and not exponent.is_Integer:
                yield node.args[0], ">="


def defined(term: Expr, definitions: Definitions) -> list[Condition]:
    """SymPy cancels `x/x`, so what a term needs is taken from it as written."""
    return [Condition(definitions.evaluate(part), operator) for part, operator in dict.fromkeys(domain(term))]


def where_defined(fact: Relation, definitions: Definitions) -> list[Condition]:
    sides = [fact.right] if fact.table == "conditional" else [fact.left, fact.right]
    return [condition for side in sides for condition in defined(side, definitions)]


def claim(fact: Relation, definitions: Definitions) -> Condition:
    left, right = definitions.evaluate(fact.left), definitions.evaluate(fact.right)
    if fact.table == "conditional":  # It holds also where the row's condition is impossible.
        left, right = Prob(left.joint), right * Prob(left.given)
    if fact.operator in ("<", "<="):
        return Condition(right - left, fact.operator.replace("<", ">"))
    return Condition(left - right, fact.operator)
