"""What each name means: a variable, one of its values, an event or a parameter."""

from __future__ import annotations

import re
from dataclasses import MISSING, dataclass, field, fields, replace
from enum import Enum, auto

import sympy

from symprob.errors import Span
from symprob.language.hints import did_you_mean
from symprob.language.parser import Node
from symprob.model.documents import Vocabulary
from symprob.terms.evaluation import number
from symprob.terms.events import (
    TRUE,
    Each,
    Event,
    Is,
    Not,
    Variable,
    World,
    as_value,
    negation,
    replace_conjuncts,
    row_number,
)
from symprob.terms.expressions import Caption, Expr, Prob, Vector, rewrite
from symprob.terms.facts import Fact
from symprob.terms.printer import CODE
from symprob.terms.space import Axis

# How many variables with one value are worth naming when the value stands alone.
_RIVALS = 4


class Use(Enum):
    """Where a name stands, which decides whether it may be new and what a capital letter says."""

    FACT = auto()  # in a fact with a single number: a capitalised name is an event from now on
    STRUCTURE = auto()  # in `independent` and the like: it may yet turn out to be a variable
    QUESTION = auto()  # it must be known


def _capital(name: str) -> str:
    return name[:1].upper() + name[1:]


def _lower(name: str) -> str:
    return name[:1].lower() + name[1:]


@dataclass
class Names:
    """Every event belongs to a Boolean variable, kept in `variables` under the capitalised name.

    That name stands for each value only once the variable is in `rowed`. Until then it is an event.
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
    # Nodes that are Boolean only for want of a declaration, and what later declarations replaced them by.
    provisional: set[Variable] = field(default_factory=set)
    replaced: dict[Variable, Variable] = field(default_factory=dict)
    # Continuous variables, and binomial ones.
    chances: set[Variable] = field(default_factory=set)
    counts: set[Variable] = field(default_factory=set)
    # Names for events about continuous variables. Such a name is read as its event, since no table can define it.
    aliases: dict[str, Event] = field(default_factory=dict)
    # The documents, the tables of the words just mentioned, and the words mentioned that no document has.
    vocabulary: Vocabulary | None = None
    pending: list[Fact] = field(default_factory=list)
    left_out: tuple[str, ...] = ()
    # The names that wait for a parameter to get a value.
    waiting: dict[str, Span] = field(default_factory=dict)
    # How the user writes, so that derivations can do the same.
    complement: str | None = None
    commas: bool = False

    def copy(self) -> Names:
        twin = Names.__new__(Names)
        state = vars(twin)
        state.update(vars(self))
        for name in _CONTAINERS:
            state[name] = state[name].copy()
        return twin

    def check_not_alias(self, node: Node) -> None:
        if node.text in self.aliases:
            raise node.error(f"`{node.text}` already stands for the event `{CODE(self.aliases[node.text])}`")

    def declare(self, node: Node, variable: Variable) -> None:
        self.check_not_alias(node)
        name = variable.name
        node_so_far = next(
            (
                v
                for v in (self.variables.get(name), self.variables.get(_capital(name)))
                if v in self.provisional and name in (v.name, self.labels.get(v))
            ),
            None,
        )
        if node_so_far is not None and variable.values != node_so_far.values:
            self.forget(node_so_far)
            self.replaced[node_so_far] = variable
        known = self.variables.get(_capital(name) if variable.is_boolean else name) or self.variables.get(name)
        if name in self.parameters:
            raise node.error(f"`{name}` is already a parameter; declare a variable before its first use")
        if known is not None and known.values == variable.values and (known is variable or known in self.rowed):
            variable = known
        elif known in self.declared:
            raise node.error(f"`{known}` was declared with other values on line {self.declared[known].number}")
        elif known is not None:
            raise node.error(
                f"`{self.labels.get(known, known)}` is already an event; declare a variable before its first use"
            )
        if variable not in self.declared and not variable.is_boolean:
            for index, value in enumerate(variable.values):
                if len(others := self.owners.get(value.name, ())) < _RIVALS:
                    self.owners[value.name] = (*others, Is(variable, index))
        self.variables[name] = variable
        self.declared.setdefault(variable, node.span)
        self.rowed.add(variable)
        self.provisional.discard(variable)

    def forget(self, variable: Variable) -> None:
        """Undo the declaration of a variable that has no values but true and false."""
        del self.variables[variable.name], self.declared[variable]
        self.labels.pop(variable, None)
        for group in (self.rowed, self.provisional, self.counts):
            group.discard(variable)

    def node(self, name: Node) -> Variable:
        """The variable that a name in a network stands for. One that is not declared is Boolean."""
        if (known := self.variable(name.text)) in self.declared:
            return known
        if name.text in self.owners:
            raise name.error(
                f"`{name.text}` is a value of `{self.owners[name.text][0].variable}`; a node is a variable"
            )
        partner = self.variables.get(name.text) or self.variables.get(_capital(name.text))
        waiting = partner in self.provisional
        variable = self.boolean(name, Use.STRUCTURE, quoted=True)
        self.rowed.add(variable)
        self.declared.setdefault(variable, name.span)
        if partner is None or waiting:
            self.provisional.add(variable)
        return variable

    def new_event(self, name: Node) -> Variable:
        """The variable of an event that is being defined."""
        known = self.variables.get(name.text) or self.variables.get(_capital(name.text))
        if name.text in self.owners or (known is not None and known.is_boolean and known not in self.provisional):
            raise name.error(f"`{name.text}` is already in use; define a name before anything else mentions it")
        return self.lookup(replace(name, kind="QUOTED"), Use.FACT).variable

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

    def boolean(self, node: Node, use: Use, *, quoted: bool = False) -> Variable:
        """Make a name the name of a variable, as `P(D) = <0.1, 0.9>` and `D = true` do."""
        meaning = self.lookup(
            replace(node, kind="QUOTED") if quoted else node, Use.QUESTION if use is Use.QUESTION else Use.STRUCTURE
        )
        (variable,) = meaning.variables
        if node.text == variable.name:
            self.rowed.add(variable)
            if node.text not in self.in_facts:
                self.declared.setdefault(variable, node.span)
            if self.labels.get(variable) == variable.name:
                del self.labels[variable]
                if _lower(variable.name) not in (*self.variables, *self.owners) and variable.name not in self.in_facts:
                    self.labels[variable] = _lower(variable.name)
        return variable

    def lookup(self, node: Node, use: Use) -> Is | Each:
        """What a name means where an event is expected."""
        name = node.text
        self.check_not_alias(node)
        owners = self.owners.get(name, ())
        variable = self.variables.get(name)
        if variable is None and (partner := self.variables.get(_capital(name))) and partner.is_boolean:
            variable = partner if partner in self.rowed or not owners else None
        self.provisional.discard(variable)
        if variable is None and name in self.waiting:
            raise self.not_yet(node)
        if variable in self.declared and variable.name == name:
            return Each(variable)
        if owners:
            return self._value(node, [*owners, *([Is(variable, variable.indices["true"])] if variable else [])])
        if variable is None:
            variable = self._new_event(node, use)
        only_an_event = variable not in self.rowed and variable.name in self.in_facts
        if name != variable.name and only_an_event and use is Use.QUESTION:
            raise self.unknown(node)
        if use is Use.FACT and variable not in self.declared:
            self._note_in_fact(node, variable)
        if name != variable.name:
            self.rowed.add(variable)
        elif variable in self.rowed:
            return Each(variable)
        self.labels[variable] = name
        return Is(variable, variable.indices["true"], name)

    def _value(self, node: Node, meanings: list[Is]) -> Is:
        if len(meanings) > 1:
            options = " or ".join(f"`{CODE(meaning)}`" for meaning in meanings[:4])
            raise node.error(f"`{node.text}` has more than one meaning; write {options}")
        self.bare_values.add(meanings[0].variable)
        return Is(meanings[0].variable, meanings[0].index, node.text)

    def _new_event(self, node: Node, use: Use) -> Variable:
        name = node.text
        if node.kind in ("SIGN", "NUMBER"):
            example = "T in {+, -}" if node.kind == "SIGN" else "X in 1..6"
            raise node.error(f"no variable has the value `{name}`; declare one first, as in `{example}`")
        pieces = re.findall(r"[^\W\d_]\d*", name) if node.kind == "NAME" else []
        run_together = "".join(pieces) == name and 1 < len(pieces) == len(set(pieces)) <= (2 if name.islower() else 9)
        if run_together and all(self.is_known(piece) for piece in pieces):
            raise node.error(
                f'unknown name `{name}`; did you mean `{" & ".join(pieces)}`? For a new event, write `"{name}"`'
            )
        if use is Use.QUESTION:
            raise self.unknown(node)
        taken = _capital(name) in self.variables or _capital(name) in self.owners
        variable = Variable(name if taken else _capital(name))
        self.variables[variable.name] = variable
        return variable

    def is_known(self, name: str) -> bool:
        return (
            name in self.variables
            or name in self.owners
            or name in self.aliases
            or self.variable(_capital(name)) is not None
        )

    def _note_in_fact(self, node: Node, variable: Variable) -> None:
        other = variable.name if node.text != variable.name else _lower(variable.name)
        if other != node.text and other in self.in_facts and self.variables.get(other, variable) is variable:
            raise node.error(
                f"`{node.text}` here and `{other}` on line {self.in_facts[other].number} would be the same event; "
                "use one spelling, or two different names"
            )
        self.in_facts.setdefault(node.text, node.span)

    def events(self) -> list[str]:
        """Every name that may stand inside P(…)."""
        booleans = (variable.name for variable in self.rowed if variable.is_boolean)
        return list(
            dict.fromkeys((*self.labels.values(), *self.variables, *self.owners, *sorted(map(_lower, booleans))))
        )

    def not_yet(self, node: Node) -> Exception:
        line = self.waiting[node.text].number
        return node.error(
            f"`{node.text}` needs values for the parameters on line {line}; state them, or add `assuming`"
        )

    def unknown(self, node: Node) -> Exception:
        hint = did_you_mean(node.text, self.events())
        if node.text in self.parameters and not hint:
            hint = "; it is a parameter, not an event"
        return node.error(f"unknown name `{node.text}`{hint or '; no fact above mentions it'}")

    def parameter(self, node: Node, use: Use) -> Expr:
        name = node.text
        if name not in self.parameters:
            if use is Use.QUESTION:
                event = f"; for its probability write `P({node.span.text})`" if name in self.events() else ""
                hint = event or did_you_mean(name, self.parameters) or "; no fact above mentions it"
                raise node.error(f"unknown parameter `{name}`{hint}")
            self.parameters[name] = sympy.Symbol(name)
        return self.parameters[name]

    def literal(self, variable: Variable, index: int) -> Event:
        """The event that a variable has a value, spelt as the user spells it."""
        name = variable.values[index].name
        if variable.is_boolean and variable in self.labels and self.labels[variable] not in self.owners:
            holds = Is(variable, variable.indices["true"], self.labels[variable])
            return holds if name == "true" else Not(holds)
        alone = variable in self.bare_values and len(self.owners[name]) == 1 and name not in self.variables
        alone = alone and _capital(name) not in self.variables
        return Is(variable, index, name if alone else None)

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
        """One row of a term: these variables replaced by these values."""
        if not world:
            return term
        numbers = {variable.name: variable.values[index].number for variable, index in world.items()}

        def event(part: Event) -> Event:
            each = isinstance(part, Each) and part.variable in world
            return self.literal(part.variables[0], world[part.variables[0]]) if each else part

        def change(node: Expr) -> Expr | None:
            if isinstance(node, Prob):
                return Prob(replace_conjuncts(node.event, event), replace_conjuncts(node.given, event))
            if isinstance(node, Caption):
                return Caption(node.word, node.operands, replace_conjuncts(node.given, event), node.level)
            if isinstance(node, Vector):
                return self.instantiate(node.args[row_number(world)], world)
            value = numbers.get(node.name) if node.is_Symbol else None
            return None if value is None else number(value, decimals=True)

        return rewrite(term, change)


_CONTAINERS = [member.name for member in fields(Names) if member.default_factory is not MISSING]
