"""`igda bench`: its flags, and what it prints. The sweep is imported only when it runs."""

import tempfile
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, get_origin

from igda.agents.settings import Settings
from igda.cli.flags import flags_from, given
from igda.cli.progress import TerminalObserver
from igda.cli.terminal import say, show_either, table
from igda.evals.bench.options import SET_BY_THE_SWEEP, Options
from igda.graphs.errors import IgdaError, validating

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from igda.evals.bench.folder import Folder


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FOLDER", help="Write here, or go on with what is here.")
    measure = parser.add_mutually_exclusive_group()
    measure.add_argument(
        "--savings",
        action="store_true",
        help="Only print how many experiments calibrated saves against static. --out is optional.",
    )
    measure.add_argument(
        "--data",
        nargs="*",
        metavar="[GRAPH=]FILE",
        help="Only print how many experiments observational rows save: sampled ones, and those of "
        "any BIF files or real tables. --methods pc git adds rivals.",
    )
    measure.add_argument(
        "--interventions",
        nargs="*",
        metavar="[GRAPH=]BIF",
        help="Only print the error rates of answers from sampled interventional rows.",
    )
    parser.add_argument("--dry-run", action="store_true", help="Only estimate the model calls.")
    parser.add_argument("--yes", action="store_true", help="Do not ask before a large paid sweep.")
    parser.add_argument("--langsmith", metavar="DATASET", help="Log the sweep to this dataset.")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, metavar="N", help="Processes (default: one a core).")
    where.add_argument("--dask", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")

    sweep = parser.add_argument_group("what to run")
    not_text = ["settings"]
    for name, field in Options.model_fields.items():
        add = partial(sweep.add_argument, f"--{name.replace('_', '-')}", help=field.description)
        if field.annotation is bool:
            add(action="store_true", default=SUPPRESS)
        elif get_origin(field.annotation) is list:
            add(action="extend", nargs="+", default=SUPPRESS, metavar=name.split("_")[-1].upper())
        else:
            continue
        not_text.append(name)
    flags_from(Options, sweep, not_text)
    flags_from(Settings, parser.add_argument_group("settings of each study"), SET_BY_THE_SWEEP)


def run(args: Namespace) -> None:
    if args.savings:
        _savings(args)
    elif args.data is not None:
        _data(args)
    elif args.interventions is not None:
        _interventions(args)
    else:
        _sweep(args)


def _sweep(args: Namespace) -> None:
    from igda.evals.bench import report, summary, sweep

    if not args.out and not args.dry_run:
        raise IgdaError("Name a folder for the results: --out FOLDER.")
    options = _options(args)
    with _folder(args) as folder:
        if args.dry_run:
            ahead = sweep.workload(options, folder)
            show_either(args.json, ahead, "\n".join(map(str, [ahead, *ahead.estimates])))
            return
        with _working(args) as (executor, observer):
            done = sweep.run(options, folder, executor, observer)
        report.write_all(done, folder)
    text = "\n".join([table(*summary.overall(done.runs)), "", *summary.judges(done.runs)])
    show_either(
        args.json, {"report": folder.report, "standings": summary.standings(done.runs)}, text
    )
    say(f"Wrote {folder.report}, with results.csv and the figures beside it.")
    if args.langsmith:
        from igda.evals.bench import langsmith_log

        say(f"Logged to LangSmith: {', '.join(langsmith_log.log(done.runs, args.langsmith))}.")


def _savings(args: Namespace) -> None:
    from igda.evals.bench import savings

    options = _fixed_options(args, "--savings")
    with _folder(args) as folder, _working(args) as (executor, observer):
        rows = savings.measure(options, folder, executor, observer)
    needs, forecasts = savings.tables(rows)
    parts = (
        "The share of pairs tested to hold F1 0.9 (and the area above the F1 curve):",
        table(*needs),
        "The expected F1 of calibrated: its mean error, and how often its interval held the F1:",
        table(*forecasts),
        "\n".join(f"Judge for {row.prior}: {row.judge}" for row in rows),
    )
    show_either(args.json, rows, "\n\n".join(parts))


def _data(args: Namespace) -> None:
    from igda.evals.bench import data_savings

    options = _fixed_options(args, "--data")
    with _folder(args) as folder, _working(args) as (executor, observer):
        rows = data_savings.measure(options, args.data, folder, executor, observer)
    judges = dict.fromkeys(row.judge for row in rows if row.method == data_savings.OURS)
    parts = (
        "F1 before any experiment, and the share of pairs tested to hold F1 0.9:",
        *(table(*each) for each in data_savings.tables(rows)),
        f"Judge: {'; '.join(judges)}",
    )
    show_either(args.json, rows, "\n\n".join(parts))


def _interventions(args: Namespace) -> None:
    from igda.evals.bench import data_errors

    options = _fixed_options(args, "--interventions")
    with _working(args) as (executor, observer):
        rows = data_errors.measure(options, args.interventions, executor, observer)
    title = "The percentages answered present / absent / inconclusive, by what a pair truly is:"
    show_either(args.json, rows, f"{title}\n\n{table(*data_errors.table(rows))}")


def _fixed_options(args: Namespace, measure: str) -> Options:
    from igda.evals.bench.savings import DEFAULTS

    if args.dry_run or args.langsmith:
        raise IgdaError(f"{measure} calls no model, and takes neither --dry-run nor --langsmith.")
    return _options(args, **DEFAULTS)


def _options(args: Namespace, **defaults: float) -> Options:
    own = given(args, Options)
    settings = {name: value for name, value in given(args, Settings).items() if name not in own}
    with validating("Options"):
        return Options.model_validate(defaults | own | {"settings": Settings().changed(settings)})


@contextmanager
def _folder(args: Namespace) -> Iterator["Folder"]:
    from igda.evals.bench.folder import Folder
    from igda.inputs import as_path

    with ExitStack() as stack:
        root = args.out or stack.enter_context(tempfile.TemporaryDirectory())
        yield Folder(as_path(root).absolute())


@contextmanager
def _working(args: Namespace) -> Iterator[tuple["Executor", TerminalObserver]]:
    from igda.evals.bench import workers

    observer = TerminalObserver(confirm=not args.yes)
    place = workers.on_dask(args.dask) if args.dask else workers.on_this_machine(args.workers)
    try:
        with place as executor:
            yield executor, observer
    finally:
        observer.clear()
