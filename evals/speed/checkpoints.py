"""What a LangGraph checkpointer has to store for each round of the default method."""

import numpy as np
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver

from igda.agents.context import Context
from igda.agents.graph import build
from igda.agents.state import Input
from igda.evals.speed.rounds import graph_of, noisy_prior
from igda.tools import KnownGraph

ROUNDS = 10


def stored(saver: InMemorySaver) -> int:
    """The serialised channel values and pending writes, which PostgreSQL would hold too."""
    writes = (write[2] for task in saver.writes.values() for write in task.values())
    return sum(len(content) for _, content in (*saver.blobs.values(), *writes))


def main() -> None:
    print("| variables | kB a round | with `durability='exit'` |")
    for size in (8, 70, 222):
        rng = np.random.default_rng(size)
        graph, sizes = graph_of(size, rng), []
        start = Input(
            variables=graph.variables, prior=noisy_prior(graph, rng).model_dump(), rounds=0
        )
        for durability in ("async", "exit"):
            saver = InMemorySaver()
            machine, context = build().compile(saver), Context(KnownGraph(graph.edges))
            thread: RunnableConfig = {"configurable": {"thread_id": "1"}}
            machine.invoke(start, thread, context=context)
            before = stored(saver)
            for done in range(1, ROUNDS + 1):
                machine.invoke(Input(rounds=done), thread, context=context, durability=durability)
            sizes.append((stored(saver) - before) / ROUNDS / 1000)
        print(f"| {size} | {sizes[0]:,.0f} | {sizes[1]:,.0f} |")


if __name__ == "__main__":
    main()
