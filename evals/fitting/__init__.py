"""Fits the belief's constants on the training split: `python -m igda.evals.fitting`."""
