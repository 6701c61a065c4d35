"""Networks, in layers with causes above their effects. An edge that skips a layer has a lane of its own in it."""

from __future__ import annotations

from bisect import bisect_right, insort
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import hypot
from statistics import fmean
from typing import Any

from symprob.render.pictures.scene import ACCENT, GREY, INK, PAPER, TINT, Box, Line, Point, Scene
from symprob.render.pictures.wording import cells, folded, is_unicode, line_of, named, padded
from symprob.terms.pictures import Graph
from symprob.terms.printer import Printer

_PAD, _GAP, _DROP = 8.0, 12.0, 30.0
_OBSERVED = "D5D9DE"
_SWEEPS = 12
Links = Mapping[int, Sequence[int]]


def data(graph: Graph) -> dict[str, Any]:
    return {
        "nodes": list(graph.nodes),
        "edges": [[graph.nodes[parent], graph.nodes[child]] for parent, child in graph.edges],
        "marked": [graph.nodes[node] for node in sorted(graph.marked)],
        "observed": [graph.nodes[node] for node in sorted(graph.observed)],
    }


def lines(graph: Graph, printer: Printer, width: int) -> Iterator[str]:
    """Each node, with its parents."""
    names = [line_of(named(name), printer) for name in graph.nodes]
    parents: list[list[str]] = [[] for _ in names]
    for parent, child in graph.edges:
        parents[child].append(names[parent])
    roles = dict.fromkeys(graph.marked, " (asked)") | dict.fromkeys(graph.observed, " (given)")
    nodes = [folded(name + roles.get(i, ""), width // 2) for i, name in enumerate(names)]
    room = max(cells(line) for node in nodes for line in node)
    arrow = " ← " if is_unicode(printer) else " <- "
    for (*above, node), causes in zip(nodes, parents, strict=True):
        first, *rest = folded(", ".join(causes), width - room - len(arrow))
        yield from (*above, padded(node, room) + arrow * bool(causes) + first)
        yield from (" " * (room + len(arrow)) + line for line in rest)


def _depths(graph: Graph) -> list[int]:
    """Each node lies below its parents, and a node without parents just above its first child."""
    depths = [0] * len(graph.nodes)
    children: dict[int, list[int]] = {}
    for parent, child in sorted(graph.edges):
        depths[child] = max(depths[child], depths[parent] + 1)
        children.setdefault(parent, []).append(child)
    return [
        depth or min((depths[c] for c in children.get(node, ())), default=1) - 1 for node, depth in enumerate(depths)
    ]


def _crossings(layers: Sequence[Sequence[int]], below: Links) -> int:
    count = 0
    for upper, lower in pairwise(layers):
        place = {node: i for i, node in enumerate(lower)}
        ends: list[int] = []
        for end in (end for node in upper for end in sorted(place[child] for child in below[node])):
            count += len(ends) - bisect_right(ends, end)
            insort(ends, end)
    return count


def _untangled(layers: list[list[int]], above: Links, below: Links) -> list[list[int]]:
    """Sort each layer by where its neighbours are, down and up in turn, and keep the order that crosses least."""
    orders = [layers]
    for sweep in range(_SWEEPS):
        links, step = (below, -1) if sweep % 2 else (above, 1)
        place: dict[int, float] = {}
        found = []
        for layer in orders[-1][::step]:
            keys = {n: fmean([place[m] for m in links[n]] or [(i + 0.5) / len(layer)]) for i, n in enumerate(layer)}
            found.append(sorted(layer, key=keys.__getitem__))
            place |= {node: (i + 0.5) / len(layer) for i, node in enumerate(found[-1])}
        orders.append(found[::step])
    return min(orders, key=lambda order: _crossings(order, below))


def _spread(wanted: Sequence[float], widths: Sequence[float]) -> list[float]:
    """The places nearest to those wanted that keep the order and the gaps, by pooling neighbours that would touch."""
    offsets = [0.0]
    for left, right in pairwise(widths):
        offsets.append(offsets[-1] + (left + right) / 2 + _GAP)
    pools: list[tuple[float, int]] = []
    for place, offset in zip(wanted, offsets, strict=True):
        total, size = place - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / size:
            before, more = pools.pop()
            total, size = total + before, size + more
        pools.append((total, size))
    shifts = (total / size for total, size in pools for _ in range(size))
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]


def _places(layers: Sequence[Sequence[int]], widths: Sequence[float], above: Links, below: Links) -> dict[int, float]:
    xs = dict.fromkeys(range(len(widths)), 0.0)
    for sweep in range(2 * _SWEEPS):
        for layer in layers[:: -1 if sweep % 2 else 1]:
            wanted = [fmean([xs[other] for other in (*above[node], *below[node])] or [xs[node]]) for node in layer]
            xs.update(zip(layer, _spread(wanted, [widths[node] for node in layer]), strict=True))
    return xs


def draw(graph: Graph, scene: Scene) -> None:
    labels = [scene.label(named(name), columns=20) for name in graph.nodes]
    depths = _depths(graph)
    routes = []
    for parent, child in graph.edges:
        lanes = range(depths[parent] + 1, depths[child])
        routes.append([parent, *range(len(depths), len(depths) + len(lanes)), child])
        depths += lanes
    above: dict[int, list[int]] = {node: [] for node in range(len(depths))}
    below: dict[int, list[int]] = {node: [] for node in above}
    for upper, lower in (pair for route in routes for pair in pairwise(route)):
        above[lower].append(upper)
        below[upper].append(lower)
    layers: list[list[int]] = [[] for _ in range(max(depths) + 1)]
    for node, depth in enumerate(depths):
        layers[depth].append(node)
    layers = _untangled(layers, above, below)
    widths = [max(label.width + 2 * _PAD, 26) for label in labels] + [0.0] * (len(depths) - len(labels))
    xs = _places(layers, widths, above, below)
    height = max(label.height for label in labels) + _PAD
    tops = [0.0]
    for layer in layers:  # Edges that go far sideways get more room to fall.
        reach = max((abs(xs[node] - xs[child]) for node in layer for child in below[node]), default=0)
        tops.append(tops[-1] + height + max(_DROP, min(reach / 5, 4 * _DROP)))

    def port(node: int, other: int, links: Links) -> float:
        """Edges meet a node side by side, so that their heads stay apart."""
        order = sorted(links[node], key=xs.__getitem__)
        return xs[node] + (order.index(other) - (len(order) - 1) / 2) * min(12, max(widths[node] - 12, 0) / len(order))

    for route in routes:
        points: list[Point] = []
        for upper, lower in pairwise(route):
            points += [(port(upper, lower, below), tops[depths[upper]] + height)]
            points += [(port(lower, upper, above), tops[depths[lower]])]
        scene.add(*_arrow(points))
    for node, label in enumerate(labels):
        paint = (TINT, ACCENT) if node in graph.marked else (_OBSERVED if node in graph.observed else PAPER, INK)
        scene.add(Box(xs[node] - widths[node] / 2, tops[depths[node]], widths[node], height, *paint, 8))
        scene.write(label, xs[node], tops[depths[node]] + height / 2)


def _arrow(points: Sequence[Point]) -> tuple[Line, Line]:
    (x0, y0), (x, y) = points[-2:]
    dx, dy = (part / hypot(x - x0, y - y0) for part in (x - x0, y - y0))
    neck = (x - 6 * dx, y - 6 * dy)
    head = [(x, y), (neck[0] - 2.3 * dy, neck[1] + 2.3 * dx), (neck[0] + 2.3 * dy, neck[1] - 2.3 * dx)]
    return Line([*points[:-1], neck], GREY, 0.8), Line(head, None, fill=GREY)
