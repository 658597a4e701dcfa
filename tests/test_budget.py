"""A budget caps what the experiments cost, through every interface."""

import csv

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from igda import IgdaError, KnownGraph, Observer, Person, Perturbation, Study
from igda.agents.context import Context
from igda.agents.graph import build
from igda.agents.methods import METHODS, Method
from igda.graphs.belief import FaceValue
from igda.graphs.experiments import EdgeTest
from igda.graphs.variables import Edge

from support import FARM, FARM_EDGES, FARM_PRIOR, on_the_farm

pytestmark = pytest.mark.usefixtures("farm")

PRICES = {"rain": 5, "soil": 2, "pests": 3, "yield": 7}
KINDS = [{}, {"batch": "source"}, {"experiments": "perturbation"}]


class Listener(Observer):
    def __init__(self):
        self.heard = []

    def notice(self, message):
        self.heard.append(message)


def start(**settings):
    return Study.create(None, FARM, prior=FARM_PRIOR, **settings)


def spent(study):
    return study.status().spending.spent


@pytest.mark.parametrize("method", [n for n, m in METHODS.items() if not m.needs_chat_model])
def test_a_run_stops_at_the_budget_says_so_and_can_go_on(method):
    listener = Listener()
    study = start(method=method, budget=7, observer=listener)
    study.run(on_the_farm)
    assert [result.round for result in study.results] == [1] * 5 + [2] * 2
    assert "7 of 7 is spent" in listener.heard[-1]
    assert (study.ask(), study.status().ending) == ([], listener.heard[-1])
    study.configure(budget=8)
    assert len(study.ask()) == 1
    study.configure(budget=None)
    study.run(on_the_farm)
    assert (len(study.results), study.status().ending, study.status().spending) == (12, None, None)


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("budget", [0, 1.5, 9, 16])
def test_no_kind_of_experiment_passes_the_budget(kind, budget):
    study = start(budget=budget, costs={"variables": PRICES}, per_round=2, **kind)
    study.run(KnownGraph(FARM_EDGES))
    done = [result.experiment for result in study.results]
    if "experiments" in kind:
        paid = [name for each in done for name in (each.variable, *each.held)]
    else:
        paid = {each.source for each in done} if kind else [each.source for each in done]
    assert spent(study) == sum(PRICES[name] for name in paid) <= budget
    assert bool(done) == (budget > 2)
    assert "fits the budget" in study.status().ending


def test_an_experiment_that_is_too_dear_gives_up_its_place():
    study = start(budget=3, per_round=3, costs={"edges": [("rain", "yield", 3.5)]}, method="static")
    assert len(study.ask()) == 3
    assert ("rain", "yield") not in study.ask()
    study.configure(budget=6)
    assert ("rain", "yield") in study.ask()


def test_decimal_costs_use_the_whole_budget():
    study = start(budget=0.3, per_round=2, costs={"variables": dict.fromkeys(FARM, 0.1)})
    study.run(on_the_farm)
    assert (len(study.results), spent(study), study.status().spending.left) == (3, 0.3, 0)


def test_a_budget_that_is_just_enough_is_not_blamed_for_the_end():
    study = start(budget=12)
    study.run(on_the_farm)
    assert (len(study.results), study.status().ending) == (12, None)


def test_results_that_were_not_proposed_count_and_are_never_refused():
    study = start(budget=3)
    asked = study.ask()
    others = [edge for edge in study.probabilities() if edge not in asked]
    study.tell({others[0]: False})
    assert study.ask() == asked[:2]
    assert study.tell(dict.fromkeys(others[1:5], False)) == 4
    assert (study.ask(), spent(study), study.status().spending.left) == ([], 5, 0)
    assert study.tell({asked[0]: True}) == 1


def test_lowering_the_budget_drops_open_experiments():
    study = start(budget=10)
    first, *rest = study.ask()
    study.tell({first: True})
    study.configure(budget=3)
    assert study.ask() == rest[:2]


def test_what_each_kind_of_result_costs():
    study, edge = start(costs={"variables": PRICES}, error_rate=0.1), ("rain", "soil")
    study.tell({edge: None})
    assert spent(study) == 5
    study.tell({edge: True}, replace=True)
    study.tell({edge: False}, replace=True)
    assert spent(study) == 5
    study.tell({edge: False}, repeat=True)
    assert spent(study) == 10
    study.withdraw(*edge)
    assert spent(study) == 5
    held = Perturbation("soil", held=("pests",))
    study.tell({held: {"yield": "down"}})
    study.tell({held: {"rain": "unchanged"}})
    assert spent(study) == 5 + 2 + 3
    study.amend(costs={"variables": PRICES | {"rain": 1}})
    assert spent(study) == 1 + 2 + 3


def test_a_source_is_paid_for_once_and_its_other_edges_stay_open():
    costs = {"edges": [("rain", "yield", 0.5)], "variables": dict.fromkeys(FARM, 9) | {"rain": 2}}
    study = start(batch="source", budget=2.5, costs=costs)
    assert study.status().spending.round == 2.5
    study.tell({("rain", "yield"): False})
    assert (spent(study), set(study.ask())) == (2.5, {("rain", "soil"), ("rain", "pests")})
    study.run(on_the_farm)
    study.configure(batch="edge")
    assert (spent(study), len(study.results)) == (2.5, 3)


def test_a_selector_from_outside_is_held_to_the_budget():
    def everything(belief, step):
        return [EdgeTest.of(e, None, "") for e in belief.evidence.edges(belief.evidence.unknown)]

    study = start(method=Method("all", FaceValue, everything), budget=4.5)
    study.run(on_the_farm)
    assert len(study.results) == 4


@pytest.mark.parametrize("budget", [-1, "much", float("nan")])
def test_a_bad_budget_is_refused(budget):
    with pytest.raises(IgdaError, match="budget"):
        start(budget=budget)


@pytest.mark.parametrize(
    ("kind", "column", "word"),
    [("edge", "result", "absent"), ("perturbation", "reading", "unchanged")],
)
def test_the_commands_and_the_sheet_show_costs(igda, farm, kind, column, word):
    (farm / "costs.csv").write_text("variable,cost\n" + "".join(f"{n},2\n" for n in FARM))
    flags = ["--experiments", kind, "--hold", 0, "--costs", "costs.csv", "--budget", 5]
    igda("start", "farm.csv", "lab.igda", "--prior", "prior.json", *flags)
    summary = "Spent 0 of 5, with 5 left. The open experiments cost 4."
    assert summary in igda("ask", "lab.igda").out
    assert summary in igda("status", "lab.igda").out
    assert [row["budget_left"] for row in igda("ask", "lab.igda", "--json").json] == [3, 1]
    for name in ("s.xlsx", "s.xlsx", "s.csv", "s.csv"):  # an unfilled sheet may be overwritten
        assert summary in igda("ask", "lab.igda", "--sheet", name).err
    with (farm / "s.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    priced = [(float(r["planned_cost"]), float(r["budget_left"])) for r in rows if r["question"]]
    assert priced == [(2, 3), (2, 1)]
    with (farm / "s.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(
            file, [title for title in rows[0] if title != "direction"], extrasaction="ignore"
        )
        writer.writeheader()
        writer.writerows(row | {column: word} for row in rows)
    assert "2 new results. No useful experiment fits" in igda("tell", "lab.igda", "s.csv").out
    spending = igda("status", "lab.igda", "--json").json["spending"]
    assert spending == {"budget": 5, "spent": 4, "left": 1, "round": 0}
    igda("set", "lab.igda", "--unset", "budget")
    assert igda("ask", "lab.igda", "--json").json


def test_a_budget_takes_the_place_of_the_default_number_of_rounds(igda):
    session = igda("run", "asia", "--prior", "strong", "--per-round", 1, "--budget", 12, "--json")
    assert session.json["rounds"][-1]["tested"] == 12
    assert "12 of 12 is spent" in session.err


def test_the_terminal_says_what_each_round_costs():
    listener = Listener()
    start(budget=3, per_round=2, observer=listener).run(Person(lambda prompt: "n"))
    assert listener.heard[:2] == [
        "Spent 0 of 3, with 3 left. The open experiments cost 2.",
        "Spent 2 of 3, with 1 left. The open experiments cost 1.",
    ]


def test_the_machine_stops_at_the_budget_and_goes_on_when_it_is_raised():
    machine, thread = build().compile(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    given = {"variables": FARM, "prior": FARM_PRIOR, "settings": {"budget": 3}}
    output = machine.invoke(given, thread, context=Context(KnownGraph(map(Edge._make, FARM_EDGES))))
    assert (output["spending"]["spent"], "3 of 3" in output["ending"]) == (3, True)
    [asked] = machine.invoke({"settings": {"budget": 5}}, thread)["__interrupt__"]
    assert [row["budget_left"] for row in asked.value["experiments"]] == [1, 0]
