"""Files out: a file is replaced whole or not at all."""

import os
import secrets
import shutil
from pathlib import Path

from igda.formats.places import fault


def save(path: Path, content: bytes) -> None:
    try:
        _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise fault(path, None, f"The file cannot be written ({error.strerror}).") from None


def _replace(target: Path, content: bytes) -> None:
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise OSError(None, "it is read-only, a folder or a device")
    draft = target.with_name(f".igda-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
