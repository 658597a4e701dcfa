"""The commands and their flags."""

from argparse import ArgumentParser
from collections.abc import Collection

from igda.agents.record.calls import CallFilter
from igda.agents.settings import FIXED, Settings
from igda.cli.flags import flags_from

DEFAULT_ROUNDS = 10

_POSITIONALS = {
    "graph": "A bundled graph's name (see `igda graphs`), a graph file or a list of variables.",
    "variables": "A table, JSON, YAML, a plain list, a graph file or a bundled graph's name.",
    "study": "The study's file, such as lab.igda.",
    "source": "The cause. Put -- before a name that starts with a dash.",
    "target": "The effect.",
    "thread": "A JSON file with the thread's state, as a LangGraph server gives it.",
    "file": "The file to write.",
}


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="igda",
        description="Find which variables directly affect which, in few experiments.",
        epilog="Try: igda run asia",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *positionals: str, reports: bool = True) -> ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for positional in positionals:
            sub.add_argument(positional, metavar=positional.upper(), help=_POSITIONALS[positional])
        if reports:
            sub.add_argument("--json", action="store_true", help="Print the outcome as JSON.")
        return sub

    run = command(
        "run",
        "Run a whole session. A bundled graph or a graph file answers its own experiments; "
        "with only variables, you do.",
        "graph",
    )
    run.add_argument("--study", metavar="FILE", help="Save the study here, or go on with it.")
    run.add_argument(
        "--rounds",
        type=int,
        metavar="R",
        help=f"Stop when the study has done R rounds (default: {DEFAULT_ROUNDS}, unless it has a "
        "target or a budget).",
    )
    run.add_argument(
        "--target",
        type=float,
        metavar="F1",
        help="Stop at this expected F1, of the focus if there is one.",
    )
    who = run.add_mutually_exclusive_group()
    who.add_argument(
        "--interventions", metavar="FILE", help="Answer from perturbed and control rows."
    )
    who.add_argument(
        "--human", action="store_true", help="Answer at the terminal, even for a graph."
    )
    _starts(run)
    _starts(command("start", "Create a study and make its first guess.", "variables", "study"))

    ask = command("ask", "Show the open experiments.", "study")
    ask.add_argument("--sheet", metavar="FILE", help="Write them to a .csv, .tsv or .xlsx file.")
    _advances(ask)

    tell = command("tell", "Record results: a filled sheet, or one experiment.", "study")
    tell.usage = (
        "igda tell STUDY SHEET [options]\n"
        "       igda tell STUDY SOURCE TARGET RESULT [options]\n"
        "       igda tell STUDY (--lower | --raise) NAME [--held NAME] NAME=READING... [options]"
    )
    tell.add_argument(
        "results",
        nargs="+",
        metavar="RESULT",
        help="Of an edge test: present, activates, inhibits, absent or inconclusive. Of a "
        "perturbation: readings such as ERK=down (or up, changed, unchanged), or inconclusive. "
        "others=unchanged stands for every other variable that can be read.",
    )
    _names_a_perturbation(tell)
    again = tell.add_mutually_exclusive_group()
    again.add_argument("--replace", action="store_true", help="Correct earlier results.")
    again.add_argument(
        "--repeat",
        action="store_true",
        help="Count these beside earlier ones, even if they disagree.",
    )
    tell.add_argument("--note", default="", metavar="TEXT", help="Keep this with the results.")
    _advances(tell)

    withdraw = command("withdraw", "Take back an experiment's latest result.", "study")
    withdraw.usage = "igda withdraw STUDY (SOURCE TARGET | (--lower | --raise) NAME [--held NAME])"
    withdraw.add_argument("pair", nargs="*", metavar="SOURCE TARGET", help="Of an edge test.")
    _names_a_perturbation(withdraw)
    _advances(command("close", "End the round with the results so far.", "study"))

    amend = command("set", "Change settings, variables, knowledge, costs or data.", "study")
    amend.set_defaults(command="amend")
    amend.add_argument("--variables", metavar="FILE", help="Add or correct these variables.")
    amend.add_argument(
        "--variable",
        nargs=2,
        action="append",
        metavar=("NAME", "DESCRIPTION"),
        help="Add or correct one variable.",
    )
    amend.add_argument(
        "--unset", action="append", default=[], metavar="SETTING", help="Go back to its default."
    )
    _further_inputs(amend)
    _advances(amend)

    command("status", "Show where the study stands.", "study")
    command("why", "Show an edge's history.", "study", "source", "target")

    trace = command("trace", "List, filter and show prompts and replies.", "study")
    trace.add_argument("--full", action="store_true", help="Show whole prompts and replies.")
    flags_from(CallFilter, trace.add_argument_group("filters"))

    export = command("export", "Write the predicted graph, or a report to mail.", "study", "file")
    export.add_argument(
        "--format",
        metavar="F",
        help="json, csv, matrix, graphml, gml, dot, dagitty, sif, tetrad, png, svg or html "
        "(default: by the file's ending).",
    )
    export.add_argument("--dag", action="store_true", help="Remove weak edges to break cycles.")

    saving = command("save-thread", "Save a LangGraph thread as a study.", "thread", "study")
    saving.set_defaults(command="save_thread")

    serve = command("serve", "Open the study in a browser.", "study", reports=False)
    serve.add_argument("--port", type=int, default=0, metavar="N", help="Default: any free one.")
    serve.add_argument("--no-browser", action="store_true", help="Only print the address.")
    _settings(serve)

    commands.add_parser("bench", help="Run the evaluation.", add_help=False)  # reads its own flags

    graphs = command("graphs", "List the bundled graphs, or give one's credit.")
    graphs.add_argument("name", nargs="?", metavar="NAME")
    return parser


def _names_a_perturbation(parser: ArgumentParser) -> None:
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--lower", dest="down", metavar="NAME", help="The variable that was lowered.")
    way.add_argument("--raise", dest="up", metavar="NAME", help="The variable that was raised.")
    parser.add_argument(
        "--held", action="append", default=[], metavar="NAME", help="One that was held fixed."
    )


def _starts(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--prior",
        metavar="FILE",
        help="First confidences to use in place of a guess. For a bundled graph, also 'strong' "
        "or 'simulated'; for a bundled pathway, 'pathways'.",
    )
    _further_inputs(parser)
    _advances(parser, fixed=())


def _further_inputs(parser: ArgumentParser) -> None:
    parser.add_argument("--knowledge", metavar="FILE", help="Required and forbidden edges; tiers.")
    parser.add_argument("--costs", metavar="FILE", help="What testing a variable or an edge costs.")
    parser.add_argument("--data", metavar="FILE", help="A table of measurements, as evidence.")


def _advances(parser: ArgumentParser, fixed: Collection[str] = FIXED) -> None:
    parser.add_argument(
        "--dry-run", action="store_true", help="Estimate the next model step, and save nothing."
    )
    parser.add_argument("--yes", action="store_true", help="Do not ask before a large paid step.")
    _settings(parser, fixed)


def _settings(parser: ArgumentParser, fixed: Collection[str] = FIXED) -> None:
    flags_from(Settings, parser.add_argument_group("settings, kept in the study"), fixed)
