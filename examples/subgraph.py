"""igda as one step of a larger LangGraph agent, with a function in place of the lab."""

from typing import Any, TypedDict

from langgraph.graph import START, StateGraph

from igda.agents.context import Context
from igda.agents.graph import graph as discover


class Project(TypedDict, total=False):
    variables: list[str]
    edges: list[dict[str, Any]]
    summary: str


def plan(project: Project) -> Project:
    return {"variables": ["rain", "soil moisture", "crop yield"]}


def summarise(project: Project) -> Project:
    found = [f"{edge['source']} affects {edge['target']}" for edge in project["edges"]]
    return {"summary": "; ".join(found)}


def lab(source: str, target: str) -> bool:
    return (source, target) in {("rain", "soil moisture"), ("soil moisture", "crop yield")}


agent = StateGraph(Project, Context).add_sequence([plan, ("discover", discover), summarise])
agent.add_edge(START, "plan")
print(agent.compile().invoke({}, context=Context(tool=lab))["summary"])
