"""The LangGraph machine: its state, nodes, methods and judges."""
