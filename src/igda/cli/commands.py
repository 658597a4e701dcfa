"""One function for each command: it calls the library and prints."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from igda import bundled
from igda.agents import spending
from igda.agents.parts import Parts
from igda.agents.record.calls import CallFilter
from igda.agents.record.changes import check_limits
from igda.agents.settings import Settings
from igda.cli import render
from igda.cli.flags import given
from igda.cli.parser import DEFAULT_ROUNDS
from igda.cli.progress import TerminalObserver
from igda.cli.terminal import say, show, show_either, show_json
from igda.formats.files import File
from igda.formats.graph_formats import find_graph
from igda.graphs.errors import IgdaError, quoted
from igda.graphs.experiments import Perturbation
from igda.graphs.outcomes import WORDS
from igda.graphs.variables import Edge, Variable, as_variables, tidy_name
from igda.inputs import Interventions, ResultsLike, as_file, as_path, variables_from
from igda.study import Study
from igda.tools import KnownGraph, Person, ToolLike

_OTHERS = "others"


def run(args: Namespace) -> None:
    settings = Settings().changed(given(args, Settings))
    check_limits(Parts().method(settings.method), args.rounds, args.target)
    file = as_file(bundled.graph_file(args.graph))
    truth = None if args.human or args.interventions else find_graph(file)
    if truth and settings.hold > 1 and bundled.is_pathway(args.graph):
        raise IgdaError("A pathway was recorded with one variable held at most. Use --hold 1.")
    tool: ToolLike = Person()
    if args.interventions:
        tool = Interventions(args.interventions, variables_from(file).variables)
        say(tool.summary())
    with _observer(args) as observer:
        study = _create(args, args.graph, file, observer)
        if args.dry_run:
            say("The updates depend on the results, so they are not part of this estimate.")
            _report_estimate(args, study)
            return
        if truth:
            tool = bundled.lab(args.graph, truth, study.settings.error_rate, study.settings.seed)
        if isinstance(tool, Person) and not args.study:
            say("Your answers are not saved. To keep them, add --study FILE.")
        has_an_end = (args.rounds, args.target, study.settings.budget) != (None, None, None)
        rounds = args.rounds if has_an_end else DEFAULT_ROUNDS
        study.run(tool, None if rounds is None else max(rounds - study.round + 1, 0), args.target)
    session = render.session(study, tool if isinstance(tool, KnownGraph) else None)
    show_either(args.json, session, render.session_text(session))


def start(args: Namespace) -> None:
    file = as_file(bundled.graph_file(args.variables))
    with _observer(args) as observer:
        study = _create(args, args.variables, file, observer)
    say(render.kind(study.settings))
    _report_change(args, study, f"Started {args.study}.")


def ask(args: Namespace) -> None:
    with _changing(args) as study:
        experiments = study.ask()
    if args.dry_run:
        _report_estimate(args, study)
        return
    if args.sheet:
        study.write_sheet(args.sheet)
        wrote = render.count(len(experiments), "experiment")
        column = "result" if study.settings.experiments == "edge" else "reading"
        say(
            f"Wrote {wrote} to {args.sheet}." + f" Fill in the {column} column." * bool(experiments)
        )
        if standing := spending.ending(study.state) or spending.of(study.state):
            say(str(standing))
    if args.json or not args.sheet:
        rows = [{**row, "round": study.round} for row in spending.priced(study.state)]
        show_either(args.json, rows, render.experiments(study.state, rows))


def tell(args: Namespace) -> None:
    with _changing(args) as study:
        told = _told(args, study.variables)
        new = study.tell(told, replace=args.replace, repeat=args.repeat, note=args.note)
    _report_change(args, study, f"Recorded {render.count(new, 'new result')}.")


def withdraw(args: Namespace) -> None:
    if len(args.pair) != (0 if (experiment := _perturbation(args)) else 2):
        raise IgdaError("Give SOURCE TARGET, or a perturbation with --lower or --raise.")
    study = Study.open(args.study)
    study.withdraw(experiment or Edge(*args.pair))
    study.weighed()
    show_either(args.json, study.status() if args.json else None, "Withdrew the result.")


def close(args: Namespace) -> None:
    with _changing(args) as study:
        study.close_round()
    _report_change(args, study, "Closed the round.")


def amend(args: Namespace) -> None:
    variables: list[Variable] = variables_from(args.variables).variables if args.variables else []
    variables = as_variables([*variables, *(args.variable or [])])
    unset = [name.replace("-", "_") for name in args.unset]
    settings = {name: getattr(Settings(), name, None) for name in unset} | given(args, Settings)
    with _observer(args) as observer:
        study = Study.open(args.study, observer=observer, dry_run=args.dry_run)
        files = {"knowledge": args.knowledge, "costs": args.costs, "data": args.data}
        study.amend(variables=variables, **files, **settings)
        study.weighed()
    if args.dry_run:
        _report_estimate(args, study)
        return
    show_either(args.json, study.settings, render.settings(study.settings))


def status(args: Namespace) -> None:
    report = Study.open(args.study).status()
    show_either(args.json, report, render.status(report))


def why(args: Namespace) -> None:
    report = Study.open(args.study).why(args.source, args.target)
    show_either(args.json, report, render.why(report))


def trace(args: Namespace) -> None:
    study, wanted = Study.open(args.study), given(args, CallFilter)
    calls = study.trace(**wanted)
    if args.json:
        show_json(list(calls))
        return
    shown = 0
    for shown, call in enumerate(calls, 1):
        if args.full or "id" in wanted:
            show(render.call_in_full(call))
        else:
            show(render.call_in_brief(call, header=shown == 1))
    if not shown:
        say(f"No model call matches. The judge: {study.status().judge}.")


def export(args: Namespace) -> None:
    study = Study.open(args.study)
    removed = study.export(args.file, args.format, dag=args.dag)
    cycles = [] if args.dag else study.cycles()
    report = {"file": args.file, "removed": removed, "cycles": cycles}
    show_either(args.json, report, render.export(args.file, removed, cycles))


def save_thread(args: Namespace) -> None:
    report = Study.from_thread(args.thread, args.study).status()
    show_either(args.json, report, f"Saved the thread as {args.study}.")


def serve(args: Namespace) -> None:
    from igda import server

    at_a_terminal = sys.stdout.isatty() and not args.no_browser
    server.serve(as_path(args.study), args.port, given(args, Settings), open_browser=at_a_terminal)


def graphs(args: Namespace) -> None:
    if args.name:
        graph = bundled.graph(args.name)
        credit = {"domain": graph.domain, **graph.provenance}
        show_either(args.json, credit, "\n".join(f"{key}: {text}" for key, text in credit.items()))
        return
    rows = [
        {
            "name": name,
            "variables": len(graph.variables),
            "edges": len(graph.edges),
            "priors": bundled.recordings(name),
            "domain": graph.domain,
        }
        for name in bundled.names()
        for graph in [bundled.graph(name)]
    ]
    show_either(args.json, rows, render.graphs(rows))


def _perturbation(args: Namespace) -> Perturbation | None:
    if args.held and not (args.down or args.up):
        raise IgdaError("--held belongs to a perturbation. Add --lower NAME or --raise NAME.")
    name = args.down or args.up
    return Perturbation(name, "down" if args.down else "up", args.held) if name else None


def _told(args: Namespace, variables: Sequence[Variable]) -> ResultsLike:
    match _perturbation(args), args.results:
        case None, [sheet]:
            return str(sheet)
        case None, [source, target, word]:
            return {(source, target): word}
        case None, _:
            raise IgdaError(
                "Give a sheet, or SOURCE TARGET RESULT, or --lower NAME with readings such as "
                "ERK=down. Quote a name that has spaces."
            )
        case experiment, [word] if word.casefold() in WORDS[None]:
            return {experiment: None}
    readings: dict[str, str] = {}
    for text in args.results:
        name, _, reading = text.rpartition("=")
        if not name or readings.setdefault(tidy_name(name), reading) != reading:
            raise IgdaError(f"Give each reading once, as in ERK=down. {quoted(text)} does not fit.")
    is_a_variable = any(each.name == _OTHERS for each in variables)
    others = None if is_a_variable else readings.pop(_OTHERS, None)
    rest = {each.name: others for each in variables if each.can_read and others}
    return {_perturbation(args): rest | readings}


def _create(args: Namespace, variables: str, file: File, observer: TerminalObserver) -> Study:
    # Before anything is paid for, so that a header read as a name shows.
    say(render.variables(variables_from(file).variables))
    return Study.create(
        args.study,
        file,
        prior=args.prior and bundled.prior_file(args.prior, variables),
        knowledge=args.knowledge,
        costs=args.costs,
        data=args.data,
        observer=observer,
        dry_run=args.dry_run,
        **given(args, Settings),
    )


@contextmanager
def _observer(args: Namespace) -> Iterator[TerminalObserver]:
    observer = TerminalObserver(confirm=not args.yes)
    try:
        yield observer
    finally:
        observer.clear()


@contextmanager
def _changing(args: Namespace) -> Iterator[Study]:
    with _observer(args) as observer:
        study = Study.open(
            args.study, observer=observer, dry_run=args.dry_run, **given(args, Settings)
        )
        yield study
        if not args.dry_run:
            study.weighed()  # now, so that the commands which read stay quick


def _report_estimate(args: Namespace, study: Study) -> None:
    show_either(
        args.json,
        study.estimate,
        f"{study.estimate or 'The next step calls no model.'} Nothing was saved.",
    )


def _report_change(args: Namespace, study: Study, done: str) -> None:
    if args.dry_run:
        _report_estimate(args, study)
    elif args.json:
        show_json(study.status())
    else:
        study.advance()
        show(f"{done} {render.whats_next(study.state)}")
