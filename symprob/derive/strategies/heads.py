"""Head counts add up as probabilities do, so they are derived as if each were one, with n(Ω) in the place of 1."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace

from sympy import Symbol

from symprob.derive.context import Context
from symprob.derive.layout import last_line, layout
from symprob.derive.rules import general, methods
from symprob.derive.searcher import fixed_value
from symprob.limits import attempt
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Counted, Derivation, Step, in_full
from symprob.terms.events import TRUE
from symprob.terms.expressions import (
    EVERYONE,
    ONE,
    Expr,
    Prob,
    Product,
    Ratio,
    parameters,
    probabilities,
    quantities,
    replace_probabilities,
    rewrite,
    share_in,
    subtract,
)
from symprob.terms.facts import Exclusion, Fact, Relation
from symprob.terms.nodes import Definition
from symprob.terms.rows import entries

StepsTo = Callable[[Expr, Context, Mapping[Hashable, Expr]], list[Step]]


def counts_for(term: Expr, context: Context) -> Counts | None:
    """From the facts that are about head counts. None if there are others, and those alone do not do."""
    facts = [f for f in context.facts if not (isinstance(f, Relation) and (f.left, f.operator) == (EVERYONE, ">"))]
    counts = Counts(additive := list(filter(_is_additive, facts)), term, context)
    if len(additive) == len(facts):
        return counts
    sides = (Prob(event) for prob in probabilities(term) for event in (prob.joint, prob.given))
    needed = probabilities(_shares(term)) if _is_in_counts(term) else sides
    rows = [row for prob in needed for row in context.names.rows(prob)]
    return counts if term.has(Prob) and counts.plain.searcher.search.prove(rows) else None


def in_head_counts(term: Expr, context: Context, steps_to: StepsTo) -> list[Step] | None:
    if (counts := counts_for(term, context)) is None:
        return None
    with attempt():  # Without the total, the rules may find no way.
        if _is_in_counts(term):
            return counts.checked(steps_to(counts.plain.question, counts.plain, counts.plain.earlier))
        if isinstance(term, Prob):
            return counts.share(term)
        if quantities(term) == probabilities(term) and not term.has(EVERYONE):
            return counts.formula(term)
    return None


class Counts:
    def __init__(self, facts: list[Fact], term: Expr, context: Context) -> None:
        self._context = context
        self._has_letters = any(name != EVERYONE for fact in facts for name in fact.parameters)
        self._stated = {(fact.with_sides(_shares) if isinstance(fact, Relation) else fact): fact for fact in facts}
        names = replace(context.names, sums_to_one=False)
        self.plain = Context(
            [*self._stated], names, _shares(term), lambda x: context.hint(_counts(x)), context.strategies
        )
        asked = Counted(identity(self.plain.question)) if _is_in_counts(term) else None
        found = context.earlier.items()
        earlier = {key.share: value for key, value in found if isinstance(key, Counted) and key != asked}
        self.plain.earlier = earlier | {key: value for key, value in found if isinstance(key, Symbol) and key != term}

    def checked(self, steps: list[Step]) -> list[Step] | None:
        """In counts. A line that takes the sure event to have a share of 1 does not hold of those."""
        steps, rows, hint = list(map(self.in_counts, steps)), self._context.names.rows, self._context.hint
        lines = ((step.goal, step.expression) for step in in_full(steps))
        gaps = (subtract(*pair) for a, b in lines for pair in zip(rows(a), _rows(b, self._context), strict=False))
        return steps if all(step.rule != "solver" for step in steps) and all(hint(gap) == 0 for gap in gaps) else None

    def in_counts(self, step: Step) -> Step:
        return replace(
            step,
            goal=_counts(step.goal),
            expression=_counts(step.expression),
            above=None if step.above is None else _counts(step.above),
            words=tuple(w.with_sides(_counts) if isinstance(w, Relation) else w for w in step.words),
            facts=tuple(self._stated.get(fact, fact) for fact in step.facts),
            substeps=tuple(map(self.in_counts, step.substeps)),
        )

    def share(self, prob: Prob) -> list[Step] | None:
        """One count over another. A count that is a sum has its own line, so that a later part can cite it."""
        plain = self.plain
        line = plain.searcher.board.justified(plain.searcher.board.defined(prob)) if prob.given is not TRUE else None
        ratio = Ratio(prob, Prob(TRUE)) if line is None else line.expression
        rows = [row for part in ratio.args for row in plain.names.rows(part)]
        if any(plain.hint(row) is None for row in rows) or any(
            plain.hint(row) == 0 for row in plain.names.rows(ratio.args[1])
        ):
            return None
        parts = list(map(plain.derive, rows))
        own = parts[len(plain.names.rows(ratio.args[0])) :] if prob.row_variables else parts
        sums = [part for part in own if part.goal.identity not in plain.earlier and quantities(part.expression)]
        letters = (
            parameters(*(last_line(part, plain.names, plain.definitions) for part in parts))
            if self._has_letters
            else ()
        )
        solved = [plain.derive(name) for name in letters if fixed_value(plain.hint, name) is not None]
        whole = Derivation(ratio, [general.after_sides(ratio, sums)], [*parts, *solved])
        if (steps := self.checked(layout([whole], plain.names, plain.definitions, plain.earlier))) is None:
            return None
        first = Step(
            prob,
            _counts(ratio),
            methods.counting.name,
            methods.as_share(prob.given),
            () if line is None else line.facts,
        )
        return [first, *(replace(step, goal=prob) if step.goal == first.expression else step for step in steps)]

    def formula(self, term: Expr) -> list[Step] | None:
        """Each probability on the side, unless an earlier part has it."""
        context, sides, worked, recalled = self._context, [], [], []
        for prob in {row.identity: row for own in probabilities(term) for row in context.names.rows(own)}.values():
            if prob.identity in context.earlier:
                recalled.append(Derivation(prob, [general.recalled(context.earlier[prob.identity])]))
                continue
            if (steps := self.share(prob)) is None:
                return None
            sides += [replace(step, depth=1) for step in sorted(steps, key=lambda step: -step.depth)]
            worked.append(Derivation(prob, [general.found(steps[-1].expression)]))
        whole = Derivation(term, (), [*worked, *recalled])
        return [*sides, *layout([*worked, whole], context.names, context.definitions, context.earlier)[len(worked) :]]


def _rows(term: Expr, context: Context) -> list[Expr]:
    return [row for entry in entries(term) for row in context.names.rows(entry)]


def _is_in_counts(term: Expr) -> bool:
    return not quantities(rewrite(term, lambda node: ONE if share_in(node) else None))


def _is_additive(fact: Fact) -> bool:
    if isinstance(fact, Relation):
        return _is_in_counts(fact.left) and _is_in_counts(fact.right)
    return isinstance(fact, Exclusion) or (type(fact) is Definition and fact.variable.is_boolean)


def _shares(term: Expr) -> Expr:
    return rewrite(term, lambda node: Prob(TRUE) if node == EVERYONE else share_in(node))


def _counts(term: Expr) -> Expr:
    def count(prob: Prob) -> Expr:
        return prob if prob.given is not TRUE else EVERYONE if prob.event is TRUE else Product(EVERYONE, prob)

    return replace_probabilities(term, count)
