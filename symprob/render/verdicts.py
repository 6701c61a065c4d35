"""What goes with a claim or an open question: its heading, its verdict, the witnesses, and what would settle it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import sympy
from flint import fmpq

from symprob.render.blocks import Block, Listing, Phrase, Prose, Table
from symprob.render.rounding import EQUALS
from symprob.render.style import Style
from symprob.terms.events import Event
from symprob.terms.expressions import EVERYONE, Expr, Number, Prob, Product, probabilities
from symprob.terms.facts import Exclusion, Fact, Independence, Relation
from symprob.terms.functions import to_fmpq
from symprob.terms.outcomes import linked, listed, say
from symprob.terms.printer import CODE
from symprob.terms.results import Atom, Result, Witness
from symprob.terms.variables import count_worlds
from symprob.terms.writing import decimal, uses_decimals, written

_MAX_WITNESS_ROWS, _FEW_VARIABLES, _LONG_SUBJECT = 16, 4, 30
_OPEN = "not necessarily", "need not be"


def _in_words(claim: object) -> tuple[Phrase, Phrase] | None:
    """`A and B`, and `independent given C`. A subset has no such wording."""

    def grouped(groups: Sequence[Sequence[Event]]) -> Phrase:
        return listed([("(", *linked(zip(g), (", ",)), ")") if g[1:] else tuple(g) for g in groups])

    if isinstance(claim, Independence):
        given = (" given ", *grouped(list(zip(claim.given)))) if claim.given else ()
        return grouped(claim.groups), ("independent", *given)
    if isinstance(claim, Exclusion) and claim.members[1:] and not claim.as_subset:
        return grouped(list(zip(claim.members))), ("a partition" if claim.exhaustive else "mutually exclusive",)
    return None


def as_asked(result: Result) -> Phrase:
    """A claim that was put as a question stays one."""
    if result.heading[:1] != ("prove ",) or not result.is_question:
        return result.heading or (result.question,)
    parts, mark = _in_words(result.question), "" if result.assumptions else "?"
    return ("Are ", *parts[0], " ", *parts[1], mark) if parts else ("Is ", *result.heading[1:], mark)


def verdict(result: Result, style: Style) -> Prose:
    role = "answer" if result.status == "proved" else "status"
    if style.detail == "answer":
        return Prose((), result.status, role)
    word, verb = ("yes", "are") if result.status == "proved" else ("no", "are not") if _is_settled(result) else _OPEN
    lead = word if result.is_question else result.status
    parts = _in_words(result.question)
    if parts and len(say(parts[0])) > _LONG_SUBJECT:
        parts = ("they",), parts[1]
    return Prose((*parts[0], f" {verb} ", *parts[1]), f"{lead}: ", role) if parts else Prose((), lead, role)


def goes_without_saying(result: Result) -> bool:
    """Whoever asks a yes-or-no question about P(a | b) means that b is possible."""
    terms = [word for word in result.heading if isinstance(word, sympy.Expr)]
    conditions = {Prob(prob.given).identity for prob in probabilities(*terms)}
    needs = (fact.left if isinstance(fact, Relation) else None for fact in result.provided)
    is_asked = result.status == "proved" and result.is_question
    return is_asked and all(isinstance(need, Prob) and need.identity in conditions for need in needs)


def _is_settled(result: Result) -> bool:
    return result.is_settled and bool(result.steps)


def has_bounds_derived(result: Result) -> bool:
    return any(step.above is not None for step in result.steps)


def has_gap(result: Result) -> bool:
    """Whether the steps are the question's usual ones, which end by saying what number is missing."""
    is_worked = any(step.goal == result.question for step in result.steps)
    return is_worked and result.steps[-1].is_remark and not has_bounds_derived(result)


def lead_of(result: Result) -> str:
    """The range of a letter is the answer that was wanted, once an inequality has been solved for it."""
    is_solved = isinstance(result.question, sympy.Symbol) and result.steps and result.steps[-1].is_remark
    is_isolated = (
        isinstance(result.question, sympy.Symbol) and result.steps and result.steps[-1].goal == result.question
    )
    return (
        "so "
        if (result.status == "undetermined" and is_isolated) or (is_solved and not has_bounds_derived(result))
        else f"{result.status}: "
    )


def is_in_decimals(result: Result) -> bool:
    return uses_decimals(*(step.expression for step in result.steps if step.rule == "given"))


def advice(result: Result, style: Style) -> Iterator[Block]:
    """Where the steps show why, as an open path does, examples are only for those who want everything."""
    is_wanted = not result.steps or (style.detail == "full" and not _is_settled(result))
    if result.status == "undetermined":
        yield from witnesses(result) if is_wanted or (has_bounds_derived(result) and _are_small(result)) else ()
        is_count = isinstance(result.question, sympy.Expr) and result.question.has(EVERYONE)
        if is_wanted and not is_count:
            yield from needs(result.needs)
        elif not is_count and not has_gap(result) and result.needs:
            (first, *rest), lead = result.needs[0], "it would be settled "
            if not rest and (parts := _in_words(first)):
                yield Prose((lead, "if ", *parts[0], " were ", *parts[1]))
            else:
                yield Prose((lead, "by ", *_wish(result.needs[0])))
    elif result.status == "refuted" and (is_wanted or _wants_example(result)):
        yield from witnesses(result)


def _wants_example(result: Result) -> bool:
    """A proof about one of the smallest networks cannot rest on d-separation alone."""
    if result.is_question or _is_settled(result):
        return False
    return _are_small(result)


def _are_small(result: Result) -> bool:
    return all(len(witness.atoms[0].when) <= _FEW_VARIABLES for witness in result.witnesses if witness.atoms)


def _cells(found: Sequence[Witness]) -> dict[Expr, list[Expr]]:
    """Each case and parameter, with its value in each witness. Where heads are counted, the cases are too."""
    # A variable with no list of values has its own few in each witness, so cases are matched by their spelling.
    atoms = {CODE(atom.event): atom for witness in found for atom in witness.atoms if atom.when}
    sizes = [dict(witness.parameters).get(EVERYONE, 1) for witness in found]
    columns = [{CODE(atom.event): atom.probability for atom in witness.atoms} for witness in found]
    cells = {}
    for key in sorted(atoms, key=lambda key: _place(atoms[key])):
        term = Prob(atoms[key].event)
        shares = [column.get(key, sympy.S.Zero) * size for column, size in zip(columns, sizes, strict=True)]
        cells[Product(EVERYONE, term) if EVERYONE in dict(found[0].parameters) else term] = shares
    return cells | {
        name: [dict(w.parameters).get(name, sympy.S.Zero) for w in found] for name, _ in found[0].parameters
    }


def witnesses(result: Result) -> Iterator[Block]:
    """The distributions side by side, with what the question comes to in each."""
    if not (found := result.witnesses):
        return
    cells = _cells(found)
    cases = [values for term, values in cells.items() if term.has(Prob) and found[0].atoms]
    if len(cases) > _MAX_WITNESS_ROWS:
        return
    shares = [share for row in cases for share in row]
    decimals = all(x.is_Rational and decimal(to_fmpq(x), 16) for x in shares)
    decimals = decimals and (all(w.decimals for w in found) or any(x.q > 20 for x in shares))
    asked = {
        term: [w.values[i][1] for w in found]
        for i, (term, _) in enumerate(found[0].values)
        if not isinstance(term, Number)
    }
    working = {term: sum_ for term, sum_ in found[0].working if found[0].working[1:] or not isinstance(sum_, Number)}
    stressed = {term: own for term, own in asked.items() if term not in working}
    rows = {term: own for term, own in cells.items() if CODE(term) not in map(CODE, stressed)} | stressed
    if not rows or (result.status == "undetermined" and list(rows) == [result.question]):  # Its range says more.
        return
    is_extreme = result.status == "undetermined" and has_bounds_derived(result) and result.attained == (True, True)
    if result.status == "refuted":
        lead = "in this distribution" if cells else "the sides come to"
    else:
        lead = (
            "both bounds are reached"
            if is_extreme
            else "each of these fits the facts"
            if cells
            else "the facts allow each of these"
        )
    is_complete = not cases or all(len(cases) == count_worlds(witness.atoms[0].when) for witness in found)
    yield Prose(
        (
            lead
            + (
                ":" if is_complete else f" (other cases have {'no members' if EVERYONE in cells else 'probability 0'}):"
            ),
        )
    )
    table = (((term,), *((written(value, decimals),) for value in own)) for term, own in rows.items())
    yield Table(
        ((), ("least",), ("greatest",)) if is_extreme and found[1:] else (), tuple(table), stressed=len(stressed)
    )
    if sums := [(term, written(own[0], decimals)) for term, own in asked.items() if term in working]:
        yield Prose(("and so:",))
        yield Listing(tuple(((term,), _worked_out(working[term], value)) for term, value in sums))


def _wish(need: Sequence[Fact]) -> Phrase:
    statements: list[Phrase] = [(fact,) for fact in need if not isinstance(fact, Relation)]
    terms: list[Phrase] = [(fact.left,) for fact in need if isinstance(fact, Relation)]
    wanted = [("values for " if terms[1:] else "a value for ", *listed(terms))] if terms else []
    return linked([*statements, *wanted], (", with ",))


def needs(found: Sequence[Sequence[Fact]]) -> Iterator[Block]:
    if found:
        yield Prose(("any one of these would settle it:" if found[1:] else "this would settle it:",))
        yield Listing(tuple((_wish(need), ()) for need in found), typed=True)


def _worked_out(numbers: Expr, value: Expr) -> Phrase:
    return (EQUALS, value) if CODE(numbers) == CODE(value) else (EQUALS, numbers, EQUALS, value)


def _place(atom: Atom) -> tuple[fmpq, ...]:
    return tuple(fmpq(i) if (number := v.values[i].number) is None else number for v, i in atom.when.items())
