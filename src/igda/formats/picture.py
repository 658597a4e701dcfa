"""A graph as a PNG or SVG picture. All lengths are in points."""

import io
import logging
import math
import textwrap
import warnings
from itertools import pairwise
from typing import Any, Literal

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from igda.formats.layout import Layout, Point, layered
from igda.formats.marked import Attributes, sign_in
from igda.graphs.arrays import Floats
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError
from igda.graphs.scales import WHY_UNDER_HALF, percent
from igda.graphs.variables import Edge

MAX_EDGES = 2_000
MOST_EDGES_LABELLED = 80

_log = logging.getLogger(__name__)

_FONT_SIZE, _LINE_HEIGHT, _LETTERS_A_LINE, _MOST_LINES = 10, 12, 18, 5
_PADDING, _LAYER_GAP, _ROW_GAP, _MARGIN, _HEAD = 6, 60, 14, 20, 6
_DPI, _MOST_PIXELS, _LONGEST_SIDE = 150, 40_000_000, 30_000
_INK, _FILL, _INHIBITING = "#1f2d3d", "#eef3f8", "#b3261e"
_PREDICTED: dict[str, Any] = {"color": "#6b7f94", "linestyle": (0, (4, 2.5)), "linewidth": 1.0}
_SETTLED: dict[str, Any] = {"color": _INK, "linestyle": "solid", "linewidth": 1.2}
_CHANCE: dict[str, Any] = {"size": 7, "color": _INK, "ha": "center", "va": "center"}
_CHANCE["bbox"] = {"fc": "white", "ec": "none", "pad": 0.6}

_Port = tuple[float, list[str], Edge, int]
_Head = Literal["arrow", "bar", "hollow arrow"]
_HEADS: dict[int, _Head] = {1: "arrow", -1: "bar", 0: "hollow arrow"}
_MEANINGS = {1: "activates", -1: "inhibits", 0: "sign unknown"}
_BAR_GAP, _MOST_HEADS_APART, _LEGEND_STEP = 3, 8, 78
# Names are not formulas; they stay text in SVG; and one graph always gives the same file.
_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "igda",
}


def render_png(graph: DescribedGraph, attributes: Attributes) -> bytes:
    return _render(graph, attributes, "png")


def render_svg(graph: DescribedGraph, attributes: Attributes) -> bytes:
    return _render(graph, attributes, "svg")


def _render(graph: DescribedGraph, attributes: Attributes, format: str) -> bytes:
    if len(graph.edges) > MAX_EDGES:
        raise IgdaError(
            f"{len(graph.edges):,} edges are too many to draw: the limit is {MAX_EDGES:,}. "
            "Export graphml, and open it in a graph viewer."
        )
    content = io.BytesIO()
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure = _figure(graph, attributes)
        width, height = figure.get_size_inches()
        dpi = min(_DPI, (_MOST_PIXELS / width / height) ** 0.5, _LONGEST_SIDE / max(width, height))
        figure.savefig(content, format=format, dpi=dpi, metadata={"Date": None})
    if format == "png" and any("missing from" in str(warning.message) for warning in caught):
        _log.warning("The font lacks some letters of the names. An SVG will show them.")
    return content.getvalue()


def _figure(graph: DescribedGraph, attributes: Attributes) -> Figure:
    labels = {
        name: textwrap.wrap(name, _LETTERS_A_LINE, max_lines=_MOST_LINES, placeholder="…")
        for name in graph.names
    }
    lines = [line for label in labels.values() for line in label]
    signs = {edge: sign_in(attributes[edge]) for edge in graph.edges}
    is_signed = any(signs.values())
    text_height = max(map(len, labels.values()), default=1) * _LINE_HEIGHT + 2 * _PADDING
    unscaled = layered(list(labels), graph.edges)
    box = (
        max(map(_text_width, lines), default=0) + 2 * _PADDING,
        max(text_height, _room_for_heads(unscaled) if is_signed else 0),
    )
    layout = _scaled(unscaled, box)
    predicted = {edge for edge in graph.edges if attributes[edge].get("status") == "predicted"}
    chances = {
        edge: float(chance)
        for edge in graph.edges
        if 0 < float(chance := attributes[edge].get("probability", 0)) < 1
        and len(graph.edges) <= MOST_EDGES_LABELLED
    }
    note = textwrap.wrap(WHY_UNDER_HALF, 60) if min(chances.values(), default=1) < 0.5 else []
    figure, axes = _canvas(layout, box, bool(predicted) + is_signed, note)
    routes = _with_ports(layout, box[1])
    _write_chances(axes, chances, routes, box[0])
    for edge, route in routes.items():
        head = _HEADS[signs[edge]] if is_signed else "arrow"
        _draw_edge(axes, route, box[0], head, _PREDICTED if edge in predicted else _SETTLED)
    for name, (x, y) in layout.positions.items():
        corner = (x - box[0] / 2, y - box[1] / 2)
        outline = "round,pad=0,rounding_size=5"
        axes.add_artist(FancyBboxPatch(corner, *box, outline, fc=_FILL, ec=_INK, lw=0.8))
        axes.text(x, y, "\n".join(labels[name]), size=_FONT_SIZE, ha="center", va="center")
    if predicted:
        samples = [Line2D([], [], **_SETTLED), Line2D([], [], **_PREDICTED)]
        meanings = ["confirmed or required", "predicted"]
        figure.legend(samples, meanings, loc="lower left", ncols=2, frameon=False, fontsize=9)
    if is_signed:
        _explain_heads(axes, {1, -1, *signs.values()}, above_a_legend=bool(predicted))
    return figure


def _write_chances(
    axes: Axes, chances: dict[Edge, float], routes: dict[Edge, list[Point]], box_width: float
) -> None:
    """Each goes on its edge where it is clearest of the other edges and their numbers."""
    curves = {edge: _points_along(route, box_width) for edge, route in routes.items() if chances}
    written: list[Point] = []
    for edge, chance in chances.items():
        others = [point for other in curves if other != edge for point in curves[other]]
        places = curves[edge][2:-2]
        room = np.minimum(_gaps(places, others), _gaps(places, written) - _FONT_SIZE / 2)
        from_the_middle = abs(np.linspace(-1, 1, len(places)))
        written.append(places[np.argmax(np.minimum(room, _HEAD) - from_the_middle)])
        axes.text(*written[-1], percent(chance), **_CHANCE)


def _points_along(route: list[Point], box_width: float) -> list[Point]:
    """On the curves that `_draw_edge` draws between layers."""
    half = math.copysign(box_width / 2, route[-1][0] - route[0][0])
    return [
        (
            x + half + (next_x - x - 2 * half) * (1.5 * t - 1.5 * t**2 + t**3),
            y + (next_y - y) * (3 * t**2 - 2 * t**3),
        )
        for (x, y), (next_x, next_y) in pairwise(route)
        for t in np.linspace(0.05, 0.9, 12)
    ]


def _gaps(places: list[Point], others: list[Point]) -> Floats:
    """From each place to the nearest of the others. A number is wider than it is high."""
    apart = abs(np.reshape(places, (-1, 1, 2)) - np.reshape(others, (1, -1, 2))) / (2, 1)
    return np.asarray(apart.max(axis=2).min(axis=1, initial=np.inf))


def _room_for_heads(layout: Layout) -> float:
    """Arrowheads may overlap, but bars that do cannot be told apart."""
    most = max(map(len, _sides(layout)))
    return min(most, _MOST_HEADS_APART) * (_HEAD + 1) + _PADDING


def _explain_heads(axes: Axes, signs: set[int], *, above_a_legend: bool) -> None:
    left, y = axes.get_xlim()[0] + 8, axes.get_ylim()[0] - 13 - above_a_legend * _MARGIN
    for position, sign in enumerate(sign for sign in _MEANINGS if sign in signs):
        x = left + position * _LEGEND_STEP
        _draw_edge(axes, [(x, y), (x + 20, y)], 0, _HEADS[sign], _SETTLED)
        axes.text(x + 25, y, _MEANINGS[sign], size=9, va="center")


def _text_width(line: str) -> float:
    font = FontProperties(size=_FONT_SIZE)
    return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]


def _scaled(layout: Layout, box: Point) -> Layout:
    # Steep edges run together, so a tall graph gets wider gaps.
    climbs = [abs(a[1] - b[1]) for route in layout.routes.values() for a, b in pairwise(route)]
    row = box[1] + _ROW_GAP
    column = box[0] + max(_LAYER_GAP, max(climbs, default=0) * row / 2.5)
    return Layout(
        {name: (x * column, y * row) for name, (x, y) in layout.positions.items()},
        {edge: [(x * column, y * row) for x, y in route] for edge, route in layout.routes.items()},
    )


def _canvas(layout: Layout, box: Point, legend_rows: int, note: list[str]) -> tuple[Figure, Axes]:
    points = [*layout.positions.values(), *(p for route in layout.routes.values() for p in route)]
    left, top = -box[0] / 2 - _MARGIN, -box[1] / 2 - _MARGIN
    width = max((x for x, _ in points), default=0) - 2 * left
    height = max((y for _, y in points), default=0) - 2 * top
    if legend_rows or note:
        width, height = max(width, 260), height + legend_rows * _MARGIN
    top, height = top - len(note) * _LINE_HEIGHT, height + len(note) * _LINE_HEIGHT
    figure = Figure(figsize=(width / 72, height / 72))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(left, left + width), ylim=(top + height, top))
    axes.set_axis_off()
    axes.text(left + 8, top + 6, "\n".join(note), size=7.5, color=_INK, va="top")
    return figure, axes


def _sides(layout: Layout) -> list[list[_Port]]:
    """For each side of each box, the edges that start or end there."""
    sides: dict[tuple[str, bool], list[_Port]] = {}
    for edge, route in layout.routes.items():
        for name, end, next_to in ((edge.source, 0, 1), (edge.target, -1, -2)):
            side = sides.setdefault((name, route[next_to][0] > route[end][0]), [])
            side.append((route[next_to][1], sorted(edge), edge, end))
    return list(sides.values())


def _with_ports(layout: Layout, box_height: float) -> dict[Edge, list[Point]]:
    """Spread the edges along each side of a box, so that their arrowheads stay apart."""
    routes = {edge: list(route) for edge, route in layout.routes.items()}
    for side in _sides(layout):
        step = min(_HEAD + 1, (box_height - _PADDING) / len(side))
        for order, (*_, edge, end) in enumerate(sorted(side)):
            x, y = routes[edge][end]
            routes[edge][end] = (x, y + (order - (len(side) - 1) / 2) * step)
    return routes


def _draw_edge(
    axes: Axes, route: list[Point], box_width: float, head: _Head, style: dict[str, Any]
) -> None:
    """Level within each layer, so that it crosses no box, and curved between layers."""
    forward = 1 if route[-1][0] > route[0][0] else -1
    half = forward * box_width / 2
    tip_x, tip_y = route[-1][0] - half, route[-1][1]
    base = tip_x - forward * (_BAR_GAP if head == "bar" else _HEAD)
    points: list[Point] = []
    codes = []
    for (x, y), (next_x, next_y) in pairwise(route):
        start, end = x + half, base if next_x == route[-1][0] else next_x - half
        middle = (start + end) / 2
        codes += [Path.LINETO if points else Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4]
        points += [(start, y), (middle, y), (middle, next_y), (end, next_y)]
    axes.add_artist(PathPatch(Path(points, codes), fill=False, **style))
    corners = [(base, tip_y - _HEAD / 2.4), (base, tip_y + _HEAD / 2.4)]
    color = style["color"]
    if head == "bar":
        ends = [(base, tip_y - _HEAD / 2), (base, tip_y + _HEAD / 2)]
        axes.add_artist(Polygon(ends, closed=False, fill=False, color=_INHIBITING, linewidth=1.5))
    elif head == "hollow arrow":
        axes.add_artist(Polygon([(tip_x, tip_y), *corners], fc="white", ec=color, linewidth=0.8))
    else:
        axes.add_artist(Polygon([(tip_x, tip_y), *corners], color=color, linewidth=0))
