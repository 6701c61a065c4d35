"""Minimal sets of facts that cannot all hold."""

from __future__ import annotations

from collections.abc import Sequence

from symprob.errors import LimitError
from symprob.solve.solver import fits
from symprob.terms.facts import Fact


def minimal_conflict(facts: Sequence[Fact]) -> tuple[Fact, ...]:
    """Facts that conflict, though any fewer of them would not. No line of theirs can be spared either."""
    lines: dict[int, list[Fact]] = {}
    for fact in facts:
        lines.setdefault(fact.span.number if fact.span else 0, []).append(fact)
    needed = _shrink([], list(lines.values()), check_kept=False)
    needed = _shrink([], [[fact] for line in needed for fact in line], check_kept=False)
    kept = {fact for group in needed for fact in group}
    return tuple(fact for fact in facts if fact in kept)


def _shrink(kept: list[list[Fact]], groups: list[list[Fact]], *, check_kept: bool) -> list[list[Fact]]:
    """Junker's QuickXplain: the groups needed, beside `kept`, for a conflict. Short ones take few checks."""
    if check_kept and _conflicts(kept):
        return []
    if len(groups) == 1:
        return groups
    early, late = groups[: len(groups) // 2], groups[len(groups) // 2 :]
    from_late = _shrink([*kept, *early], late, check_kept=True)
    return _shrink([*kept, *from_late], early, check_kept=bool(from_late)) + from_late


def _conflicts(groups: list[list[Fact]]) -> bool:
    try:
        return not fits([fact for group in groups for fact in group])
    except LimitError:  # Keeping a fact that could have gone still leaves a true conflict.
        return False
