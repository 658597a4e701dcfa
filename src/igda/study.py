"""A study: ask for experiments, tell their results, and read what is believed."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from igda import inputs
from igda.agents.calls.models import Models
from igda.agents.observer import DeclinedError, Estimate, Observer, Rehearsal
from igda.agents.record import changes, telling
from igda.agents.record.calls import Call, CallFilter
from igda.agents.record.database import Database
from igda.agents.record.events import Scored
from igda.agents.record.journal import Decision, Journal
from igda.agents.record.state import StudyState
from igda.agents.record.turns import Turns
from igda.agents.settings import Settings
from igda.graphs.confidence import Result
from igda.graphs.errors import IgdaError, validating
from igda.graphs.knowledge import Costs, Knowledge
from igda.graphs.outcomes import word_for
from igda.graphs.priors import Prior
from igda.graphs.variables import Edge, Experiment, Variable, VariablesLike, known_edge, known_name
from igda.inputs import FileLike, PathLike, Plain
from igda.reports import exports, history, judges, status, why
from igda.tools import KnownGraph, Person, ToolLike, as_tool

if TYPE_CHECKING:
    import networkx as nx


class Study:
    """Make one with `create` or `open`. Only methods that change it can call a model."""

    def __init__(self, database: Database, observer: Observer | None, dry_run: bool) -> None:
        self.path = database.path
        self.journal = Journal(database.copy_in_memory() if dry_run else database)
        self.estimate: Estimate | None = None
        """After a dry run, what its first model step would have taken."""
        self._observer = Rehearsal() if dry_run else observer or Observer()
        self._models = Models()
        self._turns = Turns(self.journal.database.path)

    @classmethod
    def create(
        cls,
        path: PathLike | None,
        variables: FileLike | VariablesLike,
        *,
        prior: FileLike | Plain | Prior | None = None,
        knowledge: FileLike | Plain | Knowledge | None = None,
        costs: FileLike | Plain | Costs | None = None,
        data: Any = None,
        observer: Observer | None = None,
        dry_run: bool = False,
        **settings: Any,
    ) -> Self:
        """Start a study and make its first guess. If the file holds this same study, it goes on.

        The keywords are the fields of `Settings`; `model` may also be a LangChain chat model.
        """
        from igda.agents.opening import opening_events

        models = Models()
        given = models.admit({name: value for name, value in settings.items() if value is not None})
        described = inputs.variables_from(variables)
        opening = opening_events(described, given, prior, knowledge, costs, data)
        file = None if path is None else inputs.as_path(path)
        if dry_run and file and not file.exists():
            file = None
        study = cls(Database(file, create=True), observer, dry_run)
        study._models = models
        study._change(lambda state: changes.start_or_resume(state, opening, given), advance=False)
        if warning := judges.warning(study._state):
            study._observer.notice(warning)
        if measurements := study._state.graph.measurements:
            study._observer.notice(measurements.summary())
        study.advance()
        return study

    @classmethod
    def open(
        cls,
        path: PathLike,
        *,
        observer: Observer | None = None,
        dry_run: bool = False,
        **settings: Any,
    ) -> Self:
        """Open a study, changing any settings given. A key goes only to a `base_url` given here."""
        study = cls(Database(inputs.as_path(path)), observer, dry_run)
        if not study.variables:
            raise IgdaError(f"{path} was never fully started. Run the same `igda start` again.")
        study.configure(**{name: value for name, value in settings.items() if value is not None})
        return study

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.journal.database.close()

    def ask(self) -> list[Experiment]:
        """This round's open edges, each with its `confidence` and `reason`; [] if none is left."""
        self.advance()
        return self._state.open_experiments()

    def tell(
        self,
        results: inputs.ResultsLike,
        *,
        replace: bool = False,
        note: str = "",
        seen: int | None = None,
    ) -> int:
        """Save all of these results or none, then close the round if it is complete.

        Gives how many were new. One that contradicts an earlier result needs `replace`. With
        `seen`, an earlier value of `results_told`, no result told since then is replaced.
        """
        answers = inputs.answers_from(results, self._state.graph.index, note)
        from_sheet = not isinstance(results, Mapping)
        if from_sheet and not replace:
            for stale in telling.taken_back(self._state, answers):
                answers.remove(stale)
                self._observer.notice(
                    f"Left out {stale.edge}, which was withdrawn. --replace counts it."
                )
        told, withdrawn = self.results_told, len(self._state.graph.withdrawn)
        state = self.journal.commit(
            lambda now: telling.tell(
                now, answers, replace=replace, seen=seen, from_sheet=from_sheet
            )
        )
        new = state.results_told - told
        if from_sheet and len(answers) > 1:
            for old in state.graph.withdrawn[withdrawn:]:
                self._observer.notice(f"Replaced {old.edge}, which was {word_for(old.present)}.")
        self.advance()
        return new

    def withdraw(self, source: str, target: str, *, seen: int | None = None) -> None:
        """Stop counting this edge's latest result. The history keeps it. No model is called."""
        state = self.journal.commit(lambda state: telling.withdraw(state, source, target, seen))
        if state.next_step() == "select":
            self.advance()

    def close_round(self, number: int | None = None) -> None:
        """Update on the results so far. Given a round's number, it closes no later round."""
        # If the last close was cut short, this is that same close again.
        number = number or self._state.rounds_done + 1
        self.advance()
        self._change(lambda state: changes.close(state) if number == state.round else [])

    def run(self, tool: ToolLike, rounds: int | None = None, target: float | None = None) -> None:
        """Let a tool answer: for this many more rounds, up to an expected F1, or to the end."""
        from igda.agents.opening import check_limits

        check_limits(self.settings.method, rounds, target)
        tool = as_tool(tool)
        self.advance()
        if isinstance(tool, KnownGraph):
            tool.join(self._state.graph.index, (result.edge for result in self.results))
        first = self._state.rounds_done
        last = None if rounds is None else first + rounds
        if first not in history.scores(self.journal):
            self._score(tool)
        while self._state.next_step() and not self._state.has_reached(last, target):
            done = self._state.rounds_done
            # A round at a time, which makes each a trace of its own and lets other processes in.
            interrupted = self._drive(tool, rounds=done + 1)
            if interrupted and isinstance(tool, Person):
                tool.interview(self.ask(), self.tell)
            if self._state.rounds_done == done:
                return
            self._score(tool)
            if not interrupted:  # a progress bar would sit among a person's questions
                self._observer.progress("rounds", self._state.rounds_done - first, rounds)

    def advance(self) -> None:
        """Do whatever work is due, such as an update that a model outage cut short."""
        if not self._state.is_waiting():
            self._drive(Person(), rounds=0)

    def configure(self, **settings: Any) -> None:
        """Change settings from here on. None unsets one."""
        given = self._models.admit(settings)
        if changes.configure(self._state, given):
            self._change(lambda state: changes.configure(state, given), advance=False)

    def amend(
        self,
        *,
        variables: FileLike | VariablesLike | None = None,
        knowledge: FileLike | Plain | Knowledge | None = None,
        costs: FileLike | Plain | Costs | None = None,
        data: Any = None,
        **settings: Any,
    ) -> None:
        """Add or correct variables, and replace other inputs or settings: all or none."""
        new = [] if variables is None else inputs.variables_from(variables).variables
        merged = changes.merged_variables(self._state, new)
        known = None if knowledge is None else inputs.knowledge_from(knowledge, merged)
        priced = None if costs is None else inputs.costs_from(costs, merged)
        measured = None if data is None else inputs.observations_from(data, [*merged.values()])
        given = self._models.admit(settings)
        self._change(
            lambda state: [
                *changes.configure(state, given),
                *changes.amend(state, new, known, priced, measured),
            ]
        )
        if measured:
            self._observer.notice(measured.summary())

    @property
    def variables(self) -> list[Variable]:
        return list(self._state.graph.variables)

    @property
    def settings(self) -> Settings:
        return self._state.settings

    @property
    def round(self) -> int:
        """The round that a result told now would join, from 1."""
        return self._state.round

    @property
    def results(self) -> list[Result]:
        """The results that stand, oldest first."""
        return list(self._state.graph.results)

    @property
    def results_told(self) -> int:
        """How many results were ever told, withdrawn ones included."""
        return self._state.results_told

    def confidences(self) -> dict[Edge, float]:
        """Signed confidences from -100 to 100. A pair that has none is left out."""
        graph = self._state.graph
        known = ~np.isnan(graph.signed)
        return dict(zip(graph.edges(known), graph.signed[known].tolist(), strict=True))

    def graph(self) -> "nx.DiGraph[str]":
        """Every variable, and the predicted edges with their `confidence` and `status`."""
        described, attributes = exports.predicted_graph(self._state)
        graph = described.to_networkx()
        graph.add_edges_from((*edge, values) for edge, values in attributes.items())
        return graph

    def cycles(self) -> list[list[str]]:
        """The groups of variables that the predicted edges join in cycles."""
        return self._state.graph.cycles()

    def status(self) -> status.Status:
        return status.of(self._state, self.journal.calls.usage())

    def history(self) -> list[history.Round]:
        """The prediction after the first guess and after each round, as it stood then."""
        return list(history.rounds(self.journal))

    def why(self, source: str, target: str) -> why.EdgeHistory:
        return why.of(self.journal, [known_edge(source, target, self._state.graph.index)])[0]

    def trace(self, **wanted: Any) -> Iterator[Call]:
        """The model calls, oldest first. The keywords are the fields of `CallFilter`."""
        for end in ("source", "target"):
            if wanted.get(end) is not None:
                wanted[end] = known_name(wanted[end], self._state.graph.index)
        with validating("The filter"):
            return self.journal.calls.find(CallFilter(**wanted))

    def export(self, path: PathLike, format: str | None = None, *, dag: bool = False) -> list[Edge]:
        """Write the predicted graph, or a report for `.html`.

        With `dag`, gives the edges that were removed to break the graph's cycles.
        """
        file = inputs.as_path(path)
        exports.check(self._state, file)
        if (format or file.suffix[1:]).lower() not in ("html", "htm"):
            return exports.write_graph(self._state, file, format, dag=dag)
        if dag:
            raise IgdaError("A report shows the graph as it is. --dag is for the graph formats.")
        from igda.page import report

        report.write(self.journal, file)
        return []

    def write_sheet(self, path: PathLike) -> None:
        """Write the open experiments as a sheet to fill in and `tell`."""
        self.advance()
        exports.write_sheet(self._state, inputs.as_path(path))

    def _repr_html_(self) -> str:
        from igda.page import notebook

        return notebook.html(self.journal)

    @property
    def _state(self) -> StudyState:
        return self.journal.state()

    def _change(self, decide: Decision, *, advance: bool = True) -> None:
        """For a change that the machine must not meet in the middle of a step."""
        with self._turns.take(self._waiting):
            self.journal.commit(decide)
        if advance:
            self.advance()

    def _drive(self, tool: ToolLike, rounds: int) -> bool:
        """Run the machine until `rounds` are done. True if it stopped at an interrupt instead."""
        from igda.agents.context import Context
        from igda.agents.graph import graph
        from igda.agents.state import Input

        with self._turns.take(self._waiting):
            number = self._state.rounds_done + 1 if self._state.guessed_by else 0
            try:
                output = graph.invoke(
                    Input(rounds=rounds),
                    {"run_name": f"round {number}", "metadata": {"round": number}},
                    context=Context(tool, self._models, self._observer, self.journal),
                )
            except DeclinedError as declined:
                if not isinstance(self._observer, Rehearsal):
                    raise
                self.estimate = declined.estimate
                return False
        return "__interrupt__" in output

    def _score(self, tool: ToolLike) -> None:
        state = self._state
        if isinstance(tool, KnownGraph) and not state.results_of(state.round):
            score = tool.score(state.graph.edges(state.graph.predicted))
            self.journal.commit(lambda _: [Scored(round=state.rounds_done, score=score)])

    def _waiting(self) -> None:
        self._observer.notice("Waiting for another process that is working on this study.")
