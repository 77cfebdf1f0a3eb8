"""Lays out charts. Sizes and coordinates are fractions of a chart's extent."""

from collections import Counter
from math import ceil, cos, pi, sin, sqrt
from typing import Any

from nerlib.analysis.dataset import Rows

_MAX_MONTHLY_BARS, _MAX_TICKS = 120, 12
# Trimmed from each end of a long timeline, so that a few wrong dates do not stretch its axis.
_OUTLIER_FRACTION = 0.005


def add_sizes(entities: Rows) -> Rows:
    """Return `entities` with a `size`, whose square is proportional to their `documents`."""
    max_count = max((entity["documents"] for entity in entities), default=1)
    return [entity | {"size": sqrt(entity["documents"] / max_count)} for entity in entities]


def build_timeline(months: Rows) -> Rows:
    """Return a bar for each of the sorted `months`, or for each year if there are too many."""
    counts = Counter({12 * row["year"] + row["month"] - 1: row["documents"] for row in months})
    if counts and max(counts) - min(counts) >= _MAX_MONTHLY_BARS:
        counts = _trim_outliers(counts)
    if not counts:
        return []
    step = 1 if max(counts) - min(counts) < _MAX_MONTHLY_BARS else 12
    starts = range(min(counts) // step * step, max(counts) + 1, step)
    heights = [sum(counts[start + month] for month in range(step)) for start in starts]
    tick_step = ceil(len(starts) / _MAX_TICKS)
    return [
        {
            "period": f"{start // 12}-{start % 12 + 1:02}" if step == 1 else str(start // 12),
            "documents": height,
            "size": height / max(heights),
            "tick": {0: "major", tick_step: "minor", 2 * tick_step: "minor"}.get(
                index % (3 * tick_step)
            ),
        }
        for index, (start, height) in enumerate(zip(starts, heights, strict=True))
    ]


def _trim_outliers(counts: Counter[int]) -> Counter[int]:
    margin, cumulative_count, trimmed_counts = _OUTLIER_FRACTION * counts.total(), 0, Counter[int]()
    for month, count in counts.items():
        if margin - count < cumulative_count <= counts.total() - margin:
            trimmed_counts[month] = count
        cumulative_count += count
    return trimmed_counts


def build_star(neighbors: Rows) -> Rows:
    """Return `neighbors` on two arcs around a center, strongest first, each with a `size`."""
    row_count, nodes = ceil(len(neighbors) / 2), []
    for index, neighbor in enumerate(add_sizes(neighbors)):
        row, column = divmod(index, 2)
        y = (2 * row + 1) / row_count - 1
        x = (2 * column - 1) * sqrt(1 - 0.8 * y * y)
        nodes.append(neighbor | {"x": x, "y": y})
    return nodes


def build_graph(edges: Rows) -> dict[str, Rows]:
    """Return `edges` and their nodes on a circle, in depth-first order so neighbors are close."""
    neighbors: dict[str, Rows] = {}
    for edge in edges:
        neighbors.setdefault(edge["subject"]["entity"], []).append(edge["object"])
        neighbors.setdefault(edge["object"]["entity"], []).append(edge["subject"])
    nodes: dict[str, dict[str, Any]] = {}
    stack = [edge["subject"] for edge in reversed(edges)]
    while stack:
        if (node := stack.pop())["entity"] not in nodes:
            angle = 2 * pi * len(nodes) / len(neighbors)
            position = {"x": cos(angle), "y": sin(angle), "angle": angle * 180 / pi}
            nodes[node["entity"]] = node | position
            stack += neighbors[node["entity"]]
    positioned_edges = [
        edge | {end: nodes[edge[end]["entity"]] for end in ("subject", "object")} for edge in edges
    ]
    return {"nodes": [*nodes.values()], "edges": positioned_edges}
