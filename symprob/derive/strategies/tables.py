"""Short ways to a probability in a network whose tables are all given."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from symprob.derive.context import Context, has_many_values
from symprob.derive.rules import elementary, general
from symprob.derive.rules import probability as rules
from symprob.derive.rules.probability import Joiner
from symprob.derive.strategies.searching import by_rules
from symprob.model.definitions import Unfolder
from symprob.model.distributions.families import FAMILIES
from symprob.model.programs import indices_where
from symprob.terms.comparisons import Compare
from symprob.terms.derivations import Derivation, Rewrite
from symprob.terms.evaluation import evaluate
from symprob.terms.events import TRUE, Each, Event, all_of, as_value, as_world, conjuncts, leaves
from symprob.terms.expressions import Call, Expr, Label, Prob, Random, Ratio, add, parameters, row_variables
from symprob.terms.facts import Fact
from symprob.terms.functions import to_fmpq
from symprob.terms.nodes import DataColumn, Definition, Distributed, Tabulated
from symprob.terms.outcomes import COUNTED, WHERE, Words
from symprob.terms.printer import Sign
from symprob.terms.rows import is_distribution, vector
from symprob.terms.writing import as_number, number

_FEW_ROWS, _FEW_COINS = 12, 10
# The search over the rules reads best up to so many nodes of a declared network. Events that were only said to be
# independent suit it for longer: a conjunction of a few, or any other event about very many.
_FEW_NODES, _FEW_EVENTS, _MANY_NODES = 3, 8, 500
FORMULAS = {"Binomial": "the binomial formula", "Hypergeometric": "the hypergeometric formula"}


def by_entry(prob: Prob, context: Context) -> Derivation | None:
    """A probability that a distribution or a table gives outright."""
    cpts, found = context.cpts, list[tuple[Expr, tuple[Fact, ...], bool]]()
    is_one_row = prob.event.is_variable and not row_variables(Prob(prob.given))  # of the table, which is found once
    whole = context.names.instantiate(prob, dict.fromkeys(prob.event.variables, 0)) if is_one_row else prob
    for row in context.names.rows(whole) if len(prob.event.variables) == 1 else ():
        value, given = as_value(row.event), as_world(row.given)
        if value is None or given is None or (variable := value[0]) in cpts.graph.definitions:
            return None
        is_whole = cpts.is_complete(variable) or cpts.is_complete_given(variable, given)
        if not is_whole or (case := cpts.case_for(variable, given)) is None:
            return None
        stated, has_law = cpts.stated.get(variable, {}).get(case, ()), variable in cpts.graph.mechanisms
        indices = range(len(variable.values)) if is_one_row else value[1:]
        found += ((*cpts.term(variable, case, index), has_law or index in stated) for index in indices)
    if not found:
        return None
    terms, cited, are_stated = zip(*found, strict=True)
    facts = tuple({fact: None for own in cited for fact in own})
    family = getattr(cpts.graph.mechanisms.get(prob.event.variables[0]), "family", None)
    source = FORMULAS.get(family or "") if any(term.has(Call) for term in terms) else None
    words: Words = (source or source_of(facts), WHERE, "" if all(are_stated) else ", complement")
    fact = cpts.graph.mechanisms.get(prob.event.variables[0])
    if (
        source
        and isinstance(fact, Distributed)
        and prob is context.question
        and prob.event.is_variable
        and not fact.parents
    ):
        words = as_family(prob.event, fact.family, fact.arguments)
    rule = general.given if any(are_stated) else rules.complement
    lines = [rule.to(vector(terms, prob), words=words, facts=facts)]
    if any(isinstance(fact, Tabulated) and fact.smoothing for fact in facts):  # It then has a line of its own.
        lines.append(general.arithmetic(vector(list(map(_added_up, terms)), prob)))
    return Derivation(prob, lines, ())


def as_family(subject: Event, family: str, arguments: Sequence[Expr]) -> Words:
    """Its name, and the formula of which each row is a case."""
    taken = {name.name for name in parameters(*arguments)}
    k = Label(next(letter for letter in "kjimx" if letter not in taken))
    mass, formula = Prob(Compare((Random(subject), k), ("=",))), FAMILIES[family].mass(k, *arguments)
    return subject, " is ", Call.of(family, *arguments), WHERE, ", so ", mass, Sign("="), formula


def _added_up(estimate: Ratio) -> Expr:
    top, bottom = (number(to_fmpq(evaluate(part)), decimals=True) for part in estimate.args)
    return as_number(Ratio(top, bottom))


def source_of(facts: Iterable[Fact]) -> str:
    added = {fact.smoothing for fact in facts if isinstance(fact, Tabulated) and fact.smoothing is not None}
    if len(added) == 1 and (amount := min(added)):
        return f"counted, adding {number(amount, decimals=True).text} for each value"
    return COUNTED if added else "given"


def by_dropping_evidence(prob: Prob, context: Context) -> Derivation | None:
    """Leave out the observations that the others make irrelevant."""
    given, cpts = conjuncts(prob.given), context.cpts
    if not 0 < len(given) <= _FEW_ROWS or not cpts.graph.nodes or len(cpts.parents) > _MANY_NODES:
        return None
    kept, between = list(given), context.separations.between
    for part in given:
        rest = [other for other in kept if other is not part]
        kept = rest if not part.is_variable and between(prob.event, part, rest) else kept
    found = (
        between(prob.event, all_of(part for part in given if part not in kept), kept)
        if len(kept) < len(given)
        else None
    )
    return found and context.worked(prob, rules.change_condition(Joiner(commas=True), prob, kept, **found.reason))


def by_rules_if_small(prob: Prob, context: Context) -> Derivation | None:
    """Events with stated tables, and names defined from those, go best by the ordinary rules."""
    graph, above = context.cpts.graph, context.above(prob)
    mechanisms = [graph.mechanisms[variable] for variable in above if variable in graph.mechanisms]
    if not prob.row_variables and is_logic_of_coins(prob, context):
        return by_rules(prob, context)  # Such coins are events in all but name.
    if not all(isinstance(fact, Definition) and not isinstance(fact, DataColumn) for fact in mechanisms):
        return None  # A distribution or a column of data has strategies of its own.
    if not mechanisms and above[2:] and has_many_values(above[0]) and context.cpts.parents[above[-1]] == (above[0],):
        return None  # Its values go better in a table.
    is_compared = any(leaf.variables[1:] and leaf.variables[0].is_numeric for leaf in leaves(prob.joint))
    if is_compared and graph.nodes.issuperset(above) and not context.has_arrows:
        return None  # `X > Y` goes by the pairs of values.
    size = len(above) - len(mechanisms)
    if mechanisms and (row_variables(prob) or (size > _FEW_NODES and not all(v.is_boolean for v in above))):
        return None  # Written out, such a name makes a long event for each row, or of many values.
    is_conjunction = not mechanisms and all(part.is_variable or as_value(part) for part in conjuncts(prob.joint))
    most = _FEW_NODES if not graph.nodes.isdisjoint(above) else _FEW_EVENTS if is_conjunction else _MANY_NODES
    return by_rules(prob, context) if size <= most else None


def is_logic_of_coins(prob: Prob, context: Context) -> bool:
    """Whether it joins the values of a few Bernoulli variables by more than `and`, as it might join events."""
    graph = context.cpts.graph
    random = [graph.mechanisms.get(node) for node in context.above(prob) if node not in graph.definitions]
    if len(random) > _FEW_COINS:
        return False
    if not all(isinstance(fact, Distributed) and fact.family == "Bernoulli" and not fact.parents for fact in random):
        return False
    event = Unfolder(graph.definitions.values()).term(prob).joint
    is_plain = all(part.is_variable or as_value(part) for part in conjuncts(event))
    return not is_plain and all(leaf.is_variable or as_value(leaf) for leaf in leaves(event))


def by_condition(prob: Prob, context: Context) -> Derivation | None:
    """One value is read off its variable's distribution. Any other conditional probability goes by the definition."""
    if prob.given is TRUE or is_distribution(prob):
        return None
    variable = value[0] if (value := as_value(prob.event)) else None
    is_short = variable in context.names.rowed and len(variable.values) <= _FEW_ROWS
    is_grid = variable is not None and is_short and len(variable.values) > 2 and is_observation(prob.given, context)
    is_short = is_grid or (is_short and context.has_arrows)
    if variable and is_short and variable not in prob.given.variables and not row_variables(prob):
        return from_posterior(prob, context)
    if (
        isinstance(prob.event, Compare)
        and isinstance(prob.given, Compare)
        and prob.event.is_small
        and prob.given.is_small
    ):
        return context.worked(prob, context.searcher.board.defined(prob))  # One of them may imply the other.
    return context.worked(prob, as_quotient(prob))


def from_posterior(prob: Prob, context: Context) -> Derivation | None:
    """An event about one variable, from the rows of that variable's whole distribution."""
    (variable,) = prob.event.variables
    if not (indices := indices_where(prob.event)):
        return None
    whole = context.derive(Prob(Each(variable), prob.given))
    if as_value(prob.event):
        return Derivation(prob, [general.after_sides(prob, [whole])._replace(words=("its row above",))], [whole])
    term = add(Prob(context.names.literal(variable, i), prob.given) for i in indices)
    return Derivation(prob, [elementary.preimage(term, words=("adding over the values of ", Each(variable)))], [whole])


def is_observation(event: Event, context: Context) -> bool:
    """Whether it just gives values to variables that have distributions of their own."""
    return as_world(event) is not None and context.cpts.graph.definitions.keys().isdisjoint(event.variables)


def as_quotient(prob: Prob) -> Rewrite:
    return rules.definition.to(Ratio(Prob(all_of(dict.fromkeys(conjuncts(prob.joint)), commas=True)), Prob(prob.given)))
