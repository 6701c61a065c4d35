"""SymPy nodes that hold a line of a derivation just as it is written.

SymPy's own `Add` and `Mul` reorder and evaluate whenever they are rebuilt. These nodes stay as they are under
`subs`, `xreplace`, `pickle` and `deepcopy`; `doit()` turns them into ordinary SymPy. Parameters are plain symbols.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, ClassVar, TypeAlias

import sympy
from flint import fmpq
from sympy.core.expr import AtomicExpr

from symprob.terms.events import TRUE, Each, Event, all_of, conjuncts, variables_of
from symprob.terms.functions import FUNCTIONS, power
from symprob.terms.variables import Variable

Expr: TypeAlias = sympy.Expr
Identity = tuple[frozenset[Hashable], frozenset[Hashable]]


class Term(sympy.Expr):
    __slots__ = ()
    is_commutative = True
    is_number = False

    # What `str` gives. The printer sets this, since it needs these classes first.
    spell: ClassVar[Callable[[Expr], str]]

    def _sympystr(self, _: object) -> str:
        return Term.spell(self)

    def doit(self, **hints: Any) -> Expr:
        return self.evaluated(*(arg.doit(**hints) for arg in self.args))

    def evaluated(self, *args: Expr) -> Expr:
        """The ordinary SymPy for this node over these arguments."""
        return self.func(*args) if args else self


class Leaf(Term, AtomicExpr):
    __slots__ = ()


class Number(Leaf):
    """A rational that is not negative, with its spelling: `0.75`, `75%` or `3/4`.

    A fraction may remember the `tally` over a total that it was reduced from.
    """

    __slots__ = ("_text", "tally", "value")
    value: fmpq
    tally: str | None
    _text: str | None

    def __new__(cls, value: fmpq, text: str | None = None, tally: str | None = None) -> Number:
        self: Number = sympy.Expr.__new__(cls)
        self.value, self._text, self.tally = value, text, tally
        return self

    @property
    def text(self) -> str:
        if self._text is None:  # Most of a long distribution's numbers are never printed.
            self._text = str(self.value)
        return self._text

    def __getnewargs__(self) -> tuple[fmpq, str]:
        return self.value, self.text

    def _hashable_content(self) -> tuple[str]:
        return (self.text,)

    def __eq__(self, other: object) -> bool:
        """As SymPy's, but long rows of numbers are compared often, and that takes several times as long."""
        return self is other or (type(other) is type(self) and self._hashable_content() == other._hashable_content())

    __hash__ = Leaf.__hash__

    def evaluated(self, *args: Expr) -> Expr:
        return sympy.Rational(int(self.value.p), int(self.value.q))


class Total(Number):
    """The number of a model's equally likely outcomes. Times a probability, it is written `n(A)`."""

    __slots__ = ()


class Prob(Leaf):
    """P(event | given)."""

    __slots__ = ("_identity", "_row_variables", "_variables", "event", "given")
    event: Event
    given: Event
    _identity: Identity | None
    _variables: tuple[Variable, ...] | None
    _row_variables: tuple[Variable, ...] | None

    def __new__(cls, event: Event, given: Event = TRUE) -> Prob:
        self: Prob = sympy.Expr.__new__(cls)
        self.event, self.given = event, given
        self._identity = self._variables = self._row_variables = None
        return self

    def __getnewargs__(self) -> tuple[Event, Event]:
        return self.event, self.given

    def _hashable_content(self) -> tuple[str, ...]:
        return self.event.key, self.given.key, self.event.spelling, self.given.spelling

    @property
    def identity(self) -> Identity:
        """The same for probabilities that differ only in the order and spelling of their conjuncts."""
        if self._identity is None:
            event, given = (frozenset([part.identity for part in conjuncts(side)]) for side in (self.event, self.given))
            self._identity = event, given
        return self._identity

    @property
    def joint(self) -> Event:
        """The event and its condition together."""
        return self.event if self.given is TRUE else all_of((self.event, self.given))

    @property
    def variables(self) -> tuple[Variable, ...]:
        if self._variables is None:
            self._variables = variables_of((*conjuncts(self.event), *conjuncts(self.given)))
        return self._variables

    @property
    def row_variables(self) -> tuple[Variable, ...]:
        if self._row_variables is None:
            parts = (*conjuncts(self.event), *conjuncts(self.given))
            self._row_variables = tuple({part.variable: None for part in parts if isinstance(part, Each)})
        return self._row_variables


class Alpha(Leaf):
    """α: the constant that makes a distribution sum to 1."""

    __slots__ = ()


class Compound(Term):
    __slots__ = ()

    def __new__(cls, *args: Expr) -> Any:
        return sympy.Expr.__new__(cls, *args)


class Sum(Compound):
    __slots__ = ()

    def evaluated(self, *args: Expr) -> Expr:
        return sympy.Add(*args)


class Negative(Compound):
    __slots__ = ()

    def evaluated(self, *args: Expr) -> Expr:
        return -args[0]


class Product(Compound):
    __slots__ = ()

    def evaluated(self, *args: Expr) -> Expr:
        return sympy.Mul(*args)


class Ratio(Compound):
    __slots__ = ()

    def evaluated(self, *args: Expr) -> Expr:
        return args[0] / args[1]


class Power(Compound):
    __slots__ = ()

    def evaluated(self, *args: Expr) -> Expr:
        return power(*args)


class Vector(Compound):
    """⟨0.6, 0.4⟩: one entry for each row of a distribution."""

    __slots__ = ()


class Call(Compound):
    """A function, a named distribution or a set, with its operands. The first argument is its name."""

    __slots__ = ()

    @classmethod
    def of(cls, name: str, *operands: Expr) -> Expr:
        return cls(Label(name), *operands)

    @property
    def name(self) -> str:
        return str(self.args[0].name)

    @property
    def operands(self) -> tuple[Expr, ...]:
        return tuple(self.args[1:])

    def evaluated(self, *args: Expr) -> Expr:
        return FUNCTIONS[self.name].apply(*args[1:]) if self.name in FUNCTIONS else Call(*args)


class Label(Leaf):
    """A name as a term: that of a function, or of a variable's value."""

    __slots__ = ("name",)
    name: str

    def __new__(cls, name: str) -> Label:
        self: Label = sympy.Expr.__new__(cls)
        self.name = name
        return self

    def __getnewargs__(self) -> tuple[str]:
        return (self.name,)

    def _hashable_content(self) -> tuple[str]:
        return (self.name,)


class Random(Leaf):
    """A variable's value, for `Each(variable)`. For any other event, 1 where it holds and 0 elsewhere."""

    __slots__ = ("event",)
    event: Event

    def __new__(cls, event: Event) -> Random:
        self: Random = sympy.Expr.__new__(cls)
        self.event = event
        return self

    def __getnewargs__(self) -> tuple[Event]:
        return (self.event,)

    def _hashable_content(self) -> tuple[str, str]:
        return self.event.key, self.event.spelling


class Choice(Compound):
    """`yes if test else no`, with the test first."""

    __slots__ = ()


class Over(Compound):
    """The second argument, summed over the variables of the first. Over reals, that is an integral."""

    __slots__ = ()

    @classmethod
    def of(cls, variables: Iterable[Variable], body: Expr) -> Expr:
        return cls(Random(all_of(map(Each, variables), commas=True)), body)

    @property
    def variables(self) -> tuple[Variable, ...]:
        variables: tuple[Variable, ...] = self.args[0].event.variables
        return variables

    @property
    def body(self) -> Expr:
        return self.args[1]


class Factor(Over):
    """A sum that variable elimination has named, as in `f_1(B, E)`. After the body come its name and its arguments."""

    __slots__ = ()

    @classmethod
    def named(cls, name: str, over: Over) -> Expr:
        return cls(*over.args, Label(name), Random(all_of(map(Each, row_variables(over)), commas=True)))


class Summary(Leaf):
    """A number that describes a distribution: `mode(X | e)`, or `quantile(X | e, 50%)` with a `level`."""

    __slots__ = ("given", "level", "operands", "word")
    word: str
    operands: tuple[Expr, ...]
    given: Event
    level: Expr | None

    def __new__(cls, word: str, operands: tuple[Expr, ...], given: Event = TRUE, level: Expr | None = None) -> Any:
        self = sympy.Expr.__new__(cls)
        self.word, self.operands, self.given, self.level = word, operands, given, level
        return self

    def __getnewargs__(self) -> tuple[object, ...]:
        return self.word, self.operands, self.given, self.level

    def _hashable_content(self) -> tuple[object, ...]:
        levels = [] if self.level is None else [self.level]
        return self.word, self.given.key, self.given.spelling, len(self.operands), *self.operands, *levels

    def given_that(self, given: Event) -> Expr:
        return type(self)(self.word, self.operands, given, self.level)

    def with_events(self, change: Callable[[Event], Event]) -> Expr:
        """Change each event whose variables may give it rows."""
        return self.given_that(change(self.given))

    @property
    def row_variables(self) -> tuple[Variable, ...]:
        return Prob(self.given).row_variables

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(dict.fromkeys((*variables_in(*self.operands), *self.given.variables)))


class Expect(Summary):
    """`E[X | e]`, or one of the moments made from it: `Var`, `SD`, `Cov` and `Corr`."""

    __slots__ = ()


class Density(Summary):
    """`pdf(X = x, Y = y | e)`. Each operand is the indicator of one of those equations."""

    __slots__ = ()


class Bound(sympy.Symbol):
    """The letter that an integral or an endless sum runs over. It is no parameter."""

    __slots__ = ()


class Binding(Compound):
    """`args[0]` as the `Bound` letter in `args[1]` runs from `args[2]` to `args[3]`. It takes calculus to work out."""

    __slots__ = ()


class Integral(Binding):
    __slots__ = ()


class Summation(Binding):
    """A sum whose ends are infinite, or are letters."""

    __slots__ = ()


class Between(Binding):
    """An antiderivative at the upper end, less its value at the lower."""

    __slots__ = ()


class Latent(sympy.Symbol):
    """An unknown number, such as the constant that `∝` leaves open. Unlike a parameter, it is never in an answer."""

    __slots__ = ()


EVERYONE = Latent("n(Ω)")


def share_in(term: Expr) -> Prob | None:
    """The share in a head count: `n(A)` is `n(Ω) P(A)`."""
    total, share = term.args if isinstance(term, Product) and len(term.args) == 2 else (None, None)
    return share if total == EVERYONE and isinstance(share, Prob) and share.given is TRUE else None


class Repeated(Compound):
    """The product of `args[0]` as the index `args[1]` runs from `args[2]` to `args[3]`. It is only ever an answer."""

    __slots__ = ()


class Series(Compound):
    """The sum of `args[0]` as the `Label` in `args[1]` runs from the number `args[2]` to the number `args[3]`."""

    __slots__ = ()

    @property
    def terms(self) -> list[Expr]:
        body, index, low, high = self.args
        return [rewrite(body, {index: Number(fmpq(k))}.get) for k in range(int(low.value), int(high.value) + 1)]

    def doit(self, **hints: Any) -> Expr:
        return add(self.terms).doit(**hints)


# The value of a `first` that does not happen. It is a word, so no arithmetic takes it, but it is above every number.
NEVER = Label("inf")
_QUANTITIES = (Prob, Summary, Over, Binding)
ZERO, ONE, TWO, ALPHA = Number(fmpq(0)), Number(fmpq(1)), Number(fmpq(2)), Alpha()


def add(terms: Iterable[Expr]) -> Expr:
    parts = [part for term in terms for part in (term.args if isinstance(term, Sum) else (term,))]
    return Sum(*parts) if len(parts) > 1 else parts[0] if parts else ZERO


def subtract(first: Expr, *others: Expr) -> Expr:
    return add((first, *map(Negative, others)))


def multiply(terms: Iterable[Expr]) -> Expr:
    parts = [part for term in terms for part in (term.args if isinstance(term, Product) else (term,))]
    return Product(*parts) if len(parts) > 1 else parts[0] if parts else ONE


def nodes(term: Expr) -> Iterator[Expr]:
    """The term and all inside it, in reading order."""
    stack = [term]
    while stack:
        yield (node := stack.pop())
        if (args := node._args) and not isinstance(node, sympy.CRootOf):
            stack += args[::-1]


def value_of(variable: Variable) -> Expr:
    """The variable as a term."""
    return Random(Each(variable))


def probabilities(*terms: Expr) -> list[Prob]:
    if len(terms) == 1 and isinstance(terms[0], Prob):
        return [terms[0]]
    return [node for term in terms for node in nodes(term) if isinstance(node, Prob)]


def quantities(*terms: Expr) -> list[Expr]:
    """The outermost probabilities, summaries and sums over variables: all that depends on the distribution."""
    found, stack = [], list(terms[::-1])
    while stack:
        if isinstance(node := stack.pop(), _QUANTITIES):
            found.append(node)
        elif (args := node._args) and not isinstance(node, sympy.CRootOf):
            stack += args[::-1]
    return found


def parameters(*terms: Expr) -> list[Expr]:
    found: list[Expr] = []
    for node in (node for term in terms for node in nodes(term)):
        if isinstance(node, Prob):
            found += *node.event.parameters, *node.given.parameters
        elif isinstance(node, Summary):
            found += *parameters(*node.operands), *node.given.parameters
        elif isinstance(node, Random):
            found += node.event.parameters
        elif node.is_Symbol:
            found.append(node)
    return [name for name in dict.fromkeys(found) if not isinstance(name, Bound)]


def variables_in(*terms: Expr) -> tuple[Variable, ...]:
    if len(terms) == 1 and isinstance(terms[0], Prob):
        return terms[0].variables
    inside = (node for term in terms for node in nodes(term) if isinstance(node, Prob | Summary | Random))
    return tuple({v: None for node in inside for v in (node.event if isinstance(node, Random) else node).variables})


def row_variables(*terms: Expr) -> tuple[Variable, ...]:
    """The variables that stand for each of their values, which give a term its rows."""
    if len(terms) == 1 and isinstance(terms[0], Prob):
        return terms[0].row_variables
    found: list[Variable] = []
    for part in quantities(*terms):
        if isinstance(part, Over):
            found += (variable for variable in row_variables(part.body) if variable not in part.variables)
        elif isinstance(part, Binding):
            found += row_variables(part.args[0])
        else:
            found += part.row_variables
    return tuple(dict.fromkeys(found))


def random_variables(*terms: Expr) -> tuple[Variable, ...]:
    """The variables whose values the terms are made from. `E[Y | X]` is made from X."""
    inside = (node for term in terms for node in nodes(term) if isinstance(node, Random | Expect))
    groups = (node.event.variables if isinstance(node, Random) else row_variables(node) for node in inside)
    return tuple({variable: None for group in groups for variable in group})


def rewrite(term: Expr, change: Callable[[Expr], Expr | None]) -> Expr:
    """Replace each outermost node that `change` has a replacement for. Sums and products stay flat."""
    changed = change(term)
    if changed is not None:
        return changed
    if not isinstance(term, Compound):
        return term
    args = [rewrite(arg, change) for arg in term.args]
    return add(args) if isinstance(term, Sum) else multiply(args) if isinstance(term, Product) else term.func(*args)


def replace_probabilities(term: Expr, change: Callable[[Prob], Expr | None]) -> Expr:
    return rewrite(term, lambda node: change(node) if isinstance(node, Prob) else None)
