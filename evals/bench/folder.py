"""The output folder. A file is named by all that decides its content, so none goes stale."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from igda.agents.settings import Settings
from igda.formats.files import save
from igda.graphs.errors import IgdaError
from igda.study import Study

LIMITS = {"concurrency", "timeout", "max_calls", "input_price", "output_price"}
"""Settings that change no reply, so a sweep can go on with other values of them."""


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    def study(self, title: str, inputs: object) -> Path:
        return self.root / "studies" / f"{_file_name(title, inputs)}.igda"

    def run(self, title: str, inputs: object) -> Path:
        return self.root / "runs" / f"{_file_name(title, [inputs, version('igda')])}.json"


def start_study(
    path: Path | None, settings: Settings, *, dry_run: bool = False, **inputs: Any
) -> Study:
    """Creates the study, or goes on with it under the limits that hold now."""
    limits = settings.model_dump(include=LIMITS)
    if path and not dry_run:
        # `create` cannot lift a cap that the file remembers. It does report any fault of the file.
        with suppress(IgdaError), Study.open(_make_room(path)) as earlier:
            earlier.configure(**limits)
    return Study.create(path, dry_run=dry_run, **inputs, **limits)


def _make_room(path: Path) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise IgdaError(f"Cannot make the folder {path.parent}: {error.strerror}.") from None
    return path


def write(path: Path, content: str | bytes) -> None:
    save(
        _make_room(path), content.encode(errors="replace") if isinstance(content, str) else content
    )


def _file_name(title: str, inputs: object) -> str:
    words = "-".join(re.findall(r"[A-Za-z0-9_]+", title))[:100]
    return f"{words}-{hashlib.sha256(to_json(inputs)).hexdigest()[:12]}"
