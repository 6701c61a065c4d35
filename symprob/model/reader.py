"""Syntax trees to events and probabilities."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from math import prod

from flint import fmpq

from symprob.limits import MAX_NESTING, MAX_ROWS
from symprob.model.arithmetic import Arithmetic, unavailable
from symprob.model.comparisons import CONSTANTS, NAMED, comparison, membership
from symprob.model.values import values_of
from symprob.syntax.parser import Node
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
    negation,
    worlds,
)
from symprob.terms.expressions import Expr, Prob, Ratio, add, multiply
from symprob.terms.printer import CODE
from symprob.terms.spelling import under_bar
from symprob.terms.values import number


class Reader(Arithmetic):
    """Reads the events and arithmetic of one statement, adding the names that it brings."""

    def probability_call(self, node: Node) -> Expr:
        word, listed, *_ = node.children
        if word.text in ("sum", "prod"):
            return self._over(node)
        if word.text not in ("P", "Pr", "p", "odds"):
            raise unavailable(word, f"`{word.text}`")
        if loops := node.all("over"):
            raise loops[0].error("`for` belongs in `sum(…)` or `prod(…)`")
        event = self.event(listed) if word.text == "odds" else self.listed(listed)
        given = self.listed(node.all("condition")[0].children[1]) if node.all("condition") else TRUE
        prob = Prob(event, given)
        return Ratio(prob, Prob(negation(event), given)) if word.text == "odds" else prob

    def _over(self, node: Node) -> Expr:
        """`sum(P(a, H) for H)`, written out term by term."""
        word, listed, *loops = node.children
        if not loops or node.all("condition") or len(listed.children) > 1:
            raise node.error(f"write `{word.text}(P(a, H) for H)` or `{word.text}(i^2 for i in 1..6)`")
        terms = self._each(listed, loops, MAX_ROWS)
        return add(terms) if word.text == "sum" else multiply(terms)

    def _each(self, body: Node, loops: list[Node], room: int) -> list[Expr]:
        if not loops:
            return [self.term(body)]
        names = loops[0].all("NAME")
        if loops[0].all("IN"):
            choices = values_of(self, loops[0].children[-1])
            if len(names) > 1 or any(choice.number is None for choice in choices) or len(choices) > room:
                raise loops[0].error(f"`for … in` takes one name and at most {MAX_ROWS:,} numbers in all")
            outer, terms = self.bound, []
            for choice in choices:
                self.bound = outer | {names[0].text: number(choice.number or fmpq(0), decimals=True)}
                terms += self._each(body, loops[1:], room // len(choices))
            self.bound = outer
            return terms
        variables = [self.names.boolean(name, self.use) for name in names]
        for name, variable in zip(names, variables, strict=True):
            if variable.name != name.text:
                raise name.error(f"`{name.text}` is not a variable; did you mean `{variable.name}`?")
        size = prod(len(variable.values) for variable in variables)
        if size > room:
            raise loops[0].error(f"this has more than {MAX_ROWS:,} terms")
        inner = self._each(body, loops[1:], room // size)
        return [self.names.instantiate(term, world) for world in worlds(variables) for term in inner]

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
            return self.names.lookup(node, self.use)
        return self.event(node)

    def event(self, node: Node) -> Event:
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
        if node.kind in ("indexed", "choice"):
            return self.misplaced(node)
        if node.kind == "call":
            word = node.children[0]
            return unavailable(word, "`has`") if word.text == "has" else node.error("an event is expected here")
        operator = node.children[1].kind if len(node.children) > 1 else ""
        hints = {
            "OVER": "the conditioning bar is `|`, not `/`",
            "TIMES": "for both events write `&`",
            "PLUS": "for either event write `or`",
            "MINUS": "for one event without the other write `a & ~b`; a name with `-` goes in double quotes",
            "CARET": "for both events write `&`; the complement is `A^c`",
        }
        if node.kind == "signed":
            return node.error("for the opposite event write `~`")
        if node.kind == "product" and operator not in hints:
            return node.error("join events with `&` or `,`; a name of several words goes in double quotes")
        return node.error(hints.get(operator, "an event is expected here"))
