"""What each name means: a variable, one of its values, an event or a parameter."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import MISSING, dataclass, field, fields
from typing import TYPE_CHECKING

from flint import fmpq

from symprob.errors import Span
from symprob.model.documents import Vocabulary
from symprob.model.observations import Gaps, Observations
from symprob.terms.comparisons import as_term
from symprob.terms.events import TRUE, Event, Is, Not, as_value, negation, replace_conjuncts
from symprob.terms.expressions import Expr, Label, Number, Random, row_variables
from symprob.terms.facts import Fact
from symprob.terms.nodes import Drawn
from symprob.terms.processes import Template, Wait
from symprob.terms.rows import instantiate
from symprob.terms.space import Axis
from symprob.terms.statistics import Statistic
from symprob.terms.variables import Value, Variable, World, worlds

if TYPE_CHECKING:
    from symprob.model.generating import Generating

_TRUTHS = (("1", "0"), ("yes", "no"), ("t", "f"), ("y", "n"), ("true", "false"))


def capital(name: str) -> str:
    return name[:1].upper() + name[1:]


def lower(name: str) -> str:
    return name[:1].lower() + name[1:]


@dataclass
class Names:
    """Every event belongs to a Boolean variable, kept in `variables` under the capitalised name.

    That name stands for each value, and so gives a term rows, only once the variable is in `rowed`.
    Until then it is an event.
    """

    variables: dict[str, Variable] = field(default_factory=dict)
    rowed: set[Variable] = field(default_factory=set)
    declared: dict[Variable, Span] = field(default_factory=dict)
    owners: dict[str, tuple[Is, ...]] = field(default_factory=dict)
    in_facts: dict[str, Span] = field(default_factory=dict)
    labels: dict[Variable, str] = field(default_factory=dict)
    bare_values: set[Variable] = field(default_factory=set)
    parameters: dict[str, Expr] = field(default_factory=dict)
    constants: dict[Expr, Expr] = field(default_factory=dict)
    # The variables that are Boolean only for want of a use, and what later statements replaced them by.
    provisional: set[Variable] = field(default_factory=set)
    replaced: dict[Variable, Variable] = field(default_factory=dict)
    # The variables whose values were never given, so that a later statement may still narrow them.
    implied: set[str] = field(default_factory=set)
    closed: set[str] = field(default_factory=set)  # those taken to have only the values that a formula lists
    in_moments: set[str] = field(default_factory=set)  # those that were a moment's only variable
    # The parameters whose values would let more be listed, and the places where `e` and `pi` are the constants.
    awaited: set[Expr] = field(default_factory=set)
    numbers: dict[str, Span] = field(default_factory=dict)
    # What later statements showed a name to be: a variable, a parameter's value, or with None a free parameter.
    hindsight: dict[str, tuple[Variable | Expr | None, Span]] = field(default_factory=dict)
    # The capital names that have stood only after the bar of a moment, where an event and a variable look alike.
    doubtful: dict[Variable, Span] = field(default_factory=dict)
    # The equations with no numbers, each with its capitalised names, which may yet turn out to be variables.
    equations: dict[Span, tuple[tuple[str, Span], ...]] = field(default_factory=dict)
    # The values that were read for the probabilities and means in these places.
    put_in: dict[tuple[Expr, Span], Expr] = field(default_factory=dict)
    # The new names in facts that are one slip away from an earlier one.
    slips: dict[str, tuple[str, Span]] = field(default_factory=dict)
    # The words that were read as the branches of an `if`, and the variables that a likelihood holds fixed.
    branches: set[str] = field(default_factory=set)
    held: frozenset[str] = frozenset()
    # The definitions that have ruled out values of a later one, and those that may not, since `do` overrules them.
    narrowing: set[str] = field(default_factory=set)
    overruled: frozenset[str] = frozenset()
    set_to: dict[str, tuple[Expr, Span]] = field(default_factory=dict)  # by `do`, where values cannot be listed
    # Among how many equally likely things each variable that follows a `~` chooses. 0 if they are not.
    choices: dict[Variable, int] = field(default_factory=dict)
    # What a draw is from an urn that others choose, for each combination of their values.
    chosen_urns: dict[Variable, dict[frozenset[tuple[Variable, int]], Drawn]] = field(default_factory=dict)
    urns: dict[Variable, Drawn] = field(default_factory=dict)  # the variables that are drawn and not put back
    conventions: frozenset[str] = frozenset()  # how to read a distribution on which books differ
    # The members of each `iid` list, and the shapes of the statements that have been repeated for them all.
    alike: tuple[tuple[str, ...], ...] = ()
    said_of_each: set[tuple[tuple[str, str], ...]] = field(default_factory=set)
    # The n of each `X[1..n]` that has no value, and the variables that stand for `sum(X[1..n])` and its like.
    samples: dict[str, Expr] = field(default_factory=dict)
    statistics: dict[Variable, Statistic] = field(default_factory=dict)
    sampled_urns: dict[str, dict[Value, Expr]] = field(default_factory=dict)  # by the name of the first of n draws
    sure_to_end: set[Hashable] = field(default_factory=set)  # the events of each `first` of which one must hold
    generating: dict[Variable, Generating] = field(default_factory=dict)  # the generating functions that were stated
    # The statements that hold at every time, the facts that each has given so far, and the stems of `markov`.
    templates: tuple[Template, ...] = ()
    unrolled: dict[tuple[Template, int], Sequence[Fact]] = field(default_factory=dict)
    chains: tuple[str, ...] = ()
    starts: dict[str, int] = field(default_factory=dict)  # the first index of a chain, once a statement shows it
    waits: dict[Variable, Wait] = field(default_factory=dict)
    # The variables such as `X[T]`, each with its stem and its wait, and those such as `X[t]` that stand for any time.
    stopped: dict[Variable, tuple[str, Variable]] = field(default_factory=dict)
    timeless: dict[Variable, str] = field(default_factory=dict)
    # The names of the decisions, what is known when each is made, and the variable of `utility U := …`.
    decisions: frozenset[str] = frozenset()
    observes: dict[Variable, tuple[Variable, ...]] = field(default_factory=dict)
    utility: Variable | None = None
    # The rows of each `data`; why a column, or a value in it, cannot be used; and why a node's table was not learnt.
    observations: tuple[Observations, ...] = ()
    unusable: dict[str, str] = field(default_factory=dict)
    unlearnt: dict[Variable, str] = field(default_factory=dict)
    weighted: dict[Span, str] = field(default_factory=dict)  # the column of counts that a statement's rows had
    gaps_touched: tuple[Gaps, ...] = ()
    has_counts: bool = False
    has_population: bool = False
    sums_to_one: bool = True  # not so while a derivation takes head counts for probabilities
    has_formulas: bool = False  # whether some variable's name is `Spelt`
    # The documents, the tables of the words just mentioned, and the words mentioned that no document has.
    vocabulary: Vocabulary | None = None
    pending: list[Fact] = field(default_factory=list)
    left_out: tuple[str, ...] = ()
    # How the user writes, so that derivations can do the same.
    complement: str | None = None
    commas: bool = False
    truths: dict[Variable, tuple[str, str]] = field(default_factory=dict)  # the words for true and false, as in `A = 1`
    # The true-or-false variables whose capital names have stood for events in facts, and those spelt small anywhere.
    in_small_letters: dict[str, str] = field(default_factory=dict)  # `fg` is the event of a node `FG`
    in_capitals: set[Variable] = field(default_factory=set)
    in_small: set[Variable] = field(default_factory=set)

    def copy(self) -> Names:
        twin = Names.__new__(Names)
        state = vars(twin)
        state.update(vars(self))
        for name in _CONTAINERS:
            state[name] = state[name].copy()
        return twin

    def word(self, word: str) -> Event:
        """That a document has this word. Certain, and so left out, if none of the documents has it."""
        assert self.vocabulary is not None
        if (variable := self.variables.get(f'has("{word}")')) is None:
            if (table := self.vocabulary.table(word)) is None:
                self.left_out += (word,)
                return TRUE
            variable = self.variables[table.variable.name] = table.variable
            self.labels[variable] = variable.name
            self.pending.append(table)
        return Is(variable, 0, variable.name)

    def variable(self, name: str) -> Variable | None:
        """The variable that this name stands for, if it is not an event."""
        found = self.variables.get(name)
        return found if found in self.rowed else None

    def first_of(self, stem: str) -> str:
        return f"{stem}[{self.starts.get(stem, 0)}]"

    def unrolled_facts(self) -> set[Fact]:
        return {fact for facts in self.unrolled.values() for fact in facts}

    def is_waited(self, variables: Iterable[Variable]) -> bool:
        """Whether one of them is a wait with no last step, or the state at the end of one."""
        return bool(self.waits) and any(v in self.waits or v in self.stopped for v in variables)

    def partner(self, name: str) -> str:
        """The name of the variable that an event of this name would belong to."""
        return self.in_small_letters.get(name) or capital(name)

    def is_known(self, name: str) -> bool:
        partner = self.variable(self.partner(name))
        return name in self.variables or name in self.owners or (partner is not None and partner.is_boolean)

    def events(self) -> list[str]:
        """Every name that may stand inside P(…)."""
        booleans = (variable.name for variable in self.rowed if variable.is_boolean)
        return list(
            dict.fromkeys((*self.labels.values(), *self.variables, *self.owners, *sorted(map(lower, booleans))))
        )

    def literal(self, variable: Variable, index: int) -> Event:
        """The event that a variable has a value, spelt as the user spells it."""
        name = variable.values[index].name
        if word := variable.values[index].word:
            return Is(variable, index, None, word)
        if variable in self.truths:
            return Is(variable, index, None, self.truths[variable][name != "true"])
        if variable.is_boolean and variable in self.labels and self.labels[variable] not in self.owners:
            holds = Is(variable, variable.indices["true"], self.labels[variable])
            return holds if name == "true" else Not(holds)
        alone = variable in self.bare_values and len(self.owners.get(name, ())) == 1 and name not in self.variables
        alone = alone and capital(name) not in self.variables
        return Is(variable, index, name if alone else None)

    def value(self, variable: Variable, index: int) -> Expr:
        """One value as an answer. True and false are the user's words for them, or else the event."""
        if not variable.is_boolean:
            return as_term(variable.values[index])
        event = self.literal(variable, index)
        word = event.word if isinstance(event, Is) else None
        return Random(event) if word is None else Number(fmpq(int(word))) if word.isdigit() else Label(word)

    def note_truth(self, variable: Variable, word: str) -> None:
        """From now on, spell this variable's two values as that one is spelt."""
        for pair in _TRUTHS if variable.is_boolean and variable in self.rowed else ():
            for style in (str.lower, str.title, str.upper):
                if word in map(style, pair):
                    self.truths[variable] = style(pair[0]), style(pair[1])
                    return

    def respell(self, event: Event) -> Event:
        """An earlier event, with its values spelt as the user spells them now."""
        return replace_conjuncts(event, lambda part: self.literal(*value) if (value := as_value(part)) else part)

    def opposite(self, event: Event) -> Event:
        """The negation, as the other value where there are just two."""
        found = as_value(event)
        return self.literal(found[0], 1 - found[1]) if found and len(found[0].values) == 2 else negation(event)

    def describe(self, axis: Axis, state: World) -> list[Event]:
        """A state of an axis, less the values that its exclusions imply: `A`, not `A ∧ ¬B ∧ ¬C`."""
        kept = {variable: state[variable] for variable in axis.variables}
        if axis.exclusions:
            holding = {v: i for v, i in kept.items() if v.values[i].name != "false"}
            for variable in [variable for variable in kept if variable not in holding]:
                rivals = (other for other in axis.states if other[variable] != state[variable])
                if not any(all(other[v] == i for v, i in kept.items() if v is not variable) for other in rivals):
                    del kept[variable]
        return [self.literal(variable, index) for variable, index in kept.items()]

    def instantiate(self, term: Expr, world: World) -> Expr:
        return instantiate(term, world, self.literal)

    def rows(self, term: Expr) -> list[Expr]:
        return [instantiate(term, world, self.literal) for world in worlds(row_variables(term))]


_CONTAINERS = [member.name for member in fields(Names) if member.default_factory is not MISSING]
