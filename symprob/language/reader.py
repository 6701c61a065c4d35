"""Syntax trees to events and probabilities."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from math import prod

from symprob.language.arithmetic import Arithmetic
from symprob.language.comparisons import CONSTANTS, NAMED, comparison, membership
from symprob.language.parser import Node
from symprob.language.summaries import SUMMARIES, summary
from symprob.limits import MAX_NESTING, MAX_ROWS
from symprob.model.names import Names, Use
from symprob.terms.evaluation import written
from symprob.terms.events import (
    TRUE,
    And,
    Each,
    Event,
    Iff,
    Implies,
    Is,
    Not,
    Or,
    Xor,
    all_of,
    conjuncts,
    negation,
    worlds,
)
from symprob.terms.expressions import (
    ZERO,
    Choice,
    Expr,
    Label,
    Named,
    Prob,
    Random,
    Ratio,
    add,
    multiply,
    nodes,
    probabilities,
    rewrite,
)
from symprob.terms.printer import CODE
from symprob.terms.spelling import under_bar

_EVENT_KINDS = ("negation", "conjunction", "disjunction", "implication", "membership", "comparison")
_JOINING = ("group", "list", "negation", "postfix", "power", "conjunction", "disjunction", "implication", "choice")
_NO_DOCUMENT = "no document has these words, so nothing is known of them; they can be left out only as evidence"


def _branches(choice: Node) -> Iterator[Node]:
    for part in (choice.children[0].bare(), choice.children[-1].bare()):
        yield from _branches(part) if part.kind == "choice" else [part]


class Reader(Arithmetic):
    """Reads the events and arithmetic of one statement, adding the names that it brings."""

    def __init__(self, names: Names, use: Use, *, alpha: bool = False) -> None:
        super().__init__(names, use, alpha=alpha)
        self._random: bool | None = None

    def random_term(self, node: Node, fixed: bool = True, *, means: bool = False) -> Expr:
        """An expression in the values of random variables. With `fixed`, parameters that have values become those.

        With `means`, it may hold summaries, as `(X - E[X])^2` does.
        """
        outer, self._random = self._random, fixed
        try:
            term = self.term(node)
        finally:
            self._random = outer
        if probabilities(rewrite(term, lambda part: ZERO if means and isinstance(part, Named) else None)):
            raise node.error("a probability or a mean cannot stand here; ask for it first, and write its value")
        return term

    def term(self, node: Node) -> Expr:
        if self._random is None:
            return super().term(node)
        names = self.names
        if node.kind == "choice":
            yes, _, test, _, no = node.children
            labels = all(part.kind in (*NAMED, "SIGN") and not self._is_quantity(part.text) for part in _branches(node))
            branches = (
                Label(part.bare().text) if labels and part.bare().kind != "choice" else self.term(part)
                for part in (yes, no)
            )
            return Choice(Random(self.event(test)), *branches)
        if node.kind in NAMED and node.text not in self.bound:
            if (variable := names.variable(node.text)) is not None and variable in names.declared:
                names.provisional.discard(variable)
                return Random(Each(variable))
            if self._random and names.parameters.get(node.text) in names.constants:
                return written(names.constants[names.parameters[node.text]], decimals=True)
        return Random(self.event(node)) if self.is_event(node) and node.kind != "group" else super().term(node)

    def _is_quantity(self, name: str) -> bool:
        return name in self.names.parameters or self.names.variable(name) in self.names.declared

    def is_event(self, node: Node) -> bool:
        node = node.bare()
        if node.kind in NAMED:
            variable = self.names.variable(node.text)
            known = node.text in CONSTANTS or (
                node.text not in self.names.parameters and self.names.is_known(node.text)
            )
            return known and (variable is None or variable.is_boolean)
        if node.kind == "choice":
            return all(map(self.is_event, _branches(node))) and all(
                part.text not in self.names.owners for part in _branches(node)
            )
        word = node.children[0].text if node.kind == "call" else node.children[1].kind if node.kind == "postfix" else ""
        return node.kind in _EVENT_KINDS or word in ("has", "PRIME")

    def probability_call(self, node: Node) -> Expr:
        word, listed, *_ = node.children
        if word.text in ("sum", "prod"):
            return self._over(node)
        if loops := node.all("over"):
            raise loops[0].error("`for` with no `in` belongs in `sum(…)` or `prod(…)`")
        if word.text in SUMMARIES:
            return summary(self, node)
        if word.text not in ("P", "Pr", "p", "odds"):
            advice = {
                "has": "is an event, so it stands inside `P(…)`",
                **dict.fromkeys(("mode", "quantile", "hdi"), "is a whole question"),
            }
            raise word.error(f"`{word.text}(…)` {advice.get(word.text, 'is a distribution, so it follows `X ~`')}")
        event = self.event(listed) if word.text == "odds" else self.listed(listed)
        if self.names.left_out and not conjuncts(event) and self._is_left_out(listed):
            raise listed.error(_NO_DOCUMENT)
        given = self.listed(node.all("condition")[0].children[1]) if node.all("condition") else TRUE
        prob = Prob(event, given)
        return Ratio(prob, Prob(negation(event), given)) if word.text == "odds" else prob

    def _over(self, node: Node) -> Expr:
        """`sum(P(a, H) for H)`, written out term by term. A `for … in` has been written out already."""
        word, listed, *loops = node.children
        if node.all("condition") or any(loop.all("IN") for loop in loops):
            raise node.error(f"write `{word.text}(P(a, H) for H)` or `{word.text}(i^2 for i in 1..6)`")
        variables = []
        for name in (name for loop in loops for name in loop.all("NAME")):
            variables.append(self.names.boolean(name, self.use))
            if variables[-1].name != name.text or not variables[-1].values:
                raise name.error(f"`{name.text}` is not a variable whose values can be listed")
        terms = [self.term(item) for item in listed.children]
        if (
            prod(len(variable.values) for variable in variables) * sum(1 for term in terms for _ in nodes(term))
            > 10 * MAX_ROWS
        ):
            raise node.error(f"this has more than {MAX_ROWS:,} terms")
        terms = [self.names.instantiate(term, world) for world in worlds(variables) for term in terms]
        return add(terms) if word.text == "sum" else multiply(terms)

    def _words(self, node: Node) -> Event:
        from symprob.language.formats.datasets import words_of

        text = node.children[1].bare()
        if self.names.vocabulary is None:
            raise node.error('`has` needs documents; load them first, as in `documents "mail.csv"`')
        if text.kind not in NAMED or not (words := words_of(text.text)):
            raise text.error('`has` takes words in double quotes, as in `has("cheap pills")`')
        return all_of(map(self.names.word, words))

    def _is_left_out(self, node: Node) -> bool:
        """Whether an event speaks only of words that no document has."""
        if self.names.vocabulary is None:
            return False
        if node.kind == "call" and node.children[0].text == "has":
            return self._words(node) is TRUE
        parts = [part for part in node.children if part.children or part.kind in (*NAMED, "SIGN", "NUMBER")]
        if node.kind == "power":
            parts = parts[:1]
        return bool(parts) and node.kind in _JOINING and all(map(self._is_left_out, parts))

    def _kept(self, node: Node) -> Node:
        """The event, less the alternatives that are left out. Elsewhere, leaving one out would have no meaning."""
        gone = [part for part in node.children[::2] if self._is_left_out(part)]
        if gone and not (node.kind == "disjunction" and all(sign.kind == "OR" for sign in node.children[1::2])):
            raise gone[0].error(_NO_DOCUMENT)
        kept = [part for part in node.children[::2] if part not in gone]
        return replace(node, children=tuple(x for part in kept for x in (node.children[1], part))[1:]) if gone else node

    def listed(self, node: Node) -> Event:
        """What stands between the commas of P(…)."""
        items = tuple(map(self.item, node.children))
        self.names.commas |= len(items) > 1
        return And(items, commas=True) if len(items) > 1 else items[0]

    def item(self, node: Node) -> Event:
        """An event, or a variable that stands for each of its values."""
        if node.kind in (*NAMED, "SIGN", "NUMBER"):
            if node.text in CONSTANTS and not (node.kind == "QUOTED" and node.text in self.names.owners):
                return CONSTANTS[node.text]
            if node.kind == "NAME" and (letter := under_bar(node.text)):
                self.names.complement = self.names.complement or "ᶜ"
                return Not(self.event(replace(node, text=letter)))
            return self.names.aliases.get(node.text) or self.names.lookup(node, self.use)
        return self.event(node)

    def event(self, node: Node) -> Event:
        if self.names.vocabulary is not None and node.kind in _JOINING:
            if self._is_left_out(node):  # Such words say nothing, whether they are there or not.
                return TRUE
            if node.kind in ("disjunction", "implication", "choice"):
                node = self._kept(node)
                if len(node.children) == 1:
                    return self.event(node.children[0])
        parts = node.children
        match node.kind:
            case "NAME" | "QUOTED" | "SIGN" | "NUMBER":
                return self._when_true(node, self.item(node))
            case "group" | "list" if len(parts) == 1:
                return self.event(parts[0])
            case "list":
                return And(tuple(map(self.event, parts)), commas=True)
            case "negation":
                return Not(self.event(parts[1]))
            case "call" if parts[0].text == "has":
                return self._words(node)
            case "choice":
                yes, test, no = map(self.event, parts[::2])
                return Or((And((test, yes)), And((negation(test), no))))
            case "postfix" if parts[1].kind == "PRIME":
                self.names.complement = "ᶜ" if parts[1].text == "ᶜ" else "′"
                return Not(self.event(parts[0]))
            case "power" if parts[2].span.text.strip("{}()") in ("c", "C"):
                self.names.complement = "ᶜ"
                return Not(self.event(parts[0]))
            case "conjunction":
                self._note_sets(parts[1])
                return And(tuple(map(self.event, parts[::2])))
            case "disjunction":
                self._note_sets(parts[1])
                links = zip(parts[1::2], map(self.event, parts[2::2]), strict=True)
                return self._disjunction(node, self.event(parts[0]), list(links))
            case "implication" if parts[1].kind == "BACK_ARROW":
                raise parts[1].error("this arrow belongs in a `network`")
            case "implication":
                return (Iff if parts[1].kind == "IFF" else Implies)((self._premise(node), self.event(parts[2])))
            case "comparison":
                return comparison(self, node)
            case "membership":
                member = membership(self, parts[0], parts[2])
                return member if parts[1].kind == "IN" else Not(member)
        raise self._not_an_event(node)

    def _note_sets(self, operator: Node) -> None:
        if operator.text in ("∩", "∪"):
            self.names.complement = self.names.complement or "ᶜ"

    def _when_true(self, node: Node, item: Event) -> Event:
        if not isinstance(item, Each):
            return item
        if not item.variable.values:
            raise node.error(f"`{node.text}` is a variable, not an event; compare it with a number")
        if not item.variable.is_boolean:
            example = CODE(Is(item.variable, 0))
            raise node.error(f"`{node.text}` is a variable, not an event; name a value, as in `{example}`")
        return self.names.literal(item.variable, item.variable.indices["true"])

    def _disjunction(self, node: Node, first: Event, links: list[tuple[Node, Event]]) -> Event:
        if all(operator.kind == "OR" for operator, _ in links):
            return Or((first, *(event for _, event in links)))
        if len(links) > MAX_NESTING:
            raise node.error(f"a chain with `xor` has at most {MAX_NESTING} links")

        def join(left: Event, link: tuple[Node, Event]) -> Event:
            kind, right = link[0].kind, link[1]
            return And((left, Not(right))) if kind == "WITHOUT" else (Or if kind == "OR" else Xor)((left, right))

        return reduce(join, links, first)

    def _premise(self, node: Node) -> Event:
        left, arrow, right = node.children
        variable = self.names.variable(left.text)
        if arrow.text == "=>" and (right.kind == "NUMBER" or (variable and not variable.is_boolean)):
            raise arrow.error('`=>` means "implies"; for "at least" write `>=`')
        return self.event(left)

    def _not_an_event(self, node: Node) -> Exception:
        operator = node.children[1].kind if len(node.children) > 1 else ""
        hints = {
            "OVER": "the conditioning bar is `|`, not `/`",
            "TIMES": "for both events write `&`",
            "PLUS": "for either event write `or`",
            "MINUS": "for one event without the other write `a & ~b`; a name with `-` goes in double quotes",
            "CARET": "for both events write `&`; the complement is `A^c`",
        }
        numeric = [self.names.variable(part.text) for part in node.walk() if part.kind in NAMED]
        if operator in hints and numeric and all(v and v.values and v.values[0].number is not None for v in numeric):
            return node.error(
                f"this is a number; compare it with one, or define `S := {node.span.text}` and ask `P(S)`"
            )
        if node.kind == "signed":
            return node.error("for the opposite event write `~`")
        if node.kind == "product" and operator not in hints:
            return node.error("join events with `&` or `,`; a name of several words goes in double quotes")
        return node.error(hints.get(operator, "an event is expected here"))
