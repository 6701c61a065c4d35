"""A mean by its definition: each value times its probability."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from flint import fmpq

from symprob.derive.context import Context
from symprob.derive.rules import moments
from symprob.derive.strategies.tables import FORMULAS
from symprob.derive.variables.known import Known, as_variable
from symprob.model.distributions.conditions import in_case
from symprob.model.expectations import mean, over_values
from symprob.model.programs import function_of, indices_where
from symprob.terms.comparisons import Compare, as_term
from symprob.terms.derivations import Rewrite
from symprob.terms.evaluation import calculate, evaluate, in_world, rational
from symprob.terms.events import TRUE, Each, Event, all_of, as_value, as_world, conjuncts, variables_of
from symprob.terms.expressions import (
    ONE,
    TWO,
    ZERO,
    Call,
    Choice,
    Expect,
    Expr,
    Power,
    Prob,
    Product,
    Random,
    Ratio,
    Sum,
    add,
    nodes,
    parameters,
    probabilities,
    quantities,
    random_variables,
    rewrite,
    subtract,
    value_of,
)
from symprob.terms.nodes import Distributed, Drawn, Mechanism
from symprob.terms.outcomes import FOUND_EARLIER, WHERE, Words, in_words
from symprob.terms.variables import Variable, World, count_worlds, worlds
from symprob.terms.writing import number, spelt, uses_decimals, written

# Beyond so many terms, the line that names each probability says no more than its reason does.
_FEW_TERMS, _MANY_ITEMS = 3, 200
_NO_ZEROS = ", without the terms that are 0"
# A sum with more values than this goes by linearity, even if its distribution is known.
_FEW_SUMS = 7
_FEW_NODES, _MANY_TERMS, _MANY_CELLS = 80, 24, 36


def each_value(goal: Expect, operand: Expr, known: Known, context: Context) -> Rewrite:
    """The values of a function are left as they are made, so that a reader sees `(−10)^2` and not 100."""
    if by_rows := _over_a_grid(goal, operand, context):
        return by_rows
    literal = context.names.literal
    total = over_values(mean(operand, goal.given), literal, lambda event: context.hint(Prob(event)) != 0)
    cells = [term.args for term in (total.args if isinstance(total, Sum) else [total])]
    if not all(len(cell) == 2 and isinstance(cell[1], Prob) for cell in cells):
        return moments.of_values.to(total)
    others = [cell for cell in cells if rational(cell[0]) != 0]
    if total_line := _over_a_bag(operand, cells, context):
        return total_line
    if len(others) > _MANY_TERMS:
        return moments.of_values.to(total)
    is_plain = not goal.given.variables or not any(part.is_variable for part in (goal.given, *goal.given.parts))
    shown = others if others and 2 * len(others) < len(cells) > _FEW_SUMS else cells
    kept = [(value, prob) for value, prob in shown if _counts(value, prob, known, context, is_plain)] or cells[:1]
    variables = random_variables(operand)
    is_formula = _is_formula(operand)
    is_evaluated = (variables[1:] and operand.has(Ratio)) or (operand.has(Call) and operand.has(Sum))
    is_evaluated = is_evaluated or (parameters(operand) and operand.has(Call))
    if operand.has(Expect) and not operand.has(Choice) and len(variables) == 1 and goal.given is TRUE:
        places = ((as_value(prob.event), prob) for _, prob in kept)
        kept = [
            (rewrite(operand, {value_of(at[0]): as_term(at[0].values[at[1]])}.get), p) for at, p in places if at
        ] or kept
    is_evaluated = is_evaluated or any(variable.is_boolean for variable in variables)  # True counts as 1.
    if is_formula and not is_evaluated and len(kept) * sum(1 for _ in nodes(operand)) <= _FEW_NODES:
        worlds = (as_world(prob.event) for _, prob in kept)
        kept = [
            (context.names.instantiate(operand, world) if world and world.keys() == {*variables} else value, prob)
            for world, (value, prob) in zip(worlds, kept, strict=True)
        ]
    if isinstance(operand, Choice) and all(isinstance(value, Power) for _, value in _branches(operand)):
        squares = (in_case(operand, as_world(prob.event) or {}) for _, prob in kept)  # They stay in sight.
        kept = [(_with_plain_base(square), prob) for square, (_, prob) in zip(squares, kept, strict=True)]
    words: Words = (moments.of_values.words,)
    if as_variable(operand) is None and is_formula:
        is_square = isinstance(operand, Power) and operand.args[1] == TWO and as_variable(operand.args[0])
        words = (
            ("each value squared, times its probability",)
            if is_square
            else ("each value of ", operand, " times its probability")
        )
    if len(kept) < len(cells) or (variables[1:] and len(cells) < count_worlds(variables) <= _MANY_TERMS):
        words += (_NO_ZEROS,) * all(
            rational(value) != 0 and (bool(prob.row_variables) or context.hint(prob) != 0) for value, prob in kept
        )
    if kept[2:] and len(kept) == len(cells) and (fact := _uniform(kept[0][1], context)):
        words = (f"the {len(kept)} values of ", Each(fact.variable), " are equally likely")
        term = Ratio(add(_grouped(value) for value, _ in kept), number(fmpq(len(kept))))
        return moments.of_values.to(term, words=words, facts=(fact,))
    apart = context.separations.of_terms(list(map(value_of, variables)), TRUE) if goal.given is TRUE else None
    if apart and all(as_world(prob.event) for _, prob in kept):
        term = add(Product(value, *map(Prob, conjuncts(prob.event))) for value, prob in kept)
        words += ("; ", *in_words(variables), " are independent")
        return moments.of_values.to(term, words=words, facts=apart.facts, is_merged=bool(kept[_FEW_TERMS:]))
    term = add(Product(value, prob) for value, prob in kept)
    is_evident = all(_is_at_hand(prob, known, context) for _, prob in kept) and (kept[1:] or not as_variable(operand))
    is_merged = is_plain and bool(kept[_FEW_TERMS:] or is_evident)
    if is_merged and all(known.is_earlier(prob) for _, prob in kept) and not all(known.is_stated(p) for _, p in kept):
        words += (", ", FOUND_EARLIER)
    return moments.of_values.to(term, words=words, is_merged=is_merged)


def _with_plain_base(square: Expr) -> Expr:
    base = rational(square.args[0]) if isinstance(square, Power) else None
    return square if base is None else Power(number(base, uses_decimals(square)), square.args[1])


def _over_a_grid(goal: Expect, operand: Expr, context: Context) -> Rewrite | None:
    """A function of two dice that is tangled in both: its total over their outcomes, row by row."""
    variables = random_variables(operand)
    if goal.given is not TRUE or not variables[1:] or quantities(operand) or parameters(operand):
        return None
    definitions = context.cpts.graph.definitions
    dice = [variable for variable in context.above(goal) if variable not in definitions]
    if len(dice) != 2 or not uniform(dice[0], context) or not _FEW_SUMS * 2 < count_worlds(dice) <= _MANY_CELLS:
        return None
    second = context.cpts.graph.mechanisms.get(dice[1])
    is_drawn = isinstance(second, Drawn) and second.parents == (dice[0],) and {*second.counts} == {1}
    if not is_drawn and not uniform(dice[1], context):
        return None
    at, columns = function_of(operand, dice, definitions), range(len(dice[1].values))
    rows = [
        add(number(fmpq(at(i, j) + 0)) for j in columns if j != i or not is_drawn) for i in range(len(dice[0].values))
    ]
    words = (
        "its total over the equally likely outcomes of ",
        *in_words(dice),
        WHERE,
        ", with a bracket for each ",
        Each(dice[0]),
    )
    term = Ratio(Sum(*rows), number(fmpq(len(rows) * (len(columns) - is_drawn))))
    return moments.of_values.to(term, words=words, facts=context.because(context.above(goal)))


def without_zeros(line: Rewrite) -> Rewrite | None:
    """Where each probability takes a calculation of its own, that of the value 0 is spared."""
    terms = line.expression.args if isinstance(line.expression, Sum) else ()
    kept = [term for term in terms if not isinstance(term, Product) or rational(term.args[0]) != 0]
    return line._replace(expression=add(kept), words=(*line.words, _NO_ZEROS)) if len(kept) < len(terms) else None


def _over_a_bag(operand: Expr, cells: Sequence[tuple[Expr, Prob]], context: Context) -> Rewrite | None:
    """The mean of a list of data in which some values repeat: their total over their number."""
    (variable, *others), given = cells[0][1].variables, cells[0][1].given
    fact = context.cpts.graph.mechanisms.get(variable)
    is_bag = isinstance(fact, Drawn) or (isinstance(fact, Distributed) and bool(fact.members))
    if others or given is not TRUE or not fact or not is_bag or fact.parents or not _is_formula(operand):
        return None
    places = range(len(variable.values))
    members = fact.members if isinstance(fact, Distributed) else ()
    counts = fact.counts if isinstance(fact, Drawn) else [members.count(value) for value in variable.values]
    if (len({*counts}) == 1 and len(counts) <= _MANY_TERMS) or len(counts) > _MANY_ITEMS:
        return None
    items = ((counts[i], _grouped(value_at(operand, {variable: i}, context))) for i in places if counts[i])
    total = add(value if count == 1 else Product(number(fmpq(count)), value) for count, value in items)
    words = (f"the total over the {sum(counts)} equally likely items, divided by their number",)
    return moments.of_values.to(Ratio(total, number(fmpq(sum(counts)))), words=words, facts=(fact,))


def _grouped(value: Expr) -> Expr:
    """A value that is a sum is worked out, or it would run into the next."""
    return written(evaluate(value)) if isinstance(value, Sum) else value


def value_at(operand: Expr, world: World, context: Context) -> Expr:
    """As it is made, where it is a formula in the variables."""
    return (
        context.names.instantiate(operand, world)
        if _is_formula(operand)
        else spelt(calculate(operand, in_world(world)))
    )


def _is_formula(operand: Expr) -> bool:
    return not operand.has(Choice, Expect) and all(as_variable(n) for n in nodes(operand) if isinstance(n, Random))


def _uniform(prob: Prob, context: Context) -> Mechanism | None:
    return uniform(prob.variables[0], context) if len(prob.variables) == 1 and prob.given is TRUE else None


def uniform(variable: Variable, context: Context) -> Mechanism | None:
    """The fact by which all its values are equally likely, whatever the other variables are."""
    fact = context.cpts.graph.mechanisms.get(variable)
    is_uniform = isinstance(fact, Drawn) or (isinstance(fact, Distributed) and fact.family == "Uniform")
    if fact is None or not is_uniform or fact.parents or not variable.is_finite:
        return None
    shares = context.cpts.row(fact.variable, ())
    return fact if len(shares) == len(fact.variable.values) and len({*shares.values()}) == 1 else None


def _is_at_hand(prob: Prob, known: Known, context: Context) -> bool:
    return prob in known or _uniform(prob, context) is not None


def _counts(value: Expr, prob: Prob, known: Known, context: Context, is_plain: bool) -> bool:
    """A term that is 0 stays only if it can be read off a table, or a whole distribution is found anyway."""
    if rational(value) == 0 and (prob.event.variables[1:] or not prob.variables[0].values[2:]):
        return _is_at_hand(prob, known, context)
    is_in_table = prob.given is TRUE and (known.is_stated(prob) or not (prob.variables[1:] or known.is_earlier(prob)))
    return not is_plain or is_in_table or context.hint(prob) != 0


def each_case(goal: Expect, operand: Choice, context: Context) -> Rewrite | None:
    """A pay-off that is given by cases."""
    cases = list(_branches(operand))
    if random_variables(*(value for _, value in cases)):
        return None
    tests = [test for test, _ in cases[:-1] if test is not None]
    if len(tests) < len(cases) - 1:
        return None
    probs = [Prob(_reached(tests[: i + 1], context), goal.given) for i in range(len(tests))]
    last = _only_value(all_of(map(context.names.opposite, tests), commas=True), context)
    has_gap = any(value == ZERO for _, value in cases) and bool(tests[1:])
    is_named = as_value(last) or has_gap or (len(tests) == 1 and not isinstance(tests[0], Compare))
    probs.append(Prob(last, goal.given) if is_named else subtract(ONE, *probs))
    terms = [Product(value, prob) for (_, value), prob in zip(cases, probs, strict=True) if value != ZERO]
    if len(terms) == 1 and terms[0].args[0] == ONE:
        return moments.of_values.to(terms[0].args[1], words=("it is either 0 or 1",))
    return moments.of_values.to(add(terms))


def each_branch(goal: Expect, operand: Choice, context: Context) -> Rewrite | None:
    """Total expectation, where what picks a branch is independent of the amounts."""
    cases = list(_branches(operand))
    tests = [test for test, _ in cases[:-1] if test is not None]
    amounts = all_of(map(Each, random_variables(*(value for _, value in cases))), commas=True)
    if len(tests) < len(cases) - 1 or amounts is TRUE or goal.given is not TRUE:
        return None
    if (apart := context.separations.between(all_of(map(Each, variables_of(tests)), commas=True), amounts, ())) is None:
        return None
    events = [_reached(tests[: i + 1], context) for i in range(len(tests))]
    events.append(_only_value(all_of(map(context.names.opposite, tests), commas=True), context))
    pairs = ((value, event) for (_, value), event in zip(cases, events, strict=True) if value != ZERO)
    term = add(Product(mean(value) if random_variables(value) else value, Prob(event)) for value, event in pairs)
    words = (f"{moments.total_mean.words}; which case holds is independent of the amounts",)
    return moments.total_mean.to(term, words=words, facts=apart.facts)


def _branches(term: Expr) -> Iterator[tuple[Event | None, Expr]]:
    while isinstance(term, Choice):
        yield None if isinstance(term.args[1], Choice) else term.args[0].event, term.args[1]
        term = term.args[2]
    yield None, term


def _reached(tests: Sequence[Event], context: Context) -> Event:
    """The last test holds, and those before it fail. One that the last rules out goes without saying."""
    *before, own = tests
    rivals = [test for test in before if context.hint(Prob(all_of((test, own)))) != 0]
    return _only_value(all_of((*map(context.names.opposite, rivals), own), commas=True), context) if rivals else own


def _only_value(event: Event, context: Context) -> Event:
    """`X = 2` for `X ≠ 0, X ≠ 1`, if that is what is left."""
    if len(event.variables) == 1 and event.is_listed and len(indices := indices_where(event)) == 1:
        return context.names.literal(event.variables[0], indices[0])
    return event


def table_behind(term: Expr, known: Known, context: Context) -> Prob | None:
    """The distribution that has most of these probabilities as its rows, so that they can be found together."""
    parts = probabilities(term)
    cells = [as_world(part.event) or {} for part in parts]
    if not parts or len(parts) < len(quantities(term)) or any(map(known.is_stated, parts)):
        return None
    if 2 * sum(map(known.is_earlier, parts)) > len(parts):
        return None
    variables, given = list(cells[0]), parts[0].given
    if not variables or any(list(cell) != variables for cell in cells) or any(p.given != given for p in parts):
        return None
    if not set(variables).isdisjoint(given.variables):
        return None
    whole, size = Prob(all_of(map(Each, variables), commas=True), given), count_worlds(variables)
    if not variables[1:]:
        is_most = len(parts) >= size - 1 or given is not TRUE
        return whole if size > 2 and is_most and len(parts) > 1 and context.is_settled(whole) else None
    if given is not TRUE or len(parts) <= _FEW_TERMS or size > _MANY_CELLS or not context.has_tables(whole):
        return None
    return None if context.separations.of_terms([Random(Each(v)) for v in variables], TRUE) else whole


def has_table(goal: Expect, known: Known, context: Context) -> bool:
    """Whether it is about a defined name whose distribution was found earlier, or is the clearest way to it."""
    operand = goal.operands[0]
    is_square = isinstance(operand, Power) and operand.args[1] == TWO and goal.word == "E"
    variable = as_variable(operand.args[0] if is_square else operand)
    fact = context.cpts.graph.definitions.get(variable) if variable and context.has_network else None
    if variable is None or fact is None or not variable.is_finite or goal.operands[1:]:
        return False
    if {value.number for value in variable.values} <= {fmpq(0), fmpq(1)}:
        return False
    if is_square and Expect("Var", operand.args[:1], goal.given) in known:
        return False
    table = Prob(Each(variable), goal.given)
    if known.is_earlier(table):
        is_shifted = len(moments.terms_of(fact.term)) == 1 and Expect(goal.word, (value_of(fact.parents[0]),)) in known
        is_shifted = is_shifted and as_variable(moments.terms_of(fact.term)[0][1]) is not None
        return not is_shifted and (not isinstance(fact.term, Sum) or len(variable.values) <= _FEW_SUMS)
    source = context.cpts.graph.mechanisms.get(fact.parents[0]) if len(fact.parents) == 1 else None
    if isinstance(source, Distributed) and source.family in FORMULAS and fact.term.has(Call) and goal.given is TRUE:
        # A cap or a floor leaves few values, each of which takes in several of a count's. A 0 adds nothing.
        if not source.variable.is_finite or len(variable.values) >= min(len(source.variable.values) - 1, _FEW_SUMS):
            return False
        return sum(calculate(fact.term, in_world(world)) == 0 for world in worlds([source.variable])) < 2
    is_tiered = (
        isinstance(fact.term, Choice)
        and not random_variables(*(value for _, value in _branches(fact.term)))
        and fact.term.args[2].has(Choice)
        and len(variable.values) <= _FEW_SUMS
    )
    if not (is_tiered and goal.given is TRUE and context.has_tables(table) and context.is_listed(table)):
        return False
    tests = [test for test, _ in _branches(fact.term)][:-1]
    pairs = combinations(filter(None, tests), 2)
    return None in tests or any(context.hint(Prob(all_of(pair))) != 0 for pair in pairs)
