"""The distributions on which books differ: `Normal(36, sd = 10)`, `Geometric(p, trials)`, `Gamma(a, scale = 2)`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from symprob.language.parser import Node
from symprob.model.names import Names
from symprob.terms.evaluation import rational
from symprob.terms.expressions import ONE, TWO, Call, Expr, Label, Number, Power, Ratio
from symprob.terms.writing import number

_RIVALS = (("variance", "sd"), ("trials", "failures"), ("rate", "scale"))
_SAME = {
    "var": "variance",
    "sigma": "sd",
    "σ": "sd",
    "std": "sd",
    "lambda": "rate",
    "λ": "rate",
    "mu": "mean",
    "μ": "mean",
}
WORDED = ("Normal", "Geometric", "NegativeBinomial", "Gamma", "Exponential", "Poisson", "Lognormal", "Weibull")
_NORMALS = ("Normal", "Lognormal")


class Reading(NamedTuple):
    """A family and its arguments as `FAMILIES` takes them, and the distribution as it is to be printed."""

    family: str
    arguments: tuple[Expr, ...]
    as_typed: Expr
    positive: tuple[Expr, ...] = ()  # a standard deviation, whose sign its square does not show


def state_convention(names: Names, node: Node) -> None:
    for item in node.children[1].children:
        word = _SAME.get(item.text, item.text)
        rivals = next((pair for pair in _RIVALS if word in pair), None)
        if rivals is None:
            raise item.error(
                f"the conventions are {', '.join(' or '.join(f'`{w}`' for w in pair) for pair in _RIVALS)}"
            )
        names.conventions = names.conventions.difference(rivals) | {word}


def worded(names: Names, family: str, call: Node, read: Callable[[Node], Expr]) -> Reading:
    items = [_split(item) for item in call.children[1].children]
    if family in ("Geometric", "NegativeBinomial"):
        return _counted(names, family, call, items, read)
    if family in ("Poisson", "Weibull"):
        return (_poisson if family == "Poisson" else _weibull)(call, items, read)
    *others, (word, last) = items
    wanted = ("mean",) if family in _NORMALS else ("shape",) if family == "Gamma" else ()
    if len(others) != len(wanted) or any(own not in ("", *wanted) for own, _ in others):
        usage = "mu, var = v" if family in _NORMALS else "a, rate = r" if others else "rate = r"
        raise call.error(f"write `{family}({usage})`")
    if family == "Lognormal" and call.children[1].children[0].span.text.startswith("mean"):
        raise call.error("the arguments of `Lognormal` are those of the logarithm; write `Lognormal(mu, sd = sigma)`")
    first, value = tuple(read(node) for _, node in others), read(last)
    if family == "Exponential":
        word = _one_of(word or "rate", ("rate", "mean", "scale"), last)
    else:
        word = _one_of(word or _bare(names, family, call, value), _RIVALS[2 * (family == "Gamma")], last)
    own = Power(value, TWO) if word == "sd" else _inverse(value) if word in ("mean", "scale") else value
    is_plain = (family, word) == ("Exponential", "rate") or value == ONE or (word == "variance" and _is_square(value))
    typed = value if is_plain else with_word("var" if word == "variance" else word, value)
    return Reading(family, (*first, own), Call.of(family, *first, typed), (value,) * (word == "sd"))


def _poisson(call: Node, items: list[tuple[str, Node]], read: Callable[[Node], Expr]) -> Reading:
    if len(items) != 1 or items[0][0] not in ("", "m", "mean", "rate"):
        raise call.error("write `Poisson(m)`")
    return Reading("Poisson", (mean := read(items[0][1]),), Call.of("Poisson", mean))


def _weibull(call: Node, items: list[tuple[str, Node]], read: Callable[[Node], Expr]) -> Reading:
    words = [word or "shape" for word, _ in items]
    if sorted(words) != ["scale", "shape"]:
        raise call.error("books differ on the order, so write `Weibull(shape = 2, scale = 10)`")
    shape, scale = (read(items[words.index(word)][1]) for word in ("shape", "scale"))
    return Reading("Weibull", (shape, scale), Call.of("Weibull", with_word("shape", shape), with_word("scale", scale)))


def with_word(word: str, *value: Expr) -> Expr:
    return Call.of("word", Label(word), *value)


def _split(item: Node) -> tuple[str, Node]:
    if item.kind == "choice":  # `mean = 40 if jam else 25`
        word, first = _split(item.children[0])
        return word, replace(item, children=(first, *item.children[1:]))
    if item.kind == "comparison" and len(item.children) == 3 and item.children[1].text == "=":
        word = item.children[0].span.text
        return ("variance" if word in ("sigma^2", "σ^2", "σ²") else _SAME.get(word, word)), item.children[2]
    return "", item


def _one_of(word: str, allowed: Sequence[str], place: Node) -> str:
    if word not in allowed:
        raise place.error(f"the word for this is {' or '.join(f'`{own}`' for own in allowed)}")
    return word


def _is_square(term: Expr) -> bool:
    return isinstance(term, Power) and term.args[1] == TWO


def _bare(names: Names, family: str, call: Node, value: Expr) -> str:
    rivals = _RIVALS[2 * (family == "Gamma")]
    chosen = next((word for word in rivals if word in names.conventions), None)
    if rational(value) == 1 or (family in _NORMALS and _is_square(value) and chosen != "sd"):
        return rivals[0]
    if chosen and not (family in _NORMALS and _is_square(value)):
        return chosen
    first, last = (item.span.text for item in call.children[1].children)
    a, b = (f"`{family}({first}, {word.removesuffix('iance')} = {last})`" for word in rivals)
    raise call.error(f"books differ on this: write {a} or {b}, or state `convention {rivals[0]}` or `{rivals[1]}`")


def _inverse(term: Expr) -> Expr:
    return number(1 / term.value) if isinstance(term, Number) and term.value else Ratio(ONE, term)


def _counted(
    names: Names, family: str, call: Node, items: list[tuple[str, Node]], read: Callable[[Node], Expr]
) -> Reading:
    rivals = _RIVALS[1]
    word = items.pop()[1].text if items[-1][1].text in rivals else next(iter(names.conventions & {*rivals}), None)
    wanted = ("p",) if family == "Geometric" else ("r", "p")
    if len(items) != len(wanted) or any(own not in ("", name) for (own, _), name in zip(items, wanted, strict=True)):
        raise call.error(f"write `{family}({', '.join(wanted)}, trials)` or `{family}({', '.join(wanted)}, failures)`")
    if word is None:
        a, b = (f"`{family}({call.children[1].span.text}, {own})`" for own in rivals)
        raise call.error(
            f"books differ on what this counts: write {a} or {b}, or state `convention trials` or `failures`"
        )
    terms = tuple(read(node) for _, node in items)
    return Reading(family + "Failures" * (word == "failures"), terms, Call.of(family, *terms, with_word(word)))
