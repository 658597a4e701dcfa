"""A study: ask for experiments, tell their results, and read what is believed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from igda import inputs
from igda.agents import spending
from igda.agents.observer import DeclinedError, Estimate, Observer, Rehearsal
from igda.agents.opening import opening_events, start_or_resume
from igda.agents.parts import Parts
from igda.agents.record import changes, telling
from igda.agents.record.calls import Call, CallFilter, CallLog
from igda.agents.record.database import Database
from igda.agents.record.events import Event, Scored
from igda.agents.record.journal import Decision, Journal
from igda.agents.record.predictions import predicted_edges
from igda.agents.record.state import StudyState
from igda.agents.settings import Settings
from igda.formats.files import save
from igda.graphs.belief.base import reporting_to
from igda.graphs.errors import IgdaError, validating
from igda.graphs.experiments import Experiment, Proposed, Result
from igda.graphs.judgements import as_chance
from igda.graphs.knowledge import Costs, Knowledge
from igda.graphs.priors import Prior
from igda.graphs.variables import Edge, Variable, VariablesLike, known_edge, known_name
from igda.inputs import FileLike, PathLike, Plain
from igda.reports import exports, history, limits, status, surprises, why
from igda.reports.why import EdgeHistory
from igda.tools import KnownGraph, Person, ToolLike, as_tool

if TYPE_CHECKING:
    import networkx as nx


class Study:
    """Make one with `create` or `open`. Only methods that change it can call a model."""

    def __init__(
        self, database: Database, parts: Parts, observer: Observer | None, dry_run: bool = False
    ) -> None:
        self.path = database.path
        self.journal = Journal(database.copy_in_memory() if dry_run else database, parts)
        self.estimate: Estimate | None = None
        """After a dry run, what its first model step would have taken."""
        self._observer = Rehearsal() if dry_run else observer or Observer()
        self._parts = parts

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

        The keywords are the fields of `Settings`; `model` may also be a LangChain chat model or a
        `Judge`, and `method` a `Method`.
        """
        parts = Parts()
        given = parts.admit(_set(settings))
        described = inputs.variables_from(variables)
        further = inputs.further_inputs(described.variables, knowledge, costs, data)
        opening = opening_events(
            parts,
            described.variables,
            {"domain": described.domain, **given},
            inputs.prior_from(prior),
            *further,
        )
        file = None if path is None else inputs.as_path(path)
        if dry_run and file and not file.exists():
            file = None
        study = cls(Database(file, create=True), parts, observer, dry_run)
        study._change(lambda state: start_or_resume(state, opening, given))
        if warning := status.warning(study.state):
            study._observer.notice(warning)
        for notice in changes.notices(described.variables, *further[1:]):
            study._observer.notice(notice)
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
        parts = Parts()
        given = parts.admit(_set(settings))
        study = cls(Database(inputs.as_path(path)), parts, observer, dry_run)
        if not study.variables:
            raise IgdaError(f"{path} was never fully started. Run the same `igda start` again.")
        study.configure(**given)
        return study

    @classmethod
    def from_thread(cls, thread: Any, path: PathLike | None) -> Self:
        """Save a LangGraph thread as a new study, from its state, or a JSON file of that."""
        if isinstance(thread, inputs.FILES):
            thread = inputs.json_from(thread)
        values = (
            thread.get("values", thread)
            if isinstance(thread, Mapping)
            else getattr(thread, "values", None)
        )
        database = Database.of_thread(values)
        study = cls(database, Parts(), None)
        if not study.variables:
            raise IgdaError("This thread holds no study.")
        if path is None:
            return study
        if (file := inputs.as_path(path)).exists():
            raise IgdaError(f"{file} exists, and was left as it is. Choose another name.")
        save(file, database.as_bytes())
        return cls.open(file)

    def copy(self) -> Self:
        """In memory, as it stands now."""
        return type(self)(self.journal.database.copy_in_memory(), self._parts, self._observer)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.journal.database.close()

    def ask(self) -> list[Proposed]:
        """This round's open experiments, each with its `question` and `reason`; [] at the end."""
        self.advance()
        return self.state.open_experiments()

    def tell(
        self,
        results: inputs.ResultsLike,
        *,
        replace: bool = False,
        repeat: bool = False,
        note: str = "",
        seen: int | None = None,
        advance: bool = True,
    ) -> int:
        """Save all of these results or none, then close the round if it is complete.

        Gives how many were new. With `replace`, they correct earlier results, and with `repeat`
        they count beside them. With `seen`, an earlier value of `results_told`, no result told
        since then is replaced.
        """
        intent, from_sheet = telling.intent_of(replace, repeat), isinstance(results, inputs.FILES)
        answers = inputs.answers_from(results, self.variables, note, as_repeats=repeat)
        if from_sheet and intent == "report":
            answers, left_out = telling.less_what_was_taken_back(self.state, answers)
            for each in left_out:
                self._observer.notice(f"Left out {each}, which was withdrawn. --replace counts it.")
        before = self.state

        def decide(now: StudyState) -> Sequence[Event]:
            nonlocal before
            before = now
            return telling.tell(now, answers, intent, seen=seen, from_sheet=from_sheet)

        after = self.journal.commit(decide)
        of_a_sheet = from_sheet and len(answers) > 1
        for notice in limits.news(
            before, after, of_a_sheet=of_a_sheet, repeats=len(answers) * repeat
        ):
            self._observer.notice(notice)
        if after.evidence.error_rate and not before.evidence.error_rate:
            self._observer.notice(surprises.on_disagreement(after.evidence.error_rate))
        if advance:
            self.advance()
        return after.last_result_id - before.last_result_id

    def withdraw(
        self,
        source: str | Experiment,
        target: str = "",
        *,
        id: int | None = None,
        seen: int | None = None,
        advance: bool = True,
    ) -> None:
        """Stop counting a result of an edge or a `Perturbation`: the latest, or that of this id."""
        experiment = Edge(source, target) if isinstance(source, str) else source
        state = self.journal.commit(lambda now: telling.withdraw(now, experiment, seen, id))
        if advance and state.due == "select":
            with suppress(DeclinedError):
                self._drive(Person(), Rehearsal(), rounds=0)

    def close_round(self, number: int | None = None) -> None:
        """Update on the results so far. Given a round's number, it closes no later round."""
        # If the last close was cut short, this is that same close again.
        number = number or len(self.state.predictions)
        self.advance()
        self._change(lambda state: changes.close(state) if number == state.round else [])
        self.advance()

    def run(self, tool: ToolLike, rounds: int | None = None, target: float | None = None) -> None:
        """Let a tool answer: for this many more rounds, up to an expected F1, or to the end.

        The end may be that of the budget. With a focus, the target is for that part of the graph.
        """
        changes.check_limits(self.state.method, rounds, target)
        answerer = tool if isinstance(tool, Person) else as_tool(tool)
        self.advance()
        if isinstance(answerer, KnownGraph):
            answerer.join(self.state.evidence.index, (each.experiment for each in self.results))
        first = self.state.rounds_done
        last = None if rounds is None else first + rounds

        def on_round() -> None:
            self._score(answerer)
            if not isinstance(tool, Person):  # a progress bar would sit among the questions
                self._observer.progress("rounds", self.state.rounds_done - first, rounds)

        self._score(answerer)
        while self._drive(answerer, self._observer, on_round, rounds=last, target=target):
            if not isinstance(tool, Person):
                raise IgdaError(
                    "A tool cannot call LangGraph's `interrupt` inside `Study.run`. Interrupt "
                    "between `ask` and `tell`, or add igda's graph to yours as a subgraph."
                )
            asked_in = self.round
            if spent := spending.of(self.state):
                self._observer.notice(str(spent))
            tool.interview(self.ask(), self.tell)
            if self.round == asked_in:
                return
        if ending := spending.ending(self.state):
            self._observer.notice(ending)

    def advance(self) -> None:
        """Do whatever work is due, such as an update that a model outage cut short."""
        if not self.state.is_waiting:
            self._drive(Person(), self._observer, rounds=0)

    def configure(self, **settings: Any) -> None:
        """Change settings from here on. None unsets one."""
        given = self._parts.admit(settings)
        if changes.configure(self.state, given):
            self._change(lambda state: changes.configure(state, given))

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
        merged = list(changes.merged_variables(self.state, new).values())
        further = inputs.further_inputs(merged, knowledge, costs, data)
        given = self._parts.admit(settings)
        self._change(lambda state: changes.change(state, given, new, *further))
        for notice in changes.notices(merged, *further[1:]):
            self._observer.notice(notice)
        self.advance()

    @property
    def state(self) -> StudyState:
        """All that the study holds, with its evidence and belief, as a value that never changes."""
        return self.journal.state()

    @property
    def calls(self) -> CallLog:
        return self.journal.calls

    @property
    def name(self) -> str:
        return self.path.stem if self.path else "Study"

    @property
    def is_writable(self) -> bool:
        return self.journal.database.is_writable

    @property
    def variables(self) -> list[Variable]:
        return list(self.state.evidence.variables)

    @property
    def settings(self) -> Settings:
        return self.state.settings

    @property
    def round(self) -> int:
        """The round that a result told now would join, from 1."""
        return self.state.round

    @property
    def results(self) -> list[Result]:
        """The results that stand, oldest first."""
        return list(self.state.evidence.results)

    @property
    def results_told(self) -> int:
        """How many results were ever told, withdrawn ones included."""
        return self.state.last_result_id

    def confidences(self) -> dict[Edge, float]:
        """Signed confidences from -100 to 100. A pair that has none is left out."""
        state = self.weighed()
        known = ~np.isnan(signed := state.belief.confidences)
        return dict(zip(state.evidence.edges(known), signed[known].tolist(), strict=True))

    def probabilities(self) -> dict[Edge, float]:
        """The chance of each direct edge, from 0 to 1. A pair that has none is left out."""
        return {edge: as_chance(confidence) for edge, confidence in self.confidences().items()}

    def graph(self) -> "nx.DiGraph[str]":
        """Every variable, and the predicted edges with `confidence`, `status` and `sign`."""
        described, attributes = exports.predicted_graph(self.weighed())
        graph = described.to_networkx()
        graph.add_edges_from((*edge, values) for edge, values in attributes.items())
        return graph

    def cycles(self) -> list[list[str]]:
        """The groups of variables that the predicted edges join in cycles."""
        return self.weighed().belief.cycles()

    def status(self) -> status.Status:
        return status.of(self.weighed(), self.calls.usage())

    def history(self) -> list[history.Round]:
        """The prediction after the first guess and after each round, as it stood then."""
        return list(history.rounds(self.journal))

    def round_ends(self) -> Iterator[StudyState]:
        """The state after the first guess and after each round, with the belief then recorded."""
        return history.round_ends(self.journal)

    def why(self, source: str, target: str) -> EdgeHistory:
        return self.why_each([Edge(source, target)])[0]

    def why_each(self, edges: Sequence[Edge]) -> list[EdgeHistory]:
        index = self.weighed().evidence.index
        return why.of(self.journal, [known_edge(*edge, index) for edge in edges])

    def trace(self, **wanted: Any) -> Iterator[Call]:
        """The model calls, oldest first. The keywords are the fields of `CallFilter`."""
        for end in ("source", "target"):
            if wanted.get(end) is not None:
                wanted[end] = known_name(wanted[end], self.state.evidence.index)
        with validating("The filter"):
            return self.calls.find(CallFilter(**wanted))

    def export(self, path: PathLike, format: str | None = None, *, dag: bool = False) -> list[Edge]:
        """Write the predicted graph, or a report for `.html`.

        With `dag`, gives the edges that were removed to break the graph's cycles.
        """
        file = inputs.as_path(path)
        exports.check(self.state, file)
        if (format or file.suffix[1:]).lower() not in ("html", "htm"):
            return exports.write_graph(self.weighed(), file, format, dag=dag)
        if dag:
            raise IgdaError("A report shows the graph as it is. --dag is for the graph formats.")
        from igda.page import report

        save(file, report.render(self))
        return []

    def write_sheet(self, path: PathLike) -> None:
        """Write the open experiments as a sheet to fill in and `tell`."""
        self.advance()
        exports.write_sheet(self.state, inputs.as_path(path))

    def _repr_html_(self) -> str:
        from igda.page import notebook

        return notebook.html(self.name, self.state, self.status())

    def weighed(self) -> StudyState:
        """Weighing perturbations takes a while, so it shows its progress and is cached."""
        state = self.state
        if state.evidence.perturbed:
            with reporting_to(self._observer.progress):
                state.belief.probabilities  # noqa: B018
            surprises.unlikely_readings(state.belief)
            self.journal.keep_fits()
        return state

    def _change(self, decide: Decision) -> None:
        """For a change that the machine must not meet in the middle of a step."""
        with self.journal.database.turn(self._observer):
            self.journal.commit(decide)

    def _drive(
        self,
        tool: ToolLike,
        observer: Observer,
        on_round: Callable[[], None] = lambda: None,
        *,
        rounds: int | None,
        target: float | None = None,
    ) -> bool:
        """Run the machine to these limits. True if it stopped at an interrupt instead."""
        from igda.agents.context import Context
        from igda.agents.graph import graph
        from igda.agents.tracing import on_its_own

        update: dict[str, Any] = {}
        with on_its_own() as traces:
            context = Context(tool, observer, self.journal, traces)
            try:
                for update in graph.stream({"rounds": rounds, "target": target}, context=context):
                    if "aggregate" in update:
                        on_round()
            except DeclinedError as declined:
                if not isinstance(self._observer, Rehearsal):
                    raise
                self.estimate = declined.estimate
        return "__interrupt__" in update

    def _score(self, tool: ToolLike) -> None:
        state = self.state
        number = len(state.predictions) - 1
        if isinstance(tool, KnownGraph) and state.predictions and number not in state.scores:
            score = tool.score(predicted_edges(state.predictions[number], state.evidence))
            self.journal.commit(lambda _: [Scored(round=number, score=score)])


def _set(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}
