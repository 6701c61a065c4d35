"""Remarks on an answer: a count of 0 that decided it, words that were left out, a name that may be misspelt."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import S

from symprob.model.names import capital
from symprob.solve.solver import Solver
from symprob.terms.events import Each, Event, all_of, as_value, conjuncts
from symprob.terms.expressions import Expr, Prob, parameters, probabilities, share_in, variables_in
from symprob.terms.facts import Fact
from symprob.terms.nodes import Records, Tabulated
from symprob.terms.outcomes import Words
from symprob.terms.printer import Sign
from symprob.terms.results import Result, Row
from symprob.terms.variables import Variable, worlds

_MOST = 3


def remarks(solver: Solver, term: Expr, rows: Sequence[Row]) -> tuple[Words, ...]:
    names = solver.knowledge.names
    found: list[Words] = []
    if names.left_out:
        words = list(dict.fromkeys(names.left_out))
        shown = ", ".join(f'"{word}"' for word in words[:8]) + f" and {len(words) - 8} more" * (len(words) > 8)
        found.append((f"no document has {shown}, so {'those words are' if words[1:] else 'that word is'} left out",))
    for span, column in names.weighted.items():
        own_facts = [fact for fact in solver.facts(term) if fact.span == span]
        if own_facts and not any(isinstance(fact, Records) for fact in own_facts):  # Then the steps say so.
            found.append((f"each row is counted as often as its `{column}` says",))
    for own in {v: None for fact in solver.facts(term) for v in fact.variables} if names.closed else ():
        if own.name in names.closed:
            found.append((Each(own), " is taken to have no values but those whose chances are stated"))
    if names.has_counts and any(row.outcome.status == "undetermined" for row in rows):
        found += (
            (f"`{name}` is taken as one more set; if it is the whole population, write `n(total)`",)
            for name in ("S", "U")
            if (variable := names.variables.get(name))
            and sum(variable in f.variables for f in solver.knowledge.facts) == 1
        )
    if share_in(term) and any((v := row.outcome.value) is not None and v.is_Rational and v.q > 1 for row in rows):
        found.append(("this is no whole number, so the facts cannot all be exact counts of members",))
    if solver.knowledge.mechanisms and any(map(_is_ruled_out_or_in, rows)):
        certain = rows[0].outcome.value is S.One  # Then it is the event's rivals that a count ruled out.
        zeros = list(dict.fromkeys(z for prob in probabilities(term) for z in _zero_counts(solver, prob, certain)))
        if zeros:
            listed = [word for zero in zeros[:_MOST] for word in (", ", zero)][1:]
            found.append(
                (
                    "the counts for " if zeros[1:] else "the count for ",
                    *listed,
                    " and others" * (len(zeros) > _MOST),
                    " are 0, which alone rules those cases out"
                    if zeros[1:]
                    else " is 0, which alone rules that case out",
                    "; add `smoothing 1` to allow for what was not seen",
                )
            )
    return tuple(found)


def _is_ruled_out_or_in(row: Row) -> bool:
    """SymPy has one object each for 0 and 1, and its `==` is slow."""
    value = row.outcome.value
    return value is S.Zero or value is S.One or row.outcome.status == "undefined"


def _zero_counts(solver: Solver, prob: Prob, certain: bool) -> Iterator[Prob]:
    """Entries that are 0 for want of data, in the tables of the variables that the question mentions."""
    literal = solver.knowledge.names.literal
    known: dict[Variable, int] = {}
    for variable in prob.variables:
        table = solver.knowledge.mechanisms.get(variable)
        if isinstance(table, Tabulated) and not isinstance(table, Records) and table.smoothing == 0:
            known = known or dict(filter(None, map(as_value, conjuncts(prob.given if certain else prob.joint))))
            for world, weight in zip(worlds(table.variables), table.weights, strict=True):
                if not weight and all(known.get(v, i) == i for v, i in world.items()):
                    yield Prob(literal(variable, world[variable]), all_of(literal(p, world[p]) for p in table.parents))


def slips(solver: Solver, result: Result) -> tuple[Words, ...]:
    """The names that may be misspelt, where the name or the one that it resembles bears on the result."""
    said = [word for word in (result.question, *result.heading) if not isinstance(word, str | Sign)]
    terms = [
        Prob(e) for item in said for e in (item.events if isinstance(item, Fact) else [item]) if isinstance(e, Event)
    ]
    terms += [item for item in said if not isinstance(item, Fact | Event)]
    keys = [*variables_in(*terms), *parameters(*terms), *(key for fact in solver.facts(*terms) for key in fact.keys)]
    touched = {capital(str(key)) for key in keys}
    touched |= {capital(v.name) for key in keys if isinstance(key, Variable) and key.is_finite for v in key.values}
    return tuple(
        (f"`{new}` on line {span.number} is taken as a new name; did you mean `{old}`?",)
        for new, (old, span) in solver.knowledge.names.slips.items()
        if {capital(new), *map(capital, old.split(" & "))} & touched
    )
