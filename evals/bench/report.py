"""Writes a sweep's tables, figures and drawings, and one page that holds them all."""

import base64
from collections.abc import Iterable, Mapping
from importlib.resources import files

import jinja2

from igda.evals.bench import figures, summary
from igda.evals.bench.folder import Folder, write
from igda.evals.bench.sweep import Sweep
from igda.formats import picture
from igda.formats.spreadsheet_text import inert
from igda.formats.tables import as_text
from igda.graphs.cycles import cycles
from igda.graphs.described import DescribedGraph


def write_all(sweep: Sweep, folder: Folder) -> None:
    results = (
        {
            "graph": run.graph,
            "method": str(run.contender),
            "seed": run.seed,
            **round_.model_dump(),
            "judge": run.judge,
        }
        for run in sweep.runs
        for round_ in run.rounds
    )
    write(folder.root / "results.csv", _csv(results))
    write(folder.root / "summary.csv", _csv(r.model_dump() for r in summary.seed_means(sweep.runs)))
    template = files(__package__).joinpath("report.html").read_text("utf-8")
    page = jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined).render(
        options=sweep.options.model_dump_json(exclude_defaults=True, indent=2),
        judges=summary.judges(sweep.runs),
        overall=summary.overall(sweep.runs),
        details=summary.by_graph_and_method(sweep.runs),
        guesses=summary.first_guesses(sweep.guesses),
        figures=[(kind, _figure(kind, sweep, folder)) for kind in figures.KINDS],
        graphs=[(graph, cycles(graph.edges), _drawing(graph, folder)) for graph in sweep.graphs],
    )
    write(folder.report, page)


def _csv(rows: Iterable[Mapping[str, object]]) -> str:
    def cell(value: object) -> object:
        if isinstance(value, str):
            return inert(value.strip())
        return round(value, 6) + 0 if isinstance(value, float) else value

    listed = list(rows)
    return as_text([list(listed[0]), *(list(map(cell, row.values())) for row in listed)])


def _figure(kind: figures.Kind, sweep: Sweep, folder: Folder) -> str | None:
    path = folder.root / "figures" / f"{kind.name}.png"
    if (content := figures.render(kind, sweep.runs)) is None:
        path.unlink(missing_ok=True)  # an earlier sweep's would pass for this one's
        return None
    write(path, content)
    return _inline(content, "image/png")


def _drawing(graph: DescribedGraph, folder: Folder) -> str | None:
    if len(graph.edges) > picture.MAX_EDGES:
        return None
    content = picture.render_svg(graph, {edge: {} for edge in graph.edges})
    write(folder.root / "graphs" / f"{graph.name}.svg", content)
    return _inline(content, "image/svg+xml")


def _inline(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
