"""Binding the arguments of a named distribution: by place, by word, and by convention where books differ."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from symprob.errors import InputError
from symprob.language.parser import Node
from symprob.model.distributions.arguments import SD, VARIANCE, Word
from symprob.model.distributions.families import FAMILIES, Family, conventions, readings_of
from symprob.model.names import Names
from symprob.terms.evaluation import rational
from symprob.terms.expressions import TWO, Expr, Power


class Argument(NamedTuple):
    word: Word | None  # None leaves it to a convention.
    node: Node


class Reading(NamedTuple):
    """The arguments as `FAMILIES` takes them, and the distribution as it is to be printed."""

    arguments: tuple[Expr, ...]
    as_typed: Expr
    positive: tuple[Expr, ...]  # a standard deviation, whose sign its square does not show


def state_convention(names: Names, node: Node) -> None:
    for item in node.children[1].children:
        found = [(word, rivals) for rivals in conventions() for word in rivals if word.is_spelt(item.text)]
        if not found:
            raise item.error(f"the conventions are {', '.join(_either(w.name for w in own) for own in conventions())}")
        word, rivals = found[0]
        names.conventions = names.conventions.difference(own.name for own in rivals) | {word.name}


def bound(names: Names, name: str, call: Node) -> tuple[str, list[Argument]]:
    """The key in `FAMILIES`, and an argument for each of its parameters, in their order."""
    items, options = list(call.children[1].children), readings_of(name)
    counts = {family.counts: key for key, family in options.items() if family.counts}
    counted = items.pop().text if items[-1].text in counts else next(iter(names.conventions & counts.keys()), "")
    is_range = len(items) == 1 and items[0].kind == "range"
    key = counts.get(counted) or next((key for key, own in options.items() if own.takes_range == is_range), name)
    family = FAMILIES[key]
    arguments = _placed(family, items[0].children[::2] if is_range and family.takes_range else items)
    if arguments is None:
        rivals = ((own.letter, _either(w.printed for w in own.words)) for own in family.parameters if own.words[1:])
        hints = (f"the word for `{letter}` is {words}" for letter, words in rivals)
        usage = f"write {_either(own.usage for own in options.values())}"
        raise call.error("; ".join(filter(None, (family.caution, usage, *hints))))
    if counts and not counted:
        raise _ambiguous(
            call, "what this counts", name, {own: f"{call.children[1].span.text}, {own}" for own in counts}
        )
    return key, arguments


def _placed(family: Family, items: Sequence[Node]) -> list[Argument] | None:
    """None if they do not fit. An argument with no word leaves its own place only for the one place that is left."""
    words = [(i, word) for i in range(family.arity) for word in family.words_at(i)]
    placed, bare = dict[int, Argument](), dict[int, Node]()
    for place, item in enumerate(items):
        text, value = _split(item)
        if found := [(i, word) for i, word in words if text and word.is_spelt(text)]:
            placed[found[0][0]] = Argument(found[0][1], value)
        else:
            bare[place] = item
    left = [i for i in range(family.arity) if i not in placed]
    if len(items) != family.arity or len(left) != len(bare) or (left[1:] and left != [*bare]):
        return None
    # `Binomial(10, K = 1)` has the indicator of an event, but only where that cannot be a misspelt word.
    has_words = placed or family.counts or any(own.words for own in family.parameters)
    takes_events = not has_words and any(item.kind != "comparison" or not _split(item)[0] for item in items)
    for i, item in zip(left, bare.values(), strict=True):
        if (own := family.parameters[i]).bare == "never" or (_split(item)[0] and not takes_events):
            return None
        placed[i] = Argument(own.word if own.bare == "as it is" else None, item)
    return [placed[i] for i in range(family.arity)]


def _split(item: Node) -> tuple[str, Node]:
    if item.kind == "choice":  # `mean = 40 if jam else 25`
        word, first = _split(item.children[0])
        return word, replace(item, children=(first, *item.children[1:]))
    if item.kind == "comparison" and len(item.children) == 3 and item.children[1].text == "=":
        return item.children[0].span.text, item.children[2]
    return "", item


def converted(names: Names, key: str, call: Node, arguments: Sequence[Argument], values: Sequence[Expr]) -> Reading:
    family = FAMILIES[key]
    words = [
        own.word or _by_convention(names, family, call, arguments, i, values[i]) for i, own in enumerate(arguments)
    ]
    pairs = list(zip(words, values, strict=True))
    typed = family.spelt(values, [None if word is VARIANCE and _is_square(value) else word for word, value in pairs])
    return Reading(tuple(word.convert(value) for word, value in pairs), typed, tuple(x for w, x in pairs if w is SD))


def _is_square(term: Expr) -> bool:
    return isinstance(term, Power) and term.args[1] == TWO


def _by_convention(
    names: Names, family: Family, call: Node, arguments: Sequence[Argument], i: int, value: Expr
) -> Word:
    rivals = family.parameters[i].words
    chosen = next((word for word in rivals if word.name in names.conventions), None)
    is_variance = rivals[0] is VARIANCE and _is_square(value)
    if rational(value) == 1 or (is_variance and chosen is not SD):
        return rivals[0]
    if chosen and not is_variance:
        return chosen
    texts = ["…" if own.node.kind == "choice" else own.node.span.text for own in arguments]
    options = {word.name: ", ".join((*texts[:i], f"{word.printed} = {texts[i]}", *texts[i + 1 :])) for word in rivals}
    raise _ambiguous(call, "this", family.name, options)


def _ambiguous(call: Node, what: str, name: str, options: dict[str, str]) -> InputError:
    """`options` has the arguments as each convention would read them."""
    first, *others = options
    calls, stated = (f"{name}({own})" for own in options.values()), (f"convention {first}", *others)
    return call.error(f"books differ on {what}: write {_either(calls)}, or state {_either(stated)}")


def _either(texts: Iterable[str]) -> str:
    return " or ".join(f"`{text}`" for text in texts)
