"""What the methods work with: the model in one case of its parameters, and a way to hand each other subgoals."""

from __future__ import annotations

import copy
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby

import sympy

from symprob.algebra.calculus.balls import certified
from symprob.algebra.calculus.beta import Approximate, as_shown
from symprob.algebra.calculus.piecewise import joined
from symprob.algebra.calculus.regions import NONNEGATIVE, POSITIVE, Region
from symprob.algebra.calculus.solutions import Solution
from symprob.derive.neatening import length, neatened
from symprob.derive.rules import general
from symprob.errors import LimitError
from symprob.limits import attempt
from symprob.model.laws.joint import Joint
from symprob.model.laws.solutions import Solutions
from symprob.model.laws.values import Values
from symprob.model.names import Names
from symprob.terms.comparisons import Compare, identity
from symprob.terms.derivations import AsFunction, Derivation, Rewrite
from symprob.terms.events import TRUE, Event, all_of, leaves
from symprob.terms.expressions import (
    Binding,
    Bound,
    Call,
    Expr,
    Negative,
    Number,
    Product,
    Random,
    parameters,
    quantities,
    rewrite,
)
from symprob.terms.facts import Fact, Independence, Relation
from symprob.terms.nodes import Distributed, Law
from symprob.terms.outcomes import FOUND_ABOVE, FOUND_EARLIER, Words
from symprob.terms.printer import CODE
from symprob.terms.variables import Reals, Variable
from symprob.terms.writing import tidy, uses_decimals, written

# A method gives the first lines. What is left in the last of them is then derived, and put in.
Method = Callable[[Expr, "Desk"], Sequence[Rewrite] | None]
_POLAR = sympy.Dummy("r", real=True), sympy.Dummy("θ", real=True)


class Desk:
    def __init__(
        self,
        solutions: Solutions,
        values: Values,
        names: Names,
        methods: Mapping[type[Expr], Sequence[Method]],
        work_out: Callable[[Expr, Desk], list[Rewrite]],
        earlier: Mapping[Hashable, Expr],
        by_definition: bool,
    ) -> None:
        self.solutions, self.sources, self.names, self.earlier = solutions, solutions.sources, names, earlier
        self.by_definition, self._methods, self._work_out = by_definition, methods, work_out
        self.case: tuple[Relation, ...] = ()
        self.condition: tuple[Event, ...] = ()
        self.decimals = uses_decimals(*(term for fact in solutions.facts for term in _numbers(fact)))
        self.parameters: Collection[str] = names.parameters  # the letters that no integral may take
        self._bound: dict[Expr, Bound] = {}
        self._use(values)

    def heed(self, *terms: Expr) -> None:
        """A question in decimals is worked in decimals, unless the facts have fractions."""
        events = (
            e for part in quantities(*terms) for e in (getattr(part, "event", TRUE), getattr(part, "given", TRUE))
        )
        sides = (side for event in events for leaf in leaves(event) if isinstance(leaf, Compare) for side in leaf.sides)
        facts = (term for fact in self.solutions.facts for term in _numbers(fact))
        self.decimals |= uses_decimals(*facts, *sides)

    def _use(self, values: Values) -> None:
        self.values, self.joint, self.letters, self.region = values, values.joint, values.joint.letters, values.region
        self._derived: dict[Hashable, Derivation] = {}
        self._open: set[Hashable] = set()

    def on(self, values: Values) -> Desk:
        twin = copy.copy(self)
        twin._use(values)
        return twin

    def apart(self, values: Values) -> Desk:
        """For work that has only the facts' parameters in it, and cites nothing."""
        twin = self.on(values)
        twin.earlier, twin._bound = {}, {}
        twin.parameters = {name.name for fact in self.solutions.facts for name in fact.parameters}
        return twin

    def within(self, region: Region, first: Sequence[Expr] = ()) -> Desk:
        """The inside of a part of the region. A single point has no derivation of its own."""
        own = [condition for condition in region.conditions if condition not in self.region.conditions]
        if not own:
            return self
        own = [c._replace(signs=POSITIVE) if c.signs == NONNEGATIVE and not c.gap.is_integer else c for c in own]
        inside = Region((*self.region.conditions, *own))
        twin = self.on(Values(Joint(self.sources, self.letters.at(Solution({}, inside)))))
        twin.case = (*self.case, *(self.letters.relation(condition, first) for condition in own))
        twin.condition = (all_of((*self.condition, self.letters.event(own, first))),)
        twin.earlier = {key: term for key, term in self.earlier.items() if isinstance(key, AsFunction)}
        return twin

    def is_edge(self, region: Region) -> bool:
        new = (gap for gap, _ in region.conditions if not gap.is_integer)
        return any(region.sign(gap) == 0 for gap in new)

    def derive(self, goal: Expr) -> Derivation:
        """Raises `LimitError` if no method serves."""
        if (key := identity(goal)) not in self._derived:
            if key in self._open:
                raise LimitError("this derivation goes round in a circle")
            self._open.add(key)
            try:
                self._derived[key] = self._derive(goal)
            finally:
                self._open.discard(key)
        return self._derived[key]

    def _derive(self, goal: Expr) -> Derivation:
        methods = next((own for kind, own in self._methods.items() if isinstance(goal, kind)), None)
        if methods is None or (isinstance(goal, Binding) and _parts(goal)):
            return self.finished(goal, [])
        for method in methods:
            with attempt():
                if lines := method(goal, self):
                    return self.finished(goal, lines)
        raise LimitError("no method derives this")

    def finished(self, goal: Expr, lines: Iterable[Rewrite]) -> Derivation:
        """These lines, and then each part that is left in them, and the value."""
        lines = list(lines)
        term = lines[-1].expression if lines else goal
        parts = _parts(term)
        if lines and parts == [term] and identity(term) not in self.earlier:
            lines += self.derive(term).rewrites
        else:
            lines += [self._put_in(term, parts)] if parts else []
            worked = self._work_out(start := lines[-1].expression if lines else goal, self)
            if worked and isinstance(start, Binding):
                worked[-1] = worked[-1]._replace(expression=self.value(start))
            lines += (next(same) for _, same in groupby(worked, key=lambda line: CODE(line.expression)))
            last = lines[-1].expression if lines else goal
            is_simpler = length(value := self.value(last)) < length(last) or not (parameters(last) or last.has(Bound))
            is_simpler |= isinstance(last, Product) and len({*last.args}) < len(last.args)
            is_simpler |= {*parameters(value)} != {*parameters(last)}
            is_final = isinstance(last.args[0] if isinstance(last, Negative) else last, Number) and "/" not in CODE(
                last
            )
            if (is_simpler and not is_final and CODE(value) != CODE(last)) or not lines:
                lines.append((general.simplifying if value.free_symbols else general.arithmetic)(value))
        return Derivation(goal, (line._replace(within=self.case) for line in lines))

    def _put_in(self, term: Expr, parts: Sequence[Expr]) -> Rewrite:
        cited = {part: self.earlier[key] for part in parts if (key := identity(part)) in self.earlier}
        sides = {part: self.derive(part) for part in parts if part not in cited}
        values = cited | {part: side.expression for part, side in sides.items()}
        given = [side.rewrites[0] for side in sides.values() if _is_stated(side)]
        recalled = [side for side in sides.values() if is_recalled(side)]
        shown = tuple(side for side in sides.values() if not _is_stated(side) and side not in recalled)
        places = [
            *["given"] * bool(given),
            *[FOUND_ABOVE] * bool(shown),
            *[FOUND_EARLIER] * bool(cited or recalled),
        ]
        facts = tuple(fact for line in given for fact in line.facts)
        return general.found(rewrite(term, values.get), words=(", ".join(places),), facts=facts, premises=shown)

    def cases(self, goal: Expr) -> Iterator[tuple[Desk, Derivation]]:
        """The derivation in each case that has a value other than 0."""
        for value, region in joined(self.values.of(goal), self.region):
            if value not in (None, 0) and not self.is_edge(region):
                yield (own := self.within(region)), own.labelled(own.derive(goal))

    def labelled(self, derivation: Derivation) -> Derivation:
        """With its case before its first reason."""
        first, *rest = derivation.rewrites
        words: Words = ("for ", *self.condition, *((": ", *first.words) if first.words else ()))
        return Derivation(derivation.goal, [first._replace(words=words), *rest]) if self.condition else derivation

    def value(self, term: Expr) -> Expr:
        cases = [case for case in joined(self.values.of(term), self.region) if case.value is not None]
        if len({value for value, _ in cases}) != 1:
            raise LimitError("this has no one formula here")
        found = tidy(self.letters.plain(certified(cases[0].value)))
        return as_shown(found) if found.has(Approximate) else written(found, self.decimals and not _has_roots(found))

    def letter(self, variable: Variable) -> Bound:
        """The small letter for a value of the variable, or another if that has a meaning already."""
        if (x := self.joint.symbol(variable)) not in self._bound:
            self._bound[x] = Bound(next(name for name in _letters(variable) if self.is_free(name)))
        return self._bound[x]

    def step_letter(self, x: Expr) -> None:
        self._bound[x] = Bound(next(name for name in (*"jimn", "j1") if self.is_free(name)))

    def polar_letters(self) -> tuple[Expr, Expr]:
        for x, usual in zip(_POLAR, ("rρs", "θφt"), strict=True):
            self._bound[x] = Bound(next(name for name in (*usual, "u1") if self.is_free(name)))
        return _POLAR

    def in_polar(self, term: Expr) -> Words:
        """What to add to the reason of a line whose integral is in polar coordinates."""
        radius, angle = map(self._bound.get, _POLAR)
        if angle is None or not term.has(angle):
            return ()
        return "; in polar coordinates, where the area element is ", radius, " d", radius, " d", angle

    def new_letter(self, subject: Expr, usual: str) -> Bound:
        """For a value of a variable or of a formula in variables."""
        if isinstance(subject, Random):
            return self.letter(subject.event.variables[0])
        return Bound(next(name for name in (*usual, "u1") if self.is_free(name)))

    def is_free(self, name: str) -> bool:
        taken = {letter.name for x, letter in self._bound.items() if x in self.joint.symbols}
        return name not in (*taken, *self.parameters, *self.names.variables, *self.names.owners)

    def spelt(self, formula: Expr, more: Mapping[Expr, Expr] | None = None) -> Expr:
        """A formula as a term, with the letters of the variables."""
        letters = {**self._bound, **(more or {})}
        plain = self.letters.plain(formula.xreplace(letters))
        names = {letter: sympy.Symbol(letter.name) for letter in plain.free_symbols if isinstance(letter, Bound)}
        if not plain.free_symbols.isdisjoint(names.values()):
            return written(plain, self.decimals)
        # As plain symbols, the letters fall into the order of the alphabet.
        return rewrite(written(plain.xreplace(names), self.decimals), {new: old for old, new in names.items()}.get)

    def with_values(self, term: Expr) -> Expr:
        """With the number of each parameter that the facts fix."""

        def change(node: Expr) -> Expr | None:
            value = self.letters.value(node) if node.is_Symbol and not isinstance(node, Bound) else None
            return None if value is None or self.letters.plain(value) == node else self.spelt(value)

        return rewrite(term, change)

    def neat(self, term: Expr) -> Expr:
        def inside(node: Expr) -> Expr | None:
            return Call.of(node.name, *map(self.neat, node.operands)) if isinstance(node, Call) else None

        return neatened(rewrite(self.with_values(term), inside), self.decimals)

    def facts(self, variables: Iterable[Variable]) -> tuple[Fact, ...]:
        """Those that give these variables' distributions."""
        own = set(variables)
        laws = (piece for variable in own if (law := self.sources.stated.get(variable)) for piece in law.pieces)
        named = (fact for fact in self.solutions.facts if isinstance(fact, Distributed) and fact.variable in own)
        tabled = (
            f for v in own for row in self.sources.cpts.stated.get(v, {}).values() for f in row.values() if v.is_finite
        )
        return tuple(dict.fromkeys((*named, *laws, *tabled)))

    def independences(self, variables: Iterable[Variable]) -> tuple[Fact, ...]:
        own = set(variables)
        stated = (f for f in self.solutions.facts if isinstance(f, Independence) and len(own & {*f.variables}) > 1)
        return tuple(stated) or self.facts(own)


def _parts(term: Expr) -> list[Expr]:
    """The probabilities and means in it, also those within a sum that do not depend on its letter."""
    found: list[Expr] = []
    for part in quantities(term):
        if isinstance(part, Binding):
            inner = _parts(part.args[0])
            found += inner if all(part.args[1] not in parameters(own) for own in inner) else []
        else:
            found.append(part)
    return list(dict.fromkeys(found))


def _has_roots(value: Expr) -> bool:
    return any(part.base.is_number and not part.exp.is_Integer for part in value.atoms(sympy.Pow))


def is_recalled(side: Derivation) -> bool:
    return len(side.rewrites) == 1 and side.rewrites[0].words[-1:] == (FOUND_EARLIER,)


def _is_stated(side: Derivation) -> bool:
    return len(side.rewrites) == 1 and side.rewrites[0].rule is general.given


def _numbers(fact: Fact) -> Sequence[Expr]:
    if isinstance(fact, Distributed):
        return fact.arguments if fact.as_typed is None else (fact.as_typed,)
    return (fact.formula,) if isinstance(fact, Law) else (fact.right,) if isinstance(fact, Relation) else ()


def _letters(variable: Variable) -> Iterator[str]:
    stem = "".join(c for c in variable.name if c.isalnum())
    yield from "k" if _is_whole(variable) and stem[:1] in "XYZSTW" else ""
    if stem[:1].isalpha() and len(stem.rstrip("0123456789")) == 1 and stem[0] not in "EeDd":
        yield from [stem[0].lower()] * ("[" in variable.name)
        yield stem.lower()
    yield from "xtuvwyz" if not _is_whole(variable) else "kjmin"
    yield from (f"u{i}" for i in count(1))


def _is_whole(variable: Variable) -> bool:
    return not isinstance(variable.domain, Reals)
