"""What a sweep covers. The flags of `igda bench` are made from this one model."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from igda import bundled
from igda.agents.settings import Settings
from igda.formats.files import load
from igda.formats.graph_formats import read_graph
from igda.graphs.described import DescribedGraph
from igda.graphs.errors import IgdaError

SET_BY_THE_SWEEP = (
    "method",
    "experiments",
    "seed",
    "domain",
    "per_round",
    "budget",
    "focus",
    "update_model",
    "update_base_url",
)
"""The settings of a study that differ from run to run, or that a sweep does without."""

FIXED_DEFAULTS = {"seeds": 3, "round_share": 0.02}
"""For the fixed measures, such as --savings."""

PAPER_GRAPHS = (
    "arctic",
    "asia",
    "asphyxia",
    "alzheimers",
    "covid",
    "neuropathic",
    "sangiovese",
    "brain",
)
_QUICK = {"graphs": ["arctic", "asia", "alzheimers", "covid"], "round_share": 0.1}


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    quick: bool = False
    """Four small graphs in ten rounds. It needs no key or server."""
    graphs: list[str] = []
    """Bundled graphs or graph files (default: the paper's eight)."""
    methods: list[str] = []
    """Any of igda, static, random, calibrated, git and git-random; with a model, model-selects,
    global-update and calibrated-listing; or all (default: all but the two of GIT)."""
    seeds: int = Field(5, ge=1, le=1_000)
    """Runs of each method on each graph."""
    round_share: float = Field(0.05, gt=0, le=1)
    """The share of all pairs to test in a round."""
    per_round: int | None = Field(None, ge=1)
    """Experiments in a round, in place of a share."""
    rounds: int | None = Field(None, ge=1)
    """Stop after this many rounds (default: when every pair is tested)."""
    prior: str | None = Field(None, min_length=1)
    """A recorded first guess: strong, simulated, a file, or a folder of GRAPH.json files."""
    update_model: str | None = Field(None, min_length=1)
    """Also run igda with its updates by this judge: MODEL, MODEL@URL or embedded."""
    judges: list[str] = []
    """Also run static from the first guess of each: MODEL, MODEL@URL, embedded, strong,
    simulated, or a folder of priors."""
    hide_names: bool = False
    """Also run the methods with no names, descriptions or domain, as a check on memorisation."""
    git_rows: list[Annotated[str, Field(pattern=r"^[1-9]\d*x[1-9]\d*$")]] = []
    """Also run GIT with these observational and interventional rows, such as 500x100 5000x10."""
    git_settings: list[str] = []
    """Changes to GIT's settings, each as NAME=VALUE."""
    bif: str | None = Field(None, min_length=1)
    """A BIF file, or a folder of GRAPH.bif files, to sample GIT's rows from (default: random
    tables)."""
    settings: Settings = Settings()
    """What every study is given."""

    @model_validator(mode="before")
    @classmethod
    def _fill_in_quick(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {**_QUICK, **given} if given.get("quick") else given

    @model_validator(mode="after")
    def _refuse_what_cannot_be_meant(self) -> Self:
        if self.hide_names and self.prior:
            raise ValueError("--hide-names cannot hide the names from a recorded --prior.")
        if self.settings.base_url and not (self.settings.model or self.update_model or self.judges):
            raise ValueError("A server's address needs the name of its model too: add --model.")
        return self

    def graphs_or_bundled(self, sizes: range, usual: Sequence[str] = ()) -> list[DescribedGraph]:
        """The graphs that were named, or else the bundled ones with so many variables."""
        named = load_graphs(self.graphs)
        usual = usual or bundled.graph_names()
        return named or [graph for graph in load_graphs(usual) if len(graph.variables) in sizes]

    def schedule(self, variables: int) -> tuple[int, int, float]:
        """The experiments in a round, the rounds, and the share of all pairs that they test."""
        total = variables * (1 if self.settings.batch == "source" else variables - 1)
        each = self.per_round or max(1, round(self.round_share * total))
        to_the_end = -(-total // each)
        rounds = min(self.rounds or to_the_end, to_the_end)
        return each, rounds, min(each * rounds / total, 1)


def load_graphs(names: Iterable[str]) -> list[DescribedGraph]:
    """Each graph is called after its file, which is how its prior and its tables are found."""
    graphs: dict[str, DescribedGraph] = {}
    for file in dict.fromkeys(bundled.graph_file(name) for name in names):
        graph = read_graph(load(file)).model_copy(update={"name": file.stem})
        if graph.name in bundled.names() and not bundled.holds(graph):
            raise IgdaError(f"{file} is not the bundled {graph.name}, so it needs another name.")
        if not graph.edges:
            raise IgdaError(f"{file} has no edges, so there is nothing to score a method by.")
        if graphs.setdefault(graph.name, graph) is not graph:
            raise IgdaError(f"Two graphs are called {graph.name}. Rename one of the files.")
    return list(graphs.values())
