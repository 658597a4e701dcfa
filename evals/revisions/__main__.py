"""Compares the revision prompts. With no option, it replays the stored replies."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from igda.agents.calls.prompt import Prompt
from igda.cli.terminal import table
from igda.evals.bench.folder import write
from igda.evals.revisions import files, trial
from igda.evals.revisions.trial import ARMS, Case
from igda.graphs.arrays import Floats
from igda.graphs.errors import IgdaError

_STORED = Path(__file__).with_name("replies.json")
_COLUMNS = ("F1", "Log loss", "Judge's log loss", "Share to hold", "Area above")


def write_prompts(cases: Sequence[Case], folder: Path) -> str:
    rounds = dict(_rounds(cases, folder))
    for path, prompts in rounds.items():
        write(path.with_suffix(".prompt"), files.text_of(prompts))
    return f"Wrote {len(rounds)} files under {folder}. Put NAME.reply beside each NAME.prompt."


def gather(cases: Sequence[Case], folder: Path, model: str, stored: Path) -> str:
    by_file, faults = {}, []
    for path, prompts in _rounds(cases, folder):
        try:
            by_file[path.name] = files.read_replies(path.with_suffix(".reply"), prompts)
        except IgdaError as error:
            faults.append(str(error))
    if faults:
        raise IgdaError("\n".join([*faults, "Nothing was stored."]))
    replies = files.Replies(
        source=f"model-labelled: {model}", checkpoint=cases[0].checkpoint, by_file=by_file
    )
    write(stored, replies.model_dump_json() + "\n")
    return f"Stored the replies of {len(by_file)} files in {stored}."


def measure(cases: Sequence[Case], replies: files.Replies) -> str:
    counts = np.array([[len(trial.prompts_of(case, arm)) for case in cases] for arm in ARMS])
    scores = np.array([[trial.scores(case, arm, replies.to) for case in cases] for arm in ARMS])
    means = [
        [arm.name, count.sum(), *(f"{mean:.4f}" for mean in own.mean(axis=0))]
        for arm, count, own in zip(ARMS, counts, scores, strict=True)
    ]
    differences = [
        [f"{ARMS[later].name} − {ARMS[earlier].name}", *_paired(scores[later] - scores[earlier])]
        for later in range(len(ARMS))
        for earlier in range(later)
    ]
    parts = (
        f"{len(cases)} graphs, of which {counts.any(axis=0).sum()} had a surprise among the "
        f"{replies.checkpoint:.0%} of pairs tested first.\nF1 and log loss are of the untested "
        "pairs right after the revision. The share of pairs to hold F1 0.9\nand the area above the "
        f"F1 curve are of the whole run, which goes on at {trial.PER_ROUND:.0%} of pairs a round.",
        table(["Revision", "Prompts", *_COLUMNS], means),
        table(["Difference ± standard error", *_COLUMNS], differences),
        f"Replies: {replies.source}",
    )
    return "\n\n".join(parts)


def _paired(differences: Floats) -> list[str]:
    errors = differences.std(axis=0, ddof=1) / np.sqrt(len(differences))
    pairs = zip(differences.mean(axis=0), errors, strict=True)
    return [f"{mean:+.4f} ± {error:.4f}" for mean, error in pairs]


def _rounds(cases: Sequence[Case], folder: Path) -> Iterator[tuple[Path, list[Prompt]]]:
    """The prompts of each graph and arm that has any, with their file's path less its ending."""
    for arm in ARMS:
        for case in cases:
            if prompts := trial.prompts_of(case, arm):
                yield folder / arm.folder / files.name_of(prompts), prompts


def main(argv: list[str] | None = None) -> None:
    every = [case.graph.name for case in trial.cases()]
    parser = argparse.ArgumentParser(prog="python -m igda.evals.revisions", description=__doc__)
    step = parser.add_mutually_exclusive_group()
    step.add_argument("--prompts", type=Path, metavar="FOLDER", help="write the prompts there")
    step.add_argument("--gather", type=Path, metavar="FOLDER", help="store the replies from there")
    parser.add_argument("--by", metavar="MODEL", help="for --gather: which model replied, and how")
    parser.add_argument(
        "--replies", type=Path, default=_STORED, metavar="FILE", help="another file of replies"
    )
    parser.add_argument(
        "--graphs", nargs="+", choices=every, default=every, metavar="NAME", help="only these"
    )
    parser.add_argument(
        "--checkpoint",
        type=float,
        default=trial.CHECKPOINT,
        metavar="SHARE",
        help="for --prompts and --gather: the share of pairs tested first (default: %(default)s)",
    )
    args = parser.parse_args(argv)

    def cases(checkpoint: float) -> list[Case]:
        return [case for case in trial.cases(checkpoint) if case.graph.name in args.graphs]

    if not 0 < args.checkpoint <= 0.5:
        parser.error("--checkpoint must be above 0 and at most 0.5")
    if bool(args.gather) != bool(args.by):
        parser.error("--gather and --by go together")
    if len(set(args.graphs)) < 2:
        parser.error("a standard error needs at least two graphs")
    try:
        with threadpool_limits(1):  # the matrices are small
            if args.prompts:
                print(write_prompts(cases(args.checkpoint), args.prompts))
            elif args.gather:
                print(gather(cases(args.checkpoint), args.gather, args.by, args.replies))
            else:
                replies = files.Replies.load(args.replies)
                print(measure(cases(replies.checkpoint), replies))
    except (IgdaError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
