"""From proofs to lines on the board: one idea a line, with side calculations where a line would grow long."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from symprob.derive.board import Board
from symprob.derive.reduction import over_one_total, reduce, value_of
from symprob.derive.rules import Rewrite
from symprob.derive.search import Goal, Proofs, Search, Way, cost_of
from symprob.limits import check_time
from symprob.terms.evaluation import evaluate, uses_decimals, written
from symprob.terms.events import And, Each, Event, Variable, as_value, conjuncts, replace_conjuncts, worlds
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    Expr,
    Identity,
    Number,
    Prob,
    Product,
    Ratio,
    Vector,
    add,
    multiply,
    nodes,
    parameters,
    probabilities,
    replace_probabilities,
    rewrite,
    row_variables,
    subtract,
)
from symprob.terms.facts import Exclusion, Fact, Relation
from symprob.terms.results import WHERE, Step, Words

# Rules light enough to apply inside a longer line, and how many probabilities such a line may have.
_LIGHT = {"logic": 8, "independence": 12, "given": 8, "product": 6, "chain": 6, "complement": 4}
_HEAVY = 0


class Lemma(NamedTuple):
    """A value found by solving equations, with the steps that find it."""

    value: Expr
    steps: tuple[Step, ...]


class Entry(NamedTuple):
    """What goes in for a probability when the numbers are put in, and where that came from."""

    term: Expr
    source: str  # "given", "complement", "enumeration", "above" or "unknown"
    facts: tuple[Fact, ...] = ()
    substeps: tuple[Step, ...] = ()
    uses_above: bool = False


class Layout:
    """`lemmas` has the probabilities and parameters found by equations. `shown` is shared by layouts of one page."""

    def __init__(
        self, board: Board, search: Search, proofs: Proofs, lemmas: Mapping[object, Lemma], shown: dict[object, Expr]
    ) -> None:
        self._board = board
        self._search = search
        self._proofs = proofs
        self._lemmas = lemmas
        self._shown = shown
        self._values: dict[Goal, Expr] = {}
        self._entries: dict[tuple[Identity, int], Entry] = {}
        self._plans: dict[Identity, Rewrite | None] = {}

    def _rows(self, term: Expr, variables: Sequence[Variable] | None = None) -> list[Expr]:
        variables = row_variables(term) if variables is None else variables
        return [self._board.names.instantiate(term, world) for world in worlds(variables)]

    def _way(self, prob: Prob) -> Way | None:
        return self._proofs[self._search.goal(prob)].way

    def value(self, prob: Prob) -> Expr:
        """The exact value that the proof gives, as ordinary SymPy."""
        if prob.identity in self._shown:
            return evaluate(self._shown[prob.identity])
        goal = self._search.goal(prob)
        if goal not in self._values:
            way = self._way(prob)
            self._values[goal] = goal.prob if way is None else evaluate(way.rewrite.expression, self._known)
        return self._values[goal]

    def _known(self, node: Expr) -> Expr | None:
        if isinstance(node, Prob):
            return self.value(node)
        defined = self._board.definitions.given.get(node)
        term = defined[0] if defined else self._lemmas[node].value if node in self._lemmas else None
        return None if term is None else evaluate(term, self._known)

    def plan(self, prob: Prob) -> Rewrite | None:
        """The rewrite to apply. For a distribution, one that serves every row, if there is one."""
        if not row_variables(prob):
            way = self._way(prob)
            return way.rewrite if way else None
        if prob.identity not in self._plans:
            self._plans[prob.identity] = self._common_rewrite(prob)
        return self._plans[prob.identity]

    def _common_rewrite(self, prob: Prob) -> Rewrite | None:
        choices = list(worlds(row_variables(prob)))
        goals = [self._search.goal(row) for row in self._rows(prob)]
        ceiling = max(self._proofs[goal].cost for goal in goals)  # Children must cost less, or this could go round.
        options: list[dict[object, Way]] = [{} for _ in goals]
        for found, goal, world in zip(options, goals, choices, strict=True):
            for way in goal.ways:
                cheaper = all(c in self._proofs and self._proofs[c].cost < ceiling for c in way.children.values())
                if way.children and cheaper and self._search.value(way, self._proofs) is not None:
                    lifted = lift(way.rewrite.expression, world)
                    shape = shape_of(lifted)
                    found.setdefault((way.rewrite.rule, shape), way)
        common = [key for key in options[0] if all(key in found for found in options)]
        if not common:
            return None
        best = min(common, key=lambda key: sum(cost_of(found[key], self._proofs) for found in options))
        rewrites = [found[best].rewrite for found in options]
        return rewrites[0]._replace(
            expression=lift(rewrites[0].expression, choices[0]),
            words=joined(item.words for item in rewrites),
            facts=tuple(fact for item in rewrites for fact in item.facts),
            impossible=tuple(event for item in rewrites for event in item.impossible),
            parts=tuple((name, lift(part, choices[0])) for name, part in rewrites[0].parts),
        )

    def _entry(self, prob: Prob) -> Entry | None:
        """How one probability goes in with no lines of its own, if it can."""
        if prob.identity in self._shown:
            return Entry(self._shown[prob.identity], "above", uses_above=True)
        way = self._way(prob)
        if way is None:
            return Entry(self._search.goal(prob).prob, "unknown")
        step = way.rewrite
        if step.rule == "given" and not way.children:
            return Entry(step.expression, "given", step.facts)
        others = [Prob(e, prob.given) for e in next(self._board.alternatives(prob.event))[0]]
        if len(others) == 1 and others[0].identity in self._shown:
            facts = next(self._board.alternatives(prob.event))[1]
            return self._folded(prob, self._board.rules.complement(prob, [others[0].event], facts))
        inner = [self._way(child) for child in probabilities(step.expression)]
        stated = all(way is None or (way.rewrite.rule == "given" and not way.children) for way in inner)
        if stated and (step.rule == "enumeration" or (step.rule == "complement" and len(inner) == 1)):
            return self._folded(prob, step)
        return None

    def _folded(self, prob: Prob, step: Rewrite) -> Entry:
        key = prob.identity, len(self._shown)
        if key not in self._entries:
            self._entries[key] = self._fold(prob, step)
        return self._entries[key]

    def _fold(self, prob: Prob, step: Rewrite) -> Entry:
        entries = [entry for child in probabilities(step.expression) if (entry := self._entry(child))]
        facts = (*self._facts([step]), *(fact for entry in entries for fact in entry.facts))
        first = Step(prob, step.expression, step.rule, step.words, self._facts([step]), depth=1)
        if step.rule == "enumeration":
            return Entry(over_one_total([entry.term for entry in entries]), "enumeration", facts, (first,))
        term = subtract(ONE, entries[0].term)
        lines = [first, Step(prob, term, "given", reason_of(entries[:1]), entries[0].facts, depth=1)]
        if isinstance(entries[0].term, Number):
            lines += reduce(prob, term, depth=1)
        return Entry(lines[-1].expression, "complement", facts, tuple(lines), entries[0].uses_above)

    def _is_ready(self, prob: Prob) -> bool:
        return all(self._entry(row) is not None for row in self._rows(prob))

    def _facts(self, rewrites: Iterable[Rewrite]) -> tuple[Fact, ...]:
        rewrites = list(rewrites)
        exclusions = self._board.logic.why_impossible(event for item in rewrites for event in item.impossible)
        return tuple(dict.fromkeys((*(fact for item in rewrites for fact in item.facts), *exclusions)))

    def _next_line(self, term: Expr) -> dict[Identity, Rewrite]:
        """The rewrites to make in the next line, all by one rule."""
        probs = probabilities(term)
        alone = (
            isinstance(term, Prob)
            or (len(probs) == 1 and not row_variables(term))
            or (term.args[:1] == (ALPHA,) and len(probs) == 1)
        )
        plans = {}
        for prob in probs:
            entry = self._entry(prob) if term is prob and not row_variables(prob) else None
            if not self._is_ready(prob) or (entry is not None and entry.source == "complement"):
                plan = self.plan(prob)
                if plan is not None and plan.rule != "solved" and (alone or probabilities(plan.expression)):
                    plans[prob.identity] = plan
        for rule in dict.fromkeys(plan.rule for plan in plans.values()):
            chosen = {key: plan for key, plan in plans.items() if plan.rule == rule}
            size = sum(len(probabilities(chosen[p.identity].expression)) if p.identity in chosen else 1 for p in probs)
            if alone or size <= max(_LIGHT.get(rule, _HEAVY), len(probs) * (rule in _LIGHT)):
                return chosen
        return {}

    def line(self, goal: Expr, term: Expr, plans: Mapping[Identity, Rewrite], depth: int) -> Step:
        term = replace_probabilities(
            term, lambda prob: plans[prob.identity].expression if prob.identity in plans else None
        )
        rewrites = list(plans.values())
        facts = self._facts(rewrites)
        words = joined(item.words for item in rewrites)
        short = [fact for fact in facts if isinstance(fact, Exclusion) and len(fact.members) <= 4 and not fact.of_table]
        words += (": ", short[0]) if len(short) == 1 and rewrites[0].rule != "independence" else ()
        parts = tuple((name, part, part) for name, part in rewrites[0].parts) if len(rewrites) == 1 else ()
        return Step(goal, term, rewrites[0].rule, words, facts, depth, parts=parts)

    def chain(self, goal: Expr, depth: int = 0, first: Sequence[Mapping[Identity, Rewrite]] = ()) -> list[Step]:
        """The steps from a term to its value. `first` are lines that a named method prescribes."""
        check_time()
        term, lines = goal, []
        prescribed = list(first)
        while plans := (prescribed.pop(0) if prescribed else self._next_line(term)):
            lines.append(self.line(goal, term, plans, depth))
            term = lines[-1].expression
        if isinstance(term, Prob) and not row_variables(term) and not self._is_ready(term):
            before, last = self._lemma(term.identity, term, depth)
            numbers = [replace(step, goal=goal) if step.goal == term and step.depth == depth else step for step in last]
        else:
            before = [step for prob in probabilities(term) for step in self._side(prob)]
            numbers = self._numbers(goal, term, depth)
        result = (numbers or lines)[-1].expression if numbers or lines else term
        settled, rest = self._parameters(goal, result, depth)
        steps = (
            [*lines, *before, *settled, *numbers, *rest] if depth == 0 else [*before, *settled, *lines, *numbers, *rest]
        )
        if term.args[:1] == (ALPHA,):
            steps.append(normalization_step(goal, steps[-1].expression, depth))
        if isinstance(goal, Prob) and steps:
            results = steps[-1].expression.args if row_variables(goal) else [steps[-1].expression]
            self._shown.update(zip((row.identity for row in self._rows(goal)), results, strict=True))
        return [self._with_parts(step, steps) for step in steps]

    def _lemma(self, key: object, subject: Expr, depth: int) -> tuple[list[Step], list[Step]]:
        """A lemma's side calculations, and the steps that then give the subject."""
        steps = list(self._lemmas[key].steps)
        self._shown[key] = self._lemmas[key].value
        own = next((i + 1 for i in reversed(range(len(steps))) if steps[i].goal != steps[-1].goal), 0)
        return steps[:own], [replace(step, goal=subject, depth=depth) for step in steps[own:]]

    def _side(self, prob: Prob) -> list[Step]:
        if self._is_ready(prob):
            return []
        if not row_variables(prob) or self.plan(prob) is not None:
            return self.chain(prob, depth=1)
        rows = sorted(self._rows(prob), key=lambda row: self._proofs[self._search.goal(row)].cost)
        return [step for row in rows for step in self._side(row)]

    def _numbers(self, goal: Expr, term: Expr, depth: int) -> list[Step]:
        """Put the numbers in, and then reduce them."""
        used: list[Entry] = []

        def put(prob: Prob) -> Expr:
            entry = self._entry(prob)
            assert entry is not None
            used.append(entry)
            return entry.term

        scaled = term.args[:1] == (ALPHA,)
        body = multiply(term.args[1:]) if scaled else term
        variables = row_variables(goal)
        rows = [replace_probabilities(row, put) for row in self._rows(body, variables)]
        numeric = Vector(*rows) if variables else rows[0]
        numeric = Product(ALPHA, numeric) if scaled else numeric
        steps = []
        if numeric != term:
            rule = next((entry.source for entry in used if entry.source == "enumeration"), "given")
            facts = tuple(dict.fromkeys(fact for entry in used for fact in entry.facts))
            substeps = tuple(step for entry in {e.substeps: e for e in used}.values() for step in entry.substeps)
            steps.append(Step(goal, numeric, rule, reason_of(used), facts, depth, substeps))
        if any(name in self._board.definitions.given or name in self._lemmas for name in parameters(numeric)):
            return steps
        return [*steps, *reduce(goal, numeric, depth)]

    def _parameters(self, goal: Expr, term: Expr, depth: int) -> tuple[list[Step], list[Step]]:
        """Put in the values of the parameters that have them."""
        before: list[Step] = []
        lines: list[Step] = []
        defined = self._board.definitions.given
        while known := [name for name in parameters(term) if name in defined or name in self._lemmas]:
            for name in known:
                if name not in defined and name not in self._shown:
                    earlier, last = self._lemma(name, name, depth if goal == name else 1)
                    before += earlier if goal == name else [*earlier, *last]
                    if goal == name:
                        return before, last
            values = {name: defined[name][0] if name in defined else self._lemmas[name].value for name in known}
            stated = [Relation(name, "=", value) for name, value in values.items() if name != goal]
            words = joined((fact,) for fact in stated) or ("given",)
            term = rewrite(term, values.get)
            lines.append(
                Step(goal, term, "given", words, tuple(defined[name][1] for name in known if name in defined), depth)
            )
        return before, [*lines, *reduce(goal, term, depth)] if lines else []

    def _with_parts(self, step: Step, steps: list[Step]) -> Step:
        """Give the prior, likelihood, evidence and posterior their values."""
        if not step.parts or step.parts[0][1] is not step.parts[0][2]:
            return step
        terms = {name: part for name, part, _ in step.parts}
        variables = row_variables(terms["posterior"])
        joints = [
            evaluate(row, self._known) for row in self._rows(multiply((terms["likelihood"], terms["prior"])), variables)
        ]
        scaled = step.expression.args[:1] == (ALPHA,)
        values = {name: [self.value(row) for row in self._rows(terms[name])] for name in ("prior", "likelihood")}
        values["evidence"] = [sum(joints)] if scaled else [self.value(row) for row in self._rows(terms["evidence"])]
        divisors = (
            values["evidence"] * len(joints)
            if scaled
            else [self.value(r) for r in self._rows(terms["evidence"], variables)]
        )
        values["posterior"] = [joint / divisor for joint, divisor in zip(joints, divisors, strict=True)]
        decimals = uses_decimals(*(item.expression for item in steps if item.rule in ("given", "enumeration")))
        spelt = {name: [written(value_of(value), decimals) for value in found] for name, found in values.items()}
        for name, part in terms.items():  # What was given keeps its spelling.
            entries = [self._entry(row) if self._search.goal(row) in self._proofs else None for row in self._rows(part)]
            if all(entry and isinstance(entry.term, Number) for entry in entries):
                spelt[name] = [entry.term for entry in entries if entry]
        return replace(
            step, parts=tuple((n, t, Vector(*spelt[n]) if row_variables(t) else spelt[n][0]) for n, t in terms.items())
        )


def normalization_step(goal: Expr, scaled: Expr, depth: int) -> Step:
    weights = scaled.args[1].args
    decimals = uses_decimals(*weights)
    total = written(value_of(add(weights)), decimals)
    shares = [value_of(Ratio(weight, total)) for weight in weights]
    entries = [written(share, decimals) for share in shares]
    if not all(isinstance(entry, Number) and "/" not in entry.text for entry in entries):
        entries = list(map(written, shares))
    inverse = (
        written(value_of(Ratio(ONE, total))) if isinstance(total, Number) and "/" in total.text else Ratio(ONE, total)
    )
    division = Step(
        goal,
        Vector(*(Ratio(weight, total) for weight in weights)),
        "normalization",
        ("dividing by the sum",),
        depth=depth,
    )
    return Step(
        goal, Vector(*entries), "normalization", (Relation(ALPHA, "=", inverse),), depth=depth, substeps=(division,)
    )


def lift(term: Expr, world: Mapping[Variable, int]) -> Expr:
    """One row's term, with the variables back in place of that row's values."""

    def each(part: Event) -> Event:
        value = as_value(part)
        return Each(value[0]) if value and world.get(value[0]) == value[1] else part

    def side(event: Event) -> Event:
        lifted = replace_conjuncts(event, each)
        parts = conjuncts(lifted)
        return And(parts, commas=True) if len(parts) > 1 and any(p.is_variable for p in parts) else lifted

    return replace_probabilities(term, lambda prob: Prob(side(prob.event), side(prob.given)))


def shape_of(term: Expr) -> tuple[object, ...]:
    """The same for terms that differ only in how their probabilities are spelt."""
    return tuple(n.identity if isinstance(n, Prob) else (type(n), len(n.args)) if n.args else n for n in nodes(term))


def joined(reasons: Iterable[Words]) -> Words:
    distinct = list(dict.fromkeys(reasons))
    return tuple(word for i, reason in enumerate(distinct) for word in (*(("; ",) if i else ()), *reason))


def reason_of(entries: Iterable[Entry]) -> Words:
    entries = list(entries)
    sources = {entry.source for entry in entries}
    above = any(entry.uses_above for entry in entries)
    if not any(entry.facts for entry in entries):
        if not above and "complement" in sources:
            return ("complement",)
        words: Words = ("found above" if above else "each value in turn",)
    else:
        words = ("adding the cells" if "enumeration" in sources else "given", WHERE, " and above" * above)
    return (*words, ", complement" * ("complement" in sources))
