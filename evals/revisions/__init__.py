"""Which revision prompt serves the default method best, by replies that a model gave blind."""
