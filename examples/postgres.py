"""A run that outlives its process: stop this at any question, and start it again anywhere.

python examples/postgres.py postgresql://localhost/igda THREAD

It needs langgraph-checkpoint-postgres and psycopg.
"""

import sys

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.types import Command

from igda.agents.graph import build

START = {
    "variables": ["rain", "soil", "pests", "yield"],
    "prior": {"default": -60, "confidences": [["rain", "soil", 70]]},
    "rounds": 3,
}

address, thread = sys.argv[1:]
config = {"configurable": {"thread_id": thread}}

with PostgresSaver.from_conn_string(address) as checkpointer:
    checkpointer.setup()
    machine = build().compile(checkpointer)
    if not machine.get_state(config).values:
        machine.invoke(START, config)

    while interrupts := machine.get_state(config).interrupts:
        experiment = interrupts[0].value["experiments"][0]
        source, target = experiment["source"], experiment["target"]
        print(f"Does {source} directly affect {target}?", flush=True)
        result = {"source": source, "target": target, "result": input()}
        machine.invoke(Command(resume={"results": [result]}), config)

    for edge in machine.get_state(config).values["edges"]:
        print(f"Found: {edge['source']} -> {edge['target']}")
