"""From derivations to lines on the board: one idea a line, with side calculations where a line would grow long."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace

from symprob.derive.arithmetic import with_tallies, work_out
from symprob.derive.insertions import Insertion, Shown, putting_in
from symprob.derive.neatening import without_idle_powers
from symprob.derive.repeats import Repeats, enough_of, shared
from symprob.derive.results import Derived, known_from, scope_of
from symprob.derive.rules import general, probability
from symprob.limits import check_time
from symprob.model.names import Names
from symprob.model.parameters import Definitions
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Derivation, Part, Rewrite, Step
from symprob.terms.evaluation import evaluate
from symprob.terms.events import Event
from symprob.terms.expressions import (
    ALPHA,
    Compound,
    Expect,
    Expr,
    Number,
    Over,
    Prob,
    Product,
    Ratio,
    Vector,
    multiply,
    parameters,
    quantities,
    rewrite,
    row_variables,
)
from symprob.terms.facts import Fact, Relation
from symprob.terms.outcomes import FOUND_EARLIER, joined
from symprob.terms.rows import entries, is_scaled, rows_in, vector
from symprob.terms.variables import are_finite, count_worlds, worlds
from symprob.terms.writing import as_number, tidy, uses_decimals, written

# Rules light enough to apply inside a longer line, and how many probabilities such a line may have.
_LIGHT = {"logic": 8, "independence": 12, "given": 8, "product": 6, "chain": 6, "complement": 4}
_MAX_CITED = 1_000  # rows of a main calculation that a later one may use
_ONCE = ("independence", "chain")


def layout(
    derivations: Iterable[Derivation],
    names: Names,
    definitions: Definitions,
    earlier: Mapping[Hashable, Expr] | None = None,
) -> list[Step]:
    """The steps of these main calculations, one after another. Nothing else makes steps.

    `earlier` has the results of the problem's earlier parts, which are cited and not worked out again.
    """
    derivations = list(derivations)
    page = _Page(names, definitions, earlier or {}, shared(derivations))
    return [step for derivation in derivations for step in page.chain(derivation, 0)]


def last_line(derivation: Derivation, names: Names, definitions: Definitions) -> Expr:
    steps = layout([derivation], names, definitions)
    return steps[-1].expression if steps else derivation.goal


def _says_nothing(line: Rewrite, above: Expr) -> bool:
    """A method may leave a term as it is, as enumeration leaves an atomic event."""
    return line.expression == above and line.sign == "=" and not (line.is_remark or line.premises or line.worked)


class _Page(Shown):
    """The calculations of one answer. The `shared` goals are used by more than one of them."""

    def __init__(
        self, names: Names, definitions: Definitions, earlier: Mapping[Hashable, Expr], shared: set[Hashable]
    ) -> None:
        super().__init__(names, earlier)
        self.definitions, self.shared = definitions, shared
        self.parameters: dict[Expr, tuple[Expr, tuple[Fact, ...]]] = {
            name: (value, (fact,)) for name, (value, fact) in definitions.given.items()
        }
        self._lines: set[Hashable] = set()
        self._repeats = Repeats()

    def chain(self, node: Derivation, depth: int) -> list[Step]:
        check_time()
        chain = _Chain(self, node, depth)
        steps = chain.steps()
        self.done[node] = results = tuple(map(as_number, entries(chain.term)))
        is_found = node.children is not None and isinstance(node.goal, Prob | Expect) and not quantities(*results)
        if (
            is_found
            and chain.is_listed
            and not chain.is_bound
            and (depth or len(results) <= _MAX_CITED)
            and len(rows := self.names.rows(node.goal)) == len(results)
        ):
            self.shown.update(zip(map(identity, rows), results, strict=True))
            same = (step.expression for step in steps if step.goal == node.goal and isinstance(step.expression, Prob))
            self.shown.update({prob.identity: results[0] for prob in same if not (rows[1:] or prob.row_variables)})
        return steps

    def aside(self, nodes: Iterable[Derivation], depth: int) -> list[Step]:
        """Side calculations, each once. Equations are set up apart from each other, so two may need the same."""
        steps: list[Step] = []
        for node in nodes:
            own = [] if node in self.done else self.chain(node, depth + 1)
            line = (node.goal, *((s.expression, s.within) for s in own if s.goal == node.goal))  # Each case counts.
            if own and line in self._lines:
                own = [step for step in own if step.goal != node.goal]
            elif own:
                self._lines.add(line)
            steps += self._repeats.once(node, own)
        return steps

    def step(self, goal: Expr, rewrite: Rewrite, depth: int, *, stands_alone: bool = False) -> Step:
        inside = (self.step(n.goal, r, depth if n.goal == goal else 1) for n in rewrite.inside for r in n.rewrites)
        return Step(
            goal,
            rewrite.expression,
            rewrite.rule.name,
            rewrite.words,
            tuple(dict.fromkeys(rewrite.facts)),
            depth,
            tuple(inside),
            rewrite.parts,
            stands_alone,
            rewrite.is_remark,
            rewrite.rule.formula,
            labels=() if rewrite.is_remark else self._labels(goal, rewrite.expression),
            notes=rewrite.notes,
            within=rewrite.within,
        )

    def _labels(self, goal: Expr, term: Expr) -> tuple[tuple[Event, ...], ...]:
        variables = row_variables(goal) if (size := len(rows_in(term))) else ()
        if not are_finite(variables) or count_worlds(variables) != size:
            return ()
        return tuple(tuple(self.names.literal(v, i) for i in range(len(v.values))) for v in variables)


class _Chain:
    """The lines from one goal to its result. Each says its plan first, and then works out what that needs."""

    def __init__(self, page: _Page, node: Derivation, depth: int) -> None:
        self._page, self._node, self._goal, self._depth = page, node, node.goal, depth
        self.term = node.goal
        self.is_bound = False  # whether the term is only a bound on the goal
        self.is_listed = are_finite(row_variables(node.goal))
        self._before: list[Step] = []
        self._lines: list[Step] = []
        self._scope: Derived = {}
        self._everything: Derived = {}  # also what has gone into a line
        self._merged: Rewrite | None = None
        self._twice: set[Hashable] = set()

    def steps(self) -> list[Step]:
        node, solved = self._node, [child for child in self._node.children or () if child.goal.is_Symbol]
        while True:
            self._follow(node)
            following = self._inline()
            if following is None:
                break
            node = following
        if node.children is not None or solved:
            for child in (child for child in solved if child.goal != self._goal):
                if (value := self._page.earlier.get(child.goal)) is None:
                    self._aside(self._page.aside([child], self._depth))
                    value = self._page.done[child][0]
                self._page.parameters[child.goal] = value, ()
            self._put_numbers()
            self._put_parameters()
            for line in work_out(self._goal, self.term, node.decimals):
                self._write(line)
        return [*self._before, *map(self._with_parts, self._lines)]

    def _aside(self, steps: list[Step]) -> None:
        """What a side calculation needs comes before it, as two open plans would confuse. A sum needs its plan."""
        is_first = self._depth and not any(isinstance(step.goal, Over) for step in steps)
        (self._before if is_first else self._lines).extend(steps)

    def _write(self, rewrite: Rewrite) -> None:
        if self._node.children is not None and rewrite.rule.name != "arithmetic":
            rewrite = rewrite._replace(expression=with_tallies(without_idle_powers(rewrite.expression)))
        self._aside([*self._page.aside(rewrite.premises, self._depth), *rewrite.worked])
        is_first = not any(step.goal is self._goal for step in self._lines)
        follows = rewrite.rule in (general.substituting, general.found) and any(
            p.goal == self._goal for p in rewrite.premises
        )
        alone = is_first and not follows and self._node.children is None
        step = self._page.step(self._goal, rewrite, min(self._depth, 1), stands_alone=alone)
        self.is_bound |= rewrite.sign != "="
        if self.is_bound:
            chain = (own for own in reversed(self._lines) if own.goal is self._goal and own.depth == step.depth)
            above = next((own.expression for own in chain), self._goal)
            small = tuple(replace(own, above=above) if own.goal == self._goal else own for own in step.substeps)
            step = replace(step, sign=rewrite.sign, above=above, substeps=small)
        self._lines.append(step)
        self.term = rewrite.expression

    def _enter(self, node: Derivation) -> None:
        scope = scope_of(child for child in node.children or () if not child.goal.is_Symbol)
        self._scope |= scope
        self._everything |= scope

    def _follow(self, node: Derivation) -> None:
        self._enter(node)
        for line in node.rewrites:
            is_cells = line.rule is probability.enumeration and not self._lines and len(node.rewrites) == 1
            if is_cells and not row_variables(self.term) and (entry := self._page.entry_of(node, None)):
                self._write(putting_in(entry.term, [entry]))
            elif line.is_merged:
                self._aside(self._page.aside(line.premises, self._depth))
                self._merged, self.term = line, line.expression
            elif node.children is None or not _says_nothing(line, self.term):
                self._write(line)

    def _inline(self) -> Derivation | None:
        """Apply the light rules within the line. Returns a derivation of the whole line, to go on with."""
        while self._merged is None and self._scope:
            whole, _ = self._scope.get(identity(self.term), (None, None))
            if whole and whole not in self._page.done and identity(whole.goal) == identity(self.term):
                entry = None if row_variables(self.term) else self._entry(self.term)
                if (
                    entry is None
                    or (entry.source == "complement" and not entry.uses_above)
                    or not isinstance(self.term, Prob | Expect)
                ):
                    del self._scope[identity(self.term)]
                    return whole
            if not (plans := self._next_line()):
                break
            self._write(probability.everywhere(self.term, {key: node.rewrites[0] for key, node in plans.items()}))
            for node in plans.values():
                self._enter(node)
        return None

    def _next_line(self) -> dict[Hashable, Derivation]:
        """The derivations whose one rewrite goes into the next line, all by one rule."""
        parts = quantities(self.term)
        alone = len(parts) == 1 and (not row_variables(self.term) or is_scaled(self.term))
        plans: dict[Hashable, Derivation] = {}
        for prob in (part for part in parts if isinstance(part, Prob)):
            node, row = self._scope.get(prob.identity, (None, None))
            if (
                node
                and row is None
                and node.children is not None
                and len(node.rewrites) == 1
                and not self._is_ready(prob)
            ):
                plan = node.rewrites[0]
                is_plain = not (
                    plan.premises or plan.is_merged or is_scaled(plan.expression) or plan.expression.has(Vector)
                )
                if is_plain and (alone or quantities(plan.expression)):
                    plans[prob.identity] = node
        for name in dict.fromkeys(node.rewrites[0].rule.name for node in plans.values()):
            chosen = {key: node for key, node in plans.items() if node.rewrites[0].rule.name == name}
            size = sum(len(quantities(chosen[key].expression)) if key in chosen else 1 for key in map(identity, parts))
            # What another line needs too is worked out once, beside the line, and so are its fellows.
            if name in _ONCE and any(
                key in self._page.shared for key in map(identity, parts) if self._is_by(key, name)
            ):
                chosen, size = chosen if alone else {}, 0
            if chosen and (alone or (name in _LIGHT and size <= max(_LIGHT[name], len(parts)))):
                return chosen
        return {}

    def _is_by(self, key: Hashable, rule: str) -> bool:
        node, _ = self._scope.get(key, (None, None))
        return (
            node is not None
            and [line.rule.name for line in node.rewrites] == [rule]
            and len(quantities(node.expression)) > 1
        )

    def _is_ready(self, part: Expr) -> bool:
        return all(self._entry(row) is not None for row in self._page.names.rows(part))

    def _entry(self, part: Expr) -> Insertion | None:
        entry = self._page.entry(part, self._scope)
        is_added = entry is not None and entry.source == "enumeration" and not isinstance(entry.term, Number)
        return None if is_added and identity(part) in self._twice else entry  # Cells are added up once.

    def _is_part(self, term: Expr) -> bool:
        return isinstance(term, Prob | Expect | Over) or (isinstance(term, Ratio) and identity(term) in self._scope)

    def _parts(self, term: Expr) -> list[Expr]:
        return (
            [term]
            if self._is_part(term)
            else [part for arg in term.args for part in self._parts(arg)]
            if isinstance(term, Compound)
            else []
        )

    def _sides(self) -> tuple[Step, ...]:
        """Show what the line needs. Of many that are alike, only the first; the others are returned."""
        page, sides = self._page, []
        for part in dict.fromkeys(self._parts(self.term)):
            for row in page.names.rows(part):
                if self._entry(row) is None:
                    node = self._scope[identity(row)][0]
                    sides.append((page.aside([node], self._depth), page.done[node]))
        shown = [steps for steps, _ in sides]
        if len({results for _, results in sides}) == 1:
            shown = shown[: enough_of(shown)]
        self._aside([step for steps in shown for step in steps])
        return tuple(step for steps, _ in sides[len(shown) :] for step in steps)

    def _put_numbers(self) -> None:
        if not self.is_listed or not (self._merged or quantities(self.term)):
            return
        self._twice = {key for key, count in Counter(map(identity, quantities(self.term))).items() if count > 1}
        alike, used = self._sides(), []

        def put(part: Expr) -> Expr | None:
            if not self._is_part(part):
                return None
            entry = self._entry(part)
            assert entry is not None
            used.append(entry)
            return entry.term

        body = multiply(self.term.args[1:]) if is_scaled(self.term) else self.term
        rows = [rewrite(self._page.names.instantiate(body, world), put) for world in worlds(row_variables(self._goal))]
        numeric = vector(rows, self._goal)
        line = putting_in(Product(ALPHA, numeric) if is_scaled(self.term) else numeric, used)
        if self._merged and self._merged.words:
            facts = (*line.facts, *self._merged.facts)
            line = self._merged._replace(expression=line.expression, facts=facts, premises=(), inside=line.inside)
        if self._merged or line.expression != self.term:
            self._write(line._replace(words=(*line.words, ", and the others likewise")) if alike else line)
            self._lines[-1] = replace(self._lines[-1], substeps=(*alike, *self._lines[-1].substeps))

    def _put_parameters(self) -> None:
        known = self._page.parameters
        while values := {
            name: known[name][0] for name in parameters(self.term) if name in known and name != self._goal
        }:
            if (term := rewrite(self.term, values.get)) == self.term:
                break
            words = joined((Relation(name, "=", value),) for name, value in values.items())
            words += (", ", FOUND_EARLIER) * all(name in self._page.earlier and not known[name][1] for name in values)
            self._write(general.given(term, words=words, facts=tuple(f for name in values for f in known[name][1])))

    def _with_parts(self, step: Step) -> Step:
        """Give the prior, likelihood, evidence and posterior their values."""
        if not step.parts or step.parts[0].value is not None:
            return step
        terms, names = {name: term for name, term, _ in step.parts}, self._page.names
        scope = self._everything
        known = known_from(scope, self._page.definitions)
        solved = {
            name: evaluate(value)
            for name, (value, _) in self._page.parameters.items()
            if name not in self._page.definitions.given
        }

        def values(term: Expr, like: Expr) -> list[Expr]:
            return [
                evaluate(names.instantiate(term, world), known).xreplace(solved)
                for world in worlds(row_variables(like))
            ]

        found = {name: values(terms[name], terms[name]) for name in ("prior", "likelihood")}
        joints = values(Product(terms["likelihood"], terms["prior"]), terms["posterior"])
        scaled = is_scaled(step.expression)
        found["evidence"] = [sum(joints)] if scaled else values(terms["evidence"], terms["evidence"])
        divisors = found["evidence"] * len(joints) if scaled else values(terms["evidence"], terms["posterior"])
        found["posterior"] = [joint / divisor for joint, divisor in zip(joints, divisors, strict=True)]
        decimals = uses_decimals(
            *(s.expression for s in (*self._before, *self._lines) if s.rule in ("given", "enumeration"))
        )
        parts = []
        for name, term in terms.items():  # What was given keeps its spelling.
            given = [self._page.entry(row, scope) if identity(row) in scope else None for row in names.rows(term)]
            spelt = [entry.term for entry in given if entry and isinstance(entry.term, Number)]
            spelt = spelt if len(spelt) == len(given) else [written(tidy(value), decimals) for value in found[name]]
            parts.append(Part(name, term, vector(spelt, term)))
        return replace(step, parts=tuple(parts))
