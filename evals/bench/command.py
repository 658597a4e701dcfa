"""`igda bench`: its flags, and what it prints. The rest is imported late, so --help is quick."""

import tempfile
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, get_origin

from igda.agents.settings import Settings
from igda.cli.flags import flags_from, given
from igda.cli.progress import TerminalObserver
from igda.cli.terminal import say, show_either, table
from igda.evals.bench.options import FIXED_DEFAULTS, SET_BY_THE_SWEEP, Options
from igda.graphs.errors import IgdaError, validating

if TYPE_CHECKING:
    from igda.evals.bench.folder import Folder


def main(argv: Sequence[str]) -> None:
    args = _parser().parse_args(argv)
    from igda.evals.bench import (
        advice,
        focusing,
        interventional,
        observational,
        perturbing,
        savings,
        sweep,
    )
    from igda.evals.bench.folder import Folder
    from igda.inputs import as_path

    with nullcontext(args.out) if args.out else tempfile.TemporaryDirectory() as root:
        folder = Folder(as_path(root).absolute())
        if args.savings:
            options = _fixed_options(args, "--savings", "judges", "prior")
            with _working(args) as (executor, observer):
                saved = savings.run(options, folder, executor, observer)
            show_either(args.json, saved, savings.as_text(saved))
        elif args.advice:
            options = _fixed_options(args, "--advice")
            with _working(args) as (executor, observer):
                advised = advice.run(options, args.advice, executor, observer)
            show_either(args.json, advised, advice.as_text(advised))
        elif args.data is not None:
            options = _fixed_options(args, "--data", "methods", "prior")
            with _working(args) as (executor, observer):
                rows = observational.run(options, args.data, folder, executor, observer)
            show_either(args.json, rows, observational.as_text(rows))
        elif args.interventions is not None:
            options = _fixed_options(args, "--interventions")
            with _working(args) as (executor, observer):
                rates = interventional.run(options, args.interventions, executor, observer)
            show_either(args.json, rates, interventional.as_text(rates))
        elif args.perturbations:
            options = _fixed_options(args, "--perturbations", "hold")
            with _working(args) as (executor, observer):
                figures = perturbing.run(options, args.perturbations, executor, observer)
            show_either(args.json, figures, perturbing.as_text(figures))
        elif args.focus_split:
            options = _fixed_options(args, "--focus", "hold", seeds=1, round_share=0.01)
            with _working(args) as (executor, observer):
                needs = focusing.run(options, args.focus_split, executor, observer)
            show_either(args.json, needs, focusing.as_text(needs))
        elif args.dry_run:
            ahead = sweep.workload(_options(args), folder)
            show_either(args.json, ahead, "\n".join(map(str, [ahead, *ahead.estimates])))
        else:
            _sweep(args, folder)


def _parser() -> ArgumentParser:
    parser = ArgumentParser("igda bench", description="Run the evaluation.", allow_abbrev=False)
    parser.add_argument("--json", action="store_true", help="Print the outcome as JSON.")
    parser.add_argument("--out", metavar="FOLDER", help="Write here, or go on with what is here.")
    fixed = parser.add_mutually_exclusive_group()
    fixed.add_argument(
        "--savings",
        action="store_true",
        help="Only print how many experiments calibrated saves against its rivals.",
    )
    fixed.add_argument(
        "--advice",
        nargs="?",
        const="edge",
        choices=["edge", "perturbation"],
        help="Only print how far the expected F1 and --target can be relied on, with that kind of "
        "experiment.",
    )
    fixed.add_argument(
        "--perturbations",
        nargs="?",
        const="reporting",
        choices=["reporting", "tuning"],
        help="Only print the F1 that perturbations reach, on the graphs of that split.",
    )
    fixed.add_argument(
        "--focus",
        dest="focus_split",  # `focus` would be taken for the setting
        nargs="?",
        const="reporting",
        choices=["reporting", "tuning"],
        help="Only print how many experiments a focus saves, on the graphs of that split.",
    )
    fixed.add_argument(
        "--data",
        nargs="*",
        metavar="[GRAPH=]FILE",
        help="Only print how many experiments observational rows save: sampled ones, and those of "
        "any BIF files or real tables. --methods pc git adds rivals.",
    )
    fixed.add_argument(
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

    what = parser.add_argument_group("what to run")
    not_text = ["settings"]
    for name, field in Options.model_fields.items():
        add = partial(what.add_argument, f"--{name.replace('_', '-')}", help=field.description)
        if field.annotation is bool:
            add(action="store_true", default=SUPPRESS)
        elif get_origin(field.annotation) is list:
            add(action="extend", nargs="+", default=SUPPRESS, metavar=name.split("_")[-1].upper())
        else:
            continue
        not_text.append(name)
    flags_from(Options, what, not_text)
    flags_from(Settings, parser.add_argument_group("settings of each study"), SET_BY_THE_SWEEP)
    return parser


def _sweep(args: Namespace, folder: "Folder") -> None:
    from igda.evals.bench import report, summary, sweep

    if not args.out:
        raise IgdaError("Name a folder for the results: --out FOLDER.")
    options = _options(args)
    with _working(args) as (executor, observer):
        done = sweep.run(options, folder, executor, observer)
    report.write_all(done, folder)
    rows = summary.overall(done.runs)
    lines = [table(list(rows[0]), [list(r.values()) for r in rows]), "", *summary.judges(done.runs)]
    outcome = {"report": folder.report, "standings": summary.seed_means(done.runs)}
    show_either(args.json, outcome, "\n".join(lines))
    say(f"Wrote {folder.report}, with results.csv and the figures beside it.")
    if args.langsmith:
        from igda.evals.bench import langsmith_log

        say(f"Logged to LangSmith: {', '.join(langsmith_log.log(done.runs, args.langsmith))}.")


def _fixed_options(args: Namespace, flag: str, *own_options: str, **defaults: float) -> Options:
    if args.dry_run or args.langsmith:
        raise IgdaError(f"{flag} calls no model, and takes neither --dry-run nor --langsmith.")
    options = _options(args, **FIXED_DEFAULTS | defaults)
    allowed = {"graphs", *FIXED_DEFAULTS, *own_options}
    chosen = options.model_dump(exclude_defaults=True)
    if others := {*chosen.pop("settings", {}), *chosen} - allowed:
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in sorted(allowed))
        raise IgdaError(f"{flag} is a fixed measure, which has no {min(others)}. It takes {flags}.")
    return options


def _options(args: Namespace, **defaults: float) -> Options:
    own = given(args, Options)
    settings = {name: value for name, value in given(args, Settings).items() if name not in own}
    with validating("Options"):
        return Options.model_validate(defaults | own | {"settings": Settings().changed(settings)})


@contextmanager
def _working(args: Namespace) -> Iterator[tuple[Executor, TerminalObserver]]:
    from igda.evals.bench import workers

    observer = TerminalObserver(confirm=not args.yes)
    place = workers.on_dask(args.dask) if args.dask else workers.on_this_machine(args.workers)
    try:
        with place as executor:
            yield executor, observer
    finally:
        observer.clear()
