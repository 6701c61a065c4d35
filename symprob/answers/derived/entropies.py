"""The working for an entropy, a mutual information or a divergence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import sympy
from flint import fmpq

from symprob.answers.derived.sheet import Sheet, aside
from symprob.derive.processes import lines
from symprob.derive.rules import general, processes
from symprob.model.information import Informer, entropy, logarithm, opened
from symprob.terms.comparisons import identity
from symprob.terms.derivations import Step
from symprob.terms.evaluation import evaluate
from symprob.terms.events import TRUE, Each, Event, all_of, conjuncts
from symprob.terms.expressions import (
    ZERO,
    Call,
    Expect,
    Expr,
    Prob,
    Sum,
    Vector,
    add,
    probabilities,
    quantities,
    rewrite,
    subtract,
    variables_in,
)
from symprob.terms.facts import Independence
from symprob.terms.functions import BY_SIZE
from symprob.terms.printer import CODE
from symprob.terms.rows import entries
from symprob.terms.variables import Variable
from symprob.terms.writing import as_number, number, written

_FORMULAS = {
    "conditional": "the entropy in each case, weighted by its chance",
    "divergence": "Σ p log(p/q)",
    "entropy": "−Σ p log p",
}
_SHORT_VECTOR = 8


def steps(sheet: Sheet, part: Expr) -> list[Step]:
    solver, rule = sheet.solver, processes.entropy
    if part.word == "I" and solver.meanings.of(part).term is ZERO:
        claim = Independence(tuple(tuple(map(Each, own)) for own in part.groups), conjuncts(part.given))
        return sheet.checked([lines.line(part, ZERO, rule, "since ", claim, depth=0)])
    term, kind = Informer(sheet.question.knowledge, solver.value).expanded(part)
    if term is sympy.oo:
        return [lines.line(part, term, rule, "the second rules out a value that the first allows", depth=0)]
    if kind == "surprise":
        return _of_a_family(sheet, part, term)
    if shorter := _from_others(sheet, part, term if kind == "information" else None):
        return _ending(sheet, part, sheet.expanded([lines.line(part, shorter[0], rule, shorter[1], depth=0)]))
    found = _distributions(sheet, term)
    if kind == "conditional":
        found += (step for own in quantities(term) if solver.is_derived(own) for step in sheet.cited_or_derived(own))
    plain = rewrite(term, lambda node: sheet.known[identity(node)] if quantities(node) == [node] else None)
    last = lines.line(part, plain, rule, _FORMULAS[kind], depth=0)
    chances = [
        evaluate(own.args[0].args[0])
        for own in (plain.args if isinstance(plain, Sum) else [plain])
        if kind == "entropy"
    ]
    if len(set(chances)) == 1:
        words = f"{len(chances)} equally likely values" if chances[1:] else "its value is certain"
        last = lines.line(
            part, logarithm(number(fmpq(len(chances))), part.unit) if chances[1:] else ZERO, rule, words, depth=0
        )
    return _ending(sheet, part, [*found, *sheet.checked([last])])


def _of_a_family(sheet: Sheet, part: Expr, term: Expr) -> list[Step]:
    plain = rewrite(term, lambda node: opened(node, part.unit) if isinstance(node, Expect) else None)
    found = [lines.line(part, term, processes.entropy, "the mean surprise", depth=0)]
    if plain != term:
        found.append(lines.line(part, plain, general.algebra, "the logarithm of a product, and linearity", depth=0))
    return [*found, *sheet.finished(part, plain, None)]


def _from_others(sheet: Sheet, part: Expr, by_definition: Expr | None) -> tuple[Expr, str] | None:
    """A sum of other entropies: for an information always, and else if they have all been found."""
    if part.word == "KL" or isinstance(part.operands[0], Vector):
        return None
    given, (first, *second) = conjuncts(part.given), part.groups

    def of(own: list[Variable], known: Sequence[Variable] = ()) -> Expr:
        return entropy(own, (*map(Each, known), *given), part.unit)

    chain = "the chain rule"
    if second:
        fall, both = (
            "what is learnt is the fall in entropy",
            subtract(add((of(first), of(second[0]))), of(first + second[0])),
        )
        options = [(subtract(of(a), of(a, b)), fall) for a, b in ((first, second[0]), (second[0], first))] + [
            (both, "what the two share")
        ]
        is_joint = not given and all(
            sheet.is_stated(row) for row in sheet.names.rows(_whole(first + second[0], TRUE))[:1]
        )
        usual = options[-1] if is_joint and not sheet.has_all(of(first, second[0])) else (by_definition, fall)
        return next((option for option in (usual, *options) if sheet.has_all(option[0])), usual)
    options = [(add((of([a]), of([b], [a]))), chain) for a, b in (first, first[::-1])] if len(first) == 2 else []
    if given and all(own.is_variable for own in given):
        known = list(part.given.variables)
        options.append((subtract(entropy(first + known, (), part.unit), entropy(known, (), part.unit)), chain))
    return next((option for option in options if sheet.has_all(option[0])), None)


def _whole(variables: Sequence[Variable], given: Event) -> Prob:
    return Prob(all_of(map(Each, variables), commas=True), given)


def _distributions(sheet: Sheet, term: Expr) -> list[Step]:
    """The working for each that the term needs. Their rows are then known."""
    found: list[Step] = []
    orders = {variable.values for variable in variables_in(term)}
    is_reordered = len(set(map(frozenset, orders))) < len(orders)  # Bare vectors would then seem to pair up wrongly.
    for whole in dict.fromkeys(_whole(prob.event.variables, prob.given) for prob in probabilities(term)):
        rows = sheet.names.rows(whole)
        if not sheet.has_all(Vector(*rows)):
            own = _by_rescaling(sheet, whole, rows) or aside(sheet.plainly(whole))
            sheet.known.update(zip(map(identity, rows), map(as_number, entries(own[-1].expression)), strict=True))
            is_short = len(rows) <= _SHORT_VECTOR and sum(bool(step.labels) for step in own) == 1
            found += (replace(step, labels=()) if is_short and not is_reordered else step for step in own)
    return found


def _by_rescaling(sheet: Sheet, whole: Prob, rows: Sequence[Expr]) -> list[Step]:
    """One line of a joint table, over its total."""
    cells = [sheet.is_stated(Prob(row.joint)) for row in rows] if whole.given is not TRUE else [None]
    if None in cells or not sheet.has_all(total := Prob(whole.given)):
        return []
    shares = Vector(*(sheet.value(row) for row in rows))
    words = Vector(*(fact.right for fact in cells if fact)), " over ", sheet.known[identity(total)]
    return sheet.checked([lines.line(whole, shares, general.by_definition, *words, facts=filter(None, cells))])


def _ending(sheet: Sheet, part: Expr, found: list[Step]) -> list[Step]:
    """The value last, in logarithms to the base of its unit."""
    value = _in_unit(sheet.solver.value(part), part.unit, is_asked=part is sheet.asked)
    found = found[:-1] if found[-1].rule == general.arithmetic.name and found[-1].goal == part else found
    if CODE(found[-1].expression) == CODE(value) or (
        value.free_symbols and len(CODE(value)) >= len(CODE(found[-1].expression))
    ):
        return found
    words = (f"in {part.unit}",) * (part is sheet.asked)
    return [*found, *sheet.checked([lines.line(part, value, general.arithmetic, *words, depth=0)])]


def _in_unit(value: Expr, unit: str, *, is_asked: bool) -> Expr:
    """Each logarithm is a letter while the terms are put in order."""
    base = sympy.log(2) if unit == "bits" else sympy.S.One
    letters = {log: sympy.Symbol(f"~{i}") for i, log in enumerate(sorted(value.atoms(sympy.log) - {base}, key=str))}
    scaled = value.xreplace({log: letter * base for log, letter in letters.items()})
    scaled = sympy.Add(*map(sympy.factor_terms, sympy.Add.make_args(scaled)))
    terms = {letter: logarithm(written(log.args[0]), unit) for log, letter in letters.items()}
    term = rewrite(written(scaled), terms.get)
    is_short = len(letters) <= is_asked + (unit == "nats")
    return term if is_short or not value.is_number else Call.of(BY_SIZE, term)
