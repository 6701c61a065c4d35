"""Steps that have a row for each value, set out with a label on each row.

A step holds its rows as a vector. Here a run of such steps is turned on its side, so that each value has one line with
all its stages, or one row or cell of a table. Only a short pair for true and false stays a vector.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, product

import sympy
from flint import fmpq

from symprob.caching import cached_property
from symprob.render import decimals
from symprob.render.blocks import GAP, Line, Listing, Phrase, Table
from symprob.render.rounding import ABOUT, EQUALS, has_long_number, shortened
from symprob.render.style import MAX_ROWS, Figures, Style, Token
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Step
from symprob.terms.evaluation import evaluate
from symprob.terms.events import TRUE, Event, Is, all_of
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    ZERO,
    Expr,
    Number,
    Prob,
    Product,
    Summary,
    Vector,
    multiply,
    row_variables,
)
from symprob.terms.outcomes import linked
from symprob.terms.printer import UNICODE
from symprob.terms.rows import instantiate, is_scaled, rows_in
from symprob.terms.variables import Value, Variable
from symprob.terms.writing import as_number, tidy, total_of, written

_END_ROWS, _FEW_ZEROS = 5, 3
# In characters: a vector that is read at a glance, the working in a line or in a cell, and a whole table.
_SHORT_PAIR, _LINE, _CELL, _TABLE = 60, 72, 44, 92
# The gate checks every row of a step with up to so many, and the ends of any other.
_CHECKED_ROWS = 64
_MAX_COLUMNS, _LARGE = 9, 1000
_SOURCES = ("given", "found above", "found earlier", "found above and earlier")


def shown_rows(values: Sequence[object], style: Style) -> list[int | None]:
    """The ends of a long list, and its largest row or its few that are not 0. None stands for the rows between."""
    if len(values) <= MAX_ROWS or style.detail == "full":
        return list(range(len(values)))
    sizes = [v.value if isinstance(v, Number) else v if isinstance(v, sympy.Rational) else None for v in values]
    peak = max(range(len(sizes)), key=lambda i: sizes[i] or 0)
    kept = {*range(_END_ROWS), *range(len(sizes) - _END_ROWS, len(sizes)), peak - 1, peak, peak + 1}
    if 0 < len(possible := [i for i, size in enumerate(sizes) if size != 0]) <= MAX_ROWS:
        kept = {0, *possible, len(sizes) - 1}
    kept |= {i + 1 for i in kept if i + 2 in kept}
    return [i if i in kept else None for i in range(len(sizes)) if i in kept or i - 1 in kept]


def bayes_columns(step: Step | None, size: int) -> dict[str, tuple[Expr, ...]] | None:
    """Prior, likelihood, their product and posterior, if the step names those for each of so many rows."""
    parts = {name: value for name, _, value in step.parts} if step else {}
    found = [parts.get(name) for name in ("prior", "likelihood", "posterior")]
    prior, likelihood, posterior = (value.args if isinstance(value, Vector) else () for value in found)
    if not len(prior) == len(likelihood) == len(posterior) == size:
        return None
    in_decimals = not any("/" in str(entry) for entry in (*prior, *likelihood))
    products = (written(tidy(evaluate(p) * evaluate(q)), in_decimals) for p, q in zip(prior, likelihood, strict=True))
    return {"prior": prior, "likelihood": likelihood, "product": tuple(products), "posterior": posterior}


def labelled(lines: Sequence[Line], style: Style) -> list[Line]:
    """The same lines, with each run of vectors as one caption that has the rows under it."""
    found: list[Line] = []
    rows = None
    for goal, group in groupby(lines, key=lambda line: line.step.goal if line.step.labels else None):
        run = list(group)
        rows = None if goal is None else _Rows(run, found, style, rows)
        found = [*found, *run] if rows is None or rows.stays() else rows.gathered() or rows.set_out()
    # After the rows of a side calculation, a bare `=` would seem to go on from those.
    start = next((i for i, line in enumerate(found) if line.rows and line.step.depth), len(found))
    return [
        line._replace(main=False, indented=False) if line.main and i > start else line for i, line in enumerate(found)
    ]


class _Rows:
    """A run of vectors with one goal. Each is a stage in the working of every row."""

    def __init__(self, run: Sequence[Line], above: Sequence[Line], style: Style, before: _Rows | None) -> None:
        self._run, self._above, self._style = run, above, style
        self._goal, self._labels = run[0].step.goal, run[0].step.labels
        self._variables = row_variables(self._goal)
        self._stages = [rows_in(line.step.expression) for line in run]
        self._cases = list(product(*(range(len(labels)) for labels in self._labels)))
        self._plans = [line.step for line in above if line.step.goal == self._goal]
        self._has_notes = any(line.step.notes for line in run)
        self._scaled = sum(ALPHA in line.step.expression.args for line in run)
        self._named = {part.name: part.term for step in self._plans for part in step.parts}
        self._bayes = self._bayes_columns() if self._scaled else None
        plan = self._plans[-1].expression if self._plans else ONE
        self._weight = multiply(plan.args[1:]) if is_scaled(plan) else None
        # Likelihoods or weights that were worked out just above are worked out in the table instead.
        wanted = self._named["likelihood"] if self._bayes else self._weight if self._scaled else None
        is_just_above = before is not None and before._goal == wanted and above[-1].rows is not None
        self._side = before if is_just_above and before and not (before._scaled or before._has_notes) else None

    def _bayes_columns(self) -> dict[str, tuple[Expr, ...]] | None:
        columns = bayes_columns(next((step for step in self._plans if step.parts), None), len(self._cases))
        pairs = zip(columns["product"], self._stages[self._scaled - 1], strict=True) if columns else ()
        return columns if all(evaluate(a) == evaluate(b) for a, b in pairs) else None

    def stays(self) -> bool:
        """Whether it stays as vectors: it is a short pair, or its weights are not normalised in the end."""
        if ALPHA in self._run[-1].step.expression.args:
            return True
        is_pair = len(self._cases) == 2 and self._variables[0].is_boolean and bool(self._scaled or self._run[0].main)
        return (
            is_pair
            and not any(isinstance(event, Is) and event.word for event in self._labels[0])  # Those have no usual order.
            and not self._has_notes
            and all(len(UNICODE(line.step.expression)) <= _SHORT_PAIR for line in self._run[:-1])
        )

    def gathered(self) -> list[Line]:
        """If the run only gathers the answer's rows from the lines above it, those lines as the answer."""
        is_gathering = self._run[0].step.rule == "given" and not self._scaled and self._run[-1].is_answer
        if not is_gathering or len(self._cases) > MAX_ROWS:
            return []
        ends = {identity(line.step.goal): i for i, line in enumerate(self._above) if not line.step.is_remark}
        places = [ends.get(identity(self._term(i)), -1) for i in range(len(self._cases))]
        ended = (evaluate(self._above[i].step.expression) for i in places)
        if -1 in places or list(ended) != list(map(evaluate, self._stages[-1])):
            return []
        goals = {self._above[i].step.goal for i in places}
        is_alone = all(line.step.goal != self._goal for line in self._above)
        found: list[Line] = []
        for i, line in enumerate(self._above):
            if line.step.goal in goals and not line.step.is_remark:
                line = line._replace(indented=not is_alone, is_answer=i in places)
            if i in places:
                sign, *shown = decimals.valued(line.step.expression, self._style)
                line = line._replace(sign=ABOUT.operator if sign is ABOUT else "=", shown=tuple(shown))
            found.append(line)
        return found

    def set_out(self) -> list[Line]:
        """The lines above, and then a caption with the rows under it."""
        first = self._run[0]
        rows, after = self._normalised() if self._scaled else self._two_way() or self._listing()
        if isinstance(rows, Table) and any(cell[:1] == (ABOUT,) for row in rows.rows for cell in row):
            # At the start of a cell, `≈` would seem to join it to the cell before.
            rows = replace(rows, rows=tuple(tuple(c[1:] if c[:1] == (ABOUT,) else c for c in row) for row in rows.rows))
            after = linked(filter(None, (after, ("decimals are rounded",))), ("; ",))
        rows_name_it = isinstance(self._goal, Prob | Summary) and isinstance(rows, Listing)
        name = () if first.main or not first.opens or rows_name_it else (self._goal,)
        caption = linked(filter(None, (name, self._reasons())), (", ",))
        line = first._replace(
            step=replace(first.step, is_remark=True),
            reason=(*caption, ":") if caption else (),
            is_answer=self._run[-1].is_answer,
            inside=None,
            rows=rows,
            after=after,
        )
        return [*(self._above[:-1] if self._side else self._above), line]

    def _reasons(self) -> Phrase:
        """Those of all the stages, as one phrase."""
        found: Phrase = ()
        for line in (line for line in self._run[: self._scaled or None] if line.reason):
            puts_in = bool(found or self._plans) and line.reason[0] in _SOURCES and not self._side
            found += ("; ",) * bool(found) + ("with the numbers ",) * puts_in + line.reason
        found = tuple(", and complements" if word == ", complement" else word for word in found)
        if not self._side:
            return found
        if not self._bayes:
            return self._above[-1].reason[:-1]
        return *self._above[-1].reason[:-1], " for the likelihoods; priors ", *(w for w in found if w != " and above")

    def _events(self, i: int) -> list[Event]:
        return [labels[index] for labels, index in zip(self._labels, self._cases[i], strict=True)]

    def _term(self, i: int) -> Expr:
        events = dict(zip(self._variables, self._events(i), strict=True))
        return instantiate(self._goal, dict(zip(self._variables, self._cases[i], strict=True)), lambda v, _: events[v])

    def _note(self, i: int) -> str:
        return "".join(line.step.notes[i] for line in self._run if line.step.notes)

    @cached_property
    def _shown(self) -> list[int | None]:
        return shown_rows(self._stages[-1], self._style)

    @cached_property
    def _impossible(self) -> set[int]:
        """The rows of a probability that are 0, if they are so many that one sentence is better."""
        found = {i for i, x in enumerate(map(as_number, self._stages[-1])) if isinstance(x, Number) and not x.value}
        is_many = _FEW_ZEROS < len(found) < len(self._cases) and self._style.detail != "full"
        return found if is_many and isinstance(self._goal, Prob) else set()

    def _working(self, i: int, stages: Sequence[Sequence[Expr]]) -> list[Expr]:
        is_checked = len(self._cases) <= _CHECKED_ROWS or not 3 <= i < len(self._cases) - 2
        own = [stage[i] for stage in (stages if is_checked else stages[-1:])]
        return [ZERO] if isinstance(own[0], Number) and own[0].value == 0 else own

    def _listing(self) -> tuple[Listing, Phrase]:
        stages = self._stages
        form = self._form(stages, ends=self._run[-1].is_answer, in_table=False)

        def item(i: int) -> tuple[Phrase, Phrase]:
            working = decimals.worked(self._working(i, stages), self._style, _LINE, form)
            if isinstance(self._goal, Prob | Summary):
                return (self._term(i),), working
            return (all_of(self._events(i), commas=True), ":"), (" ", *_unsigned(working))

        kept = [i for i in range(len(self._cases)) if i not in self._impossible]
        shown = [None if j is None else kept[j] for j in shown_rows([stages[-1][i] for i in kept], self._style)]
        items = tuple(((GAP,), ()) if i is None else item(i) for i in shown)
        notes = tuple("" if i is None else self._note(i) for i in shown)
        return Listing(items, notes=notes), ("all other values have probability 0",) * bool(self._impossible)

    @property
    def _is_matrix(self) -> bool:
        """As in a transition matrix, each row of its table is a condition."""
        given = self._goal.given if isinstance(self._goal, Prob | Summary) else TRUE
        return len(self._variables) == 2 and self._variables[1] in given.variables

    def _two_way(self) -> tuple[Table, Phrase] | None:
        """Its cells have their working if that fits. If not, a few rows do better with a line each."""
        is_of_a_chain = self._is_matrix and self._variables[0].domain == self._variables[1].domain
        is_small = len(self._cases) <= 4 and (self._variables[0].is_boolean or not is_of_a_chain or self._stages[1:])
        if len(self._labels) < 2 or is_small or self._has_notes:
            return None
        if self._labels[2:] and (len(self._cases) > _CHECKED_ROWS or self._impossible):
            return None
        *first, across = self._labels
        down = tuple(all_of(events, commas=True) for events in product(*first))
        places = [range(i * len(across), (i + 1) * len(across)) for i in range(len(down))]
        grid = [list(row) for row in places]
        is_conditional = isinstance(self._goal, Prob) and self._goal.given is not TRUE
        if len(across) > _MAX_COLUMNS or (self._is_matrix and len(down) <= _MAX_COLUMNS):
            down, across, grid = across, down, [list(column) for column in zip(*places, strict=True)]
        if len(across) > _MAX_COLUMNS or len(down) > MAX_ROWS:
            return None
        is_many = len(self._cases) > MAX_ROWS
        for stages in (self._stages, self._stages[-1:])[len(self._cases) > _CHECKED_ROWS : 1 + is_many]:
            form = self._form(stages, ends=self._run[-1].is_answer and len(across) <= 3 and is_conditional)
            body = [
                ((event,), *(self._cell(_unreduced(self._working(i, stages)), form) for i in row))
                for event, row in zip(down, grid, strict=True)
            ]
            table = Table(((), *((event,) for event in across)), tuple(body))
            if _width(table) <= _TABLE:
                return table, ()
        return None

    def _form(self, stages: Sequence[Sequence[Expr]], *, ends: bool = False, in_table: bool = True) -> decimals.Form:
        shown = [[stage[i] for i in self._shown if i is not None] for stage in stages[-2:]]
        return decimals.form_for(shown[-1], shown[0] if shown[1:] else (), self._style, ends=ends, in_table=in_table)

    def _cell(self, stages: Sequence[Expr], form: decimals.Form, room: int = 0) -> Phrase:
        return _unsigned(decimals.worked(stages, self._style, room, form))

    def _factor(self, stages: Sequence[Expr], form: decimals.Form) -> Phrase:
        """A fraction that was put in as it stands is not lost for its decimal."""
        is_stated = (
            len(stages) == 1
            and isinstance(stages[0], Number)
            and not has_long_number(shortened(stages[0], self._style))
        )
        return self._cell(stages, "both" if is_stated and form == "decimal" and "/" in stages[0].text else form)

    def _normalised(self) -> tuple[Table, Phrase]:
        """A column for the weights, with their total, and one for each over that. Bayes' rule has its factors too."""
        weights, shares = self._stages[: self._scaled], self._stages[self._scaled :]
        bayes = self._bayes

        forms = {name: self._form([column]) for name, column in (bayes or {}).items()}
        of_weights, of_shares = self._form(weights), self._form(self._stages, ends=True)

        total = total_of(weights[-1])
        if of_weights == "exact" and isinstance(total, Number) and "/" in total.text and not _are_alike(weights[-1]):
            of_weights = "both" if total.value.q > _LARGE else of_weights  # They could not be added by eye.

        def row(i: int) -> tuple[Phrase, ...]:
            name = linked(map(_value_name, self._variables, self._cases[i], self._events(i)), (", ",))
            share = self._cell([stage[i] for stage in shares], of_shares)
            working = _unreduced(self._working(i, weights))
            if not bayes:
                working = [*self._working(i, self._side._stages), working[-1]] if self._side else working
                note = [f"   {self._note(i)}"] * self._has_notes
                return name, (*self._cell(working, of_weights, _CELL), *note), share
            prior, likelihood = _factors(working[0], bayes["prior"][i], bayes["likelihood"][i])
            likelihood = self._working(i, self._side._stages) if self._side else likelihood
            factors = self._factor(prior, forms["prior"]), self._factor(likelihood, forms["likelihood"])
            return name, *factors, self._cell(working[-1:], of_weights), share

        weight = self._weight if self._weight is not None and len(UNICODE(self._weight)) <= _CELL else "unnormalised"
        result = self._goal if len(UNICODE(self._goal)) <= _CELL else "normalised"
        heads: list[Phrase] = [(name,) for name in bayes] if bayes else [(weight,), (result,)]
        variables = linked(((Token("name", variable.name),) for variable in self._variables), (", ",))
        body = [((GAP,),) * (len(heads) + 1) if i is None else row(i) for i in self._shown]
        totals = ("total",), *[()] * (len(heads) - 2), self._cell([total], of_weights), (ONE,)
        after: Phrase = (ALPHA, " divides each by the total")
        if bayes:
            after += ", which is the evidence ", self._named["evidence"]
        return Table((variables, *heads), (*body, totals), totals=1), after


def _are_alike(fractions: Sequence[Expr]) -> bool:
    """Whether they are counts over one total."""
    if not all(isinstance(fraction, Number) for fraction in fractions):
        return False
    totals = {fraction.text.partition("/")[2] for fraction in fractions if fraction.value}
    return len(totals) == 1 and totals != {""}


def _unreduced(stages: list[Expr]) -> list[Expr]:
    """In a table, counts stay over their total."""
    first = as_number(stages[0])
    return [first if first.value else ZERO] if isinstance(first, Number) else stages


def _factors(weight: Expr, prior: Expr, likelihood: Expr) -> tuple[list[Expr], list[Expr]]:
    """The stages of a prior and of a likelihood, where their product shows how each was found."""
    factors = weight.args if isinstance(weight, Product) else ()
    for cut in range(len(factors) - 1, 0, -1):  # The prior comes last.
        before, after = multiply(factors[:cut]), multiply(factors[cut:])
        if (evaluate(after), evaluate(before)) == (evaluate(prior), evaluate(likelihood)):
            return _stages(after, prior), _stages(before, likelihood)
    return [prior], [likelihood]


def _stages(working: Expr, value: Expr) -> list[Expr]:
    return [working] if isinstance(working, Number) else [working, value]


def _unsigned(words: Phrase) -> Phrase:
    return words[1:] if words[0] is EQUALS else words


def _value_name(variable: Variable, index: int, event: Event) -> Phrase:
    value = variable.values[index]
    if isinstance(event, Is) and event.word:
        value = Value(event.word, fmpq(int(event.word)) if event.word.isdigit() else None)
    elif variable.is_boolean:
        return (event,)
    return (Token("value", value.name) if value.number is None else Figures(value.number, value.name),)


def _width(table: Table) -> int:
    def size(cell: Phrase) -> int:
        return sum(
            len(word if isinstance(word, str) else UNICODE(word)) for word in cell if not isinstance(word, Token)
        )

    return sum(3 + max(map(size, column)) for column in zip(table.header, *table.rows, strict=True))
