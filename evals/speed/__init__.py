"""Benchmarks of igda's own speed. Run one with `python -m igda.evals.speed.NAME`."""
