"""The output folder. A file is named by all that decides its content, so none goes stale."""

import hashlib
import re
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from pydantic_core import to_json

from igda.formats.files import save
from igda.graphs.errors import IgdaError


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


def make_room(path: Path) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise IgdaError(f"Cannot make the folder {path.parent}: {error.strerror}.") from None
    return path


def write(path: Path, content: str | bytes) -> None:
    save(make_room(path), content.encode(errors="replace") if isinstance(content, str) else content)


def _file_name(title: str, inputs: object) -> str:
    words = "-".join(re.findall(r"[A-Za-z0-9_]+", title))[:100]
    return f"{words}-{hashlib.sha256(to_json(inputs)).hexdigest()[:12]}"
