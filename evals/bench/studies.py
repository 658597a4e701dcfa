"""Starts a sweep's study, or goes on with it under the limits that hold now."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from igda.agents.settings import Settings
from igda.evals.bench.folder import make_room
from igda.graphs.errors import IgdaError
from igda.study import Study

LIMITS = {"concurrency", "timeout", "max_calls", "input_price", "output_price"}
"""Settings that change no reply, so a sweep can go on with other values of them."""


def start(path: Path | None, settings: Settings, *, dry_run: bool = False, **inputs: Any) -> Study:
    limits = settings.model_dump(include=LIMITS)
    if path and not dry_run:
        # `create` cannot lift a cap that the file remembers. It does report any fault of the file.
        with suppress(IgdaError), Study.open(make_room(path)) as earlier:
            earlier.configure(**limits)
    return Study.create(path, dry_run=dry_run, **inputs, **limits)
