"""What goes in for each part of a line when the numbers are put in, and the words for where it came from."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple

from symprob.derive.arithmetic import over_one_total
from symprob.derive.results import Derived, scope_of
from symprob.derive.rules import general, probability
from symprob.model.names import Names
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Derivation, Rewrite
from symprob.terms.expressions import (
    ONE,
    Call,
    Expr,
    Number,
    Prob,
    Sum,
    nodes,
    quantities,
    subtract,
)
from symprob.terms.facts import Fact
from symprob.terms.outcomes import ALSO, COUNTED, WHERE, Words, found_in
from symprob.terms.rows import entries
from symprob.terms.writing import spelt_like

_SHORT_FORMULA, _MANY_ROWS = 9, 16


class Insertion(NamedTuple):
    """What goes in for a part when the numbers are put in, and where that came from."""

    term: Expr
    source: Literal["given", "counted", "complement", "enumeration", "above", "unknown"]
    facts: tuple[Fact, ...] = ()
    inside: tuple[Derivation, ...] = ()
    uses_above: bool = False
    is_earlier: bool = False
    law: str = ""  # the name of the formula that gives it


class Shown:
    """What has been shown so far. A result with an unknown in it is known only by its own derivation."""

    def __init__(self, names: Names, earlier: Mapping[Hashable, Expr]) -> None:
        self.names, self.earlier = names, earlier
        self.shown: dict[Hashable, Expr] = dict(earlier)
        self.done: dict[Derivation, tuple[Expr, ...]] = {}
        self._entries: dict[tuple[Derivation, int | None], Insertion | None] = {}

    def entry(self, part: Expr, scope: Derived) -> Insertion | None:
        """How one part goes in with no lines of its own, if it can."""
        key = identity(part)
        node, row = scope.get(key, (None, None))
        if node is None:
            return Insertion(part, "unknown")
        entry = self.entry_of(node, row) if node not in self.done else None
        if entry and entry.source in ("given", "counted"):
            return entry
        if node in self.done or key in self.shown:
            value = self.done[node][row or 0] if node in self.done else self.shown[key]
            return Insertion(value, "above", uses_above=True, is_earlier=node not in self.done and key in self.earlier)
        other = Prob(self.names.opposite(part.event), part.given) if isinstance(part, Prob) and self.shown else None
        if other is not None and other.identity in self.shown and self.names.sums_to_one:
            above = Insertion(self.shown[other.identity], "above", (), (), True, other.identity in self.earlier)
            return _complement(part, probability.complement(part, [other.event]), above)
        return entry

    def entry_of(self, node: Derivation, row: int | None) -> Insertion | None:
        if (node, row) not in self._entries:
            self._entries[node, row] = self._entry_of(node, row)
        return self._entries[node, row]

    def _entry_of(self, node: Derivation, row: int | None) -> Insertion | None:
        if len(node.rewrites) != 1 or node.children is None or (only := node.rewrites[0]).premises:
            return None
        parts = quantities(only.expression) if row is None else []
        if only.rule is general.given and not parts:
            term = entries(only.expression)[row or 0]
            is_short = (
                not term.has(Call)
                or sum(1 for _ in nodes(term)) <= _SHORT_FORMULA
                or len(entries(only.expression)) > _MANY_ROWS
            )
            source: Literal["given", "counted"] = "counted" if only.words[0] == COUNTED else "given"
            law = only.words[0] if term.has(Call) and only.words[0] not in (general.given.words, COUNTED) else ""
            return (
                Insertion(term, source, only.facts, law=law if isinstance(law, str) else "")
                if is_short and not quantities(term)
                else None
            )
        if only.rule is probability.complement and isinstance(only.expression, Number):
            return Insertion(only.expression, "complement", only.facts)
        # In `1 - P(a)` the cells are only a part of the line.
        is_sum = isinstance(node.goal, Prob) and isinstance(only.expression, Sum | Prob)
        is_cells = only.rule is probability.enumeration and is_sum
        if not is_cells and not (only.rule is probability.complement and len(parts) == 1):
            return None
        scope = scope_of(node.children)
        inner = [self.entry(part, scope) for part in parts] if row is None else []
        stated = [entry for entry in inner if entry and entry.source in ("given", "counted", "unknown")]
        if not inner or len(stated) < len(inner):
            return None
        if only.rule is probability.complement:
            return _complement(node.goal, only, stated[0])
        facts = (*only.facts, *(fact for entry in stated for fact in entry.facts))
        return Insertion(
            over_one_total([entry.term for entry in stated]), "enumeration", facts, (Derivation(node.goal, [only]),)
        )


def _complement(goal: Expr, rule: Rewrite, other: Insertion) -> Insertion:
    numbers = putting_in(subtract(ONE, other.term), [other])
    lines = [rule, numbers]
    if isinstance(other.term, Number):
        lines.append(general.arithmetic(spelt_like(1 - other.term.value, [other.term])))
    facts, inside = (*rule.facts, *other.facts), (Derivation(goal, lines),)
    return other._replace(term=lines[-1].expression, source="complement", facts=facts, inside=inside)


def putting_in(term: Expr, used: Sequence[Insertion]) -> Rewrite:
    """The line that puts these in."""
    sources = {entry.source for entry in used}
    places = {entry.is_earlier for entry in used if entry.uses_above}
    found = partial(found_in, above=False in places, earlier=True in places)
    facts = tuple(fact for entry in used for fact in entry.facts)
    if facts:
        lead = "adding the cells" if "enumeration" in sources else COUNTED if "counted" in sources else "given"
        if lead == "given" and (law := next((entry.law for entry in used if entry.law), "")):
            lead = law if all(entry.law or not entry.facts for entry in used) else f"{law}, and what is given"
        words: Words = (lead, WHERE, found(lead=ALSO), ", complement" * ("complement" in sources))
    elif places:
        words = (found(), ", complement" * ("complement" in sources))
    else:
        words = ("complement" if "complement" in sources else "each value in turn",)
    inside = tuple({node.goal: node for entry in used for node in entry.inside}.values())
    line = general.given(term, words=words, facts=facts, inside=inside)
    return line._replace(rule=probability.enumeration) if "enumeration" in sources else line
