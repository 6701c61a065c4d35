"""d-separation in words: each path, and what blocks it or leaves it open."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice, pairwise

from symprob.derive.rules import calculus, claims
from symprob.limits import attempt
from symprob.model.paths import Path, Paths
from symprob.terms.derivations import Derivation
from symprob.terms.events import Each, variables_of
from symprob.terms.facts import Fact, Independence
from symprob.terms.nodes import Edges
from symprob.terms.outcomes import WHERE, Words, in_words, joined
from symprob.terms.printer import Sign

_MOST_PATHS = 8
_EFFORT = 2_000


def drawn(paths: Paths, path: Path) -> Words:
    links = ((Sign("->") if a in paths.parents[b] else " ← ", Each(b)) for a, b in pairwise(path))
    return Each(path[0]), *(word for link in links for word in link)


def why_blocked(paths: Paths, path: Path) -> Words:
    places = [i for i in range(1, len(path) - 1) if paths.blocks(path, i)]
    i = min(places, key=lambda i: paths.is_collider(path, i))
    node = Each(path[i])
    if not paths.is_collider(path, i):
        is_fork = all(path[j] in paths.children[path[i]] for j in (i - 1, i + 1))
        return node, f" is {'a common cause' if is_fork else 'the middle of a chain'}, and is observed"
    _, *below = paths.below(path[i])
    if not below:
        return node, " is a collider, and is not observed"
    return node, " is a collider, and neither it nor ", "a descendant" if below[1:] else Each(below[0]), " is observed"


def blocked(paths: Paths, claim: Independence, facts: Sequence[Fact]) -> list[Derivation]:
    """A remark for each path. The claim must hold by d-separation."""
    arrows = [fact for fact in facts if isinstance(fact, Edges)]
    with attempt(_EFFORT):
        found = list(islice(paths.between(claim), _MOST_PATHS + 1))
        if not found:
            return [claims.remark(calculus.apart, ("no path joins them", WHERE, ", so ", claim), arrows)]
        if not all(any(paths.blocks(path, i) for i in range(1, len(path) - 1)) for path in found):
            return []
        # A path is followed only as far as the first member of the other group.
        are_sets = any(group[1:] for group in map(variables_of, claim.groups))
        lead, verb = ("the path ", " is") if found[1:] or are_sets else ("the only path, ", ", is")
        lines = [(lead, *drawn(paths, path), f"{verb} blocked: ", *why_blocked(paths, path)) for path in found]
        if lines[_MOST_PATHS:]:
            lines, rest = lines[:_MOST_PATHS], "the longer paths are blocked too, "
        elif are_sets:
            rest = f"any other path between the two sets contains {'one of these' if lines[1:] else 'this one'}, "
        else:
            rest = "there is no other path, " * bool(lines[1:])
        last = (f"{rest}so ", claim, " by d-separation")
        return [*(claims.remark(calculus.apart, line) for line in lines), claims.remark(calculus.apart, last, arrows)]
    return []


def opened(paths: Paths, path: Path) -> Derivation:
    reasons: list[Words] = []
    for i in range(len(path)):
        if paths.is_collider(path, i) and (way := paths.way_down(path[i])):
            kin = "a descendant" if way[2:] else "a child"
            reasons.append(
                ("observing ", Each(way[-1]), f", {kin} of ", Each(path[i]), ", opens that collider")
                if way[1:]
                else ("observing ", Each(path[i]), " opens that collider")
            )
    if others := [path[i] for i in range(1, len(path) - 1) if not paths.is_collider(path, i)]:
        reasons.append((*in_words(others), f" {'are' if others[1:] else 'is'} not observed"))
    why = joined(reasons, ", and ") or ("nothing can block a single arrow",)
    return claims.remark(calculus.apart, ("the path ", *drawn(paths, path), " is open: ", *why))
