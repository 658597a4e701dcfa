"""A study as a notebook shows it. There is no script, so it survives on GitHub and nbviewer."""

import base64
from collections.abc import Iterable
from html import escape

from igda.agents.record.state import StudyState
from igda.graphs.described import DescribedGraph
from igda.page.placement import strongest_edges
from igda.reports import exports, status

MOST_EDGES = 80
_MOST_VARIABLES = 50
_MOST_EXPERIMENTS = 10
_MOST_LISTED = 3


def html(title: str, state: StudyState, report: status.Status) -> str:
    parts = (
        f"<p><strong>{escape(title)}</strong>: {escape(_summary(report))}</p>",
        f"<p>{escape(report.warning)}</p>" if report.warning else "",
        _picture(state) if report.edges else "",
        _surprising(report),
        _unresolved(report),
        _experiments(state),
    )
    return f"<div>{''.join(parts)}</div>"


def _summary(report: status.Status) -> str:
    facts = [
        f"round {report.round}",
        f"{report.variables:,} variables",
        f"edges in the graph: {report.edges:,}",
    ]
    if report.perturbations or report.experiments == "perturbation":
        facts.append(f"perturbations: {report.perturbations:,}")
    if (tested := report.present + report.absent) or report.experiments == "edge":
        facts.append(f"{tested:,} of {report.pairs:,} pairs tested")
    if report.expected:
        f1 = report.expected.f1
        facts.append(f"expected F1 {f1.mean:.2f} ({f1.low:.2f} to {f1.high:.2f})")
    facts.append(f"judge: {report.judge}")
    if report.due:
        facts.append(f"unfinished: {report.due.replace('_', ' ')}, which ask() finishes")
    return " · ".join(facts)


def _picture(state: StudyState) -> str:
    from igda.formats.picture import render_svg

    whole, attributes = exports.for_a_file(state)
    edges = strongest_edges(state.belief, MOST_EDGES)
    variables = whole.variables
    if len(variables) > _MOST_VARIABLES:
        joined = {name for edge in edges for name in edge}
        variables = [variable for variable in variables if variable.name in joined]
    svg = base64.b64encode(render_svg(DescribedGraph(variables=variables, edges=edges), attributes))
    image = (
        f'<img alt="The predicted graph" style="max-width: 100%; background: white" '
        f'src="data:image/svg+xml;base64,{svg.decode()}">'
    )
    if len(edges) == len(whole.edges):
        return image
    return (
        f"{image}<p>These are the {len(edges)} most certain of {len(whole.edges):,} edges. "
        "<code>igda serve</code> shows them all.</p>"
    )


def _surprising(report: status.Status) -> str:
    items = "".join(f"<li>{escape(str(each))}</li>" for each in report.surprising[:_MOST_LISTED])
    lead = "<p>Worth repeating, and telling with <code>repeat=True</code>:</p>"
    return f"{lead}<ul>{items}</ul>" if items else ""


def _unresolved(report: status.Status) -> str:
    if not (hidden := report.unresolved):
        return ""
    items = "".join(f"<li>{escape(str(each))}</li>" for each in hidden[:_MOST_LISTED])
    rest = " <code>status()</code> lists them all." if hidden[_MOST_LISTED:] else ""
    lead = f"Edges that no allowed experiment can settle: {len(hidden):,}."
    return f"<p>{lead}{rest}</p><ul>{items}</ul>"


def _experiments(state: StudyState) -> str:
    if not (experiments := state.open_experiments()):
        return ""
    rows = [_row("th", ("Next experiment", "Reason"))]
    rows += [_row("td", (each.question, each.reason)) for each in experiments[:_MOST_EXPERIMENTS]]
    more = len(experiments) - _MOST_EXPERIMENTS
    rest = f"<p><code>ask()</code> gives {more:,} more.</p>" if more > 0 else ""
    return f"<table>{''.join(rows)}</table>{rest}"


def _row(tag: str, cells: Iterable[str]) -> str:
    inner = "".join(f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in cells)
    return f"<tr>{inner}</tr>"
