"""Benchmark graphs and the evaluation."""
