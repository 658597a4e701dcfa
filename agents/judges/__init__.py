"""Judges give confidences for pairs, and revise them after results. None sees the true graph."""
