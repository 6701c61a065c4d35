"""Trees of probabilities or of natural frequencies. They grow to the right, with one row for each leaf."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from rich.cells import cell_len as cells

from symprob.render.pictures import wording
from symprob.render.pictures.scene import ACCENT, GREY, INK, PAPER, RULE, SMALL, TINT, Box, Label, Line, Scene
from symprob.render.pictures.wording import amount, cell_data, folded, line_of, padded
from symprob.terms.outcomes import Words
from symprob.terms.pictures import Branch, Tree
from symprob.terms.printer import CODE, Printer

_PAD, _GAP, _FAN = 4.0, 7.0, 22.0
_LONGEST_TERM = 36


def _remarks(tree: Tree) -> Iterator[Words]:
    return wording.remarks(tree, [cell for branch in tree.walk() for cell in (branch.chance, branch.share)])


def data(tree: Tree) -> dict[str, Any]:
    def of(branch: Branch) -> dict[str, Any]:
        return {
            "event": CODE(branch.event),
            **cell_data(branch.share, tree.population),
            "chance": cell_data(branch.chance),
            "branches": list(map(of, branch.branches)),
        }

    return {**wording.breakdown_data(tree), "branches": list(map(of, tree.branches))}


def lines(tree: Tree, printer: Printer, width: int) -> Iterator[str]:
    """An outline, with columns for the chance of each branch and of the path to it."""
    fork, last, trunk, mark = ("├─ ", "└─ ", "│  ", "◀") if wording.is_unicode(printer) else ("|- ", "`- ", "|  ", "<")

    def outline(branches: Sequence[Branch], stem: str) -> Iterator[tuple[str, str, Branch]]:
        for branch in branches:
            own, below = (last, "   ") if branch is branches[-1] else (fork, trunk)
            yield stem + own, stem + below, branch
            yield from outline(branch.branches, stem + below)

    rows = list(outline(tree.branches, ""))
    columns: list[list[Words]] = [[("chance",), *(amount(branch.chance, tree) for *_, branch in rows)]]
    if not tree.is_counted:
        columns.append([("path",), *(amount(branch.share, tree) for *_, branch in rows)])
    if tree.population is not None:
        counts = (amount(branch.share, tree, count=True) for *_, branch in rows)
        columns.append([("of ", *wording.everyone(tree)), *counts])
    texts = [[line_of(words, printer) for words in column] for column in columns]
    widths = [max(map(cells, column)) for column in texts]
    heading, *numbers = (
        "".join(padded(text, size + 3, right=True) for text, size in zip(row, widths, strict=True))
        for row in zip(*texts, strict=True)
    )
    names = [line_of((branch.event,), printer) for *_, branch in rows]
    room = max(cells(stem + name) for (stem, *_), name in zip(rows, names, strict=True))
    room = min(room, max(width - cells(heading) - 2, max(len(stem) for stem, *_ in rows) + 8))
    yield from folded(line_of(wording.condition(tree), printer), width) if wording.condition(tree) else ()
    yield " " * room + heading
    for (stem, below, branch), name, figures in zip(rows, names, numbers, strict=True):
        first, *rest = folded(name, room - len(stem))
        yield padded(stem + first, room) + figures + f" {mark}" * (branch.share.is_marked and not branch.branches)
        yield from (below + line for line in rest)
    yield from (line for words in _remarks(tree) for line in folded(line_of(words, printer), width))


def draw(tree: Tree, scene: Scene) -> None:
    _Drawing(tree, scene).draw()
    scene.note(_remarks(tree))


class _Drawing:
    """Each level has three strips: lines fan out in one, chances stand on the lines in the next, then the nodes."""

    def __init__(self, tree: Tree, scene: Scene) -> None:
        self.tree, self.scene = tree, scene
        levels = [list(tree.branches)]
        while below := [child for branch in levels[-1] for child in branch.branches]:
            levels.append(below)
        self.chances = {id(b): scene.label(amount(b.chance, tree), size=SMALL) for b in tree.walk()}
        self.nodes = {
            id(b): scene.label((b.event,), wording.share(b.share, tree) if tree.is_counted else ()) for b in tree.walk()
        }
        self.root = scene.label(wording.everyone(tree) if tree.is_counted else (), wording.condition(tree))
        self.row = max(
            max(label.height for label in self.nodes.values()) + _PAD + _GAP,
            max(label.height for label in self.chances.values()) + _GAP,
        )
        self.runs = [max(self.chances[id(b)].width for b in level) + 2 * _PAD for level in levels]
        self.boxes = [max(self.nodes[id(b)].width for b in level) + 3 * _PAD for level in levels]
        self.starts = [0.0, *accumulate(_FAN + run + box for run, box in zip(self.runs, self.boxes, strict=True))]
        self.leaves = 0
        self.with_terms = all(cells(scene.say((b.share.term,))) <= _LONGEST_TERM for b in tree.walk())

    def draw(self) -> None:
        y = self._fan(self.tree.branches, 0)
        if self.root.lines:
            width = self.root.width + 3 * _PAD
            self._node(self.root, -width, width, y, marked=False)
        else:
            self.scene.add(Box(-2, y - 2, 4, 4, INK, radius=2))

    def _fan(self, branches: Sequence[Branch], level: int) -> float:
        """Draw the branches from one node, and give the height of that node."""
        heights = [self._branch(branch, level) for branch in branches]
        middle, x = (heights[0] + heights[-1]) / 2, self.starts[level]
        for branch, y in sorted(zip(branches, heights, strict=True), key=lambda pair: pair[0].share.is_marked):
            points = [(x, middle), (x + _FAN, y), (x + _FAN + self.runs[level], y)]
            self.scene.add(Line(points, ACCENT, 1.5) if branch.share.is_marked else Line(points))
        return middle

    def _branch(self, branch: Branch, level: int) -> float:
        if branch.branches:
            y = self._fan(branch.branches, level + 1)
        else:
            y, self.leaves = self.leaves * self.row, self.leaves + 1
        marked, chance = branch.share.is_marked, self.chances[id(branch)]
        left = self.starts[level + 1] - self.boxes[level]
        self.scene.write(chance, left - self.runs[level] / 2, y - 1.5 - chance.height / 2, colour=GREY)
        self._node(self.nodes[id(branch)], left, self.boxes[level], y, marked)
        if not branch.branches and not self.tree.is_counted:
            value = amount(branch.share, self.tree)
            words = wording.equation((branch.share.term,), value) if self.with_terms else value
            label = self.scene.label(words, columns=10**6)
            self.scene.write(label, self.starts[-1] + 10, y, "start", ACCENT if marked else INK)
        return y

    def _node(self, label: Label, left: float, width: float, y: float, marked: bool) -> None:
        height = label.height + _PAD
        self.scene.add(Box(left, y - height / 2, width, height, *((TINT, ACCENT) if marked else (PAPER, RULE)), 3))
        self.scene.write(label, left + width / 2, y)
