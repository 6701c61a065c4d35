"""Distributions that are given value by value: a list of chances, or an urn whose contents other variables decide."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from flint import fmpq

from symprob.errors import Span
from symprob.language.arithmetic import errors_at
from symprob.language.domains import values_of
from symprob.language.parser import Node
from symprob.language.reader import Reader
from symprob.language.settled import in_numbers
from symprob.language.urns import contents, sizes_in_letters
from symprob.limits import MAX_ROWS
from symprob.model.names import Names
from symprob.terms.evaluation import evaluate, in_world, rational
from symprob.terms.events import TRUE, Event, Is, all_of, restrict, variables_of
from symprob.terms.expressions import ZERO, Expr, Number, Prob, Ratio, add, random_variables
from symprob.terms.facts import Fact, Relation
from symprob.terms.nodes import Drawn, Edges
from symprob.terms.variables import Value, Variable, World, are_finite, count_worlds, worlds
from symprob.terms.writing import written


class Lot(NamedTuple):
    """The values with their weights, for when the `test` is the first that holds. A weight of None is unknown."""

    test: Event
    weights: Mapping[Value, Expr | None]
    node: Node


def lot(reader: Reader, test: Event, call: Node) -> Lot:
    listed = call.children[1].bare()
    if listed.kind == "vector":  # Its values are numbered from 1.
        entries = enumerate(listed.children[0].children, 1)
        return Lot(test, {Value(str(i), fmpq(i)): _weight(reader, node) for i, node in entries}, call)
    if not listed.all("pair"):
        return Lot(test, dict(zip(*contents(reader, call), strict=True)), call)
    return Lot(test, pairs(reader, listed), call)


def pairs(reader: Reader, listed: Node) -> dict[Value, Expr | None]:
    """`{red: 5, blue: 3}`, or `{0: 0.2, 1: ?}`."""
    if listed.kind != "set" or len(listed.all("pair")) != len(listed.children):
        raise listed.error("each value needs its own number, as in `{red: 5, blue: 3}` or `{0: 0.2, 1: 0.8}`")
    values = values_of(reader, replace(listed, children=tuple(pair.children[0] for pair in listed.children)))
    if len(values) != len(listed.children):
        raise listed.error("each value needs its own number, as in `{red: 5, blue: 3}` or `{0: 0.2, 1: 0.8}`")
    return {value: _weight(reader, pair.children[1]) for value, pair in zip(values, listed.children, strict=True)}


def _weight(reader: Reader, node: Node) -> Expr | None:
    if node.kind == "UNKNOWN":
        return None
    reader.standing_alone(node)
    reader.words = False
    return in_numbers(reader.names, node, reader.random_term(node, fixed=False))


def members(lots: Sequence[Lot]) -> tuple[Value, ...]:
    return tuple({value.identity: value for own in lots for value in own.weights}.values())


def inputs(lots: Sequence[Lot]) -> tuple[Variable, ...]:
    weights = (weight for own in lots for weight in own.weights.values() if weight is not None)
    return tuple(dict.fromkeys((*variables_of(own.test for own in lots), *random_variables(*weights))))


def tables(names: Names, family: str, targets: Sequence[Variable], lots: Sequence[Lot], span: Span) -> Iterator[Fact]:
    """Each target as a node with its table. A `Draw` also has the draws before it as parents."""
    causes = inputs(lots)
    if not are_finite(causes) or not all(own.test.is_listed for own in lots):
        raise lots[0].node.error("this can depend only on variables whose values can be listed")
    for i, target in enumerate(targets):
        earlier = tuple(targets[:i]) if family == "Draw" else ()
        parents = (*causes, *earlier)
        if count_worlds((*parents, target)) > MAX_ROWS:
            raise lots[0].node.error(f"the table of `{target}` has more than {MAX_ROWS:,} rows")
        yield Edges(tuple((parent, target) for parent in parents) or ((target,),), causes, is_drawn=False, span=span)
        for world in worlds(parents):
            own = next(own for own in lots if restrict(own.test, world) is TRUE)
            weights = {value.identity: weight for value, weight in own.weights.items()}
            row = [weights.get(value.identity, ZERO) for value in target.values]
            row = [None if weight is None else _in_world(names, own.node, weight, world) for weight in row]
            if family != "Categorical":
                sizes, row = row, _shares(names, own.node, row, target, {draw: world[draw] for draw in earlier})
            if family != "Categorical" and (letters := [n for n in sizes if rational(n, names.constants) is None]):
                yield from sizes_in_letters(letters, sizes, 1, span)
            elif family == "Draw":
                counts = tuple(int(rational(size, names.constants) or 0) for size in sizes)
                case = frozenset((cause, world[cause]) for cause in causes)
                names.chosen_urns.setdefault(target, {})[case] = Drawn(target, earlier, counts, span=span)
            given = all_of((names.literal(parent, world[parent]) for parent in parents), commas=True)
            for index, chance in enumerate(row):
                if chance is not None:
                    entry, is_table = Prob(Is(target, index), given), parents and family != "Categorical"
                    yield Relation(entry, "=", chance, "conditional" if is_table else None, span=span)


def _in_world(names: Names, node: Node, weight: Expr, world: World) -> Expr:
    if not random_variables(weight):
        return weight
    with errors_at(node):
        return written(evaluate(weight, in_world(world, names.constants.get)), has_decimal_point(node))


def has_decimal_point(node: Node) -> bool:
    return any(part.kind == "NUMBER" and "." in part.text for part in node.walk())


def _shares(
    names: Names, node: Node, sizes: Sequence[Expr | None], target: Variable, drawn: World
) -> list[Expr | None]:
    """Each kind's share of what is left. After draws that cannot happen, any shares will do."""
    with errors_at(node):
        found = [None if size is None else rational(size, names.constants) for size in sizes]
    if None in found and None not in sizes and not drawn:
        return [Ratio(size, add(own for own in sizes if own != ZERO)) if size != ZERO else ZERO for size in sizes]
    counts = [count for count in found if count is not None and count >= 0 and count.q == 1]
    if len(counts) < len(sizes):
        raise node.error("each kind needs a whole number, as in `{red: 5, blue: 3}`, whatever the other variables are")
    if (total := sum(counts, fmpq(0))) <= len(drawn):
        raise node.error(f"there can be as few as {total} things to draw here, which is too few")
    taken = [draw.values[index].identity for draw, index in drawn.items()]
    left = [max(count - taken.count(v.identity), fmpq(0)) for count, v in zip(counts, target.values, strict=True)]
    return [Number(count / sum(left), f"{count}/{sum(left)}") for count in left]
