"""The value of a probability, a density or a moment, in cases that cover what the facts allow of the parameters."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterator, Sequence
from functools import partial

import sympy

from symprob.algebra.calculus.balls import certified
from symprob.algebra.calculus.cases import Case, in_each_case
from symprob.algebra.calculus.growth import limit
from symprob.algebra.calculus.isolation import all_of as within
from symprob.algebra.calculus.isolation import simply
from symprob.algebra.calculus.neatness import neat
from symprob.algebra.calculus.pieces import Piece, without
from symprob.algebra.calculus.piecewise import Branch, Branches, as_a_density, branches, combined, is_endless, nonzero
from symprob.algebra.calculus.regions import NEGATIVE, NONNEGATIVE, POSITIVE, Condition, added
from symprob.errors import LimitError
from symprob.limits import attempt
from symprob.model.distributions.families import FAMILIES
from symprob.model.expectations import in_means
from symprob.model.laws.joint import Joint
from symprob.model.laws.named import linear
from symprob.model.laws.translation import Translation, splits
from symprob.terms.comparisons import Compare, compared_moments, identity, with_moments
from symprob.terms.evaluation import evaluate, rational
from symprob.terms.events import TRUE, Event, all_of, any_of, conjuncts, negation
from symprob.terms.expressions import (
    ONE,
    ZERO,
    Between,
    Binding,
    Call,
    Choice,
    Compound,
    Density,
    Expect,
    Expr,
    Integral,
    Negative,
    Number,
    Over,
    Power,
    Prob,
    Product,
    Random,
    Ratio,
    Sum,
    Summation,
    nodes,
    quantities,
    random_variables,
    rewrite,
    row_variables,
    value_of,
)
from symprob.terms.functions import UndefinedError
from symprob.terms.nodes import Distributed
from symprob.terms.rows import written_out
from symprob.terms.variables import Reals, Variable
from symprob.terms.writing import written


class NoMeaningError(UndefinedError):
    """A condition of probability 0 that densities do not give one meaning."""


# With arguments that are random and have all their moments, these still have all of theirs.
_LIGHT = ("Normal", "Poisson", "Binomial", "Bernoulli", "UniformReal", "Uniform", "Beta")


class Values:
    def __init__(self, joint: Joint) -> None:
        self.joint, self.region = joint, joint.region
        self._found: dict[Hashable, Branches] = {}
        self._evidence: dict[Hashable, tuple[int, Branches]] = {}

    def of(self, term: Expr) -> Branches:
        """Any term that has no rows."""
        if (key := identity(term)) not in self._found:
            self._found[key] = self._of(term)
        return self._found[key]

    def _of(self, term: Expr) -> Branches:
        if isinstance(term, Over):
            return self.of(written_out(term))
        if isinstance(term, Binding):
            return self._bound(term)
        if isinstance(term, Choice) and quantities(term):
            parts = (Choice(term.args[0], ONE, ZERO), *term.args[1:])
            return combined(lambda holds, yes, no: yes if holds else no, list(map(self.of, parts)), self.region)
        if moments := compared_moments(term):
            return self.of(with_moments(term, {moment: self.term(moment) for moment in moments}))
        if isinstance(term, Prob | Expect | Density):
            return self._quantity(self.joint.sources.unfolder.term(term))
        marks = {part: sympy.Dummy(real=True) for part in quantities(term)}
        translation = Translation(self.joint.letters, {}, {})
        shape = rewrite(term, marks.get)

        def operate(*values: Expr) -> Expr:
            known = dict(zip(marks.values(), values, strict=True))
            found = evaluate(shape, lambda node: known[node] if node in known else self.joint.letters.value(node))
            return found if is_endless(found) else neat(found)

        if marks or not any(isinstance(node, Choice | Call) for node in nodes(term)):
            return combined(operate, [self.of(part) for part in marks], self.region)
        return [Branch(value, part) for value, part in translation.values(term, self.region)]

    def _bound(self, term: Binding) -> Branches:
        """The body is worked out with its letter as one more parameter, which keeps between the ends."""
        body, name, *ends = term.args
        letters = self.joint.letters.copy()
        x = letters.symbols[name] = sympy.Dummy(
            name.name, **{"integer" if isinstance(term, Summation) else "real": True}
        )
        low, high = map(letters.formula, ends)
        if isinstance(term, Between):
            job = partial(_between, letters.formula(body), x, low, high)
            return [Branch(*found) for found in in_each_case(job, Case(self.region))]
        signs = NONNEGATIVE if isinstance(term, Summation) else POSITIVE
        inside = [Condition(gap, signs) for gap in (x - low, high - x) if not gap.has(sympy.oo, -sympy.oo)]
        if isinstance(term, Integral) and len(inside) == 2 and any(simply(self.region, high - low, NEGATIVE)):
            if any(simply(self.region, high - low, POSITIVE)):
                raise LimitError("the facts leave open which end of an integral is the lower")
            return self.of(Negative(Integral(body, name, *ends[::-1])))
        pieces: list[Piece] = []
        for region in within(self.region, inside):
            letters.regions = [region]
            own = Values(Joint(self.joint.sources, letters)).of(body)
            if any(value is None for value, _ in own):
                raise LimitError("a part of what is summed here is undefined")
            pieces += (Piece(value, part) for value, part in own)
        return branches(without(pieces, x), self.region)

    def _quantity(self, part: Prob | Expect | Density) -> Branches:
        if isinstance(part, Prob):
            return self._given(ONE, part.event, part.given)
        if isinstance(part, Density):
            tests = [operand.event for operand in part.operands]
            return as_a_density(self._given(ONE, TRUE, part.given, tests), self.region)
        if quantities(*part.operands):
            return self.of(self.without_inner_means(part))
        if part.word == "E":
            return self._mean(part.operands[0], part.given)
        if part.word == "Corr":
            spreads = (Expect("SD", (operand,), part.given) for operand in part.operands)
            return combined(_if_finite, [self.of(own) for own in (in_means(part), *spreads)], self.region)
        return self._spread(part) if part.word in ("Var", "Cov") else self.of(in_means(part))

    def term(self, part: Expr) -> Expr:
        found = self.of(part)
        if len(found) > 1 or found[0].value is None or found[0].value.is_infinite:
            raise LimitError("a mean within a mean has no one finite value here")
        return written(self.joint.letters.plain(found[0].value))

    def without_inner_means(self, moment: Expect) -> Expr:
        """`E[Y | X]` is the formula for `E[Y | X = x]`, with X for x."""

        def change(node: Expr) -> Expr | None:
            if not isinstance(node, Prob | Expect):
                return None
            if not (variables := row_variables(node)):
                return self.term(node)
            marks = {variable: self.joint.letters.mark(variable) for variable in variables}
            given = all_of(
                Compare((Random(own), marks[own.variables[0]]), "=") if own.is_variable else own
                for own in conjuncts(node.given)
            )
            inner = Prob(node.event, given) if isinstance(node, Prob) else node.given_that(given)
            return self.joint.letters.in_cases([b for b in self.of(inner) if b.value is not None], self.region, marks)

        return Expect(moment.word, tuple(rewrite(operand, change) for operand in moment.operands), moment.given)

    def _mean(self, term: Expr, given: Event) -> Branches:
        if not random_variables(term):
            return self.of(term)
        if given is TRUE and (known := self._known("mean", term)):
            return known
        real = self.where_real(term, given)
        if all(value is not None for value, _ in real):
            return self._real_mean(term, given)
        found = [branch for branch in real if branch.value is None]
        for region in (region for value, region in real if value is not None):
            letters = self.joint.letters.copy()
            letters.regions = [region]
            found += Values(Joint(self.joint.sources, letters))._real_mean(term, given)
        return found

    def where_real(self, term: Expr, given: Event) -> Branches:
        """Undefined where a root, a logarithm or a quotient in the term has some chance of having no value."""
        if not (faults := list(_faults(self.joint.sources.unfolder.term(term)))):
            return [Branch(sympy.S.One, self.region)]
        found: Branches = []
        for chance, region in self._given(ONE, any_of(faults), given):
            if chance is None or (chance := certified(chance) if chance.is_number else chance).is_number:
                found.append(Branch(sympy.S.One if chance == 0 else None, region))
            else:
                found += (Branch(None, part) for part in simply(region, chance, POSITIVE))
                found += (Branch(sympy.S.One, part) for part in simply(region, -chance, NONNEGATIVE))
        return found

    def _real_mean(self, term: Expr, given: Event) -> Branches:
        if not self._has_all_moments(term):
            if found := self._by_linearity(term, given):
                return found
            parts = (Choice(Random(Compare((term, ZERO), (sign,))), term, ZERO) for sign in "><")
            if self._may_be_negative(term):
                return combined(_both_signs, [self._given(part, TRUE, given) for part in parts], self.region)
        elif isinstance(term, Sum) and len(random_variables(term)) > 1:
            return combined(sympy.Add, [self.of(Expect("E", (part,), given)) for part in term.args], self.region)
        return self._given(term, TRUE, given)

    def _by_linearity(self, term: Expr, given: Event) -> Branches | None:
        """The mean of a weighted sum, unless infinite parts of it could cancel."""
        if not random_variables(term)[1:] or not (line := self.weights(term)) or not line[1]:
            return None
        with attempt():
            parts = [self.of(Expect("E", (value_of(variable),), given)) for variable in line[1]]
            found = combined(
                lambda *own: _weighted((line[0], *line[1].values()), (sympy.S.One, *own)), parts, self.region
            )
            return found if all(value is not None for value, _ in found) else None
        return None

    def _may_be_negative(self, term: Expr) -> bool:
        is_square = isinstance(term, Power) and isinstance(term.args[1], Number) and (term.args[1].value / 2).q == 1
        return not (is_square or (isinstance(term, Call) and term.name in ("abs", "exp", "sqrt")))

    def _has_all_moments(self, term: Expr) -> bool:
        """Otherwise the order of integration could hide that a mean does not exist, so the two signs go apart."""
        for node in nodes(term):
            is_tame = isinstance(node, Sum | Product | Negative | Random | Choice) or not random_variables(node)
            is_tame |= (
                isinstance(node, Ratio | Power)
                and not random_variables(node.args[1])
                and not (isinstance(node, Power) and not (isinstance(node.args[1], Number)))
            )
            is_tame |= isinstance(node, Call) and node.name not in ("exp", "tan", "factorial", "choose", "Γ")
            if not is_tame:
                return False
        sources = self.joint.sources
        for variable in sources.above(random_variables(term)):
            if (law := sources.stated.get(variable)) is not None:
                if not all(_is_light(piece.formula) for piece in law.pieces):
                    return False
            elif isinstance(fact := sources.named.get(variable), Distributed):
                if not FAMILIES[fact.family].has_all_moments:
                    return False
                is_light = fact.family in _LIGHT and all(map(_is_light, fact.arguments))
                if not is_light and not all(parent.is_finite for parent in fact.parents):
                    return False
        return True

    def _known(self, word: str, term: Expr) -> Branches | None:
        variables = random_variables(term)
        if len(variables) != 1 or not isinstance(term, Random) or not term.event.is_variable:
            return None
        if variables[0] not in self.joint.sources.named or self.joint.sources.parents(variables[0]):
            return None
        laws = self.joint.laws(variables[0], Translation(self.joint.letters, {}, {}))
        if not all(law.has_known(word, part) for law, part in laws):
            return None
        return [Branch(neat(law.known(word, part)), part) for law, part in laws]

    def _spread(self, moment: Expect) -> Branches:
        x, y, given = moment.operands[0], moment.operands[-1], moment.given
        if given is TRUE and (known := (x == y and self._known("variance", x)) or self._term_by_term(x, y)):
            return known

        def operate(both: Expr, first: Expr, second: Expr) -> Expr:
            if first.is_infinite or second.is_infinite:
                raise UndefinedError("the mean is infinite")
            return both if both.is_infinite else neat(both - first * second)

        terms = (Power(x, Number(ONE.value * 2)) if x == y else Product(x, y), x, y)
        return combined(operate, [self.of(Expect("E", (term,), given)) for term in terms], self.region)

    def weights(self, term: Expr) -> tuple[Expr, dict[Variable, Expr]] | None:
        """The constant and the weight of each variable, if the term is linear in them."""
        if splits(term) or not all(variable.is_numeric for variable in random_variables(term)):
            return None
        symbols = {variable: self.joint.symbol(variable) for variable in random_variables(term)}
        ((formula, _),) = Translation(self.joint.letters, {}, symbols).values(term, self.region)
        line = linear(formula, {*symbols.values()})
        return line and (line[0], {variable: line[1][x] for variable, x in symbols.items() if x in line[1]})

    def _term_by_term(self, x: Expr, y: Expr) -> Branches | None:
        """The covariance of two weighted sums. Variables that share no cause add nothing to it."""
        sources, first, second = self.joint.sources, self.weights(x), self.weights(y)
        if not first or not second or len(first[1]) * len(second[1]) < 2 or sources.missing(random_variables(x, y)):
            return None
        causes = {variable: set(sources.above([variable])) for variable in (*first[1], *second[1])}
        pairs = [(a, b) for a in first[1] for b in second[1] if not causes[a].isdisjoint(causes[b])]
        parts = [self.of(Expect("Cov", (value_of(a), value_of(b)))) for a, b in pairs]
        heavy = (own for own in map(value_of, causes) if not self._has_all_moments(own))
        means = [self.of(Expect("E", (own,))) for own in heavy]
        sizes = [first[1][a] * second[1][b] for a, b in pairs]
        if any(value is None or value.is_infinite for part in (*parts, *means) for value, _ in part):
            # Infinite parts of related variables could cancel, and a weight of 0 would drop one.
            are_apart = sum(map(len, causes.values())) == len(set().union(*causes.values()))
            weights = (*first[1].values(), *second[1].values())
            if not are_apart or not all(map(self.region.sign, (*sizes, *(weight**2 for weight in weights)))):
                return None

        def operate(*values: Expr) -> Expr:
            return _if_finite(_weighted(sizes, values), *values[len(sizes) :])

        return combined(operate, [*parts, *means], self.region)

    def _given(self, term: Expr, event: Event, given: Event, held: Sequence[Event] = ()) -> Branches:
        order, below = self._condition(given)
        pieces = self.joint.mean(term, event, given, held)
        above = branches([piece for piece in pieces if len(piece.points) == order + len(held)], self.region)
        return combined(
            lambda top, bottom: neat(top / bottom) if top.is_finite is not False else top, [above, below], self.region
        )

    def order(self, given: Event) -> int:
        return self._condition(given)[0]

    def _condition(self, given: Event) -> tuple[int, Branches]:
        """How many densities the condition needs, and its probability or its density. An atom outweighs a density."""
        if given is TRUE:
            return 0, [Branch(sympy.S.One, self.region)]
        if given.identity not in self._evidence:
            pieces = self.joint.mean(ONE, TRUE, given)
            orders = sorted({len(piece.points) for piece in pieces}) or [0]
            found = (branches([piece for piece in pieces if len(piece.points) == n], self.region) for n in orders)
            live = [
                (n, own)
                for n, own in zip(orders, map(nonzero, found), strict=True)
                if any(b.value is not None for b in own)
            ]
            if live[1:] and any(branch.value is None for branch in live[0][1]):
                raise LimitError("the condition has a probability for some values, and only a density for others")
            if live and live[0][0]:
                _check_meaning(given)
            self._evidence[given.identity] = live[0] if live else (0, [Branch(None, self.region)])
        return self._evidence[given.identity]


def _between(formula: Expr, x: Expr, low: Expr, high: Expr, case: Case) -> Expr:
    return added((limit(formula, x, high, -1, case), -limit(formula, x, low, 1, case)))


def _weighted(sizes: Sequence[Expr], values: Sequence[Expr]) -> Expr:
    total = sympy.Add(*map(operator.mul, sizes, values))
    return total if is_endless(total) else neat(total)


def _if_finite(value: Expr, *moments: Expr) -> Expr:
    if any(moment.is_infinite for moment in moments):
        raise UndefinedError("a moment that this needs is infinite")
    return value


def _faults(term: Expr) -> Iterator[Event]:
    """The events in which a function in the term is outside its domain, innermost first."""
    if not isinstance(term, Compound):
        return
    if isinstance(term, Choice):
        test = term.args[0].event
        for side, branch in zip((test, negation(test)), term.args[1:], strict=True):
            yield from (all_of((side, fault)) for fault in _faults(branch))
        return
    yield from (fault for part in term.args for fault in _faults(part))
    name, inner = term.name if isinstance(term, Call) else None, term.args[0 if isinstance(term, Power) else -1]
    if not random_variables(inner):
        return
    if name == "sqrt" or (isinstance(term, Power) and (power := rational(term.args[1])) is not None and power.q > 1):
        yield Compare((inner, ZERO), ("<",))
    elif name in ("log", "ln", "log2", "log10"):
        yield Compare((inner, ZERO), ("<=",))
    elif isinstance(term, Ratio) and not any(isinstance(own.domain, Reals) for own in random_variables(inner)):
        yield Compare((inner, ZERO), ("=",))
    elif name == "asin":
        yield Compare((Call.of("abs", inner), ONE), (">",))


def _both_signs(above: Expr, below: Expr) -> Expr:
    """Integrals that were not worked out may cancel only if they are finite."""
    for part in above.atoms(sympy.Integral, sympy.Sum) - (total := above + below).atoms(sympy.Integral, sympy.Sum):
        if part.free_symbols:
            raise LimitError("symprob cannot tell whether this mean exists")
        certified(part)
    return total


def _is_light(formula: Expr) -> bool:
    """Whether it has no quotient or power that could make a tail heavy."""
    for node in nodes(formula):
        if isinstance(node, Ratio) and random_variables(node.args[1]):
            return False
        if isinstance(node, Power) and random_variables(node.args[0]) and not isinstance(node.args[1], Number):
            return False
        if isinstance(node, Call) and node.name in ("log", "ln") and random_variables(node):
            return False
    return True


def _check_meaning(given: Event) -> None:
    """Given `X Y = X + 1`, the answer would depend on which variable is taken to be observed."""
    for part in conjuncts(given):
        if isinstance(part, Compare) and part.operators == ("=",) and all(map(random_variables, part.sides)):
            is_real = any(isinstance(variable.domain, Reals) for variable in part.variables)
            symbols = {Random(e): sympy.Dummy() for side in part.sides for e in _each(side)}
            if (
                is_real
                and linear(
                    evaluate(part.sides[0], symbols.get) - evaluate(part.sides[1], symbols.get), {*symbols.values()}
                )
                is None
            ):
                raise NoMeaningError("the condition has probability 0, and does not give one variable one value")


def _each(term: Expr) -> Iterator[Event]:
    return (node.event for node in nodes(term) if isinstance(node, Random))
