"""Logs a sweep to LangSmith: an example for each graph, and an experiment for each method."""

from collections.abc import Sequence
from datetime import UTC, datetime
from uuid import UUID

from langsmith import Client, uuid7
from langsmith.utils import LangSmithError

from igda.evals.bench import curves
from igda.evals.bench.runs import Run, by_contender, by_graph, judges_of
from igda.graphs.errors import IgdaError


def log(runs: Sequence[Run], dataset: str) -> list[str]:
    """Gives the experiments' names. Only the graphs' names, the judges and the scores are sent."""
    try:
        # Unbatched, so that a refusal is raised here and not logged from a thread.
        return _log(Client(auto_batch_tracing=False), runs, dataset)
    except LangSmithError as error:
        raise IgdaError(
            f"The report is written, but LangSmith did not take it ({type(error).__name__}). "
            "Check LANGSMITH_API_KEY and LANGSMITH_ENDPOINT, and run the command again."
        ) from None


def _log(client: Client, runs: Sequence[Run], dataset: str) -> list[str]:
    if client.has_dataset(dataset_name=dataset):
        dataset_id = client.read_dataset(dataset_name=dataset).id
    else:
        dataset_id = client.create_dataset(dataset, description="Graphs of igda bench.").id
    examples = _examples(client, dataset_id, list(by_graph(runs)))
    names = []
    for contender, own in by_contender(runs).items():
        names.append(name := f"{contender} {datetime.now(UTC):%Y-%m-%d %H:%M:%S}")
        metadata = {"method": str(contender), "judges": judges_of(own)}
        project = client.create_project(name, reference_dataset_id=dataset_id, metadata=metadata)
        for run in own:
            _log_run(client, run, name, project.id, examples[run.graph])
        client.update_project(project.id, end_time=datetime.now(UTC))
    return names


def _examples(client: Client, dataset_id: UUID, graphs: Sequence[str]) -> dict[str, UUID]:
    known = client.list_examples(dataset_id=dataset_id)
    ids = {str((example.inputs or {}).get("graph")): example.id for example in known}
    if new := {graph: uuid7() for graph in graphs if graph not in ids}:
        examples = [{"id": id_, "inputs": {"graph": graph}} for graph, id_ in new.items()]
        client.create_examples(dataset_id=dataset_id, examples=examples)
    return ids | new


def _log_run(client: Client, run: Run, project: str, project_id: UUID, example: UUID) -> None:
    id_, now, last = uuid7(), datetime.now(UTC), run.last
    client.create_run(
        str(run.contender),
        {"graph": run.graph, "seed": run.seed},
        "chain",
        id=id_,
        project_name=project,
        reference_example_id=example,
        outputs={"judge": run.judge, "rounds": [round_.model_dump() for round_ in run.rounds]},
        start_time=now,
        end_time=now,
    )
    scores = {"area": curves.area(run), "share_to_hold": curves.share_to_hold(run), "f1": last.f1}
    for key, score in scores.items():
        if score is not None:
            client.create_feedback(id_, key, score=score, session_id=project_id, start_time=now)
