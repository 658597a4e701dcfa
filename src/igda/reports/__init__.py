"""Read-only views of a study, for people and programs. None calls a model."""
