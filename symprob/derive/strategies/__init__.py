"""The strategies, in the order in which they are tried. Each derives one goal, and hands its subgoals back."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple

from symprob.algebra.calculus.beta import Approximate
from symprob.derive.context import Context, Strategy
from symprob.derive.layout import last_line, layout
from symprob.derive.rules import general
from symprob.derive.searcher import Hint, fixed_value
from symprob.model.methods import METHODS
from symprob.model.names import Names
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Derivation, InLetters, Step
from symprob.terms.expressions import Expect, Expr, Prob, Ratio, parameters, quantities, row_variables
from symprob.terms.facts import Fact
from symprob.terms.functions import UndefinedError
from symprob.terms.nodes import Records
from symprob.terms.variables import Variable, are_finite


class Listed(NamedTuple):
    """A function in a module of this package, which is imported only when a goal `suits` it."""

    module: str
    function: str
    suits: Callable[[Expr, Context], bool]

    def __call__(self, goal: Expr, context: Context) -> Derivation | None:
        if not self.suits(goal, context):
            return None
        strategy: Strategy = getattr(import_module(f"{__name__}.{self.module}"), self.function)
        return strategy(goal, context)


def _any(*_: object) -> bool:
    return True


def _asked(goal: Expr, context: Context) -> bool:
    return goal is context.question


def _in_network(goal: Expr, context: Context) -> bool:
    return isinstance(goal, Prob) and context.has_network and context.is_listed(goal)


def _in_tables(goal: Expr, context: Context) -> bool:
    return isinstance(goal, Prob) and context.has_tables(goal) and context.is_listed(goal)


def _elementary(goal: Expr, context: Context) -> bool:
    return _in_tables(goal, context) and not context.has_arrows


def _transformed(goal: Expr, context: Context) -> bool:
    """A joint table gives no node a table of its own, but a name defined from it has a distribution all the same."""
    if not isinstance(goal, Prob) or not context.has_network or context.has_arrows or not context.is_listed(goal):
        return False
    return context.has_tables(goal) or not context.cpts.graph.definitions.keys().isdisjoint(row_variables(goal))


def _unlisted(goal: Expr, context: Context) -> bool:
    return isinstance(goal, Prob | Expect) and context.has_tables(goal) and not context.is_listed(goal)


def _is_counted(goal: Expr, context: Context) -> bool:
    return isinstance(goal, Prob) and any(fact.table == "counts" for fact in context.relations)


def _in_data(goal: Expr, context: Context) -> bool:
    return any(isinstance(fact, Records) for fact in context.facts) and _in_tables(goal, context)


def _is_mean_given(goal: Expr, context: Context) -> bool:
    return isinstance(goal, Expect) and bool(goal.given.variables[2:]) and context.has_network


def _in_time(goal: Expr, context: Context) -> bool:
    """Whether it is about a numbered node, which may be one of a chain."""
    return (
        isinstance(goal, Prob)
        and any(v.name[-1] in "]0123456789" for v in goal.event.variables)
        and context.has_network
    )


def _follows(goal: Expr, context: Context) -> bool:
    return isinstance(goal, Prob) and bool(context.earlier)


def _has_ratios(goal: Expr, context: Context) -> bool:
    return isinstance(goal, Prob) and any(len(fact.probabilities) == 2 for fact in context.relations)


STRATEGIES = (
    Listed("formulas", "by_definitions", lambda _, context: context.has_network),
    Listed("recalling", "by_formula", lambda goal, context: InLetters(identity(goal)) in context.earlier),
    Listed("tallies", "by_counts", _is_counted),
    Listed("tallies", "by_rows_of_data", _in_data),
    Listed("recalling", "by_adding_rows", _follows),
    Listed("recalling", "by_named_events", lambda goal, context: _follows(goal, context) and context.has_network),
    Listed("moments", "by_observed_terms", _is_mean_given),
    Listed("messages", "by_messages", _in_time),
    Listed("variables", "by_variable", _any),
    Listed("choosing", "by_choosing", lambda _, context: context.has_network or bool(context.names.choices)),
    Listed("proportions", "by_ratio", lambda goal, _: isinstance(goal, Ratio) and goal.args == (*quantities(goal),)),
    Listed("formulas", "by_parts", lambda goal, _: not isinstance(goal, Prob | Expect)),
    Listed("densities", "by_posterior", _unlisted),
    Listed("moments", "by_moments", lambda goal, _: isinstance(goal, Expect)),
    Listed("mixtures", "by_cause", lambda goal, context: isinstance(goal, Prob) and _unlisted(goal, context)),
    Listed("densities", "by_masses", _unlisted),
    Listed("tables", "by_entry", _in_network),
    Listed("mixtures", "by_tails", _in_network),
    Listed("trials", "by_binomial_formula", _in_tables),
    Listed("conditioning", "by_conditioning", lambda goal, _: isinstance(goal, Prob)),
    Listed("hypotheses", "by_branches", _in_tables),
    Listed("hypotheses", "by_defined_effect", _in_tables),
    Listed("supposing", "by_supposing", _in_tables),
    Listed("hypotheses", "by_hypotheses", _in_tables),
    Listed("tables", "by_dropping_evidence", _in_tables),
    Listed("tables", "by_rules_if_small", _in_tables),
    Listed("transforms", "by_extremes", _elementary),
    Listed("counting", "by_counting", _in_tables),
    Listed("mixtures", "by_row", _elementary),
    Listed("transforms", "by_independence", _elementary),
    Listed("mixtures", "by_total_probability", _elementary),
    Listed("mixtures", "by_adding_posteriors", _elementary),
    Listed("transforms", "by_values", _transformed),
    Listed("tables", "by_condition", _in_tables),
    Listed("counting", "by_cases", _in_tables),
    Listed("elimination", "by_elimination", _in_tables),
    Listed(
        "elimination", "given_settings", lambda goal, context: bool(context.settings(goal)) and context.is_listed(goal)
    ),
    Listed(
        "moments",
        "by_equations",
        lambda goal, context: any(fact.quantities != fact.probabilities for fact in context.relations),
    ),
    Listed("proportions", "by_proportions", _has_ratios),
    Listed("searching", "by_rules", _any),
)


def by_name(name: str) -> Listed:
    """What `by NAME` puts first, once defined names are written out."""
    method = METHODS[name]
    module, function = method.strategy.split(".")
    return Listed(module, function, _any if method.for_parts else _asked)


def context_for(
    facts: Sequence[Fact],
    names: Names,
    term: Expr,
    hint: Hint,
    method: str | None = None,
    order: Sequence[Variable] = (),
) -> Context:
    context = Context(
        facts, names, term, hint, STRATEGIES if method is None else (STRATEGIES[0], by_name(method), *STRATEGIES[1:])
    )
    context.has_network |= method == "elimination"
    context.order = order
    return context


def solved(term: Expr, context: Context) -> Derivation:
    """The derivation of a question, with the parameters that the facts go on to fix, or to relate."""
    if quantities(term) != [term] and not context.is_listed(term) and _is_rounded(term, context):
        words = ("from those, before they were rounded, by an exact solver",)
        return context.by_solver(term, words, map(context.derive, quantities(term)))
    found = context.derive(term)
    if not any(fact.parameters for fact in context.facts):
        return found
    names = parameters(last := last_line(found, context.names, context.definitions))
    if not names:
        return found
    wanted = [context.hint(row) for row in (context.names.rows(term) if are_finite(row_variables(term)) else [term])]
    free = {name for value in wanted if value is not None for name in value.free_symbols}
    if fixed := [name for name in names if name not in free and fixed_value(context.hint, name) is not None]:
        children = [found] if found.children is None else found.children
        found = Derivation(
            term,
            () if found.children is None else found.rewrites,
            [*children, *map(context.derive, fixed)],
            found.decimals,
        )
        with suppress(UndefinedError):
            last = last_line(found, context.names, context.definitions)
    if set(parameters(last)) <= free:
        return found
    return context.by_solver(term, after=[context.derive(term)])


def _is_rounded(term: Expr, context: Context) -> bool:
    values = (context.hint(row) for part in quantities(term) for row in context.names.rows(part))
    return context.has_network and any(value is not None and value.has(Approximate) for value in values)


def steps_to(term: Expr, context: Context, earlier: Mapping[Hashable, Expr] | None = None) -> list[Step]:
    """What the `earlier` parts found is cited. The question itself is worked out, since it was asked."""
    if earlier and are_finite(row_variables(term)):
        asked = set(map(identity, context.names.rows(term)))
        earlier = {key: value for key, value in earlier.items() if key not in asked}
    context.earlier = earlier or {}
    if context.names.has_counts and context.names.sums_to_one:
        from symprob.derive.strategies.heads import in_head_counts

        if counted := in_head_counts(term, context, steps_to):
            return counted
    steps = layout([solved(term, context)], context.names, context.definitions, earlier)
    return steps or layout([Derivation(term, [general.arithmetic(term)])], context.names, context.definitions)
